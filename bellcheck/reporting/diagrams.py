"""An instance as a state diagram. This is the geometry; a template draws it.

Points are complex numbers. States stand on a circle, and one arrow joins each ordered pair that
some action connects, with a line of its label for each such action.
"""

from __future__ import annotations

import cmath
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from operator import itemgetter
from typing import TypeAlias

from bellcheck.refuter.results import Filling, Instance
from bellcheck.reporting.layout import short_equation
from bellcheck.reporting.names import symbol_text

# Past these, the grids beside the diagram are easier to read.
MOST_STATES = 5
MOST_LABEL_LINES = 18

RADIUS = 20
LINE_HEIGHT = 17
_CHARACTER_WIDTH = 7.2
_SPREADS = (1, 1.3, 1.7, 2.2)
_COST_OF_SPREAD = 12  # In points of arrows that labels cover.
_TRANSITIONS = (("state", "action", "state"), ("state", "state"))
_ARGUMENTS = ("state", "action", "state")

Bezier: TypeAlias = tuple[complex, complex, complex, complex]
# By state and next state: the label, and whether no policy goes that way.
Moves: TypeAlias = dict[tuple[int, int], tuple[tuple[str, ...], bool]]


@dataclass(frozen=True)
class Arrow:
    """It is `unused` if no policy of the instance takes any of its actions."""

    curve: Bezier
    head: tuple[complex, complex, complex]
    label: tuple[str, ...]
    label_centre: complex
    unused: bool

    @cached_property
    def half_size(self) -> complex:
        return _half_size(self.label)


@dataclass(frozen=True)
class Diagram:
    caption: str
    states: tuple[complex, ...]
    arrows: tuple[Arrow, ...]
    corner: complex
    size: complex


def draw(instance: Instance) -> list[Diagram]:
    """One diagram for each transition table that is small enough."""
    if not 1 <= instance.sizes.get("state", 0) <= MOST_STATES:
        return []
    laws = [
        table
        for table in instance.tables
        if table.role == "transition" and _untimed(table) in _TRANSITIONS
    ]
    if not laws and instance.sizes["state"] == 1:
        laws = [Filling("", ("state", "state"), [["1"]])]  # One state has only one way to go.
    return [diagram for law in laws if (diagram := _diagram(instance, law))]


def width(line: str) -> float:
    """The page sets a line of a label at just this width, whatever its font."""
    return _CHARACTER_WIDTH * sum(not unicodedata.combining(character) for character in line)


def _untimed(table: Filling) -> tuple[str, ...]:
    return tuple(table.sorts[table.sorts[:1] == ("integer",) :])


def _entry(table: Filling, time: int, state: int, action: int, after: int) -> str:
    values = table.values
    if table.sorts[:1] == ("integer",):
        position, period = time - table.first, len(values) - table.repeat_from
        if position >= len(values):
            position = table.repeat_from + (position - table.repeat_from) % period
        values = values[position]
    states = iter((state, after))
    for sort in _untimed(table):
        values = values[action if sort == "action" else next(states)]
    return str(values)


def _diagram(instance: Instance, law: Filling) -> Diagram | None:
    shown = [
        table
        for role in ("policy", "reward")
        for table in instance.tables
        if table.role == role and _untimed(table) == _ARGUMENTS[: len(_untimed(table))]
    ]
    timed = [table for table in (law, *shown) if table.sorts[:1] == ("integer",)]
    time = max((table.first for table in timed), default=0)
    count, actions = instance.sizes["state"], instance.sizes.get("action", 1)
    arrows: Moves = {}
    for state, after in product(range(count), repeat=2):
        moves = [
            _move(law, shown, actions, time, state, action, after)
            for action in range(actions)
            if _entry(law, time, state, action, after) != "0"
        ]
        if moves:
            label = tuple(text for text, _ in moves if text)
            unused = not any(taken for _, taken in moves)
            arrows[state, after] = label, unused
    lines = [line for label, _ in arrows.values() for line in label]
    if len(lines) > MOST_LABEL_LINES or not (placed := _placed(count, arrows)):
        return None
    caption = f"Transitions {symbol_text(law.name)}".strip()
    if any(len(table.values) > 1 for table in timed):
        caption += f" at time {time}"
    if any(unused for _, unused in arrows.values()):
        caption += "; no policy takes a dashed arrow"
    if any("≈" in line for line in lines):
        caption += "; the tables have the exact values"
    return Diagram(caption, *placed, *_bounds(*placed))


def _move(
    law: Filling, shown: Sequence[Filling], actions: int, time: int, *move: int
) -> tuple[str, bool]:
    """The label of (state, action, next state), and whether some policy takes the action."""
    action = move[1]
    chance = _entry(law, time, *move)
    facts = [] if chance == "1" else [short_equation(symbol_text(law.name), chance)]
    taken = []
    for table in shown:
        value = _entry(table, time, *move)
        if table.role == "policy":
            if table.result == "action":
                value = "1" if value == str(action) else "0"
            taken.append(value != "0")
        if table.role == "reward" or (actions > 1 and value != "0"):
            facts.append(short_equation(symbol_text(table.name), value))
    name = [f"action {action}"] if actions > 1 else []
    return ", ".join([*name, *facts]), any(taken) or not taken


