"""A key holds all that a verdict depends on: the document as it was read, and the program.

The document is read anew in every run. So whatever reading looks at, or looks for and does not
find, is covered, and needs no list of its own.
"""

from __future__ import annotations

import json
import os
import platform
import sys
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import bellcheck

# The libraries that compute between a document and its findings.
_LIBRARIES = ("numpy", "flint", "sympy")


def key_of(inputs: object) -> str:
    """`inputs` is made of dataclasses, containers, strings and numbers. Else TypeError."""
    seen: dict[int, int] = {}

    def plain(value: Any) -> Any:
        if is_dataclass(value):
            if id(value) in seen:  # As a file's text is, by each of its formulas.
                return {"again": seen[id(value)]}
            seen[id(value)] = len(seen)
            return {type(value).__name__: [getattr(value, each.name) for each in fields(value)]}
        if isinstance(value, bytes):
            return {"bytes": sha256(value).hexdigest()}
        if isinstance(value, set | frozenset):
            return sorted(value)
        if isinstance(value, Sequence):
            return list(value)
        raise TypeError(f"no key can be made of a {type(value).__name__}")

    text = json.dumps([program(), inputs], default=plain, ensure_ascii=False, check_circular=False)
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


@cache
def program() -> str:
    """It changes with any byte of bellcheck, with Python, and when a library is installed anew."""
    digest = sha256(repr([sys.version, platform.machine(), *map(_installed, _LIBRARIES)]).encode())
    for name, data in _files(Path(bellcheck.__file__).parent):
        digest.update(f"{name!a} {len(data)} ".encode() + data)
    return digest.hexdigest()


def _files(package: Path) -> Iterator[tuple[str, bytes]]:
    for parent, folders, names in os.walk(package, followlinks=True):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(names):
            with open(os.path.join(parent, name), "rb") as file:
                yield name, file.read()


def _installed(library: str) -> object:
    """To ask for its version would cost more than all the rest of a key."""
    spec = find_spec(library)
    if spec is None or spec.origin is None:
        return None
    status = os.stat(spec.origin)
    return spec.origin, status.st_size, status.st_ctime_ns
