"""From a discount to a finite horizon, and back."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from bellcheck import numerics
from bellcheck.experiments import Case, Computation
from bellcheck.language import (
    OPEN_UNIT,
    Claim,
    Condition,
    Term,
    define,
    equal,
    finite_horizon,
    log,
    scalar,
    series,
)
from bellcheck.library import Theorem
from bellcheck.numerics import reductions
from bellcheck.numerics.rationals import Array
from bellcheck.theorems.cases import random_cases
from bellcheck.theorems.notation import BOUNDED, H, M, a, gamma, pi, r, s, t

TOPIC = "reductions"

epsilon = scalar(r"\epsilon", OPEN_UNIT)
first_steps = BOUNDED.expect(pi, series(t, 0, H - 1, gamma**t * BOUNDED.reward_at(t)), state=s)
tail = BOUNDED.value(pi)(s) - first_steps
short_horizon = log(1 / epsilon) / (1 - gamma) <= H
long_horizon = log(1 / (epsilon * (1 - gamma))) / (1 - gamma) <= H


def _folded(exponent: Term) -> Condition:
    rewards = define(r"\tilde r", (t, s, a), gamma**exponent * r(s, a))
    undiscounted = finite_horizon(timed=False, first=1).with_reward(rewards)
    return equal(
        undiscounted.value(pi)(1, s),
        M.expect(pi, series(t, 0, H - 1, gamma**t * M.reward_at(t)), state=s),
    )


def _truncation(formula: str, shortening: int) -> Computation:
    def sides(case: Case) -> tuple[Array, Fraction]:
        accuracy = Fraction(1, 2)
        cut = reductions.truncate(
            case.mdp, max(1, reductions.horizon_for(case.mdp, accuracy) // shortening)
        )
        kept = numerics.finite_horizon.values(cut, case.policy)[0]
        return abs(numerics.values(case.mdp, case.policy) - kept), accuracy

    def cases() -> Iterator[Case]:
        return (
            replace(case, mdp=replace(case.mdp, discount=Fraction(4, 5))) for case in random_cases()
        )

    return Computation(
        formula, sides, cases, "<=", [r"H := \mathrm{horizon}(\epsilon)", r"\epsilon = 1/2"]
    )


def _finite_optimum(
    formula: str, solved: Callable[[numerics.FiniteHorizonMDP], numerics.MDP]
) -> Computation:
    def sides(case: Case) -> tuple[Array, Array]:
        finite = numerics.FiniteHorizonMDP.repeating(case.mdp, case.n)
        return numerics.solve(solved(finite)).values[
            : case.mdp.states
        ], numerics.finite_horizon.solve(finite).values[0]

    return Computation(
        formula, sides, lambda: random_cases(10, episodic=True, n=2), given=["H = n"]
    )


THEOREMS = [
    Theorem(
        "truncation-error",
        TOPIC,
        "With rewards in [0, 1], ignoring everything after H steps loses at most the geometric "
        "tail.",
        (tail >= 0) & (tail <= gamma**H / (1 - gamma)),
        [tail <= gamma**H],
    ),
    Theorem(
        "horizon-for-accuracy",
        TOPIC,
        "A horizon that makes the tail at most ε. The logarithm needs its factor 1/(1−γ), since "
        "values can be that large.",
        Claim(tail <= epsilon, [long_horizon]),
        [Claim(tail <= epsilon, [short_horizon])],
    ),
    Theorem(
        "horizon-for-relative-accuracy",
        TOPIC,
        "The shorter horizon is enough if values are scaled by 1 − γ to lie in [0, 1].",
        Claim((1 - gamma) * tail <= epsilon, [short_horizon]),
        [Claim((1 - gamma) * tail <= epsilon, [log(1 / epsilon) <= H])],
    ),
    Theorem(
        "discount-as-time-varying-rewards",
        TOPIC,
        "An undiscounted task of H steps, whose rewards r̃ shrink with time, has the truncated "
        "discounted value.",
        _folded(t - 1),
        [_folded(t)],
    ),
    Theorem(
        "truncated-model-is-accurate",
        TOPIC,
        "The reduction in bellcheck.numerics, at the horizon that it picks, is as accurate as "
        "asked.",
        _truncation(r"\left|V^\pi(s) - V^\pi_{0:H}(s)\right| \le \epsilon", 1),
        [_truncation(r"\left|V^\pi(s) - V^\pi_{0:\lfloor H/2 \rfloor}(s)\right| \le \epsilon", 2)],
    ),
    Theorem(
        "finite-to-infinite-horizon",
        TOPIC,
        "Put the time into the state, add an absorbing state after the last step, and set γ = 1: "
        "the optimal values stay. Without the time, nothing counts to H.",
        _finite_optimum(r"V^*_{\gamma = 1}((0, s)) = V^*_0(s)", reductions.unroll),
        [
            _finite_optimum(r"V^*_{\gamma = 1}(s) = V^*_0(s)", lambda finite: finite.stages[0]),
            _finite_optimum(
                r"V^*_{\gamma = 1/2}((0, s)) = V^*_0(s)",
                lambda finite: replace(reductions.unroll(finite), discount=Fraction(1, 2)),
            ),
        ],
    ),
]
