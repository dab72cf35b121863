"""The terminal report: faults and suspects in full, a line for each other formula, a summary."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.style import Style

from bellcheck.findings import Finding, ProofText, StepReason, Verdict
from bellcheck.refuter.results import Instance
from bellcheck.reporting.escaping import one_line, visible, without_commands
from bellcheck.reporting.excerpts import WIDTH, excerpt, shortened
from bellcheck.reporting.layout import counterexample_text, lay_out
from bellcheck.reporting.options import View
from bellcheck.reporting.report import Report
from bellcheck.reporting.wording import (
    PASTE,
    evidence_text,
    is_fault,
    is_minor,
    is_notice,
    is_suspect,
    label,
    location,
    proviso,
    section,
    suspects_last,
)

_STYLES = {
    "refuted": "bold red",
    "malformed": "bold red",
    "error": "bold red",
    "suspect": "bold magenta",
    "proved": "bold green",
    "tested": "bold cyan",
    "unchecked": "bold yellow",
    "notice": "bold yellow",
    "definition": "bold",
    "margin": "bold blue",
}


def render(report: Report, view: View) -> str:
    blocks: list[list[str]] = []
    brief: list[Finding] = []
    hidden = 0
    for finding in suspects_last(report):
        if _in_full(finding, report, view):
            blocks.append(list(_diagnostic(finding, view)))
        elif view.everything or view.explain or report.fails_on(finding) or not is_minor(finding):
            brief.append(finding)
        else:
            hidden += 1
    groups: dict[str, list[Finding]] = {}
    for finding in sorted(brief, key=lambda finding: finding.verdict is Verdict.UNCHECKED):
        groups.setdefault(_heading(finding), []).append(finding)
    blocks += ([f"{one_line(title)}:", *_listing(group, view)] for title, group in groups.items())
    more = f" (--all lists {hidden:,} more)" if hidden else ""
    blocks.append([report.summary + more])
    return without_commands("\n\n".join(map("\n".join, blocks)) + "\n")


def diagnostic(finding: Finding, view: View | None = None) -> str:
    """One finding in full."""
    return without_commands("\n".join(_diagnostic(finding, view or View())))


def remarks(finding: Finding) -> str:
    """The message and what follows an excerpt, for formats that point at the source themselves."""
    return "\n".join([one_line(finding.message), *_remarks(finding, View(), bullet="")])


def _in_full(finding: Finding, report: Report, view: View) -> bool:
    if report.command == "check" or is_fault(finding) or is_suspect(finding) or is_notice(finding):
        return True
    if report.command == "verify" and (view.everything or not finding.verdict.passed):
        return True
    return view.proofs and finding.verdict is Verdict.PROVED


def _paint(text: str, style: str, view: View) -> str:
    return Style.parse(_STYLES[style]).render(text) if view.colour else text


def _heading(finding: Finding) -> str:
    state = "not checked" if finding.verdict is Verdict.UNCHECKED else "checked"
    return f"{state} in {section(finding)}"


def _line(finding: Finding) -> str:
    if (place := finding.place) is None:
        return finding.name or ""
    if place.page:
        return place.on_page
    return ("" if place.cell is None else f"cell {place.cell}, ") + f"line {place.line}"


def _gist(finding: Finding) -> str:
    """A chain's later step is known by its sign and right side; its left is the step before."""
    if finding.place and (finding.step or 1) > 1:
        return " ".join(line.marked for line in excerpt(finding.place)) or finding.formula
    return finding.formula


def _listing(findings: Sequence[Finding], view: View) -> Iterator[str]:
    places = [one_line(_line(finding)) for finding in findings]
    width = max(map(len, places))
    for finding, place in zip(findings, places, strict=True):
        word = label(finding)
        formula = shortened(one_line(_gist(finding)), max(WIDTH - width - 15, 40))
        yield f"  {place:<{width}}  {_paint(f'{word:<9}', word, view)}  {formula}".rstrip()
        lines = [f"note: {note}" for note in finding.notes]
        if not finding.verdict.passed:
            code = f" [{finding.code}]" if finding.verdict is Verdict.UNCHECKED else ""
            lines.insert(0, finding.message + code)
        if finding.verdict is Verdict.TESTED and finding.evidence:
            lines.insert(0, f"evidence: {evidence_text(finding.evidence)}")
        if rests_on := proviso(finding):
            lines.insert(0, rests_on)
        if finding.help:
            lines.append(f"help: {finding.help}")
        yield from (f"      {one_line(line)}" for line in lines)
        if finding.comment and (view.everything or view.explain):
            yield f"      {_to_paste(finding)}"
        if view.explain:
            yield from (f"      {one_line(line)}" for line in _explanation(finding))
        if finding.counterexample:
            sentence = f"fails {counterexample_text(finding.counterexample)}"
            yield from _with_grids(sentence, finding.counterexample.model, "      ")


def _to_paste(finding: Finding) -> str:
    return f"{PASTE}: {visible(finding.comment)}"


