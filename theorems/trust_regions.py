"""The surrogate L, which scores a new policy π' on the states that the old policy π visits."""

from bellcheck.language import (
    UNIT,
    Claim,
    Condition,
    Symbol,
    Table,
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
from bellcheck.theorems.notation import ADV, M, P, a, d, gamma, mean, other, pi, s, x, y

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


widest = max_over(s, apart(s))
largest_gain = sup_norm(s, gained(s))


def _shift_steps(new: Table) -> list[Condition]:
    """Mass that the two policies send to different places is carried on by the new one."""
    differs = abs(new(s, a) - pi(s, a))
    carried = M.occupancy(new, normalised=False, state=y)(x)
    moved = abs(M.occupancy(new)(x) - d(x))
    return [
        moved <= gamma * sum_over((s, a, y), d(s) * differs * P(s, a, y) * carried),
        sum_over(x, moved) <= gamma / (1 - gamma) * sum_over((s, a), d(s) * differs),
    ]


def _error_steps(new: Table, step: Term, gain: Term) -> list[Condition]:
    """The surrogate's error is Σ (d − d') Ā / (1 − γ), which Hölder's inequality bounds.

    No state has a total variation above `step`, or a mean advantage larger in size than `gain`.
    """
    drift = d(s) - M.occupancy(new)(s)
    return [
        *_shift_steps(new),
        l1_norm(a, new(s, a) - pi(s, a)) <= 2 * step,
        l1_norm(s, drift) <= 2 * gamma / (1 - gamma) * step,
        abs(gained(s)) <= gain,
        drift * gained(s) <= abs(drift) * abs(gained(s)),
        drift * gained(s) <= abs(drift) * gain,
        sum_over(s, drift * gained(s)) <= 2 * gamma / (1 - gamma) * step * gain,
    ]


def _conservative(penalty: int) -> Condition:
    cost = penalty * gamma * alpha**2 * largest_gain / (1 - gamma) ** 2
    return alpha * surrogate - (M.objective(mixed) - M.objective(pi)) <= cost


def _trpo(constant: Value, size_of_step: Term) -> Condition:
    return surrogate - gap <= constant * largest * gamma * size_of_step / (1 - gamma) ** 2


by_variation = _error_steps(other, widest, 2 * largest * widest)
by_pinsker = [2 * apart(s) ** 2 <= kl(a, pi(s, a), other(s, a)), 2 * widest**2 <= divergence]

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
        Claim(
            shift <= 2 * gamma / (1 - gamma) * sum_over(s, d(s) * apart(s)),
            steps=_shift_steps(other)[:1],
        ),
        [shift <= 2 * gamma * sum_over(s, d(s) * apart(s))],
    ),
    Theorem(
        "conservative-policy-iteration-bound",
        TOPIC,
        "Mixing in a share α of a new policy gains α L, less a penalty in α². So a small enough "
        "share always helps if L > 0.",
        Claim(_conservative(2), steps=_error_steps(mixed, alpha, largest_gain)),
        [_conservative(1)],
    ),
    Theorem(
        "trpo-bound",
        TOPIC,
        "The surrogate overstates the gain by at most a multiple of the squared total variation "
        "between the policies.",
        Claim(_trpo(4, widest**2), steps=by_variation),
        [surrogate - gap <= 4 * largest * gamma * widest**2],
    ),
    Theorem(
        "trpo-bound-by-divergence",
        TOPIC,
        "The same with the Kullback-Leibler divergence, which is at least twice the squared total "
        "variation. TRPO constrains this.",
        Claim(_trpo(2, divergence), steps=[*by_variation, _trpo(4, widest**2), *by_pinsker]),
        [surrogate - gap <= 2 * largest * gamma * divergence],
    ),
]
