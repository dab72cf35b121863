"""The engine's verdict on a claim that was read from a document."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from bellcheck.check import check_claim
from bellcheck.findings import Finding
from bellcheck.language.claims import Claim
from bellcheck.language.terms import Derivative
from bellcheck.language.traversal import kinds_in
from bellcheck.refuter import (
    DEFAULT,
    Budget,
    Evidence,
    Failing,
    Untested,
    concluded,
    search_small,
    tightness,
)

# Gradients and listed trajectories are evaluated exactly, at a cost that explodes with the size.
_SMALL = replace(DEFAULT, shapes=((2, 2), (1, 1), (3, 2)), assignments=9, work=20_000)

_TIGHT = 0.99
_BRIEF = replace(DEFAULT, shapes=((2, 2), (1, 1)), climbs=((2, 2),), generations=16, exact=1)


def may_be_tight(bound: Claim) -> bool:
    """A short search, which spares most failing and loose bounds the full one."""
    return (tightness(bound, _BRIEF) or 0) > 0.8


def is_loose(bound: Claim) -> bool:
    """Whether small instances leave a gap, so that a proof or the wide search would be wasted."""
    found = _searched(bound, DEFAULT)
    if not isinstance(found, Evidence):
        return True
    return found.tightness is not None and found.tightness.ratio < _TIGHT


@lru_cache(maxsize=4096)
def is_sound(claim: Claim) -> bool:
    """Whether it is proved or tested. A failure that nobody will see is not shrunk or replayed."""
    return isinstance(_searched(claim, _budget(claim)), Evidence) and checked(claim).verdict.passed


@lru_cache(maxsize=4096)
def checked(claim: Claim) -> Finding:
    budget = _budget(claim)
    return check_claim(claim, budget=budget, small=concluded(_searched(claim, budget)))


def _budget(claim: Claim) -> Budget:
    costly = claim.only or Derivative in kinds_in(claim.whole)
    return _SMALL if costly else DEFAULT


@lru_cache(maxsize=32)
def _searched(claim: Claim, budget: Budget) -> Evidence | Untested | Failing:
    return search_small(claim, budget=budget)
