"""Claims one slip away from a given claim. Most are false, so they test the prover's soundness."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

from bellcheck.language import terms as t
from bellcheck.language.claims import Claim
from bellcheck.language.mdp import GAMMA
from bellcheck.language.traversal import bound_by, children, free_symbols, rebuild, substitute, walk
from bellcheck.prover import prove
from bellcheck.refuter import Counterexample, Evidence, refute

__all__ = ["mutants", "outcome"]

_SIGNS: tuple[t.Sign, ...] = ("=", "<=", "<", ">=", ">")
_FOLDS: tuple[t.Fold, ...] = ("sum", "max", "min")
_ATTEMPTS = 100  # For each mutant asked for; a small claim has only so many.


def mutants(claims: Sequence[Claim], count: int, *, seed: int = 0) -> list[Claim]:
    """Up to `count` distinct mutants, of the claims in turn. Each keeps its original's hints."""
    random, seen = Random(seed), set(claims)
    found: list[Claim] = []
    for attempt in range(_ATTEMPTS * count if claims else 0):
        mutant = _mutant(claims[attempt % len(claims)], random)
        if mutant not in seen:
            seen.add(mutant)
            found.append(mutant)
        if len(found) == count:
            break
    return found


def outcome(claim: Claim) -> tuple[bool, str]:
    """Whether the prover proves it, and what the refuter says: each without the other's help."""
    found = refute(claim)
    searched = {Counterexample: "refuted", Evidence: "survived"}.get(type(found), "untested")
    return prove(claim) is not None, searched


def _mutant(claim: Claim, random: Random) -> Claim:
    given, roll = list(claim.given), random.random()
    if given and roll < 0.25:
        place = random.randrange(len(given))
        given[place : place + 1] = [] if roll < 0.1 else [_slipped(given[place], claim, random)]
        return replace(claim, given=given)
    if roll > 0.92 and (widenings := list(_widenings(claim))):
        change = dict([random.choice(widenings)])
        statement, *given = (substitute(each, change) for each in (claim.statement, *given))
        steps = [substitute(step, change) for step in claim.steps]
        return replace(claim, statement=statement, given=given, steps=steps)
    return replace(claim, statement=_slipped(claim.statement, claim, random))


def _widenings(claim: Claim) -> Iterator[tuple[t.Symbol, t.Symbol]]:
    """Each symbol whose range can be made a little larger, with that wider symbol."""
    for symbol in free_symbols(claim.whole):
        match domain := symbol.domain:
            case t.Distribution(positive=True):
                yield symbol, replace(symbol, domain=replace(domain, positive=False))
            case t.Interval(low, high):
                if low is not None:
                    yield symbol, replace(symbol, domain=replace(domain, low=low - 1))
                if high is not None:
                    closed = replace(domain, high=high + (not domain.open_high), open_high=False)
                    yield symbol, replace(symbol, domain=closed)


def _slipped(condition: t.Condition, claim: Claim, random: Random) -> t.Condition:
    everything = list(walk(claim.whole))
    path = random.choice(list(_paths((condition,), random)))
    node = random.choice(list(_slips(path[-1], everything)) or [path[-1]])
    for parent, child in reversed(list(pairwise(path))):
        node = _with_child(parent, child, node)
    assert isinstance(node, t.Condition)
    return node


def _with_child(parent: t.Node, old: t.Node, new: t.Node) -> t.Node:
    return rebuild(parent, lambda child: new if child is old else child)


def _paths(path: tuple[t.Node, ...], random: Random) -> Iterator[tuple[t.Node, ...]]:
    """The way down to each part of the formula as written, and to a few parts of definitions."""
    yield path
    node = path[-1]
    if not isinstance(node, t.Table) or random.random() < 0.15:
        for child in children(node):
            if child not in bound_by(node):
                yield from _paths((*path, child), random)


def _slips(node: t.Node, everything: Sequence[t.Node]) -> Iterator[t.Node]:
    match node:
        case t.Compare(sign, left, right) if not left.sort.finite:
            yield from (t.Compare(other, left, right) for other in _SIGNS if other != sign)
        case t.Table():
            yield from (each for each in everything if _could_stand_for(each, node))
        case t.Var(_, sort):
            yield from (
                each for each in everything if isinstance(each, t.Var) and each.over is sort
            )
        case t.Reduce(_, var, body):
            yield from (t.Reduce(fold, var, body) for fold in _FOLDS)
        case t.Add(parts):
            yield from (t.add(*parts[:i], *parts[i + 1 :]) for i in range(len(parts)))
        case t.Multiply(parts):
            yield from (t.multiply(*parts[:i], *parts[i + 1 :]) for i in range(len(parts)))
        case t.Builtin("abs", (inner,)):
            yield inner
    if isinstance(node, t.Term) and node.sort is t.INTEGER:
        yield from (node + 1, node - 1)
    elif isinstance(node, t.Term) and node.sort is t.REAL:
        yield from (-node, GAMMA * node, (1 - GAMMA) * node, 2 * node)


def _could_stand_for(other: t.Node, table: t.Table) -> bool:
    if not isinstance(other, t.Table) or other is table or other.sorts != table.sorts:
        return False
    arguments = [t.Var("x", sort) for sort in table.sorts]
    return other(*arguments).sort is table(*arguments).sort
