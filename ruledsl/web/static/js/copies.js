// Small copies of the viewer's numbers and hand, and of the cards just played. Each is by the prompt while its original is out of sight.

import { byId, changed, fill, html } from "./dom.js";
import { cardWords } from "./faces.js";
import "./frame.js";
import { colour, seatBadge } from "./looks.js";
import { fact } from "./panels.js";

/** Pixels of a card that may be cut off. */
const LEEWAY = 8;

const [played, numbers, hand] = ["played", "numbers", "hand"].map(byId);

function copy(card) {
  const { key, name, symbol, colour: paint, copies, seat } = card;
  const attributes = { class: "card", "data-key": key, title: cardWords(card), style: { "--suit": colour(paint, "#55635f") } };
  return html("span", attributes, seat && seatBadge(seat), symbol && `${symbol} `, name, copies > 1 && ` ×${copies}`);
}

/** While a `still` is held, the cards played are its own. */
export function drawCopies(table, still) {
  const { panels, viewer, prompt } = table;
  const seat = Number.isInteger(viewer) ? viewer : prompt.kind === "decision" && prompt.player;
  const own = (!still && panels.find((each) => each.seat === seat)) || { facts: [], piles: [] };
  const scored = table.scores.map(({ name }) => name);
  const counts = own.facts.filter(({ name, value, secret }) => /^-?\d+$/.test(value) && !secret && !scored.includes(name));
  numbers.dataset.of = own.key;
  if (changed(numbers, [seat, counts])) fill(numbers, counts.length > 0 && [seatBadge(seat), counts.map(fact)]);

  // A player may know their stock and discards too, but those are not what they choose from.
  const asked = new Set(prompt.options?.map((each) => each.key));
  const held = own.piles.some(({ name }) => name === "hand") ? ({ name }) => name === "hand" : (pile) => pile.private;
  const piles = own.piles.filter((pile) => pile.cards.length > 0 && (held(pile) || pile.cards.some((card) => asked.has(card.key))));
  if (changed(hand, piles)) fill(hand, piles.map(({ name, cards }) => [html("span", {}, name), cards.map(copy)]));

  const shown = still ?? table;
  const lying = new Map(shown.panels.flatMap((panel) => panel.piles).flatMap((pile) => pile.cards.map((card) => [card.key, card])));
  const cards = shown.played.filter(({ key }) => lying.has(key)).map((play) => ({ ...lying.get(play.key), ...play }));
  if (changed(played, cards)) fill(played, cards.length > 0 && [html("span", {}, "played"), cards.map(copy)]);
}

function originals(strip) {
  if (strip === numbers) return numbers.hasChildNodes() ? [document.querySelector(`.panel[data-key="${numbers.dataset.of}"] .facts`)] : [];
  return [...strip.querySelectorAll(".card")].map(({ dataset }) => document.querySelector(`#panels .card[data-key="${dataset.key}"]`));
}

export function showCopies() {
  const box = (element) => element.getBoundingClientRect();
  function inSight(element) {
    const [stage, { top, bottom }] = [box(byId("stage")), box(element)];
    return top >= Math.max(stage.top, box(byId("brief")).bottom) - LEEWAY && bottom <= Math.min(stage.bottom, box(hand.parentElement).top) + LEEWAY;
  }
  const strips = [hand, played, numbers];
  for (const each of strips) each.hidden = true;
  // Twice, as a copy that is shown takes room, and may cover another's original.
  for (const each of [...strips, ...strips]) each.hidden &&= originals(each).every(inSight);
}

new ResizeObserver(showCopies).observe(byId("table"));
