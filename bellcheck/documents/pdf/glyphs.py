"""A PDF's pages -> their glyphs and rules, in the order in which TeX set them.

That order carries much of the structure: column after column, a numerator before its rule, a
superscript before its subscript. The later stages rely on it, and check it against the places.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import playa
from playa.content import ContentObject, ImageObject, PathObject, TextObject, XObjectObject
from playa.font import Font
from playa.pdftypes import ContentStream, dict_value, resolve1
from playa.utils import decode_text

from bellcheck.documents.pdf import limits
from bellcheck.documents.pdf.boxes import Box, Kind
from bellcheck.documents.pdf.file import broken, content_size, past_limit
from bellcheck.documents.pdf.fonts import Typeface

_THICKEST_RULE = 1.6
_INVISIBLE = (3, 7)  # Rendering modes, as of the text that OCR lays over a scan.
_FEW_GLYPHS = 200
_DEEPEST_FORM = 5


@dataclass
class Sheet:
    """One page. `drawings` bound the paths that are no rules, and `pictured` is an image's area."""

    number: int
    width: float
    height: float
    boxes: list[Box] = field(default_factory=list)
    drawings: list[tuple[float, float, float, float]] = field(default_factory=list)
    pictured: float = 0.0
    glyphs: int = 0

    @property
    def is_scan(self) -> bool:
        return self.pictured > self.width * self.height / 2 and not self.boxes


class Extractor:
    def __init__(self, document: playa.Document) -> None:
        self._document = document
        self._typefaces: dict[Font, Typeface] = {}
        self._glyphs = 0
        self._content = 0

    def sheets(self) -> Iterator[Sheet]:
        for number, page in enumerate(self._document.pages, 1):
            sides = (page.height, page.width) if page.rotate % 180 else (page.width, page.height)
            sheet = Sheet(number, *sides)
            streams = list(page.streams)
            if "Contents" in page.attrs and not streams and resolve1(page.attrs["Contents"]) != []:
                raise broken(f"page {number} has lost its contents")
            self._read(page, streams, sheet, 0)
            self._glyphs += sheet.glyphs
            if self._glyphs > limits.GLYPHS:
                raise past_limit(f"{limits.GLYPHS:,} glyphs")
            yield sheet

    def is_of_tex(self) -> bool:
        """Whether the file or one of its fonts says so. Other programs order glyphs otherwise."""
        info = resolve1(self._document.trailer.get("Info"))
        makers = map(resolve1, dict_value(info).values()) if isinstance(info, dict) else ()
        said = " ".join(decode_text(each) for each in makers if isinstance(each, bytes))
        named = re.search(r"TeX\b|dvipdf|dvips", said)
        return bool(named) or any(face.is_of_tex for face in self._typefaces.values())

    def _read(
        self,
        content: Iterable[ContentObject],
        streams: list[ContentStream],
        sheet: Sheet,
        depth: int,
    ) -> None:
        self._content += content_size(streams, sheet.number)
        if self._content > limits.CONTENT_BYTES:
            raise past_limit(f"{limits.CONTENT_BYTES // 2**20} MiB of decompressed pages")
        forms = []
        for each in content:
            if isinstance(each, TextObject):
                self._text(each, sheet)
            elif isinstance(each, PathObject):
                _path(each, sheet)
            elif isinstance(each, ImageObject):
                _image(each, sheet)
            elif isinstance(each, XObjectObject):
                forms.append(each)
            if max(sheet.glyphs, len(sheet.boxes)) > limits.PAGE_GLYPHS:
                raise past_limit(f"{limits.PAGE_GLYPHS:,} glyphs on a page")
        # A form is a figure, unless it is the page itself, taken over from another PDF.
        if sheet.glyphs < _FEW_GLYPHS and depth < _DEEPEST_FORM:
            for form in forms:
                left, top, right, bottom = form.bbox
                if (right - left) * (bottom - top) > sheet.width * sheet.height * 0.6:
                    self._read(form, [form.stream], sheet, depth + 1)

    def _text(self, text: TextObject, sheet: Sheet) -> None:
        """As the library's own glyphs, without the two matrix products that it spends on each."""
        state = text.gstate
        if state.font is None or state.render_mode in _INVISIBLE or not state.fontsize:
            return
        across, turned, _, down, x, y = text.matrix
        # Beamer hides what is yet to be uncovered far off the page.
        if abs(turned) > 0.01 or across <= 0 or down >= 0 or not 0 < y < sheet.height:
            return
        if (face := self._typefaces.get(state.font)) is None:
            face = self._typefaces[state.font] = Typeface(state.font)
        size, add = -down, sheet.boxes.append
        bytes_each = 2 if state.font.multibyte else 1
        tracking = state.charspace / state.fontsize
        for part in text.args:
            if not isinstance(part, bytes):
                x -= part * across / 1000
                continue
            sheet.glyphs += len(part) // bytes_each
            if sheet.glyphs > limits.PAGE_GLYPHS:
                return
            shapes = face.words(part)
            after_accent = sheet.boxes and sheet.boxes[-1].kind == "accent"
            if tracking or after_accent:
                shapes = face.shapes(part)
            for shape in shapes:
                kind, letter, advance, left, right, top, bottom, axis, style, math, mid, over = (
                    shape
                )
                if letter != " ":
                    add(
                        Box(
                            kind, letter, x + left * across, x + right * across, y + top * size,
                            y + bottom * size, y + axis * size, size, style, math, mid, over * size,
                        )
                    )  # fmt: skip
                elif not state.font.multibyte:
                    advance += state.wordspace / state.fontsize
                x += (advance + tracking) * across


def _path(path: PathObject, sheet: Sheet) -> None:
    operators = "".join(segment.operator for segment in path.raw_segments)
    if not operators.strip("h") or not (path.stroke or path.fill):
        return
    left, top, right, bottom = path.bbox
    if operators == "ml" and min(right - left, bottom - top) < 0.01:
        half = path.gstate.linewidth * abs(path.ctm[0]) / 2
        if right - left > bottom - top:
            _rule(left, top - half, right, bottom + half, sheet)
        else:
            _rule(left - half, top, right + half, bottom, sheet)
    elif operators == "mlllh" and not path.stroke:
        _rule(left, top, right, bottom, sheet)
    else:
        sheet.drawings.append((left, top, right, bottom))


def _image(image: ImageObject, sheet: Sheet) -> None:
    left, top, right, bottom = image.bbox or (0, 0, 0, 0)
    if image.imagemask and image.srcsize == (1, 1):  # A rule, as dvips draws it.
        _rule(left, top, right, bottom, sheet)
    else:
        sheet.pictured += (right - left) * (bottom - top)


def _rule(left: float, top: float, right: float, bottom: float, sheet: Sheet) -> None:
    width, height = right - left, bottom - top
    if not 0 < top < sheet.height:
        return
    if min(width, height) <= _THICKEST_RULE:
        kind: Kind = "rule" if width > height else "post"
        sheet.boxes.append(Box(kind, "", left, right, top, bottom, (top + bottom) / 2, 0))
    elif 4 < height < 9 and 0.6 < width / height < 1.2:
        sheet.boxes.append(Box("sign", "∎", left, right, top, bottom, bottom - 2.5, 10))
