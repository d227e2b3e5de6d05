// Saving the game as a record, and opening one.

import { modal, toast } from "./dialog.js";
import { button, byId, fileName, html } from "./dom.js";
import { showPane } from "./panes.js";
import { RequestError, attempt, request, state } from "./server.js";

function suggestion(taken) {
  const stem = fileName(state.rules.selection.game).replace(/\.\w+$/, "");
  let number = 1;
  while (taken.includes(`records/${stem}_${number}.json`)) number += 1;
  return `records/${stem}_${number}.json`;
}

function form(records, close) {
  const problem = html("p", { class: "refusal", role: "alert" });
  async function send(route, body, then) {
    try {
      then(await request(route, body));
      close();
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      problem.textContent = error.message;
    }
  }
  const left = state.rules.selection.game;
  function opened() {
    const { game } = state.rules.selection;
    showPane("table");
    if (game !== left) toast(`This record is of ${game.replace(/^bundled:/, "the bundled ")}, so that is open now. ${fileName(left)} is as you left it.`);
  }
  const open = (body) => send("record/open", body, opened);
  const name = html("input", { type: "text", value: suggestion(records), required: true, spellcheck: "false" });
  const save = (event) => {
    event.preventDefault();
    send("record/save", { name: name.value.trim() }, ({ file }) => toast(`Saved ${file}.`));
  };
  const upload = async ({ target: { files } }) => files[0] && open({ file: files[0].name, text: await files[0].text() });
  return [
    html("p", {}, "A record holds the rules and every move, secret ones too. 'ruledsl replay' plays it again."),
    state.table &&
      html(
        "form",
        { class: "inline", onsubmit: save },
        html("label", {}, "Save this game as", name),
        html("button", { class: "primary" }, "Save"),
      ),
    records.length > 0 && html("h3", {}, "Open one from this folder"),
    html("ul", { class: "records" }, records.map((file) => html("li", {}, button(file, () => open({ file }), { class: "link" })))),
    html("label", {}, "Open one from elsewhere", html("input", { type: "file", accept: ".json", onchange: upload })),
    problem,
    html("div", { class: "buttons" }, button("Close", () => close())),
  ];
}

byId("records").addEventListener("click", async () => {
  const answer = await attempt("records");
  if (answer) modal("Records", (close) => form(answer.records, close));
});
