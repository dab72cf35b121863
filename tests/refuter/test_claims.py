"""True claims survive, and their near misses are refuted, across the whole language."""

from dataclasses import replace
from fractions import Fraction

import pytest

from bellcheck.language import (
    ACTION,
    GAMMA,
    HORIZON,
    INTEGER,
    NONNEGATIVE,
    OPEN_UNIT,
    POSITIVE,
    STATE,
    UNIT,
    Claim,
    Limit,
    Member,
    Proportional,
    Sort,
    Symbol,
    action_at,
    argmax,
    choose,
    define,
    delta,
    discounted,
    distribution,
    episodic,
    equal,
    exp,
    finite_horizon,
    fixed_point,
    for_all,
    gradient,
    inverse,
    kl,
    l1_norm,
    log,
    max_over,
    minimum,
    policy,
    product,
    recursive,
    scalar,
    series,
    size,
    sqrt,
    state_at,
    sum_over,
    sup_norm,
    table,
    variables,
)
from bellcheck.language.saving import dump_claim, load_claim
from bellcheck.language.terms import Not, Or
from bellcheck.refuter import Counterexample, Evidence, glance, refute, replay

s, x, y = variables("s x y", STATE)
a, b = variables("a b", ACTION)
t, k, n, i = variables("t k n i", INTEGER)
S, A, g, H = state_at, action_at, GAMMA, HORIZON
M, F, END, RANDOM = discounted(), finite_horizon(), episodic(), discounted("random")
pi, other, mu = policy(), policy("b", positive=True), M.start
V, Q, ADV, d = M.value(pi), M.action_value(pi), M.advantage(pi), M.occupancy(pi)
P, r, CHAIN, BEST = M.transition, M.reward, M.chain(pi), M.optimal_value()
v, w, f = table("v", STATE), table("w", STATE), table("f", STATE, ACTION)
lam, eps = scalar(r"\lambda", OPEN_UNIT), scalar(r"\epsilon", NONNEGATIVE)
iterate = table("U", INTEGER, STATE)
COIN = Sort("coin", ("heads", "tails"))
(side,) = variables("c", COIN)


def td(time, values=v):
    return M.reward_at(time) + g * values(S(time + 1)) - values(S(time))


def chance(time):
    return M.probability(pi, equal(S(time), s))


def at_rest(law):
    return for_all(x, equal(law(x), sum_over(s, law(s) * CHAIN(s, x))))


def ratio(time):
    return pi(S(time), A(time)) / other(S(time), A(time))


def n_step(steps):
    return series(k, 0, steps - 1, g**k * M.reward_at(t + k)) + g**steps * v(S(t + steps))


def score(time):
    return gradient(log(other(S(time), A(time))), other)


def soft(temperature):
    return fixed_point(
        "W", s, lambda u: temperature * log(sum_over(a, exp(M.lookahead(u, s, a) / temperature)))
    )


def second_moment(weight):
    def onward(u, after):
        return r(s, a) ** 2 + 2 * g * r(s, a) * V(after) + weight * u(after)

    return fixed_point("m", s, lambda u: sum_over((a, x), pi(s, a) * P(s, a, x) * onward(u, x)))


POWER = recursive(
    "P^n",
    (n, s, x),
    lambda p: choose(n <= 0, delta(s, x), sum_over(y, CHAIN(s, y) * p(n - 1, y, x))),
)
SWEEP = recursive(
    "V_n",
    (n, s),
    lambda u: choose(n <= 0, v(s), max_over(a, M.lookahead(lambda z: u(n - 1, z), s, a))),
)
TRACE = recursive("z", t, lambda z: choose(t < 0, 0, g * lam * z(t - 1) + delta(S(t), x)))
SOFTMAX = define("p", (s, a), exp(f(s, a)) / sum_over(b, exp(f(s, b))))
RIVAL = distribution("p", STATE)
BACKED = M.backup(v)
FV, FQ = F.value(pi), F.action_value(pi)
SWEEPS = for_all((k, s), equal(iterate(k + 1, s), M.backup(define("u", x, iterate(k, x)))(s)))

