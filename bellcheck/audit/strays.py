"""Indices that nothing binds.

An index on one side only is often sound: the prose may say that s' is the next state. So it is a
fault only where the formula itself shows that a binder went astray.
"""

from __future__ import annotations

from dataclasses import dataclass

from bellcheck.latex.syntax import Name, Node, Operator, Sum
from bellcheck.meaning.reading import Occurrence, Reading
from bellcheck.meaning.shapes import factors_of, names_in, same_index, spelled


@dataclass(frozen=True)
class Stray:
    member: int
    name: Name
    why: str


def lonely(reading: Reading, member: int, other: int) -> list[Occurrence]:
    """The free indices of one member that the other does not have."""
    elsewhere = {o.term for o in reading.occurrences if o.member == other}
    own = (o for o in reading.occurrences if o.member == member and o.name.span[1])
    return list({o.term: o for o in own if o.term not in elsewhere}.values())


def stray(reading: Reading, left: int, right: int, *, defining: bool = False) -> Stray | None:
    """`defining`: the left side names a thing, and may leave its arguments unwritten."""
    for member, other in ((right, left), (left, right))[: 1 if defining else 2]:
        for index in lonely(reading, member, other):
            written = any(name is index.name for name in names_in(reading.nodes[member]))
            why = _why(reading, index, other, defining) if written else None
            if why is not None:
                return Stray(member, index.name, f"${spelled(index.name)}$ is free: {why}")
    return None


def _why(reading: Reading, index: Occurrence, other: int, defining: bool) -> str | None:
    sort, spelling = index.term.sort, spelled(index.name)
    binders = [b for b in reading.binders if b.member == index.member and b.term.sort is sort]
    outside = {spelled(o.name) for o in reading.occurrences if o.member == other}
    for binder in binders:
        bound = spelled(binder.name)
        if not binder.used and sort.finite:
            return f"${bound}$ is bound and never used"
        if index.name.primes and bound == spelling.replace("'", "", 1):
            return f"it is ${bound}$ that is bound"
        if bound in outside and sort.finite:
            return f"the sum runs over ${bound}$, which already has a value"
        if bound == spelling and sort.finite and not defining:
            return "it stands outside the operator that binds it"
    rivals = [o for o in lonely(reading, other, index.member) if o.term.sort is sort]
    for rival in rivals if sort.finite else ():
        if any(spelled(binder.name) == spelled(rival.name) for binder in binders):
            return f"the other side has ${spelled(rival.name)}$, which is bound here"
    successor = index.name.text.isupper() and any(isinstance(s, Sum) for s in index.name.sub)
    unseen = not any(same_index(name, index.name) for name in names_in(reading.nodes[other]))
    if successor and unseen and not defining and _is_mean(reading.nodes[other]):
        if not any(o.member == other and o.term.sort.finite for o in reading.occurrences):
            return "it is random, and the other side is a mean that does not depend on it"
    return None


def _is_mean(node: Node) -> bool:
    first, *rest = factors_of(node)
    return isinstance(first, Operator) and first.kind == "E" and len(rest) == 1
