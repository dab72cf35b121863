"""The natural policy gradient, and why gradient methods reach the optimum."""

from collections.abc import Callable

from bellcheck.language import (
    ACTION,
    NONNEGATIVE,
    PARAMETER,
    POSITIVE,
    STATE,
    Claim,
    Condition,
    Symbol,
    Table,
    Term,
    choose,
    define,
    equal,
    exp,
    for_all,
    gradient,
    log,
    max_over,
    policy,
    recursive,
    scalar,
    size,
    sum_over,
    table,
    variables,
)
from bellcheck.language.terms import Derivative
from bellcheck.library import Theorem
from bellcheck.theorems.notation import (
    ADV,
    BOUNDED,
    M,
    Q,
    a,
    d,
    divergence,
    gamma,
    mean,
    n,
    other,
    pi,
    q,
    s,
    tilted,
    visited,
)

TOPIC = "natural-gradient"

i, column = variables("i j", PARAMETER)
eta, C = scalar(r"\eta", POSITIVE), scalar("C", NONNEGATIVE)
w = table("w", PARAMETER)
score = define(r"\psi", (i, s, a), gradient(log(pi(s, a)), pi, coordinate=i))
fisher = define("F", (i, column), visited(pi, score(i, s, a) * score(column, s, a)))
critic = define("f", (s, a), sum_over(column, w(column) * score(column, s, a)))
slope = gradient(M.objective(pi), pi, coordinate=i)
fisher_w = sum_over(column, fisher(i, column) * w(column))
step = Symbol(r"\alpha")
misfit_slope = Derivative(
    step, visited(pi, (critic(s, a) + step() * score(i, s, a) - ADV(s, a)) ** 2) / 2
)

theta = table(r"\theta", STATE, ACTION)
softmax = tilted(r"\pi", theta(s, a))
softmax_advantage = M.advantage(softmax)


def _along(direction: Table, of: Callable[[Table], Term]) -> Term:
    """The derivative of a function of the softmax policy, as its logits move in a direction."""
    moved = tilted(rf"\pi_{{\alpha {direction.name}}}", theta(s, a) + step() * direction(s, a))
    return Derivative(step, of(moved))


def _softmax_fisher(left: Table, right: Table) -> Term:
    """Fisher's matrix in the state s, between two directions of the logits."""
    one, two = (_along(each, lambda moved: log(moved(s, a))) for each in (left, right))
    return mean(softmax, one * two)


def _is_natural(direction: Table) -> Condition:
    inner = sum_over(s, M.occupancy(softmax)(s) * _softmax_fisher(q, direction))
    return equal(inner / (1 - gamma), _along(q, M.objective))


rival = table("q'", STATE, ACTION)
old, goal = policy(positive=True), policy(r"\pi'", positive=True)
push = eta * M.advantage(old)(s, a) / (1 - gamma)
updated = tilted(r"\pi^+", push, old)
log_z = log(mean(old, exp(push)))
nearer = divergence(goal, old) - divergence(goal, updated)
regret = M.objective(goal) - M.objective(old)
stepped = tilted(r"\pi^+", theta(s, a) + eta * softmax_advantage(s, a) / (1 - gamma))
by_q = eta * M.action_value(softmax)(s, a) / (1 - gamma)

logits = recursive(
    r"\theta",
    (n, s, a),
    lambda f: choose(
        n <= 0,
        0,
        f(n - 1, s, a)
        + eta * BOUNDED.advantage(tilted(r"\pi_{n-1}", f(n - 1, s, a)))(s, a) / (1 - gamma),
    ),
)
loss = BOUNDED.optimal_value()(s) - BOUNDED.value(tilted(r"\pi_n", logits(n, s, a)))(s)

gap = M.objective(other) - M.objective(pi)
best_advantage = max_over(a, ADV(s, a))
steepest = sum_over(s, d(s) * best_advantage) / (1 - gamma)
covered = for_all(s, M.occupancy(other)(s) <= C * d(s))
on_its_states = sum_over(s, M.occupancy(other)(s) * abs(best_advantage)) / (1 - gamma)

