"""What bellcheck reports: one verdict on one relation, with what it rests on."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from bellcheck import codes

if TYPE_CHECKING:
    from bellcheck.refuter.results import Counterexample, Evidence, Instance


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    MALFORMED = "malformed"
    SUSPECT = "suspect"
    DEFINITION = "definition"
    UNCHECKED = "unchecked"

    @property
    def passed(self) -> bool:
        return self in (Verdict.PROVED, Verdict.TESTED)

    @property
    def wrong(self) -> bool:
        return self in (Verdict.REFUTED, Verdict.MALFORMED)


@dataclass(frozen=True)
class StepReason:
    """Why a step of a written proof holds. Its texts are words with $mathematics$."""

    kind: str  # "theorem", "definition", "fact", "hypothesis" or "line".
    label: str
    name: str = ""  # The theorem's name, or the line's number.
    says: str = ""
    applied: str = ""  # How a theorem is applied: to which policy, model or table.


@dataclass(frozen=True)
class ProofStep:
    formula: str  # LaTeX. It starts with its sign if it goes on from the step before.
    rules: tuple[str, ...]  # The kernel's. In a written proof, those that its facts stand for.
    reasons: tuple[StepReason, ...] = ()  # The author's, in a written proof.
    remark: str = ""


@dataclass(frozen=True)
class ProofText:
    """A kernel's proof, as a reader sees it."""

    steps: tuple[ProofStep, ...]
    assumptions: tuple[str, ...] = ()  # LaTeX side conditions that the proof takes as given.
    lemmas: tuple[str, ...] = ()

    @property
    def is_written(self) -> bool:
        return any(step.reasons for step in self.steps)


@dataclass(frozen=True)
class Place:
    """A stretch of a file as written: 1-based, in characters, `end_column` one past the end.

    In a notebook, lines count inside `cell`. `source` holds the lines from `line` to `end_line`.
    In a PDF, which has a `page`, lines are those of the LaTeX that was rebuilt.
    """

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    cell: int | None = None
    source: str = ""
    page: int | None = None
    equation: str = ""  # Its number, as printed.

    @property
    def is_packed(self) -> bool:
        """A file in an archive is named as if the archive were a folder."""
        return any(map(os.path.isfile, Path(self.file).parents))

    @property
    def on_page(self) -> str:
        return f"page {self.page}" + (f", equation ({self.equation})" if self.equation else "")


@dataclass(frozen=True)
class Edit:
    """Put `new` for the text `old`, which stands at `place`."""

    place: Place
    old: str
    new: str


@dataclass(frozen=True)
class Fix:
    """A change that was checked like any claim. `sole`: no other fix is as small."""

    formula: str  # The mended relation, as LaTeX.
    verdict: Verdict
    description: str
    edits: tuple[Edit, ...] = ()
    sole: bool = False


@dataclass(frozen=True)
class Meaning:
    """`symbol` is LaTeX, or MODEL. `source` is the authority that says so, at `where` in `file`."""

    symbol: str
    meaning: str
    where: str
    source: str
    scope: str
    file: str = ""

    MODEL: ClassVar[str] = "the model"
    DEFAULT: ClassVar[str] = "the field's default, or its use"  # The source, if the text is silent.


@dataclass(frozen=True)
class Curve:
    """Numbers to plot, such as a simulation's error against its steps."""

    title: str
    x_label: str
    y_label: str
    points: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    formula: str  # LaTeX, with macros expanded.
    message: str
    code: str = ""  # A key of codes.CODES.

    # From a document.
    place: Place | None = None  # The step: its relation sign and right side.
    focus: Place | None = None  # The smallest stretch to blame.
    focus_span: tuple[int, int] | None = None  # That stretch, as a slice of `formula`.
    step: int | None = None
    inline: bool = False
    reading: tuple[str, ...] = ()  # The conventions and hypotheses that the verdict rests on.
    symbols: dict[str, str] = field(default_factory=dict)  # How each symbol was read.
    # What the document has said of its symbols since the finding before.
    glossary: tuple[Meaning, ...] = field(default=(), compare=False)
    notes: tuple[str, ...] = ()
    help: str = ""  # What the author can add to get it checked.
    comment: str = ""  # One line in the file's syntax, to paste above the formula to settle it.
    clipping: str = ""  # The formula, cut from a PDF's page: a PNG in base 64.

    # From the library.
    name: str | None = None
    topic: str | None = None
    title: str = ""
    about: str = ""
    near_misses: tuple[Finding, ...] = ()

    hypotheses: tuple[str, ...] = ()  # LaTeX.
    proof: ProofText | None = None
    witness: Instance | None = None
    evidence: Evidence | None = None
    counterexample: Counterexample | None = None
    fix: Fix | None = None
    curves: tuple[Curve, ...] = ()
    replay: str = ""  # The claim, serialised, so that a counterexample or witness can be re-run.

    # The reports are built on this module, so they hand it their renderers.
    to_text: ClassVar[Callable[[Finding], str] | None] = None
    to_html: ClassVar[Callable[[Finding], str] | None] = None

    def __str__(self) -> str:
        return Finding.to_text(self) if Finding.to_text else f"{self.verdict}: {self.message}"

    def _repr_html_(self) -> str | None:
        """Jupyter's hook. On None, it shows plain text."""
        return Finding.to_html(self) if Finding.to_html else None


def internal_error(error: Exception) -> Finding:
    if os.environ.get("BELLCHECK_TRACEBACK"):
        raise error
    message = f"internal error: {type(error).__name__}: {error}"
    return Finding(Verdict.UNCHECKED, "", message, codes.INTERNAL_ERROR)
