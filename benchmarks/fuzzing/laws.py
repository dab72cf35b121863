"""Laws, stated with no care for their side conditions.

A law draws its ingredients freely, so it is true for some and false for others: a factor may be
negative, a range empty, a rate 1, a hypothesis forgotten. To fuzz a new rule, add a law here.
"""

from collections.abc import Callable
from typing import TypeAlias

from bellcheck.language import (
    ACTION,
    HORIZON,
    INTEGER,
    STATE,
    Claim,
    Condition,
    Limit,
    Member,
    Proportional,
    Table,
    Term,
    action_at,
    argmax,
    choose,
    define,
    delta,
    equal,
    exp,
    finite_horizon,
    fixed_point,
    for_all,
    for_some,
    gradient,
    indicator,
    kl,
    log,
    max_over,
    maximum,
    min_over,
    minimum,
    product,
    recursive,
    series,
    size,
    sqrt,
    state_at,
    sum_over,
    sup_norm,
)
from bellcheck.language.terms import Compare, Derivative, Symbol, as_term
from fuzzing import terms
from fuzzing.terms import COIN, Draw, a, b, gamma, j, k, m, mdp, n, pi, s, side, x, y

Law: TypeAlias = Callable[[Draw], Claim | Condition]

# Each law with its share of the claims. Those on which a search is slow have a small one.
LAWS: dict[Law, float] = {}


def law(share: float) -> Callable[[Law], Law]:
    def register(stated: Law) -> Law:
        LAWS[stated] = share
        return stated

    return register


# Zeros and signs.


@law(10)
def generic_value(draw: Draw) -> Condition:
    left = draw.either(draw.coefficient, draw.number)
    right = draw.one(0, draw.either(draw.coefficient, draw.number))
    return draw.one(
        ~equal(left, right),
        equal(indicator(equal(left, right)), 0),
        equal(indicator(equal(left, right)) * draw.one(left, draw.entry()), 0),
        (left < right) | (left > right),
    )


@law(6)
def cancellation(draw: Draw) -> Condition:
    below, rest = draw.either(draw.coefficient, draw.number), draw.number(depth=0)
    quotient = draw.one(below * rest / below, rest / (1 / below) / below)
    return draw.one(
        equal(choose(equal(below, 0), 0, quotient), rest),
        equal(choose(draw.condition(), quotient, rest) + indicator(equal(below, 0)), rest),
        equal(quotient * draw.entry() / draw.entry(), rest),
    )


@law(8)
def definedness(draw: Draw) -> Condition:
    """A division somewhere shows that a term is not zero somewhere else."""
    sort, var, at = draw.one((STATE, x, draw.state()), (INTEGER, k, draw.integer()))
    F = draw.function(sort, depth=draw.one(0, 0, 1))
    division = draw.one(0 / F(var), 0 / F(at), 0 * log(F(var)), 0 * F(at) ** draw.integer())
    somewhere = draw.either(
        lambda: division,
        lambda: choose(draw.condition(), division, 0),
        lambda: series(k, draw.time(), draw.time(), division),
        lambda: sum_over(x, choose(draw.condition(x), 0, division)),
        lambda: max_over(x, division),
    )
    return equal(somewhere + indicator(equal(F(at), 0)), 0)


@law(10)
def sign(draw: Draw) -> Condition:
    z = draw.either(draw.coefficient, draw.number)
    size_of = draw.one(z, z, z * z, abs(z), z * draw.coefficient(), z ** draw.integer(), exp(z))
    bound = draw.related(size_of, draw.one(0, 0, 0, 1), ">=", ">", ">", "<=", "<")
    return draw.one(bound, equal(indicator(bound), 1), equal(abs(size_of), size_of))


@law(8)
def powers(draw: Draw) -> Condition:
    base, first, second = draw.one(draw.rate(), draw.number(depth=0)), draw.integer(), draw.time()
    return draw.one(
        equal(base**first * base**second, base ** (first + second + draw.one(0, 0, 1))),
        equal(indicator(base**second > 0), 1),
        equal(indicator(equal(base**second, 0)), draw.one(0, indicator(equal(base, 0)))),
        equal((base**2) ** terms.HALF, base),
        equal(sqrt(abs(base)) * sqrt(abs(base)), base),
        draw.related(base**first, draw.one(0, 1, base**second)),
    )


