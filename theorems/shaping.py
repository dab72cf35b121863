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
    sum_over,
    table,
)
from bellcheck.library import Theorem, chain, definition
from bellcheck.theorems.bellman import BY_MOVE, q_from_v, solution_is_unique, transition_rewards
from bellcheck.theorems.notation import ADV, V_STAR, M, P, Q, V, a, gamma, mean, pi, r, s, v, x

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

V_SHAPED, Q_SHAPED, V_AFFINE = SHAPED.value(pi), SHAPED.action_value(pi), AFFINE.value(pi)


def _moved(changed: MDP) -> Term:
    """One step of the changed model, and its value thereafter."""
    return sum_over(x, P(s, a, x) * (changed.reward(s, a, x) + gamma * changed.value(pi)(x)))


restored = define("u", s, V_SHAPED(s) + potential(s))
unscaled = define("u", s, (V_AFFINE(s) - offset / (1 - gamma)) / scale)

shifts_v = Theorem(
    "shaping-shifts-v",
    TOPIC,
    "Adding γΦ(s') − Φ(s) to the reward lowers every policy's value by Φ(s): along a trajectory "
    "the added terms telescope.",
    equal(V_SHAPED(s), V(s) - potential(s)),
    [equal(UNDISCOUNTED.value(pi)(s), V(s) - potential(s))],
    proof=chain(restored(s))
    .equals(
        mean(pi, _moved(SHAPED)) + potential(s),
        definition(restored),
        transition_rewards.at({BY_MOVE: SHAPED}),
    )
    .equals(mean(pi, M.lookahead(restored, s, a)), definition(SHAPED.reward, restored))
    .equals(M.backup(restored, pi)(s), definition(M.backup(restored, pi)))
    .hence(equal(restored(s), V(s)), solution_is_unique.at({v: restored}))
    .hence(equal(V_SHAPED(s), V(s) - potential(s)), definition(restored)),
)
shifts_q = Theorem(
    "shaping-shifts-q",
    TOPIC,
    "Adding γΦ(s') − Φ(s) to the reward lowers every policy's Q by Φ(s). The factor γ is needed.",
    equal(SHAPED.action_value(pi)(s, a), Q(s, a) - potential(s)),
    [
        equal(UNDISCOUNTED.action_value(pi)(s, a), Q(s, a) - potential(s)),
        equal(SHAPED.action_value(pi)(s, a), Q(s, a) + potential(s)),
    ],
    proof=chain(Q_SHAPED(s, a))
    .equals(_moved(SHAPED), transition_rewards.at({BY_MOVE: SHAPED}))
    .equals(
        M.lookahead(lambda z: V_SHAPED(z) + potential(z), s, a) - potential(s),
        definition(SHAPED.reward),
    )
    .equals(M.lookahead(V, s, a) - potential(s), shifts_v)
    .equals(Q(s, a) - potential(s), q_from_v),
)
keeps_advantages = Theorem(
    "shaping-keeps-advantages",
    TOPIC,
    "The shift cancels in the advantage, so exact policy gradients are unchanged.",
    equal(SHAPED.advantage(pi)(s, a), ADV(s, a)),
    [equal(UNDISCOUNTED.advantage(pi)(s, a), ADV(s, a))],
    proof=chain(SHAPED.advantage(pi)(s, a))
    .equals(Q_SHAPED(s, a) - V_SHAPED(s), definition(SHAPED.advantage(pi)))
    .equals(Q(s, a) - V(s), shifts_q, shifts_v)
    .equals(ADV(s, a), definition(ADV)),
)
affine_values = Theorem(
    "affine-rewards-move-values",
    TOPIC,
    "Scaling the reward scales the values, and a constant is collected at every step.",
    equal(AFFINE.value(pi)(s), scale * V(s) + offset / (1 - gamma)),
    [equal(AFFINE.value(pi)(s), scale * V(s) + offset)],
    proof=chain(unscaled(s))
    .equals(
        (mean(pi, _moved(AFFINE)) - offset / (1 - gamma)) / scale,
        definition(unscaled),
        transition_rewards.at({BY_MOVE: AFFINE}),
    )
    .equals(mean(pi, M.lookahead(unscaled, s, a)), definition(AFFINE.reward, unscaled))
    .equals(M.backup(unscaled, pi)(s), definition(M.backup(unscaled, pi)))
    .hence(equal(unscaled(s), V(s)), solution_is_unique.at({v: unscaled}))
    .hence(equal(V_AFFINE(s), scale * V(s) + offset / (1 - gamma)), definition(unscaled)),
)

THEOREMS = [
    shifts_v,
    shifts_q,
    keeps_advantages,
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
    affine_values,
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
