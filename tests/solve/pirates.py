"""The pirate game with battles for two players, written again without the engine, to check its stalls."""

from itertools import product

ISLAND = 20
BIDS = range(1, 7)


def stalls(*, bearer_fights, sure_battles=True):
    """The positions in which ship 0 can stall: both ships' places, and which is the bearer."""

    def sail(position, ship, bid, heading):
        """Where the move can end. None is the end of the game."""
        *places, bearer = position
        for unspent in reversed(range(bid)):
            places[ship] += heading
            if places[ship] == 0:
                return [None if bearer == ship else (*places, bearer)]
            if places[ship] == ISLAND:
                heading, bearer = -1, ship if bearer is None else bearer
            if places[0] == places[1] and (bearer == 1 - ship or (bearer_fights and bearer == ship)):
                can_lose = 1 + unspent < 6 or not sure_battles
                winners = [ship, 1 - ship] if can_lose else [ship]
                return [(places[0] * (winner == 0), places[1] * (winner == 1), winner) for winner in winners]
        return [(*places, bearer)]

    def holds(position, moves):
        if position is None or not moves:
            return position in safe
        ship, bid = moves[0]
        headings = (heading for heading in (1, -1) if 0 <= position[ship] + heading <= ISLAND)
        outcomes = (
            all(holds(each, moves[1:]) for each in sail(position, ship, bid, way)) for way in headings
        )
        return all(outcomes) if ship else any(outcomes)

    def moves(own, other):
        return [] if own == other else [(0, own), (1, other)] if own > other else [(1, other), (0, own)]

    safe = set(product(range(ISLAND + 1), range(ISLAND + 1), (None, 0, 1)))
    while True:
        before = len(safe)
        for position in sorted(safe, key=lambda each: each[:2]):
            if not any(all(holds(position, moves(own, other)) for other in BIDS) for own in BIDS):
                safe.remove(position)
        if len(safe) == before:
            return safe
