"""Hypotheses that random instances would never meet are met by construction.

`f(x) = term` makes f that term. `term ≤ f(x)` makes f the term plus a new nonnegative symbol,
which the search sets to zero as often as not. Where the term mentions f, f is a recursion or a
fixed point. `f(x) ≤ 1` narrows the domain of f.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from bellcheck.language.build import (
    NONNEGATIVE,
    POSITIVE,
    equal,
    fold,
    for_all,
    indices_of,
    sum_over,
)
from bellcheck.language.claims import Claim
from bellcheck.language.terms import (
    INTEGER,
    ONE,
    REAL,
    ZERO,
    And,
    Apply,
    Builtin,
    Compare,
    Condition,
    Distribution,
    FixedPoint,
    Fold,
    ForAll,
    Function,
    If,
    Interval,
    Not,
    Number,
    Or,
    Recursive,
    Series,
    Symbol,
    Table,
    Term,
    Var,
    as_term,
)
from bellcheck.language.traversal import free, fresh, on_trajectory, substitute
from bellcheck.refuter.indices import linear
from bellcheck.refuter.lowering import inlined

_FLIPPED = {"=": "=", "<=": ">=", "<": ">", ">=": "<=", ">": "<"}
# A bound for every integer is set from this many of them, and then checked.
_INTEGERS_COVERED = 12


@dataclass(frozen=True)
class Formulation:
    """A claim whose instances are instances of another, once `derived` is filled in."""

    claim: Claim
    derived: Mapping[Symbol, Table]


@dataclass(frozen=True)
class _Clause:
    """For all `bound` that meet `guards`: call `sign` other."""

    source: Condition
    bound: tuple[Var, ...]
    guards: tuple[Condition, ...]
    symbol: Symbol
    args: tuple[Term, ...]
    sign: str
    other: Term


def conjuncts(condition: Condition) -> list[Condition]:
    match condition:
        case And(parts):
            return [each for part in parts for each in conjuncts(part)]
        case ForAll(var, body):
            return [ForAll(var, each) for each in conjuncts(body)]
    return [condition]


def unquantified(condition: Condition) -> tuple[tuple[Var, ...], Condition]:
    bound: tuple[Var, ...] = ()
    while isinstance(condition, ForAll):
        bound, condition = (*bound, condition.var), condition.body
    return bound, condition


def _clauses(source: Condition) -> Iterator[_Clause]:
    bound, core = unquantified(source)
    guards: tuple[Condition, ...] = ()
    if isinstance(core, Or) and core.parts:
        guards = tuple(map(Not, core.parts[:-1]))
        more, core = unquantified(core.parts[-1])
        if any(var in free(guard) for var in more for guard in guards):
            return
        bound += more
    if isinstance(core, Compare) and not on_trajectory(source):
        turns = ((core.left, core.sign, core.right), (core.right, _FLIPPED[core.sign], core.left))
        for side, sign, other in turns:
            match side:
                case Apply(Symbol() as symbol, args):
                    fits = side.sort is REAL or (side.sort is other.sort and sign == "=")
                    if fits and not any(symbol in free(part) for part in (*guards, *args)):
                        yield _Clause(source, bound, guards, symbol, args, sign, other)


def _at(clause: _Clause, params: tuple[Var, ...]) -> tuple[Condition, Term, bool] | None:
    """Where the clause speaks of the entry at `params`, its other side, and if that is all."""
    names: dict[Var, Term] = {}
    guards = list(clause.guards)
    for param, arg in zip(params, clause.args, strict=True):
        atoms = [atom for atom, each in linear(arg).parts if each == 1]
        var = atoms[0] if len(atoms) == len(linear(arg).parts) == 1 else None
        if isinstance(var, Var) and var in clause.bound and var not in names:
            names[var] = param - linear(arg).constant if var.over is INTEGER else param
            guards += [var >= 0] if var.over is INTEGER else []
        else:
            guards.append(equal(param, arg))
    guard, other, complete = And(tuple(guards)), clause.other, True
    for var in clause.bound:
        if var not in names and (var in free(guard) or (clause.sign == "=" and var in free(other))):
            return None
        if var not in names and var in free(other):
            how: Fold = "max" if clause.sign[0] == ">" else "min"
            if var.over is INTEGER:
                other = Series(how, var, as_term(0), as_term(_INTEGERS_COVERED), other)
                complete = False
            else:
                other = fold(how, var, other)
    return substitute(guard, names), substitute(other, names), complete


def _narrowed(clause: _Clause) -> Symbol | None:
    domain, other = clause.symbol.domain, clause.other
    everywhere = len(set(clause.args) & set(clause.bound)) == len(clause.args)
    if not (isinstance(other, Number) and everywhere) or clause.guards or clause.sign == "=":
        return None
    if isinstance(domain, Distribution):
        positive = clause.sign == ">" and other.value == 0
        return replace(clause.symbol, domain=replace(domain, positive=True)) if positive else None
    strict = len(clause.sign) == 1
    if clause.sign[0] == ">":
        if domain.low is None or (other.value, strict) > (domain.low, domain.open_low):
            domain = replace(domain, low=other.value, open_low=strict)
    elif domain.high is None or (-other.value, strict) > (-domain.high, domain.open_high):
        domain = replace(domain, high=other.value, open_high=strict)
    if domain.low is not None and domain.high is not None and domain.low >= domain.high:
        return None
    return replace(clause.symbol, domain=domain)


def _within_domain(symbol: Symbol, params: tuple[Var, ...]) -> list[Condition]:
    entry, domain = symbol(*params), symbol.domain
    if isinstance(domain, Distribution):
        row = sum_over(params[-domain.over :], entry)
        signs = for_all(params, entry > 0 if domain.positive else entry >= 0)
        return [signs, for_all(params[: -domain.over], equal(row, 1))]
    limits = []
    if domain.low is not None:
        limits.append(entry > domain.low if domain.open_low else entry >= domain.low)
    if domain.high is not None:
        limits.append(entry < domain.high if domain.open_high else entry <= domain.high)
    return [for_all(params, limit) for limit in limits]


def _construct(clauses: list[_Clause], claim: Claim) -> tuple[Table, list[Condition]] | None:
    """A table that meets clauses on one symbol, and the hypotheses that then remain."""
    first, symbol = clauses[0], clauses[0].symbol
    params = tuple(Var(f"{var.name} entry", var.over) for var in indices_of(symbol))
    spare = fresh(replace(symbol, name=rf"\mathrm{{free}}[{symbol.name}]"), claim.whole)
    readings = [(clause, read) for clause in clauses if (read := _at(clause, params))]
    if not readings:
        return None
    body, met = spare(*params), []
    if first.sign == "=":
        for _, (guard, other, _) in reversed(readings):
            body = other if guard is And(()) else If(guard, other, body)
        met = [readings[0][0].source]
    else:
        readings = [each for each in readings if each[1][0] is readings[0][1][0]]
        body = _with_slack(readings, spare, params)
        met = [clause.source for clause, (_, _, complete) in readings if complete]
    over_time = any(var.over is INTEGER for clause, _ in readings for var in clause.bound)
    if symbol in free(body) and INTEGER in symbol.takes and not over_time:
        # One entry is tied to others, which are most likely not tied themselves.
        body, met = substitute(body, {symbol: spare}), []
    table: Table = Function(symbol.name, params, body)
    if symbol in free(body) and INTEGER in symbol.takes:
        table = Recursive(symbol.name, params, body, symbol)
    elif symbol in free(body):
        if symbol.result is not REAL or not params:
            return None
        if isinstance(symbol.domain, Distribution):
            # An equation such as d = dP leaves the scale open, and the total settles it.
            row = params[-symbol.domain.over :]
            body, met = body + (1 - sum_over(row, symbol(*params))) / sum_over(row, 1), []
        table = FixedPoint(symbol.name, params, body, symbol)
    left = [each for each in claim.given if each not in met]
    surely_within = symbol.result.finite or (
        symbol.domain is Distribution()
        and all(_is_point_mass(read[1], params[-1]) for _, read in readings)
    )
    return table, left + ([] if surely_within else _within_domain(symbol, params))


def _is_point_mass(term: Term, var: Var) -> bool:
    match term:
        case Apply(Function(name), _) if name:
            return _is_point_mass(inlined(term), var)
        case If(Compare("=", left, right), then, otherwise):
            return left is var and var not in free(right) and (then, otherwise) == (ONE, ZERO)
    return False


def _with_slack(
    readings: list[tuple[_Clause, tuple[Condition, Term, bool]]],
    spare: Symbol,
    params: tuple[Var, ...],
) -> Term:
    first, (guard, _, _) = readings[0]
    domain, above = first.symbol.domain, first.sign[0] == ">"
    assert isinstance(domain, Interval)
    strict = any(len(clause.sign) == 1 for clause, _ in readings)
    name = spare.name.replace("free", "slack", 1)
    slack = Symbol(name, spare.takes, POSITIVE if strict else NONNEGATIVE)(*params)
    end = domain.low if above else domain.high
    bounds = (*(other for _, (_, other, _) in readings), *([] if end is None else [as_term(end)]))
    edge = Builtin("max", bounds) + slack if above else Builtin("min", bounds) - slack
    return edge if guard is And(()) else If(guard, edge, spare(*params))


def _priority(clause: _Clause) -> tuple[bool, ...]:
    """Equations first, and plain scalars before the tables of the model."""
    symbol = clause.symbol
    over_time = any(var.over is INTEGER for var in clause.bound)
    if clause.sign == "=":
        return False, bool(symbol.role), not over_time, bool(symbol.takes)
    return True, bool(symbol.takes), clause.sign[0] == "<", not over_time


def _step(claim: Claim, keep: frozenset[Symbol]) -> tuple[Symbol, Table, list[Condition]] | None:
    clauses = [c for each in claim.given for c in _clauses(each) if c.symbol not in keep]
    for clause in clauses:
        if narrow := _narrowed(clause):
            return (
                clause.symbol,
                narrow,
                [each for each in claim.given if each is not clause.source],
            )
    clauses.sort(key=_priority)
    for clause in clauses:
        symbol = clause.symbol
        if clause.sign != "=" and (symbol.role or isinstance(symbol.domain, Distribution)):
            continue
        if symbol.name.startswith((r"\mathrm{slack}", r"\mathrm{free}")):
            continue
        alike = [c for c in clauses if c.symbol is symbol and c.sign[0] == clause.sign[0]]
        if built := _construct(alike, claim):
            return symbol, *built
    return None


@lru_cache(maxsize=512)
def constructive(claim: Claim, keep: frozenset[Symbol] = frozenset()) -> Formulation:
    """The claim with as many hypotheses as possible built in. Symbols in `keep` stay free."""
    current = Claim(claim.statement, [each for given in claim.given for each in conjuncts(given)])
    derived: dict[Symbol, Table] = {}
    while step := _step(current, keep):
        symbol, table, given = step
        change = {symbol: table}
        derived = {old: substitute(new, change) for old, new in derived.items()} | {symbol: table}
        given = [substitute(each, change) for each in given]
        current = Claim(substitute(current.statement, change), given)
    original = free(claim.whole)
    return Formulation(
        current, {old: new for old, new in derived.items() if old in original and new is not old}
    )
