// Which pane is in front. A wide window always has the table beside it.

import { byId } from "./dom.js";

const tabs = [...document.querySelectorAll("nav button")];
const narrow = matchMedia("(max-width: 899px)");

export function showPane(name) {
  const { dataset } = document.body;
  dataset.front = name;
  if (name !== "table") {
    dataset.tab = name;
    present(false);
  }
  mark();
}

function present(on) {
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
narrow.addEventListener("change", mark);
mark();
