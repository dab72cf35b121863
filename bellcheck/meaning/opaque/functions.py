"""Named functions of numbers, and probabilities of inequalities, written out in simpler terms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bellcheck.latex.syntax import (
    Bracket,
    Dots,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Ratio,
    Relation,
    Root,
    Sum,
)
from bellcheck.latex.trees import (
    factors_of,
    is_operator,
    joined,
    names_in,
    per_node,
    rewritten,
    scripts_of,
    unwrapped,
    walk,
)
from bellcheck.meaning.opaque.draws import deviation, gaussian_of
from bellcheck.notation import Concept, letters, mainly

_ONE, _TWO = Numeral("1"), Numeral("2")
ORDERS = frozenset("<≤>≥")


def _round(*items: Node) -> Bracket:
    return Bracket("(", items)


def written_out(name: Node, call: Bracket) -> Node | None:
    """tanh(u), clip(x, low, high), mean(r_1, …, r_n), N(a | m, v), or P(X ≥ t) as a mean."""
    items = call.items
    if is_operator(name, "Pr") or mainly(name, Concept.TRANSITION):
        compares = (isinstance(each, Relation) and set(each.signs) <= ORDERS for each in items)
        if all(compares) and not (call.given or call.params) and isinstance(name, Name | Operator):
            holds = [f for each in items for f in (Name("1"), Bracket("{", (each,)))]
            return Product((Operator("E", name.sub), Bracket("[", (Product(tuple(holds)),))))
    if letters.SOFTMAX.has(name) and len(name.sub) == 1 and [*map(type, items)] == [Name]:
        return _softmax(items[0], name.sub[0])
    if not isinstance(name, Name) or name.sub or name.primes:
        return None
    if letters.TANH.has(name) and len(items) == 1 and Sum not in map(type, name.sup):
        grown = Product((Operator("exp"), _round(Product((_TWO, _round(items[0]))))))
        value = Ratio(Sum((grown, _ONE), ("+", "-")), Sum((grown, _ONE), ("+", "+")))
        return replace(_round(value), sup=name.sup)
    if letters.SOFTPLUS.has(name) and len(items) == 1:
        grown = Product((Operator("exp"), _round(items[0])))
        return Product((Operator("log"), _round(Sum((_ONE, grown), ("+", "+")))))
    if letters.CLIP.has(name) and len(items) == 3:
        raised = Product((Operator("max"), _round(*items[:2])))
        return Product((Operator("min"), _round(raised, items[2])))
    if letters.MEAN.has(name):
        return _mean(items)
    if letters.NORMAL.has(name) and len(items) == 1 and len(call.given + call.params) == 2:
        return _gaussian(items[0], *call.given, *call.params)
    return None


def _softmax(scores: Node, index: Node) -> Node | None:
    if not isinstance(scores, Name) or scripts_of(scores):
        return None
    own, other = (
        (Operator("exp"), _round(replace(scores, sub=(each,), font="")))
        for each in (index, letters.TERM_NUMBER)
    )
    return Ratio(Product(own), Product((Operator("sum", (letters.TERM_NUMBER,)), *other)))


def _mean(items: Sequence[Node]) -> Node | None:
    if len(items) == 1 and isinstance(inner := items[0], Bracket):
        items = inner.items
    match items:
        case (Name(sub=(Numeral("1"),)) as first, *_, Dots(), Name(sub=(count,)) as last):
            if replace(last, sub=first.sub) == first:
                index = letters.TERM_NUMBER
                total = Operator("sum", (Relation((index, _ONE), ("=",)),), (count,))
                return Product((Ratio(_ONE, count), total, replace(first, sub=(index,))))
    return None


def _gaussian(x: Node, mean: Node, variance: Node) -> Node:
    gap = Bracket("(", (Sum((x, _round(mean)), ("+", "-")),), sup=(_TWO,))
    exponent = Sum((Ratio(gap, Product((_TWO, _round(variance)))),), ("-",))
    scale = Product((_round(deviation(variance)), Root(Product((_TWO, letters.CIRCLE)))))
    return Ratio(Product((Operator("exp"), _round(exponent))), scale)


def _moments(law: Node) -> tuple[Node, Node] | None:
    """The mean and the standard deviation of a Gaussian on the line."""
    found = gaussian_of(unwrapped(law))
    matrices = (n.text.isupper() or n.font for n in names_in(*(found or ())))
    return None if found is None or any(matrices) else found


def _squared(node: Node) -> Bracket:
    return Bracket("(", (node,), sup=(_TWO,))


def of_gaussian(law: Node) -> Node | None:
    """Its entropy."""
    if (found := _moments(law)) is None:
        return None
    scale = Product((_round(found[1]), Root(Product((_TWO, letters.CIRCLE)))))
    return Sum((Product((Operator("log"), _round(scale))), Ratio(_ONE, _TWO)), ("+", "+"))


def between_gaussians(one: Node, other: Node) -> Node | None:
    """Their KL divergence."""
    if (first := _moments(one)) is None or (second := _moments(other)) is None:
        return None
    gap = Sum((first[0], _round(second[0])), ("+", "-"))
    error = Sum((_squared(first[1]), _squared(gap)), ("+", "+"))
    terms = (
        Product((Operator("log"), Ratio(second[1], first[1]))),
        Ratio(error, Product((_TWO, _squared(second[1])))),
        Ratio(_ONE, _TWO),
    )
    return Sum(terms, ("+", "+", "-"))


def between_coins(one: Node, other: Node) -> Node | None:
    """The KL divergence between two Bernoulli laws."""
    match [factors_of(unwrapped(each)) for each in (one, other)]:
        case [(first, Bracket(items=(p,))), (second, Bracket(items=(q,)))] if first == second:
            if letters.BERNOULLI.has(first):
                rest = [_round(Sum((_ONE, _round(each)), ("+", "-"))) for each in (p, q)]
                pairs = (_round(p), _round(q)), rest
                terms = (Product((x, Operator("log"), Ratio(x, y))) for x, y in pairs)
                return Sum(tuple(terms), ("+", "+"))
    return None


def with_the_number_pi(node: Node) -> Node:
    """2π, with no argument, is no policy."""

    def change(part: Node) -> Node | None:
        if not isinstance(part, Product) or letters.PI not in part.factors:
            return None
        factors = [each for each in part.factors if each != Mark("·")]
        at = factors.index(letters.PI)
        called = at + 1 < len(factors) and isinstance(factors[at + 1], Bracket)
        if called or not at or factors[at - 1] != _TWO:
            return None
        factors[at] = letters.CIRCLE
        after = factors[at + 1 : at + 2]
        if after and letters.EULER.has(after[0]) and not scripts_of(after[0]):  # 2πe
            factors[at + 1] = replace(after[0], sup=(_ONE,))
        if at > 1 and is_operator(factors[at - 2], "log"):
            factors[at - 1 :] = [_round(joined(factors[at - 1 :]))]
        return replace(part, factors=tuple(factors))

    return rewritten(node, change) if _has_a_two(node) else node


@per_node
def _has_a_two(node: Node) -> bool:
    return any(isinstance(each, Numeral) and each == _TWO for each in walk(node))
