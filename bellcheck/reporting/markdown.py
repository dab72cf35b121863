"""The Markdown report, in GitHub's dialect. The same findings always give the same bytes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from textwrap import indent

from bellcheck.findings import Finding, StepReason, Verdict
from bellcheck.refuter.results import Instance
from bellcheck.reporting.escaping import one_line, visible, without_commands
from bellcheck.reporting.layout import counterexample_text, lay_out
from bellcheck.reporting.options import View
from bellcheck.reporting.report import Report
from bellcheck.reporting.wording import (
    PASTE,
    TITLES,
    WITNESSED,
    evidence_text,
    is_fault,
    is_minor,
    is_suspect,
    label,
    location,
    pieces,
    proviso,
    section,
    suspects_last,
    tally_label,
)

_COLUMNS = dict.fromkeys(
    ["proved", WITNESSED, *(each.value for each in Verdict), "notice", "error"]
)
_MARKUP = str.maketrans(
    {"<": "&lt;", ">": "&gt;", "&": "&amp;"} | {c: "\\" + c for c in "\\`*_[]$|~#"}
)


def render(report: Report, view: View) -> str:
    blocks = [f"# {TITLES[report.command]}", f"{report.summary}."]
    if report.command == "verify":
        blocks += _library(report, view)
    elif report.command == "check":
        blocks += [block for finding in suspects_last(report) for block in _in_full(finding, view)]
    else:
        blocks += _documents(report, view)
    return without_commands("\n\n".join(filter(None, blocks)) + "\n")


def _text(text: str) -> str:
    return _unlisted(one_line(text).translate(_MARKUP))


def _prose(message: str) -> str:
    def marked(kind: str, text: str) -> str:
        if kind == "words":
            return text.translate(_MARKUP)
        return _inline(text) if kind == "math" else _inline(text)[1:-1]

    return _unlisted("".join(marked(*piece) for piece in pieces(one_line(message))))


def _unlisted(text: str) -> str:
    """At the start of a line, these would make a list or underline a heading."""
    return re.sub(r"^([-+=])(?![0-9])", r"\\\1", text)


def _fenced(latex: str, least: int) -> tuple[str, str]:
    """LaTeX on one line, and a fence that it cannot close. A space after < changes no formula."""
    latex = re.sub(r"<(?=[^\s=])", "< ", one_line(latex))
    return (f" {latex} " if "`" in latex else latex), _fence(latex, least)


def _fence(text: str, least: int) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(least, longest + 1)


def _to_paste(comment: str) -> str:
    fence = _fence(comment, 3)
    return f"{PASTE.capitalize()}:\n{fence}text\n{visible(comment)}\n{fence}"


def _display(latex: str) -> str:
    latex, fence = _fenced(latex, 3)
    return f"{fence}math\n{latex}\n{fence}" if latex else ""


def _inline(latex: str) -> str:
    latex, fence = _fenced(latex, 1)
    return f"${fence}{latex}{fence}$" if latex else ""


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _library(report: Report, view: View) -> Iterator[str]:
    topics: dict[str, list[Finding]] = {}
    for finding in report:
        topics.setdefault(section(finding), []).append(finding)
    present = {"unchecked", *map(tally_label, report)}
    verdicts = [name for name in _COLUMNS if name in present]
    yield _table(
        ["Topic", *map(str.capitalize, verdicts)],
        (
            [_text(topic), *(str(sum(tally_label(f) == name for f in found)) for name in verdicts)]
            for topic, found in topics.items()
        ),
    )
    for topic, found in topics.items():
        yield f"## {_text(topic)}"
        for finding in found:
            yield from _in_full(finding, view)


def _documents(report: Report, view: View) -> Iterator[str]:
    for file, group in groupby(report, section):
        yield f"## {_text(file)}"
        brief = []
        for finding in suspects_last(group):
            alarming = is_fault(finding) or is_suspect(finding)
            if alarming or finding.name or view.explain or (view.proofs and finding.proof):
                yield from _in_full(finding, view)
            elif view.everything or report.fails_on(finding) or not is_minor(finding):
                brief.append(finding)
        if brief:
            yield "### Other formulas"
            yield "\n".join(map(_in_brief, brief))


def _in_brief(finding: Finding) -> str:
    said = [finding.message] if proviso(finding) or not finding.verdict.passed else []
    said += [f"Note: {note}" for note in finding.notes]
    said += [f"Help: {finding.help}"] if finding.help else []
    head = f"- {_text(location(finding))}, **{label(finding)}** {_inline(finding.formula)}"
    items = list(map(_prose, said))
    if finding.verdict is Verdict.TESTED and finding.evidence:
        items.insert(0, f"Evidence: {_text(evidence_text(finding.evidence))}")
    if finding.comment:
        items.append(indent(_to_paste(finding.comment), "    ").lstrip())
    return "\n  - ".join([head.rstrip(), *items])


def _in_full(finding: Finding, view: View) -> Iterator[str]:
    if title := location(finding):
        yield f"### {_text(title)}"
    yield _prose(finding.about)
    yield _display(finding.formula)
    yield "\n".join(f"- {fact}" for fact in _facts(finding, view))
    if finding.comment:
        yield _to_paste(finding.comment)
    if found := finding.counterexample:
        yield f"Counterexample, {_text(counterexample_text(found))}."
        yield from _grids(found.model)
    if witness := finding.witness:
        yield f"Witness: {_text(lay_out(witness).sentence)}."
        yield from _grids(witness)
    if fix := finding.fix:
        yield f"Fix ({fix.verdict}): {_prose(fix.description)}"
        yield _display(fix.formula)
    if finding.proof and finding.proof.is_written:
        yield "Proof:"
        yield "\n".join(
            f"{number}. {_inline(step.formula)} by {' and '.join(map(_reason, step.reasons))}"
            + f". {_prose(step.remark)}" * bool(step.remark)
            for number, step in enumerate(finding.proof.steps, 1)
        )
    elif view.proofs and finding.proof:
        yield "Automatic proof:" if finding.name else "Proof:"
        yield "\n".join(
            f"{number}. {_inline(step.formula)}"
            + f" by {_text(', '.join(step.rules))}" * bool(step.rules)
            for number, step in enumerate(finding.proof.steps, 1)
        )


def _reason(reason: StepReason) -> str:
    label = _text(reason.name) if reason.kind == "theorem" else _prose(reason.label)
    return f"{label} ({_prose(reason.applied)})" if reason.applied else label


def _facts(finding: Finding, view: View) -> Iterator[str]:
    yield f"Verdict: **{label(finding)}**, {_prose(finding.message)}"
    if finding.hypotheses:
        yield f"Given: {'; '.join(map(_inline, finding.hypotheses))}"
    if proof := finding.proof:
        yield from (f"Assuming: {_inline(assumption)}" for assumption in proof.assumptions)
        if proof.lemmas:
            yield f"Lemmas: {_text(', '.join(proof.lemmas))}"
    if finding.evidence:
        yield f"Evidence: {_text(evidence_text(finding.evidence))}"
    for miss in finding.near_misses:
        yield _near_miss(miss, finding)
    yield from (f"Reading: {_prose(reading)}" for reading in finding.reading)
    if view.explain:
        yield from (f"{_inline(name)}: {_prose(read)}" for name, read in finding.symbols.items())
    yield from (f"Note: {_prose(note)}" for note in finding.notes)
    if finding.help:
        yield f"Help: {_prose(finding.help)}"


def _near_miss(miss: Finding, of: Finding) -> str:
    text = f"Near miss, **{miss.verdict}**: {_inline(miss.formula)}"
    if miss.hypotheses != of.hypotheses:
        text += f", given {', '.join(map(_inline, miss.hypotheses)) or 'no hypothesis'}"
    if miss.verdict is Verdict.REFUTED and miss.counterexample:
        return f"{text}; it fails {_text(counterexample_text(miss.counterexample, whole=False))}"
    return f"{text}; {_prose(miss.message)}"


def _grids(instance: Instance) -> Iterator[str]:
    layout = lay_out(instance)
    for grid in layout.grids:
        yield _table(list(map(_text, grid.header)), (list(map(_text, row)) for row in grid.rows))
        yield f"({grid.caption})" if grid.caption else ""
    yield "\n".join(f"- {_text(line)}" for line in layout.legend)
