"""A letter that is solved for. Put into the equation before, it must make that an identity."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bellcheck.audit import uninterpreted, wording
from bellcheck.audit.fixes import Search
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Trial
from bellcheck.findings import Finding
from bellcheck.glossary import Glossary, Head
from bellcheck.glossary.entries import Standing
from bellcheck.latex.syntax import Bracket, Name, Node, Numeral
from bellcheck.latex.trees import names_outside_scripts, operators_in, rewritten
from bellcheck.meaning.reading import Work
from bellcheck.notation import letters
from bellcheck.prose import Mood

_LATEST = 3


def judged(glossary: Glossary, pair: Statement, head: Head, work: Work) -> Finding | None:
    unknown = replace(head.name, sup=tuple(s for s in head.name.sup if not letters.STAR.has(s)))
    defines = pair.stance.mood is Mood.DEFINED or pair.links[0].sign != "="
    if defines or head.call or not pair.formula.display or _has(pair.members[1], unknown):
        return None
    equation, where = next(_equations(glossary, pair, unknown), (None, ""))
    if equation is None:
        return None

    def put_in(solved: Statement) -> Statement:
        def change(node: Node) -> Node | None:
            if not isinstance(node, Name) or not _is(node, unknown):
                return None
            return Bracket("(", (solved.members[1],), sup=node.sup[len(unknown.sup) :])

        return replace(pair, members=tuple(rewritten(side, change) for side in equation))

    def holds(solved: Statement) -> Finding | None:
        return uninterpreted.passed(glossary, put_in(solved), cites=False)

    if (found := holds(pair)) is not None:
        return replace(wording.placed(pair, 0, found), message=f"it solves the equation at {where}")
    failed = uninterpreted.refuted(glossary, put_in(pair))
    search = Search(
        Trial(glossary, pair, work),
        (),
        blame_left=False,
        judge=lambda mended: held.verdict if (held := holds(mended)) else None,
    )
    if failed is None or (edit := search.best) is None:
        return None
    message = f"it does not solve the equation at {where}"
    return replace(wording.placed(pair, 0, failed), message=message, fix=edit.fix, focus=edit.focus)


def _is(name: Name, unknown: Name) -> bool:
    return name == unknown or (
        name.sup[-1:] == (Numeral("2"),) and replace(name, sup=name.sup[:-1]) == unknown
    )


def _has(node: Node, unknown: Name) -> bool:
    return any(_is(name, unknown) for name in names_outside_scripts(node))


def _equations(
    glossary: Glossary, pair: Statement, unknown: Name
) -> Iterator[tuple[Sequence[Node], str]]:
    """Those of this paragraph that hold only for some values of the letter, the latest first."""
    found = [(c.members[-2:], pair.where()) for c in pair.premises if c.links[-1].sign == "="]
    found += [
        (each.sides, each.origin.where)
        for each in glossary.results[: -_LATEST - 1 : -1]
        if each.sign == "="
        and each.standing is not Standing.SHOWN
        and glossary.is_near(each.origin)
    ]
    for sides, where in found:
        derives = any(unknown in o.sub for side in sides for o in operators_in(side, "grad"))
        solved = unknown in sides and not all(_has(side, unknown) for side in sides)
        if any(_has(side, unknown) for side in sides) and not (derives or solved):
            yield sides, where
