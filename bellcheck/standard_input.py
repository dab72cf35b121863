"""`bellcheck audit -`: standard input as a document."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence

from bellcheck.documents import limits

NAME = "<stdin>"
_LATEX_ROOT = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+\\documentclass")
# Reading then applies the limit of the document's own format.
_MOST_BYTES = max(value for name, value in vars(limits).items() if name.endswith("_BYTES"))


def contents(
    paths: Sequence[str], name: str | None, *, fix: bool, remote: bool
) -> dict[str, bytes]:
    """Its bytes, under the name to read them by. Empty if the paths do not ask for it."""
    if "-" not in paths:
        if name is not None:
            raise ValueError("--stdin-filename names standard input, so the path must be -")
        return {}
    if len(paths) > 1:
        raise ValueError("- reads standard input, and cannot go with other paths")
    if fix:
        raise ValueError("--fix cannot write to standard input; --diff prints the fixes")
    if remote:
        raise ValueError("the workers of --scheduler cannot see standard input")
    if name is not None and (not name or os.path.isdir(name)):
        raise ValueError(f"--stdin-filename takes the name of a file, not {name!r}")
    if sys.stdin is None:
        raise ValueError("standard input is closed")
    data = sys.stdin.buffer.read(_MOST_BYTES + 1)
    return {name or NAME + ".tex" * bool(_LATEX_ROOT.match(data)): data}
