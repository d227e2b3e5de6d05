// Keeps one press from answering two prompts, as the second half of a double click or a held key would.

import { html } from "./dom.js";
import { felt } from "./frame.js";

/** Milliseconds. It is the usual limit of a double click. */
const DOUBLE_CLICK = 500;

/** Lies over the place of the last answer, and so takes a second click or tap, whatever has appeared beneath. */
const shield = html("div", { id: "shield", hidden: true, onmousedown: (event) => event.preventDefault() });
let lifting;
let answered = false;
document.body.append(shield);

function guard(event) {
  // A system may be set to a slower double click, which only the count of clicks shows.
  if (event.detail > 1 && answered) return event.stopPropagation();
  answered = Boolean(event.target.closest("#prompt button:not([role='checkbox']), [data-choice]"));
  if (!answered || !event.detail) return;
  Object.assign(shield.style, { left: `${event.clientX}px`, top: `${event.clientY}px` });
  shield.hidden = false;
  clearTimeout(lifting);
  lifting = setTimeout(() => (shield.hidden = true), DOUBLE_CLICK);
}

felt.addEventListener("click", guard, { capture: true });
felt.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
