// The help beside the editor: pages of the docs, a search of them, and examples to put in the rules.

import { button, byId, fill, html } from "./dom.js";
import { example } from "./examples.js";
import { onHelpShown, showHelp } from "./panes.js";
import { attempt } from "./server.js";

const PAUSE = 150;

const [content, words] = [byId("help-content"), byId("help-search")];
/** Where the reader has been. Each place has a `page` and an `anchor`, or `words`, or neither for the contents. */
const trail = [];
let searching;

const link = (place, ...label) => html("a", { href: "#help", onclick: (event) => (event.preventDefault(), go(place)) }, label);

function element(node) {
  if (typeof node === "string") return node;
  if (node.tag === "example") return example(node);
  const children = node.children.map(element);
  if (node.tag === "a") return link(node, children);
  const made = html(node.tag, { "data-anchor": node.anchor }, children);
  return node.tag === "table" ? html("div", { class: "wide" }, made) : made;
}

async function contents() {
  const pages = (await attempt("help"))?.contents;
  const list = (guide) => html("ul", { class: "contents" }, pages.filter((each) => each.guide === guide).map((each) => html("li", {}, link(each, each.title))));
  return pages && [html("h2", {}, "Guides"), list(true), html("h2", {}, "Reference"), list(false)];
}

async function results(place) {
  const found = (await attempt("help/search", { words: place.words }))?.found;
  const result = (each) =>
    html("li", {}, link(each, each.title), each.within !== each.title && html("small", {}, ` ${each.within}`), html("p", {}, each.excerpt));
  if (found?.length === 0) return html("p", { role: "status" }, `Nothing in the help has “${place.words}”. Try another word for it.`);
  return found && html("ol", { class: "results", "aria-label": "Results" }, found.map(result));
}

async function draw() {
  const place = trail.at(-1);
  const page = async () => (await attempt("help/page", { page: place.page }))?.page.nodes.map(element);
  const drawn = await (place.page ? page() : place.words ? results(place) : contents());
  if (!drawn || place !== trail.at(-1)) return;
  if (content.contains(document.activeElement)) content.focus();
  fill(content, drawn);
  byId("help-back").disabled = trail.length < 2;
  const heading = place.anchor && content.querySelector(`[data-anchor="${CSS.escape(place.anchor)}"]`);
  content.scrollTop = place.scroll ?? (heading ? heading.offsetTop - 8 : 0);
}

function go({ page, anchor, words }) {
  const left = trail.at(-1);
  if (left) left.scroll = content.scrollTop;
  if (left?.words && !page) trail.pop();
  trail.push({ page, anchor, words });
  draw();
}

words.addEventListener("input", () => {
  clearTimeout(searching);
  searching = setTimeout(() => go({ words: words.value.trim() }), PAUSE);
});
byId("help-back").addEventListener("click", () => {
  if (trail.length > 1) trail.pop();
  words.value = trail.at(-1).words ?? "";
  draw();
});
byId("help-contents").addEventListener("click", () => {
  words.value = "";
  go({});
});
onHelpShown(() => content.childElementCount || go({}));
// On a touch screen, the keyboard would cover the contents.
byId("show-help").addEventListener("click", () => matchMedia("(pointer: fine)").matches && words.focus());
addEventListener("keydown", (event) => {
  if (event.key !== "F1" || document.querySelector("dialog")) return;
  event.preventDefault();
  showHelp(true);
  words.select();
  words.focus();
});
