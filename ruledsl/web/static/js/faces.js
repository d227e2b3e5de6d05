// What is printed on a card: its goods, its other fields and its text.

import { html, titled } from "./dom.js";
import { colour, inkOn } from "./looks.js";

function good({ name, value, value_look: look }) {
  const paint = colour(look.colour, "#e4dfd2");
  return html("span", { class: "good" }, html("b", { style: { "--paint": paint, "--on-paint": inkOn(paint) } }, value), ` ${name}`);
}

const figure = ({ name, value }) => html("span", {}, name, value && [" ", html("b", {}, value)]);

/** The fields and goods, in words. */
export const figures = ({ goods, facts }) => [...facts, ...goods].map(({ name, value }) => `${name} ${value}`.trim()).join(", ");

/** All that a card says, for its `title`. */
export const cardWords = ({ name, fields, face }) => titled(name, face ? [figures(face), face.text] : fields.map((field) => field.join(" ")).join(", "));

/** Beside a text, a field of 0 is clutter, unless it says that the card is free. */
export const telling = ({ facts, text }) => facts.filter(({ name, value }) => !text || value !== "0" || ["cost", "price"].includes(name));

export function printing({ goods, facts, text }) {
  const shown = telling({ facts, text });
  return [
    shown.length > 0 && html("span", { class: "figures" }, shown.map(figure)),
    goods.length > 0 && html("span", { class: "figures goods" }, goods.map(good)),
    text && html("span", { class: "wording" }, text),
  ];
}
