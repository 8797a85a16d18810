// Shows the view that the address names, and keeps the two in step.

const KINDS = { list: List, tree: Tree, index: Index, pages: Pages };
const views = new Map();
let current;

function viewOf(section) {
  if (!views.has(section)) {
    const { kind, like } = section.dataset;
    views.set(section, new (KINDS[kind] ?? View)(section, like && viewOf(document.getElementById(like))));
  }
  return views.get(section);
}

function followAddress() {
  const place = address.read();
  const sections = all("section");
  const section = sections.find((each) => each.id === place.parts[0]) ?? sections[0];
  if (current) current.scrolled = scrollY;
  current = viewOf(section);
  for (const each of sections) each.classList.toggle("shown", each === section);
  for (const tab of all("header nav a")) tab.ariaCurrent = tab.hash === `#${section.id}` ? "page" : null;
  const isThere = current.open(place) && ["", section.id].includes(place.parts[0]);
  const notice = document.getElementById("lost");
  notice.hidden = isThere;
  notice.querySelector("code").textContent = place.parts.join("/");
}

// Before a link is followed, the address notes the item that holds it, so that Back returns there.
function onClick(event) {
  const link = event.target.closest("a[href]");
  const item = event.target.closest(".item");
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (link?.matches(".self")) {
    event.preventDefault();
    if (item === current.chosen && event.detail) current.choose(null);
    else current.goTo(item);
    return;
  }
  if (item) current.choose(item);
  if (!link) return;
  address.replaceNow(current.hash);
  const target = link.getAttribute("href");
  if (!target.startsWith("#")) return;
  event.preventDefault();
  const asLeft = link.matches("header nav a") && views.get(document.getElementById(target.slice(1)));
  const hash = asLeft?.wasOpened ? asLeft.hash : target;
  if (hash !== location.hash) history.pushState(null, "", hash);
  followAddress();
}

// Tab chooses the item that it enters. The mouse must wait for its click, or the link would move from under it.
function onFocus({ target }) {
  const item = target.closest(".item");
  if (item && item !== current.chosen && target.matches(":focus-visible")) current.choose(item);
}

function onScroll() {
  if (scrollY + 3 * innerHeight > document.documentElement.scrollHeight) current.extend();
}

document.documentElement.classList.add("scripted");
history.scrollRestoration = "manual";
addEventListener("DOMContentLoaded", () => {
  for (const item of all(".item:not(a)")) item.tabIndex = -1;
  followAddress();
  addEventListener("popstate", followAddress);
  addEventListener("click", onClick);
  addEventListener("focusin", onFocus);
  addEventListener("keydown", (event) => onKey(event, current));
  addEventListener("scroll", onScroll, { passive: true });
  addEventListener("beforeprint", () => current.extend(Infinity));
});
