"use strict";
// Small helpers.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A command's button copies it. Where the browser forbids that, the command is at least selected.
async function copy(button) {
  const code = button.parentElement.querySelector("code");
  getSelection().selectAllChildren(code);
  const done = await navigator.clipboard?.writeText(code.textContent).then(() => true, () => false);
  button.textContent = done ? "Copied" : "Press Ctrl+C";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

function addCopyButtons(within) {
  for (const command of all(".command:not(:has(button))", within)) {
    command.append(element("button", { type: "button", onclick: (event) => copy(event.target) }, "Copy"));
  }
}
