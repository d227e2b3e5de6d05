// What the table is waiting for, and the options as buttons. Options can also be clicked on the board and in the panels.

import { button, byId, changed, fill, html } from "./dom.js";
import { printing } from "./faces.js";
import { felt, page } from "./frame.js";
import { seatBadge } from "./looks.js";

const ILLEGAL_LISTED = 8;

const prompt = byId("prompt");

export const question = (seat, ...words) => html("p", { class: "question" }, seat && seatBadge(seat), html("span", {}, words));

export const options = (...buttons) => html("div", { class: "options" }, buttons);

export const primary = (label, onclick) => button(label, onclick, { class: "primary" });

/** The prompt that is on the screen. */
let shown = null;

/** In a choice of several, the bits of the members that are ticked. */
let ticked = 0;

/** Whether ticking or unticking a member can still lead to a set that is allowed. */
const mayFlip = ({ sets }, bit) => Boolean(ticked & bit) || sets.some((set) => (set & (ticked | bit)) === (ticked | bit));

function flip(bit) {
  const asked = shown;
  if (!mayFlip(asked, bit)) return;
  ticked ^= bit;
  fill(prompt, KINDS.decision(asked));
  markChoices(asked);
}

function several(asked) {
  const member = ({ bit, label, key }) =>
    button(label, () => flip(bit), {
      class: "option",
      role: "checkbox",
      "aria-checked": String(Boolean(ticked & bit)),
      "aria-disabled": String(!mayFlip(asked, bit)),
      "data-for": key,
    });
  const made = asked.options[asked.sets.indexOf(ticked)];
  const confirm = { class: "primary", "aria-disabled": String(!made), "data-focus": "confirm these" };
  return options(asked.members.map(member), button(made && !ticked ? "Choose none" : "Confirm", () => made && page.choose(made.name), confirm));
}

/** The earlier steps of a move, and the way back to them. */
const soFar = ({ so_far: steps, back }) =>
  steps.length > 0 &&
  html("div", { class: "reason" }, back && button("Back a step", () => page.stepBack()), html("span", {}, `So far: ${steps.join(", ")}.`));

const KINDS = {
  busy: () => [question(null, "Playing through the moves…")],

  decision(asked) {
    const barred = ({ why, count, options: shut }) =>
      html(
        "div",
        { class: "reason" },
        shut.slice(0, count > ILLEGAL_LISTED ? 3 : count).map((each) => html("button", { disabled: true }, each.label)),
        html("span", {}, count > ILLEGAL_LISTED && `and ${(count - 3).toLocaleString("en")} more. `, why.endsWith("…") ? why : `${why}.`),
      );
    const option = ({ name, label, symbol, key, face }) =>
      html(
        "button",
        { class: face ? "option printed" : "option", "data-focus": name, "data-option": name, "data-for": key, onclick: () => page.choose(name) },
        symbol && html("span", { "aria-hidden": "true" }, `${symbol} `),
        label,
        face && printing(face),
      );
    const wanted = ["choose", asked.members ? "any of these" : asked.what, asked.secret && "in secret"].filter(Boolean).join(" ");
    const words = asked.question || `Player ${asked.player}, ${wanted}.`;
    const aside = asked.question && asked.secret && html("small", {}, "In secret. ");
    const asking = question(asked.player, words, " ", aside, page.besideQuestion(asked));
    if (asked.members) return [asking, several(asked), soFar(asked), asked.barred.map((each) => barred({ ...each, count: 0 }))];
    return [asking, options(asked.options.map(option)), soFar(asked), asked.barred.map(barred)];
  },

  over({ winners }, table) {
    const names = new Intl.ListFormat("en-GB").format(winners.map(String));
    const words = winners.length > 1 ? `Players ${names} win.` : winners.length ? `Player ${names} wins.` : "Nobody wins.";
    return [question(winners.length === 1 && winners[0], `The game is over. ${words}`), page.afterGame(table)];
  },

  unfinished: (_, table) => [
    question(null, `The game was cut off, unfinished, after ${table.turn.toLocaleString("en")} ${table.unit}s.`),
    page.afterGame(table),
  ],
};

export function drawPrompt(table) {
  const asked = (shown = table.prompt);
  if (changed(prompt, [asked, page.promptDependsOn(table)])) {
    const hadFocus = prompt.contains(document.activeElement);
    prompt.dataset.kind = asked.kind;
    ticked = 0;
    fill(prompt, (KINDS[asked.kind] ?? page.prompts[asked.kind])(asked, table));
    // Focus stays here between choices, but never goes to "Play again", which a stray Enter would press.
    const first = !["over", "failed", "unfinished"].includes(asked.kind) && prompt.querySelector(".options button");
    if (hadFocus && !prompt.querySelector(":focus")) (first || prompt).focus({ preventScroll: true });
  }
  markChoices(asked);
}

function markChoices(asked) {
  const { members, barred = [] } = asked;
  const offered = members?.filter(({ bit }) => mayFlip(asked, bit)) ?? asked.options ?? [];
  const [open, shut] = [offered, barred.flatMap((each) => each.options)].map((each) => new Map(each.map((one) => [one.key, one])));
  for (const element of felt.querySelectorAll("[data-key]")) {
    const { key } = element.dataset;
    element.classList.remove("pointed");
    element.classList.toggle("barred", shut.has(key));
    element.classList.toggle("choosable", open.has(key));
    element.classList.toggle("ticked", Boolean(ticked & open.get(key)?.bit));
    if (open.has(key)) element.dataset.choice = open.get(key).bit ?? open.get(key).name;
    else delete element.dataset.choice;
  }
}

function pointAt({ target }) {
  const key = target.closest("[data-for]")?.dataset.for;
  for (const each of felt.querySelectorAll(".choosable")) each.classList.toggle("pointed", each.dataset.key === key);
}

const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

prompt.addEventListener("keydown", (event) => {
  const buttons = [...prompt.querySelectorAll(".options button")];
  if (!(event.key in ARROWS) || event.altKey || !buttons.length) return;
  event.preventDefault();
  buttons.at((buttons.indexOf(event.target) + ARROWS[event.key]) % buttons.length).focus();
});
prompt.addEventListener("focusin", pointAt);
felt.addEventListener("pointerover", pointAt);
felt.addEventListener("click", ({ target }) => {
  const choice = target.closest("[data-choice]")?.dataset.choice;
  if (choice === undefined) return;
  if (shown.members) flip(Number(choice));
  else page.choose(choice);
});
