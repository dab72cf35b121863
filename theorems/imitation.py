"""Copying an expert. Against one who never randomises, TV is the chance of a mistake."""

from bellcheck.language import (
    NONNEGATIVE,
    Claim,
    Condition,
    Table,
    Term,
    define,
    equal,
    for_all,
    l1_norm,
    max_over,
    policy,
    scalar,
    sum_over,
    sup_norm,
)
from bellcheck.library import Theorem
from bellcheck.theorems.notation import BOUNDED, M, a, b, d, gamma, pi, r, s

TOPIC = "imitation"

expert = policy(r"\pi_E")
apart = define(r"\mathrm{TV}", s, l1_norm(a, expert(s, a) - pi(s, a)) / 2)
offline = define(r"\epsilon", (), sum_over(s, M.occupancy(expert)(s) * apart(s)))()
online = define(r"\epsilon'", (), sum_over(s, d(s) * apart(s)))()

loss = BOUNDED.objective(expert) - BOUNDED.objective(pi)
learner_q, expert_q = BOUNDED.action_value(pi), M.action_value(expert)
harm = scalar("u", NONNEGATIVE)
RECOVERABLE = [for_all((s, a, b), expert_q(s, a) - expert_q(s, b) <= harm)]
gap = M.objective(expert) - M.objective(pi)
mismatch = l1_norm((s, a), M.occupancy(expert)(s) * expert(s, a) - d(s) * pi(s, a))
difference = (1 - gamma) * abs(M.objective(expert) - M.objective(pi))


def _by_total_variation(centred: Term, width: Term, law: Table, lost: Term) -> list[Condition]:
    """Steps to a bound on `lost`, from action values that lie within `width` of each other."""
    change = expert(s, a) - pi(s, a)
    at_most = sum_over((s, a), law(s) * abs(change) * abs(centred)) / (1 - gamma)
    return [
        abs(centred) <= width / 2,
        equal(lost, sum_over((s, a), law(s) * change * centred) / (1 - gamma)),
        lost <= at_most,
    ]


THEOREMS = [
    Theorem(
        "behaviour-cloning-is-quadratic",
        TOPIC,
        "With rewards in [0, 1], a chance ε of a mistake on the expert's states costs up to "
        "ε/(1−γ)². One mistake can lead to states that the expert never showed.",
        Claim(
            loss <= offline / (1 - gamma) ** 2,
            steps=_by_total_variation(
                learner_q(s, a) - 1 / (1 - gamma) / 2, 1 / (1 - gamma), M.occupancy(expert), loss
            ),
        ),
        [loss <= offline / (1 - gamma)],
    ),
    Theorem(
        "interactive-imitation-is-linear",
        TOPIC,
        "If one mistake costs the expert at most u, a chance ε' of a mistake on the learner's own "
        "states costs at most uε'/(1−γ). DAgger collects labels there.",
        Claim(
            gap <= harm * online / (1 - gamma),
            RECOVERABLE,
            steps=_by_total_variation(
                expert_q(s, a) - max_over(b, expert_q(s, b)) + harm / 2, harm, d, gap
            ),
        ),
        [Claim(gap <= harm * offline / (1 - gamma), RECOVERABLE)],
    ),
    Theorem(
        "occupancy-matching-is-linear",
        TOPIC,
        "Matching the expert's occupancy of states and actions matches its objective under every "
        "reward, with one factor of the horizon. Matching the states alone does not.",
        difference <= mismatch * sup_norm((s, a), r(s, a)),
        [difference <= l1_norm(s, M.occupancy(expert)(s) - d(s)) * sup_norm((s, a), r(s, a))],
    ),
]
