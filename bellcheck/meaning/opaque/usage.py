"""What the way in which a step uses its letters shows: which count, and which share a set.

Letters that fill the same place of the same symbol, as in f(a) and Σ_b f(b), share a set.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeGuard

from bellcheck import notation
from bellcheck.glossary import Glossary
from bellcheck.glossary.heads import is_parameter
from bellcheck.language.terms import PARAMETER, Sort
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
    Slice,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    is_word,
    names_in,
    operators_in,
    scripts_of,
    slots_of,
    spelled,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.meaning.implied import averaged_letters
from bellcheck.notation import Concept, letters, mainly, written_as

_SETS = (Concept.STATE_SET, Concept.ACTION_SET, Concept.REWARD_SET)


@dataclass(frozen=True)
class Usage:
    counts: frozenset[Node]  # The limits of sums, and the letters that a subscript shifts.
    numbers: frozenset[Node]  # The names that stand somewhere as a term, with no bracket after.
    sets: Mapping[str, Sort]  # By lower-case letter, where all its sums have one range.
    laws: frozenset[Node]  # The names that are drawn from, or that the text calls distributions.
    variables: frozenset[Node]  # What derivatives are taken in.
    random: frozenset[Node]  # Letters that elsewhere count or are constant, as h in Var[h].
    transposes: frozenset[int]  # The names and brackets, by identity, that are transposed.

    def set_of(self, node: Node) -> Sort | None:
        return self.sets.get(node.text.lower()) if _may_index(node) else None


def usage(glossary: Glossary, nodes: Sequence[Node]) -> Usage:
    counts = frozenset(_counts(nodes))
    flipped = [node for node in walk(*nodes) if _is_transposed(glossary, node, counts)]
    inner = [node for node in walk(*nodes) if isinstance(node, Bracket) and _is_on_vectors(node)]
    sets: dict[str, Sort] = {}
    for family in _families(nodes):
        if (sort := _shared_set(glossary, nodes, family, [*flipped, *inner])) is not None:
            sets |= dict.fromkeys(family, sort)
    laws = frozenset(_laws(glossary, nodes))
    variables = frozenset(s for node in nodes for o in operators_in(node, "grad") for s in o.sub)
    return Usage(
        counts,
        frozenset(map(_unraised, _numbers(nodes))),
        sets,
        laws,
        variables,
        averaged_letters(glossary, nodes),
        frozenset(map(id, flipped)),
    )


def _is_on_vectors(bracket: Bracket) -> bool:
    ordered = bracket.sub and (
        isinstance(bracket.sub[0], Numeral) or letters.INFINITY.has(bracket.sub[0])
    )
    return bracket.kind == "⟨" or (bracket.kind == "‖" and bool(ordered or bracket.sup))


def _laws(glossary: Glossary, nodes: Sequence[Node]) -> Iterator[Node]:
    for operator in (each for node in nodes for each in operators_in(node, "E", "Var")):
        for script in operator.sub:
            law = factors_of(script.members[-1] if isinstance(script, Relation) else script)[0]
            if letters.LAWS.has(law) or written_as(law, Concept.POLICY):
                yield law
    for name, call in uses_in(*nodes):
        chooses = call is not None and all(written_as(each, Concept.ACTION) for each in call.items)
        if glossary.means(name, Concept.POLICY) or (chooses and written_as(name, Concept.POLICY)):
            yield name
    uses = [(name, slots_of(call)) for name, call in uses_in(*nodes) if len(slots_of(call)) == 1]
    first = [slots for name, slots in uses if mainly(name, Concept.TRANSITION)]
    if any(operators_in(node, "log") or Ratio in map(type, walk(node)) for node in nodes):
        yield from (name for name, slots in uses if name == letters.SECOND_LAW and slots in first)


def is_constant(glossary: Glossary, name: Node) -> bool:
    if not isinstance(name, Name):
        return False
    counts = mainly(name, *notation.INTEGERS) and not (name.font or name.sub)
    return counts or name.text == glossary.discount or letters.CONSTANTS.has(name)


def _is_transposed(glossary: Glossary, node: Node, counts: frozenset[Node]) -> bool:
    if not isinstance(node, Name | Bracket) or not node.sup:
        return False
    top = node.sup[-1]
    if not letters.TRANSPOSE.has(top) or letters.SURE_TRANSPOSE.has(top):
        return letters.SURE_TRANSPOSE.has(top)
    inside = [node] if isinstance(node, Name) else names_in(*node.items)
    if top in counts:
        return any(is_parameter(name) or name.font == "bold" for name in inside)
    return not all(is_constant(glossary, name) for name in inside)


def limits(operator: Operator) -> tuple[Node, Node] | None:
    match operator.sub, operator.sup:
        case (Relation((Name(), first), ("=",)), *_), (last,):
            return first, last
        case (Relation((Name(), first), ("≥",)),), () if operator.kind == "sum":
            return first, Name(next(iter(letters.INFINITY)))
        case (Relation((Name() as index, last), ("≤",)),), () if mainly(index, Concept.COUNT):
            return Numeral("1"), last
    return None


def _counts(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in walk(*nodes):
        if is_operator(node, "sum", "prod", "max", "min"):
            yield from (atom for end in limits(node) or () for atom in _atoms(end))
        elif isinstance(node, Name):
            yield from (atom for s in node.sub if isinstance(s, Sum) for atom in _atoms(s))


def _unraised(node: Node) -> Node:
    powers = isinstance(node, Name) and all(isinstance(top, Numeral) for top in node.sup)
    return replace(node, sup=()) if powers and isinstance(node, Name) else node


def _numbers(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in walk(*nodes):
        match node:
            case Sum(terms, _):
                yield from terms
            case Ratio(above, below):
                yield from (above, below)
            case Product(factors):
                pairs = zip(factors, (*factors[1:], None), strict=True)
                yield from (
                    each for each, after in pairs if not isinstance(after, Bracket) or after.silent
                )


def may_be_a_number(name: Node, nodes: Sequence[Node]) -> bool:
    """A plain letter, unless the step also applies it to indices."""
    if not letters.COEFFICIENTS.has(name) or name.font or name.primes:
        return False
    calls = (call for each, call in uses_in(*nodes) if each.text == name.text and call)
    return all(len(slots_of(call)) == 1 and isinstance(call.items[0], Sum) for call in calls)


def is_a_power(top: Node) -> bool:
    """Whether a superscript can be an exponent, as a star, a policy or a bracket cannot."""
    marks = letters.STAR | letters.TRANSPOSE | letters.SIGNED_PARTS
    labels = (n.text in marks or is_word(n) or mainly(n, Concept.POLICY) for n in names_in(top))
    return not isinstance(top, Bracket | Relation | Slice) and not any(labels)


def has_plain_numbers(nodes: Sequence[Node]) -> bool:
    """Whether some letter would be read otherwise if it were known to be a number."""
    return any(
        call is not None or (len(name.sup) == 1 and is_a_power(name.sup[0]))
        for name, call in uses_in(*nodes)
        if (call or name.sup) and name.sup != (Numeral("2"),)
        if may_be_a_number(name, nodes)
    )


def _atoms(node: Node) -> list[Node]:
    match unwrapped(node):
        case Sum(terms, _):
            return [atom for term in terms for atom in _atoms(term)]
        case Product((Name(), Bracket())) | Bracket("|") | Name() as atom:
            return [] if letters.INFINITY.has(atom) else [atom]
    return []


def _may_index(node: Node) -> TypeGuard[Name]:
    if not isinstance(node, Name) or len(node.text) > 1 or node.font in ("cal", "bb"):
        return False
    if node.text.isupper() and not node.sub:  # A set, or a count.
        return False
    return node.text.isalpha() and not (is_parameter(node) or mainly(node, Concept.POLICY))


def pair_of(name: Name) -> Sequence[Node]:
    """The items of a subscript, where `ij` is two."""
    return [each for script in name.sub for each in factors_of(script)]


def _alike(nodes: Sequence[Node]) -> Iterator[Sequence[Node]]:
    places: dict[tuple[object, ...], list[Node]] = {}
    for name, call in uses_in(*nodes):
        # p(x) and p(y) may be two laws.
        listed = () if letters.LAWS.has(name) else slots_of(call)
        for kind, items in enumerate((pair_of(name), listed)):
            for at, item in enumerate(items):
                places.setdefault((name.text, name.accent, kind, len(items), at), []).append(item)
        if letters.KRONECKER.has(name) and len(pair_of(name)) == 2:
            yield pair_of(name)
    yield from places.values()
    for node in walk(*nodes):
        if isinstance(node, Relation) and node.signs in (("=",), ("≠",)):
            yield node.members


def _families(nodes: Sequence[Node]) -> list[frozenset[str]]:
    family = {n.text.lower(): frozenset({n.text.lower()}) for n in names_in(*nodes)}
    for group in _alike(nodes):
        own = [family[n.text.lower()] for n in group if _may_index(n)]
        joined = frozenset().union(*own)
        if len(joined & letters.FIRM_INDICES) < 2:
            family |= dict.fromkeys(joined, joined)
    return list(dict.fromkeys(family.values()))


def _is_whole(index: Node, within: Node) -> bool:
    """As in s ∈ S and x ∈ X."""
    head, *rest = factors_of(within)
    if any(isinstance(each, Mark) and each.sign != "×" for each in rest):
        return False
    if not isinstance(head, Name) or head.sub or head.primes or head.accent:
        return False
    if any(map(letters.STAR.has, head.sup)):
        return False
    if mainly(index, Concept.REWARD) and mainly(head, Concept.STATE_SET, Concept.ACTION_SET):
        return False
    return written_as(head, *_SETS) or head.text.lower() == getattr(index, "text", "")


def range_of(operator: Operator) -> str:
    """Nothing for a whole set, less what ≠ leaves out; else a spelling of the range."""
    ranges = [
        item
        for item in operator.sub
        if isinstance(item, Relation) and item.signs not in (("∼",), ("≠",))
        if not (item.signs == ("∈",) and _is_whole(*item.members))
    ]
    ends = (*(m for item in ranges for m in item.members[1:]), *operator.sup)
    said = ("".join(sign for item in ranges for sign in item.signs), *map(spelled, ends))
    return "" if operator.kind == "E" else " ".join(said).strip()


def sort_of(glossary: Glossary, letter: str, within: str = "") -> Sort:
    known = glossary.sorts.get(letter)
    label = known.name if known is not None and known.finite else f"value of {letter}"
    return Sort(f"{label}|{within}" if within else label)


def is_a_part(sort: Sort | None) -> bool:
    return sort is not None and "|" in sort.name


def _shared_set(
    glossary: Glossary, nodes: Sequence[Node], family: frozenset[str], vectors: Sequence[Node]
) -> Sort | None:
    operators = [node for node in walk(*nodes) if isinstance(node, Operator)]
    binders = [o for o in operators if any(n.text.lower() in family for n in bound_names(o))]
    if not binders or any(mainly(Name(letter), Concept.TIME) for letter in family):
        return None
    letter = min(family, key=lambda x: (x not in glossary.sorts, x))
    counted = [each for each in binders if limits(each)]
    ranges = {range_of(each) for each in counted or binders}
    inside = (n for o in binders for item in scripts_of(o) for n in names_in(*_ends(item, o)))
    if len(ranges) > 1 or any(name.text in family for name in inside):
        return None
    bare = {n.text for n in names_in(*vectors)}
    bare |= {n.text for n, call in uses_in(*nodes) if any(call is each for each in vectors)}
    entries = any(n.text in bare and _is_entry(n, family) for n in names_in(*nodes))
    if not counted:
        within = ranges.pop()
        wholly = entries and not within and not any(n.sub for n in names_in(*vectors))
        return PARAMETER if wholly else sort_of(glossary, letter, within)
    # Σ from 1 to K runs over a whole set, if it meets another index of that set.
    if any(range_of(each) for each in binders if each not in counted) or _computes(nodes, family):
        return None
    if entries:
        return PARAMETER
    bound = {n.text.lower() for each in counted for n in bound_names(each)}
    derived = any(is_operator(each, "grad") for each in operators)
    return sort_of(glossary, letter) if family - bound or binders != counted or derived else None


def _ends(item: Node, operator: Operator) -> Sequence[Node]:
    if isinstance(item, Relation):
        return () if item.signs in (("∼",), ("≠",)) else item.members[1:]
    return (item,) * (item in operator.sup)


def _is_entry(name: Name, family: frozenset[str]) -> bool:
    return len(name.sub) == 1 and letters.SAMPLES.has(name.sub[0]) and name.sub[0].text in family


def _computes(nodes: Sequence[Node], family: frozenset[str]) -> bool:
    """Whether one of the letters, or the end of their range, is anything but a label."""
    labels: list[Node] = []
    ends: set[str] = set()
    for node in walk(*nodes):
        if isinstance(node, Operator):
            labels += names_in(*scripts_of(node))
            if any(n.text.lower() in family for n in bound_names(node)):
                ends |= {n.text for n in names_in(*node.sup)}
        elif isinstance(node, Relation):
            labels += node.members
    for name, call in uses_in(*nodes):
        labels += (*pair_of(name), *slots_of(call))
    skipped = {id(each) for each in labels if not isinstance(each, Mark)}
    return any(
        (name.text in ends or (name.text in family and not name.sub)) and id(name) not in skipped
        for name in names_in(*nodes)
    )
