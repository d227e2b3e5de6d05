// What the table is waiting for, and the options as buttons. Options can also be clicked on the board and in the panels.

import { ARROWS, button, byId, capital, changed, fill, html } from "./dom.js";
import { printing } from "./faces.js";
import { felt, page } from "./frame.js";
import { seatBadge } from "./looks.js";

const ILLEGAL_LISTED = 8;
/** With more options than this, what each does is left to its tip. Things have their text on the table and in the guide too. */
const TEXTS_SHOWN = { things: 6, actions: 20 };

const prompt = byId("prompt");

export const question = (seat, ...words) => html("p", { class: "question" }, seat && seatBadge(seat), html("span", {}, words));

export const options = (...buttons) => html("div", { class: "options" }, buttons);

export const primary = (label, onclick) => button(label, onclick, { class: "primary" });

/** The table whose prompt is on the screen. */
let shown = null;

/** In a choice of several, the bits of the members that are ticked. */
let ticked = 0;

/** Whether ticking or unticking a member can still lead to a set that is allowed. */
const mayFlip = ({ sets }, bit) => Boolean(ticked & bit) || sets.some((set) => (set & (ticked | bit)) === (ticked | bit));

function flip(bit) {
  const asked = shown.prompt;
  if (!mayFlip(asked, bit)) return;
  ticked ^= bit;
  fill(prompt, KINDS.decision(asked, shown));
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

function option({ name, label, symbol, key, face, text, effect }, worded) {
  const details = [
    face ? printing(face) : worded && text && html("span", { class: "wording" }, text),
    effect && html("span", { class: "effect" }, capital(effect)),
  ].flat().filter(Boolean);
  return html(
    "button",
    {
      class: details.length ? "option printed" : "option",
      title: text && !face && !worded ? `${label}\n${text}` : null,
      "aria-label": label,
      "aria-description": details.map((each) => each.textContent).join(". ") || null,
      "data-focus": name,
      "data-option": name,
      "data-for": key,
      onclick: () => page.choose(name),
    },
    html("span", {}, symbol && `${symbol} `, label),
    details,
  );
}

const KINDS = {
  busy: () => [question(null, "Playing through the moves…")],

  decision(asked, { viewer }) {
    const barred = ({ why, count, options: shut }) =>
      html(
        "div",
        { class: "reason" },
        shut.slice(0, count > ILLEGAL_LISTED ? 3 : count).map((each) => html("button", { disabled: true }, each.label)),
        html("span", {}, count > ILLEGAL_LISTED && `and ${(count - 3).toLocaleString("en")} more. `, why.endsWith("…") ? why : `${why}.`),
      );
    const { player, about, secret } = asked;
    const asking = [
      question(player, viewer !== player && `Player ${player}: `, asked.question, " ", secret && html("small", {}, "In secret. "), page.besideQuestion(asked)),
      about && html("p", { class: "about" }, about),
    ];
    if (asked.members) return [asking, several(asked), soFar(asked), asked.barred.map((each) => barred({ ...each, count: 0 }))];
    const few = asked.options.length <= TEXTS_SHOWN[asked.what ? "things" : "actions"];
    return [asking, options(asked.options.map((each) => option(each, few))), soFar(asked), asked.barred.map(barred)];
  },

  over({ winners, why }, table) {
    const names = new Intl.ListFormat("en-GB").format(winners.map(String));
    const words = winners.length > 1 ? `Players ${names} win.` : winners.length ? `Player ${names} wins.` : "Nobody wins.";
    return [question(winners.length === 1 && winners[0], `The game is over. ${words}`), why && html("p", {}, why), page.afterGame(table)];
  },

  unfinished: (_, table) => [
    question(null, `The game was cut off, unfinished, after ${table.turn.toLocaleString("en")} ${table.unit}s.`),
    page.afterGame(table),
  ],
};

export function drawPrompt(table) {
  const asked = (shown = table).prompt;
  if (changed(prompt, [asked, page.promptDependsOn(table)])) {
    const hadFocus = prompt.contains(document.activeElement);
    const passed = prompt.dataset.kind === "handover";
    prompt.dataset.kind = asked.kind;
    ticked = 0;
    fill(prompt, (KINDS[asked.kind] ?? page.prompts[asked.kind])(asked, table));
    prompt.scrollTop = 0;
    // Focus stays here between choices, but not where a stray Enter would start a new game, show a hand or make a secret choice.
    const guarded = passed || ["handover", "over", "failed", "unfinished"].includes(asked.kind);
    const next = guarded ? prompt : (prompt.querySelector(":focus") ?? prompt.querySelector(".options button") ?? prompt);
    if (hadFocus) next.focus({ preventScroll: true });
  }
  markChoices(asked);
}

function markChoices(asked) {
  const { members, barred = [] } = asked;
  const offered = members?.filter(({ bit }) => mayFlip(asked, bit)) ?? asked.options ?? [];
  const open = new Map(offered.filter((each) => each.key).map((each) => [each.key, each]));
  const shut = new Map(barred.flatMap(({ why, options: those }) => those.map((each) => [each.key, why])));
  const reached = new Set(offered.flatMap((each) => each.leads ?? []));
  for (const element of felt.querySelectorAll("[data-key]")) {
    const key = element.closest(".still, #played") ? undefined : element.dataset.key;
    element.classList.remove("pointed");
    element.classList.toggle("barred", shut.has(key));
    element.classList.toggle("choosable", open.has(key));
    element.classList.toggle("reached", reached.has(key));
    element.classList.toggle("ticked", Boolean(ticked & open.get(key)?.bit));
    if (open.has(key)) element.dataset.choice = open.get(key).bit ?? open.get(key).name;
    else delete element.dataset.choice;
    const remark = shut.has(key) ? `Not now: ${shut.get(key)}` : open.get(key)?.effect;
    if (remark) element.dataset.remark = capital(remark);
    else delete element.dataset.remark;
  }
}

function pointAt({ target }) {
  const { for: key, option: name } = target.closest("[data-for], [data-option]")?.dataset ?? {};
  const keys = [key, ...(shown?.prompt.options?.find((each) => each.name === name)?.leads ?? [])];
  for (const each of felt.querySelectorAll(".choosable, .reached")) each.classList.toggle("pointed", keys.includes(each.dataset.key));
}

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
  if (shown.prompt.members) flip(Number(choice));
  else page.choose(choice);
});
