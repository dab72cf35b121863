"""Bandits: arms a with mean rewards m, pulled in any order A₀, A₁, and so on."""

from bellcheck.language import (
    ACTION,
    INTEGER,
    NONNEGATIVE,
    OPEN_UNIT,
    PARAMETER,
    POSITIVE,
    UNIT,
    Claim,
    Condition,
    Symbol,
    Table,
    Term,
    argmax,
    define,
    delta,
    distribution,
    equal,
    exp,
    for_all,
    inverse,
    log,
    max_over,
    minimum,
    scalar,
    series,
    size,
    sqrt,
    sum_over,
    table,
    variables,
)
from bellcheck.language.terms import Derivative, Value
from bellcheck.library import Theorem
from bellcheck.theorems.notation import A, a, b, k, n, t

TOPIC = "bandits"

m, estimate = table("m", ACTION), table(r"\hat m", INTEGER, ACTION)
bonus = table("b", INTEGER, ACTION, within=NONNEGATIVE)
best = max_over(a, m(a))
gap = define(r"\Delta", a, best - m(a))
pulls = define("N", (n, a), series(k, 0, n - 1, delta(A(k), a)))
regret = n * best - series(t, 0, n - 1, m(A(t)))

step, baseline, theta = Symbol(r"\alpha"), scalar("c"), table(r"\theta", ACTION)


def _softmax(name: str, scores: Term) -> Table:
    return define(name, a, exp(scores) / sum_over(a, exp(scores)))


softmax = _softmax(r"\pi", theta(a))
nudged = _softmax(r"\pi_\alpha", theta(a) + step() * delta(a, b))
slope = Derivative(step, sum_over(a, nudged(a) * m(a)))

ACCURATE = [for_all((t, a), abs(estimate(t, a) - m(a)) <= bonus(t, a))]
hopeful = define("a^+", t, argmax(a, estimate(t, a) + bonus(t, a)))
trusting = define("a^+", t, argmax(a, estimate(t, a)))


def _bounded_by_bonuses(chosen: Table) -> Condition:
    return series(t, 0, n - 1, gap(chosen(t))) <= 2 * series(t, 0, n - 1, bonus(t, chosen(t)))


widths = series(t, 0, n - 1, 1 / sqrt(pulls(t + 1, A(t))))

i, column = variables("i j", PARAMETER)
seen = table("x", INTEGER, PARAMETER)
gram = delta(i, column) + series(k, 0, t - 1, seen(k, i) * seen(k, column))
leverage = sum_over(
    (i, column), seen(t, i) * inverse("G_t^{-1}", i, column, gram)(i, column) * seen(t, column)
)
energy = series(t, 0, n - 1, sum_over(i, seen(t, i) ** 2))
potential = 2 * size(PARAMETER) * log(1 + energy / size(PARAMETER))

eta, loss = scalar(r"\eta", POSITIVE), table(r"\ell", INTEGER, ACTION, within=UNIT)
total = define("L", (n, a), series(k, 0, n - 1, loss(k, a)))
hedge = define("p", (t, a), exp(-eta * total(t, a)) / sum_over(a, exp(-eta * total(t, a))))
hedge_regret = series(t, 0, n - 1, sum_over(a, hedge(t, a) * loss(t, a))) - total(n, b)

p, cost = distribution("p", ACTION, positive=True), table(r"\ell", ACTION)
so_far = table("L", ACTION)
current = _softmax("p", -eta * so_far(a))
shrinkage = sum_over(a, exp(-eta * (so_far(a) + cost(a)))) / sum_over(a, exp(-eta * so_far(a)))
# The estimate of arm a's loss, after arm a' was pulled.
weighted = define(r"\hat\ell", (b, a), delta(a, b) * cost(b) / p(b))
second_moment = sum_over((b, a), p(b) * p(a) * weighted(b, a) ** 2)

epsilon, risk = scalar(r"\epsilon", OPEN_UNIT), scalar(r"\delta", OPEN_UNIT)
misses, samples = table("f", ACTION, within=UNIT), scalar("N", POSITIVE)
hoeffding = for_all(a, misses(a) <= 2 * exp(-2 * samples * epsilon**2))


