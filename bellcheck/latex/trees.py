"""Questions about syntax trees that need no meaning."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, wraps
from itertools import zip_longest
from operator import is_
from sys import intern
from typing import Any, TypeAlias, TypeGuard, TypeVar

from bellcheck.latex.syntax import (
    Bracket,
    Conditioned,
    Dots,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Relation,
    Slice,
    Sum,
)

# What tells one symbol from another, scripts aside: its letter, accent, primes and fancy font.
Stem: TypeAlias = tuple[str, str, int, bool]

N = TypeVar("N", bound=Node)
T = TypeVar("T")
BINDING = frozenset(
    ["sum", "prod", "int", "max", "min", "argmax", "argmin", "E", "lim", "limsup", "liminf"]
)


def per_node(compute: Callable[[N], T]) -> Callable[[N], T]:
    """Keep a function's result on the node, since each reading asks the same questions again."""
    key = intern(f"_{compute.__name__}")

    @wraps(compute)
    def remembered(node: N) -> T:
        kept: dict[str, T] = node.__dict__
        if key not in kept:
            kept[key] = compute(node)
        return kept[key]

    return remembered


def _gather(items: tuple[Any, ...], found: list[Node]) -> None:
    for item in items:
        if isinstance(item, Node):
            found.append(item)
        elif item and type(item) is tuple:
            _gather(item, found)


@per_node
def parts(node: Node) -> list[Node]:
    found: list[Node] = []
    _gather(tuple([getattr(node, name) for name in node.compared]), found)
    return found


# These two are the commonest calls of all, so they keep their lists without `per_node`. No list
# holds the node that keeps it, since only the garbage collector could free that.
def walk(*nodes: Node) -> list[Node]:
    """Every node of the trees, in reading order."""
    found: list[Node] = []
    for node in nodes:
        below = node.__dict__.get("_below")
        if below is None:
            below = node.__dict__["_below"] = walk(*parts(node))
        found.append(node)
        found += below
    return found


def names_in(*nodes: Node) -> list[Name]:
    found: list[Name] = []
    for node in nodes:
        below = node.__dict__.get("_names_below")
        if below is None:
            below = node.__dict__["_names_below"] = names_in(*parts(node))
        if type(node) is Name:
            found.append(node)
        found += below
    return found


def letters_in(*nodes: Node) -> frozenset[str]:
    """The text of each name."""
    return frozenset().union(*map(_letters, nodes))


@per_node
def _letters(node: Node) -> frozenset[str]:
    return frozenset([name.text for name in names_in(node)])


@per_node
def _operators_below(node: Node) -> list[Operator]:
    return [each for each in walk(*parts(node)) if type(each) is Operator]


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.factors if isinstance(node, Product) else (node,)


def joined(factors: Iterable[Node]) -> Node:
    listed = tuple(factors)
    if len(listed) == 1:
        return listed[0]
    return Product(listed, span=(listed[0].span[0], listed[-1].span[1]))


def names_outside_scripts(node: Node) -> list[Name]:
    names = names_in(node)
    inside = {id(each) for name in names for each in names_in(*name.sub, *name.sup)}
    return [name for name in names if id(name) not in inside]


def stem(name: Name) -> Stem:
    accent = "" if name.accent in ("vec", "under") else name.accent
    return name.text, accent, name.primes, name.font in ("cal", "bb")


@per_node
def bare(name: Name) -> Name:
    return Name(name.text, name.font, name.accent, name.primes, span=name.span)


def is_operator(node: Node, *kinds: str) -> TypeGuard[Operator]:
    return isinstance(node, Operator) and node.kind in kinds


def operators_in(node: Node, *kinds: str) -> list[Operator]:
    found = [each for each in _operators_below(node) if each.kind in kinds]
    return [node, *found] if type(node) is Operator and node.kind in kinds else found


def scripts_of(node: Node) -> tuple[Node, ...]:
    return node.sub + node.sup if isinstance(node, (Name, Operator, Bracket)) else ()


