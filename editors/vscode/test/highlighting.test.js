const assert = require("node:assert/strict");
const { readFileSync, readdirSync } = require("node:fs");
const { join } = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");
const { keywords } = require("../highlighting.js");

const read = (path) => readFileSync(join(__dirname, path), "utf8");
const loading = new textmate.Registry({
  onigLib: oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => oniguruma),
  loadGrammar: async () => JSON.parse(read("../dist/ruledsl.tmLanguage.json")),
}).loadGrammar("source.ruledsl");

/** The innermost scope of some words of a line, or "" if they are plain. */
async function scopeOf(line, words) {
  const at = line.indexOf(words);
  const { scopes, endIndex } = (await loading).tokenizeLine(line, textmate.INITIAL).tokens.findLast((each) => each.startIndex <= at);
  assert.ok(endIndex >= at + words.length, `'${words}' is cut up`);
  return scopes.at(-1).replace(/^source|\.ruledsl$/g, "");
}

for (const [line, words, scope] of [
  ["replace rule toll when turn ends:", "replace", "storage.modifier"],
  ["replace rule toll when turn ends:", "rule", "storage.type"],
  ["    Roll 2d6 as total", "Roll", "keyword.control"],
  ["    roll 2d6 as total", "2d6", "constant.numeric"],
  ["    roll 2d6 as total", "total", "variable.other"],
  ["    count: a number from 0 to 9", "count", "variable.other.property"],
  ["    set player’s count to none", "count", "variable.other.property"],
  ["    set x to none", "none", "constant.language"],
  ["    set toß to 1", "toß", ""],
  ["    set 得点if2 to 1", "得点if2", ""],
  ['    say "no # comment"  # if', "no # comment", "string.quoted.double"],
  ['    say "no # comment"  # if', "# if", "comment.line.number-sign"],
  ["    say “{player's größe} {{if}}”", "größe", "variable.other.property"],
  ["    say “{player's größe} {{if}}”", "if", "string.quoted.double"],
]) {
  test(`${words} in: ${line}`, async () => assert.equal(await scopeOf(line, words), scope));
}

test("every keyword of the parser's grammar is coloured", async () => {
  assert.ok(["otherwise", "because"].every((word) => keywords.includes(word)) && keywords.length > 150);
  for (const word of keywords) assert.match(await scopeOf(`Q ${word}`, word), /^(keyword|constant)/, word);
});

test("nothing runs on to the next line, in a bundled file or after an open quotation", async () => {
  const files = readdirSync(join(__dirname, "../../../games"), { recursive: true }).filter((name) => name.endsWith(".rules"));
  const grammar = await loading;
  assert.ok(files.length);
  for (const line of ['say "open {brace', ...files.flatMap((name) => read(`../../../games/${name}`).split("\n"))]) {
    assert.equal(grammar.tokenizeLine(line, textmate.INITIAL).ruleStack.depth, 1, line);
  }
});
