"""What the files of one run share, so that n files of a folder cost one look at it, not n.

A run audits each file once. So what was found is kept until a file comes a second time, or one of
the paths that it rests on changes. Outside `auditing` and `sharing` nothing is kept.
"""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar, cast

from bellcheck.documents import limits

Found = TypeVar("Found")
_CLOCK_TICK_NS = 20_000_000


class _Run(threading.local):
    def __init__(self) -> None:
        self.active = False
        self.audited: set[str] = set()
        self.found: dict[Hashable, tuple[dict[Path, object], object]] = {}


_run = _Run()


def stamp(path: Path) -> object:
    """Equal to an earlier stamp only if the file, or the folder's list of names, is unchanged."""
    try:
        status = os.stat(path)
    except NotADirectoryError:
        return stamp(path.parent)  # A file in an archive changes with the archive.
    except OSError:
        return None
    if abs(time.time_ns() - status.st_mtime_ns) < _CLOCK_TICK_NS:
        return object()  # A second change within this tick would leave the time as it is.
    return status.st_mtime_ns, status.st_size


@contextmanager
def auditing(file: str) -> Iterator[None]:
    name = os.path.abspath(file)
    if name in _run.audited or len(_run.found) > 4 * limits.ROOT_CANDIDATES:
        _run.audited.clear()
        forget()
    _run.audited.add(name)
    _run.active = True
    try:
        yield
    finally:
        _run.active = False


@contextmanager
def sharing() -> Iterator[None]:
    """Outside a run, share what is found until the end of this block only."""
    if _run.active:
        yield
        return
    outer, _run.found, _run.active = _run.found, {}, True
    try:
        yield
    finally:
        _run.found, _run.active = outer, False


def forget() -> None:
    _run.found.clear()


def shared(key: Hashable, find: Callable[[], tuple[Found, Iterable[Path]]]) -> Found:
    """`find` gives a result, and the files and folders that it rests on."""
    if not _run.active:
        return find()[0]
    if key in _run.found:
        stamps, earlier = _run.found[key]
        if all(stamp(path) == old for path, old in stamps.items()):
            return cast(Found, earlier)
    found, paths = find()
    _run.found[key] = {path: stamp(path) for path in paths}, found
    return found
