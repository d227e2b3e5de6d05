// What is printed on a card: its goods, its other fields and its text.

import { html } from "./dom.js";
import { colour, inkOn } from "./looks.js";

function good({ name, value, value_look: look }) {
  const paint = colour(look.colour, "#e4dfd2");
  return html("span", { class: "good" }, html("b", { style: { "--paint": paint, "--on-paint": inkOn(paint) } }, value), ` ${name}`);
}

const figure = ({ name, value }) => html("span", {}, name, value && [" ", html("b", {}, value)]);

export const printing = ({ goods, facts, text }) => [
  facts.length > 0 && html("span", { class: "figures" }, facts.map(figure)),
  goods.length > 0 && html("span", { class: "figures goods" }, goods.map(good)),
  text && html("span", { class: "wording" }, text),
];
