// The controls that go back and forth through the game.

import { button, byId, changed, counted, fileName, fill, html } from "./dom.js";
import { showLine } from "./files.js";
import { page } from "./frame.js";
import { play } from "./play.js";
import { state } from "./server.js";

const slider = byId("position");
let wanted = null;

/** While the slider is dragged, only the latest position is asked for. */
async function goTo(position) {
  const idle = wanted === null;
  wanted = position;
  for (let asked = null; idle && asked !== wanted; ) {
    asked = wanted;
    await play("go", { position: asked });
  }
  if (idle) {
    wanted = null;
    slider.value = state.table.position;
  }
}

export function drawHistory(table) {
  const { position, length, lines, branches } = table;
  slider.max = length;
  if (wanted === null) slider.value = position;
  byId("move").textContent = `Move ${position} of ${length}`;
  // Not `disabled`, which would drop the keyboard's focus at either end.
  for (const id of ["undo", "back"]) byId(id).setAttribute("aria-disabled", position === 0);
  byId("forward").setAttribute("aria-disabled", position === length || table.parted);
  byId("force").checked = table.forcing;
  byId("reveal").checked = table.reveal;
  byId("reveal").parentElement.hidden = !table.has_secrets;
  byId("lines").hidden = !lines.length;
  if (changed(byId("lines"), [lines, branches])) {
    const parting = ({ position: at, move }) => `At move ${at + 1}, ${move}`;
    const other = (moves, index) => html("option", { value: index }, `${parting(branches[index])} (${counted(moves, "move")} in all)`);
    fill(byId("lines"), html("option", { value: "" }, counted(lines.length, "other line")), lines.map(other));
  }
}

Object.assign(page, {
  openLine: (event) => showLine(event),
  lineTitle: (event) => `${event.rule}: ${fileName(event.file ?? "")}, line ${event.line}`,
  besideLine: ({ position }) =>
    position !== null && button("↩", () => goTo(position), { class: "rewind", tabindex: -1, "aria-label": "Go back to here", title: "Go back to here" }),
  earlierLines: ": step back to read them.",
});

async function flip(action, box) {
  if (!(await play(action, { on: box.checked }))) drawHistory(state.table);
}

slider.addEventListener("input", () => goTo(Number(slider.value)));
byId("undo").addEventListener("click", () => play("undo"));
byId("back").addEventListener("click", () => goTo((wanted ?? state.table.position) - 1));
byId("forward").addEventListener("click", () => goTo((wanted ?? state.table.position) + 1));
byId("force").addEventListener("change", ({ target }) => flip("force", target));
byId("reveal").addEventListener("change", ({ target }) => flip("reveal", target));
byId("lines").addEventListener("change", ({ target }) => {
  if (target.value !== "") play("line", { line: Number(target.value) });
  target.value = "";
});
