// The narration.

import { button, byId, changed, counted, fill, html } from "./dom.js";
import { page } from "./frame.js";

const log = byId("log");
let heard = 0;

export function drawLog({ events, untold }) {
  if (!changed(log, events)) return;
  const line = (event, index) =>
    html(
      "li",
      { "data-kind": event.kind },
      button(event.text, () => page.openLine(event, untold + index), {
        class: "told",
        tabindex: index === events.length - 1 ? 0 : -1,
        title: page.lineTitle(event),
        "data-focus": `told ${untold + index}`,
      }),
      page.besideLine(event),
    );
  fill(log, untold > 0 && html("li", { class: "hint" }, counted(untold, "earlier line"), page.earlierLines), events.map(line));
  log.scrollTop = log.scrollHeight;
  const news = events.slice(Math.max(heard - untold, events.length - 6, 0));
  byId("announcer").textContent = news.map((event) => event.text).join(" ");
  heard = untold + events.length;
}

// The log is one stop for Tab, and the arrows move within it.
log.addEventListener("keydown", (event) => {
  const way = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const buttons = [...log.querySelectorAll("button")];
  if (!way) return;
  event.preventDefault();
  buttons[buttons.indexOf(event.target) + way]?.focus();
});
