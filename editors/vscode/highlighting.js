// The TextMate grammar. Its keywords are read from the parser's grammar, so the two cannot drift apart.
const { readFileSync } = require("node:fs");
const { join } = require("node:path");

const lark = readFileSync(join(__dirname, "../../ruledsl/syntax/grammar.lark"), "utf8").replace(/^\/\/.*/gm, "");
const spelt = lark.matchAll(/"([a-z]+)"|\(\?i:([a-z]+)\)/g);
const keywords = [...new Set([...spelt].map((match) => match[1] ?? match[2]))].sort();

const LETTER = "[\\p{L}\\p{M}\\p{N}_]";
const whole = (pattern) => `(?<!${LETTER})(?i:${pattern})(?!${LETTER})`;
const KEYWORD = whole(keywords.join("|"));
const scope = (name) => ({ name: `${name}.ruledsl` });

const value = [
  // A keyword can be a name too. Where only a name can stand, it is coloured as one.
  { match: `['’][sS]\\s+(?:(${whole("earlier")})\\s+)?(${LETTER}+)`, captures: { 1: scope("keyword.other"), 2: scope("variable.other.property") } },
  { match: `(${whole("as")})\\s+(${LETTER}+)(?=\\s*(?:[,:)#]|$))`, captures: { 1: scope("keyword.other"), 2: scope("variable.other") } },
  { match: whole("[0-9]+(?:d[0-9]+)?"), ...scope("constant.numeric") },
  { match: whole("true|false|none"), ...scope("constant.language") },
  { match: KEYWORD, ...scope("keyword.other") },
  { match: "[-+*/]", ...scope("keyword.operator") },
];

const quotation = (begin, end) => ({
  begin,
  end: `${end}|$`,
  ...scope("string.quoted.double"),
  patterns: [
    { match: "\\{\\{|\\}\\}", ...scope("constant.character.escape") },
    { begin: "\\{", end: `\\}|(?=${end})|$`, ...scope("meta.embedded"), patterns: value },
  ],
});

const grammar = {
  scopeName: "source.ruledsl",
  patterns: [
    { match: "[#＃].*", ...scope("comment.line.number-sign") },
    quotation('"', '"'),
    quotation("[“”„‟«]", '[”“"»]'),
    { match: `^(?:(${whole("add|replace|remove")})\\s+)?(${KEYWORD})`, captures: { 1: scope("storage.modifier"), 2: scope("storage.type") } },
    { match: `^\\s+(${LETTER}+)(?=:\\s*[^\\s#])`, captures: { 1: scope("variable.other.property") } },
    { match: `^\\s+(${KEYWORD})`, captures: { 1: scope("keyword.control") } },
    ...value,
  ],
};

module.exports = { grammar, keywords };
