"""The server as a process, spoken to as an editor would."""

import re
import sys
import threading
from itertools import count

import pytest
from editor import Editor
from pygls.workspace import PositionCodec

from bellcheck.audit import auditor
from bellcheck.server import checker
from bellcheck.server.positions import Buffer

BELLCHECK = [sys.executable, "-m", "bellcheck"]
TRUE = r"Q^\pi(s,a) = r(s,a) + \gamma \sum_{s'} P(s' \mid s,a) V^\pi(s')"
FALSE = TRUE.replace("+", "-")
SUSPECT = r"V^\pi(s) = \max_a Q^\pi(s,a)"
ERROR, WARNING, HINT = 1, 2, 4
_names = count()


@pytest.fixture(scope="module")
def running():
    hover = {"textDocument": {"hover": {"contentFormat": ["markdown"]}}}
    with Editor(BELLCHECK, hover) as editor:
        yield editor
        assert editor.quit() == 0


@pytest.fixture
def editor(running):
    yield running
    for uri in list(running.versions):
        running.close(uri)


@pytest.fixture
def uri(tmp_path):
    return (tmp_path / "my notes.md").as_uri()


def offset(text, position):
    """As the protocol counts: lines end at LF, CRLF and CR, and columns are in UTF-16."""
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|$)", text)
    before = lines[position["line"]].encode("utf-16-le")[: 2 * position["character"]]
    return sum(map(len, lines[: position["line"]])) + len(before.decode("utf-16-le"))


def marked(text, range):
    return text[offset(text, range["start"]) : offset(text, range["end"])]


def applied(text, action):
    ((edit,),) = action["edit"]["changes"].values()
    start, end = (offset(text, edit["range"][each]) for each in ("start", "end"))
    return text[:start] + edit["newText"] + text[end:]


@pytest.mark.parametrize("lead", ["\ufeff𝔼 😀 é ", "One\x0ctwo\u2028three\r\n\r\n𝔼 ", "Old\rMac\r"])
def test_a_fault_in_unsaved_text_is_underlined_and_mended(editor, uri, lead):
    text = f"{lead}$${FALSE}$$ and 𝔼.\r\n"
    editor.write(uri, text)
    (found,) = editor.diagnostics(uri)
    assert (found["severity"], found["code"]) == (ERROR, "BC101")
    assert marked(text, found["range"]) == "-"
    assert re.search(r"with 1 state, 1 action.*left \S+, right \S+", found["message"])
    (fix,) = editor.actions(uri, found["range"])
    assert applied(text, fix) == text.replace(FALSE, TRUE)
    editor.write(uri, applied(text, fix))
    assert editor.diagnostics(uri) == []


@pytest.mark.parametrize(
    ("name", "text", "settled"),
    [
        ("a.md", "$$@$$\n", "<!-- # -->\n$$@$$\n"),
        ("a.md", "> - $$@$$\r\n", "> - <!-- # -->\r\n>   $$@$$\r\n"),
        ("a.md", "We have $$@$$ here.\n", "We have <!-- # -->$$@$$ here.\n"),
        ("a.tex", "  \\[ @ \\]\n", "  % #\n  \\[ @ \\]\n"),
        ("a.tex", "We have \\[ @ \\]\n", "We have % #\n\\[ @ \\]\n"),
    ],
)
def test_the_comment_that_is_offered_settles_a_suspect(editor, tmp_path, name, text, settled):
    uri, text = (tmp_path / name).as_uri(), text.replace("@", SUSPECT)
    editor.write(uri, text)
    (found,) = editor.diagnostics(uri)
    assert found["severity"] == WARNING
    actions = editor.actions(uri, found["range"])
    assert not any(each["isPreferred"] for each in actions)
    comment = re.search(r"bellcheck: .*?(?= -->|$)", actions[-1]["title"])[0]
    assert applied(text, actions[-1]) == settled.replace("#", comment).replace("@", SUSPECT)
    editor.write(uri, applied(text, actions[-1]))
    assert editor.diagnostics(uri) == []


def test_what_was_not_checked_is_a_hint(editor):
    editor.write("untitled:Untitled-1", "% $$1 = 2$$\n\\[ \\oint \\omega = \\aleph \\]", "latex")
    (found,) = editor.diagnostics("untitled:Untitled-1")
    assert (found["severity"], found["range"]["start"]["line"]) == (HINT, 1)


