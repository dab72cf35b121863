"""Changes to files as a patch that `git apply` and `patch -p1` take."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from bellcheck.documents.project import real

_NEEDS_QUOTES = re.compile(r'[\x00-\x1f\x7f"\\\udc80-\udcff]|  | $')
_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')


def patch_folder(files: Iterable[str]) -> Path:
    """Where a patch of these files applies: the working directory, if it holds them all.

    git and patch refuse a path that leads upwards. So otherwise it is the top of the files' git
    repository, or the nearest folder that holds them.
    """
    working, folders = real("."), [real(file).parent for file in files]
    if all(folder.is_relative_to(working) for folder in folders):
        return working
    common = Path(os.path.commonpath(folders))
    return _repository(common) or common


def patch_of(texts: Mapping[str, tuple[str, str]]) -> str:
    """From each file's text before and after. It applies in their `patch_folder`."""
    folder = patch_folder(texts)
    top = _repository(folder) or folder
    # Run in docs/, git takes docs/a.md for a path from the top, so it must be one.
    if any(real(file).is_relative_to(folder / folder.relative_to(top)) for file in texts):
        folder = top
    patch: list[str] = []
    for file, versions in texts.items():
        name = real(file).relative_to(folder).as_posix()
        old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in versions)
        for line in difflib.unified_diff(old, new, _header(f"a/{name}"), _header(f"b/{name}")):
            patch.append(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n")
    return "".join(patch)


def _repository(folder: Path) -> Path | None:
    return next((f for f in (folder, *folder.parents) if os.path.exists(f / ".git")), None)


def _header(name: str) -> str:
    """An odd name is quoted as in C, and a tab ends one that has a space."""
    if _NEEDS_QUOTES.search(name):
        escaped = _NEEDS_ESCAPE.sub(lambda byte: b"\\%03o" % ord(byte[0]), os.fsencode(name))
        return f'"{escaped.decode()}"'
    return name + "\t" if " " in name else name
