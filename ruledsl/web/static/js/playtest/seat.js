// The page of a seat, or of an onlooker. It draws what the server says and sends back what its person does.

import { drawFelt } from "../felt.js";
import { toast } from "../dialog.js";
import { button, byId, capital, changed, fill, html } from "../dom.js";
import { page } from "../frame.js";
import { seatBadge } from "../looks.js";
import { options, primary, question } from "../prompt.js";
import { follow, send } from "./connection.js";
import { rate, writeNote } from "./opinions.js";

/** A vote takes the place of the options without warning, so a press that comes this soon was meant for them. */
const VOTE_DELAY = 600;

let table = null;
/** The ticket of the move that is on its way. */
let sending = null;

async function act(action, terms) {
  const refusal = await send(action, terms);
  if (refusal && !refusal.late) toast(refusal.message);
  return refusal;
}

async function move(action, terms) {
  const { ticket } = table.own;
  if (sending === ticket) return;
  sending = ticket;
  showSending();
  if ((await act(action, { ticket, ...terms })) && sending === ticket) sending = null;
  showSending();
}

const showSending = () => document.body.classList.toggle("sending", sending !== null && sending === table.own.ticket);

function named(players, noun = "player") {
  const name = (player) => (table.names[player - 1] ? [html("bdi", {}, table.names[player - 1]), ` (player ${player})`] : `${noun} ${player}`);
  return players.map((player, index) => [index > 0 && (index === players.length - 1 ? " and " : ", "), name(player)]);
}

const prompts = {
  waiting: ({ players, picked }) => [
    question(players.length === 1 && players[0], players.length ? ["Waiting for ", named(players), "…"] : "Play goes on…"),
    picked.length > 0 && html("p", {}, `You chose ${picked.join(", then ")}. It stays secret until everyone has chosen.`),
  ],

  roll: ({ die }) => [question(table.viewer, "It is your turn."), options(primary(die ? `Roll ${die}` : "Draw", () => move("roll")))],

  vote({ number, player, undecided }) {
    const shown = performance.now();
    const answer = (agrees) => () => performance.now() - shown > VOTE_DELAY && act("vote", { number, agrees });
    const wish = player === table.viewer ? "You ask to take back your last choice" : [named([player], "Player"), " asks to take back their last choice"];
    const asking = question(player, wish, ", and all that came after it.");
    if (undecided.includes(table.viewer)) return [asking, options(button("Refuse", answer(false)), primary("Allow it", answer(true)))];
    return [asking, html("p", {}, "Waiting for ", named(undecided), " to agree…"), table.own && options(button("Play on instead", answer(false)))];
  },

  failed: () => [question(null, "⚠ The rules have failed here, so the game cannot go on. The designer has the record."), afterGame()],
};

function afterGame() {
  const { own, viewer, game } = table;
  if (!own) return null;
  const keen = own.again?.filter((player) => player !== viewer) ?? [];
  const ready = own.again?.includes(viewer);
  return [
    options(
      own.rating ? button("Change my rating", () => rate(table)) : primary("Rate this game", () => rate(table)),
      own.again && !ready && button("Play again", () => act("again", { game })),
    ),
    ready && html("p", {}, "The next game starts when everyone has pressed Play again."),
    !ready && keen.length > 0 && html("p", {}, "Ready to play again: ", named(keen), "."),
  ];
}

Object.assign(page, {
  choose: (option) => move("choose", { option }),
  stepBack: () => move("back"),
  prompts,
  promptDependsOn: ({ own, names, prompt }) => [own?.ticket, own?.again, own?.rating, prompt.kind !== "decision" && names],
  afterGame,
  openLine: (event, line) => writeNote(table, line, event.text),
  lineTitle: () => "Pin a note to this",
});

function draw(news) {
  table = news;
  const { title, viewer, own, prompt } = table;
  const asked = ["decision", "roll"].includes(prompt.kind) || prompt.undecided?.includes(viewer);
  document.title = `${asked ? "▸ " : ""}${title} · ${own ? `player ${viewer}` : "watching"}`;
  byId("table").classList.remove("bare");
  byId("title").textContent = title;
  byId("turn").textContent = [table.game > 1 && `Game ${table.game}`, table.turn && `${capital(table.unit)} ${table.turn}`].filter(Boolean).join(" · ");
  if (changed(byId("who"), viewer)) fill(byId("who"), own ? [seatBadge(viewer), `Player ${viewer}`] : "You are watching");
  byId("name").hidden = byId("undo").hidden = !own;
  byId("name").maxLength = table.longest.name;
  if (own && changed(byId("name"), table.names[viewer - 1]) && document.activeElement !== byId("name")) byId("name").value = table.names[viewer - 1];
  byId("undo").setAttribute("aria-disabled", !own?.undo);
  byId("note").hidden = false;
  if (own) showSending();
  drawFelt(table);
}

byId("name").addEventListener("change", ({ target }) => act("name", { name: target.value }));
byId("name").addEventListener("keydown", ({ key, target }) => key === "Enter" && target.blur());
byId("undo").addEventListener("click", () => table.own.undo && act("undo", { ticket: table.own.ticket, number: table.own.undo }));
byId("note").addEventListener("click", () => writeNote(table, table.untold + table.events.length - 1, table.events.at(-1)?.text));

follow(draw);
