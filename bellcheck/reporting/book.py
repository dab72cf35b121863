"""Verified theorems as a book: chapters by topic, proofs with their reasons, links both ways."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import quote

from jinja2 import ChoiceLoader, DictLoader, Environment

from bellcheck.findings import Finding
from bellcheck.reporting import html, wording
from bellcheck.reporting.dependencies import lay_out_graph
from bellcheck.reporting.escaping import without_commands
from bellcheck.reporting.options import View
from bellcheck.reporting.report import Report
from bellcheck.reporting.titles import in_words

_FEW = 3  # A book of no more theorems has no contents, and shows their symbols unfolded.
_ARGUMENTS = re.compile(r"(?<=[A-Za-z'}])(?<!\\left)(?<!igl)\((?:[\w', ]|\\mid|\\cdot){1,24}\)")


@dataclass
class Entry:
    finding: Finding
    number: str
    place: int  # In the report, from 1.
    used_by: list[Entry] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.finding.name or f"claim {self.place}"

    @property
    def title(self) -> str:
        return self.finding.title or self.name

    @property
    def lemmas(self) -> tuple[str, ...]:
        return self.finding.proof.lemmas if self.finding.proof else ()


def render(report: Report, view: View) -> str:
    page = _templates().get_template("page.html").render(_contents(report))
    return without_commands(page, "&#{code};") + "\n"


def report_fragment(report: Report) -> str:
    """The book, to put inside another page."""
    return _templates().get_template("book.html").render(_contents(report))


def _contents(report: Report) -> dict[str, Any]:
    chapters: dict[str, list[Entry]] = {}
    for place, finding in enumerate(report, 1):
        chapter = chapters.setdefault(topic := wording.section(finding), [])
        chapter.append(
            Entry(finding, f"{list(chapters).index(topic) + 1}.{len(chapter) + 1}", place)
        )
    entries = [entry for chapter in chapters.values() for entry in chapter]
    named = {entry.name: entry for entry in entries}
    for entry in entries:
        for lemma in (each for each in entry.lemmas if each in named):
            named[lemma].used_by.append(entry)
    steps = [step for finding in report if finding.proof for step in finding.proof.steps]
    reasons = [reason for step in steps for reason in step.reasons]
    labels = list(map(wording.label, report))
    graph = lay_out_graph({name: entry.lemmas for name, entry in named.items()})
    return {
        "report": report,
        "chapters": chapters,
        "entries": entries,
        "named": named,
        "titles": {each.name: each.label for each in reasons if each.kind == "theorem"},
        "is_short": len(entries) <= _FEW,
        "counts": {word: labels.count(word) for word in dict.fromkeys(labels)},
        "graph": graph,
        "lanes": max((track.lane + 1 for row in graph for track in row.tracks), default=0),
        "facts": {each.label: each.says for each in reasons if each.kind == "fact"},
        "rules": _explained({rule for step in steps if not step.reasons for rule in step.rules}),
    }


def _explained(used: set[str]) -> dict[str, str]:
    from bellcheck.prover.rules import RULES  # The prover is slow to load.

    return {name: sentence for name, sentence in RULES.items() if name in used}


def _anchor(name: str, kind: str = "") -> str:
    return quote(f"{kind} {name}".strip().replace(" ", "-"), safe="")


def _unbroken(latex: str) -> str:
    """No line ends inside a group, so r(s, a) stays whole."""
    return _ARGUMENTS.sub(r"{\g<0>}", latex).replace(":=", r"\coloneqq ")


@cache
def _templates() -> Environment:
    """The report's own page and filters, with the book as what the page includes."""
    shared = html._templates()
    assert shared.loader is not None
    book = DictLoader({"report.html": '{% include "book.html" %}'})
    environment = shared.overlay(loader=ChoiceLoader([book, shared.loader]), cache_size=50)
    environment.filters = shared.filters | {
        "anchor": _anchor,
        "in_words": in_words,
        "unbroken": _unbroken,
        "math_unbroken": lambda text: re.sub(r"\$[^$]+\$", lambda math: _unbroken(math[0]), text),
    }
    return environment
