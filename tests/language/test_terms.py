import pickle
from fractions import Fraction

import pytest

from bellcheck.language import (
    ACTION,
    GAMMA,
    INTEGER,
    STATE,
    Claim,
    ClaimError,
    Var,
    discounted,
    equal,
    maximum,
    policy,
    series,
    state_at,
    sum_over,
    table,
    to_latex,
)
from bellcheck.language.terms import as_term
from bellcheck.language.traversal import free_vars, on_trajectory, substitute
from bellcheck.refuter import glance

s, x = Var("s", STATE), Var("x", STATE)
a = Var("a", ACTION)
t, n = Var("t", INTEGER), Var("n", INTEGER)
f, g = table("f", STATE, STATE), table("g", INTEGER)


def test_equal_structure_is_one_object_even_after_pickling():
    term = sum_over(s, f(s, x)) + GAMMA**t
    assert term is sum_over(s, f(s, x)) + GAMMA**t
    assert pickle.loads(pickle.dumps(term)) is term


def test_substitution_renames_a_binder_that_would_capture():
    result = substitute(sum_over(s, f(s, x)), {x: s})
    assert free_vars(result) == (s,)
    assert glance(Claim(equal(result, sum_over(x, f(x, s)))))


def test_substitution_leaves_a_bound_variable_alone():
    result = substitute(g(t) + series(t, 0, n, g(t)), {t: as_term(1), n: as_term(3)})
    assert result is g(1) + series(t, 0, 3, g(t))


def test_an_outer_trajectory_is_not_captured_by_an_expectation():
    model, pi = discounted(), policy()
    inner = model.expect(pi, f(s, state_at(1)), state=x)
    moved = substitute(inner, {s: state_at(1)})
    assert on_trajectory(moved)
    expected = sum_over(s, model.chain(pi)(x, s) * f(state_at(1), s))
    assert glance(Claim(equal(moved, expected)))


@pytest.mark.parametrize(
    ("build", "complaint"),
    [
        (lambda: f(s, a), "takes"),
        (lambda: s + 1, "not a number"),
        (lambda: GAMMA * 0.5, "not exact"),
        (lambda: equal(s, a), "cannot equate"),
        (lambda: Claim(GAMMA == GAMMA), "write x == y as equal"),
        (lambda: 0 <= GAMMA <= 1, "no truth value"),
        (lambda: sum_over(t, g(t)), "series"),
        (maximum, "no values"),
    ],
)
def test_ill_formed_terms_are_refused_by_name(build, complaint):
    with pytest.raises(ClaimError, match=complaint):
        build()


@pytest.mark.parametrize(
    ("term", "latex"),
    [
        (1 / (1 - GAMMA), r"\frac{1}{1 - \gamma}"),
        (policy()(s, a), r"\pi(a \mid s)"),
        (sum_over(s, f(s, x)) * g(t), r"\left(\sum_{s} f(s, x)\right) g_{t}"),
        (g(t) - Fraction(1, 2) * (g(n) + 1), r"g_{t} - \frac{1}{2} \left(g_{n} + 1\right)"),
    ],
)
def test_printing(term, latex):
    assert to_latex(term) == latex
