"""Choosing theorems by name or by file, and checking one in any process."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from bellcheck.findings import Finding, internal_error
from bellcheck.library import Theorem, verify_theorem
from bellcheck.library.files import theorems_in
from bellcheck.theorems import select

_IN_FILE = "::"


def chosen(names: Sequence[str | os.PathLike[str]]) -> list[str]:
    """Each is a theorem or topic of the library, FILE.py, or FILE.py::NAME for a part of a file."""
    asked = [os.fspath(each) for each in names]
    own = [each for each in asked if _split(each)[0]]
    others = [each for each in asked if each not in own]
    found = [theorem.name for theorem in select(others)] if others or not own else []
    for file, name in map(_split, own):
        # A worker may have started in another folder.
        found += [f"{os.path.abspath(file)}{_IN_FILE}{each.name}" for each in _of_file(file, name)]
    return list(dict.fromkeys(found))


def _split(asked: str) -> tuple[str, str]:
    """The file, if there is one, and the name."""
    if asked.endswith(".py") and f".py{_IN_FILE}" not in asked:
        return asked, ""
    stem, mark, name = asked.partition(f".py{_IN_FILE}")
    return (f"{stem}.py", name) if mark else ("", asked)


def _of_file(file: str, name: str) -> list[Theorem]:
    theorems = theorems_in(file)
    found = [each for each in theorems if name in ("", each.name, each.topic)]
    if not found:
        known = ", ".join(each.name for each in theorems)
        raise ValueError(f"{file} has no theorem or topic named {name!r}. It has {known}.")
    return found


def verify_named(asked: str) -> Finding:
    file, name = _split(asked)
    among = theorems_in(file) if file else select([name])
    theorem = next(theorem for theorem in among if theorem.name == name)
    try:
        return verify_theorem(theorem)
    except Exception as error:
        return replace(internal_error(error), name=name, topic=theorem.topic)
