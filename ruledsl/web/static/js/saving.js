// Saving and reverting. Whatever could lose text asks first.

import { askName, choose, toast } from "./dialog.js";
import { byId, fileName } from "./dom.js";
import { undoablyBackTo } from "./editor.js";
import { currentFile, currentId, isInUse, openFile, refresh } from "./files.js";
import { ask, otherText, withdraw } from "./questions.js";
import { attempt, report, request, state } from "./server.js";
import { described } from "./texts.js";
import { flush, forget } from "./typing.js";

const SAVING = "saving";

/** A file, by an id that stays good if the file is given another meanwhile. */
const held = (id) => ({ file: id, seen: state.rulesVersion });

async function save(which, terms = {}) {
  withdraw(SAVING);
  if (!(await flush())) return;
  const id = currentId(which);
  // What a copy needs beside it is known from the rules that use it.
  const copied = terms.name || id.startsWith("bundled:");
  if (copied && !isInUse(id) && described(id)?.has_home && !(await attempt("bring", which))) return;
  try {
    const { file } = await request("save", { ...which, ...terms });
    await (terms.name ? openFile(file) : refresh());
    toast(`Saved ${file}.`);
  } catch (error) {
    if (error.details?.conflict === "taken") await taken(which, error.message, terms.name);
    else if (error.details?.conflict === "disk") await settle(which, error);
    else report(error);
  }
}

async function taken(which, why, tried) {
  if (tried || (await ask(SAVING, `Not saved. ${why}`, { other: "Save under another name", "": "Not now" }))) await saveAs(which, why);
}

async function saveAs(which, why) {
  const suggestion = which.file.replace(/^bundled:/, "").replace(/(\.\w+)$/, "_2$1");
  const name = await askName("Save under another name", why, "File name", suggestion, "Save");
  if (name) await save(which, { name });
}

async function settle(which, { message, details }) {
  const answers = { theirs: "Drop my changes", mine: "Overwrite the file", both: "Keep both", later: "Not now" };
  const answer = await ask(SAVING, `Not saved: ${message}`, answers, otherText("What is on disk", details.text));
  if (answer === "theirs") await discard(which);
  if (answer === "mine") await save(which, { over: details.revision });
  if (answer === "both") await saveAs(which, "The file on disk stays as it is, and your text becomes another file.");
}

async function discard(which) {
  withdraw(SAVING);
  await flush();
  forget(currentId(which));
  await attempt("discard", which);
  await refresh();
}

async function revert({ id, missing, base }) {
  const which = held(id);
  const question = missing
    ? `${fileName(id)} is no longer on disk. Drop all of its lines for good?`
    : `Drop your unsaved changes to ${fileName(id)}?`;
  if (await choose("Revert", question, { yes: "Drop them" })) await undoablyBackTo(base, () => discard(which));
}

byId("save").addEventListener("click", () => save(held(currentFile().id)));
byId("discard").addEventListener("click", () => revert(currentFile()));
addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "s") {
    event.preventDefault();
    if (!document.querySelector("dialog")) byId("save").click();
  }
});
