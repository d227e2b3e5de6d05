// Gets typed text to the server. Until the server has it, the browser keeps it, even across a reload.

import { toast } from "./dialog.js";
import { combined } from "./differences.js";
import { fileName } from "./dom.js";
import { ask, otherText, withdraw } from "./questions.js";
import { RequestError, request, state } from "./server.js";
import { described, note } from "./texts.js";
import * as unsent from "./unsent.js";

const PAUSE = 20;
const RETRY = 1500;

/** By file: the `text`, the server's revision that it was typed `over`, and that revision's text as `base`. */
const waiting = new Map();
let timer;
let recovering;
let sending = null;
let settled = () => {};

export const onSettled = (listener) => (settled = listener);

export const waitingText = (file) => waiting.get(file)?.text;

export const waitingFiles = () => [...waiting.keys()];

function keep(entry) {
  waiting.set(entry.file, entry);
  entry.safe = unsent.store(entry);
}

/** Puts newer text in an entry's place, or with none, drops the entry. */
function replace(entry, newer) {
  waiting.delete(entry.file);
  if (newer) keep({ id: unsent.newId(), file: entry.file, ...newer });
  unsent.remove(entry);
  withdraw(entry);
}

export function typed(file, text) {
  const { revision: over, text: base } = described(file);
  keep(Object.assign(waiting.get(file) ?? { id: unsent.newId(), file, over, base }, { text }));
  clearTimeout(timer);
  timer = setTimeout(send, PAUSE);
}

export function forget(file) {
  if (waiting.has(file)) replace(waiting.get(file));
}

/** A file has a new id, as when a bundled one is first saved. */
export function move(old, file) {
  const entry = waiting.get(old);
  if (!entry || waiting.has(file)) return;
  waiting.delete(old);
  keep(Object.assign(entry, { file }));
}

async function deliver({ id, file, text, over, parcelled }) {
  const parcel = parcelled ? id : null;
  const answer = await request("edit", { folder: state.rules.folder, seen: state.rulesVersion, file, text, over, parcel });
  note(answer.described);
  return answer;
}

/** Delivers what windows that have closed, or that were on another port, could not. */
export async function recover() {
  clearTimeout(recovering);
  let later = false;
  try {
    for (const entry of await unsent.leftovers()) {
      if (entry.inHand || waiting.has(entry.file) || !(await adopt(entry))) later = true;
    }
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    later = error.lostTouch;
  }
  if (later) recovering = setTimeout(recover, RETRY);
}

/** False if it has to wait for this window's own text of that file. */
async function adopt(entry) {
  try {
    const { revision, described: now } = await deliver(entry);
    unsent.remove(entry);
    if (now?.unsaved && now.revision === revision) toast(`What you last typed in ${fileName(now.id)} is back.`);
  } catch (error) {
    if (!(error instanceof RequestError) || error.lostTouch) throw error;
    if (waiting.has(entry.file)) return false;
    keep(entry);
    send();
  }
  settled();
  return true;
}

/** Resolves to whether the server now has everything. */
export async function flush() {
  await send();
  const disputed = [...waiting.values()].find((entry) => entry.disputed);
  if (disputed) toast(`First say what to keep of ${fileName(disputed.file)}, below the rules.`);
  return !waiting.size;
}

function send() {
  clearTimeout(timer);
  sending ??= sendAll().finally(() => (sending = null));
  return sending;
}

async function sendAll() {
  const refused = new Set();
  const next = () => [...waiting.values()].find((entry) => !entry.disputed && !refused.has(entry));
  for (let entry = next(); entry; entry = next()) {
    const { text } = entry;
    try {
      const { revision } = await deliver(entry);
      if (waiting.get(entry.file) === entry) replace(entry, entry.text !== text && { text: entry.text, over: revision, base: text });
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (error.lostTouch) {
        parcel();
        timer = setTimeout(send, RETRY);
        return;
      }
      refused.add(entry);
      if (error.details.conflict === "window") reconcile(entry, error);
      else toast(error.message);
    } finally {
      settled();
    }
  }
}

function parcel() {
  for (const entry of [...waiting.values()].filter((each) => !each.parcelled)) {
    keep(Object.assign(entry, { parcelled: true }));
    if (!entry.safe) toast(`${fileName(entry.file)} is too large to take to another port. Keep this window open, or copy its text.`);
  }
}

/** Typing goes on meanwhile, and stays in this window. */
async function reconcile(entry, { message, details }) {
  entry.disputed = true;
  const both = () => (entry.base === undefined ? null : combined(entry.base, entry.text, details.text));
  const answers = { both: both() !== null && "Keep both changes", theirs: "Take the other window's", mine: "Keep this window's" };
  const answer = await ask(entry, message, answers, otherText("What the other window has", details.text));
  if (!answer) return;
  const text = { both: both(), mine: entry.text, theirs: details.text }[answer];
  if (text === null) return reconcile(entry, { message: "Both windows have now changed the same line.", details });
  replace(entry, answer !== "theirs" && { text, over: details.revision, base: details.text });
  settled();
  send();
}

addEventListener("pagehide", parcel);
addEventListener("focus", () => state.rules && recover());
addEventListener("beforeunload", (event) => {
  if ([...waiting.values()].some((entry) => !entry.safe)) event.preventDefault();
});
