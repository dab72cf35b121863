import gzip
import io
import json
import tarfile
import zipfile
from pathlib import Path

import pytest

from bellcheck import batch, codes
from bellcheck.documents import DocumentError, Formula, Skipped, discover, limits, read
from bellcheck.documents.discovery import passed_over

ROOT = "\\documentclass{article}\n%s\n\\begin{document}\n%s\n\\end{document}\n"
SLIP = r"\[ Q^\pi(s,a) = r(s,a) + \g \sum_{s'} P(s' \mid s,a) V^\pi(s) \]"
PAPER = {
    "ms.tex": ROOT % (r"\usepackage{symbols}", r"\input{parts/values}"),
    "symbols.sty": r"\newcommand{\g}{\gamma}",
    "parts/values.tex": f"Values.\n{SLIP}\n",
    "figures/chain.png": "\x89PNG\0",
}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    held = io.BytesIO()
    with zipfile.ZipFile(held, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return held.getvalue()


def tarred(files, links=()):
    held = io.BytesIO()
    with tarfile.open(fileobj=held, mode="w") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
        for name, target in links:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = tarfile.SYMTYPE, target
            archive.addfile(entry)
    return held.getvalue()


def within(folder, files):
    return {folder + name: text for name, text in files.items()}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(data, name="paper.zip"):
    Path(name).write_bytes(data)
    return name


def formulas(path):
    return [(i.source.file, i.latex) for i in read(path).items if isinstance(i, Formula)]


@pytest.mark.parametrize(
    ("name", "data", "inner"),
    [
        ("paper.zip", zipped(PAPER), ""),
        ("paper.tar.gz", gzip.compress(tarred(PAPER)), ""),
        ("2401.01234v2", gzip.compress(tarred(within("./", PAPER))), ""),
        ("paper.tar", tarred(PAPER), ""),
        ("unzipped-by-a-browser.tar.gz", tarred(PAPER), ""),
        ("mac.zip", zipped(within("P/", PAPER) | {"__MACOSX/P/._ms.tex": "\0\5"}), "P/"),
        ("windows.zip", zipped({n.replace("/", "\\"): t for n, t in PAPER.items()}), ""),
        ("crlf.zip", zipped({n: "\ufeff" + t.replace("\n", "\r\n") for n, t in PAPER.items()}), ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_is_read_from_its_root(name, data, inner):
    latex = SLIP[3:-3].replace(r"\g ", r"\gamma ")
    assert formulas(saved(data, name)) == [(f"{name}/{inner}parts/values.tex", latex)]
    assert [file.name for file in Path().iterdir()] == [name]


@pytest.mark.parametrize("name", ["a.gz", "a.tex.gz", "a.tar.gz", "a"])
def test_a_lone_gzipped_file_is_latex(name):
    data = gzip.compress(b"% $$x$$\n\\def\\g{y}$$\\g = 1$$")
    assert formulas(saved(data, name)) == [(f"{name}/a.tex", "y = 1")]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("2401.01234v2.tar.gz", b"%PDF-1.5", "no LaTeX source"),
        ("notes.md.gz", b"$$x$$", "no LaTeX source"),
        ("twice.gz", gzip.compress(b"$$x$$", mtime=0), "binary file"),
    ],
)
def test_a_lone_gzipped_file_of_another_kind_is_refused(name, data, cause):
    with pytest.raises(DocumentError, match=cause):
        read(saved(gzip.compress(data), name))


def test_a_name_in_utf8_needs_no_flag():
    data = zipped({"main.tex": ROOT % ("", r"\input{é}"), "??.tex": "$$x$$"})
    assert formulas(saved(data.replace(b"??.tex", "é.tex".encode()))) == [("paper.zip/é.tex", "x")]


def test_a_fix_is_shown_and_never_applied():
    data = zipped(PAPER)
    repair = batch.fix(saved(data))
    ((fault, reason),) = repair.left
    assert (fault.place.file, fault.place.line) == ("paper.zip/parts/values.tex", 2)
    assert [(edit.old, edit.new) for edit in fault.fix.edits] == [("s", "s'")]
    assert "in an archive" in reason
    assert repair.report.exit_status == 1
    assert Path("paper.zip").read_bytes() == data
    assert batch.diff("paper.zip").patch == b""
    (result,) = json.loads(repair.report.render("sarif"))["runs"][0]["results"]
    assert "fixes" not in result


def test_every_root_is_audited_once_and_what_none_reads_is_named():
    files = {
        "appendix.tex": ROOT % ("", r"$$2 + 2 = 4$$ \input{shared}"),
        "main.tex": ROOT % ("", r"\input{shared} \subfile{part}"),
        "part.tex": "\\documentclass[main]{subfiles}\\begin{document}$$3 = 3$$\\end{document}",
        "shared.tex": "$$1 + 1 = 2$$",
        "draft.tex": "$$1 = 2$$",
        "thanks.tex": "No formula.",
    }
    found = [(Path(f.place.file).name, f.verdict) for f in batch.audit(saved(zipped(files)))]
    proved = [(name, "proved") for name in ("shared.tex", "part.tex", "appendix.tex")]
    assert found == [*proved, ("draft.tex", "unchecked")]


@pytest.mark.parametrize(
    "readme",
    [
        {"00README.XXX": "paper.tex toplevelfile\n"},
        {
            "00README.json": json.dumps(
                {"sources": [{"filename": "paper.tex", "usage": "toplevel"}]}
            )
        },
    ],
)
def test_arxiv_may_name_the_root(readme):
    files = {"main.tex": ROOT % ("", "$$old$$"), "paper.tex": ROOT % ("", "$$new$$")}
    assert formulas(saved(zipped(files | readme))) == [("paper.zip/paper.tex", "new")]


def test_no_input_leads_outside(tmp_path):
    (tmp_path / "beside.tex").write_text("$$outside$$")
    names = ["../beside", f"{tmp_path}/beside", "beside", "out", "in"]
    files = {"main.tex": ROOT % ("", "".join(rf"\input{{{n}}}" for n in names)), "a.tex": "$$x$$"}
    path = saved(tarred(files, [("out.tex", "../beside.tex"), ("in.tex", "a.tex")]), "p.tar")
    assert formulas(path) == [("p.tar/in.tex", "x")]
    assert [item.unreadable for item in read(path).items if isinstance(item, Skipped)] == [True] * 4


def test_a_new_archive_of_the_same_name_is_read_anew():
    for root, other in ("ab", "ba"):
        files = {f"{root}.tex": ROOT % ("", f"$${root}$$"), f"{other}.tex": "Words."}
        assert formulas(saved(zipped(files))) == [(f"paper.zip/{root}.tex", root)]


def encrypted(data):
    flags = data.index(b"PK\1\2") + 8
    return data[:flags] + b"\1" + data[flags + 1 :]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped(PAPER)[:-30], "damaged or cut short"),
        (gzip.compress(tarred(PAPER))[:-30], "damaged or cut short"),
        (tarred(PAPER)[:530], "damaged or cut short"),
        (encrypted(zipped(PAPER)), "encrypted"),
        (zipped(PAPER, zipfile.ZIP_BZIP2), "usual compression"),
        (zipped({}), "no LaTeX source"),
        (zipped({"a.tex": "$$x$$", "b.tex": "$$y$$"}), r"no file in it has \begin{document}"),
        (b"<html>Too many requests</html>", "no zip, tar or gzip"),
        (zipped({"../main.tex": ""}), "leads outside"),
        (tarred({"/main.tex": ""}), "leads outside"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_archive_is_named_with_its_cause(data, cause):
    (found,) = batch.audit(saved(data))
    assert found.code == codes.UNREADABLE_FILE
    assert found.message.startswith("paper.zip")
    assert cause in found.message


@pytest.mark.parametrize("pack", [zipped, tarred, lambda files: gzip.compress(tarred(files))])
@pytest.mark.parametrize(
    ("limit", "value"), [("ARCHIVE_ENTRIES", 3), ("UNPACKED_BYTES", 100), ("ARCHIVE_BYTES", 100)]
)
def test_an_archive_past_a_limit_is_refused(pack, limit, value, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(DocumentError, match="than the limit of") as refusal:
        read(saved(pack(PAPER)))
    assert refusal.value.past_limit


def test_pictures_do_not_count_against_the_limit_on_a_file(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    assert formulas(saved(tarred(PAPER | {"big.png": "\0" * 5000})))


def test_in_a_folder_an_archive_is_named_and_not_opened():
    saved(zipped(PAPER))
    assert (discover(["."]), passed_over(["."])) == ([], ["paper.zip"])


def test_the_settings_in_an_archive_hold():
    files = {"a.tex": r"$$\sum_s w(s) = 1$$", "bellcheck.toml": 'declare = ["w: occupancy"]'}
    assert batch.audit(saved(zipped(files))).summary == "1 proved, 0 unchecked"
