"""A PDF that cannot be read says why, and exits with status 2."""

import random
import zlib

import pytest

from bellcheck import codes
from bellcheck.audit import audit_file
from bellcheck.documents import DocumentError, Skipped, read
from bellcheck.documents.pdf import limits

TEXT = b"BT /F 10 Tf 72 700 Td (Some words) Tj ET"
PICTURE = b"612 0 0 792 0 0 cm BI /W 2 /H 1 /BPC 8 /CS /G ID ab EI"
ENCRYPTED = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (%s) /U (%s) >>" % ((b"x" * 32,) * 2)


def written(*pages, maker=b"pdfTeX", trailer=b"", packed=zlib.compress):
    """A PDF with these contents of its pages."""
    kids = b" ".join(b"%d 0 R" % (4 + 2 * n) for n in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%s] /Count %d >>" % (kids, len(pages)),
        b"<< /Producer (%s) >>" % maker,
    ]
    for content in map(packed, pages):
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents %d 0 R /Resources "
            b"<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Times-Roman >> >> >> >>"
            % (len(objects) + 2),
            b"<< /Filter /FlateDecode /Length %d >>\nstream\n%s\nendstream"
            % (len(content), content),
        ]
    data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    ending = b"trailer\n<< /Size %d /Root 1 0 R /Info 3 0 R %s >>\nstartxref\n%d\n%%%%EOF\n"
    return data + table + ending % (len(objects) + 1, trailer, len(data))


def refusal(data, folder):
    (folder / "a.pdf").write_bytes(data)
    (found,) = audit_file(str(folder / "a.pdf"))
    assert found.code == codes.UNREADABLE_FILE
    assert found.code in codes.FATAL
    return found.message


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (written(PICTURE), "only scans"),
        (written(b"q %s Q 3 Tr %s" % (PICTURE, TEXT)), "only scans"),
        (written(TEXT, trailer=ENCRYPTED), "encrypted"),
        (written(TEXT, maker=b"A word processor"), "not made by TeX"),
        (written(TEXT)[:-200], "cut short"),
        (written(TEXT, packed=lambda data: zlib.compress(data)[:-9]), "page 1 cannot be"),
        (written(), "no pages"),
        (b"%PDF-1.7\nnothing\n%%EOF", "broken"),
        (b"<html>Sign in to download</html>", "no PDF"),
        (b"", "no PDF"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_cause_is_named(data, cause, tmp_path, capfd):
    assert cause in refusal(data, tmp_path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("limit", "value", "said"),
    [
        ("PAGES", 2, "2 pages"),
        ("GLYPHS", 20, "20 glyphs"),
        ("PAGE_GLYPHS", 5, "5 glyphs on a page"),
        ("STREAM_BYTES", 2**20, "1 MiB for one decompressed stream"),
        ("INFLATED_BYTES", 2**21, "2 MiB once decompressed"),
        ("CONTENT_BYTES", 2**21, "2 MiB of decompressed pages"),
    ],
)
def test_a_limit_is_named(limit, value, said, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    padding = b" " * 2**20 if limit.endswith("BYTES") else b""
    assert f"past the limit of {said}" in refusal(written(*[TEXT + padding] * 3), tmp_path)


def test_a_scanned_page_among_others_is_reported(tmp_path):
    (tmp_path / "a.PDF").write_bytes(written(TEXT, PICTURE))
    prose, skipped = read(tmp_path / "a.PDF").items
    assert prose.text.strip() == "Some words"
    assert isinstance(skipped, Skipped)
    assert "page 2 is a picture" in skipped.reason


def test_damage_gives_a_document_or_a_message(typeset, sample, tmp_path):
    whole = typeset(sample, r"\usepackage{amssymb}\pdfcompresslevel=0 \pdfobjcompresslevel=0")
    chance, outcomes = random.Random(0), set()
    for _ in range(15):
        data = bytearray(whole.read_bytes())
        for _ in range(chance.choice([1, 30])):
            data[chance.choice([1, -1]) * chance.randrange(9000)] = chance.choice(b"0-.([/ x")
        (tmp_path / "a.pdf").write_bytes(data)
        try:
            outcomes.add(read(tmp_path / "a.pdf").format)
        except DocumentError:
            outcomes.add("refused")
    assert outcomes == {"pdf", "refused"}
