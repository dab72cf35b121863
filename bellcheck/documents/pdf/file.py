"""Opens a PDF within the limits, or says why it cannot be read."""

from __future__ import annotations

import logging
import re
import zlib
from collections.abc import Iterable

import playa
from playa.exceptions import PDFEncryptionError
from playa.pdftypes import LITERALS_FLATE_DECODE, ContentStream

from bellcheck.documents.pdf import limits

# The library logs each oddity that it gets over, which would end up on standard error.
logging.getLogger("playa").addHandler(logging.NullHandler())

_STREAM = re.compile(rb"(?<!end)stream\s{0,4}")
_CHUNK = 2**14  # Deflate expands at most a thousandfold.
_ENCRYPTED = "this PDF is encrypted; save a copy without its password or restrictions"


class Refused(Exception):
    """Why the whole file is not read."""

    def __init__(self, reason: str, *, past_limit: bool = False) -> None:
        super().__init__(reason)
        self.past_limit = past_limit


def broken(cause: str) -> Refused:
    return Refused(f"this PDF is broken or cut short: {cause}; download or compile it again")


def past_limit(what: str) -> Refused:
    return Refused(f"this PDF is past the limit of {what}; split it", past_limit=True)


def opened(data: bytes) -> playa.Document:
    if b"%PDF-" not in data[:1024]:
        raise Refused("this is no PDF, whatever its name says")
    if b"%%EOF" not in data[-2048:].rstrip(b"\0"):
        raise broken("its end is missing")
    _bound_streams(data)
    try:
        document = playa.Document(data)
    except PDFEncryptionError as error:
        raise Refused(_ENCRYPTED) from error
    if document.encryption:
        raise Refused(_ENCRYPTED)
    if not (pages := len(document.pages)):
        raise broken("it has no pages")
    if pages > limits.PAGES:
        raise past_limit(f"{limits.PAGES:,} pages")
    return document


def _bound_streams(data: bytes) -> None:
    """The library decompresses without bounds, and starts on opening, so this comes before it."""
    total = 0
    for start in _STREAM.finditer(data):
        rest: bytes | memoryview = memoryview(data)[start.end() :]
        while rest := _inflated(rest):  # A stream may be compressed twice.
            total += len(rest)
            if total > limits.INFLATED_BYTES:
                raise past_limit(f"{limits.INFLATED_BYTES // 2**20:,} MiB once decompressed")


def _inflated(data: bytes | memoryview) -> bytes:
    """As much as is a zlib stream at the start of the data."""
    stream, parts, size = zlib.decompressobj(), [], 0
    for at in range(0, len(data), _CHUNK):
        try:
            parts.append(stream.decompress(data[at : at + _CHUNK]))
        except zlib.error:
            break
        size += len(parts[-1])
        if size > limits.STREAM_BYTES:
            raise past_limit(f"{limits.STREAM_BYTES // 2**20} MiB for one decompressed stream")
        if stream.eof:
            break
    return b"".join(parts)


def content_size(streams: Iterable[ContentStream], page: int) -> int:
    """Their decompressed size. Of a damaged one the library would read a part, in silence."""
    size = 0
    for stream in streams:
        if others := [each.name for each in stream.filters if each not in LITERALS_FLATE_DECODE]:
            raise Refused(f"page {page} is encoded with {others[0]}, which TeX does not use")
        try:
            size += len(stream.decode(strict=True))
        except ValueError as error:
            raise broken(f"page {page} cannot be decompressed") from error
    return size
