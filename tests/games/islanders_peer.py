"""Plays Islanders beside Catanatron 3.2.1, which leads: its map, dice, draws and discards are forced on ours.

Before every move the legal moves must be equal, and after it the positions. Where Catanatron departs from the
published rules it is adapted, at the `Departure` comments. `Table.departures` counts those that mattered.
"""

import random
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager
from functools import cache

from catanatron import Color, Game, RandomPlayer
from catanatron.models.actions import generate_playable_actions
from catanatron.models.board import longest_acyclic_path
from catanatron.models.enums import Action, ActionPrompt, ActionType
from catanatron.models.map import BASE_MAP_TEMPLATE, PORT_DIRECTION_TO_NODEREFS, CatanMap
from catanatron.state import yield_resources

import ruledsl
from ruledsl.machine.instructions import CURRENT, NONE, Watching
from ruledsl.native.runtime.machine import NativeInterpreter

GOODS = {"WOOD": "wood", "BRICK": "brick", "SHEEP": "wool", "WHEAT": "grain", "ORE": "ore"}
CARDS = {
    "KNIGHT": "guard",
    "VICTORY_POINT": "monument",
    "ROAD_BUILDING": "roadworks",
    "YEAR_OF_PLENTY": "windfall",
    "MONOPOLY": "levy",
}
BUILDINGS = {"SETTLEMENT": "village", "CITY": "town"}
CHITS = (5, 2, 6, 3, 8, 10, 9, 12, 11, 4, 8, 10, 9, 4, 5, 6, 3, 11)
STEPS = {
    "morning": {"chosen"},
    "business": {"way", "site", "chosen", "given"},
    "chosen": {"levied", "gift"},
    "gift": {"gift"},
    "given": {"taken"},
    "space": {"victim"},
}
"""After each of our decisions, those that belong to the same move of Catanatron's."""
STOCKS = (
    ("roads", "ROADS_AVAILABLE", 15),
    ("villages", "SETTLEMENTS_AVAILABLE", 5),
    ("towns", "CITIES_AVAILABLE", 4),
)
HONOURS = (("pathfinder", "HAS_ROAD"), ("marshal", "HAS_ARMY"))
COMPARED = {"place", "builder", "settler", "building", "longest", *(each[0] for each in STOCKS + HONOURS)}
KEENNESS = {"BUILD_CITY": 20, "BUILD_SETTLEMENT": 20, "BUY_DEVELOPMENT_CARD": 10, "BUILD_ROAD": 3}
MOST_TURNS = 2000


def our_names():
    """For each tile, node and edge. A corner or an edge is named after the first of its spaces, as read."""
    names, tiles = {}, CatanMap.from_template(BASE_MAP_TEMPLATE).land_tiles
    for x, y, z in sorted(tiles, key=lambda at: (at[2], at[0])):
        space = names[x, y, z] = f"{'abcde'[x + 2 + min(z, 0)]}{z + 3}"
        for side, node in tiles[x, y, z].nodes.items():
            names.setdefault(node, f"{space} {side.value.lower()} corner")
        for side, ends in tiles[x, y, z].edges.items():
            for edge in (ends, ends[::-1]):
                names.setdefault(edge, f"{space} {side.value.lower()} edge")
    return names


def spiral():
    """Anticlockwise and inwards, from the top left."""
    for radius in (2, 1):
        x, z = 0, -radius
        for east, south in ((-1, 1), (0, 1), (1, 0), (1, -1), (0, -1), (-1, 0)):
            for _ in range(radius):
                yield x, -x - z, z
                x, z = x + east, z + south
    yield 0, 0, 0


NAMES = our_names()


def longest_road(board, color):
    """By trying every trail."""
    exits = defaultdict(list)
    for (here, there), builder in board.roads.items():
        if builder == color:
            exits[here].append(there)

    def onward(here, used):
        if used and board.is_enemy_node(here, color):
            return len(used)
        roads = ((there, frozenset((here, there))) for there in exits[here])
        return max(
            (onward(there, used | {road}) for there, road in roads if road not in used), default=len(used)
        )

    return max((onward(start, frozenset()) for start in exits), default=0)


