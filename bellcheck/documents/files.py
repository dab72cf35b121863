"""Bytes to text, with a message that names the cause when there is none."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import MappingProxyType

from bellcheck.documents import limits, pdf
from bellcheck.documents.archives import SIGNATURE_BYTES, is_archive
from bellcheck.documents.model import DocumentError
from bellcheck.documents.unsupported import refusal

_substitutes: ContextVar[Mapping[str, bytes]] = ContextVar(
    "substitutes", default=MappingProxyType({})
)
_archive: ContextVar[Path | None] = ContextVar("archive", default=None)


@contextmanager
def substituted(contents: Mapping[str, bytes]) -> Iterator[None]:
    """Read these files from memory, under whatever name or input they are reached."""
    own = {os.path.realpath(file): data for file, data in contents.items()}
    token = _substitutes.set({**_substitutes.get(), **own})
    try:
        yield
    finally:
        _substitutes.reset(token)


@contextmanager
def mounted(archive: str, files: Mapping[str, bytes]) -> Iterator[None]:
    """Read an archive's files from memory, as if it were a folder."""
    token = _archive.set(Path(os.path.realpath(archive)))
    try:
        with substituted({os.path.join(archive, name): data for name, data in files.items()}):
            yield
    finally:
        _archive.reset(token)


def archive_of(path: Path) -> Path | None:
    """The mounted archive that a real path lies in."""
    archive = _archive.get()
    return archive if archive in path.parents else None


def is_file(path: Path) -> bool:
    if os.path.isfile(path):
        return True
    return _archive.get() is not None and os.path.realpath(path) in _substitutes.get()


def _limit(path: str | Path, start: bytes) -> int:
    if is_archive(start):
        return limits.ARCHIVE_BYTES
    if pdf.is_pdf(path):
        return pdf.limits.FILE_BYTES
    return limits.NOTEBOOK_BYTES if Path(path).suffix.lower() == ".ipynb" else limits.FILE_BYTES


def read_bytes(path: str | Path) -> bytes:
    try:
        held = _substitutes.get()
        data = held.get(os.path.realpath(path)) if held else None
        if data is None:
            with open(path, "rb") as file:
                data = file.read(SIGNATURE_BYTES)
                data += file.read(max(0, _limit(path, data) + 1 - len(data)))
    except (OSError, ValueError) as error:
        raise DocumentError(f"{path}: cannot be read: {cause_of(error)}") from error
    if refused := refusal(path, data):
        raise DocumentError(f"{path}: {refused}")
    if len(data) > (limit := _limit(path, data)):
        raise DocumentError(
            f"{path}: larger than the limit of {limit // 2**20} MiB; split it", past_limit=True
        )
    return data


def substitute(path: str | Path) -> bytes | None:
    """What stands in for the file, such as an editor's unsaved text."""
    held = _substitutes.get()
    return held.get(os.path.realpath(path)) if held else None


def cause_of(error: Exception) -> str:
    """The system's words for a failure, without its number and file name."""
    cause = getattr(error, "strerror", None)
    return cause.lower() if cause else str(error)


def decode(data: bytes, path: str | Path) -> str:
    """The text, with its byte order mark if it has one.

    A byte that is not UTF-8, such as an accent in Latin-1, becomes one lone surrogate.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise DocumentError(f"{path}: this is UTF-16, not UTF-8; save it as UTF-8")
    if b"\0" in data:
        raise DocumentError(f"{path}: this is a binary file, not UTF-8 text")
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    """The very bytes that `decode` took."""
    return text.encode("utf-8", "surrogateescape")


def load(path: str | Path) -> str:
    return decode(read_bytes(path), path).removeprefix("\ufeff")
