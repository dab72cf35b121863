"""Random terms that reach every rule of the kernel, and single slips in a claim."""

import random
from dataclasses import fields, replace
from fractions import Fraction

from bellcheck import language as lang
from bellcheck.language import ACTION, GAMMA, INTEGER, STATE, At, Sort, Symbol, terms
from bellcheck.language.traversal import children, free_symbols, rebuild, walk

STATES, ACTIONS = lang.variables("s x", STATE), lang.variables("a b", ACTION)
TIMES = lang.variables("t k", INTEGER)
COIN = Sort("coin", ("heads", "tails"))
MODEL, TIMED = lang.discounted("random"), lang.discounted("random", timed=True)
TIMED = replace(
    TIMED,
    transition=replace(TIMED.transition, name="P_t"),
    outcomes=replace(TIMED.outcomes, name="q_t"),
)
PI, RATE = lang.policy(), lang.scalar(r"\lambda", lang.UNIT)
CHOICE, TOSS = Symbol("c", (STATE,), result=ACTION), lang.distribution("p", STATE, COIN)
V, F, U = lang.table("v", STATE), lang.table("f", STATE, ACTION), lang.table("u", INTEGER, STATE)
CAUTIOUS = lang.policy("b", positive=True)
POLICIES = (
    PI,
    PI,
    lang.policy(r"\pi_t", timed=True),
    lang.deterministic(CHOICE),
    lang.define(
        "m",
        (STATES[0], ACTIONS[0]),
        RATE * PI(STATES[0], ACTIONS[0]) + (1 - RATE) * lang.greedy("g", F)(STATES[0], ACTIONS[0]),
    ),
)


class Grammar:
    def __init__(self, seed):
        self.pick = random.Random(seed).choice

    def either(self, *makers):
        return self.pick(makers)()

    def time(self):
        t, k = TIMES
        return terms.as_term(
            self.pick([t, t, k, k, 0, 1, 3, t + 1, k - 1, t + k, lang.minimum(t, 2)])
        )

    def state(self):
        return self.pick([*STATES, At(STATE, self.time()), At(STATE, self.time())])

    def action(self):
        best = lang.argmax(ACTIONS[1], F(self.pick(STATES), ACTIONS[1]))
        return self.pick([*ACTIONS, At(ACTION, self.time()), CHOICE(self.state()), best])

    def condition(self):
        return self.either(
            lambda: lang.equal(self.state(), self.state()),
            lambda: lang.equal(self.time(), self.time()),
            lambda: self.time() < self.time(),
            lambda: self.leaf() <= self.leaf(),
            lambda: lang.equal(self.leaf(), 0) | ~(self.time() >= 2),
            lambda: lang.for_all(STATES[0], self.leaf() > 0) & (self.time() > 0),
        )

    def leaf(self):
        side = lang.Var("c", COIN)
        return self.either(
            lambda: V(self.state()),
            lambda: F(self.state(), self.action()),
            lambda: PI(self.state(), self.action()),
            lambda: MODEL.chain(self.pick([PI, POLICIES[-1]]))(self.state(), self.state()),
            lambda: U(self.time(), self.state()),
            lambda: MODEL.reward_at(self.time()),
            lambda: lang.delta(self.state(), self.state()),
            lambda: (
                self.pick([RATE, GAMMA, terms.as_term(Fraction(-1, 2)), 1 - RATE]) ** self.time()
            ),
            lambda: lang.sum_over(
                side, TOSS(self.state(), side) * lang.delta(side, lang.Member(COIN, 1))
            ),
            self.time,
        )

    def mean(self, body):
        model, start = self.pick([MODEL, MODEL, TIMED]), self.pick([0, 0, 0, TIMES[0]])
        action = self.pick([None, None, self.action()])
        return model.expect(
            self.pick(POLICIES), body, state=self.state(), action=action, time=start
        )

    def recursion(self, k, offset):
        (s, x), direction, edge = STATES, self.pick([1, -1]), self.pick([0, 2, 4])
        ends = self.pick([(s, x), (x, s)])
        step = self.pick([MODEL.chain(PI)(*ends), TIMED.chain(PI)(k, *ends), lang.delta(s, x)])
        done = self.pick([direction * k >= direction * edge, lang.equal(k, edge)])
        last, rate = self.leaf(), self.pick([RATE, 1, -2])

        def body(z):
            return lang.choose(
                done, last, offset + rate * lang.sum_over(x, step * z(k + direction, x))
            )

        return lang.recursive("z", (k, s), body)(self.time(), self.state())

    def term(self, depth):
        if depth == 0:
            return self.leaf()
        k, (s, x), a = self.pick(TIMES), STATES, self.pick(ACTIONS)
        first, second = self.term(depth - 1), self.term(self.pick([0, depth - 1]))
        step = MODEL.chain(PI)(*self.pick([(s, x), (x, s)]))
        return self.either(
            lambda: first - second,
            lambda: first * second,
            lambda: MODEL.expect(
                CAUTIOUS,
                lang.product(
                    k,
                    self.pick([0, 0, 1]),
                    self.pick([TIMES[0], TIMES[0] + 1]),
                    PI(At(STATE, k), At(ACTION, k)) / CAUTIOUS(At(STATE, k), At(ACTION, k)),
                )
                * self.leaf(),
                state=s,
                action=self.pick([None, None, a]),
            ),
            lambda: self.recursion(k, first),
            lambda: lang.Limit(
                k,
                self.pick(
                    [
                        GAMMA**k * first,
                        lang.series(
                            TIMES[k is TIMES[0]], 0, k, GAMMA ** TIMES[k is TIMES[0]] * first
                        ),
                    ]
                ),
            ),
            lambda: first * self.time() / (self.time() + self.pick([0, 1, -2])),
            lambda: self.pick([lang.log, abs])(
                lang.product(
                    k, 0, self.time(), PI(self.state(), self.action()) / (1 + abs(self.leaf()))
                )
            ),
            lambda: lang.gradient(
                lang.product(k, 0, self.time(), PI(At(STATE, k), a) * self.leaf()), PI
            ),
            lambda: self.mean(first),
            lambda: self.mean(first * second),
            lambda: self.mean(lang.series(k, self.pick([0, 1]), None, GAMMA**k * first)),
            lambda: lang.series(k, self.time(), None, GAMMA**k * first),
            lambda: lang.series(k, self.time(), self.time(), first),
            lambda: lang.series(
                k, self.time(), self.time(), self.leaf(), self.pick(["product", "max"])
            ),
            lambda: lang.sum_over(self.pick([s, x, a]), first * second),
            lambda: lang.sum_over(x, step * MODEL.expect(PI, first, state=x)),
            lambda: lang.sum_over(x, MODEL.occupancy(PI)(x) * MODEL.value(PI)(x) * self.time()),
            lambda: lang.sum_over(x, lang.delta(x, s) * abs(V(x) - F(s, a) * first)),
            lambda: self.pick([lang.max_over, lang.min_over])(self.pick([s, a]), first),
            lambda: lang.choose(self.condition(), first, second),
            lambda: lang.choose(lang.equal(second, 0), 1, first / second) * second,
            lambda: self.pick([lang.maximum, lang.minimum])(first, second),
            lambda: (first * second + self.pick([0, 1]) * self.leaf()) / second,
            lambda: lang.define("h", (s, k), first)(self.state(), self.time()),
            lambda: lang.define("h", (s, k), abs(first - second))(self.state(), self.time()),
            lambda: lang.gradient(first * second, self.pick([PI, F, MODEL.transition])),
            lambda: lang.log(abs(first) * PI(s, a)) + lang.exp(-self.leaf()),
            lambda: lang.fixed_point(
                "w", s, lambda w: first + GAMMA * lang.sum_over(x, step * w(x))
            )(self.state()),
            lambda: lang.fixed_point(
                "w", s, lambda w: lang.max_over(a, self.leaf() + GAMMA * MODEL.mean_next(w, s, a))
            )(self.state()),
            lambda: lang.recursive(
                "z",
                (k, s),
                lambda z: lang.choose(
                    k <= 0, first, self.leaf() + RATE * lang.sum_over(x, step * z(k - 1, x))
                ),
            )(self.time(), self.state()),
        )


