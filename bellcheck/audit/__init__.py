"""A document -> findings: judge, decide, fix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bellcheck import codes, notation
from bellcheck.audit.chapters import audit_in_context
from bellcheck.audit.focus import with_focus_spans
from bellcheck.audit.printed import as_printed
from bellcheck.audit.source_edits import with_exact_edits
from bellcheck.documents import Document, DocumentError, Formula, Source, read, read_text
from bellcheck.documents.edits import apply_edits, edited_text
from bellcheck.documents.files import read_bytes, substituted
from bellcheck.documents.reading import opened
from bellcheck.documents.runs import auditing
from bellcheck.findings import Edit, Finding, Place, Verdict
from bellcheck.glossary import head_of
from bellcheck.glossary.comments import BadComment, Directive, project_settings
from bellcheck.notation import Concept, mainly
from bellcheck.notation.parsing import parse_formula

__all__ = ["audit_file", "audit_text", "check_latex"]
_DEFINE_IT = "give the symbol's definition with --given"
_NO_ROOT = "this file was not read, as no root in the archive inputs it; unpack it to audit it"


def audit_file(path: str) -> list[Finding]:
    """The findings of one file. One that cannot be read gives a single finding that says why."""
    try:
        with auditing(path), opened(path) as contents:
            findings: list[Finding] = []
            for root in contents.roots:
                findings += _not_among(findings, _audit_root(root))
            unread = (_of_file(file, _NO_ROOT, codes.OUT_OF_SCOPE) for file in contents.unread)
            return [*findings, *unread]
    except DocumentError as problem:
        return [_of_file(path, str(problem), codes.UNREADABLE_FILE)]


def _audit_root(path: str) -> list[Finding]:
    try:
        document = read(path)
        findings = with_focus_spans(audit_in_context(document, project_settings(path)), document)
        if document.format == "pdf":
            return as_printed(findings, document, read_bytes(path))
        return with_exact_edits(findings, document, partial(_read_edited, path))
    except (DocumentError, BadComment) as problem:
        return [_of_file(path, str(problem), codes.UNREADABLE_FILE)]


def _not_among(earlier: list[Finding], findings: list[Finding]) -> list[Finding]:
    """Two roots of an archive may input one file."""
    told = {(f.place, f.step, f.verdict) for f in earlier}
    return [f for f in findings if (f.place, f.step, f.verdict) not in told]


def _of_file(file: str, message: str, code: str) -> Finding:
    return Finding(Verdict.UNCHECKED, "", message, code, Place(file, 1, 1, 1, 1))


def _read_edited(path: str, edits: Sequence[Edit]) -> Document:
    with substituted(apply_edits(edits)):
        return read(path)


def audit_text(text: str, format: str = "markdown") -> list[Finding]:
    """The findings of a document held in a string."""
    from bellcheck.audit.auditor import audit  # A run that the cache serves needs no engine.

    document = read_text(text, format=format)
    return with_exact_edits(
        with_focus_spans(audit(document), document),
        document,
        lambda edits: read_text(edited_text(text, edits), format=format),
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
        document = Document("", (formula,), "check")
        found = with_focus_spans(audit(document, settings, claimed=True), document)
    except BadComment as problem:
        return [Finding(Verdict.UNCHECKED, latex, f"in --given: {problem}", codes.NOT_PARSED)]
    if all(f.verdict is Verdict.DEFINITION for f in found):
        message = "its left side has no known meaning, so it defines and claims nothing"
        return [Finding(Verdict.UNCHECKED, latex, message, codes.NOT_UNDERSTOOD, help=_DEFINE_IT)]
    return [
        replace(
            f,
            place=None,
            focus=None,
            glossary=(),
            fix=f.fix and replace(f.fix, edits=(), sole=False),
        )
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
