"""A document's glossary as a list: each symbol's meaning, and the line that gave it."""

from __future__ import annotations

from collections.abc import Sequence

from bellcheck.audit.auditor import reading
from bellcheck.audit.meanings import new_meanings
from bellcheck.documents import Document
from bellcheck.findings import Meaning
from bellcheck.glossary.comments import Directive

__all__ = ["Meaning", "meanings"]


def meanings(document: Document, settings: Sequence[Directive] = ()) -> list[Meaning]:
    """All that the text says, in the order in which it says it; then what it leaves to default."""
    told = new_meanings(document, reading(document, settings))
    rows = dict.fromkeys(row for _, new in told for row in new)
    said = [row for row in rows if row.source != Meaning.DEFAULT]
    symbols = {row.symbol for row in said}
    return [*said, *(row for row in rows if row.symbol not in symbols)]
