"""The state of one uninterpreted reading of a step, and what is bound at one place in it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from bellcheck.glossary import Glossary
from bellcheck.language.terms import Condition, Sort, Symbol, Term, Var
from bellcheck.latex.syntax import Name, Node
from bellcheck.latex.trees import letters_in
from bellcheck.lazy import lazy
from bellcheck.meaning.opaque.usage import Usage
from bellcheck.meaning.tensors import Value, number


@dataclass
class Step:
    """`nodes` are its two sides, then those of its hypotheses.

    `endless`: a sum to infinity is one, and not a sum to any limit. `linear`: its symbols may be
    vectors and matrices. `events`: what has a probability is a set.
    `numeric`: a plain letter is a number, so a bracket after it multiplies and a superscript on it
    is a power. `positive_constants`: ε, α and their like are positive.
    `variables`: its random variables, if all have one joint law.
    """

    glossary: Glossary
    nodes: Sequence[Node]
    usage: Usage
    read: Callable[[Place, Node], Value]
    endless: bool = False
    linear: bool = False
    weighted: bool = False  # A letter on a norm is its weight.
    events: bool = False
    numeric: bool = False
    positive_constants: bool = False
    variables: tuple[Name, ...] | None = None
    distinct: frozenset[Name] = frozenset()
    # What reading has shown of the symbols. The step is read again until these stop growing.
    positive: set[str] = field(default_factory=set)  # They stand under a log or a root.
    outdated: set[str] = field(default_factory=set)  # Those that were first read as of any sign.
    rates: set[str] = field(default_factory=set)  # An endless sum has their powers.
    vectors: dict[Hashable, str] = field(default_factory=dict)
    dimensions: dict[Hashable, Sort] = field(default_factory=dict)  # By kind of symbol and axis.
    constants: set[str] = field(default_factory=set)
    names: dict[tuple[Node, tuple[Sort, ...]], str] = field(default_factory=dict)
    written: dict[Symbol, Node] = field(default_factory=dict)
    moving: dict[Symbol, frozenset[str] | None] = field(default_factory=dict)  # None: with all.
    nonempty: dict[Condition, None] = field(default_factory=dict)
    provisos: dict[str, None] = field(default_factory=dict)
    depth: int = 0

    @lazy
    def letters(self) -> frozenset[str]:
        return letters_in(*self.nodes)


@dataclass(frozen=True)
class Place:
    step: Step
    bound: Mapping[str, Term] = field(default_factory=dict)
    chances: tuple[Term, ...] = ()  # What a random symbol depends on here.
    positive: bool = False
    fixed: frozenset[str] = frozenset()  # Letters that the mean around leaves as they are.
    random: frozenset[Name] = frozenset()  # Functions that it is a mean of, whatever their indices.
    drawn: frozenset[Node] = frozenset()  # Its subscript, where the w of E_w is no parameter.

    def var(self, spelling: str, sort: Sort) -> Var:
        self.step.depth += 1
        return Var(f"{{{spelling}}}_{{{self.step.depth}}}", sort)

    def read(self, node: Node) -> Value:
        return self.step.read(self, node)

    def number(self, node: Node) -> Term:
        return number(self.read(node))
