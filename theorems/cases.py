"""The finite models on which computations and simulations run."""

from collections.abc import Iterator
from fractions import Fraction

from bellcheck import numerics
from bellcheck.experiments import Case
from bellcheck.numerics.rationals import Array

RUNS = 100
_FAMILIES = ("dense", "sparse", "deterministic", "tied", "chain")
_REWARDS = ("sa", "sas", "random", "s")


def random_cases(count: int = 20, *, episodic: bool = False, n: int = 0) -> Iterator[Case]:
    """Seeded models of every family and form of reward, smallest first, each with a policy."""
    for seed in range(count):
        mdp = numerics.random_mdp(
            2 + 3 * seed // count,
            2 + seed % 2 * (seed >= count // 2),
            seed=seed,
            family=_FAMILIES[seed % len(_FAMILIES)],
            rewards=_REWARDS[seed % len(_REWARDS)],
            episodic=episodic,
        )
        yield Case(mdp, numerics.random_policy(mdp, seed=seed), n)


def detour() -> numerics.MDP:
    """Two states and an end. The quick exit pays most at once, but the long way pays more."""
    half, quarter = Fraction(1, 2), Fraction(1, 4)
    transition = [
        [[0, 0, 1], [quarter, 1 - quarter, 0]],
        [[half, 0, half], [0, quarter, 1 - quarter]],
        [[0, 0, 1], [0, 0, 1]],
    ]
    return numerics.MDP(transition, [[half, 0], [0, 1], [0, 0]], Fraction(9, 10), terminal=[2])


def uniform_values(mdp: numerics.MDP) -> Array:
    return numerics.values(mdp, numerics.uniform_policy(mdp))


def uniform_action_values(mdp: numerics.MDP) -> Array:
    return numerics.action_values(mdp, numerics.uniform_policy(mdp))


def optimal_action_values(mdp: numerics.MDP) -> Array:
    return numerics.solve(mdp).action_values