@law(4)
def logarithms(draw: Draw) -> Condition:
    z, w = draw.number(depth=draw.one(0, 1)), draw.number(depth=0)
    return draw.one(
        equal(log(z * w), log(abs(z)) + log(draw.one(w, abs(w), 1 + w * w))),
        equal(exp(log(abs(z))), z),
        equal(log(exp(z) * exp(w)), z + draw.one(w, -w)),
        equal(exp(z - w) * exp(w), exp(draw.one(z, w))),
        draw.related(exp(z), 1 + z, ">=", ">"),
        draw.related(log(exp(z) + w * w), exp(z) + w * w - 1, "<=", "<"),
    )


# Finite sorts.


@law(8)
def sifting(draw: Draw) -> Condition:
    F, at, elsewhere = draw.function(STATE), draw.state(), draw.state()
    weight = draw.one(terms.law(x), terms.hop(at, x), terms.hop(x, at), terms.hop(x, x))
    return draw.one(
        equal(sum_over(x, delta(x, at) * F(x)), F(draw.one(at, elsewhere))),
        equal(delta(at, elsewhere) * F(at), draw.one(1, delta(at, s)) * F(elsewhere)),
        equal(delta(at, x) * delta(elsewhere, y), delta(at, x) * delta(x, y)),
        equal(sum_over(x, weight * F(at)), F(at)),
        equal(sum_over(x, F(at)), draw.one(size(STATE), size(ACTION), 1) * F(at)),
    )


@law(2)
def named_members(draw: Draw) -> Condition:
    F, heads, tails = draw.function(COIN), Member(COIN, 0), Member(COIN, 1)
    chance = terms.toss(draw.one(heads, tails, side))
    return draw.one(
        equal(
            sum_over(side, terms.toss(side) * F(side)), F(tails) + chance * (F(heads) - F(tails))
        ),
        equal(max_over(side, F(side)), draw.one(maximum, minimum)(F(heads), F(tails))),
        equal(delta(side, heads) * F(side), delta(side, draw.one(heads, tails)) * F(heads)),
    )


@law(2.5)
def extremes(draw: Draw) -> Condition:
    F, factor, rest = draw.function(STATE), draw.coefficient(), draw.number(depth=0)
    outer, inner = draw.one(max_over, min_over), draw.one(max_over, max_over, min_over)
    return draw.one(
        equal(outer(x, factor * F(x) + rest), factor * inner(x, F(x)) + rest),
        equal(outer(x, factor * F(x)), factor * outer(x, F(x))),
        equal(outer(x, rest * F(x)), rest * outer(x, F(x))),
        equal(abs(factor * F(s)), draw.one(factor, abs(factor)) * abs(F(s))),
        equal(maximum(factor * F(s), 0), factor * maximum(F(s), 0)),
    )


@law(2)
def ties(draw: Draw) -> Condition:
    F, shift = draw.function(ACTION), draw.number(depth=0)
    best = argmax(a, F(a))
    rival = argmax(a, draw.one(1, draw.coefficient()) * F(a) + shift, draw.one("tie", "tie'"))
    return draw.one(
        equal(argmax(a, F(a), "tie"), rival),
        equal(argmax(a, F(a), "tie"), rival),
        equal(F(rival), max_over(a, F(a))),
        equal(indicator(F(best) > F(b)), 1 - delta(best, b)),
    )


# Ranges, series and limits.


@law(6)
def ranges(draw: Draw) -> Claim:
    F, first, middle, last = draw.function(INTEGER), draw.integer(), draw.time(), draw.integer()
    by = draw.integer()
    whole = series(k, first, last, F(k))
    statement = draw.one(
        equal(whole, series(k, first, middle, F(k)) + series(k, middle + 1, last, F(k))),
        equal(whole, F(first) + series(k, first + 1, last, F(k))),
        equal(series(k, first, last, F(k + 1) - F(k)), F(last + 1) - F(first)),
        equal(whole, series(k, first - by, last - draw.one(by, by, 0), F(k + by))),
        equal(whole, series(k, 0, last - draw.one(first, 0), F(last - k))),
        equal(
            series(k, first, last, series(j, middle, k, F(j))),
            series(j, middle, last, series(k, j, last, F(j))),
        ),
        equal(series(k, first, last, delta(2 * k, middle) * F(k)), 0),
    )
    return Claim(statement, draw.some(draw.related(first, draw.one(last, middle), "<=", "<", "=")))


