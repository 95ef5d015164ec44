"use strict";
// What every page shares. Data only ever reaches a page through textContent.
const byId = (id) => document.getElementById(id);
const [about, ...records] = JSON.parse(byId("data").textContent);
const words = (name) => (name ?? "").replaceAll("_", " ");
const counted = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

function add(parent, tag, text, className) {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text ?? "";
  if (className) element.className = className;
  return element;
}

function addSnippet(parent, pieces) {
  for (const [tag, text] of pieces) add(parent, tag, text);
}

// A disabled button would lose the keyboard's focus, so it only looks and announces itself so.
function setEnabled(button, enabled) {
  button.setAttribute("aria-disabled", !enabled);
}

function onPress(button, action) {
  button.addEventListener("click", () => button.getAttribute("aria-disabled") !== "true" && action());
}

