"""The verdict on one step of a worked example."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from bellcheck import codes, notation
from bellcheck.audit import wording
from bellcheck.audit.statement import Statement, locate
from bellcheck.audit.worked import comparing
from bellcheck.audit.worked.attempts import SAMPLES, Step
from bellcheck.audit.worked.backups import held_to_the_words
from bellcheck.audit.worked.comparing import EQUAL, Comparison, Outcome, printed
from bellcheck.audit.worked.data import describes_one_mdp, is_data
from bellcheck.audit.worked.evaluation import Evaluator, arguments_of_extremum
from bellcheck.audit.worked.example import Example
from bellcheck.audit.worked.quantities import (
    has_decimals,
    is_closed,
    is_estimate,
    key_of,
    names_an_entry,
    parts_of,
)
from bellcheck.audit.worked.rounding import NotArithmetic
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Given, Glossary
from bellcheck.glossary.comments import TRUST, Directive
from bellcheck.latex.syntax import Bracket, Dots, Mark, Node, Numeral, Product
from bellcheck.latex.trees import factors_of, joined, operators_in, spelled, walk
from bellcheck.notation import Property, letters, mainly

_SIGNS = (*EQUAL, "<", "≤", ">", "≥", "≠")
_UNITS = {Property.PERCENT: "0.01", Property.THOUSANDS: "1000", Property.MILLIONS: "1000000"}
_TAKEN = "brings in an example's numbers, which are taken as given: its model was not read"
_WITHIN_SIGHT = 4  # Sentences from a system of equations to its solution.


@dataclass
class _Verdicts(Step):
    def passed(self) -> Finding | None:
        if not self.tried or not self.tried[-1].comparison.outcome.holds:
            return None
        example, comparison = self.tried[-1].example, self.tried[-1].comparison
        # A few values of γ settle an identity between ratios of polynomials, and no order.
        sides = (*self.sides, *(side for each in example.used for side in each.sides))
        chooses = any(operators_in(side, "max", "min") for side in sides)
        if example.sampled and (self.sign not in EQUAL or chooses):
            return None
        if not (self.is_literal or example.used or example.sampled or has_decimals(*self.sides)):
            return None  # Nothing of the example went into it.
        found = self._finding(example, comparison)
        if not found.verdict.passed:
            return None
        exact = comparison.outcome is Outcome.EXACT
        message = f"the arithmetic {'is exact' if exact else 'holds to its printed precision'}"
        if example.sampled:
            constants = " and ".join(f"${each}$" for each in example.sampled)
            message = f"it holds at {SAMPLES} values of {constants}"
            found = replace(found, verdict=Verdict.TESTED, code=codes.TESTED, proof=None)
        message += f", given {_lines(example)}" * bool(example.used)
        if self.step and is_closed(self.sides[0]) and not is_closed(self.statement.members[0]):
            found = replace(found, reading=(*found.reading, "its numbers are taken as they stand"))
        return replace(found, message=message)

    def _finding(self, example: Example, comparison: Comparison) -> Finding:
        found = wording.placed(self.statement, self.step, comparing.confirmed(comparison))
        reading = [f"${each.text}$ ({each.origin.where})" for each in example.used]
        reading += [f"logarithms are to base {example.variant.logarithm}"] * bool(
            example.variant.logarithm
        )
        return replace(found, reading=tuple(reading))

    def _unchecked(self, message: str) -> Finding:
        return wording.unchecked(self.statement, self.step, codes.OUT_OF_SCOPE, message)

    def failed(self) -> Finding | None:
        """The finding where all its quantities have values, and those do not fit."""
        outcomes = [each.comparison.outcome for each in self.tried]
        if not outcomes or outcomes[0] is Outcome.OPEN or outcomes[-1].holds:
            return None
        example, comparison = self.tried[0].example, self.tried[0].comparison
        stance = self.statement.stance
        if not (self.is_literal or example.used or example.variant.free) or self._gives_a_new_value(
            example
        ):
            return None
        if example.sampled and not example.variant.free and is_closed(self.sides[1]):
            return None  # Its constants have values that were not read.
        if Outcome.UNCLEAR in outcomes or (
            self.sign == "≈" and not any(map(_prints_digits, self.sides))
        ):
            return self._unchecked("the two sides differ by no more than rounding could explain")
        stated = stance.mood.is_believed and (self.is_literal or not stance.obstacles)
        stated = stated or (self.is_literal and self.step > 0)
        if not (stated if self.is_literal or self.step else stance.is_asserted):
            return self._unchecked("the two sides differ, and the text may mean them to")
        swept = any(
            t.example.variant.until is not None and t.comparison.outcome is Outcome.OPEN
            for t in self.tried
        )
        solves = any(each in example.equations for each in example.used) and all(
            self.glossary.is_near(each.origin) for each in example.used
        )
        if swept and not (solves or example.is_modelled) and any(map(_is_estimate, example.used)):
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
        # Unknowns that cancel leave numbers alone.
        if all(map(self._is_firm, example.used)) and (example.variant.free or not example.sampled):
            return found
        found = replace(found, verdict=Verdict.SUSPECT, code=codes.SUSPECT_RELATION)
        advice = "if those no longer hold, the comment takes it as given"
        return wording.advised(found, advice, Directive(TRUST))

    def _gives_a_new_value(self, example: Example) -> bool:
        """Only a number, for a quantity that had none yet, can be a wrong solution."""
        if self.head is None:
            return False
        held = self.glossary.values.get(key_of(self.sides[0]), ())
        is_new = not any(map(example.holds_here, held))
        if example.is_modelled:
            return not is_new or self.sides[1] == Numeral("0")  # Where an algorithm starts.
        solves = is_new and any(each in example.equations for each in example.used)
        return not solves or names_an_entry(self.sides[1])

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
    entries = len(printed(given.sides[1]))
    if head is None or ((entries > 1 or head[1]) and mainly(head[0], *notation.PAYMENTS)):
        return False
    return entries > 0 and is_estimate(head[0])


def _lines(example: Example) -> str:
    places = list(dict.fromkeys(each.origin.where for each in example.used))
    return f"what is stated at {', '.join(places)}" if places else "what its symbols cancel to"


def _prints_digits(result: Node) -> bool:
    """A result after ≈ is held to its digits where it prints several."""
    shown = [each for each in factors_of(result) if not letters.PERCENT.has(each)]
    texts = [spelled(each) for each in printed(joined(shown or [result]))]
    return any("." in text and len(text.replace(".", "").lstrip("-0")) > 1 for text in texts)


def _has_decimal_comma(latex: str) -> bool:
    listed = re.sub(r"\\(max|min)\W*[(\[{][^)\]}]*", "", latex)
    return re.search(r"\d,\d", listed) is not None and re.search(r"\d\.\d", latex) is None


def _listed_alike(at: _Verdicts) -> Finding | None:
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
        found = _Verdicts(at.glossary, entry, 0).failed()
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
    at = _Verdicts(glossary, statement, step)
    if at.sign not in _SIGNS or (at.sign == "=" and all(map(comparing.is_number, at.sides))):
        return None
    commas = _has_decimal_comma(statement.formula.latex) and not has_decimals(*statement.members)
    if at.is_literal and commas:
        message = "a comma between digits may be a decimal comma: write 0{,}9 or 0.9"
        return wording.unchecked(statement, step, codes.NOT_PARSED, message)
    if at.is_literal:
        found = at.passed()
        return (_in_its_unit(at) or at.failed()) if found is None else _listed_alike(at) or found
    found = at.passed() if has_decimals(*at.sides) else None
    return found if found is not None and at.tried[-1].example.used else None


def _in_its_unit(at: _Verdicts) -> Finding | None:
    """Words may say what a result is counted in."""
    statement, (left, right) = at.statement, at.sides
    if topic := at.glossary.raised_nearby(Property.MODULAR):
        message = f"the text at {topic.origin.where} speaks of {topic.property}"
        return wording.unchecked(statement, at.step, codes.OUT_OF_SCOPE, message)
    for unit in filter(at.glossary.raised_nearby, _UNITS):
        scaled = Product(
            (Numeral(_UNITS[unit]), Mark("·"), Bracket("(", (right,))), span=right.span
        )
        pair = replace(statement.pair(at.step, at.step), members=(left, scaled))
        if (found := _Verdicts(at.glossary, pair, 0).passed()) is not None:
            return replace(found, message=f"{found.message}, with its result in {unit}")
    return None


def described(glossary: Glossary, statement: Statement, step: int) -> Finding | None:
    """V(s_2) = 1 + γ V(s_3), or V(s) = 1 / (1 − γ), can only be true of one MDP."""
    if step or statement.stance.claimed or not describes_one_mdp(glossary, statement):
        return None
    return wording.definition(statement, step, _TAKEN)


def reconsidered(glossary: Glossary, statement: Statement, step: int, found: Finding) -> Finding:
    """What a step that is no claim about every MDP comes to within its example."""
    found = _by_its_numbers(glossary, statement, step, found)
    if found.verdict not in (Verdict.UNCHECKED, Verdict.DEFINITION):
        return found
    return held_to_the_words(glossary, statement, step) or found


def _by_its_numbers(glossary: Glossary, statement: Statement, step: int, found: Finding) -> Finding:
    at = _Verdicts(glossary, statement, step)
    is_open = found.verdict in (Verdict.UNCHECKED, Verdict.DEFINITION, Verdict.SUSPECT)
    numbers = any(map(is_closed, at.sides)) or has_decimals(*at.sides) or Dots() in walk(*at.sides)
    if not is_open or at.is_literal or not (numbers or names_an_entry(*at.sides)):
        return found
    own = (at.passed() or at.failed()) if at.sign in _SIGNS else None
    unmended = found.verdict is Verdict.SUSPECT and found.fix is None and is_closed(at.sides[1])
    if own is not None or not (found.verdict is Verdict.UNCHECKED or unmended):
        graver = own and own.verdict is Verdict.UNCHECKED and found.verdict is Verdict.SUSPECT
        return found if graver or own is None else own
    if not is_data(glossary, statement, step):
        return found
    return wording.definition(statement, step, _TAKEN)
