"""What must hold of every playtest: secrets stay with their seats, and only a seat's own new move counts."""

import contextlib
import json
import os
from random import Random

import pytest

from ruledsl.diagnostics import RuledslError
from ruledsl.play.streams import Streams
from tests.playtest.kit import Table

# Every kind of secret, and none that ever comes out. All that is public is the bell, and the die named 1d6.
SPIES = """\
game "Spies" for 3 players

deck pack:
    agent: 1 copy for each rank from 1 to 5

table has:
    bell: a number from 0 to 9, starting at 0

each player has:
    stock: a pile of pack, starting full, seen by none
    hand: a pile of pack, seen by owner
    safe: a pile of pack, seen by owner
    sent: a card of pack, or none, seen by owner, reset each round
    code: a number from 1 to 4, starting at 1, seen by owner
    luck: a number from 0 to 99, starting at 0, seen by owner

round:
    for each player:
        deal 2 from player's stock to player's hand
    secretly for each player:
        let player choose a card in player's hand as player's sent
        let player choose a number from 1 to 4 as player's code
    for each player:
        put player's sent into player's safe
    secretly for each player:
        let player choose a number from 1 to 3 as tries
        repeat tries times:
            roll 1d4 as omen
            let player choose a number from 1 to omen as kept
            raise player's luck by kept
            say "{player} keeps {kept}."
    for each player:
        let player choose a number from 1 to 3 as rung
        roll 1d6 as echo
        set bell to rung + echo
    end game, drawn
"""
SEATINGS = [("human",) * 3, ("human", "random", "human"), ("random", "human", "human")]
SEEDS = range(int(os.environ.get("RULEDSL_PLAYTEST_EXAMPLES", 4)))


def in_world(world, viewer):
    """Dice, deals and bots that do the same in every world if the viewer sees them, and otherwise differ."""

    def draw(streams, match, bot):
        own = f"player {viewer}'s" in match.name or (match.name == "1d4" and last_chooser(match) == viewer)
        if own or match.name in ("1d6", "rung"):
            return Random(repr((match.name, match.turns, match.pause.values))).choice(match.pause.values)
        return Random(repr((world, len(match.steps)))).choice(match.pause.values)

    return draw


def last_chooser(match):
    return next(step.pause.seat + 1 for step in reversed(match.steps) if step.pause.seat >= 0)


def everything_sent(seats, viewer, script, world):
    """Each page that the viewer is sent in a game, and its moves. `world` settles the others' secrets."""
    public, secret, sent = Random(script), Random(world), []

    def look():
        if sent[-1:] != [page := table.page(viewer)]:
            sent.append(page)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Streams, "draw", in_world(world, viewer))
        # One move at a time, so that every position is looked at, as it might be on a slow machine.
        patch.setattr("ruledsl.web.playtest.table._SLICE", -1)
        table = Table(SPIES, *seats, seed=world)
        while look() or not table.match.ended:
            if table.running:
                table.step()
                continue
            asked = list(filter(table.question, table.people))
            player = asked[0] if len(asked) == 1 else public.choice(asked)
            question = table.question(player)
            names, is_open = [option.name for option in question.options], question.name == "rung"
            if is_open and public.random() < 0.25 and len(table.minutes.undos) < 2:
                table.ask_to_undo(player)
                for other in (each for each in table.people if each != player):
                    look()
                    table.send(other, do="vote", number=table.votes, agrees=True)
                continue
            if player != viewer and secret.random() < 0.3:
                said = {"label": str(secret.random()), "mood": "other", "text": str(names)}
                table.send(player, do="note", game=1, line=-1, **said)
            option = (public if is_open or player == viewer else secret).choice(names)
            table.send(player, do="choose", ticket=table.tickets[player - 1], option=option)
    return sent, table.match.history


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_sent_to_a_seat_depends_on_anothers_secret_or_on_the_seed(seed):
    viewer, script, world = (2, 1, 3, None)[seed % 4], seed, 1000 + 2 * seed
    seats = ["human" if player == viewer else name for player, name in enumerate(SEATINGS[seed % 3], 1)]
    sent, moves = everything_sent(seats, viewer, script, world)
    sent_elsewhere, moves_elsewhere = everything_sent(seats, viewer, script, world + 1)
    assert moves != moves_elsewhere
    assert sent == sent_elsewhere
    assert sent[-1]["prompt"]["kind"] == "over"


def next_request(table, random):
    """Something that a page would send now, and whose page it is."""
    if table.vote is not None:
        player = random.choice(table.page(None)["prompt"]["undecided"])
        return player, {"do": "vote", "number": table.votes, "agrees": random.random() < 0.7}
    player = random.choice(list(filter(table.question, table.people)))
    page = table.page(player)
    own, luck = page["own"], random.random()
    if luck < 0.1 and own["undo"]:
        return player, {"do": "undo", "ticket": own["ticket"], "number": own["undo"]}
    if luck < 0.2:
        note = {"game": 1, "label": str(random.random()), "line": 0, "mood": "bored", "text": ""}
        return player, {"do": "note", **note}
    option = random.choice(page["prompt"]["options"])["name"]
    return player, {"do": "choose", "ticket": own["ticket"], "option": option}


def assert_changes_nothing(table, sender, body):
    before = json.dumps(table.saved())
    with contextlib.suppress(RuledslError):
        table.send(sender, **body)
    assert json.dumps(table.saved()) == before, (sender, body)


def choices_of(table, player):
    made = [move.option for move in table.match.history if move.player == player]
    return made + [row[0] for row in table.saved()["game"]["picks"][player]]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_move_sent_twice_late_or_for_another_seat_does_no_harm_across_restarts(seed):
    seats = SEATINGS[seed % 3]
    table, random, earlier = Table(SPIES, *seats, seed=seed), Random(seed), []
    while table.settle() or not table.match.ended:
        player, body = next_request(table, random)
        others = [each for each in table.people if each != player]
        if body["do"] == "choose":
            for other in [None, *(each for each in others if not table.question(each))]:
                ticket = table.tickets[other - 1] if other else body["ticket"]
                assert_changes_nothing(table, other, {**body, "ticket": ticket, "player": player})
        before = {each: choices_of(table, each) for each in table.people}
        table.send(player, **body, player=others[0], seat=others[0])
        table.settle()
        if body["do"] == "choose":
            before[player].append(body["option"])
            assert {each: choices_of(table, each) for each in table.people} == before
        if random.random() < 0.06:
            pages, table = [table.page(each) for each in table.people], table.restarted()
            assert [table.page(each) for each in table.people] == pages
        earlier.append((player, body))
        for sender, old in [(player, body), *random.sample(earlier, min(4, len(earlier)))]:
            assert_changes_nothing(table, sender, old)
    assert table.playtest().record.replay().history == table.match.history