@law(1.5)
def products(draw: Draw) -> Claim:
    F, first, last = draw.function(INTEGER, depth=0), draw.time(), draw.integer()
    how = draw.one("product", "product", "max", "min")
    whole, factor = series(k, first, last, F(k), how), draw.coefficient()
    statement = draw.one(
        equal(whole, F(last) * product(k, first, last - 1, F(k))),
        equal(series(k, first, last, factor * F(k), how), factor * whole),
        equal(product(k, first, last, factor), factor ** (last - first + 1)),
        equal(indicator(whole >= 0), 1),
    )
    return Claim(statement, draw.some(first <= last))


@law(5)
def closed_sums(draw: Draw) -> Claim:
    rate, first, last, factor = draw.rate(), draw.integer(), draw.integer(), draw.entry()
    partial = series(k, first, last, factor * rate**k)
    ends = factor * (rate**first - rate ** (last + 1))
    statement = draw.one(
        equal((1 - rate) * partial, ends),
        equal(
            partial, choose(equal(rate, 1), draw.one(0, factor * (last - first)), ends / (1 - rate))
        ),
        equal(series(k, first, last, factor), factor * (last - first + 1)),
        equal(series(k, first, last, 2 * k), last * (last + 1) - first * (first - 1)),
    )
    return Claim(statement, draw.some(first <= last + draw.one(0, 1, 2)))


@law(2)
def infinite_sums(draw: Draw) -> Condition:
    rate, first, F = draw.rate(), draw.time(), draw.function(INTEGER, depth=0)
    factor = draw.number(depth=0)
    return draw.one(
        equal(series(k, first, None, factor * (1 - rate) * rate**k), factor * rate**first),
        equal(series(k, 1, None, factor * (1 - rate) ** 2 * k * rate**k), factor * rate),
        equal(
            series(k, first, None, rate**k * F(k) - rate ** (k + 1) * F(k + 1)),
            rate**first * F(first),
        ),
        equal(
            series(k, 0, None, rate**k * F(k)),
            draw.one(F(0), 0) + rate * series(k, 0, None, rate**k * F(k + 1)),
        ),
    )


@law(3)
def limits(draw: Draw) -> Condition:
    rate, F, rest = draw.rate(), draw.function(INTEGER, depth=0), draw.number(depth=0)
    return draw.one(
        equal(Limit(k, rest + rate**k * draw.one(1, rest, F(k))), rest),
        equal(Limit(k, rest * (1 - rate) * series(j, 0, k, rate**j)), rest),
        equal(
            Limit(k, series(j, 0, k, rate**j * F(j))), series(j, draw.time(), None, rate**j * F(j))
        ),
        equal(Limit(k, series(j, k, k + n, rate ** (j - k) * rest)), 0),
        equal(Limit(k, choose(draw.related(k, draw.integer()), rest, 0)), draw.one(rest, 0)),
    )


# Chains, recursions and fixed points.


def _matrix_power(step: Callable[[Term, Term], Term]) -> Table:
    return recursive(
        "M",
        (j, s, x),
        lambda M: choose(j <= 0, delta(s, x), sum_over(y, step(s, y) * M(j - 1, y, x))),
    )


@law(0.8)
def chains(draw: Draw) -> Condition:
    K, first, second = draw.kernel(), draw.integer(), draw.time()
    M, hop, start = _matrix_power(K), terms.hop, draw.one(s, s, y)
    onward = _matrix_power(draw.one(K, terms.two_hops))(second + 1, draw.one(y, y, terms.goal), s)
    two_steps = sum_over((y, s), onward * hop(s, y) * hop(y, x))
    return draw.one(
        equal(sum_over(y, M(first, start, y) * M(second, y, x)), M(first + second, start, x)),
        equal(sum_over(y, M(first, start, y) * K(y, x)), M(first + 1, start, x)),
        equal(sum_over(draw.one(s, x), M(first, s, x)), 1),
        equal(sum_over(x, two_steps), 1),
    )


