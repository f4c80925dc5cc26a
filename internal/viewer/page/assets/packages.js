// The graph of imports between the repository's packages, and its cycles.

import { amend, amended, link } from "./address.js";
import { ask } from "./api.js";
import { diagram } from "./diagram.js";
import { classes, count, h } from "./dom.js";
import { fold } from "./folding.js";
import { placeLabel } from "./labels.js";
import { impliedEdges, layOut } from "./layers.js";
import { heading, notice } from "./notices.js";
import { breadcrumbs } from "./outline.js";
import { name, openLink, pill, place, placeRow, row, section } from "./rows.js";

/** @import { Cycle, Module } from "./answers.js" */
/** @import { View } from "./screen.js" */
/** @typedef {{from: string, to: string, cycle?: Cycle}} Import */

const MOST_NODES = 48;
/** Up to this many nodes get more room between their rows. */
const FEW_NODES = 8;
const SIZES = { height: 28, pitch: 64, widest: 1000 };
/** The width in pixels of a label's character, and the most characters that are shown. */
const LABEL = { character: 7.3, longest: 34 };
const LEGEND = { direct: "imports", cycle: "closes a cycle", "cycle weak": "closes a weak cycle" };

/** @type {View} */
export async function packagesView(params) {
  const top = params.get("in") ?? "";
  const deps = await ask("deps", { path: top, all: true });
  const cycle = deps.cycles.find((cycle) => nameOf(cycle) === params.get("cycle"));
  // A file of tests is a module too, where modules are files.
  const modules = deps.modules.filter((m) => m.imported_by.length > 0 || m.imports.length === 0 || m.imports.some((i) => !i.test));
  const paths = modules.map((m) => m.path);
  const nodeOf = cycle ? new Map(cycle.modules.map((path) => [path, path])) : fold(paths, top, MOST_NODES);
  const picked = [...nodeOf.values()].find((key) => key === params.get("pick"));
  const showsImplied = params.has("implied");

  const toggle = h("input", {
    type: "checkbox",
    checked: showsImplied,
    "data-key": "implied",
    change: () => amend({ implied: showsImplied ? "" : "1" }),
  });
  const title = top || cycle ? [h("a", { href: link("packages") }, "Packages"), h("span", { class: "slash" }, "›")] : "Packages";
  const head = heading({
    title: [title, top && breadcrumbs(top, (path) => link("packages", { in: path })), cycle && (top ? ": a cycle" : "a cycle")],
    facts: [
      count(modules.length, "module"),
      deps.cycles.length ? count(deps.cycles.length, "cycle") : "no cycles",
      "imports of tests are left out",
    ],
    answers: [deps],
    actions: h("label", { title: "Also draw the imports that a longer path implies" }, toggle, "All imports"),
  });
  if (nodeOf.size === 0)
    return { title: "Packages", content: [head, notice("No packages", h("p", {}, "There are no sources in an indexed language here."))] };

  const graph = draw({ nodeOf, imports: importsOf(modules, deps.cycles, nodeOf), cycles: deps.cycles, top, picked, showsImplied });
  const drawing = diagram({
    name: `Packages in ${top || "the repository"} ${cycle ? nameOf(cycle) : ""} ${showsImplied}`,
    ...graph,
    axis: 1,
    legend: LEGEND,
  });
  const panel = [
    picked && describe(picked, modules, nodeOf),
    cycle ? loopsOf(cycle) : section("Cycles", deps.cycles.map(cycleRow)),
    !picked && !cycle && mostImported(modules, nodeOf),
  ];
  return { title: "Packages", content: [head, h("div", { class: "split" }, drawing, h("aside", { class: "scroll" }, panel))] };
}

/**
 * Returns one import for each pair of nodes. Only a cycle among modules counts: folders can seem to make others.
 * @param {Module[]} modules
 * @param {Cycle[]} cycles
 * @param {Map<string, string>} nodeOf
 */
function importsOf(modules, cycles, nodeOf) {
  /** @type {Map<string, Import>} */
  const imports = new Map();
  /** @type {(importer: string, imported: string, cycle?: Cycle) => void} */
  const add = (importer, imported, cycle) => {
    const [from, to] = [nodeOf.get(importer), nodeOf.get(imported)];
    if (from && to && from !== to) imports.set(`${from}\n${to}`, { from, to, cycle });
  };
  for (const module of modules) {
    for (const i of module.imports) if (i.origin === "internal" && !i.test) add(module.path, i.name);
  }
  for (const cycle of cycles.toSorted((a, b) => Number(b.weak) - Number(a.weak))) {
    for (const { from, to } of cycle.loops.flat()) add(from, to, cycle);
  }
  return [...imports.values()];
}

/**
 * @param {{nodeOf: Map<string, string>, imports: Import[], cycles: Cycle[], top: string, picked?: string, showsImplied: boolean}} graph
 */
