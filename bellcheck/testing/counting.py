"""Count the lines that a user's function runs, so that a loop with no end can be stopped."""

from __future__ import annotations

import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import Any

# Libraries are not counted: one may import or compile on meeting a new type.
_LIBRARIES = ("<frozen", *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))


class TooManyLines(BaseException):
    """Not an `Exception`, which the function might catch."""


@dataclass
class Count:
    lines: int = 0


@contextmanager
def counted(limit: float) -> Iterator[Count]:
    count, before = Count(), sys.gettrace()

    def trace(frame: FrameType, event: str, _: Any) -> Any:
        count.lines += event == "line"
        if count.lines > limit:
            raise TooManyLines
        return trace

    def enter(frame: FrameType, *_: Any) -> Any:
        return None if frame.f_code.co_filename.startswith((*_LIBRARIES, __file__)) else trace

    sys.settrace(enter)
    try:
        yield count
    finally:
        sys.settrace(before)
