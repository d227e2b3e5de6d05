// Draws a table from its parts, for the sandbox and for a seat's page. Nothing that this imports talks to a server.

// First, as the others look for its elements when they load.
import "./frame.js";
import "./presses.js";
import { drawBoards } from "./board.js";
import { drawBrief } from "./brief.js";
import { drawCopies, showCopies } from "./copies.js";
import { drawLog } from "./log.js";
import { drawDice, drawPanels } from "./panels.js";
import { drawPrompt } from "./prompt.js";
import { heldStill } from "./stills.js";
import { drawMap } from "./tiles.js";
import { keepTip } from "./tips.js";

export function drawFelt(table) {
  const still = heldStill(table, () => drawFelt(table));
  drawBrief(table);
  drawBoards(table);
  drawMap(table);
  drawPanels(still ? { ...table, panels: still.panels, choosing: [] } : table);
  drawDice(table);
  drawCopies(table, still);
  drawPrompt(table);
  drawLog(table);
  showCopies();
  keepTip();
}
