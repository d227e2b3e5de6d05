// The prompts that only the sandbox has: passing the screen, forcing a roll, stepping bots, and failed rules.

import { button, capital, html, percent } from "./dom.js";
import { lineLink } from "./files.js";
import { page } from "./frame.js";
import { choose, isPaused, play, step } from "./play.js";
import { options, primary, question } from "./prompt.js";

const newGame = () => primary("Play again", () => play("restart"));

const prompts = {
  handover({ player, holder }) {
    if (holder) {
      return [question(holder, `Player ${holder}, you are done for now.`), options(primary("Hide my view", () => play("look")))];
    }
    return [
      question(player, `Pass the screen to player ${player}. The others look away.`),
      options(primary(`I am player ${player}`, () => play("look", { player }))),
    ];
  },

  chance({ name, die, options: outcomes }, table) {
    const resume = () => play("resume");
    if (!table.forcing) {
      const words = `Player ${table.active} to ${die ? "roll" : "draw"}.`;
      return [question(table.active, words), options(primary(die ? `Roll ${name}` : "Draw", resume))];
    }
    const outcome = (each) =>
      html(
        "button",
        { class: "option", "data-option": each.name, onclick: () => choose(each.name) },
        each.label,
        " ",
        html("small", {}, percent(each.chance)),
      );
    const words = name ? `What comes of ${name}?` : "This draw is secret. To force it, show all secrets.";
    return [question(null, words), options(outcomes.map(outcome), button("Leave it to chance", resume))];
  },

  waiting({ player }, table) {
    const who = player ? `Player ${player}` : "Chance";
    if (!table.running) {
      const resume = () => play("resume");
      const ahead = table.position < table.length && !table.parted;
      const forward = ahead && primary("Next move", () => play("go", { position: table.position + 1 }));
      return [question(player, `${who} is next.`), options(forward, (ahead ? button : primary)("Play on from here", resume))];
    }
    if (isPaused()) return [question(player, `${who} is next.`), options(primary("Next move", () => step()))];
    return [question(player, player ? `Player ${player} is choosing…` : "Rolling…")];
  },

  untrained: ({ player }) => [question(player, `Player ${player} is next, once their bot is ready.`)],

  failed: (failure) => [
    question(null, "⚠ The rules failed: ", lineLink(failure.name, failure.rule)),
    html("p", {}, failure.message ? `${capital(failure.message)}.` : "To see why, show all secrets."),
    failure.values.length > 0 && html("p", {}, `Here ${failure.values.map((pair) => pair.join(" is ")).join("; ")}.`),
    failure.cause && html("p", {}, "It came after ", lineLink(`line ${failure.cause.line} of ${failure.cause.rule}`, failure.cause), "."),
    options(newGame()),
  ],
};

Object.assign(page, {
  choose,
  stepBack: () => play("back"),
  prompts,
  promptDependsOn: (table) => [table.running, table.forcing, table.active, table.position, table.length, isPaused()],
  besideQuestion: ({ rule }) => lineLink(`line ${rule.line}`, rule),
  afterGame: () => options(newGame()),
});
