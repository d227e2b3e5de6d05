"""What constructs mean, where the reference's own scenarios do not already pin it down."""

import pytest

from ruledsl.machine.interpreter import Status
from tests.language.kit import failure, mistakes, one_turn, pauses, program, said

BOARD = """
    track road from 0 to 9, going forward or back
    each player has:
        place: a space, starting at 0
        gold: a number from 0 to 5
"""


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("2 + 3 * 4 - 1", "13"),
        ("7 / 2 rounded up", "4"),
        ("-7 / 2 rounded up", "-3"),
        ("-7 / 2 rounded down", "-4"),
        ("-7 modulo 3", "2"),
        ("the count of every other player", "2"),
        ("the total number of every player", "6"),
        ("the lowest number of every player whose number is above 1", "2"),
        ("the highest gold of every player whose number is 9", "none"),
        ("the player with the lowest gold then the highest number", "player 3"),
        ("player's previous", "player 3"),
        ("no other player is on 1", "true"),
        ("the count of every number from 2 to player's number + 3", "3"),
        ("the distance from 7 to 2", "5"),
        ("the count of every neighbour of player's place", "1"),
    ],
)
def test_values(written, value):
    assert said(program(one_turn(f'say "= {{{written}}}"', BOARD, players=3))) == [f"= {value}"]


@pytest.mark.parametrize(
    ("body", "parts", "kind", "line", "words"),
    [
        ("raise player's gold by 6", "", "range", "raise", "player 1's gold becomes 6, which is outside"),
        ("move player back by 1", "", "range", "move", "player 1's place becomes -1"),
        ("put player forward by 10", "", "range", "put", "place becomes 10"),
        ("move player forward by player's gold - 1", "", "rule", "move", "cannot go -1 steps"),
        ("note 3 / player's gold rounded up as n", "", "arithmetic", "note", "division by zero"),
        ("note 2 as n\nrepeat:\n    set n to n * n\nuntil n is 0", "", "arithmetic", "set", "overflows"),
        (
            "repeat:\n    set player's gold to 1\nuntil player's gold is 0",
            "",
            "endless",
            "repeat",
            "for ever",
        ),
        ("let player choose a number from 1 to player's gold as n", "", "no_option", "let", "has no option"),
        ("draw a player that is on 5 as p", "", "no_option", "draw", "nothing to draw"),
        ("note (the player that is on 5)'s gold as n", "", "rule", "note", "but has none"),
        ("note the player that is on 0 as p", "", "rule", "note", "more than one"),
        ('for each player, highest gold first:\n    say "x"', "", "rule", "for", "tied"),
        (
            "move player to 1",
            "rule bounce when player lands on 1:\n    move player to 1",
            "endless",
            "move",
            "in bounce, moves set one another off for ever: this is link 101",
        ),
        (
            "raise player's gold by 9",
            "invariant modest: every player's gold is below 3",
            "invariant",
            "invariant",
            "modest",
        ),
    ],
)
def test_failures_name_their_line(body, parts, kind, line, words):
    found = failure(program(one_turn(body, BOARD + "".join(f"    {row}\n" for row in parts.splitlines()))))
    assert (found.kind, found.site.span.source.split()[0].rstrip(":")) == (kind, line)
    assert words in found.message


def test_a_chain_of_a_hundred_links_is_allowed():
    parts = (
        BOARD
        + """
    table has:
        links: a number from 0 to 200
    rule bounce when player lands on 1, if links is below 100:
        raise links by 1
        move player to 1
    """
    )
    assert said(program(one_turn('move player to 1\nsay "{links}"', parts))) == ["100"]


def test_rules_are_judged_together_and_run_in_order():
    parts = (
        BOARD
        + """
    rule first when player lands on 2:
        set player's gold to 1
        say "first"
    rule too_late when player lands on 2, if player's gold is 1:
        say "too late"
    rule judged_before when player lands on 2, if player's gold is 0:
        say "second"
    """
    )
    assert said(program(one_turn("move player forward by 2", parts))) == ["first", "second"]


@pytest.mark.parametrize(
    ("steer", "heard"),
    [
        ("stop player", ["steered 3", "lands 2"]),
        ("put player on 7", ["steered 3"]),
        ("put player 2 on 7", ["steered 3", "enters 2", "lands 5"]),
        ("move player forward by 0", None),
    ],
)
def test_steering_a_move(steer, heard):
    lines = [steer, 'say "steered {player\'s steps_left}"'][:: 1 if heard else -1]
    parts = (
        BOARD
        + f"""
    rule steer when player enters 2:
        {lines[0]}
        {lines[1]}
    rule later when player enters 2:
        say "enters {{space}}"
    rule landing when player lands on a space:
        say "lands {{space}}"
    """
    )
    assert said(program(one_turn("move player forward by 5", parts))) == (
        heard or ["steered 3", "enters 2", "lands 5"]
    )


