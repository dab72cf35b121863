"""A document -> findings: judge, decide, fix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bellcheck import codes, notation
from bellcheck.audit.chapters import audit_in_context
from bellcheck.audit.source_edits import with_exact_edits
from bellcheck.documents import Document, DocumentError, Formula, Source, read, read_text
from bellcheck.documents.edits import apply_edits, edited_text
from bellcheck.documents.files import read_bytes, substituted
from bellcheck.documents.runs import auditing
from bellcheck.findings import Edit, Finding, Place, Verdict
from bellcheck.glossary import head_of
from bellcheck.glossary.comments import BadComment, Directive, project_settings
from bellcheck.notation import Concept, mainly
from bellcheck.notation.parsing import parse_formula

__all__ = ["audit_file", "audit_text", "check_latex"]
_DEFINE_IT = "give the symbol's definition with --given"


def audit_file(path: str) -> list[Finding]:
    """The findings of one file. One that cannot be read gives a single finding that says why."""
    try:
        # It is read again, and may be a pipe.
        with substituted({path: read_bytes(path)}), auditing(path):
            document = read(path)
            findings = audit_in_context(document, project_settings(path))
            return with_exact_edits(findings, document, partial(_read_edited, path))
    except (DocumentError, BadComment) as problem:
        at = Place(path, 1, 1, 1, 1)
        return [Finding(Verdict.UNCHECKED, "", str(problem), codes.UNREADABLE_FILE, at)]


def _read_edited(path: str, edits: Sequence[Edit]) -> Document:
    with substituted(apply_edits(edits)):
        return read(path)


def audit_text(text: str, format: str = "markdown") -> list[Finding]:
    """The findings of a document held in a string."""
    from bellcheck.audit.auditor import audit  # A run that the cache serves needs no engine.

    document = read_text(text, format=format)
    return with_exact_edits(
        audit(document), document, lambda edits: read_text(edited_text(text, edits), format=format)
    )


def check_latex(latex: str, given: Sequence[str] = ()) -> list[Finding]:
    """Judge one formula as a claim, under definitions, hypotheses or `bellcheck:` directives."""
    from bellcheck.audit.auditor import audit

    latex = latex.strip().strip("$")
    offsets = range(len(latex))
    formula = Formula(
        latex, True, Source("", latex), 0, len(latex), offsets, range(1, len(latex) + 1)
    )
    try:
        settings = [_as_directive(text) for text in given]
        found = audit(Document("", (formula,), "check"), settings, claimed=True)
    except BadComment as problem:
        return [Finding(Verdict.UNCHECKED, latex, f"in --given: {problem}", codes.NOT_PARSED)]
    if all(f.verdict is Verdict.DEFINITION for f in found):
        message = "its left side has no known meaning, so it defines and claims nothing"
        return [Finding(Verdict.UNCHECKED, latex, message, codes.NOT_UNDERSTOOD, help=_DEFINE_IT)]
    return [
        replace(f, place=None, focus=None, fix=f.fix and replace(f.fix, edits=(), sole=False))
        for f in found
    ]


def _as_directive(text: str) -> Directive:
    verb, _, rest = text.strip().partition(" ")
    if verb in ("assume", "define", "declare", "convention"):
        return Directive(verb, rest.replace("$", ""))
    text = text.replace("$", "")
    chain = parse_formula(text).chains[0]
    head = head_of(chain.members[0])
    signs = [link.sign for link in chain.links]
    standard = (
        *notation.TABLES,
        Concept.TRANSITION,
        Concept.REWARD,
        Concept.DISCOUNT,
        Concept.HORIZON,
    )
    known = head is not None and mainly(head.name, *standard) and not head.operand
    new = head is not None and (signs == [":="] or (signs in (["="], ["∝"]) and not known))
    return Directive("define" if new else "assume", text)
