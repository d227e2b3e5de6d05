// Draws the sandbox's table whenever the server sends a new state.

import "./sandbox_prompts.js";
import { button, byId, capital, changed, fill, html } from "./dom.js";
import { drawFelt } from "./felt.js";
import { drawHistory } from "./history.js";
import { showPane } from "./panes.js";
import { play } from "./play.js";
import { on, state } from "./server.js";

function notice({ table }) {
  if (!table) return ["There is no game to play until the rules are mended.", button("Show the mistakes", () => showPane("rules"))];
  if (table.story && !table.parted) {
    const ahead = table.position < table.length;
    const forward = () => ahead && play("go", { position: state.table.position + 1 });
    return [`${ahead ? "Step through the story" : "That is the whole story"}. ${table.story}`, button("Next move", forward, { "aria-disabled": String(!ahead) })];
  }
  if (table.parted) return [`Move ${table.position + 1} (${table.impossible}) cannot be made under the changed rules. Play on from here.`];
  if (table.position < table.length && table.prompt.kind !== "busy") {
    return [`This is move ${table.position} of ${table.length}. Another choice here starts a new line, and keeps the old one.`];
  }
  return null;
}

function draw() {
  const { table } = state;
  const words = notice(state);
  byId("table-notice").hidden = !words;
  if (changed(byId("table-notice"), words?.[0] ?? "")) fill(byId("table-notice"), words && [html("span", {}, words[0]), words[1]]);
  byId("stale").hidden = state.rules.playable;
  byId("turn").hidden = !state.rules.playable;
  byId("table").classList.toggle("bare", !table);
  byId("title").textContent = table?.title ?? "";
  document.title = `${table ? `${table.title} · ` : ""}ruledsl sandbox`;
  if (!table) return;
  const seen = table.viewer === "all" ? "all secrets shown" : table.viewer === "onlooker" ? "public view" : `player ${table.viewer}'s view`;
  const when = table.turn ? `${capital(table.unit)} ${table.turn}` : "Setting up";
  byId("turn").textContent = [when, table.scenario && "from a scenario", table.has_secrets && seen].filter(Boolean).join(" · ");
  drawFelt(table);
  drawHistory(table);
}

on("table", draw);
byId("pace").addEventListener("change", draw);
byId("stale").addEventListener("click", () => showPane("rules"));
byId("restart").addEventListener("click", () => play("restart"));
byId("skip").addEventListener("click", () => {
  showPane("table");
  (document.querySelector("#prompt .options button") ?? byId("prompt")).focus();
});
