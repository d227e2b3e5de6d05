// One space of the board: its face, and what is written on it.

import { html, svg, titled } from "./dom.js";
import { colour, fitted, hexagon, inkOn, lineColour, mixed, seatColour, seatShape, tint } from "./looks.js";

const PLAIN = "#fbf6e9";
const MARKED = "#3a3129";

const kindColour = (board, index) => colour(board.kinds[index].colour, tint(index));

export function swatch(board, index) {
  const paint = kindColour(board, index);
  return html("span", { class: "swatch", style: { background: paint, color: inkOn(paint) } }, board.kinds[index].symbol);
}

function outline(shape, attributes) {
  if (shape === "hexgrid") return svg("path", { d: hexagon(55), ...attributes });
  if (shape === "network") return svg("circle", { r: 45, ...attributes });
  const half = shape === "grid" ? 47 : 43;
  return svg("rect", { x: -half, y: -half, width: 2 * half, height: 2 * half, rx: shape === "grid" ? 7 : 13, ...attributes });
}

/** How many kinds share a space with this one. A region, which lies over many, gives way to the kinds within it. */
const overlaps = (board, index) => new Set(board.spaces.flatMap(({ kinds }) => (kinds.includes(index) ? kinds : []))).size;

/** In a game without pieces, a space has more room for its facts. */
export function tile(board, space, { x, y }, hasPieces) {
  const ranked = space.kinds.toSorted((one, other) => overlaps(board, other) - overlaps(board, one));
  const kinds = ranked.map((index) => board.kinds[index]);
  const links = space.starts.map((index) => board.link_kinds[index]);
  const looks = [space, ...kinds.toReversed(), ...space.facts.map((fact) => fact.value_look)];
  const symbol = [...looks, ...links, board.plain].find((each) => each.symbol)?.symbol;
  const linked = links.length > 0 && mixed(colour(links[0].colour, lineColour(space.starts[0])), "#ffffff", 0.68);
  const automatic = kinds.length > 0 && tint(ranked.at(-1));
  // What has been laid on a space in play covers what is printed there.
  const laid = space.facts.filter((fact) => fact.changes).map((fact) => fact.value_look);
  let paint = colour(...[...laid, ...looks].map((each) => each.colour), automatic, linked, board.plain.colour, PLAIN);
  if (!hasPieces && space.facts.some((fact) => !fact.value)) paint = mixed(paint, MARKED, 0.75);

  const names = [...kinds.toReversed().filter((kind) => !kind.everywhere), ...links].map((each) => each.name);
  // Without pieces, the first number that changes in play is drawn large.
  const amount = !hasPieces && space.facts.find((fact) => fact.changes && /^-?\d+$/.test(fact.value));
  const lines = captionLines(names, space.facts, amount, symbol);
  const { owner } = space;
  const round = board.shape === "hexgrid" || board.shape === "network";
  const captioned = board.shape === "network" && !/^-?\d+$/.test(space.name);
  const roomy = board.shape === "network" ? !lines.length && !captioned : !hasPieces && !board.shape.endsWith("grid");
  const numeral = roomy && !symbol && !owner && !amount;
  // The face shows one kind. Each other that has a look of its own gets a tab on the rim.
  const tabs = space.kinds.filter((index) => !board.kinds[index].everywhere && board.kinds[index].symbol !== symbol && kindColour(board, index) !== paint);
  const transform = `translate(${x} ${y})`;
  const lowest = round ? 29 : 33;
  function name() {
    if (captioned) return fitted(space.name, 19, 150, { class: "caption", y: 58 });
    if (numeral) return fitted(space.name, 38, 74, { y: lines.length ? -6 : 0 });
    return fitted(space.name, 18, round ? 66 : 74, round ? { y: -31 } : { class: "corner", x: -37, y: -29 });
  }
  return {
    symbol,
    face: svg(
      "g",
      { class: "space", transform, "data-key": space.key },
      svg("title", {}, described(board, space)),
      outline(board.shape, { class: "face", fill: paint }),
      outline(board.shape, { class: "ring glow" }),
      outline(board.shape, { class: "ring" }),
    ),
    markings: svg(
      "g",
      { class: "markings", transform, fill: inkOn(paint) },
      amount && fitted(amount.value, 34, 60, { y: lines.length > 1 ? -6 : 0 }),
      symbol && amount && fitted(symbol, 20, 24, { x: 27, y: round ? -8 : -27 }),
      symbol && !amount && fitted(symbol, lines.length > 1 ? 28 : 38, 60, { y: lines.length > 1 ? -6 : lines.length ? 0 : 5 }),
      svg(
        "g",
        { class: "words", stroke: paint },
        name(),
        lines.map((line, index) => fitted(line, 14, round ? 70 : 78, { y: lowest - (lines.length - 1 - index) * 14 })),
      ),
      tabs.map((index, nth) => tab(board, index, (round ? 26 : 33) - 29 * nth)),
      owner && ownerMarker(owner, !hasPieces && !symbol && !amount ? "translate(0 4) scale(1.05)" : "translate(30 -14) scale(0.5)"),
    ),
  };
}

