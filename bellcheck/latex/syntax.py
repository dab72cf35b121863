"""The syntax tree of a formula. It knows nothing of MDPs.

The tree is flat wherever only meaning can decide. `\\sum_a \\pi(a|s) Q(s,a)` is one `Product` of
five factors: the operator, a name, a bracket, a name, a bracket. Whether a bracket is a call or a
factor, and how far an operator reaches, is not settled here.

Spans are half-open offsets into the formula's text, and take no part in equality. A node's span
covers all of its text, fonts and closing braces too, so that replacing it leaves valid LaTeX.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import partial
from operator import attrgetter
from typing import Any, ClassVar, TypeAlias, TypeVar, dataclass_transform

Span: TypeAlias = tuple[int, int]
T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def _node(cls: type[T]) -> type[T]:
    """Frozen for the type checker only: at run time that would triple the cost of making one."""
    cls.__doc__ = cls.__doc__ or cls.__name__
    made: Any = dataclass(repr=False, eq=False)(cls)
    made.compared = tuple(each.name for each in fields(made) if each.compare)
    made._content = attrgetter("__class__", *made.compared)
    return cls


@_node
class Node:
    span: Span = field(default=(0, 0), compare=False, kw_only=True)

    compared: ClassVar[tuple[str, ...]]  # The names of the fields, but for spans.
    _content: ClassVar[Callable[[Node], object]]
    _hash: ClassVar[int] = 0

    def __eq__(self, other: Any) -> bool:
        if self is other:
            return True
        content = type(self)._content
        return type(other) is type(self) and content(self) == content(other)

    def __hash__(self) -> int:
        if not self._hash:
            self.__dict__["_hash"] = hash(type(self)._content(self))
        return self._hash

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in self.compared)
        return f"{type(self).__name__}({', '.join(shown)})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Without what is remembered on it: a hash holds in one process only."""
        return partial(type(self), **{f.name: getattr(self, f.name) for f in fields(self)}), ()


@_node
class Numeral(Node):
    text: str  # As printed: "2", "0.50".


@_node
class Name(Node):
    """A symbol with its decorations.

    `text` is one letter (Greek as Unicode, variants merged: ε for both epsilons), a word set in
    an upright or text font ("old", "KL", "fall off a cliff"), a mark ("*" for every star, "∞",
    "·" for a placeholder dot, "⊤" for a transpose sign, "+", "-", "∅"), or an unknown command
    with its backslash. A blackboard or bold 1 is the name "1". Bare letters in a row are
    separate names, in scripts too.
    `font` is "", "bold", "cal" (script and Fraktur too), "bb" or "text" (upright and sans too).
    `accent` is "", "hat", "tilde", "bar", "vec", "dot", "check" or "under". Beside the plain
    letter, "under" is "underline", a variant has "var", and the increment Δθ has "Delta".
    `sub` and `sup` hold the items of a script, split at commas. Primes are counted however they
    are written. Scripts inside a font or accent belong to the name: \\mathbf{s_t} is \\mathbf{s}_t.
    """

    text: str
    font: str = ""
    accent: str = ""
    primes: int = 0
    sub: tuple[Node, ...] = ()
    sup: tuple[Node, ...] = ()

    def __eq__(self, other: Any) -> bool:
        # Most names that are compared have different letters.
        return type(other) is Name and self.text == other.text and Node.__eq__(self, other)

    __hash__ = Node.__hash__


@_node
class Operator(Node):
    """A prefix operator, as a factor of a `Product`; its operand is among the factors after it.

    `kind`: sum, prod, int, max, min (sup and inf too), argmax, argmin, lim, limsup, liminf,
    grad (∇, and ∂/∂x with x in `sub`), log (ln too), exp, E (blackboard, bold or upright E; an
    italic E is a `Name`), Pr (\\Pr, blackboard P, the letters Pr), Var, forall, exists.
    `\\frac{\\partial f}{\\partial x}` is grad followed by a `Bracket` around f.
    `sub` is split at commas and at the rows of \\substack, so `s,a \\sim d` is the two items
    `s` and `a \\sim d`. \\underset and \\limits give the same tree as plain scripts.
    """

    kind: str
    sub: tuple[Node, ...] = ()
    sup: tuple[Node, ...] = ()


@_node
class Bracket(Node):
    """`kind` is "(", "[", "{" (visible braces), "|", "‖", "⟨", "⌊" or "⌈".

    `items` are split at commas. After a conditioning bar come `given`, after a semicolon
    `params`, and after a double bar, as in KL(p ‖ q), `versus`. The rows of an array after the
    bar are items of `given`. Invisible braces around several things are "(" with `silent`.
    `closer` is the closing sign where it is of another kind, as in [0, 1).
    """

    kind: str
    items: tuple[Node, ...]
    given: tuple[Node, ...] = ()
    params: tuple[Node, ...] = ()
    versus: tuple[Node, ...] = ()
    sub: tuple[Node, ...] = ()
    sup: tuple[Node, ...] = ()
    primes: int = 0
    closer: str = ""
    silent: bool = False


