"""Rewards: as a function, as a vector, as a random variable, and summed into a return."""

from __future__ import annotations

from dataclasses import replace

from bellcheck.language import build
from bellcheck.language.mdp import MDP, at_time
from bellcheck.language.terms import ACTION, INTEGER, OUTCOME, STATE, ZERO, Term, add
from bellcheck.latex.syntax import Bracket, Name, Node
from bellcheck.latex.trees import bare, names_in, slots_of, spelled
from bellcheck.meaning import indices, models, policies, setting, trajectories
from bellcheck.meaning.marks import Marks, marks_of, refuse_labels
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import Index, Need
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Value, vector
from bellcheck.meaning.times import constant, tidy
from bellcheck.notation import Concept, conventions, letters, mainly

_NEXT_STATE = "index", spelled(replace(letters.STATE, primes=1))


def reward(scope: Scope, name: Name, call: Bracket | None, *, cost: bool = False) -> Value:
    if len(name.sub) == 1 and letters.LARGEST.has(name.sub[0]):
        return _largest(scope, name)
    if call is not None and trajectories.lists_trajectory(call.items):
        return whole_return(scope, name, call)
    if cost and not models.pays_costs(scope):
        found, axes = indices.arguments(scope, slots_of(call), (STATE, ACTION))
        scope.explain(spelled(name), "the cost")
        costs = models.with_costs(scope, models.model(scope)).reward
        return vector(axes, costs(*(index.term for index in found)))
    bound = indices.bound_outcome(scope, name)
    if bound is not None and call is None:
        return at_time(models.model(scope).reward, ZERO, bound)
    marks = marks_of(scope, name)
    refuse_labels(marks, name)
    nodes = marks.members + ([] if call is None else [*call.given, *call.items])
    if marks.members:
        # The order s, a, s' for R_{ss'}^a.
        actions = [node for node in nodes if indices.guess_sort(scope, node) is ACTION]
        states = [node for node in nodes if node not in actions]
        nodes = states[:1] + actions + states[1:]
    if [indices.guess_sort(scope, each) for each in nodes] == [ACTION] and call is None:  # R^a
        return _function(scope, name, marks, [letters.DOT, *nodes])
    if nodes and not (marks.members and call is None and scope.reading.vectors):
        return _function(scope, name, marks, nodes)
    if marks.acting() is None and not _is_vector(scope, name, marks):
        return _sample(scope, name, marks)
    shapes = ("states", "state-action pairs")[:: 1 if marks.acting() else -1]
    if marks.acting() and scope.reading.task.is_bound:
        shapes = shapes[:1]
    pairs = scope.choose(f"${spelled(name)}$ is a vector over", shapes) != "states"
    return _function(scope, name, marks, [letters.DOT] * (1 + pairs))


def _is_vector(scope: Scope, name: Name, marks: Marks) -> bool:
    if scope.random:
        return False
    if scope.reading.vectors:
        return True
    if marks.clock is not None or scope.state is not None:
        return False
    return scope.choose(f"${spelled(name)}$ is", ("a vector", "a sample")) == "a vector"


def _function(scope: Scope, name: Name, marks: Marks, nodes: list[Node]) -> Value:
    sorts = [STATE, ACTION, STATE][: len(nodes)]
    if len(nodes) == 2 and all(indices.guess_sort(scope, node) is STATE for node in nodes):
        if marks.acting() is not None or marks.clock is not None:
            raise Unreadable(f"${spelled(name)}$ of two states is not read", name)
        models.need_reward_form(scope, "sas")
        scope.reading.need(Need.REWARDS_OF_STATES)
        (before, after), _ = indices.arguments(scope, nodes, (STATE, STATE))
        scope.explain(spelled(bare(name)), "the reward for a move, whatever the action")
        return models.of_states(models.of_part(scope, name))(before.term, after.term)
    if len(nodes) == 3 and name.text in scope.glossary.survey.arrival_first:
        nodes = nodes[::-1]
    if len(nodes) == 3:
        models.need_reward_form(scope, "sas")
        if indices.guess_sort(scope, nodes[2]) is ACTION:
            states = sorted(nodes[:2], key=lambda node: getattr(node, "primes", 0))
            nodes = [states[0], nodes[2], states[1]]
    found, axes = indices.arguments(scope, nodes, sorts)
    time = _time(scope, marks, found[0])
    scope.explain(spelled(bare(name)), "the mean reward")
    terms = [index.term for index in found]
    if len(terms) == 3:
        return vector(axes, models.of_part(scope, name).reward_for(time, *terms))
    if len(terms) == 2:
        models.need_reward_form(scope, "sa")
        return vector(axes, models.of_part(scope, name).mean_reward(terms[0], terms[1], time))
    return vector(axes, _of_state(scope, name, marks, terms[0], time))


def _time(scope: Scope, marks: Marks, state: Index) -> Term:
    time = marks.time(scope)
    if time is not None and setting.is_finite(scope):
        scope.reading.need(Need.TIMED_REWARDS)
        scope.reading.clocks[time] = None
        return time
    if time is not None:
        raise Unreadable("rewards that vary with time are read with a finite horizon only")
    if not setting.is_finite(scope):
        return ZERO
    return indices.moment(scope, state)


