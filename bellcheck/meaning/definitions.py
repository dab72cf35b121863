"""Using a definition: its parameters are bound to the use, and its body is read again."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

from bellcheck import notation
from bellcheck.glossary import Definition, Head, ranges
from bellcheck.glossary.heads import Pairs, fit, is_literal, is_parameter
from bellcheck.language import build
from bellcheck.language.terms import (
    ACTION,
    INTEGER,
    STATE,
    FixedPoint,
    Recursive,
    Symbol,
    Table,
    Term,
    Var,
    as_term,
)
from bellcheck.language.traversal import on_trajectory
from bellcheck.latex.syntax import Bracket, Name, Node, Numeral, Product, Slice, Sum
from bellcheck.latex.trees import (
    bare,
    factors_of,
    has_norm,
    names_in,
    rewritten,
    scripts_of,
    slots_of,
    spelled,
)
from bellcheck.meaning import indices, policies, setting
from bellcheck.meaning.problems import Ground, Unreadable
from bellcheck.meaning.reading import Need
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Mapping, Tensor, Value, entrywise, number
from bellcheck.meaning.times import linear, tidy
from bellcheck.notation import Concept, letters, mainly, written_as

Match = tuple[Definition, Pairs]
_CLOCKS = {("integer", letter) for letter in notation.letters_for(Concept.TIME)}


def matching(scope: Scope, name: Name, call: Bracket | None, *, lenient: bool) -> list[Match]:
    """The document's definitions that a use fits, the closest and latest first."""
    found = []
    for definition in scope.glossary.defining(name):
        head = definition.head
        constant = letters.CONSTANTS.has(name) and scripts_of(head.name) and not scripts_of(name)
        if head.prefix is None and not _is_base_case(head) and not constant:  # α is not α^w.
            own = head if head.operand is None else replace(head, call=None)
            pairs = fit(own, name, None if head.operand else call, lenient=lenient)
            if pairs is not None and (lenient or not _omits_a_count(scope, definition, pairs)):
                found.append((definition, pairs))
    return sorted(found, key=lambda match: sum(use is None for _, use in match[1]))


def binds(scope: Scope, pairs: Pairs) -> bool:
    """Whether each parameter is a letter or a count."""
    return all(isinstance(slot, Name) or indices.is_integer(scope, slot) for slot, _ in pairs)


def takes_a_table(head: Head) -> bool:
    """f(v), which is an operator written as a function."""
    return any(mainly(slot, *notation.TABLES) for slot in slots_of(head.call))


def _omits_a_count(scope: Scope, definition: Definition, pairs: Pairs) -> bool:
    """V is not the iterate V_k that the document defines."""
    left_out = (slot for slot, given in pairs if given is None and isinstance(slot, Name | Sum))
    counts = (slot for slot in left_out if indices.is_integer(scope, slot))
    return any(spelled(slot) not in definition.sorts for slot in counts)


def _is_base_case(head: Head) -> bool:
    return any(isinstance(s, Slice) and s.first == s.last for s in head.name.sub)


@dataclass
class _Binding:
    """A definition's scope as its parameters are bound, and what they were bound to."""

    scope: Scope
    counters: list[tuple[Var, Term]] = field(default_factory=list)
    members: list[tuple[Var, Term]] = field(default_factory=list)
    scripted_axes: list[Var] = field(default_factory=list)
    axes: list[Var] = field(default_factory=list)


def use(scope: Scope, definition: Definition, pairs: Pairs) -> Value:
    head = definition.head
    label = spelled(head.name)
    scope.reading.used.setdefault(definition, set()).add(scope.reading.member)
    if definition.body is None:
        raise Unreadable(f"${label}$ is defined at {definition.where}, which was not understood")
    scope.explain(label, f"as defined at {definition.where}")
    if definition.unverified:
        scope.doubt(
            Ground.GUESS, f"it rests on the definition at {definition.where}, which is in doubt"
        )
    if head.operand is not None:
        return Mapping(lambda operand: _operate(scope, definition, pairs, operand))
    unknown: Symbol | None = scope.bound.get(("unknown", definition))
    if definition in scope.within and unknown is None:
        scope.reading.need((Need.RECURSIVE, definition))
    recursive = bool(scope.reading.facts.get((Need.RECURSIVE, definition)))
    bound = _bind(scope, definition, pairs, abstract=recursive)
    if recursive and head.call is None and _is_a_table(scope, head.name):
        _bind_whole_table(scope, bound, head.name)
    params = bound.counters * recursive + bound.members
    if recursive and unknown is None and len(bound.counters) == 2 and not scope.within:
        first, last = (term for _, term in bound.counters)
        if scope.reading.member == 0 and not scope.floors:
            scope.reading.given[first < last] = None
    if unknown is not None:
        value: Value = unknown(*(term for _, term in params))
    elif recursive:
        value = _recursion(definition, bound)(*(term for _, term in params))
    else:
        value = _applied(label, params, _read(bound.scope, definition))
    if not bound.axes and not bound.scripted_axes:
        return value
    if len(bound.scripted_axes) == 2 and len({axis.over for axis in bound.scripted_axes}) == 1:
        return Tensor((bound.scripted_axes[0],), (bound.scripted_axes[1],), number(value))
    return Tensor((*bound.scripted_axes, *bound.axes), (), number(value))


