"""Values, advantages, objectives and Bellman operators, exact or estimated."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from bellcheck import notation
from bellcheck.glossary import Authority, head_of
from bellcheck.glossary.heads import is_parameter
from bellcheck.glossary.survey import model_tag
from bellcheck.language import build
from bellcheck.language.mdp import MDP, at_time
from bellcheck.language.terms import ACTION, INTEGER, STATE, ZERO, Sort, Table, Term
from bellcheck.latex.syntax import Bracket, Name, Node, Numeral, Product, Sum
from bellcheck.latex.trees import bare, names_in, slots_of, spelled, stem, walk
from bellcheck.meaning import indices, laws, models, policies, setting
from bellcheck.meaning.marks import Marks, is_start_law, marks_of, refuse_labels
from bellcheck.meaning.problems import Ground, Unreadable
from bellcheck.meaning.reading import Index, Reading
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Mapping, Tensor, Value, sorts_of, vector
from bellcheck.notation import Concept, Property, conventions, letters, mainly, written_as

UNMARKED = "values without a policy are"
ANY, OF_POLICY, OPTIMAL = "arbitrary", "the policy's", "optimal"
_INEXACT = frozenset({Property.ARBITRARY, Property.ESTIMATED})


@lru_cache(maxsize=512)
def exact(model: MDP, kind: Concept, acting: Table | None) -> Table:
    """V, Q or A of a policy, or with None the optimal one."""
    if kind is Concept.VALUE:
        return model.optimal_value() if acting is None else model.value(acting)
    if kind is Concept.ACTION_VALUE:
        return model.optimal_action_value() if acting is None else model.action_value(acting)
    if acting is not None:
        return model.advantage(acting)
    by_pair, by_state = model.optimal_action_value(), model.optimal_value()
    *clock, s, _ = params = build.indices_of(by_pair)
    return build.define("A^{*}", params, by_pair(*params) - by_state(*clock, s))


def _gain(model: MDP, acting: Table) -> Term:
    _, s, a, _ = model.indices(acting)
    visited = model.stationary(acting)(s) * at_time(acting, 0, s, a)
    return build.sum_over((s, a), visited * model.mean_reward(s, a))


@lru_cache(maxsize=64)
def differential(model: MDP, kind: Concept, acting: Table) -> Table:
    """V = r − gain + P V, with mean zero under the stationary law; and its Q and A."""
    _, s, a, other = model.indices(acting)

    def backup(values: Table) -> Term:
        return model.lookahead(values, s, a) - _gain(model, acting)

    def centred(values: Table) -> Term:
        mean = build.sum_over(other, model.stationary(acting)(other) * values(other))
        return build.sum_over(a, acting(s, a) * backup(values)) - mean

    values = build.fixed_point(f"V^{{{acting.name}}}", s, centred)
    if kind is Concept.VALUE:
        return values
    letter, less = ("Q", ZERO) if kind is Concept.ACTION_VALUE else ("A", values(s))
    return build.define(f"{letter}^{{{acting.name}}}", (s, a), backup(values) - less)


def value(scope: Scope, name: Name, call: Bracket | None, kind: Concept) -> Value:
    marks = marks_of(scope, name)
    nodes = list(marks.members)
    for node in slots_of(call):
        if is_parameter(node):
            marks.parameter = node
        elif isinstance(node, Name) and policies.is_policy(scope, node):
            marks.policy = node
        else:
            nodes.append(node)
    if kind is Concept.ADVANTAGE and call is None and marks.clock is not None and not nodes:
        nodes = [replace(each, sub=(marks.clock,)) for each in (letters.STATE, letters.ACTION)]
        marks.clock = None
    if kind is Concept.VALUE and call is None and _meets_action_values(scope, name):
        kind = Concept.ACTION_VALUE
    of_states = kind is Concept.VALUE
    if (
        of_states
        and len(nodes) == 1
        and isinstance(nodes[0], Name)
        and is_start_law(scope, nodes[0])
    ):
        marks.start, nodes = nodes[0], []
    elif of_states and call is not None and not nodes:
        return objective(scope, name, call)
    found, axes = indices.arguments(scope, nodes, (STATE,) if of_states else (STATE, ACTION))
    entry = _entry(scope, name, kind, marks, found)
    if marks.start is not None and of_states and not nodes:
        return build.sum_over(axes, laws.initial(scope, marks.start)(axes[0]) * entry)
    return vector(axes, entry)


def _meets_action_values(scope: Scope, name: Name) -> bool:
    """The f of f − Q* is a table of that shape."""
    sums = (node.terms for node in walk(*scope.reading.nodes) if isinstance(node, Sum))
    beside = (term for terms in sums if name in terms for term in terms)
    return _may_be_a_vector(name) and any(mainly(each, Concept.ACTION_VALUE) for each in beside)


def _owner(scope: Scope, name: Name, marks: Marks) -> MDP | None:
    """The MDP that the value belongs to, if its accent or a script names one."""
    tag = model_tag(name) if scope.reading.offset is None else ""
    named = marks.model is not None and tag == model_tag(replace(name, accent="", primes=0))
    found = None
    if tag and (named or models.has_own_parts(scope, tag)):
        found = models.of_values(scope, tag)
        if not _shows_its_parts(scope, tag):
            ground = Ground.PARTLY_READ if models.has_own_parts(scope, tag) else Ground.GUESS
            scope.doubt(ground, f"the text may tie the MDP of ${spelled(name)}$ to the first")
    elif marks.model is not None and not mainly(marks.model, Concept.MODEL):
        others = (n for n in names_in(*scope.reading.nodes) if mainly(n, Concept.MODEL))
        found = models.model(scope, marks.model.text) if any(others) else None
    return models.with_costs(scope, found or models.model(scope)) if marks.of_costs else found


def _shows_its_parts(scope: Scope, tag: str) -> bool:
    """Whether the formula, a hypothesis or a definition says how a second MDP differs."""
    supposed = (m for each in scope.glossary.hypotheses if each.stated for m in each.chain.members)
    heads = (each.head.name for each in scope.reading.used)
    names = names_in(*scope.reading.nodes, *supposed, *heads)
    parts = (Concept.TRANSITION, *notation.PAYMENTS)
    return any(mainly(name, *parts) and model_tag(name) == tag for name in names)


def _entry(scope: Scope, name: Name, kind: Concept, marks: Marks, found: list[Index]) -> Term:
    offset, owner = scope.reading.offset, _owner(scope, name, marks)
    known = _known_as(scope, name, marks, owner is not None)
    if known == ANY:
        return _estimate(scope, name, marks, found)
    if marks.labels and offset is None and Property.EXACT not in scope.glossary.properties(name):
        refuse_labels(marks, name)
    acting = None if known == OPTIMAL else policies.acting(scope, _policy_of(scope, marks))
    model = owner or models.model(scope)
    if acting is None:
        model = models.optimising(scope, model)
    whose = "the optimal" if acting is None else "the policy's"
    scope.explain(spelled(name), f"{whose} {kind}" + " in another MDP" * bool(owner))
    time = _time(scope, marks, found[0]) if setting.is_finite(scope) else ZERO
    averaged = setting.setting(scope) == conventions.AVERAGE
    if averaged and acting is None:
        raise Unreadable("optimal differential values are not read", name)
    table = differential(model, kind, acting) if averaged and acting else exact(model, kind, acting)
    entry = at_time(table, time, *(index.term for index in found))
    return entry if offset is None else entry + offset


def _policy_of(scope: Scope, marks: Marks) -> Name | None:
    if (
        marks.policy is None
        and marks.parameter
        and policies.is_its_parameter(scope, marks.parameter)
    ):
        return policies.of_parameter(marks.parameter)
    return marks.acting()


def _time(scope: Scope, marks: Marks, state: Index) -> Term:
    own = marks.time(scope) if scope.reading.offset is None else None
    if own is not None:
        time = setting.step_of(scope, own)
    elif letters.is_placeholder(state.node):
        time = setting.origin(scope)
    elif state.time is not None and not isinstance(state.node, Name | Product):
        time = state.time
    else:
        time = indices.moment(scope, state)
    scope.reading.clocks[time] = None
    return time


def _known_as(scope: Scope, name: Name, marks: Marks, owned: bool) -> str:
    """Whether the value is exact is for the text and the notation to say, never for the claim."""
    marked = OPTIMAL if marks.optimal else OF_POLICY if marks.policy is not None else None
    if scope.reading.offset is not None:
        return marked or scope.choose(UNMARKED, (OF_POLICY, OPTIMAL))
    entry = scope.glossary.entry(name)
    said = frozenset() if entry is None else entry.properties
    commented = entry is not None and entry.origin.authority is Authority.COMMENT
    if entry is not None and not commented and is_solved_for(scope.reading, name):
        recent = scope.glossary.position.sentence - entry.origin.position.sentence < 2
        if entry.indefinite or entry.concept in notation.TABLES or not recent:
            said -= {Property.ARBITRARY}
    iterate = marks.clock is not None and not _counts_time(scope, name)
    decorated = bool(model_tag(replace(name, sub=(), sup=())) or stem(name)[1]) and not owned
    of_the_policy = marks.parameter is not None and policies.is_its_parameter(
        scope, marks.parameter
    )
    of_the_policy = of_the_policy and bool(scope.glossary.survey.policy_parameters)
    plain = not (iterate or decorated or marks.labels) and (of_the_policy or not marks.parameter)
    # In "we estimate V^π", the word is a verb.
    if said & _INEXACT and (commented or not ((plain and marked) or (owned and marked))):
        return ANY
    if Property.OPTIMAL in said and not marked and (plain or commented):
        return OPTIMAL
    if Property.EXACT in said and (plain or commented):
        return marked or scope.choose(f"${spelled(name)}$ is", (OF_POLICY, OPTIMAL))
    if not plain:
        return ANY
    if marked or of_the_policy:
        return marked or OF_POLICY
    if not scope.glossary.means(name, *notation.TABLES, Concept.ADVANTAGE) and not scope.state:
        return ANY
    if _stands_beside_an_exact_one(scope, name) or _is_behind_a_choice(scope, name):
        return ANY
    if entry is None and _is_one_of_two_vectors(scope, name):
        return ANY
    if scope.reading.general and scope.glossary.defining(name):
        return ANY  # Its definition was left out, and may be at odds with an exact value.
    return scope.choose(UNMARKED, (ANY, OF_POLICY, OPTIMAL))


def is_exact(scope: Scope, name: Name) -> bool:
    """Whether the name's marks fix it as a policy's value or the optimal one."""
    scripts = name.sub + name.sup
    marked = any(policies.is_policy(scope, each) or letters.STAR.has(each) for each in scripts)
    tag = model_tag(name)
    return (
        marked
        and (not tag or models.has_own_parts(scope, tag))
        and not any(map(is_parameter, scripts))
    )


def _stands_beside_an_exact_one(scope: Scope, name: Name) -> bool:
    """V beside V* is something else, and so is the V of a bound on vectors."""
    if scope.reading.task.is_bound and scope.reading.vectors:
        return True
    supposed = [m for each in scope.glossary.hypotheses if each.stated for m in each.chain.members]
    for nodes in (scope.reading.nodes, supposed):
        names = [n for n in names_in(*nodes) if n.text == name.text and n.accent == name.accent]
        marked = any(policies.named_in(scope, n.sub + n.sup) for n in names)
        if marked and any(spelled(n) == spelled(name) for n in names):
            return scope.reading.task.is_bound or scope.reading.vectors or nodes is supposed
    return False


def is_solved_for(reading: Reading, name: Name) -> bool:
    """An equation between rewards and one table alone is that table's Bellman equation."""
    names, means = names_in(*reading.nodes), reading.task.glossary.means
    tables = {each.text for each in names if mainly(each, *notation.TABLES, Concept.OPERATOR)}
    paid = any(means(each, *notation.PAYMENTS) for each in names)
    return paid and tables == {name.text} and not reading.task.is_bound


