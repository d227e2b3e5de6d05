"""Maps of tiles, against a brute-force model on seeded random tiles, in both engines."""

import random
from collections import Counter
from itertools import pairwise

import pytest

from ruledsl.machine.interpreter import Output
from tests.language.kit import failure, mistakes, one_turn, pauses, program, said
from tests.native.lockstep import same_steps

SQUARE = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
HEX = {"northeast": (1, -1), "east": (2, 0), "southeast": (1, 1)}
HEX |= {"southwest": (-1, 1), "west": (-2, 0), "northwest": (-1, -1)}
EDGES = [["sea"], ["sea"], ["dry_land"], ["sea", "dry_land"], ["dry_land", "sea"], ["sea", "reef", "sea"]]

GAME = """
game "Test" for 1 player
list ground: sea, dry_land, reef
deck tiles:
{tiles}
map chart of tiles, showing ground{diagonals}
table has:
    bag: a pile of tiles, starting full, seen by none
    digest: a number from 0 to 99999
action tell with a number as fact:
    set digest to (digest * 7 + fact) modulo 99991
    say "{{fact}}"
define site's tally: (the count of every region of site) + 100 * (the count of every neighbour of site)
define region's tally: (region's size + 20 * region's openings + 2000 * (the count of every patch in region) +
    100000 * (the count of every neighbour of region) + 5000000 * region's ground's number)
turn:
    draw a card in bag as tile
    let player choose a site that is empty as spot, so that spot fits tile or no site fits tile
    let player choose a direction as way, so that tile fits spot facing way or no site fits tile
    say "{{tile}} {{spot's column}} {{spot's row}} {{way}}"
    lay tile on spot facing way
    for each site:
        do tell with site's tally as fact
    for each region of chart:
        do tell with region's tally as fact
    if bag is empty:
        end game, drawn
"""


