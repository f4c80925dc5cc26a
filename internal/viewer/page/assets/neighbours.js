// What stands on either side of a symbol in its graph, gathered from the sites of several queries.

import { ask } from "./api.js";
import { familyOf } from "./labels.js";

/** @import { CodeSymbol, Envelope, Site, Sites } from "./answers.js" */
/** @import { EdgeKind } from "./screen.js" */
/**
 * @typedef {object} Neighbour
 * @property {CodeSymbol} symbol
 * @property {Set<EdgeKind>} kinds
 * @property {Site[]} sites
 * @property {string} [relation] How it is related, if by no site.
 */
/** @typedef {{neighbours: Neighbour[], answers: (Envelope | Sites)[]}} Side */

/** @type {Record<string, EdgeKind>} */
const EDGE_KINDS = { direct: "direct", interface: "interface", name: "inferred" };

/**
 * Reports whether a symbol is asked for its callers, and not for all its uses.
 * @param {CodeSymbol} symbol
 */
export const isCalled = (symbol) => familyOf(symbol.kind) === "code" || symbol.kind === "external";

/**
 * Returns those that call a function, or use anything else.
 * @param {CodeSymbol} symbol
 * @returns {Promise<Side>}
 */
export async function usersOf(symbol) {
  const args = { symbol: symbol.id, all: true };
  let answer = await ask(isCalled(symbol) ? "callers" : "refs", args);
  // The kind of a dependency's symbol is not known: one that nothing calls may be a type.
  if (symbol.kind === "external" && answer.total === 0) answer = await ask("refs", args);
  const sites = answer.sites.filter((site) => site.kind !== "import");
  return { neighbours: gather(sites, (site) => site.in), answers: [answer] };
}

/**
 * Returns what a symbol calls and what implements it. For a type, also what it implements.
 * @param {CodeSymbol} symbol
 * @returns {Promise<Side>}
 */
export async function usedBy(symbol) {
  const args = { symbol: symbol.id, all: true };
  const isType = ["type", "contract"].includes(familyOf(symbol.kind));
  const [callees, impls] = await Promise.all([
    symbol.path ? ask("callees", args) : undefined,
    isType || symbol.kind === "method" ? ask("impls", args) : undefined,
  ]);
  /** @param {Site} site */
  const calleeOf = (site) =>
    site.symbol ?? (site.kind === "name" ? { id: "", name: site.text, kind: "?", path: site.path, line: site.line } : symbol);
  const neighbours = gather(callees?.sites ?? [], calleeOf);
  for (const other of impls?.symbols ?? []) {
    const relation = other.relation === "implementation" ? "implementation" : isType && "interface";
    if (relation) neighbours.push({ symbol: other, kinds: new Set(["interface"]), sites: [], relation });
  }
  return { neighbours, answers: [callees, impls].filter((answer) => answer !== undefined) };
}

/**
 * @param {Site[]} sites
 * @param {(site: Site) => CodeSymbol} otherEnd
 * @returns {Neighbour[]}
 */
function gather(sites, otherEnd) {
  return [...Map.groupBy(sites, (site) => identityOf(otherEnd(site))).values()].map((same) => ({
    symbol: otherEnd(same[0]),
    kinds: new Set(same.map((site) => EDGE_KINDS[site.kind] ?? "value")),
    sites: same,
  }));
}

/**
 * Tells a symbol from all others, and survives edits. The top-level code of a package's files shares an ID.
 * @param {CodeSymbol} symbol
 */
export const identityOf = ({ id, name, path }) => `${id || name}\n${path}`;
