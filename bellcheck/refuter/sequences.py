"""When a term settles into a recurrence as an integer grows, on one world."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from math import lcm

import numpy as np

from bellcheck.language.terms import INTEGER, Node, Var
from bellcheck.language.traversal import free, on_trajectory, walk
from bellcheck.refuter.growth import PERIODIC, Growth, Irregular, breaks
from bellcheck.refuter.limits import LONGEST_SERIES, PastLimit
from bellcheck.refuter.machine import Env, Machine
from bellcheck.refuter.worlds import unknowns


@dataclass(frozen=True)
class Outlook:
    """After `settled` terms the sequence has at most this order, which is its period if any."""

    settled: int
    order: int
    periodic: bool


@lru_cache(maxsize=4096)
def _has_clocked_process(node: Node) -> bool:
    tables = (getattr(each, name, None) for each in walk(node) for name in ("policy", "transition"))
    return any(table is not None and INTEGER in table.sorts for table in tables)


def outlook(m: Machine, node: Node, var: Var, env: Env) -> Outlook | None:
    """How `node` goes on from the value that `env` gives `var`; None if nothing is known."""
    if var not in free(node):
        return Outlook(0, 1, True)
    m.spend(3)
    sequences = [symbol for symbol in unknowns(node) if INTEGER in symbol.takes]
    if any(symbol in env for symbol in sequences):
        return None  # A recursion's own unknown need not be periodic.
    windows = [m.world.window_of(symbol) for symbol in sequences]
    lead = max((window.repeat_from + abs(window.first) for window in windows), default=0)
    try:
        forms = [form for form in breaks(node) if any(var in free(a) for a, _ in form.parts)]
        settled, backwards = 0, False
        for form in forms:
            slope = form.coefficient(var)
            here, doubt = form.constant, 0
            for atom, coefficient in form.parts:
                if isinstance(atom, Var) and atom in env:
                    here += coefficient * env[atom]
                elif var in free(atom) or isinstance(atom, Var) or on_trajectory(atom):
                    return None
                else:
                    values = np.abs(m.floats(m.value(atom, env)).data)
                    doubt += abs(coefficient) * int(np.nanmax(values, initial=0))
            backwards |= slope < 0 and form * -1 not in forms
            settled = max(settled, lead + doubt + 1 - here * (1 if slope > 0 else -1))
        if _has_clocked_process(node):
            settled += lead
        period = lcm(*(lcm(w.period, w.length) if backwards else w.period for w in windows))
        growth = Growth(m.world.size, period)
        order = m.remember(("order", node, var, period), growth.of, node, {var: 1})
    except Irregular:
        return None
    if settled > LONGEST_SERIES:
        raise PastLimit("the terms of one sum")
    return Outlook(settled, order or period, order == PERIODIC)