def _is_a_table(scope: Scope, name: Name) -> bool:
    return mainly(name, *notation.TABLES) or (
        written_as(name, *notation.TABLES) and scope.reading.vectors
    )


def _read(scope: Scope, definition: Definition) -> Value:
    """A definition of single entries has no vectors, whatever the formula that uses it has."""
    assert definition.body is not None
    reading, vectors = scope.reading, scope.reading.vectors
    if definition.head.call is not None:
        whole = vectors and has_norm(definition.body)
        reading.vectors = whole or takes_a_table(definition.head)
    try:
        return scope.read(definition.body)
    finally:
        reading.vectors = vectors


def _bind_whole_table(scope: Scope, bound: _Binding, name: Name) -> None:
    """A recursion on vectors, v_{k+1} = T v_k, is one on each of their entries."""
    for sort in (STATE, ACTION)[: 1 + mainly(name, Concept.ACTION_VALUE)]:
        bound.axes.append(scope.reading.axis(sort))
        bound.scope, var = indices.new_var(bound.scope, sort.name[0], sort)
        bound.members.append((var, bound.axes[-1]))


def _applied(label: str, params: list[tuple[Var, Term]], value: Value) -> Value:
    if not params:
        return value
    if isinstance(value, Term) and value.sort.finite:
        return build.define(label, [var for var, _ in params], value)(*(t for _, t in params))
    return entrywise(
        value,
        lambda body: build.define(label, [var for var, _ in params], body)(*(t for _, t in params)),
    )


def _operate(scope: Scope, definition: Definition, pairs: Pairs, operand: Tensor) -> Value:
    head = definition.head
    assert head.operand is not None and definition.body is not None
    slots: Pairs = [(slot, None) for slot in slots_of(head.call)]
    bound = _bind(scope, definition, [*pairs, *slots], abstract=False)
    inner = bound.scope.binding(("table", spelled(head.operand)), operand)
    value = _applied(spelled(head.name), bound.members, _read(inner, definition))
    return Tensor(tuple(bound.axes), (), number(value)) if bound.axes else value


def _bind(outer: Scope, definition: Definition, pairs: Pairs, *, abstract: bool) -> _Binding:
    """`abstract`: integer parameters become variables, as a recursion needs."""
    bound = _Binding(outer.entering(definition))
    if abstract:
        kept: dict[Hashable, Any] = {
            key: unknown
            for key, unknown in bound.scope.bound.items()
            if isinstance(unknown, Symbol)
        }
        bound.scope = bound.scope.but(bound=kept)
    in_call = slots_of(definition.head.call)
    rest = []
    for slot, given in pairs:
        if indices.is_integer(bound.scope, slot) and not is_literal(slot):
            _bind_counter(outer, bound, slot, given, abstract)
        else:
            rest.append((slot, given))
    for slot, given in rest:
        if not isinstance(slot, Name):
            raise Unreadable(f"the definition at {definition.where} is not understood")
        _bind_name(outer, bound, slot, given, scripted=slot not in in_call)
    return bound


