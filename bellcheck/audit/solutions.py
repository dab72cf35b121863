"""A letter that is solved for. Put into the equation before, it must make that an identity."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bellcheck.audit import uninterpreted, wording
from bellcheck.audit.fixes import Search
from bellcheck.audit.results import stems
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Trial
from bellcheck.findings import Finding
from bellcheck.glossary import Authority, Definition, Extent, Glossary, Head, Origin, head_of
from bellcheck.glossary.entries import Standing
from bellcheck.latex.syntax import Name, Node, Raised
from bellcheck.latex.trees import (
    bare,
    joined,
    names_in,
    names_outside_scripts,
    operators_in,
    slots_of,
    stem,
    uses_in,
    walk,
)
from bellcheck.meaning.opaque import written_out_once
from bellcheck.meaning.opaque.restating import is_a_power_of, put_for
from bellcheck.meaning.reading import Work
from bellcheck.notation import letters
from bellcheck.prose import Mood

_LATEST = 3


def judged(glossary: Glossary, pair: Statement, head: Head, work: Work) -> Finding | None:
    unknown = replace(head.name, sup=tuple(s for s in head.name.sup if not letters.STAR.has(s)))
    defines = pair.stance.mood is Mood.DEFINED or pair.links[0].sign != "=" or head.operand
    if defines or pair.sides or not pair.formula.display or _has(pair.members[1], unknown):
        return None
    if any("±" in getattr(node, "signs", ()) for node in walk(pair.members[1])):
        return None
    equation, origin = next(_equations(glossary, pair, replace(head, name=unknown)), (None, None))
    if equation is None or origin is None:
        return None
    where = origin.where
    glossary = glossary.without_definitions(head.name)

    def put_in(solved: Statement) -> Statement:
        if head.call is None:
            sides = (put_for(side, unknown, solved.members[1]) for side in equation)
            return replace(pair, members=tuple(sides))
        solution = Definition(replace(head, name=unknown), solved.members[1], origin)
        return replace(pair, members=tuple(written_out_once(side, solution) for side in equation))

    def holds(solved: Statement) -> Finding | None:
        return uninterpreted.passed(glossary, put_in(solved), cites=False)

    if (found := holds(pair)) is not None:
        return replace(wording.placed(pair, 0, found), message=f"it solves the equation at {where}")
    # One edit adds or removes one letter at most, but for those that cancel.
    far = len(stems(*pair.members) - stems(*equation)) > 1
    posed = put_in(pair)
    whole = joined(posed.members)
    left_over = any(bare(name) == bare(unknown) for name in names_outside_scripts(whole))
    if far or left_over or _has(whole, unknown):
        return None
    if (failed := uninterpreted.refuted(glossary, posed)) is None:
        return None
    search = Search(Trial(glossary, pair, work), (), blame_left=False, judge=holds)
    found = replace(
        wording.placed(pair, 0, failed), message=f"it does not solve the equation at {where}"
    )
    if (edit := search.best) is not None:
        found = edit.offered(found)
        if search.slip is not None:
            return found
    # With the same letters as the equation, it can have come from nowhere else.
    elif stems(*pair.members) != stems(*equation):
        return None
    return wording.suspected(found)


def _has(node: Node, unknown: Name) -> bool:
    bases = (n for n in names_in(node) if letters.CONSTANTS.has(n) or letters.EULER.has(n))
    powers = [top for base in bases for top in base.sup if not letters.TRANSPOSE.has(top)]
    powers += [each.exponent for each in walk(node) if isinstance(each, Raised)]
    return any(
        is_a_power_of(name, unknown) for name in (*names_outside_scripts(node), *names_in(*powers))
    )


def _equations(
    glossary: Glossary, pair: Statement, head: Head
) -> Iterator[tuple[Sequence[Node], Origin]]:
    """Those of this paragraph that hold only for some values of the letter, the latest first."""
    unknown = head.name
    here = glossary.origin(Authority.FORMULA, pair.where(), Extent.SENTENCE)
    found = [(c.members[-2:], here) for c in pair.premises if c.links[-1].sign == "="]
    found += [
        (each.sides, each.origin)
        for each in glossary.results[: -_LATEST - 1 : -1]
        if each.sign == "="
        and each.standing is not Standing.SHOWN
        and glossary.is_near(each.origin)
    ]
    for sides, origin in found:
        derives = any(unknown in o.sub for side in sides for o in operators_in(side, "grad"))
        # L(x) = … says what L is, for every x.
        left = head_of(sides[0])
        derives = derives or (left is not None and unknown in slots_of(left.call))
        alone = any((own := head_of(side)) and stem(own.name) == stem(unknown) for side in sides)
        solved = alone and not all(_has(side, unknown) for side in sides)
        # A recursion has other solutions, which start elsewhere.
        uses = [(name, call) for name, call in uses_in(*sides) if stem(name) == stem(unknown)]
        recurs = any(
            n.sub != unknown.sub or (head.call and slots_of(c) != slots_of(head.call))
            for n, c in uses
        )
        if any(_has(side, unknown) for side in sides) and not (derives or solved or recurs):
            yield sides, origin
