// Colours and shapes. A seat is always shown by its number and shape too, and a kind of space by its name.

import { svg } from "./dom.js";

// prettier-ignore
const SEATS = [
  "#c2410c", "#1d64b5", "#7b3fa0", "#1a7a4a", "#a16207", "#be185d",
  "#0e7490", "#4b5563", "#7c2d12", "#4338ca", "#4d7c0f", "#111827",
];
const TINTS = ["#f6d98c", "#b7dcc4", "#f2b8a2", "#b9d3ee", "#d9c2ea", "#d8e09b", "#f4c3d6", "#a9dede"];
const LINES = ["#2f7d4f", "#b4482d", "#3a62ad", "#85509f", "#8a6a12"];
const DASHES = [null, "14 12", "1 12", "22 11 1 11"];
const INK = "#22312f";

const polygon = (sides, radius, turn) =>
  "M" +
  Array.from({ length: sides }, (_, corner) => {
    const angle = 2 * Math.PI * (corner / sides + turn);
    return `${(radius * Math.sin(angle)).toFixed(1)} ${(-radius * Math.cos(angle)).toFixed(1)}`;
  }).join("L") +
  "Z";

const CIRCLE = "M-25 0a25 25 0 1 0 50 0a25 25 0 1 0-50 0Z";
const SHAPES = [CIRCLE, polygon(4, 31, 1 / 8), polygon(4, 30, 0), polygon(6, 27, 1 / 12), polygon(5, 28, 0)];

export const hexagon = (radius) => polygon(6, radius, 0);
export const seatColour = (seat) => SEATS[(seat - 1) % SEATS.length];
export const seatShape = (seat) => SHAPES[((seat ?? 1) - 1) % SHAPES.length];
export const tint = (index) => TINTS[index % TINTS.length];
export const lineColour = (index) => LINES[index % LINES.length];
export const dashes = (index) => DASHES[index % DASHES.length];

const segmenter = new Intl.Segmenter();
const canvas = document.createElement("canvas").getContext("2d");

/** The first of the colours that the browser knows, as #rrggbb. */
export function colour(...wanted) {
  for (const each of wanted.filter((one) => one && CSS.supports("color", one))) {
    canvas.fillStyle = each;
    if (canvas.fillStyle.startsWith("#")) return canvas.fillStyle;
  }
  return null;
}

const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

/** A #rrggbb colour that is `share` of the way to another. */
export function mixed(one, other, share) {
  const towards = channels(other);
  const parts = channels(one).map((value, index) => Math.round(value + (towards[index] - value) * share));
  return `#${parts.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

/** A colour for text that can be read on a #rrggbb background. */
export function inkOn(background) {
  const [red, green, blue] = channels(background).map((value) => (value / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.22 ? INK : "#ffffff";
}

/** Centred text of at most `width`: first smaller, and then cut short. */
export function fitted(words, size, width, attributes = {}) {
  const letters = [...segmenter.segment(words)].map((each) => each.segment);
  const most = Math.max(2, Math.floor(width / (0.72 * size * 0.56)));
  const shown = letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : words;
  canvas.font = `600 ${size}px system-ui, sans-serif`;
  const scale = Math.min(1, width / canvas.measureText(shown).width);
  return svg("text", { "font-size": (size * scale).toFixed(1), ...attributes }, shown);
}

export function seatBadge(seat) {
  return svg(
    "svg",
    { class: "badge", viewBox: "-31 -31 62 62", "aria-hidden": "true" },
    svg("path", { d: seatShape(seat), fill: seatColour(seat) }),
    svg("text", { "font-size": 32, fill: "#fff" }, String(seat)),
  );
}
