"""What a symbol means: as the document defines it, as its notation has it, or else anything."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bellcheck import notation
from bellcheck.glossary import Authority
from bellcheck.glossary.heads import is_parameter
from bellcheck.language import build
from bellcheck.language.terms import ACTION, INTEGER, ONE, PARAMETER, STATE, Interval, Sort, Term
from bellcheck.latex.syntax import Bracket, Name, Node, Numeral
from bellcheck.latex.trees import (
    factors_of,
    is_word,
    names_in,
    operators_in,
    slots_of,
    spelled,
    uses_in,
    walk,
)
from bellcheck.meaning import (
    definitions,
    forms,
    indices,
    information,
    laws,
    models,
    outcomes,
    policies,
    probability,
    rewards,
    value_functions,
)
from bellcheck.meaning.problems import Ground, Unreadable
from bellcheck.meaning.reading import Need
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Identity, Tensor, Value, vector
from bellcheck.notation import Concept, Property, Row, Use, letters, mainly

Meaning = Callable[[Scope, Name, Bracket | None], Value]

_TERMS: dict[Concept, Meaning] = {
    Concept.OPERATOR: lambda scope, name, _: value_functions.operator(scope, name),
    Concept.OBJECTIVE: value_functions.objective,
    Concept.AVERAGE_REWARD: partial(value_functions.objective, average=True),
    **{
        kind: partial(value_functions.value, kind=kind)
        for kind in (*notation.TABLES, Concept.ADVANTAGE)
    },
    Concept.POLICY: probability.policy_at_work,
    Concept.TRANSITION: probability.probability,
    Concept.REWARD: rewards.reward,
    Concept.COST: partial(rewards.reward, cost=True),
    Concept.RETURN: rewards.whole_return,
    **dict.fromkeys(notation.LAWS, laws.law),
    Concept.ENTROPY: information.entropy,
    Concept.ONES: lambda scope, *_: Tensor((scope.reading.axis(STATE),), (), ONE),
    Concept.IDENTITY: lambda *_: Identity(),
}


def use_of(scope: Scope, name: Name, call: Bracket | None) -> Use:
    slots = slots_of(call)
    asked = () if call is None else [n for n in call.items if not is_parameter(n)]
    given = () if call is None else [n for n in call.given if not is_parameter(n)]
    of_policy = len(slots) == 1 and policies.named_in(scope, slots) is not None
    if mainly(name, Concept.REWARD):
        of_policy = of_policy and policies.is_policy(scope, slots[0])
    return Use(
        name,
        called=call is not None,
        asked=tuple(indices.guess_sort(scope, node) for node in asked),
        given=tuple(indices.guess_sort(scope, node) for node in given),
        of_policy=of_policy,
        of_trajectory=bool(slots) and mainly(factors_of(slots[0])[0], Concept.TRAJECTORY),
        of_laws=bool(slots) and policies.may_be_policy(scope, factors_of(slots[0])[0]),
        marked=any(
            policies.is_policy(scope, s) or letters.STAR.has(s) for s in name.sub + name.sup
        ),
        timed=len(name.sub) == 1 and indices.is_integer(scope, name.sub[0]),
        acts=scope.operand_follows,
        vector=call is None and (scope.is_operand or scope.reading.vectors),
        random=scope.random,
        sampled=scope.sampling,
        chooses=scope.wants_action,
        costs=models.pays_costs(scope),
    )


def row_of(scope: Scope, name: Name, call: Bracket | None) -> Row | None:
    """The notation that the symbol has here, if it has a term."""
    if ("policy", policies.key_of(scope, name)) in scope.bound:
        return notation.rows_of(Concept.POLICY)[0]
    place = (
        scope.operand_follows,
        scope.is_operand,
        scope.random,
        scope.sampling,
        scope.wants_action,
    )
    key = (name, call, scope.within, scope.reading.vectors, place)
    if key not in scope.reading.rows:
        scope.reading.rows[key] = _row(scope, name, call)
    found: Row | None = scope.reading.rows[key]
    return found


def _row(scope: Scope, name: Name, call: Bracket | None) -> Row | None:
    use = use_of(scope, name, call)
    row = scope.glossary.row(use)
    if row is not None and row.forms and not forms.fitting(scope, row, name, call):
        others = (each for each in notation.rows_for(name.text) if each.fits(use))
        row = next((r for r in others if not r.forms or forms.fitting(scope, r, name, call)), None)
    if row is not None and (row.forms or row.concept in _TERMS):
        return row
    if scope.glossary.introduced_as(name) is None and not is_word(name):
        if use.given == (STATE, ACTION) and use.asked in ((STATE,), (None,)) and not name.sub:
            scope.explain(spelled(name), "the transition probability")
            return notation.rows_of(Concept.TRANSITION)[0]
        if use.sampled and use.asked == (STATE,) and not use.given:
            return notation.rows_of(Concept.LAW)[0]
    return None


def is_operator(scope: Scope, name: Name) -> bool:
    """Whether the name is a Bellman operator, and something follows for it to act on."""
    if not scope.operand_follows:
        return False
    row = scope.glossary.row(Use(name, acts=True))
    return row is not None and row.concept is Concept.OPERATOR


def symbol(scope: Scope, name: Name, call: Bracket | None) -> tuple[Value, bool]:
    """The symbol's value, and whether it took in the call."""
    if outcomes.concerns(scope, name, call):
        return outcomes.value(scope, name, call), True
    row = row_of(scope, name, call)
    found = _definition(scope, name, call, row)
    if found is not None:
        definition, pairs = found
        took = definition.head.operand is None and definition.head.call is not None
        took = took or all(map(is_parameter, slots_of(call)))
        return definitions.use(scope, definition, pairs), took
    if row is None:
        return _unknown(scope, name, call), True
    entry = scope.glossary.entry(name)
    if entry is not None and entry.unread and entry.origin.authority is not Authority.SENTENCE:
        scope.doubt(Ground.REDEFINED, f"${spelled(name)}$ {entry.unread}", name)
    if entry is not None and Property.ALTERED in entry.properties:
        reason = f"what {entry.origin.where} says that ${spelled(name)}$ is was not understood"
        scope.doubt(Ground.ALTERED, reason, name)
    return (
        forms.standard(scope, row, name, call)
        if row.forms
        else _TERMS[row.concept](scope, name, call)
    ), True


