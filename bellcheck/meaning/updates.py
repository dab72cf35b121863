"""An update rule as a claim about its mean.

A tabular rule is sound when its mean update vanishes at the exact values, and pulls an estimate
that is too high by a constant back down. The second part tells a rule from its negative.
"""

from __future__ import annotations

from bellcheck.language import build
from bellcheck.language.claims import Claim
from bellcheck.language.terms import ACTION, STATE, ZERO, And, ClaimError, Condition
from bellcheck.language.traversal import on_trajectory, substitute
from bellcheck.latex.syntax import Node
from bellcheck.latex.trees import names_in
from bellcheck.meaning import models, policies, setting, tensors, trajectories
from bellcheck.meaning.members import claim_of, read_member, top_scope
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import Reading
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


def _soundness(scope: Scope, target: Node, update: Node) -> Condition:
    reading = scope.reading
    old = read_member(scope, target)
    if isinstance(old, Unreadable):
        raise old
    reading.vectors = isinstance(old, tensors.Tensor)
    at_hand = [index for index in reading.free.values() if index.term.sort in (STATE, ACTION)]
    state = next((index for index in at_hand if index.term.sort is STATE), None)
    action = next((index for index in at_hand if index.term.sort is ACTION), None)
    now = setting.present(scope) if state is None or state.time is None else state.time
    reading.member = 1
    # What the left side does not name is sampled: R, S' and A'.
    sampling = scope.but(random=state is not None, state=state, action=action, now=now)
    new = read_member(sampling, update)
    if isinstance(new, Unreadable):
        raise new
    _, before, after = tensors.aligned(old, new)
    if state is not None and on_trajectory(after):
        given = [Event(index.term.sort, now, index.term) for index in (state, action) if index]
        behaviour = policies.behaviour(scope)
        corrects = any(n == behaviour or mainly(n, Concept.RATIO) for n in names_in(update))
        acting = policies.acting(scope, behaviour if corrects else None)
        after = trajectories.conditional(scope, models.model(scope), acting, after, given)
    vanishes = substitute(build.equal(before, after), {_OFFSET: build.define("0", (), ZERO)})
    return And((vanishes, after <= before))
