"""Cuts rows of a formula from their page, as a picture.

PDFium draws them, so the picture owes nothing to our reading, and a misreading shows beside it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from itertools import groupby

import pypdfium2  # type: ignore[import-untyped]
from PIL import Image

from bellcheck.documents.model import Printed

PIXELS_PER_POINT = 2.5
_MARGIN = 2  # Points.
_LARGEST_PAGE = 2000  # Points. A poster would take gigabytes.
_GREYS = [level // 37 for level in range(256)]
_PALETTE = [min(shade * 43, 255) for shade in range(7) for _ in range(3)]


def cut(data: bytes, wanted: Sequence[Sequence[Printed]]) -> Iterator[tuple[int, bytes]]:
    """A PNG for each of `wanted` that can be drawn, with its index. Each lies on one page."""
    with suppress(pypdfium2.PdfiumError), pypdfium2.PdfDocument(data) as document:
        in_order = sorted(enumerate(wanted), key=lambda each: each[1][0].page)
        for number, on_page in groupby(in_order, key=lambda each: each[1][0].page):
            page = document[number - 1]
            page.set_cropbox(*page.get_mediabox())  # Regions are measured from the paper's corner.
            if max(page.get_size()) <= _LARGEST_PAGE:
                whole = page.render(PIXELS_PER_POINT, grayscale=True, draw_annots=False).to_pil()
                yield from ((at, png) for at, rows in on_page if (png := _png(whole, rows)))
            page.close()


def _png(page: Image.Image, rows: Sequence[Printed]) -> bytes:
    lefts, tops, rights, bottoms = zip(*(row.region for row in rows), strict=True)
    low = [max((min(each) - _MARGIN) * PIXELS_PER_POINT, 0) for each in (lefts, tops)]
    high = [(max(each) + _MARGIN) * PIXELS_PER_POINT for each in (rights, bottoms)]
    right, bottom = map(min, high, page.size)
    if right <= low[0] + 1 or bottom <= low[1] + 1:
        return b""
    picture = page.crop((low[0], low[1], right, bottom)).convert("L").point(_GREYS)
    picture.putpalette(_PALETTE)
    file = BytesIO()
    picture.save(file, "PNG", bits=4)
    return file.getvalue()
