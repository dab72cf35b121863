"""A document -> findings: judge, decide, fix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bellcheck import codes, notation
from bellcheck.audit.auditor import audit
from bellcheck.audit.chapters import audit_in_context
from bellcheck.documents import Document, DocumentError, Formula, Source, read, read_text
from bellcheck.documents.runs import auditing
from bellcheck.findings import Finding, Place, Verdict
from bellcheck.glossary import head_of
from bellcheck.glossary.comments import BadComment, Directive, project_settings
from bellcheck.notation import Concept, mainly
from bellcheck.notation.parsing import parse_formula

__all__ = ["audit_file", "audit_text", "check_latex"]
_DEFINE_IT = "give the symbol's definition with --given"


def audit_file(path: str) -> list[Finding]:
    """The findings of one file. One that cannot be read gives a single finding that says why."""
    try:
        with auditing(path):
            return audit_in_context(read(path), project_settings(path))
    except (DocumentError, BadComment) as problem:
        limited = isinstance(problem, DocumentError) and problem.past_limit
        code = codes.PAST_LIMIT if limited else codes.UNREADABLE_FILE
        return [Finding(Verdict.UNCHECKED, "", str(problem), code, Place(path, 1, 1, 1, 1))]


def audit_text(text: str, format: str = "markdown") -> list[Finding]:
    """The findings of a document held in a string."""
    return audit(read_text(text, format=format))


def check_latex(latex: str, given: Sequence[str] = ()) -> list[Finding]:
    """Judge one formula as a claim, under definitions, hypotheses or `bellcheck:` directives."""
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
