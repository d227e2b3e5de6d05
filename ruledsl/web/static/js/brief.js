// What the game is about: the goal and the scores, which are always in sight, and a guide to all its words.

import { modal } from "./dialog.js";
import { button, byId, capital, changed, fill, html } from "./dom.js";
import { figures, telling } from "./faces.js";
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

/** The glossary, and the cards in sight that it leaves out. */
function entries({ glossary, panels }) {
  const listed = new Set(glossary.filter((entry) => entry.kind === "card" && entry.text).map((entry) => entry.name));
  const cards = panels.flatMap((panel) => panel.piles).flatMap((pile) => pile.cards);
  const others = cards.filter(({ name, face }) => face?.text && !listed.has(name)).map(({ name, face }) => ({ kind: "card", name, text: face.text, face }));
  return [...new Map([...glossary, ...others].map((entry) => [`${entry.kind} ${entry.name}`, entry])).values()].filter((entry) => entry.text);
}

function smallPrint({ face, text, copies }) {
  const fields = face && figures({ goods: face.goods, facts: telling({ facts: face.facts, text }) });
  return [fields, copies && `${copies} ${copies === 1 ? "copy" : "copies"}`].filter(Boolean).join(" · ");
}

function guide() {
  const all = entries(shown);
  const placed = Object.values(SECTIONS).flat();
  const sections = [
    ...Object.entries(SECTIONS).map(([heading, kinds]) => [heading, all.filter((entry) => kinds.includes(entry.kind))]),
    ["Other rules", all.filter((entry) => !placed.includes(entry.kind))],
  ];
  const row = (entry) => [html("dt", {}, capital(entry.name)), html("dd", {}, entry.text, entry.face && " ", entry.face && html("small", {}, smallPrint(entry)))];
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
