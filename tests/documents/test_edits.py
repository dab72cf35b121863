import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bellcheck.documents import (
    DocumentError,
    Formula,
    Source,
    apply_edits,
    patch_folder,
    place,
    read,
    unified_diff,
)
from bellcheck.findings import Edit, Place

SAVED = [
    "é\n$$a\n= b$$\n",
    "é\r\n$$a\r\n= b$$\r\n",
    "é\r$$a\r= b$$",
    "\ufeffé\f\u2028\n$$a\n= b$$",
]


def edit(path, old, new):
    source = next(item for item in read(path).items if isinstance(item, Formula)).source
    start = source.text.index(old)
    return Edit(place(source, start, start + len(old)), old, new)


@pytest.mark.parametrize("text", SAVED)
def test_lines_and_columns_do_not_depend_on_how_a_file_was_saved(text):
    where = place(Source("f", text), text.index("a"), text.index("b") + 1)
    assert where == Place("f", 2, 3, 3, 4, None, "$$a\n= b$$")


@pytest.mark.parametrize("text", SAVED)
def test_an_edit_changes_no_other_byte(tmp_path, text):
    path = tmp_path / "a.md"
    path.write_bytes(text.encode())
    edits = [edit(path, "b", "γ c"), edit(path, "é", "e")]
    expected = text.replace("b", "γ c").replace("é", "e")
    assert apply_edits(edits) == {str(path): expected.encode()}
    assert path.read_bytes() == text.encode()


def test_a_new_line_ends_as_the_file_s_do(tmp_path):
    path = tmp_path / "a.md"
    path.write_bytes(b"$$a\r\n= b$$")
    assert apply_edits([edit(path, "b", "b\n+c")])[str(path)] == b"$$a\r\n= b\r\n+c$$"


def test_stale_and_overlapping_edits_are_refused(tmp_path):
    path = tmp_path / "a.md"
    path.write_text("$$a = b$$")
    first = edit(path, "= b", "= c")
    assert apply_edits([first, first])[str(path)] == b"$$a = c$$"
    with pytest.raises(DocumentError, match="overlap"):
        apply_edits([first, edit(path, "b", "d")])
    with pytest.raises(DocumentError, match="no longer there"):
        apply_edits([replace(first, place=replace(first.place, line=7, end_line=7))])
    path.write_text("$$a  = b$$")
    with pytest.raises(DocumentError, match="no longer there"):
        apply_edits([first])


def test_a_notebook_keeps_its_escapes_and_layout(tmp_path):
    path = tmp_path / "a.ipynb"
    text = (
        '{"metadata": {"source": "x"}, "cells":[ {"cell_type":"code","source":"\\\\pi"},\r\n'
        ' {"source": ["\\ud83d\\ude00 \\/\\n",  "$$\\u03b3 \\\\pi$$"], "cell_type": "markdown"}]}'
    )
    path.write_bytes(text.encode())
    new = apply_edits([edit(path, "γ \\pi", "γ \\mu")])[str(path)]
    assert new.decode() == text.replace("pi$$", "mu$$")


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text('a\\"\né😀'), min_size=1), st.text('b\\"\né'), st.booleans(), st.data())
def test_any_edit_of_a_cell_gives_that_cell(tmp_path_factory, lines, new, escaped, data):
    lines = [*lines, "."]
    path = tmp_path_factory.getbasetemp() / "any.ipynb"
    notebook = {"cells": [{"cell_type": "markdown", "source": lines}]}
    path.write_bytes(json.dumps(notebook, ensure_ascii=escaped, indent=1).encode())
    text = "".join(lines)
    start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    change = Edit(place(Source(str(path), text, 1), start, end), text[start:end], new)
    (cell,) = json.loads(apply_edits([change])[str(path)])["cells"]
    assert "".join(cell["source"]) == text[:start] + new + text[end:]


@pytest.mark.parametrize("command", [["git", "apply"], ["patch", "--binary", "-p1"]])
@pytest.mark.parametrize("text", SAVED)
def test_the_patch_applies(tmp_path, monkeypatch, command, text):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    monkeypatch.chdir(tmp_path)
    path = Path("my notes é.md")
    path.write_bytes(text.encode())
    patch = unified_diff([edit(path.absolute(), "b", "c")])
    subprocess.run(command, input=patch.encode(), check=True, capture_output=True)
    assert path.read_bytes() == text.replace("b", "c").encode()


@pytest.mark.parametrize(
    "name",
    ['a"b', "a\\b", "a\tb", "a\nb", "a\rb", "a\x1bb", " a  b ", "-a", "a/b", "é\t", "\udce9"],
)
def test_git_takes_any_name_and_any_bytes(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"\xe9\r\n-- x\n$$\xff = b$$")
    git_apply(unified_diff([edit(path, "b", "c")]))
    assert path.read_bytes() == b"\xe9\r\n-- x\n$$\xff = c$$"


@pytest.mark.parametrize(
    ("names", "in_repository", "otherwise"),
    [
        (["a.md"], "top/docs", "top/docs"),
        (["a.md", "docs/a.md"], "top/docs", "top/docs"),
        (["../a.md"], "top", "top"),
        (["a.md", "../other/a.md"], "top", "top"),
        (["../other/a.md"], "top", "top/other"),
        (["../../a.md"], ".", "."),
    ],
)
@pytest.mark.parametrize("repository", [True, False])
def test_a_patch_applies_in_its_folder(
    tmp_path, monkeypatch, names, in_repository, otherwise, repository
):
    for folder in ("top/docs/docs", "top/other"):
        (tmp_path / folder).mkdir(parents=True)
    if repository:
        subprocess.run(["git", "init", "-q", tmp_path / "top"], check=True)
    monkeypatch.chdir(tmp_path / "top/docs")
    for name in names:
        Path(name).write_text("$$a = b$$\n")
    folder = patch_folder(names)
    assert folder == tmp_path / (in_repository if repository else otherwise)
    git_apply(unified_diff([edit(name, "b", "c") for name in names]), folder)
    assert {Path(name).read_text() for name in names} == {"$$a = c$$\n"}


def test_git_takes_the_patch_of_a_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = json.dumps({"cells": [{"cell_type": "markdown", "source": ["$$x = b$$"]}]}, indent=1)
    Path("a.ipynb").write_text(text)
    git_apply(unified_diff([edit("a.ipynb", "b", "\\pi")]))
    assert Path("a.ipynb").read_text() == text.replace("= b", "= \\\\pi")


def git_apply(patch, folder="."):
    data = patch.encode("utf-8", "surrogateescape")
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=data, cwd=folder, check=True)
