"""What the field means by a symbol that the text only names: a softmax, a mean, a chain."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from bellcheck import notation
from bellcheck.glossary import Glossary, head_of
from bellcheck.glossary.heads import is_parameter
from bellcheck.latex.syntax import (
    Bracket,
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
    is_operator,
    is_word,
    joined,
    letters_in,
    names_in,
    operators_in,
    rewritten,
    scripts_of,
    slots_of,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.meaning.opaque.draws import grouped
from bellcheck.meaning.opaque.usage import limits, pair_of
from bellcheck.notation import Concept, Property, letters, mainly

_ONE = Numeral("1")
_UNUSED = 4  # So many primes make a letter that no author has.


def _index_of(name: Name, call: Bracket | None) -> Name | None:
    """The a of π(a | s), of H_t(a) and of z_a."""
    slots = name.sub if call is None else [n for n in call.items if not is_parameter(n)]
    return slots[-1] if slots and isinstance(slots[-1], Name) else None


def _unindexed(name: Name, call: Bracket | None) -> tuple[Node, ...]:
    """All that tells one softmax from another: its name, its state and its parameters."""
    index = _index_of(name, call)
    powers = all(isinstance(top, Numeral) for top in name.sup)
    scripts = name.sub + name.sup * (not powers)
    return bare(name), *(each for each in (*scripts, *slots_of(call)) if each is not index)


def _scores(nodes: Sequence[Node]) -> Iterator[tuple[Node, Name]]:
    """What a softmax may be of, with its index: a summed exponent, or a derivative's variable."""
    for node in walk(*nodes):
        match factors_of(node):
            case (Operator("sum") as total, Name(sup=(score,)) as base) if letters.EULER.has(base):
                yield from ((score, name) for name in bound_names(total))
            case (Operator("sum") as total, Operator("exp"), score):
                yield from ((score, name) for name in bound_names(total))
    for variable in (v for node in nodes for o in operators_in(node, "grad") for v in o.sub):
        for name, call in uses_in(variable)[:1]:
            if (index := _index_of(name, call)) is not None and not mainly(name, Concept.POLICY):
                yield variable, index


def _is_no_softmax(glossary: Glossary, policy: Name) -> bool:
    """Whether it is any policy, or the text has defined another one as the softmax."""
    known = (each for held in glossary.definitions.values() for each in held if each.body)
    others = (d for d in known if mainly(d.head.name, Concept.POLICY) and d.head.name != policy)
    named = (d for d in others if any(mainly(n, *notation.TABLES) for n in scripts_of(d.head.name)))
    return Property.ARBITRARY in glossary.properties(policy) or any(named)


def with_softmax(glossary: Glossary, nodes: Sequence[Node]) -> tuple[Node, ...]:
    """The policy, or what is differentiated in one score, as the softmax of the scores."""
    said = glossary.raised(Property.NEARLY_GREEDY) or any(
        letters.SOFTMAX & letters_in(*each.sides) for each in glossary.results[-2:]
    )
    found = next(_scores(nodes), None) if said else None
    if found is None:
        return tuple(nodes)
    score, index = found
    runs = (pairwise(factors_of(node)) for node in walk(*nodes))
    derived = (unwrapped(f) for run in runs for first, f in run if is_operator(first, "grad"))
    heads = {_unindexed(h.name, h.call) for each in derived if (h := head_of(each))}
    uses = (use for use in uses_in(*nodes) if _index_of(*use))
    own = {_unindexed(name, call) for name, call in uses if mainly(name, Concept.POLICY)} or heads
    policies = [n for n in names_in(*nodes) if mainly(n, Concept.POLICY)]
    if any(_is_no_softmax(glossary, name) for name in policies):
        return tuple(nodes)
    other = replace(index, primes=_UNUSED, sub=())

    def weight(at: Node) -> Node:
        placed = rewritten(score, lambda node: at if node == index else None)
        return Product((Operator("exp"), Bracket("(", (placed,))))

    def change(node: Node) -> Node | None:
        if not isinstance(node, Name | Product):
            return None
        factors = list(factors_of(node))
        made: list[Node] = []
        while factors:
            name = factors.pop(0)
            call = factors[0] if factors and isinstance(factors[0], Bracket) else None
            call = call if call and all(isinstance(n, Name) for n in slots_of(call)) else None
            if (
                isinstance(name, Name)
                and _unindexed(name, call) in own
                and (at := _index_of(name, call))
            ):
                total = Product((Operator("sum", (other,)), *factors_of(weight(other))))
                powers = factors.pop(0) if call else name
                made.append(grouped(Ratio(weight(at), total), getattr(powers, "sup", ())))
            else:
                kept = isinstance(name, Name | Operator)
                made.append(name if kept else rewritten(name, change))
        return joined(made)

    return tuple(rewritten(node, change) for node in nodes) if len(own) == 1 else tuple(nodes)


