"""Undiscounted decisions at times 1 to H. The model and the policies may vary with time."""

from bellcheck.language import (
    ACTION,
    INTEGER,
    STATE,
    Claim,
    Sort,
    Table,
    Term,
    choose,
    define,
    distribution,
    equal,
    finite_horizon,
    greedy,
    max_over,
    policy,
    recursive,
    sum_over,
    variables,
)
from bellcheck.library import MARKOV, SHIFT, Theorem, chain, definition
from bellcheck.theorems.notation import H, a, b, pi, s, t, witness

TOPIC = "finite-horizon"

F, FIXED = finite_horizon(first=1), finite_horizon(timed=False, first=1)
timed = policy(timed=True)
value, action_value, best = F.value(timed), F.action_value(timed), F.optimal_value()
optimal = F.value(F.optimal_policy())
DURING = (t >= 1, t <= H)


def _ahead(values: Table, time: Term = t + 1) -> Term:
    return F.lookahead(lambda state: values(time, state), s, a, t)


def _q_ahead(acting_at: Term) -> Term:
    return F.lookahead(
        lambda z: sum_over(b, timed(acting_at, z, b) * action_value(t + 1, z, b)), s, a, t
    )


MEMORY = Sort("memory")
m, remembered = variables("m m'", MEMORY)
recalling = distribution(r"\sigma", INTEGER, MEMORY, STATE, ACTION)
recording = distribution("U", INTEGER, MEMORY, STATE, ACTION, MEMORY)


def _with_memory(f: Table) -> Term:
    def onward(state: Term) -> Term:
        return sum_over(remembered, recording(t, m, s, a, remembered) * f(t + 1, remembered, state))

    return choose(t > H, 0, sum_over(a, recalling(t, m, s, a) * F.lookahead(onward, s, a, t)))


with_memory = recursive("W", (t, m, s), _with_memory)
step_blind = greedy(r"\pi^+", define("q", (s, a), FIXED.optimal_action_value()(1, s, a)))
timeless = equal(FIXED.value(pi)(1, s), FIXED.value(pi)(2, s))
timeless_q = equal(FIXED.action_value(pi)(1, s, a), FIXED.action_value(pi)(2, s, a))

greedy_is_optimal = Theorem(
    "deterministic-memoryless-policy-is-optimal",
    TOPIC,
    "Acting greedily for each step's Q* attains V*. The policy needs the time, even if the model "
    "does not vary, and nothing else of the past.",
    Claim(equal(optimal(t, s), best(t, s)), DURING),
    [Claim(equal(FIXED.value(step_blind)(t, s), FIXED.optimal_value()(t, s)), DURING)],
)


def _rest(start: Term, state: Term, action: Term | None = None) -> Term:
    return F.expect(timed, F.return_from(start), state=state, action=action, time=start)


