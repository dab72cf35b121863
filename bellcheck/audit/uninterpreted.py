"""Judging a step without knowing what its symbols mean: alone, then with the text's definitions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from bellcheck import codes
from bellcheck.audit import wording
from bellcheck.audit.checking import checked
from bellcheck.audit.fixes import Search
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Trial
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Definition, Glossary, head_of
from bellcheck.glossary.comments import TRUST, Directive
from bellcheck.language.claims import Claim
from bellcheck.language.terms import Compare
from bellcheck.language.traversal import free_symbols
from bellcheck.latex.syntax import Name
from bellcheck.latex.trees import factors_of
from bellcheck.meaning.information import divergence_kind
from bellcheck.meaning.opaque import opaque_claims, unfoldings
from bellcheck.meaning.reading import Work
from bellcheck.notation import Concept, mainly
from bellcheck.refuter import glance

_MEANING = "whatever its symbols mean"


def _claims(glossary: Glossary, pair: Statement) -> Iterator[tuple[Claim, tuple[Definition, ...]]]:
    for (left, right), used in unfoldings(glossary, pair.members):
        yield from (
            (claim, used) for claim in opaque_claims(glossary, left, pair.links[0].sign, right)
        )


def _holding(glossary: Glossary, pair: Statement) -> tuple[Finding, tuple[Definition, ...]] | None:
    for claim, used in _claims(glossary, pair):
        if glance(claim) and checked(claim).verdict.passed:
            return checked(claim), used
    return None


def passed(glossary: Glossary, pair: Statement, work: Work) -> Finding | None:
    if (held := _holding(glossary, pair)) is None:
        return None
    found, used = wording.placed(pair, 0, held[0]), held[1]
    message = (
        f"true {_MEANING}" if found.verdict is Verdict.PROVED else f"{found.message}, {_MEANING}"
    )
    reading = [
        "its symbols are arbitrary real functions, positive under a logarithm or a root",
        "an entropy, KL divergence or covariance is the usual one",
        *(f"given the definition at {each.where}" for each in used),
    ]
    return replace(found, message=message, reading=tuple(reading))


def _is_probability(pair: Statement) -> bool:
    first = factors_of(pair.members[0])[0]
    return isinstance(first, Name) and (
        mainly(first, Concept.TRANSITION) or bool(divergence_kind(first))
    )


def _is_algebra(pair: Statement, claim: Claim) -> bool:
    """Whether the step only rearranges its symbols, so that their meaning can hardly matter."""
    relation = claim.statement
    if not isinstance(relation, Compare) or relation.sign != "=" or not pair.formula.display:
        return False
    left, right = (set(free_symbols(side)) for side in (relation.left, relation.right))
    return left == right and len(left) > 1


def failed(trial: Trial) -> Finding | None:
    """A failure shows nothing, unless one slip stands between the step and an identity."""
    glossary, pair = trial.glossary, trial.statement
    posed = list(_claims(glossary, pair))
    defines = (
        pair.borrowed is None
        and head_of(pair.members[0]) is not None
        and bool(posed)
        and not posed[-1][1]
        and not _is_probability(pair)
    )
    if not posed or defines or pair.premises or pair.sides or glance(posed[-1][0]) is not False:
        return None

    def verdict(mended: Statement) -> Verdict | None:
        held = _holding(glossary, mended)
        equal = replace(mended, links=(replace(mended.links[0], sign="="),))
        if held is not None and mended.links[0].sign in "≤<≥>" and _holding(glossary, equal):
            return None
        return None if held is None else held[0].verdict

    slip = Search(trial, (), blame_left=True, judge=verdict).slip
    if slip is None and not _is_algebra(pair, posed[0][0]):
        return None
    found = wording.placed(pair, 0, checked(posed[-1][0]))
    if found.verdict is not Verdict.REFUTED:
        return None
    if slip is None:
        found = replace(
            found, message="both sides have the same symbols, and differ for arbitrary ones"
        )
    else:
        message = f"fails for arbitrary symbols, and one edit makes it true {_MEANING}"
        found = replace(found, message=message, fix=slip.fix, focus=slip.focus)
    rearranges = not posed[-1][1] or _is_algebra(pair, posed[0][0])
    if pair.stance.claimed or (slip is not None and rearranges):
        return found
    found = replace(found, verdict=Verdict.SUSPECT, code=codes.SUSPECT_RELATION)
    return wording.advised(found, "if it is right, the comment takes it as given", Directive(TRUST))
