"""What a font is for, and what each of its glyphs is."""

from __future__ import annotations

import re
import struct
import unicodedata
from functools import cached_property
from io import BytesIO
from typing import Any, NamedTuple

from matplotlib.ft2font import FT2Font, LoadFlags
from playa.encodingdb import name2unicode
from playa.font import CIDFont, Font, Type3Font
from playa.pdftypes import ContentStream, int_value, resolve1

from bellcheck.documents.pdf import glyph_names, symbols
from bellcheck.documents.pdf.boxes import AXIS, UNKNOWN_GLYPH, Kind, Style

# A font's name, the style of its letters, and whether only formulas use it. The first fit counts.
FAMILIES: tuple[tuple[str, Style, bool], ...] = (
    (r"^(MSBM|ds(rom|ss)|bbold|bbm|[tp]xb?syb|DSSerif)|Blackboard", "bb", True),
    (r"^(CMB?SY|CMBRSY|LMMathSymbols|n?[tp]xb?sy|rsfs|EUS[MB]|MTSY)|Chancery", "cal", True),
    (r"^(EUF[MB]|[tp]xb?mia)", "frak", True),
    (
        r"^(CMMIB|EURB|r?[tp]xbmi|New[TP]XBMI|LMMathItalic\d+-Bold|PazoMath-Bold)|MathBMI",
        "bold",
        True,
    ),
    (
        r"^(CMMI|CMBRMI|EURM|r?n?[tp]xmi|New[TP]XMI|R?MTMI|LMMathItalic)|Math(-?Italic|MI)",
        "italic",
        True,
    ),
    (r"^(CMEX|MSAM|n?[tp]xb?ex|EUEX|MTEX|LASY|stmary|Symbol|StandardSym)|Math", "upright", True),
    (r"^(CM(SL|I)?TT|SF[SI]?TT|t1?xtt)|Mono|MonL|Courier|Inconsolata", "mono", False),
    (r"^(CMCSC|SFCC)|Caps|-SC$", "caps", False),
    (r"^(CMBX(TI|SL)|SFB[IL])|(Bold|Medi).*(Ital|Obli|Slant)", "bold italic", False),
    (r"^(CMB|CMSSBX|SFBX|SFSX|SFRB)|Bold|-Medi|Demi|TB$", "bold", False),
    (r"^(CMTI|CMSL|CMSSI|SFTI|SFSL|SFSI)|Ital|Obli|Slant|TI$", "italic", False),
)
# Pictures are drawn with these, and their glyphs' names mean nothing.
_PICTURES = re.compile(r"^(LINEW?\d|LCIRCLE|XY|LASY|wasy|FontAwesome)", re.IGNORECASE)
_EXTENSION = re.compile(r"^(CM|n?[tp]x|MT|EU)ex|Extension", re.IGNORECASE)
_TEX = re.compile(r"^(CM[A-Z]+\d|LM[A-Z]|LatinModern|MS[AB]M|SF[A-Z]{2}\d|n?[tp]x|Pazo|TeXGyre)")
# How Unicode names its mathematical alphabets.
_ALPHABETS: dict[str, Style] = {
    "DOUBLE-STRUCK": "bb",
    "SCRIPT": "cal",
    "FRAKTUR": "frak",
    "BLACK-LETTER": "frak",
    "BOLD": "bold",
    "ITALIC": "italic",
    "PLANCK": "italic",
}
_TALL = 1.12  # Ems. The brackets of running text are 1.
_DELIMITERS = frozenset({*symbols.OPENERS, *symbols.CLOSERS, *symbols.BARS, "/", "\\", "√"})


class Shape(NamedTuple):
    """A glyph at size 1, from its origin, with y downwards."""

    kind: Kind
    text: str
    advance: float
    left: float
    right: float
    top: float
    bottom: float
    axis: float
    style: Style
    math: bool
    centred: bool
    overhang: float