def test_a_loop_wraps_and_a_chain_can_move_another_kind_of_piece():
    parts = """
    loop ring from 1 to 4, going clockwise or back
    piece cat: 1, starting on 3
    piece mouse: 1, starting on 1
    rule flee when cat lands on a space that holds mouse:
        move mouse back by 2
    """
    body = "move cat clockwise by 2\nput cat clockwise by 5\nsay \"{cat's place} {mouse's place}\""
    assert said(program(one_turn(body, parts))) == ["2 3"]


def test_for_each_fixes_its_list_first():
    body = """
        for each neighbour of player's place as near:
            put player on 7
            say "{near}"
        for each player whose gold is 0:
            set player 2's gold to 1
            say "{player}"
    """
    parts = BOARD.replace("starting at 0", "starting at 3")
    assert said(program(one_turn(body, parts))) == ["2", "4", "Player 1", "Player 2"]


def test_a_limit_never_pulls_the_other_way():
    body = "set player's gold to 5\nraise player's gold by 1, not above 3\nsay \"{player's gold}\""
    assert said(program(one_turn(body, BOARD))) == ["5"]


@pytest.mark.parametrize(
    ("statement", "order"),
    [
        ("give player an extra turn", "12234"),
        ("give player 4 an extra turn", "12344"),
        ("make player 3 miss a turn", "12412"),
        ("reverse the turn order", "12143"),
        ("give player 1 the next turn", "12123"),
        ("eliminate player 4 from game", "12312"),
    ],
)
def test_turn_order(statement, order):
    game = f"""
    game "Order" for 4 players
    table has:
        turns: a number from 0 to 5
    turn:
        raise turns by 1
        say "{{player's number}}"
        if turns is 2:
            {statement}
        if turns is 5:
            end game, drawn
    """
    assert "".join(said(program(game))) == order


def test_ending_a_round_winds_up_the_turn_and_marks_wear_off():
    game = """
    game "Spans" for 2 players
    table has:
        rounds: a number from 0 to 3
        stormy: a mark
    round:
        if rounds is 0:
            mark table as stormy for 2 rounds
        take one turn each
        say "skipped"
    turn:
        end round
    rule after_turn when turn ends:
        say "{player's number} {stormy}"
    rule after_round when round ends:
        raise rounds by 1
        if rounds is 3:
            end game, drawn
    """
    assert said(program(game)) == ["1 true", "2 true", "1 false"]


def test_a_secret_choice_sees_only_the_seats_own_earlier_choices():
    game = """
    game "Sealed" for 2 players
    piece ship: 2 for each player
    each ship has:
        bid: a number from 1 to 2, or none, reset each round
    round:
        secretly for each ship:
            let ship's owner choose a number from 1 to 2 as ship's bid, so that no ship's bid is bid
        end game, drawn
    """
    asked = [
        (pause.seat, len(pause.values)) for _, pause in pauses(program(game)) if pause.status == Status.DECIDE
    ]
    assert asked == [(0, 2), (0, 1), (1, 2), (1, 1)]


def test_odds_of_dice_and_sets():
    body = """
        roll 3d4 as n
        let player choose several of every number from 1 to 4 as s,
            so that the total number of every number in s is 5
    """
    compiled = program(one_turn(body))
    throw, choice = (pause for _, pause in pauses(compiled) if pause.values)
    assert dict(zip(throw.values, throw.weights, strict=True)) == dict(
        enumerate([1, 3, 6, 10, 12, 12, 10, 6, 3, 1], 3)
    )
    assert choice.values == [0b0110, 0b1001]


def test_lines_narrate_themselves_unless_the_designer_speaks():
    body = 'raise player\'s gold by 2\nroll 1d1 as n\nmove player forward by n\nroll 1d1 as m\nsay "{m}!"'
    assert said(program(one_turn(body, BOARD)), kinds=("say", "roll", "move", "change")) == [
        "Player 1's gold goes from 0 to 2.",
        "1d1 shows 1.",
        "Player 1 moves forward 1 from 0.",
        "Player 1 lands on 1.",
        "1!",
    ]


def test_keywords_work_as_names():
    parts = "table has:\n" + "".join(
        f"    {word}: a number from 0 to 9\n" for word in ("score", "turn", "move", "hand", "total", "to")
    )
    assert said(
        program(one_turn('set move to 2\nset to to move + total + 1\nsay "{to}{turn}{score}{hand}"', parts))
    ) == ["3000"]


def test_a_numbered_space_has_properties():
    board = "track road from 0 to 9, going on:\n    toll is 4 at 3"
    assert said(program(one_turn("say \"{space 3's toll} {space 4's toll}\"", board))) == ["4 none"]
    assert "10" in mistakes(one_turn('say "{space 10\'s toll}"', board))[0].message
    assert mistakes(one_turn('say "{space 1}"', "grid field of 2 by 2"))


