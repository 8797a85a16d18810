"use strict";
// Views, search, sorting and keys. Every row is already in the page; this only hides and orders them.

const MOST_MATCHES = 100;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const shown = (selector) => document.querySelector(`section.shown ${selector}`);
const wordsOf = (input) => input.value.toLowerCase().split(/\s+/).filter(Boolean);
const isHex = (word) => /^0x[0-9a-f]+$/.test(word);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

// Numbers inside text, hexadecimal ones too, sort by their value.
function sortKey(text) {
  const padded = (digits) => BigInt(digits.replaceAll(",", "")).toString().padStart(24, "0");
  return text.trim().toLowerCase().replace(/0x[0-9a-f]+|\d+(?:,\d{3})*/g, padded);
}

class List {
  constructor(section) {
    this.body = section.querySelector("tbody");
    this.rows = [...this.body.rows];
    this.input = section.querySelector("input");
    this.selects = all("select", section);
    this.output = section.querySelector("output");
    this.headings = all("th", section);
    this.texts = new Map();
    for (const row of this.rows) row.tabIndex = -1;
    section.querySelector(".tools").addEventListener("input", () => this.filter());
    for (const button of all("th button", section)) {
      button.addEventListener("click", () => this.sort(button.parentElement));
    }
    this.filter();
  }

  // A number such as 0x11 finds that code or config word, and any other word finds text.
  matches(row, word) {
    if (isHex(word) && row.querySelector(".code")) {
      const values = row.querySelector(".encoding small")?.textContent.match(/0x[0-9a-f]+/g) ?? [];
      return [row.cells[0].textContent, ...values].some((value) => BigInt(value) === BigInt(word));
    }
    if (!this.texts.has(row)) this.texts.set(row, row.textContent.toLowerCase());
    return this.texts.get(row).includes(word);
  }

  filter() {
    const words = wordsOf(this.input);
    const tags = this.selects.map((select) => select.value).filter(Boolean);
    let count = 0;
    for (const row of this.rows) {
      const wanted =
        tags.every((tag) => row.dataset.tags.split(" ").includes(tag)) &&
        words.every((word) => this.matches(row, word));
      if (row.hidden === wanted) row.hidden = !wanted;
      count += wanted;
    }
    this.output.value = `${count.toLocaleString("en")} of ${this.rows.length.toLocaleString("en")}`;
  }

  ask(text, tag) {
    this.input.value = text;
    for (const select of this.selects) {
      select.selectedIndex = Math.max(0, [...select.options].findIndex((option) => option.value === tag));
    }
    this.input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  sort(heading) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const each of this.headings) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keyed = this.rows.map((row) => [sortKey(row.cells[heading.cellIndex].textContent), row]);
    keyed.sort(([first], [second]) => sign * ((first > second) - (first < second)));
    this.body.replaceChildren();
    for (const [, row] of keyed) this.body.append(row);
  }
}

const lists = new Map();
const shownList = () => lists.get(document.querySelector("section.shown"));

function goTo(target) {
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: target.getBoundingClientRect().height < innerHeight / 2 ? "center" : "start" });
}

// The address names a view, an event's row or a row on a page, so links and the Back button just work.
function followAddress() {
  const target = document.getElementById(location.hash.slice(1));
  const section = target?.closest("section") ?? document.querySelector("section");
  for (const each of all("section")) each.classList.toggle("shown", each === section);
  for (const tab of all("nav a")) tab.ariaCurrent = tab.hash === `#${section.id}` ? "page" : null;
  if (section.querySelector(".tools") && !lists.has(section)) lists.set(section, new List(section));
  if (target === section) {
    scrollTo(0, 0);
  } else if (target) {
    if (target.hidden) shownList().ask("", "");
    goTo(target);
  }
}

function step(by) {
  const stops = all("section.shown :is(tbody tr:not([hidden]), figure a)");
  const current = stops.findIndex((stop) => stop.contains(document.activeElement));
  const next = current < 0 ? stops.find((stop) => stop.getBoundingClientRect().top > 80) : stops[current + by];
  if (next) goTo(next);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  const onRow = event.target.matches("tr");
  const anywhere = { Escape: () => shownList()?.ask("", "") };
  const typing = { ...anywhere, Enter: () => step(1), ArrowDown: () => step(1) };
  const browsing = {
    ...anywhere,
    ...Object.fromEntries(all("nav a").map((tab, index) => [index + 1, () => tab.click()])),
    ...(onRow && { Enter: () => follow(event.target), ArrowDown: () => step(1), ArrowUp: () => step(-1) }),
    "/": () => shown("input")?.select(),
    j: () => step(1),
    k: () => step(-1),
  };
  const action = (event.target.matches("input") ? typing : browsing)[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
}

function follow(row) {
  if (row.id) history.replaceState(null, "", `#${row.id}`);
  row.querySelector("a")?.click();
}

// The index also finds event names in every PMU.
function searchEveryPmu(input, matches) {
  const links = all(".pmus td:first-child a");
  let owners;
  input.addEventListener("input", () => {
    owners ??= JSON.parse(document.getElementById("owners").textContent);
    const words = wordsOf(input);
    const wanted = ([name]) => words.every((word) => name.toLowerCase().includes(word));
    const found = words.length ? owners.filter(wanted) : [];
    found.sort(([first], [second]) => first.length - second.length);
    const cut = found.length > MOST_MATCHES ? `, the shortest ${MOST_MATCHES} shown` : "";
    matches.hidden = !found.length;
    matches.firstChild.textContent = `Event names: ${found.length.toLocaleString("en")}${cut}`;
    matches.lastChild.replaceChildren();
    for (const [name, pmus] of found.slice(0, MOST_MATCHES)) {
      const places = element("dd");
      for (const { href, textContent } of pmus.map((index) => links[index])) {
        places.append(element("a", { href: `${href}?q=${encodeURIComponent(name)}`, textContent }));
      }
      matches.lastChild.append(element("dt", { textContent: name }), places);
    }
  });
}

document.documentElement.classList.add("scripted");
addEventListener("DOMContentLoaded", () => {
  const matches = document.getElementById("matches");
  if (matches) searchEveryPmu(document.querySelector("input"), matches);
  followAddress();
  const query = new URLSearchParams(location.search);
  if (location.search && !shownList()?.body.contains(document.activeElement)) {
    shownList()?.ask(query.get("q") ?? "", query.get("show") ?? "");
  }
  addEventListener("hashchange", followAddress);
  addEventListener("keydown", onKey);
});
