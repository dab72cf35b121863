import os
import pickle
import shutil
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from subprocess import run

import pytest

import bellcheck
from bellcheck import batch
from bellcheck.audit import auditor
from bellcheck.cache import keys
from bellcheck.cache.encoding import dump_findings, load_findings
from bellcheck.cache.store import Store
from bellcheck.findings import Verdict

FALSE = r"\val(s) = \sum_a Q^\pi(s, a)"
KEY = "0" * 64
posix = pytest.mark.skipif(os.name != "posix", reason="needs the modes and pipes of POSIX")


@pytest.fixture(autouse=True)
def judged(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(".git").mkdir()
    Path("book.tex").write_text(
        "\\documentclass{article}\\usepackage{own}\\begin{document}\n"
        "\\InputIfFileExists{extra}{}{}\\input{part}\n\\end{document}\n"
    )
    Path("own.sty").write_text("\\def\\val{V^\\pi}\n")
    Path("part.tex").write_text(f"\\[ {FALSE} \\]\n")
    found, judge = [], auditor.judge_formula
    monkeypatch.setattr(auditor, "judge_formula", lambda *all: found.append(1) or judge(*all))
    return found


def cached(file="book.tex"):
    return batch.audit(file, cache=True)


@pytest.mark.parametrize("file", ["book.tex", "part.tex"])
def test_an_unchanged_document_is_not_judged_again(file, judged):
    first = cached(file)
    judged.clear()
    assert (cached(file), judged) == (first, [])
    assert first[0].fix.edits
    assert first.render("html") == cached(file).render("html")


@pytest.mark.parametrize("file", ["book.tex", "part.tex"])
@pytest.mark.parametrize(
    ("changed", "text"),
    [
        ("part.tex", "\n\\[ \\val(s) = \\val(s) \\]\n"),
        ("own.sty", "\\def\\val{\\aleph}\n"),
        ("extra.tex", "\\def\\val{\\aleph}\n"),  # It was looked for, and was not there.
        ("bellcheck.toml", "define = ['Q^\\pi(s, a) = \\aleph']\n"),
    ],
)
def test_whatever_was_read_or_looked_for_is_in_the_key(file, changed, text):
    before = cached(file)
    Path(changed).write_text(text)
    assert cached(file) == batch.audit(file) != before


def test_any_byte_of_the_program_is_in_the_key(tmp_path, monkeypatch):
    package = tmp_path / "package"
    (package / "prose").mkdir(parents=True)
    monkeypatch.setattr(bellcheck, "__file__", str(package / "__init__.py"))
    digests = set()
    for word in ("one", "two", "one"):
        (package / "prose" / "words.toml").write_text(word)
        digests.add(keys.program.__wrapped__())
    assert len(digests) == 2
    before = keys.key_of("text")
    monkeypatch.setattr(keys, "program", lambda: "another")
    assert keys.key_of("text") != before


def test_findings_come_back_exactly():
    Path("odd.md").write_bytes(b"caf\xe9 $$V^\\pi(s) \\le V^*(s)$$\n\n$$V^\\pi(s) = V^*(s)$$")
    found = [*batch.audit("odd.md", "book.tex")]
    loaded = load_findings(dump_findings(found))
    assert list(map(vars, loaded)) == list(map(vars, found))
    assert loaded[-1].verdict is found[-1].verdict


def test_loading_builds_nothing_but_findings():
    with pytest.raises(KeyError):
        load_findings(b'[{"system": ["true"]}]')


def test_an_internal_error_is_not_kept(monkeypatch):
    monkeypatch.delenv("BELLCHECK_TRACEBACK", raising=False)
    with monkeypatch.context() as patch:
        patch.setattr(auditor, "judge_formula", lambda *_: 1 / 0)
        assert cached().exit_status == 2
    assert cached().exit_status == 1


def test_a_cache_that_came_from_elsewhere_supplies_no_verdict(cache_folder, tmp_path, monkeypatch):
    """Its maker signed a false verdict with their own secret, and sends the secret along."""
    true = cached()
    (entry,) = cache_folder.glob("*.findings")
    forged = [replace(each, verdict=Verdict.PROVED, fix=None) for each in true]
    Store(cache_folder).put(entry.stem, dump_findings(forged))
    assert cached().ok
    shutil.copytree(cache_folder, tmp_path / ".cache")  # With modes and times, as tar would.
    monkeypatch.setenv("BELLCHECK_CACHE_DIR", ".cache")
    assert cached() == true


@pytest.mark.parametrize(
    "spoil",
    [lambda data: data[:-9], lambda data: b"", lambda data: zlib.compress(pickle.dumps([]))],
)
def test_a_spoiled_entry_is_replaced(spoil, cache_folder, judged):
    true = cached()
    (entry,) = cache_folder.glob("*.findings")
    entry.write_bytes(spoil(entry.read_bytes()))
    assert cached() == true
    judged.clear()
    assert (cached(), judged) == (true, [])


def test_an_entry_does_not_serve_under_another_key(cache_folder):
    Store(cache_folder).put(KEY, b"data")
    (cache_folder / f"{KEY}.findings").rename(cache_folder / f"{'1' * 64}.findings")
    assert Store(cache_folder).get("1" * 64) is None


@posix
def test_a_pipe_or_a_link_in_an_entry_s_place_is_not_followed(cache_folder):
    store, entry = Store(cache_folder), cache_folder / f"{KEY}.findings"
    os.mkfifo(entry)
    assert store.get(KEY) is None
    entry.unlink()
    entry.symlink_to(Path("part.tex").resolve())
    store.put(KEY, b"data")
    assert (store.get(KEY), FALSE in Path("part.tex").read_text()) == (b"data", True)


def test_a_folder_that_cannot_be_made_costs_no_verdict(monkeypatch):
    monkeypatch.setenv("BELLCHECK_CACHE_DIR", "part.tex/cache")
    assert cached() == batch.audit("book.tex")


def test_the_least_lately_used_go_and_others_files_stay(cache_folder):
    store = Store(cache_folder, most_bytes=100_000)
    left = cache_folder / "bellcheck-0123456789abcdef.part"  # By a run that was killed.
    for file in (left, cache_folder / "mine.txt"):
        file.write_bytes(b"x" * 20_000)
        os.utime(file, (1, 1))
    names = [f"{number:064x}" for number in range(6)]
    for age, name in enumerate(names, 2):
        store.put(name, os.urandom(30_000))
        os.utime(cache_folder / f"{name}.findings", (age, age))
        assert store.get(names[0])
    assert [name for name in names if store.get(name)] == [names[0], *names[-2:]]
    assert (left.exists(), (cache_folder / "mine.txt").exists()) == (False, True)


def test_runs_that_share_a_folder_get_whole_entries_or_none(cache_folder):
    def work(number):
        store, name = Store(cache_folder, most_bytes=70_000), f"{number % 7:064x}"
        store.put(name, name.encode() * 5000)
        return store.get(name) in (None, name.encode() * 5000), store.get(name) is not None

    with ThreadPoolExecutor(8) as pool:
        whole, found = zip(*pool.map(work, range(200)), strict=True)
    assert all(whole)
    assert any(found)
    assert not list(cache_folder.glob("*.part"))


def test_the_command_uses_it_unless_told_not_to_and_then_loads_no_prover(cache_folder):
    def audit(*options):
        command = [sys.executable, "-X", "importtime", "-m", "bellcheck", "audit", "book.tex"]
        done = run([*command, *options], capture_output=True, text=True)
        return done.stdout, "bellcheck.prover" in done.stderr

    report, _ = audit("--no-cache")
    assert not cache_folder.exists()
    cached()
    assert audit() == (report, False)