def _is_one_of_two_vectors(scope: Scope, name: Name) -> bool:
    """The x and y of x − y are not both the policy's value."""
    sums = (node.terms for node in walk(*scope.reading.nodes) if isinstance(node, Sum))
    terms = (
        {each.text for each in run if isinstance(each, Name) and _may_be_a_vector(each)}
        for run in sums
    )
    return _may_be_a_vector(name) and any(len(each) > 1 for each in terms)


def _may_be_a_vector(name: Name) -> bool:
    return not mainly(name, *notation.TABLES, *notation.PAYMENTS, *notation.SCALARS)


def _is_behind_a_choice(scope: Scope, name: Name) -> bool:
    """A table need not be optimal for a policy to be greedy for it, or its error to be ε."""
    head = scope.within[-1].head.name if scope.within else None
    if head is None or any(map(letters.STAR.has, head.sub + head.sup)):
        return False
    chooses = mainly(head, Concept.POLICY, Concept.TOLERANCE) and not head.sub
    return chooses and name not in names_in(*scope.reading.nodes)


def _counts_time(scope: Scope, name: Name) -> bool:
    """Whether the integer on V is a time step, and not the number of an iterate."""
    bracketed = any(isinstance(script, Bracket) for script in name.sup)
    return setting.is_finite(scope) and not bracketed


