"""Optimism and pessimism in an MDP: planning with a bonus b that covers the model's error."""

from bellcheck.language import (
    ACTION,
    NONNEGATIVE,
    STATE,
    Claim,
    Condition,
    Table,
    define,
    equal,
    for_all,
    max_over,
    sum_over,
    table,
)
from bellcheck.library import Theorem
from bellcheck.theorems.notation import Q_STAR, V_STAR, M, Q, a, gamma, mu, other, pi, q, s, visited

TOPIC = "exploration"

bonus = table("b", STATE, ACTION, within=NONNEGATIVE)
eager = M.greedy(r"\pi^+", q)
surplus = q(s, a) - M.backup(q)(s, a)
OPTIMISTIC = for_all((s, a), (surplus >= 0) & (surplus <= 2 * bonus(s, a)))
PESSIMISTIC = for_all((s, a), (surplus <= 0) & (surplus >= -2 * bonus(s, a)))
loss = M.objective(other) - M.objective(eager)
telescoped = loss <= (visited(eager, surplus) - visited(other, surplus)) / (1 - gamma)
regret = sum_over(s, mu(s) * V_STAR(s)) - M.objective(pi)
gap = define(r"\Delta", (s, a), V_STAR(s) - Q_STAR(s, a))


def _paid_on(acting: Table) -> Condition:
    return loss <= 2 * visited(acting, bonus(s, a)) / (1 - gamma)


THEOREMS = [
    Theorem(
        "regret-is-the-sum-of-gaps",
        TOPIC,
        "As in a bandit, a policy loses each action's gap under Q*, times how often it takes that "
        "action.",
        equal(regret, visited(pi, gap(s, a)) / (1 - gamma)),
        [equal(regret, visited(pi, V_STAR(s) - Q(s, a)) / (1 - gamma))],
    ),
    Theorem(
        "bonuses-make-values-optimistic",
        TOPIC,
        "A table that is nowhere below its true backup, as when bonuses cover the model's error, "
        "is nowhere below Q*.",
        Claim(
            q(s, a) >= Q_STAR(s, a),
            [for_all((s, a), surplus >= 0)],
            steps=[max_over(a, q(s, a)) >= V_STAR(s)],
        ),
        [Claim(q(s, a) >= Q_STAR(s, a), [surplus >= 0])],
    ),
    Theorem(
        "optimism-pays-for-its-own-visits",
        TOPIC,
        "The greedy policy of an optimistic table trails any rival by at most twice the bonuses "
        "that it collects itself. Those shrink as it explores.",
        Claim(_paid_on(eager), [OPTIMISTIC], steps=[telescoped]),
        [Claim(_paid_on(other), [OPTIMISTIC])],
    ),
    Theorem(
        "pessimism-pays-for-the-rivals-visits",
        TOPIC,
        "With the bonuses subtracted, it is the rival's visits that count. So offline data need "
        "to cover only one good policy.",
        Claim(_paid_on(other), [PESSIMISTIC], steps=[telescoped]),
        [Claim(_paid_on(eager), [PESSIMISTIC])],
    ),
]
