"""Which files of a folder are its documents."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from bellcheck.documents import unsupported
from bellcheck.documents.docstrings import has_formulas
from bellcheck.documents.files import load
from bellcheck.documents.model import DocumentError, Source
from bellcheck.documents.outline import outline, walk
from bellcheck.documents.project import is_skipped_folder, located, project_of, real
from bellcheck.documents.reading import FORMATS

_NOT_A_DOCUMENT = re.compile(
    r"\..*|(?:(?:un)?licen[cs]es?|copying|notice)(?:[-_.].*)?"
    r"|(?:(?:.*[-_])?requirements.*|constraints|cmakelists|robots)\.txt",
    re.IGNORECASE,
)
_OTHER_FORMATS = (*unsupported.MARKUP, *unsupported.OFFICE, ".pdf", ".html", ".htm")
_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tex.gz")


class _Listing(NamedTuple):
    """`refused` holds the files and folders whose reading will fail, and say why."""

    documents: list[str]
    refused: list[str]
    passed_over: list[str]


def discover(
    paths: Iterable[str | Path], *, ignore: Callable[[str], bool] = lambda file: False
) -> list[str]:
    """Files as given, and folders replaced by their documents, each file once.

    A folder that cannot be listed stays, as does a file with formulas in a markup that is not
    supported, so that reading reports them. `ignore` is asked about each document in a folder.
    """
    found: dict[Path, str] = {}
    for path in map(str, paths):
        for file in _documents(path, ignore) if os.path.isdir(path) else [path]:
            found.setdefault(located(file) if "\0" not in file else Path(file), file)
    return list(found.values())


def passed_over(paths: Iterable[str | Path]) -> list[str]:
    """The files in other formats that `discover` leaves out, though they may be documents."""
    given = list(map(str, paths))
    listings = (_list(path) for path in given if os.path.isdir(path))
    return sorted({file for each in listings for file in each.passed_over} - set(given))


def _list(folder: str) -> _Listing:
    found = _Listing([], [], [])
    top = real(folder)

    def refuse(error: OSError) -> None:
        found.refused.append(os.path.normpath(error.filename))

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not is_skipped_folder(Path(parent, name))]
        # notes.pdf or notes.org beside notes.tex is the same document in another form.
        stems = {Path(name).stem for name in names if _format(name) not in (None, "python")}
        for name in names:
            file = os.path.join(parent, name).removeprefix("." + os.sep)
            suffix = Path(name).suffix.lower()
            other = suffix in _OTHER_FORMATS and Path(name).stem not in stems
            other = other or name.lower().endswith(_ARCHIVES)
            if not (suffix in FORMATS or other) or _NOT_A_DOCUMENT.fullmatch(name):
                continue
            is_special = os.path.exists(file) and not os.path.isfile(file)
            if is_special or not real(file).is_relative_to(top):
                continue
            if not other:
                found.documents.append(file)
            elif suffix in unsupported.MARKUP and unsupported.may_hold_formulas(file):
                found.refused.append(file)
            else:
                found.passed_over.append(file)
    return found


def _format(file: str) -> str | None:
    return FORMATS.get(Path(file).suffix.lower())


def _is_plain_code(file: str) -> bool:
    """A Python file is a document only if a docstring of it has a formula."""
    try:
        return _format(file) == "python" and not has_formulas(Source(file, load(file)))
    except DocumentError:
        return os.path.exists(file) and os.access(file, os.R_OK)  # Then it is binary, or data.


def _documents(folder: str, ignore: Callable[[str], bool]) -> list[str]:
    listing = _list(folder)
    files = [file for file in listing.documents if not (_is_plain_code(file) or ignore(file))]
    # A chapter is read through the root that inputs it, and not a second time.
    covered: set[Path] = set()
    for file in sorted(files):
        if _format(file) == "latex":
            path = located(file)
            if outline(path).only_macros:
                covered.add(real(path))
            elif outline(path).has_body and real(path) not in covered:
                covered.update(e for e in walk(path, project_of(path)) if isinstance(e, Path))
    return sorted(file for file in files + listing.refused if real(file) not in covered)
