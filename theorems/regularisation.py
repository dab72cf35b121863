"""Regularised policies: an entropy bonus, a divergence from a reference, and mirror descent."""

from bellcheck.language import (
    MDP,
    POSITIVE,
    Claim,
    Condition,
    Table,
    Term,
    define,
    equal,
    exp,
    fixed_point,
    gradient,
    log,
    policy,
    scalar,
    sum_over,
    tangent,
)
from bellcheck.library import Theorem
from bellcheck.theorems.notation import M, a, divergence, gamma, mean, mu, q, r, s, tilted, visited

TOPIC = "regularisation"

tau, eta = scalar(r"\tau", POSITIVE), scalar(r"\eta", POSITIVE)
old, new = policy(positive=True), policy(r"\pi'", positive=True)
reference = policy(r"\pi_0", positive=True)


def _soft(acting: Table) -> MDP:
    return M.with_reward(define(f"r[{acting.name}]", (s, a), r(s, a) - tau * log(acting(s, a))))


def _penalised(acting: Table) -> Term:
    return mean(acting, q(s, a)) - tau * divergence(acting, reference)


def _soft_difference(penalty: Term) -> Condition:
    gain = visited(new, soft_advantage(s, a) - tau * penalty) / (1 - gamma)
    return equal(_soft(new).objective(new) - _soft(old).objective(old), gain)


def _soft_gradient(signal: Term) -> Condition:
    estimate = visited(old, gradient(log(old(s, a)), old) * signal) / (1 - gamma)
    return equal(gradient(_soft(old).objective(old), old), estimate)


soft_value = _soft(old).value(old)
soft_q = M.lookahead(soft_value, s, a)
soft_advantage = define(r"A_\tau", (s, a), soft_q - tau * log(old(s, a)) - soft_value(s))

W = fixed_point("W", s, lambda f: tau * log(sum_over(a, exp(M.lookahead(f, s, a) / tau))))
boltzmann = tilted(r"\pi_\tau", M.lookahead(W, s, a) / tau)
shortfall = sum_over(s, mu(s) * W(s)) - _soft(old).objective(old)
consistent = equal(W(s), M.lookahead(W, s, a) - tau * log(boltzmann(s, a)))

best = tilted(r"\pi^+", q(s, a) / tau, reference)
free_energy = tau * log(mean(reference, exp(q(s, a) / tau)))
stepped = tilted(r"\pi^+", eta * q(s, a), old)
gained = eta * (mean(stepped, q(s, a)) - mean(old, q(s, a)))
ahead = eta * (mean(new, q(s, a)) - mean(stepped, q(s, a)))
closer = divergence(new, old) - divergence(new, stepped)
old_q = M.action_value(old)(s, a)
mirrored = tilted(r"\pi^+", eta * old_q, old)
entropy = -mean(old, log(old(s, a)))
score = gradient(log(old(s, a)), old)
softmax = tilted(r"\pi", q(s, a) / tau)
smooth_max = gradient(tau * log(sum_over(a, exp(q(s, a) / tau))), q)

THEOREMS = [
    Theorem(
        "soft-performance-difference-lemma",
        TOPIC,
        "With an entropy bonus, a new policy gains the old one's soft advantage and pays τ times "
        "its divergence from the old one, on its own states.",
        _soft_difference(divergence(new, old)),
        [_soft_difference(divergence(old, new))],
    ),
    Theorem(
        "path-consistency",
        TOPIC,
        "The soft optimum and its Boltzmann policy meet one equation at every action, whoever "
        "chose it. So both can be learned off-policy.",
        consistent,
        [equal(W(s), M.lookahead(W, s, a) + tau * log(boltzmann(s, a)))],
    ),
    Theorem(
        "soft-suboptimality-is-a-divergence",
        TOPIC,
        "A policy's soft objective falls short of the best by τ/(1−γ) times its mean divergence "
        "from the Boltzmann policy.",
        equal(shortfall, tau * visited(old, log(old(s, a) / boltzmann(s, a))) / (1 - gamma)),
        [equal(shortfall, tau * visited(old, log(old(s, a) / boltzmann(s, a))))],
    ),
    Theorem(
        "entropy-gradient",
        TOPIC,
        "The entropy's gradient is a policy gradient whose reward is −log π, held fixed. "
        "Differentiating only the logarithm gives zero.",
        equal(gradient(entropy, old), -mean(old, score * log(old(s, a)))),
        [equal(gradient(entropy, old), -mean(old, score))],
    ),
    Theorem(
        "soft-policy-gradient-theorem",
        TOPIC,
        "The soft objective's gradient weights the score by the soft advantage, which includes "
        "this step's −τ log π.",
        _soft_gradient(soft_advantage(s, a)),
        [_soft_gradient(soft_q)],
    ),
    Theorem(
        "softmax-is-the-gradient-of-log-sum-exp",
        TOPIC,
        "The smoothed maximum moves with each score by that action's Boltzmann probability.",
        equal(smooth_max, mean(softmax, tangent(q)(s, a))),
        [equal(smooth_max, mean(softmax, tangent(q)(s, a)) / tau)],
    ),
    Theorem(
        "regularised-gap-is-a-divergence",
        TOPIC,
        "Any policy's mean score, less τ times its divergence from a reference, falls short of "
        "τ log Z by τ times its divergence from the reference tilted by exp(q/τ).",
        equal(_penalised(new), free_energy - tau * divergence(new, best)),
        [equal(_penalised(new), free_energy - tau * divergence(best, new))],
    ),
    Theorem(
        "regularised-optimum-in-closed-form",
        TOPIC,
        "The reference tilted by exp(q/τ) is the best policy under the penalty. The plain softmax "
        "of q/τ is not.",
        _penalised(new) <= _penalised(best),
        [_penalised(new) <= _penalised(softmax)],
    ),
    Theorem(
        "mirror-descent-three-point-identity",
        TOPIC,
        "What any rival scores above a mirror step is paid for by how much nearer the step came "
        "to it. Summed over steps, this telescopes.",
        equal(ahead, closer - divergence(stepped, old)),
        [equal(ahead, closer - divergence(old, stepped))],
    ),
    Theorem(
        "mirror-step-gains-the-symmetric-divergence",
        TOPIC,
        "A mirror step raises the mean score by the sum of the two divergences between the old "
        "policy and the new, over η.",
        equal(gained, divergence(stepped, old) + divergence(old, stepped)),
        [equal(gained, divergence(stepped, old))],
    ),
    Theorem(
        "mirror-descent-improves",
        TOPIC,
        "Tilting a policy by its own Q does no harm in any state, at any step size. A softmax "
        "that forgets the old policy can.",
        Claim(
            M.value(mirrored)(s) >= M.value(old)(s),
            steps=[divergence(mirrored, old) >= 0, divergence(old, mirrored) >= 0],
        ),
        [M.value(tilted(r"\pi^+", eta * old_q))(s) >= M.value(old)(s)],
    ),
]
