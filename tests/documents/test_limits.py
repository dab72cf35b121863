import pytest

from bellcheck.documents import DocumentError, Formula, Skipped, limits, read, read_text

DOUBLING = r"\def\a{xx}" + "".join(
    rf"\def\{name}{{\{last}\{last}}}"
    for last, name in zip("abcdefghijklmnopqrstuvwxy", "bcdefghijklmnopqrstuvwxyz", strict=True)
)


@pytest.mark.parametrize("format", ["latex", "markdown"])
@pytest.mark.parametrize(
    ("definitions", "formula", "cause"),
    [
        (r"\def\a{\a x}", r"\a", r"\a is recursive"),
        (r"\def\a#1{#1#1}", r"\a\a", "limit on work"),
        (DOUBLING, r"\z", "limit"),
        ("", "{" * 5000 + "x" + "}" * 5000, "nested deeper"),
        ("", "x+" * limits.FORMULA_TOKENS, "longer than"),
    ],
    ids=["recursive", "looping", "doubling", "nested", "long"],
)
def test_a_formula_past_a_limit_is_refused_and_the_next_is_read(
    format, definitions, formula, cause
):
    text = f"{definitions}\\def\\ok{{1}}\n\n$${formula}$$\n\n$$\\ok=1$$"
    first, second = (i for i in read_text(text, format=format).items if isinstance(i, Formula))
    assert first.past_limit
    assert cause in first.problem
    assert text[first.start : first.end] == f"$${formula}$$"
    assert (second.latex, second.problem) == ("1=1", "")


@pytest.mark.parametrize("loop", [r"\def\a{\a}\a", r"\def\a#1#2{#2#1#1{#2}}\a\a{$x$}"])
def test_a_loop_in_the_prose_ends(monkeypatch, loop):
    monkeypatch.setattr(limits, "EXPANSION", 2000)
    items = read_text(loop + " $$kept$$", format="latex").items
    assert any(isinstance(item, Skipped) for item in items)
    assert items[-1].latex == "kept"


def test_many_costly_formulas_share_one_budget(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_EXPANSION", 1000)
    items = read_text(r"\def\a#1{#1#1}\def\b{1}" + r"$\a\a$ " * 100 + r"$\b$", format="latex").items
    assert "this document's macros" in items[-2].problem
    assert items[-1].latex == "1"


def test_inputs_that_multiply_end(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 100_000)
    for level in range(18):
        (tmp_path / f"{level}.tex").write_text(f"\\input{{{level + 1}}}" * 3)
    reasons = [item.reason for item in read(tmp_path / "0.tex").items]
    assert any("total size" in reason for reason in reasons)


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "a.md").write_bytes(b" " * (limits.FILE_BYTES + 1))
    with pytest.raises(DocumentError, match="8 MiB") as error:
        read(tmp_path / "a.md")
    assert error.value.past_limit


def test_a_file_of_nothing_but_faults_is_refused():
    with pytest.raises(DocumentError, match="the first: its closing"):
        read_text("\\[a\n\n" * (limits.UNREADABLE_PARTS + 1), format="latex")


@pytest.mark.parametrize(
    "text",
    [r"\csname" * 500, r"\ifnum" * 500, r"\expandafter" * 500, r"\number" * 500 + "1"],
    ids=lambda text: text[1:6],
)
def test_commands_nested_past_the_limit_are_refused(text):
    first, second = (i for i in read_text(f"$${text}$$ $$a$$", format="latex").items)
    assert "nested deeper" in first.problem
    assert (second.latex, second.problem) == ("a", "")


def test_formulas_in_doubt_do_not_count_as_unreadable(monkeypatch):
    monkeypatch.setattr(limits, "UNREADABLE_PARTS", 2)
    items = read_text(r"\ifpdf" + "$$a$$" * 5 + r"\fi", format="latex").items
    assert [r"\ifpdf" in item.problem for item in items] == [True] * 5
