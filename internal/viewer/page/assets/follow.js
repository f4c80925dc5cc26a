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
 * Calls `changed` whenever answers may differ from those given before.
 * @param {() => void} changed
 */
export function followEdits(changed) {
  /** @type {string | undefined} */
  let last;
  let timer = 0;
  let isLooking = false;

  const look = async () => {
    if (isLooking) return;
    clearTimeout(timer);
    let pause = isTeam ? PAUSE.team : PAUSE.idle;
    if (!document.hidden && (!isTeam || (scope().repo && kept.getItem("token")))) {
      isLooking = true;
      const { stamp, busy } = await askRevision();
      isLooking = false;
      if (last !== undefined && stamp !== last) changed();
      last = stamp;
      if (busy) pause = PAUSE.busy;
    }
    last ??= "unknown"; // a page that was opened in the background may be behind at its first look
    timer = setTimeout(look, pause);
  };
  document.addEventListener("visibilitychange", look);
  void look();
}

async function askRevision() {
  try {
    const { revision, name, pending, busy } = await askAnew("revision");
    if (name) fill(byId("name"), name);
    if (busy && pending) showState("busy", `resolving ${count(pending, "name")}`);
    else showState("live", isTeam ? "" : "following edits");
    return { stamp: `${revision} ${pending > 0}`, busy };
  } catch (error) {
    const status = error instanceof Failure ? error.status : 0;
    showState("lost", status === 0 ? "disconnected" : "not up to date");
    return { stamp: `failed ${status}`, busy: false };
  }
}

/**
 * @param {"live" | "busy" | "lost"} state
 * @param {string} text
 */
function showState(state, text) {
  const element = byId("state");
  element.className = state;
  if (element.textContent !== text) fill(element, text);
}