def _estimate(scope: Scope, name: Name, marks: Marks, found: list[Index]) -> Term:
    terms, reading = [index.term for index in found], scope.reading
    clock, drawn = marks.time(scope), found[0].time
    if clock is not None and drawn is not None and _also_unindexed(scope, name):
        indexed = any(mainly(n, *notation.TABLES) and n.sub for n in names_in(*reading.nodes))
        options = ("change from step to step", "are held fixed")[:: 1 if indexed else -1]
        clock = None if scope.choose("the estimates", options) == "are held fixed" else clock
    if clock is not None and scope.under_limit:
        raise Unreadable(f"the rule that the sequence ${spelled(name)}$ follows is not known", name)
    kept = [s for s in name.sub + name.sup if not _is_dropped(s, marks)]
    if marks.parameter is not None and marks.parameter not in kept and _has_two_parameters(scope):
        kept.append(marks.parameter)
    spelling = spelled(replace(name, sub=(), sup=tuple(kept)))
    sorts: tuple[Sort, ...] = (INTEGER,) * (clock is not None) + sorts_of(terms)
    symbol = build.table(spelling, *sorts)
    if marks.parameter is not None:
        reading.moving.setdefault(spelled(marks.parameter), {})[symbol] = None
    scope.explain(spelling, "any table" if clock is None else "any sequence of tables")
    if not scope.within:
        counted = marks.clock and drawn is None and not _is_one_of_a_pair(scope, name)
        _record(scope, name, iterated=bool(marks.labels or counted))
    entry = symbol(*([] if clock is None else [clock]), *terms)
    return entry if drawn is None else setting.until_end(scope, drawn, entry)


