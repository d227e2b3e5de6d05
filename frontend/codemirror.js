// The parts of CodeMirror that the page uses. build.js bundles them into one module.
export {
  acceptCompletion,
  autocompletion,
  moveCompletionSelection,
  selectedCompletionIndex,
  startCompletion,
} from "@codemirror/autocomplete";
export { defaultKeymap, history, historyKeymap, indentWithTab, insertNewline, insertTab, isolateHistory } from "@codemirror/commands";
export { StreamLanguage, indentService, indentUnit, syntaxHighlighting } from "@codemirror/language";
export { forEachDiagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
export { diff } from "@codemirror/merge";
export { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
export { ChangeSet, EditorState, StateEffect, StateField, Text, Transaction } from "@codemirror/state";
export {
  Decoration,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  hoverTooltip,
  keymap,
  lineNumbers,
} from "@codemirror/view";
export { classHighlighter, highlightCode } from "@lezer/highlight";
