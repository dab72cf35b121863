"""The two evaluators, and the two arithmetics of the first, agree on generated terms."""

from fractions import Fraction
from math import isnan

import pytest
from flint import arb
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bellcheck.language import (
    ACTION,
    GAMMA,
    INTEGER,
    OPEN_UNIT,
    OUTCOME,
    STATE,
    At,
    Claim,
    Limit,
    Symbol,
    argmax,
    choose,
    define,
    delta,
    discounted,
    equal,
    exp,
    fixed_point,
    gradient,
    log,
    max_over,
    maximum,
    min_over,
    minimum,
    policy,
    product,
    recursive,
    scalar,
    series,
    sum_over,
    table,
    variables,
)
from bellcheck.language.saving import dump_claim, load_claim
from bellcheck.language.terms import Expect, as_term
from bellcheck.refuter import (
    FAMILIES,
    CannotEvaluate,
    evaluate,
    evaluate_naively,
    random_instance,
)
from bellcheck.refuter.arithmetic import EXACT, FLOATS
from bellcheck.refuter.evaluator import machine
from bellcheck.refuter.instances import to_point
from bellcheck.refuter.sides import entry
from bellcheck.refuter.worlds import World

STATES, ACTIONS, CLOCKS = (
    variables("s x", STATE),
    variables("a b", ACTION),
    variables("t k", INTEGER),
)
MODEL, TIMED = discounted("random"), discounted("random", timed=True)
PI, LAMBDA = policy(positive=True), scalar(r"\lambda", OPEN_UNIT)
F, V, U = table("f", STATE, ACTION), table("v", STATE), table("u", INTEGER, STATE)
(N,) = variables("n", INTEGER)
CHOICE = Symbol("c", (STATE,), result=ACTION)


class Terms:
    """A grammar of terms; `pick` chooses one item of a sequence."""

    def __init__(self, pick):
        self.pick = pick

    def one_of(self, *makers):
        return self.pick(makers)()

    def time(self):
        t, k = CLOCKS
        return as_term(self.pick([t, k, 0, 1, t + 1, k + 1, t + k, 2, minimum(t, 2)]))

    def state(self):
        return self.one_of(lambda: At(STATE, self.time()), lambda: self.pick(STATES))

    def action(self):
        return self.one_of(
            lambda: At(ACTION, self.time()),
            lambda: self.pick(ACTIONS),
            lambda: CHOICE(self.state()),
            lambda: argmax(ACTIONS[0], F(self.state(), ACTIONS[0])),
        )

    def condition(self, depth):
        return self.one_of(
            lambda: equal(self.state(), self.state()),
            lambda: self.time() <= self.time(),
            lambda: self.number(depth) < self.number(depth),
            lambda: ~equal(self.action(), self.action()) & (self.time() > 0),
        )

    def leaf(self):
        return self.one_of(
            lambda: V(self.state()),
            lambda: F(self.state(), self.action()),
            lambda: PI(self.state(), self.action()),
            lambda: U(self.time(), self.state()),
            lambda: MODEL.reward(At(OUTCOME, self.time())),
            lambda: delta(self.state(), self.state()),
            lambda: MODEL.value(PI)(self.state()),
            lambda: LAMBDA ** self.time(),
            self.time,
        )

    def mean(self, body):
        model = self.pick([MODEL, MODEL, TIMED])
        action = self.one_of(lambda: None, self.action)
        start = as_term(self.pick([0, 0, 0, CLOCKS[0]]))
        return Expect(model.process(PI), start, self.state(), action, body)

    def number(self, depth):
        if depth == 0:
            return self.leaf()
        clock, s, a = self.pick(CLOCKS), self.pick(STATES), self.pick(ACTIONS)

        def part():
            return self.number(self.pick([depth - 1, depth - 1, 0]))

        def settled(body):
            def step(w):
                return max_over(a, body + GAMMA * MODEL.mean_next(w, s, a))

            return fixed_point("w", s, step)(self.state())

        def trace(body):
            z = recursive("z", clock, lambda z: choose(clock < 0, 0, LAMBDA * z(clock - 1) + body))
            return z(self.time())

        return self.one_of(
            lambda: part() + part(),
            lambda: part() * part(),
            lambda: self.mean(part()),
            lambda: self.mean(part() * part()),
            lambda: series(clock, self.time(), None, GAMMA**clock * part()),
            lambda: self.mean(series(clock, self.pick([0, 1]), None, GAMMA**clock * part())),
            lambda: series(clock, self.time(), self.time(), part()),
            lambda: series(
                N, 0, None, LAMBDA**N * series(clock, self.time(), N, GAMMA**clock * part())
            ),
            lambda: product(clock, self.pick([0, 1]), self.time(), self.leaf()),
            lambda: self.pick([sum_over, max_over, min_over])(self.pick([s, a]), part()),
            lambda: choose(self.condition(depth - 1), part(), part()),
            lambda: self.pick([maximum, minimum])(part(), part()),
            lambda: part() ** self.pick([2, -1]),
            lambda: define("h", (s, clock), part())(self.state(), self.time()),
            lambda: gradient(part(), self.pick([PI, F, MODEL.transition])),
            lambda: log(1 + abs(part())) + exp(self.leaf()),
            lambda: settled(part()),
            lambda: trace(part()),
            lambda: Limit(clock, part()),
        )


def in_floats(term, instance):
    point = to_point(term, instance)
    tables = {
        symbol: values if symbol.result.finite else EXACT.to_float(values)
        for symbol, values in point.world.tables.items()
    }
    m = machine(World(point.world.sizes, tables, own_windows=point.world.own_windows), FLOATS)
    with m.running():
        return entry(m, term, point.values)


def compare(term, instance):
    """Whether there was a value to compare."""
    try:
        fast = evaluate(term, instance)
        if fast is None:
            return False
        naive = evaluate_naively(term, instance)
    except CannotEvaluate:
        return False
    if isinstance(fast, arb):
        assert float(fast) == pytest.approx(float(naive), rel=1e-12, abs=1e-30)
    else:
        assert abs(fast - naive) < Fraction(1, 10**40)
    try:
        rough = in_floats(term, instance)
    except CannotEvaluate:
        return True
    assert isnan(rough) or rough == pytest.approx(float(fast), rel=1e-6, abs=1e-6)
    return True


@st.composite
def cases(draw):
    term = Terms(lambda items: draw(st.sampled_from(items))).number(draw(st.integers(1, 2)))
    sizes = {"state": draw(st.sampled_from([2, 1, 3])), "action": draw(st.sampled_from([2, 1]))}
    family, seed = draw(st.sampled_from(FAMILIES)), draw(st.integers(0, 99))
    return term, random_instance(term, sizes, seed=seed, family=family)


def test_the_evaluators_agree():
    compared = []

    @settings(
        max_examples=250, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(cases())
    def agree(case):
        compared.append(compare(*case))

    agree()
    assert sum(compared) > 0.7 * len(compared)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_evaluators_agree_on_larger_models(family):
    s, a = STATES[0], ACTIONS[0]
    term = MODEL.advantage(PI)(s, a) + MODEL.occupancy(PI)(s)
    assert compare(term, random_instance(term, {"state": 8}, family=family))


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(cases())
def test_a_saved_claim_loads_as_itself(case):
    claim = Claim(case[0] <= Fraction(1, 3), [GAMMA > 0], steps=[case[0] <= 0], only="a case")
    assert load_claim(dump_claim(claim)) == claim
