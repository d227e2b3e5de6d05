// Saving, reverting and starting a game or a variant. Whatever could lose text asks first.

import { askName, choose, toast } from "./dialog.js";
import { byId, fileName, html } from "./dom.js";
import { goTo } from "./editor.js";
import { currentFile, openFile, showLine } from "./files.js";
import { attempt, report, request } from "./server.js";
import { flush, forget } from "./typing.js";

async function save(file, terms = {}) {
  if (!(await flush())) return;
  try {
    const saved = await request("save", { file, ...terms });
    openFile(saved.file);
    toast(`Saved ${saved.file}.`);
  } catch (error) {
    if (error.details?.conflict === "taken") await saveAs(file, error.message);
    else if (error.details?.conflict === "disk") await settle(file, error);
    else report(error);
  }
}

async function saveAs(file, why) {
  const suggestion = file.replace(/^bundled:/, "").replace(/(\.\w+)$/, "_2$1");
  const name = await askName("Save under another name", why, "File name", suggestion, "Save");
  if (name) await save(file, { name });
}

async function settle(file, { message, details }) {
  const answers = { theirs: "Drop my changes", mine: "Overwrite the file", both: "Keep both" };
  const theirs = html("details", {}, html("summary", {}, "What is on disk"), html("pre", {}, details.text));
  const answer = await choose("The file has changed", message, answers, theirs);
  if (answer === "theirs") await attempt("discard", { file });
  if (answer === "mine") await save(file, { over: details.revision });
  if (answer === "both") await saveAs(file, "The file on disk stays as it is.");
}

async function revert(file) {
  const question = currentFile().missing
    ? `${fileName(file)} is no longer on disk. Drop all of its lines for good?`
    : `Drop your unsaved changes to ${fileName(file)}?`;
  if (await choose("Revert", question, { yes: "Drop them" })) {
    await flush();
    forget(file);
    await attempt("discard", { file });
  }
}

async function newVariant() {
  const message = "It builds on the game and the ticked variants, and is saved in a file of its own.";
  const title = await askName("New variant", message, "Name", "", "Create");
  const made = title && (await flush()) && (await attempt("variant", { title }));
  if (made) {
    openFile(made.file);
    goTo({ line: Infinity });
  }
}

async function newGame() {
  const message = "It starts as a small race that works, in a file of its own in this folder.";
  const title = await askName("New game file", message, "Name", "", "Create");
  const made = title && (await flush()) && (await attempt("game", { title }));
  if (made) showLine({ file: made.file, line: 1 });
}

byId("new-file").addEventListener("click", newGame);
byId("save").addEventListener("click", () => save(currentFile().id));
byId("discard").addEventListener("click", () => revert(currentFile().id));
byId("new-variant").addEventListener("click", newVariant);
addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "s") {
    event.preventDefault();
    if (!document.querySelector("dialog")) byId("save").click();
  }
});