def _definition(
    scope: Scope, name: Name, call: Bracket | None, row: Row | None
) -> definitions.Match | None:
    """The document's own definition, which comes before any standard meaning."""
    tabular = row is not None and row.concept in notation.TABLES
    if (row is not None and row.concept is Concept.POLICY) or (tabular and scope.reading.offset):
        return None
    for definition, pairs in definitions.matching(scope, name, call, lenient=row is None):
        head = definition.head
        if row is not None and call is not None and outcomes.named_by(definition.body):
            continue
        if row is not None and not (definition.understood and definitions.binds(scope, pairs)):
            reason = f"${spelled(head.name)}$ ({definition.where}), whose definition was not read"
            scope.doubt(Ground.PASSED_OVER, f"it takes the usual meaning of {reason}", name)
            continue
        # r(s, a) is the mean reward, whatever the document has said of a sample r.
        if row is not None and head.operand is None and head.call is None and call is not None:
            if not tabular:
                continue
        free = row is None and call is None and not name.sub and definition.head.call is None
        free = (free and notation.written_as(name, *notation.SCALARS)) or (
            tabular and not value_functions.is_exact(scope, name)
        )
        if free and definition not in scope.within:
            if scope.reading.generalise(f"${spelled(head.name)}$"):
                return None
        return definition, pairs
    return None


