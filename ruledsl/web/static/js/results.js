// What a job found. The server has done the wording and the figures.

import { toast } from "./dialog.js";
import { button, fileName, html } from "./dom.js";
import { showLine } from "./files.js";
import { showPane } from "./panes.js";
import { attempt, state } from "./server.js";
import { tick } from "./setup.js";
import { flush } from "./typing.js";

/** The server must have all that was typed first, as it acts on the text as it now stands. */
async function ask(route, job, terms) {
  if (!(await flush())) return;
  const ticked = () => state.rules.selection.variants.map(fileName).join(", ");
  const before = ticked();
  const answer = await attempt(`job/${route}`, { job, ...terms });
  return answer && { ...answer, reticked: ticked() === before ? "" : `Set-up now has ${ticked() || "no variant"} ticked.` };
}

async function openStory(job, story) {
  const answer = await ask("story", job, { story });
  if (!answer) return;
  if (answer.reticked) toast(answer.reticked);
  showPane("table");
  document.querySelector("#table-notice button")?.focus();
}

async function addScenario(job, story) {
  const added = await ask("scenario", job, { story });
  if (!added) return;
  showLine(added.place);
  const where = fileName(added.place.file) + (added.saved ? "" : ", which is not saved yet");
  toast(`Added the scenario ${added.name} to ${where}. It fails until the rule is mended. ${added.reticked}`);
}

async function tryRemedy(job, remedy) {
  const made = await ask("remedy", job, { remedy });
  if (!made) return;
  showLine({ file: made.file, line: 1 });
  toast(`The table now plays with ${made.file}. Untick it in Set-up to go back.`);
}

/** The line may have moved since the job began. */
function link(job, label, { file, line }) {
  async function follow() {
    const answer = await ask("place", job, { file, line });
    if (!answer) return;
    const { place, gone } = answer;
    if (!state.rules.files.some((each) => each.id === place.file)) {
      return toast(`That is line ${place.line} of ${fileName(place.file)}. Tick it in Set-up to open it.`);
    }
    showLine(place);
    if (gone) toast("That line has since been removed. It was here.");
  }
  return file ? button(label, follow, { class: "link", title: fileName(file) }) : label;
}

async function withPage(job, use) {
  const answer = await attempt("job/page", { job });
  if (answer) use(URL.createObjectURL(new Blob([answer.page], { type: "text/html;charset=utf-8" })));
}

function pageButtons({ id, game }) {
  const download = `${fileName(game).replace(/\.\w+$/, "")}_report.html`;
  return html(
    "div",
    { class: "buttons" },
    button("Open with charts and tables", () => withPage(id, (href) => open(href, "_blank"))),
    button("Download", () => withPage(id, (href) => html("a", { href, download }).click())),
  );
}

function finding(job, { title, text, tone, folded, place, links, story, can_be_scenario, remedy, events, untold }) {
  const told = events.map((event) => html("li", {}, link(job, event.text, event)));
  const actions = [
    story !== null && button("Open on the board", () => openStory(job, story)),
    can_be_scenario && button("Add as a scenario", () => addScenario(job, story)),
    remedy && button("Try it", () => tryRemedy(job, remedy.number), { class: "primary" }),
  ].filter(Boolean);
  const body = [
    text.map((line) => html("p", {}, line)),
    links.map((each) => link(job, each.label, each)),
    remedy && html("pre", { class: "changes" }, remedy.changes.trimEnd()),
    told.length > 0 && html("details", {}, html("summary", {}, "The story"), html("ol", { start: untold + 1 }, told)),
    actions.length > 0 && html("div", { class: "buttons" }, actions),
  ];
  return html(
    "li",
    { class: tone },
    folded ? html("details", {}, html("summary", {}, title), html("div", {}, body)) : [html("strong", {}, place ? link(job, title, place) : title), body],
  );
}

/** One table, however many rule sets there are. The names of its rows stay in sight as it scrolls. */
function grid({ heads, rows }) {
  const cells = ([name, ...figures]) => [
    html("th", { scope: "row" }, name),
    figures.map(([figure, range]) => html("td", {}, figure, range && html("small", {}, range))),
  ];
  const table = html(
    "table",
    {},
    html("thead", {}, html("tr", {}, html("td"), heads.map((head) => html("th", { scope: "col" }, head.replaceAll("_", " "))))),
    html("tbody", {}, rows.map((each) => html("tr", {}, cells(each)))),
  );
  return html(
    "div",
    { class: "figures-of-job" },
    html("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": "Figures" }, table),
    tick("intervals", false, null, "Show the intervals"),
  );
}

export function result(job) {
  const { good, doubtful, verdict, answers, table, findings, notes, has_page } = job.result;
  const tone = doubtful ? "doubtful" : (good ?? "");
  const under = (heading) => findings.filter((each) => each.heading === heading).map((each) => finding(job.id, each));
  return [
    html("p", { class: `verdict ${tone}`, role: "status" }, { true: "✓ ", false: "✗ ", doubtful: "⚠ " }[tone], verdict),
    answers.map((answer) => html("p", { class: "answer" }, answer)),
    has_page && pageButtons(job),
    table && grid(table),
    [...new Set(findings.map((each) => each.heading))].map((heading) => [heading && html("h3", {}, heading), html("ul", { class: "findings" }, under(heading))]),
    notes.map((note) => html("p", { class: "hint" }, note)),
  ];
}
