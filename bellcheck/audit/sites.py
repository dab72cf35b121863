"""A member of a formula as a place to edit: its parts, and changes to its text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bellcheck.glossary import Glossary
from bellcheck.language.terms import INTEGER, Sort
from bellcheck.latex.syntax import (
    Name,
    Node,
    Numeral,
    Operator,
    Span,
    Sum,
)
from bellcheck.latex.trees import factors_of, names_in, scripts_of, spelled, walk
from bellcheck.meaning.indices import INTEGER_LETTERS


@dataclass(frozen=True)
class Change:
    patches: tuple[tuple[Span, str], ...]
    description: str
    # It undoes a slip of the pen. Any other edit could as well undo something that was meant.
    is_typo: bool = True
    swaps_operator: bool = False  # In a definition or an update, that makes another algorithm.


@dataclass(frozen=True)
class Site:
    """A member to edit, with the words that an edit may draw on."""

    text: str
    member: Node
    vocabulary: Sequence[Node]  # The rest of the formula, and the definitions that it uses.
    glossary: Glossary
    sorts: Mapping[str, Sort]  # Of letters, in lower case.

    @property
    def gamma(self) -> str:
        return spelled(Name(self.glossary.discount))

    def is_discount(self, node: Node) -> bool:
        return isinstance(node, Name) and node.text == self.glossary.discount

    def source(self, node: Node) -> str:
        return self.text[node.span[0] : node.span[1]]

    def swap(self, node: Node, new: str, *, is_typo: bool = True) -> Change:
        start, end = node.span
        # A script without braces holds one token only.
        braced = f"{{{new}}}" if self.text[:start].rstrip()[-1:] in "_^" and start and new else new
        glued = braced[-1:].isalpha() and "\\" in braced and self.text[end : end + 1].isalpha()
        opens = braced[:1].isalpha() and self.text[start - 1 : start].isalpha()
        told = f"${new}$ for ${self.source(node)}$" if new else f"drop ${self.source(node)}$"
        return Change(((node.span, " " * opens + braced + " " * glued),), told, is_typo)

    def exchange(self, one: Node, other: Node) -> Change:
        patches = (one.span, self.source(other)), (other.span, self.source(one))
        return Change(patches, f"${self.source(one)}$ and ${self.source(other)}$ exchanged")

    def prefix(self, node: Node, new: str, *, is_typo: bool = True) -> Change:
        start = node.span[0]
        patches: tuple[tuple[Span, str], ...] = (((start, start), f"{new} "),)
        if isinstance(node, Sum):
            patches = (((start, start), rf"{new} \left("), ((node.span[1],) * 2, r"\right)"))
        return Change(patches, f"${new}$ before ${one_line(self.source(node))}$", is_typo)


def one_line(text: str) -> str:
    return " ".join(text.split())


def outside_scripts(site: Site) -> list[Node]:
    scripts = {id(n) for node in walk(site.member) for n in walk(*scripts_of(node))}
    return [node for node in walk(site.member) if id(node) not in scripts]


def sums_in(site: Site) -> list[Sum]:
    return [node for node in outside_scripts(site) if isinstance(node, Sum)]


def summands_in(site: Site) -> list[Node]:
    terms = [term for node in sums_in(site) for term in node.terms if not isinstance(term, Numeral)]
    return terms if isinstance(site.member, Sum) else [site.member, *terms]


def operands_in(site: Site, kinds: str) -> Iterator[tuple[Operator, Node]]:
    for node in walk(site.member):
        for operator, first in pairwise(factors_of(node)):
            if isinstance(operator, Operator) and operator.kind in kinds.split():
                yield operator, first


def counters_in(site: Site) -> list[str]:
    names = names_in(site.member, *site.vocabulary[:1])
    found = (
        spelled(n) for n in names if n.text in INTEGER_LETTERS and not (n.sub or n.sup or n.font)
    )
    return [
        each for each in dict.fromkeys(found) if site.sorts.get(each[0].lower(), INTEGER) is INTEGER
    ]


def patched(text: str, change: Change) -> str:
    for (start, end), new in sorted(change.patches, reverse=True):
        text = text[:start] + new + text[end:]
    return text
