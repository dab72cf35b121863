"""Changes of reward that keep the best policies. A tilde marks the model with the reward r̃."""

from bellcheck.language import (
    MDP,
    POSITIVE,
    STATE,
    TERMINAL,
    Claim,
    Term,
    define,
    delta,
    episodic,
    equal,
    scalar,
    table,
)
from bellcheck.library import Theorem
from bellcheck.theorems.notation import ADV, V_STAR, M, Q, V, a, gamma, pi, r, s, x

TOPIC = "shaping"

potential = table(r"\Phi", STATE)
scale, offset = scalar("c", POSITIVE), scalar("e")


def _paying(reward: Term, model: MDP = M) -> MDP:
    return model.with_reward(define(r"\tilde r", (s, a, x), reward))


def _same_choice(changed: MDP) -> Claim:
    """A policy that is optimal after the change is optimal before it."""
    chosen = changed.optimal_policy()
    attains = equal(changed.value(chosen)(s), changed.optimal_value()(s))
    return Claim(equal(M.value(chosen)(s), V_STAR(s)), steps=[attains])


SHAPED = _paying(r(s, a) + gamma * potential(x) - potential(s))
UNDISCOUNTED = _paying(r(s, a) + potential(x) - potential(s))
AFFINE = _paying(scale * r(s, a) + offset)
EPISODIC = episodic()
PER_STEP = _paying(EPISODIC.reward(s, a) + offset * (1 - delta(s, TERMINAL)), EPISODIC)

optimal_shift = Theorem(
    "shaping-shifts-optimal-values",
    TOPIC,
    "The optimal values shift by the potential too, and by the same amount for every action.",
    equal(SHAPED.optimal_value()(s), V_STAR(s) - potential(s)),
    [equal(SHAPED.optimal_value()(s), V_STAR(s))],
)
optimal_scaling = Theorem(
    "affine-rewards-move-optimal-values",
    TOPIC,
    "V* follows an affine change of reward if the scale is positive.",
    equal(AFFINE.optimal_value()(s), scale * V_STAR(s) + offset / (1 - gamma)),
    [equal(_paying(-r(s, a)).optimal_value()(s), -V_STAR(s))],
)

THEOREMS = [
    Theorem(
        "shaping-shifts-q",
        TOPIC,
        "Adding γΦ(s') − Φ(s) to the reward lowers every policy's Q by Φ(s). The factor γ is "
        "needed.",
        equal(SHAPED.action_value(pi)(s, a), Q(s, a) - potential(s)),
        [
            equal(UNDISCOUNTED.action_value(pi)(s, a), Q(s, a) - potential(s)),
            equal(SHAPED.action_value(pi)(s, a), Q(s, a) + potential(s)),
        ],
    ),
    Theorem(
        "shaping-keeps-advantages",
        TOPIC,
        "The shift cancels in the advantage, so exact policy gradients are unchanged.",
        equal(SHAPED.advantage(pi)(s, a), ADV(s, a)),
        [equal(UNDISCOUNTED.advantage(pi)(s, a), ADV(s, a))],
    ),
    optimal_shift,
    Theorem(
        "shaping-keeps-optimal-policies",
        TOPIC,
        "A policy that is optimal for the shaped reward is optimal for the original. A plain "
        "bonus for reaching a state can mislead.",
        _same_choice(SHAPED),
        [_same_choice(_paying(r(s, a) + potential(x)))],
        uses=[optimal_shift],
    ),
    Theorem(
        "affine-rewards-move-values",
        TOPIC,
        "Scaling the reward scales the values, and a constant is collected at every step.",
        equal(AFFINE.value(pi)(s), scale * V(s) + offset / (1 - gamma)),
        [equal(AFFINE.value(pi)(s), scale * V(s) + offset)],
    ),
    optimal_scaling,
    Theorem(
        "affine-rewards-keep-optimal-policies",
        TOPIC,
        "In a discounted task, a positive affine change keeps the optimal policies. If episodes "
        "end, a constant per step changes advantages.",
        _same_choice(AFFINE),
        [equal(PER_STEP.advantage(pi)(s, a), EPISODIC.advantage(pi)(s, a))],
        uses=[optimal_scaling],
    ),
]
