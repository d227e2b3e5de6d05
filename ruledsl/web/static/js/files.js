// The Rules pane: a tab for each file, the checker's mistakes, and jumping to a line.
// The editor never leaves a file while the caret is in it, whatever another window or program does.

import { button, byId, changed, counted, fileName, fill, html } from "./dom.js";
import * as editor from "./editor.js";
import { showPane } from "./panes.js";
import { attempt, on, state } from "./server.js";
import { select } from "./setup.js";
import * as texts from "./texts.js";
import * as typing from "./typing.js";

/** The full check is slower than compiling, so it waits until typing has stopped. */
const CHECK_DELAY = 400;

let mistakes = [];
let checking;

export const currentFile = () => texts.described(editor.shownFile());

export const isInUse = (id) => state.rules.files.some((file) => file.id === id);

export const isUnsaved = (id) => state.rules.unsaved.includes(id) || typing.waitingText(id) !== undefined;

/** The id now of a file that had another at the version that was `seen`. */
export const currentId = ({ file, seen }) => state.rules.moves.reduce((id, [last, old, now]) => (last >= seen && id === old ? now : id), file);

function mainFile() {
  const { files, selection } = state.rules;
  return [selection.variants.at(-1), selection.game].find(isInUse) ?? files[0]?.id;
}

function show(id) {
  const file = texts.described(id);
  if (file) editor.show(file, typing.waitingText(id) ?? file.text);
  else editor.showNothing();
  // Lines are counted in the server's copy of the text, which may lag behind the editor's.
  if (typing.waitingText(id) === undefined) {
    const here = (each) => each.file === id;
    const note = ({ line, value }) => ({ line, text: `Set-up has this at ${value}, so that is played. Change the value here to take it back.` });
    editor.markMistakes(mistakes.filter(here));
    editor.markNotes(state.rules.overrides.filter(here).map(note));
  }
  drawTabs();
  drawStatus(file);
}

/** Asks about a file that the rules do not use. False if nothing is left of it. */
async function fetchFile(id) {
  const answer = await attempt("file", { file: id, seen: state.rulesVersion });
  texts.note(answer?.described);
  return answer?.described !== null;
}

export async function openFile(id) {
  if (isInUse(id) || ((await fetchFile(id)) && texts.described(id))) show(id);
}

/** Brings the shown file up to date. */
export async function refresh() {
  const id = editor.shownFile();
  const gone = !isInUse(id) && !(await fetchFile(id));
  if (id === editor.shownFile()) show(gone && !editor.hasCaret() && !isUnsaved(id) ? mainFile() : id);
}

export function showLine(place) {
  if (!isInUse(place.file)) return;
  showPane("rules");
  show(place.file);
  editor.goTo(place);
}

/** A button that looks like a link, and leads to a line of the rules. */
export function lineLink(label, place) {
  const title = place.file && `${fileName(place.file)}, line ${place.line}`;
  return button(label, () => showLine(place), { class: "link", title });
}

/** The files of the rules, and then any other that has unsaved text, is a spare copy or is being shown. */
function drawTabs() {
  const { files, aside } = state.rules;
  const ids = new Set([...[...files, ...aside].map((file) => file.id), ...typing.waitingFiles(), editor.shownFile()]);
  const tabs = [...ids].filter(Boolean).map((id) => ({
    id,
    used: isInUse(id),
    current: id === editor.shownFile(),
    marks: (isUnsaved(id) ? " •" : "") + (mistakes.some((each) => each.file === id) ? " !" : ""),
  }));
  byId("unsaved-mark").hidden = ![...ids].some(isUnsaved);
  if (!changed(byId("files"), tabs)) return;
  const tab = ({ id, used, current, marks }) =>
    button(fileName(id) + marks, () => openFile(id), {
      "aria-current": String(current),
      "data-focus": id,
      class: !used && "aside",
      title: used ? id : `${id}, which is not on the table`,
    });
  fill(byId("files"), tabs.map(tab));
}

