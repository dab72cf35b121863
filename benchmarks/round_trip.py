"""Typeset documents with TeX, audit each PDF, and compare its verdicts with those of the source.

Every third document is held out, and is scored only with --held-out. A pair of a PDF and its
source can be given with --pair. It needs TeX Live, and pandoc for Markdown.
"""

import argparse
import json
import re
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import cycle
from pathlib import Path

from typesetting import STYLES, typeset

from bellcheck.audit import audit_file
from bellcheck.audit.auditor import audit
from bellcheck.documents import Document, DocumentError, Formula, discover, place, read
from bellcheck.findings import Finding, Verdict
from bellcheck.latex.scanner import Scanner
from bellcheck.latex.tokens import Kind, Token
from bellcheck.reporting.json import finding_from_json, finding_to_json

TARGET = 0.9
FEWEST_DISPLAYS = 5
# A display takes the first of these that one of its steps has.
WORST_FIRST = ("refuted", "malformed", "suspect", "unchecked", "tested", "proved", "definition")
DECIDED = ("refuted", "malformed", "tested", "proved")


def own_part(file: str) -> Document | None:
    """The file, if it has displays, all its own, and TeX's fonts have its letters."""
    try:
        document = read(file)
    except DocumentError:
        return None
    if document.format not in ("latex", "markdown"):
        return None
    formulas = [item for item in document.items if isinstance(item, Formula)]
    if sum(f.display for f in formulas) < FEWEST_DISPLAYS:
        return None
    if any(f.source.file != file for f in formulas):
        return None
    text = formulas[0].source.text
    return document if sum(letter > "\u024f" for letter in text) < len(text) / 100 else None


def spelling(latex: str) -> str:
    """A formula's letters, digits and signs, however they were written."""

    def spelled(tokens: Iterable[Token]) -> str:
        shown = (t for t in tokens if t.kind not in (Kind.CELL, Kind.PERIOD, Kind.COMMA))
        return "".join(
            ("" if t.kind is Kind.TABLE else t.text) + spelled(t.body) + spelled(t.second)
            for t in shown
        )

    return spelled(Scanner(latex).tokens())


def paired(source: Sequence[Finding], printed: Sequence[Finding]) -> dict[int, int]:
    """Which finding of the PDF is which of the source: equal ones in order, then the most alike."""
    ours, theirs = ([spelling(f.formula) for f in found] for found in (source, printed))
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    pairs = {i + k: j + k for i, j, size in blocks for k in range(size)}
    free = sorted(set(range(len(theirs))) - set(pairs.values()))
    alike = []
    for i in set(range(len(ours))) - set(pairs):
        near = pairs.get(max((k for k in pairs if k < i), default=-1), 0)
        for j in sorted(free, key=lambda j: abs(j - near))[:30]:
            alike.append((-SequenceMatcher(None, ours[i], theirs[j]).ratio(), abs(j - near), i, j))
    for likeness, _, i, j in sorted(alike):
        if -likeness > 0.7 and i not in pairs and j in free:
            pairs[i] = j
            free.remove(j)
    return pairs


def compare(
    document: Document, source: list[Finding], printed: list[Finding], left_out: Sequence[int] = ()
) -> tuple[Counter[str], list[str]]:
    """The counts, and a line on each display that differs. A step that is lost is unchecked."""
    pairs, counts, lines = paired(source, printed), Counter[str](), []
    for formula in document.items:
        if not (isinstance(formula, Formula) and formula.display):
            continue
        at = place(formula.source, formula.start, formula.end)
        steps = [
            i
            for i, f in enumerate(source)
            if f.place
            and f.place.file == at.file
            and (at.line, at.column)
            <= (f.place.line, f.place.column)
            < (at.end_line, at.end_column)
        ]
        before = _worst(source[i].verdict for i in steps)
        if before not in DECIDED:
            continue
        if formula.start in left_out:
            counts["rejected by TeX"] += 1
            continue
        after = _worst(printed[pairs[i]].verdict if i in pairs else "unchecked" for i in steps)
        counts.update(["decided", *["same"] * (before == after)])
        if before != after:
            lines.append(f"line {at.line}: {before}, but {after} from the PDF")
    flagged = {j for i, j in pairs.items() if source[i].verdict.wrong}
    for j, finding in enumerate(printed):
        if finding.verdict.wrong and j not in flagged:
            counts["flagged only in the PDF"] += 1
            lines.append(f"{finding.verdict} only in the PDF: {finding.formula}")
    return counts, lines


def _worst(verdicts: Iterable[Verdict | str]) -> str:
    return min(map(str, verdicts), key=WORST_FIRST.index, default="")


def source_findings(document: Document, file: Path) -> list[Finding]:
    if not file.exists():
        found = [finding_to_json(replace(f, replay="")) for f in audit(document)]
        file.write_text(json.dumps(found))
    return [finding_from_json(each) for each in json.loads(file.read_text())]


def prepared(document: Document, style: str, work: Path) -> tuple[Path, list[int]]:
    """The PDF, and the formulas that it lacks."""
    stem = re.sub(r"\W+", "-", Path(document.file).stem)
    file = work / f"{stem}-{zlib.crc32(document.file.encode()):08x}-{style}.tex"
    rejected = file.with_suffix(".rejected")
    if not rejected.exists():
        rejected.write_text(json.dumps(typeset(document, STYLES[style], file)))
    return file.with_suffix(".pdf"), json.loads(rejected.read_text())


def chosen(folders: Sequence[str], largest: int, held_out: bool) -> list[tuple[Document, str]]:
    files = {str(f) for each in folders for f in Path(each).rglob("*.tex")} | {*discover(folders)}
    small = (f for f in sorted(files) if Path(f).stat().st_size <= largest)
    styled = zip(filter(None, map(own_part, small)), cycle(STYLES))
    return [each for number, each in enumerate(styled) if (number % 3 == 2) == held_out]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", metavar="FOLDER")
    parser.add_argument("--pair", nargs=2, action="append", default=[], metavar=("PDF", "SOURCE"))
    parser.add_argument("--held-out", action="store_true", help="score the third that is held out")
    parser.add_argument("--largest", type=int, default=2**20, metavar="BYTES")
    parser.add_argument("--work", type=Path, help="keep the PDFs and the sources' findings here")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as temporary:
        work = options.work or Path(temporary)
        work.mkdir(parents=True, exist_ok=True)
        cases = [(read(source), Path(pdf), []) for pdf, source in options.pair]
        for document, style in chosen(options.folders, options.largest, options.held_out):
            cases.append((document, *prepared(document, style, work)))
        for document, pdf, left_out in cases:
            source = source_findings(document, work / f"{pdf.stem}.json")
            counts, lines = compare(document, source, audit_file(str(pdf)), left_out)
            print(f"{pdf.name}: {counts['same']} of {counts['decided']}", *lines, sep="\n    ")
            total += counts
    alarms = total["flagged only in the PDF"]
    print(
        f"{len(cases)} documents: {total['same']} of {total['decided']} decided displays "
        f"({total['same'] / max(total['decided'], 1):.1%}) keep their verdict, "
        f"{alarms} flagged only in the PDF, {total['rejected by TeX']} rejected by TeX"
    )
    return int(alarms > 0 or total["same"] < TARGET * total["decided"])


if __name__ == "__main__":
    raise SystemExit(main())
