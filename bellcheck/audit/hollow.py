"""Passes that show nothing, because the reading has made the two sides the same."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice

from bellcheck import notation
from bellcheck.audit.checking import is_sound
from bellcheck.audit.trial import Attempt, Trial, bounds_nothing, is_idle, vanishes
from bellcheck.glossary import Glossary
from bellcheck.glossary.timelines import linear
from bellcheck.language.claims import Claim
from bellcheck.language.terms import Compare, Derivative
from bellcheck.language.traversal import kinds_in
from bellcheck.latex.syntax import Cases, Mark, Name, Node, Ratio, Relation
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    names_in,
    operators_in,
    rewritten,
    scripts_of,
    walk,
)
from bellcheck.meaning.conditions import maximises
from bellcheck.meaning.opaque import moves_matrices
from bellcheck.meaning.opaque.restating import put_for
from bellcheck.meaning.opaque.usage import limits
from bellcheck.meaning.policies import GREEDY
from bellcheck.meaning.tensors import Maximisers, Tensor
from bellcheck.meaning.value_functions import ANY, UNMARKED
from bellcheck.notation import Concept, letters, mainly
from bellcheck.refuter import glance

_MOST_PAIRS = 3
_INDICES = (Concept.STATE, Concept.ACTION, *notation.INTEGERS)


def is_hollow(trial: Trial, attempt: Attempt, step: int) -> bool:
    """Whether a step holds only because of how it was read."""
    sides = trial.statement.members[step : step + 2]
    has_vectors = attempt.reading.vectors or isinstance(attempt.members[step], Tensor)
    return (
        differentiates_nothing(attempt.claim(step), *sides)
        or zero_divisor(*sides) is not None
        or (moves_matrices(*sides) and not has_vectors)
        or _is_degenerate(attempt, step)
        or _confuses(trial, attempt, step)
    )


def differentiates_nothing(claim: Claim, *sides: Node) -> bool:
    """Both sides have a gradient, and all that stands under one was taken for a constant."""
    written = all(operators_in(side, "grad") for side in sides)
    if not written or Derivative in kinds_in(claim.statement):
        return False
    return vanishes(claim)


def _confuses(trial: Trial, attempt: Attempt, step: int) -> bool:
    """Whether two symbols that are marked apart, as d^π and d^μ are, were read as one."""
    members = trial.statement.members
    for one, other in islice(_marked_apart(trial.glossary, *members[step : step + 2]), _MOST_PAIRS):
        same = tuple(_with_one(member, one, other) for member in members)
        statement = replace(trial.statement, members=same)
        again = next(iter(replace(trial, statement=statement, picks=attempt.reading.made)))
        posed = again.steps[step]
        if isinstance(posed, Claim) and posed.statement == attempt.claim(step).statement:
            return True
    return False


def _with_one(member: Node, one: Name, other: Name) -> Node:
    return rewritten(member, lambda node: one if node == other else None)


def _marked_apart(glossary: Glossary, *sides: Node) -> Iterator[tuple[Name, Name]]:
    """Not V and V^π, or V^* and V^{π*}, which the field may take for one."""
    names = dict.fromkeys(n for n in names_in(*sides) if not mainly(n, *_INDICES))
    for one, other in combinations(names, 2):
        if one.text != other.text or glossary.defining(one) or glossary.defining(other):
            continue
        first, second = _marks(one), _marks(other)
        starred = all(any(map(letters.STAR.has, names_in(each))) for each in (one, other))
        decorated = (one.accent, one.primes) != (other.accent, other.primes)
        apart = not any({one, other} <= set(names_in(side)) for side in sides)
        timed = apart and one.sub and other.sub and mainly(one, Concept.TRANSITION)
        if decorated or timed or (first - second and second - first and not starred):
            yield one, other


def _marks(name: Name) -> set[Node]:
    indexed = (s for s in scripts_of(name) if any(mainly(n, *_INDICES) for n in names_in(s)))
    return set(scripts_of(name)) - set(indexed)


def _is_degenerate(attempt: Attempt, step: int) -> bool:
    """Whether a special reading makes both sides nothing, or a bound an equation."""
    claim, reading = attempt.claim(step), attempt.reading
    relation = claim.statement
    pinned = any(
        mainly(each.head.name, *notation.TABLES) and not each.head.call for each in reading.used
    )
    exact = reading.made.get(UNMARKED, ANY) != ANY and bool(reading.used)
    if (reading.supposed or pinned or exact) and is_idle(attempt, step):
        return True
    if exact and bounds_nothing(claim):
        return True
    chosen = (each for each in attempt.members[step : step + 2] if isinstance(each, Maximisers))
    if any(glance(Claim(maximises(best, best.var))) for best in chosen):
        return True  # Every action is as good as any other.
    special = reading.made.get(UNMARKED, ANY) != ANY or any(
        GREEDY in a for a in reading.made.values()
    )
    special = special or any(mainly(each.head.name, Concept.POLICY) for each in reading.used)
    # Under a mean, an estimate may be random.
    means = (
        node
        for each in reading.nodes
        for node in walk(each)
        if is_operator(factors_of(node)[0], "E")
    )
    special = special or any(n.accent and n in reading.estimates.values() for n in names_in(*means))
    if not special or not isinstance(relation, Compare):
        return False
    equal = replace(claim, statement=Compare("=", relation.left, relation.right))
    # A bound that has a value only where its sides tie gives the glance no instance.
    return relation.sign != "=" and glance(equal) is not False and is_sound(equal)


def zero_divisor(*members: Node) -> Node | None:
    """The k − 1 of Σ_{k=1}^n x / (k − 1), which has a value only where it has no terms."""
    for run in map(factors_of, walk(*members)):
        for at, fold in enumerate(run):
            if not is_operator(fold, "sum", "prod") or fold.sub[1:] or not (ends := limits(fold)):
                continue
            terms = walk(*run[at + 1 :])
            if any(isinstance(each, Cases | Relation) for each in terms):
                continue
            index = bound_names(fold)[0]
            divisors = (factors_of(each.below) for each in terms if isinstance(each, Ratio))
            for below in (f for run in divisors if Mark not in map(type, run) for f in run):
                first = linear(put_for(getattr(below, "body", below), index, ends[0]))
                if first is not None and not any(first.values()):
                    return below
    return None
