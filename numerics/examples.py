"""Small models from textbooks and lectures."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

import numpy as np

from .chains import MarkovChain
from .models import MDP, check_size
from .pomdp import POMDP
from .rationals import ONE, Array, ModelError, Scalar, count, in_unit_interval, zeros

HALF = Fraction(1, 2)
_MOVES = ((-1, 0), (1, 0), (0, 1), (0, -1))  # North, south, east, west.


def _deterministic(
    states: int, actions: int, move: Callable[[int, int], tuple[int, int]]
) -> tuple[Array, Array]:
    check_size(states, actions, states)
    transition, reward = zeros(states, actions, states), zeros(states, actions)
    for state, action in np.ndindex(states, actions):
        after, reward[state, action] = move(state, action)
        transition[state, action, after] = ONE
    return transition, reward


def _neighbour(side: int, state: int, action: int) -> int:
    row, column = np.clip(np.add(divmod(state, side), _MOVES[action]), 0, side - 1)
    return int(row * side + column)


def gridworld() -> MDP:
    """Sutton and Barto's Figure 3.2: a 5×5 grid, numbered by rows, with two jumps."""
    jumps = {1: (21, 10), 3: (13, 5)}

    def move(state: int, action: int) -> tuple[int, int]:
        after = _neighbour(5, state, action)
        return jumps.get(state, (after, -(after == state)))

    return MDP(*_deterministic(25, 4, move), Fraction(9, 10))


def corner_gridworld() -> MDP:
    """Sutton and Barto's Figure 4.1: a 4×4 grid with two terminal corners, at −1 a step."""
    return MDP(*_deterministic(16, 4, lambda s, a: (_neighbour(4, s, a), -1)), 1, terminal=[0, 15])


def random_walk(length: int = 5) -> MDP:
    """States 1..length lie between two exits. The right one pays 1."""
    states = count(length, "the length") + 2
    check_size(states, states)
    transition = (np.eye(states, k=1) + np.eye(states, k=-1))[:, None] / 2
    reward = np.broadcast_to(np.arange(states) == states - 1, transition.shape).astype(int)
    return MDP(transition, reward, 1, start=states // 2, terminal=[0, states - 1])


def two_states(discount: Scalar = "0.95") -> MDP:
    """Puterman's example. State 0 has two actions, and state 1 has one."""
    transition = [[[HALF, HALF], [0, 1]], [[0, 1], [0, 1]]]
    return MDP(transition, [[5, 10], [-1, 0]], discount, available=[[1, 1], [1, 0]])


def forest(discount: Scalar = "0.9", fire: Scalar = "0.1") -> MDP:
    """pymdptoolbox's forest of three ages. Action 0 waits, and action 1 cuts."""
    p, cut = in_unit_interval(fire, "the chance of fire"), [1, 0, 0]
    transition = [[[p, 1 - p, 0], cut], [[p, 0, 1 - p], cut], [[p, 0, 1 - p], cut]]
    return MDP(transition, [[0, 0], [0, 1], [4, 2]], discount)


def combination_lock(
    length: int, actions: int = 2, combination: Sequence[int] | None = None
) -> MDP:
    """Only `length` right actions in a row pay 1. State `length` is open; the next is jammed."""
    code = [t % count(actions, "actions") for t in range(count(length, "the length"))]
    code = code if combination is None else list(combination)
    if len(code) != length or not set(code) <= set(range(actions)):
        raise ModelError(f"the combination must be {length} actions from 0 to {actions - 1}")

    def move(state: int, action: int) -> tuple[int, int]:
        if state < length and action == code[state]:
            return state + 1, int(state + 1 == length)
        return length + 1, 0

    return MDP(*_deterministic(length + 2, actions, move), 1, 0, [length, length + 1])


def cliff() -> MDP:
    """One decision: action 0 keeps to the road for +1, and action 1 falls off it for −1."""
    return MDP(*_deterministic(2, 2, lambda _, a: (1, 1 - 2 * a)), 1, 0, [1])


def cliff_policy(theta: Scalar) -> list[list[Fraction]]:
    """Fall with probability θ."""
    fall = in_unit_interval(theta, "theta")
    return [[1 - fall, fall]] * 2


def loop(stay: Scalar = HALF, discount: Scalar = 1) -> MDP:
    """One state that pays 1 a step and is left by chance. Every-visit estimates are biased here."""
    p = in_unit_interval(stay, "the chance of staying")
    return MDP([[[p, 1 - p]], [[0, 1]]], [1, 0], discount, 0, [1])


def corridor(rewards: Iterable[Scalar], discount: Scalar = 1) -> MDP:
    """One step for each reward, in order, with no choice."""
    paid = [*rewards, 0]
    return MDP(np.eye(len(paid), k=1)[:, None], paid, discount, 0, [len(paid) - 1])


def cycle(length: int = 2) -> MarkovChain:
    """A periodic chain, whose law never settles."""
    return MarkovChain(np.roll(np.eye(count(length, "the length")), 1, axis=1))


def aliased_cycle() -> POMDP:
    """Three states in a cycle that look like 0, 0, 1: the last observation is not enough."""
    return POMDP(MDP(cycle(3).transition[:, None], [0, 0, 1], HALF), [[1, 0], [1, 0], [0, 1]])
