"""Discounted occupancy: d is normalised, and ν is not."""

from dataclasses import replace

from bellcheck.language import Table, Term, equal, series, sum_over
from bellcheck.language.terms import ONE
from bellcheck.library import Theorem
from bellcheck.theorems.notation import K, M, P, S, a, chance, d, gamma, mean, mu, pi, r, s, t, x

TOPIC = "occupancy"

nu = M.occupancy(pi, normalised=False)


def _mixture(shift: int) -> Term:
    """The occupancy of a model whose first state is S₁."""
    later = replace(M, first=ONE)
    return (1 - gamma) * series(t, 1, None, gamma ** (t - shift) * chance(later, pi, (S(t), s)))


def _paid(measure: Table) -> Term:
    return sum_over(s, measure(s) * mean(pi, r(s, a)))


inflow = sum_over((s, a), d(s) * pi(s, a) * P(s, a, x))

THEOREMS = [
    Theorem(
        "occupancy-mixes-the-marginals",
        TOPIC,
        "Occupancy mixes the laws of all steps with geometric weights. If time starts at 1, the "
        "weight of step t has the exponent t − 1.",
        equal(d(s), _mixture(1)),
        [equal(d(s), _mixture(0))],
    ),
    Theorem(
        "occupancy-is-a-distribution",
        TOPIC,
        "The normalised occupancy is nonnegative and sums to one, so one can take means under it.",
        equal(sum_over(s, d(s)), 1) & (d(s) >= 0),
        [equal(sum_over(s, nu(s)), 1)],
    ),
    Theorem(
        "unnormalised-occupancy",
        TOPIC,
        "ν counts discounted visits. It is d divided by 1 − γ, and its total is the effective "
        "horizon.",
        equal(nu(s), d(s) / (1 - gamma)) & equal(sum_over(s, nu(s)), 1 / (1 - gamma)),
        [equal(sum_over(s, nu(s)), gamma / (1 - gamma))],
    ),
    Theorem(
        "flow-equation",
        TOPIC,
        "A state's occupancy is what starts there plus what flows in. This is the constraint of "
        "the dual linear program.",
        equal(d(x), (1 - gamma) * mu(x) + gamma * inflow),
        [equal(d(x), mu(x) + gamma * inflow), equal(d(x), inflow)],
    ),
    Theorem(
        "unnormalised-flow-equation",
        TOPIC,
        "The flow equation for ν has no factor 1 − γ.",
        equal(nu(x), mu(x) + gamma * sum_over(s, nu(s) * K(s, x))),
        [equal(nu(x), mu(x) + gamma * sum_over(s, K(x, s) * nu(s)))],
    ),
    Theorem(
        "value-as-inner-product",
        TOPIC,
        "The objective is linear in the occupancy: it is the inner product of ν and the reward.",
        equal(M.objective(pi), _paid(nu)) & equal(M.objective(pi), _paid(d) / (1 - gamma)),
        [equal(M.objective(pi), _paid(d))],
    ),
    Theorem(
        "occupancy-floor",
        TOPIC,
        "The first step alone gives each state this much occupancy. It is why a broad initial law "
        "helps policy gradients.",
        d(s) >= (1 - gamma) * mu(s),
        [d(s) >= gamma * mu(s)],
    ),
]
