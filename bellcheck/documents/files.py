"""Bytes to text, with a message that names the cause when there is none."""

from __future__ import annotations

import codecs
from pathlib import Path

from bellcheck.documents import limits
from bellcheck.documents.model import DocumentError

_WORD = "convert it to Markdown, for example with `pandoc -o notes.md notes.docx`"
_PDF = (
    "this is a PDF; give its LaTeX source, or convert it to Markdown with LaTeX formulas, "
    "for example with Marker or Mathpix"
)
_OFFICE_SUFFIXES = (".doc", ".docx", ".odt", ".rtf")


def read_bytes(path: str | Path) -> bytes:
    suffix = Path(path).suffix.lower()
    limit = limits.NOTEBOOK_BYTES if suffix == ".ipynb" else limits.FILE_BYTES
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise DocumentError(f"{path}: cannot be read: {cause.lower()}") from error
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        raise DocumentError(f"{path}: {_PDF}")
    if suffix in _OFFICE_SUFFIXES or data.startswith(b"{\\rtf"):
        raise DocumentError(f"{path}: this is a word processor's file; {_WORD}")
    if len(data) > limit:
        raise DocumentError(
            f"{path}: larger than the limit of {limit // 2**20} MiB; split it", past_limit=True
        )
    return data


def decode(data: bytes, path: str | Path) -> str:
    """The text, with its byte order mark if it has one."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise DocumentError(f"{path}: this is UTF-16, not UTF-8; save it as UTF-8")
    if b"\0" in data:
        raise DocumentError(f"{path}: this is a binary file, not UTF-8 text")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DocumentError(
            f"{path}: not UTF-8 (byte 0x{data[error.start]:02x} on line {line}); save it as UTF-8"
        ) from error


def load(path: str | Path) -> str:
    return decode(read_bytes(path), path).removeprefix("\ufeff")
