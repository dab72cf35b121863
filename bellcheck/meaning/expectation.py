"""Expectations: over variables that the subscript draws, or over whole trajectories."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bellcheck.language import build
from bellcheck.language.mdp import MDP
from bellcheck.language.terms import ACTION, STATE, Table, Term, Var, multiply
from bellcheck.latex.syntax import (
    Bracket,
    Conditioned,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Relation,
    Slice,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    names_in,
    operators_in,
    same_index,
    scripts_of,
    spelled,
    uses_in,
    walk,
)
from bellcheck.meaning import (
    folds,
    implied,
    indices,
    laws,
    models,
    outcomes,
    policies,
    setting,
    trajectories,
)
from bellcheck.meaning.draws import Draw, density
from bellcheck.meaning.marks import is_start_law
from bellcheck.meaning.problems import Ground, Misfit, Unreadable
from bellcheck.meaning.reading import Index
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Tensor, Value, entrywise, number, vector
from bellcheck.meaning.times import constant, draws, no_earlier, tidy
from bellcheck.meaning.trajectories import Event
from bellcheck.notation import Concept, letters, mainly, written_as


def expectation(scope: Scope, operator: Operator, body: Node, given: Sequence[Node]) -> Value:
    if outcomes.is_drawn_in(scope, body) and not given and not operator.sub:
        return outcomes.mean(scope, body)
    if any(_is_variable(scope, script) for script in operator.sup):
        raise Unreadable("the superscript of this expectation is not understood", operator)
    operator = implied.with_draws(scope.glossary, operator, body)
    scripts, given = list(operator.sub + operator.sup), list(given)
    for at, script in enumerate(scripts):
        if isinstance(script, Conditioned):
            given += [*script.given, *scripts[at + 1 :]]
            scripts = [*scripts[:at], script.body]
            break
    rules = [node for node in given if _is_rule(node)]
    events = [node for node in given if node not in rules]
    drawing, others = _draws(scope, scripts + [r for r in rules if "∼" in getattr(r, "signs", ())])
    if not drawing or any(_runs_on(scope, draw, body) for draw in drawing):
        return _over_trajectories(scope, drawing, others, body, events)
    if not scope.random and _leaves_randomness(scope, drawing, body):
        options = ("the whole trajectory", "only what it names")
        if scope.choose("an expectation averages", options) == options[0]:
            return _over_trajectories(scope, drawing, others, body, events)
    for node in events:
        scope = _conditioned(scope, node)
    return _over_draws(scope, drawing, policies.named_in(scope, others), body)


def _is_rule(node: Node) -> bool:
    """A sampling rule, or R_t = r(S_t, A_t), which only repeats what the MDP is."""
    if not isinstance(node, Relation):
        return False
    defines_reward = mainly(node.members[0], Concept.REWARD) and isinstance(
        node.members[1], Product
    )
    return node.signs == ("∼",) or defines_reward


def _draws(scope: Scope, scripts: Sequence[Node]) -> tuple[list[Draw], list[Node]]:
    drawing: list[Draw] = []
    others: list[Node] = []
    waiting: list[Node] = []
    for script in scripts:
        if isinstance(script, Relation) and script.signs == ("∼",):
            left = script.members[0]
            names = left.items if isinstance(left, Bracket) else (left,)
            drawing.append(Draw((*waiting, *names), script.members[1]))
            waiting = []
        elif isinstance(script, Bracket) and script.sub:
            # (s_t, a_t)_{t ∈ ℕ} is the whole trajectory.
            drawing.append(Draw((letters.TRAJECTORY,), None))
        elif _is_variable(scope, script):
            waiting += script.items if isinstance(script, Bracket) else [script]
        else:
            others.append(script)
    return drawing + [Draw((name,), None) for name in waiting], others


def _is_variable(scope: Scope, node: Node) -> bool:
    if isinstance(node, Bracket) and not node.sub:
        return all(_is_variable(scope, item) for item in node.items)
    if trajectories.lists_trajectory([node]) or isinstance(node, Slice):
        return True
    return isinstance(node, Name) and indices.guess_sort(scope, node) is not None


def _runs_on(scope: Scope, draw: Draw, body: Node) -> bool:
    """Whether the draw is a rule for every step, or the whole trajectory."""
    if trajectories.lists_trajectory(draw.names) or any(isinstance(n, Slice) for n in draw.names):
        return True
    summed = [n for node in walk(body) if isinstance(node, Operator) for n in bound_names(node)]
    first = all(isinstance(n, Name) and _is_numbered(n) for n in draw.names)
    if (
        first
        and summed
        and any(mainly(n, Concept.STATE) and names_in(*n.sub) for n in names_in(body))
    ):
        return True
    clocks = [c for name in draw.names if isinstance(name, Name) for c in names_in(*name.sub)]
    if any(same_index(clock, name) for clock in clocks for name in summed):
        return True
    return any(isinstance(n, Name) and n.sub for n in draw.names) and any(
        mainly(name, Concept.TRAJECTORY) for name in names_in(body)
    )


def _leaves_randomness(scope: Scope, drawing: list[Draw], body: Node) -> bool:
    """Whether the body reads parts of the trajectory that nothing binds."""
    named = [name for draw in drawing for name in draw.names if isinstance(name, Name)]
    named += [n for node in walk(body) if isinstance(node, Operator) for n in bound_names(node)]
    known = [index.node for index in scope.reading.free.values()]
    known += [index.node for index in scope.bound.values() if isinstance(index, Index)]
    spellings = {spelled(node).lower() for node in (*named, *known)}
    if any(isinstance(node, Operator) and node.kind == "E" for node in walk(body)):
        return False
    for name in names_in(body):
        sampled = mainly(name, Concept.REWARD, Concept.TD_ERROR) and name.sub and not name.sup
        if sampled or (mainly(name, Concept.RETURN) and not written_as(name, Concept.VALUE)):
            if all(indices.is_integer(scope, script) for script in name.sub):
                return True
        timed = name.sub and indices.sort_of(scope, name) in (STATE, ACTION)
        if timed and spelled(name).lower() not in spellings and scope.state is not None:
            return True
    return False


def _conditioned(scope: Scope, node: Node) -> Scope:
    """Make a condition's state or action the one that draws start from."""
    if policies.named_in(scope, [node]):
        return scope
    happening = trajectories.event(scope, node, [])
    label = node.members[0] if isinstance(node, Relation) else node
    if not isinstance(label, Name):
        raise Unreadable("this condition is not understood", node)
    return indices.attach(scope, label, happening.value, happening.time)


