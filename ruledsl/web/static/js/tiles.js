// Draws a map of tiles as SVG. A tile is UNIT across, and its picture follows from what is on its sides.

import { byId, changed, fill, html, svg } from "./dom.js";
import { colour, fitted, inkOn, seatColour, seatShape, tint } from "./looks.js";

const UNIT = 100;
const GROUND = "#cdbb94";
/** The most and the fewest pixels across a tile. A map that would be smaller scrolls. */
const [LARGEST, SMALLEST] = [110, 30];
/** The share of a side that a patch takes if it lies between two others. */
const NARROW = 0.14;

const canvas = svg("svg", { role: "img" });
const samples = html("div", { class: "samples" });
const legend = html("figcaption");
byId("map").append(html("div", { class: "canvas" }, canvas), samples, legend);

export function drawMap({ map }) {
  byId("map").hidden = !map;
  if (!map || !changed(canvas, map)) return;
  const [across, down] = map.corners === 4 ? [UNIT, UNIT] : [UNIT / 2, (UNIT * Math.sqrt(3)) / 2];
  const [xs, ys] = [map.sites.map((site) => site.column * across), map.sites.map((site) => site.row * down)];
  const [x, y] = [Math.min(...xs) - 66, Math.min(...ys) - 66];
  const [width, height] = [Math.max(...xs) + 66 - x, Math.max(...ys) + 66 - y];
  canvas.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
  canvas.setAttribute("aria-label", `The ${map.name}, with ${map.sites.filter((site) => site.tile).length} tiles`);
  const sizes = { "--widest": `${(width * LARGEST) / UNIT}px`, "--narrowest": `${(width * SMALLEST) / UNIT}px`, "--shape": width / height };
  for (const [name, value] of Object.entries(sizes)) byId("map").style.setProperty(name, value);
  fill(
    canvas,
    svg("rect", { class: "land", x, y, width, height, rx: 26, fill: colour(map.colour, GROUND) }),
    map.sites.map((each, index) => site(map, each, `translate(${xs[index]} ${ys[index]})`)),
  );
  fill(samples, map.samples.map((each) => sample(map, each)));
  const swatch = (index) => html("span", { class: "swatch", style: { background: paint(map, index) } });
  fill(legend, map.terrains.map((terrain, index) => html("span", {}, swatch(index), terrain.name)));
}

