"""The verdict on one step of a worked example."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from bellcheck import codes
from bellcheck.audit import wording
from bellcheck.audit.statement import Statement, locate
from bellcheck.audit.worked import comparing, linear
from bellcheck.audit.worked.comparing import EQUAL, Comparison, Outcome, printed
from bellcheck.audit.worked.evaluation import Evaluator, arguments_of_extremum, has_mixed_number
from bellcheck.audit.worked.example import Example
from bellcheck.audit.worked.quantities import (
    has_decimals,
    is_closed,
    is_estimate,
    key_of,
    names_an_entry,
    parts_of,
)
from bellcheck.audit.worked.record import describes_one_mdp, is_data
from bellcheck.audit.worked.rounding import NotArithmetic
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Given, Glossary
from bellcheck.glossary.comments import TRUST, Directive
from bellcheck.latex.syntax import Node
from bellcheck.latex.trees import operators_in, spelled

_SIGNS = (*EQUAL, "<", "≤", ">", "≥", "≠")
_SAMPLES = 3
_TAKEN = "brings in an example's numbers, which are taken as given: its model was not read"
_WITHIN_SIGHT = 4  # Sentences from a system of equations to its solution.


@dataclass(frozen=True)
class _Tried:
    example: Example
    comparison: Comparison


@dataclass
class _Step:
    glossary: Glossary
    statement: Statement
    step: int

    def __post_init__(self) -> None:
        self.sides = self.statement.members[self.step : self.step + 2]
        self.sign = self.statement.links[self.step].sign
        self.is_literal = all(map(is_closed, self.sides))
        self.head = parts_of(self.sides[0]) if self.step == 0 else None

    def _examples(self) -> Iterator[Example]:
        """The likeliest first."""
        glossary = self.glossary
        # To say a value again shows nothing, so a bare one is held to the equations alone.
        repeats = self.head is not None and bool(printed(self.sides[1]))
        first = Example(glossary, self.sides, without=key_of(self.sides[0]) * repeats)
        logs = any(not o.sub for side in self.sides for o in operators_in(side, "log"))
        changes: list[dict[str, object]] = [{}, *({"logarithm": b} for b in (2, 10) if logs)]
        changes += [{"mixed": True}] * any(map(has_mixed_number, self.sides))
        if not self.is_literal:
            changes += [{"unrounded": True}, {"near": False}]
            changes += [{"until": sentence} for sentence in self._sweeps()]
        for change in changes:
            yield replace(first, used={}, sampled={}, _open=set(), **change)  # type: ignore[arg-type]

    def _sweeps(self) -> list[int]:
        """Where this sweep may have begun: in this sentence, or at this paragraph's first value."""
        given = (each.origin for held in self.glossary.values.values() for each in held)
        starts = [o.position.sentence for o in given if self.glossary.is_near(o)]
        return sorted({max(starts), min(starts)}, reverse=True) if starts else []

    def _tried(self, example: Example) -> _Tried | None:
        try:
            evaluator = (
                Evaluator(logarithm=example.logarithm, mixed=example.mixed)
                if self.is_literal
                else None
            )
            example.evaluator = evaluator or example.evaluator
            pairs = example.solved(linear.paired(*map(example.evaluator.value, self.sides)))
        except NotArithmetic:
            return None
        result = self.sides[1]
        stated = example.stated(key_of(self.sides[0])) if self.head else None
        if stated is not None and not printed(result) and self.sign in EQUAL:
            pairs, result = [(y, x) for x, y in pairs], stated.sides[1]
        elif printed(self.sides[0]) and not printed(result) and self.sign in EQUAL:
            pairs, result = [(y, x) for x, y in pairs], self.sides[0]
        rounds = self.sign == "≈" or has_decimals(*self.sides, result)
        unit = comparing.precision(result) if rounds else Fraction(0)
        comparison = comparing.compared(pairs, self.sign, unit)
        # Nobody writes 7.5 = 8, or 0.44 = 0.4, unless the terms were rounded too.
        if comparison.outcome is Outcome.CLOSE and self.sign == "=" and _is_coarse(result):
            comparison = comparing.compared(pairs, self.sign, unit / 10)
        return _Tried(example, comparison)

    @cached_property
    def tried(self) -> list[_Tried]:
        """Up to the first under which the step holds, at each sample of its constants."""
        found = []
        for tried in filter(None, map(self._tried, self._examples())):
            example = tried.example
            for sample in range(1, _SAMPLES) if example.sampled else ():
                if tried.comparison.outcome.holds:
                    again = replace(example, sample=sample, used={}, sampled={}, _open=set())
                    tried = self._tried(again) or _Tried(example, Comparison(Outcome.OPEN))
            found.append(tried)
            if tried.comparison.outcome.holds:
                break
        return found

    def passed(self) -> Finding | None:
        if not self.tried or not self.tried[-1].comparison.outcome.holds:
            return None
        example, comparison = self.tried[-1].example, self.tried[-1].comparison
        # A few values of γ settle an identity between ratios of polynomials, and no order.
        chooses = any(operators_in(side, "max", "min") for side in self._all_sides(example))
        if example.sampled and (self.sign not in EQUAL or chooses):
            return None
        found = self._finding(example, comparison)
        if not found.verdict.passed:
            return None
        exact = comparison.outcome is Outcome.EXACT
        message = f"the arithmetic {'is exact' if exact else 'holds to its printed precision'}"
        if example.sampled:
            constants = " and ".join(f"${each}$" for each in example.sampled)
            message = f"it holds at {_SAMPLES} values of {constants}"
            found = replace(found, verdict=Verdict.TESTED, code=codes.TESTED, proof=None)
        message += f", given {_lines(example)}" * bool(example.used)
        if self.step and is_closed(self.sides[0]) and not is_closed(self.statement.members[0]):
            found = replace(found, reading=(*found.reading, "its numbers are taken as they stand"))
        return replace(found, message=message)

    def _all_sides(self, example: Example) -> list:  # type: ignore[type-arg]
        return [*self.sides, *(side for each in example.used for side in each.sides)]

    def _finding(self, example: Example, comparison: Comparison) -> Finding:
        found = wording.placed(self.statement, self.step, comparing.confirmed(comparison))
        reading = [f"${each.text}$ ({each.origin.where})" for each in example.used]
        reading += [f"logarithms are to base {example.logarithm}"] * bool(example.logarithm)
        return replace(found, reading=tuple(reading))

    def _unchecked(self, message: str) -> Finding:
        return wording.unchecked(self.statement, self.step, codes.OUT_OF_SCOPE, message)

    def failed(self) -> Finding | None:
        """The finding where all its quantities have values, and those do not fit."""
        outcomes = [each.comparison.outcome for each in self.tried]
        if not outcomes or outcomes[0] is Outcome.OPEN or outcomes[-1].holds:
            return None
        example, comparison, stance = *vars(self.tried[0]).values(), self.statement.stance
        if not (self.is_literal or example.used) or self._gives_a_new_value(example):
            return None
        if Outcome.UNCLEAR in outcomes or (self.sign == "≈" and not _prints_digits(self.sides[1])):
            return self._unchecked("the two sides differ by no more than rounding could explain")
        stated = stance.mood.is_believed and (self.is_literal or not stance.obstacles)
        if not (stated if self.is_literal or self.step else stance.is_asserted):
            return self._unchecked("the two sides differ, and the text may mean them to")
        swept = any(
            t.example.until is not None and t.comparison.outcome is Outcome.OPEN for t in self.tried
        )
        if swept and any(map(_is_estimate, example.used)):
            return None
        if example.evaluator.guessed or any(map(self._was_changed, example.used)):
            return self._unchecked("it fails with the values that were read, which may be others")
        found = self._finding(example, comparison)
        if found.verdict is not Verdict.REFUTED:
            return None
        fix = None
        if comparison.wrong is not None and not example.sampled:
            fix = comparing.fix(self.statement, self.step, *comparison.wrong)
        focus = locate(self.statement.formula, self.sides[1].span)
        found = replace(found, code=codes.WRONG_ARITHMETIC, focus=focus, fix=fix)
        if self.is_literal:
            return replace(found, message="the arithmetic is off")
        found = replace(found, message=f"it does not agree with {_lines(example)}")
        if all(map(self._is_firm, example.used)) and not example.sampled:
            return found
        found = replace(found, verdict=Verdict.SUSPECT, code=codes.SUSPECT_RELATION)
        advice = "if those no longer hold, the comment takes it as given"
        return wording.advised(found, advice, Directive(TRUST))

    def _gives_a_new_value(self, example: Example) -> bool:
        """Only a number, for a quantity that had none yet, can be a wrong solution."""
        if self.head is None:
            return False
        held = self.glossary.values.get(key_of(self.sides[0]), ())
        solves = not any(map(example.holds_here, held)) and any(
            each in example.equations for each in example.used
        )
        return not (solves and is_closed(self.sides[1]))

    def _was_changed(self, given: Given) -> bool:
        """Whether an estimate has had several values, so that an unread one may have followed."""
        held = self.glossary.values.get(key_of(given.sides[0]), ())
        return _is_estimate(given) and len({each.sides[1] for each in held}) > 1

    def _is_firm(self, given: Given) -> bool:
        then, now = given.origin.position, self.glossary.position
        if given in self.glossary.equations:
            return now.sentence - then.sentence <= _WITHIN_SIGHT
        held = self.glossary.values.get(key_of(given.sides[0]), ())
        rivals = {each.sides[1] for each in held if each.origin.position.sections == then.sections}
        return len(rivals) == 1 and then.sections == now.sections and not _is_estimate(given)


