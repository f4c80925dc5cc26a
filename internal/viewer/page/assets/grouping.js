// Keeps a long list of neighbours short: tests and dependencies are set apart, the rest is grouped
// by folder and then by file, and what is still too long is shown a page at a time.

import { count } from "./dom.js";
import { baseName, containerOf, folderOf } from "./labels.js";
import { identityOf } from "./neighbours.js";

/** @import { Neighbour } from "./neighbours.js" */
/**
 * One line of a column. A group that is open is followed by its members, indented.
 * @typedef {object} Row
 * @property {string} key Names the row in the address, whatever is edited around it.
 * @property {"symbol" | "group" | "more"} type
 * @property {string} label
 * @property {Neighbour[]} members Those that it stands for.
 * @property {number} indent
 */

/** The most rows that a list shows at first, and how many more each further page has. */
const MOST_ROWS = 12;
const PAGE_ROWS = 24;

/**
 * The ways to group, from coarse to fine. A neighbour with an empty name stays outside the groups.
 * @type {((neighbour: Neighbour) => string)[]}
 */
const LEVELS = [
  ({ symbol, kinds }) => {
    if (kinds.size === 1 && kinds.has("inferred")) return "by name only";
    if (!symbol.path) return "dependencies";
    return symbol.test ? "tests" : "";
  },
  ({ symbol }) => (symbol.path ? folderOf(symbol.path) : containerOf(symbol)),
  ({ symbol }) => baseName(symbol.path),
];

/**
 * Returns the rows for some neighbours.
 * @param {Neighbour[]} neighbours
 * @param {string} parent The key of the row that they belong to.
 * @param {Set<string>} open The keys of the rows that are open.
 */
export function rowsOf(neighbours, parent, open, level = 0, indent = 0) {
  const all = entriesOf(neighbours, parent, level, indent);
  // What is set apart is always in sight.
  const apart = all.filter((entry) => entry.level === 0 && entry.row.type === "group");
  const entries = all.filter((entry) => !apart.includes(entry));
  let shown = entries.length > MOST_ROWS + 2 ? MOST_ROWS : entries.length;
  while (shown < entries.length && open.has(keyOf(parent, `more ${shown}`))) shown += PAGE_ROWS;

  /** @type {(entry: {row: Row, level: number}) => Row[]} */
  const unfolded = ({ row, level }) =>
    row.type === "group" && open.has(row.key) ? [row, ...rowsOf(row.members, row.key, open, level + 1, indent + 1)] : [row];
  const members = entries.slice(shown).flatMap(({ row }) => row.members);
  /** @type {Row} */
  const more = { key: keyOf(parent, `more ${shown}`), type: "more", label: `${entries.length - shown} more`, members, indent };
  return [...entries.slice(0, shown).flatMap(unfolded), ...(members.length > 0 ? [more] : []), ...apart.flatMap(unfolded)];
}

/**
 * Returns closed rows, each with the level at which it was made.
 * @param {Neighbour[]} neighbours
 * @param {string} parent
 * @param {number} level
 * @param {number} indent
 * @returns {{row: Row, level: number}[]}
 */
function entriesOf(neighbours, parent, level, indent) {
  /** @type {(type: Row["type"], label: string, members: Neighbour[], identity: string) => {row: Row, level: number}} */
  const entry = (type, label, members, identity) => ({ row: { key: keyOf(parent, identity), type, label, members, indent }, level });
  /** @param {Neighbour} one */
  const single = (one) => entry("symbol", one.symbol.name, [one], `${identityOf(one.symbol)}${one.relation ?? ""}`);
  if (neighbours.length <= MOST_ROWS || level === LEVELS.length) return neighbours.map(single);

  const groups = Map.groupBy(neighbours, LEVELS[level]);
  if (groups.size === 1) return entriesOf(neighbours, parent, level + 1, indent);
  const outside = entriesOf(groups.get("") ?? [], parent, level + 1, indent);
  groups.delete("");
  const largestFirst = [...groups].sort((a, b) => b[1].length - a[1].length);
  return [
    ...outside,
    ...largestFirst.map(([label, members]) => (members.length === 1 ? single(members[0]) : entry("group", label, members, label))),
  ];
}

/**
 * Says how much a group holds.
 * @param {Neighbour[]} members
 * @param {string} noun
 */
export function sizeOf(members, noun) {
  const files = new Set(members.map(({ symbol }) => symbol.path)).size;
  return count(members.length, noun) + (files > 1 ? ` in ${count(files, "file")}` : "");
}

/**
 * Returns a short key for a row, by the hash FNV-1a.
 * @param {string} parent
 * @param {string} identity
 */
function keyOf(parent, identity) {
  const text = `${parent}\n${identity}`;
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(36);
}
