"""Connection, distances, trails and regions, against brute force on seeded random boards, in both engines."""

import random

import pytest

from ruledsl import limits
from tests.language.kit import failure, mistakes, one_turn, program, said
from tests.native.lockstep import same_steps


def steps_from(start, links, barred=()):
    steps = {start: 0}
    for count in range(len(links) + 1):
        for here, there in (pair for a, b, _ in links for pair in ((a, b), (b, a))):
            if steps.get(here) == count and (here == start or here not in barred):
                steps.setdefault(there, count + 1)
    return steps


def longest_from(here, links, barred):
    return max(
        (
            length
            + (
                0
                if a + b - here in barred
                else longest_from(a + b - here, links[:n] + links[n + 1 :], barred)
            )
            for n, (a, b, length) in enumerate(links)
            if here in (a, b)
        ),
        default=0,
    )


def agreeing(facts, parts, setting, **sheets):
    """Each value is stored, so that the native engine must work it out too, and then said."""
    body = setting + "".join(f'set answer to {value}\nsay "{{answer}}"\n' for value in facts)
    parts += (
        "\ntable has:\n    answer: a number from 0 to 9999, or none\n    digest: a number from 0 to 99999\n"
    )
    body = body.replace(
        "\nsay", "\nif answer is not none:\n    set digest to (digest * 7 + answer) modulo 99991\nsay"
    )
    compiled = program(one_turn(body, parts), **sheets)
    assert dict(zip(facts, said(compiled), strict=True)) == {key: str(value) for key, value in facts.items()}
    assert not same_steps(compiled, 0, 1, 2, quick=True)
    return compiled


@pytest.mark.parametrize("seed", range(3))
def test_spaces_agree_with_brute_force(seed):
    chance = random.Random(seed)
    pairs = chance.sample([(a, b) for a in range(1, 10) for b in range(1, a)], 12)
    owned, barred = set(chance.sample(range(1, 10), 7)), set(chance.sample(range(1, 10), 2))
    links = [(a, b, 1) for a, b in pairs if {a, b} <= owned]
    regions = {frozenset(steps_from(each, links)) for each in owned}
    parts = f"""
network land from 1 to 9:
    road between {", ".join(f"{a} and {b}" for a, b in pairs)}
    fort at {", ".join(map(str, barred))}
each space has:
    holder: a player, or none
define holding of player: a space whose holder is player
define realm of player: a region of every holding of player
define region's forts: the count of every fort in region
define region is safe: region holds a fort
define mine: a holding of player 2
"""
    facts = {
        "the count of every realm of player 2": len(regions),
        "the count of every realm of player 1": 0,
        "the highest size of every realm of player 2": max(map(len, regions)),
        "the total forts of every realm of player 2": len(barred & owned),
        "the count of every realm of player 2 that is safe": sum(bool(each & barred) for each in regions),
        "the longest trail along every mine": max(longest_from(each, links, ()) for each in owned),
        "the longest trail along every mine, not through a fort":
            max(longest_from(each, links, barred) for each in owned),
        "the count of every space that is connected to a fort along every mine":
            sum(len(each) for each in regions if each & barred),
        "the count of every space that is connected to every fort along every mine":
            sum(len(each) for each in regions if each >= barred),
    }  # fmt: skip
    for a, b in (chance.sample(range(1, 10), 2) for _ in range(4)):
        near, around = (steps_from(a, links, each) if a in owned else {} for each in ((), barred))
        region = f"(the region of space {a} along every mine)"
        facts[f"the distance from {a} to {b} along every mine"] = near.get(b)
        facts[f"the distance from {a} to {b} along every mine, not through a fort"] = around.get(b)
        facts[f"the first space in {region}"] = min(near, default=None)
        facts[f"the space in {region} with the highest number"] = max(near, default=None)
        facts[f"{region}'s size"] = len(near)
    setting = "".join(f"set space {each}'s holder to player 2\n" for each in owned)
    agreeing(facts, parts, setting)