def _over_draws(scope: Scope, drawing: list[Draw], acting: Name | None, body: Node) -> Value:
    inner, weights = scope, []
    bound: list[tuple[Name, Var]] = []
    for draw in drawing:
        before = inner
        inner, new = folds.bind_all(inner, draw.names)
        bound += new
        law = density(before, draw, acting, body)
        weights.append(inner.but(sampling=True).number(law))
    value = inner.read(body)
    folds.record(scope, bound, value)
    over = [var for _, var in bound]
    return entrywise(value, lambda entry: build.sum_over(over, multiply(*weights, entry)))


def _over_trajectories(
    scope: Scope, drawing: list[Draw], others: list[Node], body: Node, conditions: list[Node]
) -> Value:
    model, conditions = models.model(scope), list(conditions)
    named = policies.named_in(scope, others + conditions)
    start: Name | None = None
    _refuse_short_rule(drawing, body)
    for node in [*others, *(draw.law for draw in drawing if draw.law is not None)]:
        _refuse_unknown_law(scope, node, drawing)
        named = named or _policy_within(scope, node)
        start = start or next(
            (n for n in names_in(node) if _is_start(scope, n, node, drawing)), None
        )
        if any(mainly(name, Concept.TRAJECTORY) for draw in drawing for name in draw.names):
            conditions += [c for b in walk(node) if isinstance(b, Bracket) for c in b.given]
        if isinstance(node, Relation):
            conditions.append(node)
    if start is not None and start != named:
        model = replace(model, start=laws.initial(scope, start))
    acting = policies.acting(scope, named)
    conditions = [
        node
        for node in conditions
        if not policies.named_in(scope, [node]) and not is_start_law(scope, node)
    ]
    happening = trajectories.events(scope, conditions, [])
    now = next((e.time for e in happening if e.sort is STATE and e.time is not None), None)
    axes: list[Var] = []
    if not any(each.sort is STATE for each in happening):
        happening = _implicit(scope, happening, axes)
    inner = scope.but(random=True, acting=acting, now=now or scope.now)
    whole = any(mainly(name, Concept.TRAJECTORY) for draw in drawing for name in draw.names)
    value = _with_next_state(inner, body, conditions).but(names_trajectory=whole).read(body)
    entry = value.entry if isinstance(value, Tensor) else number(value)
    # From each state in turn, the state itself is not random.
    fixed = {(each.sort, each.time or setting.present(scope)) for each in happening if axes}
    if not conditions and all((d.of, d.time) in fixed for d, _ in draws(entry, scope.floors)):
        if implied.only_under_means(scope.reading.nodes, body):
            raise Unreadable("what is random under this expectation is not known", body)
    if any(each.time is None for each in happening):
        now = now or _first_moment(scope, entry)
        shift = min(each.primes for each in happening if each.time is None)
        if all(no_earlier(d.time, now + shift, floors) for d, floors in draws(entry, scope.floors)):
            shift = 0
        happening = [replace(e, primes=e.primes - shift).timed(now) for e in happening]
    if not happening and _is_of_one_step(scope, entry):
        return _over_visits(scope, model, acting, value)
    mean = entrywise(
        value, lambda term: trajectories.conditional(scope, model, acting, term, happening)
    )
    return vector(axes, number(mean)) if axes else mean


