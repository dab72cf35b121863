"""The MDP that a formula speaks of, and the conventions for its time and rewards."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from bellcheck.language import build
from bellcheck.language.mdp import GAMMA, MDP, discounted, episodic
from bellcheck.language.terms import (
    ACTION,
    INTEGER,
    ONE,
    STATE,
    ZERO,
    Interval,
    Symbol,
    Term,
    Var,
    as_term,
)
from bellcheck.latex.syntax import Name, Node, Operator, Relation, Slice, Sum
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import Reading, Scope
from bellcheck.meaning.shapes import bound_names, is_name, names_in, per_node, spelled, walk
from bellcheck.meaning.times import tidy

SETTING = "the MDP is"
DISCOUNTED = "discounted"
FINITE = "undiscounted, with a finite horizon"
FINITE_DISCOUNTED = "discounted, with a finite horizon"
EPISODIC = "undiscounted and episodic"
UNDISCOUNTED = (FINITE, EPISODIC)
OWN_HORIZON = "names its horizon"
ORIGIN = "time starts at"
DECISIONS = "decisions are made at times"
TIMING = "the reward for the action at time t is indexed"
REWARD_RANGE = "rewards lie in"
BEST = "optimal values are"

DECISION_TIMES = {"0 to H-1": (0, -1), "1 to H": (1, 0), "0 to H": (0, 0), "1 to H-1": (1, -1)}
_FORMS = ("s", "sa", "sas", "random")


def horizon_letter(*nodes: Node) -> str | None:
    """The letter that ends a sum over time or indexes a last step, if there is one."""
    return next(filter(None, map(_horizon_letter, nodes)), None)


@per_node
def _horizon_letter(member: Node) -> str | None:
    for node in walk(member):
        ends: tuple[Node, ...] = ()
        if isinstance(node, Operator):
            ends = node.sup + tuple(item for item in node.sub if isinstance(item, Relation))
        elif isinstance(node, Name):
            ends = node.sub + tuple(item for item in node.sup if isinstance(item, Sum))
        for name in names_in(*ends):
            if name.text in ("T", "H") and not name.font and not name.sup:
                return name.text
    return None


def setting(scope: Scope) -> str:
    cache = scope.reading.cache
    if SETTING not in cache:
        cache[SETTING] = scope.reading.choose(SETTING, _settings(scope))
    return str(cache[SETTING])


def _settings(scope: Scope) -> list[str]:
    context, nodes = scope.context, scope.reading.nodes
    if SETTING in context.chosen:
        return [context.chosen[SETTING]]
    names = names_in(*nodes)
    names += [
        name
        for each in dict.fromkeys((name.text, name.accent, name.primes) for name in names)
        for definition in context.definitions.get((*each, False), [])[-1:]
        if definition.body is not None and definition.section == context.section
        for name in names_in(definition.body)
    ]
    endless = any(name.text == "∞" for name in names)
    ends = horizon_letter(*nodes, *names) is not None
    ends = ends or (not endless and _lists_trajectories(nodes))
    stepped = any(is_name(name, "VvQqAJU") and any(map(_is_clock, name.sub)) for name in names)
    stepped = stepped or (context.has_horizon and any(map(_steps_with_its_state, nodes)))
    stepped = stepped and scope.reading.settled is None
    finite_first = ends or (stepped and context.has_horizon)
    if any(name.text == context.discount for name in names):
        options = [DISCOUNTED] + [FINITE_DISCOUNTED] * (ends or stepped)
        return options[::-1] if finite_first else options
    scope.reading.cache[OWN_HORIZON] = finite_first
    if finite_first:
        return [FINITE, *[FINITE_DISCOUNTED] * context.discounts, DISCOUNTED]
    if context.preferred.get(SETTING) in UNDISCOUNTED:
        return [FINITE, EPISODIC, DISCOUNTED] if not endless else [EPISODIC, DISCOUNTED]
    if context.discounts and not context.cues & {"undiscounted", "episodic"}:
        return [DISCOUNTED]
    if context.has_horizon and not endless and not context.discounts:
        return [FINITE, DISCOUNTED, EPISODIC]
    return [DISCOUNTED, EPISODIC] + [FINITE] * stepped


def is_unannounced(reading: Reading) -> bool:
    """Whether γ = 1 was chosen in a document that discounts, with no sign that it is meant."""
    context = reading.context
    if reading.made.get(SETTING) not in UNDISCOUNTED or SETTING in context.chosen:
        return False
    announced = "undiscounted" in context.cues or context.preferred.get(SETTING) in UNDISCOUNTED
    horizon = reading.cache.get(OWN_HORIZON) or (context.has_horizon and not context.discounts)
    return (context.discount, "") in context.decorated and not (announced or horizon)


def _lists_trajectories(nodes: tuple[Node, ...]) -> bool:
    """Whether τ stands anywhere but under an expectation sign."""
    signs = [node for node in walk(*nodes) if isinstance(node, Operator) and node.kind == "E"]
    sampled = sum(name.text == "τ" for name in names_in(*signs))
    return sum(name.text == "τ" for name in names_in(*nodes)) > sampled


@per_node
def _steps_with_its_state(member: Node) -> bool:
    """J_k(x_k): the value's index is the state's, so it counts time and not iterations."""
    names = names_in(member)
    times = {name.sub for name in names if is_name(name, "sxSX") and name.sub}
    return any(is_name(name, "VvQqJU") and name.sub[-1:] in times for name in names)


def _is_clock(node: Node) -> bool:
    return any(is_name(name, "th") for name in names_in(node)) and not is_name(node, "π")


def is_finite(scope: Scope) -> bool:
    return setting(scope) in (FINITE, FINITE_DISCOUNTED)


def horizon(scope: Scope) -> Term:
    letter = horizon_letter(*scope.reading.nodes) or scope.context.horizon
    fixed: Term | None = scope.reading.cache.get("concrete", {}).get(letter)
    return Var(letter, INTEGER) if fixed is None else fixed


def decision_times(scope: Scope) -> tuple[Term, Term]:
    first, shift = DECISION_TIMES[scope.reading.choose(DECISIONS, _likely_times(scope))]
    return as_term(first), tidy(horizon(scope) + shift)


def _likely_times(scope: Scope) -> list[str]:
    liked = scope.context.preferred.get(DECISIONS)
    return sorted(DECISION_TIMES, key=lambda option: option != liked)


def origin(scope: Scope) -> Term:
    """The time of the initial state."""
    if is_finite(scope) and not (scope.within and ORIGIN in scope.within[-1].picks):
        return decision_times(scope)[0]
    options = sorted("01", key=lambda option: option != scope.context.preferred.get(ORIGIN))
    return as_term(int(scope.choose(ORIGIN, options)))


def last_time(scope: Scope) -> Term | None:
    return decision_times(scope)[1] if is_finite(scope) else None


def present(scope: Scope) -> Term:
    """The time of a state that is written without one."""
    if scope.now is not None:
        return scope.now
    cache = scope.reading.cache
    if "present" not in cache:
        cache["present"] = free_clock(*scope.reading.nodes)
    if cache["present"] is None:
        return origin(scope)
    fixed: Term | None = cache.get("concrete", {}).get(cache["present"])
    return Var(cache["present"], INTEGER) if fixed is None else fixed


def free_clock(*nodes: Node) -> str | None:
    """The first letter that indexes a step and that no operator in its member binds."""
    return next(filter(None, map(_free_clock, nodes)), None)


@per_node
def _free_clock(member: Node) -> str | None:
    operators = [node for node in walk(member) if isinstance(node, Operator)]
    bound = {spelled(name) for operator in operators for name in bound_names(operator)}
    for node in names_in(member):
        for script in node.sub if not is_name(node, "πθ") else ():
            for name in names_in(script.first if isinstance(script, Slice) else script)[:1]:
                if is_name(name, "thkn") and spelled(name) not in bound:
                    return spelled(name)
    return None


def reward_lag(scope: Scope) -> int:
    """1 if the reward for A_t is called R_{t+1}, else 0."""
    # Those who write r_t mostly pay it at t, and those who write R_t at t+1.
    options = ("t", "t+1") if ("r", "_") in scope.context.decorated else ("t+1", "t")
    return int(scope.choose(TIMING, options, sticky=True) == "t+1")


def need_reward_form(scope: Scope, form: str) -> None:
    """Make the rewards general enough for a use in this form."""
    known = scope.reading.facts.get("rewards")
    if known is None or _FORMS.index(form) > _FORMS.index(known):
        if (known or scope.context.reward_form) == form != "s":
            scope.reading.facts["rewards"] = form
        scope.reading.need("rewards", form)


def _reward_form(scope: Scope) -> str:
    known: str | None = scope.reading.facts.get("rewards")
    if known is None and scope.context.reward_form == "s":
        options = ("state and action", "state alone")
        return ("sa", "s")[options.index(scope.reading.choose("rewards depend on the", options))]
    return known or scope.context.reward_form


def discount(scope: Scope) -> Term:
    """The value of the discount's letter."""
    name = spelled(Name(scope.context.discount))
    stated = scope.context.ranges.get(name)
    positive = stated is not None and stated.open_low
    if name == r"\gamma" and not positive:
        return GAMMA
    return Symbol(name, (), build.OPEN_UNIT if positive else build.BELOW_ONE, role="discount")()