def _enough(events: Value) -> Claim:
    needed = samples >= log(2 * events / risk) / (2 * epsilon**2)
    return Claim(sum_over(a, misses(a)) <= risk, [hoeffding, needed])


THEOREMS = [
    Theorem(
        "regret-decomposition",
        TOPIC,
        "Regret is the sum over arms of the gap times the number of pulls. So it is enough to "
        "bound the pulls of each poor arm.",
        equal(regret, sum_over(a, gap(a) * pulls(n, a))),
        [equal(regret, sum_over(a, gap(a) * pulls(n + 1, a)))],
    ),
    Theorem(
        "gradient-bandit",
        TOPIC,
        "The gradient bandit's update of each preference has the mean reward's derivative as its "
        "mean, with any baseline. The arms not pulled must move too.",
        equal(slope, sum_over(a, softmax(a) * (m(a) - baseline) * (delta(a, b) - softmax(b)))),
        [equal(slope, softmax(b) * (m(b) - baseline) * (1 - softmax(b)))],
    ),
    Theorem(
        "optimism-bounds-regret-by-the-bonuses",
        TOPIC,
        "While every estimate is within its bonus, pulling the highest upper bound loses at most "
        "twice the bonuses of the arms pulled. Pulling the highest estimate can lose more.",
        Claim(
            _bounded_by_bonuses(hopeful),
            ACCURATE,
            steps=[gap(hopeful(t)) <= 2 * bonus(t, hopeful(t))],
        ),
        [Claim(_bounded_by_bonuses(trusting), ACCURATE)],
    ),
    Theorem(
        "pigeonhole-sum",
        TOPIC,
        "Bonuses of 1/√N add up to at most 2√(|A| n), in whatever order the arms are pulled.",
        widths <= 2 * sqrt(size(ACTION) * n),
        [widths <= sqrt(size(ACTION) * n)],
    ),
    Theorem(
        "elliptical-potential",
        TOPIC,
        "For linear bandits: the squared widths of any vectors, each under the Gram matrix of "
        "those before it and cut at 1, grow only as a logarithm.",
        series(t, 0, n - 1, minimum(1, leverage)) <= potential,
        [series(t, 0, n - 1, leverage) <= potential],
    ),
    Theorem(
        "exponential-weights-potential",
        TOPIC,
        "After total losses L, a round multiplies the total weight by the mean of exp(−ηℓ) under "
        "the current weights. The regret bound takes logarithms and sums.",
        equal(shrinkage, sum_over(a, current(a) * exp(-eta * cost(a)))),
        [equal(shrinkage, exp(-eta * sum_over(a, current(a) * cost(a))))],
    ),
    Theorem(
        "exponential-weights-regret",
        TOPIC,
        "Against any losses in [0, 1], exponential weights trail the best arm by at most "
        "log |A|/η + ηn/8.",
        hedge_regret <= log(size(ACTION)) / eta + eta * n / 8,
        [hedge_regret <= log(size(ACTION)) / eta],
    ),
    Theorem(
        "importance-weighted-loss-is-unbiased",
        TOPIC,
        "Dividing the one loss seen by its arm's chance estimates every arm's loss without bias. "
        "Exp3 feeds this to exponential weights.",
        equal(sum_over(b, p(b) * weighted(b, a)), cost(a)),
        [equal(sum_over(b, p(b) * delta(a, b) * cost(b)), cost(a))],
    ),
    Theorem(
        "importance-weighted-loss-second-moment",
        TOPIC,
        "Averaged over the arms by the same chances, the estimate's second moment is free of "
        "them. This is where Exp3's factor |A| comes from.",
        equal(second_moment, sum_over(a, cost(a) ** 2)),
        [equal(second_moment, sum_over(a, p(a) * cost(a) ** 2))],
    ),
    Theorem(
        "sample-size-from-hoeffding",
        TOPIC,
        "Let f be the chance that an arm's mean of N samples is off by ε, and take Hoeffding's "
        "bound on it as given. This N makes those chances add up to at most δ.",
        _enough(size(ACTION)),
        [_enough(1)],
    ),
]
