// Makes elements. Strings become text nodes, here and so everywhere: nothing parses markup.

/** @import { Child } from "./screen.js" */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

/**
 * Makes an HTML element. An attribute that is a function listens to the event of its name.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(describe(document.createElement(tag), attributes), children);
}

/**
 * Makes an SVG element.
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(describe(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
function describe(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * Replaces an element's content.
 * @template {Element} E
 * @param {E} element
 * @param {Child} content
 */
export function fill(element, content) {
  /** @param {Child} child */
  const add = (child) => {
    if (Array.isArray(child)) child.forEach(add);
    else if (child) element.append(child);
  };
  element.replaceChildren();
  add(content);
  return element;
}

/**
 * Returns an element of index.html.
 * @param {string} id
 */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export const all = (parent, selector) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

/**
 * Joins those of some class names that apply.
 * @param {(string | false | undefined)[]} names
 */
export const classes = (...names) => names.filter(Boolean).join(" ");

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/**
 * Returns "1 call" or "1,200 calls".
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
