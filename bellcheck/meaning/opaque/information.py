"""Entropies, divergences and mutual information, written out as sums over their laws."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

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
    factors_of,
    joined,
    names_in,
    rewritten,
    scripts_of,
    slots_of,
    unwrapped,
    uses_in,
)
from bellcheck.meaning.abbreviations import with_calls
from bellcheck.meaning.information import divergence_kind
from bellcheck.meaning.opaque import functions
from bellcheck.notation import Concept, letters, mainly, written_as

_LOG = Operator("log")


def written_out(
    before: Sequence[Node], call: Bracket, nodes: Sequence[Node], *, halved: bool
) -> tuple[int, Node] | None:
    """How many factors before the call spell such a quantity, and its value there."""
    name, sides = before[-1], [*call.items, *call.versus]
    assert isinstance(name, Name)
    if name.primes:
        return None
    if mainly(name, Concept.ENTROPY) and not name.sub:
        entropy = _of_variables(call) or _entropy(call, nodes)
        return None if entropy is None else (1, entropy)
    if letters.INFORMATION.has(name) and len(call.items) == len(call.params) == 1 and not name.sub:
        whole = replace(call, params=(), sup=())
        first, second = map(_of_variables, (whole, replace(whole, given=call.params + call.given)))
        if first is None or second is None:
            return None
        return 1, Sum((first, Bracket("(", (second,))), ("+", "-"))
    kinds = [divergence_kind(each) for each in (name, Name("", sub=tuple(before[-2:])))]
    kinds = kinds[: len(before)]
    if call.given or len(sides) != 2 or not any(kinds):
        return None
    closed = functions.between_gaussians(*sides) or functions.between_coins(*sides)
    if Concept.KL in kinds and closed is not None:
        return kinds.index(Concept.KL) + 1, closed
    if (found := _densities(sides, nodes)) is None:
        return None
    total, (one, other) = found
    if Concept.TOTAL_VARIATION in kinds:
        gap = Bracket("|", (Sum((one, other), ("+", "-")),))
        half = Ratio(Numeral("1"), Numeral("2" if halved else "1"))
        return kinds.index(Concept.TOTAL_VARIATION) + 1, joined([half, total, gap])
    return kinds.index(Concept.KL) + 1, joined([total, *factors_of(one), _LOG, Ratio(one, other)])


def _of_variables(call: Bracket) -> Node | None:
    """H(X, Y | Z), the entropy of random variables."""
    listed = (*call.items, *call.given)
    named = [n for n in listed if isinstance(n, Name) and n.text.isupper() and not scripts_of(n)]
    if len(named) < len(listed) or call.params or any(map(letters.LAWS.has, named)):
        return None
    values = tuple(Name(name.text.lower()) for name in named)
    # Each is named, since p(x) and p(y) may be taken for one function.
    events = tuple(Relation(pair, ("=",)) for pair in zip(named, values, strict=True))
    cut, law = len(call.items), letters.PROBABILITY
    surprise = (_LOG, law, Bracket("(", events[:cut], events[cut:]))
    return Sum((Product((Operator("sum", values), law, Bracket("(", events), *surprise)),), ("-",))


def _entropy(call: Bracket, nodes: Sequence[Node]) -> Node | None:
    """That of one law, or the cross-entropy of two."""
    sides = [*call.items, *call.versus]
    if call.given or len(sides) > 2:
        return None
    if len(sides) == 1 and (closed := functions.of_gaussian(sides[0])) is not None:
        return closed
    if (found := _densities(sides, nodes)) is None:
        return None
    total, laws = found
    return Sum((joined([total, *factors_of(laws[0]), _LOG, *factors_of(laws[-1])]),), ("-",))


def _may_be_a_law(name: Name) -> bool:
    second = name.text == letters.SECOND_LAW.text
    return second or letters.LAWS.has(name) or written_as(name, Concept.POLICY, Concept.LAW)


def _densities(sides: Sequence[Node], nodes: Sequence[Node]) -> tuple[Operator, list[Node]] | None:
    """A sum over the variables, and each law as a function of them: p, p(x) and p(· | y) serve."""
    uses = [use for side in sides for use in _laws_in(side)]
    if not all(map(_laws_in, sides)) or (variables := _variables(uses, nodes)) is None:
        return None
    calls = {}
    for name in (name for name, call in uses if call is None):
        # It is called as it is elsewhere in the step.
        seen = (c for n, c in uses_in(*nodes) if n == name and c and len(c.items) == len(variables))
        calls[name] = replace(next(seen, Bracket("(", ())), items=variables, sup=())

    def at_the_variable(side: Node) -> Node:
        (called,) = with_calls([unwrapped(side)], calls)
        called = rewritten(called, lambda n: variables[0] if letters.is_placeholder(n) else None)
        simple = len(factors_of(called)) == 2 and isinstance(factors_of(called)[0], Name)
        return called if simple else Bracket("(", (called,), silent=True)

    return Operator("sum", variables), [at_the_variable(side) for side in sides]


def _laws_in(side: Node) -> list[tuple[Name, Bracket | None]]:
    """Those that a side is built from, as a mixture or a product is."""
    parts = (part for n, call in uses_in(side) for part in (*scripts_of(n), *slots_of(call)))
    inside = set(map(id, names_in(*parts)))
    return [(n, call) for n, call in uses_in(side) if _may_be_a_law(n) and id(n) not in inside]


def _variables(
    uses: Sequence[tuple[Name, Bracket | None]], nodes: Sequence[Node]
) -> tuple[Name, ...] | None:
    """The first law's. Each other law may have only some of them, as a marginal does."""
    calls = [(name, call) for name, call in uses if call is not None]
    for name, call in calls:
        # π(s) is a whole law, at the state s.
        at_a_state = mainly(call.items[0], Concept.STATE) and len(call.items) == 1
        if at_a_state and not (call.given or letters.LAWS.has(name)):
            return None
    own = [call.items for _, call in calls if not any(map(letters.is_placeholder, call.items))]
    laws = [name for name, _ in uses]
    elsewhere = (call.items for name, call in uses_in(*nodes) if call and name in laws)
    plain = (
        items
        for items in (*own, *elsewhere)
        if not any(is_parameter(n) or letters.is_placeholder(n) for n in items)
    )
    conditions = [each for _, call in calls for each in call.given]
    unnamed = letters.ACTION if letters.VARIABLE in conditions else letters.VARIABLE
    found = next(plain, (unnamed,))
    names = tuple(each for each in found if isinstance(each, Name))
    dotted = len(own) < len(calls)
    if names != found or (dotted and names[1:]) or any(set(items) - set(names) for items in own):
        return None
    return names
