"""An update rule as a claim about its mean.

A tabular rule is sound when its mean update vanishes at the exact values, and pulls an estimate
that is too high by a constant back down. The second part tells a rule from its negative.
"""

from __future__ import annotations

from dataclasses import replace

from bellcheck.language import build
from bellcheck.language.claims import Claim
from bellcheck.language.terms import ACTION, STATE, ZERO, And, ClaimError, Condition
from bellcheck.language.traversal import on_trajectory, substitute
from bellcheck.latex.syntax import Name, Node
from bellcheck.latex.trees import names_in, spelled
from bellcheck.meaning import indices, models, policies, setting, tensors, trajectories
from bellcheck.meaning.members import claim_of, read_member, top_scope
from bellcheck.meaning.problems import Misfit, Unreadable
from bellcheck.meaning.reading import Index, Reading
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.trajectories import Event
from bellcheck.notation import Concept, mainly

_OFFSET = build.table(r"\mathrm{offset}", within=build.NONNEGATIVE)


def update_claim(reading: Reading, target: Node, update: Node) -> Claim | Unreadable:
    reading.offset = _OFFSET()
    try:
        scope = top_scope(reading)
        return claim_of(scope, _soundness(scope, target, update), (), (0, 1))
    except Unreadable as problem:
        return problem
    except ClaimError as problem:
        return Unreadable(str(problem))


def _is_ahead(state: Index | None, update: Node) -> bool:
    """V(s') ← … V(s) … does not start from s'."""
    name = None if state is None else state.node
    return (
        isinstance(name, Name) and bool(name.primes) and replace(name, primes=0) in names_in(update)
    )


def _soundness(scope: Scope, target: Node, update: Node) -> Condition:
    reading = scope.reading
    old = read_member(scope, target)
    if isinstance(old, Unreadable):
        raise old
    reading.vectors = isinstance(old, tensors.Tensor)
    at_hand = [index for index in reading.free.values() if index.term.sort in (STATE, ACTION)]
    state = next((index for index in at_hand if index.term.sort is STATE), None)
    action = next((index for index in at_hand if index.term.sort is ACTION), None)
    if len({indices.moment(scope, index) for index in at_hand}) > 1 or _is_ahead(state, update):
        raise Misfit("the entry that is assigned is not that of one step", target)
    now = setting.present(scope) if state is None or state.time is None else state.time
    reading.member = 1
    # What the left side does not name is sampled: R, S' and A'.
    sampling = scope.but(random=state is not None, state=state, action=action, now=now)
    new = read_member(sampling, update)
    if isinstance(new, Unreadable):
        raise new
    for idle in (each for each in reading.binders if not each.used and each.term.sort is ACTION):
        raise Misfit(f"${spelled(idle.name)}$ is bound and never used", idle.name)
    _, before, after = tensors.aligned(old, new)
    if state is not None and on_trajectory(after):
        given = [Event(index.term.sort, now, index.term) for index in (state, action) if index]
        behaviour = policies.behaviour(scope)
        corrects = any(n == behaviour or mainly(n, Concept.RATIO) for n in names_in(update))
        acting = policies.acting(scope, behaviour if corrects else None)
        after = trajectories.conditional(scope, models.model(scope), acting, after, given)
    vanishes = substitute(build.equal(before, after), {_OFFSET: build.define("0", (), ZERO)})
    return And((vanishes, after <= before))
