"""The CPU time of rebuilding a PDF, as a ratio to a bare pass of the library over its glyphs."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import playa

from bellcheck.documents.pdf.reading import read_pdf

TARGET = 2


def bare_pass(data: bytes) -> int:
    """Ask each glyph for what any reader needs: its text, font and place."""
    with playa.Document(data) as document:
        glyphs = (glyph for page in document.pages for glyph in page.glyphs)
        return sum(1 for glyph in glyphs if (glyph.text, glyph.font, glyph.matrix))


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdf", type=Path)
    data = parser.parse_args().pdf.read_bytes()
    bare, ours = seconds(lambda: bare_pass(data)), seconds(lambda: read_pdf(data, "paper.pdf"))
    print(f"bare pass {bare:.1f} s, rebuilding {ours:.1f} s: {ours / bare:.2f} (target {TARGET})")
    return int(ours > TARGET * bare)


if __name__ == "__main__":
    raise SystemExit(main())
