// What the game is about: the goal and the scores, which are always in sight, and a guide to all its words.

import { modal } from "./dialog.js";
import { button, byId, capital, changed, fill, html } from "./dom.js";
import { figures } from "./faces.js";
import "./frame.js";
import { seatBadge } from "./looks.js";

/** The guide's headings, with the kinds of the glossary's entries under each. Any other kind comes last. */
const SECTIONS = {
  "How it goes": ["phase"],
  Choices: ["option"],
  Spaces: ["space"],
  Cards: ["card"],
  Dice: ["face"],
  "On the table": ["property", "pile", "entry"],
};

let shown = null;
byId("brief").append(button("How to play", guide));

/** What the rules say of a property or a pile. */
export const meaning = (name) => shown.glossary.find((entry) => entry.name === name && ["property", "pile"].includes(entry.kind))?.text;

export function drawBrief(table) {
  const { goal, scores, viewer } = (shown = table);
  if (changed(byId("goal"), goal)) fill(byId("goal"), goal && [html("b", {}, "Goal: "), goal]);
  if (!changed(byId("scores"), [scores, viewer])) return;
  const standing = (value, index) =>
    html("span", { class: viewer === index + 1 && "mine" }, seatBadge(index + 1), html("span", { class: "unseen" }, ` player ${index + 1}: `), html("b", {}, value ?? "?"));
  const score = ({ name, personal, values }) =>
    html("span", { class: "score" }, `${capital(name)} `, personal ? values.map(standing) : html("b", {}, values[0] ?? "?"));
  fill(byId("scores"), scores.map(score));
}

/** The glossary, and the cards in sight, whose text may come from a spreadsheet. */
function entries({ glossary, panels }) {
  const cards = panels.flatMap((panel) => panel.piles).flatMap((pile) => pile.cards);
  const printed = cards.filter((card) => card.face?.text).map(({ name, face }) => ({ kind: "card", name, text: face.text, figures: figures(face) }));
  return [...new Map([...glossary, ...printed].map((entry) => [`${entry.kind} ${entry.name}`, entry])).values()].filter((entry) => entry.text);
}

function guide() {
  const all = entries(shown);
  const placed = Object.values(SECTIONS).flat();
  const sections = [
    ...Object.entries(SECTIONS).map(([heading, kinds]) => [heading, all.filter((entry) => kinds.includes(entry.kind))]),
    ["Other rules", all.filter((entry) => !placed.includes(entry.kind))],
  ];
  const row = (entry) => [html("dt", {}, capital(entry.name)), html("dd", {}, entry.text, " ", entry.figures && html("small", {}, entry.figures))];
  const section = ([heading, members]) => members.length > 0 && [html("h3", {}, heading), html("dl", {}, members.map(row))];
  modal(`How to play ${shown.title}`, (close) => [
    html(
      "div",
      { class: "guide", tabindex: 0 },
      html("p", {}, shown.goal ? [html("b", {}, "Goal: "), shown.goal] : "The rules state no goal."),
      html("p", { class: "hint" }, "Press anything on the table to read what it does. If it has a dashed outline, a press chooses it: point at it, or keep a finger on it, to read."),
      sections.map(section),
    ),
    html("div", { class: "buttons" }, button("Close", () => close())),
  ]);
}
