// What a job found. The server has done the wording and the figures.

import { button, html } from "./dom.js";
import { lineLink } from "./files.js";
import { showPane } from "./panes.js";
import { attempt } from "./server.js";

async function openStory(story) {
  if (!(await attempt("job/story", { story }))) return;
  showPane("table");
  document.querySelector("#table-notice button")?.focus();
}

function finding({ title, text, place, story, events, untold }) {
  return html(
    "li",
    {},
    html("strong", {}, place ? lineLink(title, place) : title),
    text.map((line) => html("p", {}, line)),
    events.length > 0 &&
      html("details", {}, html("summary", {}, "The story"), html("ol", { start: untold + 1 }, events.map((event) => html("li", {}, lineLink(event.text, event))))),
    story !== null && button("Open on the board", () => openStory(story)),
  );
}

const NAMES_WIDTH = 150;
const COLUMN_WIDTH = 95;

/** As many tables as it takes to fit the pane. Each repeats the first column, which is the baseline. */
function grids({ heads, rows }) {
  const room = document.querySelector("nav").clientWidth || innerWidth;
  const others = Math.max(1, Math.floor((room - NAMES_WIDTH) / COLUMN_WIDTH) - 1);
  return Array.from({ length: Math.max(1, Math.ceil((heads.length - 1) / others)) }, (_, index) => {
    const part = ([first, ...rest]) => [first, ...rest.slice(index * others, (index + 1) * others)];
    return grid({ heads: part(heads), rows: rows.map(([name, ...figures]) => [name, ...part(figures)]) });
  });
}

function grid({ heads, rows }) {
  const cells = ([name, ...figures]) => [
    html("th", { scope: "row" }, name),
    figures.map(([figure, range]) => html("td", {}, figure, range && html("small", {}, range))),
  ];
  return html(
    "div",
    { class: "scroller", tabindex: 0, role: "group", "aria-label": "Figures" },
    html(
      "table",
      {},
      html("thead", {}, html("tr", {}, html("td"), heads.map((head) => html("th", { scope: "col" }, head)))),
      html("tbody", {}, rows.map((each) => html("tr", {}, cells(each)))),
    ),
  );
}

export function result({ result: { good, verdict, table, findings, notes } }) {
  return [
    html("p", { class: `verdict ${good ?? ""}`, role: "status" }, { true: "✓ ", false: "✗ " }[good], verdict),
    table && grids(table),
    html("ul", { class: "findings" }, findings.map(finding)),
    notes.map((note) => html("p", { class: "hint" }, note)),
  ];
}
