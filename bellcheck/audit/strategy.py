"""How the audits in a block are carried out. No strategy changes a finding.

Nothing here imports the engine, which a run that is served from the cache never needs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from bellcheck.findings import Finding

if TYPE_CHECKING:
    from bellcheck.audit.auditor import Read
    from bellcheck.documents import Document
    from bellcheck.glossary.comments import Directive

T = TypeVar("T")
# It yields what `auditor.reading` yields: `with_glossary`, if a report is to show the findings.
Reader: TypeAlias = Callable[["Document", Sequence["Directive"]], Iterator["Read"]]
# It is given all that some findings depend on, and a function that works them out.
Lookup: TypeAlias = Callable[[object, Callable[[], list[Finding]]], list[Finding]]

_reader: ContextVar[Reader | None] = ContextVar("reader", default=None)
_lookup: ContextVar[Lookup | None] = ContextVar("lookup", default=None)


@contextmanager
def _setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    outer = variable.set(value)
    try:
        yield
    finally:
        variable.reset(outer)


reading_with = partial(_setting, _reader)
looking_up = partial(_setting, _lookup)


def reading(document: Document, settings: Sequence[Directive]) -> Iterator[Read]:
    from bellcheck.audit import auditor, meanings

    if reader := _reader.get():
        return reader(document, settings)
    return meanings.with_glossary(document, auditor.reading(document, settings))


def in_order(reads: Iterator[Read]) -> list[Finding]:
    # Only the findings are kept: a book's glossaries would take hundreds of megabytes.
    found = [(each.item, each.findings) for each in reads]
    return [f for _, findings in sorted(found, key=lambda each: each[0]) for f in findings]


def cached(inputs: object, judged: Callable[[], list[Finding]]) -> list[Finding]:
    lookup = _lookup.get()
    return lookup(inputs, judged) if lookup else judged()