def _bind_counter(
    outer: Scope, bound: _Binding, slot: Node, given: Node | None, abstract: bool
) -> None:
    value = setting.present(outer) if given is None else indices.integer(outer, given)
    if abstract:
        bound.scope, var = indices.new_var(bound.scope, f"n_{len(bound.counters)}", INTEGER)
        bound.counters.append((var, value))
        outer.reading.interior[value >= 0] = None
        value = var
    unbound = [n for n in names_in(slot) if ("integer", spelled(n)) not in bound.scope.bound]
    if len(unbound) != 1:
        raise Unreadable(f"the subscript ${spelled(slot)}$ of a definition is not understood")
    # Solve slot = value for the one letter that is still open: n from t+n.
    probe = Var("?", INTEGER)
    pattern = indices.integer(indices.attach(bound.scope, unbound[0], probe), slot)
    weight = linear(pattern).get(probe, 0)
    if abs(weight) != 1:
        raise Unreadable(f"the subscript ${spelled(slot)}$ of a definition is not understood")
    solved = tidy((value - (pattern - weight * probe)) * weight)
    bound.scope = bound.scope.binding(("integer", spelled(unbound[0])), solved)
    if mainly(unbound[0], Concept.TIME) and len(bound.scope.bound.keys() & _CLOCKS) == 1:
        bound.scope = bound.scope.but(now=solved)


def _bind_name(
    outer: Scope, bound: _Binding, slot: Name, given: Node | None, *, scripted: bool
) -> None:
    inner, sort = bound.scope, indices.sort_of(bound.scope, slot)
    second = written_as(slot, Concept.POLICY) and isinstance(given, Name) and sort is None
    if policies.is_policy(inner, slot) or letters.POLICY_PARAMETER.has(slot) or second:
        if given is not None:
            inner = inner.binding(("policy", _policy_key(inner, slot)), _policy_given(outer, given))
    elif mainly(slot, Concept.DISCOUNT, Concept.TRACE_DECAY):
        if given is not None:
            inner = inner.binding(("scalar", spelled(slot)), outer.number(given))
    elif mainly(slot, Concept.TRAJECTORY) or (is_literal(slot) and not letters.OPERANDS.has(slot)):
        pass
    elif sort is None and (letters.OPERANDS.has(slot) or is_parameter(slot)):
        if given is not None and not is_parameter(slot):
            inner = inner.binding(("table", spelled(slot)), outer.read(given))
    else:
        sort = sort or indices.ELEMENT
        time = None
        if given is None or letters.is_placeholder(given):
            term: Term = outer.reading.axis(sort)
            assert isinstance(term, Var)
            (bound.scripted_axes if scripted else bound.axes).append(term)
        else:
            found = indices.index(outer, given, sort)
            term, time = found.term, found.time
        inner = _with_clock(outer, inner, slot, time)
        inner, var = indices.new_var(inner, spelled(bare(slot)), sort)
        inner = indices.attach(inner, slot, var)
        bound.members.append((var, term))
    bound.scope = inner


def _policy_key(scope: Scope, slot: Name) -> str:
    return policies.key_of(scope, policies.of_parameter(slot) if is_parameter(slot) else slot)


def _policy_given(outer: Scope, given: Node) -> Table:
    name = policies.named_in(outer, [given])
    if name is None:
        raise Unreadable(f"${spelled(given)}$ stands where a policy is needed", given)
    return policies.policy(outer, name)


def _with_clock(outer: Scope, inner: Scope, slot: Name, time: Term | None) -> Scope:
    """V(s_t) takes its t from the state that it is applied to."""
    letter = slot.sub[0] if len(slot.sub) == 1 else None
    if not isinstance(letter, Name) or ("integer", spelled(letter)) in inner.bound:
        return inner
    if not indices.is_integer(inner, letter):
        return inner
    now = setting.present(outer) if time is None else time
    return inner.binding(("integer", spelled(letter)), now).but(now=now)


def _recursion(definition: Definition, bound: _Binding) -> Table:
    assert definition.body is not None
    label = spelled(bare(definition.head.name))
    params = tuple(var for var, _ in bound.counters + bound.members)
    unknown = Symbol(label, tuple(var.over for var in params))
    value = bound.scope.binding(("unknown", definition), unknown).read(definition.body)
    body = (
        value.at([var for var, _ in bound.members]) if isinstance(value, Tensor) else number(value)
    )
    if not bound.counters:
        if on_trajectory(body):
            raise Unreadable(f"the recursion for ${label}$ has no end that is understood")
        return FixedPoint(label, params, body, unknown)
    return Recursive(label, params, _with_base_case(definition, bound, body), unknown)