function noticeFor(file) {
  if (file && !isInUse(file.id)) {
    const name = fileName(file.id);
    if (!file.has_home) return [`${name} is in the folder, but the rules on the table do not name it. To use it, name it in place of the original.`];
    const bring = () => attempt("bring", { file: editor.shownFile(), seen: state.rulesVersion });
    return [`You are editing ${name}, which is not among the rules on the table.`, button("Put it on the table", bring)];
  }
  if (state.rules.recorded) {
    return ["These rules came with the record, and differ from your files.", button("Replay it on my files", () => select({}))];
  }
  if (file?.missing) return ["This file is no longer on disk. Its text is kept here, and Save writes it back."];
  return file?.changed_on_disk && ["This file has changed on disk since you began to edit it. Saving will ask what to keep."];
}

function drawStatus(file) {
  const bundled = file?.id.startsWith("bundled:");
  const unsaved = Boolean(file && isUnsaved(file.id));
  const status = file?.read_only ? "Read only" : unsaved ? "Unsaved changes" : bundled ? "Bundled" : "Saved";
  if (changed(byId("file-status"), [status, Boolean(file)])) fill(byId("file-status"), file && status);
  byId("save").textContent = bundled ? "Save a copy" : "Save";
  byId("save").disabled = !file || Boolean(file.read_only) || !(unsaved || bundled);
  byId("discard").disabled = !unsaved;
  byId("new-variant").disabled = state.rules.recorded;

  const notice = noticeFor(file);
  byId("file-notice").hidden = !notice;
  if (changed(byId("file-notice"), notice && notice[0])) fill(byId("file-notice"), notice && [html("span", {}, notice[0]), notice[1]]);
}

function drawMistakes() {
  const { problem } = state.rules;
  const count = mistakes.length + Boolean(problem);
  const mild = !problem && mistakes.every((each) => each.severity !== "error");
  Object.assign(byId("mistake-count"), { hidden: !count, textContent: count, title: counted(count, mild ? "warning" : "mistake") });
  byId("mistake-count").classList.toggle("mild", mild);
  if (!changed(byId("problems"), [problem, mistakes])) return;
  const where = (place) => (state.rules.files.length > 1 ? `${fileName(place.file ?? "")} ` : "") + `line ${place.line}`;
  const item = (mistake) =>
    html(
      "li",
      { class: mistake.severity },
      lineLink(`${mistake.severity === "error" ? "Error" : "Warning"}, ${where(mistake)}`, mistake),
      `: ${mistake.message}. `,
      html("span", { class: "hint" }, mistake.hint),
      mistake.related.map((other) => html("div", {}, lineLink(where(other), other), `: ${other.note}`)),
    );
  fill(byId("problems"), problem && html("li", { class: "error" }, `Error: ${problem}`), mistakes.map(item));
}

function showMistakes(found, id = editor.shownFile()) {
  mistakes = found;
  drawMistakes();
  show(id);
}

async function check() {
  const answer = await attempt("check");
  if (answer?.checked === state.rulesVersion) showMistakes(answer.diagnostics);
}

/** The version, the game and the files of the rules that were last drawn. */
let before = null;

/** A file that the rules have stopped using gives way to their main file, unless someone may be typing in it. */
function fileToShow(rules) {
  const id = editor.shownFile();
  if (isInUse(id)) return id;
  if (!before || !currentFile() || currentFile().read_only) return mainFile();
  const dropped = before.game !== rules.selection.game || before.files.some((file) => currentId({ file, seen: before.version }) === id);
  return dropped && !editor.hasCaret() ? mainFile() : id;
}

on("rules", (rules) => {
  for (const [, old, id] of rules.moves.filter(([last]) => before && last >= before.version)) {
    for (const holder of [texts, typing, editor]) holder.move(old, id);
  }
  for (const file of rules.files) texts.note({ ...file, has_home: true, version: state.rulesVersion });
  showMistakes(rules.diagnostics, fileToShow(rules));
  if (currentFile() && !isInUse(editor.shownFile())) refresh();
  if (!before) typing.recover();
  before = { version: state.rulesVersion, game: rules.selection.game, files: rules.files.map((file) => file.id) };
  clearTimeout(checking);
  if (rules.playable) checking = setTimeout(check, CHECK_DELAY);
});

editor.onTyping((file, text) => {
  clearTimeout(checking);
  typing.typed(file, text);
  drawTabs();
  drawStatus(currentFile());
});

typing.onSettled(() => show(editor.shownFile()));
