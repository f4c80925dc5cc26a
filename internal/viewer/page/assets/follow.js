// Follows edits by asking for the revision, which also brings the index up to date.

import { scope } from "./address.js";
import { askAnew, Failure, isTeam, kept } from "./api.js";
import { byId, count, fill } from "./dom.js";

/**
 * The time between looks, in milliseconds. Any request holds up the daemon's background work for
 * a moment, and a team's index changes only with an upload.
 */
const PAUSE = { idle: 1000, busy: 3000, team: 30000 };

/**
 * Calls `changed` whenever answers may differ from those given before. Returns a function to call
 * at each drawing, since on a team's server that may be of another index.
 * @param {() => void} changed
 */
export function followEdits(changed) {
  let [followed, last] = ["", ""];
  let [timer, turn] = [0, 0];

  /** @param {boolean} isFirst Whether the answers are being asked for right now. */
  const look = async (isFirst) => {
    const mine = ++turn;
    clearTimeout(timer);
    if (isTeam && !(scope().repo && kept.getItem("token"))) return showState("live", "");
    if (document.hidden && !isFirst) return;
    const { stamp, busy } = await askRevision();
    if (mine !== turn) return;
    const differs = !isFirst && stamp !== last;
    last = stamp;
    timer = setTimeout(() => look(false), isTeam ? PAUSE.team : busy ? PAUSE.busy : PAUSE.idle);
    if (differs) changed();
  };
  document.addEventListener("visibilitychange", () => look(false));
  return () => {
    const index = JSON.stringify([scope(), kept.getItem("token")]);
    if (index !== followed) void look(true);
    followed = index;
  };
}

async function askRevision() {
  try {
    const { revision, name, pending, busy, as_of } = await askAnew("revision");
    if (name) fill(byId("name"), name);
    if (busy && pending) showState("busy", `resolving ${count(pending, "name")}`);
    else if (as_of) showState(as_of.behind ? "busy" : "live", `as of ${as_of.commit.slice(0, 8)}${lagOf(as_of.behind)}`);
    else showState("live", "following edits");
    return { stamp: `${revision} ${pending > 0}`, busy };
  } catch (error) {
    const status = error instanceof Failure ? error.status : 0;
    showState("lost", status === 0 ? "disconnected" : "not up to date");
    return { stamp: `failed ${status}`, busy: false };
  }
}

/** @param {number} behind The commits by which an index is behind its branch; -1 if unknown. */
const lagOf = (behind) => (behind === 0 ? "" : behind > 0 ? `, ${count(behind, "commit")} behind` : ", behind its branch");

/**
 * @param {"live" | "busy" | "lost"} state
 * @param {string} text
 */
function showState(state, text) {
  const element = byId("state");
  element.className = state;
  if (element.textContent !== text) fill(element, text);
}
