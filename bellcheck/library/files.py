"""The theorems of a user's Python file. The file is run, as importing it would run it."""

from __future__ import annotations

import os
import runpy
import sys
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from functools import lru_cache
from pathlib import Path

from bellcheck.language.terms import ClaimError
from bellcheck.library.theorem import Theorem


def theorems_in(file: str) -> tuple[Theorem, ...]:
    """Those at its top level, alone or in lists, but for those that it takes from the library."""
    if not os.path.isfile(file):
        raise ValueError(f"there is no file {file}")
    path = os.path.abspath(file)
    try:
        found = _run(path, Path(path).read_bytes())
    except (Exception, SystemExit) as error:
        if os.environ.get("BELLCHECK_TRACEBACK"):
            raise
        raise ValueError(f"{file}{_line(error, path)}: {_message(error)}") from error
    if not found:
        raise ValueError(f"{file} has no Theorem at its top level, alone or in a list")
    if twice := [name for name, count in Counter(t.name for t in found).items() if count > 1]:
        raise ValueError(f"{file} has more than one theorem named {twice[0]!r}")
    return found


@lru_cache(maxsize=16)
def _run(path: str, source: bytes) -> tuple[Theorem, ...]:
    """`source` is here so that a file is run again once it has changed."""
    folder = os.path.dirname(path)
    sys.path.insert(0, folder)
    try:
        with redirect_stdout(sys.stderr):  # The report may be going to standard output.
            names = runpy.run_path(path, run_name="theorems_file")
    finally:
        sys.path.remove(folder)
    topics = [
        module for name, module in sys.modules.items() if name.startswith("bellcheck.theorems.")
    ]
    library = set(_among(getattr(module, "THEOREMS", ()) for module in topics))
    return tuple(each for each in dict.fromkeys(_among(names.values())) if each not in library)


def _among(values: Iterable[object]) -> Iterator[Theorem]:
    for value in values:
        members = value if isinstance(value, list | tuple) else [value]
        yield from (each for each in members if isinstance(each, Theorem))


def _line(error: BaseException, path: str) -> str:
    if isinstance(error, SyntaxError) and error.filename == path:
        return f":{error.lineno}"
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == path]
    return f":{frames[-1].lineno}" if frames else ""


def _message(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return 'it exits while it is run: put that under `if __name__ == "__main__":`'
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}"
    return str(error) if isinstance(error, ClaimError) else f"{type(error).__name__}: {error}"
