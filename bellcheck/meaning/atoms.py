"""One factor of a product: a name with its call, a bracket, or an operator with its operand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from bellcheck.language import build
from bellcheck.language.terms import ACTION, STATE, Sort, Term, as_term, multiply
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
    Relation,
)
from bellcheck.meaning import (
    definitions,
    folds,
    gradients,
    indices,
    lexicon,
    policies,
    probability,
    values,
)
from bellcheck.meaning.conditions import condition
from bellcheck.meaning.expectation import expectation
from bellcheck.meaning.heads import OPERAND_LETTERS, fit, slots_of
from bellcheck.meaning.marks import START_LETTERS
from bellcheck.meaning.problems import OutOfScope, Unreadable
from bellcheck.meaning.reading import Scope
from bellcheck.meaning.shapes import (
    bound_names,
    factors_of,
    is_name,
    is_word,
    joined,
    mentions,
    names_in,
    spelled,
    stem,
    unwrapped,
)
from bellcheck.meaning.values import Mapping, Tensor, Value, entrywise, sorts_of

# A value, and the factors that are left after it.
Taken: TypeAlias = tuple[Value, Sequence[Node]]

GRADIENT_REACH, WHOLE_PRODUCT = "a gradient acts on", "the whole product"
_SETS = {"S": STATE, "X": STATE, "A": ACTION, "U": ACTION}
_DIVERGENCES = frozenset({"KL", "TV"})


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
        operand, rest = atom(
            scope.binding("is an operand", isinstance(rest[0], Name)), rest, uncalled=True
        )
        value = values.times(value, operand)
    if not uncalled and isinstance(value, Tensor) and rest and _is_call(scope, rest[0], value):
        assert isinstance(rest[0], Bracket)
        value, rest = _indexed(scope, value, rest[0]), rest[1:]
    return value, rest


def _indexed(scope: Scope, tensor: Tensor, call: Bracket) -> Value:
    found, axes = indices.arguments(scope, (*call.given, *call.items), sorts_of(tensor.axes))
    return _scripted(scope, values.vector(axes, tensor.at([each.term for each in found])), call)


def _is_call(scope: Scope, node: Node, of: Value | None = None) -> bool:
    """Whether a bracket lists arguments, and is no factor."""
    if not isinstance(node, Bracket) or node.kind not in "([{" or node.silent:
        return False
    if isinstance(of, Mapping) or (isinstance(of, Tensor) and of.axes[0].over.name == "parameter"):
        return False
    slots = slots_of(node)
    return len(slots) > 1 or all(_is_argument(scope, slot) for slot in slots)


def _is_argument(scope: Scope, node: Node) -> bool:
    match node:
        case Name(text):
            return text not in lexicon.SCALAR_LETTERS and text not in set("VvQq")
        case Numeral() | Relation() | Dots() | Mark():
            return True
        case Bracket():
            return len(node.items) > 1
        case Product((Name("τ"), Mark(), _)):
            return True
    return indices.guess_sort(scope, node) is ACTION


def _name(scope: Scope, name: Name, rest: Sequence[Node], uncalled: bool) -> Taken:
    following = rest[0] if rest else None
    if (special := _special(scope, name, rest)) is not None:
        return special
    table = scope.bound.get(("table", spelled(name)))
    if table is not None:
        return table, rest
    if _is_power(scope, name, following):
        value, rest = _name(scope, replace(name, sup=name.sup[:-1]), rest, _is_matrix_name(name))
        return raised(scope, value, name.sup[-1]), rest
    acts = following is not None and _is_operand(scope, following)
    scope = scope.binding("operand follows", acts)
    if not lexicon.is_operator(scope, name, None) and not _is_defined(scope, name):
        if (own := _plain_number(scope, name, following)) is not None:
            return own, rest
    call = None
    if isinstance(following, Bracket) and not uncalled and _takes_call(scope, name, following):
        call = following
    value, took = lexicon.symbol(scope, name, call)
    if call is None or not took:
        return value, rest
    return _scripted(scope, value, call), rest[1:]


def _is_defined(scope: Scope, name: Name) -> bool:
    bound = ("integer", spelled(name)) in scope.bound or ("scalar", spelled(name)) in scope.bound
    return not bound and bool(definitions.matching(scope, name, None, lenient=True))


def _takes_call(scope: Scope, name: Name, bracket: Bracket) -> bool:
    if not _is_call(scope, bracket):
        return False
    slots = slots_of(bracket)
    if lexicon.is_operator(scope, name, None) and len(slots) == 1:
        return False
    sampled = (
        name.text in "RrGδρ" and name.sub and all(indices.is_integer(scope, s) for s in name.sub)
    )
    return not (sampled and isinstance(slots[0], Numeral))


def _plain_number(scope: Scope, name: Name, following: Node | None) -> Term | None:
    """A counter, a constant such as γ, or a state or action itself."""
    called = following is not None and _is_call(scope, following)
    if indices.is_integer(scope, name) and not (called and name.text in "THh"):
        return indices.integer(scope, name)
    if name.text in lexicon.SCALAR_LETTERS and not name.sub and not name.accent:
        if not (called and name.text == "β" != scope.context.discount):
            return lexicon.scalar(scope, name)
    if name.text == "θ" and (scope.context.outcomes or scope.bound.get("parameters are numbers")):
        return lexicon.scalar(scope, name)
    sort = indices.sort_of(scope, name)
    vectors = scope.reading.cache.get("vectors") and name.text in "uUxy"
    if sort in (STATE, ACTION) and not called and not name.sup and not name.accent and not vectors:
        if name.text != "A" or not any(policies.is_policy(scope, s) for s in name.sub):
            return indices.index(scope, name, sort).term
    return None


def _is_operand(scope: Scope, node: Node) -> bool:
    """Whether the node is, or starts with, something that a Bellman operator can act on."""
    if isinstance(node, Bracket):
        return (
            node.kind in "([{"
            and len(slots_of(node)) == 1
            and any(name.text in OPERAND_LETTERS for name in names_in(node))
        )
    return is_name(node, OPERAND_LETTERS | set("TBL"))


def _is_matrix_name(name: Name) -> bool:
    return name.text in "PpT"


def _is_power(scope: Scope, name: Name, following: Node | None) -> bool:
    """Whether the last superscript is an exponent or a transpose, and no part of the name."""
    if not name.sup:
        return False
    top = name.sup[-1]
    if name.text in lexicon.SCALAR_LETTERS or name.text == "e":
        return not policies.is_star(top)
    if _is_transpose(top):
        return True
    call = following if isinstance(following, Bracket) and _is_call(scope, following) else None
    if definitions.matching(scope, name, call, lenient=False) or isinstance(top, Bracket):
        return False
    if name.text in "VvQqπθ" or indices.sort_of(scope, name) in (STATE, ACTION):
        return False
    return indices.is_integer(scope, top)


def _is_transpose(node: Node) -> bool:
    return isinstance(node, Name) and node.text in ("⊤", "T") and not node.sub


def raised(scope: Scope, base: Value, exponent: Node) -> Value:
    if _is_transpose(exponent) and (isinstance(base, Tensor) or is_name(exponent, "⊤")):
        return values.transposed(base)
    if is_name(exponent, "∞"):
        raise Unreadable("an infinite power is not read", exponent)
    whole = indices.is_integer(scope, exponent) and not isinstance(exponent, Numeral)
    return values.raised(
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
            value = values.transposed(value)
        else:
            scope.note("a prime on a bracket is passed over")
            scope.explain("'", "a stray prime", guess=True)
    for exponent in bracket.sup:
        value = raised(scope, value, exponent)
    return value


def _special(scope: Scope, name: Name, rest: Sequence[Node]) -> Taken | None:
    """Names that are really operators or constants: e^x, indicators, KL, two-letter names."""
    following = rest[0] if rest else None
    bracket = following if isinstance(following, Bracket) else None
    if name.text == "e" and len(name.sup) == 1 and not name.sub:
        return entrywise(scope.read(name.sup[0]), build.exp), rest
    if name.text in ("1", "I"):
        tests = name.sub or (bracket.items if bracket is not None else ())
        if tests and all(isinstance(unwrapped(test), Relation) for test in tests):
            flags = [build.indicator(condition(scope, test)) for test in tests]
            return multiply(*flags), rest[0 if name.sub else 1 :]
        if name.text == "1" and not name.sub:
            return _scripted(scope, _ones(scope), Bracket("(", (), sup=name.sup)), rest
    labels = [n.text for n in names_in(name)]
    kind = next((word for word in _DIVERGENCES if word in "".join(labels)), None)
    if kind is not None and bracket is not None and not name.accent:
        return _divergence(scope, kind, "max" in "".join(labels), name, bracket), rest[1:]
    if isinstance(following, Name):
        for definition in scope.context.definitions.get(stem(following), [])[::-1]:
            head = definition.head
            if head.prefix is not None and head.prefix.text == name.text:
                pairs = fit(replace(head, call=None), following, None, lenient=False)
                if pairs is not None:
                    return definitions.use(scope, definition, pairs), rest[1:]
    return None


def _ones(scope: Scope) -> Tensor:
    return Tensor((scope.reading.axis(STATE),), (), as_term(1))


def _divergence(scope: Scope, kind: str, worst: bool, name: Name, bracket: Bracket) -> Term:
    sides = [*bracket.items, *bracket.versus]
    if len(sides) != 2 or bracket.given:
        raise Unreadable("the arguments of this divergence are not understood", bracket)
    if worst:
        sides = [policies.named_in(scope, [side]) or side for side in sides]
    shape, first, second = values.aligned(*map(scope.read, sides))
    if shape is None or len(shape.axes) != 1 + worst:
        raise Unreadable("the arguments of this divergence are not understood", bracket)
    scope.explain(spelled(name), f"the {kind} divergence" + " at the worst state" * worst)
    over = shape.axes[-1]
    apart = (
        build.kl(over, first, second) if kind == "KL" else build.l1_norm(over, first - second) / 2
    )
    return build.max_over(shape.axes[:-1], apart)


def _bracket(scope: Scope, bracket: Bracket, rest: Sequence[Node]) -> Value:
    if bracket.kind == "⟨" and len(bracket.items) == 2 and not bracket.sub:
        return values.inner(*(scope.read(item) for item in bracket.items))
    if len(slots_of(bracket)) != 1 or bracket.kind in "⌊⌈⟨" or bracket.closer:
        raise OutOfScope("a tuple, set or interval is no number or vector", bracket)
    (item,) = bracket.items
    match bracket.kind, factors_of(item):
        case "|", (Name("A" | "U", "cal") as actions, Bracket(items=(_,))):
            item = actions
    if bracket.kind == "|" and isinstance(item, Name) and item.text in _SETS and not item.sub:
        counted: Sort = _SETS[item.text]
        if not item.sup and (item.font or not scope.reading.cache.get("vectors")):
            return _scripted(scope, build.size(counted), bracket)
    if bracket.kind in "([{" and rest and _is_operand(scope, rest[0]):
        # The bracket may hold just an operator, as in (T^π)^2 v.
        if isinstance(item, Name) and lexicon.is_operator(
            scope.binding("operand follows", True), item, None
        ):
            value, _ = _name(scope, item, [Name("v")], True)
            return _scripted(scope, value, bracket)
    value = scope.read(item)
    if bracket.kind == "‖" or (bracket.kind == "|" and bracket.sub):
        order = _order(scope, bracket, value)
        return _scripted(scope, values.norm(value, order), replace(bracket, sub=()))
    return _scripted(scope, entrywise(value, abs) if bracket.kind == "|" else value, bracket)


def _order(scope: Scope, bracket: Bracket, value: Value) -> str:
    if bracket.sub:
        written = "".join(
            n.text for n in (*names_in(*bracket.sub), *bracket.sub) if hasattr(n, "text")
        )
        return {"∞∞": "∞", "maxmax": "∞", "spsp": "span", "spanspan": "span"}.get(written, written)
    if not isinstance(value, Tensor):
        return "∞"
    return scope.choose("an unmarked norm is of order", ("∞", "2", "1"), sticky=True)


def _operator(scope: Scope, operator: Operator, rest: Sequence[Node]) -> Taken:
    if rest and isinstance(rest[0], Mark) and rest[0].sign == "·":
        rest = rest[1:]
    kind = operator.kind
    if kind == "Pr":
        call = (
            rest[0] if rest and isinstance(rest[0], Bracket) and _is_call(scope, rest[0]) else None
        )
        name = Name("P", sub=operator.sub, sup=operator.sup, span=operator.span)
        if scope.context.outcomes is not None and call is not None and is_word(call.items[0]):
            return lexicon.symbol(scope, name, call)[0], rest[1:]
        value = probability.probability(scope, name, call)
        return (value, rest) if call is None else (_scripted(scope, value, call), rest[1:])
    if not rest:
        raise Unreadable("this operator has nothing to act on", operator)
    if kind == "E":
        return _expectation(scope, operator, rest)
    if kind in ("log", "exp"):
        if operator.sub or operator.sup:
            raise Unreadable("only the natural logarithm is read", operator)
        value, rest = atom(scope, rest)
        return entrywise(value, build.log if kind == "log" else build.exp), rest
    if kind == "grad":
        return _gradient(scope, operator, rest)
    if kind in ("max", "min") and not operator.sub:
        return _largest(scope, kind, rest[0]), rest[1:]
    body = joined(rest)
    if kind.startswith("lim"):
        return folds.limit(scope, operator, lambda inner: inner.read(body)), ()
    if kind in folds.FOLDS or kind.startswith("arg"):
        scope = scope.binding("value follows", _is_value(body))
        return folds.fold(scope, operator, lambda inner: inner.read(body)), ()
    raise OutOfScope(f"the operator '{kind}' is not read", operator)


def _is_value(node: Node) -> bool:
    """V^π(s), Q^π(s, a) or J(π): what an optimal policy is sure to maximise."""
    head, *calls = factors_of(unwrapped(node))
    if isinstance(head, Operator) and head.kind == "E" and len(calls) == 1:
        inside = calls[0].items[0] if isinstance(calls[0], Bracket) else calls[0]
        drawn = all(is_name(n, START_LETTERS | set("sx·")) for n in names_in(*head.sub))
        return drawn and _is_value(inside)
    plain = len(calls) <= 1 and all("π" not in spelled(c) for c in calls if not is_name(head, "J"))
    return is_name(head, "VvQqJ") and plain and all(isinstance(call, Bracket) for call in calls)


def _largest(scope: Scope, kind: str, listed: Node) -> Value:
    if isinstance(listed, Cases) and all(when is None for _, when in listed.rows):
        items: Sequence[Node] = [body for body, _ in listed.rows]
    elif isinstance(listed, Bracket) and len(listed.items) > 1:
        items = listed.items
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
    plain = isinstance(rest[0], Name) and left and not isinstance(left[0], Operator | Mark)
    if plain:
        if scope.choose(GRADIENT_REACH, ("the next factor", WHOLE_PRODUCT)) == WHOLE_PRODUCT:
            value, left = scope.read(joined(rest)), ()
    return gradients.gradient(scope, operator, value), left
