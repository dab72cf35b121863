"""Means over what the text says is drawn: from a named law, from a Gaussian, or as i.i.d. samples.

Each is written out as finite sums, so that independence and moments need no rules of their own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from typing import TypeAlias, TypeGuard

from bellcheck.glossary import Glossary
from bellcheck.latex.syntax import (
    Bracket,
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
    bound_names,
    factors_of,
    is_operator,
    joined,
    mentions,
    names_in,
    operators_in,
    rewritten,
    slots_of,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.meaning.opaque.usage import limits
from bellcheck.meaning.problems import Unreadable
from bellcheck.notation import Concept, Property, letters, mainly

# The mean of a body under an operator, written out; None to leave it as it is.
_Write: TypeAlias = Callable[[Operator, Node], Node | None]

SAMPLE_SIZES = (2, 3, 4)
_ONE, _TWO = Numeral("1"), Numeral("2")
# A law on −2, …, 2 with the standard Gaussian's moments up to the fifth, in twelfths.
_GAUSSIAN = ((-2, 1), (-1, 2), (0, 6), (1, 2), (2, 1))
_HIGHEST_MOMENT = 5


def grouped(node: Node, sup: tuple[Node, ...] = ()) -> Bracket:
    return Bracket("(", (node,), sup=sup, silent=not sup)


def _added(terms: Sequence[Node]) -> Sum:
    return Sum(tuple(terms), ("+",) * len(terms))


def _means(node: Node, write: _Write) -> Node:
    """With each E[…] and Var[…] that `write` can write out, the inner ones first."""

    def change(part: Node) -> Node | None:
        if not isinstance(part, Product):
            return None
        made: list[Node] = []
        for factor in (rewritten(each, change) for each in part.factors):
            head = made[-1] if made else factor
            applied = isinstance(factor, Bracket) and len(slots_of(factor)) == 1
            if applied and isinstance(factor, Bracket) and is_operator(head, "E", "Var"):
                if (mean := write(head, factor.items[0])) is not None:
                    if head.kind == "Var":
                        square = write(head, grouped(factor.items[0], (_TWO,))) or mean
                        mean = Sum((square, grouped(mean, (_TWO,))), ("+", "-"))
                    made[-1] = grouped(mean, factor.sup)
                    continue
            made.append(factor)
        return joined(made)

    return rewritten(node, change)


def _under_its_law(said: Mapping[Name, Node], operator: Operator, body: Node) -> Node | None:
    draws = (each for each in operator.sub if isinstance(each, Relation) and each.signs == ("∼",))
    own = {each.members[0]: each.members[1] for each in draws}
    laws = own if operator.sub else {n: law for n, law in said.items() if mentions(body, n)}
    if len(laws) != 1 or len(operator.sub) > len(own):
        return None
    ((name, law),) = laws.items()
    if (gaussian := gaussian_of(law)) is not None and isinstance(name, Name):
        return _over_gaussian(name, *gaussian, body)
    draw = Operator("E", (Relation((name, law), ("∼",)),))
    return None if own else Product((draw, Bracket("[", (body,))))


def gaussian_of(law: Node) -> tuple[Node, Node] | None:
    """The mean and the standard deviation of N(m, v)."""
    match factors_of(law):
        case (name, Bracket("(", (mean, variance), (), ())) if letters.NORMAL.has(name):
            return mean, deviation(variance)
    return None


def deviation(variance: Node) -> Node:
    if isinstance(variance, Name | Bracket) and variance.sup == (_TWO,):
        return replace(variance, sup=())
    return variance if variance == _ONE else Root(variance)


def _over_gaussian(name: Name, mean: Node, spread: Node, body: Node) -> Node:
    if _degree(body, name) > _HIGHEST_MOMENT:
        raise Unreadable("only low moments of a Gaussian are read")

    def at(step: int) -> Node:
        shift = Product((Numeral(str(abs(step))), Mark("·"), grouped(spread)))
        point = Sum((grouped(mean), shift), ("+", "-" if step < 0 else "+"))
        return rewritten(body, lambda n: grouped(point, n.sup) if _is(n, name) else None)

    weights = ((Ratio(Numeral(str(w)), Numeral("12")), grouped(at(k))) for k, w in _GAUSSIAN)
    return _added([Product(each) for each in weights])


def _is(node: Node, name: Name) -> TypeGuard[Name]:
    return isinstance(node, Name) and replace(node, sup=()) == name


def _degree(node: Node, name: Name) -> float:
    """As a polynomial in the name; infinite if it is none."""
    if not any(_is(each, name) for each in names_in(node)):
        return 0
    match node:
        case Name(sup=sup) | Bracket("(" | "[" | "{", (_,), (), (), (), (), sup):
            inner = (
                1
                if _is(node, name)
                else _degree(node.items[0], name)
                if isinstance(node, Bracket)
                else None
            )
            power = "".join(getattr(each, "text", "?") for each in sup) or "1"
            if inner is not None and power.isdigit():
                return inner * int(power)
        case Sum(terms):
            return max(_degree(term, name) for term in terms)
        case Ratio(above, below) if not _degree(below, name):
            return _degree(above, name)
        case Product(factors) if not any(
            isinstance(f, Operator) or f == Mark("/") for f in factors
        ):
            called = (c for n, c in uses_in(node) if c in factors and not letters.CONSTANTS.has(n))
            if not any(_degree(call, name) for call in called if call is not None):
                return sum(_degree(factor, name) for factor in factors)
    return float("inf")


def with_named_laws(glossary: Glossary, nodes: Sequence[Node]) -> tuple[Node, ...]:
    said = {draw.name: draw.law for draw in glossary.drawn if draw.count is None}
    return tuple(_means(node, partial(_under_its_law, said)) for node in nodes)


def with_independence(glossary: Glossary, nodes: Sequence[Node]) -> tuple[Node, ...]:
    """Where its sentence calls X and Y independent, each is a function of a draw of its own."""
    variables = list(
        dict.fromkeys(replace(n, sup=()) for n in names_in(*nodes) if n.text.isupper())
    )
    plain = all(each == Name(each.text) for each in variables)
    if not glossary.just_raised(Property.INDEPENDENT, 1) or len(variables) != 2 or not plain:
        return tuple(nodes)
    own = {name: replace(letters.SAMPLE, primes=at + 1) for at, name in enumerate(variables)}

    def value(node: Node) -> Node | None:
        for name, draw in own.items():
            if _is(node, name):
                return grouped(Product((name, Bracket("(", (draw,)))), node.sup)
        return None

    def mean(_: Operator, body: Node) -> Node:
        drawn = [each for each in own.values() if mentions(body, each)]
        return _over_each(drawn, letters.PROBABILITY, body)

    return tuple(_means(rewritten(node, value), mean) for node in nodes)


def _over_each(drawn: Sequence[Name], law: Node, body: Node) -> Node:
    sums = ((Operator("sum", (each,)), *factors_of(_chance(law, each))) for each in drawn)
    return joined([*chain.from_iterable(sums), grouped(body)])


def with_gaussian_policy(glossary: Glossary, nodes: Sequence[Node]) -> tuple[Node, ...]:
    """Where the action is drawn from N(m, v), log π is the logarithm of that density."""
    if not any(operators_in(node, "log") for node in nodes):
        return tuple(nodes)
    drawn = (each for each in glossary.drawn if mainly(each.name, Concept.ACTION))
    said = {each.name: factors_of(each.law)[1] for each in drawn if gaussian_of(each.law)}
    laws = _gaussian_shown(nodes) or {
        n: law.items for n, law in said.items() if isinstance(law, Bracket)
    }
    if len(laws) != 1:
        return tuple(nodes)
    ((action, moments),) = laws.items()
    for law in said.values():  # Its σ may be the variance.
        moments = (moments[0], law.items[1]) if isinstance(law, Bracket) else moments

    def change(node: Node) -> Node | None:
        factors = list(factors_of(node))
        for at, (log, policy) in enumerate(pairwise(factors)):
            if is_operator(log, "log") and mainly(unwrapped(policy), Concept.POLICY):
                called = any(isinstance(each, Bracket) for each in factors[at + 2 : at + 3])
                density = letters.GAUSSIAN, Bracket("(", (action,), moments)
                factors[at + 1 : at + 2 + called] = density
                return joined(factors)
        return None

    return tuple(rewritten(node, change) for node in nodes)


def _gaussian_shown(nodes: Sequence[Node]) -> dict[Name, tuple[Node, ...]]:
    """Only a Gaussian has a − m over a power of σ in its logarithm."""
    spreads = {
        joined(replace(each, sup=()) for each in (name, call) if each)
        for node in walk(*nodes)
        if isinstance(node, Ratio)
        for name, call in uses_in(node.below)
        if name.text == letters.DEVIATION.text
    }
    gaps = (n.terms for n in walk(*nodes) if isinstance(n, Sum) and n.signs == ("+", "-"))
    pairs = {(a, m) for terms in gaps for a, m in (terms, terms[::-1]) if mainly(a, Concept.ACTION)}
    if len(spreads) != 1 or len(pairs) != 1:
        return {}
    (action, mean), spread = pairs.pop(), spreads.pop()
    return {action: (mean, Bracket("(", (spread,), sup=(_TWO,)))}


def _count_of(nodes: Sequence[Node]) -> Name | None:
    """The one letter up to which sums run from 1."""
    ends = [limits(each) for node in nodes for each in operators_in(node, "sum")]
    counts = {e[1] for e in ends if e and e[0] == _ONE and isinstance(e[1], Name)}
    counts = {each for each in counts if not letters.INFINITY.has(each)}
    return counts.pop() if len(counts) == 1 else None


def _numbered_below(node: Node) -> Node | None:
    """x^{(i)} as x_i."""
    match node:
        case Name(sub=(), sup=(Bracket("(", (number,)),)) if letters.SAMPLES.has(number):
            return replace(node, sub=(number,), sup=())
    return None


def at_sample_sizes(glossary: Glossary, nodes: Sequence[Node]) -> Iterator[tuple[Node, ...]]:
    """The nodes at each of a few sizes, if the text speaks of i.i.d. samples and they have some."""
    if Property.IID not in glossary.topics or not any(operators_in(n, "E", "Var") for n in nodes):
        return
    nodes = [rewritten(node, _numbered_below) for node in nodes]
    count = _count_of(nodes) or next((d.count for d in reversed(glossary.drawn) if d.count), None)
    counters = {
        n.sub[0] for n in names_in(*nodes) if len(n.sub) == 1 and letters.SAMPLES.has(n.sub[0])
    }
    if count is None or not counters - {count}:
        return
    for size in SAMPLE_SIZES:
        yield _Samples(glossary, count, size, nodes).written()


class _Samples:
    """Sample k is a draw of the letter with k primes, and X_k is a function of that draw."""

    def __init__(self, glossary: Glossary, count: Name, size: int, nodes: Sequence[Node]) -> None:
        self.count, self.size, self.nodes = count, size, nodes
        said = [each for each in glossary.drawn if each.count is not None]
        self.letter = said[-1].name if said else letters.SAMPLE
        self.law = said[-1].law if said else letters.PROBABILITY
        numbered = (n for n in names_in(*nodes) if len(n.sub) == 1 and self._numbers(n.sub[0]))
        self.family = list(dict.fromkeys(replace(n, sub=(), sup=()) for n in numbered))

    def _numbers(self, script: Node) -> bool:
        return letters.SAMPLES.has(script) and script != self.count

    def written(self) -> tuple[Node, ...]:
        free = {n: _ONE for n in names_in(*self.nodes) if self._numbers(n)}
        unrolled = (self._unrolled(self._with_moments(node), free) for node in self.nodes)
        return tuple(_means(node, self._mean) for node in unrolled)

    def _with_moments(self, node: Node) -> Node:
        """μ and σ² are the mean and the variance of the one kind of sample."""
        if len(self.family) != 1:
            return node
        first = Bracket("[", (replace(self.family[0], sub=(_ONE,)),))

        def change(part: Node) -> Node | None:
            if not isinstance(part, Name):
                return None
            if part == replace(letters.DEVIATION, sup=(_TWO,)):
                return grouped(Product((Operator("Var"), first)))
            mean = Product((Operator("E"), first))
            return grouped(mean, part.sup) if _is(part, letters.MU) else part

        return rewritten(node, change)

    def _draw(self, number: int) -> Name:
        return replace(self.letter, primes=number)

    def _unrolled(self, node: Node, at: dict[Name, Numeral]) -> Node:
        def change(part: Node) -> Node | None:
            if isinstance(part, Name):
                return self._name(part, at)
            factors = factors_of(part) if isinstance(part, Product) else ()
            for place, factor in enumerate(factors):
                if is_operator(factor, "sum") and (members := self._members(factor, at)):
                    index, body = bound_names(factor)[0], joined(factors[place + 1 :])
                    terms = [grouped(self._unrolled(body, {**at, index: k})) for k in members]
                    before = [rewritten(each, change) for each in factors[:place]]
                    return joined([*before, grouped(_added(terms))])
            return None

        return rewritten(node, change)

    def _members(self, total: Operator, at: dict[Name, Numeral]) -> list[Numeral]:
        index = bound_names(total)[:1]
        if (
            not index
            or not self._numbers(index[0])
            or limits(total) not in (None, (_ONE, self.count))
        ):
            return []
        others = (t.members[1] for t in total.sub if isinstance(t, Relation) and t.signs == ("≠",))
        skipped = {at.get(each) for each in others if isinstance(each, Name)}
        return [k for n in range(self.size) if (k := Numeral(str(n + 1))) not in skipped]

    def _name(self, name: Name, at: dict[Name, Numeral]) -> Node:
        plain = replace(name, sub=(), sup=())
        if _is(name, self.count):
            return grouped(Numeral(str(self.size)), name.sup)
        script = name.sub[0] if len(name.sub) == 1 else None
        number = at.get(script, script) if isinstance(script, Name) else script
        if not isinstance(number, Numeral) or plain not in (*self.family, self.letter):
            return name
        if not number.text.isdigit() or not 1 <= int(number.text) <= self.size:
            raise Unreadable("there is no sample of this number")
        draw = self._draw(int(number.text))
        if plain == self.letter:
            return draw
        return grouped(Product((plain, Bracket("(", (draw,)))), name.sup)

    def _mean(self, operator: Operator, body: Node) -> Node | None:
        drawn = [self._draw(n + 1) for n in range(self.size) if mentions(body, self._draw(n + 1))]
        own = operator.sub and isinstance(operator.sub[0], Relation)
        return None if own and not drawn else _over_each(drawn, self.law, body)


def _chance(law: Node, of: Name) -> Node:
    match factors_of(law):
        case (Name() as name, Bracket(items=(_,)) as call):
            return Product((name, replace(call, items=(of,))))
        case (Name() as name,) if mainly(name, Concept.POLICY) or letters.LAWS.has(name):
            return Product((name, Bracket("(", (of,))))
    return Product((letters.PROBABILITY, Bracket("(", (of,))))
