"""Rewards with an entropy bonus at temperature τ. A tilde marks values with the bonus."""

from bellcheck.language import (
    ACTION,
    POSITIVE,
    Claim,
    Table,
    Term,
    define,
    equal,
    exp,
    fixed_point,
    log,
    max_over,
    policy,
    scalar,
    size,
    sum_over,
)
from bellcheck.library import Theorem
from bellcheck.theorems.notation import V_STAR, M, a, gamma, mean, q, r, s

TOPIC = "entropy"

tau = scalar(r"\tau", POSITIVE)
exploring = policy(positive=True)


def _soft_value(acting: Table) -> Table:
    bonus = define(f"r[{acting.name}]", (s, a), r(s, a) - tau * log(acting(s, a)))
    return M.with_reward(bonus).value(acting)


def _soft_max(scores: Term) -> Term:
    return tau * log(sum_over(a, exp(scores / tau)))


def _boltzmann(values: Table) -> Table:
    weight = exp(M.lookahead(values, s, a) / tau)
    return define(r"\pi^+", (s, a), weight / sum_over(a, weight))


soft = _soft_value(exploring)
soft_optimum = fixed_point("W", s, lambda f: _soft_max(M.lookahead(f, s, a)))
soft_q = M.lookahead(soft, s, a)
most_entropy = tau * log(size(ACTION))
ahead = M.lookahead(soft_optimum, s, a)
regularised = mean(exploring, q(s, a) - tau * log(exploring(s, a)))

THEOREMS = [
    Theorem(
        "soft-bellman-equation",
        TOPIC,
        "The soft value is the mean look-ahead plus τ times the policy's entropy.",
        equal(soft(s), mean(exploring, soft_q - tau * log(exploring(s, a)))),
        [equal(soft(s), mean(exploring, soft_q + tau * log(exploring(s, a))))],
    ),
    Theorem(
        "log-sum-exp-bounds-every-policy",
        TOPIC,
        "No policy's mean score plus entropy exceeds the log-sum-exp of the scores, which so "
        "replaces the maximum.",
        regularised <= _soft_max(q(s, a)),
        [regularised <= max_over(a, q(s, a))],
    ),
    Theorem(
        "soft-optimality-equation",
        TOPIC,
        "The fixed point W of the log-sum-exp backup is the soft value of its own Boltzmann "
        "policy.",
        equal(_soft_value(_boltzmann(soft_optimum))(s), soft_optimum(s)),
        [equal(M.value(_boltzmann(soft_optimum))(s), soft_optimum(s))],
    ),
    Theorem(
        "soft-optimum-dominates",
        TOPIC,
        "No policy has a larger soft value than W.",
        Claim(
            soft(s) <= soft_optimum(s),
            steps=[mean(exploring, ahead - tau * log(exploring(s, a))) <= _soft_max(ahead)],
        ),
        [soft(s) <= V_STAR(s)],
    ),
    Theorem(
        "soft-policy-improvement",
        TOPIC,
        "The Boltzmann policy of a policy's soft Q has no smaller soft value. Its plain value may "
        "be smaller.",
        _soft_value(_boltzmann(soft))(s) >= soft(s),
        [M.value(_boltzmann(soft))(s) >= M.value(exploring)(s)],
    ),
    Theorem(
        "soft-optimum-is-near-the-hard-one",
        TOPIC,
        "The bonus adds at most τ log |A| a step, so W tends to V* as the temperature falls.",
        Claim(
            (soft_optimum(s) >= V_STAR(s))
            & (soft_optimum(s) - V_STAR(s) <= most_entropy / (1 - gamma)),
            steps=[
                ahead <= _soft_max(ahead),
                ahead <= soft_optimum(s),
                _soft_max(ahead) <= max_over(a, ahead) + most_entropy,
                soft_optimum(s) <= max_over(a, ahead) + most_entropy,
            ],
        ),
        [soft_optimum(s) - V_STAR(s) <= most_entropy],
    ),
]
