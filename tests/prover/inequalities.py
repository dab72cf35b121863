"""The classical inequalities as people state them, and false claims that lie next to them."""

from bellcheck.language import (
    ACTION,
    INTEGER,
    NONNEGATIVE,
    POSITIVE,
    STATE,
    Claim,
    choose,
    discounted,
    distribution,
    equal,
    exp,
    for_all,
    kl,
    l1_norm,
    log,
    max_over,
    policy,
    scalar,
    series,
    size,
    sqrt,
    sum_over,
    sup_norm,
    table,
    variables,
)

s, x = variables("s x", STATE)
a, _ = variables("a b", ACTION)
k, n = variables("k n", INTEGER)
p, q, o = (distribution(name, STATE) for name in "pqo")
hop = distribution("B", STATE, STATE)
f, g, score = table("f", STATE), table("g", STATE), table("Q", STATE, ACTION)
w, z = table("w", STATE, within=NONNEGATIVE), table("z", STATE, within=POSITIVE)
y, joint = table("y", STATE, within=POSITIVE), table("J", STATE, STATE)
first, second = table("u", INTEGER), table("v", INTEGER)
c, e, tau = scalar("c"), scalar("e"), scalar(r"\tau", POSITIVE)
pi, other, model = policy(), policy(r"\pi'"), discounted()
d, d_other = model.occupancy(pi), model.occupancy(other)


def total(body):
    return sum_over(x, body)


def mean(body, law=p):
    return total(law(x) * body)


def until_n(body):
    return series(k, 0, n, body)


def soft(body):
    return tau * log(total(exp(body / tau)))


def apart(left, right):
    return l1_norm(x, left(x) - right(x))


def pushed(law):
    return lambda at: sum_over(s, law(s) * hop(s, at))


divergence = kl(x, p(x), q(x))
entropy = -total(choose(equal(p(x), 0), 0, p(x) * log(p(x))))
by_state = kl(a, pi(s, a), other(s, a))
inner, f_squared, g_squared = total(f(x) * g(x)), total(f(x) ** 2), total(g(x) ** 2)