def _reward_range(scope: Scope) -> Interval:
    stated = scope.context.ranges.get("rewards")
    if (
        stated is None
        and scope.reading.facts.get("bound")
        and "signed rewards" not in scope.context.cues
    ):
        unit = scope.reading.choose(REWARD_RANGE, ("any bounded range", "[0, 1]")) == "[0, 1]"
        return build.UNIT if unit else build.ANY
    return build.ANY if stated is None else stated


def model(scope: Scope, accent: str = "") -> MDP:
    """The MDP, or with an accent the second one, whose decorated parts are its own."""
    reading = scope.reading
    key = "model", accent, horizon(scope) if "concrete" in reading.cache else None
    if key not in reading.cache:
        kind, facts = setting(scope), reading.facts
        made = _plain_model(
            _reward_form(scope),
            _reward_range(scope),
            kind == EPISODIC,
            bool(facts.get("timed rewards")),
            bool(facts.get("timed transitions")),
            _moves_surely(scope),
        )
        discounts = kind in (DISCOUNTED, FINITE_DISCOUNTED)
        made = replace(made, discount=discount(scope) if discounts else ONE)
        if is_finite(scope):
            first, last = decision_times(scope)
            made = replace(made, first=first, last=last)
        reading.cache[key] = _second_model(scope, made, accent) if accent else made
    found: MDP = reading.cache[key]
    return found


