"""One long document on several cores.

A formula is judged under the glossary that those before it leave, so the order is fixed. The text
is cut into stretches, and a worker that would wait rehearses a later stretch: it judges it under a
guess at its glossary. When the true glossary arrives, the same worker judges the stretch again.
That is quick as far as its judgements and claims are the same. Only this second pass gives
findings, so they are those of one process.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from time import process_time
from typing import TYPE_CHECKING

from bellcheck.audit import strategy
from bellcheck.parallel import processes

if TYPE_CHECKING:
    from bellcheck.audit.auditor import Read
    from bellcheck.documents import Document
    from bellcheck.glossary.comments import Directive
    from bellcheck.parallel.rehearsals import Crew

# CPU seconds: work that is done before its pace is trusted, and work that repays starting workers.
# Rehearsals add to the CPU time, so unless processes were asked for, the wait must be a long one.
_SAMPLE, _WORTH_SPREADING, _WORTH_IT_UNASKED = 2.0, 5.0, 20.0
_MOST_WORKERS = 8  # The second passes run one after another, so more would only wait.


@dataclass
class _Block:
    jobs: int | None
    crews: list[Crew] = field(default_factory=list)


@contextmanager
def spreading(jobs: int | None) -> Iterator[None]:
    """In this block, a document that proves to be long work is shared among `jobs` processes."""
    block = _Block(jobs)
    try:
        with strategy.reading_with(None if jobs == 1 else partial(_reader, block)):
            yield
    finally:
        # A root may be left half read, for its other chapters. It then goes on in this process.
        block.jobs = 1
        for crew in block.crews:
            crew.stop()


def _reader(block: _Block, document: Document, settings: Sequence[Directive]) -> Iterator[Read]:
    from bellcheck.audit.meanings import with_glossary

    return with_glossary(document, _reading(block, document, settings))


def _reading(block: _Block, document: Document, settings: Sequence[Directive]) -> Iterator[Read]:
    from bellcheck.audit.auditor import Auditor
    from bellcheck.audit.text import Text

    auditor = Auditor(Text(document))
    state, passages = auditor.start(settings), list(auditor.text.passages())
    sizes = [sum(len(auditor.text.formula(n).latex) for n in each.order) for each in passages]
    at, done, left, spent, may_spread = 0, 0, sum(sizes), 0.0, True
    worth = _WORTH_IT_UNASKED if block.jobs is None else _WORTH_SPREADING
    while at < len(passages):
        if may_spread and done and spent >= _SAMPLE and spent / done * left >= worth:
            from bellcheck.parallel.rehearsals import Crew, stretches

            may_spread, parts = False, stretches(passages, sizes, at)
            if (workers := min(processes.count(block.jobs), len(parts), _MOST_WORKERS)) > 1:
                crew = Crew(auditor.text, passages, workers)
                block.crews = [*(each for each in block.crews if not each.stopped), crew]
                for part, reads, after in crew.judged(parts, state):
                    at, state = part.stop, after
                    yield from reads
                continue
        started = process_time()
        reads = list(auditor.through(passages[at], state))
        spent += process_time() - started
        done, left, at = done + sizes[at], left - sizes[at], at + 1
        yield from reads
    yield from auditor.ending(state)
