"""One factor of a product: a name with its call, a bracket, or an operator with its operand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from bellcheck import notation
from bellcheck.glossary.heads import fit, is_parameter
from bellcheck.language import build
from bellcheck.language.terms import ACTION, PARAMETER, STATE, Sort, Term, Var, as_term, multiply
from bellcheck.language.traversal import free, free_symbols
from bellcheck.latex.syntax import (
    Bracket,
    Cases,
    Dots,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Ratio,
    Relation,
    Sum,
)
from bellcheck.latex.trees import (
    bare,
    bound_names,
    factors_of,
    is_plain_bracket,
    is_word,
    joined,
    mentions,
    names_in,
    operators_in,
    slots_of,
    spelled,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.meaning import (
    definitions,
    folds,
    gradients,
    implied,
    indices,
    information,
    outcomes,
    policies,
    probability,
    reach,
    symbols,
    tensors,
)
from bellcheck.meaning.conditions import condition
from bellcheck.meaning.expectation import expectation
from bellcheck.meaning.problems import OutOfScope, Unreadable
from bellcheck.meaning.reading import Index
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Mapping, Tensor, Value, entrywise, sorts_of
from bellcheck.notation import Concept, Property, conventions, letters, mainly, written_as

# A value, and the factors that are left after it.
Taken: TypeAlias = tuple[Value, Sequence[Node]]

_SIZES: dict[Concept | None, Sort] = {Concept.STATE_COUNT: STATE, Concept.ACTION_COUNT: ACTION}
_VALUES = (*notation.TABLES, Concept.OBJECTIVE)


def atom(scope: Scope, factors: Sequence[Node], *, uncalled: bool = False) -> Taken:
    """`uncalled`: an operator stands before it, so a call belongs to the result: T v (s)."""
    first, rest = factors[0], factors[1:]
    match first:
        case Operator():
            return _operator(scope, first, rest)
        case Name():
            value, rest = _name(scope, first, rest, uncalled)
        case Bracket():
            value = _bracket(scope, first, rest)
        case Mark() | Dots():
            raise Unreadable("this sign has nothing to its left", first)
        case _:
            value = scope.read(first)
    acts = isinstance(value, Mapping) or (isinstance(value, Tensor) and value.is_matrix)
    if acts and rest and not isinstance(rest[0], Mark) and not _is_call(scope, rest[0], value):
        operand, rest = atom(scope.but(is_operand=isinstance(rest[0], Name)), rest, uncalled=True)
        value = tensors.times(value, operand)
    if not uncalled and isinstance(value, Tensor) and rest and _is_call(scope, rest[0], value):
        assert isinstance(rest[0], Bracket)
        value, rest = _indexed(scope, value, rest[0]), rest[1:]
    return value, rest


def _indexed(scope: Scope, tensor: Tensor, call: Bracket) -> Value:
    found, axes = indices.arguments(scope, (*call.given, *call.items), sorts_of(tensor.axes))
    return _scripted(scope, tensors.vector(axes, tensor.at([each.term for each in found])), call)


def _is_call(scope: Scope, node: Node, of: Value | None = None) -> bool:
    """Whether a bracket lists arguments, and is no factor."""
    if not isinstance(node, Bracket) or node.kind not in "([{" or node.silent:
        return False
    if isinstance(of, Mapping) or (isinstance(of, Tensor) and of.axes[0].over is PARAMETER):
        return False
    slots = slots_of(node)
    return len(slots) > 1 or all(_is_argument(scope, slot) for slot in slots)


def _is_argument(scope: Scope, node: Node) -> bool:
    match node:
        case Name():
            is_table = mainly(node, *notation.TABLES) and not written_as(node, Concept.OBJECTIVE)
            return not is_table and (
                not _is_constant(scope, node) or policies.is_policy(scope, node)
            )
        case Numeral() | Relation() | Dots() | Mark():
            return True
        case Bracket():
            return len(node.items) > 1
        case Product((first, Mark(), _)) if mainly(first, Concept.TRAJECTORY):
            return True
        case Product((first, Bracket(given=(_, *_)))) if policies.may_be_policy(scope, first):
            return True
    return indices.guess_sort(scope, node) is ACTION


def _is_constant(scope: Scope, name: Name) -> bool:
    """γ, α or λ: a bracket after it is a factor, and its superscript is a power."""
    introduced = scope.glossary.introduced_as(name)
    if introduced is not None:
        return introduced in notation.SCALARS
    if mainly(name, Concept.SIGMOID):
        calls = (call for each, call in uses_in(*scope.reading.nodes) if each == name and call)
        if any(isinstance(call.items[0], Name) for call in calls):
            return False
    return letters.CONSTANTS.has(name) or name.text == scope.glossary.discount


def _name(scope: Scope, name: Name, rest: Sequence[Node], uncalled: bool) -> Taken:
    following = rest[0] if rest else None
    if (special := _special(scope, name, rest)) is not None:
        return special
    steps = scope.glossary.means(name, Concept.STEP_SIZE) and name.text != scope.glossary.discount
    if scope.reading.offset is not None and steps and name.sub:
        # However it is scheduled, it is some number between 0 and 1.
        called = following is not None and _is_call(scope, following)
        return symbols.scalar(scope, bare(name)), rest[called:]
    table = scope.bound.get(("table", spelled(name)))
    if table is not None:
        return table, rest
    if _is_power(scope, name, following):
        value, rest = _name(
            scope, replace(name, sup=name.sup[:-1]), rest, written_as(name, Concept.TRANSITION)
        )
        return raised(scope, value, name.sup[-1]), rest
    acts = following is not None and _is_operand(scope, following)
    scope = scope.but(operand_follows=acts)
    if not symbols.is_operator(scope, name) and not _is_defined(scope, name):
        if (own := _plain_number(scope, name, following)) is not None:
            return own, rest
    call = None
    if isinstance(following, Bracket) and not uncalled and _takes_call(scope, name, following):
        call = following
    again = call is not None and bool(rest[1:]) and _is_call(scope, rest[1])
    value, took = symbols.symbol(scope.but(is_called=again), name, call)
    _refuse_unread_index(scope, name, value)
    if call is None or not took:
        return value, rest
    return _scripted(scope, value, call), rest[1:]


def _refuse_unread_index(scope: Scope, name: Name, value: Value) -> None:
    """Were the w_s of Σ_s w_s V(s) read as one w, it could be taken out of the sum."""
    entry = value.entry if isinstance(value, Tensor) else value
    for script in name.sub:
        index = scope.bound.get(("index", spelled(script)))
        term = index.term if isinstance(index, Index) else None
        if term is None and is_parameter(name):
            term = scope.bound.get(("integer", spelled(script)))
        if isinstance(term, Var) and isinstance(entry, Term) and term not in free(entry):
            raise Unreadable(f"how ${spelled(name)}$ depends on its index is not known", name)


def _is_defined(scope: Scope, name: Name) -> bool:
    bound = ("integer", spelled(name)) in scope.bound or ("scalar", spelled(name)) in scope.bound
    return not bound and bool(definitions.matching(scope, name, None, lenient=True))


def _takes_call(scope: Scope, name: Name, bracket: Bracket) -> bool:
    if not _is_call(scope, bracket):
        heads = (each.head for each in scope.glossary.defining(name))
        return _is_operand(scope, bracket) and any(map(definitions.takes_a_table, heads))
    slots = slots_of(bracket)
    if symbols.is_operator(scope, name) and len(slots) == 1:
        return False
    timed = name.sub and all(indices.is_integer(scope, script) for script in name.sub)
    sampled = timed and mainly(name, *notation.SAMPLED)
    return not (sampled and isinstance(slots[0], Numeral))


def _plain_number(scope: Scope, name: Name, following: Node | None) -> Term | None:
    """A counter, a constant such as γ, or a state or action itself."""
    called = following is not None and _is_call(scope, following)
    if scope.random and not (called or name.sub or indices.is_bound(scope, name)):
        plain = mainly(name, *notation.INTEGERS) or symbols.row_of(scope, name, None) is None
        if plain and name in implied.averaged_letters(scope.glossary, scope.reading.nodes):
            if not _is_defined(scope, name):
                raise Unreadable(f"${spelled(name)}$ may be random", name)
    sized = _SIZES.get(scope.glossary.introduced_as(name)) or _shares_exploration(scope, name)
    if sized and not (called or name.sub or name.font) and not indices.is_bound(scope, name):
        scope.explain(spelled(name), f"the number of {sized.name}s")
        return build.size(sized)
    if indices.is_integer(scope, name) and not called:
        return indices.integer(scope, name)
    if _is_constant(scope, name) and not name.sub and not name.accent:
        if not (called and policies.may_be_policy(scope, name)):
            return symbols.scalar(scope, name)
    if letters.POLICY_PARAMETER.has(name) and (outcomes.named(scope) or scope.numeric_parameters):
        return symbols.scalar(scope, name)
    sort = indices.sort_of(scope, name)
    if sort in (STATE, ACTION) and not called and _is_never_an_index(scope, name):
        return symbols.scalar(scope, name)
    vectors = scope.reading.vectors and letters.VECTORS.has(name)
    if sort in (STATE, ACTION) and not called and not name.sup and not name.accent and not vectors:
        if not _is_advantage(scope, name):
            return indices.index(scope, name, sort).term
    return None


def _shares_exploration(scope: Scope, name: Name) -> Sort | None:
    """In ε / m, the m of an ε-greedy policy counts its actions."""
    if not mainly(name, Concept.COUNT) or not scope.glossary.raised(
        Property.EPSILON_GREEDY, Property.NEARLY_GREEDY
    ):
        return None
    shares = Ratio(letters.EPSILON, name), Product((letters.EPSILON, Mark("/"), name))
    runs = (joined(factors_of(node)[:3]) for node in walk(*scope.reading.nodes))
    return ACTION if any(run in shares for run in runs) else None


def _is_never_an_index(scope: Scope, name: Name) -> bool:
    """As x is in 1 + x + x², in a formula that has no function at all."""
    nodes = scope.reading.nodes
    alone = all(call is None or letters.CONSTANTS.has(n) for n, call in uses_in(*nodes))
    plain = not (name.sub or scope.random or scope.reading.vectors or scope.wants_action)
    return plain and alone and not any(operators_in(node, "argmax", "argmin") for node in nodes)


def _is_advantage(scope: Scope, name: Name) -> bool:
    """A_π, or A_t where the actions are a_t."""
    if not mainly(name, Concept.ADVANTAGE):
        return False
    timed = scope.random and bool(name.sub) and not scope.wants_action
    return timed or any(policies.is_policy(scope, script) for script in name.sub)


def _is_operand(scope: Scope, node: Node) -> bool:
    """Whether the node is, or starts with, something that a Bellman operator can act on."""
    if isinstance(node, Bracket):
        return (
            node.kind in "([{"
            and len(slots_of(node)) == 1
            and any(_is_operand(scope, name) for name in names_in(node))
        )
    concepts = (*notation.TABLES, Concept.OPERATOR)
    return letters.OPERANDS.has(node) or scope.glossary.means(node, *concepts)


def _is_power(scope: Scope, name: Name, following: Node | None) -> bool:
    """Whether the last superscript is an exponent or a transpose, and no part of the name."""
    if not name.sup:
        return False
    top = name.sup[-1]
    if _is_constant(scope, name) or letters.EULER.has(name):
        return not letters.STAR.has(top)
    if _is_transpose(top) and not (
        mainly(name, Concept.RATIO) and name.sub and not scope.reading.vectors
    ):
        return True
    call = following if isinstance(following, Bracket) and _is_call(scope, following) else None
    if definitions.matching(scope, name, call, lenient=False) or isinstance(top, Bracket):
        return False
    if scope.glossary.means(name, *notation.TABLES, Concept.POLICY, Concept.PARAMETER):
        return False
    if indices.sort_of(scope, name) in (STATE, ACTION) and not _is_never_an_index(scope, name):
        return False
    if mainly(name, Concept.RATIO) and name.sub and names_in(top):
        return False  # ρ_t^k is the product of the ratios from t on.
    return indices.is_integer(scope, top)


def _is_transpose(node: Node) -> bool:
    return letters.TRANSPOSE.has(node) and not node.sub


def raised(scope: Scope, base: Value, exponent: Node) -> Value:
    if _is_transpose(exponent) and (
        isinstance(base, Tensor) or letters.SURE_TRANSPOSE.has(exponent)
    ):
        return tensors.transposed(base)
    if letters.INFINITY.has(exponent):
        raise Unreadable("an infinite power is not read", exponent)
    whole = indices.is_integer(scope, exponent) and not isinstance(exponent, Numeral)
    return tensors.raised(
        base, indices.integer(scope, exponent) if whole else scope.number(exponent)
    )


def _scripted(scope: Scope, value: Value, bracket: Bracket) -> Value:
    if bracket.sub:
        if not isinstance(value, Tensor):
            raise Unreadable("the subscript on this bracket is not understood", bracket)
        nodes = [factor for script in bracket.sub for factor in factors_of(script)]
        value = _indexed(scope, value, Bracket("(", tuple(nodes)))
    if bracket.primes:
        if isinstance(value, Tensor):
            value = tensors.transposed(value)
        else:
            scope.note("a prime on a bracket is passed over")
            scope.guess("'", "a stray prime")
    for exponent in bracket.sup:
        value = raised(scope, value, exponent)
    return value


def _special(scope: Scope, name: Name, rest: Sequence[Node]) -> Taken | None:
    """Names that are really operators or constants: e^x, indicators, KL, two-letter names."""
    following = rest[0] if rest else None
    bracket = following if isinstance(following, Bracket) else None
    if letters.EULER.has(name) and len(name.sup) == 1 and not name.sub:
        return entrywise(scope.read(name.sup[0]), build.exp), rest
    if mainly(name, Concept.INDICATOR):
        tests = name.sub or (bracket.items if bracket is not None else ())
        if tests and all(isinstance(unwrapped(test), Relation) for test in tests):
            flags = [build.indicator(condition(scope, test)) for test in tests]
            return multiply(*flags), rest[0 if name.sub else 1 :]
        if letters.ONES.has(name) and not name.sub:
            return _scripted(scope, _ones(scope), Bracket("(", (), sup=name.sup)), rest
    if letters.EULER.has(name) and name == bare(name) and scope.reading.vectors and not rest:
        if not scope.glossary.defining(name):
            scope.guess(spelled(name), "the vector of ones")
            return _ones(scope), rest
    kind = information.divergence_kind(name)
    if kind is not None and bracket is not None and not name.accent:
        called = bool(rest[1:]) and _is_call(scope, rest[1])
        value = information.divergence(scope.but(is_called=called), kind, name, bracket)
        return _scripted(scope, value, bracket), rest[1:]
    if isinstance(following, Name):
        for definition in scope.glossary.defining(following):
            head = definition.head
            if head.prefix is not None and head.prefix.text == name.text:
                pairs = fit(replace(head, call=None), following, None, lenient=False)
                if pairs is not None:
                    return definitions.use(scope, definition, pairs), rest[1:]
    return None


def _ones(scope: Scope) -> Tensor:
    return Tensor((scope.reading.axis(STATE),), (), as_term(1))


def _bracket(scope: Scope, bracket: Bracket, rest: Sequence[Node]) -> Value:
    if bracket.kind == "⟨" and len(bracket.items) == 2 and not bracket.sub:
        return tensors.inner(*map(scope.but(is_operand=True).read, bracket.items))
    if len(slots_of(bracket)) != 1 or bracket.kind in "⌊⌈⟨" or bracket.closer:
        raise OutOfScope("a tuple, set or interval is no number or vector", bracket)
    (item,) = bracket.items
    if bracket.kind == "|" and (counted := _counted_sort(scope, item)) is not None:
        return _scripted(scope, build.size(counted), bracket)
    if bracket.kind in "([{" and rest and _is_operand(scope, rest[0]):
        # The bracket may hold just an operator, as in (T^π)^2 v.
        if isinstance(item, Name) and symbols.is_operator(scope.but(operand_follows=True), item):
            value, _ = _name(scope, item, [letters.VALUE], True)
            return _scripted(scope, value, bracket)
    if scope.reading.offset is not None and _is_mask(item):
        scope.note("it is checked for a step that does not end the episode")
        return as_term(1)
    value = scope.read(item)
    if bracket.kind == "‖" or (bracket.kind == "|" and bracket.sub):
        return _scripted(scope, _norm(scope, bracket, value), replace(bracket, sub=()))
    if bracket.kind == "|" and isinstance(value, Tensor) and not value.is_matrix:
        if scope.choose("bars around a vector are", ("taken entry by entry", "a norm")) == "a norm":
            return _scripted(scope, _norm(scope, bracket, value), bracket)
    return _scripted(scope, entrywise(value, abs) if bracket.kind == "|" else value, bracket)


def _is_mask(node: Node) -> bool:
    """1 − done, or ¬done."""
    match node:
        case Sum((Numeral("1"), flag), ("+", "-")):
            return letters.DONE.has(flag)
        case Product((sign, flag)):
            return letters.NOT.has(sign) and letters.DONE.has(flag)
    return False


def _counted_sort(scope: Scope, node: Node) -> Sort | None:
    """The sort whose size |S| or |A(s)| is."""
    first, *calls = factors_of(node)
    if not isinstance(first, Name) or first.sub or first.sup or len(calls) > 1:
        return None
    if not all(isinstance(call, Bracket) and len(call.items) == 1 for call in calls):
        return None
    if letters.VECTORS.has(first) and not first.font and scope.reading.vectors:
        return None
    return folds.sort_of_set(scope, first)


def _norm(scope: Scope, bracket: Bracket, value: Value) -> Term:
    if not bracket.sub:
        order = (
            scope.choose(conventions.NORM, ("sup", "2", "1"))
            if isinstance(value, Tensor)
            else "sup"
        )
    elif information.divergence_kind(Name("", sub=bracket.sub)) is Concept.TOTAL_VARIATION:
        return information.total_variation(scope, tensors.norm(value, "1"))
    else:
        order = "".join(getattr(node, "text", "") for node in walk(*bracket.sub))
    return tensors.norm(value, letters.NORM_ORDERS.get(order, order))


def _operator(scope: Scope, operator: Operator, rest: Sequence[Node]) -> Taken:
    if rest and isinstance(rest[0], Mark) and rest[0].sign == "·":
        rest = rest[1:]
    kind = operator.kind
    if kind == "Pr":
        call = (
            rest[0] if rest and isinstance(rest[0], Bracket) and _is_call(scope, rest[0]) else None
        )
        name = letters.as_probability(operator)
        if outcomes.named(scope) and call is not None and is_word(call.items[0]):
            return symbols.symbol(scope, name, call)[0], rest[1:]
        value = probability.probability(scope, name, call)
        return (value, rest) if call is None else (_scripted(scope, value, call), rest[1:])
    if not rest:
        raise Unreadable("this operator has nothing to act on", operator)
    if kind == "E":
        return _expectation(scope, operator, rest)
    if kind in ("log", "exp"):
        if operator.sub or operator.sup:
            raise Unreadable("only the natural logarithm is read", operator)
        value, rest = atom(scope, _ungrouped(rest))
        return entrywise(value, build.log if kind == "log" else build.exp), rest
    if kind == "grad":
        return _gradient(scope, operator, rest)
    if kind in ("max", "min", "argmax", "argmin") and not operator.sub:
        operator = _with_its_index(scope, operator, rest)
    if kind in ("max", "min") and not operator.sub:
        return _largest(scope, kind, rest[0]), rest[1:]
    if kind == "prod" and (end := reach.of_product(operator, rest)) < len(rest):
        return folds.fold(scope, operator, joined(rest[:end])), rest[end:]
    body = joined(rest)
    if kind.startswith("lim"):
        return folds.limit(scope, operator, lambda inner: inner.read(body)), ()
    if kind in folds.FOLDS or kind.startswith("arg"):
        return folds.fold(scope, operator, body), ()
    raise OutOfScope(f"the operator '{kind}' is not read", operator)


def _with_its_index(scope: Scope, operator: Operator, rest: Sequence[Node]) -> Operator:
    """max Q(s', a') is over a', if that is the one action which nothing else has given a value."""
    known = [index.node for index in scope.reading.free.values()]
    known += [index.node for index in scope.bound.values() if isinstance(index, Index)]
    known += [n for each in rest if isinstance(each, Operator) for n in bound_names(each)]
    slots = (slot for _, call in uses_in(joined(rest)) for slot in slots_of(call))
    open_ = {
        each
        for each in slots
        if isinstance(each, Name) and each not in known and not each.sub
        if indices.sort_of(scope, each) is ACTION and (each.text.islower() or not scope.random)
    }
    listed = isinstance(rest[0], Bracket) and len(rest[0].items) > 1
    if len(open_) != 1 or listed or not scope.reading.member:
        return operator
    scope.note(f"the {operator.kind} with no index is read as over ${spelled(*open_)}$")
    return replace(operator, sub=tuple(open_))


