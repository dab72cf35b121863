"""Robust MDPs, where nature picks among models m, and zero-sum games against an opponent."""

from bellcheck.language import (
    ACTION,
    MDP,
    STATE,
    Claim,
    Sort,
    Table,
    Term,
    Var,
    define,
    distribution,
    equal,
    fixed_point,
    for_all,
    max_over,
    min_over,
    sum_over,
    table,
)
from bellcheck.library import Theorem
from bellcheck.theorems.notation import M, a, distance, gamma, mean, mu, pi, r, s, u, v, witness, x

TOPIC = "adversaries"

MODEL, REPLY, MIX = Sort("model"), Sort("reply"), Sort("mix")
m, o, z = Var("m", MODEL), Var("o", REPLY), Var("z", MIX)
models = distribution("P", MODEL, STATE, ACTION, STATE)


def _robust_q(values: Table) -> Term:
    return r(s, a) + gamma * min_over(m, sum_over(x, models(m, s, a, x) * values(x)))


def _robust(values: Table) -> Table:
    return define(f"T[{values.name}]", s, max_over(a, _robust_q(values)))


guaranteed = fixed_point("W", s, lambda f: mean(pi, _robust_q(f)))
picks = distribution(r"\kappa", STATE, ACTION, MODEL)
faced = M.with_transition(
    define(r"\hat P", (s, a, x), sum_over(m, picks(s, a, m) * models(m, s, a, x)))
)
RAISED = [for_all(s, u(s) <= v(s))]

moves, pays = distribution("P", STATE, ACTION, REPLY, STATE), table("r", STATE, ACTION, REPLY)
opponent, mixes = distribution(r"\nu", STATE, REPLY), distribution(r"\sigma", STATE, MIX, ACTION)


def _stage(values: Table) -> Term:
    return pays(s, a, o) + gamma * sum_over(x, moves(s, a, o, x) * values(x))


def _shapley(values: Table) -> Table:
    secured = min_over(o, sum_over(a, mixes(s, z, a) * _stage(values)))
    return define(f"T[{values.name}]", s, max_over(z, secured))


against = MDP(
    define(r"\hat P", (s, a, x), sum_over(o, opponent(s, o) * moves(s, a, o, x))),
    define(r"\hat r", (s, a), sum_over(o, opponent(s, o) * pays(s, a, o))),
    mu,
    mark=r"\hat",
)
played = against.value(pi)
floor = max_over(a, min_over(o, pays(s, a, o)))
ceiling = min_over(o, max_over(a, pays(s, a, o)))
secures = min_over(o, mean(pi, pays(s, a, o)))
concedes = max_over(a, sum_over(o, opponent(s, o) * pays(s, a, o)))

THEOREMS = [
    Theorem(
        "robust-operator-is-monotone",
        TOPIC,
        "A table that is larger in every state has a larger backup against the worst model, which "
        "nature picks anew for each state and action.",
        Claim(_robust(u)(s) <= _robust(v)(s), RAISED, steps=[_robust_q(u) <= _robust_q(v)]),
        [Claim(_robust(u)(s) <= _robust(v)(s), [u(s) <= v(s)])],
    ),
    Theorem(
        "robust-operator-contracts",
        TOPIC,
        "The robust backup shrinks distances by γ, so robust value iteration converges.",
        Claim(
            distance(_robust(v), _robust(u)) <= gamma * distance(v, u),
            steps=[abs(_robust_q(v) - _robust_q(u)) <= gamma * distance(v, u)],
        ),
        [distance(_robust(v), _robust(u)) <= gamma**2 * distance(v, u)],
    ),
    Theorem(
        "robust-value-is-guaranteed",
        TOPIC,
        "A policy earns at least its robust value W, however nature mixes the models in each "
        "state and action.",
        Claim(
            faced.value(pi)(s) >= guaranteed(s),
            steps=[faced.backup(guaranteed, pi)(s) >= guaranteed(s)],
        ),
        [equal(faced.value(pi)(s), guaranteed(s))],
    ),
    Theorem(
        "weak-minimax-inequality",
        TOPIC,
        "What any mixed strategy secures is at most what any mixed strategy of the opponent "
        "concedes. Their gap measures the distance from equilibrium.",
        Claim(
            secures <= concedes,
            steps=[secures <= mean(pi, sum_over(o, opponent(s, o) * pays(s, a, o)))],
        ),
        [secures <= floor],
    ),
    Theorem(
        "games-can-need-randomness",
        TOPIC,
        "With single actions only, it can matter who moves first. So a game's backup must "
        "maximise over mixed strategies.",
        witness(floor < ceiling),
        [equal(floor, ceiling)],
    ),
    Theorem(
        "zero-sum-bellman-equation",
        TOPIC,
        "Against a fixed opponent a game is an MDP, and its value meets Bellman's equation over "
        "both players' actions. It is the worst reply's only if the opponent plays that.",
        equal(played(s), mean(pi, sum_over(o, opponent(s, o) * _stage(played)))),
        [equal(played(s), min_over(o, mean(pi, _stage(played))))],
    ),
    Theorem(
        "zero-sum-operator-contracts",
        TOPIC,
        "The max-min backup over any finite list σ of mixed strategies shrinks distances by γ. "
        "A list with the best strategies for both tables gives Shapley's operator.",
        Claim(
            distance(_shapley(v), _shapley(u)) <= gamma * distance(v, u),
            steps=[
                abs(sum_over(a, mixes(s, z, a) * (_stage(v) - _stage(u)))) <= gamma * distance(v, u)
            ],
        ),
        [distance(_shapley(v), _shapley(u)) <= gamma**2 * distance(v, u)],
    ),
]
