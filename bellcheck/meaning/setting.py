"""The kind of MDP that a formula speaks of, and the conventions for its time."""

from __future__ import annotations

from bellcheck import notation
from bellcheck.glossary import Authority
from bellcheck.glossary.survey import acts_at_zero, horizon_letter
from bellcheck.language import build
from bellcheck.language.terms import INTEGER, ZERO, Term, Var, as_term
from bellcheck.latex.syntax import Dots, Name, Node, Operator, Slice
from bellcheck.latex.trees import (
    bound_names,
    names_in,
    operators_in,
    per_node,
    slots_of,
    spelled,
    uses_in,
    walk,
)
from bellcheck.meaning.problems import Ground
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.times import tidy
from bellcheck.notation import Concept, Property, conventions, letters, mainly, written_as
from bellcheck.notation.conventions import DISCOUNTED, EPISODIC, FINITE, FINITE_DISCOUNTED

PAST_THE_END = "rewards and estimates past the horizon"
_SPANS = {"0..H-1": (0, -1), "1..H": (1, 0), "0..H": (0, 0), "1..H-1": (1, -1)}
_VALUES = (*notation.TABLES, Concept.ADVANTAGE)


def setting(scope: Scope) -> str:
    reading = scope.reading
    if reading.setting is None:
        question, options = conventions.SETTING.question, _settings(scope)
        settled = scope.glossary.settled(question)
        if settled is not None and settled.origin.authority is Authority.COMMENT:
            options = [settled.answer]
        reading.setting = reading.choose(question, options)
    return reading.setting


def _settings(scope: Scope) -> list[str]:
    """Those that the formula and the text leave open, likeliest first."""
    glossary, nodes = scope.glossary, scope.reading.nodes
    names = names_in(*nodes)
    bodies = [
        each.body
        for name in {(n.text, n.accent): n for n in names}.values()
        for each in glossary.defining(name)[:1]
        if each.body is not None and each.origin.position.sections == glossary.position.sections
    ]
    written, names = names, names + names_in(*bodies)
    endless = any(map(letters.INFINITY.has, names))
    ends = horizon_letter(*nodes, *bodies) is not None or _lists_trajectories(nodes)
    stepped = scope.reading.offset is None and (
        any(_counts_steps(scope, name) for name in names)
        or (glossary.has_horizon and any(map(_steps_with_its_state, nodes)))
    )
    paid_by_step = scope.reading.offset is None and any(
        call is not None and glossary.means(name, *notation.PAYMENTS) and _is_timed(name)
        for name, call in uses_in(*nodes)
    )
    finite_first = ends or paid_by_step or (stepped and glossary.has_horizon)
    if any(name.text == glossary.discount for name in written):
        # A sum that is cut off does not make the value beside it one of a finite horizon.
        finite = glossary.raised(Property.FINITE_HORIZON) or glossary.settled(conventions.DECISIONS)
        valued = endless or any(mainly(name, *notation.TABLES) for name in written)
        if scope.reading.task.is_bound and valued and not (stepped or finite or paid_by_step):
            return [DISCOUNTED]
        options = [DISCOUNTED] + [FINITE_DISCOUNTED] * (ends or stepped or paid_by_step)
        return options[::-1] if finite_first else options
    errs = any(mainly(name, Concept.TD_ERROR) and name.sub for name in written)
    if errs and glossary.section_discounts and not _is_told_undiscounted(scope):
        return [FINITE_DISCOUNTED, DISCOUNTED] if finite_first else [DISCOUNTED]
    if finite_first and _is_said_to_discount(scope):
        return [FINITE_DISCOUNTED, DISCOUNTED]
    if finite_first and _goes_on_discounting(scope):
        scope.doubt(Ground.ALTERED, "the formula before discounts, and this one may mean not to")
        return [FINITE_DISCOUNTED]
    if endless and _introduces_the_discount(scope):
        return [DISCOUNTED]
    if finite_first:
        return [FINITE, *[FINITE_DISCOUNTED] * glossary.section_discounts, DISCOUNTED]
    averaged = [conventions.AVERAGE] * (glossary.raised(Property.AVERAGED) is not None)
    if not may_be_undiscounted(scope):
        finite_too = stepped and Concept.HORIZON in glossary.survey.nouns
        return [DISCOUNTED, *averaged] + [FINITE] * (finite_too and not glossary.has_discounted)
    if glossary.has_horizon or glossary.habits.get(conventions.SETTING.question) == FINITE:
        return [FINITE, DISCOUNTED, EPISODIC]
    return [DISCOUNTED, *averaged, EPISODIC] + [FINITE] * (stepped or endless)


