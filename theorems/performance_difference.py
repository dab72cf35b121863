"""The performance difference lemma, and each step of its proof."""

from bellcheck.language import (
    Condition,
    Table,
    Term,
    equal,
    finite_horizon,
    policy,
    series,
    sum_over,
)
from bellcheck.library import MARKOV, SHIFT, Theorem, chain, definition
from bellcheck.theorems import finite_horizon as finite
from bellcheck.theorems.bellman import q_from_v
from bellcheck.theorems.notation import (
    A,
    H,
    M,
    Q,
    S,
    V,
    a,
    d,
    gamma,
    mean,
    mu,
    other,
    pi,
    r,
    s,
    stepped,
    t,
    v,
    visited,
    x,
)
from bellcheck.theorems.occupancy import inner_product, telescoping, unnormalised

TOPIC = "performance-difference"

W, Q_OTHER, ADV_OTHER = M.value(other), M.action_value(other), M.advantage(other)
gap = M.objective(pi) - M.objective(other)
from_s = M.occupancy(pi, state=s)
R = M.reward_at(t)
next_value = M.expect(pi, W(S(t + 1)), state=S(t), action=A(t), time=t)


def _along(summand: Term) -> Term:
    return M.expect(pi, series(t, 0, None, summand), state=s)


def _weighted(measure: Table, acting: Table = pi, at: Term = x) -> Term:
    return sum_over(x, measure(x) * mean(acting, ADV_OTHER(x, a), at))


plain = _along(gamma**t * R) - W(s)
padded = _along(gamma**t * (R + W(S(t)) - W(S(t)))) - W(s)
telescoped = _along(gamma**t * (R + gamma * W(S(t + 1)) - W(S(t))))
towered = _along(gamma**t * (R + gamma * next_value - W(S(t))))
by_q = _along(gamma**t * (Q_OTHER(S(t), A(t)) - W(S(t))))
by_advantage = _along(gamma**t * ADV_OTHER(S(t), A(t)))


def _finite(origin: int, first: int, last: Term) -> Condition:
    """The lemma with decisions from time `origin` on, and its sum from `first` to `last`."""
    model, now, then = finite_horizon(first=origin), policy(timed=True), policy(r"\pi'", timed=True)
    advantages = series(t, first, last, model.expect(now, model.advantage(then)(t, S(t), A(t))))
    return equal(model.objective(now) - model.objective(then), advantages)


J, J_OTHER = M.objective(pi), M.objective(other)


def _occupied(body: Term) -> Term:
    return sum_over(s, d(s) * body) / (1 - gamma)


difference_lemma = Theorem(
    "performance-difference-lemma",
    TOPIC,
    "The gap between two policies is the second's advantage, averaged over where the first "
    "goes. Policy iteration and trust regions rest on it.",
    equal(gap, visited(pi, ADV_OTHER(s, a)) / (1 - gamma)),
    [equal(gap, sum_over(s, M.occupancy(other)(s) * mean(pi, ADV_OTHER(s, a))) / (1 - gamma))],
    proof=chain(visited(pi, ADV_OTHER(s, a)) / (1 - gamma))
    .equals(visited(pi, Q_OTHER(s, a) - W(s)) / (1 - gamma), definition(ADV_OTHER))
    .equals(visited(pi, M.lookahead(W, s, a) - W(s)) / (1 - gamma), q_from_v.at({pi: other}))
    .equals(
        visited(pi, r(s, a)) / (1 - gamma) - _occupied(W(s) - gamma * stepped(W)),
        remark="Split the mean in two. A state's value does not depend on the action.",
    )
    .equals(J - _occupied(W(s) - gamma * stepped(W)), inner_product)
    .equals(J - sum_over(s, mu(s) * W(s)), telescoping.at({v: W}))
    .equals(gap, definition(J_OTHER)),
)
as_inner_product = Theorem(
    "performance-difference-as-inner-product",
    TOPIC,
    "The gap is the inner product of the advantage and the unnormalised state-action occupancy.",
    equal(gap, _weighted(M.occupancy(pi, normalised=False))),
    [equal(gap, _weighted(d))],
    proof=chain(gap)
    .equals(_weighted(d) / (1 - gamma), difference_lemma)
    .equals(_weighted(M.occupancy(pi, normalised=False)), unnormalised),
    title="Performance difference as an inner product",
)
from_a_state = Theorem(
    "performance-difference-from-a-state",
    TOPIC,
    "The same from one state s, with the occupancy from s. The action is drawn at the state "
    "that is visited.",
    equal(V(s) - W(s), _weighted(from_s) / (1 - gamma)),
    [equal(V(s) - W(s), _weighted(from_s, at=s) / (1 - gamma))],
    proof=chain(V(s) - W(s))
    .equals(plain, definition(V))
    .equals(M.expect(pi, series(t, 0, None, gamma**t * R) - W(S(0)), state=s), MARKOV)
    .equals(telescoped, SHIFT)
    .equals(_along(gamma**t * (M.lookahead(W, S(t), A(t)) - W(S(t)))), MARKOV)
    .equals(by_q, q_from_v.at({pi: other}))
    .equals(by_advantage, definition(ADV_OTHER))
    .equals(_weighted(from_s) / (1 - gamma), definition(from_s), MARKOV),
)

