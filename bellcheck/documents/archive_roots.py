"""Which files of a source archive are its documents, and which they leave unread."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from bellcheck.documents.markup import DISPLAY_OPENER
from bellcheck.documents.model import DocumentError
from bellcheck.documents.outline import outline
from bellcheck.documents.project import project_of, real
from bellcheck.documents.roots import read_root

_WRITTEN = ("latex", "markdown", "rst", "notebook", "python")


@dataclass(frozen=True)
class Contents:
    """Files are named as if the archive were a folder. `unread` have displays, and no root."""

    roots: list[str]
    unread: list[str]


def contents(path: str, files: Mapping[str, bytes], formats: Mapping[str, str]) -> Contents:
    """Of an archive that is mounted. `formats` are by suffix. The main root comes first."""
    top = real(path)
    documents = {
        name: formats.get(PurePosixPath(name).suffix.lower(), "")
        for name in sorted(files)
        if not any(part.startswith(".") or part == "__MACOSX" for part in name.split("/"))
    }
    latex = [name for name, format in documents.items() if format == "latex"]
    roots = [name for name in _named_by_arxiv(files) if name in latex]
    roots = roots or [name for name in latex if _is_root(top / name)] or latex * (len(latex) == 1)
    if not roots:
        cause = "no file in it has \\begin{document}" if latex else "it holds no LaTeX source"
        raise DocumentError(f"{path}: {cause}; unpack it, and audit what it holds")
    inputs = {name: set(read_root(top / name, project_of(top / name)).chapters) for name in roots}
    reached = set[Path]().union(*inputs.values())
    roots = [name for name in roots if top / name not in reached] or roots[:1]
    roots.sort(key=lambda name: (PurePosixPath(name).stem != "main", -len(inputs[name])))
    unread = [
        name
        for name, format in documents.items()
        if name not in roots and top / name not in reached
        if _has_displays(top / name, format, files[name])
    ]
    return Contents(*([os.path.join(path, name) for name in each] for each in (roots, unread)))


def _is_root(file: Path) -> bool:
    """Its body may be in a file that it inputs."""
    found = outline(file)
    return found.has_body or (found.has_class and found.has_inputs)


def _has_displays(file: Path, format: str, data: bytes) -> bool:
    if format not in _WRITTEN or (format == "latex" and outline(file).only_macros):
        return False
    return bool(DISPLAY_OPENER.search(data.decode("utf-8", "replace")))


def _named_by_arxiv(files: Mapping[str, bytes]) -> list[str]:
    """The top-level files that a submission names, in either form of arXiv's 00README."""
    older = files.get("00README.XXX", b"").decode("utf-8", "replace")
    named = re.findall(r"^(\S+)[ \t]+toplevelfile\b", older, re.M)
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        sources = json.loads(files["00README.json"])["sources"]
        named = [each["filename"] for each in sources if each.get("usage") == "toplevel"]
    return named
