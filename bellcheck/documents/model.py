"""A document as the auditor sees it: prose, formulas and structure, in reading order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias


class DocumentError(Exception):
    """A file cannot be read at all. The message names the file and the cause."""

    def __init__(self, message: str, *, past_limit: bool = False) -> None:
        super().__init__(message)
        self.past_limit = past_limit


@dataclass(frozen=True)
class Printed:
    """Where a row of a formula stands in a PDF. `page` counts from 1, whatever is printed on it.

    `region` is its left, top, right and bottom, in points from the page's top left corner.
    """

    page: int
    equation: str = ""
    region: tuple[float, float, float, float] = (0, 0, 0, 0)


@dataclass(frozen=True, eq=False)
class Source:
    """The decoded text of a file, line ends and all, or of one cell of a notebook.

    Of a PDF it is the LaTeX that was rebuilt, and `printed` says where each line came from.
    """

    file: str
    text: str
    cell: int | None = None
    printed: tuple[Printed, ...] = ()


@dataclass(frozen=True)
class Formula:
    """Mathematics between delimiters, with macros expanded and comments removed.

    Character i of `latex` comes from source.text[starts[i]:ends[i]]; what a macro's body made
    points at the whole call, and a macro's argument at itself. `start` and `end` take in the
    delimiters. An environment such as align keeps its \\begin and \\end in `latex`.
    `problem` says why the formula could not be expanded or closed, or what it depends on that is
    not known; it is reported, not read.
    """

    latex: str
    display: bool
    source: Source
    start: int
    end: int
    starts: Sequence[int]
    ends: Sequence[int]
    problem: str = ""
    past_limit: bool = False


# In prose, these keep the shape of a table that is not written with bars.
TABLE_EDGE, ROW_END, CELL_END = "\ufdd0", "\ufdd1", "\ufdd2"


@dataclass(frozen=True)
class Prose:
    """Words between formulas, without markup. A blank line in `text` ends a paragraph."""

    text: str


@dataclass(frozen=True)
class Heading:
    """A section (level 1 is the highest), or with level 9 the title of a slide."""

    text: str
    level: int


BlockKind: TypeAlias = Literal[
    "theorem", "proof", "definition", "assumption", "example", "exercise", "algorithm", "other"
]


@dataclass(frozen=True)
class Block:
    """The start or end of a marked block. Lemmas, corollaries and their kin are "theorem"."""

    kind: BlockKind
    opens: bool
    title: str = ""


@dataclass(frozen=True)
class Comment:
    """What follows `bellcheck:` in a comment that does not render, with macros expanded.

    One inside a formula comes before that formula.
    """

    text: str
    source: Source
    start: int
    end: int


@dataclass(frozen=True)
class Skipped:
    """Something that was not read, such as an \\input that is missing or outside the project.

    `unreadable`: it is a file of the author's that could not be read, which fails the run.
    """

    reason: str
    source: Source
    start: int
    end: int
    unreadable: bool = False


Item: TypeAlias = Formula | Prose | Heading | Block | Comment | Skipped


@dataclass(frozen=True)
class Document:
    file: str
    items: tuple[Item, ...]
    format: str = "markdown"
