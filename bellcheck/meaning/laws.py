"""Laws on states: the initial law, occupancies, stationary laws and marginals."""

from __future__ import annotations

from dataclasses import replace

from bellcheck.glossary.heads import is_parameter
from bellcheck.glossary.survey import model_tag
from bellcheck.language import build
from bellcheck.language.mdp import MDP, at_time
from bellcheck.language.terms import ACTION, STATE, Table, Term, Var
from bellcheck.language.traversal import substitute
from bellcheck.latex.syntax import Bracket, Name, Numeral, Operator
from bellcheck.latex.trees import bare, bound_names, names_in, operators_in, spelled, walk
from bellcheck.meaning import indices, models, policies, setting, trajectories
from bellcheck.meaning.marks import Marks, marks_of, refuse_labels
from bellcheck.meaning.problems import Ground, Unreadable
from bellcheck.meaning.reading import Index, Need
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Value, vector
from bellcheck.notation import Concept, Property, conventions, letters, mainly

INITIAL = "the initial law"
NORMALISED = "the normalised discounted occupancy"
UNNORMALISED = "the unnormalised occupancy"
STATIONARY = "the stationary law"
_START = "a trajectory starts from"
VISITS = (NORMALISED, UNNORMALISED, STATIONARY)


def initial(scope: Scope, name: Name) -> Table:
    """The first law that a formula names is the initial one; any other is a second, arbitrary."""
    spelling = spelled(replace(name, sub=()) if name.sub == (Numeral("0"),) else name)
    if scope.within or scope.reading.start_law in (None, spelling):
        scope.reading.start_law = scope.reading.start_law if scope.within else spelling
        scope.explain(spelling, INITIAL)
        return models.model(scope).start
    scope.explain(spelling, "any law on states")
    scope.doubt(Ground.USE_ALONE, f"${spelling}$ is taken to be any law on states", name)
    return build.distribution(f"{{{spelling}}}", STATE)


def sure_start(scope: Scope) -> Index | None:
    """The s_0 of V(s_0) or d_{s_0}, where the formula does not draw it and episodes start there."""
    nodes = scope.reading.nodes
    drawn = [n for node in walk(*nodes) if isinstance(node, Operator) for n in bound_names(node)]
    plain = [node for node in nodes if not operators_in(node, "E")]
    written = (*names_in(*plain), *(each for name in names_in(*nodes) for each in name.sub))
    starts = (n for n in written if mainly(n, Concept.STATE) and n.sub == (Numeral("0"),))
    first = next((each for each in starts if each not in drawn), None)
    if first is None or scope.choose(_START, (INITIAL, f"${spelled(first)}$")) == INITIAL:
        return None
    return indices.index(scope, first, STATE)


def law(scope: Scope, name: Name, call: Bracket | None) -> Value:
    """A law on states or on state-action pairs, such as μ, d^π_μ(s, a) or d_t(s)."""
    marks = marks_of(scope, name, starts=True)
    refuse_labels(marks, name)
    nodes = [] if call is None else [n for n in call.items if not is_parameter(n)]
    if call is not None:
        marks.policy = marks.policy or policies.named_in(scope, (*call.given, *call.params))
        marks.members += [n for n in call.given if policies.named_in(scope, [n]) is None]
    pairs = len(nodes) == 2
    if call is None and (marks.acting() or marks.clock):
        shapes = ("states", "state-action pairs")
        pairs = scope.choose(f"${spelled(bare(name))}$ is a vector over", shapes) != shapes[0]
    found, axes = indices.arguments(scope, nodes, (STATE, ACTION)[: 1 + pairs])
    time = marks.time(scope)
    kind = _kind(scope, name, marks, pairs, found[0].time is not None)
    if kind == INITIAL:
        if pairs:
            raise Unreadable("an initial law on state-action pairs is not read", name)
        return vector(axes, initial(scope, name)(found[0].term))
    acting = policies.acting(scope, marks.acting())
    tag = model_tag(name)
    model = models.model(scope, tag if models.has_own_parts(scope, tag) else "")
    if marks.start is not None:
        model = replace(model, start=initial(scope, marks.start))
    begin = indices.index(scope, marks.members[0], STATE).term if marks.members else None
    if len(marks.members) > 1:
        raise Unreadable(f"the scripts of ${spelled(name)}$ are not understood", name)
    if kind == "the law at that time":
        time = found[0].time if time is None else time
        assert time is not None
        scope.reading.clocks[time] = None
        weight = _marginal(scope, model, acting, time, found[0].term, begin)
    else:
        weight = visits(scope, model, acting, kind, found[0].term, begin)
    scope.explain(spelled(name), kind)
    if pairs:
        weight *= at_time(acting, 0 if time is None else time, found[0].term, found[1].term)
    return vector(axes, weight)


