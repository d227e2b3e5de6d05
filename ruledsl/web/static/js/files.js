// The Rules pane: a tab for each file, the checker's mistakes, and jumping to a line.

import { button, byId, changed, counted, fileName, fill, html } from "./dom.js";
import * as editor from "./editor.js";
import { showPane } from "./panes.js";
import { attempt, on, state } from "./server.js";
import { select } from "./setup.js";
import * as typing from "./typing.js";

/** The full check is slower than compiling, so it waits until typing has stopped. */
const CHECK_DELAY = 400;

let mistakes = [];
let checking;

export const currentFile = () => state.rules?.files.find((file) => file.id === editor.shownFile());

export const isUnsaved = (file) => file.unsaved || typing.waitingText(file.id) !== undefined;

export function openFile(id) {
  const { files, selection } = state.rules;
  const wanted = [id, selection.variants.at(-1), selection.game];
  const file = wanted.map((each) => files.find((one) => one.id === each)).find(Boolean) ?? files[0];
  if (file) editor.show(file, typing.waitingText(file.id) ?? file.text);
  else editor.showNothing();
  // Mistakes are placed in the server's copy of the text, which may lag behind the editor's.
  if (typing.waitingText(file?.id) === undefined) editor.markMistakes(mistakes.filter((each) => each.file === file?.id));
  drawTabs();
  drawStatus(file);
}

export function showLine(place) {
  if (!state.rules.files.some((file) => file.id === place.file)) return;
  showPane("rules");
  openFile(place.file);
  editor.goTo(place);
}

/** A button that looks like a link, and leads to a line of the rules. */
export function lineLink(label, place) {
  const title = place.file && `${fileName(place.file)}, line ${place.line}`;
  return button(label, () => showLine(place), { class: "link", title });
}

function drawTabs() {
  const tabs = state.rules.files.map((file) => ({
    id: file.id,
    current: file.id === editor.shownFile(),
    marks: (isUnsaved(file) ? " •" : "") + (mistakes.some((each) => each.file === file.id) ? " !" : ""),
  }));
  if (!changed(byId("files"), tabs)) return;
  const tab = ({ id, current, marks }) =>
    button(fileName(id) + marks, () => openFile(id), { "aria-current": String(current), "data-focus": id, title: id });
  fill(byId("files"), tabs.map(tab));
}

function drawStatus(file) {
  const bundled = file?.id.startsWith("bundled:");
  const unsaved = Boolean(file && isUnsaved(file));
  const status = file?.read_only ? "Read only" : unsaved ? "Unsaved changes" : bundled ? "Bundled" : "Saved";
  if (changed(byId("file-status"), [status, Boolean(file)])) fill(byId("file-status"), file && status);
  byId("save").textContent = bundled ? "Save a copy" : "Save";
  byId("save").disabled = !file || Boolean(file.read_only) || !(unsaved || bundled);
  byId("discard").disabled = !unsaved;
  byId("new-variant").disabled = state.rules.recorded;

  const notice = state.rules.recorded
    ? ["These rules came with the record, and differ from your files.", button("Replay it on my files", () => select({}))]
    : file?.missing
      ? ["This file is no longer on disk. Its text is kept here, and Save writes it back."]
      : file?.changed_on_disk && ["This file has changed on disk since you began to edit it. Saving will ask what to keep."];
  byId("file-notice").hidden = !notice;
  if (changed(byId("file-notice"), notice && notice[0])) fill(byId("file-notice"), notice);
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

function showMistakes(found) {
  mistakes = found;
  drawMistakes();
  openFile(editor.shownFile());
}

async function check() {
  const answer = await attempt("check");
  if (answer?.checked === state.rulesVersion) showMistakes(answer.diagnostics);
}

let recovered = false;

on("rules", (rules) => {
  if (!recovered) typing.recover();
  recovered = true;
  showMistakes(rules.diagnostics);
  clearTimeout(checking);
  if (rules.playable) checking = setTimeout(check, CHECK_DELAY);
});

editor.onTyping((file, text) => {
  clearTimeout(checking);
  typing.typed(file, text);
  drawTabs();
  drawStatus(currentFile());
});

typing.onSettled(() => openFile(editor.shownFile()));
