"""True bounds and assorted claims that the prover must prove; with the identities, `TRUE`."""

from bellcheck.language import (
    ACTION,
    INTEGER,
    NONNEGATIVE,
    POSITIVE,
    STATE,
    UNIT,
    Claim,
    Limit,
    argmax,
    choose,
    define,
    delta,
    discounted,
    distribution,
    equal,
    exp,
    finite_horizon,
    for_all,
    gradient,
    greedy,
    l1_norm,
    log,
    max_over,
    policy,
    product,
    recursive,
    scalar,
    series,
    size,
    span,
    sqrt,
    sum_over,
    sup_norm,
    table,
)

from .alphabet import A, H, S, T, a, b, eq, g, k, n, other, pi, s, t, u, v, x
from .identities import (
    discounted_identities,
    finite_horizons,
    gradients,
    marginals,
    more_discounted,
    returns,
)


def bounds():
    m, unit = discounted(), discounted(within=UNIT)
    V, Q, best, Qbest = m.value(pi), m.action_value(pi), m.optimal_value(), m.optimal_action_value()
    c, eps = scalar("c"), scalar(r"\epsilon", NONNEGATIVE)
    q, p = table("q", STATE, ACTION), table("p", STATE, ACTION)
    improved, eager = m.greedy("g", Q), m.greedy("g", v)
    below = for_all(s, u(s) <= v(s))
    model = unit.with_transition(distribution(r"\hat P", STATE, ACTION, STATE))

    def distance(left, right):
        return sup_norm(s, left(s) - right(s))

    for name, acting, fixed in (("policy", pi, V), ("optimal", None, best)):
        Tv, Tu = m.backup(v, acting), m.backup(u, acting)
        iterate = recursive(
            "v",
            (n, s),
            lambda f, acting=acting: choose(
                n <= 0, v(s), m.backup(define("f", x, f(n - 1, x)), acting)(s)
            ),
        )
        yield f"{name} monotone", Claim(Tu(s) <= Tv(s), [below])
        yield f"{name} shift", eq(m.backup(define("w", s, v(s) + c), acting)(s), Tv(s) + g * c)
        yield f"{name} contraction", Claim(distance(Tv, Tu) <= g * distance(v, u))
        yield (
            f"{name} q contraction",
            Claim(
                sup_norm((s, a), m.backup(q, acting)(s, a) - m.backup(p, acting)(s, a))
                <= g * sup_norm((s, a), q(s, a) - p(s, a))
            ),
        )
        yield f"{name} span", Claim(span(s, Tv(s) - Tu(s)) <= g * span(s, v(s) - u(s)))
        yield f"{name} approach", Claim(distance(Tv, fixed) <= g * distance(v, fixed))
        yield f"{name} residual", Claim(distance(v, fixed) <= distance(Tv, v) / (1 - g))
        yield f"{name} rate", Claim(abs(iterate(n, s) - fixed(s)) <= g**n * distance(v, fixed))
        yield f"{name} supersolution", Claim(v(s) >= fixed(s), [for_all(s, v(s) >= Tv(s))])
    yield "value range", Claim((unit.value(pi)(s) >= 0) & (unit.value(pi)(s) <= 1 / (1 - g)))
    yield (
        "optimal range",
        Claim((unit.optimal_value()(s) >= 0) & (unit.optimal_value()(s) <= 1 / (1 - g))),
    )
    yield "bounded rewards", Claim(abs(V(s)) <= sup_norm((s, a), m.reward(s, a)) / (1 - g))
    yield (
        "truncation",
        Claim(
            unit.value(pi)(s)
            - unit.expect(pi, series(k, 0, n - 1, g**k * unit.reward_at(k)), state=s)
            <= g**n / (1 - g)
        ),
    )
    yield "optimal advantage", Claim(Qbest(s, a) - best(s) <= 0)
    yield "optimum dominates", Claim(best(s) >= V(s))
    yield "q optimum dominates", Claim(Qbest(s, a) >= Q(s, a))
    yield (
        "objective dominates",
        Claim(sum_over(s, m.start(s) * best(s)) >= m.objective(pi), steps=[best(s) >= V(s)]),
    )
    yield "greedy is optimal", eq(m.value(m.optimal_policy())(s), best(s))
    yield "improvement", Claim(m.value(improved)(s) >= V(s))
    yield (
        "improvement theorem",
        Claim(m.value(other)(s) >= V(s), [for_all(s, sum_over(a, other(s, a) * Q(s, a)) >= V(s))]),
    )
    yield (
        "maxima are close",
        Claim(
            abs(max_over(a, q(s, a)) - max_over(a, p(s, a))) <= max_over(a, abs(q(s, a) - p(s, a)))
        ),
    )
    yield "greedy loss", Claim(best(s) - m.value(eager)(s) <= 2 * g / (1 - g) * distance(v, best))
    yield (
        "greedy loss by epsilon",
        Claim(distance(best, m.value(eager)) <= 2 * g * eps / (1 - g), [distance(v, best) <= eps]),
    )
    yield (
        "greedy loss from q",
        Claim(
            best(s) - m.value(m.greedy("g", q))(s)
            <= 2 / (1 - g) * sup_norm((s, a), q(s, a) - Qbest(s, a))
        ),
    )
    error = max_over((s, a), l1_norm(x, model.transition(s, a, x) - unit.transition(s, a, x)))
    yield (
        "simulation lemma",
        Claim(abs(model.value(pi)(s) - unit.value(pi)(s)) <= g * error / (1 - g) ** 2),
    )
    spread = sum_over(x, (model.transition(s, a, x) - unit.transition(s, a, x)) * v(x))
    yield "hölder", Claim(abs(spread) <= error * sup_norm(x, v(x)))
    yield "finite range", Claim(finite_horizon(within=UNIT).value(pi)(t, s) <= H - t, [t <= H])