@law(1)
def recursions(draw: Draw) -> Claim:
    F, rate, start = draw.function(INTEGER, depth=0), draw.rate(), draw.number(depth=0)
    edge, at, step = draw.one(0, 0, 1, m), draw.integer(), draw.one(-1, -1, 1)
    ended = draw.one(step * j >= step * edge, step * j > step * edge, equal(j, edge))
    carry = draw.one(lambda z: rate * z, lambda z: rate * z, abs)
    Z = recursive("Z", j, lambda Z: choose(ended, start, F(j) + carry(Z(j + step))))
    gathered = series(k, edge + 1, at, rate ** (at - k) * F(k))
    statement = draw.one(
        equal(Z(at), F(at) + carry(Z(at + step))),
        equal(Z(at), rate ** (at - edge) * start + gathered),
    )
    return Claim(statement, draw.some(step * at <= step * edge - draw.one(0, 1)))


@law(0.3)
def fixed_points(draw: Draw) -> Condition:
    F, K, rate = draw.function(STATE, depth=0), draw.kernel(), draw.rate()
    carry = draw.one(lambda z: z, lambda z: z, abs)

    def backup(W: Table, at: Term) -> Term:
        return F(at) + rate * carry(sum_over(x, K(at, x) * W(x)))

    W = fixed_point("W", s, lambda W: backup(W, s))
    drifting = fixed_point("W", s, lambda W: W(s) + F(s))
    return draw.one(
        equal(W(s), backup(W, draw.state())),
        equal((1 - rate) * sum_over(s, W(s)), sum_over(s, F(s))),
        equal(choose(draw.condition(), 0 * drifting(s), F(s)), 0),
    )


# Means over trajectories.


@law(1.5)
def markov_property(draw: Draw) -> Condition:
    model, acting, now, later = draw.model(), draw.policy(), draw.time(), draw.time()
    first, second = draw.reading(now), draw.one(draw.reading(later), model.reward_at(later))
    action = draw.one(None, None, a)

    def mean(
        body: Term, state: Term = s, time: Term | int = 0, action: Term | None = action
    ) -> Term:
        return model.expect(acting, body, state=state, action=action, time=time)

    F = draw.function(STATE, depth=0)
    return draw.either(
        lambda: equal(mean(first * second), mean(first) * mean(second)),
        lambda: equal(mean(first), mean(first, action=draw.one(None, b))),
        lambda: equal(mean(F(state_at(now + later)), time=now), mean(F(state_at(later)))),
        lambda: equal(
            mean(F(state_at(now + 1))),
            mean(mean(F(state_at(now + 1)), state_at(now), now, draw.one(None, action_at(now)))),
        ),
        lambda: equal(mean(abs(first)), abs(mean(first))),
        lambda: equal(mean(first * delta(state_at(now), x)), mean(first) * delta(s, x)),
        lambda: equal(mean(choose(now >= later, first, 0), time=later), mean(first)),
    )


@law(1)
def reads_before_the_start(draw: Draw) -> Condition:
    """A mean is defined if what it would read before its start is in a branch not taken."""
    start, F = draw.time(), draw.function(STATE, depth=0)
    read = F(state_at(draw.one(start - 1, draw.integer())))
    skipped = draw.one(
        choose(draw.condition(), read, 0), series(k, 1, draw.time(), terms.f(k) * read)
    )
    body = draw.one(skipped + 1, abs(skipped - 1), indicator(skipped < 1), 1 / (1 + skipped))
    return equal(mdp.expect(pi, body, state=s, time=start), draw.one(0, 0, 1))


@law(1.2)
def importance_sampling(draw: Draw) -> Condition:
    acting = draw.one(terms.cautious, terms.cautious, terms.other)
    ratio = pi(state_at(k), action_at(k)) / acting(state_at(k), action_at(k))
    now, action = draw.time(), draw.one(None, None, a)
    first = draw.one(0, 1) if draw.chance(0.3) else int(action is not None)
    weight, body = product(k, first, now + draw.one(0, -1, -1, -2), ratio), draw.reading(now)
    return equal(
        mdp.expect(acting, weight * body, state=s, action=action),
        mdp.expect(pi, body, state=s, action=action),
    )