def scalar(scope: Scope, name: Name) -> Term:
    spelling, glossary = spelled(name), scope.glossary
    found: Term | None = scope.bound.get(("scalar", spelling))
    if found is not None:
        return found
    row = glossary.row(Use(name))
    if row is not None and row.concept is Concept.DISCOUNT and not (name.primes or name.accent):
        scope.explain(spelling, "the discount")
        return models.discount_in_use(scope)
    if name.text.isupper() and not glossary.means(name, *notation.SCALARS):
        bodies = (each.body for each in scope.within if each.body is not None)
        if any(map(_is_transposed, walk(*scope.reading.nodes, *bodies))):
            raise Unreadable(f"${spelling}$ is not defined, and may be a matrix", name)
    if name == letters.EPSILON and scope.reading.exploration is not None:
        return scope.reading.exploration
    if name == letters.EPSILON and glossary.raised(Property.EPSILON_GREEDY, Property.NEARLY_GREEDY):
        if any(policies.is_policy(scope, each) for each in names_in(*scope.reading.nodes)):
            _account_for(scope, name, spelling)
            return build.scalar(spelling, build.UNIT)
    within = glossary.range_of(spelling) or (build.ANY if row is None else row.within)
    scope.explain(spelling, f"any number{in_words(within)}")
    if row is None or row.concept is not Concept.TRACE_DECAY:
        _account_for(scope, name, spelling)
    return build.scalar(spelling, within)


def _is_transposed(node: Node) -> bool:
    top = node.sup[-1:] if isinstance(node, Name | Bracket) else ()
    return any(map(letters.TRANSPOSE.has, top)) and not letters.CONSTANTS.has(node)


def _account_for(scope: Scope, name: Name, spelling: str) -> None:
    """A symbol that can be anything is accounted for only if the text says that it can."""
    entry = scope.glossary.entry(name)
    if entry is not None and entry.unread:
        reason = f"what {entry.origin.where} says of ${spelling}$ was only partly read"
        scope.doubt(Ground.PARTLY_READ, reason, name)
    elif entry is None or Property.ARBITRARY not in entry.properties:
        ground = _ground(scope, name, spelling)
        if ground is not None:
            scope.doubt(ground, f"the text does not say that ${spelling}$ is arbitrary", name)


def _ground(scope: Scope, name: Name, spelling: str) -> Ground | None:
    """A hypothesis says all that there is to say of a constant, and a range may say a part."""
    glossary = scope.glossary
    bounds = (h.chain for h in glossary.hypotheses if h.stated and h.chain.links[0].sign != "=")
    supposed = (member for chain in bounds for member in chain.members)
    constant = glossary.means(name, *notation.SCALARS)
    if spelling in scope.reading.estimates or (constant and name in names_in(*supposed)):
        return None
    defined = (d for each in names_in(*scope.reading.nodes) for d in glossary.defining(each)[:1])
    bodies = [*(d.body for d in (*defined, *scope.within) if d.body is not None)]
    if constant and glossary.range_of(spelling) is not None and name in names_in(*bodies):
        return None  # It is the parameter of what the formula is about, and has its range.
    ranged = any(glossary.is_near(each.origin) for each in glossary.ranges.get(spelling, ()))
    explores = name == letters.EPSILON and glossary.raised_nearby(Property.EPSILON_GREEDY)
    return Ground.PARTLY_READ if ranged or explores else Ground.USE_ALONE


def in_words(within: Interval) -> str:
    if within.low is None and within.high is None:
        return ""
    low = "(-∞" if within.low is None else "[("[within.open_low] + str(within.low)
    high = "∞)" if within.high is None else str(within.high) + "])"[within.open_high]
    return f" in {low}, {high}"


