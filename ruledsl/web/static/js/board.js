// Draws the board as SVG. One space is UNIT across.

import { byId, changed, fill, html, svg } from "./dom.js";
import { colour, dashes, fitted, hexagon, inkOn, lineColour, seatColour, seatShape, tint } from "./looks.js";
import { placePieces } from "./pieces.js";

const UNIT = 100;
const GROUND = "#cdbb94";
const PLAIN = "#fbf6e9";
const LARGEST = 135;
/** Pixels across a space. A board that would be smaller scrolls. */
const SMALLEST = 26;

const layers = Object.fromEntries(["ground", "pieces"].map((name) => [name, svg("g", { class: name })]));
const canvas = svg("svg", { role: "img" }, layers.ground, layers.pieces);
const legend = html("figcaption");
byId("board").append(html("div", { class: "canvas" }, canvas), legend);

export function drawBoard({ board, pieces }) {
  byId("board").hidden = !board;
  if (!board) return;
  const spots = new Map(board.spaces.map((space) => [space.key, { x: space.x * UNIT, y: space.y * UNIT }]));
  if (changed(canvas, board)) {
    const links = board.links.map((link) => (board.shape === "network" ? route : leap)(board, link, spots));
    const tiles = board.spaces.map((space) => tile(board, space, spots.get(space.key)));
    const layered = board.shape === "network" ? [links, tiles] : [tiles, links];
    fill(layers.ground, ground(board, [...spots.values()], pieces), road(board, spots), layered);
    fill(legend, key(board));
  }
  placePieces(layers.pieces, pieces, spots, board.shape);
  canvas.setAttribute("aria-label", description(board, pieces));
}

function description(board, pieces) {
  const names = new Map(board.spaces.map((space) => [space.key, space.name]));
  const placed = pieces.filter((piece) => names.has(piece.place));
  const whose = (piece) => (piece.seat && piece.kind !== "player" ? ` of player ${piece.seat}` : "");
  return [`The ${board.name}`, ...placed.map((piece) => `${piece.name}${whose(piece)} on ${names.get(piece.place)}`)].join(". ");
}