@law(0.4)
def bellman_equations(draw: Draw) -> Condition:
    model, acting, rival = draw.model(), draw.one(pi, terms.other), draw.policy()
    if INTEGER in model.transition.sorts:
        model = finite_horizon()
        V, now = model.value(terms.varying), draw.time()
        ahead = model.lookahead(lambda z: V(now + 1, z), s, a, now)
        holds = equal(V(now, s), sum_over(a, terms.varying(now, s, a) * ahead))
        return holds | draw.related(now, HORIZON, ">", ">=")
    V, visits = model.value(rival), model.occupancy(acting)
    gain = sum_over((s, a), visits(s) * acting(s, a) * model.mean_reward(s, a))
    return draw.one(
        equal(V(s), model.backup(V, acting)(s)),
        equal(model.action_value(rival)(s, a), model.lookahead(V, draw.state(), a)),
        equal(draw.one(1 - gamma, 1) * model.objective(rival), gain),
        equal(indicator(visits(s) > 0), 1),
    )


# Gradients.


@law(2)
def derivatives(draw: Draw) -> Condition:
    moving = draw.one(terms.v, terms.v, terms.w, terms.law, terms.f)
    at = n if moving is terms.f else s
    first, second = moving(at) * draw.number(at), draw.number(at) + draw.one(0, moving(at))
    step, factors = Symbol("t"), product(k, 0, n, terms.f(k))

    def slope(term: Term) -> Term:
        return gradient(term, moving)

    relative = choose(equal(terms.f(k), 0), 0, gradient(terms.f(k), terms.f) / terms.f(k))
    return draw.either(
        lambda: equal(
            slope(first * second), slope(first) * second + draw.one(0, first) * slope(second)
        ),
        lambda: equal(slope(first / second) * second, slope(first)),
        lambda: equal(slope(log(first)) * draw.one(first, abs(first)), slope(first)),
        lambda: equal(slope(exp(first)), draw.one(exp(first), 1) * slope(first)),
        lambda: equal(slope(sum_over(s, moving(at) * second)), 0),
        lambda: equal(Derivative(step, (second + step()) ** draw.time()), draw.time() * second),
        lambda: equal(
            gradient(factors, terms.f) * second, factors * series(k, 0, n, relative) * second
        ),
    )


@law(0.4)
def policy_gradients(draw: Draw) -> Condition:
    now, baseline = draw.time(), draw.entry(draw.one(s, s, a))
    body = draw.reading(now)
    scores = series(
        k, draw.one(0, 0, 1), now - draw.one(0, 0, 1), _score(state_at(k), action_at(k))
    )
    worth = mdp.action_value(pi)(s, a) - baseline
    weighted = sum_over((s, a), mdp.occupancy(pi)(s) * gradient(pi(s, a), pi) * worth)
    return draw.one(
        *[equal(gradient(mdp.expect(pi, body), pi), mdp.expect(pi, body * scores))] * 4,
        *[equal(sum_over(a, pi(s, a) * _score(s, a) * baseline * draw.number()), 0)] * 4,
        equal(gradient(mdp.objective(pi), pi) * draw.one(1 - gamma, 1), weighted),
    )


def _score(state: Term, action: Term) -> Term:
    return gradient(log(pi(state, action)), pi)


# Hypotheses and order.


@law(8)
def weighted_hypothesis(draw: Draw) -> Claim:
    left, right = draw.number(s, depth=0), draw.one(as_term(0), draw.number(s, depth=0))
    weight = draw.one(draw.coefficient(), draw.entry(), abs(draw.entry()), draw.time())
    plain, scaled = draw.related(left, right), draw.related(weight * left, weight * right)
    if isinstance(plain, Compare) and draw.chance(0.7):
        scaled = Compare(plain.sign, weight * left, weight * right)
    return draw.one(
        Claim(scaled, [plain]),
        Claim(plain, [scaled]),
        Claim(draw.related(left / weight, right / weight), [plain]),
    )


@law(0.5)
def quantifiers(draw: Draw) -> Claim:
    F, G = draw.function(STATE, depth=0), draw.function(STATE, depth=0)
    here = draw.related(F(s), G(s), "=", "<=", "<")
    assumed = draw.one(
        here, for_all(s, here), for_some(s, here), for_all(s, here | draw.condition(s))
    )
    fold = draw.one(sum_over, max_over, lambda var, body: sum_over(var, terms.law(var) * body))
    concluded = draw.one(
        draw.related(fold(x, F(x)), fold(x, G(x)), "=", "<=", "<"),
        draw.related(F(x), G(x), "=", "<=", "<"),
        for_all(s, here),
    )
    return Claim(concluded, [assumed], steps=draw.some(here) if draw.chance(0.3) else ())