def _is_told_undiscounted(scope: Scope) -> bool:
    """By a γ = 1, or by an average reward that the formula subtracts."""
    glossary = scope.glossary
    names = names_in(*scope.reading.nodes)
    rewards = {spelled(name) for name in names if glossary.means(name, Concept.REWARD)}
    gains = len(rewards) > 1 or any(written_as(name, Concept.AVERAGE_REWARD) for name in names)
    averaged = glossary.raised(Property.AVERAGED) is not None and (gains or not rewards)
    return glossary.is_undiscounted or averaged


def _is_said_to_discount(scope: Scope) -> bool:
    """Whether its paragraph has γ < 1, and the formula a return that this applies to."""
    glossary = scope.glossary
    near = (
        each
        for each in glossary.ranges.get(spelled(Name(glossary.discount)), ())
        if glossary.is_near(each.origin)
    )
    returns = any(mainly(name, Concept.RETURN) for name in names_in(*scope.reading.nodes))
    return returns and any(each.interval.open_high for each in near)


def _goes_on_discounting(scope: Scope) -> bool:
    """Whether it sums rewards with no γ, where the last formula had one."""
    glossary, nodes = scope.glossary, scope.reading.nodes
    sums = any(operators_in(node, "sum") for node in nodes)
    paid = any(mainly(name, Concept.REWARD) and name.sub for name in names_in(*nodes))
    paid = paid or any(
        mainly(n, Concept.REWARD) and len(slots_of(c)) > 1 for n, c in uses_in(*nodes)
    )
    follows = glossary.habits.get(conventions.SETTING.question) == FINITE_DISCOUNTED
    return (
        follows and sums and paid and not glossary.raised(Property.UNDISCOUNTED, Property.VARIANT)
    )


def _introduces_the_discount(scope: Scope) -> bool:
    """Whether its own sentence speaks of discounting, and of nothing else."""
    glossary = scope.glossary
    said = (glossary.raised(Property.DISCOUNTED), glossary.entry(Name(glossary.discount)))
    here = (each.origin.position.sentence == glossary.position.sentence for each in said if each)
    return any(here) and not glossary.raised_nearby(Property.UNDISCOUNTED, Property.EPISODIC)


def _is_timed(name: Name) -> bool:
    counters = names_in(*name.sub)
    return len(counters) == 1 and letters.STEPS.has(counters[0])


def may_be_undiscounted(scope: Scope) -> bool:
    """Whether the text gives a ground for γ = 1, in a formula that has no γ."""
    glossary = scope.glossary
    if glossary.is_undiscounted:
        return True
    if _introduces_the_discount(scope):
        return False
    if glossary.raised(Property.EPISODIC) and not glossary.section_discounts:
        return True
    # Only where a γ would stand does its absence say anything.
    steps = (*notation.PAYMENTS, Concept.TRANSITION, Concept.RETURN)
    shows = any(glossary.means(name, *steps) for name in names_in(*scope.reading.nodes))
    if not glossary.has_discounted and (shows or glossary.has_horizon):
        return True
    if glossary.habits.get(conventions.SETTING.question) in (FINITE, EPISODIC):
        return True
    ends = glossary.has_horizon or glossary.raised(Property.EPISODIC) is not None
    return ends and not glossary.section_discounts


def _counts_steps(scope: Scope, name: Name) -> bool:
    if not written_as(name, *_VALUES) or (
        name.text.lower() in scope.glossary.sorts and not name.sup
    ):
        return False
    if scope.glossary.raised(Property.REMAINING) or scope.glossary.settled(conventions.TIME):
        counters = names_in(*name.sub, *name.sup)
        return any(written_as(each, *notation.INTEGERS) for each in counters)
    scripts = (script for script in name.sub if not mainly(script, Concept.POLICY))
    return any(mainly(each, Concept.TIME) for each in names_in(*scripts))


def _lists_trajectories(nodes: tuple[Node, ...]) -> bool:
    """Whether τ stands outside the expectation signs, and not just in the return R(τ)."""
    signs = [sign for node in nodes for sign in operators_in(node, "E")]
    sampled = sum(mainly(name, Concept.TRAJECTORY) for name in names_in(*signs))
    return sum(mainly(name, Concept.TRAJECTORY) for name in names_in(*nodes)) > sampled


@per_node
def _steps_with_its_state(member: Node) -> bool:
    """J_k(x_k): the value's index is the state's, so it counts time and not iterations."""
    names = names_in(member)
    times = {name.sub for name in names if written_as(name, Concept.STATE) and name.sub}
    return any(written_as(name, *notation.TABLES) and name.sub[-1:] in times for name in names)