def _unknown(scope: Scope, name: Name, call: Bracket | None) -> Value:
    """By its use alone, f(s, a) is some real function of a state and an action."""
    spelling, reading = spelled(name), scope.reading
    said = Property.ARBITRARY in scope.glossary.properties(name)
    if not said and (is_word(name) or name.font in ("cal", "bb") or not name.text.isalpha()):
        raise Unreadable(f"${spelling}$ is not defined", name)
    vectors = scope.is_operand or reading.vectors
    if is_parameter(name) and call is None and not (letters.PLAIN_VECTORS.has(name) and vectors):
        if scope.random and name.sub:
            raise Unreadable(f"${spelling}$ is not defined, and may be random", name)
        axis = reading.axis(PARAMETER)
        scope.explain(spelling, "any vector of parameters")
        if not any(operators_in(node, "grad") for node in reading.nodes):
            _account_for(scope, name, spelling)
        return Tensor((axis,), (), build.table(spelling, PARAMETER)(axis))
    scripts = [s for s in name.sub if _is_argument(scope, s)]
    nodes = [*scripts, *slots_of(call)]
    label = spelled(replace(name, sub=tuple(s for s in name.sub if s not in scripts)))
    if call is None and vectors and not any(map(partial(indices.guess_sort, scope), scripts)):
        function = scope.glossary.introduced_as(name) is Concept.FUNCTION
        if letters.VECTORS.has(name) or function or (label, 0) in reading.argument_sorts:
            own = (slots_of(c) for n, c in uses_in(*reading.nodes) if n.text == name.text)
            of_pairs = any(len(slots) == 2 for slots in own)
            return value_functions.value(scope, name, None, notation.TABLES[of_pairs])
    if letters.VECTORS.has(name) and [type(s) for s in name.sub] == [Numeral]:
        if vectors or any(mainly(each, Concept.OPERATOR) for each in names_in(*reading.nodes)):
            kind = notation.TABLES[len(slots_of(call)) == 2]
            return value_functions.value(scope, name, call, kind)
    if call is None and name.font == "bold" and name.text.isupper() and not said:
        raise Unreadable(f"${spelling}$ is not defined, and may be a matrix", name)
    constant = name.text.islower() or scope.glossary.means(name, *notation.SCALARS)
    if call is None and scope.random and (scripts or not constant):
        raise Unreadable(f"${spelling}$ is not defined, and may be random", name)
    return _function(scope, name, label, nodes) if nodes else scalar(scope, name)


def _function(scope: Scope, name: Name, label: str, nodes: list[Node]) -> Value:
    reading = scope.reading
    parameters = [node for node in (*name.sub, *nodes) if is_parameter(node)]
    nodes = [node for node in nodes if not is_parameter(node)]
    if not nodes:
        raise Unreadable(f"${label}$ is not defined", name)
    sorts = [_sort_for(scope, label, position, node) for position, node in enumerate(nodes)]
    terms, axes = [], []
    for node, sort in zip(nodes, sorts, strict=True):
        if sort is INTEGER:
            terms.append(indices.integer(scope, node))
        else:
            found, more = indices.arguments(scope, [node], [sort])
            terms.append(found[0].term)
            axes += more
    features = scope.glossary.introduced_as(name) is Concept.FEATURES and not name.sub
    if features or reading.facts.get((Need.FEATURES, label)):
        axes.append(reading.axis(PARAMETER))
        terms, sorts = [*terms, axes[-1]], [*sorts, PARAMETER]
    elif scope.meets_parameters:
        reading.need((Need.FEATURES, label))
    rate = mainly(name, Concept.STEP_SIZE, Concept.TRACE_DECAY)
    within = scope.glossary.range_of(label) or (build.UNIT if rate else build.ANY)
    if reading.offset is not None and not rate:
        within = build.POSITIVE  # A count of visits, or a weight.
    if parameters and spelled(parameters[0]) not in label:
        label += f"^{{{spelled(parameters[0])}}}"
    table = build.table(label, *sorts, within=within)
    for parameter in parameters:
        reading.moving.setdefault(spelled(parameter), {})[table] = None
    scope.explain(label, "any function")
    if PARAMETER not in sorts:
        _account_for(scope, name, label)
    return vector(axes, table(*terms))


def _is_argument(scope: Scope, script: Node) -> bool:
    if isinstance(script, Name) and indices.sort_of(scope, script) is not None:
        return True
    return indices.is_integer(scope, script) and not isinstance(script, Numeral)


def _sort_for(scope: Scope, label: str, position: int, node: Node) -> Sort:
    """The sort of an unknown function's argument, which is the same at each of its uses."""
    seen = scope.reading.argument_sorts
    sort = indices.guess_sort(scope, node)
    if sort in (None, indices.ELEMENT) and (label, position) in seen:
        sort = seen[label, position]
    if sort is None and indices.is_integer(scope, node):
        sort = INTEGER
    if sort is None and (not isinstance(node, Name) or policies.named_in(scope, [node])):
        raise Unreadable(f"${label}$ is not defined", node)
    return seen.setdefault((label, position), sort or indices.ELEMENT)
