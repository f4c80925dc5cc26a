// A request from end to end: a tree of the functions on its way, across services, beside their source.

import { amended, beside } from "./address.js";
import { ask, Failure } from "./api.js";
import { legendOf } from "./diagram.js";
import { count, h } from "./dom.js";
import { codeLabel, endLabel, serviceOf } from "./labels.js";
import { heading } from "./notices.js";
import { name, pill, place, placeRow, symbolRow } from "./rows.js";

/** @import { End, FlowStep } from "./answers.js" */
/** @import { Child, View } from "./screen.js" */

const LEGEND = { direct: "call", interface: "one of several implementations", inferred: "inferred link" };
const MOST_EFFECTS = 4;

/** @type {View} */
export async function flowView(params) {
  const flow = await askFlow(params);
  const [first] = flow.steps;
  const title = first?.to ? endLabel(first.to) : (first?.symbol.name ?? "Flow");
  const services = new Set([...flow.clients, ...flow.steps.flatMap(({ to }) => to ?? [])].map(serviceOf));
  const facts = [
    count(flow.total, "step"),
    services.size > 1 && count(services.size, "service"),
    flow.omitted > 0 && `${count(flow.omitted, "lesser call")} not shown`,
    flow.cut && "deeper helpers were not read",
  ];
  const actions = flow.omitted > 0 && h("a", { class: "button", href: amended({ all: "1" }) }, "Show all steps");
  const clients = flow.clients.map((end) =>
    symbolRow({ ...end.handler, line: end.line }, pill(serviceOf(end), "wire"), name(endLabel(end))),
  );
  const tree = treeOf(flow.steps);
  return {
    title,
    place: first?.symbol.path ? { path: first.symbol.path, line: first.symbol.line, marks: [first.symbol.line] } : undefined,
    content: [
      heading({ title: ["Flow of", h("code", {}, title)], facts, answers: [flow], actions }),
      h("div", { class: "scroll list" }, h("ul", { class: "flow" }, clients.length ? h("li", {}, clients, h("ul", {}, tree)) : tree)),
      h("footer", {}, legendOf(LEGEND)),
    ],
  };
}

/**
 * A route is named without its line, which edits move. The line only decides between two of one name in one file.
 * @param {URLSearchParams} params
 */
async function askFlow(params) {
  const args = { from: params.get("from") ?? "", in: params.get("in") ?? "", all: params.has("all") };
  try {
    return await ask("flow", args);
  } catch (error) {
    const exact = `${args.from} @${args.in}:${params.get("line")}`;
    if (error instanceof Failure && error.candidates.includes(exact)) return ask("flow", { ...args, from: exact });
    throw error;
  }
}

/**
 * Nests steps, of which each belongs to the last before it that is less deep.
 * @param {FlowStep[]} steps
 */
function treeOf(steps) {
  const top = h("ul");
  const lists = [top];
  for (const step of steps) {
    lists.length = Math.min(lists.length, step.depth + 1);
    const below = h("ul", {}, leavesOf(step));
    const kind = step.to || step.edge === "middleware" ? "inferred" : step.dispatched ? "interface" : "direct";
    lists[lists.length - 1].append(h("li", { class: kind }, stepOf(step), below));
    lists.push(below);
  }
  return [...top.children];
}

/**
 * @param {FlowStep} step
 * @returns {Child}
 */
function stepOf({ edge, symbol, from, to, evidence, ambiguous, again }) {
  const remarks = [
    edge === "middleware" && pill("middleware, runs first", "wire"),
    ambiguous && pill("one of several that fit", "warn"),
    again && pill("as above"),
  ];
  if (!to) return symbolRow(symbol, remarks);
  const crossing = placeRow(from ?? to, pill(serviceOf(to), "wire"), name(endLabel(from ?? to)), place(evidence ?? ""));
  return h("div", { class: "crossing" }, crossing, !again && middlewareOf(to), symbolRow(symbol, remarks));
}

/** @param {End} end */
function middlewareOf({ middleware }) {
  const links = (middleware ?? []).map((code) => h("a", { href: code.path ? beside(code) : undefined }, codeLabel(code)));
  return links.length > 0 && h("p", { class: "middleware" }, "behind", links);
}

/**
 * Returns what a step itself does to the outside world.
 * @param {FlowStep} step
 */
function leavesOf({ symbol: { path }, effects = [], unmatched = [] }) {
  const rows = effects.map(({ kind, detail, line }) =>
    h("li", { class: "effect" }, placeRow({ path, line }, pill(kind, "good"), name(detail))),
  );
  const more = h("summary", { "data-key": `effects ${path}:${effects[0]?.line}` }, count(rows.length - MOST_EFFECTS, "more effect"));
  return [
    rows.slice(0, MOST_EFFECTS),
    rows.length > MOST_EFFECTS && h("li", { class: "effect" }, h("details", {}, more, h("ul", {}, rows.slice(MOST_EFFECTS)))),
    unmatched.map((end) =>
      h("li", { class: "inferred" }, placeRow(end, pill("unmatched", "warn"), name(endLabel(end)), place(end.reason))),
    ),
  ];
}
