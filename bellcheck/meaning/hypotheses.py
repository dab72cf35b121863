"""The conditions under which a formula is claimed: its own, the author's, and the prose's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bellcheck.language import build
from bellcheck.language.terms import (
    ACTION,
    INTEGER,
    STATE,
    And,
    At,
    ClaimError,
    Condition,
    Expect,
    Table,
    Term,
    Var,
)
from bellcheck.language.traversal import N, free_vars, on_trajectory, rebuild, walk
from bellcheck.latex.syntax import Bracket, Chain, Dots, Name, Node, Relation
from bellcheck.meaning import indices
from bellcheck.meaning.conditions import condition
from bellcheck.meaning.context import Hypothesis
from bellcheck.meaning.folds import is_whole_set
from bellcheck.meaning.members import read_member, relate, top_scope
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import Reading, Scope
from bellcheck.meaning.shapes import bare, is_name, names_in, spelled

NEARBY = "conditions in the text nearby are"
UNUSED, ASSUMED, MENTIONED = "not needed", "assumed", "assumed, though only mentioned"
REACH = "they hold"
_REACHES = ("at every state and action", "at those at hand")
UNREAD = "unread conditions"
_OUTSIDE_THE_CHAIN = -1
# Letters that nearly every formula has, so that sharing one ties no condition to it.
_COMMON = frozenset("saSAxuγ*∞·")


def given(reading: Reading, sides: Sequence[Node], premises: Sequence[Chain]) -> list[Condition]:
    scope = top_scope(reading)
    own = {index.term for index in reading.free.values()}
    reading.member = _OUTSIDE_THE_CHAIN
    found = [c for side in sides for c in _side(scope, side)]
    for chain in premises:
        try:
            found.append(_chain(scope, chain, own))
        except Unreadable:
            reading.cache.setdefault(UNREAD, []).append("its side")
    letters = {name.text for name in names_in(*reading.nodes)}
    letters |= {n.text for each in reading.used if each.body for n in names_in(each.body)}
    # A formula that was mentioned a moment ago is no ground for itself.
    others = (
        each
        for each in reading.context.hypotheses
        if each.firm or each.chain.members != reading.nodes
    )
    near = [each for each in others if each.firm or _touches(each, letters)]
    found += [_chain(scope, each.chain, own) for each in near if each.firm]
    options = [UNUSED] + [ASSUMED] * any(each.stated and not each.firm for each in near)
    options += [MENTIONED] * any(not each.stated for each in near)
    answer = reading.choose(NEARBY, options) if len(options) > 1 else UNUSED
    for each in near:
        if not each.firm and answer != UNUSED and (each.stated or answer == MENTIONED):
            try:
                everywhere = not own or reading.choose(REACH, _REACHES) == _REACHES[0]
                found.append(_chain(scope, each.chain, set() if everywhere else own))
                if each.stated:
                    tables = (bare(n) for n in names_in(*each.chain.members) if is_name(n, "VvQq"))
                    reading.explained |= set(map(spelled, (*each.chain.members, *tables)))
            except Unreadable:
                reading.cache.setdefault(UNREAD, []).append(each.where)
    return found


def _touches(hypothesis: Hypothesis, letters: set[str]) -> bool:
    own = {name.text for name in names_in(*hypothesis.chain.members)} - _COMMON
    counters = own & indices.INTEGER_LETTERS
    return own <= letters if own == counters else bool((own - counters) & letters)


def _side(scope: Scope, side: Node) -> list[Condition]:
    """A quantifier adds nothing, since every free index is universal; a range or test does."""
    if not isinstance(side, Relation):
        return []
    listed = isinstance(side.members[-1], Bracket) and Dots() in side.members[-1].items
    if side.signs == ("∈",) and not listed:
        member, within = side.members
        if indices.guess_sort(scope, member) in (STATE, ACTION) and not is_whole_set(within):
            scope.reading.cache.setdefault(UNREAD, []).append("its side")
        return []
    try:
        return [condition(scope, side)]
    except (Unreadable, ClaimError):
        if not listed:
            scope.reading.cache.setdefault(UNREAD, []).append("its side")
        return []


def _abstracted(node: N, variables: dict[At, Var]) -> N:
    """The node with variables for the trajectory's, outside any table or expectation."""
    if isinstance(node, At):
        return variables[node]  # type: ignore[return-value]
    if isinstance(node, Table) or not on_trajectory(node):
        return node
    if isinstance(node, Expect):
        action = node.action and _abstracted(node.action, variables)
        return replace(node, state=_abstracted(node.state, variables), action=action)
    return rebuild(node, lambda child: _abstracted(child, variables))


def _chain(scope: Scope, chain: Chain, shared: set[Term]) -> Condition:
    """The chain as one condition, which holds at every state and action that it alone names."""
    signs = tuple(link.sign for link in chain.links)
    if not signs or chain.continues:
        raise Unreadable("a hypothesis states no relation")
    try:
        if all(indices.is_integer(scope, member) for member in chain.members):
            return condition(scope, Relation(chain.members, signs))
        members = [read_member(scope, member) for member in chain.members]
        for member in members:
            if isinstance(member, Unreadable):
                raise Unreadable(f"in a hypothesis, {member.reason}")
        pairs = zip(members, signs, members[1:], strict=False)
        parts = tuple(relate(scope, *pair) for pair in pairs)  # type: ignore[arg-type]
    except ClaimError as problem:
        raise Unreadable(f"in a hypothesis, {problem}") from None
    whole = parts[0] if len(parts) == 1 else And(parts)
    if not shared:
        # v(s_t) ≥ 0 speaks of every state, and not only of the one visited.
        visited = [node for node in walk(whole) if isinstance(node, At)]
        whole = _abstracted(whole, {node: scope.reading.axis(node.of) for node in visited})
    quantified = {spelled(n) for n in names_in(*chain.sides) if isinstance(n, Name)}
    closed = [
        var
        for var in free_vars(whole)
        if var.over is not INTEGER and (var not in shared or var.name in quantified)
    ]
    return build.for_all(closed, whole)
