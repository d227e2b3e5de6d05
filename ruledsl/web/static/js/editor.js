// CodeMirror, with one document and one undo history for each file.

import * as cm from "../vendor/codemirror.js";
import { byId } from "./dom.js";
import { rulesLanguage } from "./language.js";

const view = new cm.EditorView({ parent: byId("editor") });
const resting = new Map();
let shown = null;
let replacing = false;
let typed = () => {};

export const onTyping = (listener) => (typed = listener);

export const shownFile = () => shown;

function documentFor(file) {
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
      { key: "Tab", run: cm.acceptCompletion },
      cm.indentWithTab,
      ...cm.defaultKeymap,
      ...cm.historyKeymap,
      ...cm.searchKeymap,
      ...cm.lintKeymap,
    ]),
    cm.EditorView.updateListener.of((update) => {
      if (update.docChanged && !replacing) typed(file.id, update.state.doc.toString());
    }),
    /\.rules$/i.test(file.id) ? rulesLanguage : [],
  ];
  return cm.EditorState.create({ doc: file.text, extensions });
}

/** Shows a file, with `text` in place of whatever the editor had for it. */
export function show(file, text) {
  if (shown !== file.id) {
    resting.set(shown, view.state);
    shown = file.id;
    view.setState(resting.get(file.id) ?? documentFor({ ...file, text }));
  }
  const old = view.state.doc.toString();
  if (old === text) return;
  // Only the part that differs, so that the cursor and the scroll stay where they are.
  const shorter = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === text[start]) start += 1;
  while (end < shorter - start && old.at(-1 - end) === text.at(-1 - end)) end += 1;
  replacing = true;
  view.dispatch({ changes: { from: start, to: old.length - end, insert: text.slice(start, text.length - end) } });
  replacing = false;
}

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

export function goTo(place) {
  const { from } = range(place);
  view.dispatch({ selection: { anchor: from }, effects: cm.EditorView.scrollIntoView(from, { y: "center" }) });
  view.focus();
}
