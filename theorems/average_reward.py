"""Reward per step, where a policy's stationary law ξ is unique: the gain ρ and the bias h."""

from dataclasses import replace

from bellcheck.language import (
    MDP,
    STATE,
    Claim,
    Limit,
    Table,
    Term,
    define,
    equal,
    finite_horizon,
    for_all,
    scalar,
    series,
    sum_over,
    table,
)
from bellcheck.library import Theorem
from bellcheck.theorems.notation import (
    MIXING,
    H,
    K,
    M,
    S,
    V,
    a,
    chance,
    gamma,
    mean,
    mu,
    n,
    other,
    pi,
    r,
    s,
    t,
    witness,
    x,
)

TOPIC = "average-reward"


def _gain(acting: Table, name: str, model: MDP = M) -> Term:
    return define(name, (), sum_over(s, model.stationary(acting)(s) * mean(acting, r(s, a))))()


gain, mixing_gain = _gain(pi, r"\rho"), _gain(pi, r"\rho", MIXING)
other_gain = scalar(r"\rho'")
excess = define(
    "h", s, series(t, 0, None, MIXING.expect(pi, M.reward_at(t), state=s) - mixing_gain)
)
h = table("h", STATE)
solves_poisson = for_all(s, equal(other_gain + h(s), mean(other, r(s, a) + M.mean_next(h, s, a))))
F = finite_horizon(timed=False)
patient = replace(M, discount=define(r"\gamma", n, n / (n + 1))(n)).value(pi)(s)


def _advantage_under(law: Table) -> Term:
    return sum_over(s, law(s) * mean(pi, r(s, a) - other_gain + M.mean_next(h, s, a) - h(s)))


as_good = gain >= _gain(other, r"\rho'")
per_step = equal(F.objective(pi) / H, sum_over(s, mu(s) * mean(pi, r(s, a))))

THEOREMS = [
    Theorem(
        "gain-is-reward-per-step",
        TOPIC,
        "The long-run reward per step is the stationary mean ρ, from every state.",
        equal(Limit(n, M.expect(pi, series(t, 0, n - 1, M.reward_at(t)), state=s) / n), gain),
        [
            equal(
                Limit(n, M.expect(pi, series(t, 0, n - 1, M.reward_at(t)), state=s) / n),
                sum_over(x, mu(x) * mean(pi, r(x, a), x)),
            )
        ],
    ),
    Theorem(
        "stationary-objective-needs-no-horizon",
        TOPIC,
        "If the first state is drawn from a stationary law, the mean reward per step over any "
        "horizon is that law's mean of one reward. From another start it is not.",
        Claim(
            per_step,
            [H >= 1, for_all(x, equal(sum_over(s, mu(s) * K(s, x)), mu(x)))],
            steps=[for_all((t, x), equal(chance(F, pi, (S(t), x)), mu(x)))],
        ),
        [Claim(per_step, [H >= 1])],
    ),
    Theorem(
        "gain-ignores-the-first-steps",
        TOPIC,
        "A policy can have as large a gain as another and earn less over a finite horizon. So "
        "maximising the gain is a new problem, with other solutions.",
        witness(F.objective(pi) < F.objective(other), as_good),
        [Claim(F.objective(pi) >= F.objective(other), [as_good])],
    ),
    Theorem(
        "poisson-equation",
        TOPIC,
        "The bias h is the total excess of reward over the gain. It meets Bellman's equation with "
        "the gain in place of a discount.",
        equal(mixing_gain + excess(s), mean(pi, r(s, a) + MIXING.mean_next(excess, s, a))),
        [equal(excess(s), mean(pi, r(s, a) + MIXING.mean_next(excess, s, a)))],
    ),
    Theorem(
        "bias-has-mean-zero",
        TOPIC,
        "Of all the solutions of the Poisson equation, the bias is the one with stationary mean "
        "zero.",
        equal(sum_over(s, MIXING.stationary(pi)(s) * excess(s)), 0),
        [equal(sum_over(s, excess(s)), 0)],
    ),
    Theorem(
        "poisson-equation-determines-the-gain",
        TOPIC,
        "Whatever table solves the Poisson equation, the constant in it is the gain.",
        Claim(equal(other_gain, _gain(other, r"\rho")), [solves_poisson]),
        [Claim(equal(sum_over(s, M.stationary(other)(s) * h(s)), 0), [solves_poisson])],
    ),
    Theorem(
        "performance-difference-average-reward",
        TOPIC,
        "The gap in gain is the second policy's advantage, averaged over the first's stationary "
        "law, with no factor 1/(1−γ).",
        Claim(equal(gain - other_gain, _advantage_under(M.stationary(pi))), [solves_poisson]),
        [Claim(equal(gain - other_gain, _advantage_under(M.stationary(other))), [solves_poisson])],
        title="Performance difference for the average reward",
    ),
    Theorem(
        "vanishing-discount",
        TOPIC,
        "As the discount γ = n/(n + 1) tends to 1, (1 − γ)V tends to the gain.",
        equal(Limit(n, patient / (n + 1)), gain),
        [equal((1 - gamma) * V(s), gain)],
    ),
]
