// The frame: it shows the view that the address names, and shows it again when the code changes.

import { accountScreen, isRefusal, showAccount, signInScreen } from "./account.js";
import { here, link, note, subject } from "./address.js";
import { Failure, forget, isTeam, kept } from "./api.js";
import { all, byId, fill, h } from "./dom.js";
import { flowView } from "./flow.js";
import { followEdits } from "./follow.js";
import { impactView } from "./impact.js";
import { listenToKeys } from "./keys.js";
import { failureNotice } from "./notices.js";
import { outlineView } from "./outline.js";
import { packagesView } from "./packages.js";
import { listenToSearch } from "./search.js";
import { servicesView } from "./services.js";
import { showSource } from "./source.js";
import { symbolView } from "./symbol.js";

/** @import { Child, Screen, View } from "./screen.js" */

/** @type {Map<string, View>} */
const VIEWS = new Map([
  ["", outlineView],
  ["symbol", symbolView],
  ["packages", packagesView],
  ["services", servicesView],
  ["flow", flowView],
  ["impact", impactView],
]);

/** A team's server has no working tree, and so no diff. */
const TABS = Object.entries({ "": "Overview", packages: "Packages", services: "Services", ...(!isTeam && { impact: "Changes" }) });

const pane = byId("view");
/** The subjects that were last asked for, and that is in the pane. */
const subjects = { asked: "", shown: "" };
const follow = followEdits(refresh);
let turn = 0;

async function render() {
  const key = !isTeam && here().params.get("key");
  if (key) {
    kept.setItem("token", key);
    note({ key: undefined });
  }
  follow();
  const mine = ++turn;
  const { view, params } = here();
  if (key || subjects.asked !== subject()) forget();
  subjects.asked = subject();
  showTabs(view === "flow" ? "services" : params.has("symbol") ? "symbol" : view);
  pane.ariaBusy = "true";

  /** @param {Screen} screen */
  const sketch = (screen) => {
    if (mine === turn && subjects.shown !== subject()) void show(screen);
  };
  const screen = await screenOf(view, params, sketch);
  if (mine === turn) await show(screen);
  if (mine === turn) pane.ariaBusy = "false";
}

/**
 * @param {string} name
 * @param {Parameters<View>} args
 * @returns {Promise<Screen>}
 */
async function screenOf(name, ...args) {
  try {
    const first = isTeam && (await accountScreen(refresh));
    const view = VIEWS.get(name);
    if (!view) throw new Failure(404, { message: `there is no view "${name}"` });
    return first || (await view(...args));
  } catch (error) {
    if (isTeam && isRefusal(error)) return signInScreen(refresh, error.message);
    if (!(error instanceof Failure)) reportError(error);
    return { title: "No answer", content: failureNotice(error) };
  }
}

/** @param {Screen} screen */
function show({ title, content, place }) {
  document.title = `${title} · Sextant`;
  if (subjects.shown === subject()) replaceInPlace(content);
  else fill(pane, content);
  subjects.asked = subjects.shown = subject(); // a view may have given its subject a better name
  if (isTeam) showAccount(refresh);

  const [, path, line] = /^(.+):(\d+)$/s.exec(here().params.get("at") ?? "") ?? [];
  if (!path) return showSource(place, false);
  return showSource({ path, line: Number(line), marks: [Number(line)] }, !place);
}

/**
 * Replaces the pane's content with a newer form of the same. The focus, what is unfolded and
 * how far it is scrolled all stay.
 * @param {Child} content
 */
function replaceInPlace(content) {
  const focused = document.activeElement instanceof HTMLElement ? document.activeElement.dataset.key : undefined;
  const unfolded = new Map(all(pane, "summary").map((e) => [e.dataset.key, e.parentElement?.hasAttribute("open")]));
  const scrolled = all(pane, ".scroll").map((e) => e.scrollTop);
  fill(pane, content);
  for (const summary of all(pane, "summary")) {
    if (unfolded.has(summary.dataset.key)) summary.parentElement?.toggleAttribute("open", unfolded.get(summary.dataset.key));
  }
  for (const [i, element] of all(pane, ".scroll").entries()) element.scrollTop = scrolled[i] ?? 0;
  if (focused) all(pane, `[data-key="${CSS.escape(focused)}"]`)[0]?.focus({ preventScroll: true });
}

/** @param {string} current */
function showTabs(current) {
  byId("home").setAttribute("href", link(""));
  const tabs = byId("views");
  if (!tabs.firstChild) tabs.append(...TABS.map(([, title]) => h("a", {}, title)));
  for (const [i, [view]] of TABS.entries()) {
    tabs.children[i].setAttribute("href", link(view));
    tabs.children[i].ariaCurrent = view === current ? "page" : null;
  }
}

function refresh() {
  forget();
  void render();
}

addEventListener("hashchange", render);
listenToKeys();
listenToSearch();
void render();
