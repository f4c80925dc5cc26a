// All that the page shows follows from its address, "#/view?name=value", so every state has a link.

/** @import { CodeSymbol } from "./answers.js" */
/** @typedef {Record<string, string | undefined>} Changes */

/** These choose the index on a team's server, and stay from link to link. */
const SCOPE = ["repo", "ref"];

/** These adjust a screen, and leave its subject the same. */
const ADJUSTMENTS = ["open", "pick", "at", "filter", "implied"];

export function here() {
  const [, view = "", query = ""] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { view, params: new URLSearchParams(query) };
}

/** Returns the repository and ref that the address names. */
export function scope() {
  return Object.fromEntries([...here().params].filter(([name]) => SCOPE.includes(name)));
}

/**
 * Returns the address of a view. Empty values are left out.
 * @param {string} view
 * @param {Changes} params
 */
export function link(view, params = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...scope(), ...params })) {
    if (value) query.set(name, value);
  }
  return `#/${view}${query.size ? "?" : ""}${String(query).replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
}

/**
 * Returns the present address with some changes.
 * @param {Changes} changes
 */
export function amended(changes) {
  const { view, params } = here();
  return link(view, { ...Object.fromEntries(params), ...changes });
}

/**
 * Changes the address, and tells nobody.
 * @param {Changes} changes
 */
export function note(changes) {
  history.replaceState(null, "", amended(changes));
}

/**
 * Changes the address and the screen, without a step in the history.
 * @param {Changes} changes
 */
export function amend(changes) {
  location.replace(amended(changes));
}

/** Returns the present address without its adjustments. */
export const subject = () => amended(Object.fromEntries(ADJUSTMENTS.map((name) => [name, undefined])));

/**
 * Returns the address that shows a line beside the present screen.
 * @param {{path: string, line: number}} place
 */
export const beside = ({ path, line }) => amended({ at: `${path}:${line}` });

/**
 * Reports whether queries can be asked about a symbol. A file's top-level code and a name that
 * is only spelled have no declaration.
 * @param {CodeSymbol} symbol
 */
export const isDeclared = (symbol) => symbol.id !== "" && symbol.name !== "<module>";

/** @param {CodeSymbol} symbol */
export const symbolLink = (symbol) => (isDeclared(symbol) ? link("symbol", { symbol: symbol.id }) : link("", { path: symbol.path }));
