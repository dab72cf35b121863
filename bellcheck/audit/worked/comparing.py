"""Whether two sides agree at their printed precision, and the engine's verdict on that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from fractions import Fraction

from bellcheck import codes
from bellcheck.audit.statement import Statement, locate
from bellcheck.audit.worked import linear
from bellcheck.audit.worked.linear import Form
from bellcheck.audit.worked.quantities import has_decimals
from bellcheck.audit.worked.rounding import MINUS, NIL, Rounded, last_place
from bellcheck.check import check_claim
from bellcheck.findings import Edit, Finding, Fix, Verdict
from bellcheck.language import build
from bellcheck.language.claims import Claim
from bellcheck.language.terms import And, Compare, Condition
from bellcheck.latex.syntax import Bracket, Matrix, Node, Numeral, Product, Sum
from bellcheck.latex.trees import spelled, unwrapped, walk
from bellcheck.meaning.conditions import SIGNS
from bellcheck.notation import letters
from bellcheck.refuter.results import Evidence

EQUAL = ("=", "≈")
_WIDEST = Fraction(1, 50)  # Of a number, the share that may pass for its rounding.
_FLOAT_ERROR = Fraction(1, 10**12)


class Outcome(Enum):
    EXACT = auto()
    CLOSE = auto()  # At the printed precision.
    UNCLEAR = auto()  # Rounding on the way could explain the difference.
    WRONG = auto()
    OPEN = auto()  # It turns on an unknown.

    @property
    def holds(self) -> bool:
        return self in (Outcome.EXACT, Outcome.CLOSE)


@dataclass(frozen=True)
class Comparison:
    """`relation` is what the engine is to confirm; `wrong` is the first entry that is off."""

    outcome: Outcome
    relation: Condition | None = None
    tolerance: Fraction = Fraction(0)
    wrong: tuple[int, Rounded] | None = None


def is_number(node: Node) -> bool:
    node = unwrapped(node)
    return isinstance(
        node.terms[0] if isinstance(node, Sum) and not node.terms[1:] else node, Numeral
    )


def printed(node: Node) -> list[Node]:
    """The numbers of a result, which is one number or a vector or matrix of them; else nothing."""
    match unwrapped(node):
        case Matrix(rows):
            entries = [entry for row in rows for entry in row]
        case Bracket("(" | "[", (_, _, *_) as items):
            entries = list(items)
        case Bracket(items=(inner,), sup=(top,)) if letters.TRANSPOSE.has(top):
            return printed(inner)
        case _:
            entries = [node]
    return entries if all(map(is_number, entries)) else []


def precision(result: Node) -> Fraction:
    """The last place of a printed result, which may be cut off there as well as rounded."""
    match result:
        case Product((Numeral(text), percent)) if letters.PERCENT.has(percent):
            return last_place(text) / 100
    places = (last_place(n.text) for n in walk(*printed(result)) if isinstance(n, Numeral))
    return min(places, default=Fraction(0))


def as_printed(
    pairs: Sequence[tuple[Form, Form]], sign: str, result: Node, decimals: bool
) -> Comparison:
    """At the precision of the result, where the sign or the step's decimals allow any rounding."""
    unit = precision(result) if sign == "≈" or decimals else Fraction(0)
    if sign != "=" or not _is_coarse(result):
        return _compared(pairs, sign, unit)
    # 7.5 = 8 and 0.44 = 0.4 may be rounded or may be slips.
    comparison = _compared(pairs, sign, unit / 10)
    if comparison.outcome is Outcome.WRONG:
        comparison = _compared(pairs, sign, unit / 2)
        comparison = Comparison(Outcome.UNCLEAR) if comparison.outcome.holds else comparison
    return comparison


def _is_coarse(result: Node) -> bool:
    digits = [len(spelled(each).replace(".", "").lstrip("-0")) for each in printed(result)]
    return bool(digits) and max(digits) < (2 if has_decimals(result) else 3)


