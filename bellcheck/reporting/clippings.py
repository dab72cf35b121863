"""The picture of a formula that was cut from a PDF's page, as an HTML page takes it."""

from __future__ import annotations

from base64 import b64decode, b64encode
from typing import NamedTuple

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_SHOWN_AT = 0.72  # CSS pixels for each of its own: 10-point type then matches the page's.


class Picture(NamedTuple):
    uri: str
    width: int


def picture(clipping: str) -> Picture | None:
    """A saved report may hold anything in this field, so only a PNG gets through."""
    try:
        data = b64decode(clipping, validate=True)
    except ValueError:
        return None
    if not data.startswith(_SIGNATURE):
        return None
    width = round(int.from_bytes(data[16:20]) * _SHOWN_AT)
    return Picture(f"data:image/png;base64,{b64encode(data).decode()}", width)
