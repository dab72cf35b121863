"""What is under the cursor: a symbol's meaning with the line that gave it, and a step's verdict."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lsprotocol import types

from bellcheck.audit.meanings import meanings_of
from bellcheck.audit.statement import source_span
from bellcheck.documents import Formula
from bellcheck.findings import Finding, Meaning
from bellcheck.latex.syntax import Name
from bellcheck.latex.trees import names_in
from bellcheck.notation.parsing import parse_formula
from bellcheck.reporting.escaping import one_line
from bellcheck.reporting.wording import label
from bellcheck.server.checker import Outcome
from bellcheck.server.diagnostics import in_words, severity


def at(outcome: Outcome, position: types.Position, *, markdown: bool) -> types.Hover | None:
    buffer, version = outcome.buffer, outcome.version
    offset = buffer.offset(position)
    if version is None or not (found := formula_at(outcome, offset)):
        return None
    number, formula = found
    step = _step_at(outcome, formula, offset)
    parts = [_verdict(outcome, step, offset)] if step else []
    span = buffer.span(step.place) if step and step.place else (formula.start, formula.end)
    if number in version.reads and (name := _name_at(formula, offset)):
        said = version.layout.restored(meanings_of(name, version.reads[number].glossary, step))
        if said:
            parts.insert(0, "\n".join(map(_meaning_in_words, said)))
            span = source_span(formula, name.span)
    if not parts:
        return None
    text, kind = "\n\n".join(parts), types.MarkupKind.PlainText
    if markdown:  # In a block of code, tables stay aligned and the author's text stays text.
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        text, kind = f"{fence}text\n{text}\n{fence}", types.MarkupKind.Markdown
    where = buffer.range(*span) if span[0] <= offset <= span[1] else None
    return types.Hover(types.MarkupContent(kind, text), where)


def _verdict(outcome: Outcome, step: Finding, offset: int) -> str:
    """Under its diagnostic, which editors show beside a hover, the rest would stand twice."""
    place = step.focus or step.place
    start, end = outcome.buffer.span(place) if place and severity(step) else (0, 0)
    return label(step) if start <= offset < end else in_words(step)


def _meaning_in_words(said: Meaning) -> str:
    source = f"{said.source} at {said.where}" if said.where else said.source
    return one_line(f"${said.symbol}$: {said.meaning} ({source})")


def formula_at(outcome: Outcome, offset: int) -> tuple[int, Formula] | None:
    """With its number among the items of the document, which for a chapter is its root."""
    items = outcome.version.document.items if outcome.version else ()
    for number, item in enumerate(items):
        if isinstance(item, Formula) and item.start <= offset < item.end:
            if outcome.buffer.holds(item.source.file):
                return number, item
    return None


def _step_at(outcome: Outcome, formula: Formula, offset: int) -> Finding | None:
    """A step's place is its sign and right side, so the first one stands for the left side too."""
    steps = list(_steps(outcome, formula))
    return next((step for end, step in steps if offset < end), steps[-1][1] if steps else None)


def _steps(outcome: Outcome, formula: Formula) -> Iterator[tuple[int, Finding]]:
    for finding in outcome.findings:
        if finding.place and outcome.buffer.holds(finding.place.file):
            start, end = outcome.buffer.span(finding.place)
            if formula.start <= start < formula.end:
                yield end, finding


def _name_at(formula: Formula, offset: int) -> Name | None:
    """The innermost: the π of V^π, if the cursor is on that."""
    if formula.problem:
        return None
    chains = parse_formula(formula.latex).chains
    names = names_in(*(node for chain in chains for node in (*chain.members, *chain.sides)))
    spans = ((source_span(formula, name.span), name) for name in names)
    under = [(end - start, name) for (start, end), name in spans if start <= offset < end]
    return min(under, key=lambda each: each[0])[1] if under else None
