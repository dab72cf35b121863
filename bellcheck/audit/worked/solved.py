"""What V(A), Q*(A, go) or V_2(A) is in an example's model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

from bellcheck import notation
from bellcheck.audit.worked import linear
from bellcheck.audit.worked.linear import Grid
from bellcheck.audit.worked.model import UNNAMED, Model
from bellcheck.audit.worked.quantities import is_named, label_of, parts_of
from bellcheck.audit.worked.rounding import NIL, NotArithmetic, Rounded
from bellcheck.latex.syntax import Name, Node, Numeral
from bellcheck.latex.trees import scripts_of, unwrapped
from bellcheck.notation import Concept, letters, mainly

_MOST_SWEEPS = 20


@dataclass
class Solution:
    """`stated` gives the value that the text has for a table at a state, if it has one."""

    model: Model
    stated: Callable[[Name, str], Rounded | None]
    used: bool = False
    chooses: bool = False  # It took a maximum.
    unmarked: bool = False  # It took for exact what is not marked so.
    follows: bool = False  # It took the stated policy.
    _values: dict[bool, Callable[[str], Rounded]] = field(default_factory=dict)

    def value(self, node: Node) -> Grid | None:
        name, call = parts_of(node) or (None, None)
        if name is None or not mainly(name, *notation.TABLES) or name.accent or name.primes:
            return None
        slots = () if call is None else call.items
        if call is not None and (call.given or call.params or not is_named(name, call)):
            return None
        if (optimal := self._is_optimal(name)) is None:
            return None
        labels, after = [label_of(each) for each in slots], self.after(name, optimal=optimal)
        if mainly(name, Concept.ACTION_VALUE) and len(labels) == 2:
            numbers = [self.model.backup(labels[0], labels[1], after)]
        elif mainly(name, Concept.VALUE) and len(labels) < 2:
            states = labels or list(self.model.moves)
            self.model.guessed |= not labels and not states[0].startswith(UNNAMED)
            numbers = [self._of_state(name, state, after, optimal) for state in states]
        else:
            return None
        self.used, self.chooses = self.used or bool(numbers), self.chooses or optimal
        self.follows |= not optimal
        return [linear.of(number)[0] for number in numbers] or None

    def _is_optimal(self, name: Name) -> bool | None:
        marks = [each for each in scripts_of(name) if _sweep(each) is None]
        if len(marks) > 1 or not all(letters.STAR.has(m) or m == letters.PI for m in marks):
            return None
        # Without a mark it may be an estimate, and an iterate may be swept in place.
        self.unmarked |= len(marks) < len(scripts_of(name)) or not marks
        return marks[0] != letters.PI if marks else not self.model.has_a_policy

    def after(self, name: Name, *, optimal: bool) -> Callable[[str], Rounded]:
        """The values of the next state: the exact ones, or those of the sweep before."""
        sweeps = sweeps_of(name)
        if sweeps is None:
            if optimal not in self._values:
                self._values[optimal] = self.model.values(optimal=optimal)
            return self._values[optimal]
        if not 0 < sweeps <= _MOST_SWEEPS:
            raise NotArithmetic

        @cache
        def iterate(count: int, state: str) -> Rounded:
            stated = self.stated(_at_sweep(name, count), state)
            if stated is not None or not count or state not in self.model.moves:
                return stated or NIL
            return self._swept(state, lambda later: iterate(count - 1, later), optimal)

        return lambda state: iterate(sweeps - 1, state)

    def _swept(self, state: str, after: Callable[[str], Rounded], optimal: bool) -> Rounded:
        if state not in self.model.moves:
            raise NotArithmetic
        chances = self.model.greedy(state, after) if optimal else self.model.followed(state)
        return self.model.mean(state, chances, after)

    def _of_state(
        self, name: Name, state: str, after: Callable[[str], Rounded], optimal: bool
    ) -> Rounded:
        return after(state) if sweeps_of(name) is None else self._swept(state, after, optimal)


def _sweep(script: Node) -> int | None:
    script = unwrapped(script)
    return int(script.text) if isinstance(script, Numeral) and script.text.isdigit() else None


def sweeps_of(name: Name) -> int | None:
    return next((count for each in scripts_of(name) if (count := _sweep(each)) is not None), None)


def _at_sweep(name: Name, count: int) -> Name:
    def counted(scripts: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(each if _sweep(each) is None else Numeral(str(count)) for each in scripts)

    return replace(name, text="V", sub=counted(name.sub), sup=counted(name.sup))
