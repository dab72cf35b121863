"""Which policy a name or a script stands for."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from bellcheck import notation
from bellcheck.glossary import Definition, Entry
from bellcheck.glossary.heads import is_parameter
from bellcheck.glossary.survey import model_tag
from bellcheck.language import build, mdp
from bellcheck.language.terms import ACTION, INTEGER, STATE, Symbol, Table, Term, Var
from bellcheck.language.traversal import free_vars
from bellcheck.latex.syntax import Bracket, Name, Node, Numeral, Ratio, Sum
from bellcheck.latex.trees import (
    bare,
    factors_of,
    is_word,
    letters_in,
    names_in,
    operators_in,
    parts,
    per_node,
    scripts_of,
    spelled,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.meaning import indices, models, setting, softmax
from bellcheck.meaning.problems import Ground, Misfit, Unreadable
from bellcheck.meaning.reading import Need
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Maximisers, Tensor, number
from bellcheck.notation import Concept, Property, letters, mainly, written_as
from bellcheck.notation.letters import PI, STAR

GREEDY = "greedy for the values of"
_GREEDY = {Property.GREEDY, Property.EPSILON_GREEDY}


def is_policy(scope: Scope, node: Node) -> bool:
    if not isinstance(node, Name):
        return False
    if scope.glossary.means(node, Concept.POLICY):
        return True
    has_one = any(isinstance(key, tuple) and key[0] == "policy" for key in scope.bound)
    return has_one and ("policy", key_of(scope, node)) in scope.bound


def may_be_policy(scope: Scope, node: Node) -> bool:
    if is_policy(scope, node):
        return True
    second = written_as(node, Concept.POLICY) and node.text != scope.glossary.discount
    return second and isinstance(node, Name) and scope.glossary.introduced_as(node) is None


def of_parameter(parameter: Node) -> Name:
    """The policy that a parameter vector stands for: θ' for π_θ'."""
    return replace(PI, sub=(replace(parameter, font=""),) if isinstance(parameter, Name) else ())


@per_node
def _without_theta(name: Name) -> Name:
    """The name without a θ that only says that it has parameters, or the ∞ of d^∞."""

    def kept(scripts: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(
            s
            for s in scripts
            if spelled(s) != spelled(letters.THETA) and not letters.INFINITY.has(s)
        )

    sub, sup = kept(name.sub), kept(name.sup)
    if not sub and len(sup) == 1 and letters.POLICY_PARAMETER.has(sup[0]):
        sub, sup = sup, ()  # π^{θ'} is π_{θ'}.
    if any(map(STAR.has, sub + sup)):
        sub, sup = tuple(s for s in sub if not STAR.has(s)), (letters.OPTIMAL,)
    return replace(name, sub=sub, sup=sup, font="")


def _plain(scope: Scope, name: Name) -> Name:
    """π_θ is π, unless the text has made π another policy."""
    if name == PI and not scope.within and (own := _only_called(scope)) is not None:
        name = own
    if name.sub and [spelled(each) for each in name.sub] == [spelled(own_parameter(scope))]:
        name = replace(name, sub=(letters.THETA,))
    plain = _without_theta(name)
    if plain.text != PI.text or not (name.sub or name.sup):
        return plain
    if plain == PI and name.sub == (letters.THETA,) and (own := _only_policy(scope)) is not None:
        return _without_theta(own)
    if plain == PI and name.sub + name.sup:
        compared = any(map(_compares_with_theta, scope.reading.nodes))
        if compared or Property.BEHAVIOUR in scope.glossary.properties(PI):
            return of_parameter(letters.THETA)
    return plain


@per_node
def _compares_with_theta(member: Node) -> bool:
    """Whether it has the ratio or the difference of π_θ and π, which are then two policies."""
    for node in walk(member):
        if isinstance(node, Ratio | Sum):
            heads = {each[0] for each in map(factors_of, parts(node)) if len(each) <= 2}
            if {PI, of_parameter(letters.THETA)} <= heads:
                return True
    return False


def own_parameter(scope: Scope) -> Name:
    """θ, unless the document gives its policies one other letter."""
    written = scope.glossary.survey.policy_parameters
    return Name(min(written)) if len(written) == 1 else letters.THETA


def _only_called(scope: Scope) -> Name | None:
    """Under a gradient, the π of Q^π is the one π_{θ_t} that the formula calls."""
    nodes, glossary = scope.reading.nodes, scope.glossary
    if not any(operators_in(node, "grad") for node in nodes) or glossary.properties(PI):
        return None
    own = {called(n, call) for n, call in uses_in(*nodes) if call and n.text == PI.text}
    variables = {each for node in nodes for o in operators_in(node, "grad") for each in o.sub}
    return own.pop() if len(own) == 1 and variables <= set(next(iter(own)).sub) else None


def _only_policy(scope: Scope) -> Name | None:
    """μ_θ, in a formula that has no π."""
    if letters_in(*scope.reading.nodes) & notation.main_letters(Concept.POLICY):
        return None
    uses = uses_in(*scope.reading.nodes)
    own = (n for n, call in uses if call and n.sub == (letters.THETA,))
    return next((name for name in own if may_be_policy(scope, name)), None)


def key_of(scope: Scope, name: Name) -> str:
    return spelled(_plain(scope, name))


def _step_of(scope: Scope, name: Name) -> Node | None:
    """The subscript of π_t where it is a time step, and not the number of an iterate."""
    sub = _plain(scope, name).sub
    if len(sub) == 1 and indices.is_integer(scope, sub[0]):
        counters = names_in(sub[0])
        named = not counters and scope.glossary.entry(name) is not None
        if not named and not any(map(letters.SAMPLES.has, counters)) and setting.is_finite(scope):
            return sub[0]
    return None


def time_of(scope: Scope, name: Name) -> Term | None:
    step = _step_of(scope, name)
    if step is None:
        return None
    time = setting.step_of(scope, indices.integer(scope, step))
    scope.reading.clocks[time] = None
    return time


def _whole(scope: Scope, name: Name) -> Name:
    name = _plain(scope, name)
    return name if _step_of(scope, name) is None else replace(name, sub=())


def policy(scope: Scope, name: Name, *, sure: bool = False) -> Table:
    """The policy's table. `sure`: it is used as a map from states to actions."""
    whole = _whole(scope, name)
    key, reading = spelled(whole), scope.reading
    found: Table | None = scope.bound.get(("policy", key))
    if found is not None:
        if sure and isinstance(found, Symbol):
            reading.need((Need.DETERMINISTIC, found.name))
        return found
    if _step_of(scope, name) is not None:
        reading.need((Need.TIMED_POLICY, key))
    entry = _entry(scope, name) or _entry(scope, whole)
    starred = any(map(STAR.has, whole.sup))
    try:
        table = _particular(scope, whole, entry, starred)
    except Unreadable:
        scope.doubt(Ground.GUESS, f"what the text says of ${key}$ was not understood", whole)
        table = None
    if table is not None:
        return table
    optimal = starred or (entry is not None and Property.OPTIMAL in entry.properties)
    elsewhere = (starred and bool(whole.accent)) or (optimal and _is_of_another_model(entry))
    if elsewhere and not models.has_own_parts(scope, model_tag(whole)):
        scope.doubt(Ground.GUESS, f"the text does not say for which MDP ${key}$ is optimal", whole)
    elif optimal:
        tag = model_tag(whole) if models.has_own_parts(scope, model_tag(whole)) else ""
        scope.explain(key, "an optimal deterministic policy, with ties broken in any way")
        return models.optimising(scope, models.model(scope, tag)).optimal_policy()
    return _as_in_improvement(scope, whole, entry) or _arbitrary(scope, whole, entry, sure)