const paint = (map, terrain) => colour(map.terrains[terrain].colour, tint(terrain));
const worded = (facts) => facts.map((fact) => `${fact.name} ${fact.value}`.trim());
const at = ([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`;
const inward = ([x, y], share) => [x * share, y * share];

/** A point of the rim, by how many sides it lies clockwise from the start of the first. */
function rim(corners, along) {
  const radius = UNIT / 2 / Math.cos(Math.PI / corners);
  const corner = (index) => {
    const angle = (2 * Math.PI * (index - (corners === 4 ? 0.5 : 0))) / corners;
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  };
  const [from, to, share] = [corner(Math.floor(along)), corner(Math.floor(along) + 1), along % 1];
  return from.map((value, axis) => value + (to[axis] - value) * share);
}

const outline = (corners) => `M${Array.from({ length: corners }, (_, index) => at(rim(corners, index))).join("L")}Z`;

/** For each patch, the stretches of the rim that it takes, as `rim` counts. Those that touch are one. */
function stretches(tile) {
  const found = tile.patches.map(() => []);
  tile.sides.forEach((side, index) => {
    const outer = side.length < 3 ? 1 / side.length : (1 - NARROW * (side.length - 2)) / 2;
    const edge = (nth) => index + (nth === 0 ? 0 : nth === side.length ? 1 : outer + NARROW * (nth - 1));
    side.forEach((patch, nth) => {
      const last = found[patch].at(-1);
      if (last?.to === edge(nth)) last.to = edge(nth + 1);
      else found[patch].push({ from: edge(nth), to: edge(nth + 1), inner: nth > 0 && nth < side.length - 1 });
    });
  });
  for (const own of found.filter((each) => each.length > 1 && each[0].from === 0 && each.at(-1).to === tile.sides.length)) {
    own.at(-1).to += own.shift().to;
  }
  return found;
}

/** A patch's layer, its path, and where a mark on it goes. Areas lie lowest, then lines, then what is in the middle. */
function shape(corners, own, nth, middles) {
  if (!own.length) {
    const [x, r] = [(nth - (middles - 1) / 2) * (56 / middles), 21 / Math.sqrt(middles)];
    return { layer: 2, d: `M${x - r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0Z`, mark: [x, 0] };
  }
  const middle = ({ from, to }) => rim(corners, (from + to) / 2);
  if (own.every((each) => each.inner)) {
    const ends = own.map(middle);
    const d = ends.length === 2 ? `M${at(ends[0])}Q0 0 ${at(ends[1])}` : ends.map((end) => `M${at(end)}L0 0`).join("");
    return { layer: 1, d, mark: inward(ends[0], 0.62), stops: ends.length === 1 };
  }
  const walk = ({ from, to }, index) => {
    const passed = Array.from({ length: Math.ceil(to) - Math.floor(from) - 1 }, (_, step) => Math.floor(from) + 1 + step);
    const next = own[(index + 1) % own.length].from;
    const whole = to - from === corners;
    return [...passed, to].map((along) => `L${at(rim(corners, along))}`).join("") + (whole ? "" : `Q0 0 ${at(rim(corners, next))}`);
  };
  const longest = own.reduce((best, each) => (each.to - each.from > best.to - best.from ? each : best));
  const mark = inward(middle(longest), longest.to - longest.from > 1 ? 0.62 : 0.72);
  return { layer: 0, d: `M${at(rim(corners, own[0].from))}${own.map(walk).join("")}Z`, mark };
}

/** `pointed` is the index of a patch to point out. Then the patches themselves cannot be chosen. */
function picture(map, tile, pointed = null) {
  const all = stretches(tile);
  const middles = all.filter((own) => !own.length);
  const shapes = tile.patches.map((patch, index) => ({ patch, ...shape(map.corners, all[index], middles.indexOf(all[index]), middles.length) }));
  const drawn = ({ patch, layer, d, mark }) => {
    const [ink, terrain] = [paint(map, patch.terrain), map.terrains[patch.terrain]];
    return svg(
      "g",
      { class: "patch", "data-key": pointed === null && patch.key },
      svg("title", {}, [`${patch.name} of ${tile.name}`, ...worded(patch.facts)].join(", ")),
      layer === 1 ? [svg("path", { class: "verge", d }), svg("path", { class: "band", d, stroke: ink })] : svg("path", { class: patch.terrain ? "area" : "", d, fill: ink }),
      layer === 2 && terrain.symbol && fitted(terrain.symbol, 26, 34, { x: mark[0], fill: inkOn(ink) }),
    );
  };
  const layered = shapes.toSorted((one, other) => one.layer - other.layer || one.patch.terrain - other.patch.terrain);
  const numbers = tile.fields.filter(([, value]) => /^-?\d+$/.test(value));
  const rarest = shapes.reduce((best, each) => (each.layer === 0 && each.patch.terrain > best.patch.terrain ? each : best));
  return [
    svg("path", { d: outline(map.corners), fill: paint(map, layered[0].patch.terrain) }),
    layered.map(drawn),
    shapes.some((each) => each.stops) && !middles.length && svg("circle", { class: "stop", r: 9 }),
    svg("path", { class: "rim", d: outline(map.corners) }),
    numbers.length > 0 && badge(numbers, rarest.mark),
    shapes.map(({ patch, mark }, index) => marker(patch, mark, pointed === index, pointed === null)),
  ];
}

/** The numbers that are printed on a tile, beside the place for a mark on its rarest area. */
function badge(numbers, [x, y]) {
  const length = Math.hypot(x, y) || 1;
  return svg(
    "g",
    { class: "printed", transform: `translate(${at([0.8 * x - (24 * y) / length, 0.8 * y + (24 * x) / length])})` },
    svg("title", {}, numbers.map((each) => each.join(" ")).join(", ")),
    svg("rect", { x: -13, y: -9, width: 26, height: 18, rx: 4 }),
    fitted(numbers.map(([, value]) => (value > 0 ? `+${value}` : value)).join(" "), 15, 23),
  );
}

function marker(patch, mark, pointed, choosable) {
  const said = worded(patch.facts.filter((fact) => fact.value !== "0"));
  return svg(
    "g",
    { transform: `translate(${at(mark)})`, "data-key": choosable && patch.key },
    said.length > 0 && svg("title", {}, said.join(", ")),
    svg("circle", { class: pointed ? "aura shown" : "aura", r: 13 }),
    patch.seat
      ? svg("g", { transform: "scale(0.6)" }, svg("path", { class: "token", d: seatShape(patch.seat), fill: seatColour(patch.seat) }), svg("text", { "font-size": 32, fill: "#fff" }, String(patch.seat)))
      : said.length > 0 && fitted(said.join(" "), 14, 60),
  );
}

function site(map, each, transform) {
  const [d, said] = [outline(map.corners), worded(each.facts.filter((fact) => fact.value !== "0"))];
  return svg(
    "g",
    { class: each.named ? "site named" : "site", transform, "data-key": each.key },
    svg("title", {}, [`site ${each.number}`, each.tile?.name, ...said].filter(Boolean).join(", ")),
    each.tile ? picture(map, each.tile) : [svg("path", { class: "vacant", d }), fitted(String(each.number), 34, 70, { class: "number" })],
    said.length > 0 && fitted(said.join(" · "), 14, 84, { y: 34 }),
    svg("path", { class: "outline", d }),
  );
}

function sample(map, { key, caption, tile, patch }) {
  const bare = { ...tile, patches: tile.patches.map((each) => ({ ...each, key: null })) };
  return html("div", { class: "sample", "data-key": key }, svg("svg", { viewBox: "-60 -60 120 120" }, picture(map, bare, patch)), caption);
}