def _count(nodes: Sequence[Node]) -> Name | None:
    """The one letter for a count that stands as a number."""
    inside = {id(n) for node in walk(*nodes) for n in names_in(*scripts_of(node))}
    inside |= {id(slot) for _, call in uses_in(*nodes) for slot in slots_of(call)}
    numbers = (n for n, call in uses_in(*nodes) if id(n) not in inside and not n.sub)
    counts = {replace(n, sup=()) for n in numbers if mainly(n, Concept.COUNT) and not n.font}
    called = {n for n, call in uses_in(*nodes) if Name in map(type, slots_of(call)[:1])}
    return next(iter(counts - called)) if len(counts - called) == 1 else None


def with_counted_sums(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """Beside the number n, a sum with no limits has n terms, and X̄ is the mean of n."""
    if (count := _count(nodes)) is None:
        return tuple(nodes)
    numbered = {bare(n) for n in names_in(*nodes) if len(n.sub) == 1 and names_in(*n.sub)}
    folds = [each for node in nodes for each in operators_in(node, "sum", "max", "min")]
    if any(limits(each) not in (None, (_ONE, count)) for each in folds):
        return tuple(nodes)

    def counted(kind: str, index: Node, *tests: Node) -> Operator:
        return Operator(kind, (Relation((index, _ONE), ("=",)), *tests), (count,))

    def change(node: Node) -> Node | None:
        match node:
            case Ratio(Product((Operator("sum", (Name() as index,), ()), Name() as entry)), below):
                if isinstance(below, Sum) and set(names_in(below)) == {count} and not entry.sup:
                    mean = Operator("sum", counted("sum", index).sub, (below,))
                    return Ratio(Product((mean, entry)), below)
            case Operator("sum" | "max" | "min" as kind, (Name(sub=()) as index,), ()):
                return counted(kind, index)
            case Operator("sum", (Relation((index, _), ("≠",)) as test,), ()):
                return counted("sum", index, test)
            case Name(accent="bar", sub=()) if replace(bare(node), accent="") in numbered:
                entry = replace(bare(node), accent="", sub=(letters.TERM_NUMBER,))
                total = Product((counted("sum", letters.TERM_NUMBER), entry))
                return grouped(Ratio(total, count), node.sup)
        return None

    return tuple(rewritten(node, change) for node in nodes)


def with_stochastic_rows(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """P_{ij} as the chance of j after i."""

    def change(node: Node) -> Node | None:
        if not mainly(node, Concept.TRANSITION) or node.sup or len(pair := pair_of(node)) != 2:
            return None
        if not all(isinstance(each, Name) and not is_word(each) for each in pair):
            return None
        law = Name(letters.SECOND_LAW.text.lower(), accent=node.accent)
        return grouped(Product((law, Bracket("(", (pair[1],), (pair[0],)))))

    clash = letters.SECOND_LAW.text.lower() in letters_in(*nodes)
    called = any(call for name, call in uses_in(*nodes) if mainly(name, Concept.TRANSITION))
    return tuple(nodes if clash or called else (rewritten(node, change) for node in nodes))


def with_chosen_actions(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """Where there are no states, π_t(a) is the chance of the event A_t = a that the step names."""
    events = (node.members[0] for node in walk(*nodes) if isinstance(node, Relation))
    chosen = {n for n in events if mainly(n, Concept.ACTION) and n.text.isupper()}
    if len(chosen) != 1 or any(mainly(n, Concept.STATE) and n.sub for n in names_in(*nodes)):
        return tuple(nodes)
    (action,) = chosen

    def change(node: Node) -> Node | None:
        factors = list(factors_of(node))
        for at, (name, call) in enumerate(pairwise(factors)):
            if mainly(name, Concept.POLICY) and scripts_of(name) == action.sub:
                if isinstance(call, Bracket) and [type(each) for each in slots_of(call)] == [Name]:
                    event = Relation((action, call.items[0]), ("=",))
                    factors[at : at + 2] = Operator("Pr"), replace(call, items=(event,))
        return None if tuple(factors) == factors_of(node) else rewritten(joined(factors), change)

    return tuple(rewritten(node, change) for node in nodes)


def with_drawn_actions(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """Where there are no states, E[f(A_t)] is Σ_a π_t(a) f(a), if f has no reward in it."""
    laws = {n for n, c in uses_in(*nodes) if mainly(n, Concept.POLICY) and len(slots_of(c)) == 1}
    if len(laws) != 1 or any(mainly(n, Concept.STATE) and n.sub for n in names_in(*nodes)):
        return tuple(nodes)
    (law,) = laws
    chosen, arm = Name("A", sub=law.sub), replace(letters.ACTION, primes=_UNUSED + 1)

    def change(node: Node) -> Node | None:
        match factors_of(node):
            case (*before, Operator("E", (), ()), Bracket(items=(body,), given=(), sup=())):
                paid = any(mainly(name, *notation.PAYMENTS) for name in names_in(body))
                if chosen in names_in(body) and not paid:
                    value = rewritten(body, lambda each: arm if each == chosen else None)
                    weight = law, Bracket("(", (arm,))
                    return joined([*before, Operator("sum", (arm,)), *weight, grouped(value)])
        return None

    return tuple(rewritten(node, change) for node in nodes)
