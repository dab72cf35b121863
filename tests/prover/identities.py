"""True equations that the prover must prove, by topic."""

from dataclasses import replace

from bellcheck.language import (
    ACTION,
    INTEGER,
    STATE,
    UNIT,
    Claim,
    Proportional,
    Symbol,
    choose,
    define,
    delta,
    deterministic,
    discounted,
    distribution,
    equal,
    exp,
    finite_horizon,
    fixed_point,
    for_all,
    gradient,
    greedy,
    inverse,
    log,
    max_over,
    policy,
    product,
    recursive,
    scalar,
    series,
    size,
    sum_over,
    sup_norm,
    table,
    tangent,
)

from .alphabet import A, H, S, T, a, b, eq, g, j, k, n, other, pi, s, t, v, x, y


def discounted_identities(form):
    m = discounted(form)
    mu, r = m.start, m.mean_reward
    V, Q, Adv, d, K = m.value(pi), m.action_value(pi), m.advantage(pi), m.occupancy(pi), m.chain(pi)
    W, AW = m.value(other), m.advantage(other)
    best, Qbest = m.optimal_value(), m.optimal_action_value()
    resolvent = inverse("R", s, x, delta(s, x) - g * K(s, x))
    gap = m.objective(pi) - m.objective(other)
    model = m.with_transition(distribution(r"\hat P", STATE, ACTION, STATE))

    def along(summand, state=s):
        return m.expect(pi, series(t, 0, None, summand), state=state)

    def next_value(time):
        return m.expect(pi, W(S(time + 1)), state=S(time), action=A(time), time=time)

    yield "bellman v", eq(V(s), sum_over(a, pi(s, a) * m.lookahead(V, s, a)))
    yield "bellman q", eq(Q(s, a), m.lookahead(lambda z: sum_over(b, pi(z, b) * Q(z, b)), s, a))
    yield "q from v", eq(Q(s, a), m.lookahead(V, s, a))
    yield "v from q", eq(V(s), sum_over(a, pi(s, a) * Q(s, a)))
    yield "bellman mean", eq(V(s), m.expect(pi, m.reward_at(0) + g * V(S(1)), state=s))
    yield (
        "bellman q mean",
        eq(
            Q(s, a),
            m.expect(pi, m.reward_at(t) + g * Q(S(t + 1), A(t + 1)), state=s, action=a, time=t),
        ),
    )
    yield "matrix form", eq(V(s), sum_over((x, a), resolvent(s, x) * pi(x, a) * r(x, a)))
    yield "optimality v", eq(best(s), max_over(a, m.lookahead(best, s, a)))
    yield "optimality q", eq(Qbest(s, a), m.lookahead(lambda z: max_over(b, Qbest(z, b)), s, a))
    yield "best of q", eq(max_over(a, Qbest(s, a)), best(s))
    yield "mean advantage", eq(sum_over(a, pi(s, a) * Adv(s, a)), 0)
    yield "occupancy total", eq(sum_over(s, d(s)), 1)
    yield "flow", eq(d(s), (1 - g) * mu(s) + g * sum_over(x, d(x) * K(x, s)))
    yield (
        "inner product",
        eq(m.objective(pi), sum_over((s, a), d(s) * pi(s, a) * r(s, a)) / (1 - g)),
    )
    yield "performance difference", eq(gap, sum_over((s, a), d(s) * pi(s, a) * AW(s, a)) / (1 - g))
    yield "difference along", eq(V(s) - W(s), along(g**t * AW(S(t), A(t))))
    yield "add and subtract", eq(V(s), along(g**t * m.reward_at(t) + W(S(t)) - W(S(t))))
    yield "telescoped", eq(V(s) - W(s), along(g**t * (m.reward_at(t) + g * W(S(t + 1)) - W(S(t)))))
    yield "tower", eq(V(s) - W(s), along(g**t * (m.reward_at(t) + g * next_value(t) - W(S(t)))))
    yield "time shift", eq(m.expect(pi, m.return_from(t), state=s, time=t), V(s))
    yield (
        "n steps",
        eq(
            V(s), m.expect(pi, series(k, 0, n - 1, g**k * m.reward_at(k)) + g**n * V(S(n)), state=s)
        ),
    )
    if form in ("s", "sa"):
        Vhat = model.value(pi)
        error = model.mean_next(Vhat, s, a) - m.mean_next(Vhat, s, a)
        yield (
            "simulation",
            eq(
                model.objective(pi) - m.objective(pi),
                g / (1 - g) * sum_over((s, a), d(s) * pi(s, a) * error),
            ),
        )
    shaped = replace(m, outcomes=None).with_reward(
        define("F", (s, a, x), m.reward_for(0, s, a, x) + g * v(x) - v(s))
    )
    yield "shaping", eq(shaped.action_value(pi)(s, a), Q(s, a) - v(s))
    yield "shaped advantage", eq(shaped.advantage(pi)(s, a), Adv(s, a))


