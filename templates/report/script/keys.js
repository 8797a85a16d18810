// The keyboard. A key that is not listed for the place of the focus does what it always does.

function actionFor({ key, target }, view) {
  const escape = () => {
    target.blur();
    view.clear();
  };
  if (target.matches("input")) return { Escape: escape, Enter: () => view.first(), ArrowDown: () => view.first() }[key];
  if (target.matches("select")) return { Escape: () => target.blur() }[key];
  const onItem = target === view.chosen && {
    ArrowDown: () => view.step(1),
    ArrowUp: () => view.step(-1),
    ...(!target.matches("a") && { Enter: () => all("a:not(.self)", target).find((link) => link.checkVisibility())?.click() }),
    ...(view instanceof Tree && { ArrowRight: () => view.fold(target, true), ArrowLeft: () => view.leave(target) }),
  };
  return {
    ...Object.fromEntries(all("header nav a").map((tab, index) => [index + 1, () => tab.click()])),
    ...onItem,
    Escape: escape,
    "/": () => view.section.querySelector("input")?.select(),
    j: () => view.step(1),
    k: () => view.step(-1),
  }[key];
}

function onKey(event, view) {
  const isCommand = event.ctrlKey || event.metaKey;
  // The browser's own search, and its jump to the end, need every row.
  if (isCommand ? event.key === "f" : event.key === "End" && !event.target.matches("input")) view.extend(Infinity);
  const action = !isCommand && !event.altKey && !event.isComposing && actionFor(event, view);
  if (action) {
    event.preventDefault();
    action();
  }
}
