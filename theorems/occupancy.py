"""Discounted occupancy: d is normalised, and ν is not."""

from dataclasses import replace

from bellcheck.language import Table, Term, equal, series, sum_over
from bellcheck.language.terms import ONE, Value
from bellcheck.library import ALGEBRA, GEOMETRIC, MARKOV, SHIFT, Theorem, chain, definition
from bellcheck.theorems.bellman import bellman_v
from bellcheck.theorems.notation import (
    K,
    M,
    P,
    S,
    V,
    a,
    chance,
    d,
    gamma,
    mean,
    mu,
    pi,
    r,
    s,
    stepped,
    t,
    v,
    x,
)

TOPIC = "occupancy"

nu = M.occupancy(pi, normalised=False)


def _mixture(shift: int) -> Term:
    """The occupancy of a model whose first state is S₁."""
    later = replace(M, first=ONE)
    return (1 - gamma) * series(t, 1, None, gamma ** (t - shift) * chance(later, pi, (S(t), s)))


def _paid(measure: Table) -> Term:
    return sum_over(s, measure(s) * mean(pi, r(s, a)))


inflow = sum_over((s, a), d(s) * pi(s, a) * P(s, a, x))


def _at(time: Value, state: Term = s) -> Term:
    return chance(M, pi, (S(time), state))


def _visits(summand: Term) -> Term:
    return series(t, 0, None, gamma**t * summand)


d_by_marginals = (1 - gamma) * _visits(_at(t))
is_a_distribution = Theorem(
    "occupancy-is-a-distribution",
    TOPIC,
    "The normalised occupancy is nonnegative and sums to one, so one can take means under it.",
    equal(sum_over(s, d(s)), 1) & (d(s) >= 0),
    [equal(sum_over(s, nu(s)), 1)],
    proof=chain(sum_over(s, d(s)))
    .equals((1 - gamma) * _visits(sum_over(s, _at(t))), definition(d))
    .equals((1 - gamma) * _visits(ONE), ALGEBRA)
    .equals(1, GEOMETRIC)
    .also(d(s))
    .equals(d_by_marginals, definition(d))
    .at_least(0),
    title="The occupancy is a distribution",
)
unnormalised = Theorem(
    "unnormalised-occupancy",
    TOPIC,
    "ν counts discounted visits. It is d divided by 1 − γ, and its total is the effective horizon.",
    equal(nu(s), d(s) / (1 - gamma)) & equal(sum_over(s, nu(s)), 1 / (1 - gamma)),
    [equal(sum_over(s, nu(s)), gamma / (1 - gamma))],
    proof=chain(nu(s))
    .equals(d(s) / (1 - gamma), definition(nu, d))
    .hence(equal(sum_over(s, nu(s)), 1 / (1 - gamma))),
)
flow_equation = Theorem(
    "flow-equation",
    TOPIC,
    "A state's occupancy is what starts there plus what flows in. This is the constraint of "
    "the dual linear program.",
    equal(d(x), (1 - gamma) * mu(x) + gamma * inflow),
    [equal(d(x), mu(x) + gamma * inflow), equal(d(x), inflow)],
    proof=chain(d(x))
    .equals((1 - gamma) * _visits(_at(t, x)), definition(d))
    .equals((1 - gamma) * _at(0, x) + gamma * (1 - gamma) * _visits(_at(t + 1, x)), SHIFT)
    .equals(
        (1 - gamma) * mu(x)
        + gamma * (1 - gamma) * _visits(sum_over((s, a), _at(t) * pi(s, a) * P(s, a, x))),
        MARKOV,
    )
    .equals((1 - gamma) * mu(x) + gamma * inflow, definition(d)),
)
unnormalised_flow = Theorem(
    "unnormalised-flow-equation",
    TOPIC,
    "The flow equation for ν has no factor 1 − γ.",
    equal(nu(x), mu(x) + gamma * sum_over(s, nu(s) * K(s, x))),
    [equal(nu(x), mu(x) + gamma * sum_over(s, K(x, s) * nu(s)))],
    proof=chain(nu(x))
    .equals(d(x) / (1 - gamma), unnormalised)
    .equals(mu(x) + gamma / (1 - gamma) * inflow, flow_equation)
    .equals(mu(x) + gamma * sum_over(s, nu(s) * K(s, x)), unnormalised, definition(K)),
)
drop = sum_over(s, d(s) * (v(s) - gamma * stepped(v)))
telescoping = Theorem(
    "occupancy-telescopes",
    TOPIC,
    "Under the occupancy, a table less its discounted next value leaves only the table's mean at "
    "the start. The performance difference lemma and the policy gradient theorem both rest on it.",
    equal(drop, (1 - gamma) * sum_over(s, mu(s) * v(s))),
    [equal(drop, sum_over(s, mu(s) * v(s)))],
    proof=chain(drop)
    .equals(
        sum_over(x, (d(x) - gamma * inflow) * v(x)),
        remark="Write both means as sums, and collect what multiplies each entry of v.",
    )
    .equals((1 - gamma) * sum_over(s, mu(s) * v(s)), flow_equation),
    title="Telescoping under the occupancy",
)
inner_product = Theorem(
    "value-as-inner-product",
    TOPIC,
    "The objective is linear in the occupancy: it is the inner product of ν and the reward.",
    equal(M.objective(pi), _paid(nu)) & equal(M.objective(pi), _paid(d) / (1 - gamma)),
    [equal(M.objective(pi), _paid(d))],
    proof=chain(M.objective(pi))
    .equals(sum_over(s, mu(s) * V(s)), definition(M.objective(pi)))
    .equals(sum_over(s, d(s) * (V(s) - gamma * stepped(V))) / (1 - gamma), telescoping.at({v: V}))
    .equals(_paid(d) / (1 - gamma), bellman_v)
    .hence(equal(M.objective(pi), _paid(nu)), unnormalised),
    title="The objective as a mean reward",
)
floor = Theorem(
    "occupancy-floor",
    TOPIC,
    "The first step alone gives each state this much occupancy. It is why a broad initial law "
    "helps policy gradients.",
    d(s) >= (1 - gamma) * mu(s),
    [d(s) >= gamma * mu(s)],
    proof=chain(d(x))
    .equals((1 - gamma) * mu(x) + gamma * inflow, flow_equation)
    .at_least((1 - gamma) * mu(x)),
    title="A floor under the occupancy",
)

THEOREMS = [
    is_a_distribution,
    unnormalised,
    flow_equation,
    unnormalised_flow,
    telescoping,
    inner_product,
    floor,
    Theorem(
        "occupancy-mixes-the-marginals",
        TOPIC,
        "Occupancy mixes the laws of all steps with geometric weights. If time starts at 1, the "
        "weight of step t has the exponent t − 1.",
        equal(d(s), _mixture(1)),
        [equal(d(s), _mixture(0))],
    ),
]
