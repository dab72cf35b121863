"""Single instances: drawing one, evaluating on one, and checking many for a benchmark."""

from __future__ import annotations

import random
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from flint import arb, fmpq

from bellcheck.language.claims import Claim
from bellcheck.language.terms import Condition, Term
from bellcheck.language.traversal import free_vars
from bellcheck.refuter import scalars
from bellcheck.refuter.arithmetic import EXACT, FLOATS
from bellcheck.refuter.assessing import Problem, assess
from bellcheck.refuter.evaluator import machine
from bellcheck.refuter.families import MIXED, draw, frame_of
from bellcheck.refuter.instances import Point, to_instance, to_point
from bellcheck.refuter.limits import DEFAULT
from bellcheck.refuter.results import Instance
from bellcheck.refuter.sides import entry
from bellcheck.refuter.worlds import World

_CHUNK = 2048


def random_instance(
    node: Term | Condition,
    sizes: Mapping[str, int] | None = None,
    *,
    seed: int = 0,
    family: str = "dense",
) -> Instance:
    """Values for all that is free in `node`. Sorts left out have 3 states and 2 actions."""
    world = draw(frame_of(3, 2, 1, World(sizes or {}, {})), seed, family).world(EXACT)
    values = {
        var: random.Random(f"{seed} {var.name}").randrange(
            world.size(var.over) if var.over.finite else 5
        )
        for var in free_vars(node)
    }
    return to_instance(node, Point(world, values))


def evaluate(node: Term | Condition, instance: Instance) -> Fraction | int | bool | arb | None:
    """A rational, a position in a finite sort, a truth value or an enclosure; None if undefined.

    Enclosures that overlap count as equal, and `ForAll` over the integers tries the first few.
    """
    point = to_point(node, instance)
    m = machine(point.world, EXACT, certify=True)
    with m.running():
        value = entry(m, node, point.values)
    if isinstance(node, Condition):
        return None if value != value else bool(value > 0.5)
    if node.sort.finite:
        return None if value < 0 else int(value)
    if isinstance(value, fmpq):
        return Fraction(int(value.p), int(value.q))
    return None if scalars.is_undefined(value) else arb(value)


def count_failures(
    claim: Claim, sizes: Mapping[str, int], count: int, *, exact: bool = False, seed: int = 0
) -> tuple[int, int]:
    """Draw `count` fresh instances and check each: how many met the hypotheses, and failed."""
    problem, arithmetic = Problem(claim), EXACT if exact else FLOATS
    frame, options = (
        frame_of(3, 2, 1, World(sizes, {})),
        problem.assignments(DEFAULT.largest_integer),
    )
    met = failed = 0
    chunk = _CHUNK // 16 if exact else _CHUNK
    for at, start in enumerate(range(0, count if options else 0, chunk)):
        population = draw(replace(frame, count=min(chunk, count - start)), seed + start, MIXED)
        m = machine(population.world(arithmetic), arithmetic)
        seen = assess(m, problem, options[at % len(options)])
        met, failed = met + int(seen.met.sum()), failed + int(seen.failed.sum())
    return met, failed
