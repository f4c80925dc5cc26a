// What the present diff touches, or what a change to one symbol would.

import { link } from "./address.js";
import { ask, Failure } from "./api.js";
import { count, h, number } from "./dom.js";
import { folderOf, placeLabel } from "./labels.js";
import { failureNotice, heading, notice, prose } from "./notices.js";
import { name, pill, place, placeRow, row, section, symbolRow } from "./rows.js";
import { routeRow } from "./services.js";

/** @import { ChangedSymbol, CodeSymbol, Impact } from "./answers.js" */
/** @import { Child, View } from "./screen.js" */

/** A longer list is grouped by folder, or starts folded. */
const MOST_ROWS = 15;

/** @type {Record<string, "good" | "warn" | "bad">} */
const TONES = { low: "good", medium: "warn", high: "bad", added: "good", signature: "warn", renamed: "warn", removed: "bad" };

/** @type {View} */
export async function impactView(params) {
  const [symbol, base] = [params.get("symbol") ?? "", params.get("base") ?? ""];
  const actions = !symbol && baseForm(base);
  const diffTitle = base ? `Changes since ${base}` : "Uncommitted changes";
  let impact;
  try {
    impact = await ask("impact", { symbol, base, all: true });
  } catch (error) {
    if (symbol || !(error instanceof Failure)) throw error;
    return { title: diffTitle, content: [heading({ title: diffTitle, facts: [], answers: [], actions }), failureNotice(error)] };
  }
  const { changed, files, risk } = impact;
  const title = symbol ? `Impact of ${changed[0].name}` : diffTitle;
  const head = heading({
    title: symbol ? ["Impact of", h("code", {}, changed[0].name)] : title,
    facts: [
      files ? `${count(changed.length, "declaration")} in ${count(files.length, "file")}` : `${count(impact.total, "place")} to edit`,
    ],
    answers: [impact],
    actions,
  });
  if (files?.length === 0)
    return { title, content: [head, notice("No changes", h("p", {}, "Edit a file, and what that touches appears here."))] };

  const reasons = (risk.reasons ?? []).map((reason) => h("li", {}, prose(reason)));
  const verdict = h("div", { class: "risk" }, pill(`${risk.level} risk`, TONES[risk.level]), h("ul", {}, reasons));
  const first = changed.find((s) => s.path && s.change !== "removed");
  return {
    title,
    place: first && { path: first.path, line: first.line, range: [first.line, first.end_line ?? first.line] },
    content: [head, h("div", { class: "scroll list" }, ripple(impact), verdict, sectionsOf(impact))],
  };
}

/** @param {string} base */
function baseForm(base) {
  const input = h("input", {
    type: "text",
    value: base,
    placeholder: "since a branch or commit",
    "aria-label": "Base",
    "data-key": "base",
  });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    location.hash = link("impact", { base: input.value.trim() });
  };
  return h("form", { submit }, input, h("button", {}, "Compare"));
}

/** @param {number} depth */
const hopsLabel = (depth) => (depth === 1 ? "Direct users" : `${depth} hops away`);

/**
 * Returns the sizes of the rings around a change.
 * @param {Impact} impact
 */
function ripple({ changed, affected, routes, routes_in_doubt, tests }) {
  /** @type {(size: string, label: string) => Child} */
  const tile = (size, label) => h("li", {}, h("strong", {}, size), label);
  const rings = [...Map.groupBy(affected, (s) => s.depth)].map(([depth, same]) => tile(number(same.length), hopsLabel(depth)));
  const reached = routes.length > 0 && tile(number(routes.length) + (routes_in_doubt ? "+" : ""), "Routes");
  return h("ol", { class: "ripple" }, tile(number(changed.length), "Changed"), rings, reached, tile(number(tests.length), "Tests"));
}

/** @param {Impact} impact */
function sectionsOf(impact) {
  const { changed, affected, commands, routes, files = [], dependencies = [] } = impact;
  const declaring = new Set(changed.map((s) => s.path));
  const others = files.filter((f) => !declaring.has(f.path));
  const otherRows = others.map((f) => row(link("", { path: f.path }), name(f.path), pill(f.change, TONES[f.change])));
  const dependencyRows = dependencies.map((d) =>
    h("div", { class: "row" }, name(`${d.name} ${d.version}`), pill(d.change), place(d.manifest)),
  );
  const withdrawnRows = (impact.withdrawn ?? []).map((e) => row(link("", { path: e.path }), name(e.name), place(e.path)));
  const notes = impact.widened.map((why) => h("p", { class: "hint" }, prose(why)));
  return [
    siteSection("Still name what was renamed or removed", impact.leftovers),
    siteSection("Not edited since the signature changed", impact.unadapted),
    section("No longer exported", withdrawnRows),
    section("Changed", byFolder("Changed", changed, changedRow), { total: changed.length }),
    symbolSection("Must change with it", impact.related ?? [], true),
    siteSection("Places to edit", impact.sites),
    section("Dependencies", dependencyRows),
    [...Map.groupBy(affected, (s) => s.depth)].map(([depth, same]) => symbolSection(hopsLabel(depth), same, depth === 1)),
    section("Routes reached, inferred", routes.map(routeRow), { open: routes.length <= MOST_ROWS }),
    symbolSection("Tests", impact.tests, false),
    commands.length > 0 && section("Commands to run", [h("pre", { tabindex: 0 }, commands.join("\n")), notes], { total: commands.length }),
    siteSection("The name where no compiler reads it", impact.mentions),
    section("Other files", otherRows, { open: others.length <= MOST_ROWS }),
  ];
}

/** @param {ChangedSymbol} symbol */
function changedRow(symbol) {
  const { change, was, untested, callers } = symbol;
  const remarks = [
    change && pill(change, TONES[change]),
    untested && pill("no test reaches it", "warn"),
    callers > 0 && pill(count(callers, "caller")),
  ];
  if (change === "removed") return h("div", { class: "row" }, name(symbol.name), remarks, place(symbol.path));
  const differs = was && was.signature !== symbol.signature;
  return [symbolRow(symbol, remarks), differs && h("p", { class: "was" }, h("del", {}, was.signature), h("ins", {}, symbol.signature))];
}

/**
 * @param {string} title
 * @param {CodeSymbol[]} symbols
 * @param {boolean} open
 */
function symbolSection(title, symbols, open) {
  const rows = byFolder(title, symbols, (symbol) => symbolRow(symbol, symbol.by_name && pill("by name only", "warn")));
  return section(title, rows, { open: open || symbols.length <= MOST_ROWS / 3, total: symbols.length });
}

/**
 * @param {string} title
 * @param {{path: string, line: number, text: string}[]} sites
 */
function siteSection(title, sites = []) {
  const rows = byFolder(title, sites, (site) => placeRow(site, name(site.text), place(placeLabel(site))));
  return section(title, rows, { total: sites.length });
}

/**
 * Returns the rows of a short list, or a folded section for each folder of a long one.
 * @template {{path: string}} T
 * @param {string} title
 * @param {T[]} items
 * @param {(item: T) => Child} rowOf
 * @returns {Child[]}
 */
function byFolder(title, items, rowOf) {
  const folders = Map.groupBy(items, (item) => folderOf(item.path));
  if (items.length <= MOST_ROWS || folders.size === 1) return items.map(rowOf);
  return [...folders].map(([folder, inside]) => section(folder, inside.map(rowOf), { open: false, key: `${title} ${folder}` }));
}