function draw({ nodeOf, imports, cycles, top, picked, showsImplied }) {
  const members = Map.groupBy(nodeOf.keys(), (module) => String(nodeOf.get(module)));
  /** @param {string} key */
  const labelOf = (key) => {
    const label = key === "." ? "(root)" : top && key.startsWith(`${top}/`) ? key.slice(top.length + 1) : key;
    const short = label.length > LABEL.longest ? `…${label.slice(1 - LABEL.longest).replace(/^[^/]+(?=\/.)/, "")}` : label;
    return key.endsWith("/") ? `${short} (${members.get(key)?.length})` : short;
  };
  const implied = showsImplied ? new Set() : impliedEdges([...members.keys()], imports);
  const laidOut = new Set(imports.filter((i) => i.cycle || !implied.has(i)));
  const layout = layOut(new Map([...members.keys()].map((key) => [key, labelOf(key).length * LABEL.character + 22])), [...laidOut], {
    ...SIZES,
    pitch: members.size > FEW_NODES ? SIZES.pitch : 1.6 * SIZES.pitch,
  });

  const touching = new Set(imports.filter((i) => i.from === picked || i.to === picked));
  const near = new Set([picked, ...[...touching].flatMap((i) => [i.from, i.to])]);
  const arrows = [...new Set([...laidOut].filter((i) => !touching.has(i))), ...touching].map((i) => ({
    points: layout.pointsOf(i),
    style: classes(i.cycle ? "cycle" : "direct", i.cycle?.weak && "weak", picked && (touching.has(i) ? "lit" : "faint")),
  }));
  const cyclic = new Set(cycles.flatMap((cycle) => (cycle.weak ? [] : cycle.modules.map((module) => nodeOf.get(module)))));
  const boxes = [...members.keys()].map((key) => {
    const isFolder = key.endsWith("/");
    const attributes = {
      class: classes(
        "node package",
        isFolder && "group",
        key === picked && "picked",
        cyclic.has(key) && "cyclic",
        picked && !near.has(key) && "faint",
      ),
      "data-key": key,
      "aria-pressed": String(key === picked),
      title: key,
      click: () => amend({ pick: key === picked ? undefined : key }),
    };
    return { key, ...layout.rectOf(key), content: [h("button", attributes, labelOf(key)), openLink(insideOf(key), "Look inside")] };
  });
  return { boxes: boxes.sort((a, b) => a.y - b.y), arrows };
}

/** @param {string} key */
const insideOf = (key) => (key.endsWith("/") ? link("packages", { in: key.slice(0, -1) }) : link("", { path: key }));

/**
 * Returns a row that picks a module's node, or that leaves the folder for one outside it.
 * @param {string} module
 * @param {Map<string, string>} nodeOf
 */
function moduleRow(module, nodeOf, remark = "") {
  const key = nodeOf.get(module);
  return row(key ? amended({ pick: key }) : link("packages", { pick: module }), name(module === "." ? "(root)" : module), place(remark));
}

/**
 * @param {string} key
 * @param {Module[]} modules
 * @param {Map<string, string>} nodeOf
 */
function describe(key, modules, nodeOf) {
  const inside = modules.filter((m) => nodeOf.get(m.path) === key);
  /** @param {string[]} names */
  const others = (names) => [...new Set(names)].filter((other) => nodeOf.get(other) !== key).sort();
  /** @param {string} origin */
  const imported = (origin) => inside.flatMap((m) => m.imports.filter((i) => i.origin === origin && !i.test).map((i) => i.name));
  /** @param {string} module */
  const ownRow = (module) => moduleRow(module, nodeOf);
  const dependencies = [...new Set(imported("external"))].sort().map((dependency) => h("div", { class: "row" }, name(dependency)));
  return [
    h("div", { class: "title" }, h("h2", {}, h("code", {}, key)), h("a", { class: "button", href: insideOf(key) }, "Look inside")),
    section("Imported by", others(inside.flatMap((m) => m.imported_by)).map(ownRow)),
    section("Imports", others(imported("internal")).map(ownRow)),
    section("Dependencies", dependencies),
  ];
}

/**
 * @param {Module[]} modules
 * @param {Map<string, string>} nodeOf
 */
function mostImported(modules, nodeOf) {
  const most = modules.filter((m) => m.imported_by.length > 0).sort((a, b) => b.imported_by.length - a.imported_by.length);
  const rows = most.slice(0, 12).map((m) => moduleRow(m.path, nodeOf, `by ${m.imported_by.length}`));
  return [
    section("Most imported", rows),
    h("p", { class: "hint" }, "Imports that a longer path implies are not drawn. Pick a package to see all of its own."),
  ];
}

/**
 * Names a cycle in the address. A weak one may hold a cycle that starts with the same module.
 * @param {Cycle} cycle
 */
const nameOf = ({ modules, weak }) => `${weak ? "weak " : ""}${modules[0]}`;

/** @param {Cycle} cycle */
function cycleRow(cycle) {
  const { modules, weak } = cycle;
  const href = amended({ cycle: nameOf(cycle), pick: undefined, at: undefined });
  return row(href, pill(weak ? "weak" : "cycle", weak ? "warn" : "bad"), name(modules[0]), place(`+${modules.length - 1}`));
}

/** @param {Cycle} cycle */
function loopsOf({ loops, weak }) {
  const sections = loops.map((loop, n) => {
    const rows = loop.map((i) => placeRow(i, h("span", { class: "lines" }, place(placeLabel(i)), name(i.text))));
    return section(`Loop ${n + 1}`, rows);
  });
  return [weak && h("p", { class: "hint" }, "This cycle is weak: only imports of types, or between nested modules, close it."), sections];
}
