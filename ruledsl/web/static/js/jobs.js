// The Measure pane: starting a test, a comparison or a search for stalls, and following it.

import { button, byId, changed, fileName, fill, html } from "./dom.js";
import { result } from "./results.js";
import { attempt, on, state } from "./server.js";
import { botChoices, group, menu, row, tick } from "./setup.js";
import { flush } from "./typing.js";

async function start(job) {
  if ((await flush()) && (await attempt("job/start", job))) {
    byId("job").scrollIntoView({ block: "nearest" });
    byId("job").querySelector("button")?.focus();
  }
}

const about = (words) => html("p", { class: "hint" }, words);

function testForm() {
  const fixed = tick("fixed", false, null, "Keep to the players and parameters in Set-up");
  const examples = html("input", { type: "number", min: 1, max: 100000, value: 200, required: true });
  const run = () => examples.reportValidity() && start({ kind: "test", fixed: fixed.control.checked, examples: Number(examples.value) });
  return group(
    "Test",
    about("Plays the scenarios, and searches for play that breaks the rules. A parameter that you have moved stays where it is."),
    fixed,
    row("Examples", examples),
    button("Run the test", run, { class: "primary" }),
  );
}

function compareForm({ variants, selection }, bots) {
  const ticks = variants.map(({ id, title }) =>
    tick(id, selection.variants.includes(id), null, title, " ", html("small", {}, fileName(id))),
  );
  const games = html("input", { type: "number", min: 10, max: 1e9, value: 10000, required: true });
  const bot = menu("bot", bots, "random");
  const run = () =>
    games.reportValidity() &&
    start({
      kind: "compare",
      variants: variants.filter((_, index) => ticks[index].control.checked).map((each) => each.id),
      games: Number(games.value),
      bot: bot.value,
    });
  return group(
    "Compare",
    about("Bots play the game and each variant ticked here, as they are saved. If the rules on the table differ from those, they play them too."),
    ticks,
    row("Games of each", games),
    row("Bots", bot),
    button("Compare", run, { class: "primary" }),
  );
}

function stallsForm() {
  return group(
    "Stalls",
    about("Lists every position, to find those where a player can keep the game going for ever. It takes one or two players, and no hidden hands."),
    button("Look for stalls", () => start({ kind: "stalls" }), { class: "primary" }),
  );
}

function drawForms() {
  const { rules } = state;
  const bots = botChoices(state);
  if (!changed(byId("job-forms"), [rules.variants, rules.selection.variants, bots])) return;
  fill(byId("job-forms"), testForm(), compareForm(rules, bots), stallsForm());
}

const doing = html("span", { role: "status" });
const bar = html("progress", { "aria-label": "Progress" });

function drawJob(job) {
  if (job?.status === "running") {
    doing.textContent = `${job.progress.doing}…`;
    if (job.progress.share === null) bar.removeAttribute("value");
    else bar.value = job.progress.share;
  }
  if (!changed(byId("job"), [job?.id, job?.status])) return;
  const hadFocus = byId("job").contains(document.activeElement);
  const parts = {
    running: () => [doing, html("div", { class: "row" }, bar, button("Cancel", () => attempt("job/cancel", {})))],
    cancelled: () => html("p", {}, "Cancelled."),
    done: () => (job.error ? html("pre", { class: "refusal" }, job.error) : result(job)),
  };
  const heading = job && html("h2", { tabindex: -1 }, job.title, " ", html("small", {}, fileName(job.game)));
  fill(byId("job"), job && html("section", { class: "result", "data-status": job.status }, heading, parts[job.status]()));
  if (hadFocus) heading?.focus();
}

on("rules", drawForms);
on("table", drawForms);
on("job", drawJob);
