"""The HTML report, and the same findings for Jupyter. It holds no script and loads nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from bellcheck.findings import Finding, Meaning
from bellcheck.reporting import clippings, diagrams, layout, wording
from bellcheck.reporting.corrections import corrections, edits_of_faults
from bellcheck.reporting.escaping import one_line, single_spaced, visible, without_commands
from bellcheck.reporting.excerpts import excerpt
from bellcheck.reporting.font import font_uri
from bellcheck.reporting.options import View
from bellcheck.reporting.pasting import pasteable_test
from bellcheck.reporting.plots import plot_uri
from bellcheck.reporting.report import Report
from bellcheck.reporting.symbols import by_symbol
from bellcheck.reporting.typesetting import typeset, typeset_finding

_LABELS = (
    "error",
    "refuted",
    "malformed",
    "suspect",
    "proved",
    "tested",
    "definition",
    "unchecked",
    "notice",
)
_MOST_PASTED_ENTRIES = 20_000


def render(report: Report, view: View) -> str:
    return without_commands(_fill("page.html", **_overview(report)), "&#{code};") + "\n"


def report_fragment(report: Report) -> str:
    """A report to put inside another page."""
    return _fill("report.html", **_overview(report))


def finding_fragment(finding: Finding) -> str:
    """One finding, in full, to put inside another page."""
    return _fill("single.html", finding=finding)


def _fill(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def _overview(report: Report) -> dict[str, Any]:
    numbered = [(f"finding-{number}", finding) for number, finding in enumerate(report, 1)]
    sections: dict[str, list[tuple[str, Finding]]] = {}
    used_by: dict[str, list[str]] = {}
    for anchor, finding in numbered:
        sections.setdefault(wording.section(finding), []).append((anchor, finding))
        if finding.name and finding.proof:
            for lemma in finding.proof.lemmas:
                used_by.setdefault(lemma, []).append(finding.name)
    found = Counter(map(wording.label, report))
    return {
        "report": report,
        "title": wording.TITLES[report.command],
        "counts": {word: found[word] for word in _LABELS if found[word] or word == "unchecked"},
        "sections": sections,
        "faults": [(anchor, finding) for anchor, finding in numbered if wording.is_fault(finding)],
        "suspects": [(a, f) for a, f in numbered if wording.is_suspect(f)],
        "bounds": [(a, f) for a, f in numbered if f.evidence and f.evidence.tightness],
        "anchors": {finding.name: anchor for anchor, finding in numbered if finding.name},
        "used_by": used_by,
        "proposed": edits_of_faults(report),
    }


def _as_text(value: object) -> object:
    """Every value passes through here before Jinja escapes it. A space at its end may matter."""
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return single_spaced(str(value)) if is_text else value


def _prose(message: str) -> Markup:
    marked: dict[str, Callable[[str], Markup]] = {
        "words": escape,
        "math": typeset,
        "code": Markup("<code>{}</code>").format,
    }
    return Markup().join(marked[kind](text) for kind, text in wording.pieces(one_line(message)))


def _test_to_paste(finding: Finding) -> str:
    """A test spells out every entry of its instance, so a large one has none."""
    instance = finding.counterexample.model if finding.counterexample else finding.witness
    if instance and layout.entry_count(instance) > _MOST_PASTED_ENTRIES:
        return ""
    return pasteable_test(finding)


def _number(value: float) -> str:
    return f"{round(value, 1) + 0:g}"  # Adding 0 turns -0 into 0.


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("bellcheck.reporting"),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": _number,
        "point": lambda point: f"{_number(point.real)} {_number(point.imag)}",
        "prose": _prose,
        "typeset": typeset,
        "verbatim": lambda text: escape(visible(text)),
    }
    environment.globals |= {
        "by_symbol": by_symbol,
        "clippings": clippings,
        "corrections": corrections,
        "diagrams": diagrams,
        "excerpt": excerpt,
        "font_uri": font_uri,
        "lay_out": layout.lay_out,
        "side_values": layout.side_values,
        "labels": _LABELS,
        "plot_uri": plot_uri,
        "pasteable_test": _test_to_paste,
        "the_model": Meaning.MODEL,
        "typeset_finding": typeset_finding,
        "wording": wording,
    }
    return environment
