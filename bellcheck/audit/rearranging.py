"""A relation that is one slip from saying just what the one before it says."""

from __future__ import annotations

from dataclasses import replace

from bellcheck.audit import results, slips, wording
from bellcheck.audit.checking import checked, is_sound
from bellcheck.audit.fixes import Search
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Trial, with_sides
from bellcheck.audit.worked.quantities import names_an_entry
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Glossary
from bellcheck.glossary.entries import Result
from bellcheck.language.claims import Claim
from bellcheck.latex.trees import walk
from bellcheck.meaning.opaque import opaque_claims
from bellcheck.prose import Mood
from bellcheck.refuter import glance

_LARGEST = 90  # Nodes.


def _before(glossary: Glossary, pair: Statement) -> Result | None:
    """Its premise, or the last relation of its paragraph, if that has just its symbols."""
    last = (each for each in glossary.results[-1:] if glossary.is_near(each.origin))
    found = next(iter(results.conditions(glossary, pair)), None) or next(last, None)
    if found is None or set(found.sides) == set(pair.members):
        return None
    kinds = (found.sign == "=") == (pair.links[0].sign == "=")
    return found if kinds and results.stems(*found.sides) == results.stems(*pair.members) else None


def _claims(glossary: Glossary, given: Result, claimed: Result) -> list[Claim]:
    left, right = claimed.sides
    posed = [each.claim for each in opaque_claims(glossary, left, claimed.sign, right, given)]
    return [claim for claim in posed if glance(claim) is not None]


def _following(glossary: Glossary, given: Result, claimed: Result) -> Claim | None:
    held = (claim for claim in _claims(glossary, given, claimed) if glance(claim))
    return next(filter(is_sound, held), None)


def slip_in(trial: Trial) -> Finding | None:
    glossary, pair = with_sides(trial.glossary, trial.statement), trial.statement
    before = _before(glossary, pair)
    if before is None or len(walk(*pair.members)) > _LARGEST or not pair.formula.display:
        return None
    if names_an_entry(*pair.members):
        return None  # An example's equations are held to its numbers.

    def stated(statement: Statement) -> Result:
        left, right = statement.members
        return replace(before, sides=(left, right), sign=statement.links[0].sign)

    def is_the_same(mended: Statement) -> Finding | None:
        # Many edits weaken a bound until it follows. The one that was meant also leads back.
        held = mended.premises == pair.premises and _following(glossary, before, stated(mended))
        same = held and _following(glossary, stated(mended), before)
        return checked(held) if held and same else None

    failing = _claims(glossary, before, stated(pair))
    if not failing or any(map(glance, failing)):
        return None
    slip = Search(trial, (), blame_left=True, judge=is_the_same, kinds=slips.REARRANGING_KINDS).best
    found = slip and wording.placed(pair, 0, checked(failing[-1]))
    if slip is None or not found or found.verdict is not Verdict.REFUTED:
        return None
    message = f"it does not follow from {before.origin.where}, and one edit makes it say the same"
    found = slip.offered(replace(found, message=message))
    if pair.premises or pair.stance.mood is Mood.DERIVED:
        return found
    return wording.suspected(found)
