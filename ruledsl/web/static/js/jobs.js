// The Measure pane: starting a job, and following it. The forms are built once, so that they keep what was typed.

import { choose } from "./dialog.js";
import { button, byId, capital, changed, fileName, fill, html } from "./dom.js";
import { result } from "./results.js";
import { RequestError, attempt, on, report, request, state } from "./server.js";
import { borrowedNotice, botChoices, group, row, tick } from "./setup.js";
import { flush } from "./typing.js";

async function start(job) {
  if (!(await flush())) return;
  try {
    await request("job/start", job);
  } catch (error) {
    if (error.details?.conflict !== "running") return report(error);
    if (await choose("A job is running", error.message, { yes: "End it and start this one" })) await start({ ...job, replace: error.details.id });
    return;
  }
  byId("job").scrollIntoView({ block: "start" });
  byId("job").querySelector("button")?.focus({ preventScroll: true });
}

const about = (...words) => html("p", { class: "hint" }, words);

const number = (attributes) => html("input", { type: "number", ...attributes });

const valueOf = (input) => (input.value === "" ? null : Number(input.value));

function form(title, label, terms, ...rows) {
  function valid() {
    const wrong = [...fields.querySelectorAll("input:invalid")].find((input) => !input.closest("[hidden]"));
    wrong?.closest("details")?.setAttribute("open", "");
    return !wrong || wrong.reportValidity();
  }
  const fields = group(title, rows, button(label, () => valid() && start(terms()), { class: "primary" }));
  return fields;
}

/** Ticks for the variants that `offered` gives. Each is as `usual` says, until someone sets it here. */
function variantTicks(offered, usual) {
  const list = html("div", { class: "ticks" });
  const set = new Map();
  const isTicked = ({ id }) => set.get(id) ?? usual(id);
  on("rules", () => {
    if (!changed(list, offered().map((each) => [each, isTicked(each)]))) return;
    const box = (each) => tick(each.id, isTicked(each), (ticked) => set.set(each.id, ticked), each.title, " ", html("small", {}, fileName(each.id)));
    fill(list, offered().map(box));
  });
  return { list, ticked: () => offered().filter(isTicked).map((each) => each.id) };
}

function testForm() {
  const fixed = tick("fixed", false, null, "Keep to the players and parameters on the table");
  const examples = number({ min: 1, max: 100000, value: 200, required: true });
  return form(
    "Test",
    "Run the test",
    () => ({ kind: "test", fixed: fixed.control.checked, examples: valueOf(examples) }),
    about("Plays the scenarios, and searches for play that breaks the rules. A parameter that you have moved stays where it is."),
    fixed,
    row("Examples", examples),
  );
}

function compareForm() {
  const variants = variantTicks(() => state.rules.variants, (id) => state.rules.selection.variants.includes(id));
  const games = number({ min: 10, max: 1e9, value: 10000, required: true });
  let wanted = "random";
  const bot = html("select", { onchange: () => (wanted = bot.value) });
  function drawBots() {
    const choices = botChoices(state);
    if (!changed(bot, choices)) return;
    fill(bot, choices.map(([value, label]) => html("option", { value }, label)));
    bot.value = choices.some(([name]) => name === wanted) ? wanted : "random";
  }
  on("rules", drawBots);
  on("table", drawBots);
  return form(
    "Compare",
    "Compare",
    () => ({ kind: "compare", variants: variants.ticked(), games: valueOf(games), bot: bot.value }),
    about("Bots play the game and each variant ticked here, as they are saved. If the rules on the table differ from those, they play them too."),
    variants.list,
    row("Games of each", games),
    row("Bots", bot),
  );
}

