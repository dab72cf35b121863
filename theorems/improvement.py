"""Ways to make a policy no worse in any state."""

from bellcheck.language import (
    ACTION,
    UNIT,
    Claim,
    Condition,
    Table,
    choose,
    define,
    delta,
    equal,
    finite_horizon,
    for_all,
    greedy,
    max_over,
    scalar,
    size,
    sum_over,
)
from bellcheck.library import HYPOTHESIS, MAXIMUM, Theorem, chain, definition
from bellcheck.theorems.bellman import below_its_backup, q_from_v, v_from_q
from bellcheck.theorems.notation import V_STAR, H, M, Q, V, a, b, mean, other, pi, s, t, v, x, y

TOPIC = "improvement"

improved = greedy(r"\pi^+", Q)
epsilon, eta = scalar(r"\epsilon", UNIT), scalar(r"\eta", UNIT)
F = finite_horizon(timed=False, first=1)
DURING = (t >= 1, t <= H)


def _softened(name: str, acting: Table) -> Table:
    return define(name, (s, a), (1 - epsilon) * acting(s, a) + epsilon / size(ACTION))


def _epsilon_greedy_gain(acting: Table) -> Condition:
    better = _softened(r"\pi_\epsilon^+", greedy(r"\pi^+", M.action_value(acting)))
    return M.value(better)(s) >= M.value(acting)(s)


here = equal(x, s)
shifted = define(r"\pi^+", (x, b), pi(x, b) + eta * delta(x, s) * (delta(b, a) - pi(x, b)))
rewritten = define(r"\pi^+", (x, b), choose(here, other(x, b), pi(x, b)))
COMMITTED = [
    Q(s, a) > V(s),
    for_all((x, b), equal(other(x, b), choose(here, delta(b, a), pi(x, b)))),
]


improvement_theorem = Theorem(
    "policy-improvement-theorem",
    TOPIC,
    "A policy that does no worse for one step, in every state, does no worse for ever.",
    Claim(M.value(other)(s) >= V(s), [for_all(s, mean(other, Q(s, a)) >= V(s))]),
    [Claim(M.value(other)(s) >= V(s), [mean(other, Q(s, a)) >= V(s)])],
    proof=chain(V(s))
    .at_most(mean(other, Q(s, a)), HYPOTHESIS)
    .equals(mean(other, M.lookahead(V, s, a)), q_from_v)
    .equals(M.backup(V, other)(s), definition(M.backup(V, other)))
    .hence(V(s) <= M.value(other)(s), below_its_backup.at({v: V, pi: other})),
)
greedy_improvement = Theorem(
    "greedy-improvement",
    TOPIC,
    "The policy that is greedy for Q is no worse in any state, however it breaks ties. One "
    "such step need not reach the optimum.",
    M.value(improved)(s) >= V(s),
    [M.value(improved)(s) >= V_STAR(s), M.value(improved)(s) > V(s)],
    proof=chain(mean(improved, Q(s, a)))
    .equals(max_over(a, Q(s, a)), definition(improved), MAXIMUM)
    .at_least(mean(pi, Q(s, a)), MAXIMUM)
    .equals(V(s), v_from_q)
    .hence(M.value(improved)(s) >= V(s), improvement_theorem.at({other: improved})),
)
soft = _softened(r"\pi_\epsilon", pi)
soft_q = M.action_value(soft)
soft_greedy = greedy(r"\pi^+", soft_q)
softer = _softened(r"\pi_\epsilon^+", soft_greedy)
explored = epsilon * sum_over(a, soft_q(s, a)) / size(ACTION)
epsilon_greedy_improvement = Theorem(
    "epsilon-greedy-improvement",
    TOPIC,
    "The ε-greedy policy improves on any policy that already gives each action ε/|A|. It can "
    "be worse than one that explores less.",
    _epsilon_greedy_gain(_softened(r"\pi_\epsilon", pi)),
    [_epsilon_greedy_gain(pi)],
    proof=chain(mean(softer, soft_q(s, a)))
    .equals((1 - epsilon) * mean(soft_greedy, soft_q(s, a)) + explored, definition(softer))
    .equals((1 - epsilon) * max_over(a, soft_q(s, a)) + explored, definition(soft_greedy), MAXIMUM)
    .at_least((1 - epsilon) * mean(pi, soft_q(s, a)) + explored, MAXIMUM)
    .equals(mean(soft, soft_q(s, a)), definition(soft))
    .equals(M.value(soft)(s), v_from_q.at({pi: soft}))
    .hence(_epsilon_greedy_gain(soft), improvement_theorem.at({pi: soft, other: softer})),
)

THEOREMS = [
    improvement_theorem,
    greedy_improvement,
    Theorem(
        "greedy-improvement-finite-horizon",
        TOPIC,
        "With a finite horizon, the new policy must be greedy for each step's own Q. Reusing the "
        "first step's choice can do harm.",
        Claim(F.value(greedy(r"\pi^+", F.action_value(pi)))(t, s) >= F.value(pi)(t, s), DURING),
        [
            Claim(
                F.value(greedy(r"\pi^+", define("q", (s, a), F.action_value(pi)(1, s, a))))(1, s)
                >= F.value(pi)(1, s),
                [H >= 1],
            )
        ],
        title="Greedy improvement with a horizon",
    ),
    epsilon_greedy_improvement,
    Theorem(
        "positive-advantage-beats-the-average",
        TOPIC,
        "If an action's Q exceeds V, taking it at every visit to that state earns more than the "
        "policy's own mix of actions. It need not beat their plain average.",
        Claim(
            M.value(other)(s) > mean(pi, Q(s, b), s, b),
            COMMITTED,
            steps=[
                equal(mean(other, Q(y, b), y, b), V(y) + delta(y, s) * (Q(s, a) - V(s))),
                M.value(other)(y) >= V(y),
                M.value(other)(y) >= mean(other, Q(y, b), y, b),
            ],
        ),
        [Claim(M.value(other)(s) > sum_over(b, Q(s, b)) / size(ACTION), COMMITTED)],
    ),
    Theorem(
        "shifting-to-a-better-action",
        TOPIC,
        "Moving probability to an action of positive advantage helps, if the other actions shrink "
        "in proportion. Just raising its probability may not.",
        Claim(M.value(shifted)(y) >= V(y), [Q(s, a) > V(s)]),
        [Claim(M.value(rewritten)(y) >= V(y), [Q(s, a) > V(s), other(s, a) > pi(s, a)])],
    ),
]