THEOREMS = [
    Theorem(
        "fisher-matrix-is-a-mean-square",
        TOPIC,
        "Fisher's matrix measures a step w by the mean square of the change in log π. So it is "
        "positive semidefinite.",
        equal(sum_over(i, w(i) * fisher_w), visited(pi, critic(s, a) ** 2)),
        [equal(sum_over(i, w(i) * fisher_w), visited(pi, critic(s, a)) ** 2)],
    ),
    Theorem(
        "softmax-fisher-matrix-is-a-covariance",
        TOPIC,
        "For a softmax, Fisher's matrix in a state is diag(π) − ππᵀ: between two directions of "
        "the logits, it is their covariance.",
        equal(
            _softmax_fisher(q, rival),
            mean(softmax, q(s, a) * rival(s, a))
            - mean(softmax, q(s, a)) * mean(softmax, rival(s, a)),
        ),
        [equal(_softmax_fisher(q, rival), mean(softmax, q(s, a) * rival(s, a)))],
    ),
    Theorem(
        "compatible-features",
        TOPIC,
        "A critic that is linear in the scores, and whose error is orthogonal to them, gives the "
        "exact policy gradient.",
        Claim(
            equal(slope, visited(pi, score(i, s, a) * critic(s, a)) / (1 - gamma)),
            [for_all(i, equal(visited(pi, score(i, s, a) * (Q(s, a) - critic(s, a))), 0))],
        ),
        [equal(slope, visited(pi, score(i, s, a) * critic(s, a)) / (1 - gamma))],
    ),
    Theorem(
        "natural-gradient-is-a-regression",
        TOPIC,
        "The compatible critic's halved squared error has the gradient F w − (1−γ)∇J in w. So "
        "its best weights are the natural gradient, times 1 − γ.",
        equal(misfit_slope, fisher_w - (1 - gamma) * slope),
        [equal(misfit_slope, fisher_w - slope)],
    ),
    Theorem(
        "softmax-natural-gradient-is-the-advantage",
        TOPIC,
        "Moving the logits by A/(1−γ) solves F w = ∇J, as tried against every direction q. No "
        "occupancy is left in it.",
        _is_natural(softmax_advantage),
        [_is_natural(define("g", (s, a), softmax(s, a) * softmax_advantage(s, a)))],
    ),
    Theorem(
        "natural-gradient-update-in-closed-form",
        TOPIC,
        "A natural gradient step on the logits multiplies the policy by exp(ηQ/(1−γ)), and "
        "normalises. It is a step of mirror descent.",
        equal(stepped(s, a), tilted(r"\pi'", by_q, softmax)(s, a)),
        [equal(stepped(s, a), tilted(r"\pi'", by_q)(s, a))],
    ),
    Theorem(
        "natural-gradient-regret-identity",
        TOPIC,
        "The shortfall against any policy is how much nearer a step comes to it, plus the log of "
        "the step's normaliser, on that policy's states. The rate follows by summing.",
        equal(regret, sum_over(s, M.occupancy(goal)(s) * (nearer + log_z)) / eta),
        [equal(regret, sum_over(s, M.occupancy(old)(s) * (nearer + log_z)) / eta)],
    ),
    Theorem(
        "natural-gradient-rate",
        TOPIC,
        "From the uniform policy, with rewards in [0, 1], n exact steps come within a multiple of "
        "1/n of the optimum, whatever the number of states.",
        Claim(loss <= (log(size(ACTION)) / eta + 1 / (1 - gamma) ** 2) / n, [n >= 1]),
        [Claim(loss <= 1 / (1 - gamma) ** 2 / n, [n >= 1])],
    ),
    Theorem(
        "gradient-domination",
        TOPIC,
        "If π visits every state at least 1/C as much as π' does, π' gains at most C times the "
        "steepest slope from π towards any policy. So a stationary point is optimal.",
        Claim(
            gap <= C * steepest,
            [covered],
            steps=[
                best_advantage >= 0,
                equal(abs(best_advantage), best_advantage),
                gap <= on_its_states,
                on_its_states <= C * sum_over(s, d(s) * abs(best_advantage)) / (1 - gamma),
            ],
        ),
        [gap <= steepest],
    ),
]
