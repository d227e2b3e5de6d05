// An example in the help, with buttons that put its parts in the rules. They only ever add text.

import { toast } from "./dialog.js";
import { button, fileName, html } from "./dom.js";
import * as editor from "./editor.js";
import { currentFile, isInUse, openFile } from "./files.js";
import { highlighted } from "./language.js";
import { showPane } from "./panes.js";
import { state } from "./server.js";
import { gameFromExample } from "./starting.js";

const CHANGE = /^(add|replace|remove|set)\b/m;

async function insert(part, { changes, below }) {
  if (!/\.rules$/i.test(editor.shownFile()) || !isInUse(editor.shownFile())) await openFile(state.rules.selection.game);
  const file = currentFile();
  if (!file || file.read_only) return toast("These rules are read only. Open a game of your own first.");
  const lines = editor.shownText().split("\n");
  const inVariant = /^\s*variant\b/i.test(lines.find((line) => /^\s*[^\s#]/.test(line)) ?? "");
  if (changes && !inVariant) return toast("This belongs in a variant. Press New variant first.");
  const above = below ? lines.findIndex((line) => line.replace(/^add /, "").startsWith(below)) : null;
  if (above === -1) return toast(`This goes below the line “${below}”, which ${fileName(file.id)} does not have yet.`);
  const text = inVariant && !CHANGE.test(part) ? part.replace(/^(?=[^\s#])/gm, "add ") : part;
  if (lines.join("\n").concat("\n").includes(text)) return toast(`${fileName(file.id)} has this already.`);
  showPane("rules");
  if (below) editor.insertBelow(above + 1, text);
  else editor.append(text);
  toast(`Added to ${fileName(file.id)}. Ctrl-Z takes it out.`);
}

export function example(node) {
  const part = (text) =>
    html(
      "div",
      { class: "part" },
      button("Insert", () => insert(text, node), { "aria-label": `Insert ${text.match(/^\s*([^\s#].*)/m)[1]}` }),
      html("pre", {}, highlighted(text)),
    );
  const copy = () => navigator.clipboard.writeText(node.text).then(() => toast("Copied."), () => toast("The browser does not allow copying."));
  return html(
    "figure",
    { class: "example" },
    node.header && html("figcaption", {}, node.game && button("Open as a game", () => gameFromExample(node.game)), button("Copy", copy)),
    node.header && html("pre", {}, highlighted(node.header)),
    node.parts.map(part),
  );
}
