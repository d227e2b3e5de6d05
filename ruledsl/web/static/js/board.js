// Draws the board as SVG. One space is UNIT across.

import { byId, changed, fill, html, svg } from "./dom.js";
import { colour, dashes, lineColour } from "./looks.js";
import { placePieces } from "./pieces.js";
import { swatch, tile } from "./spaces.js";

const UNIT = 100;
const GROUND = "#cdbb94";
const LARGEST = 150;
/** Pixels across a space. A board that would be smaller scrolls. */
const SMALLEST = 26;

const layers = Object.fromEntries(["ground", "pieces"].map((name) => [name, svg("g", { class: name })]));
const canvas = svg("svg", { role: "img" }, layers.ground, layers.pieces);
const legend = html("figcaption");
/** The spaces that have a symbol. */
let symbolSpaces = new Set();
byId("board").append(html("div", { class: "canvas" }, canvas), legend);

export function drawBoard({ board, pieces }) {
  byId("board").hidden = !board;
  if (!board) return;
  // Links may have to run between the rows of a track.
  const row = board.road.length > 0 && board.links.length > 0 ? 1.1 * UNIT : UNIT;
  const spots = new Map(board.spaces.map((space) => [space.key, { x: space.x * UNIT, y: space.y * row }]));
  if (changed(canvas, [board, pieces.length])) {
    const links = board.links.map((link) => (board.shape === "network" ? roadLink : arcLink)(board, link, spots));
    const tiles = board.spaces.map((space) => tile(board, space, spots.get(space.key), pieces.length > 0));
    const [faces, markings] = ["face", "markings"].map((part) => tiles.map((each) => each[part]));
    // A link over a track runs under the names and symbols that it crosses.
    const layered = board.shape === "network" ? [links, faces] : [faces, links];
    fill(layers.ground, ground(board, [...spots.values()], pieces), road(board, spots), layered, markings);
    fill(legend, legendEntries(board));
    symbolSpaces = new Set(board.spaces.filter((_, index) => tiles[index].symbol).map((space) => space.key));
  }
  placePieces(layers.pieces, pieces, spots, symbolSpaces, board.shape === "network" ? 1.3 : 1);
  canvas.setAttribute("aria-label", description(board, pieces));
}

function description(board, pieces) {
  const names = new Map(board.spaces.map((space) => [space.key, space.name]));
  const placed = pieces.filter((piece) => names.has(piece.place));
  const whose = (piece) => (piece.seat && piece.kind !== "player" ? ` of player ${piece.seat}` : "");
  return [`The ${board.name}`, ...placed.map((piece) => `${piece.name}${whose(piece)} on ${names.get(piece.place)}`)].join(". ");
}

function ground(board, spots, pieces) {
  const margin = board.shape === "network" ? 82 : 66;
  const [xs, ys] = ["x", "y"].map((axis) => spots.map((spot) => spot[axis]));
  const [x, y] = [Math.min(...xs) - margin, Math.min(...ys) - margin - (pieces.some((each) => each.stack) ? 16 : 0)];
  const [width, height] = [Math.max(...xs) + margin - x, Math.max(...ys) + margin - y];
  canvas.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
  byId("board").style.setProperty("--widest", `${(width * LARGEST) / UNIT}px`);
  byId("board").style.setProperty("--narrowest", `${(width * SMALLEST) / (board.shape === "network" ? 1.6 * UNIT : UNIT)}px`);
  byId("board").style.setProperty("--shape", width / height);
  return svg("rect", { class: "land", x, y, width, height, rx: 26, fill: colour(board.colour, GROUND) });
}

function road(board, spots) {
  const stretches = board.road.map((ends) => ends.map((end) => spots.get(end)));
  const path = stretches.map(([from, to]) => `M${from.x} ${from.y}L${to.x} ${to.y}`).join("");
  const chevron = ([from, to]) => svg("path", { class: "chevron", d: "M-2-7L3 0L-2 7", transform: along(from, to, 0.5) });
  return [svg("path", { class: "road", d: path }), stretches.map(chevron)];
}

/** A transform to a point between two spots, turned to face the second. */
function along(from, to, share) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  return `translate(${from.x + dx * share} ${from.y + dy * share}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`;
}

const linkColour = (board, index) => colour(board.link_kinds[index].colour, lineColour(index));

const ARROW = "M-12-12L12 0L-12 12L-7 0Z";

/** A network's link: a straight road, with an arrow if it has a direction. */
function roadLink(board, link, spots) {
  const [from, to] = [spots.get(link.from), spots.get(link.to)];
  const d = `M${from.x} ${from.y}L${to.x} ${to.y}`;
  return stroked(board, link.kind, d, link.both_ways ? [] : [along(from, to, 0.5)]);
}

/** A link over a track or grid, from a dot to an arrow. It keeps off the middle of its two spaces. */
function arcLink(board, link, spots) {
  const [from, to] = [spots.get(link.from), spots.get(link.to)];
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy) || 1;
  const alongRows = Math.abs(dx) > 1.5 * UNIT && Math.abs(dy) < (Math.abs(dx) > 3.5 * UNIT ? 1.2 : 0.2) * UNIT;
  let [start, end, first, last, d] = [];
  if (alongRows) {
    // Such a link would cover a run of spaces, so it goes along the gap between the rows.
    const gap = (dy ? (from.y + to.y) / 2 : from.y - 0.55 * UNIT) + (link.kind % 2 ? 5 : -5);
    const way = Math.sign(dx);
    [start, end] = [from, to].map((spot) => ({ x: spot.x + 28, y: spot.y + 24 * Math.sign(gap - spot.y) }));
    [first, last] = [start, end].map(({ x }) => ({ x, y: gap }));
    d = `M${at(start)}Q${at(first)} ${start.x + 26 * way} ${gap}H${end.x - 26 * way}Q${at(last)} ${at(end)}`;
  } else {
    const bow = Math.min(0.22, 45 / length);
    first = last = { x: from.x + dx / 2 + dy * bow, y: from.y + dy / 2 - dx * bow };
    [start, end] = [from, to].map((spot) => {
      const share = 30 / (Math.hypot(first.x - spot.x, first.y - spot.y) || 1);
      return { x: spot.x + (first.x - spot.x) * share, y: spot.y + (first.y - spot.y) * share };
    });
    d = `M${at(start)}Q${at(first)} ${at(end)}`;
  }
  const arrows = [along(last, end, 1), ...(link.both_ways ? [along(first, start, 1)] : [])];
  const dot = !link.both_ways && svg("circle", { class: "head", cx: start.x, cy: start.y, r: 9 });
  return stroked(board, link.kind, d, arrows, dot);
}

const at = ({ x, y }) => `${x} ${y}`;

function stroked(board, kind, d, arrows, ...more) {
  return svg(
    "g",
    { class: "way", color: linkColour(board, kind) },
    svg("title", {}, board.link_kinds[kind].name),
    svg("path", { class: "halo", d }),
    svg("path", { class: "line", d, "stroke-dasharray": dashes(kind) }),
    arrows.map((transform) => svg("path", { class: "head", d: ARROW, transform })),
    more,
  );
}

function legendEntries(board) {
  const sample = (index) => svg("svg", { viewBox: "0 -14 90 28" }, stroked(board, index, "M8 0H82", []));
  return [
    board.kinds.map((kind, index) => !kind.everywhere && html("span", {}, swatch(board, index), kind.name)),
    board.link_kinds.map((kind, index) => html("span", {}, sample(index), kind.name)),
  ];
}
