// Draws a table from its parts, for the sandbox and for a seat's page. Nothing that this imports talks to a server.

// First, as the others look for its elements when they load.
import "./frame.js";
import { drawBoards } from "./board.js";
import { drawLog } from "./log.js";
import { drawDice, drawHand, drawPanels, keepHandVisible } from "./panels.js";
import { drawPrompt } from "./prompt.js";
import { drawMap } from "./tiles.js";

export function drawFelt(table) {
  drawBoards(table);
  drawMap(table);
  drawPanels(table);
  drawDice(table);
  drawHand(table);
  drawPrompt(table);
  keepHandVisible();
  drawLog(table);
}
