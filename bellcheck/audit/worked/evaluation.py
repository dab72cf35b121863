"""One side of a step as numbers, given the values of its quantities."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

from bellcheck.audit.worked import linear, rounding, series
from bellcheck.audit.worked.linear import Grid, of, scalar
from bellcheck.audit.worked.quantities import is_call
from bellcheck.audit.worked.rounding import MINUS, UNIT, NotArithmetic, Rounded
from bellcheck.latex.syntax import (
    Bracket,
    Cases,
    Dots,
    Mark,
    Matrix,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Raised,
    Ratio,
    Relation,
    Root,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_word,
    joined,
    names_in,
    rewritten,
    slots_of,
    unwrapped,
    walk,
)
from bellcheck.meaning.opaque import functions
from bellcheck.notation import letters

# A value, and the factors that are left after it.
Taken: TypeAlias = tuple[Grid, Sequence[Node]]
_MOST_NODES = 20_000


def _no_quantity(_: Node) -> Grid:
    raise NotArithmetic


@dataclass
class Evaluator:
    """`members` lists what a letter that an operator binds can stand for in its operand.

    `guessed`: something was read in one of several ways, so a failure shows nothing.
    """

    quantity: Callable[[Node], Grid] = _no_quantity
    is_base: Callable[[Name], bool] = lambda _: False
    members: Callable[[Name, Node], Sequence[Node]] = lambda *_: ()
    discount: Name | None = None
    logarithm: int | None = None  # Its base, where that is not e.
    mixed: bool = False  # 2½ is two and a half.
    guessed: bool = False
    _spent: int = 0

    def value(self, node: Node) -> Grid:
        self._spent += 1
        if self._spent > _MOST_NODES:
            raise NotArithmetic
        match node:
            case Numeral(text):
                return of(rounding.numeral(text))
            case Sum() if "±" not in node.signs:
                return self._sum(node)
            case Ratio(above, below):
                return linear.times(self.value(above), of(self.number(below).inverse()))
            case Raised(base, exponent):
                return self._raised(self.value(base), exponent)
            case Root(body, None):
                return of(rounding.sqrt(self.number(body)))
            case Matrix(rows) if len({len(row) for row in rows}) == 1:
                return [[self._entry(each) for each in row] for row in rows]
            case Name() | Bracket() | Product():
                return self._product(factors_of(node))
        raise NotArithmetic

    def number(self, node: Node) -> Rounded:
        return scalar(self.value(node))

    def _entry(self, node: Node) -> linear.Form:
        grid = self.value(node)
        if linear.shape(grid) != (1, 1):
            raise NotArithmetic
        return grid[0][0]

    def _sum(self, node: Sum) -> Grid:
        terms = [
            linear.times(of(MINUS if sign == "-" else UNIT), self.value(term))
            for sign, term in zip(node.signs, node.terms, strict=True)
            if not isinstance(term, Dots)
        ]
        if len(terms) == len(node.terms):
            return reduce(linear.plus, terms)
        gap, numbers = node.terms.index(Dots()), [scalar(term) for term in terms]
        if len(terms) + 1 < len(node.terms):
            raise NotArithmetic
        if gap < len(terms):
            self.guessed = True
            return of(series.bridged(numbers[:gap], numbers[gap:]))
        rate = None if self.discount is None else self.number(self.discount)
        total, certain = series.endless(numbers, rate)
        self.guessed |= not certain
        return of(total)

    def _product(self, factors: Sequence[Node]) -> Grid:
        if len(factors) == 2 and has_mixed_number(Product(tuple(factors))):
            return (linear.plus if self.mixed else linear.times)(*map(self.value, factors))
        match factors:
            case (Operator("log"), Numeral(), Mark("/"), Numeral()):  # It may be of the fraction.
                self.guessed = True
        before, divided = factors[0], False
        total, rest = self._factor(factors)
        while rest:
            sign = rest[0].sign if isinstance(rest[0], Mark) else ""
            rest = rest[1:] if sign else rest
            if not rest or sign not in ("", "·", "×", "/"):
                raise NotArithmetic
            # "1 000", "2 1/2", "0.9^20" and "1/2(3)" can each be read in two ways.
            touches = isinstance(before, Numeral) and isinstance(rest[0], Numeral | Ratio)
            touches = touches or (isinstance(before, Raised) and isinstance(rest[0], Numeral))
            if not sign and (touches or (divided and isinstance(rest[0], Bracket | Numeral))):
                raise NotArithmetic
            self.guessed |= divided and not sign
            before, divided = rest[0], sign == "/"
            value, rest = self._factor(rest)
            total = linear.times(total, of(scalar(value).inverse()) if divided else value)
        return total

    def _factor(self, factors: Sequence[Node]) -> Taken:
        first, rest = factors[0], factors[1:]
        match first:
            case Name():
                value, rest = self._name(first, rest)
            case Operator():
                value, rest = self._operator(first, rest)
            case Bracket():
                value = self._bracket(first)
            case _:
                value = self.value(first)
        if rest and rest[0] == Mark("!") and (count := scalar(value).whole()) >= 0:
            return of(Rounded(Fraction(math.factorial(count)))), rest[1:]
        return value, rest

    def _name(self, name: Name, rest: Sequence[Node]) -> Taken:
        if letters.PERCENT.has(name):
            return of(Rounded(Fraction(1, 100))), rest
        if letters.EULER.has(name) and len(name.sup) < 2 and not name.sub:
            self.guessed |= not name.sup
            return of(rounding.exp(self.number(name.sup[0]) if name.sup else UNIT)), rest
        if (
            rest
            and isinstance(call := rest[0], Bracket)
            and (letters.CLIP.has(name) or letters.TANH.has(name))
        ):
            if (written := functions.written_out(name, call)) is not None:
                return self.value(written), rest[1:]
        if rest and letters.MEAN.has(name) and (listed := _listed(rest[0])):
            total = reduce(linear.plus, map(self.value, listed))
            return linear.times(total, of(Rounded(Fraction(1, len(listed))))), rest[1:]
        if rest and isinstance(call := rest[0], Bracket) and is_call(name, call):
            if len(slots_of(call)) > 1 or not self.is_base(name):
                value = self.quantity(Product((name, replace(call, sup=()))))
                return reduce(self._raised, call.sup, value), rest[1:]
        base = replace(name, sup=name.sup[:-1])
        if name.sup and (letters.TRANSPOSE.has(name.sup[-1]) or self._is_power(base, name.sup[-1])):
            return self._raised(self.quantity(base), name.sup[-1]), rest
        return self.quantity(name), rest

    def _is_power(self, base: Name, top: Node) -> bool:
        label = isinstance(top, Bracket) or is_word(top) or letters.STAR.has(top)
        return not label and top != letters.PI and self.is_base(base)

    def _raised(self, grid: Grid, exponent: Node) -> Grid:
        if letters.TRANSPOSE.has(exponent):
            if linear.shape(grid) == (1, 1) and not letters.SURE_TRANSPOSE.has(exponent):
                raise NotArithmetic
            return linear.transposed(grid)
        if linear.shape(grid) == (1, 1):
            return of(rounding.power(scalar(grid), self.number(exponent)))
        return linear.power(grid, self.number(exponent).whole())

    def _bracket(self, bracket: Bracket) -> Grid:
        items, kind = bracket.items, bracket.kind
        if len(slots_of(bracket)) != len(items) or bracket.closer or not items:
            raise NotArithmetic
        if kind in "|‖" and len(items) == 1:
            value = of(self._norm(self.value(items[0]), bracket))
        elif kind in "⌊⌈" and len(items) == 1:
            whole = math.floor if kind == "⌊" else math.ceil
            value = of(Rounded(Fraction(whole(self.number(items[0]).value))))
        elif (
            bracket.sub
            or kind not in "([{⟨"
            or (kind == "{" and len(items) > 1)
            or (kind == "⟨" and len(items) < 3)
        ):
            raise NotArithmetic
        else:
            value = self.value(items[0]) if len(items) == 1 else [[*map(self._entry, items)]]
        value = linear.transposed(value) if bracket.primes else value
        return reduce(self._raised, bracket.sup, value)

    def _norm(self, grid: Grid, bracket: Bracket) -> Rounded:
        entries = [linear.constant(entry) for row in grid for entry in row]
        sizes = [each * (MINUS if each.value < 0 else UNIT) for each in entries]
        order = "".join(getattr(each, "text", "?") for each in bracket.sub)
        if len(sizes) == 1 or (1 in linear.shape(grid) and order == "1"):
            return reduce(Rounded.__add__, sizes)
        if 1 in linear.shape(grid) and order == "2":
            return rounding.sqrt(reduce(Rounded.__add__, (each * each for each in sizes)))
        if 1 in linear.shape(grid) and letters.NORM_ORDERS.get(order) == "∞":
            return _best("max", sizes)
        raise NotArithmetic

    def _operator(self, operator: Operator, rest: Sequence[Node]) -> Taken:
        kind = operator.kind
        if not rest:
            raise NotArithmetic
        if kind in ("log", "exp") and not operator.sup:
            value, rest = self._factor(rest)
            return of(self._elementary(operator, scalar(value))), rest
        if kind in ("Pr", "E", "Var") and isinstance(rest[0], Bracket):
            letter = (
                letters.as_probability(operator)
                if kind == "Pr"
                else Name(kind, sub=operator.sub, sup=operator.sup)
            )
            value = self.quantity(Product((letter, replace(rest[0], sup=()))))
            return reduce(self._raised, rest[0].sup, value), rest[1:]
        if kind in ("max", "min") and (listed := _listed(rest[0])):
            return of(_best(kind, [*map(self.number, listed)])), rest[1:]
        if kind not in ("max", "min", "sum", "prod"):
            raise NotArithmetic
        end = len(rest)
        if kind == "prod":  # A factor after a times sign, without the index, may be outside it.
            later = (at for at, each in enumerate(rest) if each in (Mark("×"), Mark("·")))
            names = bound_names(operator)
            outside = (at for at in later if not set(names) & set(names_in(*rest[at:])))
            end = next(outside, end)
            self.guessed |= end < len(rest)
        return self._fold(operator, joined(rest[:end])), rest[end:]

    def _elementary(self, operator: Operator, x: Rounded) -> Rounded:
        if operator.kind == "exp":
            return rounding.exp(x)
        base = self.number(operator.sub[0]) if operator.sub else None
        if base is None and self.logarithm is not None:
            base = Rounded(Fraction(self.logarithm))
        return rounding.log(x) * (UNIT if base is None else rounding.log(base).inverse())

    def _fold(self, operator: Operator, body: Node) -> Grid:
        match operator.sub, operator.sup:
            case (Relation((Name() as letter, first), ("=",)),), (last,):
                start, endless = self.number(first).whole(), letters.INFINITY.has(last)
                end = start + 3 if endless else self.number(last).whole()
                members: Sequence[Node] = [Numeral(str(n)) for n in range(start, end + 1)]
            case (Name() as letter,) | (Relation((Name() as letter, _), ("∈",)),), ():
                members, endless, self.guessed = self.members(letter, body), False, True
            case _:
                raise NotArithmetic
        terms = [self.value(_at(body, letter, each)) for each in members]
        if not terms or (endless and operator.kind != "sum"):
            raise NotArithmetic
        if endless:
            total, certain = series.endless([*map(scalar, terms)], None)
            self.guessed |= not certain
            return of(total)
        if operator.kind in ("max", "min"):
            return of(_best(operator.kind, [*map(scalar, terms)]))
        return reduce(linear.plus if operator.kind == "sum" else linear.times, terms)


def has_mixed_number(node: Node) -> bool:
    return any(
        [type(each) for each in factors_of(part)] == [Numeral, Ratio]
        and all(isinstance(n, Numeral | Ratio) for n in walk(part)[1:])
        and len(walk(part)) == 5
        for part in walk(node)
    )


def arguments_of_extremum(node: Node) -> Sequence[Node]:
    match factors_of(node):
        case (Operator("max" | "min"), listed):
            return _listed(listed)
    return ()


def _listed(node: Node) -> Sequence[Node]:
    node = unwrapped(node)
    if isinstance(node, Bracket) and len(node.items) > 1:
        return node.items
    if isinstance(node, Matrix):
        return [row[0] for row in node.rows if len(row) == 1]
    return [body for body, _ in node.rows] if isinstance(node, Cases) else ()


def _best(kind: str, entries: Sequence[Rounded]) -> Rounded:
    best = (max if kind == "max" else min)(entries, key=lambda entry: entry.value)
    rivals = (e for e in entries if abs(e.value - best.value) <= e.slack + best.slack)
    return replace(best, slack=max(each.slack for each in rivals))


def _at(body: Node, letter: Name, member: Node) -> Node:
    """With a member for the letter, and R_3 for R_{2+1}."""

    def counted(script: Node) -> Node:
        script = rewritten(script, change)
        if isinstance(script, Sum) and all(isinstance(t, Numeral) for t in script.terms):
            count = Evaluator().number(script).whole()
            return Numeral(str(count)) if count >= 0 else script
        return script

    def change(node: Node) -> Node | None:
        if isinstance(node, Name) and replace(node, sup=()) == letter:
            return Bracket("(", (member,), sup=node.sup) if node.sup else member
        if isinstance(node, Name):
            return replace(
                node, sub=tuple(map(counted, node.sub)), sup=tuple(map(counted, node.sup))
            )
        if isinstance(node, Product) and letter in node.factors:
            grouped = Bracket("(", (member,), silent=True)
            return Product(
                tuple(grouped if f == letter else rewritten(f, change) for f in node.factors)
            )
        return None

    return rewritten(body, change)
