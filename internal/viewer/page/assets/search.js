// The search box: results as you type, chosen with the arrows and Enter.

import { link, symbolLink } from "./address.js";
import { askAnew } from "./api.js";
import { all, byId, fill, h } from "./dom.js";
import { endLabel, flowLink, kindBadge, placeLabel } from "./labels.js";

/** @import { Found } from "./answers.js" */
/** @import { Child } from "./screen.js" */

/** How long typing must pause before a query, in milliseconds. */
const TYPING_PAUSE = 70;
/** How many results are asked for, and how many of them are listed. */
const RESULTS = { asked: 30, listed: 12 };
/** A file with a line is a symbol's name, and no words to look for. */
const PLACE = /^\S+\.\w+(:\d+){1,2}$/;

const input = /** @type {HTMLInputElement} */ (byId("search"));
const list = byId("results");
let asking = new AbortController();
/** Settles when the list is that of what was typed. */
let listed = Promise.resolve();

export function listenToSearch() {
  input.addEventListener("input", search);
  input.addEventListener("focus", () => {
    input.select();
    search();
  });
  input.addEventListener("blur", close);
  input.addEventListener("keydown", onKey);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the box would lose the focus, and close before the click
  list.addEventListener("click", () => {
    input.value = "";
    input.blur();
  });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.isComposing) return;
  const options = all(list, "[role=option]");
  const at = options.findIndex((option) => option.ariaSelected === "true");
  if (event.key === "ArrowDown") choose((at + 1) % options.length);
  else if (event.key === "ArrowUp") choose((at + options.length - 1) % options.length);
  else if (event.key === "Enter") void listed.then(() => all(list, "[aria-selected=true]")[0]?.click());
  else if (event.key === "Escape") input.blur();
  else return;
  event.preventDefault();
}

function search() {
  const query = input.value.trim();
  if (!query) return close();
  asking.abort();
  asking = new AbortController();
  const { signal } = asking;
  list.ariaBusy = "true";
  listed = new Promise((resume) => setTimeout(resume, TYPING_PAUSE))
    .then(() => resultsOf(query, signal))
    .catch((/** @type {Error} */ error) => h("p", { class: "hint" }, error.message))
    .then((results) => {
      if (signal.aborted) return;
      fill(list, results).hidden = false;
      list.ariaBusy = "false";
      input.ariaExpanded = "true";
      choose(0);
    });
}

/**
 * @param {string} query
 * @param {AbortSignal} signal
 * @returns {Promise<Child>}
 */
async function resultsOf(query, signal) {
  if (PLACE.test(query)) return option(link("symbol", { symbol: query }), "place", query, "", "What is declared or named there");
  const { results, routes = [] } = await askAnew("search", { query, limit: RESULTS.asked, all: true }, signal);
  if (results.length + routes.length === 0) return h("p", { class: "hint" }, "No declaration has these words.");
  // What is being typed is often the start of a name, which a search by words doesn't know.
  /** @param {string} text */
  const joined = (text) => text.toLowerCase().replace(/[\s_]/g, "");
  /** @param {{name: string}} symbol */
  const starts = ({ name }) => [name, ...name.split(/\.|::/).slice(-1)].some((part) => joined(part).startsWith(joined(query)));
  const best = results.toSorted((a, b) => Number(starts(b) && !b.test) - Number(starts(a) && !a.test)).slice(0, RESULTS.listed);
  const symbolOptions = best.map((s) => option(symbolLink(s), s.kind, s.name, placeLabel(s), aboutOf(s)));
  const routeOptions = routes.map((end) =>
    option(flowLink(end), "route", endLabel(end), placeLabel(end), `Handled by ${end.handler.name}`),
  );
  return query.includes("/") ? [routeOptions, symbolOptions] : [symbolOptions, routeOptions];
}

/**
 * A model's summary comes first, since the words that were typed may be nowhere else.
 * @param {Found} found
 */
function aboutOf({ model_summary: written, summary, signature = "" }) {
  return written ? `Model-written${written.stale ? ", stale" : ""}: ${written.text}` : (summary ?? signature);
}

/**
 * @param {string} href
 * @param {string} kind
 * @param {string} name
 * @param {string} place
 * @param {string} about
 */
function option(href, kind, name, place, about) {
  const parts = [kindBadge(kind), h("span", { class: "name" }, name), h("span", { class: "place" }, place)];
  return h("a", { href, role: "option", tabindex: -1 }, parts, h("span", { class: "about" }, about));
}

/** @param {number} index */
function choose(index) {
  input.removeAttribute("aria-activedescendant");
  for (const [i, option] of all(list, "[role=option]").entries()) {
    option.id = `result-${i}`;
    option.ariaSelected = String(i === index);
    if (i !== index) continue;
    input.setAttribute("aria-activedescendant", option.id);
    option.scrollIntoView({ block: "nearest" });
  }
}

function close() {
  asking.abort();
  fill(list, null).hidden = true;
  input.ariaExpanded = "false";
}
