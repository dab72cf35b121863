"""Markov chains. Each is the chain P^π of some policy, so these claims cover every finite chain."""

from bellcheck.language import (
    ACTION,
    INTEGER,
    STATE,
    Claim,
    Condition,
    Limit,
    Table,
    Term,
    choose,
    define,
    delta,
    distribution,
    equal,
    for_all,
    inverse,
    product,
    recursive,
    series,
    size,
    sum_over,
    table,
)
from bellcheck.language.terms import Value
from bellcheck.library import Theorem
from bellcheck.theorems.notation import (
    MIXING,
    A,
    K,
    M,
    P,
    S,
    a,
    b,
    chance,
    j,
    k,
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
    y,
)

TOPIC = "markov-chains"


xi = M.stationary(pi)
law, rival = distribution("p", STATE), distribution("p'", STATE)
weight = table("f", INTEGER, STATE, ACTION)

power = recursive(
    "K", (k, s, x), lambda f: choose(k <= 0, delta(s, x), sum_over(y, f(k - 1, s, y) * K(y, x)))
)
# With any discount above zero, an entry is positive when one state can reach the other.
reach = inverse("R", s, x, delta(s, x) - K(s, x) / 2)
long_run = define(r"\bar p", x, Limit(n, M.expect(pi, series(t, 0, n - 1, delta(S(t), x))) / n))


def _p(*events: tuple[Term, Term]) -> Term:
    return chance(M, pi, *events)


def _next_given_state(acting: Table) -> Term:
    return chance(M, acting, (S(t + 1), x), (S(t), s)) / chance(M, acting, (S(t), s))


def _stationary(p: Table) -> Condition:
    return for_all(x, equal(p(x), sum_over(s, p(s) * K(s, x))))


def _pair(time: Value, state: Term = s, action: Term = a) -> Term:
    return _p((S(time), state), (A(time), action))


def _pairs_moved(acting_state: Term) -> Table:
    def step(f: Table) -> Term:
        moved = sum_over((s, a), f(k - 1, s, a) * P(s, a, x) * pi(acting_state, b))
        return choose(k <= 0, _pair(t, x, b), moved)

    return recursive("m", (k, x, b), step)


def _after_history(body: Term, last: Value = t) -> Term:
    """The mean of `body` against an arbitrary weight on each step up to `last`."""
    return M.expect(pi, product(j, 0, last, weight(j, S(j), A(j))) * body)


def _time_average(body: Term) -> Term:
    return Limit(n, M.expect(pi, series(t, 0, n - 1, body)) / n)


period_two = for_all(x, equal(_p((S(2), x)), mu(x)))
at_rest = equal(_p((S(1), s)), mu(s))