def more_discounted():
    m = discounted()
    r, K, V, Q, best = m.reward, m.chain(pi), m.value(pi), m.action_value(pi), m.optimal_value()
    q = table("q", STATE, ACTION)
    power = recursive(
        "M",
        (n, s, x),
        lambda M: choose(equal(n, 0), delta(s, x), sum_over(y, K(s, y) * M(n - 1, y, x))),
    )
    resolvent = inverse("R", s, x, delta(s, x) - g * K(s, x))
    flow = inverse("R", s, x, delta(s, x) - g * K(x, s))
    xi = m.stationary(pi)
    own = fixed_point("U", s, lambda f: m.backup(f, pi)(s))
    ownq = fixed_point("U", (s, a), lambda f: m.backup(f, pi)(s, a))
    eps = scalar(r"\epsilon", UNIT)
    mixed = define("m", (s, a), (1 - eps) * greedy("g", q)(s, a) + eps / size(ACTION))
    choice = deterministic(Symbol("c", (STATE,), result=ACTION))
    yield "neumann", eq(resolvent(s, x), series(n, 0, None, g**n * power(n, s, x)))
    yield "resolvent rows", eq(sum_over(x, resolvent(s, x)), 1 / (1 - g))
    yield (
        "occupancy by inverse",
        eq(m.occupancy(pi)(s), (1 - g) * sum_over(x, flow(s, x) * m.start(x))),
    )
    yield "fixed point is v", eq(own(s), V(s))
    yield "fixed point is q", eq(ownq(s, a), Q(s, a))
    yield "unique solution", eq(v(s), V(s), for_all(s, equal(v(s), m.backup(v, pi)(s))))
    yield "unique optimum", eq(v(s), best(s), for_all(s, equal(v(s), m.backup(v)(s))))
    yield "maxima commute", eq(max_over((s, a), q(s, a)), max_over((a, s), q(s, a)))
    yield "max congruence", eq(max_over(a, Q(s, a)), max_over(b, m.lookahead(V, s, b)))
    yield "no residual", eq(sup_norm(s, m.backup(V, pi)(s) - v(s)), sup_norm(s, v(s) - V(s)))
    yield "greedy attains", eq(sum_over(a, greedy("g", q)(s, a) * q(s, a)), max_over(a, q(s, a)))
    yield "mixed bellman", eq(m.value(mixed)(s), m.backup(m.value(mixed), mixed)(s))
    yield "deterministic bellman", eq(m.value(choice)(s), m.backup(m.value(choice), choice)(s))
    yield "geometric", eq(series(k, 0, n - 1, g**k), (1 - g**n) / (1 - g))
    yield "mean horizon", eq(series(k, 0, None, k * g**k), g / (1 - g) ** 2)
    yield "triangle numbers", eq(series(k, 1, n, k), n * (n + 1) / 2)
    yield (
        "proportional",
        Claim(Proportional(m.occupancy(pi)(s), m.occupancy(pi, normalised=False)(s), (s,))),
    )
    yield (
        "importance",
        eq(
            sum_over(a, other(s, a) * (pi(s, a) / other(s, a)) * r(s, a)),
            sum_over(a, pi(s, a) * r(s, a)),
        ),
    )
    yield "stationary total", eq(sum_over(s, xi(s)), 1)


