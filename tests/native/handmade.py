"""Programs built without the compiler, to reach what it seldom or never produces."""

from attrs import evolve

from ruledsl.diagnostics import Span
from ruledsl.limits import BIGGEST_NUMBER, WORK
from ruledsl.machine import instructions as c
from ruledsl.machine.evaluate import OPERATORS
from ruledsl.machine.program import Counter, Fault, Program, Site

SITE = Site(Span("handmade.rules", 1), "handmade")
FAULTS = 50


def program(code, slots=16, players=2, initial=None, counters=4, **parts):
    empty = ("parameters", "tables", "symbols", "messages", "kinds", "variables", "decks", "groups", "teams")
    fields = dict.fromkeys((*empty, "strategies", "standing", "scenarios"), ()) | {
        "title": "Handmade",
        "players": players,
        "unit": "turn",
        "code": tuple(code),
        "sites": (SITE,) * len(code),
        "initial": tuple(initial or [0] * slots),
        "memory": range(0),
        "faults": tuple(Fault("rule", str(n), SITE, (f"fault {n}",)) for n in range(FAULTS)),
        "counters": (Counter("rule", "counter", SITE),) * counters,
        "boards": (),
        "invariants": {},
        "metrics": {},
        "looks": {},
    }
    return Program(**fields | parts)


