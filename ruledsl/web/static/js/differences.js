// How two texts differ. Whole lines are matched first, so that a new line is never taken for part of its neighbour.

import { ChangeSet, Text, diff } from "../vendor/codemirror.js";

/** Each distinct line stands as one character, and these stop short of the surrogates. */
const MOST_LINES = 0xd800;

const linesOf = (text) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function trimmed(from, old, text) {
  const shorter = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === text[start]) start += 1;
  while (end < shorter - start && old.at(-1 - end) === text.at(-1 - end)) end += 1;
  return { from: from + start, to: from + old.length - end, insert: text.slice(start, text.length - end) };
}

/** The changes that turn `old` into `text`, in order. */
export function differences(old, text) {
  const [before, after, codes] = [linesOf(old), linesOf(text), new Map()];
  const code = (line) => codes.get(line) ?? codes.set(line, String.fromCharCode(codes.size)).get(line);
  const [one, other] = [before, after].map((lines) => lines.map(code).join(""));
  if (codes.size >= MOST_LINES) return [trimmed(0, old, text)];
  const starts = [0];
  for (const line of before) starts.push(starts.at(-1) + line.length);
  return diff(one, other, { scanLimit: 2000 }).map(({ fromA, toA, fromB, toB }) => {
    const [from, to, insert] = [starts[fromA], starts[toA], after.slice(fromB, toB).join("")];
    const gone = old.slice(from, to);
    if (toA - fromA === 1 && toB - fromB === 1) return trimmed(from, gone, insert);
    return insert.startsWith(gone) ? { from: to, to, insert: insert.slice(gone.length) } : { from, to, insert };
  });
}

/** `base` with the changes of both texts, or null if they have changed the same line. */
export function combined(base, mine, theirs) {
  const doc = Text.of(base.split("\n"));
  const others = differences(base, theirs);
  const own = differences(base, mine).filter((one) => !others.some((other) => JSON.stringify(one) === JSON.stringify(other)));
  const addsLines = ({ from, to, insert }) => from === to && doc.lineAt(from).from === from && insert.endsWith("\n");
  const lines = ({ from, to }) => [doc.lineAt(from).number, doc.lineAt(Math.max(from, to - 1)).number];
  function clash(one, other) {
    if (addsLines(one) || addsLines(other)) return one.from < other.to && other.from < one.to;
    return lines(one)[0] <= lines(other)[1] && lines(other)[0] <= lines(one)[1];
  }
  if (own.some((one) => others.some((other) => clash(one, other)))) return null;
  const all = [...others, ...own].sort((one, other) => one.from - other.from || addsLines(other) - addsLines(one));
  return ChangeSet.of(all, base.length).apply(doc).toString();
}
