"""The ways to say what a sum or a product runs over, each brought to Σ_{i=1}^n or Σ_a."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bellcheck.latex.syntax import (
    Bracket,
    Dots,
    Misprint,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Raised,
    Relation,
    Slice,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    joined,
    mentions,
    names_in,
    parts,
    scripts_of,
    slots_of,
    spelled,
    uses_in,
    walk,
    with_parts,
)
from bellcheck.notation import INTEGERS, Concept, letters, mainly, written_as

_ONE = Numeral("1")


def with_usual_limits(run: Sequence[Node], _: Node) -> Sequence[Node] | None:
    """Σ_{i=1}^{i=n}, Σ_{1≤i≤n}, Σ_{i=1,…,n}, Σ_{i=1:n}, Σ_{i∈[n]}, Σ_i^n and Σ_1^n."""
    total, *operand = run
    if not is_operator(total, "sum", "prod") or (found := _limits(total, operand)) is None:
        return None
    index, first, last = found
    start = Relation((index, first), ("=",), span=total.sub[0].span)
    return [replace(total, sub=(start,), sup=(last,)), *operand]


def counts_all(total: Operator) -> bool:
    """Whether its limits may number a whole set: 1 to n, or 0 to n or n − 1."""
    firsts = [i.members[1] for i in total.sub if isinstance(i, Relation) and i.signs == ("=",)]
    match firsts, total.sup:
        case [Numeral("0")], (Sum((_, Numeral("1")), ("+", "-")),):
            return True
        case [] | [Numeral("0" | "1")], tops:
            return not any(isinstance(top, Sum) or top in bound_names(total) for top in tops)
    return False


def leaves_first_time_open(node: Node) -> bool:
    """Whether it is a Σ_{t∈[T]}, whose 1 was supplied here. Some mean 0 to T − 1."""
    match node:
        case Operator(sub=(Relation((index, Numeral(span=(start, end))), ("=",)),)):
            return start == end and mainly(index, Concept.TIME)
    return False


def is_endless(limit: Node, sign: str = "+") -> bool:
    """Whether it is the infinity of that sign."""
    terms = zip(limit.terms, limit.signs, strict=True) if isinstance(limit, Sum) else [(limit, "+")]
    return any(own == sign and any(map(letters.INFINITY.has, names_in(t))) for t, own in terms)


def _limits(total: Operator, operand: Sequence[Node]) -> tuple[Name, Node, Node] | None:
    nowhere = (total.span[1],) * 2
    match total.sub, total.sup:
        case (Relation((Name() as i, first), ("=",)),), (Name(sub=()) as top,) if (
            letters.MISTYPED_INFINITY.has(top)
        ):
            return i, first, replace(letters.ENDLESS, span=top.span)
        case (Relation((Name() as i, first), ("=",)),), (Name(sub=(sample,)) as top,):
            # Each sampled episode has a length of its own.
            sampled = i == letters.STEP and letters.SAMPLES.has(sample)
            own = sampled and mainly(top, Concept.HORIZON)
            return (i, first, replace(top, sub=())) if own else None
        case (Relation((Name() as i, first), ("=",)),), (Relation((same, last), ("=",)),):
            return (i, first, last) if same == i else None
        case (Relation((first, Name() as i, last), ("≤", "≤")),), () if _is_counter(i):
            return i, first, last
        case (Relation((first, Name() as i, last), ("≤", "<")),), () if _is_counter(i):
            return i, first, Sum((last, replace(_ONE, span=nowhere)), ("+", "-"), span=last.span)
        case (Relation((Name() as i, Slice(first, last)), ("=",)),), ():
            return i, first, last
        case (Relation((Name() as i, first), ("=",)), *rest), () if _is_counter(i):
            ends = _ends([first, *rest] if rest else _around_dots(first))
            return None if ends is None else (i, *ends)
        case (Relation((Name() as i, Bracket("[", (last,))), ("∈",)),), () if _is_counter(i):
            return (i, replace(_ONE, span=nowhere), last) if _is_counter(last) else None
        case (Relation((Name() as i, Bracket("{", listed)), ("∈",)),), () if _is_counter(i):
            ends = _ends(listed)
            return None if ends is None else (i, *ends)
        case (Name() as i,), (last,) if operand and letters.SAMPLES.has(i) and not scripts_of(i):
            if not any(map(letters.INFINITY.has, names_in(last))) and mentions(joined(operand), i):
                return i, replace(_ONE, span=nowhere), last
        case (Numeral() as first,), (last,) if operand:
            free = _counters(joined(operand), names_in(last))
            if len(free) == 1:
                return replace(free[0], span=nowhere), first, last
    return None


def _is_counter(node: Node) -> bool:
    return mainly(node, *INTEGERS) and not scripts_of(node) and not node.font


def _around_dots(node: Node) -> Sequence[Node]:
    """1 … n − 1, which has no commas, as a list."""
    first, *more = node.terms if isinstance(node, Sum) else (node,)
    match factors_of(first):
        case (start, Dots() as dots, end):
            last = replace(node, terms=(end, *more)) if isinstance(node, Sum) else end
            return start, dots, replace(last, span=(end.span[0], node.span[1]))
    return ()


def _ends(listed: Sequence[Node]) -> tuple[Node, Node] | None:
    """The first and the last of a list that counts by ones."""
    match listed:
        case [first, Dots(), last]:
            return first, last
        case [Numeral("0") as first, Numeral("1"), Dots(), last]:
            return first, last
        case [Numeral("1") as first, Numeral("2"), Dots(), last]:
            return first, last
    return None


def _counters(operand: Node, taken: Sequence[Name]) -> list[Name]:
    powers = (node.exponent for node in walk(operand) if isinstance(node, Raised))
    scripts = names_in(*powers, *(script for node in walk(operand) for script in scripts_of(node)))
    own = (n for n in scripts if _is_counter(n) and n.text.islower() and n not in taken)
    return [name for name in dict.fromkeys(own) if mentions(operand, name)]


def with_implied_indices(members: Sequence[Node]) -> tuple[tuple[Node, ...], list[Misprint]]:
    """A sum with no index runs over the letters that stand nowhere but under such sums.

    Also tells of each index that was supplied. It is a guess, unless a law of it comes next.
    """
    if not any(map(_may_be_a_bare_sum, walk(*members))):
        return tuple(members), []
    outside = [name for member in members for name in _outside(member, ())]
    supplied: list[Misprint] = []

    def changed(node: Node, bound: Sequence[Name]) -> Node:
        made = []
        for at, part in enumerate(parts(node)):
            rest = node.factors[at + 1 :] if isinstance(node, Product) else ()
            if rest and _may_be_a_bare_sum(part):
                if over := _indices(part, rest, [*outside, *bound]):
                    part = Operator("sum", over, span=part.span)
                    message = f"a sum is taken to run over ${', '.join(map(spelled, over))}$"
                    sure = _is_a_law(rest[0]) and _asks_for(rest[1:], over)
                    supplied.append(Misprint(message, part.span, doubtful=not sure))
            bound = [*bound, *bound_names(part)] if isinstance(part, Operator) else bound
            made.append(changed(part, bound))
        return with_parts(node, made) if made != parts(node) else node

    return tuple(changed(member, ()) for member in members), supplied


def _may_be_a_bare_sum(node: Node) -> bool:
    """The letter Σ is one too, unless it turns out to be a covariance."""
    if is_operator(node, "sum"):
        return not scripts_of(node)
    return letters.SIGMA.has(node) and not (node.font or node.accent or node.sup or node.sub[1:])


def _outside(node: Node, bound: Sequence[Name]) -> Iterator[Name]:
    if isinstance(node, Name) and node not in bound:
        yield node
    for at, part in enumerate(parts(node)):
        if isinstance(node, Product) and _may_be_a_bare_sum(part) and node.factors[at + 1 :]:
            return
        bound = [*bound, *bound_names(part)] if isinstance(part, Operator) else bound
        yield from _outside(part, bound)


def _indices(total: Node, rest: Sequence[Node], taken: Sequence[Name]) -> tuple[Name, ...]:
    """Those of the factors up to the next such sum."""
    end = next((at for at, factor in enumerate(rest) if _may_be_a_bare_sum(factor)), len(rest))
    if not end or any(isinstance(item, Relation) for item in getattr(rest[0], "items", ())):
        return ()  # The latter has lost the _ before its limit.
    own = joined(rest[:end])
    if written := scripts_of(total):
        free = [n for n in written if isinstance(n, Name) and n not in taken and mentions(own, n)]
        return tuple(free)
    if isinstance(total, Name) and not _is_a_law(rest[0]):
        return ()
    taken = [*taken, *set(names_in(own)).difference(_outside(own, ()))]  # An inner sum's.
    found = _counters(own, taken)
    if len(found) > 1:
        return ()
    found = found or [n for n in _arguments(own) if n not in taken and mentions(own, n)]
    return tuple(replace(name, span=(total.span[1],) * 2) for name in found)


def _is_a_law(node: Node) -> bool:
    return mainly(node, Concept.POLICY, Concept.TRANSITION) or is_operator(node, "Pr")


def _asks_for(factors: Sequence[Node], indices: tuple[Name, ...]) -> bool:
    return any(isinstance(c, Bracket) and c.given and c.items == indices for c in factors[:1])


def _arguments(operand: Node) -> list[Name]:
    """A letter that is only ever a condition of the laws is not summed over."""
    calls = [(name, call) for name, call in uses_in(operand) if call is not None]
    given = {slot for _, call in calls for slot in call.given}
    asked = {
        slot
        for name, call in calls
        if call.given or (written_as(name, Concept.LAW, Concept.TRANSITION) and not call.items[1:])
        for slot in call.items
    }
    scripts = (n for name in names_in(operand) for s in name.sub for n in factors_of(s))
    listed = [slot for _, call in calls for slot in slots_of(call)]
    listed += [each for each in scripts if mainly(each, Concept.STATE, Concept.ACTION)]
    return [
        each
        for each in dict.fromkeys(listed)
        if isinstance(each, Name) and (each in asked or each not in given)
        if len(each.text) == 1 and each.text.isalpha() and not each.sup and each.font != "cal"
        if not written_as(each, Concept.PARAMETER) and not mainly(each, Concept.POLICY)
    ]
