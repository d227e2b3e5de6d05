"""The checker knows what each name refers to."""

import re

import pytest

from ruledsl.compiler import build
from ruledsl.compiler.variants.merge import merge
from ruledsl.syntax import ast, quotations
from ruledsl.syntax.lines import keywords
from tests.compiler.shelf import EXAMPLES, GAMES, sources_of
from tests.language.kit import sources

BUILT_IN = re.compile(
    r"""\W | card | space | number | direction | winner | mark | pile | stack | neighbour | distance | way
    | next | previous | owner | place | steps_left | steps_taken | name | row | eliminated | over
    | bundle | size | change | rounds | all | colour | columns | symbol | picture | across | diagonally
    | turned | flipped | bottom | holder | this\ card | first_end | second_end
    | site | patch | tile | terrain | closed | openings | red | blue | green | purple | grey
    | empty | nothing | corner | edge | [a-z]\d+ | (north|south)?(east|west)?(_corner|_edge)?""",
    re.VERBOSE,
)
REFERENCE = [name for name in EXAMPLES if "language/" in name]

NAMESAKES = """\
game "Namesakes" for 2 players
track road from 0 to 9, going on
piece ship: 1 for each player, starting on 0
each player has:
    load: a number from 0 to 9
each ship has:
    load: a number from 0 to 9
define ship is laden: ship's load is above 0
turn:
    phase early:
        roll 1d2 as pips
        raise player's load by pips
    roll 1d3 as pips
    for each ship that is laden:
        move ship on by pips
    let player choose another player as rival
    end game, won by rival
rule dock when ship lands on 3:
    say "{ship's load}"
"""


def spelt(declared, text):
    return declared is not None and text in (declared.text, f"{declared.text}s", f"{declared.text}es")


def cells(found):
    """The names that its spreadsheets give, which stand in no rule file."""
    sheets = (text for name, text in found.texts.items() if name.endswith(".csv"))
    return {
        cell.lower().replace(".", "").replace(" ", "_") for text in sheets for cell in re.split("[,\n]", text)
    }


@pytest.mark.parametrize("name", [*GAMES, "quicksand/shorter.rules", *REFERENCE])
def test_every_name_of_the_designers_leads_to_its_declaration(name):
    found = sources_of(name)
    symbols = {word.span: each for word, each in build.analyse(found).references.symbols.items()}
    rules, imported = merge(found), cells(found)
    # A variant may leave its base's scenarios and strategies with nothing to refer to.
    optional = ast.Scenario | ast.Strategy
    parts = [p for p in rules.parts if not isinstance(p, optional) or p.span.file == rules.files[-1]]
    words = [each for part in parts for each in quotations.walk(part) if isinstance(each, ast.Word)]
    own = [w for w in words if not (w.text in keywords() or w.text in imported or BUILT_IN.fullmatch(w.text))]
    declared = {word: getattr(symbols.get(word.span), "declared", None) for word in own}
    assert own and [word for word, span in declared.items() if not spelt(span, word.text)] == []
    assert [span for span, symbol in symbols.items() if span.text.casefold() != symbol.name.casefold()] == []


@pytest.mark.parametrize(
    ("line", "column", "kind", "lines"),
    [
        (12, 24, "property", [5, 12]),
        (19, 18, "property", [7, 8, 19]),
        (12, 32, "name", [11, 12]),
        (15, 25, "name", [13, 15]),
        (14, 27, "define", [8, 14]),
        (19, 11, "name", [3, 6, 8, 8, 14, 15, 18, 19]),
    ],
)
def test_names_that_are_spelt_alike_are_told_apart(line, column, kind, lines):
    references = build.analyse(sources(NAMESAKES)).references
    symbol = references.at("game", line, column)
    assert (symbol.kind, symbol.declared.line) == (kind, lines[0])
    assert [span.line for span in references.uses(symbol.declared)] == lines


def test_a_word_that_only_implies_a_name_refers_to_nothing():
    column = NAMESAKES.splitlines()[15].index("another") + 1
    assert build.analyse(sources(NAMESAKES)).references.at("game", 16, column) is None


def test_a_variant_adds_to_a_list_that_its_base_declares():
    base, more = NAMESAKES + "list good: salt\n", 'variant "More" of game\nadd list good has:\n    silk\n'
    declared = build.analyse(sources(base, "more", more=more)).references.at("more", 2, 10).declared
    assert (declared.file, declared.line) == ("game", 20)