THEOREMS = [
    Theorem(
        "total-probability",
        TOPIC,
        "The next state's law is the mix of its conditional laws, weighted by the current state's.",
        equal(_p((S(t + 1), x)), sum_over(s, _next_given_state(pi) * _p((S(t), s)))),
        [equal(_p((S(t + 1), x)), sum_over(s, _next_given_state(pi) * mu(s)))],
    ),
    Theorem(
        "one-step-propagation",
        TOPIC,
        "One multiplication by the transition matrix moves the state's law one step on.",
        equal(_p((S(t + 1), x)), sum_over(s, _p((S(t), s)) * K(s, x))),
        [equal(_p((S(t + 1), x)), sum_over(s, _p((S(t), s)) * K(x, s)))],
    ),
    Theorem(
        "k-step-propagation",
        TOPIC,
        "The k-th power of the matrix, written K here, moves the law k steps on.",
        equal(_p((S(t + k), x)), sum_over(s, _p((S(t), s)) * power(k, s, x))),
        [equal(_p((S(t + k), x)), sum_over(s, _p((S(t), s)) * power(k + 1, s, x)))],
    ),
    Theorem(
        "kernel-conditions-on-the-action",
        TOPIC,
        "The model is the law of the next state given the state and the action. Given the state "
        "alone, that law depends on the policy.",
        equal(_p((S(t + 1), x), (S(t), s), (A(t), a)) / _pair(t), P(s, a, x)),
        [equal(_next_given_state(pi), _next_given_state(other))],
    ),
    Theorem(
        "propagation-through-actions",
        TOPIC,
        "To move the law through an MDP, weight each action by its chance in that state. The "
        "action's marginal law will not do.",
        equal(_p((S(t + 1), x)), sum_over((s, a), P(s, a, x) * _p((S(t), s)) * pi(s, a))),
        [equal(_p((S(t + 1), x)), sum_over((s, a), P(s, a, x) * _p((S(t), s)) * _p((A(t), a))))],
    ),
    Theorem(
        "states-are-markov",
        TOPIC,
        "Under a Markov policy, the past adds nothing to what the state says of the next state. "
        "The arbitrary weights f can single out any history.",
        equal(
            _after_history(delta(S(t), s) * delta(S(t + 1), x), t - 1),
            _after_history(delta(S(t), s), t - 1) * K(s, x),
        ),
        [
            equal(
                _after_history(delta(S(t), s) * delta(S(t + 1), x)),
                _after_history(delta(S(t), s)) * K(s, x),
            )
        ],
    ),
    Theorem(
        "state-action-pairs-are-markov",
        TOPIC,
        "State-action pairs form a chain too: whatever the history, the model draws the next "
        "state and the policy the next action.",
        equal(
            _after_history(delta(S(t + 1), x) * delta(A(t + 1), b)),
            _after_history(P(S(t), A(t), x) * pi(x, b)),
        ),
        [
            equal(
                _after_history(delta(S(t + 1), x) * delta(A(t + 1), b)),
                _after_history(K(S(t), x) * pi(x, b)),
            )
        ],
    ),
    Theorem(
        "state-action-propagation",
        TOPIC,
        "The law of the state-action pair moves one step by the pair chain's matrix.",
        equal(_pair(t + 1, x, b), sum_over((s, a), _pair(t) * P(s, a, x) * pi(x, b))),
        [equal(_pair(t + 1, x, b), sum_over((s, a), _pair(t) * P(s, a, x) * pi(s, b)))],
    ),
    Theorem(
        "state-action-k-step-propagation",
        TOPIC,
        "For a stationary policy, k steps of the pair chain are k uses of one matrix.",
        equal(_pair(t + k, x, b), _pairs_moved(x)(k, x, b)),
        [equal(_pair(t + k, x, b), _pairs_moved(s)(k, x, b))],
    ),
    Theorem(
        "stationary-law-exists",
        TOPIC,
        "Every finite chain has a stationary law, with no further condition: the long-run share "
        "of time in each state is one.",
        _stationary(long_run) & equal(sum_over(x, long_run(x)), 1),
        [_stationary(mu)],
    ),
    Theorem(
        "stationary-law-is-an-eigenvector",
        TOPIC,
        "A stationary law is a left eigenvector for the eigenvalue 1, so a chain that starts in "
        "it stays in it.",
        Claim(equal(_p((S(t), x)), mu(x)), [_stationary(mu)]),
        [equal(xi(s), sum_over(x, K(s, x) * xi(x)))],
    ),
    Theorem(
        "stationary-law-is-unique-if-irreducible",
        TOPIC,
        "If every state can reach every other, which is what R > 0 says, two stationary laws "
        "agree.",
        Claim(
            equal(law(s), rival(s)),
            [for_all((s, x), reach(s, x) > 0), _stationary(law), _stationary(rival)],
        ),
        [Claim(equal(law(s), rival(s)), [_stationary(law), _stationary(rival)])],
    ),
    Theorem(
        "periodic-chain-need-not-converge",
        TOPIC,
        "A law can return after two steps and not after one. It then alternates for ever, "
        "although a stationary law exists.",
        witness(~at_rest, period_two),
        [Claim(at_rest, [period_two])],
    ),
    Theorem(
        "positive-chain-converges",
        TOPIC,
        "If every move has some chance, the law tends to the stationary one. It is a limit: a law "
        "that ever became constant would do so within |S| steps, and this need not.",
        equal(Limit(n, chance(MIXING, pi, (S(n), x))), MIXING.stationary(pi)(x)),
        [Claim(equal(chance(MIXING, pi, (S(n), x)), MIXING.stationary(pi)(x)), [n >= size(STATE)])],
    ),
    Theorem(
        "time-average-tends-to-stationary-mean",
        TOPIC,
        "Where the stationary law ξ is unique, the mean reward per step tends to its mean under "
        "ξ, for periodic chains too. That some stationary law exists is not enough.",
        equal(_time_average(M.reward_at(t)), sum_over(s, xi(s) * mean(pi, r(s, a)))),
        [
            Claim(
                equal(_time_average(M.reward_at(t)), sum_over(s, law(s) * mean(pi, r(s, a)))),
                [_stationary(law)],
            )
        ],
    ),
]
