"""A very cheap look at a claim, to choose between readings. It gives no verdict."""

from __future__ import annotations

from functools import lru_cache

from bellcheck.language.claims import Claim
from bellcheck.refuter.arithmetic import APPROXIMATE, EXACT, FLOATS, ROUGHER, Arithmetic
from bellcheck.refuter.assessing import Problem, assess
from bellcheck.refuter.batches import Batch, shared
from bellcheck.refuter.families import MIXED
from bellcheck.refuter.hypotheses import constructive
from bellcheck.refuter.limits import DEFAULT, CannotEvaluate, NeedsExact, NeedsFloats
from bellcheck.refuter.machine import Env
from bellcheck.refuter.tensors import Array

_ASSIGNMENTS = 3
# Past this much work, one assignment of the integers has to do.
_WORK = 1500
_MOST_WORK = 25_000


@lru_cache(maxsize=16384)
def glance(claim: Claim) -> bool | None:
    """True if it held on a few instances, False if it clearly failed or diverged, else None."""
    arithmetic: Arithmetic | None = FLOATS
    while arithmetic is not None:
        try:
            return _look(Problem(constructive(claim).claim if claim.given else claim), arithmetic)
        except NeedsExact:
            arithmetic = EXACT
        except NeedsFloats:
            arithmetic = ROUGHER.get(arithmetic)
        except (CannotEvaluate, OverflowError, RecursionError):
            break
    return None


def _look(problem: Problem, arithmetic: Arithmetic) -> bool | None:
    easy = problem.is_identity and not problem.given.parts
    if arithmetic.exact:
        rounds = [(2, 2, 1, "dense")] if easy else [(2, 2, 1, "dense"), (2, 2, 8, MIXED)]
    elif easy or arithmetic is APPROXIMATE:
        rounds = [(3, 2, 16, "dense")]
    else:
        rounds = [(3, 2, 48, MIXED), (2, 2, 96, MIXED)]
    met, work = False, 0.0
    for states, actions, count, family in rounds:
        batch = shared(states, actions, count, 0, family)
        for env in problem.assignments(DEFAULT.largest_integer)[:_ASSIGNMENTS]:
            seen = assess(batch.on(arithmetic), problem, env, allowance=_MOST_WORK)
            diverged = family != MIXED and "diverges" in seen.notes and not seen.met.any()
            if "truncated" in seen.notes:
                raise NeedsFloats("an infinite sum has only a rough enclosure")
            if diverged or _clearly_fails(problem, batch, seen.doubted, env):
                return False
            met, work = met or bool(seen.met.any()), work + seen.work
            if met and work > _WORK:
                return True
    return met or None


def _clearly_fails(problem: Problem, batch: Batch, doubted: Array, env: Env) -> bool:
    """Away from the dense instances, rounding alone can break a true claim."""
    if not doubted.any() or (doubted & batch.population.generic).any():
        return bool(doubted.any())
    suspects = Batch(batch.population.take(doubted.nonzero()[0][:3]))
    return bool(assess(suspects.on(EXACT), problem, env).doubted.any())
