// What a screen says about its answers: its heading, whether they are complete, and why there is none.

import { amended } from "./address.js";
import { Failure } from "./api.js";
import { count, h } from "./dom.js";

/** @import { Envelope } from "./answers.js" */
/** @import { Child } from "./screen.js" */

const MOST_PATHS = 4;

/**
 * Returns the top of a screen.
 * @param {{title: Child, facts: Child[], answers: Envelope[], actions?: Child}} parts
 */
export function heading({ title, facts, answers, actions }) {
  const gaps = answers.flatMap((answer) => answer.gaps);
  const isComplete = answers.every((answer) => answer.complete);
  const verdict = h("span", { class: `pill ${isComplete ? "good" : "warn"}` }, isComplete ? "complete" : "incomplete");
  const listed = facts.filter(Boolean).map((fact) => h("span", {}, fact));
  return h(
    "header",
    { class: "heading" },
    h("div", { class: "title" }, h("h1", {}, title), answers.length > 0 && verdict, h("div", { class: "actions" }, actions)),
    h("div", { class: "facts" }, listed),
    gaps.length > 0 && gapList(gaps),
  );
}

/**
 * Gives each cause once, with the first of its files.
 * @param {Envelope["gaps"]} gaps
 */
function gapList(gaps) {
  const causes = [...Map.groupBy(gaps, (gap) => gap.reason)].map(([reason, same]) => {
    const paths = [...new Set(same.map((gap) => gap.path))].filter(Boolean);
    const more = paths.length > MOST_PATHS ? ` and ${paths.length - MOST_PATHS} more` : "";
    return h("li", {}, paths.length > 0 && [h("code", {}, paths.slice(0, MOST_PATHS).join(", ")), `${more}: `], prose(reason));
  });
  const summary = h("summary", { "data-key": "gaps" }, `Something may be missing: ${count(causes.length, "cause")}`);
  return h("details", { class: "gaps" }, summary, h("ul", {}, causes));
}

/**
 * Sets a message's `commands` as code.
 * @param {string} text
 * @returns {Child}
 */
export const prose = (text) => text.split("`").map((part, i) => (i % 2 ? h("code", {}, part) : part));

/**
 * Returns a message that stands in for a view.
 * @param {string} title
 * @param {Child[]} content
 */
export const notice = (title, ...content) => h("div", { class: "notice scroll" }, h("h2", {}, title), content);

/**
 * Says why there is no answer. Candidates are links that take the place of what was asked for.
 * @param {unknown} error
 */
export function failureNotice(error) {
  const message = error instanceof Error ? error.message : String(error);
  const candidates = error instanceof Failure ? error.candidates : [];
  const asked = location.hash.startsWith("#/flow") ? "from" : "symbol";
  const links = candidates.map((name) => h("a", { class: "row", href: amended({ [asked]: name, line: undefined }) }, h("code", {}, name)));
  return notice(candidates.length ? "Which one?" : "No answer", h("p", {}, prose(message)), links);
}