@law(5)
def connectives(draw: Draw) -> Claim:
    first, second = draw.condition(), draw.condition()
    return draw.one(
        Claim(first, [first | second]),
        Claim(first & second, [draw.one(first, ~(~first | ~second))]),
        Claim(~first, [~(first & second), *draw.some(second)]),
        Claim(first | second),
        Claim(equal(indicator(first | second), indicator(first) + indicator(second))),
        Claim(equal(indicator(second), 1), [first]),
    )


@law(5)
def narrowed_scalar(draw: Draw) -> Claim:
    z = draw.one(terms.c, terms.lam, terms.slack, gamma)
    edges = (0, 0, 1, 1, -1, terms.HALF)
    given = [draw.related(*draw.one((z, edge), (edge, z))) for edge in draw.random.sample(edges, 2)]
    factor = draw.one(z, 1 - z, z * (1 - z), z * z - 1, z - terms.HALF) * draw.one(1, draw.rate())
    statement = draw.one(draw.related(factor, 0), ~equal(factor, 0), equal(Limit(k, z**k), 0))
    return Claim(statement, given[: draw.one(1, 1, 2)])


@law(3)
def proportionality(draw: Draw) -> Condition:
    F = draw.function(STATE)
    return Proportional(draw.coefficient() * F(s), draw.one(1, draw.coefficient()) * F(s), (s,))


@law(0.6)
def bounds(draw: Draw) -> Condition:
    F, G = draw.function(STATE, depth=0), draw.function(STATE, depth=0)
    weight = draw.one(terms.law(x), terms.w(x), terms.hop(x, s), terms.hop(s, x))
    smaller, larger = draw.one(
        (F(draw.state()), max_over(x, F(x))),
        (sum_over(x, weight * F(x)), max_over(x, F(x))),
        (abs(F(s) + G(s)), abs(F(s)) + draw.one(G(s), abs(G(s)))),
        (F(s) * G(s), abs(F(s)) * draw.one(G(s), abs(G(s)))),
        (max_over(x, F(x) + G(x)), max_over(x, F(x)) + draw.one(max_over, min_over)(x, G(x))),
        (sum_over(x, F(x) * G(x)), sum_over(x, abs(F(x))) * sup_norm(x, G(x))),
    )
    return draw.related(smaller, larger, "<=", "<=", "<", "<", "=")


def _weights(draw: Draw) -> Term:
    """Over x. Some are no distribution: of another total, or of either sign."""
    law, hop = terms.law(x), terms.hop
    return draw.one(law, law, hop(s, x), hop(s, x), hop(x, s), terms.w(x), terms.u(x))


@law(0.3)
def jensen(draw: Draw) -> Condition:
    weight, F = _weights(draw), draw.function(STATE, depth=0)
    curved = draw.one(abs, exp, lambda z: z**2, lambda z: -log(z))
    if draw.chance(0.3):
        F = define("F", x, terms.hop(y, x) - draw.one(0, F(x)))
    smaller, larger = curved(sum_over(x, weight * F(x))), sum_over(x, weight * curved(F(x)))
    if draw.chance(0.3):
        smaller, larger = sum_over(y, smaller), sum_over(y, larger)
    return draw.related(smaller, larger, "<=", "<=", "<=", "<", ">=")


@law(0.3)
def cauchy_schwarz(draw: Draw) -> Condition:
    weight = draw.one(as_term(1), _weights(draw), terms.u(x))
    F, G = draw.one(terms.v(x), draw.entry(x)), draw.one(as_term(1), draw.entry(x))
    inner, first, second = (sum_over(x, weight * z) for z in (F * G, F**2, G**2))
    factor = draw.one(1, 1, -1, terms.HALF, terms.lam, terms.c, terms.u(s))
    smaller, larger = draw.one(
        (inner**2, first * second),
        (inner**2, factor * first * second),
        (draw.one(inner, abs(inner)), factor * sqrt(first) * sqrt(second)),
        (inner, factor * sqrt(first * second)),
        (2 * inner, first + factor * second),
    )
    return draw.related(smaller, larger, "<=", "<=", "<=", "<")


