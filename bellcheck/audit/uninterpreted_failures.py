"""When a step that fails for arbitrary symbols is at fault, whatever they were meant to be."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

from bellcheck import notation
from bellcheck.audit import results, wording
from bellcheck.audit.checking import checked
from bellcheck.audit.doubts import is_to_be_solved
from bellcheck.audit.fixes import Search
from bellcheck.audit.slips.laws import more_conditions
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Trial
from bellcheck.audit.uninterpreted import (
    MEANING,
    as_definition,
    by_definitions,
    holding,
    where_they_differ,
)
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Glossary, head_of
from bellcheck.glossary.entries import Standing
from bellcheck.language.claims import Claim
from bellcheck.language.terms import Compare, Symbol
from bellcheck.language.traversal import free
from bellcheck.latex.syntax import (
    Bracket,
    Dots,
    Name,
    Node,
    Numeral,
)
from bellcheck.latex.trees import (
    Stem,
    bare,
    bound_names,
    factors_of,
    is_operator,
    letters_in,
    mentions,
    names_in,
    names_outside_scripts,
    operators_in,
    scripts_of,
    slots_of,
    stem,
    uses_in,
    walk,
)
from bellcheck.meaning.information import divergence_kind
from bellcheck.meaning.opaque.binders import ENDLESS
from bellcheck.meaning.opaque.random_variables import conditioned
from bellcheck.meaning.opaque.usage import limits
from bellcheck.notation import Concept, Property, letters, mainly
from bellcheck.notation.limits import leaves_first_time_open
from bellcheck.refuter import glance

_MOST_NEW_SYMBOLS = 2  # That one slip can put on one side alone.
_MOST_RESULTS = 1
_LARGEST = 160  # Nodes of a step in which a slip is sought.


def _is_probability(pair: Statement) -> bool:
    first = factors_of(pair.members[0])[0]
    return isinstance(first, Name) and (
        mainly(first, Concept.TRANSITION, Concept.ENTROPY)
        or letters.INFORMATION.has(first)
        or bool(divergence_kind(first))
    )


def _is_algebra(pair: Statement, claim: Claim) -> bool:
    """Whether the step only rearranges its symbols, so that their meaning can hardly matter."""
    relation = claim.statement
    if not isinstance(relation, Compare) or relation.sign != "=" or not pair.formula.display:
        return False
    left, right = (set(free(side)) - {ENDLESS} for side in (relation.left, relation.right))
    # An equation in one symbol may be one to solve, unless a chain leads through it.
    leads = (pair.links[0].step or 0) > 1 and len(walk(*pair.members)) > 6
    leads = leads or _sums_a_series(pair)
    return left == right and (
        sum(isinstance(each, Symbol) for each in left) > 1 or (leads and bool(left))
    )


def _sums_a_series(pair: Statement) -> bool:
    """Whether it sums terms that have no index but a power, between limits that are given."""
    endless = Dots() in walk(*pair.members) or letters.INFINITY & letters_in(*pair.members)
    sums = any(limits(each) for member in pair.members for each in operators_in(member, "sum"))
    indexed = any(name.sub for name in names_in(*pair.members))
    is_open = any(map(leaves_first_time_open, walk(*pair.members)))
    return bool(endless or sums) and not indexed and not is_open


def _free_letters(pair: Statement) -> frozenset[str]:
    sums = (each for member in pair.members for each in operators_in(member, "sum"))
    bound = {name.text for each in sums for name in bound_names(each)}
    return letters_in(*pair.members) - bound - letters.INFINITY


def rearranges(glossary: Glossary, pair: Statement) -> bool:
    """Whether both sides have the same symbols, in a shape that is no guess."""
    plain = next(by_definitions(glossary, pair), None)
    guessed = any(each.doubtful for each in pair.misprints)
    return plain is not None and not guessed and _is_algebra(pair, plain.opaque.claim)


def _may_rest_on_its_law(glossary: Glossary, pair: Statement) -> bool:
    """Independence and the Markov property make true what fails for an arbitrary law."""
    unnamed = any(not each.sub for member in pair.members for each in operators_in(member, "E"))
    drawn = any(mentions(member, draw.name) for draw in glossary.drawn for member in pair.members)
    listed = any(letters.LAWS.has(n) and n.sub and not call for n, call in uses_in(*pair.members))
    return (
        listed
        or (unnamed and (drawn or Property.IID in glossary.topics))
        or any(
            is_operator(head, "Var")
            or (is_operator(head, "E", "Pr") and getattr(call, "given", ()))
            for node in walk(*pair.members)
            for head, call in pairwise(factors_of(node))
        )
    )


def holds_by_independence(trial: Trial) -> bool:
    """Whether a step among chances of plain variables lacks nothing but a condition."""
    glossary, pair = trial.glossary, trial.statement
    calls = [call for head, call in conditioned(*pair.members) if not is_operator(head, "E", "Var")]
    variables = {name.text.lower() for name in names_in(*calls)}
    if not calls or variables & set(letters.FIRM_INDICES) or pair.links[0].sign != "=":
        return False
    judge = partial(_mended, glossary, pair)
    return Search(trial, (), True, judge, kinds=(more_conditions,)).slip is not None


def failed(trial: Trial, *, is_odd: Callable[[], bool] = bool) -> Finding | None:
    """A failure shows nothing, unless one edit stands between the step and an identity.

    `is_odd`: whether the members on either side of its right side agree.
    """
    glossary, pair = trial.glossary, trial.statement
    ranged = pair.sides and where_they_differ(pair) is pair
    if ranged or len(walk(*pair.members)) > _LARGEST:
        return None
    alone = None if pair.premises else _failed(trial, is_odd)
    if alone is not None and (alone.fix is not None or alone.verdict.wrong):
        return alone
    # Or between the step and what follows from the equations before it.
    usable = [each for each in results.usable(glossary, pair) if each.sides != pair.members]
    earlier = {own: each for each in usable if (own := as_definition(glossary, each))}
    for own, result in list(earlier.items())[:_MOST_RESULTS]:
        doubted = replace(own, unverified=result.standing is Standing.UNCHECKED)
        found = _failed(replace(trial, glossary=glossary.with_definition(doubted)), bool)
        if found is not None and found.fix is not None:
            return replace(found, message=f"{found.message}, given {result.origin.where}")
    return alone


def _failed(trial: Trial, is_odd: Callable[[], bool]) -> Finding | None:
    glossary, pair = trial.glossary, trial.statement
    posed = [e for e in by_definitions(glossary, pair) if glance(e.opaque.claim) is not None]
    if not posed or holding(posed, pair):
        return None
    plain, unfolded = posed[0].opaque.claim, bool(posed[-1].definitions)
    head = None if pair.borrowed is not None else head_of(pair.members[0])
    if head is not None and not unfolded and not _is_probability(pair):
        return None
    if unfolded and _derives_at_a_point(pair):
        return None
    left, right = (set(map(stem, names_outside_scripts(each))) for each in pair.members)
    defined = {stem(each.head.name) for each in posed[-1].definitions}
    unknown = any(len(s[0]) > 1 and not _is_function(s) for s in (left ^ right) - defined)
    is_bound = pair.links[0].sign != "="
    # A bound that has a symbol on one side alone rests on what that symbol is.
    most = 0 if is_bound else _MOST_NEW_SYMBOLS
    # A gradient loses what is constant, and a divergence or a variance has a sign of its own.
    drops = not is_bound and all(is_operator(factors_of(m)[0], "grad") for m in pair.members)
    signed = is_bound and pair.members[1] == Numeral("0") and _has_a_sign(pair.members[0])
    lopsided = min(_one_sided(each.opaque.claim) for each in posed) > most
    if (unknown or lopsided) and not (drops or signed):
        return None
    search = Search(trial, (), blame_left=True, judge=partial(_mended, glossary, pair))
    edit = search.slip or (None if is_bound else search.best)
    lawless = not _may_rest_on_its_law(glossary, pair)
    means = any(operators_in(member, "E", "int") for member in pair.members)
    # Whether a maximum and a minimum commute rests on what they are taken of.
    lawless = lawless and not all(operators_in(pair.members[0], kind) for kind in ("max", "min"))
    # Which of several laws moves with θ_m is not known.
    variables = (s for each in pair.members for o in operators_in(each, "grad") for s in o.sub)
    scripts = {script for name in names_in(*pair.members) for script in name.sub}
    lawless = lawless and not any(each in scripts and scripts_of(each) for each in variables)
    # A positive part may be dropped where the text has said which case it is in.
    cased = any(
        letters.POSITIVE.has(top) for n in walk(*pair.members) for top in getattr(n, "sup", ())
    )
    shuffles = (
        lawless and not cased and (not means or pair.stance.claimed) and _is_algebra(pair, plain)
    )
    if edit is None and not shuffles:
        return None
    found = wording.placed(pair, 0, checked(posed[-1].opaque.claim))
    if found.verdict is not Verdict.REFUTED:
        return None
    if edit is None:
        message = "both sides have the same symbols, and differ for arbitrary ones"
        found = replace(found, message=message)
    else:
        message = f"fails for arbitrary symbols, and one edit makes it true {MEANING}"
        found = edit.offered(replace(found, message=message))
    trusted = not any(each.unverified for each in posed[-1].definitions)
    algebra = _is_algebra(pair, plain) or (trusted and _is_algebra(pair, posed[-1].opaque.claim))
    here = all(
        each.origin.position.sections == glossary.position.sections and not each.unverified
        for each in posed[-1].definitions
    )
    evident = (search.slip is not None and here) or (edit is not None and algebra)
    evident = evident and not (is_to_be_solved(pair) or lopsided)
    geometric = _sums_a_series(pair) and _free_letters(pair) == {glossary.discount}
    evident = evident or (algebra and (geometric or is_odd()))
    # No independence makes a variance right that is one edit from an identity.
    varies = any(operators_in(member, "Var") for member in pair.members) and not is_bound
    lawless = lawless or (
        varies and edit is not None and not glossary.raised(Property.STRUCTURED, Property.IID)
    )
    if pair.stance.claimed or (
        evident and lawless and not glossary.raised_nearby(Property.ALTERED)
    ):
        return found
    return wording.suspected(found)


def _derives_at_a_point(pair: Statement) -> bool:
    """∇_θ f(θ_k) takes the gradient first, so θ_k cannot be put into what defines f."""
    variables = {s for each in pair.members for o in operators_in(each, "grad") for s in o.sub}
    slots = (n for _, call in uses_in(*pair.members) for n in slots_of(call) if isinstance(n, Name))
    points = {each for each in slots if bare(each) in variables}
    return bool(points) and not points & variables


def _has_a_sign(member: Node) -> bool:
    first = factors_of(member)[0]
    divergence = isinstance(first, Name) and divergence_kind(first) is Concept.KL
    return (
        divergence
        or is_operator(first, "Var")
        or bool(operators_in(member, "sum") and operators_in(member, "log"))
    )


def _one_sided(claim: Claim) -> int:
    """How many symbols stand on one side alone."""
    assert isinstance(claim.statement, Compare)
    left, right = (set(free(side)) for side in (claim.statement.left, claim.statement.right))
    return len(left ^ right)


def _is_function(name: Stem) -> bool:
    known = letters.COVARIANCE | letters.TANH | letters.CLIP | notation.letters_for(Concept.KL)
    return name[0] in known


def _is_a_size(member: Node) -> bool:
    return any(isinstance(node, Bracket) and node.kind in "|‖" for node in walk(member))


def _mended(glossary: Glossary, pair: Statement, mended: Statement) -> Finding | None:
    """The finding of an edited step, if that is no mere weakening."""
    # Many edits make a bound on unknown things true. Between norms, few do.
    is_bound = pair.links[0].sign in "≤<≥>"
    if is_bound and mended.members != pair.members and not all(map(_is_a_size, pair.members)):
        return None
    held = holding(by_definitions(glossary, mended, each=False), mended)
    equal = replace(mended, links=(replace(mended.links[0], sign="="),))
    if held is None or (
        mended.links != equal.links and holding(by_definitions(glossary, equal), equal)
    ):
        return None
    return checked(held.opaque.claim)
