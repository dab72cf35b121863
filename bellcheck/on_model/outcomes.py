"""The searches on one model, and what they come to together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bellcheck.language.claims import Claim
from bellcheck.language.mdp import HORIZON
from bellcheck.language.traversal import free
from bellcheck.on_model.confirming import confirmed
from bellcheck.on_model.pinning import Pinned
from bellcheck.on_model.search import PolicySearch, Tabulated, Tried
from bellcheck.on_model.worlds import Worlds
from bellcheck.refuter import Budget, CannotEvaluate, Counterexample, Evidence, Untested, refute
from bellcheck.refuter.arithmetic import APPROXIMATE, LOOSE_TOLERANCE, TOLERANCE
from bellcheck.refuter.assessing import Problem
from bellcheck.refuter.limits import PastLimit
from bellcheck.refuter.worlds import finite_sorts

# Up to this many entries of P, times the horizon, the general evaluator takes a model whole.
SMALL_MODEL = 20_000
# Tried where the claim has a horizon and the model has none.
_HORIZONS = (1, 2, 3, 10, 100)
_DOUBT = "an instance seems to fail, but the failure could not be certified"


def refute_on(
    claim: Claim, pinned: Pinned, budget: Budget, seed: int
) -> tuple[Counterexample | Evidence | Untested, str]:
    """The outcome, and a clause that says what was tried."""
    general = None
    # The general search goes first, since it shrinks what it finds.
    if _is_small(pinned, pinned.stages.horizon):
        general = refute(claim, budget=budget, seed=seed, fixed=pinned.instance())
        diverges = isinstance(general, Untested) and general.diverges
        if isinstance(general, Counterexample) or diverges:
            return general, ""
    tried = Tried(doubted=isinstance(general, Untested) and general.doubted)
    try:
        if found := _counterexample(claim, pinned, budget, seed, tried):
            return found, ""
    except CannotEvaluate as obstacle:
        return Untested(str(obstacle)), ""
    if tried.doubted:
        return Untested(_DOUBT), ""
    if isinstance(general, Evidence):
        # Its tightness would leave out the policies that come nearest to the bound.
        evidence = replace(general, tightness=None)
    elif tried.instances:
        loose = LOOSE_TOLERANCE if tried.arithmetic is APPROXIMATE else TOLERANCE
        sorts = (sort.name for sort in finite_sorts(claim.whole))
        sizes = {name: pinned.sizes[name] for name in sorts if name in pinned.sizes}
        evidence = Evidence(0, 0, sizes, None if tried.exact_instances else loose)
    elif tried.undefined:
        return Untested("the claim is undefined on every instance tried", undefined=True), ""
    else:
        return Untested("no instance that was tried meets the hypotheses"), ""
    instances = evidence.instances + max(tried.instances, tried.exact_instances)
    exact = evidence.exact_instances + tried.exact_instances
    return replace(evidence, instances=instances, exact_instances=exact), _described(tried)


def _is_small(pinned: Pinned, horizon: int | None) -> bool:
    return bool(pinned.stages.initial.transition.size * (horizon or 1) <= SMALL_MODEL)


def _counterexample(
    claim: Claim, pinned: Pinned, budget: Budget, seed: int, tried: Tried
) -> Counterexample | None:
    tabulated = Tabulated(claim, pinned)
    for horizon in _horizons(claim, pinned, budget):
        worlds = Worlds(pinned, horizon, tabulated.solved, tabulated.free)
        try:
            failure = next(PolicySearch(tabulated, worlds, budget, seed, tried).failures(), None)
        except PastLimit:
            if tried.instances and horizon != pinned.stages.horizon:
                break  # The finding lists the shorter horizons that were reached.
            raise
        if failure is not None:
            return confirmed(tabulated, failure, budget, small=_is_small(pinned, horizon))
    return None


def _horizons(claim: Claim, pinned: Pinned, budget: Budget) -> list[int | None]:
    if pinned.stages.horizon is not None or HORIZON not in free(claim.whole):
        return [pinned.stages.horizon]
    # The hypotheses may ask for a horizon that is none of the usual ones.
    allowed = (env[HORIZON] for env in Problem(claim).assignments(budget.largest_integer))
    return [*sorted({*_HORIZONS, max([1, *allowed])})]


def _described(tried: Tried) -> str:
    parts = []
    if tried.named:
        parts.append(f"the {_listed(tried.named)} policies")
    if tried.seekers:
        parts.append(f"{tried.seekers} that each seek one state")
    if tried.random:
        parts.append(f"{tried.random} random draws")
    if tried.climbed:
        parts.append(f"{tried.climbed:,} steps of a climb towards failure")
    for name, values in tried.integers.items():
        if len(values) > len(_HORIZONS) + 1:
            parts.append(f"{len(values)} values of {name} from {min(values)} to {max(values)}")
        else:
            parts.append(f"{name} = {_listed([str(value) for value in sorted(values)])}")
    return f". Tried: {'; '.join(parts)}" if parts else ""


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
