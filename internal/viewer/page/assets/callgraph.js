// A symbol's graph: its callers to the left and its callees to the right, a column for each hop.
// It is two trees, so that no edges cross; a symbol that is reached in two ways stands twice.

import { amend, isDeclared, symbolLink } from "./address.js";
import { Failure } from "./api.js";
import { classes, count, h } from "./dom.js";
import { rowsOf, sizeOf } from "./grouping.js";
import { baseName, codeLabel, containerOf, kindBadge, placeLabel } from "./labels.js";
import { isCalled, usedBy, usersOf } from "./neighbours.js";
import { openLink } from "./rows.js";

/** @import { CodeSymbol, Envelope } from "./answers.js" */
/** @import { Arrow, Box, Point } from "./diagram.js" */
/** @import { Row } from "./grouping.js" */
/** @import { Side } from "./neighbours.js" */
/** @import { Child, EdgeKind, Place } from "./screen.js" */
/** @typedef {{key: string, symbol: CodeSymbol, box: Box}} Parent */

const NODE = { width: 224, height: 40, pitch: 46, gap: 60, indent: 14 };
const ROOT = "root";

/**
 * Edges of each kind meet a node at a height of their own, so that none hides another.
 * @type {Record<EdgeKind, number>}
 */
const LANES = { direct: 0, interface: 8, value: -8, inferred: 15 };

export class CallGraph {
  /** @type {Box[]} */
  boxes = [];
  /** @type {Arrow[]} */
  arrows = [];
  /** @type {Envelope[]} All that it was drawn from. */
  answers = [];
  /** @type {Place | undefined} The source of the node that is picked, unless that is the subject. */
  place;
  #open;
  #picked;
  #root;

