// The keys that work anywhere, their list, and the theme.

import { kept } from "./api.js";
import { all, byId, fill, h } from "./dom.js";

const HELP = [
  ["/", "Search"],
  ["1 2 3 4", "Go to a view"],
  ["g", "Go to the graph or list"],
  ["s", "Go to the source"],
  ["← ↑ ↓ →", "Move from node to node, or row to row"],
  ["Enter", "Expand or fold a node, and show its source"],
  ["o", "Open a node as the subject"],
  ["+ − 0", "Zoom in, zoom out, fit"],
  ["t", "Light or dark"],
  ["?", "This list"],
];

export function listenToKeys() {
  const dialog = /** @type {HTMLDialogElement} */ (byId("keys"));
  const rows = HELP.map(([keys, action]) => [h("dt", {}, keys.split(" ").map(keyCap)), h("dd", {}, action)]);
  fill(dialog, [h("h2", {}, "Keys"), h("dl", {}, rows), h("button", { click: () => dialog.close() }, "Close")]);
  byId("help").addEventListener("click", () => dialog.showModal());
  byId("theme").addEventListener("click", switchTheme);
  document.documentElement.dataset.theme = kept.getItem("theme") ?? "";

  /** @type {Record<string, () => void>} */
  const actions = {
    "/": () => byId("search").focus(),
    "?": () => dialog.showModal(),
    t: switchTheme,
    g: () => focusFirst("#view .picked", "#view .root", "#view .node", "#view .row", "#view a"),
    s: () => focusFirst("#source .marked code a", "#source .ranged code a", "#source .text"),
    o: () => all(document, ":is(.box, .entry):focus-within .open")[0]?.click(),
    ArrowDown: () => moveInList(1),
    ArrowUp: () => moveInList(-1),
  };
  for (const i of [0, 1, 2, 3]) actions[i + 1] = () => all(byId("views"), "a")[i]?.click();

  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("input[type=text], input[type=password], select");
    if (isTyping || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    if (event.key.startsWith("Arrow") && !document.activeElement?.matches(".row, summary")) return;
    event.preventDefault();
    actions[event.key]();
  });
}

/** @param {string} key */
const keyCap = (key) => h("kbd", {}, key);

/** @param {string[]} selectors */
function focusFirst(...selectors) {
  selectors.flatMap((selector) => all(document, selector))[0]?.focus();
}

/** @param {1 | -1} step */
function moveInList(step) {
  const rows = all(byId("view"), "a.row, summary").filter((row) => row.checkVisibility());
  rows[rows.indexOf(/** @type {HTMLElement} */ (document.activeElement)) + step]?.focus();
}

/** Until it is switched, the theme is the system's. */
function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  kept.setItem("theme", root.dataset.theme);
}
