"""The findings of one run, and what they add up to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Literal, TypeAlias, overload

from bellcheck import codes
from bellcheck.findings import Finding, Verdict
from bellcheck.reporting.jupyter import typeset_findings
from bellcheck.reporting.options import Format, View
from bellcheck.reporting.wording import WITNESSED, counted, is_notice, tally_label

Command: TypeAlias = Literal["audit", "check", "verify"]

typeset_findings()


@dataclass(frozen=True, repr=False)
class Report(Sequence[Finding]):
    """Findings in reading order. When `strict`, a suspect or unchecked one is a failure too."""

    findings: tuple[Finding, ...]
    command: Command = "audit"
    strict: bool = False

    @overload
    def __getitem__(self, index: int) -> Finding: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Finding]: ...
    def __getitem__(self, index: int | slice) -> Finding | Sequence[Finding]:
        return self.findings[index]

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    @property
    def counts(self) -> dict[str, int]:
        """How many findings have each verdict."""
        found = Counter(finding.verdict for finding in self)
        return {verdict.value: found[verdict] for verdict in Verdict}

    @property
    def files(self) -> set[str]:
        """The files that findings point into."""
        return {finding.place.file for finding in self if finding.place}

    def fails_on(self, finding: Finding) -> bool:
        if finding.code in codes.FATAL or finding.verdict.wrong:
            return True
        undecided = finding.verdict in (Verdict.SUSPECT, Verdict.UNCHECKED)
        # A claim with a name was stated in order to be checked.
        return undecided and (self.strict or finding.name is not None)

    @property
    def exit_status(self) -> int:
        if any(finding.code in codes.FATAL for finding in self):
            return 2
        return int(any(map(self.fails_on, self)))

    @property
    def ok(self) -> bool:
        return self.exit_status == 0

    @property
    def summary(self) -> str:
        """One line, which always counts the unchecked, and counts witnesses apart from proofs."""
        found = Counter(map(tally_label, self))
        parts = [
            f"{found[word]:,} {word}"
            for word in ("refuted", "malformed", "suspect", "proved", WITNESSED, "tested")
            if found[word]
        ]
        parts += [counted(found["definition"], "definition")] if found["definition"] else []
        parts += [f"{found['unchecked']:,} unchecked"]
        parts += [counted(found[word], word) for word in ("notice", "error") if found[word]]
        if misses := [miss for finding in self for miss in finding.near_misses]:
            caught = sum(miss.verdict.wrong for miss in misses)
            parts.append(f"{caught:,} of {len(misses):,} near misses caught")
        nothing = all(map(is_notice, self))
        return ("no formulas found: " if nothing else "") + ", ".join(parts)

    def render(self, format: str = "text", view: View | None = None) -> str:
        """The report as text, json, markdown, html, sarif or github."""
        if format not in list(Format):
            raise ValueError(f"unknown format {format!r}: choose from {', '.join(Format)}")
        return str(self._renderer(Format(format).value).render(self, view or View()))

    def _renderer(self, format: str) -> ModuleType:
        is_book = format == "html" and self.command == "verify"
        return import_module(f"bellcheck.reporting.{'book' if is_book else format}")

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def __repr__(self) -> str:
        return f"<Report: {self.summary}>"

    def _repr_html_(self) -> str:
        return str(self._renderer("html").report_fragment(self))