function reportForm() {
  const inPlay = (id) => state.rules.files.some((file) => file.id === id);
  const variants = variantTicks(() => state.rules.variants.filter(({ id }) => !inPlay(id) && !state.rules.recorded), () => false);
  const remedies = tick("remedies", false, (ticked) => (length.hidden = !ticked), "Look for remedies too");
  const [shortest, longest] = ["Fewest turns", "Most turns"].map((name) => number({ min: 0, max: 1e9, placeholder: "any", "aria-label": name }));
  const length = html("div", { class: "row ends", hidden: true }, html("span", {}, "Turns to aim for"), shortest, "to", longest);
  const [games, training, trials] = [[1, 1e5], [0, 1e9], [0, 1e9]].map(([min, max]) => number({ min, max, placeholder: "auto" }));
  const time = html("p", { id: "estimate", class: "hint", role: "status" });
  const terms = () => ({
    kind: "report",
    variants: variants.ticked(),
    games: valueOf(games),
    training: valueOf(training),
    trials: valueOf(trials),
    ...(remedies.control.checked && { remedies: true, shortest: valueOf(shortest), longest: valueOf(longest) }),
  });
  const more = html(
    "div",
    {},
    html("p", { class: "hint of-ticks" }, "Each variant ticked here is played on top of those rules, and set beside them."),
    variants.list,
    about("Smaller numbers are quicker and less sure. With no training there is no learned bot, and with no trials no verdicts on cards and options."),
    row("Good-play games", games),
    row("Training games", training),
    row("Trial games", trials),
  );
  const fields = form(
    "Report",
    "Write the report",
    terms,
    about("Finds what playtesting the rules on the table would show: a broken card, a favoured seat, a plan that always wins."),
    remedies,
    length,
    html("details", {}, html("summary", {}, "Variants and sizes"), more),
    time,
  );
  let asked = "";
  async function estimate() {
    const { job, rules } = state;
    const question = JSON.stringify(rules && [terms(), rules.selection.game, job?.title === "Report" && [job.id, job.status]]);
    if (!rules || question === asked) return;
    asked = question;
    const words = await request("job/estimate", terms()).then(
      (answer) => answer.estimate,
      (error) => (error instanceof RequestError && !error.lostTouch ? error.message : report(error)),
    );
    if (question === asked) time.textContent = words ?? "";
  }
  fields.addEventListener("change", estimate);
  on("rules", estimate);
  on("job", estimate);
  return fields;
}

function stallsForm() {
  return form(
    "Stalls",
    "Look for stalls",
    () => ({ kind: "stalls" }),
    about("Lists every position, to find those where a player can keep the game going for ever. It takes one or two players, and no hidden hands."),
  );
}

const doing = html("span", { role: "status" });
const clock = html("p", { class: "hint" });
const bar = html("progress", { "aria-label": "Progress" });
const staleness = html("p", { class: "notice", role: "status" });

function drawProgress({ progress, clock: { seconds, left } }) {
  if (changed(doing, progress.doing)) doing.textContent = `${progress.doing}…`;
  clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} so far.${left ? ` About ${left} left of this step.` : ""}`;
  if (progress.share === null) bar.removeAttribute("value");
  else bar.value = progress.share;
}

function card(job) {
  const show = ({ id, title }) => button(title, () => attempt("job/show", { job: id }), { class: "link" });
  return html(
    "section",
    { class: "result", "data-status": job.status },
    html("h2", { tabindex: -1 }, job.title, " ", html("small", {}, fileName(job.game))),
    html("p", { class: "subject" }, job.subject),
    staleness,
    job.status === "running" && [doing, html("div", { class: "row" }, bar, button("Cancel", () => attempt("job/cancel", {}))), clock],
    job.status === "cancelled" && html("p", {}, job.result ? "Cancelled. This much was done." : "Cancelled."),
    job.error && html("pre", { class: "refusal" }, capital(job.error)),
    job.result && !job.elsewhere && result(job),
    job.earlier.length > 0 && html("p", { class: "buttons hint" }, "Other results:", job.earlier.map(show)),
  );
}

function drawJob(job) {
  if (job?.status === "running") drawProgress(job);
  if (changed(byId("job"), job && [job.id, job.game, job.status, Boolean(job.result), job.elsewhere, job.earlier])) {
    const hadFocus = byId("job").contains(document.activeElement);
    fill(byId("job"), job && card(job));
    if (hadFocus) byId("job").querySelector("h2")?.focus({ preventScroll: true });
  }
  staleness.hidden = !job?.outdated;
  if (changed(staleness, job?.outdated)) {
    staleness.textContent = job?.outdated ? `Out of date: the ${job.outdated} ${job.outdated === "rules" ? "have" : "has"} changed since this began.` : "";
  }
  byId("job").firstChild?.toggleAttribute("data-outdated", Boolean(job.outdated));
}

fill(byId("job-forms"), testForm(), compareForm(), reportForm(), stallsForm());
on("job", drawJob);
on("borrowed", () => fill(byId("borrowed"), borrowedNotice()));
