// A view with rows to search, filter and sort. The HTML has them all, but the page keeps only the first
// matches and takes more as the reader scrolls: to lay out thousands of rows takes a second.

const BATCH = 120;

// Numbers inside text, hexadecimal ones too, sort by their value.
function sortKey(cell) {
  const padded = (digits) => BigInt(digits.replaceAll(",", "")).toString(16).padStart(16, "0");
  const text = (cell.dataset.sort ?? cell.textContent).trim().toLowerCase();
  return text.replace(/0x[0-9a-f]+|\d+(?:,\d{3}\b)*/g, padded);
}

function describeRow(row) {
  const names = `${row.querySelector(".key")?.textContent ?? ""} ${row.dataset.names ?? ""}`;
  const text = all(".prose", row).map((part) => part.textContent).join(" ");
  return { ...searchable(names, text, row.dataset.numbers), tags: row.dataset.tags?.split(" ") ?? [] };
}

class List extends View {
  // A list with the same events as its `model` is searched as that one is.
  constructor(section, model) {
    super(section);
    this.body = section.querySelector(".rows");
    this.rows = [...this.body.children];
    this.facts = new Map(this.rows.map((row, index) => [row, model?.facts.get(model.rows[index]) ?? describeRow(row)]));
    this.headings = all("th[data-key]", section);
    this.order = "";
    for (const heading of this.headings) heading.addEventListener("click", () => this.sortBy(heading.dataset.key));
    section.querySelector(".empty button").addEventListener("click", () => this.clear());
  }

  get options() {
    return { ...super.options, sort: this.order };
  }

  set options(options) {
    super.options = options;
    this.order = options.sort ?? "";
  }

  // Upwards, downwards, and then as it was.
  sortBy(key) {
    this.order = { [key]: `-${key}`, [`-${key}`]: "" }[this.order] ?? key;
    this.changed();
  }

  get filters() {
    return this.controls.filter((control) => !control.matches(".setting"));
  }

  // The chosen row stays, now among its neighbours.
  clear() {
    if (!this.isFiltered) return super.clear();
    const item = this.chosen;
    for (const control of this.filters) control.value = "";
    this.changed();
    if (item && this.find(item.id, [])) this.goTo(item);
  }

  get isFiltered() {
    return this.filters.some((control) => control.value.trim());
  }

  // The rows that the menus let through. The value of "show" is a tag; that of "unit" the tag "unit:value".
  admitted() {
    const menus = this.filters.filter((control) => control.matches("select") && control.value);
    const tags = menus.map(({ name, value }) => (name === "show" ? value : `${name}:${value}`));
    return this.rows.filter((row) => tags.every((tag) => this.facts.get(row).tags.includes(tag)));
  }

  matching() {
    return this.sorted(search(this.admitted(), this.options.q, (row) => this.facts.get(row)));
  }

  sorted(rows) {
    const sign = this.order.startsWith("-") ? -1 : 1;
    const heading = this.headings.find((each) => each.dataset.key === this.order.replace(/^-/, ""));
    for (const each of this.headings) each.ariaSort = each !== heading ? null : sign > 0 ? "ascending" : "descending";
    if (!heading) return rows;
    const keyed = rows.map((row) => [sortKey(row.children[heading.cellIndex]), row]);
    return keyed.sort(([first], [second]) => sign * ((first > second) - (first < second))).map(([, row]) => row);
  }

  refresh() {
    this.found = this.matching();
    this.body.replaceChildren(...this.found.slice(0, BATCH));
    this.section.querySelector(".list").hidden = !this.found.length;
    this.section.querySelector(".empty").hidden = this.found.length > 0;
    this.section.querySelector(".empty q").textContent = this.options.q;
    this.section.querySelector("output").value = this.tally;
  }

  get tally() {
    const whole = counted(this.rows.filter((row) => row.id).length, this.section.dataset.noun);
    return this.isFiltered ? `${this.found.length.toLocaleString("en")} of ${whole}` : whole;
  }

  extend(by = BATCH) {
    const count = this.body.childElementCount;
    for (const row of this.found.slice(count, count + by)) this.body.append(row);
  }

  // A new source can give an event another name. The old one then still leads to it.
  find(path, [view, unit, name]) {
    const [folder, wanted] = [`${view}/${encodeURIComponent(unit)}/`, ` ${folded(name ?? "")} `];
    const row =
      this.rows.find((each) => each.id === path) ??
      this.rows.find((each) => name && each.id.startsWith(folder) && this.facts.get(each).names.includes(wanted));
    if (!row) return null;
    if (!this.found.includes(row)) this.uncover(row);
    this.extend(Math.max(0, this.found.indexOf(row) + BATCH / 2 - this.body.childElementCount));
    return row;
  }

  uncover() {
    for (const control of this.filters) control.value = "";
    this.refresh();
  }
}