# Each entry makes a claim from a switch: false in the true claim, true in its near miss.
PAIRS = {
    "softmax gradient": lambda bad: equal(
        gradient(M.objective(SOFTMAX), f),
        M.expect(
            SOFTMAX,
            series(
                t, int(bad), None, g**t * gradient(log(SOFTMAX(S(t), A(t))), f) * M.return_from(t)
            ),
        ),
    ),
    "vanishing discount": lambda bad: equal(
        Limit(n, replace(M, discount=1 - 1 / (n + 1)).value(pi)(s) / (n + 1)),
        sum_over((x, a), M.stationary(pi)(x) * (other if bad else pi)(x, a) * r(x, a)),
    ),
    "conditional means": lambda bad: equal(
        series(
            t,
            0,
            None,
            g**t
            * sum_over(
                s,
                chance(t) * (M.expect(pi, M.reward_at(t + int(bad)) * delta(S(t), s)) / chance(t)),
            ),
        ),
        M.objective(pi),
    ),
    "the dual program": lambda bad: Claim(
        sum_over((s, a), f(s, a) * r(s, a)) <= sum_over(s, mu(s) * (V if bad else BEST)(s)),
        [
            for_all((s, a), f(s, a) >= 0),
            for_all(
                x, equal(sum_over(a, f(x, a)), mu(x) + g * sum_over((s, a), f(s, a) * P(s, a, x)))
            ),
        ],
    ),
    "bellman": lambda bad: equal(V(s), sum_over(a, pi(s, a) * M.lookahead(v if bad else V, s, a))),
    "q from v": lambda bad: equal(Q(s, a), r(s, a) + (1 if bad else g) * M.mean_next(V, s, a)),
    "random rewards": lambda bad: equal(
        RANDOM.action_value(pi)(s, a), RANDOM.lookahead(RANDOM.value(other if bad else pi), s, a)
    ),
    "performance difference": lambda bad: equal(
        M.objective(pi) - M.objective(other),
        sum_over((s, a), M.occupancy(other if bad else pi)(s) * pi(s, a) * M.advantage(other)(s, a))
        / (1 - g),
    ),
    "telescoping": lambda bad: equal(
        V(s) - v(s), M.expect(pi, series(t, int(bad), None, g**t * td(t)), state=s)
    ),
    "undiscounted telescoping": lambda bad: equal(
        V(s) - v(s) * int(not bad),
        M.expect(
            pi,
            series(t, 0, None, g**t * M.reward_at(t) + g ** (t + 1) * v(S(t + 1)) - g**t * v(S(t))),
            state=s,
        ),
    ),
    "sum of marginals": lambda bad: equal(
        d(x), (1 - g) * series(t, 0, None, g**t * M.probability(pi, equal(S(t + int(bad)), x)))
    ),
    "t times gamma to the t": lambda bad: equal(
        series(t, 0, None, t * g**t), (1 if bad else g) / (1 - g) ** 2
    ),
    "return recursion": lambda bad: equal(
        M.return_from(t), M.reward_at(t + int(bad)) + g * M.return_from(t + 1)
    ),
    "lambda return": lambda bad: equal(
        (1 - lam) * series(n, 1, None, lam ** (n - 1) * n_step(n)) - v(S(t)),
        series(k, 0, None, (lam if bad else g * lam) ** k * td(t + k)),
    ),
    "truncated lambda return": lambda bad: equal(
        (1 - lam) * series(n, 1, None, lam ** (n - 1) * n_step(minimum(n, H))) - v(S(t)),
        series(k, 0, H - int(not bad), (g * lam) ** k * td(t + k)),
    ),
    "neumann series": lambda bad: equal(
        series(n, int(bad), None, g**n * POWER(n, s, x)),
        inverse("R", s, x, delta(s, x) - g * CHAIN(s, x))(s, x),
    ),
    "finite horizon": lambda bad: Claim(
        equal(FQ(t, s, a), F.lookahead(lambda z: FV(t + int(not bad), z), s, a, t)), [t < H]
    ),
    "finite optimum dominates": lambda bad: Claim(
        F.optimal_value()(t + int(bad), s) >= FV(t, s), [t <= H]
    ),
    "importance sampling": lambda bad: equal(
        F.expect(pi, F.return_from(0)),
        F.expect(other, product(t, int(bad), H - 1, ratio(t)) * F.return_from(0)),
    ),
    "per-decision sampling": lambda bad: equal(
        V(s),
        M.expect(
            other,
            series(t, 0, None, g**t * product(i, 0, t - int(bad), ratio(i)) * M.reward_at(t)),
            state=s,
        ),
    ),
    "retrace": lambda bad: equal(
        M.expect(
            other,
            series(
                t,
                0,
                None,
                g**t
                * product(i, 1, t, lam * minimum(1, ratio(i)))
                * (M.reward_at(t) + g * (v if bad else V)(S(t + 1)) - Q(S(t), A(t))),
            ),
            state=s,
            action=a,
        ),
        0,
    ),
    "second moment": lambda bad: equal(
        M.expect(pi, M.return_from(0) ** 2, state=s), second_moment(g if bad else g**2)(s)
    ),
    "policy gradient": lambda bad: equal(
        gradient(M.objective(other), other),
        M.expect(other, series(t, 0, None, g ** (t + int(bad)) * score(t) * M.return_from(t))),
    ),
    "gradient of the optimum": lambda bad: equal(
        gradient(BEST(s), r),
        gradient(M.value(M.optimal_policy())(s), r) * (2 if bad else 1),
    ),
    "traces": lambda bad: equal(
        M.expect(pi, TRACE(t), state=s),
        series(k, int(bad), t, (g * lam) ** (t - k) * POWER(k, s, x)),
    ),
    "nested means": lambda bad: equal(
        M.expect(pi, M.expect(other if bad else pi, v(S(t + 2)), state=S(t), time=t), state=s),
        M.expect(pi, v(S(t + 2)), state=s),
    ),
    "max under a mean": lambda bad: (
        M.expect(pi, max_over(a, f(S(1), a)), state=s)
        >= max_over(a, M.expect(pi, f(S(1 + int(bad)), a), state=s))
    ),
    "episodic": lambda bad: equal(
        END.action_value(pi)(s, a), END.lookahead(END.value(other if bad else pi), s, a)
    ),
    "greedy is optimal": lambda bad: equal(M.value(M.greedy("p", V if bad else BEST))(s), BEST(s)),
    "ties": lambda bad: equal(
        argmax(a, f(s, a)), argmax(a, 2 * f(s, a), "another" if bad else r"\mathrm{tie}")
    ),
    "stationary law": lambda bad: Claim(
        equal(mu(x), M.probability(other if bad else pi, equal(S(t), x))),
        [at_rest(mu)],
    ),
    "one stationary law": lambda bad: Claim(
        equal(mu(s), RIVAL(s)),
        [
            at_rest(mu),
            at_rest(RIVAL),
            for_all((s, x), CHAIN(s, x) >= 0 if bad else CHAIN(s, x) > 0),
        ],
    ),
    "a period of two": lambda bad: Claim(
        equal(M.probability(pi, equal(S(3 if bad else 4), x)), mu(x)),
        [for_all(x, equal(mu(x), M.probability(pi, equal(S(2), x))))],
    ),
    "two times tied together": lambda bad: Claim(
        equal(iterate(t, s), iterate(k + int(bad), s)),
        [for_all(s, equal(iterate(t, s), iterate(k, s))), minimum(t, 2) <= k],
    ),
    "limit of powers": lambda bad: equal(
        Limit(n, POWER(n, s, x)), M.stationary(other if bad else pi)(x)
    ),
    "limit of value iteration": lambda bad: equal(Limit(n, SWEEP(n, s)), (V if bad else BEST)(s)),
    "time average": lambda bad: equal(
        Limit(n, M.expect(pi, series(t, 0, n - 1, v(S(t))), state=s) / n),
        sum_over(x, M.stationary(other if bad else pi)(x) * v(x)),
    ),
    "discounted absolute means": lambda bad: (
        abs(V(s)) * (2 if bad else 1)
        <= series(t, 0, None, g**t * abs(M.expect(pi, M.reward_at(t), state=s)))
    ),
    "soft values": lambda bad: (
        soft(Fraction(1, 2))(s) - BEST(s) <= log(size(ACTION)) / 2 / (1 if bad else 1 - g)
    ),
    "pinsker": lambda bad: (
        l1_norm(a, pi(s, a) - other(s, a)) <= sqrt((1 if bad else 2) * kl(a, pi(s, a), other(s, a)))
    ),
    "logs": lambda bad: equal(
        log(other(s, a) * other(x, b)), log(other(s, a)) + log(other(s if bad else x, b))
    ),
    "proportional": lambda bad: Proportional(
        d(s), M.occupancy(pi, normalised=False)(s) * (-1 if bad else 1), (s,)
    ),
    "named members": lambda bad: equal(
        sum_over(side, distribution("p", COIN)(side)),
        distribution("p", COIN)(Member(COIN, 0))
        + distribution("p", COIN)(Member(COIN, int(not bad))),
    ),
    "a fixed point by hypothesis": lambda bad: Claim(
        equal(v(s), (V if bad else BEST)(s)), [for_all(s, equal(v(s), BACKED(s)))]
    ),
    "a hypothesis at one state": lambda bad: Claim(
        equal(v(x if bad else s), V(x if bad else s)), [equal(v(s), V(s))]
    ),
    "a supersolution": lambda bad: Claim(
        v(s) >= BEST(s) + Fraction(int(bad), 100), [for_all(s, v(s) >= BACKED(s))]
    ),
    "a scalar bound": lambda bad: Claim(
        abs(V(s)) <= eps * (Fraction(99, 100) if bad else 1) / (1 - g),
        [for_all((s, a), abs(r(s, a)) <= eps)],
    ),
    "a bound at every time": lambda bad: Claim(
        FV(0, s) <= eps * (H - int(bad)), [for_all((t, s, a), F.reward(t, s, a) <= eps), H >= 1]
    ),
    "a recursion by hypothesis": lambda bad: Claim(
        sup_norm(s, iterate(n, s) - BEST(s))
        <= g ** (n + int(bad)) * sup_norm(s, iterate(0, s) - BEST(s)),
        [SWEEPS],
    ),
    "a linear hypothesis": lambda bad: Claim(
        equal(sum_over(a, (other if bad else pi)(s, a) * (f(s, a) + v(s))), v(s)),
        [for_all(s, equal(sum_over(a, pi(s, a) * f(s, a)), 0))],
    ),
    "improvement": lambda bad: Claim(
        M.value(other)(s) >= (BEST if bad else V)(s),
        [for_all(s, sum_over(a, other(s, a) * Q(s, a)) >= V(s))],
    ),
    "implication": lambda bad: Or((Not(v(s) > w(s)), v(s) + int(not bad) > w(s) + eps / (1 + eps))),
    "every integer": lambda bad: for_all(t, g ** (t + 1) <= (g**2 if bad else g)),
    "a terminal time": lambda bad: equal(
        series(t, 1, (T := Symbol("T", (), NONNEGATIVE, INTEGER)()), t), T * (T + int(not bad)) / 2
    ),
    "a root": lambda bad: (
        sqrt(scalar("c", POSITIVE) * scalar("e", UNIT))
        <= (scalar("c", POSITIVE) + scalar("e", UNIT)) / (Fraction(201, 100) if bad else 2)
    ),
}


def claim_of(name, bad):
    made = PAIRS[name](bad)
    return made if isinstance(made, Claim) else Claim(made)


@pytest.mark.parametrize("name", PAIRS)
def test_the_true_claim_survives(name):
    claim = claim_of(name, False)
    outcome = refute(claim)
    assert isinstance(outcome, Evidence), outcome
    assert outcome.instances > 0
    assert glance(claim) is not False


@pytest.mark.parametrize("name", PAIRS)
def test_the_near_miss_is_refuted(name):
    claim = claim_of(name, True)
    outcome = refute(claim)
    assert isinstance(outcome, Counterexample), outcome
    assert max(outcome.model.sizes.values(), default=1) <= 3
    again = replay(load_claim(dump_claim(claim)), outcome.model)
    assert (again.given, again.holds) == (True, False)