class Peer:
    """Catanatron, brought into line with the published rules."""

    def __init__(self, players, seed):
        # It draws on the `random` module, which it seeds. It takes a seed of 0 for none.
        self.game = Game([RandomPlayer(color) for color in list(Color)[:players]], seed + 1)
        self.state, self.board = self.game.state, self.game.state.board
        self.prefix = {color: f"P{seat}_" for seat, color in enumerate(self.state.colors)}
        self.bought, self.departures, self.holder = Counter(), Counter(), None
        # Departure: Catanatron shuffles the chits.
        fertile = (tile for at in spiral() if (tile := self.board.map.land_tiles[at]).resource)
        for tile, chit in zip(fertile, CHITS, strict=True):
            tile.number = chit

    def get(self, color, name):
        return self.state.player_state[self.prefix[color] + name]

    def add(self, color, **amounts):
        for name, amount in amounts.items():
            self.state.player_state[self.prefix[color] + name] += amount

    @contextmanager
    def lent(self, color, **amounts):
        self.add(color, **amounts)
        yield
        self.add(color, **{name: -amount for name, amount in amounts.items()})

    def price_of_a_road(self, color):
        """Departure: Catanatron wants it in hand for the free roads."""
        return self.lent(color, WOOD_IN_HAND=1, BRICK_IN_HAND=1)

    def moves(self):
        state, color = self.state, self.state.current_color()
        if state.current_prompt == ActionPrompt.MOVE_ROBBER:
            # Departure: Catanatron does not let the robber pick a player who has no goods.
            with ExitStack() as loans:
                for each in state.colors:
                    loans.enter_context(self.lent(each, WOOD_IN_HAND=1))
                return generate_playable_actions(state)
        if state.is_road_building or state.is_initial_build_phase:
            return state.playable_actions
        moves = [move for move in state.playable_actions if not move.action_type.value.startswith("PLAY_")]
        if not any(self.get(color, f"{card}_IN_HAND") for card in CARDS if card != "VICTORY_POINT"):
            return moves
        # Departure: Catanatron lets a card be played in the turn that it is bought.
        waiting = {f"{card}_IN_HAND": -copies for card, copies in self.bought.items()}
        # Departure: before the roll, Catanatron allows only a knight.
        with self.lent(color, HAS_ROLLED=1, **waiting), self.price_of_a_road(color):
            plays = [
                move
                for move in generate_playable_actions(state)
                if move.action_type.value.startswith("PLAY_")
            ]
        # Departure: when some resource is short, Catanatron lets a year of plenty take one card for two.
        due = min(2, sum(state.resource_freqdeck))
        plenty = ActionType.PLAY_YEAR_OF_PLENTY
        return moves + [move for move in plays if move.action_type != plenty or len(move.value) == due]

    def make(self, move):
        """Returns the move with what chance made of it."""
        color, kind = move.color, move.action_type
        if kind == ActionType.PLAY_ROAD_BUILDING or self.state.is_road_building:
            with self.price_of_a_road(color):
                made = self.game.execute(move, validate_action=False)
        elif kind == ActionType.MOVE_ROBBER and move.value[1] and not self.purse(move.value[1]):
            self.departures["a victim without goods"] += 1
            made = self.game.execute(Action(color, kind, (move.value[0], None, None)), validate_action=False)
        else:
            bank = list(self.state.resource_freqdeck)
            made = self.game.execute(move, validate_action=False)
            if kind == ActionType.ROLL:
                self.pay_lone_claimants(bank, sum(made.value))
        if kind == ActionType.BUY_DEVELOPMENT_CARD:
            self.bought[made.value] += 1
        elif kind == ActionType.END_TURN:
            self.bought.clear()
        elif kind in (ActionType.BUILD_ROAD, ActionType.BUILD_SETTLEMENT):
            self.recount_roads()
            if not self.state.is_road_building:
                self.state.playable_actions = generate_playable_actions(self.state)
        return made

    def pay_lone_claimants(self, bank, number):
        """Departure: Catanatron's short bank pays nobody, even if only one player has a claim."""
        claims, _ = yield_resources(self.board, [99] * len(GOODS), number)
        for index, resource in enumerate(GOODS):
            claimants = [color for color, claim in claims.items() if claim[index]]
            if len(claimants) == 1 and claims[claimants[0]][index] > bank[index] > 0:
                self.departures["a lone claim on a short bank"] += 1
                self.add(claimants[0], **{f"{resource}_IN_HAND": bank[index]})
                self.state.resource_freqdeck[index] = 0
                self.state.playable_actions = generate_playable_actions(self.state)

    def recount_roads(self):
        """Departure: where a road meets a rival's building, Catanatron may miscount it or misplace the award.

        It leaves out a last stretch that ends at the building. After a cut it gives the award to the first of
        the longest, even below five or in a tie. Without such a meeting, its figures must be the recount's.
        """
        board, colors = self.board, self.state.colors
        lengths = {color: longest_road(board, color) for color in colors}
        met = {color for (node, _), color in board.roads.items() if board.is_enemy_node(node, color)}
        for color in set(colors) - met:
            paths = (longest_acyclic_path(board, part, color) for part in board.connected_components[color])
            assert lengths[color] == max(map(len, paths), default=0)
        best = max(lengths.values())
        leaders = [color for color in colors if lengths[color] == best >= 5]
        if self.holder not in leaders:
            self.holder = leaders[0] if len(leaders) == 1 else None
        if board.road_color != self.holder:
            assert met
            self.departures["the longest road awarded otherwise"] += 1
        for color in colors:
            gained = (color == self.holder) - self.get(color, "HAS_ROAD")
            self.add(color, HAS_ROAD=gained, VICTORY_POINTS=2 * gained, ACTUAL_VICTORY_POINTS=2 * gained)
        board.road_lengths.update(lengths)
        board.road_color, board.road_length = self.holder, best

    def purse(self, color):
        return [
            ours for resource, ours in GOODS.items() for _ in range(self.get(color, f"{resource}_IN_HAND"))
        ]

    def winner(self):
        """Departure: Catanatron lets a player win in another's turn, and halfway through a card."""
        state, color = self.state, self.state.colors[self.state.current_turn_index]
        whole = state.current_prompt == ActionPrompt.PLAY_TURN and not state.is_road_building
        return color if whole and self.get(color, "ACTUAL_VICTORY_POINTS") >= self.game.vps_to_win else None


