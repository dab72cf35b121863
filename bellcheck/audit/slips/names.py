"""Slips in a name: an index off by one, another state, a mark lost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from bellcheck import notation
from bellcheck.audit.sites import (
    Change,
    Site,
    counters_in,
    operands_in,
)
from bellcheck.language.terms import Sort
from bellcheck.latex.syntax import (
    Bracket,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Relation,
    Slice,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    joined,
    names_in,
    scripts_of,
    slots_of,
    spelled,
    uses_in,
    walk,
)
from bellcheck.meaning.indices import INTEGER_LETTERS
from bellcheck.notation import Concept, letters, mainly


def _integers(site: Site) -> Iterator[Node]:
    """Each whole script, limit or exponent that is an integer."""
    for node in walk(site.member):
        for script in scripts_of(node):
            if isinstance(script, Relation):
                script = script.members[-1]
            if isinstance(script, Bracket) and len(script.items) == 1:
                script = script.items[0]
            for part in (script.first, script.last) if isinstance(script, Slice) else (script,):
                leaves = [n for n in walk(part) if not isinstance(n, Sum)]
                if all(isinstance(n, Numeral) or is_counter(n) for n in leaves):
                    if not (isinstance(node, Operator) and script in node.sub and is_counter(part)):
                        yield part


def is_counter(node: Node) -> bool:
    return isinstance(node, Name) and node.text in INTEGER_LETTERS and not node.sub


def shifted(node: Node, step: int) -> str | None:
    terms = (
        list(zip(node.signs, node.terms, strict=True)) if isinstance(node, Sum) else [("+", node)]
    )
    numerals = [(sign, t.text) for sign, t in terms if isinstance(t, Numeral)]
    if not all(text.isdigit() for _, text in numerals):
        return None
    constant = step + sum(int(sign + text) for sign, text in numerals)
    letters = "".join(sign + spelled(t) for sign, t in terms if not isinstance(t, Numeral))
    if not letters:
        return str(constant) if constant >= 0 else None
    return letters.removeprefix("+") + (f"{constant:+}" if constant else "")


def index_shifts(site: Site) -> Iterator[Change]:
    for node in _integers(site):
        for step in (1, -1):
            if (new := shifted(node, step)) is not None:
                yield site.swap(node, new)


def counter_swaps(site: Site) -> Iterator[Change]:
    counters = counters_in(site)
    for node in _integers(site):
        for leaf in walk(node):
            if not isinstance(leaf, Sum):
                others = (
                    c for c in counters if c not in spelled(node).replace("+", "-").split("-")
                )
                yield from (site.swap(leaf, other) for other in others)
        if isinstance(node, Name):
            summed = (spelled(n) for o, _ in operands_in(site, "sum") for n in bound_names(o))
            yield from (site.swap(node, f"{spelled(node)}+{s}") for s in summed if s in counters)


def member_swaps(site: Site) -> Iterator[Change]:
    """Another state for a state, another action for an action."""

    def sort_of(name: Name) -> Sort | None:
        sort = site.sorts.get(name.text.lower())
        return sort if sort and sort.finite and name.font != "cal" and not name.sup else None

    known = names_in(site.member, *site.vocabulary[:1])
    for name in filter(sort_of, names_in(site.member)):
        alike = {spelled(other) for other in known if sort_of(other) is sort_of(name)}
        if not name.sub:
            alike |= {name.text + "'" * count for count in (name.primes + 1, 0)}
        nearest = sorted(alike - {spelled(name)}, key=lambda other: (other[0] != name.text, other))
        yield from (site.swap(name, other) for other in nearest if _in_scope(site, other, name))


def namesakes(site: Site) -> Iterator[Change]:
    """The same letter with the decorations that it has elsewhere: v^{(t)} for v, π for π'."""
    others = names_in(site.member, *site.vocabulary)
    written = Counter(map(spelled, names_in(site.member, *site.vocabulary[:1])))
    yield from _lone_marks(site)
    for name in (
        each for each in names_in(site.member) if mainly(each, *notation.TABLES, Concept.POLICY)
    ):
        own = spelled(name)
        alike = {
            spelled(other): other for other in (*others, letters.PI) if other.text == name.text
        }
        for spelling, other in alike.items():
            if mainly(name, Concept.POLICY):
                unheard_of = (
                    site.glossary.survey.mentions.get(own, 0) < 2
                    and written[own] == 1
                    and bool(name.sub)
                )
                # Where both policies are still there afterwards, no tie between them is undone.
                is_typo = unheard_of or (written[own] > 1 and written[spelling] > 0)
            else:
                counters = map(spelled, names_in(*other.sub, *other.sup))
                usable = all(_in_scope(site, counter, name) for counter in counters)
                is_typo = usable and _uncounted(name) == _uncounted(other)
            # An index that was lost is a slip; one that is there is meant.
            loses_index = (
                not mainly(name, Concept.POLICY)
                and name != _uncounted(name)
                and other == _uncounted(other)
            )
            if spelling != own and not loses_index:
                yield site.swap(name, spelling, is_typo=is_typo)


def _in_scope(site: Site, index: str, at: Node) -> bool:
    """Whether an index means something at a place: it is free, or the place is under its binder."""
    binding = [
        node
        for node in walk(site.member, *site.vocabulary[:1])
        for factor in (node.factors if isinstance(node, Product) else ())
        if isinstance(factor, Operator) and index in map(spelled, bound_names(factor))
    ]
    under = {id(each) for each in walk(*binding)}
    elsewhere = (n for n in names_in(site.member, *site.vocabulary[:1]) if id(n) not in under)
    return not binding or id(at) in under or index in map(spelled, elsewhere)


def _uncounted(name: Name) -> Name:
    """The name without the scripts that count steps or iterates."""

    def kept(scripts: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(script for script in scripts if not all(map(is_counter, names_in(script))))

    return replace(name, sub=kept(name.sub), sup=kept(name.sup))


def _lone_marks(site: Site) -> Iterator[Change]:
    """The one π among stars, or the one star among π's."""
    names = names_in(site.member, *site.vocabulary[:1])
    marks = Counter(n.text for n in names if mainly(n, Concept.POLICY) or n == letters.OPTIMAL)
    policies = {
        (name.primes, name.accent, name.sup) for name in names if mainly(name, Concept.POLICY)
    }
    if len(marks) == 2 and policies == {(0, "", ())}:
        for value in names_in(site.member):
            for mark in value.sub + value.sup if mainly(value, *notation.TABLES) else ():
                if isinstance(mark, Name) and marks[mark.text] == 1:
                    other = letters.PI if mark == letters.OPTIMAL else letters.OPTIMAL
                    yield site.swap(mark, spelled(other))


def tables(site: Site) -> Iterator[Change]:
    """V(s) for Q(s, a), under a sum over a."""
    folds = (n for total, _ in operands_in(site, "sum max") for n in bound_names(total))
    actions = dict.fromkeys(spelled(name) for name in folds if mainly(name, Concept.ACTION))
    for name, call in uses_in(site.member):
        if mainly(name, Concept.VALUE) and call is not None and len(slots_of(call)) == 1:
            letter = letters.ACTION_VALUE.text
            table = spelled(replace(name, text=letter if name.text.isupper() else letter.lower()))
            for action in actions:
                new = f"{table}({site.source(call.items[0])}, {action})"
                yield site.swap(joined((name, call)), new)
