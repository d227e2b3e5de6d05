// The pieces on the board. Each keeps its element, so that it slides from one space to the next.

import { changed, fill, svg } from "./dom.js";
import { colour, fitted, inkOn, seatColour, seatShape } from "./looks.js";

const NEUTRAL = "#fff8e1";
const LAYER = 10;
const DEEPEST_CARGO = 2;

const elements = new Map();

/** Where the middle of a spot is `taken`, as by a symbol, unowned pieces are drawn beside it. */
export function placePieces(layer, pieces, spots) {
  const byPlace = new Map();
  for (const piece of pieces) byPlace.set(piece.place, [...(byPlace.get(piece.place) ?? []), piece]);
  const drawn = new Set();

  function put(piece, x, y, scale, depth) {
    const element = elements.get(piece.key) ?? svg("g", { class: "piece", "data-key": piece.key });
    elements.set(piece.key, element);
    drawn.add(element);
    element.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    const facing = spots.has(piece.facing) && angle(spots.get(piece.place), spots.get(piece.facing));
    if (changed(element, [piece, facing])) fill(element, token(piece, facing));
    // Cargo goes on top. Others stay where they are among the elements, as moving one would stop its slide.
    if (element.parentNode !== layer || (depth > 0 && element.nextSibling)) layer.append(element);
    const cargo = depth < DEEPEST_CARGO ? groupAlike(byPlace.get(piece.key) ?? [], 1) : [];
    cargo.forEach((each, index) => put(each, x + (24 - 26 * index) * scale, y - 27 * scale, 0.68 * scale, depth + 1));
  }

  for (const [place, spot] of spots) {
    let here = groupAlike(byPlace.get(place) ?? [], 3);
    const unowned = here.filter((piece) => !piece.seat);
    if (spot.taken && unowned.length <= 3) {
      const small = unowned.length > 1 ? 0.56 : 0.72;
      unowned.forEach((piece, index) => put(piece, spot.x + 29, spot.y - 27 + 26 * index, small, 0));
      here = here.filter((piece) => piece.seat);
    }
    const columns = Math.ceil(Math.sqrt(here.length));
    const rows = Math.ceil(here.length / columns);
    const scale = spot.size * (columns === 1 ? 1 : 1.55 / columns);
    here.forEach((piece, index) => {
      const row = Math.floor(index / columns);
      const across = (index % columns) - (Math.min(columns, here.length - row * columns) - 1) / 2;
      put(piece, spot.x + across * 56 * scale, spot.y + 1 + (row - (rows - 1) / 2) * 54 * scale, scale, 0);
    });
  }
  for (const [key, element] of elements) {
    if (drawn.has(element)) continue;
    element.remove();
    elements.delete(key);
  }
}

const angle = (from, to) => (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;

/** In a crowd of more than `room`, pieces that are alike are drawn once, with a count. */
function groupAlike(pieces, room) {
  if (pieces.length <= room) return pieces;
  const found = new Map();
  for (const piece of pieces) {
    const like = piece.number === null ? `${piece.kind} ${piece.seat}` : piece.key;
    found.set(like, { ...piece, ...found.get(like), copies: (found.get(like)?.copies ?? 0) + 1 });
  }
  return [...found.values()];
}

function token(piece, facing) {
  // An owned piece has its seat's colour, which is what players look for.
  const paint = piece.seat ? seatColour(piece.seat) : colour(piece.colour, NEUTRAL);
  const letters = piece.kind.charAt(0).toUpperCase() + (piece.number ?? "");
  const label = piece.seat ? String(piece.seat) : letters;
  const tooltip = [
    piece.name + (piece.seat && piece.kind !== "player" ? ` of player ${piece.seat}` : ""),
    piece.stack && `${piece.stack.name} ${piece.stack.value}`,
    piece.heading && `heading ${piece.heading}`,
  ];
  // Where an owner has several, the piece's own number is what the options call it by.
  const own = piece.several && piece.number !== null && `#${piece.number}`;
  return [
    svg("title", {}, tooltip.filter(Boolean).join(", ")),
    svg("circle", { class: "aura", r: 39 }),
    facing !== false && svg("path", { class: "token", d: "M24-11L41 0L24 11Z", fill: paint, transform: `rotate(${facing})` }),
    piece.stack ? stack(piece, paint, label) : counter(piece, paint, label),
    (piece.copies > 1 || own) && tag(piece.copies > 1 ? `×${piece.copies}` : own, -17, 23, "#ffffff", 19),
  ];
}

function counter(piece, paint, label) {
  const d = seatShape(piece.seat);
  const both = piece.symbol && piece.seat;
  return [
    svg("path", { class: "shadow", d, transform: "translate(1 4)" }),
    svg("path", { class: "token", d, fill: paint }),
    piece.symbol && svg("circle", { r: 18, fill: "#fff" }),
    fitted(piece.symbol ?? label, piece.symbol ? 25 : 27, piece.symbol ? 31 : 36, { fill: both ? paint : inkOn(piece.symbol ? "#ffffff" : paint), y: 1 }),
    both && tag(label, 20, 20, paint),
  ];
}

/** Draws one layer for each unit of the value, under the symbol. A stack that is not full gets a ripple. */
function stack(piece, paint, label) {
  const { value, most } = piece.stack;
  const layers = Math.max(0, Math.min(value, most));
  const thickness = Math.min(LAYER, 55 / most);
  const layer = (_, index) =>
    svg("path", {
      class: "token layer",
      d: `M-21 ${24 - (index + 1) * thickness}v${thickness}a21 7 0 0 0 42 0v${-thickness}a21 7 0 0 0-42 0a21 7 0 0 0 42 0`,
      fill: paint,
    });
  return [
    svg("ellipse", { class: value < most ? "ripple" : "shadow", cy: 26, rx: 30, ry: 11 }),
    Array.from({ length: layers }, layer),
    piece.symbol && fitted(piece.symbol, 36, 50, { y: 9 - layers * thickness, fill: paint }),
    tag(label, 24, 26, paint),
  ];
}

function tag(words, x, y, paint, half = 12) {
  return svg(
    "g",
    { transform: `translate(${x} ${y})` },
    svg("rect", { class: "token", x: -half, y: -12, width: 2 * half, height: 24, rx: 12, fill: paint }),
    fitted(words, 17, 2 * half - 4, { fill: inkOn(paint) }),
  );
}
