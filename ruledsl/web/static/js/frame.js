// The elements that a table is drawn in, and what the page around it supplies. That is the sandbox, or a seat's page.

import { html } from "./dom.js";

export const felt = document.querySelector(".felt");

felt.append(
  html(
    "div",
    { id: "stage" },
    html("div", { id: "spread" }, html("figure", { id: "board", hidden: true }), html("figure", { id: "map", hidden: true }), html("div", { id: "panels" })),
  ),
  html(
    "div",
    { class: "action" },
    html("div", { id: "prompt", tabindex: -1 }),
    html("div", { id: "hand", class: "piles", "aria-hidden": "true", hidden: true }),
    html("div", { id: "dice", role: "group", "aria-label": "Last roll" }),
  ),
);

/** Each page fills this in before its first table is drawn. */
export const page = {
  /** Sends the option of this name. */
  choose: null,
  /** Goes back one step of a move. */
  stepBack: null,
  /** By kind, what to show for the prompts that prompt.js does not know. Each is given the prompt and the table. */
  prompts: {},
  /** Besides the prompt itself, what in the table makes it be drawn again. */
  promptDependsOn: () => null,
  besideQuestion: () => null,
  afterGame: () => null,
  /** A click on a line of narration. It is given the event, and its number from 0 in the viewer's whole narration. */
  openLine: null,
  lineTitle: () => null,
  besideLine: () => null,
  /** Follows "N earlier lines". */
  earlierLines: ".",
};
