// Draws boxes and arrows on a plane that can be moved, zoomed, and walked with the arrow keys.
// Boxes are HTML, so that they are real buttons and links; arrows are SVG beneath them.

import { Camera } from "./camera.js";
import { classes, h, svg } from "./dom.js";

/** @import { Child } from "./screen.js" */
/** @import { Rect } from "./camera.js" */
/** @typedef {[number, number]} Point */
/** @typedef {Rect & {key: string, content: Child}} Box */
/**
 * @typedef {object} Arrow
 * @property {Point[]} points The places that it passes, from its tail to its head.
 * @property {string} style Its classes in diagram.css.
 * @property {string} [label]
 */

const HEAD = { length: 7, half: 3.5 };
const ZOOM_STEP = 1.25;

/** @type {Record<string, Point>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** The last diagram. A newer form of the same one is seen from where that was. */
let last = { name: "", camera: new Camera(), keys: new Set([""]) };

/**
 * @param {object} parts
 * @param {string} parts.name
 * @param {Box[]} parts.boxes The first is kept in view when not all fit.
 * @param {Arrow[]} parts.arrows
 * @param {0 | 1} parts.axis Arrows leave and arrive along x (0) or y (1).
 * @param {Record<string, string>} parts.legend The meaning of each style of arrow.
 */
export function diagram({ name, boxes, arrows, axis, legend }) {
  const isSame = last.name === name;
  const camera = isSame ? last.camera : new Camera();
  const added = isSame ? boxes.filter((box) => !last.keys.has(box.key)) : [];
  last = { name, camera, keys: new Set(boxes.map((box) => box.key)) };

  const elements = boxes.map((box) => {
    const element = h("div", { class: "box", focusin: () => element.querySelector(":focus-visible") && camera.reveal([box]) }, box.content);
    Object.assign(element.style, { left: `${box.x}px`, top: `${box.y}px`, width: `${box.width}px`, height: `${box.height}px` });
    return element;
  });
  const drawn = arrows.map((arrow) => arrowOf(arrow, axis));
  const plane = h("div", { class: "plane" }, svg("svg", { "aria-hidden": true }, drawn), elements);
  const viewport = h("div", { class: "viewport", role: "group", "aria-label": name }, plane);
  camera.attach(viewport, plane, boxes, added);

  /** @type {Record<string, () => void>} */
  const zooms = { "+": () => camera.zoom(ZOOM_STEP), "-": () => camera.zoom(1 / ZOOM_STEP), 0: () => camera.fit() };
  zooms["="] = zooms["+"];
  viewport.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const from = boxes[elements.findIndex((element) => element.contains(document.activeElement))];
    if (Object.hasOwn(zooms, event.key)) zooms[event.key]();
    else if (from && Object.hasOwn(DIRECTIONS, event.key)) {
      const nodes = nearestFirst(boxes, from, DIRECTIONS[event.key]).map((i) => elements[i].querySelector(".node"));
      nodes.find((node) => node instanceof HTMLElement)?.focus();
    } else return;
    event.preventDefault();
  });

  const controls = [
    h("button", { class: "icon", click: zooms["-"], "aria-label": "Zoom out" }, "−"),
    h("button", { class: "icon", click: zooms["+"], "aria-label": "Zoom in" }, "+"),
    h("button", { click: zooms[0] }, "Fit"),
  ];
  return h("div", { class: "diagram" }, viewport, h("footer", {}, legendOf(legend), h("div", { class: "actions" }, controls)));
}

/** @param {Record<string, string>} meanings */
export function legendOf(meanings) {
  const points = /** @type {Point[]} */ ([0, 30].map((x) => [x, 6]));
  const entries = Object.entries(meanings).map(([style, meaning]) =>
    h("li", {}, svg("svg", { width: 30, height: 12, "aria-hidden": true }, arrowOf({ points, style }, 0)), meaning),
  );
  return h("ul", { class: "legend", "aria-label": "Legend" }, entries);
}

/**
 * @param {Arrow} arrow
 * @param {0 | 1} axis
 */
function arrowOf({ points, style, label }, axis) {
  /** @type {(point: Point, along: number, across?: number) => Point} */
  const moved = ([x, y], along, across = 0) => (axis === 0 ? [x + along, y + across] : [x + across, y + along]);
  const tip = points[points.length - 1];
  const back = HEAD.length * (tip[axis] >= points[points.length - 2][axis] ? -1 : 1);
  const stops = [...points.slice(0, -1), moved(tip, back)];
  const curves = stops.slice(1).map((to, i) => {
    const half = (to[axis] - stops[i][axis]) / 2;
    return `C${moved(stops[i], half)} ${moved(to, -half)} ${to}`;
  });
  const [before, after] = [points[Math.floor((points.length - 1) / 2)], points[Math.ceil((points.length - 1) / 2)]];
  return svg(
    "g",
    { class: classes("arrow", style) },
    svg("path", { class: "shaft", d: `M${stops[0]}${curves.join("")}` }),
    svg("path", { class: "head", d: `M${tip}L${moved(tip, back, HEAD.half)}L${moved(tip, back, -HEAD.half)}z` }),
    label && svg("text", { x: (before[0] + after[0]) / 2, y: (before[1] + after[1]) / 2 }, label),
  );
}

/**
 * Returns the indexes of the boxes that lie in a direction from one. Those in line with it come first.
 * @param {Box[]} boxes
 * @param {Box} from
 * @param {Point} direction
 */
function nearestFirst(boxes, from, [dx, dy]) {
  const costs = boxes.map((box) => {
    const [x, y] = [box.x + box.width / 2 - from.x - from.width / 2, box.y + box.height / 2 - from.y - from.height / 2];
    const [along, across] = [x * dx + y * dy, Math.abs(x * dy + y * dx)];
    return along > (dx ? from.width : from.height) / 2 ? along + 3 * across : Infinity;
  });
  return [...costs.keys()].filter((i) => costs[i] < Infinity).sort((a, b) => costs[a] - costs[b]);
}