@pytest.mark.parametrize("seed", range(3))
def test_links_agree_with_brute_force(seed):
    """Some links are doubled, and the lengths differ."""
    chance = random.Random(seed)
    every = [(*chance.sample(range(1, 8), 2), chance.randint(1, 5)) for _ in range(12)]
    held, barred = chance.sample(range(12), 8), set(chance.sample(range(1, 8), 2))
    links = [every[index] for index in held]
    ones, ends = [(a, b, 1) for a, b, _ in links], {end for a, b, _ in links for end in (a, b)}
    regions = {frozenset(steps_from(each, links)) for each in ends}
    sheet = "from,to,length,tag\n" + "".join(f"{a},{b},{n},{tag}\n" for tag, (a, b, n) in enumerate(every))
    parts = f"""
network land from 1 to 7:
    road between "roads.csv"
    fort at {", ".join(map(str, barred))}
each road has:
    paved: a mark
define street: a road that is paved
define district: a region of every street
"""
    facts = {
        "the count of every district": len(regions),
        "the highest size of every district": max(sum(a in each for a, _, _ in links) for each in regions),
    }
    for by, measured in (("", ones), (" by length", links)):
        for words, stops in (("", ()), (", not through a fort", barred)):
            longest = max(longest_from(each, measured, stops) for each in ends)
            facts[f"the longest trail{by} along every street{words}"] = longest
    for a, b in (chance.sample(range(1, 8), 2) for _ in range(4)):
        reached = steps_from(a, links, barred)
        facts[f"the distance from {a} to {b} along every street, not through a fort"] = reached.get(b)
        joined = f"the count of every space that is connected to {a} along every street"
        facts[joined] = len(steps_from(a, links))
    setting = "".join(f"mark (the road whose tag is {each}) as paved\n" for each in held)
    agreeing(facts, parts, setting, roads=sheet)


FIELD = """
grid field of 4 by 3
each space has:
    stone: a player, or none
setup:
    set a1's stone to player 1
    set a2's stone to player 1
    set b2's stone to player 2
    set d3's stone to player 1
"""


def test_a_region_remembers_the_names_that_its_group_used():
    body = """
    for each player as owner:
        for each region of every space whose stone is owner:
            do tell with region as area
    note b2 as square
    let player choose a region of every space whose stone is square's stone as taken
    for each space in taken:
        set space's stone to none
    say "{b2's stone}, {a1 is connected to a2 along every space whose stone is player 1}"
    """
    parts = FIELD + """action tell with a region as area:\n    say "{area}: {area's size}"\n"""
    compiled = program(one_turn(body, parts))
    assert said(compiled) == [
        "The region of a1: 2",
        "The region of d3: 1",
        "The region of b2: 1",
        "None, true",
    ]
    assert not same_steps(compiled, 0, 1, 2)


def test_a_region_that_has_lost_its_first_space_is_not_read_as_empty():
    body = """
    for each region of every space whose stone is player 1:
        set a1's stone to none
        if region's size is 0:
            end game, drawn
    """
    assert "'region' was named after a1, which is no longer in a region" in str(
        failure(program(one_turn(body, FIELD)))
    )


@pytest.mark.parametrize("quick", [False, True])
def test_a_dense_board_is_stopped_alike_in_both_engines(monkeypatch, quick):
    monkeypatch.setattr(limits, "WORK", 200_000)
    compiled = program(one_turn("note the longest trail along every space as most", "grid field of 6 by 6"))
    (stopped,) = same_steps(compiled, 0, 1, 2, quick=quick)
    assert "too many trails" in str(stopped)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("note the longest trail along every player as most", "nothing leads along a player"),
        ("note the longest trail by row along every space as most", "a step from space to space has no row"),
        ("note player is connected to a1 along every space as near", "is a player, but a space is needed"),
        ("note the count of every player in (the region of a1 along every space) as most",
         "never holds a player"),
        ("note (the region of a1 along every space) is (the region of a2 along every space) as same",
         "cannot be compared"),
    ],
)  # fmt: skip
def test_mistakes(line, message):
    assert message in mistakes(one_turn(line, FIELD))[0].message
