"""Check a claim on one MDP of the user's.

The claim's transition, reward, discount and initial law are pinned to the model's. All else that
is free in it, such as policies, value functions and the horizon, is searched as usual.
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
from bellcheck.language.terms import INTEGER, OUTCOME, Not
from bellcheck.numerics import MDP, ModelError, RandomReward
from bellcheck.on_model.pinning import instance_of
from bellcheck.refuter import (
    DEFAULT,
    Budget,
    Counterexample,
    Evidence,
    Instance,
    InstanceError,
    Untested,
    refute,
)
from bellcheck.reporting.jupyter import typeset_findings

__all__ = ["check_on"]

typeset_findings()


def check_on(
    claim: Claim,
    mdp: MDP,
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
    fixed = instance_of(claim.whole, mdp, policy=policy, pin=pin)
    # A witness of an existence claim is a counterexample to its denial.
    searched = Claim(Not(claim.statement), claim.given) if claim.exists else claim
    try:
        outcome = refute(searched, budget=budget, seed=seed, fixed=fixed)
    except InstanceError as error:
        raise ModelError(f"the model does not fit the claim: {error}") from None
    notes = _notes(fixed, mdp)
    blank = replace(blank_finding(claim), code=codes.NO_INSTANCE, notes=notes)
    passed = replace(blank, verdict=Verdict.TESTED, code=codes.TESTED)
    match outcome:
        case Untested():
            return replace(blank, message=f"on this model, {outcome.reason}")
        case Evidence() if claim.exists:
            return replace(blank, message="no witness was found on this model")
        case Evidence():
            held = f"held on this model only, in {outcome.instances:,} instances"
            message = f"{held}, {outcome.exact_instances:,} of them exact"
            return replace(passed, message=message, evidence=outcome)
        case Counterexample() if claim.exists:
            message = "an exact witness exists on this model"
            return replace(passed, message=message, witness=outcome.model, replay=dump_claim(claim))
    refuted = refuted_finding(claim, outcome)
    return replace(refuted, message=f"{refuted.message} on this model", notes=notes)


def _notes(fixed: Instance, mdp: MDP) -> tuple[str, ...]:
    notes = [f"taken from the model: {', '.join(table.name for table in fixed.tables)}"]
    pinned = {table.role: table for table in fixed.tables}
    if "discount" not in pinned and mdp.discount != 1:
        notes.append("the claim has no discount, so the model's was not used")
    if (reward := pinned.get("reward")) and OUTCOME.name not in reward.sorts:
        arguments = len(reward.sorts) - (INTEGER.name in reward.sorts)
        if isinstance(mdp.reward, RandomReward) or mdp.reward.ndim > max(2, arguments):
            notes.append(f"{reward.name} is the mean of the model's reward")
    return tuple(notes)
