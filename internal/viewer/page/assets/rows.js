// The rows and sections of which lists are made.

import { beside, here, isDeclared, symbolLink } from "./address.js";
import { classes, h, number } from "./dom.js";
import { codeLabel, kindBadge, placeLabel } from "./labels.js";

/** @import { CodeSymbol } from "./answers.js" */
/** @import { Child } from "./screen.js" */

/**
 * Returns a row that is a link.
 * @param {string} href
 * @param {Child[]} content
 */
export const row = (href, ...content) => h("a", { class: "row", href, "data-key": href.replace(/[?&]at=[^&]*/, "") }, content);

/**
 * Returns a row that shows a line beside the list.
 * @param {{path: string, line: number}} place
 * @param {Child[]} content
 */
export function placeRow(place, ...content) {
  if (!place.path) return h("div", { class: "row" }, content);
  const key = placeLabel(place);
  return h("a", { class: classes("row", here().params.get("at") === key && "picked"), href: beside(place), "data-key": key }, content);
}

/**
 * Returns a row that shows a symbol's source, with a link to its graph.
 * @param {CodeSymbol} symbol
 * @param {Child[]} remarks
 */
export function symbolRow(symbol, ...remarks) {
  const line = placeRow(symbol, kindBadge(symbol.kind), name(codeLabel(symbol)), remarks, place(placeLabel(symbol)));
  return h("div", { class: "entry" }, line, isDeclared(symbol) && openLink(symbolLink(symbol), "Show its callers and callees"));
}

/**
 * Returns the link that makes something the subject. The key "o" follows it.
 * @param {string} href
 * @param {string} title
 */
export const openLink = (href, title) => h("a", { class: "open", href, title: `${title} (o)`, "aria-label": title, tabindex: -1 }, "↗");

/** @param {string} text */
export const name = (text) => h("span", { class: "name", title: text }, text);

/** @param {string} text */
export const place = (text) => h("span", { class: "place", title: text }, text);

/**
 * @param {string} text
 * @param {"good" | "warn" | "bad" | "plain" | "wire"} tone
 */
export const pill = (text, tone = "plain") => h("span", { class: `pill ${tone}` }, text);

/**
 * Returns a list under a heading that folds it, or nothing for no rows.
 * @param {string} title
 * @param {Child[]} rows
 * @param {{open?: boolean, total?: number, key?: string}} options The key tells it from others of its title.
 */
export function section(title, rows, { open = true, total = rows.length, key = title } = {}) {
  const summary = h("summary", { "data-key": key }, title, h("span", { class: "tally" }, number(total)));
  return rows.length > 0 && h("details", { class: "section", open }, summary, rows);
}
