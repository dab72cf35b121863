"""Events on a trajectory, and the one rule that conditions on them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from bellcheck.language import build
from bellcheck.language.mdp import MDP
from bellcheck.language.terms import (
    ACTION,
    OUTCOME,
    STATE,
    At,
    Sort,
    Table,
    Term,
    Var,
    multiply,
)
from bellcheck.language.traversal import on_trajectory, substitute
from bellcheck.latex.syntax import Bracket, Dots, Mark, Name, Node, Numeral, Relation, Slice, Sum
from bellcheck.latex.trees import factors_of, names_in, scripts_of, spelled
from bellcheck.meaning import indices, models, setting
from bellcheck.meaning.problems import TooShort, Unreadable
from bellcheck.meaning.reading import Index, NeedsFixedHorizon
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.times import constant, draws, no_earlier, tidy
from bellcheck.notation import Concept, letters, mainly


@dataclass(frozen=True)
class Event:
    """The trajectory's variable of this sort takes the value. `time` None: none was written."""

    sort: Sort
    time: Term | None
    value: Term
    primes: int = 0

    def timed(self, now: Term) -> Event:
        return self if self.time is not None else replace(self, time=tidy(now + self.primes))


def event(scope: Scope, node: Node, axes: list[Var], expected: Sort | None = None) -> Event:
    """`S_t = s`, or a bare index such as s_t. A dot adds an axis."""
    label, value = node, node
    if isinstance(node, Relation) and node.signs == ("=",):
        label, value = node.members
        if isinstance(label, Name) and isinstance(value, Name) and label.text.islower():
            if replace(value, sub=()) == label and names_in(*value.sub):
                label, value = value, label  # s = s_t
    sort = indices.guess_sort(scope, label)
    if sort in (None, indices.ELEMENT):
        sort = indices.guess_sort(scope, value) or expected
    if sort not in (STATE, ACTION, OUTCOME) or sort is None:
        raise Unreadable(f"the event ${spelled(node)}$ is not understood", node)
    if sort is OUTCOME:
        models.need_reward_form(scope, "random")
    if letters.is_placeholder(value):
        axes.append(scope.reading.axis(sort))
        found = Index(axes[-1], None, value)
    else:
        found = indices.index(scope, value, sort)
    term, time = found.term, found.time
    primes = label.primes if isinstance(label, Name) else 0
    if label is not value:
        if not isinstance(label, Name):
            raise Unreadable(f"the event ${spelled(node)}$ is not understood", node)
        time = indices.time_of(scope, label)
        if time is not None and sort is OUTCOME:
            time = tidy(time - setting.reward_lag(scope))
    return Event(sort, time, term, primes * (sort is not OUTCOME))


def events(
    scope: Scope, nodes: Sequence[Node], axes: list[Var], first: Sort = STATE
) -> list[Event]:
    found: list[Event] = []
    for place, node in enumerate(spelled_out(scope, nodes)):
        found.append(event(scope, node, axes, ACTION if place else first))
        if isinstance(node, Relation) and isinstance(label := node.members[0], Name) and label.sub:
            # A later condition may name this one, as in s_t = s, a_t = π(s_t).
            indices.learn_sort(scope, label, found[-1].sort)
            scope = indices.attach(scope, label, found[-1].value)
    return list(dict.fromkeys(found))


def indicator(happening: Sequence[Event], values: Sequence[Term]) -> Term:
    pairs = zip(happening, values, strict=True)
    return multiply(*(_takes(e.sort, e.time, v) for e, v in pairs if e.time is not None))


@lru_cache(maxsize=1024)
def _takes(sort: Sort, time: Term, value: Term) -> Term:
    return build.delta(At(sort, time), value)


def conditional(
    scope: Scope, model: MDP, acting: Table, body: Term, given: Sequence[Event]
) -> Term:
    """E[body | given]. Where a given state precedes all else, the process restarts from it, so
    the mean exists even if that state, or the action given with it, is never reached."""
    holders = [scope.reading.axis(each.sort) for each in given]
    pinned = dict(zip(given, holders, strict=True))
    start = next((each for each in given if _precedes(scope, each, given, body)), None)
    state = action = None
    if start is None:
        time = setting.origin(scope)
    else:
        assert start.time is not None
        time, state = start.time, pinned.pop(start)
        taken = next((e for e in pinned if e.sort is ACTION and e.time is time), None)
        action = None if taken is None else pinned.pop(taken)

    def mean(of: Term) -> Term:
        return model.expect(acting, of, state=state, action=action, time=time)

    if pinned:
        rest = indicator(list(pinned), list(pinned.values()))
        result = mean(body * rest) / mean(rest)
    else:
        result = mean(body)
    values = [each.value for each in given]
    if any(map(on_trajectory, values)):  # Within another mean, it is a table that is read there.
        return build.define(r"\mathrm{mean}", holders, result)(*values)
    return substitute(result, dict(zip(holders, values, strict=True)))