def slots_of(call: Bracket | None) -> tuple[Node, ...]:
    return () if call is None else (*call.items, *call.versus, *call.given, *call.params)


def uses_in(*nodes: Node) -> list[tuple[Name, Bracket | None]]:
    """Each name, with the round or square bracket that follows it."""
    found: list[tuple[Name, Bracket | None]] = []
    for node in nodes:
        if type(node) is Name:
            found.append((node, None))
        found += _uses_below(node)
    return found


@per_node
def _uses_below(node: Node) -> list[tuple[Name, Bracket | None]]:
    if not isinstance(node, Product):
        return uses_in(*parts(node))
    found: list[tuple[Name, Bracket | None]] = []
    for part, after in zip_longest(node.factors, node.factors[1:]):
        if isinstance(part, Name):
            call = after if isinstance(after, Bracket) and after.kind in "([" else None
            found.append((part, None if call is None or call.silent else call))
        found += _uses_below(part)
    return found


def rewritten(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """The tree with each outermost part replaced for which `change` gives another.

    What is unchanged stays the same object, and keeps all that is remembered on it.
    """
    if (changed := change(node)) is not None:
        return changed
    old = parts(node)
    if not old:
        return node
    new = [rewritten(part, change) for part in old]
    return node if all(map(is_, new, old)) else with_parts(node, new)


def with_parts(node: N, new: Iterable[Node]) -> N:
    """The node with others in place of its `parts`."""
    names: tuple[str, ...] = node.__match_args__
    held = [getattr(node, name) for name in names]
    return type(node)(*_refilled(held, iter(new)), span=node.span)


def _refilled(values: Iterable[Any], supply: Iterator[Node]) -> tuple[Any, ...]:
    made = []
    for value in values:
        if value and type(value) is tuple:
            value = _refilled(value, supply)
        elif value and isinstance(value, Node):
            value = next(supply)
        made.append(value)
    return tuple(made)


def reusing(new: Node, old: Node) -> Node:
    """An edit of `old`, with those of its parts that are unchanged, and all remembered on them.

    They keep their spans in the old text.
    """
    if new == old:
        return old
    ours, theirs = list(parts(new)), parts(old)
    if type(new) is not type(old) or not ours:
        return new
    shortest, start, end = min(len(ours), len(theirs)), 0, 0
    while start < shortest and ours[start] == theirs[start]:
        ours[start], start = theirs[start], start + 1
    while start + end < shortest and ours[~end] == theirs[~end]:
        ours[~end], end = theirs[~end], end + 1
    if start + end + 1 == len(ours) == len(theirs):
        ours[start] = reusing(ours[start], theirs[start])
    return with_parts(new, ours)


def is_word(node: Node) -> bool:
    return isinstance(node, Name) and len(node.text) > 1


@per_node
def has_norm(node: Node) -> bool:
    return any(isinstance(each, Bracket) and each.kind == "‖" for each in walk(node))


def is_plain_bracket(node: Node) -> bool:
    """One expression in brackets that only group."""
    return (
        isinstance(node, Bracket)
        and node.kind in "([{"
        and len(node.items) == 1
        and not (node.given or node.params or node.versus or node.sub or node.sup)
    )


def unwrapped(node: Node) -> Node:
    while isinstance(node, Bracket) and is_plain_bracket(node):
        node = node.items[0]
    return node


def unbraced(factors: Sequence[Node]) -> Sequence[Node]:
    """Braces do not show, so a sum within them goes on over later factors that have its index."""
    for at, group in enumerate(factors[:-1]):
        if isinstance(group, Bracket) and group.silent and is_plain_bracket(group):
            inside, rest = factors_of(group.items[0]), unbraced(factors[at + 1 :])
            bound = (
                name for each in inside if is_operator(each, "sum") for name in bound_names(each)
            )
            if any(mentions(joined(rest), name) for name in bound):
                return (*factors[:at], *inside, *rest)
    return factors


def same_index(one: Name, other: Name) -> bool:
    return (one.text, one.primes, one.accent, one.sub) == (
        other.text,
        other.primes,
        other.accent,
        other.sub,
    )


@per_node
def bound_names(operator: Operator) -> list[Name]:
    """The names that an operator's subscript introduces."""
    found: list[Name] = []
    for item in operator.sub if operator.kind in BINDING else ():
        if isinstance(item, Conditioned):
            item = item.body
        if isinstance(item, Relation):
            ranged = len(item.members) == 3 and item.signs[0] in "≤<"
            item = item.members[1 if ranged else 0]
            if operator.sup and isinstance(item, Name) and set(item.sub) & set(found):
                continue  # In Σ_{i=1, y_i>0}^n, the second item is a condition.
        listed = item.items if isinstance(item, Bracket) else factors_of(item)
        if operator.kind == "E" and len(listed) == 2 and isinstance(listed[1], Bracket):
            continue  # E_{q(z)} names a law.
        found += [each for each in listed if isinstance(each, Name)]
    return found


def mentions(node: Node, index: Name) -> bool:
    """Whether the index is free in the node, under its own name or without its time."""
    if isinstance(node, Name):
        untimed = bool(index.sub) and not node.sub and stem(node) == stem(index)
        if same_index(node, index) or (untimed and node.sup == index.sup):
            return True
    for part in parts(node):
        if isinstance(part, Operator) and any(same_index(b, index) for b in bound_names(part)):
            if isinstance(node, Product):
                return False
        elif mentions(part, index):
            return True
    return False


@cache
def _command(letter: str) -> str:
    words = unicodedata.name(letter, "").split()
    if words[:1] != ["GREEK"]:
        return {"∞": r"\infty", "⊤": r"\top", "·": r"\cdot"}.get(letter, letter)
    word = words[-1].lower().replace("lamda", "lambda")
    return "\\" + (word.capitalize() if "CAPITAL" in words else word)


@per_node
def spelled(node: Node) -> str:
    """A name, or a script of one, as LaTeX. Distinct symbols get distinct spellings."""
    match node:
        case Name(text, font, accent, primes, sub, sup):
            core = _command(text) if len(text) == 1 else rf"\text{{{text.lstrip(chr(92))}}}"
            if font in ("cal", "bb"):
                core = rf"\math{font}{{{core}}}"
            if accent == "var":
                core = rf"\var{_command(text)[1:]}"
            elif accent not in ("", "vec", "under"):
                core = rf"\{accent}{{{core}}}"
            below = f"_{{{','.join(map(spelled, sub))}}}" if sub else ""
            above = f"^{{{','.join(map(spelled, sup))}}}" if sup else ""
            return (f"{{{core}{chr(39) * primes}}}" if primes and sup else core + "'" * primes) + (
                below + above
            )
        case Numeral(text):
            return text
        case Sum(terms, signs):
            pairs = zip(signs, terms, strict=True)
            return "".join(sign + spelled(term) for sign, term in pairs).removeprefix("+")
        case Slice(first, last):
            return f"{spelled(first)}:{spelled(last)}"
        case Bracket(given=(_, *_), sub=(), sup=(), params=(), versus=()):
            return f"({','.join(map(spelled, node.items))}|{','.join(map(spelled, node.given))})"
        case Bracket():
            return f"({','.join(map(spelled, parts(node)))})"
        case Mark(sign):
            return _command(sign)
        case Dots():
            return r"\dots"
    return " ".join(map(spelled, parts(node)))


def last_primed(script: Sequence[Node], primes: int) -> tuple[Node, ...] | None:
    r"""The script with these primes on its last name: E_\pi' is how E_{\pi'} gets typed."""
    if not script or not isinstance(last := script[-1], Name):
        return None
    return (*script[:-1], replace(last, primes=last.primes + primes))
