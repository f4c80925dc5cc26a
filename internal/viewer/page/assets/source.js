// The pane with a file's text, in which each name is a link to what it means.

import { amend, amended, link, symbolLink } from "./address.js";
import { Abandoned, ask } from "./api.js";
import { all, byId, classes, fill, h } from "./dom.js";
import { splitterFor } from "./keywords.js";
import { familyOf, placeLabel } from "./labels.js";
import { failureNotice } from "./notices.js";
import { breadcrumbs } from "./outline.js";

/** @import { Piece, Source } from "./answers.js" */
/** @import { Child, Place } from "./screen.js" */

/** Lines come in blocks, of which the browser lays out only those in view. */
const BLOCK_LINES = 100;
/** The height of a line in pixels, as in source.css. */
const LINE_HEIGHT = 20;

const pane = byId("source");
const bar = h("header");
const code = h("div", { class: "text", tabindex: 0, click: onLineNumber });
/** @type {{source: Source, lines: HTMLElement[], line?: number} | undefined} */
let shown;
let turn = 0;

/**
 * Shows a place, or hides the pane for none. The same place again stays as it was scrolled.
 * @param {Place | undefined} place
 * @param {boolean} canClose
 */
export async function showSource(place, canClose) {
  const mine = ++turn;
  pane.hidden = !place;
  if (!place) {
    shown = undefined;
    fill(pane, null);
    return;
  }
  const source = await ask("source", { path: place.path }).catch((/** @type {Error} */ error) => error);
  if (mine !== turn || source instanceof Abandoned) return;
  const close = canClose && h("a", { class: "icon", href: amended({ at: undefined }), "aria-label": "Close the source" }, "×");
  fill(bar, [h("nav", { "aria-label": "Folders" }, breadcrumbs(place.path)), close]);
  if (source instanceof Error) {
    shown = undefined;
    fill(pane, [bar, failureNotice(source)]);
    return;
  }
  if (!code.isConnected) fill(pane, [bar, code]);
  const isSameFile = shown?.source.path === source.path;
  const hasMoved = !isSameFile || shown?.line !== place.line;
  const lines = shown?.source === source ? shown.lines : write(source);
  shown = { source, lines, line: place.line };

  for (const line of all(code, ".ranged, .marked")) line.classList.remove("ranged", "marked");
  if (place.range) for (const line of lines.slice(place.range[0] - 1, place.range[1])) line.classList.add("ranged");
  for (const n of place.marks ?? []) lines[n - 1]?.classList.add("marked");
  const top = ((place.line ?? 1) - 1) * LINE_HEIGHT;
  const isInView = isSameFile && top >= code.scrollTop && top < code.scrollTop + code.clientHeight * 0.8;
  if (hasMoved && !isInView) code.scrollTo({ top: top - LINE_HEIGHT * Math.floor(code.clientHeight / 4 / LINE_HEIGHT), left: 0 });
}

/**
 * Puts a file in the pane, and returns its lines.
 * @param {Source} source
 */
function write(source) {
  const splitter = splitterFor(source.language);
  const links = source.symbols.map(symbolLink);

  /**
   * @param {Piece} piece
   * @param {number} line
   * @param {boolean} isCalled Whether a bracket follows, which tells a function when its kind is not known.
   * @returns {Child}
   */
  const pieceOf = ({ text, class: role, symbol, column }, line, isCalled) => {
    if (symbol !== undefined) {
      const meant = source.symbols[symbol];
      const title = `${meant.signature || meant.name}\n${placeLabel(meant)}`;
      return h(
        "a",
        { class: `${role} ${isCalled && meant.kind === "external" ? "code" : familyOf(meant.kind)}`, href: links[symbol], title },
        text,
      );
    }
    if (column) {
      const title = role === "undecided" ? "The compiler can't tell what this means" : undefined;
      return h(
        "a",
        { class: classes(role, isCalled && "code"), href: link("symbol", { symbol: `${source.path}:${line}:${column}` }), title },
        text,
      );
    }
    if (role) return h("span", { class: role }, text);
    if (!splitter) return text;
    return text.split(splitter).map((part, i) => (i % 2 ? h("span", { class: /^\d/.test(part) ? "number" : "keyword" }, part) : part));
  };

  const lines = source.lines.map((pieces, i) => {
    const text = pieces.map((piece, n) => pieceOf(piece, i + 1, pieces[n + 1]?.text[0] === "("));
    return h("div", { class: "line" }, h("span", { class: "n", "data-line": i + 1 }), h("code", {}, text));
  });
  const blocks = [];
  for (let i = 0; i < lines.length; i += BLOCK_LINES) {
    const block = h("div", { class: "block" }, lines.slice(i, i + BLOCK_LINES));
    block.style.height = `${block.childElementCount * LINE_HEIGHT}px`;
    blocks.push(block);
  }
  const { scrollTop, scrollLeft } = code;
  fill(code, blocks).scrollTo(scrollLeft, scrollTop);
  return lines;
}

/** @param {Event} event */
function onLineNumber({ target }) {
  if (shown && target instanceof HTMLElement && target.dataset.line) amend({ at: `${shown.source.path}:${target.dataset.line}` });
}