def _is_estimate(given: Given) -> bool:
    head = parts_of(given.sides[0])
    return head is not None and bool(printed(given.sides[1])) and is_estimate(head[0])


def _lines(example: Example) -> str:
    places = list(dict.fromkeys(each.origin.where for each in example.used))
    return f"what is stated at {', '.join(places)}"


def _prints_digits(result: Node) -> bool:
    """A result after ≈ is held to its digits where it prints several."""
    texts = [spelled(each) for each in printed(result)]
    return any("." in text and len(text.replace(".", "").lstrip("-0")) > 1 for text in texts)


def _is_coarse(result: Node) -> bool:
    digits = [len(spelled(each).replace(".", "").lstrip("-0")) for each in printed(result)]
    return len(digits) == 1 and digits[0] < (2 if has_decimals(result) else 3)


def _has_decimal_comma(latex: str) -> bool:
    listed = re.sub(r"\\(max|min)\W*[(\[{][^)\]}]*", "", latex)
    return re.search(r"\d,\d", listed) is not None and re.search(r"\d\.\d", latex) is None


def _listed_alike(at: _Step) -> Finding | None:
    """max(a, b) = max(c, d) can hold although b is not d."""
    lists = [arguments_of_extremum(side) for side in at.sides]
    if at.sign not in EQUAL or not lists[0] or len(lists[0]) != len(lists[1]):
        return None
    ordered = []
    for listed in lists:
        try:
            ordered.append(sorted(listed, key=lambda each: Evaluator().number(each).value))
        except NotArithmetic:
            return None
    for members in zip(*ordered, strict=True):
        entry = replace(at.statement.pair(at.step, at.step), members=members, borrowed=None)
        found = _Step(at.glossary, entry, 0).failed()
        if found is not None and found.verdict is Verdict.REFUTED:
            message = (
                "the two sides agree, but the arithmetic of an entry that is not chosen is off"
            )
            found = wording.placed(at.statement, at.step, found)
            return replace(
                found,
                verdict=Verdict.SUSPECT,
                code=codes.SUSPECT_RELATION,
                message=message,
                fix=None,
            )
    return None


