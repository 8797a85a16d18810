// The metrics: a tree that opens level by level, or a flat list of matches while it is searched.

class Tree extends List {
  constructor(section) {
    super(section);
    this.parents = new Map();
    const path = [];
    for (const row of this.rows.filter((each) => each.id)) {
      const depth = Number(row.dataset.depth);
      this.parents.set(row, path[depth - 1]);
      path[depth] = row;
      row.querySelector(".fold")?.addEventListener("click", (event) => {
        event.stopPropagation();
        this.fold(row, !this.isOpen(row));
      });
    }
  }

  isOpen(row) {
    return row.querySelector(".fold").ariaExpanded === "true";
  }

  setOpen(row, isOpen) {
    row.querySelector(".fold")?.setAttribute("aria-expanded", isOpen);
  }

  matching() {
    this.section.classList.toggle("flat", this.isFiltered);
    if (this.isFiltered) return super.matching().filter((row) => row.id);
    if (this.levels !== this.options.levels) {
      this.levels = this.options.levels;
      for (const row of this.parents.keys()) this.setOpen(row, Number(row.dataset.depth) + 1 < (this.levels || 1));
    }
    const shown = new Set();
    for (const row of this.rows) {
      const parent = this.parents.get(row);
      if (!parent || (shown.has(parent) && this.isOpen(parent))) shown.add(row);
    }
    return [...shown];
  }

  fold(row, isOpen) {
    if (this.isFiltered || !row.querySelector(".fold")) return;
    const [focused, scrolled, count] = [document.activeElement, scrollY, this.body.childElementCount];
    this.setOpen(row, isOpen);
    this.refresh();
    this.extend(count);
    if (!this.chosen?.isConnected) this.choose(null);
    focused.focus({ preventScroll: true });
    scrollTo(0, scrolled);
  }

  // The left arrow closes a metric's level, and from a closed one goes to its parent.
  leave(row) {
    if (!this.isFiltered && row.querySelector(".fold") && this.isOpen(row)) this.fold(row, false);
    else if (this.parents.get(row)?.isConnected) this.goTo(this.parents.get(row));
  }

  uncover(row) {
    super.uncover();
    for (let above = this.parents.get(row); above; above = this.parents.get(above)) this.setOpen(above, true);
    this.refresh();
  }
}
