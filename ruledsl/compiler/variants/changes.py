"""Applies what a variant adds, replaces and removes, and finds where two variants clash."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from attrs import evolve, frozen

from ruledsl.compiler.mistakes import Echo, Mistake, Mistakes
from ruledsl.compiler.sources import Sources
from ruledsl.compiler.variants import rows, tweaks
from ruledsl.compiler.variants.parts import (
    PART_KINDS,
    Found,
    Key,
    anchor_of,
    event_of,
    key_of,
    named_parts,
    siblings,
    splice,
    term_text,
)
from ruledsl.diagnostics import Span, article, listed, suggest
from ruledsl.syntax import ast

_ORDERED = ("rule", "modifier")
_NESTED = ("phase", "option")
_BOARD_WORDS = ("board", "track", "loop", "network", "grid", "hexgrid")

_KEEPING = {
    "board": "A new board keeps nothing of the old. To change some spaces only, write a line such as "
    "'add pit at 4', 'remove pit at 5' or 'replace pit at 4, 9'.",
    "deck": "A new deck keeps none of the old cards. To change some only, write 'replace deck NAME has:', or "
    "a line such as: set guard's cost to 3",
}

_Members = ast.Has | ast.BoardHas | ast.DeckHas | ast.ListHas


@frozen
class _Change:
    verb: str
    key: Key
    within: tuple[Key, ...]
    line: ast.Line


@frozen
class Loss:
    """The names that a line of a variant takes away, and what to do if the rules still need them."""

    at: Span
    names: frozenset[str]
    hint: str


def _changes_an_entry(line: ast.Line) -> bool:
    if isinstance(line, ast.Remove):
        return line.kind.text == "entry"
    return isinstance(line, ast.Add | ast.Replace) and isinstance(line.part, ast.ListHas)


def _with_an_entry_on_each_line(part: ast.Line) -> ast.Line:
    """Only a line can be a part."""
    if not isinstance(part, ast.List) or not isinstance(part.source, tuple):
        return part
    entries = (ast.Entry(name, None, span=name.span, text=name.text) for name in part.source)
    return evolve(part, source=None, body=tuple(entries), text=f"list {part.name.text}:")


def _names(lines: Sequence[ast.Line]) -> set[str]:
    return {found.key.name for found in named_parts(lines)}


def _how_to_change(found: Found) -> str:
    name = found.key.name
    match found.node:
        case ast.Marking(stretches=(first, *_)):
            return f" Change it with a line such as: move {name} from {first.first.span.text} to ..."
        case ast.Die() | ast.Links():
            return f" Change it with a line such as: replace {found.node.span.text}"
        case ast.Cards():
            return f" Change it with a line such as: set {name}'s copies to 2"
    return ""


class Patchwork:
    def __init__(self, mistakes: Mistakes, bases: Mapping[str, frozenset[str]], sources: Sources) -> None:
        self.sources = sources
        self.mistakes = mistakes
        self.bases = bases
        self.parts: tuple[ast.Line, ...] = ()
        self._index: list[Found] | None = None
        self._changes: list[_Change] = []
        self.losses: list[Loss] = []
        self._file = ""
        self._homes: dict[Key, tuple[Key, ...]] = {}
        """What each part was last within, which outlasts the part."""

    def apply(self, file: ast.File) -> None:
        self._file = file.name
        lines = [line for line in file.parts if not isinstance(line, ast.Unread)]
        if isinstance(file.header, ast.Game):
            self.parts = self._without_duplicates(lines)
            self._index = None
            return
        if any(map(_changes_an_entry, lines)):
            self.parts, self._index = tuple(map(_with_an_entry_on_each_line, self.parts)), None
        for line in lines:
            with self.mistakes.catching():
                if isinstance(line, ast.Add | ast.Replace):
                    self._add_or_replace(line)
                elif isinstance(line, ast.Remove):
                    self._remove(line)
                elif isinstance(line, ast.Default):
                    self._set(line)
                elif isinstance(line, ast.SetField):
                    self._set_field(line)
                elif isinstance(line, ast.RemoveAt | ast.RemoveBetween | ast.MoveFeature):
                    self._tweak_feature(line)
        # A feature keeps its place until now, in case a later line gives it other spaces.
        for each in reversed([each for each in self._all() if tweaks.is_empty(each.node)]):
            self._edit(each.path, 1, [])

    def _without_duplicates(self, lines: Sequence[ast.Line]) -> tuple[ast.Line, ...]:
        first: dict[Key, ast.Line] = {}
        kept = []
        for line in lines:
            key = key_of(line)
            if key is not None and first.setdefault(key, line) is not line:
                hint = "Rename or remove one of them."
                self.mistakes.error(line, f"{key} is declared twice", hint, (first[key].span, "first here"))
            else:
                kept.append(line)
        for anchor in (node for line in lines for node in line.find(ast.Anchor)):
            hint = "Only a variant needs to say where. Here, the order in the file is the order."
            self.mistakes.error(anchor, f"'{anchor.side.text}' has no use in a game's own file", hint)
        return tuple(kept)

    def _add_or_replace(self, line: ast.Add | ast.Replace) -> None:
        part = line.part
        if isinstance(part, ast.Feature | ast.NamedSpaces | ast.SpacesFile | ast.Positioning):
            part = ast.BoardHas(self._board_with(part), span=line.span, body=(part,))
        if not isinstance(part, _Members):
            key = key_of(part)
            assert key is not None
            if isinstance(part, ast.Board):
                key = self._board(part.name, line, adding=isinstance(line, ast.Add))
            if isinstance(line, ast.Add):
                self._add(key, part, line)
            else:
                self._replace(key, [part], line)
            return
        members: dict[Key, list[ast.Line]] = {}
        for member in (each for each in part.body if not isinstance(each, ast.Unread)):
            members.setdefault(
                key_of(member, part) or Key("feature", ast.rule_name(type(member))), []
            ).append(member)
        for key, same in members.items():
            with self.mistakes.catching():
                if isinstance(line, ast.Add):
                    self._add_members(key, same, part)
                elif holder := self._sheet_with(key, part):
                    self._note("replace", key, (holder.key,), same[0])
                    self._edit(holder.path, 1, [rows.with_lines(holder.node, key, same)])
                else:
                    board = self._board(part.name, part) if isinstance(part, ast.BoardHas) else None
                    self._replace(key, same, same[0], board)

    def _board(self, name: ast.Word | None, at: ast.Node, *, adding: bool = False) -> Key:
        """The key of the board that a line means. The only board need not be named, or not rightly."""
        boards = {each.node.name.text: each.key for each in self._all() if isinstance(each.node, ast.Board)}
        if name is not None and name.text in boards:
            return boards[name.text]
        if adding and boards and name is not None:
            return Key("board", name.text)
        # Boards that unrelated variants added are none that this file could mean.
        known = [key for key in boards.values() if not key.name or self._knows(key)]
        if len(known) <= 1 and not (name is not None and isinstance(at, ast.BoardHas)):
            return Key("board")
        if name is None:
            example = f"board {next(iter(boards))}" + " has:" * isinstance(at, ast.BoardHas)
            raise Mistake(at, "this game has several boards: say which", f"Write, for example: ... {example}")
        hint = f"Name {listed(boards)}. A new board needs 'add'." if boards else "A new board needs 'add'."
        raise self.mistakes.unknown(name, f"there is no board called '{name.text}'", boards, hint)

    def _board_with(self, feature: ast.Line) -> ast.Word | None:
        """Among several boards, the one that has this feature already."""
        key, boards = key_of(feature), [part for part in self.parts if isinstance(part, ast.Board)]
        having = [board for board in boards if key is not None and key in map(key_of, board.body)]
        if len(boards) > 1 and len(having) == 1:
            return having[0].name
        if len([each for each in boards if each.span.file in self.bases[self._file]]) > 1:
            hint = (
                f"Write 'add board {boards[0].name.text} has:', and indent this below it: {feature.span.text}"
            )
            raise Mistake(feature, "this game has several boards: say which", hint)
        return None

    def _knows(self, key: Key) -> bool:
        return any(found.node.span.file in self.bases[self._file] for found in self._find(key))

    def _add_members(self, key: Key, members: list[ast.Line], block: _Members) -> None:
        if isinstance(block, ast.Has):
            self._refuse_existing(key, members[0])
            self._note("add", key, (), members[0])
            self._edit((len(self.parts),), 0, [evolve(block, body=tuple(members))])
            return
        whole = ast.rule_name(type(block)).removesuffix("_has")
        holder = self._one(
            self._board(block.name, block)
            if isinstance(block, ast.BoardHas)
            else Key(whole, block.name.text),
            block,
        )
        if len(members) == 1 and isinstance(more := members[0], ast.Marking):
            for found in self._find(key):
                if isinstance(found.node, ast.Marking) and holder.key in found.within:
                    self._note("add", key, found.within, more)
                    self._refuse_namesake(found, more)
                    stretches = (*found.node.stretches, *more.stretches)
                    self._edit(found.path, 1, [tweaks.with_stretches(found.node, stretches)])
                    return
                if isinstance(found.node, ast.Links):
                    hint = f"Write a line like the game's own: add {found.node.span.text.split(',')[0]}"
                    raise Mistake(more, f"{article(key.name)} has two ends, so say both", hint)
        if isinstance(
            members[0], ast.Marking | ast.Lines | ast.ListedLines | ast.Shaped | ast.Cards | ast.Entry
        ):
            self._refuse_existing(key, members[0])
        if self._sheet_with(key, block):
            hint = "Give it another name, or write 'replace' in place of 'add'."
            raise Mistake(members[0], f"{key} is in the spreadsheet already", hint)
        self._note("add", key, (holder.key,), members[0])
        text = holder.node.text if holder.node.body else rows.opening(holder.node)
        self._edit(holder.path, 1, [evolve(holder.node, body=(*holder.node.body, *members), text=text)])

    def _add(self, key: Key, part: ast.Line, line: ast.Line) -> None:
        if key.kind != "option":
            self._refuse_existing(key, line)
        anchor = anchor_of(part)
        path: tuple[int, ...] = (len(self.parts),)
        within: tuple[Key, ...] = ()
        if anchor is not None:
            neighbour = Key(key.kind, anchor.name.text)
            if not self._find(neighbour):  # Perhaps an unrelated variant took it away.
                self._note("add", key, (neighbour, *self._homes.get(neighbour, ())), line)
            beside = self._one(neighbour, anchor.name)
            placing = re.escape(anchor.span.text) + (" *," if key.kind in _ORDERED else "")
            part = evolve(part, text=re.sub(placing, "", part.text, count=1))
            path = (*beside.path[:-1], beside.path[-1] + (anchor.side.text == "after"))
            within = beside.within
        elif key.kind in _NESTED or key.kind in _ORDERED:
            self._refuse_unplaced(key, part, line)
        if key.kind in _NESTED or key.kind in _ORDERED:
            path = self._settle_gap(part, path, line)
        self._note("add", key, within, line)
        self._edit(path, 0, [part])

    def _refuse_namesake(self, found: Found, line: ast.Line) -> None:
        """What an unrelated variant has added only happens to have the same name."""
        if found.node.span.file not in self.bases[self._file]:
            self._refuse_existing(found.key, line)

    def _refuse_existing(self, key: Key, line: ast.Line) -> None:
        for found in self._find(key):
            hint = "Give it another name, or write 'replace' in place of 'add'."
            raise Mistake(line, f"{key} already exists", hint, (found.node.span, "it is declared here"))

    def _refuse_unplaced(self, key: Key, part: ast.Line, line: ast.Line) -> None:
        others = [found for found in self._all() if found.key.kind == key.kind]
        if key.kind in _ORDERED:
            inherited = self.bases[self._file] - {self._file}
            others = [
                o for o in others if event_of(o.node) == event_of(part) and o.node.span.file in inherited
            ]
            if not others:
                return
        if not others:
            raise Mistake(line, f"there is no {key.kind} to put this one beside", "Replace the whole part.")
        comma = "," if key.kind in _ORDERED else ""
        hint = f"Write, for example: add {key}, after {others[-1].key.name}{comma} ..."
        names = listed([other.key.name for other in others[:8]])
        raise Mistake(line, f"say where {key} goes: before or after {names}", hint)

    def _settle_gap(self, part: ast.Line, path: tuple[int, ...], line: ast.Line) -> tuple[int, ...]:
        """What unrelated variants added to the same gap is a clash, unless a variant of both orders them."""
        lines = siblings(self.parts, path)
        added = {change.key: change for change in self._changes if change.verb == "add"}
        last = path[-1]
        for indices in (range(path[-1] - 1, -1, -1), range(path[-1], len(lines))):
            for index in indices:
                other = lines[index]
                if event_of(part) is not None and event_of(other) != event_of(part):
                    continue
                change = added.get(key_of(other) or Key(""))
                if change is None or self._builds_on(change):
                    break
                theirs = change.line.span.file
                if not any({theirs, self._file} <= bases for bases in self.bases.values()):
                    what = article(ast.rule_name(type(part)))
                    message = f"{self._file} and {theirs} both add {what} at the same place"
                    hint = "Write a variant of both: the order after 'of' then decides which comes first."
                    raise Mistake(line, message, hint, (change.line.span, "the other is added here"))
                last = max(last, index + 1)
        return (*path[:-1], last)

    def _replace(self, key: Key, new: list[ast.Line], line: ast.Line, board: Key | None = None) -> None:
        if (anchor := anchor_of(new[0])) is not None:
            raise Mistake(anchor, "a replacement keeps the place of the old part", "Remove this.")
        found = self._changing("replace", key, line)
        if board is not None and not (found := [each for each in found if board in each.within]):
            raise Mistake(line, f"{key} is on another board", "Name that board, or write 'add'.")
        self._note_loss(line, _names(found[0].node.body) - _names(new[0].body), _KEEPING.get(key.kind))
        for each in reversed(found):
            self._edit(each.path, 1, new if each is found[0] else [])

    def _note_loss(self, line: ast.Line, names: set[str], hint: str | None = None) -> None:
        hint = hint or "Keep it, or else remove or replace each part that uses it."
        self.losses += [Loss(line.span, frozenset(names), hint)] if names else []

    def _remove(self, line: ast.Remove) -> None:
        kind, term = line.kind, line.term
        if kind.text in _BOARD_WORDS:
            key = self._board(None if term is None else term.name, line)
        elif kind.text in PART_KINDS:
            key = Key(kind.text, "" if term is None else term_text(term))
        else:
            named = [f"Write: remove {each.key}" for each in self._all() if each.key.name == kind.text]
            hint = "".join(named[:1]) or suggest(kind.text, PART_KINDS)
            hint = hint or "Name its kind first, as in: remove rule toll"
            raise Mistake(kind, f"'{kind.text}' is not a kind of part", hint)
        if any(c.verb == "remove" and c.key == key and not self._builds_on(c) for c in self._changes):
            return
        self._note_loss(line, {term.name.text} if term else set())
        if holder := self._sheet_with(key):
            assert term is not None
            self._note("remove", key, (holder.key,), line)
            self._edit(holder.path, 1, [rows.without(holder.node, key, term.name)])
            return
        for each in reversed(self._changing("remove", key, line)):
            if each.key.kind == "option" and len(siblings(self.parts, each.path)) == 1:
                raise Mistake(line, f"{key} is the last option of its decision", "Replace it instead.")
            self._edit(each.path, 1, [])

    def _tweak_feature(self, line: ast.RemoveAt | ast.RemoveBetween | ast.MoveFeature) -> None:
        found = self._changing("replace", Key("feature", line.name.text), line)
        old = [each.node for each in found]
        new = tweaks.moved(old, line) if isinstance(line, ast.MoveFeature) else tweaks.without(old, line)
        for each, node in zip(found, new, strict=True):
            self._edit(each.path, 1, [node])
        self._note_loss(line, {line.name.text} if all(map(tweaks.is_empty, new)) else set())

    def _set_field(self, line: ast.SetField) -> None:
        keys = [Key(kind, line.name.text) for kind in ("card", "entry")]
        key = next((key for key in keys if self._find(key) or self._sheet_with(key)), keys[0])
        if holder := self._sheet_with(key):
            self._note("replace", key, (holder.key,), line)
            known = rows.fields_of(self.sources, holder.node)
            row = tweaks.with_field(rows.line_for(self.sources, holder.node, key, line.name), line, known)
            self._edit(holder.path, 1, [rows.with_lines(holder.node, key, [row])])
            return
        (found,) = self._changing("replace", key, line)
        assert isinstance(found.node, ast.Cards | ast.Entry)
        known = rows.fields_of(self.sources, self.parts[found.path[0]])
        self._edit(found.path, 1, [tweaks.with_field(found.node, line, known)])

    def _sheet_with(self, key: Key, block: ast.Line | None = None) -> Found | None:
        """The deck or list, if any, that has this card or entry from a spreadsheet."""
        name = block.name.text if isinstance(block, ast.DeckHas | ast.ListHas) else None
        holders = (each for each in self._all() if name in (None, each.key.name))
        return next((each for each in holders if key in rows.keys_of(self.sources, each.node)), None)

    def _set(self, line: ast.Default) -> None:
        name, value = line.name.text, line.value
        (found,) = self._changing("set", Key("parameter", name), line)
        assert isinstance(found.node, ast.Parameter)
        bounds = found.node.bounds
        text = f"parameter {name} is {value.span.text}" + (f", {bounds.span.text}" if bounds else "")
        changed = evolve(found.node, name=line.name, default=value, span=line.span, text=text)
        self._edit(found.path, 1, [changed])

    def _changing(self, verb: str, key: Key, line: ast.Line) -> list[Found]:
        found = self._find(key)
        self._note(verb, key, self._homes.get(key, ()), line)
        return found if found and key.kind == "feature" else [self._one(key, line)]

    def _note(self, verb: str, key: Key, within: tuple[Key, ...], line: ast.Line) -> None:
        for other in self._changes:
            same = other.key == key and not verb == other.verb == "add"
            if (same or other.key in within or key in other.within) and not self._builds_on(other):
                outer = other.key if other.key in within else key
                message = f"{self._file} and {other.line.span.file} both change {outer}"
                hint = "Make one of them a variant of the other, or leave one out."
                raise Mistake(line, message, hint, (other.line.span, "the other change is here"))
        self._changes.append(_Change(verb, key, within, line))

    def _one(self, key: Key, at: ast.Node) -> Found:
        found = self._find(key)
        if len(found) == 1:
            return found[0]
        if found:
            places = ((each.node.span, "one is here") for each in found)
            hint = "Give them different names, or replace the part that holds the one you mean."
            raise Mistake(at, f"there is more than one {key}", hint, *places)
        if key.name in self.mistakes.doubtful:
            raise Echo
        gone = [
            (c.line.span, "it is removed here") for c in self._changes if c.verb == "remove" and c.key == key
        ]
        names = [each.key.name for each in self._all() if each.key.kind == key.kind]
        names += [
            k.name for each in self.parts for k in rows.keys_of(self.sources, each) if k.kind == key.kind
        ]
        namesakes = (each for each in self._all() if each.key.name == key.name != "")
        elsewhere = [f"There is {each.key}.{_how_to_change(each)}" for each in namesakes]
        have = f"There is {key.kind} {listed(names[:12], 'and')}. " if names else ""
        hint = "".join(elsewhere[:1]) or suggest(key.name, names) or f"{have}A new part needs 'add'."
        raise Mistake(at, f"there is no {key} in the rules that this builds on", hint, *gone)

    def _builds_on(self, change: _Change) -> bool:
        return change.line.span.file in self.bases[self._file]

    def _all(self) -> list[Found]:
        if self._index is None:
            self._index = list(named_parts(self.parts))
            self._homes.update((found.key, found.within) for found in self._index)
        return self._index

    def _find(self, key: Key) -> list[Found]:
        return [found for found in self._all() if found.key == key]

    def _edit(self, path: Sequence[int], drop: int, new: Sequence[ast.Line]) -> None:
        edited = splice(self.parts, path, drop, new)
        self.parts = tuple(part for part in edited if part.body or not isinstance(part, ast.Has))
        self._index = None
