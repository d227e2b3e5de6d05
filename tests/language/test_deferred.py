"""Classes of node behave as attrs classes, whichever way they are first used."""

import pytest
from attrs import evolve, field, fields
from attrs.exceptions import FrozenInstanceError

from ruledsl.syntax.ast.deferred import tree_node


@pytest.fixture
def kinds():
    @tree_node
    class Base:
        note: str = field(default="", kw_only=True)

    @tree_node
    class Pair(Base):
        left: int
        right: int = 2

    class Plain(Pair):
        pass

    return Base, Pair, Plain


@pytest.mark.parametrize("which", [1, 2])
def test_the_first_instance_is_whole_and_immutable(kinds, which):
    pair = kinds[which](1, note="n")
    changed = evolve(pair, right=3)
    assert (type(changed), changed.left, changed.right, changed.note) == (kinds[which], 1, 3, "n")
    assert pair != evolve(pair)
    with pytest.raises(FrozenInstanceError):
        pair.left = 5


def test_fields_are_known_before_any_instance(kinds):
    base, pair, _ = kinds
    base()
    assert [each.name for each in fields(pair)] == ["note", "left", "right"]