/** Of a space, a corner or a link: its name and facts, and what each of its kinds does. */
export function described(board, place) {
  const facts = place.facts.map((fact) => `${fact.name} ${fact.value}`.trim());
  const kinds = place.kinds.map((index) => board.kinds[index]).filter((kind) => !kind.everywhere || kind.text);
  const ends = (index) => board.links.filter((link) => link.kind === index && link.from === place.key).map((link) => link.to);
  const names = (keys) => board.spaces.filter((space) => keys.includes(space.key)).map((space) => space.name);
  const links = (place.starts ?? []).map((index) => ({ ...board.link_kinds[index], to: names(ends(index)).join(", ") }));
  const told = [...kinds, ...links].map(({ name, to, text }) => [to ? `${name} to ${to}` : name, text].filter(Boolean).join(": "));
  const own = [...kinds, ...links].reduce((rest, kind) => rest.replace(kind.text, ""), place.text ?? "").trim();
  return titled(place.name, facts.join(", "), told, own);
}

function tab(board, index, x) {
  const paint = kindColour(board, index);
  const { symbol, name } = board.kinds[index];
  return svg(
    "g",
    { class: "tab", transform: `translate(${x} -33)` },
    svg("circle", { r: 16, fill: paint }),
    fitted(symbol ?? name.charAt(0).toUpperCase(), 19, 24, { fill: inkOn(paint) }),
  );
}

/** At most two lines. What changes in play has the lower one to itself, and the tooltip has everything. */
function captionLines(names, facts, amount, symbol) {
  const worded = (fact) => (fact === amount ? fact.name : brief(fact, symbol));
  const told = facts.filter((fact) => !fact.seat && (fact === amount || !fact.minor));
  // The name of the large number gives way to anything else that changes.
  const shown = told.filter((fact) => fact !== amount || !told.some((other) => other.changes && other !== amount));
  const [changing, fixed] = [true, undefined].map((changes) => shown.filter((fact) => fact.changes === changes).map(worded));
  const words = [...names, ...fixed];
  const lines = changing.length ? [names.length ? names : fixed, changing] : [words.slice(0, 1), words.slice(1)];
  return lines.map((line) => line.join(" · ")).filter(Boolean);
}

/** A fact in few letters. A word needs no name before it, and a number does. */
function brief(fact, symbol) {
  if (fact.value_look.symbol && fact.value_look.symbol !== symbol) return fact.value_look.symbol;
  return /^[-\d?]/.test(fact.value) || !fact.value ? `${fact.symbol ?? fact.name} ${fact.value}`.trim() : fact.value;
}

function ownerMarker(seat, transform) {
  return svg(
    "g",
    { transform },
    svg("path", { class: "token", d: seatShape(seat), fill: seatColour(seat) }),
    svg("text", { "font-size": 30, fill: "#fff" }, String(seat)),
  );
}
