"""The limit of a sequence of floats, where it visibly has one. It never decides a refutation."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from bellcheck.refuter.machine import Machine
from bellcheck.refuter.tensors import Tensor, combine, where

_FIRST, _DOUBLINGS = 12, 5
_SETTLED = 1e-9
_ENOUGH = 0.6
_EXTRAPOLATED = 1e-8


def _close(left: Tensor, right: Tensor, tolerance: float) -> Tensor:
    return combine(lambda a, b: np.abs(a - b) <= tolerance * (1 + np.abs(a)), left, right)


def settled_value(m: Machine, term: Callable[[int], Tensor], start: int) -> Tensor:
    """Undefined where the terms neither settle nor follow a power series in 1/n."""
    result, row, visited = m.undefined(), list[Tensor](), 0
    for doubling in range(_DOUBLINGS + 1):
        at = (_FIRST + start) * 2**doubling
        # In order, so that a recursion finds its earlier values in the cache.
        for step in range(visited, at, 8):
            term(step)
        visited = at
        earlier, row = row, [term(at)]
        for level, previous in enumerate(earlier, 1):
            row.append(row[-1] + (row[-1] - previous) * m.constant(Fraction(1, 2**level - 1)))
        if not earlier:
            continue
        stays = combine(
            np.logical_and,
            _close(row[0], earlier[0], _SETTLED),
            _close(row[0], term(at + 1), _SETTLED),
        )
        smooth = combine(
            np.logical_and,
            _close(row[-1], row[-2], _EXTRAPOLATED),
            _close(row[0], term(at + 1), 1e-3),
        )
        result = where(stays, row[0], where(smooth, row[-1], m.undefined()))
        # The slowest instances would cost several times all the others, so they are given up.
        if (
            stays.data.sum()
            >= _ENOUGH * np.broadcast_to(np.isfinite(row[0].data), stays.data.shape).sum()
        ):
            break
    return result
