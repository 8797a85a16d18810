// The list of PMUs, whose search also finds the events and metrics of all of them.

const MOST_NAMES = 100;

class Index extends List {
  constructor(section) {
    super(section);
    this.names = section.querySelector(".names");
    // Made ready while the reader is about to type, so that neither the page nor the first letter waits.
    this.controls[0].addEventListener("focus", () => setTimeout(() => this.entries), { once: true });
  }

  get entries() {
    this.parsed ??= JSON.parse(document.getElementById("owners").textContent).map(
      ([name, folder, others, numbers, pmus]) => ({ name, folder, others, pmus, ...searchable(`${name} ${others}`, "", numbers) }),
    );
    return this.parsed;
  }

  // For each name that matches, the best first: its anchor in each PMU that has it.
  owners() {
    const owners = new Map();
    if (!this.options.q.trim()) return owners;
    const admitted = new Set(this.admitted());
    for (const { name, folder, others, pmus } of search(this.entries, this.options.q, (entry) => entry)) {
      for (const pmu of pmus.filter((index) => admitted.has(this.rows[index]))) {
        if (!owners.has(name)) owners.set(name, []);
        owners.get(name).push([pmu, folder, others]);
      }
    }
    return owners;
  }

  nameRow(name, places) {
    const key = encodeURIComponent(name);
    const folders = new Set(places.map(([, folder]) => folder));
    const links = places.sort(([first], [second]) => first - second).map(([pmu, folder]) => {
      const { href, textContent } = this.rows[pmu].querySelector("a");
      const unit = folders.size > 1 && !folder.endsWith("/cpu") ? ` (${decoded(folder.split("/")[1])})` : "";
      return element("a", { href: `${href}#${folder}/${key}` }, textContent + unit);
    });
    const remarks = places[0][1].startsWith("metrics/") ? [" ", element("span", { className: "badge" }, "metric")] : [];
    // Other names are shown only where they are why the row is here.
    const fitting = (names) => search(names, this.options.q, (each) => searchable(each, ""));
    const others = fitting([name]).length ? [] : fitting([...new Set(places.flatMap(([, , each]) => each.split(" ")))]);
    if (others.length) remarks.push(element("small", {}, `also called ${others.join(", ")}`));
    const cells = [element("td", { className: "name" }, name, ...remarks), element("td", {}, ...links)];
    return element("tr", { id: `pmus/name/${key}`, className: "item" }, ...cells);
  }

  refresh() {
    const owners = this.owners();
    this.nameCount = owners.size;
    super.refresh();
    this.extend(Infinity);
    const rows = [...owners].slice(0, MOST_NAMES).map(([name, places]) => this.nameRow(name, places));
    this.names.tBodies[0].replaceChildren(...rows);
    this.names.hidden = !rows.length;
    this.section.querySelector(".empty").hidden ||= rows.length > 0;
  }

  get tally() {
    if (!this.nameCount) return super.tally;
    const cut = this.nameCount > MOST_NAMES ? `, the best ${MOST_NAMES} shown` : "";
    return `${this.found.length ? `${counted(this.found.length, "PMU")} and ` : ""}${counted(this.nameCount, "name")}${cut}`;
  }

  find(path, parts) {
    return document.getElementById(path) ?? super.find(path, parts);
  }
}