def test_player_means_the_same_within_defines_actions_and_their_rules():
    parts = """
        grid field of 2 by 1
        each space has:
            disc: a player, starting at player 2
        define space is mine: space's disc is player
        define player's discs: the count of every space that is mine
        action greet:
            say "{player} has {player's discs}"
        rule echo when greet ends:
            say "bye {player}"
    """
    assert said(
        program(one_turn("for each player:\n    do greet\nsay \"{player's next's discs}\"", parts))
    ) == [
        *("Player 1 has 0", "bye player 1", "Player 2 has 2", "bye player 2", "2"),
    ]


def test_a_define_sees_the_things_that_are_named_where_it_is_used():
    parts = """
        grid field of 3 by 2
        define direction is open: space's direction is not none
        define space's ways: the count of every direction that is open
    """
    assert said(program(one_turn("say \"{a1's ways} {b1's ways}\"", parts))) == ["3 5"]


@pytest.mark.parametrize(
    ("board", "start", "way", "spaces"),
    [
        ("track t from 2 to 6, going on or back", "4", "on", "5 6"),
        ("track t from 2 to 6, going on or back", "5", "back", "4 3 2"),
        ("track t from 2 to 6, going on or back", "6", "on", ""),
        ("loop t from 1 to 4, going on or back", "3", "on", "4 1 2"),
        ("loop t from 1 to 4, going on or back", "2", "back", "1 4 3"),
        ("grid t of 4 by 3", "d1", "southwest", "C2 B3"),
        ("grid t of 4 by 3", "b3", "north", "B2 B1"),
        ("hexgrid t of radius 1", "a1", "southeast", "B2 B3"),
    ],
)
def test_the_spaces_beyond_one_come_nearest_first(board, start, way, spaces):
    body = f"""
        note {way} as way
        for each space beyond {start} going way:
            say "{{space}}"
        say "{{the first space beyond {start} going {way}}}"
        say "{{({start})'s way}}"
    """
    *walked, first, next_one = said(program(one_turn(body, board)))
    assert walked == spaces.split()
    assert first == next_one == [*walked, "None"][0]


def test_repeat_while_asks_before_each_pass():
    body = """
        note 0 as n
        repeat while n is below 0:
            say "never"
        repeat while n is below 3:
            raise n by 1
        say "{n}"
    """
    assert said(program(one_turn(body))) == ["3"]


def test_filters_and_rankings_together():
    parts = """
        list nut:
            acorn: size 2, taste 1, shell true
            pecan: size 2, taste 5, shell true
            cashew: size 3, taste 9
            hazel: size 1, taste 7, shell true
        define best: a nut whose shell is true with the highest size
    """
    body = """
        say "{the nut whose size is 2 and whose taste is above 1 and that is not hazel}"
        say "{the count of every best} {the best with the lowest taste} {the best whose taste is 5}"
        say "{the nut with the lowest size then the lowest taste} {hazel is a best} {pecan is a best}"
        for each best:
            say "{best}"
    """
    assert said(program(one_turn(body, parts))) == [
        "Pecan",
        "2 acorn pecan",
        "Hazel false true",
        "Acorn",
        "Pecan",
    ]


def test_the_top_of_a_stack():
    parts = """
        deck d:
            low: 2 copies
            high: 1 copy
        table has:
            stock: a stack of d, starting full, seen by none
            heap: a stack of d, seen by all
    """
    body = """
        say "{the top of heap}"
        put a low in stock onto heap
        put a high in stock onto heap
        note the low in stock as last
        play last onto heap
        put the top of heap into stock
        say "{the top of heap}"
    """
    assert said(program(one_turn(body, parts))) == ["None", "High"]
    assert "nobody has turned up" in failure(program(one_turn("note the top of stock as c", parts))).message


def test_check_tries_the_most_players_and_the_scenarios_defines():
    game = one_turn("do nothing", "piece p: 1500 for each player").replace("2 players", "2 to 4 players")
    assert "too large" in next(each for each in mistakes(game) if each.severity == "error").message
    parts = """
        table has:
            pot: a number from 0 to 9
        define little: 1
        define some: little + 1
        scenario s for 2 players:
            given pot is some
            expect pot is 2
    """
    assert mistakes(one_turn("do nothing", parts)) == ()


def test_round_the_table_from_a_player():
    loop = 'for each other player as p, starting with player 3:\n    say "{p\'s number}"\n'
    assert said(program(one_turn(loop + "reverse the turn order\n" + loop, players=4))) == list("342324")


def test_a_map_and_its_cards():
    parts = """
        network map:
            spaces ash, birch, cedar
            port at ash, cedar
            capital at birch
            road between "roads.csv"
            coast through ash and cedar
        deck tickets:
            ticket: 1 copy for each port, goal capital
        table has:
            stock: a pile of tickets, starting full, seen by all
    """
    body = """
        for each port in stock:
            say "{the distance from port to ash} {a coast holds port}"
        for each card in stock:
            say "{the distance from card's port to card's goal}"
        say "{the higher of 2 and 5} {a coast holds birch}"
    """
    compiled = program(one_turn(body, parts), roads="From;To\nAsh;Birch\nbirch;cedar\n")
    assert said(compiled) == ["0 true", "2 true", "1", "1", "5 false"]