def _precedes(scope: Scope, start: Event, given: Sequence[Event], body: Term) -> bool:
    time = start.time
    if start.sort is not STATE or time is None:
        return False
    others = ((each.time, scope.floors) for each in given if each.time is not None)
    inside = ((drawn.time, floors) for drawn, floors in draws(body, scope.floors))
    return all(no_earlier(later, time, floors) for later, floors in (*others, *inside))


def fixed(scope: Scope, term: Term) -> int:
    """The value of a time, which must be known to list a trajectory's variables."""
    value = constant(term)
    if value is not None:
        return value
    if scope.reading.concrete is not None:
        raise Unreadable("the length of this trajectory is not understood")
    raise NeedsFixedHorizon


@lru_cache(maxsize=64)
def _variable(place: int) -> Name:
    return replace((letters.STATE, letters.ACTION)[place % 2], sub=(Numeral(str(place // 2)),))


def position(scope: Scope, node: Node) -> int:
    """Where a variable stands in s_0, a_0, s_1, ..."""
    sort = indices.guess_sort(scope, node)
    time = indices.time_of(scope, node) if isinstance(node, Name) else None
    if time is None or sort not in (STATE, ACTION):
        raise Unreadable("the pattern around these dots is not understood", node)
    if fixed(scope, time) < 0:
        raise TooShort("the trajectory is shorter than this list", node)
    return 2 * fixed(scope, time) + (sort is ACTION)


def _whole(scope: Scope) -> list[int]:
    last = setting.last_time(scope)
    if last is None:
        raise Unreadable("an endless trajectory has no probability of its own")
    end = 2 * fixed(scope, last) + 2
    return list(range(2 * fixed(scope, setting.origin(scope)), end + _has_final_state(scope)))


def _has_final_state(scope: Scope) -> bool:
    options = ("its last action", "a final state")
    return scope.reading.choose("a trajectory ends with", options) == options[1]


def with_final_state(scope: Scope, listed: list[Node]) -> list[Node]:
    """s_1, a_1, …, s_T, a_T is often written for a trajectory that also has s_{T+1}."""
    match listed:
        case [*_, Name() as state, Name(sub=(end,)) as action] if Dots() in listed:
            ends = mainly(end, Concept.HORIZON) and indices.guess_sort(scope, action) is ACTION
            if ends and _has_final_state(scope):
                return [*listed, replace(state, sub=(Sum((end, Numeral("1")), ("+", "+")),))]
    return listed


def lists_trajectory(nodes: Sequence[Node]) -> bool:
    return any(
        isinstance(node, Dots)
        or mainly(factors_of(node)[0], Concept.TRAJECTORY)
        or _is_stretch(node)
        for node in nodes
    )


def _is_stretch(node: Node) -> bool:
    return isinstance(node, Name) and any(isinstance(script, Slice) for script in node.sub)


def _lateness(variable: Node) -> int:
    """s_0 comes before s_t, and that before s_T."""
    clocks = names_in(*scripts_of(variable))
    return bool(clocks) + any(mainly(each, Concept.HORIZON) for each in clocks)


def spelled_out(scope: Scope, nodes: Sequence[Node]) -> list[Node]:
    """The variables in a list that holds τ, τ without some, s_{1:t} or dots."""
    if not lists_trajectory(nodes):
        return list(nodes)
    match factors_of(nodes[0]):
        case (first, Mark("/" | "∖"), left_out) if mainly(first, Concept.TRAJECTORY):
            dropped = left_out.items if isinstance(left_out, Bracket) else (left_out,)
            gone = {position(scope, node) for node in (*dropped, *nodes[1:])}
            return [_variable(each) for each in _whole(scope) if each not in gone]
    positions: list[int] = []
    for at, node in enumerate(nodes):
        if mainly(node, Concept.TRAJECTORY):
            positions += _whole(scope)
        elif isinstance(node, Name) and _is_stretch(node) and isinstance(s := node.sub[0], Slice):
            low, high = (position(scope, replace(node, sub=(end,))) for end in (s.first, s.last))
            positions += range(low, high + 1, 2)
        elif not isinstance(node, Dots):
            positions.append(position(scope, node))
        elif 0 < at < len(nodes) - 1:
            ends = sorted((nodes[at - 1], nodes[at + 1]), key=_lateness)
            low, high = (position(scope, each) for each in ends)
            if low > high and len(set(map(_lateness, ends))) > 1:
                raise TooShort("the trajectory is shorter than this list", node)
            low, high = sorted((low, high))
            kinds = {indices.guess_sort(scope, each) for each in nodes}
            positions += [p for p in range(low, high) if (STATE, ACTION)[p % 2] in kinds]
        else:
            raise Unreadable("the pattern around these dots is not understood", node)
    return [_variable(each) for each in sorted(set(positions))]