def _is_one_of_a_pair(scope: Scope, name: Name) -> bool:
    """V_1 and V_2, on both sides of a bound, are any two tables and no iterates."""
    pair = {replace(name, sub=(Numeral(each),)) for each in "12"}
    sides = ({n for n in names_in(node) if n.text == name.text} for node in scope.reading.nodes)
    return scope.reading.task.is_bound and all(side == pair for side in sides)


def _record(scope: Scope, name: Name, *, iterated: bool) -> None:
    """`iterated`: some rule that was not read may produce it."""
    entry, spelling = scope.glossary.entry(name), spelled(name)
    scope.reading.estimates[spelling] = name
    if entry is not None and entry.unread:
        reason = f"what {entry.origin.where} says of ${spelling}$ was only partly read"
        scope.doubt(Ground.PARTLY_READ, reason, name)
    elif entry is None or Property.ARBITRARY not in entry.properties:
        ground = Ground.USE_ALONE if iterated else Ground.ESTIMATE
        scope.doubt(ground, f"${spelling}$ is taken to be any table", name)


def _is_dropped(script: Node, marks: Marks) -> bool:
    clocked = script == marks.clock or (isinstance(script, Bracket) and marks.clock in script.items)
    plain_parameter = isinstance(script, Name) and script == Name(script.text, script.font)
    return clocked or script in marks.members or (script == marks.parameter and plain_parameter)


def _has_two_parameters(scope: Scope) -> bool:
    """Whether Q_θ and Q_φ, or Q(s, a; θ) and Q(s, a; θ⁻), must be told apart."""
    return len({spelled(name) for name in names_in(*scope.reading.nodes) if is_parameter(name)}) > 1


def _also_unindexed(scope: Scope, name: Name) -> bool:
    others = [n for n in names_in(*scope.reading.nodes) if mainly(n, *notation.TABLES)]
    return (
        bool(scope.within or scope.reading.used)
        or any(n.text == name.text and not n.sub for n in others)
        or any(n.accent != name.accent for n in others)
    )