def _explanation(finding: Finding) -> list[str]:
    return [
        *(f"reading: {reading}" for reading in finding.reading),
        *(f"symbol {symbol}: {meaning}" for symbol, meaning in finding.symbols.items()),
    ]


def _diagnostic(finding: Finding, view: View) -> Iterator[str]:
    word = label(finding)
    code = f" [{one_line(finding.code)}]" if finding.code else ""
    yield f"{_paint(word, word, view)}: {one_line(finding.message)}{code}"
    place = finding.focus or finding.place
    gutter = " " * (len(str(place.end_line)) if place else 2)
    if where := location(finding, column=True):
        yield f"{gutter}{_paint('-->', 'margin', view)} {one_line(where)}"
    if place and place.source:
        for line in excerpt(place):
            margin = _paint(f"{line.number:>{len(gutter)}} |", "margin", view)
            yield f"{margin} {line.before}{line.marked}{line.after}".rstrip()
            if line.marked:
                carets = " " * cell_len(line.before) + _paint(
                    "^" * cell_len(line.marked), word, view
                )
                yield f"{gutter} {_paint('|', 'margin', view)} {carets}"
    elif finding.formula:
        yield f"{gutter} {_paint('|', 'margin', view)} {one_line(finding.formula)}"
    yield from _remarks(finding, view, f"{gutter} = ")


def _remarks(finding: Finding, view: View, bullet: str) -> Iterator[str]:
    indent = " " * len(bullet) + "  "

    def say(*lines: str) -> Iterator[str]:
        return (bullet + one_line(line) for line in lines if line)

    yield from say(finding.about)
    if finding.hypotheses:
        yield from say(f"given: {'; '.join(finding.hypotheses)}")
    if found := finding.counterexample:
        yield from _with_grids(counterexample_text(found), found.model, bullet)
    if witness := finding.witness:
        yield from _with_grids(f"witness: {lay_out(witness).sentence}", witness, bullet)
    if fix := finding.fix:
        yield from say(f"fix: {fix.description} ({fix.verdict})")
        yield indent + one_line(fix.formula)
    if finding.evidence:
        yield from say(f"evidence: {evidence_text(finding.evidence)}")
    if proof := finding.proof:
        if view.proofs and finding.name and not view.explain:
            yield from say(*(f"symbol {each}: {said}" for each, said in finding.symbols.items()))
        yield from say(*(f"assuming: {assumption}" for assumption in proof.assumptions))
        if proof.lemmas:
            yield from say(f"lemmas: {', '.join(proof.lemmas)}")
        if view.proofs:
            is_automatic = finding.name and not proof.is_written
            yield from say("automatic proof:" if is_automatic else "proof:")
            yield from (indent + line for line in _proof(proof))
            yield from say(*_facts_cited(proof))
    for miss in finding.near_misses:
        yield from say(f"near miss, {miss.verdict}: {miss.formula}")
    if view.explain:
        yield from say(*_explanation(finding))
    elif finding.reading:
        yield from say(f"reading: {'; '.join(finding.reading)}")
    yield from say(*(f"note: {note}" for note in finding.notes))
    if finding.help:
        yield from say(f"help: {finding.help}")
    if finding.comment:
        yield bullet + _to_paste(finding)


def _facts_cited(proof: ProofText) -> Iterator[str]:
    reasons = (each for step in proof.steps for each in step.reasons if each.kind == "fact")
    return (f"{each.label}: {each.says}" for each in dict.fromkeys(reasons))


def _proof(proof: ProofText) -> Iterator[str]:
    for number, step in enumerate(proof.steps, 1):
        yield f"{number:>2}. {one_line(step.formula)}"
        for place, reason in enumerate(step.reasons):
            yield f"      {'and' if place else 'by'} {one_line(_reason(reason))}"
        if step.remark:
            yield f"      ({one_line(step.remark)})"
        if step.rules and not step.reasons:
            yield f"      by {one_line(', '.join(step.rules))}"


def _reason(reason: StepReason) -> str:
    """With the name that `verify` knows a theorem by, and what the reason says."""
    label = f"{reason.label} ({reason.name})" if reason.kind == "theorem" else reason.label
    how = f", {reason.applied}" if reason.applied else ""
    return f"{label}{how}: {reason.says}" if reason.says and reason.kind != "fact" else label + how


def _with_grids(sentence: str, instance: Instance, bullet: str) -> Iterator[str]:
    yield bullet + one_line(sentence)
    indent = " " * len(bullet) + "  "
    layout = lay_out(instance)
    for position, grid in enumerate(layout.grids):
        if position:
            yield ""
        rows = [[one_line(cell) for cell in row] for row in (grid.header, *grid.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            cells = [" " * (w - cell_len(cell)) + cell for cell, w in zip(row, widths, strict=True)]
            yield f"{indent}{'  '.join(cells[: grid.keys])} | {'  '.join(cells[grid.keys :])}"
        if grid.caption:
            yield f"{indent}({grid.caption})"
    yield from (indent + one_line(line) for line in layout.legend)