def _refuse_short_rule(drawing: list[Draw], body: Node) -> None:
    """A_{0:1} ∼ π does not say how the actions up to a later time are drawn."""
    stretches = (
        s for draw in drawing for n in draw.names for s in scripts_of(n) if isinstance(s, Slice)
    )
    timed = any(names_in(*name.sub) for name in names_in(body) if mainly(name, Concept.REWARD))
    for each in stretches:
        if timed and isinstance(each.last, Numeral):
            raise Misfit("this rule draws only the first few steps", each)


def _is_of_one_step(scope: Scope, body: Term) -> bool:
    """Whether the body reads only the present step, whose time nothing else ties down."""
    times = [drawn.time for drawn, _ in draws(body, {})]
    of_a_step = Concept.STATE, Concept.ACTION, Concept.REWARD
    if (
        not times
        or scope.now is not None
        or any(_is_numbered(n, of_a_step) for n in names_in(*scope.reading.nodes))
    ):
        return False
    now = setting.present(scope)
    tied = any(index.time is not None for index in scope.reading.free.values())
    whole = any(mainly(name, Concept.TRAJECTORY) for name in names_in(*scope.reading.nodes))
    # A gradient's step may have G_t, where no trajectory is drawn.
    if not whole and any(operators_in(node, "grad") for node in scope.reading.nodes):
        later = all(no_earlier(each.time, now, floors) for each, floors in draws(body, {}))
        if later and now in times and setting.free_clock(*scope.reading.nodes):
            return not tied
    return not tied and all(constant(time - now) in (0, 1) for time in times)


def _is_numbered(name: Name, kinds: Sequence[Concept] = (Concept.STATE,)) -> bool:
    return mainly(name, *kinds) and any(isinstance(script, Numeral) for script in name.sub)


def _over_visits(scope: Scope, model: MDP, acting: Table, value: Value) -> Value:
    """E_π[f(S, A)], where the text does not say how S is drawn."""
    scope.explain("the state under E", "drawn by a law that is not written")
    scope.doubt(Ground.GUESS, "the law of the state under the expectation is not written")
    kinds = ("the law at that time", *laws.VISITS)
    kind, now = scope.choose("an expectation draws its state from", kinds), setting.present(scope)
    if kind == kinds[0]:
        return entrywise(
            value, lambda body: trajectories.conditional(scope, model, acting, body, ())
        )
    s = scope.reading.axis(STATE)
    weight = laws.visits(scope, model, acting, kind, s, None)
    return entrywise(
        value,
        lambda body: build.sum_over(s, weight * model.expect(acting, body, state=s, time=now)),
    )


