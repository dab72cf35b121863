"""Cuts Latin Modern Math down to the font that HTML reports carry.

    pip install fonttools brotli
    python tools/subset_font.py "$(kpsewhich latinmodern-math.otf)"

The same source font gives the same bytes.
"""

import argparse
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

TARGET = Path(__file__).parents[1] / "bellcheck/reporting/templates/bellcheck-math.woff2"
FAMILY = "Bellcheck Math"  # The licence asks that a changed font get a new name.
KEPT = {
    "Latin, accents": "20-7e a0 a8 ac af-b1 b4 b7 d7 f7 131 237 2c6-2dc 300-30c 332 338 20d7",
    "Greek": "391-3a9 3b1-3c9 3d1 3d5 3d6 3f1 3f5",
    "punctuation, primes": "2010-2026 2032-2034 2057 2061-2064",
    "letterlike symbols": "2102-2138",
    "arrows": "2190-2195 2197 2198 21a6 21d0 21d2 21d4 27f5-27fc",
    "operators, relations": "2200-222b 2234-2237 223c 2243 2245 2248 224d 2250 2254 2255 225c 225d "
    "2260-2265 226a 226b 227a-227d 2282-2287 2295-2299 22a2-22a5 22ba 22c0-22c6 22ee-22f1 "
    "25a0 25a1 25b3 2605 2713 2a7d 2a7e 2aaf 2ab0",
    "brackets": "2308-230b 23de 23df 27e6-27e9",
    "bold, italic and bold italic Latin": "1d400-1d49b 1d6a4 1d6a5",
    "script, double-struck and sans capitals": "1d49c-1d4b5 1d538-1d550 1d55c 1d5a0-1d5b9",
    "bold, italic and bold italic Greek": "1d6a8-1d755",
    "bold and double-struck digits": "1d7ce-1d7e1",
}
PRIMES = (0x2032, 0x2033, 0x2034, 0x2057)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="latinmodern-math.otf, version 1.959")
    font = TTFont(parser.parse_args().source, recalcTimestamp=False)

    # MathML raises a prime as a script. Chromium does not then ask for the glyph made for that.
    primes = {prime: font.getBestCmap()[prime] + ".st" for prime in PRIMES}
    for table in font["cmap"].tables:
        if table.isUnicode():
            table.cmap.update(primes)

    options = subset.Options(layout_features=[], hinting=False, desubroutinize=True)
    options.drop_tables.append("FFTM")  # FontForge's timestamps.
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=subset.parse_unicodes(" ".join(KEPT.values())))
    subsetter.subset(font)

    postscript_name = FAMILY.replace(" ", "")
    for record in font["name"].names:
        if record.nameID in (1, 4, 6):
            record.string = postscript_name if record.nameID == 6 else FAMILY
    outlines = font["CFF "].cff
    outlines.fontNames = [postscript_name]
    outlines.topDictIndex[0].FullName = outlines.topDictIndex[0].FamilyName = FAMILY

    font.flavor = "woff2"
    font.save(TARGET)
    print(f"{TARGET.name}: {len(font.getGlyphOrder())} glyphs, {TARGET.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