q_from_v = Theorem(
    "finite-q-from-v",
    TOPIC,
    "Q is this step's reward plus the mean of the next step's value. The reward needs its "
    "time index.",
    Claim(equal(action_value(t, s, a), _ahead(value)), DURING),
    [
        Claim(
            equal(
                action_value(t, s, a),
                F.reward(1, s, a) + F.mean_next(lambda z: value(t + 1, z), s, a, t),
            ),
            DURING,
        )
    ],
    proof=chain(action_value(t, s, a))
    .equals(_rest(t, s, a), definition(action_value))
    .equals(
        F.expect(timed, F.reward_at(t) + F.return_from(t + 1), state=s, action=a, time=t), SHIFT
    )
    .equals(F.lookahead(lambda z: _rest(t + 1, z), s, a, t), MARKOV)
    .equals(_ahead(value), definition(value)),
    title="Q from V, with a horizon",
)
v_from_q = Theorem(
    "finite-v-from-q",
    TOPIC,
    "At each step, V is that step's policy's mean of Q.",
    equal(value(t, s), sum_over(a, timed(t, s, a) * action_value(t, s, a))),
    [equal(value(t, s), sum_over(a, timed(t + 1, s, a) * action_value(t, s, a)))],
    proof=chain(value(t, s))
    .equals(_rest(t, s), definition(value))
    .equals(sum_over(a, timed(t, s, a) * _rest(t, s, a)), MARKOV)
    .equals(sum_over(a, timed(t, s, a) * action_value(t, s, a)), definition(action_value)),
    title="V from Q, with a horizon",
)
bellman_v = Theorem(
    "finite-bellman-v",
    TOPIC,
    "Each step's value follows from the next step's, and the value after the last step is zero.",
    Claim(
        equal(value(t, s), sum_over(a, timed(t, s, a) * _ahead(value))) & equal(value(H + 1, s), 0),
        DURING,
    ),
    [Claim(equal(value(t, s), sum_over(a, timed(t, s, a) * _ahead(value, t))), DURING)],
    proof=chain(value(t, s))
    .equals(sum_over(a, timed(t, s, a) * action_value(t, s, a)), v_from_q)
    .equals(sum_over(a, timed(t, s, a) * _ahead(value)), q_from_v)
    .also(value(H + 1, s))
    .equals(_rest(H + 1, s), definition(value))
    .equals(0),
    title="Bellman equation for V, with a horizon",
)
bellman_q = Theorem(
    "finite-bellman-q",
    TOPIC,
    "In the equation for Q, the next action is drawn by the next step's policy.",
    Claim(equal(action_value(t, s, a), _q_ahead(t + 1)), DURING),
    [Claim(equal(action_value(t, s, a), _q_ahead(t)), DURING)],
    proof=chain(action_value(t, s, a))
    .equals(_ahead(value), q_from_v)
    .equals(_q_ahead(t + 1), v_from_q),
    title="Bellman equation for Q, with a horizon",
)

THEOREMS = [
    q_from_v,
    v_from_q,
    bellman_v,
    bellman_q,
    Theorem(
        "finite-optimality-v",
        TOPIC,
        "The best value of a step is the best look-ahead to the next step's, so it is found "
        "backwards from the end.",
        Claim(equal(best(t, s), max_over(a, _ahead(best))), DURING),
        [Claim(equal(best(t, s), max_over(a, _ahead(best, t))), DURING)],
        title="Optimality equation for V, with a horizon",
    ),
    Theorem(
        "finite-optimality-q",
        TOPIC,
        "The optimality equation for Q, step by step.",
        Claim(
            equal(
                F.optimal_action_value()(t, s, a),
                F.lookahead(lambda z: max_over(b, F.optimal_action_value()(t + 1, z, b)), s, a, t),
            ),
            DURING,
        ),
        [
            Claim(
                equal(
                    F.optimal_action_value()(t, s, a),
                    F.lookahead(lambda z: F.optimal_action_value()(t + 1, z, a), s, a, t),
                ),
                DURING,
            )
        ],
        title="Optimality equation for Q, with a horizon",
    ),
    Theorem(
        "finite-optimal-value-dominates",
        TOPIC,
        "No Markov policy, random or time-varying, beats V* at any step.",
        Claim(best(t, s) >= value(t, s), DURING),
        [Claim(best(t + 1, s) >= value(t, s), DURING)],
        title="V* dominates every policy, with a horizon",
    ),
    Theorem(
        "history-does-not-help",
        TOPIC,
        "W is the value of a policy σ that also sees a memory m, updated by any rule U. A finite "
        "memory can hold the whole history, so no history-dependent policy beats V*.",
        Claim(with_memory(t, m, s) <= best(t, s), DURING),
        [Claim(with_memory(t, m, s) <= value(t, s), DURING)],
    ),
    greedy_is_optimal,
    Theorem(
        "values-depend-on-time",
        TOPIC,
        "V and Q can differ between steps although the model and the policy do not, since fewer "
        "steps remain.",
        witness(~timeless & ~timeless_q, H >= 2),
        [Claim(timeless, [H >= 2])],
    ),
]