def _is_of_another_model(entry: Entry | None) -> bool:
    if entry is None:
        return False
    first = names_in(entry.complement)[:1] if entry.complement is not None else ()
    return Property.ESTIMATED in entry.properties or any(n.accent or n.primes for n in first)


def _as_in_improvement(scope: Scope, whole: Name, entry: Entry | None) -> Table | None:
    """Where the text speaks of greedy steps, the next policy may be one, and an ε may soften it."""
    glossary, key, names = scope.glossary, spelled(whole), names_in(*scope.reading.nodes)
    said = frozenset() if entry is None else entry.properties | entry.denied
    tied = bool(
        said & {Property.ARBITRARY, Property.BEHAVIOUR} or (entry and entry.denied & _GREEDY)
    )
    tied = tied and not (entry and Property.EPSILON_GREEDY in entry.properties)
    soft = letters.EPSILON.text in letters_in(*scope.reading.nodes) and letters.EPSILON in names
    topics = (
        (Property.EPSILON_GREEDY, Property.NEARLY_GREEDY)
        if soft
        else (Property.GREEDY, Property.IMPROVED)
    )
    if (
        tied
        or scope.within
        or ("defining", key) in scope.bound
        or not glossary.raised(*topics, Property.UNREAD_LANGUAGE)
    ):
        return None
    earlier = next(
        (n for n in names if n.text == whole.text and is_policy(scope, n) and _is_next(whole, n)),
        None,
    )
    # A greedy policy has zeros, where a divergence from it has no value.
    diverges = any(
        letter in "".join(n.text for n in names) for letter in notation.letters_for(Concept.KL)
    )
    if earlier is not None and not setting.is_finite(scope) and not diverges:
        told = f"{'ε-' * soft}{GREEDY} ${spelled(earlier)}$"
        if scope.choose(f"${key}$ is", ("any policy", told)) == told:
            values = replace(letters.ACTION_VALUE, sup=(earlier,))
            return _greedy(scope.binding(("defining", key), True), key, values, soft=soft)
    elif soft and scope.choose(f"${key}$ is", ("any policy", "ε-soft")) == "ε-soft":
        return _softened(scope, key, mdp.policy(rf"\mathrm{{rest}}[{key}]"))
    return None


