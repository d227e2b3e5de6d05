// The elements that a table is drawn in, and what the page around it supplies. That is the sandbox, or a seat's page.

import { html } from "./dom.js";

export const felt = document.querySelector(".felt");

felt.append(
  html("p", { id: "goal" }),
  html("div", { id: "brief" }, html("div", { id: "scores" }), html("div", { id: "stills" })),
  html(
    "div",
    { id: "stage" },
    html("p", { id: "held", role: "status" }),
    html(
      "div",
      { id: "spread", tabindex: 0, role: "group", "aria-label": "Board and cards. The arrow keys explain each thing" },
      html("figure", { id: "board", hidden: true }),
      html("figure", { id: "map", hidden: true }),
      html("div", { id: "panels" }),
    ),
  ),
  html(
    "div",
    { class: "action" },
    html("ol", { id: "recent", "aria-hidden": "true", tabindex: -1 }),
    ["played", "numbers", "hand"].map((id) => html("div", { id, class: "copy", "aria-hidden": "true", hidden: true })),
    html("div", { id: "prompt", tabindex: -1 }),
    html("div", { id: "dice", role: "group", "aria-label": "Last roll" }),
  ),
  html("div", { id: "tip", role: "status" }),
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
