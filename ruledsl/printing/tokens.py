"""The small things to cut out, and the record sheet for all that no component shows."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import frozen
from reportlab.lib.colors import Color, white
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from ruledsl.drawing.looks import look
from ruledsl.drawing.scene import Look
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE
from ruledsl.machine.layout import Kind, Variable
from ruledsl.printing.paper import GREY, PALE, Point, Press, colour, ink_on, paint, seat_colour
from ruledsl.printing.rulebook import cards
from ruledsl.printing.rulebook.blocks import Block, Heading, Paragraph, Row
from ruledsl.printing.rulebook.english import capital
from ruledsl.printing.rulebook.vocabulary import Vocabulary
from ruledsl.syntax import ast

TOKEN: Point = (18 * mm, 18 * mm)
DIE_FACE: Point = (16 * mm, 16 * mm)
SUPPLY = 30
"""The most markers of one kind, where the rules set no number."""
_FEW = 10
"""The same, where there is a kind for each of several values."""
_MOST_VALUES = 24
_TALLEST_STACK = 12
_ON_THE_BOARD = ("space", "corner", "edge", "link", "site", "patch", "card")
_NEUTRAL = Color(0.9, 0.89, 0.86)


@frozen
class Token:
    group: str
    """What the list of components calls it, with those of its sort."""
    label: str
    copies: int
    look: Look
    seat: int | None = None
    is_a_guess: bool = False
    """Whether play might need more of them."""


def tokens(words: Vocabulary) -> list[Token]:
    return [*_pieces(words), *_goods(words), *_markers(words)]


def _pieces(words: Vocabulary) -> Iterator[Token]:
    program = words.program
    placed = {each.kind for each in program.variables if each.name == "place"}
    for kind in program.kinds:
        if kind.role != "piece" and kind.name not in placed:
            continue
        noun = "pawn" if kind.role == "player" else words.say(kind.name)
        stack = program.looks.get(kind.name, {}).get("stack")
        tall = next((v.values[-1] for v in program.variables if (v.kind, v.name) == (kind.name, stack)), 1)
        tall = max(1, min(tall, _TALLEST_STACK))
        group = noun if tall == 1 else f"{noun} (to be stacked as high as its {words.say(stack or '')})"
        for each, owner in zip(kind.values, kind.owners, strict=True):
            name = program.name(each)
            yield Token(
                group,
                words.say(name),
                tall,
                look(program, name, kind.name),
                None if owner is None else owner + 1,
            )


def _goods(words: Vocabulary) -> Iterator[Token]:
    for deck in words.program.decks:
        if deck.name not in words.decks:
            made = any(
                words.sort_of(ast.last_word(each.target)) == "bundle" for each in words.outline.all(ast.Raise)
            )
            for good, count in zip(deck.cards, cards.copies(words, deck), strict=True):
                guessed = made or not count
                yield Token(
                    words.say(deck.name),
                    words.say(good),
                    count or _FEW,
                    look(words.program, good),
                    None,
                    guessed,
                )


def _is_on_the_board(words: Vocabulary, variable: Variable) -> bool:
    kind = words.kinds.get(variable.kind)
    return (kind.role if kind else variable.kind) in _ON_THE_BOARD


def _declared(words: Vocabulary) -> Iterator[Variable]:
    """Not those that the engine keeps, nor places, which the pieces show."""
    names = {each.name.text for each in words.outline.all(ast.Property)}
    return (v for v in words.program.variables if v.name in names and not v.internal and v.name != "place")


def _markers(words: Vocabulary) -> Iterator[Token]:
    """For the properties of spaces, links and cards, which are too many for a sheet."""
    program, players = words.program, words.kinds["player"].values
    for variable in _declared(words):
        if not _is_on_the_board(words, variable) or variable.deck is not None:
            continue
        name, values, places = words.say(variable.name), variable.values, variable.size
        group, plain = f"“{name}” marker", look(program, variable.name)
        is_number = len(values) > 0 and values[-1] < FIRST_SYMBOL
        if variable.style.kind == "truth":
            yield Token(group, name, min(places, SUPPLY), plain, None, places > SUPPLY)
        elif len(values) > _MOST_VALUES and not is_number:
            yield Token(f"{group}, to be written on", name, min(places, SUPPLY), plain, None, places > SUPPLY)
        elif is_number and (len(values) > _MOST_VALUES or not variable.optional):
            # A property that each entry of a list has gets counters for each.
            for counted in dict.fromkeys(label.rpartition("'s ")[2] for label in variable.labels):
                yield Token(
                    f"“{name}” counter", words.say(counted), SUPPLY, look(program, counted), None, True
                )
        else:
            most = SUPPLY if len(values) <= 2 or values[0] in players else 3 if is_number else _FEW
            for each in values:
                seat, said = players.index(each) + 1 if each in players else None, program.name(each)
                label = name if seat else f"{name} {said}" if is_number else words.say(said)
                yield Token(group, label, min(places, most), look(program, said), seat, places > most)


def draw_token(press: Press, token: Token, canvas: Canvas) -> None:
    hue = seat_colour(token.seat) if token.seat else colour(token.look.colour, _NEUTRAL)
    width = TOKEN[0]
    paint(canvas, hue, PALE, 0.25)
    canvas.rect(0, 0, *TOKEN)
    paint(canvas, hue)
    canvas.circle(width / 2, width / 2, width / 2 - 0.8 * mm, fill=1)
    named = token.seat is None or token.label == f"player {token.seat}"
    sign = press.lettering.symbol(token.look.symbol) if named else f"P{token.seat}"
    _labelled(press, canvas, sign, token.label, width, ink_on(hue))


def _labelled(press: Press, canvas: Canvas, sign: str, label: str, width: float, ink: Color) -> None:
    middle, lettering = width / 2, press.lettering
    lettering.centred(canvas, sign, (middle, width * 0.67), (width * 0.6, width * 0.36), 13, ink=ink)
    centre, room = ((middle, width * 0.35), 0.32) if sign else ((middle, middle), 0.6)
    large = 20 if label.lstrip("-").isdecimal() else 8
    if not lettering.centred(
        canvas, label, centre, (width * 0.8, width * room), large, bold=True, ink=ink, smallest=4
    ):
        press.warn(f"the name '{label}' is too long for its token, and is cut short")


# --- Dice ---------------------------------------------------------------------------------------------


def dice(words: Vocabulary) -> dict[str, list[tuple[str, Look]]]:
    """The faces of each die that the rules declare."""
    program = words.program
    return {
        words.say(name): [
            (words.say(program.name(face)), look(program, program.name(face))) for face in faces
        ]
        for name, faces in words.world.dice.items()
    }


def plain_dice(words: Vocabulary) -> dict[int, int]:
    """For each number of sides, the most that one line rolls."""
    most: dict[int, int] = {}
    for roll in words.outline.all(ast.Roll):
        thrown = [tuple(map(int, each.text.lower().split("d"))) for each in roll.find(ast.Dice)]
        for _, sides in thrown:
            most[sides] = max(most.get(sides, 0), sum(count for count, each in thrown if each == sides))
    return most


def draw_die_face(press: Press, die: str, face: tuple[str, Look], canvas: Canvas) -> None:
    hue = colour(face[1].colour, white)
    paint(canvas, hue)
    canvas.rect(0, 0, *DIE_FACE, fill=1)
    _labelled(press, canvas, press.lettering.symbol(face[1].symbol), face[0], DIE_FACE[0], ink_on(hue))
    ink = GREY if hue == white else ink_on(hue)
    press.lettering.centred(
        canvas, die, (DIE_FACE[0] / 2, 1.6 * mm), (DIE_FACE[0] - mm, 2.4 * mm), 4.5, ink=ink
    )


# --- The record sheet ---------------------------------------------------------------------------------


def record_sheet(words: Vocabulary) -> list[Block]:
    """A box for each value, with what it starts at."""
    kept = [each for each in _declared(words) if not _is_on_the_board(words, each) and each.deck is None]
    blocks = [
        row
        for kind in words.program.kinds
        for row in _rows(words, kind, [v for v in kept if v.kind == kind.name])
    ]
    advice = "Use a pencil. Each box shows what it starts at. Keep anything secret on a slip of your own."
    return [Heading("Record sheet", 0), Paragraph(advice), *blocks] if blocks else []


def _rows(words: Vocabulary, kind: Kind, variables: list[Variable], across: int = 6) -> Iterator[Row]:
    program = words.program
    for start in range(0, kind.count if variables else 0, across):
        holders = kind.values[start : start + across]
        names = ("shared" if kind.role == "table" else words.say(program.name(each)) for each in holders)
        yield Row("", tuple(map(capital, names)), is_header=True)
        for variable in variables:
            each = variable.size // kind.count
            for offset in range(each):
                name = words.say(variable.labels[offset].rpartition("'s ")[2])
                firsts = (program.initial[variable.slot + (h - kind.first) * each + offset] for h in holders)
                cells = ("" if v == NONE else program.name(v, variable.style) for v in firsts)
                shown = tuple({"false": "☐", "true": "☑"}.get(cell, words.say(cell)) for cell in cells)
                yield Row(capital(name) + " (secret)" * (variable.viewers[0] != program.everyone), shown)
