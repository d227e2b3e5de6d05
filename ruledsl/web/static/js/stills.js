// Shows for a moment what play has cleared away at once: a whole trick, or the end of a round. A button shows it again.

import { button, byId, changed, fill } from "./dom.js";
import "./frame.js";

const KINDS = {
  laid: { label: "Last cards", milliseconds: 1800 },
  round: { label: "Last round", milliseconds: 3500 },
};

/** The kinds that are yet to be shown. The first is on the screen. Their panels always come from the present viewer's table. */
let queue = [];
let timer = null;
let last = null;
let redraw;

export const isHeld = () => queue.length > 0;

function show(kinds, { timed }) {
  queue = kinds;
  clearTimeout(timer);
  timer = timed && kinds.length > 0 ? setTimeout(next, KINDS[kinds[0]].milliseconds) : null;
}

function next() {
  show(queue.slice(1), { timed: true });
  redraw();
}

function toggle(kind) {
  show(queue[0] === kind ? [] : [kind], { timed: false });
  redraw();
}

/** Viewers hear different numbers of lines, so when the screen is passed, only the turn tells two stills apart. */
const isNew = (still, { viewer }) =>
  !last.stills.some((old) => old.kind === still.kind && old.turn === still.turn && (last.viewer !== viewer || old.heard === still.heard));

/** The still to draw in place of the table's own panels, if any. `again` draws the table when that changes. */
export function heldStill(table, again) {
  redraw = again;
  const onward = last?.title === table.title && table.turn >= last.turn;
  const news = onward ? table.stills.filter((still) => isNew(still, table)) : [];
  const offered = (kind) => table.stills.find((still) => still.kind === kind);
  if (news.length > 0) show(news.map((still) => still.kind), { timed: true });
  else if (!onward || !queue.every(offered)) show([], { timed: false });
  last = table;

  const still = offered(queue[0]);
  const recall = ({ kind }) => button(KINDS[kind].label, () => toggle(kind), { "aria-pressed": String(kind === still?.kind) });
  if (changed(byId("stills"), [table.stills.map(({ kind }) => kind), still?.kind])) {
    fill(byId("stills"), table.stills.map(recall));
    fill(byId("held"), still && [still.caption, button("Go on", next)]);
  }
  byId("panels").classList.toggle("still", Boolean(still));
  return still;
}

// Someone who answers the prompt has seen enough.
byId("prompt").addEventListener("click", ({ target }) => {
  if (!isHeld() || !target.closest(".option")) return;
  show([], { timed: false });
  redraw();
});
