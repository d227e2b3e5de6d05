// Highlighting, indenting and completion. The words come from the server, which has the grammar.

import { StreamLanguage, autocompletion, indentService, indentUnit } from "../vendor/codemirror.js";
import { state } from "./server.js";

const WORD = /[\p{L}_][\p{L}\p{M}\p{N}_]*/u;
const WORD_HERE = new RegExp(`^${WORD.source}`, "u");

const highlighter = StreamLanguage.define({
  languageData: { commentTokens: { line: "#" } },
  token(stream) {
    const opensLine = !stream.string.slice(0, stream.pos).trim();
    if (stream.eatSpace()) return null;
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(/^["“][^"”]*["”]?/)) return "string";
    if (stream.match(/^\d+(d\d+)?/)) return "number";
    if (stream.match(/^['’]s\b/)) return null;
    const word = stream.match(WORD_HERE)?.[0];
    if (!word) return void stream.next();
    const isKeyword = state.rules.keywords.includes(word.toLowerCase());
    if (!isKeyword || (!opensLine && Object.hasOwn(state.rules.names, word))) return "variableName";
    return stream.start === 0 ? "heading" : opensLine ? "keyword" : "operator";
  },
});

const indenter = indentService.of((context, position) => {
  const above = context.lineAt(position, -1).text;
  return above.search(/\S|$/) + (/^[^#]*:\s*(#.*)?$/.test(above) ? context.unit : 0);
});

function complete(context) {
  const word = context.matchBefore(WORD);
  const line = context.state.doc.lineAt(context.pos);
  const before = line.text.slice(0, context.pos - line.from).replace(/"[^"]*"/g, "");
  const inProse = /#|"[^{]*$|['’]s?$/.test(before);
  if (inProse || (!word && !context.explicit)) return null;
  const { names, keywords } = state.rules;
  // Nothing is offered after a whole word or for a new name, so that Enter starts a new line.
  const done = word && (Object.hasOwn(names, word.text) || keywords.includes(word.text) || /\bas \S*$/.test(before));
  if (done && !context.explicit) return null;
  const from = word ? word.from : context.pos;
  const owner = /(\S*)['’]s\s+[\p{L}\p{M}\p{N}_]*$/u.exec(before)?.[1].replace(/^[({]+/, "");
  if (owner !== undefined) {
    // The type of a local name is not known here, so the properties of every kind are offered.
    const { possessions } = state.rules;
    const owned = Object.hasOwn(possessions, owner) ? possessions[owner] : Object.values(possessions).flat();
    if (word && owned.includes(word.text) && !context.explicit) return null;
    return { from, options: [...new Set(owned)].map((label) => ({ label, detail: Object.hasOwn(names, label) ? names[label] : "" })) };
  }
  const options = [
    ...Object.entries(names).map(([label, detail]) => ({ label, detail, boost: 1 })),
    ...keywords.filter((label) => !Object.hasOwn(names, label)).map((label) => ({ label })),
  ];
  return { from, options };
}

export const rulesLanguage = [
  highlighter,
  indenter,
  indentUnit.of("    "),
  autocompletion({ override: [complete], icons: false }),
];
