// Builds elements. Strings only ever become text nodes, so nothing in a rule file can be taken for markup.

export const byId = (id) => document.getElementById(id);

/** Which way each arrow key goes through a list. */
export const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

const nodes = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function made(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value ?? null);
    else if (name === "style") Object.entries(value).forEach(([key, each]) => element.style.setProperty(key, each));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(children));
  return element;
}

export const html = (tag, attributes = {}, ...children) => made(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  made(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", "data-focus": label, onclick, ...attributes }, label);

/** Replaces what is in an element. The keyboard's focus goes to the new element with the same `data-focus`. */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.dataset.focus;
  parent.replaceChildren(...nodes(children));
  if (focused) parent.querySelector(`[data-focus="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

const drawnFrom = new WeakMap();

/** Whether `data` differs from what the element was last drawn from. Drawing again would interrupt its user. */
export function changed(element, data) {
  const text = JSON.stringify(data);
  if (drawnFrom.get(element) === text) return false;
  drawnFrom.set(element, text);
  return true;
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** The name of a file, or of something in the rules, stays as it is spelt. */
export const capital = (text) => (/^\S*([_/]|\.\w)/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1));

/** Lines for a `title`, which tips.js also shows. */
export const titled = (...lines) => [...new Set(nodes(lines))].join("\n");

export const fileName = (id) => id.replace(/^(bundled|record|sheet):/, "").split("/").at(-1);

export const percent = (share) => `${(100 * share).toFixed(1)}%`;
