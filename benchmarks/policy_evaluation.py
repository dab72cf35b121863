"""Exact policy evaluation at 100 states, against other exact solvers, in CPU time.

bellcheck starts from the model and the policy, and returns fractions. Each rival is handed the
linear system ready-made in its own types, and only its solve is timed. All answers must be equal.
Needs stormpy, from the `bench` dependency group.
"""

import argparse
import time
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import stormpy
import sympy
from sympy.external.gmpy import GROUND_TYPES
from sympy.polys.matrices import DomainMatrix
from tables import Figure, report

from bellcheck import numerics
from bellcheck.numerics.linear import to_flint
from bellcheck.numerics.rationals import identity

Solver = Callable[[], Any]


def storm(moves: Any, reward: Any) -> Solver:
    """Storm's expected reward until a sink, which each step enters with chance 1 − γ."""
    number, sink = stormpy.Rational, len(reward)
    matrix = stormpy.datastructures.SparseMatrixBuilder[number]()
    for state, row in enumerate([*moves, [0] * sink]):
        for after, chance in enumerate([*row, 1 - sum(row)]):
            if chance:
                matrix.add_next_value(state, after, number(str(chance)))
    labels = stormpy.models.StateLabeling(sink + 1)
    for label, state in ("init", 0), ("end", sink):
        labels.add_label(label)
        labels.add_label_to_state(label, state)
    paid = stormpy.models.SparseRewardModel[number]([number(str(x)) for x in (*reward, 0)])
    parts = stormpy.models.SparseModelComponents[number](matrix.build(), labels, {"r": paid})
    model, goal = stormpy.models.SparseDtmc[number](parts), stormpy.parse_property('R=? [F "end"]')
    return lambda: list(map(stormpy.model_checking(model, goal).get_value, range(sink)))


def cpu_time(solver: Solver) -> tuple[float, Any]:
    started = time.process_time()
    answer = solver()
    return time.process_time() - started, answer


def figures(states: int = 100) -> list[Figure]:
    mdp = numerics.random_mdp(states, 4, seed=0, discount="9/10")
    policy = numerics.random_policy(mdp, seed=0)
    moves = numerics.policy_chain(mdp, policy).transition * mdp.discount
    system, reward = identity(mdp.states) - moves, numerics.policy_reward(mdp, policy)
    flint_system, flint_reward = to_flint(system), to_flint(reward)
    symbolic = sympy.Matrix(system), sympy.Matrix(reward)
    domain = [DomainMatrix.from_Matrix(x).convert_to(sympy.QQ).to_dense() for x in symbolic]
    if GROUND_TYPES != "flint":
        raise SystemExit(f"SymPy runs on {GROUND_TYPES}: set SYMPY_GROUND_TYPES=flint")

    # Each solver, how often it runs, the target ratio, and whether we are to be the faster by it.
    solvers: dict[str, tuple[Solver, int, float, bool]] = {
        "bellcheck": (lambda: numerics.values(mdp, policy), 15, 1, False),
        "stormpy's exact engine": (storm(moves, reward), 1, 100, True),
        "SymPy's `LUsolve`": (lambda: symbolic[0].LUsolve(symbolic[1]), 1, 1000, True),
        "a bare FLINT solve": (lambda: flint_system.solve(flint_reward).entries(), 15, 1.5, False),
        "SymPy's `DomainMatrix`": (
            lambda: domain[0].lu_solve(domain[1]).to_list_flat(),
            15,
            1.5,
            False,
        ),
    }
    truth, best = list(numerics.values(mdp, policy)), dict.fromkeys(solvers, float("inf"))
    # Solvers take turns, so that a change in the machine's load falls on all of them.
    for turn in range(max(runs for _, runs, *_ in solvers.values())):
        for name, (solver, runs, *_) in solvers.items():
            if turn < runs:
                seconds, answer = cpu_time(solver)
                best[name] = min(best[name], seconds)
                if [Fraction(str(x)) for x in answer] != truth:
                    raise SystemExit(f"{name} gives another answer")

    ours = best.pop("bellcheck")
    found = []
    for name, theirs in best.items():
        _, _, target, faster = solvers[name]
        what = f"Exact policy evaluation at {states} states: "
        what += f"speed against {name}" if faster else f"time against {name}"
        measured = f"{ours * 1000:,.1f} ms against {theirs * 1000:,.1f} ms"
        ratio = theirs / ours if faster else ours / theirs
        found.append(Figure(what, measured, ratio, target, least=faster))
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--states", type=int, default=100)
    raise SystemExit(report(figures(parser.parse_args().states)))
