"""Random terms over a few symbols. They are few so that terms often meet, cancel and shadow."""

from collections.abc import Callable
from fractions import Fraction
from random import Random
from typing import TypeVar

from bellcheck import language as lang
from bellcheck.language import ACTION, INTEGER, MDP, STATE, Condition, Sort, Symbol, Table, Term
from bellcheck.language.build import fold
from bellcheck.language.terms import Compare, Sign, Value, as_term

T = TypeVar("T")

HALF = as_term(Fraction(1, 2))
COIN = Sort("coin", ("heads", "tails"))

s, x, y = lang.variables("s x y", STATE)
a, b = lang.variables("a b", ACTION)
n, m, k, j = lang.variables("n m k j", INTEGER)
side = lang.Var("z", COIN)

gamma, lam = lang.GAMMA, lang.scalar(r"\lambda", lang.UNIT)
c, d = lang.scalar("c"), lang.scalar("d")
scale, slack = lang.scalar("p", lang.POSITIVE), lang.scalar("e", lang.NONNEGATIVE)
signed, goal = Symbol("i", result=INTEGER)(), Symbol("g", result=STATE)()

v, u = lang.table("v", STATE), lang.table("u", STATE)
w, q = lang.table("w", STATE, within=lang.NONNEGATIVE), lang.table("q", STATE, ACTION)
f, h = lang.table("f", INTEGER), lang.table("h", INTEGER, STATE, within=lang.UNIT)
law, toss = lang.distribution(r"\nu", STATE), lang.distribution("o", COIN)
hop = lang.distribution("B", STATE, STATE)
two_hops = lang.define("K", (s, x), lang.sum_over(y, hop(s, y) * hop(y, x)))
choice, successor = Symbol("c_a", (STATE,), result=ACTION), Symbol("c_s", (STATE,), result=STATE)

pi, other = lang.policy(), lang.policy(r"\pi'")
cautious, varying = lang.policy("b", positive=True), lang.policy(r"\pi_t", timed=True)
mdp = lang.discounted()

_MODELS = (
    *[mdp] * 4,
    lang.discounted("s", lang.UNIT),
    lang.discounted("sas"),
    lang.discounted("random"),
    lang.discounted(timed=True),
)
_POLICIES = (pi, pi, pi, other, cautious, varying, lang.deterministic(choice), lang.greedy("g", q))
_SIGNS: tuple[Sign, ...] = ("=", "<=", "<", ">=", ">")
_NUMBERS = (0, 1, 1, -1, 2, -2, 3, HALF, -HALF)
_SCALARS = (c, c, d, d, gamma, gamma, lam, lam, scale, slack)
_RATES = (
    *(gamma, gamma, gamma, lam, lam, lam, 1 - lam, 1 - gamma, gamma * lam, -gamma, -lam),
    *(lam / 2, lam**2, 2 * gamma, c, slack, 1 / (1 + slack), 1 / (1 + scale), HALF, 1, -1, 0, 2),
)
_PARAMETERS = {STATE: (y, x, s), ACTION: (b, a), INTEGER: (j, k), COIN: (side,)}


