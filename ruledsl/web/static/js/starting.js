// Starting a game, from one of the kinds or from an example in the help, and starting a variant.

import { modal } from "./dialog.js";
import { button, byId, html } from "./dom.js";
import { goTo } from "./editor.js";
import { openFile, showLine } from "./files.js";
import { RequestError, attempt, request } from "./server.js";
import { flush } from "./typing.js";

/** Asks for a name, and for whatever `fields` hold, until the server takes it. Gives the new file's id. */
function create(route, heading, message, { title = "", fields, terms } = {}) {
  return modal(heading, (close) => {
    const problem = html("p", { class: "refusal", role: "alert" });
    async function submit(event) {
      event.preventDefault();
      const body = { ...Object.fromEntries(new FormData(event.target)), ...terms };
      await flush();
      try {
        close((await request(route, body)).file);
      } catch (error) {
        if (!(error instanceof RequestError)) throw error;
        problem.textContent = error.message;
      }
    }
    const name = html("input", { type: "text", name: "title", value: title, required: true, spellcheck: "false" });
    const buttons = html("div", { class: "buttons" }, button("Cancel", () => close()), html("button", { class: "primary" }, "Create"));
    return [html("p", {}, message), html("form", { onsubmit: submit }, html("label", {}, "Name", name), fields, problem, buttons)];
  });
}

async function createGame(message, form) {
  const file = await create("game", "Create a game", message, form);
  if (file) showLine({ file, line: 1 });
}

export const gameFromExample = ({ title, ...terms }) =>
  createGame("The example becomes a file of its own in this folder.", { title, terms });

async function gameFromKind() {
  const answer = await attempt("starters");
  if (!answer || document.querySelector("dialog")) return;
  const kind = ({ kind, title, about }, index) =>
    html(
      "label",
      { class: "kind" },
      html("input", { type: "radio", name: "kind", value: kind, checked: index === 0 }),
      html("span", {}, title, html("small", {}, about)),
    );
  const fields = html("fieldset", { class: "kinds" }, html("legend", {}, "Start from"), answer.starters.map(kind));
  await createGame("It starts as a small game that works, in a file of its own in this folder.", { fields });
}

async function newVariant() {
  const file = await create("variant", "New variant", "It builds on the game and the ticked variants, and is saved in a file of its own.");
  if (!file) return;
  await openFile(file);
  goTo({ line: Infinity });
}

byId("new-file").addEventListener("click", gameFromKind);
byId("new-variant").addEventListener("click", newVariant);