@_node
class Mark(Node):
    """A sign between factors: "·" (also a centred *), "×", "/", "∘", "⊙", "∖", "∪", "∩", "!"."""

    sign: str


@_node
class Dots(Node):
    """An ellipsis of any kind: as a summand, a factor, an item, or a whole skipped step."""


@_node
class Product(Node):
    factors: tuple[Node, ...]


@_node
class Sum(Node):
    """`signs[i]` ("+", "-" or "±") goes before `terms[i]`; a lone negated term is a Sum too.

    `sign_spans[i]` is empty, at the term's start, for a first term with no written sign.
    """

    terms: tuple[Node, ...]
    signs: tuple[str, ...]
    sign_spans: tuple[Span, ...] = field(default=(), compare=False)


@_node
class Ratio(Node):
    above: Node
    below: Node


@_node
class Root(Node):
    body: Node
    degree: Node | None = None


@_node
class Raised(Node):
    """A superscript on a numeral, ratio, root or matrix."""

    base: Node
    exponent: Node


@_node
class Slice(Node):
    """`t:t+n`, in a script."""

    first: Node
    last: Node


@_node
class Evaluated(Node):
    """A product followed by a bar with a subscript: f(θ)|_{θ=θ_0}."""

    body: Node
    at: tuple[Node, ...]


@_node
class Conditioned(Node):
    """A conditioning bar outside any bracket: `x \\mid y, z`."""

    body: Node
    given: tuple[Node, ...]


@_node
class Matrix(Node):
    """A matrix environment or an array. One with a single cell is a `Bracket` instead."""

    rows: tuple[tuple[Node, ...], ...]


@_node
class Cases(Node):
    """Each row's value, and its condition if it has one ("if" dropped, "otherwise" a Name)."""

    rows: tuple[tuple[Node, Node | None], ...]


@_node
class Relation(Node):
    """Members joined by signs, inside a bracket, script or side condition: `0 \\le t < T`.

    Signs: = ≠ ≤ < ≥ > ≈ ∝ ∈ ∉ ⊂ ∼ ← → ↦ ≡ ":" and, for every way to write a definition, ":="
    (or "=:" when it points right). Words after it, as in `A_t \\sim \\pi \\text{ for } t > 0`, make
    `when` hold what follows them.
    """

    members: tuple[Node, ...]
    signs: tuple[str, ...]
    when: tuple[Node, ...] = ()


@_node
class Unparsed(Node):
    """A member that the grammar could not read. Its neighbours are still read."""

    reason: str
    past_limit: bool = False


@dataclass(frozen=True)
class Link:
    """One relation sign of a chain. `step` counts the signs = := =: ≡ ≤ < ≥ > ≈ ∝ ← of the whole
    formula's chains from 1, through all rows; it is None for any other sign."""

    sign: str
    span: Span
    step: int | None


@dataclass(frozen=True)
class Chain:
    """Members joined by relation signs, or one bare expression.

    `continues`: the formula opens with a relation sign, so its first member is in the formula
    before, and `links` is as long as `members`. A row of dots alone between rows leaves no member.
    `sides` are the quantifiers and conditions that go with the chain, without their lead word or
    ∀: `\\forall s \\in S` gives the Relation s ∈ S, `\\text{for all } s, a` two Names, and
    `t = 0, \\dots, T` the Relation t = (0, …, T) with a silent Bracket. They are no chains and
    count no step. `side_word` is that lead word: "forall", "exists", "if", "iff" or "".
    `joint` ties it to the chain before: "" (a new row, a comma, "and"), "where" (also "with"),
    "implies", "iff", "if", "since", "or", or "subject" (s.t.).
    `remarks` are the words beside it that are no part of any member: reasons, tags, labels over
    signs or under braces, and conditions that were not parsed.
    """

    members: tuple[Node, ...]
    links: tuple[Link, ...]
    span: Span
    sides: tuple[Node, ...] = ()
    side_word: str = ""
    joint: str = ""
    continues: bool = False
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Misprint:
    """A harmless slip that was read as meant, such as an unmatched bracket.

    `doubtful`: it can be mended in several ways, and the one taken is a guess.
    """

    message: str
    span: Span
    doubtful: bool = False


@dataclass(frozen=True)
class Parsed:
    chains: tuple[Chain, ...]
    misprints: tuple[Misprint, ...] = ()
