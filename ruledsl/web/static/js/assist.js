// Completion, hover, go to definition and quick fixes. The server answers each about the text as it is typed.

import * as cm from "../vendor/codemirror.js";
import { toast } from "./dialog.js";
import { button, html } from "./dom.js";
import { shownFile } from "./editor.js";
import { showLine } from "./files.js";
import { RequestError, request } from "./server.js";

const WORD = /[\p{L}\p{M}\p{N}_]*$/u;

/** The server counts characters, and the editor counts UTF-16 units. Gives null if there is no answer. */
async function ask(service, { doc }, position) {
  const text = doc.toString();
  const offset = [...text.slice(0, position)].length;
  try {
    const { found } = await request(`assist/${service}`, { file: shownFile(), text, offset });
    return found && { ...found, at: (count) => [...text].slice(0, count).join("").length };
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return null;
  }
}

function isMarked(state, position) {
  const line = state.doc.lineAt(position);
  let marked = false;
  cm.forEachDiagnostic(state, (_, from, to) => (marked ||= from <= line.to && to >= line.from));
  return marked;
}

/** Those for the mistakes on one line. Each does nothing once the text has changed. */
async function fixesAt(state, position) {
  const found = !state.readOnly && isMarked(state, position) && (await ask("fixes", state, position));
  return (found ? found.fixes : []).map(({ title, start, end, text }) => ({
    label: title,
    apply(view) {
      if (!view.state.doc.eq(state.doc)) return;
      // Moving the cursor also closes the list of fixes.
      const changes = { from: found.at(start), to: found.at(end), insert: text };
      view.dispatch({ changes, selection: { anchor: changes.from + text.length }, userEvent: "input.complete" });
      view.focus();
    },
  }));
}

/** The fixes that Ctrl-. has found. They are shown once, in the list that completions use. */
let offered = null;

async function offerFixes(view) {
  const { state } = view;
  const options = await fixesAt(state, state.selection.main.head);
  if (!options.length) return toast("There is no quick fix for this line.");
  offered = { doc: state.doc, options };
  cm.startCompletion(view);
}

async function complete(context) {
  const fixes = offered;
  offered = null;
  if (fixes?.doc.eq(context.state.doc)) return { from: context.pos, options: fixes.options, filter: false };
  const typed = context.matchBefore(WORD).text;
  if (!typed && !context.explicit && !context.matchBefore(/['’]s $/)) return null;
  const found = await ask("complete", context.state, context.pos);
  if (!found) return null;
  const options = found.words.map(([label, detail], index) => ({ label, detail, boost: -index / found.words.length }));
  // Nothing is offered after a whole word, as the list would only be in the way.
  const isWhole = (text) => !context.explicit && options.some(({ label }) => label === text);
  if (isWhole(typed)) return null;
  return { from: found.at(found.start), options, validFor: (text) => text.match(WORD)[0] === text && !isWhole(text) };
}

async function explain(view, position) {
  const { state } = view;
  const [found, fixes] = await Promise.all([ask("hover", state, position), fixesAt(state, position)]);
  if (!view.state.doc.eq(state.doc) || (!found && !fixes.length)) return null;
  const dom = html(
    "div",
    { class: "assist" },
    found && html("strong", {}, found.title),
    found?.notes.map((note) => html("div", {}, note)),
    found?.code ? html("pre", {}, found.code) : null,
    found?.origin ? html("div", {}, html("small", {}, `${found.origin}. Ctrl-click or F12 goes there.`)) : null,
    html("div", {}, fixes.map((fix) => button(fix.label, () => fix.apply(view)))),
  );
  const word = state.wordAt(position) ?? { from: position, to: position };
  return { pos: word.from, end: word.to, create: () => ({ dom }) };
}

async function goToDefinition({ state }, position) {
  const place = await ask("definition", state, position);
  if (place) showLine(place);
  else toast("No line declares this.");
}

export const assistance = [
  // Nothing is selected until an arrow key selects it, so Enter never takes a word that was not chosen.
  cm.autocompletion({ override: [complete], icons: false, selectOnOpen: false }),
  cm.hoverTooltip(explain, { hideOnChange: true }),
  cm.keymap.of([
    { key: "F12", run: (view) => Boolean(goToDefinition(view, view.state.selection.main.head)) },
    { key: "Mod-.", run: (view) => Boolean(offerFixes(view)) },
  ]),
  cm.EditorView.domEventHandlers({
    mousedown(event, view) {
      const position = (event.ctrlKey || event.metaKey) && event.button === 0 ? view.posAtCoords(event) : null;
      return position !== null && Boolean(goToDefinition(view, position));
    },
  }),
];
