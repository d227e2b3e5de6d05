// The choice of game, and the Set-up pane: variants, parameters and seats.

import { toast } from "./dialog.js";
import { button, byId, capital, changed, fileName, fill, html } from "./dom.js";
import { seatBadge } from "./looks.js";
import { play } from "./play.js";
import { attempt, on, state } from "./server.js";

const LONGEST_SLIDER = 1000;

let requests = Promise.resolve();
let unanswered = 0;
const changes = [];
/** Whether a slider is being dragged, or a number typed. */
let adjusting = false;

/** Set-up is not drawn while requests wait, since that would put an older value under the next key. */
function queue(send) {
  unanswered += 1;
  requests = requests.then(send).catch(reportError).then(settle);
}

/** `change` may be a function of the selection. Changes that come faster than the server answers go as one. */
export function select(change) {
  const { game } = state.rules.selection;
  changes.push([game, change instanceof Function ? change : () => change]);
  queue(() => {
    const { selection } = state.rules;
    const due = changes.splice(0).filter(([meant]) => meant === selection.game);
    return due.length && attempt("select", due.reduce((chosen, [, each]) => ({ ...chosen, ...each(chosen) }), selection));
  });
}

/** After the last answer, every control shows what is in force, whatever was tried with it. */
function settle() {
  unanswered -= 1;
  if (unanswered) return;
  byId("game").value = state.rules.selection.game;
  changed(byId("setup"), null);
  draw();
}

export const group = (title, ...rows) => html("fieldset", {}, html("legend", {}, title), rows);

export const row = (label, ...controls) => html("label", { class: "row" }, html("span", {}, label), controls);

export function menu(name, choices, chosen, onchange) {
  const options = choices.map(([value, label]) => html("option", { value, selected: value === chosen }, label));
  return html("select", { "data-focus": name, onchange: (event) => onchange?.(event.target.value) }, options);
}

export function tick(name, checked, onchange, ...label) {
  const box = html("input", { type: "checkbox", checked, "data-focus": name, onchange: () => onchange?.(box.checked) });
  return html("label", { class: "tick" }, box, html("span", {}, label));
}

function drawGames({ games, strays, selection, unsaved, aside, files }) {
  const others = aside.filter(({ id }) => unsaved.includes(id)).flatMap(({ id, game }) => [id, game]);
  const marked = files.some(({ id }) => unsaved.includes(id)) ? [...others, selection.game] : others;
  if (!changed(byId("game"), [games, strays, selection.game, marked])) return;
  const option = ({ id, title, bundled }) =>
    html("option", { value: id, selected: id === selection.game }, bundled ? title : `${title} (${id})`, marked.includes(id) && " • unsaved");
  const shelf = (label, listed) => listed.length > 0 && html("optgroup", { label }, listed.map(option));
  const [own, bundled] = [false, true].map((wanted) => games.filter((game) => game.bundled === wanted));
  const create = html("option", { value: "" }, "Create a game…");
  fill(byId("game"), shelf("In this folder", own), shelf("Variants whose game is not found", strays), shelf("Bundled", bundled), create);
}

function variant({ id, title }, ticked, brought) {
  const name = fileName(id) + (state.rules.unsaved.includes(id) ? " • unsaved" : "");
  if (brought.includes(id)) {
    const fixed = tick(id, true, null, title, " ", html("small", {}, `${name}, as a ticked variant builds on it`));
    fixed.control.disabled = true;
    return fixed;
  }
  const toggle = (checked) =>
    select(({ variants }) => ({ variants: [...variants.filter((each) => each !== id), ...(checked ? [id] : [])] }));
  return tick(id, ticked.includes(id), toggle, title, " ", html("small", {}, name));
}

function parameter({ name, value, low, high }) {
  const label = name.replaceAll("_", " ");
  const set = (chosen) => select(({ parameters }) => ({ parameters: { ...parameters, [name]: chosen } }));
  if (typeof value === "boolean") return tick(name, value, set, label);
  function onchange({ target }) {
    adjusting = false;
    if (target.value !== "" && target.checkValidity()) return set(Number(target.value));
    toast(`${capital(label)} takes a whole number${low === null ? "" : ` from ${low} to ${high}`}, so it stays at ${value}.`);
    target.value = value;
  }
  const bounds = { min: low, max: high, value, onchange };
  const number = html("input", { type: "number", "aria-label": `${label}, as a number`, "data-focus": name, ...bounds });
  if (low === null || high - low > LONGEST_SLIDER) return row(label, number);
  const oninput = ({ target }) => (number.value = target.value);
  return row(label, html("input", { type: "range", "aria-label": label, "data-focus": `slide ${name}`, oninput, ...bounds }), number);
}