def marginals():
    m = finite_horizon(timed=False, first=1)
    P, mu, r, K = m.transition, m.start, m.reward, m.chain(pi)

    def p(*events, **start):
        body = 1
        for variable, value in events:
            body = body * delta(variable, value)
        return m.expect(pi, body, **start)

    def future(**start):
        chance = p((S(k), x), (A(k), b), time=t, **start)
        return series(k, t, T, sum_over((x, b), chance * r(x, b)))

    power = recursive(
        "M", (k, x, y), lambda M: choose(k <= 0, delta(x, y), sum_over(s, M(k - 1, x, s) * K(s, y)))
    )
    pairs = recursive(
        "M",
        (k, s, a),
        lambda M: choose(
            equal(k, 0),
            p((S(t), s), (A(t), a)),
            sum_over((x, b), M(k - 1, x, b) * P(x, b, s) * pi(s, a)),
        ),
    )
    step = p((S(t + 1), y), (S(t), x)) / p((S(t), x))
    yield "one step", eq(p((S(t + 1), y)), sum_over(x, K(x, y) * p((S(t), x))))
    yield "by conditionals", eq(p((S(t + 1), y)), sum_over(x, step * p((S(t), x))))
    yield "conditional is chain", eq(step, K(x, y))
    yield "k steps", eq(p((S(t + k), y)), sum_over(x, p((S(t), x)) * power(k, x, y)))
    yield "k steps of pairs", eq(p((S(t + k), s), (A(t + k), a)), pairs(k, s, a), t >= 1)
    yield "joint", eq(p((S(t), s), (A(t), a)), p((S(t), s)) * pi(s, a))
    yield (
        "conditional model",
        eq(p((S(t + 1), y), (S(t), x), (A(t), a)) / p((S(t), x), (A(t), a)), P(x, a, y)),
    )
    yield (
        "objective by marginals",
        eq(
            m.expect(pi, series(t, 1, T, r(S(t), A(t)))),
            series(t, 1, T, sum_over((s, a), p((S(t), s), (A(t), a)) * r(s, a))),
        ),
    )
    yield "v is mean q", eq(future(state=s), sum_over(a, pi(s, a) * future(state=s, action=a)))
    yield (
        "objective is mean v",
        eq(sum_over(s, mu(s) * m.value(pi)(1, s)), m.expect(pi, m.return_from(1))),
    )
    yield "time two", eq(p((S(2), y)), sum_over((s, a), mu(s) * pi(s, a) * P(s, a, y)))
    yield (
        "time three",
        eq(p((S(3), y)), sum_over(x, p((S(3), y), (S(2), x)) / p((S(2), x)) * p((S(2), x)))),
    )
    yield "sifting", eq(sum_over(x, delta(S(t), x) * v(x)), v(S(t)))
    yield "two times", eq(sum_over(x, p((S(t), x), (S(k), y))), p((S(k), y)))
    yield (
        "markov",
        eq(p((S(t + 2), y), (S(t + 1), x), (S(t), s)) / p((S(t + 1), x), (S(t), s)), K(x, y)),
    )


def finite_horizons(form, first):
    m = finite_horizon(form, first=first)
    now, later = policy(timed=True), policy(r"\pi'", timed=True)
    V, Q, best, Qbest = (
        m.value(now),
        m.action_value(now),
        m.optimal_value(),
        m.optimal_action_value(),
    )
    inside = (t >= first, t <= m.last)
    backward = recursive(
        "U",
        (t, s),
        lambda f: choose(
            t > m.last, 0, sum_over(a, now(t, s, a) * m.lookahead(lambda z: f(t + 1, z), s, a, t))
        ),
    )
    yield (
        "bellman v",
        eq(
            V(t, s),
            sum_over(a, now(t, s, a) * m.lookahead(lambda z: V(t + 1, z), s, a, t)),
            *inside,
        ),
    )
    yield "bellman q", eq(Q(t, s, a), m.lookahead(lambda z: V(t + 1, z), s, a, t), *inside)
    yield "v from q", eq(V(t, s), sum_over(a, now(t, s, a) * Q(t, s, a)))
    yield "terminal", eq(V(m.last + 1, s), 0)
    yield "optimality v", eq(best(t, s), max_over(a, Qbest(t, s, a)))
    yield (
        "optimality q",
        eq(
            Qbest(t, s, a), m.lookahead(lambda z: max_over(b, Qbest(t + 1, z, b)), s, a, t), *inside
        ),
    )
    yield (
        "performance difference",
        eq(
            m.objective(now) - m.objective(later),
            m.expect(now, series(t, first, m.last, m.advantage(later)(t, S(t), A(t)))),
        ),
    )
    yield "backward evaluation", eq(backward(t, s), V(t, s), *inside)
    yield "optimum dominates", Claim(best(t, s) >= V(t, s), inside)
    yield "greedy is optimal", eq(m.value(m.optimal_policy())(t, s), best(t, s), *inside)