def _on_circle(count: int) -> tuple[complex, ...]:
    radius = (0, 75, 125, 170, 200)[count - 1]
    return tuple(-1j * cmath.rect(radius, 2 * cmath.pi * i / count) for i in range(count))


def _unit(vector: complex) -> complex:
    return vector / abs(vector)


def _half_size(label: Sequence[str]) -> complex:
    return complex(max(map(width, label), default=0), len(label) * LINE_HEIGHT) / 2


def _curve(start: complex, end: complex) -> tuple[Bezier, complex]:
    """The curve, and the direction in which it bulges."""
    if start == end:
        away = _unit(start) if start else -1j
        left, right = away * cmath.rect(1, -0.55), away * cmath.rect(1, 0.55)
        return (
            start + RADIUS * left,
            start + 75 * left,
            end + 75 * right,
            end + RADIUS * right,
        ), away
    away = _unit(end - start) * -1j
    one, two = (start + (end - start) * share + 22 * away for share in (1 / 3, 2 / 3))
    return (start + RADIUS * _unit(one - start), one, two, end + RADIUS * _unit(two - end)), away


def _along(curve: Bezier, t: float) -> complex:
    weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3)
    return sum(weight * corner for weight, corner in zip(weights, curve, strict=True))


def _arrows(start: complex, end: complex, label: tuple[str, ...], unused: bool) -> list[Arrow]:
    """One arrow with its label in each of the spots that it may take, the best first."""
    curve, away = _curve(start, end)
    tip, back = curve[3], _unit(curve[2] - curve[3])
    head = (tip, tip + back * (10 + 4j), tip + back * (10 - 4j))
    half = _half_size(label)
    # The label touches its arrow with a side if that is level or upright, and else with a corner.
    across, down = (max(-1, min(1, 3 * part)) for part in (away.real, away.imag))
    beside = complex(across * half.real, down * half.imag) + 4 * away
    if start == end:
        above_or_below = (1j if away.imag > 0.1 else -1j) * (half.imag + RADIUS)
        spots = [_along(curve, 0.5) + shift for shift in (beside, above_or_below)]
    else:
        shares = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)
        spots = [_along(curve, t) + shift for t in shares for shift in (beside, 0)]
    return [Arrow(curve, head, label, spot, unused) for spot in spots]


def _placed(count: int, moves: Moves) -> tuple[tuple[complex, ...], tuple[Arrow, ...]] | None:
    """States and arrows, on a circle so wide that no label covers another or a state."""
    found = []
    for spread in _SPREADS:
        states = tuple(spread * state for state in _on_circle(count))
        choices = [_arrows(states[i], states[j], *move) for (i, j), move in moves.items()]
        arrows = [each[0] for each in choices]
        lines = [[_along(arrow.curve, t / 20) for t in range(21)] for arrow in arrows]
        for index in [*range(len(arrows))] * 2:
            others = arrows[:index] + arrows[index + 1 :]
            points = [point for at, line in enumerate(lines) if at != index for point in line]
            arrows[index] = min(choices[index], key=partial(_clutter, states, others, points))
        if not any(_overlaps(states, arrows[:at], arrow) for at, arrow in enumerate(arrows)):
            covered = sum(
                _covers(arrow, point, 0)
                for at, arrow in enumerate(arrows)
                for line in lines[:at] + lines[at + 1 :]
                for point in line
            )
            found.append((covered + _COST_OF_SPREAD * spread, states, tuple(arrows)))
            if covered <= _COST_OF_SPREAD / 4:
                break
    return min(found, key=itemgetter(0))[1:] if found else None


def _covers(arrow: Arrow, point: complex, margin: complex) -> bool:
    gap, reach = point - arrow.label_centre, arrow.half_size + margin
    return bool(arrow.label) and abs(gap.real) < reach.real and abs(gap.imag) < reach.imag


def _overlaps(states: Sequence[complex], others: Sequence[Arrow], arrow: Arrow) -> int:
    labels = (_covers(arrow, o.label_centre, o.half_size + 8 + 3j) for o in others if o.label)
    return sum(labels) + sum(_covers(arrow, state, (RADIUS + 2) * (1 + 1j)) for state in states)


def _clutter(
    states: Sequence[complex], others: Sequence[Arrow], lines: Sequence[complex], arrow: Arrow
) -> tuple[int, int]:
    """A label may cover another arrow's line, but only if it has to."""
    return _overlaps(states, others, arrow), sum(_covers(arrow, at, 4 + 4j) for at in lines)


def _bounds(states: Sequence[complex], arrows: Sequence[Arrow]) -> tuple[complex, complex]:
    def extremes() -> Iterator[complex]:
        for sign in (1, -1):
            yield from (state + sign * complex(RADIUS, RADIUS) for state in states)
            yield from (arrow.label_centre + sign * arrow.half_size for arrow in arrows)
        yield from (_along(arrow.curve, t) for arrow in arrows for t in (0.3, 0.5, 0.7))

    xs, ys = [p.real for p in extremes()], [p.imag for p in extremes()]
    corner = complex(min(xs) - 10, min(ys) - 10)
    return corner, complex(max(xs) + 10, max(ys) + 10) - corner
