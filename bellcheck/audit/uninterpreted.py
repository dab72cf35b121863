"""Judging a step without knowing what its symbols mean.

It is tried alone, then with the text's definitions, then with one of its earlier results.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain, pairwise

from bellcheck import codes
from bellcheck.audit import results, wording
from bellcheck.audit.checking import checked
from bellcheck.audit.fixes import Search
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Trial, with_sides
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Definition, Glossary, Result, head_of
from bellcheck.glossary.comments import TRUST, Directive
from bellcheck.glossary.entries import Standing
from bellcheck.language.claims import Claim
from bellcheck.language.terms import Compare, Symbol
from bellcheck.language.traversal import free
from bellcheck.latex.syntax import Name
from bellcheck.latex.trees import factors_of, has_norm, is_operator, operators_in, stem, walk
from bellcheck.meaning.information import divergence_kind
from bellcheck.meaning.opaque import Opaque, opaque_claims, unfoldings
from bellcheck.notation import Concept, mainly
from bellcheck.refuter import glance

_MEANING = "whatever its symbols mean"
_MOST_NEW_SYMBOLS = 2  # That one slip can put on one side alone.
_LARGEST = 160  # Nodes of a step in which a slip is sought.


@dataclass(frozen=True)
class _Posed:
    opaque: Opaque
    definitions: tuple[Definition, ...] = ()
    results: tuple[Result, ...] = ()


def _by_definitions(glossary: Glossary, pair: Statement, *, each: bool = True) -> Iterator[_Posed]:
    """`each`: with every choice of definitions, and not only with all of them."""
    found = unfoldings(glossary, pair.members)
    for (left, right), used in found if each else list(found)[-1:]:
        for opaque in opaque_claims(glossary, left, pair.links[0].sign, right):
            yield _Posed(opaque, used)


def _by_results(glossary: Glossary, pair: Statement) -> Iterator[_Posed]:
    sign, (left, right) = pair.links[0].sign, pair.members
    usable = list(results.usable(glossary, pair))
    written = {own: result for result in usable if (own := _as_definition(glossary, result))}
    groups = [[own] for own in written] + [list(written)[::-1]] * (len(written) > 1)
    for group in groups:
        for sides, used in unfoldings(
            reduce(Glossary.with_definition, group, glossary), pair.members
        ):
            cited = tuple(written[each] for each in used if each in group)
            others = tuple(each for each in used if each not in group)
            if len(cited) >= min(len(group), 2):
                for opaque in opaque_claims(glossary, sides[0], sign, sides[1]):
                    yield _Posed(opaque, others, cited)
    for result in usable:
        head = head_of(result.sides[0]) if result.sign == "=" else None
        if head is None or stem(head.name) in results.stems(result.sides[1]):
            for opaque in opaque_claims(glossary, left, sign, right, result):
                yield _Posed(opaque, (), (result,))


def _as_definition(glossary: Glossary, result: Result) -> Definition | None:
    head, body = head_of(result.sides[0]), result.sides[1]
    if (
        head is None
        or result.sign != "="
        or any(d.body is body for d in glossary.defining(head.name))
    ):
        return None
    return Definition(head, body, result.origin)


def _holding(posed: Iterable[_Posed]) -> _Posed | None:
    held = (each for each in posed if glance(each.opaque.claim))
    return next((each for each in held if checked(each.opaque.claim).verdict.passed), None)


def passed(glossary: Glossary, pair: Statement, *, cites: bool = True) -> Finding | None:
    """`cites`: it may rest on an earlier result."""
    glossary = with_sides(glossary, pair)
    held = _holding(
        chain(_by_definitions(glossary, pair), _by_results(glossary, pair) if cites else ())
    )
    if held is None:
        return None
    found = wording.placed(pair, 0, checked(held.opaque.claim))
    message = (
        f"true {_MEANING}" if found.verdict is Verdict.PROVED else f"{found.message}, {_MEANING}"
    )
    if held.opaque.provisos:
        message += f", for {' and '.join(held.opaque.provisos)}"
    for result in held.results:
        message += f", given what is {result.standing} at {result.origin.where}"
        message += ", which was not itself checked" * (result.standing is Standing.UNCHECKED)
    reading = [
        "its symbols are arbitrary real functions, positive under a logarithm or a root",
        "an entropy, KL divergence or covariance is the usual one",
        *(f"given the definition at {each.where}" for each in held.definitions),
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
    left, right = (set(free(side)) for side in (relation.left, relation.right))
    return left == right and sum(isinstance(each, Symbol) for each in left) > 1


def _may_rest_on_its_law(pair: Statement) -> bool:
    """Independence and the Markov property make true what fails for an arbitrary law."""
    return any(
        is_operator(head, "Var") or (is_operator(head, "E", "Pr") and getattr(call, "given", ()))
        for node in walk(*pair.members)
        for head, call in pairwise(factors_of(node))
    )


def failed(trial: Trial) -> Finding | None:
    """A failure shows nothing, unless one slip stands between the step and an identity."""
    glossary, pair = trial.glossary, trial.statement
    if (
        pair.premises
        or pair.sides
        or _may_rest_on_its_law(pair)
        or len(walk(*pair.members)) > _LARGEST
    ):
        return None
    posed = list(_by_definitions(glossary, pair))
    if not posed or any(glance(each.opaque.claim) is not False for each in posed):
        return None
    plain, unfolded = posed[0].opaque.claim, bool(posed[-1].definitions)
    head = None if pair.borrowed is not None else head_of(pair.members[0])
    if head is not None and not unfolded and not _is_probability(pair):
        return None
    bodies = [each.body for each in posed[-1].definitions if each.body is not None]
    left, right = (results.stems(member) for member in pair.members)
    strangers = (left ^ right) - results.stems(*bodies)
    if len(strangers) > _MOST_NEW_SYMBOLS + len(bodies) or any(len(s[0]) > 1 for s in strangers):
        return None

    is_bound = pair.links[0].sign in "≤<≥>"

    def verdict(mended: Statement) -> Verdict | None:
        # Many edits make a bound on unknown things true. Between norms, few do.
        if is_bound and mended.members != pair.members and not all(map(has_norm, pair.members)):
            return None
        held = _holding(_by_definitions(glossary, mended, each=False))
        equal = replace(mended, links=(replace(mended.links[0], sign="="),))
        if held is None or (
            mended.links != equal.links and _holding(_by_definitions(glossary, equal))
        ):
            return None
        return checked(held.opaque.claim).verdict

    slip = Search(trial, (), blame_left=True, judge=verdict).slip
    means = any(operators_in(member, "E", "int") for member in pair.members)
    if slip is None and ((means and not pair.stance.claimed) or not _is_algebra(pair, plain)):
        return None
    found = wording.placed(pair, 0, checked(posed[-1].opaque.claim))
    if found.verdict is not Verdict.REFUTED:
        return None
    if slip is None:
        message = "both sides have the same symbols, and differ for arbitrary ones"
        found = replace(found, message=message)
    else:
        message = f"fails for arbitrary symbols, and one edit makes it true {_MEANING}"
        found = replace(found, message=message, fix=slip.fix, focus=slip.focus)
    if pair.stance.claimed or (slip is not None and (not unfolded or _is_algebra(pair, plain))):
        return found
    found = replace(found, verdict=Verdict.SUSPECT, code=codes.SUSPECT_RELATION)
    return wording.advised(found, "if it is right, the comment takes it as given", Directive(TRUST))