def _with_base_case(definition: Definition, bound: _Binding, body: Term) -> Term:
    name, counters = definition.head.name, [var for var, _ in bound.counters]
    stretch = next((script for script in name.sub if isinstance(script, Slice)), None)
    if stretch is not None:
        start = bound.scope.number(_empty_return(bound.scope, definition, stretch))
        return build.choose(counters[1] <= counters[0], start, body)
    if len(counters) == 1 and _counts_upwards(definition):
        members = [var for var, _ in bound.members]
        if (said := _first_value(bound.scope, definition.head)) is not None:
            return build.choose(counters[0] <= 0, said, body)
        first = build.table(f"{spelled(bare(name))}_0", *(var.over for var in members))
        bound.scope.explain(first.name, "any first table")
        # A bound on norms of iterates holds from any start; an order among them does not.
        reading = bound.scope.reading
        gaps = all(map(has_norm, reading.nodes))
        if reading.task.is_bound and not gaps and not _is_written(bound.scope, name):
            bound.scope.doubt(Ground.USE_ALONE, f"${first.name}$ is taken to be any table")
        return build.choose(counters[0] <= 0, first(*members), body)
    last = setting.last_time(bound.scope)
    if len(counters) != 1 or last is None:
        raise Unreadable(f"the recursion for ${spelled(name)}$ has no end that is understood")
    if _has_a_last_value(bound.scope, name):
        raise Unreadable(f"the last value of ${spelled(name)}$ is not read")
    return build.choose(counters[0] > last, 0, body)


def _counts_upwards(definition: Definition) -> bool:
    """As V_{k+1} = T V_k and V_k = T V_{k−1} do."""
    name = definition.head.name
    earlier = (n for n in names_in(definition.body or name) if bare(n) == bare(name))
    before = (each for n in earlier for each in _counted(n) if isinstance(each, Sum))
    shifted = any(isinstance(each, Sum) for each in _counted(name))
    return shifted or (_is_iterate(name) and any("-" in each.signs for each in before))


def _is_iterate(name: Name) -> bool:
    return mainly(name, *notation.TABLES) and any(mainly(n, Concept.COUNT) for n in _counted(name))


def _has_a_last_value(scope: Scope, name: Name) -> bool:
    """Whether the text ends the recursion at something other than 0."""
    said = (each.sides for held in scope.glossary.values.values() for each in held[-1:])
    return any(
        isinstance(first := factors_of(left)[0], Name)
        and bare(first) == bare(name)
        and any(mainly(each, Concept.HORIZON) for each in names_in(*first.sub))
        and ranges.number(right) != 0
        for left, right in said
    )


def _first_value(scope: Scope, head: Head) -> Term | None:
    """The number at which the text starts its iterates, as in V_0 = 0."""
    counts = [n for n in _counted(head.name) if isinstance(n, Sum) or mainly(n, Concept.COUNT)]
    first = rewritten(head.name, lambda node: Numeral("0") if node in counts else None)
    for written in (first, *[Product((first, call)) for call in filter(None, [head.call])]):
        for said in (each for held in scope.glossary.values.values() for each in held[-1:]):
            here = said.origin.position.sections[-1] in scope.glossary.position.sections
            if (
                here
                and said.sides[0] == written
                and (at := ranges.number(said.sides[1])) is not None
            ):
                scope.explain(spelled(first), f"{at}, as at {said.origin.where}")
                return as_term(at)
    return None


def _is_written(scope: Scope, iterate: Name) -> bool:
    """Whether the formula names the first iterate, and so holds whatever it is."""
    namesakes = (n for n in names_in(*scope.reading.nodes) if n.text == iterate.text)
    return any(Numeral("0") in _counted(name) for name in namesakes)


def _counted(name: Name) -> list[Node]:
    return [s.items[0] if isinstance(s, Bracket) else s for s in name.sub + name.sup]


def _empty_return(scope: Scope, definition: Definition, stretch: Slice) -> Node:
    """What a return over no steps is: as the document says, or else an estimate."""
    for other in scope.glossary.defining(definition.head.name):
        if _is_base_case(other.head) and other.body is not None:
            if names_in(*other.head.name.sub)[:1] == names_in(stretch.first)[:1]:
                return other.body
    state, action = (replace(n, sub=(stretch.first,)) for n in (letters.STATE, letters.ACTION))
    assert definition.body is not None
    estimates = [name for name in names_in(definition.body) if mainly(name, *notation.TABLES)]
    by_pairs = [name for name in estimates if mainly(name, Concept.ACTION_VALUE)]
    letter = next(iter(by_pairs or estimates), letters.VALUE)
    return Product((letter, Bracket("(", (state, action) if by_pairs else (state,))))