F, now, then = finite.F, finite.timed, policy(r"\pi'", timed=True)
U, U_ADV = F.value(then), F.advantage(then)


def _summed(summand: Term) -> Term:
    return series(t, 1, H, F.expect(now, summand))


finite_from_one = Theorem(
    "performance-difference-finite-horizon-from-one",
    TOPIC,
    "If the decisions are at times 1 to H, the sum must run to H.",
    _finite(1, 1, H),
    [_finite(1, 1, H - 1)],
    proof=chain(_summed(U_ADV(t, S(t), A(t))))
    .equals(_summed(F.action_value(then)(t, S(t), A(t)) - U(t, S(t))), definition(U_ADV))
    .equals(
        _summed(F.lookahead(lambda z: U(t + 1, z), S(t), A(t), t) - U(t, S(t))),
        finite.q_from_v.at({now: then}),
    )
    .equals(_summed(F.reward_at(t) + U(t + 1, S(t + 1)) - U(t, S(t))), MARKOV)
    .equals(F.expect(now, F.return_from(1) + U(H + 1, S(H + 1)) - U(1, S(1))), SHIFT)
    .equals(
        F.expect(now, F.return_from(1) - U(1, S(1))),
        definition(U),
        remark="No step is left at time H + 1, so the value there is 0.",
    )
    .equals(sum_over(s, mu(s) * (F.expect(now, F.return_from(1), state=s) - U(1, s))), MARKOV)
    .equals(
        F.objective(now) - F.objective(then),
        definition(F.value(now), F.objective(now), F.objective(then)),
    ),
    title="Performance difference with a horizon, from time 1",
)

THEOREMS = [
    difference_lemma,
    from_a_state,
    as_inner_product,
    Theorem(
        "performance-difference-padding",
        TOPIC,
        "The proof's first steps: write the value as a mean return, then add and subtract the "
        "other policy's value.",
        equal(V(s) - W(s), padded),
        [equal(plain, _along(gamma**t * (R + W(S(t + 1)) - W(S(t)))) - W(s))],
        title="Along trajectories: adding and subtracting a value",
    ),
    Theorem(
        "performance-difference-telescoping",
        TOPIC,
        "Shifting one of the two sums by a step absorbs the term outside, and leaves a factor γ "
        "on the next value.",
        equal(padded, telescoped),
        [
            equal(padded, _along(gamma**t * R + W(S(t + 1)) - W(S(t)))),
            equal(padded, _along(gamma**t * (R + W(S(t + 1)) - W(S(t))))),
        ],
        title="Along trajectories: telescoping",
    ),
    Theorem(
        "performance-difference-tower",
        TOPIC,
        "Inside the mean, the next value can be replaced by its mean given the state and action.",
        equal(telescoped, towered),
        [equal(_along(gamma**t * R + W(S(t + 1)) - W(S(t))), towered)],
        title="Along trajectories: the tower rule",
    ),
    Theorem(
        "performance-difference-recognising-q",
        TOPIC,
        "The reward plus the discounted mean next value is the other policy's Q, and Q minus V is "
        "its advantage.",
        equal(towered, by_q) & equal(by_q, by_advantage),
        [equal(towered, _along(gamma**t * (Q(S(t), A(t)) - W(S(t)))))],
        title="Along trajectories: recognising Q",
    ),
    Theorem(
        "performance-difference-by-occupancy",
        TOPIC,
        "The last step: a discounted sum along the trajectory is a mean under the occupancy, over "
        "1 − γ. No factor γᵗ is left.",
        equal(by_advantage, _weighted(from_s) / (1 - gamma)),
        [equal(by_advantage, gamma**t * _weighted(from_s) / (1 - gamma))],
        title="From trajectories to the occupancy",
    ),
    Theorem(
        "performance-difference-finite-horizon",
        TOPIC,
        "With H undiscounted decisions at times 0 to H − 1, the gap is the sum of each step's "
        "mean advantage.",
        _finite(0, 0, H - 1),
        [_finite(0, 1, H - 1)],
        title="Performance difference with a horizon",
    ),
    finite_from_one,
]
