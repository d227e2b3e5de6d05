"""A handmade program with the shape of a game in which hundreds of cards react to one another."""

import random

from ruledsl.machine import instructions as c
from tests.native.handmade import program

PILES, TURNS, SCORES = 16, 60, 4


def plus(left, right):
    return c.Binary("+", left, right, 1)


def reacting(cards):
    """Each turn deals a card and runs its routine, which may decide, score, and set off another card's."""
    chooser, words = random.Random(cards), -(-cards * PILES // c.BITS_PER_SLOT)
    counts, turns = SCORES + 2, c.Load(3)
    bits = counts + cards * PILES
    stack = range(bits + words, bits + words + 200)
    card, depth, chosen = (c.Load(stack.stop + index) for index in range(3))
    tables = tuple(tuple(chooser.randrange(cards) for _ in range(cards)) for _ in range(4))
    score, each = c.Load(SCORES, 2, c.Load(c.CURRENT)), c.Var(0)

    def held(pile, kind):
        return c.Load(counts, cards * PILES, c.Binary("+", c.Binary("*", pile, c.Const(cards)), kind))

    def present(pile):
        return c.Narrowing(bits=bits, first_bit=c.Binary("*", pile, c.Const(cards)))

    worth = c.Charge(5, c.Binary("*", held(c.Var(1), each), c.Lookup(0, each)), 2)
    functions = (c.Function((1,), c.Fold("sum", 0, cards, worth, present(c.Var(1)))),)
    deal = c.Offer(0, cards, each, held(c.Const(0), each), within=present(c.Const(0)))
    code = [
        c.Entry(),
        c.Turn(),
        c.Chance("deck", (deal,), card.slot, 3),
        c.Call(9, 1, (card, c.Const(0)), (), 4),
        c.Store(c.Load(c.CURRENT), c.Binary("-", c.Const(1), c.Load(c.CURRENT))),
        c.Store(turns, plus(turns, c.Const(1))),
        c.Branch(c.Binary("<=", c.Const(TURNS), turns), 1),
        c.Store(c.Load(c.WINNERS), plus(c.Const(1), c.Binary("<", c.Load(SCORES), c.Load(SCORES + 1)))),
        c.Over(),
        None,
        c.Return(9, 3, ()),
    ]
    entries = []
    for kind in range(cards):
        entries.append(at := len(code))
        pile = c.Binary("+", c.Load(c.CURRENT), c.Const(1 + kind % (PILES - 2)))
        own, other = held(pile, c.Const(kind)), c.Lookup(kind % 4, c.Index(card, 0, cards, 5))
        offer = c.Offer(0, cards, each, c.Binary("!=", c.Lookup(1, each), card), within=present(pile))
        passing = c.Offer(0, 1, c.Const(kind), c.Const(1), fallback=True)
        choose = c.Decide("target", c.Load(c.CURRENT), (offer, passing), chosen.slot, 6)
        gain = c.Binary("%", c.Apply(0, (pile,)), c.Const(7))
        code += [
            c.Count(kind % 4),
            c.Tick(20, 7),
            c.Branch(c.Binary("<", depth, c.Const(3)), 10),
            choose if kind % 4 == 0 else c.Store(chosen, other),
            c.Store(own, plus(own, c.Const(1))),
            c.Require(c.Binary("<=", own, c.Const(10_000)), 8),
            c.Store(score, plus(score, c.Cond(c.Binary("<", own, c.Const(3)), gain, other))),
            c.Branch(c.Binary("<", c.Binary("%", score, c.Const(3)), c.Const(2)), at + 9),
            c.Call(9, 3, (chosen, plus(depth, c.Const(1))), (), 4),
            c.Branch(c.Binary("==", other, chosen), at + 12),
            c.Store(held(pile, other), plus(held(pile, other), c.Const(1))),
            c.Call(9, 3, (other, c.Const(3)), (), 4) if kind % 3 == 0 else c.Clear(chosen.slot, 1),
            c.Store(score, c.Binary("max", plus(score, c.Const(-1)), c.Const(0))),
            c.Jump(10),
        ]
    code[9] = c.Switch(card, tuple(entries), 10)
    initial = [0] * (stack.stop + 3)
    for place in [*range(cards), *chooser.sample(range(cards, cards * PILES), 80)]:
        initial[counts + place] = 2
        initial[bits + place // c.BITS_PER_SLOT] |= 1 << place % c.BITS_PER_SLOT
    return program(code, initial=initial, tables=tables, functions=functions, stack=stack)
