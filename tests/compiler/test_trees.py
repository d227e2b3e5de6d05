"""The grammar, the two trees and the passes over them leave nothing out."""

from importlib import import_module
from pkgutil import iter_modules

import pytest

from ruledsl.compiler import build, typed  # noqa: F401  Importing the passes registers their cases.
from ruledsl.compiler.check.context import check_statement, check_value
from ruledsl.compiler.lower.context import lower_statement, lower_value
from ruledsl.compiler.typed import statements, values
from ruledsl.syntax import ast, parser
from ruledsl.syntax.format import unparse_file
from tests.compiler.shelf import FILES

COMMENTED = """\
# above the header
game "Notes" for 1 player  # beside it

# above a part
turn:  # beside an opener
    # above a line

    # after a gap
    if true and  # within a continued line
            false:
        say "# no comment"  # beside words
        # at the end of a block
    end game, drawn
# at the end of the file
"""


def classes(modules, base):
    """Those that the modules define or export, and that nothing in them derives from."""
    members = (each for module in modules for each in vars(module).values())
    found = {each for each in members if isinstance(each, type) and issubclass(each, base)}
    return {
        each for each in found if not any(other is not each and issubclass(other, each) for other in found)
    }


def grammar_rules():
    """The names that a parse tree can hold, and whether each is a whole statement."""
    names, statements_ = set(), set()
    for rule in parser._lark().rules:
        kept = [each for each in rule.expansion if not getattr(each, "filter_out", False)]
        passes_on = rule.options.expand1 and len(kept) == 1 and not any(rule.options.empty_indices)
        if name := rule.alias or (not passes_on and (rule.options.template_source or rule.origin.name)):
            names.add(str(name))
        if rule.origin.name == "statement":
            statements_.add(str(name or kept[0].name))
    return {name for name in names if not name.startswith("_")} - {"items", "this_card"}, statements_


def shape(text):
    file, mistakes = parser.parse("file", text)
    assert not mistakes
    nodes = (node for line in (file.header, *file.parts) for node in line.walk())
    return [(type(node), node.text if isinstance(node, ast.Token) else None) for node in nodes]


@pytest.mark.parametrize("name", [*FILES, "commented"])
def test_a_file_is_written_back_with_every_comment(name):
    text = FILES[name].read_text("utf-8") if name in FILES else COMMENTED
    written = unparse_file(parser.parse("file", text)[0])
    assert [line.strip() for line in written.splitlines()] == [line.strip() for line in text.splitlines()]
    assert shape(written) == shape(text)


def test_each_rule_of_the_grammar_has_a_class_and_each_class_a_rule():
    rules, _ = grammar_rules()
    made_otherwise = {ast.Unread, ast.Word, ast.Number, ast.Dice, ast.Text, ast.CardRule, ast.CardModifier}
    assert rules - set(parser._NODES) == set()
    assert {ast.rule_name(each) for each in classes([ast], ast.Node) - made_otherwise} - rules == set()


def test_each_statement_and_value_has_a_check():
    assert {parser._NODES[name] for name in grammar_rules()[1]} == set(check_statement.cases)
    made = {parser._NODES[name] for name in grammar_rules()[0]} | {ast.Word, ast.Number, ast.Dice}
    assert {each for each in made if issubclass(each, ast.Expr)} - {ast.Tally} == set(check_value.cases) - {
        ast.Text
    }


def test_each_checked_node_has_a_lowering():
    own_form = {each for each in check_statement.cases if getattr(each, "__parameters__", ())}
    within_others = {statements.Branch, statements.Option, statements.Walk}
    modules = [import_module(f"{typed.__name__}.{each.name}") for each in iter_modules(typed.__path__)]
    checked = classes(modules, ast.Statement) - within_others
    assert checked | own_form | {ast.Reverse} == set(lower_statement.cases)
    assert classes(modules, values.Typed) == set(lower_value.cases)