def miscellany():
    m, unit = discounted(), discounted(within=UNIT)
    V, Q, best, d, K = (
        m.value(pi),
        m.action_value(pi),
        m.optimal_value(),
        m.occupancy(pi),
        m.chain(pi),
    )
    r, P, mu, law = m.reward, m.transition, m.start, distribution("w", STATE)
    c, scale, eps = scalar("c"), scalar("p", POSITIVE), scalar(r"\epsilon", UNIT)
    R, q = table("R", INTEGER), table("q", STATE, ACTION)
    shaped = m.with_reward(define("F", (s, a, x), r(s, a) + g * v(x) - v(s)))
    affine = m.with_reward(define("F", (s, a), scale * r(s, a) + c))
    moment = define("M", s, m.expect(pi, m.return_from(0) ** 2, state=s))
    stationary = for_all(s, equal(law(s), sum_over(x, law(x) * K(x, s))))
    poisson = for_all(s, equal(v(s) + c, sum_over(a, pi(s, a) * (r(s, a) + m.mean_next(v, s, a)))))
    soft = define("soft", (s, a), (1 - eps) * pi(s, a) + eps / size(ACTION))
    eager = define(
        "e", (s, a), (1 - eps) * greedy("g", m.action_value(soft))(s, a) + eps / size(ACTION)
    )
    online = recursive("m", n, lambda f: choose(n <= 0, 0, f(n - 1) + (R(n) - f(n - 1)) / n))
    total = sum_over(b, exp(q(s, b) / scale))
    boltzmann = exp(q(s, a) / scale) / total
    chance = mu(S(0)) * product(k, 0, T, pi(S(k), A(k)) * P(S(k), A(k), S(k + 1)))
    scores = series(k, 0, T, gradient(log(pi(S(k), A(k))), pi))
    improved = m.value(m.greedy("g", Q))

    def mean(count):
        return series(k, 1, count, R(k)) / count

    yield "shaped optimum", eq(shaped.optimal_value()(s), best(s) - v(s))
    yield "affine optimum", eq(affine.optimal_value()(s), scale * best(s) + c / (1 - g))
    yield "affine choice", eq(argmax(a, affine.action_value(pi)(s, a)), argmax(a, Q(s, a)))
    yield (
        "second moment",
        eq(
            moment(s),
            sum_over(
                a,
                pi(s, a)
                * (
                    r(s, a) ** 2
                    + 2 * g * r(s, a) * m.mean_next(V, s, a)
                    + g**2 * m.mean_next(moment, s, a)
                ),
            ),
        ),
    )
    yield (
        "stationary for ever",
        eq(sum_over(x, law(x) * m.expect(pi, delta(S(n), s), state=x)), law(s), stationary),
    )
    yield "gain", eq(c, sum_over((s, a), law(s) * pi(s, a) * r(s, a)), stationary, poisson)
    yield "linear program", Claim(v(s) >= best(s), [for_all((s, a), v(s) >= m.lookahead(v, s, a))])
    yield "policy from occupancy", eq(d(s) * pi(s, a) / sum_over(b, d(s) * pi(s, b)), pi(s, a))
    yield "occupancy range", Claim((d(s) >= (1 - g) * mu(s)) & (d(s) <= 1))
    yield "epsilon-greedy", Claim(m.value(eager)(s) >= m.value(soft)(s))
    yield (
        "limit of returns",
        eq(Limit(n, m.expect(pi, series(k, 0, n, g**k * m.reward_at(k)), state=s)), V(s)),
    )
    yield "online mean", eq(online(n), mean(n), n >= 1)
    yield "incremental mean", eq(mean(n + 1), mean(n) + (R(n + 1) - mean(n)) / (n + 1))
    yield (
        "soft value",
        eq(sum_over(a, boltzmann * (q(s, a) - scale * log(boltzmann))), scale * log(total)),
    )
    yield "score of a trajectory", eq(gradient(log(chance), pi), scores)
    yield "log trick on a trajectory", eq(gradient(chance, pi), chance * scores)
    yield (
        "fixed point in a norm",
        eq(sup_norm(s, v(s) - best(s)), sup_norm(s, v(s) - m.backup(best)(s))),
    )
    yield (
        "maximisation bias",
        Claim(
            sum_over(s, mu(s) * max_over(a, r(s, a))) >= max_over(a, sum_over(s, mu(s) * r(s, a)))
        ),
    )
    yield "return range", Claim(unit.return_from(t) <= 1 / (1 - g))
    cautious, optimal = policy("b", positive=True), m.optimal_policy()
    weight = product(k, 0, t, pi(S(k), A(k)) / cautious(S(k), A(k)))
    trace = recursive(
        "z", (t, s), lambda z: choose(t < 0, 0, g * eps * z(t - 1, s) + delta(S(t), s))
    )
    later = series(k, t, T, (g * eps) ** (k - t) * R(k))
    finite = finite_horizon()
    yield (
        "importance sampling",
        eq(m.expect(cautious, series(t, 0, None, g**t * weight * m.reward_at(t)), state=s), V(s)),
    )
    yield (
        "forward and backward views",
        eq(series(t, 0, T, R(t) * trace(t, s)), series(t, 0, T, delta(S(t), s) * later)),
    )
    yield "advantage of the optimal policy", Claim(m.advantage(optimal)(s, a) <= 0)
    yield "optimal q", eq(m.action_value(optimal)(s, a), m.optimal_action_value()(s, a))
    yield (
        "finite optimal q",
        eq(
            finite.action_value(finite.optimal_policy())(t, s, a),
            finite.optimal_action_value()(t, s, a),
            t < H,
        ),
    )
    yield "optimal policy inside a maximum", eq(best(s), max_over(a, m.action_value(optimal)(s, a)))
    yield (
        "one step behind",
        Claim(
            finite.mean_next(
                lambda z: finite.value(pi)(t + 1, z) - finite.optimal_value()(t + 1, z), s, a, t
            )
            <= 0,
            [t < H],
        ),
    )
    steady = finite_horizon(timed=False)
    yield (
        "varying policy, steady model",
        Claim(steady.value(policy(timed=True))(t, s) <= steady.optimal_value()(t, s), [t <= H]),
    )
    yield "square root", eq(sqrt(scale) * sqrt(scale), scale)
    yield (
        "policy iteration rate",
        Claim(
            best(s) - improved(s) <= g * sup_norm(s, best(s) - V(s)),
            steps=[improved(s) >= V(s), improved(s) >= m.backup(V)(s)],
        ),
    )


def _named(topic, claims):
    return {f"{topic}: {name}": claim for name, claim in claims}


TRUE = (
    _named("discounted", more_discounted())
    | _named("marginals", marginals())
    | _named("other", miscellany())
)
for form in ("s", "sa", "sas", "random"):
    TRUE |= _named(f"discounted {form}", discounted_identities(form))
for form, first in (("sa", 0), ("sas", 1)):
    TRUE |= _named(f"finite {form}", finite_horizons(form, first))
TRUE |= _named("returns", returns()) | _named("gradients", gradients()) | _named("bounds", bounds())