class Typeface:
    def __init__(self, font: Font) -> None:
        self.font = font
        self.name = re.sub(r"^[A-Z]{6}\+|-Identity-H$", "", font.basefont)
        self.is_of_tex = bool(_TEX.match(self.name))
        fitting = (row[1:] for row in FAMILIES if re.search(row[0], self.name, re.IGNORECASE))
        plain: tuple[Style, bool] = ("upright", False)
        self._style, self._math = next(fitting, plain)
        self._shapes: dict[int, Shape] = {}
        self._strings: dict[bytes, list[Shape]] = {}
        self._words: dict[bytes, list[Shape]] = {}

    def shapes(self, string: bytes) -> list[Shape]:
        if (found := self._strings.get(string)) is None:
            found = self._strings[string] = []
            for code, text in self.font.decode(string):
                if code not in self._shapes:
                    self._shapes[code] = self._shape(code, text)
                found.append(self._shapes[code])
        return found

    def words(self, string: bytes) -> list[Shape]:
        """As `shapes`, with a text font's letters joined. Most of a page is these."""
        if (found := self._words.get(string)) is None:
            found = self._words[string] = []
            for shape in self.shapes(string):
                last = found[-1] if found else None
                if last and last.kind == shape.kind == "letter" and not (last.math or shape.math):
                    found[-1] = shape._replace(
                        text=last.text + shape.text,
                        advance=last.advance + shape.advance,
                        right=last.advance + shape.right,
                        top=min(last.top, shape.top),
                        bottom=max(last.bottom, shape.bottom),
                    )
                else:
                    found.append(shape)
        return found

    def _shape(self, code: int, mapped: str) -> Shape:
        text, style, math = self._meaning(code, mapped)
        advance = self.font.hdisp(code)
        ink = self._ink(code)
        if not ink and (text in symbols.OPERATORS or _EXTENSION.search(self.name)):
            text = UNKNOWN_GLYPH  # Only its outline tells where it stands.
        ink_left, ink_right, top, bottom = ink or _usual_ink(text, advance)
        if bottom - top > 0.9:
            text = symbols.ENLARGED.get(text, text)
        kind = _kind(text, bottom - top)
        centred = kind in ("operator", "delimiter", "piece")
        left, right, overhang = 0.0, advance, max(ink_right - advance, 0)
        if kind == "accent":
            left, right, overhang = ink_left, ink_right, 0
        elif math and advance:  # TeX moves on by the italic correction, which is about this.
            right, overhang = right + overhang, 0
        axis = (top + bottom) / 2 if centred else -AXIS
        return Shape(
            kind, text, advance, left, right, top, bottom, axis, style, math or centred, centred,
            overhang,
        )  # fmt: skip

    def _meaning(self, code: int, mapped: str) -> tuple[str, Style, bool]:
        name = "" if isinstance(self.font, CIDFont) else self.font.encoding.get(code, "")
        if blackboard := glyph_names.BLACKBOARD.fullmatch(name):
            return blackboard[1], "bb", True
        if name == "notforces":  # What \mathbb{1} prints in the AMS fonts, and is read as.
            return "1", "bb", True
        if isinstance(self.font, Type3Font) and glyph_names.BITMAP.fullmatch(name):
            return self._in_bitmap(code)
        text = self._character(name, mapped)
        text = symbols.ALIASES.get(text, text)
        if len(text) == 1 and text not in symbols.LATEX:
            decomposition = unicodedata.decomposition(text)
            if decomposition.startswith("<font>"):
                described = unicodedata.name(text)
                styles = [style for word, style in _ALPHABETS.items() if word in described]
                letter = chr(int(decomposition.split()[1], 16))
                return letter, styles[0] if styles else "upright", True
        if "\ufb00" <= text[:1] <= "\ufb06":  # A ligature.
            text = unicodedata.normalize("NFKC", text)
        if text.isascii() and text.isalpha():
            return text, self._style, self._math and self._style != "upright"
        only_math = text in symbols.LATEX and text not in symbols.SHARED
        return text, self._style, self._math or only_math

    def _character(self, name: str, mapped: str) -> str:
        """A name is trusted first: the maps that PDFs carry are often wrong for TeX's signs."""
        stem = glyph_names.VARIANT.sub("", name)
        if _PICTURES.match(self.name):
            return UNKNOWN_GLYPH
        if isinstance(self.font, CIDFont) and not (self.font.tounicode or self.font.unicode_map):
            return UNKNOWN_GLYPH
        if name.endswith(".sup"):  # A footnote's mark, which the font itself raises.
            return symbols.RAISED.get(name2unicode(stem), UNKNOWN_GLYPH)
        mapped = "" if name and self._math else mapped
        text = glyph_names.NAMES.get(stem) or name2unicode(stem) or mapped
        is_private = any(unicodedata.category(each) in ("Co", "Cc", "Cn", "Cs") for each in text)
        return UNKNOWN_GLYPH if is_private or not text else text

    def _in_bitmap(self, code: int) -> tuple[str, Style, bool]:
        """A bitmap font has no name. One with many small letters is taken for a font of text."""
        assert isinstance(self.font, Type3Font)
        names = map(glyph_names.BITMAP.fullmatch, self.font.charprocs)
        codes = {int(name[1]) for name in names if name}
        if codes == {ord("1")}:  # As the bbm package gives it.
            return "1", "bb", True
        is_text = sum(chr(each).islower() for each in codes if each < 128) >= 3
        usual = chr(code) if is_text and (32 < code < 127 or code >= 192) else UNKNOWN_GLYPH
        known = is_text or code == 136
        return glyph_names.BITMAP_CODES.get(code, usual) if known else usual, "upright", False

    def _ink(self, code: int) -> tuple[float, float, float, float] | None:
        """Left, right, top and bottom, if the font is embedded."""
        if (outlines := self._outlines) is None:
            return None
        index: Any = code
        if not isinstance(self.font, CIDFont):
            index = outlines.get_name_index(self.font.encoding.get(code, ""))
        elif "FontFile2" in self.font.descriptor:
            index = (self.font.cid2gid or {}).get(code, code)
        try:
            left, bottom, right, top = outlines.load_glyph(index, LoadFlags.NO_SCALE).bbox
        except RuntimeError:
            return None
        em = outlines.units_per_EM
        return (left / em, right / em, -top / em, -bottom / em) if index and em else None

    @cached_property
    def _outlines(self) -> FT2Font | None:
        for key in ("FontFile", "FontFile2", "FontFile3"):
            if isinstance(program := resolve1(self.font.descriptor.get(key)), ContentStream):
                try:
                    data = _as_pfb(program) if key == "FontFile" else program.buffer
                    return FT2Font(BytesIO(data))
                except RuntimeError:
                    return None
        return None


def _as_pfb(program: ContentStream) -> bytes:
    """A PDF holds a Type 1 font's clear and encrypted parts bare. FreeType wants their headers."""
    data, clear = program.buffer, int_value(program.get("Length1", 0))
    parts = enumerate((data[:clear], data[clear:]), 1)
    headed = (struct.pack("<BBI", 128, kind, len(part)) + part for kind, part in parts)
    return b"".join(headed) + b"\x80\x03"


def _usual_ink(text: str, advance: float) -> tuple[float, float, float, float]:
    if text in symbols.ACCENTS:
        return 0, advance, -0.68, -0.52
    return 0, advance, -0.46 if text in "acemnorsuvwxzgpqy" else -0.69, 0.2 * (text in "gjpqy()[]")


def _kind(text: str, height: float) -> Kind:
    if text in symbols.ACCENTS:
        return "accent"
    if text in symbols.OPERATORS:
        return "operator"
    if text in symbols.ONLY_PIECES:
        return "piece"
    if text in ("⏟", "⏞"):
        return "brace"
    if text in _DELIMITERS and height > _TALL:
        return "delimiter"
    if text.isdecimal():
        return "digit"
    return "letter" if text.isalpha() else "sign"
