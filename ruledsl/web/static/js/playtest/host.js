// The host's page: the links to hand out, and who has come. It shows nothing of the game, as the host may be playing.

import { byId, capital, changed, fill, html } from "../dom.js";
import { pause, request, warn } from "./connection.js";
import { invitations } from "./invitations.js";

const ENDINGS = { over: "The game is over.", failed: "The rules failed: 'ruledsl replay' on the record shows how.", unfinished: "The game was cut off." };

function draw(table) {
  byId("title").textContent = document.title = `A playtest of ${table.title}`;
  const standing = [
    table.game > 1 && `Game ${table.game}.`,
    ENDINGS[table.status] ?? (table.turn && `${capital(table.unit)} ${table.turn}.`),
    ...table.bots.map(([player, name]) => `Player ${player} is the bot '${name}'.`),
    "Give each person their own link: whoever has it sees that seat's secrets.",
  ];
  if (changed(byId("standing"), standing)) byId("standing").textContent = standing.filter(Boolean).join(" ");
  if (changed(byId("record"), table.record)) byId("record").textContent = `Recorded in ${table.record}. 'ruledsl report' takes that folder.`;
  if (changed(byId("invitations"), table.invitations)) {
    fill(byId("invitations"), invitations(table, "For phones on your network, host it with --listen 0.0.0.0, or tick that box in the sandbox."));
  }
  document.querySelectorAll(".presence").forEach((element, index) => {
    const { name, here, awaited, rated } = table.people[index];
    const words = [here ? "● Here" : "○ Not connected", awaited && "to play", rated && "has rated"].filter(Boolean).join(", ");
    fill(element, name && [html("b", {}, html("bdi", {}, name)), " "], words);
  });
}

for (;;) {
  const answer = await request("host");
  if (answer.status === 200) draw(answer.table);
  warn(answer.error ?? answer.table.trouble);
  await pause(1500);
}
