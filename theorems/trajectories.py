"""The law of a trajectory of H steps, from time 1, and the undiscounted objective J."""

from collections.abc import Callable
from fractions import Fraction

from bellcheck import numerics
from bellcheck.experiments import Case, Computation
from bellcheck.language import (
    ACTION,
    INTEGER,
    STATE,
    UNIT,
    Claim,
    Member,
    Sort,
    Symbol,
    Table,
    Term,
    Var,
    choose,
    define,
    delta,
    equal,
    finite_horizon,
    greedy,
    indicator,
    product,
    recursive,
    scalar,
    series,
    size,
    sum_over,
    table,
    variables,
)
from bellcheck.language.terms import Value, as_term
from bellcheck.library import Theorem
from bellcheck.numerics import examples
from bellcheck.theorems.notation import (
    A,
    H,
    P,
    S,
    a,
    b,
    chance,
    every,
    k,
    mean,
    mu,
    other,
    pi,
    r,
    s,
    t,
    x,
)

TOPIC = "trajectories"

F = finite_horizon(timed=False, first=1)
objective = F.objective(pi)
value, action_value = F.value(pi), F.action_value(pi)
states, actions = Symbol("x", (INTEGER,), result=STATE), Symbol("u", (INTEGER,), result=ACTION)
s1, s2, s3 = variables("s_1 s_2 s_3", STATE)
a1, a2, a3 = variables("a_1 a_2 a_3", ACTION)


def _p(*events: tuple[Term, Term]) -> Term:
    return chance(F, pi, *events)


def _pair(time: Value, state: Term = s, action: Term = a) -> Term:
    return _p((S(time), state), (A(time), action))


def _path(last: Value, then: Value = 1) -> Term:
    """The chance of the states x and actions u up to `last`, and of the event `then`."""
    return F.expect(
        pi, product(k, 1, last, delta(S(k), states(k)) * delta(A(k), actions(k))) * then
    )


def _factorised(moves: Term) -> Term:
    chosen = product(t, 1, H, pi(states(t), actions(t)))
    return mu(states(1)) * chosen * product(t, 1, moves, P(states(t), actions(t), states(t + 1)))


def _chain_rule(last: Term) -> Term:
    arrived = _path(t - 1, delta(S(t), states(t)))
    return product(t, 1, last, (arrived / _path(t - 1)) * (_path(t) / arrived))


def _reward_at(time: Value) -> Term:
    return sum_over((s, a), _pair(time) * r(s, a))


def _nested(steps: int, first: Value = 0, second: Value = 0, third: Value = 0) -> Term:
    """The nested means over (s₁, a₁), (s₂, a₂) and (s₃, a₃) of what each step pays."""
    inner = sum_over(s3, P(s2, a2, s3) * mean(pi, as_term(third), s3, a3)) if steps > 2 else 0
    middle = (
        sum_over(s2, P(s1, a1, s2) * mean(pi, as_term(second) + inner, s2, a2)) if steps > 1 else 0
    )
    return sum_over(s1, mu(s1) * mean(pi, as_term(first) + middle, s1, a1))


def _unfolded(last: Term) -> Table:
    def step(f: Table) -> Term:
        return choose(t > last, 0, mean(pi, r(s, a) + sum_over(x, P(s, a, x) * f(t + 1, x))))

    return recursive("N", (t, s), step)


def _to_go(first: Term, action: Term | None = None) -> Term:
    """The rewards from `first` on, by the law of each later pair given the state at time t."""
    later = F.expect(pi, delta(S(k), x) * delta(A(k), b), state=s, action=action, time=t)
    return series(k, first, H, sum_over((x, b), later * r(x, b)))


two_steps = _p((S(1), s1), (A(1), a1), (S(2), s2), (A(2), a2))
rest = _pair(k, x, b)
given_rest = _p((S(t), s), (A(t), a), (S(k), x), (A(k), b)) / rest
f = table("f", ACTION, STATE)
first_greedy = greedy(r"\pi^+", define("q", (s, a), action_value(1, s, a)))
total = finite_horizon(within=UNIT, timed=False, first=1).objective(pi)

