// What each player and the table hold: values, pieces and cards. And the dice.

import { meaning } from "./brief.js";
import { byId, changed, counted, fill, html, svg, titled } from "./dom.js";
import { cardWords, printing } from "./faces.js";
import { colour, fitted, inkOn, seatBadge, seatColour } from "./looks.js";

/** A pile with more different cards than this is drawn small. */
const ROOMY_PILE = 8;
/** With more than this, a card that has text shows only its name. */
const PRINTED_PILE = 24;

/** In a playtest people have `names`, and several may be `choosing` at once. */
export function drawPanels({ panels, seats, names = [], active, choosing = [active], viewer, prompt, boards, map, glossary }) {
  const winners = prompt.winners ?? [];
  if (!changed(byId("panels"), [panels, seats, names, choosing, viewer, winners, glossary, Boolean(boards.length || map)])) return;
  byId("panels").classList.toggle("alone", !boards.length && !map);
  const occupant = (seat) =>
    seats[seat - 1] !== "human" ? `${seats[seat - 1].replaceAll("_", " ")} bot` : viewer === seat ? "you" : html("bdi", {}, names[seat - 1] || "person");
  const status = (seat) => (winners.includes(seat) ? "★ winner" : choosing.includes(seat) && "▸ to play");
  const panel = ({ key, name, role, seat, facts, things, piles }) =>
    html(
      "section",
      {
        class: ["panel", role, seat && status(seat) && "active", piles.length && "dealt"].filter(Boolean).join(" "),
        style: seat ? { "--seat": seatColour(seat) } : {},
        "aria-label": name,
        "data-key": key,
      },
      html(
        "h2",
        {},
        seat && seatBadge(seat),
        html("span", {}, name, seat && html("small", {}, occupant(seat), status(seat) && [" ", html("b", {}, status(seat))])),
      ),
      facts.length > 0 && html("div", { class: "facts" }, facts.map(fact)),
      things.length > 0 && html("div", { class: "things" }, things.map(thing)),
      piles.length > 0 && html("div", { class: "piles" }, piles.map(pile)),
    );
  // With cards about, the viewer's own panel is the large one, nearest to the prompt.
  const own = (each) => each.seat === viewer && each.piles.length > 0 && seats.length > 2;
  const rows = {
    common: panels.filter((each) => each.role === "table"),
    teams: panels.filter((each) => each.role === "team"),
    seats: panels.filter((each) => each.seat && !own(each)),
    own: panels.filter(own),
  };
  const row = ([name, members]) => members.length > 0 && html("div", { class: `panels ${name}`, "data-count": members.length }, members.map(panel));
  fill(byId("panels"), Object.entries(rows).map(row));
}

const explained = (name, text) => (text ? titled(name, text) : null);

export function fact({ name, value, symbol, value_look: look, secret }) {
  const shown = secret ? "secret" : [look.symbol, value].filter(Boolean).join(" ");
  const kind = !value ? "mark" : /^-?\d+$/.test(value) ? "number" : "word";
  return html(
    "span",
    { class: `fact ${kind}`, title: explained(name, meaning(name)) },
    html("span", {}, symbol && `${symbol} `, name),
    " ",
    shown && html("b", {}, shown),
  );
}

function thing({ key, name, symbol, facts, text }) {
  const emblem = symbol && html("span", { class: "emblem" }, symbol);
  return html("div", { class: "thing", "data-key": key, title: explained(name, text) }, emblem, html("i", {}, name), " ", facts.map(fact));
}

function pile({ name, size, cards, private: held, hidden, shuffled, colour: back }) {
  const style = { "--back": colour(back, "#39597a") };
  const room = cards.length > PRINTED_PILE ? "tight crowded" : cards.length > ROOMY_PILE ? "tight" : cards.length ? "" : "closed";
  return html(
    "div",
    { class: `pile ${room} ${held ? "held" : ""}`, role: "group", "aria-label": `${name}, ${counted(size, "card")}`, title: explained(name, meaning(name)) },
    html("h3", {}, name, " ", html("b", {}, size), shuffled && " (order unknown)"),
    html(
      "div",
      { class: "cards" },
      cards.map(card),
      hidden > 0 && html("div", { class: hidden > 1 ? "card back several" : "card back", style, role: "img", "aria-label": `${hidden} face down` }, hidden > 1 && html("b", {}, `×${hidden}`)),
      size === 0 && html("div", { class: "card empty" }),
    ),
  );
}

function card({ key, name, fields, face, symbol, colour: paint, copies, depth, index, initials, title }) {
  const tooltip = cardWords({ name, fields, face });
  const count = (copies > 1 || depth) && html("span", { class: "copies" }, depth ?? `×${copies}`);
  if (face) {
    const style = { "--suit": colour(paint, "#55635f") };
    const heading = html("b", { class: "name" }, symbol && `${symbol} `, name);
    return html("div", { class: copies > 1 ? "card printed several" : "card printed", "data-key": key, title: tooltip, style }, heading, printing(face), count);
  }
  return html(
    "div",
    { class: copies > 1 ? "card several" : "card", "data-key": key, title: tooltip, style: { "--suit": colour(paint, "#55635f") } },
    html("span", { class: "index" }, symbol && index),
    html("span", { class: "symbol", style: { "--letters": symbol ? 1 : (index ?? initials).length } }, symbol ?? index ?? initials),
    html("span", { class: "title", style: { "--letters": Math.max(...title.split(" ").map((word) => word.length)) } }, title),
    count,
  );
}

// prettier-ignore
const PIPS = {
  1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8],
};

export function drawDice({ dice, position }) {
  if (!changed(byId("dice"), [dice, position])) return;
  fill(byId("dice"), dice.map(die));
}

function die({ name, face, symbol, colour: wanted }) {
  const paint = colour(wanted, "#fffdf7");
  const pip = (at) => svg("circle", { cx: 13 * ((at % 3) - 1), cy: 13 * (Math.floor(at / 3) - 1), r: 4.6 });
  const pips = !symbol && Object.hasOwn(PIPS, face) && (/^1d[2-6]$/.test(name) || !/^\d+d\d/.test(name));
  return html(
    "div",
    { class: "die", role: "img", "aria-label": `${name}: ${face}` },
    svg(
      "svg",
      { viewBox: "-28 -28 56 56", fill: inkOn(paint) },
      svg("rect", { x: -26, y: -26, width: 52, height: 52, rx: 11, fill: paint }),
      pips ? PIPS[face].map(pip) : fitted(symbol ?? face, symbol || face.length < 4 ? 28 : 13, 46),
    ),
    html("small", {}, symbol ? `${name}: ${face}` : name),
  );
}