@law(0.4)
def divergences(draw: Draw) -> Condition:
    p, q = draw.random.sample([terms.law(x), terms.hop(s, x), terms.hop(y, x), _weights(draw)], 2)
    summand = choose(equal(p, 0), 0, p * log(p / q))
    divergence = draw.one(
        kl(x, p, q),
        sum_over(x, draw.one(p, q) * log(p / q)),
        sum_over(x, choose(~equal(q, 0), summand, 0)),
        sum_over(x, choose(equal(p * q, 0), 0, p * log(p / q))),
    )
    # Where it has no weight, a term may have a logarithm that is not taken.
    cross = sum_over(x, choose(~equal(q, 0), p * log(q), 0))
    entropy = -sum_over(x, choose(equal(p, 0), 0, p * log(p)))
    smaller, larger = draw.one(
        (0, divergence),
        (draw.one(0, p - q, q - p), p * log(p / q)),
        (entropy, draw.one(log(size(STATE)), log(size(ACTION)), -cross)),
        (sum_over(x, p - q), divergence),
    )
    return draw.related(smaller, larger, "<=", "<=", "<=", "<")


@law(0.15)
def pinsker(draw: Draw) -> Condition:
    p, q = draw.random.sample([terms.law(x), terms.hop(s, x), terms.hop(y, x), _weights(draw)], 2)
    distance = sum_over(x, abs(p - q))
    bound = draw.one(2, 1, as_term(3) / 2, as_term(7) / 5, as_term(19) / 10) * kl(x, p, q)
    return draw.related(*draw.one((distance**2, bound), (distance, sqrt(bound))), "<=", "<=", "<")


@law(0.2)
def signs_from_branches(draw: Draw) -> Condition:
    """A logarithm or a root shows the sign of its argument only where it is taken."""
    weight, F = draw.one(terms.u, terms.v)(x), draw.entry(x)
    taken, unread = draw.one(weight > 0, draw.condition(x)), 0 * draw.one(log, sqrt)(weight)
    aside = sum_over(x, draw.one(choose(taken, unread, 0), choose(~taken, 0, unread), unread))
    total, first, second = (sum_over(x, weight * z) for z in (1, F, F**2))
    return first**2 <= total * second + aside


@law(0.2)
def log_sum_exp(draw: Draw) -> Condition:
    F, heat = draw.function(STATE, depth=0), draw.one(1, terms.scale, terms.scale, terms.c, -1)
    soft = heat * log(sum_over(x, draw.one(1, 1, _weights(draw)) * exp(F(x) / heat)))
    smaller, larger = draw.one(
        (draw.one(max_over(x, F(x)), F(s), sum_over(x, _weights(draw) * F(x))), soft),
        (soft, max_over(x, F(x)) + heat * draw.one(log(size(STATE)), log(size(ACTION)), 0)),
    )
    return draw.related(smaller, larger, "<=", "<=", "<")


@law(0.15)
def induction(draw: Draw) -> Claim:
    f, rate, start = terms.f, draw.one(1, draw.rate()), draw.one(0, 0, 1, m)
    step = for_all(
        k, draw.related(*draw.one((f(k + 1), rate * f(k)), (f(k), rate * f(k + 1))), ">=", "=")
    )
    base = draw.related(f(start), 0, ">=", ">", "=")
    return Claim(draw.related(f(draw.integer()), 0, ">=", ">", "="), [step, *draw.some(base)])


@law(0.05)
def comparison_principle(draw: Draw) -> Claim:
    K, rate, v = draw.kernel(), draw.rate(), terms.v
    above = v(s) >= draw.one(0, terms.w(s), terms.u(s)) + rate * sum_over(x, K(s, x) * v(x))
    return Claim(
        draw.related(v(s), 0, ">=", ">=", ">"), [draw.one(above, *[for_all(s, above)] * 3)]
    )


@law(0.02)
def optimality(draw: Draw) -> Condition:
    best, v, u, acting = mdp.optimal_value(), terms.v, terms.u, draw.one(pi, None)
    moved = define("D", s, mdp.backup(v, acting)(s) - mdp.backup(u, acting)(s))
    return draw.one(
        equal(best(s), mdp.backup(best, acting)(s)),
        draw.related(best(s), mdp.value(draw.one(pi, mdp.optimal_policy()))(s), ">=", ">", "="),
        draw.related(abs(moved(s)), draw.rate() * sup_norm(s, v(s) - u(s)), "<=", "<"),
    )
