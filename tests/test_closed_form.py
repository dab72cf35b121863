from fractions import Fraction
from itertools import product

import pytest
import sympy

from bellcheck.closed_form import NoClosedForm, closed_form
from bellcheck.language import (
    ACTION,
    GAMMA,
    INTEGER,
    STATE,
    Claim,
    discounted,
    equal,
    finite_horizon,
    gradient,
    policy,
    scalar,
    state_at,
    sup_norm,
    table,
    variables,
)
from bellcheck.language.traversal import free_vars
from bellcheck.refuter import Instance, evaluate, random_instance

(s,), (a,), (t,) = variables("s", STATE), variables("a", ACTION), variables("t", INTEGER)
MODEL, FINITE, PI = discounted(), finite_horizon(), policy()
V = MODEL.value(PI)
INTEGERS = {"H": 3, "t": 1}


def entries_of(instance):
    """The instance's numbers, under the names that the closed form gives them."""
    values = {}
    for filling in instance.tables:
        ranges = [range(instance.sizes.get(sort, 4)) for sort in filling.sorts]
        for at in product(*ranges):
            level = filling.values
            for sort, place in zip(filling.sorts, at, strict=True):
                if sort == "integer":
                    place -= filling.first
                    if place >= len(level):
                        level, place = level[filling.repeat_from :], place - filling.repeat_from
                level = level[place % len(level)]
            name = f"{filling.name}_{{{','.join(map(str, at))}}}" if at else filling.name
            values[sympy.Symbol(name, real=True)] = sympy.Rational(Fraction(level))
    return values


@pytest.mark.parametrize("states", [1, 2, 3])
@pytest.mark.parametrize(
    "term",
    [
        V(s),
        discounted("random").action_value(PI)(s, a),
        MODEL.occupancy(PI)(s),
        MODEL.stationary(PI)(s),
        MODEL.expect(PI, MODEL.return_from(0) ** 2, state=s),
        FINITE.value(policy(timed=True))(t, s),
        FINITE.optimal_value()(t, s),
        gradient(V(s), PI),
        sup_norm(s, V(s) - table("v", STATE)(s)),
    ],
)
def test_it_agrees_with_the_exact_evaluator(term, states):
    sizes = {"state": states, "action": 2}
    instance = random_instance(term, sizes)
    matrix = closed_form(term, instance.sizes, INTEGERS).xreplace(entries_of(instance)).doit()
    axes = [each for each in free_vars(term) if each.over.finite]
    points = product(*(range(instance.sizes[each.over.name]) for each in axes))
    for entry, at in zip(matrix, points, strict=True):
        values = INTEGERS | {each.name: place for each, place in zip(axes, at, strict=True)}
        values = {name: values[name] for name in instance.variables}
        assert entry == evaluate(term, Instance(instance.sizes, instance.tables, values))


def test_one_state_and_one_action():
    gamma, reward = sympy.Symbol(r"\gamma", real=True), sympy.Symbol("r_{0,0}", real=True)
    assert closed_form(V, {"state": 1, "action": 1}) == sympy.Matrix([reward / (1 - gamma)])


def test_a_table_has_a_row_for_each_value_of_its_first_argument():
    assert closed_form(MODEL.action_value(PI), {"state": 2, "action": 3}).shape == (2, 3)


def test_the_sides_of_a_claim_differ_only_if_it_is_false():
    def gap(right):
        left, sign, right = closed_form(Claim(equal(V(s), right)), {"action": 1})
        assert sign == "="
        return (left - right).applyfunc(sympy.cancel)

    assert gap(MODEL.backup(V, PI)(s)).is_zero_matrix
    assert not gap(GAMMA * MODEL.backup(V, PI)(s)).is_zero_matrix


def test_a_name_stays_text():
    name = "1 + 1"
    assert closed_form(scalar(name))[0].name == name


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((MODEL.optimal_value(),), "nonlinear"),
        ((FINITE.value(PI),), "give a value to t, H"),
        ((V(state_at(0)),), "trajectory"),
        ((discounted(timed=True).value(PI),), "not geometric"),
        ((V, {"state": 7}), "more than 6 unknowns"),
        ((V, {"state": 10**6}), "too large"),
        ((FINITE.value(PI)(0, s), {}, {"H": 10**6}), "too large"),
        ((V, {"state": 0}), "at least one member"),
        ((Claim((V(s) >= 0) & (V(s) <= 1)),), "single comparison"),
    ],
)
def test_what_has_no_closed_form_is_refused_by_name(arguments, message):
    with pytest.raises(NoClosedForm, match=message):
        closed_form(*arguments)
