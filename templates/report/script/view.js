// One tab of a page. It has options, which are its named controls, and at most one chosen item.

class View {
  static STOPS = ".item"; // what j and k step through

  constructor(section) {
    this.section = section;
    this.controls = all(".tools [name]", section);
    this.chosen = null;
    this.scrolled = 0;
    for (const control of this.controls) control.addEventListener("input", () => this.changed());
  }

  get options() {
    return Object.fromEntries(this.controls.map((control) => [control.name, control.value]));
  }

  set options(options) {
    for (const control of this.controls) {
      control.value = options[control.name] ?? "";
      if (control.selectedIndex < 0) control.selectedIndex = 0;
    }
  }

  get hash() {
    return address.format(this.chosen?.id ?? this.section.id, this.options);
  }

  // Shows what an address names, and returns whether that is there.
  open({ path, parts, options }) {
    const isAsLeft = this.wasOpened && address.format(path, options) === this.hash;
    this.wasOpened = true;
    if (!isAsLeft) {
      this.options = options;
      this.refresh();
    }
    const item = isAsLeft ? this.chosen : parts.length > 1 ? this.find(path, parts) : null;
    this.choose(item);
    scrollTo(0, isAsLeft ? this.scrolled : 0);
    if (item) this.goTo(item);
    return Boolean(item) || parts.length === 1;
  }

  // The reader has changed an option, so the first match must come into sight.
  changed() {
    this.choose(null);
    this.refresh();
    scrollTo(0, 0);
  }

  // What Esc does.
  clear() {
    this.choose(null);
  }

  refresh() {}

  // Puts more rows into the page, if it has only a part of them.
  extend() {}

  find(path) {
    return document.getElementById(path);
  }

  // One item closes and another opens, but the new one stays where the reader saw it.
  choose(item) {
    const top = item?.getBoundingClientRect().top;
    this.chosen?.classList.remove("chosen");
    this.chosen = item;
    if (item) {
      item.classList.add("chosen");
      addCopyButtons(item);
      scrollBy(0, item.getBoundingClientRect().top - top);
    }
    address.replace(this.hash);
  }

  // How far down the window the bars reach that stay in view.
  get covered() {
    const bars = [document.querySelector("header"), ...all(".tools, thead, .contents", this.section)];
    const stuck = bars.filter((bar) => bar.offsetWidth > innerWidth / 2 && getComputedStyle(bar).position === "sticky");
    return Math.max(0, ...stuck.map((bar) => parseFloat(getComputedStyle(bar).top) + bar.offsetHeight));
  }

  goTo(item) {
    this.choose(item);
    if (!item.matches("a")) item.tabIndex = -1;
    item.focus({ preventScroll: true });
    // Rows out of sight have only a guessed height, so the place is right only once they are laid out.
    this.reveal(item);
    requestAnimationFrame(() => requestAnimationFrame(() => this.chosen === item && this.reveal(item)));
  }

  reveal(item) {
    const { top, bottom, height } = item.getBoundingClientRect();
    const covered = this.covered;
    if (!height || (top >= covered && bottom <= innerHeight)) return;
    scrollBy(0, top - covered - Math.max(0, (innerHeight - covered - height) / 3));
  }

  get stops() {
    return all(this.constructor.STOPS, this.section);
  }

  step(by) {
    if (this.chosen === this.stops.at(-1)) this.extend();
    const [stops, covered] = [this.stops, this.covered];
    const current = stops.indexOf(this.chosen);
    const next = current < 0 ? stops.find((stop) => stop.getBoundingClientRect().top >= covered - 1) : stops[current + by];
    if (next) this.goTo(next);
  }

  first() {
    if (this.stops.length) this.goTo(this.stops[0]);
  }
}
