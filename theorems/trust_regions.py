"""The surrogate L, which scores a new policy π' on the states that the old policy π visits."""

from bellcheck.language import (
    UNIT,
    Condition,
    Symbol,
    Term,
    define,
    equal,
    kl,
    l1_norm,
    max_over,
    scalar,
    sum_over,
    sup_norm,
)
from bellcheck.language.terms import Derivative, Value
from bellcheck.library import Theorem
from bellcheck.theorems.notation import ADV, M, a, d, gamma, mean, other, pi, s

TOPIC = "trust-regions"

alpha = scalar(r"\alpha", UNIT)
mixed = define(r"\pi_\alpha", (s, a), (1 - alpha) * pi(s, a) + alpha * other(s, a))
apart = define(r"\mathrm{TV}", s, l1_norm(a, other(s, a) - pi(s, a)) / 2)
gained = define(r"\bar A", s, mean(other, ADV(s, a)))
largest = define(r"\epsilon", (), sup_norm((s, a), ADV(s, a)))()
surrogate = define("L", (), sum_over(s, d(s) * gained(s)) / (1 - gamma))()
gap = M.objective(other) - M.objective(pi)
shift = l1_norm(s, M.occupancy(other)(s) - d(s))
divergence = max_over(s, kl(a, pi(s, a), other(s, a)))


def _conservative(penalty: int) -> Condition:
    cost = penalty * gamma * alpha**2 * sup_norm(s, gained(s)) / (1 - gamma) ** 2
    return alpha * surrogate - (M.objective(mixed) - M.objective(pi)) <= cost


def _trpo(constant: Value, size_of_step: Term) -> Condition:
    return surrogate - gap <= constant * largest * gamma * size_of_step / (1 - gamma) ** 2


step = Symbol(r"\alpha")
towards = define(r"\pi_\alpha", (s, a), pi(s, a) + step() * (other(s, a) - pi(s, a)))

THEOREMS = [
    Theorem(
        "surrogate-agrees-to-first-order",
        TOPIC,
        "Moving from π towards any π', the objective's slope at the start is the surrogate. So "
        "small steps that raise L raise the objective.",
        equal(Derivative(step, M.objective(towards)), surrogate),
        [equal(gap, surrogate)],
    ),
    Theorem(
        "occupancy-shift",
        TOPIC,
        "Policies that are close in total variation, on the old policy's states, have close "
        "occupancies.",
        shift <= 2 * gamma / (1 - gamma) * sum_over(s, d(s) * apart(s)),
        [shift <= 2 * gamma * sum_over(s, d(s) * apart(s))],
    ),
    Theorem(
        "conservative-policy-iteration-bound",
        TOPIC,
        "Mixing in a share α of a new policy gains α L, less a penalty in α². So a small enough "
        "share always helps if L > 0.",
        _conservative(2),
        [_conservative(1)],
    ),
    Theorem(
        "trpo-bound",
        TOPIC,
        "The surrogate overstates the gain by at most a multiple of the squared total variation "
        "between the policies.",
        _trpo(4, max_over(s, apart(s)) ** 2),
        [surrogate - gap <= 4 * largest * gamma * max_over(s, apart(s)) ** 2],
    ),
    Theorem(
        "trpo-bound-by-divergence",
        TOPIC,
        "The same with the Kullback-Leibler divergence, which is at least twice the squared total "
        "variation. TRPO constrains this.",
        _trpo(2, divergence),
        [surrogate - gap <= 2 * largest * gamma * divergence],
    ),
]
