"""A closed form for a symbol that the text gave by a recursion. It must fit that and its start."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from bellcheck import codes, notation
from bellcheck.audit import uninterpreted, wording
from bellcheck.audit.fixes import Search
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Trial
from bellcheck.findings import Finding
from bellcheck.glossary import Definition, Glossary, Head, Origin, head_of
from bellcheck.glossary.timelines import gap, linear
from bellcheck.latex.syntax import Name, Node, Product
from bellcheck.latex.trees import names_in, operators_in, stem, walk
from bellcheck.meaning.opaque import written_out_once
from bellcheck.meaning.reading import Work
from bellcheck.notation import mainly
from bellcheck.prose import Mood

Sides = tuple[Node, Node]


def judged(glossary: Glossary, pair: Statement, head: Head, work: Work) -> Finding | None:
    body = pair.members[1]
    if pair.stance.mood is Mood.DEFINED or pair.links[0].sign != "=" or not pair.formula.display:
        return None
    counted = bool(head.name.sub) and linear(head.name.sub[-1]) is not None
    powers = (top for node in walk(body) for top in getattr(node, "sup", ()))
    closed = operators_in(body, "sum", "prod") or set(names_in(*powers)) & set(head.name.sub)
    if not counted or _recurs(head, body) or not closed:
        return None
    recursion, origin = next(_recursions(glossary, head), (None, None))
    if recursion is None or origin is None:
        return None
    plain = glossary.without_definitions(head.name)

    def solved(mended: Statement, sides: Sides) -> Sides:
        closed = Definition(head, mended.members[1], origin)
        return written_out_once(sides[0], closed), written_out_once(sides[1], closed)

    def steps(mended: Statement) -> list[Statement]:
        first = [replace(pair, members=(solved(mended, s)[0], s[1])) for s in starts]
        return [replace(pair, members=solved(mended, recursion)), *first]

    def holds(mended: Statement) -> Finding | None:
        found = [uninterpreted.passed(plain, each, cites=False) for each in steps(mended)]
        return max(filter(None, found), key=lambda f: f.verdict) if all(found) else None

    starts = list(_starts(glossary, head, body))[:1]
    if (found := holds(pair)) is not None:
        message = f"it solves the recursion at {origin.where}"
        if not starts:
            message += ", whose first value was not found"
            return wording.unchecked(pair, 0, codes.NEEDS_HYPOTHESIS, message)
        return replace(wording.placed(pair, 0, found), message=f"{message}, from its first value")
    search = Search(Trial(plain, pair, work), (), blame_left=False, judge=holds)
    failed = next(filter(None, (uninterpreted.refuted(plain, each) for each in steps(pair))), None)
    if failed is None:
        return None
    message = f"it does not solve the recursion at {origin.where}"
    found = replace(wording.placed(pair, 0, failed), message=message)
    if (edit := search.best) is not None:
        return edit.offered(found)
    # With the same symbols as the recursion, it can have come from nowhere else.
    ours, theirs = (_symbols(*sides) for sides in (pair.members, recursion))
    if ours != theirs:
        return None
    return wording.suspected(found)


def _symbols(*nodes: Node) -> set[tuple[str, bool]]:
    names = (name for name in names_in(*nodes) if not mainly(name, *notation.INTEGERS))
    return {(name.text, bool(name.sub)) for name in names}


def _namesakes(head: Head, node: Node) -> list[Name]:
    own = head.name
    return [n for n in names_in(node) if stem(n) == stem(own) and n.sup == own.sup and n.sub]


def _shifts(head: Head, node: Node) -> list[int | None]:
    """How far each use of the symbol is from the head; None if not by a constant."""
    own = linear(head.name.sub[-1]) if head.name.sub else None
    others = (linear(name.sub[-1]) for name in _namesakes(head, node))
    return [None if own is None or other is None else gap(other, own) for other in others]


def _recurs(head: Head, body: Node) -> bool:
    return any(_shifts(head, body))


def _recursions(glossary: Glossary, head: Head) -> Iterator[tuple[Sides, Origin]]:
    """Those that go one step at a time, so that one first value fixes the rest."""
    for each in glossary.defining(head.name):
        own = each.head
        if each.body is not None and set(_shifts(own, each.body)) in ({1}, {-1}):
            left = own.name if own.call is None else Product((own.name, own.call))
            yield (left, each.body), each.origin


def _starts(glossary: Glossary, head: Head, body: Node) -> Iterator[Sides]:
    """A first value that the closed form is built on, or else one that the text gives."""
    if head.call is None:
        yield from ((name, name) for name in _namesakes(head, body))
    for held in glossary.values.values():
        for given in held[-1:]:
            first = head_of(given.sides[0])
            if first is not None and _namesakes(head, first.name) and not names_in(given.sides[1]):
                yield given.sides
    for each in glossary.defining(head.name):
        own, value = each.head, each.body
        if value and own.name.sub and not names_in(*own.name.sub) and not _namesakes(head, value):
            yield own.name if own.call is None else Product((own.name, own.call)), value
