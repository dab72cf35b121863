"""One document through its versions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from bellcheck.audit.auditor import Auditor, Read
from bellcheck.audit.text import Text
from bellcheck.documents import Document, Formula
from bellcheck.findings import Finding
from bellcheck.glossary.comments import Directive
from bellcheck.incremental.counters import Counters
from bellcheck.incremental.lines import Layout, Lines
from bellcheck.incremental.records import Records
from bellcheck.incremental.values import Comparer


@dataclass
class Version:
    """`reads` holds each item that has been judged. `layout` restores its glossary's places."""

    document: Document
    settings: Sequence[Directive]
    hidden: Document
    layout: Layout
    reads: dict[int, Read] = field(default_factory=dict)
    everything: list[Read] | None = None  # Once it has been read to the end.


class Session:
    """`checkpoint` is called often, and may raise to abandon a reading. Nothing is lost by that."""

    def __init__(self, checkpoint: Callable[[], None] = lambda: None) -> None:
        self.latest: Version | None = None
        self._lines = Lines()
        self._counters = Counters()
        self._records = Records(checkpoint)
        self._found: dict[Hashable, list[Finding]] = {}  # What was last said of each formula.

    def reading(self, document: Document, settings: Sequence[Directive] = ()) -> Iterator[Read]:
        """As `auditor.reading`. The reading before it must not be taken up again."""
        last = self.latest
        if last and last.everything is not None:
            if Comparer().same((last.document, last.settings), (document, settings)):
                yield from last.everything
                return
        version = self.latest = Version(document, settings, *self._lines.hidden(document))
        items = enumerate(version.hidden.items)
        formulas = {number: item for number, item in items if isinstance(item, Formula)}
        self._records.trim(len(formulas))
        self._found = {key: self._found.get(key, []) for key in map(_key, formulas.values())}
        text, reads = Text(version.hidden, self._counters.renumbered), []
        for read in Auditor(text, self._records.judge).reading(settings):
            if formula := formulas.get(read.item):
                cell = formula.source.cell
                own = [each for each in read.findings if each.place and each.place.cell == cell]
                self._found[_key(formula)] = own
            if read.findings:
                read = replace(read, findings=list(map(version.layout.restored, read.findings)))
            version.reads[read.item] = read
            reads.append(read)
            yield read
        version.everything = reads

    def so_far(self) -> list[Finding]:
        """The findings of the reading under way, and earlier ones where it has yet to come."""
        version = self.latest
        assert version is not None
        found: list[Finding] = []
        for number in range(len(version.hidden.items)):
            if number in version.reads:
                found += version.reads[number].findings
            elif isinstance(item := version.hidden.items[number], Formula):
                found += map(version.layout.restored, self._found[_key(item)])
        return found


def _key(formula: Formula) -> Hashable:
    return formula.source, formula.start, formula.latex
