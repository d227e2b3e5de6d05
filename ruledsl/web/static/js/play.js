// Sends what people do at the table, and asks for the moves of bots and dice at a pace that can be followed.

import { byId } from "./dom.js";
import { attempt, on, state } from "./server.js";
import { isHeld } from "./stills.js";

const PACES = {
  steady: { delay: 550, steps: 1 },
  instant: { delay: 0, steps: 100_000 },
};
const CATCHING_UP = { delay: 0, steps: 1 };
const RETRY = 2000;

let timer;
let stepping = false;

export const play = (action, terms = {}) => attempt("play", { do: action, ...terms });

/** The version ties the choice to the position on the screen, so a double click cannot choose twice. */
export const choose = (option) => play("choose", { option, version: state.tableVersion });

export const isPaused = () => !(byId("pace").value in PACES);

export async function step(steps = 1) {
  if (stepping) return;
  stepping = true;
  const answered = await attempt("step", { steps });
  stepping = false;
  schedule(answered ? 0 : RETRY);
}

function schedule(least = 0) {
  clearTimeout(timer);
  const pace = state.table?.prompt.kind === "busy" ? CATCHING_UP : PACES[byId("pace").value];
  const due = () => (pace === PACES.steady && isHeld() ? schedule() : step(pace.steps));
  if (state.table?.running && pace) timer = setTimeout(due, Math.max(least, pace.delay));
}

byId("pace").value = localStorage.getItem("ruledsl pace") ?? "steady";
byId("pace").addEventListener("change", ({ target }) => {
  localStorage.setItem("ruledsl pace", target.value);
  schedule();
});
on("table", () => schedule());