def returns():
    m, lam = discounted(), scalar(r"\lambda", UNIT)
    G, R = m.return_from, m.reward_at
    rewards, values = table("R", INTEGER), table("V", INTEGER)

    def error(time):
        return R(time) + g * v(S(time + 1)) - v(S(time))

    def n_step(steps):
        return series(k, 0, steps - 1, g**k * R(t + k)) + g**steps * v(S(t + steps))

    def gae(time, last=None):
        return series(j, 0, last, (g * lam) ** j * error(time + j))

    backward = recursive("G", t, lambda f: choose(t >= T, 0, R(t) + g * f(t + 1)))
    alpha = scalar(r"\alpha", UNIT)
    mean = recursive(
        "m", n, lambda f: choose(n <= 0, 0, f(n - 1) + alpha * (rewards(n) - f(n - 1)))
    )
    yield "recursion", eq(G(t), R(t) + g * G(t + 1))
    yield "n-step", eq(n_step(n) - v(S(t)), series(k, 0, n - 1, g**k * error(t + k)))
    yield "monte carlo error", eq(G(t) - v(S(t)), series(k, t, None, g ** (k - t) * error(k)))
    yield (
        "gae",
        eq((1 - lam) * series(n, 1, None, lam ** (n - 1) * (n_step(n) - v(S(t)))), gae(t), lam < 1),
    )
    yield "gae recursion", eq(gae(t), error(t) + g * lam * gae(t + 1))
    yield (
        "finite gae",
        eq(
            (1 - lam) * series(n, 1, T - 1, lam ** (n - 1) * n_step(n))
            + lam ** (T - 1) * n_step(T)
            - v(S(t)),
            gae(t, T - 1),
            T >= 1,
        ),
    )
    yield "recursive return", eq(backward(t), series(k, t, T - 1, g ** (k - t) * R(k)), t <= T)
    yield (
        "sequences",
        eq(
            series(k, 0, None, g**k * (rewards(k) + g * values(k + 1) - values(k))),
            series(k, 0, None, g**k * rewards(k)) - values(0),
        ),
    )
    yield "running mean", eq(mean(n), series(k, 1, n, alpha * (1 - alpha) ** (n - k) * rewards(k)))
    yield "product", eq(product(k, 0, n, rewards(k)), product(k, 0, n - 1, rewards(k)) * rewards(n))


def gradients():
    m, finite = discounted(), finite_horizon(timed=False)
    Q, Adv, d = m.action_value(pi), m.advantage(pi), m.occupancy(pi)
    slope = gradient(m.objective(pi), pi)
    theta = table(r"\theta", STATE, ACTION)
    softmax = define(r"\pi", (s, a), exp(theta(s, a)) / sum_over(b, exp(theta(s, b))))
    moved = tangent(theta)

    def score(state, action):
        return gradient(log(pi(state, action)), pi)

    def weighted(signal):
        return sum_over((s, a), d(s) * pi(s, a) * score(s, a) * signal) / (1 - g)

    yield "score", eq(sum_over(a, pi(s, a) * score(s, a)), 0)
    yield "log trick", eq(gradient(pi(s, a), pi), pi(s, a) * score(s, a))
    yield "theorem", eq(slope, sum_over((s, a), d(s) * gradient(pi(s, a), pi) * Q(s, a)) / (1 - g))
    yield "q form", eq(slope, weighted(Q(s, a)))
    yield "advantage form", eq(slope, weighted(Adv(s, a)))
    yield "baseline", eq(slope, weighted(Q(s, a) - v(s)))
    yield (
        "reward to go",
        eq(slope, m.expect(pi, series(t, 0, None, g**t * score(S(t), A(t)) * m.return_from(t)))),
    )
    yield (
        "trajectory form",
        eq(
            gradient(finite.objective(pi), pi),
            finite.expect(pi, series(t, 0, H - 1, score(S(t), A(t))) * finite.return_from(0)),
        ),
    )
    yield (
        "softmax",
        eq(
            gradient(log(softmax(s, a)), theta),
            moved(s, a) - sum_over(b, softmax(s, b) * moved(s, b)),
        ),
    )
