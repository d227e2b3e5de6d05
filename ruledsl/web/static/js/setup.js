// The choice of game, and the Set-up pane: variants, parameters and seats.

import { button, byId, changed, fileName, fill, html } from "./dom.js";
import { seatBadge } from "./looks.js";
import { play } from "./play.js";
import { attempt, on, state } from "./server.js";

const LONGEST_SLIDER = 1000;

let selecting = Promise.resolve();

/** `change` may be a function of the selection. Changes queue, so that two quick ticks both count. */
export function select(change) {
  selecting = selecting.then(async () => {
    const { selection } = state.rules;
    await attempt("select", { ...selection, ...(change instanceof Function ? change(selection) : change) }).then(settle);
  });
}

/** Redraws after a failed request, so that no control shows a choice that the server rejected. */
function settle(answer) {
  byId("game").value = state.rules.selection.game;
  if (answer) return;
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

function drawGames({ games, selection }) {
  if (!changed(byId("game"), [games, selection.game])) return;
  const option = (game) =>
    html(
      "option",
      { value: game.id, selected: game.id === selection.game },
      game.bundled ? game.title : `${game.title} (${game.id})`,
    );
  const shelf = (label, listed) => listed.length > 0 && html("optgroup", { label }, listed.map(option));
  const [own, bundled] = [false, true].map((wanted) => games.filter((game) => game.bundled === wanted));
  fill(byId("game"), shelf("In this folder", own), shelf("Bundled", bundled), html("option", { value: "" }, "New game file…"));
}

function variant({ id, title }, ticked, brought) {
  if (brought.includes(id)) {
    const fixed = tick(id, true, null, title, " ", html("small", {}, `${fileName(id)}, as a ticked variant builds on it`));
    fixed.control.disabled = true;
    return fixed;
  }
  const toggle = (checked) =>
    select(({ variants }) => ({ variants: [...variants.filter((each) => each !== id), ...(checked ? [id] : [])] }));
  return tick(id, ticked.includes(id), toggle, title, " ", html("small", {}, fileName(id)));
}

function parameter({ name, value, low, high }) {
  const label = name.replaceAll("_", " ");
  const set = (chosen) => select(({ parameters }) => ({ parameters: { ...parameters, [name]: chosen } }));
  if (typeof value === "boolean") return tick(name, value, set, label);
  const onchange = ({ target }) => target.value !== "" && target.reportValidity() && set(Number(target.value));
  const bounds = { min: low, max: high, value, onchange };
  const number = html("input", { type: "number", "aria-label": `${label}, as a number`, "data-focus": name, ...bounds });
  if (low === null || high - low > LONGEST_SLIDER) return row(label, number);
  const oninput = ({ target }) => (number.value = target.value);
  return row(label, html("input", { type: "range", "aria-label": label, "data-focus": `slide ${name}`, oninput, ...bounds }), number);
}

/** A value chosen in Set-up overrides the game and its variants, so each override is pointed out. */
function overridden({ value, default: written }) {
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
  const change = (name) => play("seat", { seats: state.table.seats.with(index, name) }).then(settle);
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
  if (!changed(byId("setup"), [shown, state.borrowed, table?.seats, botChoices(state)])) return;
  const moved = rules.parameters.some((each) => each.value !== each.default);
  const ranged = rules.player_range && rules.player_range[0] < rules.player_range[1];
  const variants = rules.variants.map((each) => variant(each, rules.selection.variants, rules.brought));
  const none = html("p", { class: "hint" }, "This game has none yet. Start one in the Rules pane.");
  fill(
    byId("setup"),
    borrowedNotice(),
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
byId("game").addEventListener("change", ({ target }) => {
  const game = target.value;
  if (game) selecting = selecting.then(() => attempt("open", { game }).then(settle));
  else {
    target.value = state.rules.selection.game;
    byId("new-file").click();
  }
});
