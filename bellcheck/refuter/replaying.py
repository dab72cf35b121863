"""A claim on one instance, by the naive evaluator."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq

from bellcheck.language.claims import Claim
from bellcheck.language.terms import And, Condition, Term
from bellcheck.refuter.hypotheses import constructive
from bellcheck.refuter.instances import fillings, to_point, variable_values
from bellcheck.refuter.limits import PastLimit
from bellcheck.refuter.naive.interpreter import Interpreter
from bellcheck.refuter.naive.numbers import Undefined, rounded
from bellcheck.refuter.results import Instance
from bellcheck.refuter.worlds import unknowns


@dataclass(frozen=True)
class Replay:
    """Whether the hypotheses and the statement hold (None: undefined), and the deciding sides.

    Where `exact` is false, logs, exponentials or roots were rounded to 80 digits.
    """

    given: bool | None
    holds: bool | None
    lhs: str
    rhs: str
    exact: bool = True


def _interpreter(node: Term | Condition, instance: Instance) -> Interpreter:
    sizes = to_point(node, instance).world.sizes
    tables, values = dict(fillings(node, instance)), variable_values(node, instance)
    return Interpreter(sizes, tables, values, instance.variables)


def replay(claim: Claim, instance: Instance) -> Replay:
    """A table that the instance leaves out is taken from the hypothesis that defines it."""
    if len(dict(fillings(claim.whole, instance))) < len(unknowns(claim.whole)):
        claim = _with_missing_built(claim, instance)
    naive = _interpreter(claim.whole, instance)

    def truth(condition: Condition) -> bool | None:
        try:
            return naive.holds(condition, naive.start)
        except Undefined:
            return None

    try:
        given, holds = truth(And(tuple(claim.given))), truth(claim.statement)
        sides = ("", "") if holds is None else naive.sides(claim.statement, naive.start)
    except RecursionError:
        raise PastLimit("the depth of recursion") from None
    lhs, rhs = ("" if x == "" else _text(Fraction(x), exact=not naive.rounded) for x in sides)
    return Replay(given, holds, lhs, rhs, not naive.rounded)


def _text(value: Fraction, *, exact: bool) -> str:
    # Python refuses to print an integer of over 4,300 digits.
    return str(fmpq(value.numerator, value.denominator)) if exact else f"{rounded(value):.15g}"


def _with_missing_built(claim: Claim, instance: Instance) -> Claim:
    built = constructive(claim).claim
    if len(dict(fillings(built.whole, instance))) == len(unknowns(built.whole)):
        return built
    return constructive(claim, frozenset(dict(fillings(claim.whole, instance)))).claim


def evaluate_naively(term: Term, instance: Instance) -> Fraction | int | None:
    """What `evaluate` gives, by other means; irrational values are rounded to 80 digits."""
    naive = _interpreter(term, instance)
    try:
        value: Fraction | int = naive.value(term, naive.start)
    except Undefined:
        return None
    except RecursionError:
        raise PastLimit("the depth of recursion") from None
    return value