def optimising(scope: Scope, accent: str = "") -> MDP:
    """The MDP, knowing whether it is to be maximised or minimised."""
    options = ("minimal", "maximal") if scope.context.costs else ("maximal",)
    lowest = scope.reading.choose(BEST, options, sticky=True) == "minimal"
    return replace(model(scope, accent), best="min" if lowest else "max")


def _moves_surely(scope: Scope) -> bool:
    if "deterministic dynamics" not in scope.context.cues:
        return False
    return scope.reading.choose("transitions are", ("random", "deterministic")) != "random"


@lru_cache(maxsize=256)
def _plain_model(
    form: str, within: Interval, ends: bool, timed_rewards: bool, timed_moves: bool, sure: bool
) -> MDP:
    if ends:
        if form not in ("s", "sa"):
            raise Unreadable("episodic MDPs are read with rewards r(s, a) only")
        return episodic(within)
    rewarded = discounted(form, within, timed=timed_rewards)  # type: ignore[arg-type]
    transition = discounted(timed=timed_moves).transition
    if sure:
        _, s, a, after = rewarded.indices()
        successor = Symbol("f", (STATE, ACTION), result=STATE)
        transition = build.define("P", (s, a, after), build.delta(after, successor(s, a)))
    return replace(rewarded, transition=transition)


def has_second_model(scope: Scope, accent: str) -> bool:
    return any((letter, accent) in scope.context.decorated for letter in "PpTrRc")


def _second_model(scope: Scope, first: MDP, accent: str) -> MDP:
    changes = {}
    for part, letters in (("transition", "PpT"), ("reward", "rRc")):
        own = getattr(first, part)
        if any((letter, accent) in scope.context.decorated for letter in letters):
            if not isinstance(own, Symbol):
                raise Unreadable("a second model is read beside a plain first one only")
            changes[part] = replace(own, name=rf"\{accent}{{{own.name}}}")
    return replace(first, mark=f"\\{accent}", **changes)  # type: ignore[arg-type]


def until_end(scope: Scope, time: Term, term: Term) -> Term:
    """A reward or estimate along the trajectory, which is zero once the episode is over."""
    last = last_time(scope)
    if last is None:
        return term
    options = ("are as written", "are zero")
    if any(getattr(node, "kind", "") == "min" for node in walk(*scope.reading.nodes)):
        options = options[::-1]
    if scope.reading.choose("rewards and estimates past the horizon", options) != "are zero":
        return term
    return build.choose(time > last, ZERO, term)
