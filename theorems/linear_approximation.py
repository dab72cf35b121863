"""Values that are linear in features φ, with errors weighted by a law ξ over the states."""

from bellcheck.language import (
    INTEGER,
    PARAMETER,
    STATE,
    UNIT,
    Claim,
    Condition,
    Table,
    Term,
    choose,
    define,
    distribution,
    equal,
    for_all,
    recursive,
    scalar,
    series,
    sum_over,
    table,
    variables,
)
from bellcheck.language.terms import Value
from bellcheck.library import Theorem
from bellcheck.theorems.notation import (
    H,
    K,
    M,
    S,
    V,
    a,
    d,
    gamma,
    k,
    mean,
    mu,
    pi,
    r,
    s,
    t,
    v,
    witness,
    x,
)

TOPIC = "linear-approximation"

i, column = variables("i j", PARAMETER)
phi, w = table(r"\phi", STATE, PARAMETER), table("w", PARAMETER)
xi = distribution(r"\xi", STATE)
ON_POLICY = [for_all(x, equal(sum_over(s, xi(s) * K(s, x)), xi(x)))]


def _linear(weights: Table) -> Table:
    return define(f"v[{weights.name}]", s, sum_over(column, phi(s, column) * weights(column)))


def _squared(body: Term, law: Table = xi) -> Term:
    return sum_over(s, law(s) * body**2)


def _next(values: Table) -> Term:
    return sum_over(x, K(s, x) * values(x))


def _roughness(values: Table, law: Table = xi) -> Term:
    return sum_over((s, x), law(s) * K(s, x) * abs(values(s) - values(x)) ** 2)


def _spread(values: Table) -> Term:
    return sum_over((s, x), xi(s) * K(s, x) * abs(values(x) - _next(values)) ** 2)


def _drift(values: Table, law: Table = xi) -> Term:
    return sum_over(s, law(s) * values(s) * (values(s) - gamma * _next(values)))


def _correlation(error: Term) -> Term:
    return sum_over(s, xi(s) * phi(s, i) * error)


fitted, rival = _linear(w), _linear(table("w'", PARAMETER))
ahead = phi(s, column) - gamma * sum_over(x, K(s, x) * phi(x, column))
matrix = define("A", (i, column), _correlation(ahead))
target = define("b", i, _correlation(mean(pi, r(s, a))))
SOLVED = [for_all(i, equal(sum_over(column, matrix(i, column) * w(column)), target(i)))]
curvature = sum_over((i, column), w(i) * matrix(i, column) * w(column))
td_error = M.reward_at(0) + gamma * fitted(S(1)) - fitted(s)
mean_update = sum_over(s, xi(s) * M.expect(pi, td_error * phi(s, i), state=s))
bellman_error = M.backup(fitted, pi)(s) - fitted(s)
orthogonal = for_all(i, equal(_correlation(v(s) - fitted(s)), 0))
pythagoras = equal(
    _squared(v(s) - rival(s)), _squared(v(s) - fitted(s)) + _squared(fitted(s) - rival(s))
)
off = define("e", s, fitted(s) - V(s))
lstd_error, rival_error = _squared(off(s)), _squared(rival(s) - V(s))
leftover = _squared(abs(rival(s) - fitted(s) + gamma * _next(off)))
sampled_square = M.expect(pi, td_error**2, state=s)

# One feature and no reward: a mean step of TD(0) multiplies the weight by 1 + α growth.
growth = -_drift(table(r"\phi", STATE))

# One run: any features x and rewards R along it.
alpha, lam = scalar(r"\alpha", UNIT), scalar(r"\lambda", UNIT)
seen, paid = table("x", INTEGER, PARAMETER), table("R", INTEGER)


def _dot(vectors: Table, when: Term, step: Term) -> Term:
    return sum_over(column, vectors(when, column) * seen(step, column))


def _true_online(overlap: Value) -> Condition:
    """With `overlap` α the trace is Dutch; with 0 it accumulates."""

    def traced(z: Table) -> Term:
        kept = z(t - 1, i) - overlap * _dot(z, t - 1, t) * seen(t, i)
        return choose(t < 0, 0, gamma * lam * kept + seen(t, i))

    def error(f: Table, step: Term) -> Term:
        return paid(step) + gamma * _dot(f, step, step + 1) - _dot(f, step - 1, step)

    def backward(f: Table) -> Term:
        moved = _dot(f, t - 1, t - 1) - _dot(f, t - 2, t - 1)
        change = error(f, t - 1) * trace(t - 1, i) - moved * seen(t - 1, i)
        return choose(t <= 0, w(i), f(t - 1, i) + alpha * change)

    def forward(f: Table) -> Term:
        errors = series(k, t - 1, H - 1, (gamma * lam) ** (k - t + 1) * error(online, k))
        miss = _dot(online, t - 2, t - 1) + errors - _dot(f, t - 1, t - 1)
        return choose(t <= 0, w(i), f(t - 1, i) + alpha * miss * seen(t - 1, i))

    trace = recursive("z", (t, i), traced)
    online = recursive(r"\theta", (t, i), backward)
    return equal(online(H, i), recursive(r"\theta'", (t, i), forward)(H, i))


