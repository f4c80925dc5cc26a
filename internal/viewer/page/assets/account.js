// On a team's server: signing in with a token, and choosing a repository and a ref.

import { amended, link, scope } from "./address.js";
import { Failure, kept, request } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { notice, prose } from "./notices.js";
import { name, row } from "./rows.js";

/** @import { Screen } from "./screen.js" */

/**
 * Returns the screen that must come before any view, if one must.
 * @param {() => void} signedIn
 * @returns {Promise<Screen | undefined>}
 */
export async function accountScreen(signedIn) {
  if (!kept.getItem("token")) return signInScreen(signedIn);
  if (scope().repo) return undefined;
  const { repositories } = /** @type {{repositories: {name: string}[]}} */ (await request("repositories"));
  const rows = repositories.map((repository) => row(link("", { repo: repository.name }), name(repository.name)));
  const none = h("p", {}, prose("None has been uploaded yet. Run `scip-index --server` in one's CI."));
  return { title: "Repositories", content: notice("Repositories", rows.length ? rows : none) };
}

/**
 * Reports whether an error says that the token is not good.
 * @param {unknown} error
 * @returns {error is Failure}
 */
export const isRefusal = (error) => error instanceof Failure && [401, 403].includes(error.status);

/**
 * @param {() => void} signedIn
 * @param {string} refusal What the server said of the last token.
 * @returns {Screen}
 */
export function signInScreen(signedIn, refusal = "") {
  const input = h("input", {
    type: "password",
    "aria-label": "Token",
    placeholder: "Token",
    autocomplete: "off",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
  });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    kept.setItem("token", input.value.trim());
    signedIn();
  };
  const content = notice(
    "Sign in",
    h("p", {}, prose("Paste a token with the scope `read`. It stays in this browser until you sign out.")),
    h("form", { submit }, input, h("button", {}, "Sign in")),
    refusal && h("p", { class: "refusal", role: "alert" }, prose(refusal)),
  );
  return { title: "Sign in", content };
}

/**
 * Puts the repository, its ref and the way out in the top bar.
 * @param {() => void} signedOut
 */
export function showAccount(signedOut) {
  const { repo, ref = "" } = scope();
  const input = h("input", { type: "text", value: ref, placeholder: "default branch", "aria-label": "Branch or commit" });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    location.hash = amended({ ref: input.value.trim() });
  };
  const signOut = () => {
    kept.setItem("token", "");
    signedOut();
  };
  const choice = repo && [h("a", { href: "#/", title: "Choose another repository" }, repo), h("form", { submit }, input)];
  fill(byId("account"), kept.getItem("token") ? [choice, h("button", { click: signOut }, "Sign out")] : null);
}
