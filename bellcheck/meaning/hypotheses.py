"""The conditions under which a formula is claimed: its own, the author's, and the text's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bellcheck import notation
from bellcheck.glossary import Authority, Glossary, Hypothesis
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
from bellcheck.latex.trees import names_in, spelled
from bellcheck.meaning import indices
from bellcheck.meaning.conditions import condition
from bellcheck.meaning.folds import is_whole_set, sort_of_set
from bellcheck.meaning.members import read_member, relate, speaks_of_vectors, top_scope
from bellcheck.meaning.problems import Ground, Unreadable
from bellcheck.meaning.reading import Reading
from bellcheck.meaning.scope import Scope
from bellcheck.notation import Concept, letters

OUTSIDE_THE_CHAIN = -1


def given(reading: Reading, sides: Sequence[Node], premises: Sequence[Chain]) -> list[Condition]:
    scope = top_scope(reading)
    own = {index.term for index in reading.free.values()}
    reading.member = OUTSIDE_THE_CHAIN
    found = [c for side in sides for c in _side(scope, side)]
    for chain in premises:
        try:
            found.append(_chain(scope, chain, own))
        except Unreadable:
            scope.doubt(Ground.GUESS, "the condition beside it was not understood")
    bodies = [each.body for each in reading.used if each.body is not None]
    stated = [each for each in relevant(reading.glossary, (*reading.nodes, *bodies)) if each.stated]
    firm = [each for each in stated if each.origin.authority is Authority.COMMENT]
    found += [_chain(scope, each.chain, set()) for each in firm]
    others = [each for each in stated if each not in firm and each.chain.members != reading.nodes]
    if others and not reading.generalise("its hypotheses", first=True):
        for each in others:
            try:
                found.append(_chain(scope, each.chain, own if each.pointwise else set()))
                reading.supposed.append(each)
            except Unreadable:
                scope.doubt(
                    Ground.GUESS, f"the condition at {each.origin.where} was not understood"
                )
    reading.supposed += firm
    return found


def relevant(glossary: Glossary, nodes: Sequence[Node]) -> list[Hypothesis]:
    """The hypotheses in scope that share a symbol with the formula, or with one that does."""
    if not glossary.hypotheses:
        return []
    present = _symbols(glossary, nodes)
    found: list[Hypothesis] = []
    for _ in range(2):
        for each in glossary.hypotheses:
            own = _symbols(glossary, each.chain.members)
            counters = {x for x in own if x in notation.letters_for(*notation.INTEGERS)}
            touches = own <= present if own == counters else (own - counters) & present
            if each not in found and (touches or each.origin.authority is Authority.COMMENT):
                found.append(each)
        more = {x for each in found if each.stated for x in _symbols(glossary, each.chain.members)}
        if more <= present:
            break
        present |= more
    return found


def _symbols(glossary: Glossary, nodes: Sequence[Node]) -> set[str]:
    """All but the letters that nearly every formula has. Values rest on rewards and policies."""
    common = letters.STAR | letters.INFINITY | {letters.DOT.text}
    names = [n for n in names_in(*nodes) if n.text.lower() not in glossary.sorts or n.sup]
    found = {name.text for name in names} - common
    if len(found) > 1:
        found.discard(glossary.discount)
    valued = (*notation.TABLES, Concept.ADVANTAGE, Concept.RETURN, *notation.PAYMENTS)
    if not notation.letters_for(*valued).isdisjoint(name.text for name in names):
        found |= {"values"}
    return found


def _side(scope: Scope, side: Node) -> list[Condition]:
    """A quantifier adds nothing, since every free index is universal; a range or test does."""
    if not isinstance(side, Relation):
        return []
    listed = isinstance(side.members[-1], Bracket) and Dots() in side.members[-1].items
    unread = "the condition beside it was not understood"
    if side.signs == ("∈",) and not listed:
        member, within = side.members
        sort = indices.guess_sort(scope, member)
        if sort in (STATE, ACTION) and not _is_known_set(scope, within):
            scope.doubt(Ground.ALTERED, unread)
        return []
    try:
        return [condition(scope, side)]
    except (Unreadable, ClaimError):
        if not listed:
            scope.doubt(Ground.ALTERED, unread)
        return []


def _is_known_set(scope: Scope, node: Node) -> bool:
    named = not isinstance(node, Name) or sort_of_set(scope, node) is not None
    return named and is_whole_set(scope, node)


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
        vectors, scope.reading.vectors = (
            scope.reading.vectors,
            speaks_of_vectors(scope, chain.members)
            or (scope.reading.vectors and all(isinstance(m, Name) for m in chain.members)),
        )
        members = [read_member(scope, member) for member in chain.members]
        scope.reading.vectors = vectors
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