TRUE = {
    "triangle": abs(total(f(x))) <= l1_norm(x, f(x)),
    "triangle in ℓ₁": apart(p, o) <= apart(p, q) + apart(q, o),
    "a kernel does not expand ℓ₁": apart(pushed(p), pushed(q)) <= apart(p, q),
    "Jensen, abs": abs(mean(f(x))) <= mean(abs(f(x))),
    "Jensen, abs, under a mean": sum_over(s, p(s) * abs(total(hop(s, x) * f(x))))
    <= sum_over(s, p(s) * total(hop(s, x) * abs(f(x)))),
    "Jensen, max": max_over(a, mean(score(x, a))) <= mean(max_over(a, score(x, a))),
    "Jensen, square": mean(f(x)) ** 2 <= mean(f(x) ** 2),
    "Jensen, square of a difference": mean(f(x) - g(x)) ** 2 <= mean((f(x) - g(x)) ** 2),
    "Jensen, square, occupancy": mean(f(x), d) ** 2 <= mean(f(x) ** 2, d),
    "Jensen, square, under a mean": sum_over(s, p(s) * total(hop(s, x) * f(x)) ** 2)
    <= mean(f(x) ** 2, pushed(p)),
    "Jensen, root": mean(abs(f(x))) <= sqrt(mean(f(x) ** 2)),
    "Jensen, exp": exp(mean(f(x))) <= mean(exp(f(x))),
    "Jensen, exp of a difference": exp(mean(f(x) - g(x))) <= mean(exp(f(x) - g(x))),
    "Jensen, log": mean(log(z(x))) <= log(mean(z(x))),
    "Jensen, log, wherever defined": mean(log(f(x))) <= log(mean(f(x))),
    "Jensen, log-mean-exp": mean(f(x)) <= log(mean(exp(f(x)))),
    "two squares": 2 * c * e * f(s) * g(s) <= f(s) ** 2 + (c * e * g(s)) ** 2,
    "two sums of squares": total((f(x) + g(x)) ** 2) <= 2 * f_squared + 2 * g_squared,
    "Cauchy–Schwarz": inner**2 <= f_squared * g_squared,
    "Cauchy–Schwarz, weighted": mean(f(x) * g(x), w) ** 2
    <= mean(f(x) ** 2, w) * mean(g(x) ** 2, w),
    "Cauchy–Schwarz, roots": inner <= sqrt(f_squared) * sqrt(g_squared),
    "Cauchy–Schwarz, size and roots": abs(inner) <= sqrt(f_squared * g_squared),
    "Cauchy–Schwarz, over time": until_n(first(k) * second(k)) ** 2
    <= until_n(first(k) ** 2) * until_n(second(k) ** 2),
    "ℓ₁ against ℓ₂": l1_norm(x, f(x)) ** 2 <= size(STATE) * f_squared,
    "Hölder": abs(inner) <= l1_norm(x, f(x)) * sup_norm(x, g(x)),
    "tangent of log": z(s) / y(s) - 1 >= log(z(s) / y(s)),
    "tangent of log, wherever defined": log(f(s)) <= f(s) - 1,
    "tangent of x log x": z(s) * log(z(s) / y(s)) >= z(s) - y(s),
    "tangent of exp": exp(f(s) - g(s)) >= 1 + f(s) - g(s),
    "Gibbs": divergence >= 0,
    "Gibbs, unguarded": mean(log(q(x))) <= mean(log(p(x))),
    "Gibbs, both ways": divergence + kl(x, q(x), p(x)) >= 0,
    "Gibbs, in each state": sum_over(s, d(s) * by_state) >= 0,
    "Gibbs, occupancies": kl(x, d(x), d_other(x)) >= 0,
    "Gibbs, tilted": kl(x, p(x) * exp(f(x)) / mean(exp(f(x))), p(x)) >= 0,
    "log-sum": total(z(x) * log(z(x) / y(x))) >= total(z(x)) * log(total(z(x)) / total(y(x))),
    "entropy is nonnegative": entropy >= 0,
    "entropy is at most uniform": entropy <= log(size(STATE)),
    "Pinsker": apart(p, q) ** 2 <= 2 * divergence,
    "Pinsker, root": apart(p, q) / 2 <= sqrt(divergence / 2),
    "Pinsker, in one state": l1_norm(a, pi(s, a) - other(s, a)) ** 2 <= 2 * by_state,
    "log-sum-exp above the maximum": max_over(x, f(x)) <= soft(f(x)),
    "log-sum-exp near the maximum": soft(f(x)) <= max_over(x, f(x)) + tau * log(size(STATE)),
    "log-sum-exp does not expand": abs(soft(f(x)) - soft(g(x))) <= sup_norm(x, f(x) - g(x)),
    "log-sum-exp, variational": mean(f(x)) + tau * entropy <= soft(f(x)),
    "Donsker–Varadhan": mean(f(x)) - divergence <= log(mean(exp(f(x)), q)),
    "weights that a hypothesis signs": Claim(
        mean(f(x), g) ** 2 <= total(g(x)) * mean(f(x) ** 2, g),
        [for_all(x, g(x) >= 0)],
    ),
}

_where_both = total(choose(equal(p(x) * q(x), 0), 0, p(x) * log(p(x) / q(x))))
_where_q = total(choose(equal(q(x), 0), 0, choose(equal(p(x), 0), 0, p(x) * log(p(x) / q(x)))))

FALSE = {
    "Jensen, backwards": mean(f(x)) ** 2 >= mean(f(x) ** 2),
    "Jensen, strict": exp(mean(f(x))) < mean(exp(f(x))),
    "Jensen, weights of any total": mean(f(x), w) ** 2 <= mean(f(x) ** 2, w),
    "Jensen, log, backwards": mean(log(z(x))) >= log(mean(z(x))),
    "Cauchy–Schwarz, signed weights": mean(f(x), g) ** 2 <= total(g(x)) * mean(f(x) ** 2, g),
    "a negative multiple of a root": inner <= c * sqrt(f_squared) * sqrt(g_squared) / abs(c),
    "triangle, signed weights": l1_norm(s, total(g(x) * joint(s, x)))
    <= sum_over(s, mean(abs(joint(s, x)), g)),
    "a transposed kernel": l1_norm(s, total(hop(s, x) * f(x))) <= l1_norm(x, f(x)),
    "Gibbs, strict": divergence > 0,
    "Gibbs, any total": kl(x, p(x), w(x)) >= 0,
    "Gibbs, on the common support": _where_both >= 0,
    "Gibbs, on the support of q": _where_q >= 0,
    "Pinsker, too sharp": 101 * apart(p, q) ** 2 <= 200 * divergence,
    "log-sum-exp below the maximum": max_over(x, f(x)) >= soft(f(x)),
}

TRUE, FALSE = (
    {name: each if isinstance(each, Claim) else Claim(each) for name, each in claims.items()}
    for claims in (TRUE, FALSE)
)
