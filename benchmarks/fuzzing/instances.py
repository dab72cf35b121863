"""Instances full of coincidences, and what the naive evaluator makes of a claim on them.

Each instance takes its numbers from a pool of two or three, so that scalars are equal, entries
tie or vanish, and a range's closed ends, such as γ = 0 and λ = 1, come up all the time. Sequences
repeat, so they meet the one assumption that a proof can print: that they are bounded.
"""

from fractions import Fraction
from functools import cache
from random import Random
from typing import Any

from bellcheck.language import INTEGER, PARAMETER, STATE, Claim, Interval, Symbol
from bellcheck.language.terms import Distribution
from bellcheck.language.traversal import free_vars
from bellcheck.refuter import CannotEvaluate, Filling, Instance
from bellcheck.refuter.limits import PastLimit
from bellcheck.refuter.naive.interpreter import Interpreter
from bellcheck.refuter.naive.numbers import Undefined
from bellcheck.refuter.worlds import finite_sorts, unknowns

_NUMBERS = ("0", "0", "1", "1", "-1", "-1", "1/2", "1/2", "2", "-1/2", "-2")
_INTEGERS = (0, 0, 0, 1, 1, 2, 3)
_SEQUENCE_LENGTH = 3
_MOST_STEPS = 4_000


class _QuickInterpreter(Interpreter):
    """It gives up early: a slow instance costs as much as hundreds of others."""

    spent = 0

    def spend(self, steps: int = 1) -> None:
        self.spent += steps
        if self.spent > _MOST_STEPS:
            raise PastLimit("the work of one instance")


@cache
def _allowed(domain: Interval) -> tuple[str, ...]:
    def within(number: str) -> bool:
        value, low, high = Fraction(number), domain.low, domain.high
        above = low is None or low < value or (low == value and not domain.open_low)
        return above and (high is None or value < high or (value == high and not domain.open_high))

    return tuple(filter(within, _NUMBERS))


def _filling(symbol: Symbol, sizes: dict[str, int], pool: list[str], random: Random) -> Filling:
    shape = [_SEQUENCE_LENGTH if sort is INTEGER else sizes[sort.name] for sort in symbol.takes]
    domain = symbol.domain
    if isinstance(domain, Distribution):
        assert domain.over == 1
        weights = random.choice([(1,), (1, 2)] if domain.positive else [(0,), (0, 1), (0, 1, 2)])
        width = shape.pop()

        def entry() -> Any:
            row = random.choices(weights, k=width)
            row[random.randrange(width)] += not any(row)
            return [f"{each}/{sum(row)}" for each in row]

    else:
        options: list[Any] = [each for each in pool if each in _allowed(domain)]
        if symbol.result.finite:
            options = list(range(sizes[symbol.result.name]))
        elif symbol.result is INTEGER:
            options = [-2, -1, 0, 1, 2]
        elif len(options) < 2:
            options.append(random.choice(_allowed(domain)))

        def entry() -> Any:
            return str(random.choice(options))

    def nested(lengths: list[int]) -> Any:
        return [nested(lengths[1:]) for _ in range(lengths[0])] if lengths else entry()

    sorts = tuple(sort.name for sort in symbol.takes)
    first, repeat_from = (
        (random.choice((0, -1)), random.choice((1, 2))) if INTEGER in symbol.takes else (0, 0)
    )
    return Filling(
        symbol.name, sorts, nested(shape), symbol.role, symbol.result.name, first, repeat_from
    )


def counterexample(claim: Claim, random: Random, tries: int) -> Instance | None:
    """An instance on which everything is defined, the hypotheses hold and the statement fails."""
    whole = claim.whole
    for _ in range(tries):
        sizes = {
            sort.name: len(sort.members)
            or random.choice({STATE: (1, 2, 2, 2, 2, 3), PARAMETER: (1,)}.get(sort, (1, 2, 2, 2)))
            for sort in finite_sorts(whole)
        }
        pool = random.sample(_NUMBERS, random.choice((2, 3, 3, 6)))
        tables = {symbol: _filling(symbol, sizes, pool, random) for symbol in unknowns(whole)}
        variables = {
            var: random.randrange(sizes[var.over.name])
            if var.over.finite
            else random.choice(_INTEGERS)
            for var in free_vars(whole)
        }
        naive = _QuickInterpreter(sizes, tables, variables)
        try:
            if all(naive.holds(each, naive.start) for each in claim.given):
                if not naive.holds(claim.statement, naive.start):
                    named = {var.name: value for var, value in variables.items()}
                    return Instance(sizes, tuple(tables.values()), named)
        except (Undefined, RecursionError):
            continue
        except CannotEvaluate:
            return None
    return None
