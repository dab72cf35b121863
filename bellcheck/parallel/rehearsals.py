"""The workers that share one document, and who does what next."""

from __future__ import annotations

import io
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from bellcheck.audit.auditor import Auditor, Read, State
from bellcheck.audit.statements import Judgement
from bellcheck.audit.text import Passage, Text
from bellcheck.incremental.records import Records
from bellcheck.incremental.values import field_names
from bellcheck.parallel import processes

# Characters of LaTeX. A guess is worst at a stretch's start, but long stretches share out badly.
_STRETCH = 1500
_IDLE_SECONDS = 300  # So that the workers of a killed run end too.


def stretches(passages: Sequence[Passage], sizes: Sequence[int], first: int) -> list[range]:
    """They end by choice at a heading or block, where much of what was said ends too."""
    found, size = [], 0
    for at in range(first, len(passages)):
        now, then = (passages[n].sentence.position for n in (at, max(first, at - 1)))
        if size >= _STRETCH * (1 if now.passage != then.passage else 2):
            found.append(range(first, at))
            first, size = at, 0
        size += sizes[at]
    return [*found, range(first, len(passages))]


class _Stopped(BaseException):
    pass


class Worker:
    """States and reads travel as bytes, so that no two workers share an object."""

    def __init__(
        self, text: Text, passages: Sequence[Passage], checkpoint: Callable[[], None] = lambda: None
    ) -> None:
        self._passages = passages
        self._auditor = Auditor(text, Records(checkpoint).judge)

    def rehearse(self, known: bytes, first: int, part: range) -> None:
        """`known` is the state at passage `first`. From there to the part, only prose is read."""
        state = pickle.loads(known)
        skimmer = replace(self._auditor, judge=lambda glossary, *_: Judgement([], glossary))
        self._through(skimmer, range(first, part.start), state)
        self._through(self._auditor, part, state)

    def judge(self, known: bytes, part: range) -> tuple[bytes, bytes]:
        """The part's reads, and the state after it."""
        state = pickle.loads(known)
        return _pickled(self._through(self._auditor, part, state)), _pickled(state)

    def _through(self, auditor: Auditor, part: range, state: State) -> list[Read]:
        return [read for at in part for read in auditor.through(self._passages[at], state)]


_own: list[Worker] = []  # In a worker process.


def _start(document: bytes) -> None:
    processes.collect_seldom()
    text = Text(pickle.loads(document))
    _own.append(Worker(text, list(text.passages())))


def _in_process(task: Callable[..., Any], *arguments: Any) -> Any:
    return task(_own[0], *arguments)


class Crew:
    """The first worker is a thread of this process, whose memos are warm."""

    def __init__(self, text: Text, passages: Sequence[Passage], workers: int) -> None:
        self.stopped = False
        self._text = text
        self._workers = workers
        self._first = Worker(text, passages, self._checkpoint)
        self._thread = ThreadPoolExecutor(1)
        self._processes: list[Any] = []

    def judged(self, parts: list[range], state: State) -> Iterator[tuple[range, list[Read], State]]:
        """Each part in order, with the state after it. If a worker is lost, the rest is left."""
        try:
            yield from self._scheduled(parts, _pickled(state))
        except (_Stopped, CancelledError):
            pass
        except Exception:
            if os.environ.get("BELLCHECK_TRACEBACK"):
                raise
        finally:
            self.stop()

    def stop(self) -> None:
        self.stopped = True
        while self._processes:
            self._processes.pop().shutdown(kill_workers=True)
        self._thread.shutdown()

    def _checkpoint(self) -> None:
        if self.stopped:
            raise _Stopped

    def _scheduled(
        self, parts: list[range], known: bytes
    ) -> Iterator[tuple[range, list[Read], State]]:
        document = pickle.dumps(self._text.document)
        for _ in range(self._workers - 1):
            self._processes.append(
                ProcessPoolExecutor(
                    1, timeout=_IDLE_SECONDS, initializer=_start, initargs=(document,)
                )
            )
        owners: list[int] = []  # Of each part that has been begun.
        busy: dict[int, Future[Any]] = {}
        front = 0
        while front < len(parts):
            self._checkpoint()
            for worker in (each for each in range(self._workers) if each not in busy):
                if front == len(owners):
                    owners.append(worker)
                if owners[front] == worker:
                    busy[worker] = self._submit(worker, Worker.judge, known, parts[front])
                elif len(owners) < len(parts):
                    ahead = parts[front].start, parts[len(owners)]
                    busy[worker] = self._submit(worker, Worker.rehearse, known, *ahead)
                    owners.append(worker)
            wait(busy.values(), return_when=FIRST_COMPLETED)
            for worker in [each for each, task in busy.items() if task.done()]:
                if (result := busy.pop(worker).result()) is not None:
                    reads, known = result
                    yield parts[front], pickle.loads(reads), pickle.loads(known)
                    front += 1

    def _submit(self, worker: int, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        if not worker:
            return self._thread.submit(task, self._first, *arguments)
        with processes.interrupts_ignored():
            sent: Future[Any] = self._processes[worker - 1].submit(_in_process, task, *arguments)
        return sent


class _FieldsOnly(pickle.Pickler):
    """What a node or a glossary has worked out about itself may hold only in its own process."""

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        names = field_names(kind)
        if names is None or kind.__reduce__ is not object.__reduce__:
            return NotImplemented
        return _built, (kind, {name: getattr(value, name) for name in names})


def _built(kind: type, fields: dict[str, Any]) -> Any:
    return kind(**fields)


def _pickled(value: object) -> bytes:
    file = io.BytesIO()
    _FieldsOnly(file).dump(value)
    return file.getvalue()