  /**
   * Starts with the subject alone.
   * @param {CodeSymbol} symbol
   * @param {URLSearchParams} params
   */
  constructor(symbol, params) {
    this.#open = new Set(params.get("open")?.split("."));
    this.#picked = params.get("pick") ?? ROOT;
    const attributes = { class: "node root", "data-key": ROOT, title: symbol.name, click: () => amend({ pick: undefined, at: undefined }) };
    const content = h("button", attributes, kindBadge(symbol.kind), twoLines(qualified(symbol.name), shortPlace(symbol)));
    this.#root = { key: ROOT, symbol, box: { key: ROOT, x: 0, y: 0, width: NODE.width, height: NODE.height, content } };
    this.boxes.push(this.#root.box);
  }

  /**
   * Adds the columns of one side, as far as nodes are open. Opening a node moves nothing nearer to the subject.
   * @param {-1 | 1} side -1 for callers.
   */
  async grow(side) {
    /** @type {Parent[]} */
    let parents = [this.#root];
    for (let hop = 1; parents.length > 0; hop++) {
      const found = await Promise.all(parents.map(({ symbol }) => (side < 0 ? usersOf(symbol) : usedBy(symbol)).catch(asSide)));
      const column = { x: side * hop * (NODE.width + NODE.gap), y: -Infinity };
      parents = parents.flatMap((parent, i) => this.#addChildren(parent, found[i], side, column));
    }
  }

  /**
   * Puts a node's neighbours beside it, below what the column has, and returns those that are open.
   * @param {Parent} parent
   * @param {Side & {failure?: string}} found
   * @param {-1 | 1} side
   * @param {{x: number, y: number}} column
   * @returns {Parent[]}
   */
  #addChildren(parent, { neighbours, answers, failure }, side, column) {
    this.answers.push(...answers);
    const noun = side > 0 ? "callee" : isCalled(parent.symbol) ? "caller" : "user";
    const prefix = `${parent.key}${side}`;
    // The list is centred as it is when closed, so that a group opens downwards from where it was clicked.
    const closedLength = Math.max(1, rowsOf(neighbours, prefix, new Set()).length);
    column.y = Math.max(column.y, parent.box.y - ((closedLength - 1) * NODE.pitch) / 2);

    /** @type {(key: string, indent: number, content: Child) => Box} */
    const add = (key, indent, content) => {
      const inset = indent * NODE.indent;
      const box = { key, x: column.x + inset, y: column.y, width: NODE.width - inset, height: NODE.height, content };
      this.boxes.push(box);
      column.y += NODE.pitch;
      return box;
    };
    if (neighbours.length === 0) {
      const known = answers.every((answer) => answer.complete) ? "" : " known";
      const text = failure ?? (side > 0 && !parent.symbol.path ? "its code is not indexed" : `no${known} ${noun}s`);
      add(`${prefix} none`, 0, h("p", { class: classes("none", side < 0 && "before"), title: text }, text));
    }
    const opened = rowsOf(neighbours, prefix, this.#open).flatMap((row) => {
      const box = add(row.key, row.indent, row.type === "symbol" ? this.#symbolNode(row, side) : this.#groupNode(row, noun));
      const isOpen = this.#open.has(row.key);
      if (row.type !== "group" || !isOpen) this.#connect(row, side < 0 ? box : parent.box, side < 0 ? parent.box : box);
      return row.type === "symbol" && isOpen ? { key: row.key, symbol: row.members[0].symbol, box } : [];
    });
    column.y += NODE.pitch / 3;
    return opened;
  }

  /**
   * @param {Row} row
   * @param {Box} from
   * @param {Box} to
   */
  #connect(row, from, to) {
    for (const kind of new Set(row.members.flatMap(({ kinds }) => [...kinds]))) {
      const y = NODE.height / 2 + LANES[kind];
      /** @type {Point[]} */
      const points = [
        [from.x + from.width, from.y + y],
        [to.x, to.y + y],
      ];
      this.arrows.push({ points, style: classes(kind, row.type !== "symbol" && "many", row.key === this.#picked && "lit") });
    }
  }

  /**
   * @param {Row} row
   * @param {-1 | 1} side
   */
  #symbolNode({ key, members: [{ symbol, sites, relation, kinds }] }, side) {
    const [isOpen, isPicked] = [this.#open.has(key), this.#picked === key];
    // A caller is shown where it calls, and a callee where it is declared.
    const showsSites = sites.length > 0 && (side < 0 || !symbol.path);
    const place = showsSites ? sites[0] : symbol;
    if (isPicked && place.path) {
      this.place = { path: place.path, line: place.line, marks: showsSites ? sites.map((site) => site.line) : [symbol.line] };
    }
    const via = sites.find((site) => site.via)?.via;
    const remarks = [relation, sites.length > 1 && `${sites.length}×`, shortPlace(side < 0 ? place : symbol)];
    const title = [
      symbol.name,
      placeLabel(symbol),
      sites.length > 0 && `${count(sites.length, "site")}: ${[...kinds].join(", ")}`,
      via && `through ${via}`,
    ];
    const expands = isDeclared(symbol);
    const label = expands ? qualified(symbol.name) : h("span", {}, codeLabel(symbol));
    const attributes = {
      class: classes("node", isPicked && "picked", symbol.test && "test", !symbol.path && "foreign"),
      "data-key": key,
      "aria-expanded": expands && String(isOpen),
      title: title.filter(Boolean).join("\n"),
      // A click on an open node first shows its source again, and only then folds it.
      click: () => amend({ open: this.#openWith(key, expands && !(isOpen && isPicked)), pick: key, at: undefined }),
    };
    return [
      h("button", attributes, kindBadge(symbol.kind), twoLines(label, remarks.filter(Boolean).join(" · "))),
      expands && openLink(symbolLink(symbol), "Make it the subject"),
    ];
  }

  /**
   * @param {Row} row
   * @param {string} noun
   */
  #groupNode({ key, type, label, members }, noun) {
    const isOpen = this.#open.has(key);
    const attributes = { class: `node ${type}`, "data-key": key, "aria-expanded": String(isOpen), title: label };
    const click = () => amend({ open: this.#openWith(key, !isOpen) });
    const size = sizeOf(members, members.every(({ relation }) => relation) ? (members[0].relation ?? "") : noun);
    return h("button", { ...attributes, click }, h("span", { class: "twisty" }), twoLines(h("span", {}, label), size));
  }

  /**
   * Returns the keys of the open rows for the address, with one changed.
   * @param {string} key
   * @param {boolean} isOpen
   */
  #openWith(key, isOpen) {
    return [...[...this.#open].filter((other) => other !== key), ...(isOpen ? [key] : [])].join(".");
  }
}

/**
 * Makes a neighbour's failure a gap, so that the rest of the graph still stands.
 * @param {unknown} error
 * @returns {Side & {failure: string}}
 */
function asSide(error) {
  if (!(error instanceof Failure) || error.status === 0) throw error;
  return { neighbours: [], answers: [{ total: 0, complete: false, gaps: [{ path: "", reason: error.message }] }], failure: error.message };
}

/** @param {{id?: string, path: string, line: number}} place */
const shortPlace = (place) => (place.path ? `${baseName(place.path)}:${place.line}` : containerOf(place));

/**
 * Splits a name after its type, which is the part to lose when the name is too long.
 * @param {string} name
 */
function qualified(name) {
  const [, qualifier, own] = /^([\w$]+(?:\.|::))([\w$#]+)$/.exec(name) ?? ["", "", name];
  return [qualifier && h("span", { class: "qualifier" }, qualifier), h("span", {}, own)];
}

/**
 * @param {Child} name
 * @param {string} detail
 */
const twoLines = (name, detail) => h("span", { class: "lines" }, h("span", { class: "name" }, name), h("span", { class: "place" }, detail));
