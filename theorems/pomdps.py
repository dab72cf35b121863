"""Partial observation. Each state emits an observation by E; the actions u are fixed in advance."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import prod

import numpy as np

from bellcheck import numerics
from bellcheck.experiments import Case, Computation
from bellcheck.language import (
    ACTION,
    INTEGER,
    OBSERVATION,
    STATE,
    At,
    Symbol,
    Term,
    Var,
    define,
    delta,
    distribution,
    equal,
    product,
    sum_over,
)
from bellcheck.language.terms import Expect, Process, Value, as_term
from bellcheck.library import Theorem
from bellcheck.numerics.rationals import Array
from bellcheck.theorems.notation import P, S, a, k, mu, n, s, t, witness, x, y

TOPIC = "pomdps"

E = distribution("E", STATE, OBSERVATION)
o = Var("o", OBSERVATION)
seen, plan = Symbol("z", (INTEGER,), result=OBSERVATION), Symbol("u", (INTEGER,), result=ACTION)
process = Process(define("u", (t, s, a), delta(a, plan(t))), P, (E,))


def _observes(time: Value, what: Term) -> Term:
    return delta(At(OBSERVATION, as_term(time)), what)


def _given(first: Value, last: Value, event: Term) -> Term:
    """The chance of `event`, given that the observations from `first` to `last` were z."""
    history = product(k, first, last, _observes(k, seen(k)))

    def mean_of(body: Term) -> Term:
        return sum_over(y, mu(y) * Expect(process, as_term(0), y, None, body))

    return mean_of(history * event) / mean_of(history)


belief = define("b", (n, s), _given(0, n, delta(S(n), s)))


def _updated(prior: Callable[[Term], Term]) -> Term:
    joint = E(x, seen(t + 1)) * sum_over(s, prior(s) * P(s, plan(t), x))
    return joint / sum_over(x, joint)


def _predicted(prior: Callable[[Term], Term]) -> Term:
    return sum_over((s, x), prior(s) * P(s, plan(t), x) * E(x, o))


forgetful = equal(_given(0, 1, _observes(2, o)), _given(1, 1, _observes(2, o)))
_OBSERVED, _TAKEN = (0, 1, 1), (1, 0)


def _filters() -> Iterator[Case]:
    for seed in range(12):
        states = 2 + seed % 3
        emission = [
            [Fraction(i + 1, states + 2), 1 - Fraction(i + 1, states + 2)] for i in range(states)
        ]
        yield Case(
            numerics.random_mdp(states, 2, seed=seed),
            tables={"E": (("state", "observation"), emission)},
        )


def _posterior(case: Case) -> Array:
    """The last state's law given the history, by listing every path."""
    joint = numerics.exact([0] * case.mdp.states)
    for path in np.ndindex((case.mdp.states,) * len(_OBSERVED)):
        moves = prod(
            case.mdp.transition[move] for move in zip(path, _TAKEN, path[1:], strict=False)
        )
        emitted = prod(case["E"][state][z] for state, z in zip(path, _OBSERVED, strict=True))
        joint[path[-1]] += case.mdp.start[path[0]] * moves * emitted
    return np.asarray(joint / joint.sum())


def _filtered(formula: str, first: int) -> Computation:
    def sides(case: Case) -> tuple[Array, Array]:
        return numerics.POMDP(case.mdp, case["E"]).belief(
            _OBSERVED[first:], _TAKEN[first:]
        ), _posterior(case)

    given = [rf"O_{{0:2}} = {_OBSERVED}", rf"A_{{0:1}} = {_TAKEN}"]
    return Computation(
        formula + r" = \Pr(S_2 = s \mid O_{0:2}, A_{0:1})", sides, _filters, given=given
    )


THEOREMS = [
    Theorem(
        "observations-are-not-markov",
        TOPIC,
        "An earlier observation can change the forecast of the next one, even when the current "
        "one is known.",
        witness(~forgetful),
        [forgetful],
    ),
    Theorem(
        "beliefs-are-markov",
        TOPIC,
        "The belief b, the state's law given the whole history, follows from the last belief, "
        "action and observation by Bayes' rule.",
        equal(belief(t + 1, x), _updated(lambda state: belief(t, state))),
        [equal(belief(t + 1, x), _updated(mu))],
    ),
    Theorem(
        "belief-predicts-the-next-observation",
        TOPIC,
        "The history bears on the next observation only through the belief. So beliefs are the "
        "states of an MDP.",
        equal(_given(0, t, _observes(t + 1, o)), _predicted(lambda state: belief(t, state))),
        [
            equal(
                _given(0, t, _observes(t + 1, o)),
                _predicted(lambda z: _given(t, t, delta(S(t), z))),
            )
        ],
    ),
    Theorem(
        "belief-filter-is-exact",
        TOPIC,
        "The filter in bellcheck.numerics gives the posterior that listing every path gives.",
        _filtered(r"\mathrm{filter}(O_{0:2}, A_{0:1})(s)", 0),
        [_filtered(r"\mathrm{filter}(O_{1:2}, A_1)(s)", 1)],
    ),
]
