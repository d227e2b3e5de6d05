// Draws the boards as SVG. One space is UNIT across.

import { arranged } from "./arranging.js";
import { byId, capital, changed, fill, html, svg, titled } from "./dom.js";
import { corner, edge, route } from "./links.js";
import { colour, dashes, fitted, inkOn, lineColour, seatColour } from "./looks.js";
import { placePieces } from "./pieces.js";
import { swatch, tile } from "./spaces.js";

const UNIT = 100;
const GROUND = "#cdbb94";
const TITLE = 40;
const LARGEST = 150;
/** Pixels across a space. A board that would be smaller scrolls. */
const SMALLEST = 26;

const layers = Object.fromEntries(["ground", "pieces"].map((name) => [name, svg("g", { class: name })]));
const canvas = svg("svg", { role: "img" }, layers.ground, layers.pieces);
const legend = html("figcaption");
/** By the key of each space and corner: where it is, how large a piece on it is, and whether its middle is taken. */
let spots = new Map();
byId("board").append(html("div", { class: "canvas" }, canvas), legend);

export function drawBoards({ boards, pieces }) {
  byId("board").hidden = !boards.length;
  if (!boards.length) return;
  if (changed(canvas, [boards, pieces.length])) {
    const headed = boards.length > 1;
    const headroom = (headed ? TITLE : 0) + (pieces.some((each) => each.stack) ? 16 : 0);
    const { width, height, placed } = arranged(boards.map((board) => measured(board, headroom)));
    const loose = boards.some((board) => board.shape === "network");
    byId("board").classList.toggle("detailed", headed || boards.some((board) => board.corners.length > 0 || board.links.some((link) => link.key)));
    canvas.setAttribute("viewBox", `-3 -3 ${width + 6} ${height + 6}`);
    byId("board").style.setProperty("--widest", `${(width * LARGEST) / UNIT}px`);
    byId("board").style.setProperty("--narrowest", `${(width * SMALLEST) / (loose || headed ? 1.6 * UNIT : UNIT)}px`);
    byId("board").style.setProperty("--shape", width / height);
    spots = new Map();
    fill(layers.ground, placed.map((box) => drawn(box, headed)));
    fill(legend, boards.filter((board) => (board.seat ?? 1) === 1).map(legendEntries));
  }
  placePieces(layers.pieces, pieces, spots);
  canvas.setAttribute("aria-label", boards.map((board) => description(board, pieces)).join(". "));
}

/** The box that a board needs, and the centre of each space and corner within it. */
function measured(board, headroom) {
  // Links may have to run between the rows of a track.
  const row = board.road.length > 0 && board.links.length > 0 ? 1.1 * UNIT : UNIT;
  const margin = board.corners.length ? 112 : board.shape === "network" ? 82 : 66;
  const [xs, ys] = [board.spaces.map((space) => space.x * UNIT), board.spaces.map((space) => space.y * row)];
  const [x, y] = [Math.min(...xs) - margin, Math.min(...ys) - margin - headroom];
  const centres = [...board.spaces, ...board.corners].map((space) => [space.key, space.x * UNIT - x, space.y * row - y]);
  return { board, centres, seat: board.seat, width: Math.max(...xs) + margin - x, height: Math.max(...ys) + margin - y };
}

function drawn({ board, centres, left, top, width, height }, headed) {
  const size = board.shape === "network" ? 1.3 : 1;
  for (const [key, x, y] of centres) spots.set(key, { x: left + x, y: top + y, size });
  for (const { key } of board.corners) spots.get(key).size = 0.6;
  // Where play is on the corners and edges, a piece on a space stands aside from what the space says.
  const cornered = board.corners.length > 0;
  const tiles = board.spaces.map((space) => tile(board, space, spots.get(space.key), board.stood_on && !cornered));
  board.spaces.forEach(({ key }, index) => (spots.get(key).taken = cornered || Boolean(tiles[index].symbol)));
  const [faces, markings] = ["face", "markings"].map((part) => tiles.map((each) => each[part]));
  const links = board.links.map((link) => (link.key ? route : board.shape === "network" ? roadLink : arcLink)(board, link, spots));
  const paint = colour(board.colour, GROUND);
  const centre = { x: left + width / 2, y: top + height / 2 };
  return [
    svg("rect", { class: "land", x: left, y: top, width, height, rx: 26, fill: paint, style: board.seat ? { stroke: seatColour(board.seat), "stroke-width": 6 } : {} }),
    headed && fitted(capital(board.title), 30, width - 30, { x: centre.x, y: top + 30, fill: inkOn(paint) }),
    road(board, spots),
    // A link over a track runs under the names and symbols that it crosses.
    board.shape === "network" ? [links, faces] : [faces, links],
    markings,
    board.edges.map((link) => edge(board, link, spots, centre)),
    board.corners.map((space) => corner(board, space, spots.get(space.key))),
  ];
}

function description(board, pieces) {
  const names = new Map([...board.spaces, ...board.corners].map((space) => [space.key, space.name]));
  const placed = pieces.filter((piece) => names.has(piece.place));
  const whose = (piece) => (piece.seat && piece.kind !== "player" ? ` of player ${piece.seat}` : "");
  const owned = [...board.corners, ...board.edges, ...board.links].filter((each) => each.owner);
  return [
    board.seat ? capital(board.title) : `The ${board.name}`,
    ...placed.map((piece) => `${piece.name}${whose(piece)} on ${names.get(piece.place)}`),
    ...owned.map((each) => `player ${each.owner} has ${each.name}`),
  ].join(". ");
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
    svg("path", { class: "halo", d }),
    svg("path", { class: "line", d, "stroke-dasharray": dashes(kind) }),
    arrows.map((transform) => svg("path", { class: "head", d: ARROW, transform })),
    more,
  );
}

function legendEntries(board) {
  const sample = (index) => svg("svg", { viewBox: "0 -14 90 28" }, stroked(board, index, "M8 0H82", []));
  return [
    board.kinds.map((kind, index) => !kind.everywhere && html("span", { title: titled(kind.name, kind.text) }, swatch(board, index), kind.name)),
    board.link_kinds.map((kind, index) => html("span", { title: titled(kind.name, kind.text) }, sample(index), kind.name)),
  ];
}
