"""What is free in a node, and substitution that never captures."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from hashlib import sha256
from typing import Any, TypeVar

from bellcheck.language.terms import (
    Add,
    Apply,
    ArgMax,
    At,
    Derivative,
    Expect,
    FixedPoint,
    ForAll,
    Function,
    Limit,
    Multiply,
    Node,
    Power,
    Recursive,
    Reduce,
    Series,
    Sort,
    Symbol,
    Table,
    Term,
    Var,
    add,
    multiply,
    power,
)

N = TypeVar("N", bound=Node)

# Stands for the whole trajectory among the things that are free in a node.
TRAJECTORY = Sort("trajectory")

# For each binder: the fields that hold what it binds, and the fields in their scope.
_BINDERS: dict[type, tuple[tuple[str, ...], tuple[str, ...]]] = {
    Reduce: (("var",), ("body",)),
    Series: (("var",), ("body",)),
    Limit: (("var",), ("body",)),
    ForAll: (("var",), ("body",)),
    ArgMax: (("var",), ("body", "preference")),
    Derivative: (("step",), ("body",)),
    Function: (("params",), ("body",)),
    Recursive: (("params", "unknown"), ("body",)),
    FixedPoint: (("params", "unknown"), ("body",)),
    Expect: ((), ("body",)),
}


def _parts(node: Node) -> dict[str, Any]:
    names: tuple[str, ...] = node.__match_args__
    return {name: getattr(node, name) for name in names}


def _nodes_in(value: Any) -> tuple[Node, ...]:
    items = value if isinstance(value, tuple) else (value,)
    return tuple(item for item in items if isinstance(item, Node) and not isinstance(item, Sort))


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Symbol | Var):
        return ()
    known: tuple[Node, ...] | None = vars(node).get("_children")
    if known is None:
        found = (child for value in _parts(node).values() for child in _nodes_in(value))
        known = vars(node)["_children"] = tuple(found)
    return known


def walk(node: Node) -> Iterator[Node]:
    """Each distinct node once, through the definitions of tables too."""
    seen, pending = {node}, [node]
    while pending:
        current = pending.pop()
        yield current
        for child in reversed(children(current)):
            if child not in seen:
                seen.add(child)
                pending.append(child)


def bound_by(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Expect):
        return (TRAJECTORY,)
    holders, _ = _BINDERS.get(type(node), ((), ()))
    return tuple(each for name in holders for each in _nodes_in(getattr(node, name)))


def free(node: Node) -> tuple[Node, ...]:
    """The free variables and symbols, and TRAJECTORY if an `At` is free, in order of first use."""
    if isinstance(node, Var | Symbol):
        return (node,)
    known: tuple[Node, ...] | None = vars(node).get("_free")
    if known is None:
        holders, scoped = _BINDERS.get(type(node), ((), ()))
        bound = bound_by(node)
        found: dict[Node, None] = {TRAJECTORY: None} if isinstance(node, At) else {}
        for name, value in _parts(node).items():
            if name not in holders:
                for child in _nodes_in(value):
                    for each in free(child):
                        if name not in scoped or each not in bound:
                            found[each] = None
        known = vars(node)["_free"] = tuple(found)
    return known


def free_vars(node: Node) -> tuple[Var, ...]:
    return tuple(each for each in free(node) if isinstance(each, Var))


def free_symbols(node: Node) -> tuple[Symbol, ...]:
    return tuple(each for each in free(node) if isinstance(each, Symbol))


def on_trajectory(node: Node) -> bool:
    return TRAJECTORY in free(node)


@lru_cache(maxsize=8192)
def shape(node: Node) -> str:
    """A digest that ignores all names. Nodes of one shape and the same `free` mean the same."""
    if isinstance(node, Var):
        return repr(node.over)
    if isinstance(node, Symbol):
        return repr((node.takes, node.result))
    holders, scoped = _BINDERS.get(type(node), ((), ()))
    bound, outer = bound_by(node), free(node)

    def of(value: Any, field: str) -> Any:
        if isinstance(value, tuple):
            return [of(item, field) for item in value]
        if not isinstance(value, Node) or isinstance(value, Sort):
            return value
        own = bound if field in scoped or field in holders else ()
        places = [~own.index(each) if each in own else outer.index(each) for each in free(value)]
        return shape(value), places

    parts = _parts(node)
    if isinstance(node, Table):
        del parts["name"]
    listed = [type(node).__name__, *(of(value, field) for field, value in parts.items())]
    return sha256(repr(listed).encode()).hexdigest()


def unfolded(applied: Apply) -> Term:
    """The body of an abbreviation, at the arguments that it is applied to."""
    table = applied.table
    assert isinstance(table, Function)
    return substitute(table.body, dict(zip(table.params, applied.args, strict=True)))


@lru_cache(maxsize=8192)
def inlined(node: Node) -> Any:
    """The node with each nameless function written out where it is applied."""
    node = rebuild(node, inlined)
    if isinstance(node, Apply) and isinstance(node.table, Function) and not node.table.name:
        return unfolded(node)
    return node


def fresh(wanted: N, *around: Node) -> N:
    """The variable or symbol `wanted`, primed until no node of `around` has its name free."""
    taken = {getattr(each, "name", "") for node in around for each in free(node)}
    parts = _parts(wanted)
    while parts["name"] in taken:
        parts["name"] += "'"
    return type(wanted)(**parts)


def rebuild(node: N, change: Callable[[Any], Any]) -> N:
    """The node with `change` applied to each child, blind to binding."""
    if isinstance(node, Symbol | Var):
        return node
    parts = {name: _map(value, change) for name, value in _parts(node).items()}
    made: N = _make(type(node), parts)
    return made


def _map(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, tuple):
        return tuple(_map(item, change) for item in value)
    return change(value) if isinstance(value, Node) and not isinstance(value, Sort) else value


def _make(kind: type, parts: dict[str, Any]) -> Any:
    if kind is Add:
        return add(*parts["terms"])
    if kind is Multiply:
        return multiply(*parts["factors"])
    return power(**parts) if kind is Power else kind(**parts)


def substitute(node: N, replacements: Mapping[Any, Node]) -> N:
    """Put terms for free variables and tables for free symbols, all at once."""
    result: N = _substituted(node, tuple(replacements.items()))
    return result


@lru_cache(maxsize=8192)
def _substituted(node: Node, pairs: tuple[tuple[Node, Node], ...]) -> Any:
    replacements = dict(pairs)
    done: dict[Node, Any] = {}

    def visit(current: Node) -> Any:
        if current not in done:
            live = {old: replacements[old] for old in free(current) if old in replacements}
            if not live:
                done[current] = current
            elif current in live:
                done[current] = live[current]
            elif type(current) in _BINDERS:
                done[current] = _under_binder(current, live, replacements, visit)
            else:
                done[current] = rebuild(current, visit)
        return done[current]

    return visit(node)


def _under_binder(
    node: Node, live: dict[Node, Node], outer: Mapping[Any, Node], visit: Callable[[Node], Any]
) -> Any:
    holders, scoped = _BINDERS[type(node)]
    bound = bound_by(node)
    if isinstance(node, Expect):
        captured = [old for old in free_vars(node.body) if old in live and on_trajectory(live[old])]
        if captured:
            # The outer trajectory must stay outside this binder, so it goes in as an argument.
            params = tuple(fresh(old, *live.values()) for old in captured)
            rest: dict[Node, Node] = dict(live)
            rest.update(zip(captured, params, strict=True))
            return Function("", params, substitute(node, rest))(*map(visit, captured))
        return rebuild(node, visit)
    incoming = {each for new in live.values() for each in free(new)}
    if not any(each in incoming or each in outer for each in bound):
        return rebuild(node, visit)
    inner = {old: new for old, new in live.items() if old not in bound}
    renamed: dict[Node, Node] = {}
    for each in bound:
        if each in incoming:
            renamed[each] = fresh(each, node, *live.values(), *bound, *renamed.values())
    parts = _parts(node)
    for name, value in parts.items():
        if name in holders:
            parts[name] = _map(value, lambda each: renamed.get(each, each))
        elif name in scoped:
            parts[name] = substitute(value, inner | renamed)
        else:
            parts[name] = _map(value, visit)
    return type(node)(**parts)
