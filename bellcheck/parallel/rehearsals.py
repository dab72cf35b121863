"""The workers that share one document, and who does what next."""

from __future__ import annotations

import io
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from itertools import count
from threading import Event
from time import thread_time
from typing import Any, NamedTuple

from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.backend import get_context

from bellcheck.audit.auditor import Auditor, Read, State
from bellcheck.audit.statements import Judgement
from bellcheck.audit.text import Passage, Text
from bellcheck.incremental.records import Records
from bellcheck.incremental.values import field_names
from bellcheck.parallel import processes

# Characters of LaTeX. A guess is worst at a stretch's start, but long stretches share out badly.
_STRETCH = 1500
# Rehearsing ends if second passes have taken this long, and this share of their rehearsals' time.
_TRIAL_SECONDS, _LITTLE_SAVED = 5.0, 0.8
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


class _Recalled(BaseException):
    """It is no Exception, which the auditor would take for one formula's trouble."""


class Judged(NamedTuple):
    """`rehearsed` and `repeated` are the CPU seconds of a whole rehearsal, and of what followed."""

    reads: bytes
    state: bytes
    rehearsed: float
    repeated: float


class Worker:
    """States and reads travel as bytes, so that no two workers share an object."""

    def __init__(self, text: Text, passages: Sequence[Passage], recall: Event) -> None:
        """It drops its task when `recall` is set."""
        self._passages = passages
        self._recall = recall
        self._auditor = Auditor(text, Records(self._checkpoint).judge)
        self._rehearsed: dict[range, float] = {}
        self._calls = count()

    def rehearse(self, known: bytes, first: int, part: range) -> None:
        """`known` is the state at passage `first`. From there to the part, only prose is read."""
        state, started = pickle.loads(known), thread_time()
        skimmer = replace(self._auditor, judge=lambda glossary, *_: Judgement([], glossary))
        with suppress(_Recalled):
            self._through(skimmer, range(first, part.start), state)
            self._through(self._auditor, part, state)
            self._rehearsed[part] = thread_time() - started

    def judge(self, known: bytes, part: range) -> Judged:
        state, started = pickle.loads(known), thread_time()
        reads = self._through(self._auditor, part, state)
        times = (
            (self._rehearsed[part], thread_time() - started) if part in self._rehearsed else (0, 0)
        )
        return Judged(_pickled(reads), _pickled(state), *times)

    def _through(self, auditor: Auditor, part: range, state: State) -> list[Read]:
        return [read for at in part for read in auditor.through(self._passages[at], state)]

    def _checkpoint(self) -> None:
        if next(self._calls) % 16 == 0 and self._recall.is_set():  # To look takes a lock.
            raise _Recalled


_own: list[Worker] = []  # In a worker process.


def _start(document: bytes, recall: Event) -> None:
    processes.collect_seldom()
    text = Text(pickle.loads(document))
    _own.append(Worker(text, list(text.passages()), recall))


def _in_process(task: Callable[..., Any], *arguments: Any) -> Any:
    return task(_own[0], *arguments)


class Crew:
    """The first worker is a thread of this process, whose memos are warm."""

    def __init__(self, text: Text, passages: Sequence[Passage], workers: int) -> None:
        self.stopped = False
        self._text = text
        self._workers = workers
        self._recalls = [Event()]
        self._first = Worker(text, passages, self._recalls[0])
        self._thread = ThreadPoolExecutor(1)
        self._processes: list[Any] = []

    def judged(self, parts: list[range], state: State) -> Iterator[tuple[range, list[Read], State]]:
        """Each part in order, with the state after it.

        The rest is left to the caller if rehearsals prove to save little, or a worker is lost.
        """
        rehearsed = repeated = 0.0
        try:
            for part, done in zip(parts, self._scheduled(parts, _pickled(state)), strict=False):
                yield part, pickle.loads(done.reads), pickle.loads(done.state)
                rehearsed, repeated = rehearsed + done.rehearsed, repeated + done.repeated
                if self.stopped or repeated > max(_TRIAL_SECONDS, _LITTLE_SAVED * rehearsed):
                    return
        except Exception:
            if os.environ.get("BELLCHECK_TRACEBACK"):
                raise
        finally:
            self.stop()

    def stop(self) -> None:
        self.stopped = True
        self._recalls[0].set()
        while self._processes:
            self._processes.pop().shutdown(kill_workers=True)
        self._thread.shutdown()

    def _scheduled(self, parts: list[range], known: bytes) -> Iterator[Judged]:
        self._hire()
        owners: list[int] = []  # Of each part that has been begun.
        busy: dict[int, Future[Judged | None]] = {}
        front, judging = 0, False
        while front < len(parts):
            for worker in (each for each in range(self._workers) if each not in busy):
                self._recalls[worker].clear()
                if front == len(owners):
                    owners.append(worker)
                if owners[front] == worker:
                    busy[worker] = self._submit(worker, Worker.judge, known, parts[front])
                    judging = True
                elif len(owners) < min(len(parts), front + 2 * self._workers):
                    ahead = parts[front].start, parts[len(owners)]
                    busy[worker] = self._submit(worker, Worker.rehearse, known, *ahead)
                    owners.append(worker)
            if not judging:  # All wait for this part, so no rehearsal may hold it up.
                self._recalls[owners[front]].set()
            wait(busy.values(), return_when=FIRST_COMPLETED)
            for worker in [each for each, task in busy.items() if task.done()]:
                if (done := busy.pop(worker).result()) is not None:
                    yield done
                    known, front, judging = done.state, front + 1, False

    def _hire(self) -> None:
        document = pickle.dumps(self._text.document)
        for _ in range(self._workers - 1):
            self._recalls.append(get_context("loky").Event())
            given = document, self._recalls[-1]
            self._processes.append(
                ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, initializer=_start, initargs=given)
            )

    def _submit(self, worker: int, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        if not worker:
            return self._thread.submit(task, self._first, *arguments)
        with processes.interrupts_ignored():
            sent: Future[Any] = self._processes[worker - 1].submit(_in_process, task, *arguments)
        return sent


class _FieldsOnly(pickle.Pickler):
    """What a node or a glossary has worked out about itself may hold only in its own process."""

    def reducer_override(self, value: Any) -> Any:
        kind: Any = type(value)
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