def _is_next(later: Name, earlier: Name) -> bool:
    """As π' is after π, π_{k+1} after π_k, and π_new after π_old."""
    if later == replace(earlier, primes=earlier.primes + 1):
        return True
    pair = (*scripts_of(earlier), *scripts_of(later))
    if len(pair) != 2 or bare(later) != bare(earlier) or not scripts_of(earlier):
        return False
    aged = [spelled(each) for each in pair] == [spelled(Name(age)) for age in letters.IN_AGE]
    return aged or pair[1] == Sum((pair[0], Numeral("1")), ("+", "+"))


def _entry(scope: Scope, name: Name) -> Entry | None:
    """What is said of π_{k+1} is not said of π_k."""
    found = scope.glossary.entry(name)
    if found is not None and found.properties & _GREEDY and spelled(found.name) != spelled(name):
        return None
    return found


def _particular(scope: Scope, whole: Name, entry: Entry | None, starred: bool) -> Table | None:
    """The policy that a formula or a sentence of the text singles out."""
    key, definition = spelled(whole), _definition(scope, whole)
    if definition is not None and softmax.is_tabular(definition):
        return None
    if (
        entry is not None
        and entry.properties & _GREEDY
        and entry.complement is None
        and not (definition or entry.unread)
    ):
        entry = replace(entry, complement=_only_table(scope, whole))
    greedy = entry is not None and entry.complement is not None and entry.properties & _GREEDY
    if ("defining", key) in scope.bound or not (greedy or definition is not None):
        return None
    if definition in scope.reading.task.work.unreadable and not greedy:
        raise Unreadable(f"the definition of ${key}$ is not understood")
    if not starred and scope.reading.generalise(f"${key}$"):
        return None
    if entry is not None and entry.complement is not None and greedy:
        if (
            definition is None
            or definition.origin.position.sentence < entry.origin.position.sentence
        ):
            scope.explain(key, f"greedy, as said at {entry.origin.where}")
            return _greedy(
                scope.binding(("defining", key), True),
                key,
                entry.complement,
                soft=Property.EPSILON_GREEDY in entry.properties,
            )
    assert definition is not None
    try:
        table = _defined(scope, whole, definition)
    except Unreadable:
        scope.reading.task.work.unreadable.add(definition)
        scope.reading.used.pop(definition, None)
        raise
    scope.explain(key, f"the policy defined at {definition.where}")
    return table


def _only_table(scope: Scope, greedy: Name) -> Name | None:
    """What a policy that is just called greedy is greedy for, if the formula has one candidate."""
    if own := next((n for n in greedy.sub if mainly(n, *notation.TABLES)), None):
        return own  # π_Q
    tables = (
        n for n in names_in(*scope.reading.nodes) if scope.glossary.means(n, *notation.TABLES)
    )
    others = list(dict.fromkeys(n for n in tables if greedy not in n.sub + n.sup))
    if scope.reading.task.is_bound and any(STAR.has(n) for n in names_in(*others)):
        return None  # A bound on its loss would be idle.
    by_pairs = [each for each in others if mainly(each, Concept.ACTION_VALUE)]
    return (by_pairs or others)[0] if len(by_pairs or others) == 1 else None