def _of_state(scope: Scope, name: Name, marks: Marks, state: Term, time: Term) -> Term:
    if marks.acting() is None and Need.REWARD_FORM not in scope.reading.facts:
        scope.reading.need(Need.REWARD_FORM, "s")
    model = models.of_part(scope, name)
    if scope.reading.facts.get(Need.REWARD_FORM) == "s" and marks.acting() is None:
        return at_time(models.of_states(model), time, state)
    acting = policies.acting(scope, marks.acting())
    a = model.indices(acting, state, time)[2]
    return build.sum_over(a, at_time(acting, time, state, a) * model.mean_reward(state, a, time))


def _sample(scope: Scope, name: Name, marks: Marks) -> Term:
    time, model = marks.time(scope), models.of_part(scope, name)
    if time is not None and not _is_of_the_move(scope, name):
        scope.reading.clocks[time] = None
        if (
            name.text.isupper()
            and scope.glossary.survey.lower_case_rewards
            and not scope.glossary.entry(name)
        ):
            options = ("a reward", "a return")
            if scope.choose("$R_t$ is", options, once=True) == options[1]:
                return model.return_from(time)
        scope.explain(spelled(bare(name)) + "_t", "the reward along the trajectory")
        return along(scope, model, tidy(time - setting.reward_lag(scope)))
    scope.explain(spelled(name), "the reward for this step")
    if scope.random:
        if scope.names_trajectory and name.text.isupper() and not name.primes:
            scope.guess(spelled(name), "the trajectory's return")
            return return_from(scope, setting.origin(scope))
        return along(scope, model, tidy(setting.present(scope) + name.primes))
    # Under Σ_s' the transition is spelled out, and r is its reward.
    after = scope.bound.get(_NEXT_STATE)
    if after is None or scope.reading.facts.get(Need.REWARD_FORM) == "random":
        raise Unreadable(f"which reward ${spelled(name)}$ stands for is not written", name)
    s = indices.index(scope, letters.STATE, STATE).term
    return model.reward_for(ZERO, s, indices.index(scope, letters.ACTION, ACTION).term, after.term)


def _is_of_the_move(scope: Scope, name: Name) -> bool:
    """As R_{t+1} is in Σ_s' P(s' | s, a) (R_{t+1} + …), where nothing else has a time."""
    member = scope.reading.nodes[max(scope.reading.member, 0)]
    timed = {n for n in names_in(member) if any(map(letters.CLOCK.has, names_in(*n.sub)))}
    if scope.random or scope.within or timed != {name} or _NEXT_STATE not in scope.bound:
        return False
    first = constant(indices.integer(scope, name.sub[0]) - setting.present(scope)) in (0, 1)
    return first and scope.reading.facts.get(Need.REWARD_FORM) != "random"


def along(scope: Scope, model: MDP, time: Term) -> Term:
    """The reward for the action at a time, with any of its variables that a sum has bound."""
    if model.outcomes is not None:
        gained = at_time(model.reward, time, indices.drawn(scope, OUTCOME, time))
    else:
        s, a = (indices.drawn(scope, sort, time) for sort in (STATE, ACTION))
        gained = model.reward_for(time, s, a, indices.drawn(scope, STATE, time + 1))
    return setting.until_end(scope, time, gained, reward=True)


def whole_return(scope: Scope, name: Name, call: Bracket | None) -> Term:
    """G_t, R(τ), or a bare G."""
    if call is not None and any(isinstance(item, Name) and item.sub for item in call.items[:1]):
        if mainly(call.items[0], Concept.TRAJECTORY):
            scope.reading.only[scope.reading.member] = indices.ONE_SAMPLE
    if name.sub:
        if len(name.sub) != 1 or not indices.is_integer(scope, name.sub[0]):
            raise Unreadable(f"the subscript of ${spelled(name)}$ is not understood", name)
        time = indices.integer(scope, name.sub[0])
        scope.reading.clocks[time] = None
        scope.explain(f"{name.text}_t", "the return from that time")
        return return_from(scope, time)
    scope.explain(spelled(name) + r"(\tau)" * (call is not None), "the trajectory's return")
    now = tidy(setting.present(scope) + name.primes)
    return return_from(scope, now if call is None else setting.origin(scope))


def return_from(scope: Scope, time: Term) -> Term:
    model = models.model(scope)
    if setting.setting(scope) == conventions.AVERAGE:
        raise Unreadable("a differential return is not read")
    first, last = constant(time), None if model.last is None else constant(model.last)
    if first is None or last is None:
        return model.return_from(time)
    steps = (along(scope, model, ZERO + t) for t in range(first, last + 1))
    return add(*(model.discount**k * gained for k, gained in enumerate(steps)))


def _largest(scope: Scope, name: Name) -> Term:
    model = models.model(scope)
    if INTEGER in model.reward.sorts:
        raise Unreadable("the largest of rewards that vary with time is not read", name)
    scope.explain(spelled(name), "a bound on the size of the rewards")
    bound, each = build.scalar(spelled(name), build.NONNEGATIVE), build.indices_of(model.reward)
    scope.reading.given[build.sup_norm(each, model.reward(*each)) <= bound] = None
    return bound