def _slips(node, tables):
    """What a careless hand might write in place of the node."""
    match node:
        case terms.Add(parts) | terms.Multiply(parts):
            combine = terms.add if isinstance(node, terms.Add) else terms.multiply
            for place in range(len(parts)):
                yield combine(*parts[:place], *parts[place + 1 :])
                yield combine(*parts[:place], -parts[place], *parts[place + 1 :])
        case terms.Compare(sign, left, right) if not left.sort.finite:
            yield from (terms.Compare(s, left, right) for s in ("=", "<=", "<", ">=") if s != sign)
        case terms.Reduce(fold, var, body):
            yield from (terms.Reduce(f, var, body) for f in ("sum", "max", "min") if f != fold)
            yield body
        case terms.Series(_, _, first, last, _):
            yield replace(node, first=first + 1)
            yield from (replace(node, last=last + by) for by in (-1, 1) if last is not None)
        case terms.Var(_, sort) if sort.finite:
            yield from (each for each in (*STATES, *ACTIONS) if each.over is sort)
        case terms.Apply(table, args):
            yield from (terms.Apply(each, args) for each in tables if each.sorts == table.sorts)
            yield from (
                terms.Apply(table, args[::-1]) for _ in [0] if table.sorts == table.sorts[::-1]
            )
        case terms.Expect():
            yield replace(node, action=None)
    if isinstance(node, terms.Term) and node.sort is INTEGER:
        yield from (node + 1, node - 1)
    elif isinstance(node, terms.Term) and not node.sort.finite:
        yield from (GAMMA * node, Fraction(19, 20) * node)


def _changed(node, pick, tables):
    """The node with one slip somewhere below it."""
    bound = [getattr(node, f.name) for f in fields(node) if f.name in ("var", "step", "unknown")]
    bound += getattr(node, "params", ())
    inner = [each for each in children(node) if each not in bound and not isinstance(each, Symbol)]
    options = [each for each in _slips(node, tables) if each is not node and _alike(each, node)]
    if options and (not inner or pick(range(3)) == 0):
        return pick(options)
    if not inner:
        return node
    chosen = pick(inner)
    return rebuild(node, lambda each: _changed(each, pick, tables) if each is chosen else each)


def _alike(new, old):
    exact = isinstance(old, terms.Term) and (old.sort is not terms.REAL or new.sort.finite)
    return not exact or new.sort is old.sort


def mutant(claim, seed):
    pick = random.Random(seed).choice
    if claim.given and pick(range(6)) == 0:
        dropped = pick(claim.given)
        return replace(claim, given=[each for each in claim.given if each is not dropped])
    tables = [each for each in walk(claim.whole) if isinstance(each, terms.Function) and each.name]
    tables += free_symbols(claim.whole)
    return replace(claim, statement=_changed(claim.statement, pick, tables))
