"""Batches that every search shares, so that the steps of one derivation share their subterms."""

from __future__ import annotations

from functools import lru_cache

from bellcheck.refuter.arithmetic import Arithmetic
from bellcheck.refuter.evaluator import machine
from bellcheck.refuter.families import OnDemand, Population, draw, frame_of
from bellcheck.refuter.machine import Machine


class Batch:
    """A population, and a machine for it in each arithmetic."""

    def __init__(self, population: Population) -> None:
        self.population = population
        self._machines = OnDemand[Arithmetic, Machine](lambda a: machine(population.world(a), a))

    def on(self, arithmetic: Arithmetic) -> Machine:
        return self._machines[arithmetic]


@lru_cache(maxsize=24)
def shared(states: int, actions: int, count: int, seed: int, family: str) -> Batch:
    return Batch(draw(frame_of(states, actions, count), seed, family))
