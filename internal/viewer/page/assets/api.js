// Asks the operations that the command line and MCP have, over HTTP.

import { scope } from "./address.js";

/** @import { Answers } from "./answers.js" */
/** @typedef {Record<string, string | number | boolean | undefined>} Arguments */

export const isTeam = document.documentElement.dataset.server === "team";

/** Why a request has no answer. Its status is 0 when the server was not reached. */
export class Failure extends Error {
  /**
   * @param {number} status
   * @param {{message?: string, candidates?: string[]}} error
   */
  constructor(status, { message, candidates }) {
    super(message ?? `the server answered with status ${status}`);
    this.status = status;
    this.candidates = candidates ?? [];
  }
}

/** The end of a request that the page gave up, since it has a newer question. */
export class Abandoned extends Failure {
  constructor() {
    super(0, { message: "the question was given up" });
  }
}

/**
 * What the browser keeps for this server, so that other tabs have it too. Where the user has
 * turned storage off, it lasts as long as the page.
 * @type {Pick<Storage, "getItem" | "setItem">}
 */
export const kept = (() => {
  try {
    return localStorage;
  } catch {
    /** @type {Map<string, string>} */
    const items = new Map();
    return { getItem: (name) => items.get(name) ?? null, setItem: (name, value) => void items.set(name, value) };
  }
})();

/**
 * Sends a request with the token. With a body it is a POST.
 * @param {string} path
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<unknown>}
 */
export async function request(path, body, signal) {
  const headers = { Authorization: `Bearer ${kept.getItem("token") ?? ""}`, "Content-Type": "application/json" };
  const options = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal };
  const response = await fetch(`api/v1/${path}`, options).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  if (signal?.aborted) throw new Abandoned();
  if (!response) throw new Failure(0, { message: isTeam ? "the server can't be reached" : "`sextant viz` has ended; run it again" });
  if (!response.ok || !answer) throw new Failure(response.status, answer?.error ?? {});
  return answer;
}

/**
 * Asks a query anew.
 * @template {keyof Answers} Op
 * @param {Op} op
 * @param {Arguments} args
 * @param {AbortSignal} [signal]
 */
export function askAnew(op, args = {}, signal) {
  return /** @type {Promise<Answers[Op]>} */ (request(`query/${op}`, { ...scope(), ...args }, signal));
}

/** @type {Map<string, Promise<unknown>>} */
const answers = new Map();
let asking = new AbortController();

/**
 * Asks a query, unless it was answered since the last {@link forget}.
 * @template {keyof Answers} Op
 * @param {Op} op
 * @param {Arguments} args
 */
export function ask(op, args = {}) {
  const key = JSON.stringify([op, args]);
  if (!answers.has(key)) {
    const answer = askAnew(op, args, asking.signal);
    answers.set(key, answer);
    answer.catch(() => answers.get(key) === answer && answers.delete(key));
  }
  return /** @type {Promise<Answers[Op]>} */ (answers.get(key));
}

/** Drops all answers, and gives up those under way. */
export function forget() {
  asking.abort();
  asking = new AbortController();
  answers.clear();
}
