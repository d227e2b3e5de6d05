// Starts and closes playtests of the rules that are on the table.

import { modal } from "./dialog.js";
import { button, byId, capital, fill, html } from "./dom.js";
import { seatBadge } from "./looks.js";
import { invitations } from "./playtest/invitations.js";
import { RequestError, attempt, request, state } from "./server.js";
import { menu, row, tick } from "./setup.js";
import { flush } from "./typing.js";

function hosted(table, open, stop) {
  return html(
    "div",
    { class: "hosted" },
    html(
      "details",
      { open },
      html("summary", {}, table.title, " ", html("small", {}, table.record)),
      table.moved && html("p", { class: "notice" }, "This table's old address was not free, so hand out its links again."),
      invitations(table, "For phones, start one that is open to your network."),
    ),
    html("div", { class: "buttons" }, html("a", { href: table.page, target: "_blank", rel: "noreferrer" }, "See who has come"), button("Close this table", () => stop(table.id))),
  );
}

function newTable({ title, bots }, players, start) {
  const choices = [["human", "A person"], ...bots.map((name) => [name, `Bot: ${name.replaceAll("_", " ")}`])];
  const menus = Array.from({ length: players }, (_, index) => menu(`playtest seat ${index}`, choices, "human"));
  const network = tick("network", false, null, "Let phones and laptops on my network join");
  function onsubmit(event) {
    event.preventDefault();
    event.submitter.disabled = true;
    start({ seats: menus.map((each) => each.value), network: network.querySelector("input").checked }).finally(() => (event.submitter.disabled = false));
  }
  return html(
    "form",
    { class: "new-playtest", onsubmit },
    html("p", {}, `Each person gets a link to their seat at ${title}, with the rules as they are now. Your later edits do not reach that table.`),
    menus.map((each, index) => row([seatBadge(index + 1), ` Player ${index + 1}`], each)),
    network,
    html("div", {}, html("button", { class: "primary" }, "Start a playtest")),
  );
}

function content(first, close) {
  const [tables, problem] = [html("div"), html("p", { class: "refusal", role: "alert" })];
  async function send(route, body) {
    try {
      draw(await request(route, body));
      problem.textContent = "";
      tables.querySelector("[open]")?.scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      problem.textContent = error.message;
    }
  }
  const stop = (id) => send("playtest/stop", { id });
  function draw({ playtests, stopped }) {
    const failed = ({ id, why }) => html("p", { class: "notice" }, html("span", {}, `A playtest could not start again. ${capital(why)}`), button("Forget it", () => stop(id)));
    fill(tables, stopped.map(failed), playtests.toReversed().map((table, index) => hosted(table, index === 0, stop)));
  }
  draw(first);
  return [
    tables,
    state.table ? newTable(state.table, first.players, (body) => send("playtest/start", body)) : html("p", {}, "Mend the rules to start a playtest."),
    problem,
    html("div", { class: "buttons" }, button("Done", () => close())),
  ];
}

async function openPlaytests() {
  await flush();
  const answer = await attempt("playtests");
  if (answer) modal("Playtests", (close) => content(answer, close));
}

for (const id of ["playtest", "playtest-narrow"]) byId(id).addEventListener("click", openPlaytests);
