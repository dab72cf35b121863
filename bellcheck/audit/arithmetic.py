"""Plain arithmetic in worked examples, checked to its printed precision."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

from bellcheck import codes
from bellcheck.audit import wording
from bellcheck.audit.statement import Statement, locate
from bellcheck.check import check_claim
from bellcheck.findings import Edit, Finding, Fix, Verdict
from bellcheck.glossary import Authority, Extent, Glossary, head_of
from bellcheck.language import build
from bellcheck.language.claims import Claim
from bellcheck.language.terms import And, Compare, Condition, Term, as_term
from bellcheck.latex.syntax import (
    Bracket,
    Mark,
    Matrix,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Raised,
    Ratio,
    Sum,
)
from bellcheck.latex.trees import joined, names_in, rewritten, spelled, walk
from bellcheck.meaning.opaque import opaque_claims
from bellcheck.notation import letters
from bellcheck.notation.parsing import parse_formula
from bellcheck.refuter.results import Evidence

_LARGEST_EXPONENT = 200
_LARGEST_BITS = 20_000
_TO_PRECISION = "the arithmetic holds to its printed precision"


class _NotArithmetic(Exception):
    pass


@dataclass(frozen=True)
class _Rounded:
    """A value as printed, and how far the rounding of its decimals could have moved it."""

    value: Fraction
    slack: Fraction = Fraction(0)

    @property
    def term(self) -> Term:
        return as_term(self.value)

    def __add__(self, other: _Rounded) -> _Rounded:
        return _Rounded(self.value + other.value, self.slack + other.slack)

    def __mul__(self, other: _Rounded) -> _Rounded:
        value = self.value * other.value
        if value.numerator.bit_length() + value.denominator.bit_length() > _LARGEST_BITS:
            raise _NotArithmetic
        widest = (abs(self.value) + self.slack) * (abs(other.value) + other.slack)
        return _Rounded(value, widest - abs(value))

    def inverse(self) -> _Rounded:
        if abs(self.value) <= self.slack:
            raise _NotArithmetic
        return _Rounded(1 / self.value, 1 / (abs(self.value) - self.slack) - 1 / abs(self.value))


_Grid = list[list[_Rounded]]


def _unit(text: str) -> Fraction:
    return Fraction(1, 10 ** len(text.partition(".")[2]))


def _scalar(grid: _Grid) -> _Rounded:
    if len(grid) != 1 or len(grid[0]) != 1:
        raise _NotArithmetic
    return grid[0][0]


def _each(grid: _Grid, change: Callable[[_Rounded], _Rounded]) -> _Grid:
    return [[change(entry) for entry in row] for row in grid]


def _plus(left: _Grid, right: _Grid) -> _Grid:
    if [len(row) for row in left] != [len(row) for row in right]:
        raise _NotArithmetic
    return [[x + y for x, y in zip(*rows, strict=True)] for rows in zip(left, right, strict=True)]


def _times(left: _Grid, right: _Grid) -> _Grid:
    for one, other in ((left, right), (right, left)):
        if len(one) == len(one[0]) == 1:
            return _each(other, _scalar(one).__mul__)
    if len(left[0]) != len(right):
        raise _NotArithmetic
    columns = list(zip(*right, strict=True))
    return [
        [reduce(_Rounded.__add__, map(_Rounded.__mul__, row, column)) for column in columns]
        for row in left
    ]


def _power(grid: _Grid, exponent: Node) -> _Grid:
    if isinstance(exponent, Name) and letters.TRANSPOSE.has(exponent):
        return [list(column) for column in zip(*grid, strict=True)]
    count, base = _scalar(_value(exponent)).value, _scalar(grid)
    if count.denominator != 1 or abs(count) > _LARGEST_EXPONENT:
        raise _NotArithmetic
    factors = [base if count > 0 else base.inverse()] * abs(int(count))
    return [[reduce(_Rounded.__mul__, factors, _Rounded(Fraction(1)))]]


def _value(node: Node) -> _Grid:
    match node:
        case Numeral(text) if len(text) < 40:
            # 0.5 and 0.9 are probabilities and discounts, which nobody has rounded.
            exact = "." not in text or re.fullmatch(r"0?\.\d", text)
            return [[_Rounded(Fraction(text), Fraction(0) if exact else _unit(text) / 2)]]
        case Name() if letters.PERCENT.has(node):
            return [[_Rounded(Fraction(1, 100))]]
        case Sum(terms, signs) if "±" not in signs:
            scales = ([[_Rounded(Fraction(f"{sign}1"))]] for sign in signs)
            return reduce(_plus, map(_times, scales, map(_value, terms)))
        case Ratio(above, below):
            return _times(_value(above), [[_scalar(_value(below)).inverse()]])
        case Raised(base, exponent):
            return _power(_value(base), exponent)
        case Bracket("(" | "[" | "{", (item,), (), (), (), (), sup, 0):
            return reduce(_power, sup, _value(item))
        case Bracket("(" | "[", items, (), (), (), (), sup, 0, "") if len(items) > 1:
            return reduce(_power, sup, [[_scalar(_value(item)) for item in items]])
        case Bracket("|", (item,), (), (), (), (), ()):
            inside = _scalar(_value(item))
            return [[_Rounded(abs(inside.value), inside.slack)]]
        case Matrix(rows) if len({len(row) for row in rows}) == 1:
            return [[_scalar(_value(entry)) for entry in row] for row in rows]
        case Product((Operator("max" | "min" as kind, (), ()), Bracket(items=items))):
            entries = [_scalar(_value(item)) for item in items]
            best = (max if kind == "max" else min)(entry.value for entry in entries)
            return [[_Rounded(best, max(entry.slack for entry in entries))]]
        case Product(factors):
            return _product(factors)
    raise _NotArithmetic


def _product(factors: tuple[Node, ...]) -> _Grid:
    total, sign, divided = _value(factors[0]), "", False
    for before, factor in itertools.pairwise(factors):
        if isinstance(factor, Mark):
            sign = factor.sign
            continue
        # "1 000", "2 1/2" and "1/2(3)" can each be read in two ways.
        ambiguous = not sign and (
            divided or (isinstance(before, Numeral) and isinstance(factor, Numeral | Ratio))
        )
        if ambiguous or sign not in ("", "·", "×", "/"):
            raise _NotArithmetic
        divided = sign == "/"
        total = _times(total, [[_scalar(_value(factor)).inverse()]] if divided else _value(factor))
        sign = ""
    return total


def _is_result(node: Node) -> bool:
    return isinstance(
        node.terms[0] if isinstance(node, Sum) and len(node.terms) == 1 else node, Numeral
    )


def with_values(glossary: Glossary, statement: Statement, found: Sequence[Finding]) -> Glossary:
    """Remember that a symbol is a number, as after γ = 0.9 or V(s_1) = 1 + 2 = 3."""
    first, last = statement.members[0], statement.members[-1]
    signs = {link.sign for link in statement.links}
    if (
        not _is_result(last)
        or not signs <= {"=", ":=", "←", "≈"}
        or any(f.verdict.wrong for f in found)
    ):
        return glossary
    origin = glossary.origin(Authority.FORMULA, statement.where(), Extent.CHAPTER)
    return (
        glossary.with_value(spelled(first), spelled(last), origin) if names_in(first) else glossary
    )


def _with_numbers(glossary: Glossary, node: Node, used: dict[str, str]) -> Node:
    def number(part: Node) -> Node | None:
        said = glossary.value_of(spelled(part))
        if said is None:
            return None
        used[f"${spelled(part)} = {said.answer}$"] = said.origin.where
        return Bracket("(", parse_formula(said.answer).chains[0].members)

    def change(part: Node) -> Node | None:
        if isinstance(part, Name):
            base = number(replace(part, sup=())) if letters.CONSTANTS.has(part) else None
            return number(part) or (
                replace(base, sup=part.sup) if isinstance(base, Bracket) else part
            )
        if not isinstance(part, Product):
            return None
        made: list[Node] = []
        for before, factor in zip((None, *part.factors), part.factors, strict=False):
            called = (
                isinstance(before, Name)
                and isinstance(factor, Bracket)
                and number(Product((before, factor)))
            )
            made = [*made[:-1], called] if called else [*made, rewritten(factor, change)]
        return joined(made)

    return rewritten(node, change)


def judge(glossary: Glossary, statement: Statement, step: int) -> Finding | None:
    """The verdict on a step between two numbers, or None if it is no such step.

    Numbers that the text has given to symbols may be stale, so they can only pass a step.
    """
    sides = statement.members[step : step + 2]
    if (found := _between_numbers(glossary, statement, step)) is not None:
        return found
    if not glossary.values or (
        all(map(names_in, sides))
        and not any(isinstance(n, Numeral) and "." in n.text for n in walk(*sides))
    ):
        return None
    used: dict[str, str] = {}
    numbers = [_with_numbers(glossary, node, used) for node in sides]
    members = (
        *statement.members[:step],
        *(replace(n, span=old.span) for n, old in zip(numbers, sides, strict=True)),
        *statement.members[step + 2 :],
    )
    repeats = head_of(sides[0]) is not None and _is_result(sides[1])
    found = (
        None if repeats else _between_numbers(glossary, replace(statement, members=members), step)
    )
    if found is None or not found.verdict.passed:
        return None
    return replace(found, reading=tuple(f"{value} ({where})" for value, where in used.items()))


def _has_decimal_comma(latex: str) -> bool:
    listed = re.sub(r"\\(max|min)\W*[(\[{][^)\]}]*", "", latex)
    return re.search(r"\d,\d", listed) is not None and re.search(r"\d\.\d", latex) is None


def _between_numbers(glossary: Glossary, statement: Statement, step: int) -> Finding | None:
    sides, sign = statement.members[step : step + 2], statement.links[step].sign
    if sign not in ("=", "≈") or (sign == "=" and all(map(_is_result, sides))):
        return None
    if _has_decimal_comma(statement.formula.latex):
        message = "a comma between digits may be a decimal comma: write 0{,}9 or 0.9"
        numeric = not any(isinstance(node, Name) for node in walk(*sides))
        return (
            statement.finding(step, Verdict.UNCHECKED, codes.NOT_PARSED, message)
            if numeric
            else None
        )
    try:
        left, right = map(_value, sides)
        _plus(left, right)
    except _NotArithmetic:
        return _irrational(glossary, statement, step)
    pairs = [pair for rows in zip(left, right, strict=True) for pair in zip(*rows, strict=True)]
    if all(x.value == y.value for x, y in pairs):
        return _decided(statement, step, _all_equal(pairs), "the arithmetic is exact")
    printed = [node.text for node in walk(sides[1]) if isinstance(node, Numeral)]
    rounds = sign == "≈" or "." in statement.relation(step)
    # A result may be cut off as well as rounded.
    unit = min(map(_unit, printed)) if rounds and (_is_result(sides[1]) or len(pairs) > 1) else 0
    if all(abs(x.value - y.value) < max(unit, y.slack) for x, y in pairs):
        close = And(tuple(abs(x.term - y.term) < max(unit, y.slack) for x, y in pairs))
        found = _decided(statement, step, close, _TO_PRECISION)
        if not found.verdict.passed:
            return found
        evidence = Evidence(1, 1, {}, float(unit or pairs[0][1].slack))
        return replace(
            found, verdict=Verdict.TESTED, code=codes.TESTED, proof=None, evidence=evidence
        )
    wrong = [(x, y) for x, y in pairs if abs(x.value - y.value) > x.slack + max(unit, y.slack)]
    if (
        not wrong
        or (sign == "≈" and not _prints_digits(sides[1]))
        or (not statement.stance.is_asserted and not statement.stance.short)
    ):
        message = "the two sides differ by no more than rounding on the way could explain"
        if wrong:
            message = "the two sides differ, and the text may mean them to"
        return statement.finding(step, Verdict.UNCHECKED, codes.OUT_OF_SCOPE, message)
    found = _decided(statement, step, _all_equal(wrong[:1]), "the arithmetic is off")
    if found.verdict is not Verdict.REFUTED:
        return found
    focus, fix = locate(statement.formula, sides[1].span), _fix(statement, step, wrong[0][0])
    return replace(found, code=codes.WRONG_ARITHMETIC, focus=focus, fix=fix)


def _irrational(glossary: Glossary, statement: Statement, step: int) -> Finding | None:
    """A root, logarithm or exponential of numbers, beside its decimals. It can only pass."""
    left, right = statement.members[step : step + 2]
    printed = spelled(right)
    if not (_is_result(right) and "." in printed and all(map(letters.EULER.has, names_in(left)))):
        return None
    for opaque in itertools.islice(opaque_claims(glossary, left, "=", right), 1):
        claim = opaque.claim
        assert isinstance(claim.statement, Compare)
        close = abs(claim.statement.left - claim.statement.right) < _unit(printed)
        found = _decided(statement, step, close, _TO_PRECISION)
        if found.verdict.passed:
            return replace(found, verdict=Verdict.TESTED, code=codes.TESTED, proof=None)
    return None


def _prints_digits(result: Node) -> bool:
    """A result after ≈ is held to its digits where it prints several."""
    digits = spelled(result).replace(".", "").lstrip("-0")
    return _is_result(result) and "." in spelled(result) and len(digits) > 1


def _all_equal(pairs: Sequence[tuple[_Rounded, _Rounded]]) -> Condition:
    equations = tuple(build.equal(x.term, y.term) for x, y in pairs)
    return equations[0] if len(equations) == 1 else And(equations)


def _decided(statement: Statement, step: int, relation: Condition, message: str) -> Finding:
    """The intervals here only choose what to claim; the kernel and the replay give the verdict."""
    found = wording.placed(statement, step, check_claim(Claim(relation)))
    return found if found.verdict is Verdict.UNCHECKED else replace(found, message=message)


def _fix(statement: Statement, step: int, right: _Rounded) -> Fix | None:
    result = statement.members[step + 1]
    if not _is_result(result):
        return None
    old = statement.text(step + 1)
    places = len(old.partition(".")[2])
    rounded = round(right.value, places)
    new = f"{float(rounded):.{places}f}" if places or rounded == right.value else str(right.value)
    at = locate(statement.formula, result.span)
    exact = check_claim(Claim(build.equal(Fraction(new), right.term))).verdict.passed
    if not (
        exact or check_claim(Claim(abs(right.term - Fraction(new)) < _unit(new))).verdict.passed
    ):
        return None
    verdict = Verdict.PROVED if exact else Verdict.TESTED
    # The slip may as well be among the terms, so this fix is never the only one.
    edits = (Edit(at, old, new),) if old in at.source else ()
    return Fix(f"{statement.text(step)} = {new}", verdict, f"${new}$ for ${old}$", edits)