class Draw:
    def __init__(self, random: Random) -> None:
        self.random = random

    def one(self, *options: T) -> T:
        return self.random.choice(options)

    def either(self, *makers: Callable[[], T]) -> T:
        return self.random.choice(makers)()

    def chance(self, of: float) -> bool:
        return self.random.random() < of

    def some(self, *conditions: Condition) -> list[Condition]:
        """Hypotheses, each of which may have been forgotten."""
        return [each for each in conditions if self.chance(0.6)]

    def related(self, left: Value, right: Value, *signs: Sign) -> Condition:
        return Compare(self.one(*(signs or _SIGNS)), as_term(left), as_term(right))

    def model(self) -> MDP:
        return self.one(*_MODELS)

    def policy(self) -> Table:
        return self.one(*_POLICIES)

    def rate(self) -> Term:
        """The ratio of a geometric series. Most can be 0, or 1 in size."""
        return as_term(self.one(*_RATES))

    def time(self) -> Term:
        return as_term(self.one(n, n, n, m, m, 0, 0, 1, 2, n + 1, n - 1, m + 1, n + m))

    def integer(self) -> Term:
        """A time, or at times an integer that is negative, scaled or piecewise."""
        if self.chance(0.75):
            return self.time()
        return as_term(self.one(signed, -1, n - m, 2 * n, 2 - n, lang.minimum(n, 1), abs(n - 2)))

    def state(self) -> Term:
        return self.one(s, s, s, s, x, x, x, goal, successor(s), lang.state_at(n))

    def action(self) -> Term:
        return self.one(a, a, a, b, choice(s), lang.argmax(b, q(s, b)), lang.action_at(n))

    def coefficient(self) -> Term:
        """A rational function of the scalars."""
        first, second = self.one(*_SCALARS), self.one(*_SCALARS, *_SCALARS, *_NUMBERS)
        return self.either(
            lambda: first,
            lambda: first,
            lambda: as_term(self.one(*_NUMBERS)),
            self.rate,
            lambda: first - second,
            lambda: first + second,
            lambda: first * second - self.one(0, 0, 1, HALF),
            lambda: first**2 + self.one(0, 1, -1, second),
            lambda: second / (first + self.one(0, 1, -1)),
        )

    def entry(self, *around: Term) -> Term:
        """An entry of a table, which reads one of the indices `around` if there are any."""
        if not around:
            around = (self.either(self.state, self.state, self.action, self.integer),)
        at = self.one(*around)
        states = [each for each in around if each.sort is STATE] or [s]
        here = self.one(*states)
        if at.sort is STATE:
            return self.one(v, v, v, u, u, w, w, law)(at) if self.chance(0.8) else hop(here, at)
        if at.sort is ACTION:
            return self.one(q, q, q, pi, cautious, mdp.reward)(here, at)
        if at.sort is COIN:
            return self.one(toss, lang.table("l", COIN))(at)
        return self.either(
            lambda: f(at),
            lambda: f(at),
            lambda: f(at + self.one(1, -1, n)),
            lambda: h(at, here),
            lambda: v(lang.state_at(at)),
            lambda: self.rate() ** at,
            lambda: at,
        )

    def condition(self, *around: Term) -> Condition:
        return self.either(
            lambda: self.related(self.entry(*around), self.one(0, 0, 1, self.entry(*around))),
            lambda: self.related(self.coefficient(), self.one(0, 0, 1, self.coefficient())),
            lambda: self.related(self.one(*_integers(around), self.integer()), self.integer()),
            lambda: lang.equal(self.state(), self.state()),
            lambda: ~lang.equal(self.number(*around, depth=0), 0),
            lambda: self.one(lang.for_all, lang.for_some)(x, self.related(self.entry(x), 0)),
        )

    def number(self, *around: Term, depth: int | None = None) -> Term:
        """Any real term. It usually depends on the indices `around`."""
        depth = self.one(0, 0, 0, 1, 1, 1, 1, 2) if depth is None else depth
        if depth == 0:
            return (
                self.entry(*around) if self.chance(0.9 if around else 0.6) else self.coefficient()
            )

        def part(*more: Term) -> Term:
            return self.number(*around, *more, depth=self.one(0, depth - 1))

        bound = self.one(s, x, x, a)
        return self.either(
            lambda: part() + part(),
            lambda: part() - part(),
            lambda: part() * part(),
            lambda: self.coefficient() * part(),
            lambda: self.coefficient() * part(),
            lambda: part() + self.coefficient(),
            lambda: part() / part(),
            lambda: part() ** self.one(2, 2, 3, 0, -1, HALF, n, n * n),
            lambda: abs(part()),
            lambda: self.one(lang.maximum, lang.minimum)(part(), self.one(0, part())),
            lambda: self.one(lang.exp, lang.log)(part()),
            lambda: lang.choose(self.condition(*around), part(), self.one(0, 1, part())),
            lambda: fold(self.one("sum", "sum", "max", "min", "product"), bound, part(bound)),
            lambda: lang.series(
                k, self.time(), self.time(), part(k), self.one("sum", "sum", "product", "max")
            ),
        )

    def function(self, *sorts: Sort, depth: int | None = None) -> Table:
        """A table with a random body, whose other variables are those of the place of use."""
        params: list[Term] = []
        for sort in sorts:
            params.append(self.one(*(each for each in _PARAMETERS[sort] if each not in params)))
        return lang.define("F", params, self.number(*params, depth=depth))

    def reading(self, time: Value) -> Term:
        """A function of the trajectory at and around a time."""
        now, after = lang.state_at(time), lang.state_at(as_term(time) + 1)
        around = self.one((now,), (now,), (now, lang.action_at(time)), (now, after))
        return self.number(*around, depth=self.one(0, 0, 0, 1))

    def kernel(self) -> Callable[[Term, Term], Term]:
        """A matrix on states. Most are stochastic."""
        return self.one(
            hop,
            hop,
            mdp.chain(pi),
            lambda row, column: hop(column, row),
            lambda row, column: lam * hop(row, column) + (1 - lam) * lang.delta(row, column),
            lambda row, column: c * hop(row, column) + (1 - c) * lang.delta(row, column),
            lambda row, column: lang.delta(successor(row), column),
            lambda row, column: law(column),
            two_hops,
        )


def _integers(around: tuple[Term, ...]) -> list[Term]:
    return [each for each in around if each.sort is INTEGER]
