"""False claims that sit on the edge of some rule's side condition."""

from fractions import Fraction

from bellcheck.language import (
    INTEGER,
    STATE,
    UNIT,
    Claim,
    Limit,
    Proportional,
    Var,
    argmax,
    choose,
    delta,
    discounted,
    equal,
    finite_horizon,
    fixed_point,
    for_all,
    gradient,
    indicator,
    max_over,
    min_over,
    policy,
    product,
    recursive,
    scalar,
    series,
    size,
    sum_over,
    sup_norm,
    table,
)

from .alphabet import A, H, S, T, a, b, eq, g, k, n, other, pi, s, t, u, v, x

m, finite, timed = discounted(), finite_horizon(), policy(timed=True)
V, Q, best, K = m.value(pi), m.action_value(pi), m.optimal_value(), m.chain(pi)
c, lam, f = scalar("c"), scalar(r"\lambda", UNIT), table("f", INTEGER)
y = Var("y", STATE)
unit = discounted(within=UNIT)
endless = recursive("e", n, lambda e: e(n + 1) + 1)
unsolvable = fixed_point("w", s, lambda w: w(s) + 1)
cautious = policy("b", positive=True)


def weight(first, last):
    return product(k, first, last, pi(S(k), A(k)) / cautious(S(k), A(k)))