def _compared(pairs: Sequence[tuple[Form, Form]], sign: str, unit: Fraction) -> Comparison:
    """The right one of each pair is the later, which the author may have rounded."""
    numbers: list[tuple[int, Rounded, Rounded]] = []
    for at, (left, right) in enumerate(pairs):
        for key in {**left, **right}.keys() - {linear.CONSTANT}:
            x, y = left.get(key, NIL), right.get(key, NIL)
            if abs(x.value - y.value) > min(y.slack, abs(y.value) * _WIDEST):
                return Comparison(Outcome.OPEN)
            numbers.append((at, x, y))
        numbers.append((at, left.get(linear.CONSTANT, NIL), right.get(linear.CONSTANT, NIL)))
    if sign not in EQUAL:
        return _ordered(*numbers[0][1:], sign) if len(numbers) == 1 else Comparison(Outcome.OPEN)
    if all(x.term is y.term for _, x, y in numbers):
        return Comparison(Outcome.EXACT, _all([build.equal(x.term, y.term) for _, x, y in numbers]))
    allowed = [_allowed(x, y, unit) for _, x, y in numbers]
    both = list(zip(numbers, allowed, strict=True))
    if all(abs(x.value - y.value) < most for (_, x, y), most in both):
        close = [abs(x.term - y.term) < most for (_, x, y), most in both]
        return Comparison(Outcome.CLOSE, _all(close), max(allowed))
    for at, x, y in numbers:
        if abs(x.value - y.value) > x.slack + max(unit, y.slack, _FLOAT_ERROR):
            return Comparison(Outcome.WRONG, build.equal(x.term, y.term), wrong=(at, x))
    return Comparison(Outcome.UNCLEAR)


def _allowed(x: Rounded, y: Rounded, unit: Fraction) -> Fraction:
    """Digits that are cut off leave a number smaller, so a larger one must have been rounded."""
    if abs(y.value) > abs(x.value):
        unit = min(unit, unit / 2 + x.slack + _FLOAT_ERROR)
    return max(unit, min(y.slack, abs(y.value) * _WIDEST), _FLOAT_ERROR)


def _ordered(x: Rounded, y: Rounded, sign: str) -> Comparison:
    gap = x + MINUS * y
    relation = ~build.equal(x.term, y.term) if sign == "≠" else Compare(SIGNS[sign], x.term, y.term)
    holds = {"≠": gap.value != 0, "<": gap.value < 0, "≤": gap.value <= 0}.get(
        sign, gap.value > 0 or (sign == "≥" and gap.value == 0)
    )
    if holds:
        return Comparison(Outcome.EXACT, relation)
    return Comparison(
        Outcome.UNCLEAR if 0 < gap.slack >= abs(gap.value) else Outcome.WRONG, relation
    )


def _all(conditions: Sequence[Condition]) -> Condition:
    return conditions[0] if len(conditions) == 1 else And(tuple(conditions))


def confirmed(comparison: Comparison) -> Finding:
    """The intervals here only choose what to claim; the kernel and the replay give the verdict."""
    assert comparison.relation is not None
    found = check_claim(Claim(comparison.relation))
    if comparison.outcome is Outcome.CLOSE and found.verdict.passed:
        evidence = Evidence(1, 1, {}, float(comparison.tolerance))
        return replace(
            found, verdict=Verdict.TESTED, code=codes.TESTED, proof=None, evidence=evidence
        )
    return found


def fix(statement: Statement, step: int, entry: int, right: Rounded) -> Fix | None:
    """The right number for one that is printed on the right side, to as many places."""
    side = statement.members[step + 1]
    if entry >= len(printed(side)):
        return None
    start, end = printed(side)[entry].span
    latex = statement.formula.latex
    written = latex[start:end]
    point = next((each for each in ("{,}", ",") if each in written), ".")
    old = written.replace(point, ".")
    places = len(old.partition(".")[2])
    rounded = round(right.value, places)
    if not places and rounded != right.value:
        places, rounded = 3, round(right.value, 3)
    new = f"{float(rounded):.{places}f}"
    new = new if "." in old or "." not in new else new.rstrip("0")
    exact = check_claim(Claim(build.equal(Fraction(new), right.term))).verdict.passed
    near = abs(right.term - Fraction(new)) < last_place(new)
    if not (exact or check_claim(Claim(near)).verdict.passed):
        return None
    old, new = written, new.replace(".", point)
    at = locate(statement.formula, (start, end))
    mended = latex[side.span[0] : start] + new + latex[end : side.span[1]]
    # The slip may as well be among the terms, so this fix is never the only one.
    edits = (Edit(at, old, new),) if old in at.source else ()
    verdict = Verdict.PROVED if exact else Verdict.TESTED
    return Fix(f"{statement.text(step)} = {mended}", verdict, f"${new}$ for ${old}$", edits)