def computed(glossary: Glossary, statement: Statement, step: int) -> Finding | None:
    """The verdict on a step between numbers, or on one whose numbers agree with what was given."""
    at = _Step(glossary, statement, step)
    if at.sign not in _SIGNS or (at.sign == "=" and all(map(comparing.is_number, at.sides))):
        return None
    if at.is_literal and _has_decimal_comma(statement.formula.latex):
        message = "a comma between digits may be a decimal comma: write 0{,}9 or 0.9"
        return wording.unchecked(statement, step, codes.NOT_PARSED, message)
    if at.is_literal:
        found = at.passed()
        return at.failed() if found is None else _listed_alike(at) or found
    found = at.passed() if has_decimals(*at.sides) else None
    return found if found is not None and at.tried[-1].example.used else None


def described(glossary: Glossary, statement: Statement, step: int) -> Finding | None:
    """V(s_2) = 1 + γ V(s_3), or V(s) = 1 / (1 − γ), can only be true of one MDP."""
    if step or statement.stance.claimed or not describes_one_mdp(glossary, statement):
        return None
    return wording.definition(statement, step, _TAKEN)


def reconsidered(glossary: Glossary, statement: Statement, step: int, found: Finding) -> Finding:
    """What a step that is no claim about every MDP comes to within its example."""
    at = _Step(glossary, statement, step)
    is_open = found.verdict in (Verdict.UNCHECKED, Verdict.DEFINITION, Verdict.SUSPECT)
    numbers = any(map(is_closed, at.sides)) or has_decimals(*at.sides)
    if not is_open or at.is_literal or not (numbers or names_an_entry(*at.sides)):
        return found
    own = (at.passed() or at.failed()) if at.sign in _SIGNS else None
    if own is not None or found.verdict is not Verdict.UNCHECKED:
        keeps = own is None or (
            own.verdict is Verdict.UNCHECKED and found.verdict is not Verdict.UNCHECKED
        )
        return found if keeps or own is None else own
    if not is_data(glossary, statement, step):
        return found
    return wording.definition(statement, step, _TAKEN)