FALSE = {
    "one action": eq(V(s), Q(s, a)),
    "one state": eq(V(s), V(x)),
    "two states": eq(delta(s, x) + delta(x, y) + delta(s, y), 1 + 2 * delta(s, x) * delta(x, y)),
    "at most two states": Claim(size(STATE) <= 2),
    "horizon one": eq(
        finite.value(timed)(0, s), sum_over(a, timed(0, s, a) * finite.reward(0, s, a)), H >= 1
    ),
    "past the horizon": eq(
        finite.value(timed)(t, s),
        sum_over(
            a, timed(t, s, a) * finite.lookahead(lambda z: finite.value(timed)(t + 1, z), s, a, t)
        ),
    ),
    "time-varying shift": eq(
        m.expect(timed, v(S(t + 1)), state=s, time=t), m.expect(timed, v(S(1)), state=s)
    ),
    "empty range": eq(series(k, t, T, f(k)), f(t) + series(k, t + 1, T, f(k))),
    "reversed telescope": eq(series(k, t, T - 1, f(k + 1) - f(k)), f(T) - f(t)),
    "negative count": eq(series(k, t, T, 1), T - t + 1),
    "empty product": eq(product(k, t, T, f(k)), product(k, t, T - 1, f(k)) * f(T)),
    "zero discount": Claim(g > 0),
    "zero discount in a branch": eq(choose(equal(g, 0), 0, g / g), 1),
    "zero to the zero": eq(choose(equal(g**n, 0), 0, 1), 1),
    "dividing a hypothesis": eq(v(s), u(s), equal(g * v(s), g * u(s))),
    "greedy for a zero multiple": eq(argmax(a, g * m.reward(s, a)), argmax(a, m.reward(s, a))),
    "unit rate": eq((1 - lam) * series(k, 0, n - 1, lam**k) + lam**n * indicator(lam < 1), 1),
    "gae at one": eq(series(k, 0, None, (1 - lam) * lam**k), 1),
    "untaken branch": eq(choose(equal(v(s), 0), 0, 1 / v(s)) * v(s), 1),
    "division in an empty sum": eq(series(k, 1, n, 0 / v(s)) + indicator(equal(v(s), 0)), 0),
    "division elsewhere": eq(0 / v(x) + indicator(equal(v(s), 0)), 0),
    "uncovered ratio": eq(
        m.expect(
            other,
            choose(equal(other(S(0), A(0)), 0), 0, pi(S(0), A(0)) / other(S(0), A(0))),
            state=s,
        ),
        1,
    ),
    "unreached fixed point": eq(choose(n < 0, unsolvable(s), 0), 1),
    "endless recursion": eq(choose(n < 0, endless(n), 0), 1),
    "negative factor": eq(max_over(s, c * v(s)), c * max_over(s, v(s))),
    "maximum of a sum": eq(max_over(s, v(s) + u(s)), max_over(s, v(s)) + max_over(s, u(s))),
    "max and min": eq(
        max_over(s, min_over(a, m.reward(s, a))), min_over(a, max_over(s, m.reward(s, a)))
    ),
    "other ties": eq(argmax(a, m.reward(s, a), "one"), argmax(a, m.reward(s, a), "two")),
    "mean of a maximum": eq(
        m.expect(pi, abs(v(S(1))), state=s), abs(m.expect(pi, v(S(1)), state=s))
    ),
    "independent times": eq(
        m.expect(pi, v(S(t)) * v(S(k)), state=s),
        m.expect(pi, v(S(t)), state=s) * m.expect(pi, v(S(k)), state=s),
    ),
    "first action drawn again": eq(
        m.expect(pi, m.reward_at(t), state=s, action=a), m.expect(pi, m.reward_at(t), state=s)
    ),
    "outer trajectory": eq(m.expect(pi, v(S(1)), state=S(0)), v(S(1))),
    "columns sum to one": eq(sum_over(s, K(s, x)), 1),
    "chains commute": eq(
        sum_over(x, K(s, x) * m.value(other)(x)),
        m.expect(
            other,
            series(k, 0, None, g**k * sum_over((x, b), K(S(k), x) * other(x, b) * m.reward(x, b))),
            state=s,
        ),
    ),
    "hypothesis at one state": Claim(m.backup(u, pi)(s) <= m.backup(v, pi)(s), [u(s) <= v(s)]),
    "supersolution at one state": Claim(v(s) >= V(s), [v(s) >= m.backup(v, pi)(s)]),
    "step at one state": Claim(u(x) <= v(x), [u(s) <= v(s)], steps=[u(s) <= v(s)]),
    "false step": Claim(V(s) >= best(s), steps=[V(s) >= best(s)]),
    "strict": Claim(unit.value(pi)(s) > 0),
    "strict under a zero weight": Claim(pi(s, a) * v(s) > 0, [v(s) > 0]),
    "induction without a base": Claim(f(n) >= 0, [for_all(k, f(k + 1) >= f(k))]),
    "negative times": Claim(f(n - 1) >= 0, [for_all(k, f(k) >= 0)]),
    "tighter contraction": Claim(
        sup_norm(s, m.backup(v)(s) - m.backup(u)(s)) <= g**2 * sup_norm(s, v(s) - u(s))
    ),
    "tighter greedy loss": Claim(
        best(s) - m.value(m.greedy("g", v))(s)
        <= Fraction(19, 10) * g / (1 - g) * sup_norm(s, v(s) - best(s))
    ),
    "undiscounted gradient": eq(
        gradient(m.objective(pi), pi),
        sum_over((s, a), m.start(s) * gradient(pi(s, a), pi) * Q(s, a)),
    ),
    "limit at rate one": eq(Limit(n, lam**n), 0),
    "clearing a negative denominator": Claim(u(s) / v(s) >= 0, [u(s) >= 0]),
    "rewriting with one instance": eq(max_over(x, u(x)), max_over(x, v(x)), equal(u(s), v(s))),
    "a ratio too few": eq(
        m.expect(cautious, weight(0, t - 1) * m.reward_at(t), state=s),
        m.expect(pi, m.reward_at(t), state=s),
    ),
    "a late first ratio": eq(
        m.expect(cautious, weight(1, t) * m.reward_at(t), state=s),
        m.expect(pi, m.reward_at(t), state=s),
    ),
    "a ratio for a given action": eq(m.expect(cautious, weight(0, t), state=s, action=a), 1),
    "constant sign": Claim(Proportional(c * v(s), v(s), (s,))),
}
