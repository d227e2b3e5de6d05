// CodeMirror, with one document and one undo history for each file.

import * as cm from "../vendor/codemirror.js";
import { differences } from "./differences.js";
import { byId } from "./dom.js";
import { rulesLanguage } from "./language.js";

const view = new cm.EditorView({ parent: byId("editor") });
const resting = new Map();
let shown = null;
let replacing = false;
let undoableRevision = null;
let typed = () => {};

export const onTyping = (listener) => (typed = listener);

export const shownFile = () => shown;

export const shownText = () => view.state.doc.toString();

/** Whether keys would go to the editor, now or as soon as this window is in front again. */
export const hasCaret = () => view.dom.contains(document.activeElement);

const setNotes = cm.StateEffect.define();

/** Words that stand below a line, and are no part of the text. */
const notes = cm.StateField.define({
  create: () => cm.Decoration.none,
  update: (old, change) => change.effects.find((each) => each.is(setNotes))?.value ?? old.map(change.changes),
  provide: (field) => cm.EditorView.decorations.from(field),
});

function takeCompletion(editor) {
  if (cm.selectedCompletionIndex(editor.state) === null) cm.moveCompletionSelection(true)(editor);
  return cm.acceptCompletion(editor);
}

/** In a spreadsheet, spaces and tabs are data. */
const sheetKeys = [
  { key: "Enter", run: cm.insertNewline },
  { key: "Tab", run: cm.insertTab },
];

function documentFor(file) {
  const isRules = /\.rules$/i.test(file.id);
  const extensions = [
    cm.lineNumbers(),
    cm.lintGutter(),
    cm.highlightActiveLine(),
    cm.highlightActiveLineGutter(),
    cm.highlightSelectionMatches(),
    cm.history(),
    cm.syntaxHighlighting(cm.classHighlighter),
    cm.EditorView.lineWrapping,
    cm.EditorState.readOnly.of(Boolean(file.read_only)),
    cm.EditorView.contentAttributes.of({ "aria-label": "Rules. To leave the editor, press Escape and then Tab." }),
    cm.keymap.of([
      ...(isRules ? [{ key: "Tab", run: takeCompletion }] : sheetKeys),
      cm.indentWithTab,
      ...cm.defaultKeymap,
      ...cm.historyKeymap,
      ...cm.searchKeymap,
      ...cm.lintKeymap,
    ]),
    cm.EditorView.updateListener.of((update) => {
      if (update.docChanged && !replacing) typed(shown, update.state.doc.toString());
    }),
    notes,
    isRules ? rulesLanguage : [],
  ];
  return cm.EditorState.create({ doc: file.text, extensions });
}

/** Shows a file, with `text` in place of whatever the editor had for it. */
export function show(file, text) {
  if (shown !== file.id) {
    resting.set(shown, view.state);
    shown = file.id;
    view.setState(resting.get(file.id) ?? documentFor({ ...file, text }));
    view.dispatch({ effects: cm.EditorView.scrollIntoView(view.state.selection.main.head, { y: "center" }) });
  }
  if (shownText() === text) return;
  // Only what differs, so that the cursor stays where it is. Undo takes back this window's typing, and no one else's.
  const annotations = [cm.Transaction.addToHistory.of(file.revision === undoableRevision), cm.isolateHistory.of("full")];
  replacing = true;
  view.dispatch({ changes: differences(shownText(), text), annotations });
  replacing = false;
}

/** If the shown file goes back to this revision during `work`, that is this window's doing and can be undone. */
export async function undoablyBackTo(revision, work) {
  undoableRevision = revision;
  await work().finally(() => (undoableRevision = null));
}

/** The cursor and the undo history go with a file to its new id. */
export function move(old, id) {
  if (shown === old) shown = id;
  else if (resting.has(old)) resting.set(id, resting.get(old));
  resting.delete(old);
}

function insert(from, lead, text) {
  const [start, end] = [from + lead.length, from + lead.length + text.length];
  view.dispatch({
    changes: { from, insert: lead + text },
    selection: { anchor: end },
    effects: cm.EditorView.scrollIntoView(start, { y: "start", yMargin: 80 }),
    annotations: cm.isolateHistory.of("full"),
  });
  if (matchMedia("(pointer: fine)").matches) view.focus();
}

/** Adds lines at the end, after an empty one. */
export function append(text) {
  const ends = shownText().slice(-2).match(/\n*$/)[0].length;
  insert(view.state.doc.length, "\n".repeat(2 - ends), text);
}

export const insertBelow = (line, text) => insert(view.state.doc.line(line).to, "\n", text.trimEnd());

export function showNothing() {
  show({ id: "", read_only: true }, "");
}

/** The server counts characters, and the editor counts UTF-16 units. */
function range({ line, column = 1, end = 1 }) {
  const { from, to, text } = view.state.doc.line(Math.max(1, Math.min(line, view.state.doc.lines)));
  const offset = (at) => from + [...text].slice(0, at - 1).join("").length;
  return end > column ? { from: offset(column), to: offset(end) } : { from: column > 1 ? offset(column) : from, to };
}

export function markMistakes(mistakes) {
  const marks = mistakes.map((mistake) => ({
    ...range(mistake),
    severity: mistake.severity,
    message: [mistake.message, mistake.hint].filter(Boolean).join("\n"),
  }));
  view.dispatch(cm.setDiagnostics(view.state, marks));
}

export function markNotes(noted) {
  const mark = ({ line, text }) => cm.Decoration.line({ attributes: { "data-note": text } }).range(range({ line }).from);
  view.dispatch({ effects: setNotes.of(cm.Decoration.set(noted.map(mark), true)) });
}

export function goTo(place) {
  const { from } = range(place);
  view.dispatch({ selection: { anchor: from }, effects: cm.EditorView.scrollIntoView(from, { y: "center" }) });
  view.focus();
}
