// What is printed on a card: its goods, its other fields and its text.

import { html } from "./dom.js";

const good = ({ name, value, symbol }) =>
  html("span", { class: "good", title: `${value} ${name}` }, html("b", {}, value), symbol ? html("span", { role: "img", "aria-label": name }, symbol) : ` ${name}`);

const figure = ({ name, value, value_look: look }) =>
  html("span", { class: "figure" }, name, value && [" ", html("b", {}, look.symbol ? html("span", { role: "img", "aria-label": value }, look.symbol) : value)]);

export const printing = ({ goods, facts, text }) => [
  facts.length > 0 && html("span", { class: "figures" }, facts.map(figure)),
  goods.length > 0 && html("span", { class: "figures goods" }, goods.map(good)),
  text && html("span", { class: "wording" }, text),
];
