"""What a glossary holds: each thing with the line that gave it and the scope in which it holds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from bellcheck.glossary.heads import Head
from bellcheck.language.terms import Interval, Sort
from bellcheck.latex.syntax import Chain, Name, Node
from bellcheck.notation import Concept, Property
from bellcheck.prose import Position


class Authority(StrEnum):
    """Highest first."""

    COMMENT = "a comment"
    DEFINITION = "a defining formula"
    SENTENCE = "a sentence"
    FORMULA = "another formula"


class Extent(StrEnum):
    SENTENCE = "its sentence"
    PARAGRAPH = "its paragraph"
    PASSAGE = "its passage"  # Up to the next heading, theorem or example; a proof goes on.
    SECTION = "its section"
    CHAPTER = "its section and subsections"
    DOCUMENT = "the document"


@dataclass(frozen=True)
class Origin:
    authority: Authority
    where: str
    extent: Extent
    position: Position

    def holds_at(self, now: Position) -> bool:
        then = self.position
        match self.extent:
            case Extent.SENTENCE:
                return then.sentence == now.sentence
            case Extent.PARAGRAPH:
                return then.paragraph == now.paragraph
            case Extent.PASSAGE:
                return then.passage == now.passage
            case Extent.SECTION:
                return then.sections == now.sections
            case Extent.CHAPTER:
                return then.sections[-1] in now.sections
        return True


@dataclass(frozen=True)
class Entry:
    """What the text says of one symbol. With `unread`, the symbol is only partly read.

    `arity` is the number of arguments that it was shown with; `complement` is what a greedy policy
    is greedy for. `fresh`: it was brought in as "a policy", and not as "the policy".
    """

    name: Name
    origin: Origin
    concept: Concept | None = None
    properties: frozenset[Property] = frozenset()
    denied: frozenset[Property] = frozenset()
    arity: int | None = None
    complement: Node | None = None
    unread: str = ""
    fresh: bool = False
    indefinite: bool = False  # It is arbitrary as "a vector" is, and not as "any vector".


@dataclass(frozen=True, eq=False)
class Definition:
    """A document's own formula for a symbol, read afresh at each use. `body` None: not parsed.

    `picks` are the conventions under which it was made.
    `unverified`: it may be misprinted or misread, so a failure that rests on it proves little.
    `understood`: some reading gave its body a meaning.
    `announced`: the text says that it is a definition.
    `up_to_scale`: the body is only proportional to the distribution that it defines.
    """

    head: Head
    body: Node | None
    origin: Origin
    sorts: Mapping[str, Sort] = field(default_factory=dict)
    picks: Mapping[str, str] = field(default_factory=dict)
    unverified: bool = False
    up_to_scale: bool = False
    announced: bool = False
    understood: bool = True

    @property
    def where(self) -> str:
        return self.origin.where


@dataclass(frozen=True)
class Hypothesis:
    """A relation that the text supposes, or with `stated` false only mentions or fails to show.

    `pointwise`: it is about the state at hand, and not about every state.
    """

    chain: Chain
    text: str
    origin: Origin
    stated: bool = True
    pointwise: bool = False


class Standing(StrEnum):
    SHOWN = "shown"
    DEFINED = "defined"
    SUPPOSED = "supposed"
    UNCHECKED = "stated"


@dataclass(frozen=True)
class Result:
    """A relation that the text has arrived at, and from which later steps may go on."""

    sides: tuple[Node, Node]
    sign: str
    text: str
    origin: Origin
    standing: Standing


@dataclass(frozen=True)
class Given:
    """A value or an equation of a worked example. `worked` is its right side before rounding."""

    sides: tuple[Node, Node]
    text: str
    origin: Origin
    worked: Node


@dataclass(frozen=True)
class Draw:
    """x ∼ p. `count` is the n of x_1, …, x_n ∼ p."""

    name: Name
    law: Node
    origin: Origin
    count: Name | None = None


@dataclass(frozen=True)
class Settled:
    """The answer to a question of convention."""

    answer: str
    origin: Origin


@dataclass(frozen=True)
class Range:
    interval: Interval
    origin: Origin


@dataclass(frozen=True)
class Topic:
    """A property that the text has raised, without tying it to a symbol."""

    property: Property
    origin: Origin
