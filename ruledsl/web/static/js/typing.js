// Gets typed text to the server. Until the server has it, the browser keeps it, even across a reload.

import { choose, toast } from "./dialog.js";
import { RequestError, request, state } from "./server.js";

const PAUSE = 20;
const RETRY = 1500;

/** By file: the text, and `over`, the server's revision that it was typed over. */
const waiting = new Map();
let timer;
let sending = null;
let settled = () => {};

export const onSettled = (listener) => (settled = listener);

export const waitingText = (file) => waiting.get(file)?.text;

const keyFor = (file) => `ruledsl unsent ${state.rules.folder}\n${file}`;

function keep(file, entry) {
  if (entry) waiting.set(file, entry);
  else waiting.delete(file);
  try {
    if (entry) localStorage.setItem(keyFor(file), JSON.stringify(entry));
    else localStorage.removeItem(keyFor(file));
  } catch {
    // Storage is full. The text is still sent, and the page asks before it closes.
  }
}

export function typed(file, text) {
  const over = waiting.get(file)?.over ?? state.rules.files.find((each) => each.id === file).revision;
  keep(file, { text, over });
  clearTimeout(timer);
  timer = setTimeout(flush, PAUSE);
}

export const forget = (file) => keep(file, null);

/** Picks up what an earlier page could not deliver. */
export function recover() {
  for (const key of Object.keys(localStorage).filter((each) => each.startsWith(keyFor("")))) {
    waiting.set(key.slice(keyFor("").length), JSON.parse(localStorage.getItem(key)));
  }
  flush();
}

/** Resolves to whether the server now has everything. */
export function flush() {
  clearTimeout(timer);
  sending ??= sendAll().finally(() => (sending = null));
  return sending;
}

async function sendAll() {
  while (waiting.size) {
    const [[file, entry]] = waiting;
    try {
      const { revision } = await request("edit", { folder: state.rules.folder, file, ...entry });
      keep(file, waiting.get(file) === entry ? null : waiting.has(file) && { ...waiting.get(file), over: revision });
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (error.details.conflict === "window" && (await reconcile(file, error))) continue;
      if (error.lostTouch) timer = setTimeout(flush, RETRY);
      else toast(error.message);
      return false;
    } finally {
      settled();
    }
  }
  return true;
}

async function reconcile(file, refusal) {
  const answers = { theirs: "Take the other window's", mine: "Keep this window's" };
  const answer = await choose("Edited in two windows", refusal.message, answers);
  if (answer) keep(file, answer === "mine" && { ...waiting.get(file), over: refusal.details.revision });
  return Boolean(answer);
}

addEventListener("beforeunload", (event) => {
  if ([...waiting].some(([file, entry]) => localStorage.getItem(keyFor(file)) !== JSON.stringify(entry))) {
    event.preventDefault();
  }
});