DRIVE = Sort("ending", ("road", "cliff"))
end = Var("e", DRIVE)
fell = equal(end, Member(DRIVE, 1))
theta, nearby = scalar(r"\theta", UNIT), scalar(r"\theta'", UNIT)


def _drive(falling: Term) -> Term:
    """The mean of +1 for keeping to the road and −1 for falling, at this chance of falling."""
    return sum_over(end, choose(fell, falling, 1 - falling) * choose(fell, -1, 1))


def _threshold(parameter: Term) -> Term:
    return indicator(parameter >= Fraction(1, 2))


def _drives() -> list[Case]:
    return [Case(examples.cliff(), examples.cliff_policy(Fraction(i, 8))) for i in range(9)]


def _driven(formula: str, expected: Callable[[Fraction], Fraction]) -> Computation:
    return Computation(
        formula, lambda c: (numerics.objective(c.mdp, c.policy), expected(c.policy[0][1])), _drives
    )


THEOREMS = [
    Theorem(
        "trajectory-chain-rule",
        TOPIC,
        "The chance of the states x and actions u is the product of the chance of each, given all "
        "before it.",
        equal(_path(H), _chain_rule(H)),
        [equal(_path(H), _chain_rule(H - 1))],
    ),
    Theorem(
        "trajectory-factorisation",
        TOPIC,
        "A trajectory with H states and H actions has H factors from the policy and H − 1 from "
        "the model.",
        Claim(equal(_path(H), _factorised(H - 1)), [H >= 1]),
        [Claim(equal(_path(H), _factorised(H)), [H >= 1])],
    ),
    Theorem(
        "objective-by-trajectories",
        TOPIC,
        "The objective is the sum over whole trajectories of probability times return. The "
        "language has no sum over paths of symbolic length.",
        Claim(
            equal(objective, sum_over((s1, a1, s2, a2), two_steps * (r(s1, a1) + r(s2, a2)))),
            [equal(H, 2)],
            only="horizon 2",
        ),
        [Claim(equal(objective, sum_over((s1, a1, s2, a2), two_steps * r(s2, a2))), [equal(H, 2)])],
    ),
    Theorem(
        "summing-out-the-rest",
        TOPIC,
        "Conditioning one step on another, earlier or later, and then summing that one out gives "
        "the step's marginal.",
        equal(_pair(t), sum_over((x, b), given_rest * rest)),
        [equal(_pair(t), sum_over((x, b), given_rest))],
    ),
    Theorem(
        "objective-by-marginals",
        TOPIC,
        "The mean of the total reward needs only each step's state-action marginal.",
        equal(F.expect(pi, series(t, 1, H, F.reward_at(t))), series(t, 1, H, _reward_at(t))),
        [
            equal(
                objective,
                series(t, 1, H, sum_over((s, a), _p((S(t), s)) * _p((A(t), a)) * r(s, a))),
            )
        ],
    ),
    Theorem(
        "first-step-law",
        TOPIC,
        "The first state's law is μ under every policy, and the first action's law given it is "
        "the policy. The second state's law does depend on the policy.",
        equal(_p((S(1), s)), mu(s)) & equal(_pair(1) / _p((S(1), s)), pi(s, a)),
        [equal(_p((S(2), s)), chance(F, other, (S(2), s)))],
        title="The law of the first step",
    ),
    Theorem(
        "each-step-as-nested-expectations",
        TOPIC,
        "The mean reward of each of the first three steps is a nest of means, over the initial "
        "law, the policy and the model in turn.",
        every(
            equal(_reward_at(1), _nested(1, r(s1, a1))),
            equal(_reward_at(2), _nested(2, second=r(s2, a2))),
            equal(_reward_at(3), _nested(3, third=r(s3, a3))),
        ),
        [equal(_reward_at(2), _nested(2, second=r(s2, a1)))],
    ),
    Theorem(
        "objective-as-nested-expectations",
        TOPIC,
        "The steps' nests merge into one, N, in which each reward stands at its own depth.",
        equal(series(t, 1, H, _reward_at(t)), sum_over(s, mu(s) * _unfolded(H)(1, s))),
        [equal(series(t, 1, H, _reward_at(t)), sum_over(s, mu(s) * _unfolded(H - 1)(1, s)))],
    ),
    Theorem(
        "expectation-is-linear",
        TOPIC,
        "Two means under one law add inside it. This is what merges the nests.",
        equal(
            sum_over(s, mu(s) * f(a, s)) + sum_over(s, mu(s) * f(b, s)),
            sum_over(s, mu(s) * (f(a, s) + f(b, s))),
        ),
        [
            equal(
                sum_over(s, mu(s) * f(a, s)) * sum_over(s, mu(s) * f(b, s)),
                sum_over(s, mu(s) * f(a, s) * f(b, s)),
            )
        ],
    ),
    Theorem(
        "objective-is-mean-of-q",
        TOPIC,
        "The objective is the mean of the first step's Q, whose arguments are the first state and "
        "the first action.",
        equal(series(t, 1, H, _reward_at(t)), sum_over(s, mu(s) * mean(pi, action_value(1, s, a)))),
        [equal(objective, sum_over((s, b), mu(s) * _p((A(2), b)) * action_value(1, s, b)))],
    ),
    Theorem(
        "v-is-mean-of-q-by-marginals",
        TOPIC,
        "With V and Q written as sums over the later steps' conditional laws, V is the policy's "
        "mean of Q.",
        equal(_to_go(t), mean(pi, _to_go(t, a))),
        [equal(_to_go(t), mean(pi, _to_go(t + 1, a)))],
    ),
    Theorem(
        "objective-is-mean-of-v",
        TOPIC,
        "The first step's value, averaged over the initial law, is the sum of the steps' mean "
        "rewards.",
        equal(sum_over(s, mu(s) * value(1, s)), series(t, 1, H, _reward_at(t))),
        [equal(sum_over(s, value(1, s)) / size(STATE), series(t, 1, H, _reward_at(t)))],
    ),
    Theorem(
        "greedy-first-action",
        TOPIC,
        "With Q held fixed, a greedy first action maximises its mean. That does not solve the "
        "whole problem, since Q depends on the policy.",
        mean(first_greedy, action_value(1, s, a)) >= mean(other, action_value(1, s, a)),
        [mean(first_greedy, action_value(1, s, a)) >= F.value(other)(1, s)],
    ),
    Theorem(
        "averaging-keeps-the-ranking",
        TOPIC,
        "Dividing the objective by the horizon keeps the order of policies, and so keeps the best "
        "ones.",
        Claim(
            objective / H >= F.objective(other) / H, [F.objective(pi) >= F.objective(other), H >= 1]
        ),
        [Claim(objective / H >= F.objective(other), [objective >= F.objective(other), H >= 1])],
    ),
    Theorem(
        "averaging-keeps-the-objective-bounded",
        TOPIC,
        "With rewards in [0, 1] the objective lies in [0, H], so dividing by H keeps it bounded.",
        (total >= 0) & (total <= H),
        [total <= 1],
    ),
    Theorem(
        "cliff-mean-reward",
        TOPIC,
        "A driver falls off a cliff with probability θ, for −1, and otherwise gets +1. Falling "
        "exactly when θ ≥ 1/2 is another model.",
        equal(_drive(theta), 1 - 2 * theta),
        [equal(_drive(_threshold(theta)), 1 - 2 * theta)],
        title="The mean reward on a cliff",
    ),
    Theorem(
        "mean-reward-can-be-smooth",
        TOPIC,
        "The driver's reward takes two values, yet its mean changes at a constant rate in θ. "
        "Under a threshold, the mean jumps too.",
        equal(_drive(theta) - _drive(nearby), -2 * (theta - nearby)),
        [abs(_drive(_threshold(theta)) - _drive(_threshold(nearby))) <= 2 * abs(theta - nearby)],
    ),
    Theorem(
        "cliff-as-an-mdp",
        TOPIC,
        "The same drive, solved as an MDP with one decision.",
        _driven(r"J(\pi_\theta) = 1 - 2\theta", lambda fall: 1 - 2 * fall),
        [_driven(r"J(\pi_\theta) = 1 - \theta", lambda fall: 1 - fall)],
    ),
]