def _arbitrary(scope: Scope, whole: Name, entry: Entry | None, sure: bool) -> Table:
    reading, key = scope.reading, spelled(whole)
    properties = frozenset() if entry is None else entry.properties
    if sure:
        reading.need((Need.DETERMINISTIC, key))
    sure = bool(reading.facts.get((Need.DETERMINISTIC, key)))
    if not sure and Property.DETERMINISTIC in properties:
        sure = not reading.generalise(f"the choices of ${key}$")
    if entry is not None and (entry.unread or properties & _GREEDY) and not reading.general:
        reason = f"what {entry.origin.where} says of ${key}$ was only partly read"
        scope.doubt(Ground.PARTLY_READ, reason, whole)
    if _has_a_rate(scope, whole):
        scope.doubt(Ground.USE_ALONE, f"the iterate ${key}$ is taken to be any policy", whole)
    timed = bool(reading.facts.get((Need.TIMED_POLICY, key)))
    kind = ("time-varying " if timed else "stationary ") + ("deterministic " if sure else "")
    scope.explain(key, f"any {kind}policy")
    reading.policies[key] = whole
    if sure:
        takes = (INTEGER,) * timed + (STATE,)
        return mdp.deterministic(Symbol(key, takes, result=ACTION, role="policy"))
    return mdp.policy(key, timed=timed)


def _has_a_rate(scope: Scope, whole: Name) -> bool:
    """Whether the policy's number also stands as a number, as T does in a bound of 1 / T."""
    nodes = scope.reading.nodes
    counters = [n for n in names_in(*scripts_of(whole)) if mainly(n, *notation.INTEGERS)]
    if not counters:
        return False
    scripts = {id(n) for node in walk(*nodes) for n in names_in(*scripts_of(node))}
    numbers = {name.text for name in names_in(*nodes) if id(name) not in scripts}
    return any(each.text in numbers for each in counters)


def _definition(scope: Scope, whole: Name) -> Definition | None:
    own = (each for each in scope.glossary.defining(whole) if each not in scope.within)
    fitting = (each for each in own if _weights(_whole(scope, each.head.name), whole) is not None)
    return next(fitting, None)


def _weights(defined: Name, used: Name) -> list[tuple[Name, Node]] | None:
    """π_{α*} is the mixture π_α at α = α*."""
    pairs = list(zip(scripts_of(defined), scripts_of(used), strict=False))
    if bare(defined) != bare(used) or len(scripts_of(defined)) != len(scripts_of(used)):
        return None
    changed = [(slot, use) for slot, use in pairs if slot != use]
    constants = [(slot, use) for slot, use in changed if letters.CONSTANTS.has(slot)]
    fits = [(slot, use) for slot, use in constants if isinstance(use, Name) and bare(use) == slot]
    return [*fits] if len(fits) == len(changed) else None


def _defined(scope: Scope, whole: Name, definition: Definition) -> Table:
    head, body, key = definition.head, definition.body, spelled(whole)
    if body is None:
        raise Unreadable(f"the definition of ${key}$ is not understood")
    inner = scope.entering(definition).but(bound={}, random=False)
    for slot, use in _weights(_whole(scope, head.name), whole) or ():
        weight = scope.number(use)
        inner = inner.binding(("scalar", spelled(slot)), weight)
        scope.reading.given[weight >= 0] = scope.reading.given[weight <= 1] = None
    params: list[Var] = []
    step = _step_of(scope, head.name)
    if isinstance(step, Name):
        inner, t = indices.bind(inner, step, INTEGER)
        inner, params = inner.but(now=t), [t]
    names = [] if head.call is None else state_and_action(inner, head.call)
    for name, sort in zip(names or [letters.STATE], (STATE, ACTION), strict=False):
        if not isinstance(name, Name):
            raise Unreadable(f"the definition of ${key}$ is not understood")
        indices.learn_sort(inner, name, sort)
        inner, var = indices.bind(inner, name, sort)
        params.append(var)
    value = inner.read(body)
    if isinstance(value, Term) and any(v.over.finite and v not in params for v in free_vars(value)):
        raise Unreadable(f"the definition of ${key}$ leaves an index free")
    if len(names) == 2:
        weight = number(value)
        total = build.sum_over(params[-1], weight) if definition.up_to_scale else 1
        return build.define(key, params, weight / total)
    if isinstance(value, Maximisers):
        value = build.argmax(value.var, value.score, rf"\mathrm{{tie}}[{key}]")
    if not isinstance(value, Term) or value.sort is not ACTION:
        raise Unreadable(f"the definition of ${key}$ is not understood")
    return mdp.deterministic(build.define(key, params, value))


def _greedy(scope: Scope, key: str, complement: Node, *, soft: bool) -> Table:
    name = complement if isinstance(complement, Name) else names_in(complement)[0]
    called = scope.glossary.means(name, *notation.TABLES)
    values = scope.but(random=False, is_operand=True).read(name if called else complement)
    if not isinstance(values, Tensor) or values.axes[0].over is not STATE:
        raise Unreadable(f"what ${key}$ is greedy for is not understood")
    if setting.is_finite(scope):
        raise Unreadable("a policy that is called greedy is read without a horizon only")
    model = models.optimising(scope, models.model(scope))
    best = model.greedy(key, values.table(rf"\mathrm{{value}}[{key}]"))
    return _softened(scope, key, best) if soft else best


