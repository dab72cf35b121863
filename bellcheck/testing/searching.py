"""Search for a case on which a function is wrong, shrink it, and raise `Mismatch`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, TypedDict

from bellcheck.numerics.rationals import count
from bellcheck.testing.cases import Case, save_case
from bellcheck.testing.comparing import Function, Mismatch, check_case
from bellcheck.testing.shapes import Shape
from bellcheck.testing.shrinking import shrink

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

# So many of the structured cases, the smallest, are run again with integer rewards.
_INTEGER_CASES = 8


class Options(TypedDict, total=False):
    over: SearchStrategy[Any]  # What to draw from, in place of the default cases.
    # Of the arrays that the function gets: float64 or float32. If it is left out they are float64,
    # rewards also come as integers, and all but solvers may round as float32 does.
    dtype: Any
    tolerance: float  # Absolute, on top of rounding: 1e-3 for solvers, and otherwise 0.
    examples: int
    seed: int
    save_to: str | Path  # Where to save a failing case.


@dataclass
class Search:
    function: Function
    options: Options
    known: type = Options  # The options that the check takes.
    # A search ends on its smallest failure, so the last is the one to keep.
    failure: Mismatch | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        names = self.known.__annotations__
        for name in sorted(self.options.keys() - names.keys()):
            raise TypeError(f"no option {name!r}: choose from {', '.join(names)}")

    @property
    def seed(self) -> int:
        return self.options.get("seed", 0)

    @property
    def dtype(self) -> Any:
        return self.options.get("dtype")

    def fails(self, case: Case) -> bool:
        tolerance = self.options.get("tolerance")
        try:
            check_case(self.function, case, dtype=self.dtype, tolerance=tolerance)
        except Mismatch as mismatch:
            self.failure = mismatch
            return True
        return False

    def run(
        self,
        stages: Sequence[SearchStrategy[Case]],
        fixed: Iterable[Case],
        shape: Shape | None = None,
        *,
        more: Callable[[], None] | None = None,
        by_hypothesis: bool = False,
    ) -> None:
        """Random cases; then, without `over`, the `fixed` ones, any `more`, and integer rewards.

        With `by_hypothesis` Hypothesis shrinks what it draws, as it must to stay within `over`.
        """
        __tracebackhide__ = True
        from hypothesis.errors import Flaky

        by_hypothesis |= "over" in self.options
        try:
            found = self._draw(stages, by_hypothesis)
        except Flaky:
            if self.failure is None:
                raise
            self.failure.add_note("The function does not always give the same result on this case.")
        else:
            if found and not by_hypothesis:
                shrink(found, self.fails, shape)
        self._raise()
        if "over" in self.options:
            return
        cases = list(fixed)
        self.run_fixed(cases, shape)
        if more:
            more()
        if "dtype" not in self.options:
            whole = (case for case in cases[:_INTEGER_CASES] if case.pays_integers)
            self.run_fixed((replace(case, integer_rewards=True) for case in whole), shape)

    def run_fixed(self, cases: Iterable[Case], shape: Shape | None, *notes: str) -> None:
        __tracebackhide__ = True
        if found := next(filter(self.fails, cases), None):
            shrink(found, self.fails, shape)
        self._raise(*notes)

    def _draw(self, stages: Sequence[SearchStrategy[Case]], shrunk: bool) -> Case | None:
        """The last stage gets the whole budget, and each one before it a tenth."""
        from hypothesis import Phase, find, settings
        from hypothesis.errors import NoSuchExample

        examples = count(self.options.get("examples", 200), "examples")
        phases = [Phase.generate, Phase.shrink] if shrunk else [Phase.generate]
        for cases in stages:
            budget = examples if cases is stages[-1] else 1 + examples // 10
            rules = settings(max_examples=budget, database=None, deadline=None, phases=phases)
            with suppress(NoSuchExample):
                return find(cases, self.fails, settings=rules, random=Random(self.seed))
        return None

    def _raise(self, *notes: str) -> None:
        __tracebackhide__ = True
        if self.failure is None:
            return
        for note in notes:
            self.failure.add_note(note)
        if "save_to" in self.options:
            save_case(self.failure.case, self.options["save_to"])
            self.failure.add_note(f"The case is saved in {self.options['save_to']}.")
        raise self.failure
