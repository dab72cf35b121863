"""Between an `Instance`, which is plain data, and a `World` of one exact instance."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from bellcheck.language.terms import INTEGER, Distribution, Node, Symbol, Var
from bellcheck.language.traversal import free_vars
from bellcheck.refuter.derivatives import DERIVATIVE, moved_by
from bellcheck.refuter.results import Filling, Instance
from bellcheck.refuter.tensors import Array
from bellcheck.refuter.worlds import Window, World, finite_sorts, is_path, unknowns

FORMAT = 1


class InstanceError(ValueError):
    """An instance that does not fit the claim it is used with."""


@dataclass(frozen=True)
class Point:
    """One exact instance, with values for free variables."""

    world: World
    values: Mapping[Var, int]

    @property
    def env(self) -> dict[Var, int]:
        return {var: value for var, value in self.values.items() if var.over is INTEGER}


def point_at(node: Node, world: World, at: int, values: Mapping[Var, int]) -> Point:
    """One instance of an exact batch, with only what `node` mentions."""
    tables = {s: world.tables[s].take([at], -1, mode="clip") for s in unknowns(node)}
    sizes = {sort.name: world.size(sort) for sort in finite_sorts(node)}
    return Point(replace(world, sizes=sizes, tables=tables, count=1), values)


def _signature(symbol: Symbol) -> tuple[str, tuple[str, ...], str]:
    name = symbol.result.name if is_path(symbol) else symbol.name
    return name, tuple(sort.name for sort in symbol.takes), symbol.result.name


def fillings(node: Node, instance: Instance) -> Iterator[tuple[Symbol, Filling]]:
    """The symbols of `node` that the instance fills, with each derivative as a direction."""
    found = dict(_matched(node, instance))
    for symbol, filling in found.items():
        is_derivative = filling.role == DERIVATIVE
        yield symbol, _as_direction(node, symbol, found) if is_derivative else filling


def with_derivatives(node: Node, instance: Instance) -> Instance:
    """The same instance, with the derivative of each moving table in place of its direction."""
    found, shown = dict(_matched(node, instance)), {}
    for symbol, law in moved_by(node).items():
        slopes = _table(symbol, found[symbol])
        if law is not None:
            chances = _table(law, found[law])
            slopes = chances * (slopes - _row_sums(law, chances * slopes))
        values = slopes[..., 0].astype(str).tolist()
        shown[id(found[symbol])] = replace(found[symbol], values=values, role=DERIVATIVE)
    return replace(instance, tables=tuple(shown.get(id(each), each) for each in instance.tables))


def _row_sums(law: Symbol, table: Array) -> Array:
    assert isinstance(law.domain, Distribution)
    return table.sum(tuple(range(-1 - law.domain.over, -1)), keepdims=True)


def _as_direction(node: Node, symbol: Symbol, found: Mapping[Symbol, Filling]) -> Filling:
    law, filling = moved_by(node).get(symbol, symbol), replace(found[symbol], role="")
    if law is None:
        return filling
    if law is symbol or law not in found:
        raise InstanceError(f"the instance lacks the table that {symbol.name} is the derivative of")
    slopes, chances = _table(symbol, filling), _table(law, found[law])
    if slopes.shape[1:] != chances.shape:
        raise InstanceError(f"{symbol.name} does not have the shape of {law.name}")
    if (_row_sums(law, slopes) != 0).any() or ((chances == 0) & (slopes != 0)).any():
        raise InstanceError(f"{symbol.name} must sum to 0, and be 0 where {law.name} is")
    direction = slopes / np.where(chances == 0, 1, chances)
    return replace(filling, values=direction[..., 0].astype(str).tolist())


def _matched(node: Node, instance: Instance) -> Iterator[tuple[Symbol, Filling]]:
    """Namesakes are matched in order."""
    tables, paths = list(instance.tables), list(instance.trajectory)
    for symbol in unknowns(node):
        pool = paths if is_path(symbol) else tables
        for filling in pool:
            name = filling.result if is_path(symbol) else filling.name
            if (name, tuple(filling.sorts), filling.result) == _signature(symbol):
                pool.remove(filling)
                yield symbol, filling
                break


def variable_values(node: Node, instance: Instance) -> dict[Var, int]:
    found = {}
    for var in free_vars(node):
        value = instance.variables.get(
            f"{var.name}:{var.over.name}", instance.variables.get(var.name)
        )
        if value is not None:
            found[var] = value
    return found


def to_instance(node: Node, point: Point) -> Instance:
    world = point.world

    def filling(symbol: Symbol) -> Filling:
        name, sorts, result = _signature(symbol)
        values = world.tables[symbol][..., 0].astype(str).tolist()
        window = world.window_of(symbol) if INTEGER in symbol.takes else Window(1, 0)
        return Filling(name, sorts, values, symbol.role, result, window.first, window.repeat_from)

    variables: dict[str, int] = {}
    for var, value in point.values.items():
        variables[f"{var.name}:{var.over.name}" if var.name in variables else var.name] = value
    return Instance(
        {sort.name: world.size(sort) for sort in finite_sorts(node)},
        tuple(filling(symbol) for symbol in unknowns(node) if not is_path(symbol)),
        variables,
        tuple(filling(symbol) for symbol in unknowns(node) if is_path(symbol)),
    )


def to_point(node: Node, instance: Instance, *, partial: bool = False) -> Point:
    """The instance's part that `node` mentions, checked against each symbol's shape and domain."""
    sizes, tables, windows = dict(instance.sizes), {}, {}
    sizes |= {sort.name: len(sort.members) for sort in finite_sorts(node) if sort.members}
    for symbol, filling in fillings(node, instance):
        table = tables[symbol] = _table(symbol, filling)
        if INTEGER in symbol.takes:
            length = table.shape[symbol.takes.index(INTEGER)]
            if not 0 <= filling.repeat_from < length:
                raise InstanceError(f"{symbol.name} repeats from a position that it does not have")
            windows[symbol] = Window(length, filling.repeat_from, filling.first)
        for sort, size in zip(symbol.takes, table.shape, strict=False):
            if size != (sizes.setdefault(sort.name, size) if sort.finite else length):
                raise InstanceError(f"{symbol.name} has {size} entries along '{sort.name}'")
    values = variable_values(node, instance)
    missing = [symbol.name for symbol in unknowns(node) if symbol not in tables]
    missing += [var.name for var in free_vars(node) if var not in values]
    missing += [f"the size of '{s.name}'" for s in finite_sorts(node) if s.name not in sizes]
    if missing and not partial:
        raise InstanceError(f"the instance lacks {', '.join(missing)}")
    if min(sizes.values(), default=1) < 1:
        raise InstanceError("a sort has no members")
    for symbol, table in tables.items():
        _check_domain(symbol, table, sizes)
    for var, value in values.items():
        if not 0 <= value < sizes.get(var.over.name, value + 1):
            raise InstanceError(f"{var.name} = {value} is out of range")
    return Point(World(sizes, tables, own_windows=windows), values)


def _table(symbol: Symbol, filling: Filling) -> Array:
    def exact(text: Any) -> Any:
        value = Fraction(text)
        return fmpq(value.numerator, value.denominator)

    try:
        texts = np.array(filling.values, object)[..., None]
        if texts.ndim == len(symbol.takes) + 1 and texts.size:
            return texts.astype(int) if symbol.result.finite else np.frompyfunc(exact, 1, 1)(texts)
    except (ValueError, TypeError, ZeroDivisionError) as error:
        raise InstanceError(f"{symbol.name} is not a table of exact numbers: {error}") from error
    raise InstanceError(f"{symbol.name} needs {len(symbol.takes)} levels of lists")


def outside_domain(symbol: Symbol, table: Array) -> Array:
    """Marks the entries of an exact table, or the rows of a distribution, that are not allowed."""
    domain = symbol.domain
    if isinstance(domain, Distribution):
        row = tuple(range(-1 - domain.over, -1))
        negative = table <= 0 if domain.positive else table < 0
        return negative.any(row) | (table.sum(row) != 1)
    bad = np.zeros(table.shape, bool)
    for end, is_open, side in (
        (domain.low, domain.open_low, 1),
        (domain.high, domain.open_high, -1),
    ):
        if end is not None:
            room = (table - fmpq(end.numerator, end.denominator)) * side
            bad |= room <= 0 if is_open else room < 0
    if symbol.result is INTEGER:
        bad |= np.frompyfunc(lambda x: x.q != 1, 1, 1)(table).astype(bool)
    return bad


def _check_domain(symbol: Symbol, table: Array, sizes: Mapping[str, int]) -> None:
    if symbol.result.finite:
        bad = (table < 0) | (table >= sizes.get(symbol.result.name, np.inf))
    else:
        bad = outside_domain(symbol, table)
    if bad.any():
        at = ", ".join(map(str, np.argwhere(bad)[0][:-1]))
        what = "not a distribution" if isinstance(symbol.domain, Distribution) else "out of range"
        raise InstanceError(f"{symbol.name}{f'({at})' if at else ''} is {what}")


def instance_to_json(instance: Instance) -> dict[str, Any]:
    saved = asdict(instance)
    for name in ("tables", "trajectory"):
        saved[name] = [filling | {"sorts": list(filling["sorts"])} for filling in saved[name]]
    return {"format": FORMAT, **saved}


def instance_from_json(saved: Mapping[str, Any]) -> Instance:
    def tables(name: str) -> tuple[Filling, ...]:
        return tuple(Filling(**each | {"sorts": tuple(each["sorts"])}) for each in saved[name])

    try:
        if saved["format"] != FORMAT:
            raise InstanceError(f"the instance is in format {saved['format']!r}, not {FORMAT}")
        sizes, variables = dict(saved["sizes"]), dict(saved["variables"])
        return Instance(sizes, tables("tables"), variables, tables("trajectory"))
    except (KeyError, TypeError) as error:
        raise InstanceError(f"this is not a saved instance: {error!r}") from error