class Model:
    """Knows only coordinates, and works everything out afresh."""

    def __init__(self, steps, diagonals):
        self.steps, self.laid = list(steps.values()), {}
        self.near = self.steps + [(1, 1), (1, -1), (-1, 1), (-1, -1)] * diagonals

    def sites(self):
        return {(0, 0)} | {(x + dx, y + dy) for x, y in self.laid for dx, dy in self.steps}

    def opposing(self, at):
        """For each side, the site there and the patches that it shows this way, in this tile's order."""
        for side, (dx, dy) in enumerate(self.steps):
            other = at[0] + dx, at[1] + dy
            yield other, self.laid[other][side - len(self.steps) // 2][::-1] if other in self.laid else None

    def fits(self, at, sides):
        pairs = zip(sides, self.opposing(at), strict=True)
        return all(theirs is None or grounds(mine) == grounds(theirs) for mine, (_, theirs) in pairs)

    def regions(self):
        found = [{(at, patch)} for at, sides in self.laid.items() for patch in {p for s in sides for p in s}]
        for at, sides in self.laid.items():
            for mine, (other, theirs) in zip(sides, self.opposing(at), strict=True):
                for a, b in zip(mine, theirs, strict=True) if grounds(mine) == grounds(theirs or ()) else ():
                    joined = [each for each in found if each & {(at, a), (other, b)}]
                    found = [each for each in found if each not in joined] + [set().union(*joined)]
        return found

    def tallies(self):
        regions, sites = self.regions(), self.sites()
        for at in sites:
            own = {(at, patch) for side in self.laid.get(at, ()) for patch in side}
            own = own or {(other, patch) for other, side in self.opposing(at) for patch in side or ()}
            around = sum((at[0] + dx, at[1] + dy) in sites for dx, dy in self.near)
            yield sum(bool(each & own) for each in regions) + 100 * around
        rims = {at: [(at, patch) for side in sides for patch in side] for at, sides in self.laid.items()}
        touching = [set(pair) for rim in rims.values() for pair in pairwise([*rim, rim[0]])]
        for region in regions:
            ends = sum(
                (at, patch) in region
                for at, sides in self.laid.items()
                for side, (_, theirs) in zip(sides, self.opposing(at), strict=True)
                for patch in (side if theirs is None else ())
            )
            near = [it for it in regions if it != region and any(p & it and p & region for p in touching)]
            ground = ["sea", "dry_land", "reef"].index(min(region)[1][0]) + 1
            size = len({at for at, _ in region})
            yield size + 20 * ends + 2000 * len(region) + 100_000 * len(near) + 5_000_000 * ground


def grounds(side):
    return [ground for ground, _ in side]


def turned(sides, turns):
    return sides[-turns:] + sides[:-turns]


@pytest.mark.parametrize(
    ("seed", "steps", "diagonals"), [(0, SQUARE, True), (1, SQUARE, False), (2, HEX, False), (3, HEX, False)]
)
def test_a_map_agrees_with_brute_force(seed, steps, diagonals):
    chance, model, output = random.Random(seed), Model(steps, diagonals), Output()
    tiles = {
        f"kind_{letter}": [[(g, chance.randint(1, 2)) for g in chance.choice(EDGES)] for _ in steps]
        for letter in "abcdef"
    }
    lines = (
        f"    {name}: 2 copies, "
        + ", ".join(
            f'{way} "{", ".join(f"{g} {n}" for g, n in side)}"'
            for way, side in zip(steps, sides, strict=True)
        )
        for name, sides in tiles.items()
    )
    compiled = program(GAME.format(tiles="\n".join(lines), diagonals=", with diagonals" * diagonals))
    offers = [(compiled.code[state[0]], pause) for state, pause in pauses(compiled, seed, output=output)]
    assert offers[-1][1].failure is None
    counts = iter(len(pause.values) for at, pause in offers if getattr(at, "name", "") in ("spot", "way"))
    told = [
        compiled.sentence(t.message, t.values)
        for t in output.told
        if compiled.messages[t.message].kind == "say"
    ]
    starts = [index for index, line in enumerate(told) if " " in line]
    assert len(starts) == 12
    for start, stop in pairwise([*starts, len(told)]):
        name, column, row, way = told[start].lower().replace("kind ", "kind_").split()
        at, empty = (int(column), int(row)), model.sites() - set(model.laid)
        legal = [(s, n) for s in empty for n in range(len(steps)) if model.fits(s, turned(tiles[name], n))]
        legal = legal or [(s, n) for s in empty for n in range(len(steps))]
        assert (at, list(steps).index(way)) in legal
        assert (next(counts), next(counts)) == (len(dict(legal)), sum(s == at for s, _ in legal))
        model.laid[at] = turned(tiles[name], list(steps).index(way))
        assert Counter(map(int, told[start + 1 : stop])) == Counter(model.tallies())
    if seed % 2 == 0:
        assert not same_steps(compiled, seed, 2, 20, quick=True)


PARTS = """
list ground: sea, land, tower
deck tiles:
    coast: 4 copies, north land, east "land, sea", south sea, west "sea, land"
    keep: 1 copy, north land, east land, south land, west land, middle tower, height 3
map chart of tiles, showing ground, with diagonals
table has:
    bag: a pile of tiles, starting full, seen by none
"""


def test_what_a_site_and_a_patch_know():
    body = """
    lay a coast in bag on site 1
    note (the patch of site 1 whose ground is land)'s region as shore
    lay a keep in bag on site 1's north facing west
    note (the patch of site 2 whose ground is tower) as top
    say "{top}, {top's site}, {top's tile's height}, {top's region is closed}, {the neighbour of top}"
    note south as way
    say "{site 2's way}, {site 2's southeast}, {site 2's row}, {site 2's facing}, {site 3 is empty}"
    say "{shore}, {shore's size}, {shore holds site 2}, {the count of every site}"
    """
    assert [line.replace("_", " ") for line in said(program(one_turn(body, PARTS)))] == [
        "Tower of keep 1, site 2, 3, true, land of keep 1",
        "Site 1, site 3, -1, west, true",
        "The region of land of coast 1, 2, true, 8",
    ]


def test_a_region_that_was_named_before_a_join_is_the_whole():
    body = """
    lay a keep in bag on site 1
    note (the patch of site 1 whose ground is land)'s region as before
    lay a coast in bag on site 4
    say "{before's size} {before is (the patch of site 4 whose ground is land)'s region}"
    """
    assert said(program(one_turn(body, PARTS))) == ["2 true"]


def test_a_straight_row_has_room_for_all_its_sites():
    body = "note site 1 as end\nrepeat 5 times:\n    lay a card in bag on end\n    set end to end's east\n"
    assert said(program(one_turn(body + 'say "{the count of every site}"', PARTS))) == ["17"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lay a coast in bag on site 1", "site 1 already has a tile"),
        ("lay a coast in bag on site 9", "site 9 is not on the map yet"),
        ("lay site 1's tile on site 2", "no tile can leave the map"),
        ("put every card into bag", "no tile can leave the map"),
    ],
)
def test_failures(line, message):
    assert message in str(failure(program(one_turn(f"lay a coast in bag on site 1\n{line}", PARTS))))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"land, sea"', '"land, see"', "coast's east names 'see', which tiles do not show"),
        (", south sea", "", "the tile coast does not say what is on its south side"),
        ("middle tower", "middle land", "both in its middle and on a side"),
        ("showing ground", "showing grund", "there is no list called 'grund'"),
        ("chart of tiles", "chart of tyles", "there is no deck called 'tyles'"),
        ("4 copies", "500 copies", "at most 500 tiles"),
        ("table has", "each player has", "several piles start full"),
        ("table has", "each card has:\n    worn: a mark\ntable has", "cannot have properties"),
        ("sea, land, tower", "sea, land, tower, site", "'site' already means something"),
        ("sea, land, tower", "sea, land, tower, north", "'north' is a direction"),
        ("note site 1 as spot", "set site 1's column to 2", "cannot be changed like this"),
        ("note site 1 as spot", "lay player on site 1", "is a player, but a card"),
        ("note site 1 as spot", "note site 1 fits player as good", "is a player, but a card"),
        ("note site 1 as spot", "note the count of every space of chart as many", "a map has no space"),
    ],
)
def test_mistakes(old, new, message):
    (mistake,) = mistakes(one_turn("note site 1 as spot", PARTS).replace(old, new))
    assert message in mistake.message
