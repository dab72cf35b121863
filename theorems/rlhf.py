"""Learning from preferences. A state s is a prompt, and an action a is a whole response."""

from bellcheck.language import (
    POSITIVE,
    Sort,
    Table,
    Term,
    choose,
    define,
    delta,
    equal,
    exp,
    gradient,
    log,
    policy,
    scalar,
    size,
    sum_over,
    table,
    variables,
)
from bellcheck.library import Theorem
from bellcheck.theorems.notation import a, b, divergence, mean, r, s, tilted, v, witness

TOPIC = "rlhf"

beta = scalar(r"\beta", POSITIVE)
tuned, reference = policy(positive=True), policy(r"\pi_0", positive=True)
best = tilted(r"\pi^*", r(s, a) / beta, reference)
partition = define("Z", s, mean(reference, exp(r(s, a) / beta)))
shifted, doubled = define("r'", (s, a), r(s, a) + v(s)), define("r'", (s, a), 2 * r(s, a))


def _sigmoid(margin: Term) -> Term:
    return 1 / (1 + exp(-margin))


def _prefers(reward: Table) -> Term:
    """Bradley and Terry's chance that a is preferred to a'."""
    return exp(reward(s, a)) / (exp(reward(s, a)) + exp(reward(s, b)))


def _implicit(acting: Table) -> Table:
    return define(r"\hat r", (s, a), beta * log(acting(s, a) / reference(s, a)))


def _score(action: Term = a) -> Term:
    return gradient(log(tuned(s, action)), tuned)


margin = _implicit(tuned)(s, a) - _implicit(tuned)(s, b)
dpo_slope = gradient(log(_sigmoid(margin)), tuned)

ratio = reference(s, a) / tuned(s, a)
k1 = define("k_1", (s, a), -log(ratio))(s, a)
k2 = define("k_2", (s, a), log(ratio) ** 2 / 2)(s, a)
k3 = define("k_3", (s, a), ratio - 1 - log(ratio))(s, a)
penalty = divergence(tuned, reference)
penalty_slope = gradient(mean(tuned, log(tuned(s, a) / reference(s, a))), tuned)


def _as_a_loss(estimate: Term) -> Term:
    """The mean gradient of an estimate, with the sampled response held fixed."""
    return mean(tuned, gradient(estimate, tuned))


# A group of independent responses. Each term of its estimate involves two members m and m', so
# the mean needs only their joint law.
MEMBER = Sort("member")
m, peer = variables("m m'", MEMBER)
G = define("G", (), size(MEMBER))()
pair = define("p", (m, peer, a, b), tuned(s, a) * choose(equal(m, peer), delta(a, b), tuned(s, b)))
reward_slope = gradient(mean(tuned, r(s, a)), tuned)
earned = table("R", MEMBER)
centred = earned(m) - sum_over(peer, earned(peer)) / G
left_out = earned(m) - sum_over(peer, (1 - delta(m, peer)) * earned(peer)) / (G - 1)


def _group_gradient(share: Term) -> Term:
    """The mean estimate, if member m's baseline takes this share of the reward of m'."""
    baseline = sum_over((peer, a, b), share * pair(m, peer, a, b) * _score() * r(s, b))
    return sum_over(m, mean(tuned, _score() * r(s, a)) - baseline) / G


