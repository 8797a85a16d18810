// A manual's pages, with a list of them that follows the reader.

class Pages extends View {
  constructor(section) {
    super(section);
    const links = new Map(all(".contents a", section).map((link) => [link.hash.slice(1), link]));
    const follow = (entries) => {
      for (const { target, isIntersecting } of entries) {
        links.get(target.id).ariaCurrent = isIntersecting ? "location" : null;
        if (isIntersecting) keepInList(links.get(target.id));
      }
    };
    const observer = new IntersectionObserver(follow, { rootMargin: "-40% 0px -55%" });
    for (const figure of all("figure", section)) observer.observe(figure);
    for (const card of all(".stating", section)) card.addEventListener("input", () => restate(card));
    addCopyButtons(section);
  }

  // Another size keeps the reader on the same page.
  changed() {
    const current = this.section.querySelector(".contents a[aria-current]");
    this.refresh();
    const item = current && this.find(current.hash.slice(1));
    if (item) this.reveal(item.contains(this.chosen) ? this.chosen : item);
    address.replace(this.hash);
  }

  refresh() {
    this.section.classList.toggle("whole", this.options.fit === "page");
    this.section.classList.toggle("print", this.options.fit === "print");
  }

  // A link to a row of the list of pages need not forget how large the reader wants them.
  open(place) {
    return super.open({ ...place, options: { ...this.options, ...place.options } });
  }
}

// Not with scrollIntoView, which would move the window too.
function keepInList(link) {
  const [list, { offsetTop, offsetLeft }] = [link.parentElement, link];
  if (!list.matches(":hover")) list.scrollTo(offsetLeft - list.clientWidth / 2, offsetTop - list.clientHeight / 2);
}

// The command that states a table follows the roles that the reader chooses for its columns.
function restate(card) {
  const radix = card.querySelector(".radix").value;
  const roles = all("th select", card).map((menu) => menu.value);
  card.querySelector(".stated").textContent = `--columns ${roles.join(",")}${radix && ` --radix ${radix}`}`;
}
