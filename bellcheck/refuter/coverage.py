"""The range of sizes, integers and discounts over the instances that a claim was tested on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from bellcheck.language.terms import Var
from bellcheck.refuter.assessing import Problem
from bellcheck.refuter.machine import Machine
from bellcheck.refuter.tensors import Array
from bellcheck.refuter.worlds import finite_sorts

N = TypeVar("N", int, float)


@dataclass
class Coverage:
    sizes: dict[str, int] = field(default_factory=dict)
    integers: dict[str, tuple[int, int]] = field(default_factory=dict)
    discounts: dict[str, tuple[float, float]] = field(default_factory=dict)

    def add(self, problem: Problem, m: Machine, env: Mapping[Var, int], met: Array) -> None:
        """Take in the machine's instances that `met` marks."""
        if not np.count_nonzero(met):
            return
        for sort in finite_sorts(problem.whole):
            self.sizes[sort.name] = max(self.sizes.get(sort.name, 0), m.world.size(sort))
        for var, value in env.items():
            _stretch(self.integers, var.name, value, value)
        for symbol in problem.discounts:
            table = m.arithmetic.to_float(m.world.tables[symbol])
            seen = table if table.shape[-1] == 1 else table[..., met]
            _stretch(self.discounts, symbol.name, float(seen.min()), float(seen.max()))


def _stretch(ranges: dict[str, tuple[N, N]], name: str, low: N, high: N) -> None:
    least, greatest = ranges.get(name, (low, high))
    ranges[name] = min(least, low), max(greatest, high)