def _softened(scope: Scope, key: str, rest: Table) -> Table:
    chance = build.scalar(spelled(letters.EPSILON), build.UNIT)
    scope.reading.exploration = chance
    s, a = build.indices_of(rest)
    return build.define(key, (s, a), (1 - chance) * rest(s, a) + chance / build.size(ACTION))


def state_and_action(scope: Scope, call: Bracket) -> list[Node]:
    """The arguments of π(a | s), π(s, a) or π(s), state first and without parameters."""
    listed = [node for node in (*call.given, *call.params, *call.items) if not is_parameter(node)]
    if len(listed) == 2 and indices.guess_sort(scope, listed[0]) is ACTION:
        if call.given and indices.guess_sort(scope, listed[1]) is STATE:
            raise Misfit("a policy gives the chance of an action in a state, not the reverse", call)
        listed.reverse()
    return listed


def called(name: Name, call: Bracket | None) -> Name:
    """The policy's name with the parameters of π(a | s, θ') moved into its subscript."""
    extra = () if call is None else (*call.items, *call.given, *call.params)
    parameters = [node for node in extra if is_parameter(node)]
    if parameters and not name.sub and letters.POLICY_PARAMETER.has(parameters[0]):
        return replace(name, sub=of_parameter(parameters[0]).sub)
    return name


def is_its_parameter(scope: Scope, node: Node) -> bool:
    own = (
        is_parameter(node) and getattr(node, "text", "") in scope.glossary.survey.policy_parameters
    )
    return own or letters.POLICY_PARAMETER.has(node)


def named_in(scope: Scope, scripts: Iterable[Node]) -> Name | None:
    """The policy that scripts or conditions name, directly or by its parameters."""
    listed = [*map(unwrapped, scripts)]
    sure = any(is_policy(scope, each) for each in listed)
    for script in listed:
        if isinstance(script, Name) and may_be_policy(scope, script):
            if sure and letters.START_LAWS.has(script) and not is_policy(scope, script):
                continue  # E^π_μ starts from μ.
            return script
        if is_its_parameter(scope, script):
            return of_parameter(script)
        if STAR.has(script):
            return replace(PI, sup=(script,))
    return None


def acting(scope: Scope, name: Name | None = None) -> Table:
    """The policy that drives a trajectory: the one named, else one that the formula speaks of."""
    if name is not None:
        return policy(scope, name)
    if scope.acting is not None:
        return scope.acting
    candidates = _mentioned(scope)
    if len(candidates) == 1:
        return policy(scope, next(iter(candidates.values())))
    return policy(scope, candidates[scope.choose("an unnamed policy is", list(candidates))])


def behaviour(scope: Scope) -> Name:
    """The policy that importance ratios divide by."""
    for entries in scope.glossary.entries.values():
        for entry in entries[::-1]:
            if Property.BEHAVIOUR in entry.properties and entry.name != PI:
                return entry.name
    others = (n for n in names_in(*scope.reading.nodes) if not mainly(n, Concept.POLICY))
    return next((n for n in others if may_be_policy(scope, n) and not n.sub), letters.BEHAVIOUR)


def _mentioned(scope: Scope) -> dict[str, Name]:
    nodes = scope.reading.nodes
    if scope.within:
        head = scope.within[-1].head
        nodes = (head.name, *([head.call] if head.call else []))
    found: list[Name] = []
    for name in names_in(*nodes):
        if is_policy(scope, name):
            found.append(name)
        elif mainly(name, *notation.TABLES, Concept.ADVANTAGE) and not is_word(name):
            marked = named_in(scope, name.sub + name.sup)
            found += [] if marked is None else [marked]
        elif letters.POLICY_PARAMETER.has(name) and not found:
            found.append(of_parameter(name))
        elif mainly(name, Concept.RATIO) and name.sub and not name.sup:
            found += [PI, behaviour(scope)]
    chosen = (name for name, call in uses_in(*nodes) if call is not None and call.given)
    found += [name for name in chosen if may_be_policy(scope, name)]
    if all(any(map(STAR.has, name.sup + name.sub)) for name in found):
        found.insert(0, PI)
    return {f"${spelled(_whole(scope, name))}$": _whole(scope, name) for name in found}