def _kind(scope: Scope, name: Name, marks: Marks, pairs: bool, timed_state: bool) -> str:
    marked = marks.acting() is not None or bool(marks.members) or marks.start is not None
    if marks.clock is not None:
        at_start = marks.clock == Numeral("0") and not marked and not pairs
        return INITIAL if at_start else "the law at that time"
    options = _as_introduced(scope, name, marked) or _by_its_marks(
        scope, name, marked, pairs, timed_state
    )
    answer = scope.choose(question(name, marked), options, once=True)
    scope.reading.law_letters[answer] = spelled(bare(name))
    return answer


def _as_introduced(scope: Scope, name: Name, marked: bool) -> list[str]:
    glossary = scope.glossary
    concept = glossary.introduced_as(name)
    said = glossary.properties(name) or glossary.properties(bare(name))
    if concept is Concept.OCCUPANCY:
        if said & {Property.NORMALISED, Property.UNNORMALISED}:
            return [NORMALISED if Property.NORMALISED in said else UNNORMALISED]
        return [NORMALISED, UNNORMALISED]
    if concept is Concept.STATIONARY_LAW:
        return [STATIONARY]
    starts = concept is Concept.INITIAL_LAW or name.text in glossary.survey.start_laws
    return [INITIAL] if starts and not marked else []


def _by_its_marks(
    scope: Scope, name: Name, marked: bool, pairs: bool, timed_state: bool
) -> list[str]:
    options = [STATIONARY, NORMALISED] if mainly(name, Concept.TRANSITION) else list(VISITS)
    if not marked and not pairs:
        likely = letters.LIKELY_START_LAWS.has(name) or mainly(name, Concept.TRANSITION)
        options.insert(0 if likely else len(options), INITIAL)
    if timed_state and marked:
        options.append("the law at that time")
    # Two letters are two laws, and so are d and d'.
    owners, own = scope.reading.law_letters, spelled(bare(name))
    options = [kind for kind in options if owners.get(kind, own) == own or kind == INITIAL]
    if not options:
        raise Unreadable(f"which law ${spelled(name)}$ is, is not known", name)
    return options


def question(name: Name, marked: bool) -> str:
    return f"${spelled(bare(name))}$ {'with a policy ' * marked}is"


def _marginal(
    scope: Scope, model: MDP, acting: Table, time: Term, state: Term, begin: Term | None
) -> Term:
    holder = scope.reading.axis(STATE)
    happening = trajectories.indicator([trajectories.Event(STATE, time, holder)], [holder])
    mean = model.expect(acting, happening, state=begin, time=setting.origin(scope))
    return substitute(mean, {holder: state})


def visits(
    scope: Scope, model: MDP, acting: Table, kind: str, state: Term, begin: Term | None
) -> Term:
    if kind == STATIONARY:
        if setting.is_finite(scope) and scope.reading.facts.get(Need.TIMED_TRANSITIONS):
            raise Unreadable("a chain that varies with time has no stationary law")
        if setting.setting(scope) == conventions.EPISODIC:
            raise Unreadable("the stationary law of an episode is all at its end")
        return model.stationary(acting)(state)
    holder: Var | None = None if begin is None else scope.reading.axis(STATE)
    counted = model.occupancy(acting, normalised=False, state=holder)
    if kind == UNNORMALISED:
        weight = counted(state)
    elif setting.setting(scope) == conventions.DISCOUNTED:
        weight = model.occupancy(acting, state=holder)(state)
    else:
        weight = counted(state) / build.sum_over(counted.params, counted(*counted.params))
    return weight if holder is None or begin is None else substitute(weight, {holder: begin})
