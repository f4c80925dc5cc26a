// The map of who talks to whom, with the routes at which flows start.

import { amend, link, note } from "./address.js";
import { ask } from "./api.js";
import { diagram } from "./diagram.js";
import { classes, count, fill, h } from "./dom.js";
import { codeLabel, endLabel, flowLink, placeLabel, serviceOf } from "./labels.js";
import { layOut } from "./layers.js";
import { heading, notice } from "./notices.js";
import { name, pill, place, placeRow, row, section } from "./rows.js";

/** @import { End, Loose, ServiceLink, Services } from "./answers.js" */
/** @import { View } from "./screen.js" */

const SIZES = { height: 54, pitch: 150, widest: 1200, gap: 70 };
const NODE_WIDTH = 210;
const LONGEST_LABEL = 34;
/** A longer list of unmatched ends starts folded. */
const MOST_LOOSE = 15;
const LEGEND = { inferred: "request, inferred", "inferred message": "message, inferred" };

/** @type {View} */
export async function servicesView(params) {
  const [map, routes] = await Promise.all([ask("services", { all: true }), ask("routes", { all: true })]);
  const picked = params.get("pick") ?? undefined;
  const head = heading({
    title: "Services",
    facts: [count(map.services.length, "service"), count(routes.total, "route"), count(map.links.length, "inferred link")],
    answers: [map, routes],
  });
  if (map.services.length === 0) {
    const why = h("p", {}, "No routes, requests or messages were found in the libraries that Sextant knows. The settings can name others.");
    return { title: "Services", content: [head, notice("No services", why)] };
  }

  const lists = h("div");
  /** @param {string} filter */
  const list = (filter) => {
    /** @param {End[]} ends */
    const isWanted = (...ends) =>
      ends.some((end) => !picked || serviceOf(end) === picked) &&
      ends.some((end) => `${endLabel(end)} ${end.handler.name}`.toLowerCase().includes(filter.toLowerCase()));
    const links = map.links.filter((l) => isWanted(l.sender, l.receiver));
    const loose = map.unmatched.filter((end) => isWanted(end));
    const sections = [
      linkSection(
        "Links between services",
        links.filter((l) => l.from !== l.to),
      ),
      section("Routes", routes.routes.filter((end) => isWanted(end)).map(routeRow)),
      linkSection(
        "Links within a service",
        links.filter((l) => l.from === l.to),
      ),
      section("Unmatched", loose.map(looseRow), { open: loose.length <= MOST_LOOSE }),
    ];
    fill(lists, sections.some(Boolean) ? sections : h("p", { class: "hint" }, "Nothing fits."));
  };
  const placeholder = picked ? `Filter those of ${picked}` : "Filter";
  const filter = h("input", { type: "text", placeholder, "aria-label": "Filter", "data-key": "filter", value: params.get("filter") ?? "" });
  filter.addEventListener("input", () => {
    note({ filter: filter.value });
    list(filter.value);
  });
  list(filter.value);
  if (map.services.length === 1 && map.links.every((l) => l.from === l.to)) {
    return { title: "Services", content: [head, h("div", { class: "scroll list narrow" }, filter, lists)] }; // one box is no map
  }
  const drawing = diagram({ name: "Services", ...draw(map, picked), axis: 1, legend: LEGEND });
  return { title: "Services", content: [head, h("div", { class: "split" }, drawing, h("aside", { class: "scroll wide" }, filter, lists))] };
}

/**
 * @param {Services} map
 * @param {string | undefined} picked
 */
function draw({ services, links, unmatched }, picked) {
  const keys = [...new Set([...services.map((s) => s.name), ...links.flatMap((l) => [l.from, l.to])])];
  const between = links.filter((l) => l.from !== l.to);
  const edges = [...Map.groupBy(between, (l) => `${l.from}\n${l.to}`).values()].map((same) => ({
    from: same[0].from,
    to: same[0].to,
    same,
  }));
  const layout = layOut(new Map(keys.map((key) => [key, NODE_WIDTH])), edges, SIZES);
  const arrows = edges.map((edge) => {
    const [first, ...others] = new Set(edge.same.map((l) => endLabel(l.receiver)));
    const isMessage = edge.same.every((l) => l.receiver.kind === "subscribe");
    return {
      points: layout.pointsOf(edge),
      style: classes("inferred", isMessage && "message", picked && picked !== edge.from && picked !== edge.to && "faint"),
      label: (first.length > LONGEST_LABEL ? `${first.slice(0, LONGEST_LABEL)}…` : first) + (others.length ? ` +${others.length}` : ""),
    };
  });
  const boxes = keys.map((key) => {
    const sizes = {
      route: services.find((s) => s.name === key)?.routes ?? 0,
      "unmatched end": unmatched.filter((end) => serviceOf(end) === key).length,
    };
    const facts = Object.entries(sizes).flatMap(([noun, n]) => (n ? count(n, noun) : []));
    const attributes = {
      class: classes("node service", key === picked && "picked"),
      "data-key": key,
      "aria-pressed": String(key === picked),
    };
    const click = () => amend({ pick: key === picked ? undefined : key });
    const lines = h("span", { class: "lines" }, name(key), place(facts.join(" · ") || "no routes"));
    return { key, ...layout.rectOf(key), content: h("button", { ...attributes, click }, lines) };
  });
  return { boxes: boxes.sort((a, b) => a.y - b.y), arrows };
}

/** @param {End} end */
export function routeRow(end) {
  const verb = h("span", { class: "verb" }, end.method ?? end.protocol);
  return row(flowLink(end), verb, name(end.pattern || endLabel(end)), place(codeLabel(end.handler)));
}

/**
 * Gives one row to all links from one function to one receiver.
 * @param {string} title
 * @param {ServiceLink[]} links
 */
function linkSection(title, links) {
  const alike = Map.groupBy(links, (l) => [l.from, l.sender.handler.id, flowLink(l.receiver)].join("\n"));
  const rows = [...alike.values()].map(([{ from, to, sender, receiver, evidence, ambiguous }, ...others]) => {
    const functions = `${codeLabel(sender.handler)} ⇢ ${codeLabel(receiver.handler)}${others.length ? `, ${others.length + 1}×` : ""}`;
    const lines = h("span", { class: "lines", title: evidence }, name(endLabel(receiver)), place(functions));
    const href = receiver.repository ? link("flow", { from: sender.handler.id }) : flowLink(receiver);
    return row(href, lines, ambiguous && pill("ambiguous", "warn"), place(from === to ? from : `${from} ⇢ ${to}`));
  });
  return section(title, rows, { total: links.length });
}

/** @param {Loose} end */
const looseRow = (end) => placeRow(end, h("span", { class: "lines" }, name(endLabel(end)), place(`${placeLabel(end)}: ${end.reason}`)));
