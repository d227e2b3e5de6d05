// Which pane is in front. A wide window has the table beside it, or the help.

import { byId } from "./dom.js";

const tabs = [...document.querySelectorAll("nav button")];
const narrow = matchMedia("(max-width: 899px)");

let helpShown = () => {};

export const onHelpShown = (listener) => (helpShown = listener);

/** The help stays only beside the rules, since the other panes are about the table that it covers. */
export function showPane(name) {
  const { dataset } = document.body;
  dataset.front = name;
  if (name !== "rules") cover(name === "help");
  if (name !== "table" && name !== "help") dataset.tab = name;
  if (name !== "table") present(false);
  mark();
}

export function showHelp(on) {
  if (on) document.body.dataset.tab = "rules";
  showPane(on ? "help" : "table");
}

function cover(on) {
  document.body.classList.toggle("helping", on);
  byId("show-help").setAttribute("aria-pressed", on);
  if (on) helpShown();
}

function present(on) {
  if (on) cover(false);
  document.body.classList.toggle("presenting", on);
  byId("present").setAttribute("aria-pressed", on);
}

function mark() {
  const { front, tab } = document.body.dataset;
  for (const each of tabs) each.setAttribute("aria-current", each.dataset.tab === (narrow.matches ? front : tab));
}

const WIDTH = "ruledsl rules width";
const divider = byId("divider");

/** As a percentage of the window. */
function widen(share) {
  const width = Math.round(Math.min(60, Math.max(20, share)));
  document.body.style.setProperty("--rules-width", `${width}%`);
  divider.ariaValueNow = width;
  localStorage.setItem(WIDTH, width);
}

divider.addEventListener("pointerdown", (event) => {
  event.preventDefault();
  divider.setPointerCapture(event.pointerId);
});
divider.addEventListener("pointermove", ({ pointerId, clientX }) => {
  if (divider.hasPointerCapture(pointerId)) widen((100 * clientX) / innerWidth);
});
divider.addEventListener("keydown", ({ key }) => widen(Number(divider.ariaValueNow) + ({ ArrowLeft: -3, ArrowRight: 3 }[key] ?? 0)));
widen(Number(localStorage.getItem(WIDTH)) || 33);

for (const tab of tabs) tab.addEventListener("click", () => showPane(tab.dataset.tab));
byId("present").addEventListener("click", () => present(!document.body.classList.contains("presenting")));
byId("show-help").addEventListener("click", () => showHelp(!document.body.classList.contains("helping")));
byId("hide-help").addEventListener("click", () => {
  showHelp(false);
  byId("show-help").focus();
});
byId("restart").addEventListener("click", () => showPane("table"));
narrow.addEventListener("change", mark);
mark();