def test_a_hover_gives_a_symbol_s_meaning_with_its_line_and_the_step_s_verdict(editor, uri):
    text = "Let $b$ be a policy.\n\n$$V^b(s) = \\sum_a b(a|s) Q^b(s,a)\n= \\sum_a Q^b(s,a)$$\n"
    for blank in (0, 2):
        editor.write(uri, moved := "\n" * blank + text)
        symbol = editor.hover(uri, 2 + blank, 18)
        assert marked(moved, symbol["range"]) == "b"
        shown = symbol["contents"]["value"]
        assert shown.startswith(f"```text\n$b$: policy (a sentence at line {1 + blank})\n")
        assert "\nproved: " in shown
        (fault,) = editor.diagnostics(uri)
        at = fault["range"]["start"]
        shown = editor.hover(uri, at["line"], at["character"])["contents"]["value"]
        assert "refuted" in shown
        assert fault["message"] not in shown
        assert editor.hover(uri, blank, 1) is None


def test_a_chapter_follows_its_root_s_macros_saved_or_not(editor, tmp_path):
    root = "\\documentclass{book}\\def\\next{@}\\begin{document}\\input{part}\\end{document}"
    chapter = "𝔼 \\[ " + TRUE.replace(r"V^\pi(s')", r"V^\pi(\next)") + " \\]"
    (tmp_path / "book.tex").write_text(root.replace("@", "s'"))
    (tmp_path / "part.tex").write_text(chapter, encoding="utf-8")
    book, part = ((tmp_path / name).as_uri() for name in ("book.tex", "part.tex"))
    editor.write(part, chapter, "latex")
    assert editor.diagnostics(part) == []
    editor.write(book, root.replace("@", "s"), "latex")
    (found,) = editor.diagnostics(part)
    assert marked(chapter, found["range"]) == r"\next"

    editor.close(part)  # The root now speaks for it.
    assert editor.diagnostics(book) == []
    assert editor.diagnostics(part) == [found]

    editor.close(book)
    editor.write(part, chapter, "latex")
    assert editor.diagnostics(part) == []
    (tmp_path / "book.tex").write_text(root.replace("@", "s"))
    editor.notify("workspace/didChangeWatchedFiles", changes=[{"uri": book, "type": 2}])
    assert editor.diagnostics(part) == [found]


def test_text_that_cannot_be_read_says_why(editor, uri):
    editor.write(uri, "a \0 b")
    (found,) = editor.diagnostics(uri)
    assert (found["code"], "binary" in found["message"]) == ("BC501", True)
    editor.write(uri, f"\ud83d $${FALSE}$$")
    assert editor.diagnostics(uri)[0]["range"]["start"]["character"] == FALSE.index("-") + 4


def buffer(text):
    return Buffer("uri", f"notes-{next(_names)}.md", text, 1, PositionCodec())


def test_an_edit_stops_the_work_on_the_text_before_it(monkeypatch):
    begun, edited, finished, judged = threading.Event(), threading.Event(), threading.Event(), []
    judge, outcomes = auditor.judge_formula, []

    def slowly(glossary, formula, *rest):
        begun.set()
        edited.wait(60)
        found = judge(glossary, formula, *rest)
        judged.append(formula.latex)
        return found

    monkeypatch.setattr(auditor, "judge_formula", slowly)
    working = checker.Checker()
    working.check([buffer(f"$${FALSE}$$\n\n" * 3)], outcomes.append)
    assert begun.wait(60)
    working.check([buffer(f"$${TRUE}$$")], lambda outcome: outcome.final and finished.set())
    edited.set()
    assert finished.wait(60)
    assert (judged, [each for each in outcomes if each.final]) == ([TRUE], [])


def test_during_a_long_check_later_faults_stay_underlined_where_they_now_are(monkeypatch):
    workspace, outcomes = checker.Workspace(), []
    first = buffer(f"$${FALSE}$$\n\n<!-- bellcheck: ignore -->\n$${FALSE}$$")
    workspace.check([first], outcomes.append)
    monkeypatch.setattr(checker, "_PARTIAL", -1)
    outcomes.clear()
    moved = Buffer("uri", first.name, f"$${TRUE}$$\n\n{first.sent}", 2, first.codec)
    workspace.check([moved], outcomes.append)
    shown = [[(f.verdict.wrong, f.place.line) for f in each.findings] for each in outcomes]
    assert (shown[0], outcomes[0].final) == ([(True, 3), (False, 6)], False)
    assert (shown[-1], outcomes[-1].final) == ([(False, 1), (True, 3), (False, 6)], True)