class Table:
    """One game on both sides. The match must be about to draw its island."""

    def __init__(self, match, seed):
        self.match, self.peer = match, Peer(match.game.players, seed)
        self.dice, self.departures = random.Random(seed), self.peer.departures
        self.made, self.positions = Counter(), 0
        self.players = {color: f"player {seat}" for seat, color in enumerate(self.peer.state.colors, 1)}
        self.name = cache(match.program.name)

    def play(self):
        """Whether the game was compared to its end. Any difference is an `AssertionError`."""
        match, peer = self.match, self.peer
        self.lay_out()
        while not (winner := peer.winner()):
            if peer.state.num_turns > MOST_TURNS:
                return False
            moves = {self.path(move): move for move in peer.moves()}
            assert set(moves) == (ours := self.our_moves()), (match.name, set(moves) ^ ours)
            # A kind of move first, so that the many roads and trades do not crowd out the rest.
            kinds = sorted({move.action_type.value for move in moves.values()})
            (kind,) = self.dice.choices(kinds, [KEENNESS.get(kind, 1) for kind in kinds])
            paths = sorted(path for path in moves if moves[path].action_type.value == kind)
            (path,) = self.dice.choices(paths, [self.appeal(moves[path]) for path in paths])
            self.made[kind] += 1
            self.follow(path, peer.make(moves[path]))
            self.compare()
        assert match.status == "over" and [f"player {each}" for each in match.winners] == [
            self.players[winner]
        ]
        return True

    def appeal(self, move):
        """Rich and varied sites make for shorter games, and run the bank dry."""
        if move.action_type != ActionType.BUILD_SETTLEMENT:
            return 1
        tiles = [tile for tile in self.peer.board.map.adjacent_tiles[move.value] if tile.resource]
        return 3 ** (sum(6 - abs(7 - tile.number) for tile in tiles) + len({tile.resource for tile in tiles}))

    def lay_out(self):
        island = self.peer.board.map
        ports = {
            NAMES[tuple(port.nodes[end] for end in PORT_DIRECTION_TO_NODEREFS[port.direction])]: port.resource
            for port in island.ports_by_id.values()
        }
        for resource in GOODS:
            for at, tile in island.land_tiles.items():
                if tile.resource == resource:
                    self.match.apply(NAMES[at])
            assert {option.name for option in self.match.options} == set(ports)
            self.match.apply(berth := next(edge for edge, ware in ports.items() if ware == resource))
            del ports[berth]
        values = self.match.view("all").values
        for at, tile in island.land_tiles.items():
            ours = values[f"{NAMES[at]}'s crop"], values[f"{NAMES[at]}'s token"]
            assert ours == (GOODS.get(tile.resource), tile.number)

    def path(self, move):
        """The options that make one of Catanatron's moves in our game."""
        state, value = self.peer.state, move.value
        free = state.is_initial_build_phase or state.is_road_building
        play = "play" if self.peer.get(move.color, "HAS_ROLLED") else "play_first"
        match move.action_type:
            case ActionType.BUILD_ROAD:
                return (NAMES[value],) if free else ("road", NAMES[value])
            case ActionType.BUILD_SETTLEMENT:
                return (NAMES[value],) if free else ("village", NAMES[value])
            case ActionType.BUILD_CITY:
                return "town", NAMES[value]
            case ActionType.MOVE_ROBBER:
                return NAMES[value[0]], self.players.get(value[1], "none")
            case ActionType.MARITIME_TRADE:
                return "exchange", GOODS[value[0]], GOODS[value[-1]]
            case ActionType.PLAY_KNIGHT_CARD:
                return play, "guard"
            case ActionType.PLAY_ROAD_BUILDING:
                return play, "roadworks"
            case ActionType.PLAY_YEAR_OF_PLENTY:
                return play, "windfall", *(GOODS[each] for each in value)
            case ActionType.PLAY_MONOPOLY:
                return play, "levy", GOODS[value]
        return (
            {"ROLL": "roll", "BUY_DEVELOPMENT_CARD": "fortune", "END_TURN": "done"}[move.action_type.value],
        )

    def our_moves(self):
        def paths(match):
            if match.name not in STEPS:
                yield from ((option.name,) for option in match.options)
                return
            for option in match.options:
                if option.name in ("roll", "fortune", "done"):
                    yield (option.name,)
                    continue
                (after := match.copy()).apply_value(option.value)
                rests = paths(after) if after.name in STEPS[match.name] else [()]
                for path in ((option.name, *rest) for rest in rests):
                    yield (
                        tuple(sorted(path, key=list(GOODS.values()).index)) if match.name == "gift" else path
                    )

        if self.match.name == "2d6":  # A player without cards is not asked.
            return {("roll",)}
        assert f"player {self.match.player}" == self.players[self.peer.state.current_color()]
        return set(paths(self.match))

    def follow(self, path, made):
        match = self.match
        for option in path if match.status == "decision" else ():
            match.apply(option)
        if made.action_type == ActionType.BUY_DEVELOPMENT_CARD:
            match.apply(CARDS[made.value])
        elif made.action_type == ActionType.MOVE_ROBBER and made.value[2]:
            match.apply(GOODS[made.value[2]])
        elif made.action_type == ActionType.ROLL:
            match.apply(sum(made.value))
            self.discard()

    def discard(self):
        """Departure: Catanatron picks the discards at random, and goes round from the first seat."""
        match, state, dropped = self.match, self.peer.state, {}
        while state.is_discarding:
            made = self.peer.make(*state.playable_actions)
            dropped[self.players[made.color]] = sorted(made.value, key=list(GOODS).index)
        while match.name == "dropped":
            for resource in dropped.pop(f"player {match.player}"):
                match.apply(GOODS[resource])
        assert not dropped

    def compare(self):
        """Reads the state's slots, as a whole `View` after every move would take ten times as long."""
        program, state = self.match.program, self.match.state
        assert self.match.failure is None, str(self.match.failure)
        values, piles = self.position()
        ours = {
            label: self.name(value)
            for each in program.variables
            if each.name in COMPARED
            for label, value in zip(each.labels, state[each.slot : each.slot + len(each.labels)], strict=True)
            if value != NONE
        }
        if self.peer.state.current_prompt == ActionPrompt.MOVE_ROBBER:
            # The army is counted once the robber has moved, and in Catanatron before.
            ours.pop("marshal", None), values.pop("marshal", None)
        assert ours == values
        assert state[CURRENT] == self.peer.state.current_turn_index or self.peer.state.is_initial_build_phase
        for deck in program.decks:
            kinds = list((CARDS if deck.name == "fortunes" else GOODS).values())
            assert list(deck.cards) == kinds
            for index, pile in enumerate(deck.piles):
                first = deck.counts + index * len(kinds)
                assert state[first : first + len(kinds)] == piles.pop(pile.label), pile.label
        assert not piles
        self.positions += 1

    def position(self):
        """Catanatron's in our terms: the values that are not none, and each pile's counts."""
        peer, board, state = self.peer, self.peer.board, self.peer.state
        values = {"raider's place": NAMES[board.robber_coordinate]}
        values |= {f"{NAMES[edge]}'s builder": self.players[color] for edge, color in board.roads.items()}
        for node, (color, building) in board.buildings.items():
            values[f"{NAMES[node]}'s settler"] = self.players[color]
            values[f"{NAMES[node]}'s building"] = BUILDINGS[building]
        piles = {
            "bank": state.resource_freqdeck,
            "stock": [state.development_listdeck.count(c) for c in CARDS],
        }
        for color, player in self.players.items():
            for name, theirs, most in STOCKS:
                values[f"{player}'s {name}"] = str(most - peer.get(color, theirs))
            values[f"{player}'s longest"] = str(board.road_lengths[color])
            values |= {honour: player for honour, theirs in HONOURS if peer.get(color, theirs)}
            bought = peer.bought if color == state.colors[state.current_turn_index] else Counter()
            piles[f"{player}'s purse"] = [peer.get(color, f"{each}_IN_HAND") for each in GOODS]
            piles[f"{player}'s hand"] = [peer.get(color, f"{each}_IN_HAND") - bought[each] for each in CARDS]
            piles[f"{player}'s bought"] = [bought[each] for each in CARDS]
            piles[f"{player}'s played"] = [peer.get(color, f"PLAYED_{each}") for each in CARDS]
        return values, piles


def tables(seeds, players):
    """A game for each seed, on an island of its own. They run in native code, which is the quicker engine."""
    game = ruledsl.load("islanders", players=players)
    native = NativeInterpreter(game.interpreter(Watching.INVARIANTS))
    for seed in seeds:
        match = ruledsl.Match(game, watching=Watching.INVARIANTS)
        match.interpreter = native
        yield Table(match, seed)
