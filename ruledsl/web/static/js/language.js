// Highlighting and indenting. The words come from the server, which has the grammar.

import { StreamLanguage, classHighlighter, highlightCode, indentService, indentUnit } from "../vendor/codemirror.js";
import { assistance } from "./assist.js";
import { html } from "./dom.js";
import { state } from "./server.js";

const WORD_HERE = /^[\p{L}_][\p{L}\p{M}\p{N}_]*/u;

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
    if (!isKeyword || (!opensLine && state.rules.keywords_as_names.includes(word))) return "variableName";
    return stream.start === 0 ? "heading" : opensLine ? "keyword" : "operator";
  },
});

/** The nodes of a text, coloured as the editor would. */
export function highlighted(text) {
  const nodes = [];
  const put = (words, classes) => nodes.push(classes ? html("span", { class: classes }, words) : words);
  highlightCode(text, highlighter.parser.parse(text), classHighlighter, put, () => put("\n"));
  return nodes;
}

const indenter = indentService.of((context, position) => {
  const above = context.lineAt(position, -1).text;
  return above.search(/\S|$/) + (/^[^#]*:\s*(#.*)?$/.test(above) ? context.unit : 0);
});

export const rulesLanguage = [
  highlighter,
  indenter,
  indentUnit.of("    "),
  assistance,
];
