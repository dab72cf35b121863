"""Batches that every search shares, so that the steps of one derivation share their subterms."""

from __future__ import annotations

from functools import cached_property, lru_cache

from bellcheck.refuter.arithmetic import APPROXIMATE, EXACT, FLOATS, Arithmetic
from bellcheck.refuter.evaluator import machine
from bellcheck.refuter.families import Population, draw, frame_of
from bellcheck.refuter.machine import Machine


class Batch:
    """A population, and a machine for it in each arithmetic."""

    def __init__(self, population: Population) -> None:
        self.population = population

    @cached_property
    def _machines(self) -> dict[Arithmetic, Machine]:
        kinds = (FLOATS, EXACT, APPROXIMATE)
        return {kind: machine(self.population.world(kind), kind) for kind in kinds}

    def on(self, arithmetic: Arithmetic) -> Machine:
        return self._machines[arithmetic]


@lru_cache(maxsize=24)
def shared(states: int, actions: int, count: int, seed: int, family: str) -> Batch:
    return Batch(draw(frame_of(states, actions, count), seed, family))
