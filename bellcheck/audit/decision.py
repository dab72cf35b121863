"""The one table that turns a failure into a verdict. The first row that applies decides."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from bellcheck.audit.explanations import Explanation, Standing
from bellcheck.findings import Verdict


class Failure(Protocol):
    """What is known of a step that fails as it was read. A reason is empty where none applies."""

    @property
    def claimed(self) -> bool:
        """The author has asked for it to be judged as it stands."""

    @property
    def not_asserted(self) -> str:
        """The text denies it or asks about it, or it is a part of a larger statement."""

    @property
    def is_supposed(self) -> bool:
        """It is a long equation on display, which is taken for a premise or a condition."""

    @property
    def explanation(self) -> Explanation | None:
        """A usual hypothesis, or another convention, that makes it true."""

    @property
    def is_slip(self) -> bool:
        """One slip of the pen, undone, gives an identity or a standard result."""

    @property
    def is_backwards(self) -> bool:
        """It is a bound, and holds the other way round."""

    @property
    def is_odd_one_out(self) -> bool:
        """The members on either side of it agree with each other."""

    @property
    def is_familiar(self) -> bool:
        """Some edit mends it, or it has nothing in it but the MDP's own quantities."""

    @property
    def in_doubt(self) -> str:
        """Why even a slip may be ours: its shape, or a definition under it, is a guess."""

    @property
    def misread(self) -> str:
        """A nameable reason to think that the reading is at fault."""

    @property
    def partly_read(self) -> str:
        """What the text says of its symbols or its model that was not understood."""


@dataclass(frozen=True)
class Row:
    """`why` gives the reason for the verdict, or a false value if the row does not apply."""

    name: str
    verdict: Verdict
    why: Callable[[Failure], str | bool]


def _explained(failure: Failure, *standings: Standing) -> str:
    found = failure.explanation
    return found.reason if found is not None and found.standing in standings else ""


def _is_evident(failure: Failure) -> bool:
    return failure.is_odd_one_out or failure.is_slip


def _is_far(failure: Failure) -> bool:
    """A hypothesis that only turns a bound into an equation is no reason to write it backwards."""
    found = failure.explanation
    return found is not None and (not found.near or failure.is_backwards)


_PREMISE = "it may be a supposition, though one edit makes it an identity"
TABLE = (
    Row("claimed", Verdict.REFUTED, lambda f: f.claimed),
    Row("slip in a premise", Verdict.SUSPECT, lambda f: f.is_supposed and f.is_slip and _PREMISE),
    Row("not asserted", Verdict.UNCHECKED, lambda f: f.not_asserted),
    Row("misread", Verdict.UNCHECKED, lambda f: f.misread and not _is_evident(f) and f.misread),
    Row(
        "slip or hypothesis",
        Verdict.SUSPECT,
        lambda f: _is_far(f) and f.is_slip and _explained(f, Standing.RAISED),
    ),
    Row("open hypothesis", Verdict.UNCHECKED, lambda f: _explained(f, Standing.RAISED)),
    Row("other convention", Verdict.SUSPECT, lambda f: _explained(f, Standing.CONTRADICTED)),
    Row("doubtful slip", Verdict.SUSPECT, lambda f: f.in_doubt and f.is_slip and f.in_doubt),
    Row("doubtful shape", Verdict.UNCHECKED, lambda f: f.in_doubt),
    Row("slip", Verdict.REFUTED, lambda f: f.is_slip),
    Row("odd one out", Verdict.REFUTED, lambda f: f.is_odd_one_out and f.is_familiar),
    Row("unsaid hypothesis", Verdict.SUSPECT, lambda f: _explained(f, Standing.UNSAID)),
    Row("partly read", Verdict.SUSPECT, lambda f: f.partly_read),
    Row("accounted for", Verdict.REFUTED, lambda f: f.is_familiar),
    Row("unfamiliar", Verdict.SUSPECT, lambda f: "no edit mends it, so it may be misread"),
)


def decide(failure: Failure) -> tuple[Row, str]:
    """The row that applies, and its reason in words if it has one."""
    row, why = next((row, why) for row in TABLE if (why := row.why(failure)))
    return row, why if isinstance(why, str) else ""