function ground(board, spots, pieces) {
  const margin = board.shape === "network" ? 80 : 72;
  const [xs, ys] = ["x", "y"].map((axis) => spots.map((spot) => spot[axis]));
  const [x, y] = [Math.min(...xs) - margin, Math.min(...ys) - margin - (pieces.some((each) => each.stack) ? 14 : 0)];
  const [width, height] = [Math.max(...xs) + margin - x, Math.max(...ys) + margin - y];
  canvas.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
  byId("board").style.setProperty("--widest", `${(width * LARGEST) / UNIT}px`);
  byId("board").style.setProperty("--narrowest", `${(width * SMALLEST) / UNIT}px`);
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

const kindColour = (board, index) => colour(board.kinds[index].colour, tint(index));

const linkColour = (board, index) => colour(board.link_kinds[index].colour, lineColour(index));

function outline(shape) {
  if (shape === "hexgrid") return svg("path", { d: hexagon(55) });
  if (shape === "network") return svg("circle", { r: 50 });
  const half = shape === "grid" ? 47 : 43;
  return svg("rect", { x: -half, y: -half, width: 2 * half, height: 2 * half, rx: shape === "grid" ? 7 : 13 });
}

function tile(board, space, { x, y }) {
  const kinds = space.kinds.map((index) => board.kinds[index]);
  const looks = [space, ...kinds.toReversed(), ...space.facts.map((fact) => fact.value_look)];
  const automatic = kinds.length > 0 && tint(space.kinds.at(-1));
  const paint = colour(...looks.map((each) => each.colour), automatic, board.plain.colour, PLAIN);
  const symbol = [...looks, board.plain].find((each) => each.symbol)?.symbol;
  const owner = space.facts.find((fact) => fact.seat)?.seat;
  const facts = space.facts.filter((fact) => !fact.seat).map((fact) => brief(fact, symbol));
  const words = [kinds.map((kind) => kind.name).join(", "), facts.filter(Boolean).join(" · ")].filter(Boolean);
  const round = board.shape === "hexgrid" || board.shape === "network";
  const face = outline(board.shape);
  face.setAttribute("class", "face");
  face.setAttribute("fill", paint);
  const told = [space.name, ...kinds.map((kind) => kind.name), ...space.facts.map((f) => `${f.name} ${f.value}`.trim())];
  return svg(
    "g",
    { class: "space", transform: `translate(${x} ${y})`, "data-key": space.key, fill: inkOn(paint) },
    svg("title", {}, told.join(", ")),
    face,
    symbol && fitted(symbol, words.length > 1 ? 28 : 36, 60, { y: words.length > 1 ? -7 : words.length ? 0 : 5 }),
    fitted(space.name, 18, round ? 66 : 74, round ? { class: "name", y: -31 } : { class: "name corner", x: -37, y: -29 }),
    words.map((line, index) => {
      const lowest = symbol ? 30 : 4 + 9 * words.length - 9;
      return fitted(line, symbol ? 14 : 17, round ? 72 : 78, { y: lowest - (words.length - 1 - index) * (symbol ? 14 : 18) });
    }),
    owner && flag(owner),
  );
}

/** A fact in few letters. A word needs no name before it, and a number does. */
function brief(fact, symbol) {
  if (fact.value_look.symbol && fact.value_look.symbol !== symbol) return fact.value_look.symbol;
  return /^[-\d?]/.test(fact.value) || !fact.value ? `${fact.symbol ?? fact.name} ${fact.value}`.trim() : fact.value;
}

function flag(seat) {
  return svg(
    "g",
    { transform: "translate(30 -14) scale(0.5)" },
    svg("path", { class: "token", d: seatShape(seat), fill: seatColour(seat) }),
    svg("text", { "font-size": 32, fill: "#fff" }, String(seat)),
  );
}

const ARROW = "M-12-12L12 0L-12 12L-7 0Z";

/** A network's link: a straight road, with an arrow if it has a direction. */
function route(board, link, spots) {
  const [from, to] = [spots.get(link.from), spots.get(link.to)];
  const d = `M${from.x} ${from.y}L${to.x} ${to.y}`;
  return stroked(board, link.kind, d, link.both_ways ? [] : [along(from, to, 0.5)]);
}

/** A link over a track or grid: a curve, from a dot to an arrow. */
function leap(board, link, spots) {
  const [from, to] = [spots.get(link.from), spots.get(link.to)];
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const bow = Math.min(0.3, 55 / Math.hypot(dx, dy));
  const bend = { x: from.x + dx / 2 + dy * bow, y: from.y + dy / 2 - dx * bow };
  const [start, end] = [from, to].map((spot) => {
    const share = 16 / Math.hypot(bend.x - spot.x, bend.y - spot.y);
    return { x: spot.x + (bend.x - spot.x) * share, y: spot.y + (bend.y - spot.y) * share };
  });
  const d = `M${start.x} ${start.y}Q${bend.x} ${bend.y} ${end.x} ${end.y}`;
  const arrows = [along(bend, end, 1), ...(link.both_ways ? [along(bend, start, 1)] : [])];
  const dot = !link.both_ways && svg("circle", { class: "head", cx: start.x, cy: start.y, r: 9 });
  return stroked(board, link.kind, d, arrows, dot);
}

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

function key(board) {
  const swatch = (kind, index) => {
    const paint = kindColour(board, index);
    return html("span", { class: "swatch", style: { background: paint, color: inkOn(paint) } }, kind.symbol);
  };
  const sample = (index) => svg("svg", { viewBox: "0 -14 90 28" }, stroked(board, index, "M8 0H82", []));
  return [
    board.kinds.map((kind, index) => html("span", {}, swatch(kind, index), kind.name)),
    board.link_kinds.map((kind, index) => html("span", {}, sample(index), kind.name)),
  ];
}
