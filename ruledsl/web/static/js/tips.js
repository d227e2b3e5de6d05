// Says what a card, space or value does, to a press, a long press or the arrow keys. The words are its `title`.

import { ARROWS, byId, capital, fill, html } from "./dom.js";
import { felt } from "./frame.js";

const LONG_PRESS = 450;
const MARGIN = 8;
/** What a press does something else to. */
const LIVE = "[data-choice], button";

const tip = byId("tip");
const spread = byId("spread");
/** The elements that the tip is about, such as a piece and the space under it. */
let subjects = [];
let holding = null;
let held = false;

const wordsOf = (element) => element.getAttribute("title") ?? element.querySelector(":scope > title")?.textContent;

function explain(elements) {
  for (const each of subjects) each.classList.remove("explained");
  subjects = elements;
  const paragraphs = (element) => {
    const [name, ...lines] = wordsOf(element).split("\n");
    const { remark } = element.dataset;
    return html("div", {}, html("b", {}, capital(name)), lines.map((line) => html("p", {}, capital(line))), remark && html("p", { class: "remark" }, remark));
  };
  fill(tip, subjects.map(paragraphs));
  subjects.at(0)?.classList.add("explained");
  place();
}

function place() {
  if (!subjects.length) return;
  const { left, width, top, bottom } = subjects[0].getBoundingClientRect();
  const x = Math.min(left + (width - tip.offsetWidth) / 2, innerWidth - tip.offsetWidth - MARGIN);
  const above = top - tip.offsetHeight - MARGIN;
  const y = above >= MARGIN ? above : Math.min(bottom + MARGIN, innerHeight - tip.offsetHeight);
  Object.assign(tip.style, { left: `${Math.max(MARGIN, x)}px`, top: `${y}px` });
}

/** After the table is drawn. A tip must not outlast its card, which may have been a secret. */
export const keepTip = () => subjects.length > 0 && explain(subjects.every((each) => each.isConnected) ? subjects : []);

function explainAt({ target, clientX, clientY }) {
  const beneath = target.closest("svg") ? document.elementsFromPoint(clientX, clientY) : [target];
  const around = (element) => (felt.contains(element) ? [element, ...around(element.parentElement)] : []);
  const found = beneath.flatMap(around).filter(wordsOf);
  explain(found[0] === subjects[0] ? [] : [...new Set(found)]);
}

felt.addEventListener("pointerdown", (event) => {
  held = false;
  if (event.pointerType === "mouse" || !event.target.closest("[data-choice], .option[title]")) return;
  holding = setTimeout(() => {
    explainAt(event);
    held = subjects.length > 0;
  }, LONG_PRESS);
});
for (const kind of ["pointerup", "pointercancel"]) addEventListener(kind, () => clearTimeout(holding));
felt.addEventListener("contextmenu", (event) => held && event.preventDefault());

addEventListener(
  "click",
  (event) => {
    if (held && event.detail) event.stopPropagation();
    else if (event.target.closest("#spread, .copy") && !event.target.closest(LIVE)) explainAt(event);
    else explain([]);
    held = false;
  },
  { capture: true },
);

spread.addEventListener("keydown", (event) => {
  if (!(event.key in ARROWS) || event.altKey) return;
  event.preventDefault();
  const all = [...spread.querySelectorAll("[title], g:has(> title)")].filter((each) => each.getClientRects().length > 0);
  const from = all.indexOf(subjects[0]);
  const next = all.at(from < 0 ? Math.min(0, ARROWS[event.key]) : (from + ARROWS[event.key]) % all.length);
  next?.scrollIntoView({ block: "center", inline: "nearest" });
  explain(next ? [next] : []);
});
spread.addEventListener("blur", () => held || explain([]));
addEventListener("keydown", ({ key }) => key === "Escape" && explain([]));
addEventListener("scroll", place, { capture: true });
