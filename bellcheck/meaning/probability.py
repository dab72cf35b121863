"""p(x | y) for any variables of the trajectory, transition matrices, and policies at work."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bellcheck.glossary.heads import is_parameter
from bellcheck.language import build
from bellcheck.language.mdp import MDP, at_time
from bellcheck.language.terms import ACTION, OUTCOME, STATE, ZERO, Compare, Function, If, Term, Var
from bellcheck.language.traversal import substitute
from bellcheck.latex.syntax import Bracket, Name, Node, Relation
from bellcheck.latex.trees import bare, factors_of, slots_of, spelled
from bellcheck.meaning import indices, laws, models, policies, setting, trajectories
from bellcheck.meaning.marks import Marks, is_start_law, marks_of, refuse_labels
from bellcheck.meaning.problems import Misfit, Unreadable
from bellcheck.meaning.reading import Index, Need
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Tensor, Value, transposed, vector
from bellcheck.meaning.times import constant, tidy
from bellcheck.meaning.trajectories import Event
from bellcheck.notation import Concept, Property, conventions, letters, mainly


def probability(scope: Scope, name: Name, call: Bracket | None) -> Value:
    if call is None and len(name.sub) == 1 and letters.SAMPLES.has(name.sub[0]):
        raise Unreadable(f"what ${spelled(name)}$ is the chance of is not known", name)
    marks = marks_of(scope, name, starts=True)
    refuse_labels(marks, name)
    if call is None or marks.members:
        return _scripted(scope, name, marks, call)
    if isinstance(call.items[0], Relation) and call.items[0].signs == ("→",):
        return _after_steps(scope, name, marks, call)
    conditions = [*call.given, *call.params]
    rules = [node for node in conditions if isinstance(node, Relation) and node.signs == ("∼",)]
    laws_named = [factors_of(rule.members[1])[0] for rule in rules]
    if not all(
        policies.is_policy(scope, law)
        or is_start_law(scope, law)
        or mainly(law, Concept.TRANSITION)
        for law in laws_named
    ):
        raise Unreadable("a sampling rule here is not understood", call)
    named = [
        node for node in conditions if policies.named_in(scope, [node]) or is_start_law(scope, node)
    ]
    marks.policy = marks.policy or policies.named_in(
        scope, named + [n for n in laws_named if policies.is_policy(scope, n)]
    )
    named += rules
    items, given = list(call.items), [node for node in conditions if node not in named]
    items = trajectories.with_final_state(scope, items)
    if (
        not given
        and scope.is_operand
        and [*map(partial(indices.guess_sort, scope), items)] == [STATE, ACTION]
    ):
        items, given = [letters.DOT], items  # ⟨P(s, a), V⟩
    if not given and _lists_a_transition(scope, name, items, marks):
        if len(items) == 3 and name.text in scope.glossary.survey.arrival_first:
            items.reverse()
        items, given = items[-1:], items[:-1]
    if not given and not trajectories.lists_trajectory(items) and all(map(_is_untimed, items)):
        if any(indices.guess_sort(scope, item) is indices.ELEMENT for item in items):
            return _arbitrary_law(scope, name, items)
        return laws.law(scope, name, call)
    return of_events(scope, name, marks, items, given)


def _after_steps(scope: Scope, name: Name, marks: Marks, call: Bracket) -> Term:
    """P(s → x, k, π): the chance of being at x after k steps from s."""
    move, *rest = slots_of(call)
    counts = [node for node in (*rest, marks.clock) if node and indices.is_integer(scope, node)]
    assert isinstance(move, Relation)
    if len(counts) != 1 or setting.is_finite(scope):
        raise Unreadable("the number of steps of this move is not understood", call)
    start, end = (indices.index(scope, node, STATE).term for node in move.members)
    acting = policies.acting(scope, policies.named_in(scope, rest) or marks.acting())
    scope.explain(spelled(bare(name)), "a probability under the MDP")
    holders = [scope.reading.axis(STATE) for _ in range(2)]
    there = trajectories.indicator(
        [Event(STATE, indices.integer(scope, counts[0]), holders[1])], holders[1:]
    )
    model = models.of_part(scope, name)
    chance = model.expect(acting, there, state=holders[0], time=0)
    if model.terminal is not None:  # An episode that has ended is at no state.
        chance *= 1 - build.delta(holders[1], model.terminal)
    return substitute(chance, dict(zip(holders, (start, end), strict=True)))


def _is_untimed(node: Node) -> bool:
    return isinstance(node, Name) and not node.sub


def _lists_a_transition(scope: Scope, name: Name, items: list[Node], marks: Marks) -> bool:
    """P(s, a, s') and P(s, s'), written without a bar."""
    sorts = [indices.guess_sort(scope, item) for item in items]
    shaped = sorts in ([STATE, ACTION, STATE], [STATE, STATE], [STATE, ACTION, None])
    shaped = shaped or (len(items) == 2 and marks.policy is not None and ACTION not in sorts)
    joint = mainly(name, Concept.TRANSITION) and not all(map(_is_untimed, (items[0], items[-1])))
    return shaped and not joint


def _arbitrary_law(scope: Scope, name: Name, items: list[Node]) -> Term:
    if len(items) != 1:
        raise Unreadable("a joint law of unknown variables is not read", name)
    scope.guess(spelled(name), "any law")
    member = indices.index(scope, items[0], indices.ELEMENT).term
    return build.distribution(f"{spelled(name)}^{{{spelled(items[0])}}}", indices.ELEMENT)(member)


def of_events(
    scope: Scope, name: Name, marks: Marks, items: Sequence[Node], given: Sequence[Node]
) -> Value:
    axes: list[Var] = []
    known = trajectories.events(scope, given, axes)
    wanted = trajectories.events(scope, items, axes)
    clock = marks.time(scope)
    if clock is not None:
        scope.reading.clocks[clock] = None
        if known:
            scope.reading.need(Need.TIMED_TRANSITIONS)
    known, wanted = _timed(scope, clock, known, wanted)
    _refuse_lost_action(scope, name, marks, known, wanted)
    model = models.of_part(scope, name)
    if marks.start is not None:
        model = replace(model, start=laws.initial(scope, marks.start))
    scope.explain(spelled(bare(name)), "a probability under the MDP")
    return vector(
        axes,
        _one_step(scope, model, marks, wanted, known)
        or _general(scope, model, marks, wanted, known),
    )


def _refuse_lost_action(
    scope: Scope, name: Name, marks: Marks, known: list[Event], wanted: list[Event]
) -> None:
    """Under a sum over the actions of s, P(s' | s) is not the policy's mean of P(s' | s, a)."""
    moves = [each.sort for each in known] == [STATE] and STATE in (each.sort for each in wanted)
    if moves and marks.policy is None and not scope.random and not scope.within:
        bound = [each.term for each in scope.bound.values() if isinstance(each, Index)]
        since = bound[bound.index(known[0].value) :] if known[0].value in bound else bound
        if any(each.sort is ACTION for each in since) and ACTION not in (e.sort for e in wanted):
            raise Misfit(f"${spelled(name)}$ has lost its action", name)


def _timed(
    scope: Scope, clock: Term | None, known: list[Event], wanted: list[Event]
) -> tuple[list[Event], list[Event]]:
    """Give a time to each event. Left of the bar, an untimed state is the next one."""
    if all(each.time is not None for each in known + wanted):
        return known, wanted
    state = next((each for each in known if each.sort is STATE), None)
    if state is not None and state.time is not None:
        now = state.time
    elif clock is not None:
        now = clock
    elif state is None or setting.is_finite(scope) or any(e.time for e in known + wanted):
        now = tidy(setting.present(scope) + (0 if state is None else state.primes))
    else:
        now = ZERO
    if state is None:
        return [each.timed(now) for each in known], [each.timed(now) for each in wanted]
    acts = any(each.sort is ACTION for each in known)
    known = [replace(each, primes=max(each.primes - state.primes, 0)) for each in known]
    later = {STATE: 1, OUTCOME: 0}
    moves = any(each.sort is STATE for each in wanted)
    steps = [later.get(e.sort, int(acts or (moves and e.primes > 0))) for e in wanted]
    wanted = [replace(each, primes=step) for each, step in zip(wanted, steps, strict=True)]
    if len({(each.sort, each.timed(now).time) for each in known + wanted}) < len(known + wanted):
        raise Unreadable("the times of these events are not understood")
    return [each.timed(now) for each in known], [each.timed(now) for each in wanted]


def _one_step(
    scope: Scope, model: MDP, marks: Marks, wanted: list[Event], known: list[Event]
) -> Term | None:
    """The MDP's own table, where the probability is an entry of one."""
    now = next((each.time for each in known if each.sort is STATE), None)
    if now is None:
        alone = len(wanted) == 1 and not known and wanted[0].sort is STATE
        if alone and wanted[0].time is not None and constant(wanted[0].time) in (0, 1):
            return model.start(wanted[0].value) if wanted[0].time is setting.origin(scope) else None
        return None
    before, after = (
        {(e.sort, constant(e.time - now)): e.value for e in side if e.time is not None}
        for side in (known, wanted)
    )
    if len(before) != len(known) or len(after) != len(wanted):
        return None
    s, a, following = before.get((STATE, 0)), before.get((ACTION, 0)), after.get((STATE, 1))
    if s is None:
        return None
    if set(before) == {(STATE, 0)} and set(after) == {(ACTION, 0)}:
        return at_time(policies.acting(scope, marks.acting()), now, s, after[ACTION, 0])
    if following is None or set(after) - {(STATE, 1), (OUTCOME, 0)}:
        return None
    if set(before) == {(STATE, 0)} and len(after) == 1:
        return at_time(model.chain(policies.acting(scope, marks.acting())), now, s, following)
    if a is None or len(before) != 2:
        return None
    moved = at_time(model.transition, now, s, a, following)
    if (OUTCOME, 0) in after and model.outcomes is not None:
        return moved * at_time(model.outcomes, now, s, a, following, after[OUTCOME, 0])
    return moved


def _general(
    scope: Scope, model: MDP, marks: Marks, wanted: list[Event], known: list[Event]
) -> Term:
    holders = [scope.reading.axis(each.sort) for each in wanted]
    acting = policies.acting(scope, marks.acting())
    body = trajectories.indicator(wanted, holders)
    chance = trajectories.conditional(scope, model, acting, body, known)
    return substitute(chance, {h: each.value for h, each in zip(holders, wanted, strict=True)})


def _scripted(scope: Scope, name: Name, marks: Marks, call: Bracket | None) -> Value:
    """P_{ss'}^a, P_{sa}(s'), or the whole matrix."""
    listed = marks.members + ([] if call is None else list(call.items))
    actions = [node for node in listed if indices.guess_sort(scope, node) is ACTION]
    states = [node for node in listed if node not in actions]
    if len(states) == 2 and (call is not None or actions or _is_entry(scope, name)):
        if call is not None and call.given:
            raise Unreadable(f"the scripts of ${spelled(name)}$ are not understood", name)
        if call is None and not actions and not _by_rows(scope):
            states.reverse()
        return of_events(scope, name, marks, states[1:], states[:1] + actions)
    if call is not None and len(states) == 1 and len(call.given) == 1 and actions:
        return of_events(scope, name, marks, states, [*call.given, *actions])
    if call is not None and call.given and not actions:
        raise Unreadable(f"the scripts of ${spelled(name)}$ are not understood", name)
    if len(states) == 1 and len(actions) == 1:
        return of_events(scope, name, marks, [letters.DOT], states + actions)
    if len(actions) == 1 and not states and call is None and marks.clock is None:  # P^a
        move = [scope.reading.axis(STATE) for _ in range(2)]
        taken = indices.index(scope, actions[0], ACTION).term
        entry = at_time(models.of_part(scope, name).transition, ZERO, move[0], taken, move[1])
        return Tensor((move[0],), (move[1],), entry)
    if len(states) == 1 or call is not None or actions:
        raise Unreadable(f"the scripts of ${spelled(name)}$ are not understood", name)
    return _matrix(scope, name, marks)


def _is_entry(scope: Scope, name: Name) -> bool:
    if scope.state is not None and not scope.reading.vectors:
        return True
    options = ("the whole matrix", "one entry")
    return scope.choose(f"${spelled(name)}$ is", options) == options[1]


def _matrix(scope: Scope, name: Name, marks: Marks) -> Value:
    time = marks.time(scope)
    if time is not None:
        scope.reading.clocks[time] = None
        scope.reading.need(Need.TIMED_TRANSITIONS)
    now = ZERO if time is None else time
    model, axis = models.of_part(scope, name), scope.reading.axis
    s, a, after, then = axis(STATE), axis(ACTION), axis(STATE), axis(ACTION)
    shapes = ["states to states", "pairs to pairs"]
    if marks.acting() is None:
        shapes.insert(0, "pairs to states")
    shape = scope.choose(f"${spelled(name)}$ leads from", shapes)
    scope.explain(spelled(name), f"the transition matrix from {shape}")
    moved = at_time(model.transition, now, s, a, after)
    if shape == "pairs to states":
        return Tensor((s, a), (after,), moved)
    acting = policies.acting(scope, marks.acting())
    if shape == "pairs to pairs":
        matrix = Tensor((s, a), (after, then), moved * at_time(acting, now + 1, after, then))
    else:
        matrix = Tensor((s,), (after,), at_time(model.chain(acting), now, s, after))
    return matrix if _by_rows(scope) else transposed(matrix)


def _by_rows(scope: Scope) -> bool:
    options = ("row",) if scope.glossary.raised_nearby(Property.BY_ROWS) else ("row", "column")
    return scope.choose(conventions.CURRENT_STATE, options) == "row"


def policy_at_work(scope: Scope, name: Name, call: Bracket | None) -> Value:
    """π(a | s), the action π(s), or the probability π(τ) of what the policy brings about."""
    name = policies.called(name, call)
    nodes = [] if call is None else policies.state_and_action(scope, call)
    if call is not None and (len(nodes) > 2 or _is_joint(scope, call)):
        given = [node for node in call.given if not is_parameter(node)]
        return of_events(scope, letters.PROBABILITY, Marks(policy=name), call.items, given)
    if len(nodes) == 1:
        return _choice(scope, name, nodes[0])
    (state, action), axes = indices.arguments(scope, nodes, (STATE, ACTION))
    acting = policies.policy(scope, name)
    return vector(axes, at_time(acting, _when(scope, name, state.time), state.term, action.term))


def _is_joint(scope: Scope, call: Bracket) -> bool:
    if trajectories.lists_trajectory([*call.items, *call.given]):
        return True
    timed = all(isinstance(item, Name) and item.sub for item in call.items)
    if len(call.items) == 2 and not call.given and timed:
        return scope.sampling
    return any(isinstance(i, Relation) and i.signs != ("=",) for i in call.items)


def _when(scope: Scope, name: Name, time: Term | None) -> Term:
    own = policies.time_of(scope, name)
    if own is not None or time is not None:
        return own or time or ZERO
    return setting.present(scope) if setting.is_finite(scope) else ZERO


def _choice(scope: Scope, name: Name, node: Node) -> Value:
    if indices.guess_sort(scope, node) is ACTION:
        raise Unreadable(f"the state at which ${spelled(name)}$ acts is not written", name)
    said = scope.glossary.introduced_as(name)
    if not scope.wants_action and not scope.within and said is not Concept.POLICY:
        options = ("an action", "a law on states")
        if scope.choose(f"${spelled(name)}$ of a state is", options) != options[0]:
            return laws.law(scope, name, Bracket("(", (node,)))
    state = indices.index(scope, node, STATE)
    acting = policies.policy(scope, name, sure=True)
    match acting:
        case Function(params=params, body=If(Compare("=", taken, chosen), _, _)) if (
            taken is params[-1]
        ):
            clock = [_when(scope, name, state.time)] * (len(params) == 3)
            return substitute(chosen, dict(zip(params, [*clock, state.term], strict=False)))
    raise Unreadable(f"${spelled(name)}$ is used as an action, and is not deterministic", name)
