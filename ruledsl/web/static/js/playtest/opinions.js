// The forms for a note and for a rating. What is typed outlasts a reload, until the table has it.

import { modal, toast } from "../dialog.js";
import { button, capital, html } from "../dom.js";
import { key, send } from "./connection.js";

const MOODS = { confused: "Confusing", bored: "Dull or slow", unfair: "Unfair", liked: "I liked it", other: "Something else" };
const LENGTHS = { short: "Too short", right: "About right", long: "Too long" };
const SCORES = { 1: "1", 2: "2", 3: "3", 4: "4", 5: "5" };

/** A browser may refuse to store anything. The form then works without a draft. */
function draft(name, fields) {
  const place = `ruledsl ${name} ${key.slice(0, 6)}`;
  try {
    if (fields) sessionStorage.setItem(place, JSON.stringify(fields));
    return JSON.parse(sessionStorage.getItem(place)) ?? {};
  } catch {
    return {};
  }
}

function answers(name, legend, choices, chosen) {
  const one = ([value, label]) => html("label", {}, html("input", { type: "radio", name, value, required: true, checked: value === String(chosen) }), label);
  return html("fieldset", {}, html("legend", {}, legend), html("div", { class: "answers" }, Object.entries(choices).map(one)));
}

const words = (name, label, text, { longest }) => html("label", {}, label, html("textarea", { name, rows: 3, maxlength: longest.text, dir: "auto" }, text));

/** `terms` makes what is sent from the form's fields. */
function form(title, action, parts, terms, thanks) {
  return modal(title, (close) => {
    const problem = html("p", { class: "refusal", role: "alert" });
    const submit = html("button", { class: "primary" }, "Send");
    const fields = (element) => Object.fromEntries(new FormData(element));
    async function onsubmit(event) {
      event.preventDefault();
      submit.disabled = true;
      problem.textContent = "";
      const slow = setTimeout(() => (problem.textContent = "The table is not answering yet. This is sent as soon as it does."), 2000);
      const refusal = await send(action, terms(fields(event.target)));
      clearTimeout(slow);
      submit.disabled = false;
      if (refusal) return void (problem.textContent = refusal.message);
      draft(action, {});
      close();
      toast(thanks);
    }
    const oninput = ({ currentTarget }) => draft(action, fields(currentTarget));
    return [html("form", { class: "opinion", onsubmit, oninput }, parts, problem, html("div", { class: "buttons" }, button("Close", () => close()), submit))];
  });
}

/** `line` is the number of a line of this viewer's narration, and `about` is its text. */
export function writeNote(table, line, about) {
  const { mood = "other", text } = draft("note");
  const label = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const earlier = table.own?.notes ?? [];
  const listed = (note) => html("li", { dir: "auto" }, `${capital(table.unit)} ${note.turn}, ${MOODS[note.mood].toLowerCase()}. ${note.text}`);
  const parts = [
    about && html("blockquote", {}, about),
    answers("mood", "How was this moment?", MOODS, mood),
    words("text", "Only the designer reads this", text, table),
    earlier.length > 0 && html("details", {}, html("summary", {}, `Your notes so far (${earlier.length})`), html("ul", {}, earlier.map(listed))),
  ];
  return form("A note for the designer", "note", parts, (fields) => ({ ...fields, game: table.game, line, label }), "Your note is pinned.");
}

export function rate(table) {
  const { fun, clarity, length, comment } = { ...table.own.rating, ...draft("rate") };
  const parts = [
    answers("fun", "How much fun was it? 5 is the most.", SCORES, fun),
    answers("clarity", "How clear were the rules? 5 is the clearest.", SCORES, clarity),
    answers("length", "How was its length?", LENGTHS, length),
    words("comment", "What would you change?", comment, table),
  ];
  const terms = (fields) => ({ ...fields, fun: Number(fields.fun), clarity: Number(fields.clarity), game: table.game });
  return form("Rate this game", "rate", parts, terms, "Thank you. The designer has your rating.");
}
