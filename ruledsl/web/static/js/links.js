// Links that are things, and a grid's corners and edges. Each can be chosen, and can have an owner.

import { svg } from "./dom.js";
import { colour, fitted, inkOn, lineColour, seatColour, seatShape, tint } from "./looks.js";
import { described } from "./spaces.js";

const PLAIN = "#fbf6e9";
const MARKED = "#3a3129";
/** How far apart two links between the same spaces run. */
const LANE = 30;

const unowned = (thing) => thing.facts.filter((fact) => !fact.seat && !fact.minor);
const kindsOf = (board, thing) => thing.kinds.map((index) => board.kinds[index]);
const kindColour = (board, thing) => thing.kinds.length > 0 && colour(kindsOf(board, thing)[0].colour, tint(thing.kinds[0]));
const factColour = (thing) => colour(...thing.facts.flatMap((fact) => [fact.value_look.colour, /^colou?r$/.test(fact.name) && fact.value]));

const tooltip = (board, thing) => svg("title", {}, described(board, thing));

/** A bar that lies along the x axis, in a group that is turned to run from one spot to the other. */
function bar(from, to, clear, aside = 0) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy) || 1;
  const normal = { x: -dy / length, y: dx / length };
  const middle = { x: from.x + dx / 2 + normal.x * aside, y: from.y + dy / 2 + normal.y * aside };
  const half = Math.max(8, length / 2 - clear);
  const shape = (width, attributes) => svg("rect", { x: -half, y: -width / 2, width: 2 * half, height: width, rx: width / 2, ...attributes });
  return { middle, normal, shape, transform: `translate(${middle.x} ${middle.y}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})` };
}

const rings = (shape) => [shape({ class: "ring glow" }), shape({ class: "ring" })];

function label(words, { x, y }, paint, size, width) {
  return svg(
    "g",
    { class: "markings", transform: `translate(${x} ${y})` },
    svg("rect", { class: "token thin", x: -width / 2, y: -0.75 * size, width, height: 1.5 * size, rx: 0.75 * size, fill: paint }),
    fitted(words, size, width - 6, { fill: inkOn(paint) }),
  );
}

/** A road shows its owner. What else is known of an edge is written beside it, on the side away from `centre`. */
export function edge(board, link, spots, centre) {
  const { middle, normal, shape, transform } = bar(spots.get(link.from), spots.get(link.to), 9);
  const facts = unowned(link);
  const paint = link.owner ? seatColour(link.owner) : facts.some((fact) => !fact.value) ? MARKED : kindColour(board, link);
  const worded = facts.filter((fact) => fact.value).map((fact) => fact.value_look.symbol ?? fact.value);
  const words = worded.join(" ") || kindsOf(board, link).map((kind) => kind.symbol ?? kind.name).join(" ");
  const away = Math.sign(normal.x * (middle.x - centre.x) + normal.y * (middle.y - centre.y)) || 1;
  const width = Math.min(54, 14 + 8 * words.length);
  const beside = { x: middle.x + away * normal.x * (10 + width / 2), y: middle.y + away * normal.y * 27 };
  return [
    svg(
      "g",
      { class: "edge", transform, "data-key": link.key },
      tooltip(board, link),
      shape(20, { fill: "transparent" }),
      paint && shape(link.owner ? 12 : 8, { class: "token thin", fill: paint }),
      rings((attributes) => shape(14, attributes)),
    ),
    link.owner && svg("g", { class: "markings", fill: "#fff" }, fitted(String(link.owner), 10, 14, middle)),
    words && label(words, beside, factColour(link) ?? (kindColour(board, link) || PLAIN), 13, width),
  ];
}

export function corner(board, space, { x, y }) {
  const facts = unowned(space);
  const looks = [...facts.map((fact) => fact.value_look), ...facts, ...kindsOf(board, space)];
  const words = looks.find((each) => each.symbol)?.symbol ?? facts.map((fact) => fact.value || fact.name)[0]?.slice(0, 2);
  const paint = space.owner ? seatColour(space.owner) : (factColour(space) ?? (kindColour(board, space) || (words && PLAIN)));
  return svg(
    "g",
    { class: "junction", transform: `translate(${x} ${y})`, "data-key": space.key },
    tooltip(board, space),
    svg("circle", { r: 14, fill: "transparent" }),
    paint && svg("path", { class: "token", d: seatShape(space.owner), fill: paint, transform: `scale(${space.owner ? 0.66 : 0.44})` }),
    paint && fitted(`${words ?? ""}${space.owner ?? ""}`, 15, 25, { fill: inkOn(paint) }),
    rings((attributes) => svg("circle", { r: space.owner ? 21 : 10, ...attributes })),
  );
}

/** A link that has fields or properties. Those that join the same two spaces run side by side. */
export function route(board, link, spots) {
  const ends = (each) => [each.from, each.to].sort().join();
  const alongside = board.links.filter((each) => each.key && ends(each) === ends(link));
  const aside = LANE * (alongside.indexOf(link) - (alongside.length - 1) / 2) * (link.from < link.to ? 1 : -1);
  const { middle, shape, transform } = bar(spots.get(link.from), spots.get(link.to), 40, aside);
  const paint = link.owner ? seatColour(link.owner) : (factColour(link) ?? colour(board.link_kinds[link.kind].colour, lineColour(link.kind)));
  const numbers = unowned(link).filter((fact) => /^(-?\d+|\?|)$/.test(fact.value));
  const words = link.owner ? `P${link.owner}` : numbers.map((fact) => fact.value || (fact.symbol ?? fact.name)).join(" ");
  return svg(
    "g",
    { class: "route", "data-key": link.key },
    tooltip(board, link),
    svg(
      "g",
      { transform },
      shape(LANE, { fill: "transparent" }),
      shape(link.owner ? 22 : 11, { class: "token thin", fill: paint }),
      !link.both_ways && svg("path", { class: "token thin", d: "M24-13L46 0L24 13Z", fill: paint }),
      rings((attributes) => shape(24, attributes)),
    ),
    words && label(words, middle, paint, 20, Math.min(90, 18 + 12 * words.length)),
  );
}