def _ungrouped(factors: Sequence[Node]) -> Sequence[Node]:
    r"""Braces do not show, so \log{π(a|s) Q} reads as \log π(a|s) Q does."""
    first = factors[0]
    if isinstance(first, Bracket) and first.silent and is_plain_bracket(first):
        if isinstance(first.items[0], Product):
            return (*first.items[0].factors, *factors[1:])
    return factors


def _largest(scope: Scope, kind: str, listed: Node) -> Value:
    if isinstance(listed, Cases) and all(when is None for _, when in listed.rows):
        items: Sequence[Node] = [body for body, _ in listed.rows]
    elif isinstance(listed, Bracket) and len(listed.items) > 1:
        items = listed.items
    elif scope.reading.vectors and isinstance(whole := scope.read(listed), Tensor):
        return build.fold(folds.FOLDS[kind], whole.axes, whole.entry)
    else:
        raise Unreadable("what this maximum ranges over is not written", listed)
    return (build.maximum if kind == "max" else build.minimum)(*map(scope.number, items))


def _expectation(scope: Scope, operator: Operator, rest: Sequence[Node]) -> Taken:
    first = rest[0]
    if isinstance(first, Bracket) and first.kind in "([{":
        used_later = any(mentions(n, name) for name in bound_names(operator) for n in rest[1:])
        if first.given or first.params or not (used_later or (first.kind == "(" and first.sup)):
            if len(first.items) != 1:
                raise Unreadable("the expectation of a list is not read", first)
            if first.kind == "(" and not first.given and _is_random(rest[1:]):
                raise Unreadable("how far this expectation reaches is not clear", operator)
            value = expectation(scope, operator, first.items[0], (*first.given, *first.params))
            return _scripted(scope, value, first), rest[1:]
    return expectation(scope, operator, joined(rest), ()), ()


def _is_random(factors: Sequence[Node]) -> bool:
    first = factors[0] if factors else None
    starts_anew = isinstance(first, Operator) and first.kind == "E"
    return not starts_anew and any(name.sub for name in names_in(*factors))


def _gradient(scope: Scope, operator: Operator, rest: Sequence[Node]) -> Taken:
    value, left = atom(scope, rest)
    while left and isinstance(value, Term) and not any(each.takes for each in free_symbols(value)):
        # ∇ ½ f is the gradient of the product, unless θ is itself a number.
        if any(map(is_parameter, names_in(*rest[: len(rest) - len(left)]))) or isinstance(
            left[0], Mark
        ):
            break
        more, left = atom(scope, left)
        value = tensors.times(value, more)
    return gradients.gradient(scope, operator, value), left