def objective(scope: Scope, name: Name, call: Bracket | None, *, average: bool = False) -> Value:
    """J(π), J(θ) or J^π: the mean value of the initial state."""
    marks = marks_of(scope, name, starts=True)
    refuse_labels(marks, name)
    given = slots_of(call)
    named = policies.named_in(scope, given)
    if len(given) > 1 or (given and named is None) or marks.clock or marks.members:
        raise Unreadable(f"the arguments of ${spelled(name)}$ are not understood", name)
    owner = _owner(scope, name, marks)
    if (name.accent or name.primes) and owner is None and not average:
        raise Unreadable(f"${spelled(name)}$ is not defined", name)
    model = owner or models.model(scope)
    if marks.start is not None:
        model = replace(model, start=laws.initial(scope, marks.start))
    acting = policies.acting(scope, named or marks.acting())
    kind = "average" if average else scope.choose(conventions.OBJECTIVE, _objectives(scope))
    scope.explain(spelled(bare(name)), conventions.OBJECTIVE.answers[kind])
    if kind != "average":
        scale = {"return": 1, "normalised": 1 - model.discount, "loss": -1}[kind]
        if marks.start is None and not scope.within and (start := laws.sure_start(scope)):
            values = exact(model, Concept.VALUE, acting)
            return at_time(values, setting.origin(scope), start.term) * scale  # type: ignore[operator]
        return model.objective(acting) * scale  # type: ignore[operator]
    if model.last is not None:
        return model.objective(acting) / (model.last - model.first + 1)
    if setting.setting(scope) == conventions.EPISODIC:
        raise Unreadable("an episode that ends has no average reward", name)
    return _gain(model, acting)


def _objectives(scope: Scope) -> list[str]:
    if setting.setting(scope) == conventions.AVERAGE:
        return ["average"]
    options = ["return"]
    # A lost 1 − γ is a common slip, so only a formula that defines J can bring the factor in.
    names = names_in(*scope.reading.nodes)
    scales = any(name.text == scope.glossary.discount for name in names)
    visits = any(written_as(name, Concept.LAW) and name.sup for name in names)
    defines = head_of(scope.reading.nodes[0]) is not None and scales and not visits
    known = scope.glossary.answer(conventions.OBJECTIVE) == "normalised"
    if setting.setting(scope) == conventions.DISCOUNTED and (defines or known):
        options.append("normalised")
    return options + ["average"] * (scope.glossary.raised(Property.AVERAGED) is not None)


def operator(scope: Scope, name: Name) -> Mapping:
    marks = marks_of(scope, name)
    refuse_labels(marks, name)
    timed = marks.clock is not None and setting.is_finite(scope)
    if (marks.clock is not None and not timed) or marks.members or name.primes:
        raise Unreadable(f"the scripts of ${spelled(name)}$ are not understood", name)
    optimal = marks.optimal
    if marks.acting() is None:
        options = ("the optimality operator", "the policy's Bellman operator")
        marked = any(
            n.text == name.text
            and policies.named_in(scope, n.sub + n.sup)
            not in (None, replace(letters.PI, sup=(letters.OPTIMAL,)))
            for n in names_in(*scope.reading.nodes)
        )
        said = marked or Property.OPTIMAL in scope.glossary.properties(name)
        question = f"${spelled(name)}$ is"
        optimal = said or scope.choose(question, options, once=True) == options[0]
    owner = _owner(scope, name, marks)
    if name.accent and owner is None:
        scope.guess(spelled(name), "the exact Bellman operator")
    scope.explain(spelled(name), f"a Bellman {'optimality ' * optimal}operator")
    model = owner or models.model(scope)
    model = models.optimising(scope, model) if optimal else model
    acting = None if optimal else policies.acting(scope, marks.acting())
    if acting is not None and INTEGER in acting.sorts:
        _, s, a = build.indices_of(acting)
        time = (marks.policy and policies.time_of(scope, marks.policy)) or setting.present(scope)
        acting = build.define(acting.name, (s, a), acting(time, s, a))

    def apply(operand: Tensor) -> Tensor:
        if sorts_of(operand.rows) not in ((STATE,), (STATE, ACTION)) or operand.columns:
            raise Unreadable(f"${spelled(name)}$ is applied to something that is no value", name)
        if INTEGER in model.transition.sorts + model.reward.sorts:
            raise Unreadable("operators that vary with time are not read", name)
        made = model.backup(operand.table("v" if len(operand.axes) == 1 else "q"), acting)
        return replace(operand, entry=made(*operand.axes))

    return Mapping(apply)