THEOREMS = [
    Theorem(
        "chain-does-not-expand-the-stationary-norm",
        TOPIC,
        "Under its stationary law, a step of the chain makes no table longer. Under another law "
        "it can.",
        Claim(
            _squared(_next(v)) <= _squared(v(s)),
            ON_POLICY,
            steps=[equal(_squared(v(s)) - _squared(_next(v)), _spread(v))],
        ),
        [_squared(_next(v)) <= _squared(v(s))],
    ),
    Theorem(
        "projection-obeys-pythagoras",
        TOPIC,
        "If a fit's error is orthogonal to the features, any other fit's squared error is larger "
        "by their squared distance. So that fit is the projection.",
        Claim(pythagoras, [orthogonal]),
        [pythagoras],
    ),
    Theorem(
        "linear-td-mean-update",
        TOPIC,
        "With states drawn from ξ, the mean update of linear TD(0) is b − A w. A need not be "
        "symmetric, so this need not be a gradient.",
        equal(mean_update, target(i) - sum_over(column, matrix(i, column) * w(column))),
        [equal(mean_update, target(i) - sum_over(column, matrix(column, i) * w(column)))],
    ),
    Theorem(
        "lstd-is-the-projected-fixed-point",
        TOPIC,
        "LSTD solves A w = b. There the Bellman error is orthogonal to every feature, so "
        "projecting the backup gives the same values again. They are not the projection of V.",
        Claim(equal(_correlation(bellman_error), 0), SOLVED),
        [Claim(equal(_correlation(V(s) - fitted(s)), 0), SOLVED)],
    ),
    Theorem(
        "lstd-error-bound",
        TOPIC,
        "On-policy, the fixed point's squared error is at most 1/(1−γ²) times that of any "
        "weights at all.",
        Claim(
            (1 - gamma**2) * lstd_error <= rival_error,
            ON_POLICY + SOLVED,
            steps=[
                equal(sum_over(s, xi(s) * (rival(s) - fitted(s)) * bellman_error), 0),
                equal(lstd_error - _squared(_next(off)), _spread(off)),
                equal(
                    rival_error - (1 - gamma**2) * lstd_error, leftover + gamma**2 * _spread(off)
                ),
            ],
        ),
        [Claim((1 - gamma**2) * lstd_error <= rival_error, SOLVED)],
    ),
    Theorem(
        "td-splits-into-norm-and-dirichlet-form",
        TOPIC,
        "On-policy, the form of I − γP is a mix of the squared norm and the mean squared change "
        "along a transition. This is why TD behaves much like a descent.",
        Claim(
            equal(_drift(v), (1 - gamma) * _squared(v(s)) + gamma * _roughness(v) / 2), ON_POLICY
        ),
        [Claim(equal(_drift(v), (1 - gamma) * _squared(v(s)) + gamma * _roughness(v)), ON_POLICY)],
    ),
    Theorem(
        "td-matrix-is-positive-definite-on-policy",
        TOPIC,
        "wᵀA w is at least 1 − γ times the squared norm of the values. So it is positive for "
        "independent features, and small mean steps of TD(0) are stable.",
        Claim(
            curvature >= (1 - gamma) * _squared(fitted(s)),
            ON_POLICY,
            steps=[
                equal(curvature, (1 - gamma) * _squared(fitted(s)) + gamma * _roughness(fitted) / 2)
            ],
        ),
        [curvature >= 0],
    ),
    Theorem(
        "off-policy-td-can-diverge",
        TOPIC,
        "With one feature and no reward, a mean step of TD(0) multiplies the weight by 1 + α "
        "times this number. Off-policy it can be positive, and then every step size diverges.",
        witness(growth > 0),
        [growth <= 0],
    ),
    Theorem(
        "emphatic-weighting-is-stable",
        TOPIC,
        "Weighted by the discounted occupancy from any law μ, the form of I − γP is a sum of "
        "squares. Emphatic TD reweights off-policy updates in this way.",
        equal(
            2 * _drift(v, d),
            (1 - gamma) * (_squared(v(s), d) + _squared(v(s), mu)) + gamma * _roughness(v, d),
        ),
        [equal(2 * _drift(v, d), 2 * (1 - gamma) * _squared(v(s), d) + gamma * _roughness(v, d))],
    ),
    Theorem(
        "squared-td-error-includes-a-variance",
        TOPIC,
        "The mean squared TD error is the squared Bellman error plus the target's variance. So "
        "descending the Bellman error needs two independent next states.",
        equal(
            sampled_square,
            bellman_error**2 + M.expect(pi, (td_error - bellman_error) ** 2, state=s),
        ),
        [equal(sampled_square, bellman_error**2)],
    ),
    Theorem(
        "true-online-td-is-the-forward-view",
        TOPIC,
        "With a Dutch trace, H online updates give exactly the weights of a pass over the "
        "λ-returns cut at H, at any step size. An accumulating trace does not.",
        _true_online(alpha),
        [_true_online(0)],
    ),
]
