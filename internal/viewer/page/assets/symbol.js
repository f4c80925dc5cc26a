// A symbol with its callers and callees, beside its source.

import { link, note } from "./address.js";
import { ask, Failure } from "./api.js";
import { CallGraph } from "./callgraph.js";
import { diagram } from "./diagram.js";
import { count, h } from "./dom.js";
import { kindBadge, placeLabel } from "./labels.js";
import { isCalled, usedBy, usersOf } from "./neighbours.js";
import { heading, notice } from "./notices.js";

/** @import { CodeSymbol, Envelope } from "./answers.js" */
/** @import { Neighbour } from "./neighbours.js" */
/** @import { Child, Place, View } from "./screen.js" */

const LEGEND = { direct: "direct call", interface: "through an interface", value: "other use", inferred: "inferred by name" };

/** @type {View} */
export async function symbolView(params, sketch) {
  const asked = params.get("symbol") ?? "";
  const { symbol } = await ask("show", { symbol: asked, budget: 1 });
  if (!symbol) throw new Failure(400, { message: `${asked} is a range of lines; name a symbol` });
  // An ID survives edits, as a place or a name may not.
  if (asked !== symbol.id) note({ symbol: symbol.id });

  const { path, line, end_line = line } = symbol;
  /** @type {Place | undefined} */
  const declaration = path ? { path, line, range: [line, end_line] } : undefined;
  const waiting = notice("Asking the compiler…", h("p", {}, "The first question about a project waits for its language server."));
  waiting.classList.add("waiting");
  sketch({ title: symbol.name, place: declaration, content: [headingOf(symbol, [], []), waiting] });

  const graph = new CallGraph(symbol, params);
  const [users, used] = await Promise.all([usersOf(symbol), usedBy(symbol), graph.grow(-1), graph.grow(1)]);
  const implicit = users.answers.map(
    (answer) => "implicit" in answer && `may also be called ${answer.implicit?.replace(/^(implicitly )?/, "implicitly ")}`,
  );
  const facts = [totalOf(users.neighbours, isCalled(symbol) ? "caller" : "user"), ...totalsOf(used.neighbours), ...implicit];
  const firstUse = users.neighbours[0]?.sites[0];
  return {
    title: symbol.name,
    place: graph.place ?? declaration ?? (firstUse && { path: firstUse.path, line: firstUse.line, marks: [firstUse.line] }),
    content: [
      headingOf(symbol, facts, graph.answers),
      diagram({ name: `Callers and callees of ${symbol.id}`, boxes: graph.boxes, arrows: graph.arrows, axis: 0, legend: LEGEND }),
    ],
  };
}

/**
 * @param {CodeSymbol} symbol
 * @param {Child[]} facts
 * @param {Envelope[]} answers
 */
function headingOf(symbol, facts, answers) {
  const hasFlow = symbol.path !== "" && isCalled(symbol);
  return heading({
    title: [kindBadge(symbol.kind), h("code", {}, symbol.name)],
    facts: [`${symbol.path ? symbol.kind : "a dependency's,"} in ${placeLabel(symbol)}`, ...facts],
    answers,
    actions: [
      hasFlow && h("a", { class: "button", href: link("flow", { from: symbol.id }) }, "Flow"),
      h("a", { class: "button", href: link("impact", { symbol: symbol.id }) }, "Impact"),
    ],
  });
}

/**
 * Counts those that are sure, and apart from them those that only share the name.
 * @param {Neighbour[]} neighbours
 * @param {string} noun
 */
function totalOf(neighbours, noun) {
  const unsure = neighbours.filter(({ kinds }) => kinds.size === 1 && kinds.has("inferred")).length;
  return count(neighbours.length - unsure, noun) + (unsure ? ` and ${unsure} by name only` : "");
}

/** @param {Neighbour[]} neighbours */
function totalsOf(neighbours) {
  return [...Map.groupBy(neighbours, ({ relation }) => relation ?? "callee")].map(([noun, same]) => totalOf(same, noun));
}
