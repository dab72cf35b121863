"""Batches that every search shares, so that the steps of one derivation share their subterms."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from bellcheck.refuter.arithmetic import Arithmetic
from bellcheck.refuter.evaluator import machine
from bellcheck.refuter.families import OnDemand, Population, draw, frame_of
from bellcheck.refuter.machine import Machine

# Each table also counts for so many entries, which bounds their number.
_ENTRIES_KEPT, _OVERHEAD = 600_000, 1500


class Batch:
    """A population, and a machine for it in each arithmetic."""

    def __init__(self, population: Population) -> None:
        self.population = population
        self._machines = OnDemand[Arithmetic, Machine](lambda a: machine(population.world(a), a))

    def on(self, arithmetic: Arithmetic) -> Machine:
        return self._machines[arithmetic]


@lru_cache(maxsize=24)
def _kept(states: int, actions: int, count: int, seed: int, family: str) -> list[Batch]:
    return []


def shared(states: int, actions: int, count: int, seed: int, family: str) -> Batch:
    """It is drawn afresh, and the same, once the tables of earlier claims have piled up in it."""
    kept = _kept(states, actions, count, seed, family)
    if not kept or is_large([table.size for table in kept[0].population.genes.values()]):
        kept[:] = [Batch(draw(frame_of(states, actions, count), seed, family))]
    return kept[0]


def is_large(sizes: Sequence[int]) -> bool:
    """Whether tables with these numbers of entries are too much to keep between claims."""
    return sum(sizes) + _OVERHEAD * len(sizes) > _ENTRIES_KEPT
