// How symbols, places and the ends of requests are named.

import { link } from "./address.js";
import { h } from "./dom.js";

/** @import { Code, CodeSymbol, End } from "./answers.js" */

/** The kinds of declarations, by the colour of their badge. All others are data. */
const FAMILIES = {
  code: ["function", "method", "constructor", "component", "macro", "test"],
  type: ["type", "struct", "class", "enum", "impl"],
  contract: ["interface", "trait"],
  wire: ["route"],
  other: ["external", "module", "place"],
};

/** @param {string} kind */
export const familyOf = (kind) => Object.entries(FAMILIES).find(([, kinds]) => kinds.includes(kind))?.[0] ?? "data";

/** @param {string} kind */
export const kindBadge = (kind) => h("span", { class: `badge ${familyOf(kind)}`, title: kind, "aria-hidden": true }, kind.charAt(0));

/**
 * Returns the package of a symbol, from its ID.
 * @param {{id?: string}} symbol
 */
export const containerOf = ({ id = "" }) => (id.split(" ")[1] ?? "").replaceAll("%20", " ");

/**
 * Returns a file and line or, for a dependency's symbol, its package.
 * @param {{id?: string, path: string, line: number}} place
 */
export const placeLabel = (place) => (place.path ? `${place.path}:${place.line}` : containerOf(place));

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/", path.length - 2) + 1);

/**
 * Returns a file's folder with a slash at its end.
 * @param {string} path
 */
export const folderOf = (path) => path.slice(0, path.lastIndexOf("/") + 1) || "./";

/** @param {Code | CodeSymbol} code */
export function codeLabel(code) {
  const name = code.name === "<module>" ? baseName(code.path) : code.name;
  return "inline" in code ? `inline in ${name}` : name;
}

/**
 * Returns an end as the operations name it: "POST /login", "nats user.verified".
 * @param {End} end
 */
export function endLabel({ kind, protocol, method, base = "", pattern, queue, exchange }) {
  if (protocol === "http") return `${method} ${base}${pattern}`;
  if (kind === "subscribe" && queue) return `${protocol} queue ${queue}`;
  return [protocol, exchange, pattern].filter(Boolean).join(" ");
}

/** @param {End} end */
export const serviceOf = ({ repository, service }) => (!repository || repository === service ? service : `${repository}/${service}`);

/**
 * Returns the address of the flow that starts at a route or a subscription.
 * @param {End} end
 */
export const flowLink = (end) => link("flow", { from: endLabel(end), in: end.path, line: String(end.line) });