def is_finite(scope: Scope) -> bool:
    return setting(scope) in (FINITE, FINITE_DISCOUNTED)


def _integer(scope: Scope, letter: str) -> Term:
    return (scope.reading.concrete or {}).get(letter) or Var(letter, INTEGER)


def horizon(scope: Scope) -> Term:
    return _integer(scope, horizon_letter(*scope.reading.nodes) or scope.glossary.horizon)


def decision_times(scope: Scope) -> tuple[Term, Term]:
    spans, glossary = list(_SPANS), scope.glossary
    if glossary.settled(conventions.FIRST_TIME) and not glossary.settled(conventions.DECISIONS):
        spans = [span for span in spans if span.startswith(_first_time(scope, own=False))]
    first, shift = _SPANS[scope.reading.choose(conventions.DECISIONS, spans)]
    return as_term(first), tidy(horizon(scope) + shift)


def origin(scope: Scope) -> Term:
    """The time of the initial state."""
    own = scope.within and conventions.FIRST_TIME.question in scope.within[-1].picks
    if is_finite(scope) and not own:
        return decision_times(scope)[0]
    return as_term(int(_first_time(scope, own=bool(own))))


def _first_time(scope: Scope, *, own: bool) -> str:
    """`own`: the definition that is being read has its own answer."""
    options = ("0",) if _has_time_zero(scope) and not own else ("0", "1")
    return (scope if own else scope.reading).choose(conventions.FIRST_TIME, options)


def _has_time_zero(scope: Scope) -> bool:
    return any(map(acts_at_zero, scope.reading.nodes))


def last_time(scope: Scope) -> Term | None:
    return decision_times(scope)[1] if is_finite(scope) else None


def present(scope: Scope) -> Term:
    """The time of a state that is written without one."""
    if scope.now is not None:
        return scope.now
    letter = free_clock(*scope.reading.nodes)
    return origin(scope) if letter is None else _integer(scope, letter)


def free_clock(*nodes: Node) -> str | None:
    """The first letter that indexes a step and that no operator in its member binds."""
    return next(filter(None, map(_free_clock, nodes)), None)


@per_node
def _free_clock(member: Node) -> str | None:
    operators = [node for node in walk(member) if isinstance(node, Operator)]
    bound = {spelled(name) for operator in operators for name in bound_names(operator)}
    for node in names_in(member):
        for script in node.sub if not mainly(node, Concept.POLICY, Concept.PARAMETER) else ():
            for name in names_in(script.first if isinstance(script, Slice) else script)[:1]:
                if letters.STEPS.has(name) and spelled(name) not in bound:
                    return spelled(name)
    return None


def reward_lag(scope: Scope) -> int:
    """1 if the reward for A_t is called R_{t+1}, else 0."""
    # Those who write r_t mostly pay it at t, and those who write R_t at t+1.
    options = ("t", "t+1") if scope.glossary.survey.lower_case_rewards else ("t+1", "t")
    return int(scope.choose(conventions.REWARD_INDEX, options) == "t+1")


def step_of(scope: Scope, count: Term) -> Term:
    """The time that a value's index stands for, which may count the steps that are left."""
    options = ("left", "taken") if scope.glossary.raised(Property.REMAINING) else ("taken",)
    if scope.choose(conventions.TIME, options) == "taken":
        return count
    first, last = decision_times(scope)
    scope.reading.given[count >= 0] = scope.reading.given[count <= last + 1 - first] = None
    return tidy(last + 1 - count)


def _may_overrun(scope: Scope) -> bool:
    """Whether something but the horizon ends a sum. One that is only a step too long is a slip."""
    nodes = scope.reading.nodes
    bound = [n for each in walk(*nodes) if isinstance(each, Operator) for n in bound_names(each)]
    ends = letters.LENGTHS | letters.INFINITY
    lengths = any(name.text in ends and name not in bound for name in names_in(*nodes))
    return lengths or bool(scope.within) or any(isinstance(each, Dots) for each in walk(*nodes))


def until_end(scope: Scope, time: Term, term: Term, *, reward: bool = False) -> Term:
    """A reward or estimate along the trajectory, which is zero once the episode is over."""
    last = last_time(scope)
    if last is None or (reward and not _may_overrun(scope)):
        return term
    options = ("are as written", "are zero")
    if any(operators_in(node, "min") for node in scope.reading.nodes):
        options = options[::-1]
    if scope.reading.choose(PAST_THE_END, options) != "are zero":
        return term
    return build.choose(time > last, ZERO, term)