def _refuse_unknown_law(scope: Scope, node: Node, drawing: list[Draw]) -> None:
    """Trajectories come from the MDP; a buffer or a data set is some other law."""
    head = factors_of(node)[0]
    if isinstance(head, Operator | Relation) or policies.named_in(scope, [head]):
        return
    of_model = written_as(head, Concept.TRANSITION) or scope.glossary.means(
        head, Concept.TRANSITION, Concept.MODEL
    )
    draws_tau = any(
        mainly(n, Concept.TRAJECTORY) for draw in drawing if draw.law is node for n in draw.names
    )
    of_model = of_model or (draws_tau and policies.named_in(scope, scripts_of(head)) is not None)
    if not isinstance(head, Name) or head.accent or not (of_model or is_start_law(scope, head)):
        raise Unreadable(f"the law ${spelled(node)}$ is not understood", node)
    if not of_model and (head.sup or head.sub) and not draws_tau:
        if not all(spelled(script) == "0" for script in head.sub + head.sup):
            raise Unreadable(f"the law ${spelled(node)}$ is not read with a whole trajectory", node)


def _is_only_policy(scope: Scope, law: Node) -> bool:
    """Whether μ in τ ∼ μ is a policy: it is one elsewhere in the formula, or the text says so."""
    chooses = (call.given for name, call in uses_in(*scope.reading.nodes) if name == law and call)
    return policies.is_policy(scope, law) or any(chooses)


def _policy_within(scope: Scope, law: Node) -> Name | None:
    if isinstance(law, Relation):
        return None
    head = factors_of(law)[0]
    if policies.named_in(scope, [head]) and not (
        is_start_law(scope, head) and not _is_only_policy(scope, head)
    ):
        return policies.named_in(scope, [head])
    inside = names_in(law)
    found = next((n for n in inside if policies.is_policy(scope, n)), None) or next(
        (n for n in inside[1:] if policies.named_in(scope, [n]) and not is_start_law(scope, n)),
        None,
    )
    return None if found is None else policies.named_in(scope, [found])


def _is_start(scope: Scope, name: Name, law: Node, drawing: list[Draw]) -> bool:
    draws_tau = any(
        mainly(n, Concept.TRAJECTORY) for draw in drawing if draw.law is law for n in draw.names
    )
    starts = letters.LIKELY_START_LAWS.has(name) or scope.glossary.means(name, Concept.INITIAL_LAW)
    return (
        starts
        and not _is_only_policy(scope, name)
        and not (draws_tau and name is factors_of(law)[0])
    )


def _implicit(scope: Scope, happening: list[Event], axes: list[Var]) -> list[Event]:
    """The state, and action, that an expectation starts from although it does not say so."""
    state, action = scope.state, scope.action
    if state is None and not scope.random and (first := laws.sure_start(scope)) is not None:
        return [Event(STATE, first.time, first.term), *happening]
    if state is None and not scope.reading.vectors and action is None:
        return happening
    options = ["each state in turn" if state is None else "the state at hand", "the initial law"]
    if scope.choose("an expectation without conditions starts from", options) != options[0]:
        return happening
    if state is None:
        axes.append(scope.reading.axis(STATE))
        state = Index(axes[0], None, letters.STATE)
    found = [Event(STATE, state.time, state.term)]
    if action is not None and not any(each.sort is ACTION for each in happening):
        found.append(Event(ACTION, state.time, action.term))
    return found + happening


def _with_next_state(scope: Scope, body: Node, conditions: Sequence[Node]) -> Scope:
    """In E[V(S) | s], nothing says that S is s."""
    states = {n for n in names_in(body) if mainly(n, Concept.STATE) and not n.font}
    bare = [n for n in conditions if isinstance(n, Name) and mainly(n, Concept.STATE)]
    if len(states) != 1 or len(bare) != 1 or bare[0].sub or bare[0].primes:
        return scope
    (name,) = states
    if name != Name(bare[0].text.upper()) or name == bare[0]:
        return scope
    options = (f"${spelled(bare[0])}$", "the next state")
    if scope.choose(f"the random state ${spelled(name)}$ is", options) == options[0]:
        return scope
    time = tidy(setting.present(scope) + 1)
    return indices.attach(scope, name, indices.drawn(scope, STATE, time), time)


def _first_moment(scope: Scope, body: Term) -> Term:
    """The time of a condition that names none: the present, if the body starts no earlier."""
    now = setting.present(scope)
    if all(no_earlier(drawn.time, now, floors) for drawn, floors in draws(body, scope.floors)):
        return now
    return setting.origin(scope)