/** A value chosen in Set-up overrides the game and its variants, so each override is pointed out. */
function overridden({ name, value, default: written }) {
  const { selection, playable } = state.rules;
  const wanted = selection.parameters[name] ?? value;
  const why = playable ? "the rules no longer allow that" : "the rules have mistakes";
  if (wanted !== value) return html("p", { class: "hint overridden" }, `You chose ${wanted}, but ${why}, so ${value} is in force.`);
  return value !== written && html("p", { class: "hint overridden" }, `Set here. The rules say ${written}.`);
}

function players([fewest, most], count) {
  const counts = Array.from({ length: most - fewest + 1 }, (_, index) => [fewest + index, fewest + index]);
  return [
    row("Players", menu("players", counts, count, (chosen) => select({ players: Number(chosen) }))),
    html("p", { class: "hint" }, "Each number of players keeps its own game. Change back to go on with this one."),
  ];
}

/** Each bot's name and its words, with those that are saved in the folder and any that has a seat. */
export function botChoices({ rules, table }) {
  const names = new Set([...(table?.bots ?? ["random"]), ...rules.bot_files.map((file) => `learned:${file}`), ...(table?.seats ?? [])]);
  names.delete("human");
  return [...names].map((name) => [name, name.includes(":") ? name : name.replaceAll("_", " ")]);
}

function seat({ seats }, index) {
  const choices = [["human", "A person"], ...botChoices(state).map(([name, words]) => [name, `Bot: ${words}`])];
  const change = (name) => queue(() => play("seat", { seats: state.table.seats.with(index, name) }));
  return row([seatBadge(index + 1), ` Player ${index + 1}`], menu(`seat ${index}`, choices, seats[index], change));
}

/** Says that the table has a story's settings, for as long as it has. */
export function borrowedNotice() {
  return (
    state.borrowed &&
    html(
      "div",
      { class: "notice" },
      html("span", {}, `The table has the settings of a story or a record: ${state.borrowed}. Measure goes by your own.`),
      button("Back to my own", () => attempt("settings/restore", {})),
      button("Keep these", () => attempt("settings/keep", {})),
    )
  );
}

function draw() {
  const { rules, table } = state;
  const shown = [rules.variants, rules.brought, rules.selection, rules.parameters, rules.players, rules.player_range, rules.recorded];
  if (unanswered || adjusting) return;
  if (!changed(byId("setup"), [shown, rules.playable, rules.unsaved, state.borrowed, table?.seats, botChoices(state)])) return;
  const moved = rules.parameters.some((each) => (rules.selection.parameters[each.name] ?? each.value) !== each.default);
  const ranged = rules.player_range && rules.player_range[0] < rules.player_range[1];
  const variants = rules.variants.map((each) => variant(each, rules.selection.variants, rules.brought));
  const none = html("p", { class: "hint" }, "This game has none yet. Start one in the Rules pane.");
  fill(
    byId("setup"),
    borrowedNotice(),
    !rules.playable &&
      html("div", { class: "notice" }, "The rules as set up here have mistakes, so they are not in force. The table has the last ones that worked."),
    table &&
      group(
        "Seats",
        ranged && !rules.recorded && players(rules.player_range, rules.players),
        table.seats.map((_, index) => seat(table, index)),
      ),
    rules.recorded && html("p", { class: "hint" }, "A record has its own variants and parameters."),
    !rules.recorded && group("Variants", variants.length ? variants : none),
    !rules.recorded &&
      rules.parameters.length > 0 &&
      group(
        "Parameters",
        rules.parameters.map((each) => [parameter(each), overridden(each)]),
        moved && button("Back to the defaults", () => select({ parameters: {} })),
      ),
  );
}

on("rules", drawGames);
on("rules", draw);
on("table", draw);
on("borrowed", () => draw());
byId("setup").addEventListener("input", ({ target }) => (adjusting = target.matches("[type=range], [type=number]")));
// A value that ends where it began brings no change event.
for (const type of ["focusout", "pointerup"]) {
  byId("setup").addEventListener(type, ({ target }) => {
    if (type === "focusout" || target.type === "range") adjusting = false;
  });
}
byId("game").addEventListener("change", ({ target }) => {
  const game = target.value;
  // With the caret in it, the editor would stay with its file.
  target.focus();
  if (game) queue(() => attempt("open", { game }));
  else {
    target.value = state.rules.selection.game;
    byId("new-file").click();
  }
});
