"""A game that moves cards in every way, for any number of kinds, and a check of how they are stored."""

_RULES = """\
game "Juggling" for 3 players
deck pack:
    plain: 2 copies for each rank from 1 to {kinds}
table has:
    stock: a stack of pack, starting full, seen by none
    heap: a pile of pack, seen by all
    vault: a pile of pack, seen by none
each player has:
    hand: a pile of pack, seen by owner
    tower: a stack of pack, seen by owner
turn:
    draw a player as who
    let who choose:
        option take, if stock holds a card:
            deal 1 from stock to who's hand
        option steal, if who's next's hand holds a card:
            deal 1 from who's next's hand to who's hand
        option peek:
            show the top 2 of stock to who
        option spy:
            show who's next's hand to who
        option flash, if who's hand holds a card:
            let who choose a card in who's hand as flashed
            show flashed to every player
        option trade:
            draw a player as partner
            swap who's hand with partner's hand
        option bank:
            swap who's hand with vault
        option expose:
            swap heap with vault
        option mix:
            put every card in heap into stock
        option bury:
            put every card in who's hand under stock
        option topple:
            put every card in who's tower onto stock
        option build, if stock holds a card:
            deal 1 from stock to who's tower
        option cycle, if stock holds a card:
            show the top 1 of stock to who's next
            put the top of stock under stock
        option pluck, if stock holds a card:
            draw a card in stock as plucked
            put plucked into heap
        option pick, if heap holds a card:
            let who choose a card in heap as picked
            put picked into who's hand
        option give, if who's hand holds a card:
            let who choose a card in who's hand as spare
            let who choose:
                option top:
                    put spare onto stock
                option bottom:
                    put spare under stock
                option drop:
                    put spare into heap
        option stop, if heap holds a card whose rank is 1:
            roll 1d20 as luck
            if luck is 1:
                end game, won by who
"""


def juggling(kinds):
    return _RULES.format(kinds=kinds)


def assert_well_stored(compiled, state):
    """The bit set, the fixed counts and the lists of knowledge, against brute force."""
    [deck] = compiled.decks
    if deck.present is not None:
        for card in range(len(deck.piles) * len(deck.cards)):
            assert state[deck.present + card // 30] >> card % 30 & 1 == (state[deck.counts + card] != 0)
    for index, pile in enumerate(deck.piles):
        order = () if pile.order is None else state[pile.order : pile.order + deck.total]
        assert state[deck.fixed + index] == sum(map(bool, order))
    for seat in range(compiled.players):
        length, *entries = state[deck.known + seat * (1 + deck.total) :][: 1 + deck.total]
        assert entries == sorted(entries[:length]) + [0] * (deck.total - length)
