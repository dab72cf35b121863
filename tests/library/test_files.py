import json
from pathlib import Path

import pytest

from bellcheck.batch import verify

SOURCE = """
from bellcheck.language import equal
from bellcheck.library import Theorem, chain
from bellcheck.theorems.bellman import q_from_v
from bellcheck.theorems.notation import M, Q, V, a, gamma, r, s

print("noise")
ahead = gamma * M.mean_next(V, s, a)
first = Theorem(
    "q-less-r", "mine", "About.", equal(Q(s, a) - r(s, a), ahead), [equal(Q(s, a), ahead)],
    proof=chain(Q(s, a) - r(s, a)).equals(ahead, q_from_v),
)
MORE = [first, Theorem("wrong", "others", "About.", gamma > 1)]
if __name__ == "__main__":
    raise SystemExit
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my notes.py").write_text(SOURCE)
    return "my notes.py"


def test_a_file_gives_its_own_theorems_once_each(file, capsys):
    report = verify(file)
    assert [(f.name, f.verdict) for f in report] == [("q-less-r", "proved"), ("wrong", "refuted")]
    assert capsys.readouterr().out == ""
    assert json.loads(report.render("json"))["findings"][0]["title"] == "Q less r"
    assert "<cite>Q from V</cite>" in report.render("html")


def test_a_part_of_a_file_goes_with_the_library_on_one_page(file):
    report = verify(f"{file}::mine", "q-from-v")
    assert [finding.name for finding in report] == ["q-from-v", "q-less-r"]
    assert 'href="#q-from-v"' in report.render("html")


def test_a_file_is_read_again_once_it_changes(file):
    assert not verify(f"{file}::wrong")[0].verdict.passed
    Path(file).write_text(SOURCE.replace("gamma > 1)", "gamma < 1, [gamma > 1])"))
    assert verify(f"{file}::wrong")[0].verdict.passed


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "has no Theorem"),
        ("x = 1\ndef", r"bad\.py:2: SyntaxError"),
        ("from bellcheck.language import *\n\nsize(3)", r"bad\.py:3: size\(\) takes a sort"),
        ("import sys; sys.exit(0)", "exits while it is run"),
        (SOURCE.replace('"wrong"', '"q-less-r"'), "more than one theorem named 'q-less-r'"),
    ],
)
def test_a_bad_file_gets_a_plain_message(tmp_path, source, message):
    (tmp_path / "bad.py").write_text(source)
    with pytest.raises(ValueError, match=message):
        verify(str(tmp_path / "bad.py"))


def test_a_missing_file_or_name_is_said_so(file):
    with pytest.raises(ValueError, match=r"there is no file gone\.py"):
        verify("gone.py")
    with pytest.raises(ValueError, match="It has q-less-r, wrong"):
        verify(f"{file}::other")
