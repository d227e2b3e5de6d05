// The narration: each turn in a few lines, which open to show every event that they stand for.

import { button, byId, changed, counted, fill, html } from "./dom.js";
import { page } from "./frame.js";

const ANNOUNCED = 6;

const log = byId("log");
const recent = byId("recent");
/** The open lines, by the number of their first event in the viewer's whole narration. */
const opened = new Set();
let shown = null;
let heard = 0;

/** Whether a line is of the present turn, or of each player's turn before it. */
const isRecent = ({ turn }) => turn >= shown.turn - (shown.unit === "turn" ? shown.seats.length : 1);

export function drawLog(table) {
  const { events, passages, untold, viewer, title } = (shown = table);
  if (changed(recent, [title, viewer]) || untold + events.length < heard) opened.clear();
  if (!changed(log, [events, passages, table.turn])) return;
  drawLines();
  const latest = passages.filter((each) => isRecent(each) && each.kind !== "turn" && each.kind !== "reason");
  fill(recent, latest.map(({ text, kind }) => html("li", { "data-kind": kind }, text)));
  scrollToEnd();
  const news = passages.filter(({ first, count }) => untold + first + count > heard).slice(-ANNOUNCED);
  byId("announcer").textContent = news.map((each) => each.text).join(" ");
  heard = untold + events.length;
}

function scrollToEnd() {
  for (const each of [log, recent]) each.scrollTop = each.scrollHeight;
}

function drawLines() {
  const { events, passages, untold } = shown;
  const told = (text, index, attributes) =>
    button(text, () => page.openLine({ ...events[index], text }, untold + index), { class: "told", tabindex: -1, title: page.lineTitle(events[index]), ...attributes });

  function line(passage, nth) {
    const { text, kind, note, count } = passage;
    const first = Math.min(passage.first, events.length - 1);
    const own = events.slice(first, first + count);
    const [number, more] = [untold + first, own.some((event) => event.text !== text) || Boolean(note)];
    const open = more && opened.has(number);
    const detail = (event, offset) => html("li", {}, told(event.text, first + offset, { "data-focus": `event ${number + offset}` }));
    const opener = { class: "more", tabindex: -1, "aria-label": "Detail", "aria-expanded": String(open), "data-focus": `more ${number}` };
    return html(
      "li",
      { "data-kind": kind, "data-first": more && number },
      told(text, first, { "data-focus": `line ${number} ${kind}`, tabindex: nth === passages.length - 1 ? 0 : -1 }),
      page.besideLine(own.find((event) => event.kind === "turn") ?? events[first]),
      more && button(open ? "−" : "+", () => setOpen(number, !open), opener),
      note && (open || isRecent(passage)) && html("small", {}, note),
      open && html("ol", {}, own.map(detail)),
    );
  }
  fill(log, untold > 0 && html("li", { class: "hint" }, counted(untold, "earlier line"), page.earlierLines), passages.map(line));
}

function setOpen(number, open) {
  const top = log.scrollTop;
  opened[open ? "add" : "delete"](number);
  drawLines();
  log.scrollTop = top;
  log.querySelector(`[data-first="${number}"]`).scrollIntoView({ block: "nearest" });
}

// The log is one stop for Tab, and the arrows move within it.
log.addEventListener("keydown", (event) => {
  const way = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const open = { ArrowLeft: false, ArrowRight: true }[event.key];
  if (event.altKey || (!way && open === undefined)) return;
  event.preventDefault();
  const line = event.target.closest("[data-first]");
  if (way) {
    const buttons = [...log.querySelectorAll("button:not(.more)")];
    buttons[buttons.indexOf(event.target) + way]?.focus();
  } else if (line) {
    line.querySelector(".told").focus();
    setOpen(Number(line.dataset.first), open);
  }
});

// A pane that was hidden comes back scrolled to its top.
new ResizeObserver(scrollToEnd).observe(byId("table"));
