"""False claims that a rule would prove if it did not check a side condition."""

from fractions import Fraction

import pytest

from bellcheck.language import (
    INTEGER,
    NONNEGATIVE,
    OPEN_UNIT,
    STATE,
    UNIT,
    Claim,
    Symbol,
    Var,
    choose,
    define,
    delta,
    discounted,
    distribution,
    equal,
    fixed_point,
    indicator,
    maximum,
    product,
    recursive,
    scalar,
    series,
    sum_over,
    table,
)
from bellcheck.language.terms import ZERO, ArgMax, Compare, Derivative
from bellcheck.language.traversal import free_symbols
from bellcheck.prover import prove
from bellcheck.prover.kernel.ledger import forget
from bellcheck.refuter import Filling, Instance, replay

from .alphabet import S, eq, g, j, k, n, pi, s, t, v, x

c, d, lam = scalar("c"), scalar("d"), scalar(r"\lambda", UNIT)
y, z = Var("y", STATE), Var("z", STATE)


@pytest.fixture(autouse=True)
def empty_memo():
    forget()


def fails_at(claim, variables, **values):
    """By the naive evaluator, with two states and one action."""
    tables = tuple(
        Filling(each.name, tuple(sort.name for sort in each.takes), values[each.name])
        for each in free_symbols(claim.whole)
    )
    outcome = replay(claim, Instance({"state": 2, "action": 1}, tables, variables))
    return outcome.given and outcome.holds is False


@pytest.mark.parametrize(
    ("claim", "values"),
    [
        (Claim(~equal(c, d)), {"c": "1", "d": "1"}),
        (Claim(~equal(c * c, 4 * d)), {"c": "2", "d": "1"}),
        (eq(indicator(equal(g * lam, Fraction(9, 10))), 0), {r"\gamma": "9/10", r"\lambda": "1"}),
        (eq(choose(equal(c, d), 0, (c - d) / (c - d)), 1), {"c": "1", "d": "1"}),
        (
            eq(indicator(equal((c - d) * v(s), 0)) * v(s), 0),
            {"c": "1", "d": "1", "v": ["1", "1"]},
        ),
    ],
)
def test_a_coefficient_in_several_scalars_may_vanish(claim, values):
    assert fails_at(claim, {"s": 0}, **values)
    assert prove(claim) is None


def test_a_coefficient_is_not_zero_where_the_claim_divides_by_it():
    assert prove(eq(indicator(equal(c, d)) + 0 / (c - d), 0))
    assert prove(Claim(~equal(1 - g * lam, 0)))


def test_a_power_does_not_keep_the_sign_that_its_base_has_in_one_branch():
    odd = Claim(define("w", j, j ** (k * k))(n - 3) >= 0)
    assert fails_at(odd, {"n": 2, "k": 1})
    # Equal functions are shared between proofs, so one claim could leave a sign for the next.
    prove(Claim(choose(j >= 0, j, 0) ** (k * k) >= 0))
    assert prove(odd) is None


def test_a_product_that_a_hypothesis_rewrites_does_not_keep_its_sign():
    p = table("p", STATE, within=NONNEGATIVE)
    odd = Claim(product(k, 1, n, v(s)) >= 0)
    assert fails_at(odd, {"s": 0, "n": 1}, v=["-1", "1"])
    assert prove(Claim(product(k, 1, n, p(s)) >= 1, [equal(p(s), v(s))])) is None
    assert prove(odd) is None


def test_a_chain_does_not_absorb_a_step_that_sums_over_its_other_end():
    half = distribution("p", STATE, STATE)
    step = define("K", (s, x), sum_over(y, half(s, y) * half(y, x)))
    chain = recursive(
        "M",
        (n, s, x),
        lambda M: choose(n <= 0, delta(s, x), sum_over(y, step(s, y) * M(n - 1, y, x))),
    )
    tied = sum_over((y, z), chain(n + 1, y, z) * half(z, y) * half(y, x))
    claim = eq(sum_over(x, tied), 1)
    assert fails_at(claim, {"n": 0}, p=[["1", "0"], ["0", "1"]])
    assert prove(claim) is None


# The state before the start is not read if c ≤ 0, or if n = 0.
SKIPPED_READS = {
    "a branch": abs(choose(c > 0, v(S(-1)), 0) - 1),
    "an empty sum": abs(series(k, 1, n, c * v(S(-1)) / k) - 1),
    "a comparison": indicator(choose(c > 0, v(S(-1)), 0) < 1),
    "an argmax": v(ArgMax(x, choose(n > 0, v(S(-1)) * v(x), v(x)), ZERO)),
}


@pytest.mark.parametrize("name", SKIPPED_READS)
def test_a_mean_is_not_lost_with_a_read_that_never_happens(name):
    claim = eq(discounted().expect(pi, SKIPPED_READS[name], state=s), 0)
    model = {r"\pi": [["1"], ["1"]], "P": [[["1", "0"]], [["0", "1"]]]}
    model |= {"v": ["1", "1"], "c": "0"}
    assert fails_at(claim, {"s": 0, "n": 0}, **model)
    assert prove(claim) is None


def test_a_read_that_may_be_skipped_has_its_law_after_the_start():
    def gap(state):
        return abs(choose(c > 0, v(state), 0) - 1)

    def mean(body):
        return discounted().expect(pi, body, state=s)

    assert prove(eq(mean(gap(S(n))), sum_over(x, mean(delta(S(n), x)) * gap(x))))


step = Symbol("h")
h, rate = step(), scalar("q", OPEN_UNIT)
growth = (1 - h * h) / rate
cube_root = Fraction(1, 3)

# Each is h near h = 0, though h enters only through its square and its cube.
IDENTITIES = {
    "a product": series(k, 0, None, rate**k * h**3 * product(j, 1, k, growth)),
    "an abbreviation": series(k, 0, None, rate**k * h**3 * define("w", t, growth**t)(k)),
    "an inner sum": series(k, 0, None, rate**k * h**3 * series(j, k, k, growth**j)),
    "roots": maximum(h**3, 0) ** cube_root - maximum(-(h**3), 0) ** cube_root,
    "a fixed point": fixed_point("w", s, lambda w: w(s) - w(s) * w(s) * w(s) + h**3)(s),
    "a recursion": recursive(
        "w", n, lambda w: choose(n <= 0, h, choose(equal(w(n - 1), 0), 0, h * h / w(n - 1)))
    )(1),
}


@pytest.mark.parametrize("name", IDENTITIES)
def test_the_square_of_an_increment_is_dropped_only_from_a_smooth_term(name):
    assert prove(eq(Derivative(step, IDENTITIES[name]), 0)) is None


def test_a_series_is_differentiated_only_if_its_sequences_are_bounded():
    f = table("f", INTEGER)
    proof = prove(eq(Derivative(step, series(k, 0, None, g**k * (1 + h * h * f(k)))), 0))
    assert proof.text().assumptions == (r"f \text{ is bounded over time}",)


def test_a_symbol_cannot_pass_for_one_of_the_kernels_own():
    assert prove(eq(scalar("\0increment") ** 2, 0)) is None


def test_members_of_a_finite_sort_have_no_order():
    assert prove(eq(s, x, Compare(">=", s, x))) is None