THEOREMS = [
    Theorem(
        "bradley-terry-ignores-shifts",
        TOPIC,
        "Preferences cannot tell a reward from one that adds a function of the prompt. They can "
        "tell its scale.",
        equal(_prefers(shifted), _prefers(r)),
        [equal(_prefers(doubled), _prefers(r))],
    ),
    Theorem(
        "bradley-terry-determines-differences",
        TOPIC,
        "The log-odds of a preference are the difference of the two rewards. So a shift is all "
        "that preferences leave open.",
        equal(log(_prefers(r) / (1 - _prefers(r))), r(s, a) - r(s, b)),
        [equal(log(_prefers(r)), r(s, a) - r(s, b))],
    ),
    Theorem(
        "tuned-policy-ignores-shifts",
        TOPIC,
        "Rewards that preferences cannot tell apart have the same regularised optimum.",
        equal(tilted(r"\pi'", shifted(s, a) / beta, reference)(s, a), best(s, a)),
        [equal(tilted(r"\pi'", doubled(s, a) / beta, reference)(s, a), best(s, a))],
    ),
    Theorem(
        "dpo-reward-identity",
        TOPIC,
        "The reward can be read off its regularised optimum, up to a term in the prompt alone.",
        equal(r(s, a), _implicit(best)(s, a) + beta * log(partition(s))),
        [equal(r(s, a), _implicit(best)(s, a))],
    ),
    Theorem(
        "dpo-needs-no-partition-function",
        TOPIC,
        "In a preference Z cancels, so the likelihood can be written in the policy alone. The "
        "reference does not cancel.",
        equal(_prefers(r), _sigmoid(_implicit(best)(s, a) - _implicit(best)(s, b))),
        [equal(_prefers(r), _sigmoid(beta * log(best(s, a) / best(s, b))))],
    ),
    Theorem(
        "every-policy-is-optimal-for-its-implicit-reward",
        TOPIC,
        "Any positive policy is the regularised optimum of the reward β log(π/π₀). So optimising "
        "over policies loses nothing against optimising over rewards.",
        equal(tilted(r"\pi'", _implicit(tuned)(s, a) / beta, reference)(s, a), tuned(s, a)),
        [equal(tilted(r"\pi'", _implicit(tuned)(s, a) / beta)(s, a), tuned(s, a))],
    ),
    Theorem(
        "dpo-gradient",
        TOPIC,
        "DPO raises the preferred response and lowers the other, the more so the more its "
        "implicit reward ranks them wrongly.",
        equal(dpo_slope, beta * _sigmoid(-margin) * (_score(a) - _score(b))),
        [equal(dpo_slope, beta * _sigmoid(margin) * (_score(a) - _score(b)))],
    ),
    Theorem(
        "k-one-is-unbiased",
        TOPIC,
        "On the policy's own responses, the log-ratio k₁ has the divergence from the reference as "
        "its mean. On the reference's responses it has not.",
        equal(mean(tuned, k1), penalty),
        [equal(mean(reference, k1), penalty)],
    ),
    Theorem(
        "k-two-is-biased",
        TOPIC,
        "Half the squared log-ratio, k₂, does not have the divergence as its mean.",
        witness(mean(tuned, k2) > penalty),
        [equal(mean(tuned, k2), penalty)],
    ),
    Theorem(
        "k-three-is-unbiased",
        TOPIC,
        "k₃ adds to k₁ the ratio π₀/π less one, which has mean zero. The ratio the other way up "
        "has not.",
        equal(mean(tuned, k3), penalty),
        [equal(mean(tuned, 1 / ratio - 1 + log(ratio)), penalty)],
    ),
    Theorem(
        "k-three-is-nonnegative",
        TOPIC,
        "Like the divergence, and unlike k₁, k₃ is negative on no response.",
        k3 >= 0,
        [k1 >= 0],
    ),
    Theorem(
        "k-one-as-a-loss-does-nothing",
        TOPIC,
        "Differentiating k₁ on a fixed sample gives the score, whose mean is zero. An unbiased "
        "estimate need not have an unbiased gradient.",
        equal(_as_a_loss(k1), 0),
        [equal(_as_a_loss(k1), penalty_slope)],
    ),
    Theorem(
        "k-one-as-a-reward-is-unbiased",
        TOPIC,
        "Held fixed and put in the reward, k₁ gives the divergence's gradient. There k₃ does not.",
        equal(mean(tuned, _score() * k1), penalty_slope),
        [equal(mean(tuned, _score() * k3), penalty_slope)],
    ),
    Theorem(
        "k-two-as-a-loss-is-unbiased",
        TOPIC,
        "Though k₂ is biased, its gradient on a fixed sample has the right mean.",
        equal(_as_a_loss(k2), penalty_slope),
        [equal(_as_a_loss(k2), gradient(mean(tuned, k2), tuned))],
    ),
    Theorem(
        "k-three-as-a-loss-reverses-the-divergence",
        TOPIC,
        "Differentiating k₃ on a fixed sample follows the divergence with its arguments swapped.",
        equal(_as_a_loss(k3), gradient(divergence(reference, tuned), tuned)),
        [equal(_as_a_loss(k3), penalty_slope)],
    ),
    Theorem(
        "leave-one-out-baseline-is-unbiased",
        TOPIC,
        "In a group of two or more independent responses, where p is the law of a pair, the mean "
        "reward of the others is a baseline that adds no bias.",
        equal(_group_gradient((1 - delta(m, peer)) / (G - 1)), reward_slope),
        [equal(_group_gradient(1 / G), reward_slope)],
    ),
    Theorem(
        "group-mean-baseline-shrinks-the-gradient",
        TOPIC,
        "A baseline that includes the response's own reward scales the mean gradient by 1 − 1/G, "
        "for a group of G.",
        equal(_group_gradient(1 / G), (1 - 1 / G) * reward_slope),
        [equal(_group_gradient(1 / G), G / (G + 1) * reward_slope)],
    ),
    Theorem(
        "group-advantage-is-scaled-leave-one-out",
        TOPIC,
        "On every sample, the two advantages differ only by the factor G/(G − 1), which a step "
        "size can absorb.",
        equal(left_out, G / (G - 1) * centred),
        [equal(left_out, (G - 1) / G * centred)],
    ),
]
