"""One step of an example, compared under each way to take what was given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, product

from bellcheck import notation
from bellcheck.audit.statement import Statement
from bellcheck.audit.worked import comparing, linear
from bellcheck.audit.worked.comparing import EQUAL, Comparison, Outcome, printed
from bellcheck.audit.worked.evaluation import has_mixed_number
from bellcheck.audit.worked.example import Example, Variant
from bellcheck.audit.worked.quantities import (
    has_decimals,
    is_closed,
    is_exact_value,
    key_of,
    parts_of,
)
from bellcheck.audit.worked.rounding import NotArithmetic
from bellcheck.glossary import Glossary
from bellcheck.latex.syntax import Name, Numeral
from bellcheck.latex.trees import names_in, operators_in
from bellcheck.notation import Property, mainly

SAMPLES = 3
_OPEN = Comparison(Outcome.OPEN)


@dataclass(frozen=True)
class Attempt:
    example: Example
    comparison: Comparison


@dataclass
class Step:
    glossary: Glossary
    statement: Statement
    step: int

    def __post_init__(self) -> None:
        members, links = self.statement.members[self.step :], self.statement.links[self.step :]
        self.sides, self.sign = members[:2], links[0].sign
        # In 2 < Q(B) = 3, it is the 3 that is compared.
        goes_on = [link.sign for link in links[1:2]] == ["="] and is_closed(members[2])
        if self.sign not in EQUAL and goes_on and not is_closed(members[1]):
            self.sides = members[0], members[2]
        self.is_literal = all(map(is_closed, self.sides))
        self.head = parts_of(self.sides[0]) if self.step == 0 and not self._is_a_power() else None

    def _is_a_power(self) -> bool:
        """P² is worked out from P, and is given no value of its own."""
        match self.sides[0]:
            case Name(sup=(Numeral(),)) as name if not mainly(name, *notation.TABLES):
                return bool(self.glossary.values.get(key_of(replace(name, sup=()))))
        return False

    @cached_property
    def tried(self) -> list[Attempt]:
        """Up to the first under which the step holds."""
        found = []
        for attempt in chain(
            self._in_the_model(), filter(None, map(self._at_each_sample, self._variants()))
        ):
            found.append(attempt)
            if attempt.comparison.outcome.holds:
                break
        cancels = None if found or self.is_literal else self._at_each_sample(Variant(free=True))
        return found if cancels is None else [cancels]

    @property
    def _first(self) -> Variant:
        # To say a value again shows nothing, so a bare one is held to the equations alone.
        repeats = self.head is not None and bool(printed(self.sides[1]))
        return Variant(without=key_of(self.sides[0]) * repeats)

    def _in_the_model(self) -> Iterator[Attempt]:
        """A failure counts only where the model is whole, and stands in this part of the text."""
        other = self.glossary.raised(Property.AVERAGED, Property.REGULARISED)
        valued = any(mainly(name, *notation.TABLES) for name in names_in(*self.sides))
        if self.is_literal or not valued or other or not self.glossary.values:
            return
        for near, arrival in product((True, False), (False, True)):
            variant = replace(self._first, modelled=True, near=near, arrival=arrival)
            attempt = self._at_each_sample(variant)
            if attempt is None or not attempt.example.is_modelled:
                continue
            sure = near and not arrival and not attempt.example.evaluator.guessed
            sure = sure and not self.glossary.raised(Property.FINITE_HORIZON)
            sure = sure and self._is_first(attempt.example)
            outcome = attempt.comparison.outcome
            if outcome.holds or (sure and outcome is not Outcome.OPEN):
                yield attempt

    def _is_first(self, example: Example) -> bool:
        """Once an example is solved, words may go on to change its rewards or its policy."""
        stated = (each for held in self.glossary.values.values() for each in held)
        since = min(each.origin.position.sentence for each in example.used)
        now = self.glossary.position.sentence
        return not any(
            is_exact_value(each.sides[0]) and since <= each.origin.position.sentence < now
            for each in stated
        )

    def _variants(self) -> Iterator[Variant]:
        """The likeliest first."""
        yield (first := self._first)
        if any(not log.sub for side in self.sides for log in operators_in(side, "log")):
            yield from (replace(first, logarithm=base) for base in (2, 10))
        if any(map(has_mixed_number, self.sides)):
            yield replace(first, mixed=True)
        if not self.is_literal:
            yield from (replace(first, unrounded=True), replace(first, near=False))
            yield from (replace(first, until=sentence) for sentence in self._sweeps())

    def _sweeps(self) -> list[int]:
        """Where this sweep may have begun: at this paragraph's last value, or at its first."""
        given = (each.origin for held in self.glossary.values.values() for each in held)
        starts = [origin.position.sentence for origin in given if self.glossary.is_near(origin)]
        return sorted({max(starts), min(starts)}, reverse=True) if starts else []

    def _at_each_sample(self, variant: Variant) -> Attempt | None:
        first = self._attempt(variant)
        if first is None or not first.example.sampled:
            return first
        others = [self._attempt(replace(variant, sample=n)) for n in range(1, SAMPLES)]
        compared = [_OPEN if each is None else each.comparison for each in (first, *others)]
        # A failure that depends on an unknown shows nothing.
        if variant.free and len({each.relation for each in compared}) > 1:
            if not all(each.outcome.holds for each in compared):
                return None
        worst = next((each for each in compared if not each.outcome.holds), first.comparison)
        return Attempt(first.example, worst)

    def _attempt(self, variant: Variant) -> Attempt | None:
        example = Example(self.glossary, self.sides, variant)
        try:
            pairs = example.solved(linear.paired(*map(example.evaluator.value, self.sides)))
        except NotArithmetic:
            return None
        left, result = self.sides
        stated = example.stated(key_of(left)) if self.head else None
        if self.sign in EQUAL and not printed(result) and (stated or printed(left)):
            pairs, result = [(y, x) for x, y in pairs], stated.sides[1] if stated else left
        decimals = has_decimals(*self.sides, result)
        return Attempt(example, comparing.as_printed(pairs, self.sign, result, decimals))
