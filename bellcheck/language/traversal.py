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


def _nodes_at(node: Node, names: tuple[str, ...]) -> tuple[Node, ...]:
    """The nodes, other than sorts, that these fields hold."""
    found: list[Node] = []
    for name in names:
        value = getattr(node, name)
        if type(value) is not tuple:
            if isinstance(value, Node) and type(value) is not Sort:
                found.append(value)
        elif value and isinstance(value[0], Node) and type(value[0]) is not Sort:
            found += value
    return tuple(found)


def children(node: Node) -> tuple[Node, ...]:
    kept = node.__dict__
    known: tuple[Node, ...] | None = kept.get("_children")
    if known is None:
        names = () if isinstance(node, Symbol | Var) else node.__match_args__
        known = kept["_children"] = _nodes_at(node, names)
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


def kinds_in(node: Node) -> frozenset[type]:
    """The classes of the nodes that `walk` gives."""
    known: frozenset[type] | None = node.__dict__.get("_kinds")
    if known is None:
        kind: type = type(node)
        known = node.__dict__["_kinds"] = _union(kind, *map(kinds_in, children(node)))
    return known


@lru_cache(maxsize=4096)
def _union(kind: type, *others: frozenset[type]) -> frozenset[type]:
    return frozenset([kind]).union(*others)


def bound_by(node: Node) -> tuple[Node, ...]:
    if type(node) is Expect:
        return (TRAJECTORY,)
    return _nodes_at(node, _BINDERS[type(node)][0]) if type(node) in _BINDERS else ()


def free(node: Node) -> tuple[Node, ...]:
    """The free variables and symbols, and TRAJECTORY if an `At` is free, in order of first use."""
    known: tuple[Node, ...] | None = node.__dict__.get("_free")
    if known is not None:
        return known
    kind = type(node)
    if kind is Var or kind is Symbol:
        return (node,)
    found: list[Node] = [TRAJECTORY] if kind is At else []
    if kind in _BINDERS:
        holders, scoped = _BINDERS[kind]
        bound = bound_by(node)
        names: tuple[str, ...] = node.__match_args__
        for name in names:
            for child in () if name in holders else _nodes_at(node, (name,)):
                inside = free(child)
                found += (
                    [each for each in inside if each not in bound] if name in scoped else inside
                )
    else:
        for child in children(node):
            found += free(child)
    known = node.__dict__["_free"] = tuple(dict.fromkeys(found))
    return known


def free_vars(node: Node) -> tuple[Var, ...]:
    known: tuple[Var, ...] | None = node.__dict__.get("_free_vars")
    if known is None:
        if type(node) is Var:
            return (node,)
        known = node.__dict__["_free_vars"] = tuple([e for e in free(node) if type(e) is Var])
    return known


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
    taken = {each.name for node in around for each in free(node)}  # type: ignore[attr-defined]
    if wanted.name not in taken:  # type: ignore[attr-defined]
        return wanted
    parts = _parts(wanted)
    while parts["name"] in taken:
        parts["name"] += "'"
    return type(wanted)(**parts)


def rebuild(node: N, change: Callable[[Any], Any]) -> N:
    """The node with `change` applied to each child, blind to binding."""
    kind = type(node)
    if kind is Symbol or kind is Var:
        return node
    names: tuple[str, ...] = node.__match_args__
    parts = [_map(getattr(node, name), change) for name in names]
    made: Any
    if kind is Add or kind is Multiply:
        made = (add if kind is Add else multiply)(*parts[0])
    else:
        made = power(*parts) if kind is Power else kind(*parts)
    return made  # type: ignore[no-any-return]


def _map(value: Any, change: Callable[[Any], Any]) -> Any:
    if type(value) is tuple:
        return tuple([_map(item, change) for item in value])
    return change(value) if isinstance(value, Node) and type(value) is not Sort else value


def substitute(node: N, replacements: Mapping[Any, Node]) -> N:
    """Put terms for free variables and tables for free symbols, all at once."""
    if not replacements or replacements.keys().isdisjoint(free(node)):
        return node
    result: N = _substituted(node, tuple(replacements.items()))
    return result


@lru_cache(maxsize=8192)
def _substituted(node: Node, pairs: tuple[tuple[Node, Node], ...]) -> Any:
    return _Substitution(dict(pairs)).visit(node)


class _Substitution:
    def __init__(self, replacements: dict[Node, Node]) -> None:
        self._replacements = replacements
        self._done: dict[Node, Any] = {
            old: new for old, new in replacements.items() if isinstance(old, Var | Symbol)
        }

    def visit(self, node: Node) -> Any:
        replacements, made = self._replacements, self._done.get(node)
        if made is None:
            if replacements.keys().isdisjoint(free(node)):
                return node
            if type(node) in _BINDERS:
                live = {old: replacements[old] for old in free(node) if old in replacements}
                made = _under_binder(node, live, replacements, self.visit)
            else:
                made = rebuild(node, self.visit)
            self._done[node] = made
        return made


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
