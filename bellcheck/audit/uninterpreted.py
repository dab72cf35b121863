"""Judging a step without knowing what its symbols mean.

It is tried alone, then with the text's definitions, then with one of its earlier results.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain, pairwise
from typing import TypeVar

from bellcheck import codes, notation
from bellcheck.audit import results, wording
from bellcheck.audit.checking import checked, is_sound
from bellcheck.audit.fixes import Search
from bellcheck.audit.hollow import differentiates_nothing, zero_divisor
from bellcheck.audit.slips.laws import more_conditions
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Trial, vanishes, with_sides
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Definition, Glossary, Result, head_of
from bellcheck.glossary.comments import TRUST, Directive
from bellcheck.glossary.entries import Standing
from bellcheck.glossary.heads import is_parameter
from bellcheck.language.claims import Claim
from bellcheck.language.terms import Compare, Symbol
from bellcheck.language.traversal import free
from bellcheck.latex.syntax import (
    Bracket,
    Dots,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Ratio,
    Relation,
    Sum,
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
from bellcheck.meaning.opaque import Opaque, opaque_claims, unfoldings
from bellcheck.meaning.opaque.binders import ENDLESS
from bellcheck.meaning.opaque.draws import with_gaussian_policy
from bellcheck.meaning.opaque.random_variables import conditioned
from bellcheck.meaning.opaque.usage import limits
from bellcheck.notation import Concept, Property, letters, mainly
from bellcheck.notation.limits import leaves_first_time_open
from bellcheck.refuter import glance

T = TypeVar("T")
_MEANING = "whatever its symbols mean"
_MOST_NEW_SYMBOLS = 2  # That one slip can put on one side alone.
_MOST_RESULTS = 1
_LARGEST = 160  # Nodes of a step in which a slip is sought.


@dataclass(frozen=True)
class _Posed:
    opaque: Opaque
    definitions: tuple[Definition, ...] = ()
    results: tuple[Result, ...] = ()


def _by_definitions(glossary: Glossary, pair: Statement, *, each: bool = True) -> Iterator[_Posed]:
    """`each`: with every choice of definitions, and not only with none and with all."""
    found = unfoldings(glossary, _where_they_differ(pair).members)
    for (left, right), used in found if each else _ends(list(found)):
        for opaque in opaque_claims(glossary, left, pair.links[0].sign, right):
            yield _Posed(opaque, used)


def _ends(stages: list[T]) -> list[T]:
    return stages[:1] + stages[1:][-1:]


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
        if result.sign != "=" or head_of(result.sides[0]) is None or _recurs(result):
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


def _holding(posed: Iterable[_Posed], pair: Statement) -> _Posed | None:
    held = (each for each in posed if glance(each.opaque.claim) and not _is_hollow(each, pair))
    return next((each for each in held if is_sound(each.opaque.claim)), None)


def _is_hollow(posed: _Posed, pair: Statement) -> bool:
    """Whether both sides vanish for want of a variable, or by an earlier result."""
    claim, relation = posed.opaque.claim, posed.opaque.claim.statement
    if differentiates_nothing(claim, *pair.members) or zero_divisor(*pair.members) is not None:
        return True
    if not isinstance(relation, Compare) or not posed.results:
        return False
    return all(map(names_in, pair.members)) and vanishes(claim)


def _says_a_value_is_constant(pair: Statement) -> bool:
    """A value may move with θ though it does not show it, as Q(s, a) does with a = μ_θ(s)."""
    match [factors_of(member) for member in pair.members]:
        case [(Operator("grad"), *operand), (Numeral("0"),)]:
            names = names_in(*operand)
            if not any(is_parameter(name) or mainly(name, Concept.POLICY) for name in names):
                return any(mainly(name, *notation.TABLES) and not name.accent for name in names)
    return False


def _where_they_differ(pair: Statement) -> Statement:
    """Beside "for b ≠ a", both sides are 0 at b = a."""
    for side in pair.sides:
        match side:
            case Relation((Name(), Name()) as indices, ("≠",)) if set(indices) <= set(
                names_in(*pair.members)
            ):
                mask = Name(next(iter(letters.KRONECKER)), sub=indices)
                rest = Bracket("(", (Sum((Numeral("1"), mask), ("+", "-")),), silent=True)
                masked = (
                    Product((rest, Bracket("(", (m,), silent=True)), span=m.span)
                    for m in pair.members
                )
                return replace(pair, members=tuple(masked))
    return pair


def passed(glossary: Glossary, pair: Statement, *, cites: bool = True) -> Finding | None:
    """`cites`: it may rest on an earlier result."""
    glossary = with_sides(glossary, pair)
    if _says_a_value_is_constant(pair):
        return None
    held = _holding(
        chain(_by_definitions(glossary, pair), _by_results(glossary, pair) if cites else ()), pair
    )
    if held is None:
        return None
    found = wording.placed(pair, 0, checked(held.opaque.claim))
    message = (
        f"true {_MEANING}" if found.verdict is Verdict.PROVED else f"{found.message}, {_MEANING}"
    )
    gaussian = with_gaussian_policy(glossary, pair.members) != pair.members
    if provisos := (*held.opaque.provisos, *["a Gaussian policy"] * gaussian):
        message += f", for {' and '.join(provisos)}"
    message += "".join(map(wording.given, held.results))
    if held.definitions and not held.results:
        message += f", as defined at {', '.join(dict.fromkeys(d.where for d in held.definitions))}"
    reading = [
        "its symbols are arbitrary real functions, positive under a logarithm or a root, "
        "or as a temperature",
        "an entropy, KL divergence or covariance is the usual one",
        *(f"given the definition at {each.where}" for each in held.definitions),
    ]
    return replace(found, message=message, reading=tuple(reading))


def refuted(glossary: Glossary, pair: Statement) -> Finding | None:
    """The counterexample for arbitrary symbols, under the last of the provisos."""
    claims = [each.opaque.claim for each in _by_definitions(glossary, pair, each=False)]
    failing = [claim for claim in claims if glance(claim) is False]
    found = checked(failing[-1]) if failing else None
    return found if found is not None and found.verdict is Verdict.REFUTED else None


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
    plain = next(_by_definitions(glossary, pair), None)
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
    ranged = pair.sides and _where_they_differ(pair) is pair
    if ranged or len(walk(*pair.members)) > _LARGEST:
        return None
    alone = None if pair.premises else _failed(trial, is_odd)
    if alone is not None and (alone.fix is not None or alone.verdict.wrong):
        return alone
    # Or between the step and what follows from the equations before it.
    usable = [each for each in results.usable(glossary, pair) if each.sides != pair.members]
    earlier = {own: each for each in usable if (own := _as_definition(glossary, each))}
    for own, result in list(earlier.items())[:_MOST_RESULTS]:
        doubted = replace(own, unverified=result.standing is Standing.UNCHECKED)
        found = _failed(replace(trial, glossary=glossary.with_definition(doubted)), bool)
        if found is not None and found.fix is not None:
            return replace(found, message=f"{found.message}, given {result.origin.where}")
    return alone and (_slip_in_unrolling(trial, alone, usable) or alone)


def _slip_in_unrolling(trial: Trial, found: Finding, usable: Sequence[Result]) -> Finding | None:
    """A recursion is no definition that can be written out, so each edit is tried under it."""
    recursions = [each for each in usable if _recurs(each)][:_MOST_RESULTS]

    def mended(pair: Statement) -> Verdict | None:
        (left, right), sign = pair.members, pair.links[0].sign
        claims = (opaque_claims(trial.glossary, left, sign, right, each) for each in recursions)
        held = _holding(map(_Posed, chain.from_iterable(claims)), pair)
        return None if held is None else checked(held.opaque.claim).verdict

    slip = Search(trial, (), blame_left=False, judge=mended).slip if recursions else None
    if slip is None:
        return None
    message = (
        f"it does not follow from the recursion at {recursions[0].origin.where}, and one edit does"
    )
    return replace(found, message=message, fix=slip.fix, focus=slip.focus)


def _recurs(result: Result) -> bool:
    head = head_of(result.sides[0]) if result.sign == "=" else None
    return head is not None and stem(head.name) in results.stems(result.sides[1])


def _failed(trial: Trial, is_odd: Callable[[], bool]) -> Finding | None:
    glossary, pair = trial.glossary, trial.statement
    posed = [e for e in _by_definitions(glossary, pair) if glance(e.opaque.claim) is not None]
    if not posed or _holding(posed, pair):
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
        message = f"fails for arbitrary symbols, and one edit makes it true {_MEANING}"
        found = replace(found, message=message, fix=edit.fix, focus=edit.focus)
    trusted = not any(each.unverified for each in posed[-1].definitions)
    algebra = _is_algebra(pair, plain) or (trusted and _is_algebra(pair, posed[-1].opaque.claim))
    here = all(
        each.origin.position.sections == glossary.position.sections and not each.unverified
        for each in posed[-1].definitions
    )
    evident = (search.slip is not None and here) or (edit is not None and algebra)
    evident = evident and not (_has_one_unknown(pair) or lopsided)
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
    found = replace(found, verdict=Verdict.SUSPECT, code=codes.SUSPECT_RELATION)
    return wording.advised(found, "if it is right, the comment takes it as given", Directive(TRUST))


def _has_one_unknown(pair: Statement) -> bool:
    """x² + x = 2x may be an equation to solve, or hold for the values that x has."""
    plain = not any(isinstance(node, Operator | Dots | Ratio) for node in walk(*pair.members))
    opens = pair.links[0].sign == "=" and (pair.links[0].step or 1) == 1
    return plain and opens and letters_in(*pair.members) == {letters.VARIABLE.text}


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


def _mended(glossary: Glossary, pair: Statement, mended: Statement) -> Verdict | None:
    """The verdict on an edited step, if that is no mere weakening."""
    # Many edits make a bound on unknown things true. Between norms, few do.
    is_bound = pair.links[0].sign in "≤<≥>"
    if is_bound and mended.members != pair.members and not all(map(_is_a_size, pair.members)):
        return None
    held = _holding(_by_definitions(glossary, mended, each=False), mended)
    equal = replace(mended, links=(replace(mended.links[0], sign="="),))
    if held is None or (
        mended.links != equal.links and _holding(_by_definitions(glossary, equal), equal)
    ):
        return None
    return checked(held.opaque.claim).verdict