class RandomProgram:
    """Any instructions and expressions at all, within the promises that the compiler makes."""

    SLOTS = 24
    TABLES = ((3, -7, 0, 12, 5, 5, 1), (2, 4, 6, 8), (9,), tuple(n * n % 11 for n in range(40)))

    def __init__(self, random):
        self.random = random
        self.players = random.randint(1, 4)
        self.vars = 0

    def build(self, length=24):
        random = self.random
        code = [c.Entry(), c.Turn()]
        code += [self.instruction(pc, length) for pc in range(2, length)]
        winners = c.Binary("&", self.load(1, []), c.Const(2**self.players - 1))
        code += [c.Branch(self.wrapped(self.load(1, []), 3), length + 2), c.Jump(1)]
        code += [c.Store(c.Load(c.WINNERS), winners), c.Over()]
        return program(
            code,
            players=self.players,
            initial=[0, 0, 0] + [random.randint(-4, 9) for _ in range(self.SLOTS - 3)],
            tables=self.TABLES,
            metrics={"first": 5, "second": 20},
            strategies=("one", "another"),
            standing=tuple(self.expr(3, []) for _ in range(self.players)),
        )

    def fault(self):
        return self.random.randrange(FAULTS)

    def var(self):
        self.vars += 1
        return self.vars

    def wrapped(self, value, count):
        return c.Binary("%", value, c.Const(count))

    def index(self, count, depth, scope):
        value = self.expr(depth - 1, scope)
        if self.random.random() < 0.03:
            return c.Index(value, self.random.randint(-2, 2), count, self.fault())
        return self.wrapped(value, count)

    def load(self, depth, scope):
        size = self.random.choice([1, 1, 1, 2, 5]) if depth > 0 else 1
        slot = self.random.randint(3, self.SLOTS - size)
        return c.Load(slot) if size == 1 else c.Load(slot, size, self.index(size, depth, scope))

    def expr(self, depth, scope):
        """Its value is within `BIGGEST_NUMBER` of 0."""
        random = self.random
        if random.random() < 0.03:
            return c.Load(c.CURRENT)
        if depth <= 0 or random.random() < 0.1:
            if scope and random.random() < 0.5:
                return c.Var(random.choice(scope))
            return self.load(0, scope) if random.random() < 0.6 else c.Const(random.randint(-3, 6))

        def inner(*more):
            return self.expr(depth - 1, [*scope, *more])

        kind = random.choice(
            ["binary"] * 5 + ["load", "lookup", "cond", "cond", "let", "fold", "fold", "guard", "search"]
        )
        if kind == "binary":
            return self.binary(random.choice(list(OPERATORS)), inner(), inner())
        if kind == "load":
            return self.load(depth, scope)
        if kind == "lookup":
            table = random.randrange(len(self.TABLES))
            return c.Lookup(table, self.index(len(self.TABLES[table]), depth, scope))
        if kind == "cond":
            return c.Cond(inner(), inner(), inner())
        if kind == "search":
            return self.search(scope) if len(scope) < 2 else inner()
        if kind == "guard":
            return c.Guard(c.Binary("!=", inner(), c.Const(7)), inner(), self.fault())
        var = self.var()
        if kind == "let":
            return c.Let(var, inner(), inner(var))
        op, body = random.choice(["find", "only", "sum", "max"]), inner(var)
        if op in ("find", "only") and random.random() < 0.7:
            body = c.Binary("==", body, self.wrapped(c.Var(var), 5))
        fold = c.Fold(op, var, random.choice([0, 1, 2, 3, 4, 6, 150 if depth == 2 else 5]), body)
        if op == "find" and random.random() < 0.6:
            pair = [fold, c.Const(random.choice([-1, 0]))]
            return c.Binary(random.choice(["==", "!=", "<", "<="]), *random.sample(pair, 2))
        return c.Binary("max", c.Binary("min", fold, c.Const(BIGGEST_NUMBER)), c.Const(-BIGGEST_NUMBER))

    def search(self, scope):
        """Asks of several values whether some slots hold them, at the edges of a mask's window too."""
        random, outer, var = self.random, self.var(), self.var()
        shift = c.Const(random.choice([0, 0, -3, 60, c.FIRST_SYMBOL, c.FIRST_SYMBOL + 61]))
        member = c.Binary("+", c.Load(random.randint(3, 15), 6, c.Var(var)), shift)
        test = c.Binary("==", *random.sample([member, c.Binary("+", c.Var(outer), shift)], 2))
        if random.random() < 0.4:
            condition = self.expr(1, random.choice([[var], [var, outer, *scope]]))
            test = c.Cond(*random.sample([condition, test], 2), c.Const(0))
        found = c.Binary(random.choice(["==", "!="]), c.Fold("find", var, 6, test), c.Const(-1))
        return c.Fold(
            "sum",
            outer,
            random.choice([5, 9] if scope else [5, 9, 62, 70]),
            c.Binary("*", found, c.Var(outer)),
        )

    def binary(self, op, left, right):
        if op in ("<<", ">>"):
            right = self.wrapped(right, self.random.choice([3, 3, 31]))
        elif op in ("//", "%"):
            var = self.var()
            right = c.Let(var, right, c.Cond(c.Var(var), c.Var(var), c.Const(self.random.choice([-3, 4, 5]))))
        return c.Binary(op, left, right, self.fault() if op in ("+", "-", "*", "<<", "&", "|") else None)

    def offers(self):
        random, offers = self.random, []
        for number in range(random.choice([1, 1, 2, 3])):
            var, count = self.var(), random.choice([0, 1, 1, 2, 3, 6, 13, 70])
            value = c.Binary("+", c.Var(var), c.Const(100 * number))
            if random.random() < 0.2:
                value = c.Guard(c.Binary("!=", self.expr(1, [var]), c.Const(7)), value, self.fault())
            weight = random.choice([c.Const(1), c.Var(var), self.expr(2, [var]), self.expr(1, [var])])
            weight = c.Binary("min", weight, c.Const(random.choice([1, 5, 10**6])))
            offers.append(c.Offer(var, count, value, weight, fallback=random.random() < 0.2))
        if random.random() < 0.9:
            offers.append(c.Offer(self.var(), 1, c.Const(-1), c.Const(2), fallback=random.random() < 0.6))
        return tuple(offers)

    def strategy(self):
        variables = [self.var() for _ in range(self.random.randint(0, 2))]
        return tuple(c.Preference(var, self.expr(2, [var]), self.expr(2, [var])) for var in variables)

    def instruction(self, pc, end):
        random = self.random
        ahead, slot = min(end, pc + random.randint(1, 4)), random.randint(3, self.SLOTS - 1)
        match random.choice("SSSSSBBDDDCCRTWKZYJN"):
            case "S":
                return c.Store(self.load(2, []), self.expr(4, []))
            case "B":
                return c.Branch(self.expr(3, []), ahead)
            case "N":
                return c.Store(c.Load(c.CURRENT), self.index(self.players, 2, []))
            case "J":
                return c.Jump(ahead)
            case "D":
                seat, strategies = self.index(self.players, 2, []), (self.strategy(), self.strategy())
                return c.Decide("decision", seat, self.offers(), slot, self.fault(), strategies=strategies)
            case "C":
                return c.Chance("draw", self.offers(), slot, self.fault())
            case "R":
                return c.Require(c.Binary("!=", self.expr(2, []), c.Const(8)), self.fault())
            case "T":
                return c.Tick(random.choice([1, WORK // 2, WORK // 2 + 1]), self.fault())
            case "W":
                return c.Watch(random.choice([c.Watching.INVARIANTS, c.Watching.METRICS]), ahead)
            case "K":
                return c.Count(1, self.index(3, 2, []))
            case "Z":
                return c.Clear(slot, random.randint(0, min(4, self.SLOTS - slot)))
        ends = random.sample([random.randint(3, 8), random.randint(13, 19)], 2)
        return c.Copy(*ends, random.randint(0, 5))


class RandomRoutines(RandomProgram):
    """Has narrowings, charges, functions, switches and calls too.

    After the first `SLOTS` come a bit set, a slot of knowledge, the stack and the locals.
    """

    BITS, BIT_SLOTS, KNOWN, STACK, LOCALS = 24, 8, 32, range(33, 52), 4

    def __init__(self, random, functions=True):
        super().__init__(random)
        self.functions = []
        for _ in range(4 * functions):
            # Each numbers its variables afresh, so that they clash with those of its callers.
            self.vars = 0
            parameters = [self.var() for _ in range(random.randint(0, 3))]
            self.functions.append(c.Function(tuple(parameters), self.expr(3, parameters)))
        self.vars = 0

    def build(self, length=22):
        random, routine = self.random, 8
        self.entries = [length + 6 + routine * number for number in range(3)]
        made = super().build(length)
        code = [*made.code, c.Clear(self.STACK.start, len(self.STACK) + self.LOCALS), c.Jump(length + 2)]
        for entry in self.entries:
            end = entry + routine - 1
            code += [self.instruction(pc, end) for pc in range(entry, end)]
            if random.random() < 0.2:
                code[-2:] = c.Branch(c.Binary("==", self.load(0, []), c.Const(1)), end), c.Jump(length + 4)
            code.append(c.Return(entry, self.LOCALS, (self.expr(1, []), self.local())))
        learn = c.Store(c.Load(self.KNOWN), c.Binary("+", c.Load(self.KNOWN), c.Const(1)))
        learning = [c.Watch(c.Watching.KNOWLEDGE, len(code) + 2), learn, c.Jump(1)]
        code[length + 1] = c.Jump(len(code))
        code += learning
        bits = [random.getrandbits(30) & random.getrandbits(30) for _ in range(self.BIT_SLOTS)]
        return evolve(
            made,
            code=tuple(code),
            sites=(SITE,) * len(code),
            initial=(*made.initial, *bits, *[0] * (1 + len(self.STACK) + self.LOCALS)),
            functions=tuple(self.functions),
            stack=self.STACK,
        )

    def local(self):
        return c.Load(self.STACK.stop + self.random.randrange(self.LOCALS))

    def load(self, depth, scope):
        return self.local() if self.random.random() < 0.25 else super().load(depth, scope)

    def narrowing(self, count, scope):
        random = self.random

        def end(usual):
            varying = c.Binary("-", self.wrapped(self.expr(1, scope), count + 6), c.Const(3))
            return random.choice([usual, usual, c.Const(random.randint(-2, count + 2)), varying])

        spare = self.BIT_SLOTS * c.BITS_PER_SLOT - count
        row = c.Binary("*", self.wrapped(self.expr(1, scope), 3), c.Const(spare // 2))
        first = random.choice([c.Const(0), c.Const(random.randint(0, spare)), row])
        return c.Narrowing(end(c.Const(0)), end(None), random.choice([None, self.BITS, self.BITS]), first)

    def expr(self, depth, scope):
        random = self.random
        kind = random.choice("AACNN" + "-" * 15) if depth > 0 else "-"
        if kind == "A" and self.functions:
            number = random.randrange(len(self.functions))
            return c.Apply(
                number, tuple(self.expr(depth - 1, scope) for _ in self.functions[number].parameters)
            )
        if kind == "C":
            cost = random.choice([1, 1, 1, WORK // 2000, WORK // 200, WORK // 20])
            return c.Charge(cost, self.expr(depth - 1, scope), self.fault())
        if kind == "N":
            var, count = self.var(), random.choice([0, 1, 5, 31, 32] + [60, 61, 150] * (depth < 3))
            body, within = self.expr(depth - 1, [*scope, var]), self.narrowing(count, scope)
            fold = c.Fold(random.choice(["find", "only", "sum", "max"]), var, count, body, within)
            return c.Binary("max", c.Binary("min", fold, c.Const(BIGGEST_NUMBER)), c.Const(-BIGGEST_NUMBER))
        return super().expr(depth, scope)

    def offers(self):
        random, offers = self.random, super().offers()
        if random.random() < 0.15:
            var = self.var()
            weight = random.choice([c.Const(1), c.Const(3), self.wrapped(c.Var(var), 4)])
            value = random.choice([c.Var(var), c.Var(var), c.Charge(WORK // 150, c.Var(var), self.fault())])
            count = random.choice([30, 60, 200])
            return (c.Offer(var, count, value, weight, within=self.narrowing(count, [])),)
        return tuple(
            evolve(each, within=self.narrowing(each.count, []))
            if each.count > 1 and random.random() < 0.6
            else each
            for each in offers
        )

    def instruction(self, pc, end):
        random = self.random
        match random.choice("CCCW------------"):
            case "C" if later := [each for each in self.entries if each > pc or random.random() < 0.05]:
                arguments = tuple(self.expr(1, []) for _ in range(random.randint(0, 3)))
                results = tuple(self.load(0, []).slot for _ in range(2))
                return c.Call(
                    random.choice(later), random.randint(0, self.LOCALS), arguments, results, self.fault()
                )
            case "W":
                *targets, otherwise = (
                    min(end, pc + random.randint(1, 3)) for _ in range(random.randint(1, 7))
                )
                return c.Switch(self.expr(2, []), tuple(targets), otherwise)
        # Most ticks are large, and would end a game before its routines had done much.
        plain = super().instruction(pc, end)
        return evolve(plain, cost=plain.cost // 8) if isinstance(plain, c.Tick) else plain
