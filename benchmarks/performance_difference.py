"""Instances of the performance difference lemma checked in a second of CPU time.

bellcheck reads the lemma from its LaTeX. The rival is the test that one would write without it:
Hypothesis draws the MDP, and `Fraction` does the arithmetic. Both draw each instance afresh, and
both must catch the lemma with a policy swapped.
"""

import time
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from scoring import passing_in
from tables import Figure, report

from bellcheck.documents import read_text
from bellcheck.refuter import count_failures

STATES, ACTIONS = 4, 3
LEMMA = (
    r"V^{\pi'}(s) - V^\pi(s) = \mathbb{E}_{\pi'}"
    r"\left[\sum_{t=0}^\infty \gamma^t A^\pi(s_t, a_t) \mid s_0 = s\right]"
)
SWAPPED = LEMMA.replace(r"\mathbb{E}_{\pi'}", r"\mathbb{E}_{\pi}")
TURNS = 3
# The share of instances that may fail in floats. A real search takes those to exact arithmetic.
ROUNDING = 0.001


def table(entries, *shape):
    for size in reversed(shape):
        entries = st.lists(entries, min_size=size, max_size=size)
    return entries


def laws(size):
    weights = table(st.integers(0, 9), size).filter(any)
    return weights.map(lambda row: [Fraction(weight, sum(row)) for weight in row])


def dot(left, right):
    return sum(x * y for x, y in zip(left, right, strict=True))


def value(moves, reward, gamma, policy):
    """Solve (I − γP)v = r by elimination. The diagonal dominates, so no pivot is 0."""
    rows = [
        [(s == t) - gamma * dot(policy[s], [law[t] for law in moves[s]]) for t in range(STATES)]
        + [dot(policy[s], reward[s])]
        for s in range(STATES)
    ]
    for s in range(STATES):
        rows[s] = [x / rows[s][s] for x in rows[s]]
        for t in range(STATES):
            if t != s:
                rows[t] = [x - rows[t][s] * y for x, y in zip(rows[t], rows[s], strict=True)]
    return [row[-1] for row in rows]


def with_hypothesis(count: int, *, swapped: bool = False) -> tuple[int, int]:
    """How many instances were checked, and how many of them failed."""
    held = []

    @settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(
        table(laws(STATES), STATES, ACTIONS),
        table(st.integers(-9, 9), STATES, ACTIONS),
        st.integers(1, 9).map(lambda tenths: Fraction(tenths, 10)),
        table(laws(ACTIONS), 2, STATES),
    )
    def test(moves, reward, gamma, policies):
        old, new = (value(moves, reward, gamma, policy) for policy in policies)
        advantage = [
            [reward[s][a] + gamma * dot(moves[s][a], old) - old[s] for a in range(ACTIONS)]
            for s in range(STATES)
        ]
        gained = value(moves, advantage, gamma, policies[0 if swapped else 1])
        held.append([x - y for x, y in zip(new, old, strict=True)] == gained)

    test()
    return len(held), held.count(False)


def checkers() -> dict[str, tuple[Callable[..., tuple[int, int]], int]]:
    """Each way to check the lemma, with the instances that it checks in one turn."""
    (lemma,) = passing_in(read_text(f"$${LEMMA}$$")).values()

    def with_bellcheck(count: int, *, exact: bool, swapped: bool = False) -> tuple[int, int]:
        (claim,) = lemma.claims(SWAPPED if swapped else LEMMA)
        return count_failures(claim, {"state": STATES, "action": ACTIONS}, count, exact=exact)

    return {
        "Hypothesis": (with_hypothesis, 200),
        "search": (partial(with_bellcheck, exact=False), 100_000),
        "exact checks": (partial(with_bellcheck, exact=True), 2000),
    }


def figures() -> list[Figure]:
    ways = checkers()
    for name, (checker, _) in ways.items():
        if checker(40, swapped=True)[1] < 10:
            raise SystemExit(f"{name}: the lemma passes with a policy swapped")
    rates = dict.fromkeys(ways, 0.0)
    for _ in range(TURNS):
        for name, (checker, count) in ways.items():
            started = time.process_time()
            checked, failed = checker(count)
            rates[name] = max(rates[name], checked / (time.process_time() - started))
            if failed > checked * ROUNDING * (name == "search"):
                raise SystemExit(f"{name}: the lemma fails")
    rival = rates["Hypothesis"]
    return [
        Figure(
            f"Performance difference lemma: speed of {name} against Hypothesis",
            f"{rates[name]:,.0f} against {rival:,.0f} instances/s",
            rates[name] / rival,
            target,
            least=True,
        )
        for name, target in (("search", 500), ("exact checks", 10))
    ]


if __name__ == "__main__":
    raise SystemExit(report(figures()))
