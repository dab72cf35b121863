"""Check a claim on one MDP of the user's.

The claim's transition, reward, discount, initial law and horizon are pinned to the model's. All
else that is free in it, such as policies and value functions, is searched.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bellcheck import codes
from bellcheck.check import blank_finding, refuted_finding
from bellcheck.findings import Finding, Verdict
from bellcheck.language.claims import Claim
from bellcheck.language.saving import dump_claim
from bellcheck.language.terms import OUTCOME, Not
from bellcheck.numerics import MDP, FiniteHorizonMDP, ModelError, RandomReward
from bellcheck.on_model.action_sets import ALLOWED, as_taken, restricted_claim
from bellcheck.on_model.outcomes import refute_on
from bellcheck.on_model.pinning import Pinned, pin_model, untimed
from bellcheck.refuter import DEFAULT, Budget, Counterexample, Evidence, Untested
from bellcheck.reporting.jupyter import typeset_findings

__all__ = ["check_on"]

typeset_findings()


def check_on(
    claim: Claim,
    mdp: MDP | FiniteHorizonMDP,
    *,
    policy: Any = None,
    pin: Sequence[str] = (),
    budget: Budget = DEFAULT,
    seed: int = 0,
) -> Finding:
    """A pass is `tested` on this model, never `proved`. A model that does not fit is an error.

    `policy` pins the claim's policy too. Where several symbols have one role, as P and P̂ may,
    `pin` names the one that the model stands for.
    """
    if not isinstance(claim, Claim):
        raise ModelError(f"check_on takes a Claim first, not a {type(claim).__name__}")
    pinned = pin_model(claim.whole, mdp, policy=policy, pin=pin)
    allowed = pinned.stages.allowed
    meant = claim if allowed is None else restricted_claim(claim)
    # A witness of an existence claim is a counterexample to its denial.
    searched = Claim(Not(meant.statement), meant.given) if claim.exists else meant
    outcome, tried = refute_on(searched, pinned, budget, seed)
    notes = _notes(pinned)
    blank = replace(blank_finding(claim), code=codes.NO_INSTANCE, notes=notes)
    passed = replace(blank, verdict=Verdict.TESTED, code=codes.TESTED)
    match outcome:
        case Untested():
            return replace(blank, message=f"on this model, {outcome.reason}")
        case Evidence() if claim.exists:
            return replace(blank, message=f"no witness was found on this model{tried}")
        case Evidence():
            held = f"held on this model only, in {outcome.instances:,} instances"
            message = f"{held}, {outcome.exact_instances:,} of them exact{tried}"
            return replace(passed, message=message, evidence=outcome)
    assert isinstance(outcome, Counterexample)
    model = outcome.model
    if allowed is not None:
        meant, model = as_taken(meant, model, allowed)
    if claim.exists:
        message = "an exact witness exists on this model"
        return replace(passed, message=message, witness=model, replay=dump_claim(meant))
    refuted = refuted_finding(claim, replace(outcome, model=model))
    message = f"{refuted.message} on this model"
    return replace(refuted, message=message, notes=notes, replay=dump_claim(meant))


def _notes(pinned: Pinned) -> tuple[str, ...]:
    mdp, stages = pinned.stages.initial, pinned.stages
    taken = [symbol.name for symbol in pinned.tables if symbol is not ALLOWED]
    notes = [f"taken from the model: {', '.join(taken)}"]
    if not pinned.symbol("discount") and mdp.discount != 1:
        notes.append("the claim has no discount, so the model's was not used")
    if (reward := pinned.symbol("reward")) and OUTCOME not in reward.takes:
        if isinstance(mdp.reward, RandomReward) or mdp.reward.ndim > max(2, len(untimed(reward))):
            notes.append(f"{reward.name} is the mean of the model's reward")
        if stages.final is not None:
            notes.append(f"at the last decision, {reward.name} includes the final rewards")
    if pinned.first and stages.horizon is not None:
        notes.append("the model's first decision is at time 1")
    if stages.allowed is not None:
        notes.append(
            "actions range over those that their state has; where it lacks one, the tables repeat "
            "the action that `allowed` gives"
        )
    return tuple(notes)
