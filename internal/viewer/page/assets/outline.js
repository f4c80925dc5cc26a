// The repository, a folder or a file in outline.

import { link, symbolLink } from "./address.js";
import { ask, Failure } from "./api.js";
import { count, h, number } from "./dom.js";
import { baseName, kindBadge, placeLabel } from "./labels.js";
import { heading, notice } from "./notices.js";
import { name, place, row, section, symbolRow } from "./rows.js";

/** @import { FileMap, FolderMap } from "./answers.js" */
/** @import { Child, Screen, View } from "./screen.js" */

const MOST_ENTRY_POINTS = 8;

/** @type {View} */
export async function outlineView(params) {
  const path = params.get("path") ?? "";
  try {
    const map = await ask("map", { path, all: true });
    return "parts" in map ? folderScreen(map) : fileScreen(map);
  } catch (error) {
    if (!(error instanceof Failure) || !path) throw error;
    await ask("source", { path }).catch(() => Promise.reject(error));
    return {
      title: path,
      place: { path },
      content: notice(baseName(path), h("p", {}, "It is in no indexed language, so it has no outline.")),
    };
  }
}

/**
 * Returns a path as links to its folders and itself.
 * @param {string} path
 * @param {(path: string) => string} href
 * @returns {Child}
 */
export function breadcrumbs(path, href = (path) => link("", { path })) {
  const parts = path.split("/");
  return parts.map((part, i) => [
    i > 0 && h("span", { class: "slash" }, "/"),
    h("a", { href: href(parts.slice(0, i + 1).join("/")) }, part),
  ]);
}

/**
 * @param {FolderMap} map
 * @returns {Screen}
 */
function folderScreen(map) {
  const isRoot = map.path === ".";
  const languages = Object.entries(map.languages).sort((a, b) => b[1] - a[1]);
  const lines = map.parts.reduce((sum, part) => sum + part.lines, 0);
  const longest = map.parts.reduce((most, part) => Math.max(most, part.lines), 1);
  const parts = map.parts.map((part) => {
    const bar = h("span", { class: "bar" }, h("span"));
    bar.style.setProperty("--share", `${(100 * part.lines) / longest}%`);
    const label = name(isRoot ? part.path : part.path.slice(map.path.length + 1) || "./");
    const about = h("span", { class: "about" }, (part.symbols ?? []).join(", "));
    const size = part.files ? count(part.lines, "line") : count(part.tests, "test file");
    return row(link("", { path: part.path.replace(/\/$/, "") }), label, about, h("span", { class: "size" }, size), bar);
  });
  const used = map.symbols.map((s) =>
    row(symbolLink(s), kindBadge(s.kind), name(s.name), place(placeLabel(s)), h("span", { class: "size" }, count(s.used_by, "file"))),
  );
  const entries = map.entry_points.map((path) => row(link("", { path }), name(path)));
  const columns = [
    h("div", {}, section("Folders and files", parts) || h("p", { class: "hint" }, "There are no sources in an indexed language here.")),
    h(
      "div",
      {},
      section(map.estimated ? "Most used, estimated" : "Most used", used),
      section("Entry points", entries, { open: entries.length <= MOST_ENTRY_POINTS }),
    ),
  ];
  return {
    title: isRoot ? "Overview" : map.path,
    content: [
      heading({
        title: isRoot ? "Overview" : breadcrumbs(map.path),
        facts: [...languages.map(([language, files]) => count(files, `${language} file`)), `${number(lines)} lines outside tests`],
        answers: [map],
        actions: !isRoot && h("a", { class: "button", href: link("packages", { in: map.path }) }, "Packages"),
      }),
      h("div", { class: "scroll columns" }, columns),
    ],
  };
}

/**
 * @param {FileMap} map
 * @returns {Screen}
 */
function fileScreen(map) {
  const rows = map.symbols.map((symbol) => symbolRow(symbol));
  return {
    title: map.path,
    place: { path: map.path },
    content: [
      heading({ title: breadcrumbs(map.path), facts: [count(rows.length, "declaration")], answers: [map] }),
      h("div", { class: "scroll list outline" }, rows),
    ],
  };
}
