"""Which files of a folder are its documents."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from bellcheck.documents.outline import outline, walk
from bellcheck.documents.project import is_skipped_folder, located, project_of, real
from bellcheck.documents.reading import FORMATS

_NOT_A_DOCUMENT = re.compile(
    r"\..*|(?:(?:un)?licen[cs]es?|copying|notice)(?:[-_.].*)?"
    r"|(?:(?:.*[-_])?requirements.*|constraints|cmakelists|robots)\.txt",
    re.IGNORECASE,
)


def discover(paths: Iterable[str | Path]) -> list[str]:
    """Files as given, and folders replaced by their documents, each file once."""
    found: dict[Path, str] = {}
    for path in map(str, paths):
        for file in _documents(path) if os.path.isdir(path) else [path]:
            found.setdefault(located(file) if "\0" not in file else Path(file), file)
    return list(found.values())


def _documents(folder: str) -> list[str]:
    files: list[str] = []
    top = real(folder)
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_skipped_folder(Path(parent, name))]
        for name in names:
            file = os.path.join(parent, name)
            wanted = Path(name).suffix.lower() in FORMATS and not _NOT_A_DOCUMENT.fullmatch(name)
            if wanted and os.path.isfile(file) and real(file).is_relative_to(top):
                files.append(file.removeprefix("." + os.sep))
    # A chapter is read through the root that inputs it, and not a second time.
    covered: set[Path] = set()
    for file in sorted(files):
        if FORMATS[Path(file).suffix.lower()] == "latex":
            path = located(file)
            if outline(path).only_macros:
                covered.add(real(path))
            elif outline(path).has_body and real(path) not in covered:
                covered.update(e for e in walk(path, project_of(path)) if isinstance(e, Path))
    return sorted(file for file in files if real(file) not in covered)
