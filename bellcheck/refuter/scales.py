"""Which sizes and integers a claim is tried at, beyond the smallest."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil

from bellcheck.language import terms as t
from bellcheck.language.build import for_all
from bellcheck.language.claims import Claim
from bellcheck.language.terms import ACTION, INTEGER, STATE, Node, Sort, Var
from bellcheck.language.traversal import bound_by, children, free, fresh, substitute, walk
from bellcheck.refuter.assessing import Problem
from bellcheck.refuter.hypotheses import unquantified
from bellcheck.refuter.worlds import finite_sorts, integers

SIZES = (5, 12, 24, 48)
INTEGERS = (7, 10, 16, 40, 125, 500, 2000)
# A constant in the claim adds a step just past it, up to these.
LARGEST_SIZE, LARGEST_INTEGER = 256, 1_000_000


@dataclass(frozen=True)
class Scale:
    """A size for each sort, by name, and a value for each free integer."""

    sizes: Mapping[str, int]
    env: Mapping[Var, int]


@dataclass(frozen=True)
class Direction:
    """Sorts and integers that grow together, through `steps`."""

    sorts: tuple[str, ...]
    variables: tuple[Var, ...]
    steps: tuple[int, ...] = ()

    def reached(self, scale: Scale) -> int:
        sizes = [scale.sizes[name] for name in self.sorts]
        return max(sizes or [scale.env[var] for var in self.variables])

    def at(self, start: Scale, step: int) -> Scale:
        """The integers keep their differences, and so most hypotheses on their order."""
        shift = step - max((start.env[var] for var in self.variables), default=0)
        moved = {var: start.env[var] + shift for var in self.variables}
        return Scale({**start.sizes, **dict.fromkeys(self.sorts, step)}, {**start.env, **moved})


def with_integers_free(claim: Claim) -> Claim:
    """The same claim, with the integers that its whole statement is quantified over made free."""
    bound, core = unquantified(claim.statement)
    if len(set(bound)) < len(bound):
        return claim
    for var in bound:
        if var.over is INTEGER and any(var in free(each) for each in claim.given):
            core = substitute(core, {var: fresh(var, core, claim.whole, *bound)})
    return replace(claim, statement=for_all([var for var in bound if var.over.finite], core))


def ranged_sorts(node: Node) -> list[Sort]:
    """The sorts of open size that something ranges over. The size of any other hardly matters."""
    found: set[Sort] = set()
    for each in walk(node):
        match each:
            case t.Symbol(domain=t.Distribution(over)):
                found.update(each.takes[-over:])
            case t.At(sort, _):
                found.add(sort)
            case t.Proportional(_, _, variables):
                found.update(var.over for var in variables)
            case t.Reduce() | t.ArgMax() | t.ForAll() | t.FixedPoint():
                found.update(var.over for var in bound_by(each) if isinstance(var, Var))
    return [sort for sort in finite_sorts(node) if sort in found and not sort.members]


def uneven_sizes(sorts: Sequence[Sort]) -> Iterator[dict[str, int]]:
    """Small sizes at which each sort but states and actions is the smallest, or the largest."""
    for own, rest in ((1, 2), (3, 2), (2, 3)) if len(sorts) > 1 else ():
        for sort in sorts:
            if sort not in (STATE, ACTION):
                yield {each.name: own if each is sort else rest for each in sorts}


def _constants(node: Node) -> Iterator[t.Number]:
    """Its numbers other than 0, ±1 and plain exponents."""
    for each in walk(node):
        for part in (each.base,) if isinstance(each, t.Power) else children(each):
            if isinstance(part, t.Number) and abs(part.value) not in (0, 1):
                yield part


def _counts_or_branches(node: Node) -> bool:
    match node:
        case t.Reduce("sum", var, body):
            parts = body.terms if isinstance(body, t.Add) else (body,)
            return any(var not in free(part) for part in parts)
        case t.Builtin(name, _):
            return name not in ("log", "exp")
        case t.Compare(sign, left, _):
            return sign != "=" and left.sort is t.REAL
    return isinstance(node, t.Reduce | t.ArgMax)


def is_plain_identity(problem: Problem) -> bool:
    """An equation with no size, constant, free integer or order in it: scale plays no part."""
    whole = problem.whole
    if not problem.is_identity or integers(whole) or any(_constants(whole)):
        return False
    return not any(map(_counts_or_branches, walk(whole)))


def directions(node: Node, sorts: Sequence[str], variables: Sequence[Var]) -> list[Direction]:
    """Each sort alone; the integers alone, all but one and all; then everything at once."""
    scales = (max(abs(each.value), 1 / abs(each.value)) for each in _constants(node))
    marks = sorted({ceil(each) + 1 for each in scales})
    sizes = (*SIZES, *[mark for mark in marks if SIZES[-1] < mark <= LARGEST_SIZE][-1:])
    steps = (*INTEGERS, *[mark for mark in marks if INTEGERS[-1] < mark <= LARGEST_INTEGER][-1:])
    groups: list[tuple[Var, ...]] = [(var,) for var in variables]
    groups += [tuple(each for each in variables if each is not var) for var in variables]
    found = [Direction((name,), (), sizes) for name in sorts]
    found += [Direction((), g, steps) for g in dict.fromkeys([*groups, tuple(variables)]) if g]
    if sorts and len(sorts) + len(variables) > 1:
        found.append(Direction(tuple(sorts), tuple(variables), SIZES[:-1]))
    return found
