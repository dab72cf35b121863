import pytest

from bellcheck.documents import DocumentError, Formula, Skipped, discover, read

BODY = "\\documentclass{book}%s\\begin{document}%s\\end{document}"


@pytest.fixture
def write(tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path

    return write


def latex(path, **options):
    return [item.latex for item in read(path, **options).items if isinstance(item, Formula)]


def reasons(path, **options):
    return [item.reason for item in read(path, **options).items if isinstance(item, Skipped)]


def test_an_input_s_formulas_belong_to_its_file(write, monkeypatch):
    top = write(
        {
            "p/main.tex": BODY % (r"\usepackage{amsmath,own}", r"\include{ch/a} $z$"),
            "p/own.sty": r"\def\g{\gamma}",
            "p/ch/a.tex": "$\\g$ \\input ch/b\n\\input{gone}",
            "p/ch/b.tex": "$b$",
        }
    )
    monkeypatch.chdir(top)
    formulas = [item for item in read("p/main.tex").items if isinstance(item, Formula)]
    assert [(formula.latex, formula.source.file) for formula in formulas] == [
        (r"\gamma", "p/ch/a.tex"),
        ("b", "p/ch/b.tex"),
        ("z", "p/main.tex"),
    ]
    assert reasons("p/main.tex") == ["an input was not read: gone: no such file"]


@pytest.mark.parametrize("marker", ["LICENSE", "README.md", "bellcheck.toml", ".git/HEAD"])
def test_a_chapter_takes_macros_from_the_root_that_inputs_it(write, marker):
    top = write(
        {
            f"p/{marker}": "",
            "p/a-poster.tex": BODY % (r"\def\V{wrong}", ""),
            "p/book.tex": BODY % (r"\input{defs}", r"\input{ch/one}\def\V{later}"),
            "p/defs.tex": r"\def\V{v}",
            "p/ch/one.tex": r"$\V$",
            "p/ch/new.tex": r"$\W$",
        }
    )
    assert latex(top / "p/ch/one.tex") == ["v"]


def test_a_chapter_that_no_root_names_takes_the_nearest_file_of_macros(write):
    top = write(
        {
            "p/LICENSE": "",
            "p/header.tex": r"\documentclass{book}\title{A title of some six words}\def\V{v}",
            "p/a/b/one.tex": r"$\V$",
        }
    )
    assert latex(top / "p/a/b/one.tex") == ["v"]


def test_a_subfile_names_its_root(write):
    top = write(
        {
            "p/LICENSE": "",
            "p/main.tex": BODY % (r"\def\V{v}", ""),
            "p/a/one.tex": r"\documentclass[../main]{subfiles}\begin{document}$\V$\end{document}",
        }
    )
    assert latex(top / "p/a/one.tex") == ["v"]


def test_a_root_s_loop_over_letters_defines_macros(write):
    loop = (
        r"\def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi}"
        r"\def\one#1{\expandafter\def\csname c#1\endcsname{\mathcal{#1}}}\each AS\each"
    )
    top = write({"p/main.tex": BODY % (loop, r"\input{a}"), "p/a.tex": r"$\cS\cA$"})
    assert latex(top / "p/a.tex") == latex(top / "p/main.tex") == [r"\mathcal{S}\mathcal{A}"]


def test_other_documents_macros_are_not_mixed_in(write, monkeypatch):
    top = write(
        {
            "macros.tex": r"\def\A{outer}",
            "q/macros.tex": r"\def\B{beside}",
            "p/LICENSE": "",
            "p/paper.tex": BODY % (r"\def\C{paper}", ""),
            "p/one.sty": r"\def\D{one}",
            "p/two.sty": r"\def\D{two}",
            "p/chapter.tex": r"$\A\B\C\D$",
        }
    )
    monkeypatch.chdir(top)
    assert latex("p/chapter.tex") == [r"\A\B\C\D"]


def test_nothing_outside_the_project_is_read(write):
    top = write({"outside.tex": r"\def\V{outer} $outside$", "p/bellcheck.toml": ""})
    (top / "p/link.tex").symlink_to(top / "outside.tex")
    (top / "p/macros.sty").symlink_to(top / "outside.tex")
    (top / "p/up").symlink_to(top)
    names = ["../outside", "link.tex", "up/outside", str(top / "outside")]
    write({"p/a.tex": "".join(f"\\input{{{name}}}" for name in names) + r"$\V$"})
    assert latex(top / "p/a.tex") == [r"\V"]
    assert ["outside the project" in reason for reason in reasons(top / "p/a.tex")] == [True] * 4
    assert "outside" in latex(top / "p/a.tex", root=top)


def test_a_file_that_inputs_itself_is_read_once(write):
    top = write({"p/a.tex": r"$a$\input{b}", "p/b.tex": r"\input{a}"})
    assert latex(top / "p/a.tex") == ["a"]
    assert "inputs itself" in reasons(top / "p/a.tex")[0]


@pytest.mark.parametrize(
    ("name", "settings", "page", "text"),
    [
        ("conf.py", r'mathjax3_config = {"tex": {"macros": {"V": ["v(#1)", 1]}}}', "a.rst", ""),
        ("_config.yml", 'macros:\n  "V": "v(#1)"', "a.md", ""),
        ("preamble.tex", r"\newcommand\V[1]{v(#1)}", "a.Rmd", ""),
        ("_defs.qmd", r"$$\newcommand\V[1]{v(#1)}$$", "a.qmd", "{{< include /_defs.qmd >}}"),
    ],
)
def test_a_page_takes_its_site_s_macros(write, name, settings, page, text):
    top = write({"p/LICENSE": "", f"p/{name}": settings, f"p/in/{page}": text + "\n$\\V{s}$"})
    assert latex(top / "p/in" / page) == ["v(s)"]


def test_a_folder_s_documents(write, monkeypatch):
    kept = ["p/a.md", "p/b/c.Rmd", "p/loose.tex", "p/main.tex", "p/n.ipynb"]
    left = [
        "p/.git/a.md",
        "p/build/a.md",
        "p/env/a.md",
        "p/env/pyvenv.cfg",
        "p/LICENSE.md",
        "p/a.py",
    ]
    write(dict.fromkeys([*kept, *left, "p/requirements.txt", "p/chapter.tex"], "$a$"))
    top = write({"p/main.tex": BODY % ("", r"\input{chapter}"), "p/macros.tex": r"\def\a{$b$}"})
    monkeypatch.chdir(top)
    assert discover(["p"]) == kept
    assert discover(["./p/a.md", "gone.md", "p"]) == ["./p/a.md", "gone.md", *kept[1:]]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.md", None, "no such file"),
        ("a.md", b"\x89PNG\0\0", "binary"),
        ("a.md", "x".encode("utf-16"), "UTF-16"),
        ("a.txt", b"%PDF-1.7", "ends in .pdf"),
        ("a.docx", b"PK\3\4", "pandoc"),
        ("a.ipynb", b'{"cells": [', "line 1, column 12"),
        ("a.ipynb", b"[" * 100_000, "nested too deeply"),
        ("a.ipynb", b"[]", "no list of cells"),
        ("a.ipynb", b'{"cells": [{"cell_type": "markdown", "source": [1]}]}', "cell 1"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unreadable_file_is_named_with_its_cause(tmp_path, name, data, message):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(DocumentError, match=f"{name}: .*{message}"):
        read(tmp_path / name)


def test_a_chapter_alone_keeps_the_folder_that_it_is_imported_from(write):
    top = write(
        {
            "p/LICENSE": "",
            "p/main.tex": BODY % ("", r"\import{ch/}{one}"),
            "p/eq.tex": "$top$",
            "p/ch/one.tex": r"\input{eq}",
            "p/ch/eq.tex": "$own$",
        }
    )
    assert latex(top / "p/ch/one.tex") == ["own"]


@pytest.mark.parametrize(
    "body",
    [
        r"\includeonly{z}\include{ch/a}",
        r"\iffalse\input{ch/a.tex}\fi",
        "% \\input{ch/a}\n\\input{z}",
    ],
)
def test_a_chapter_that_is_switched_off_keeps_its_root_s_macros(write, body):
    root = BODY % (r"\def\m{own}", body)
    top = write({"p/LICENSE": "", "p/main.tex": root, "p/ch/a.tex": r"$\m$", "p/z.tex": ""})
    assert latex(top / "p/ch/a.tex") == ["own"]


def test_a_chapter_that_is_switched_off_is_a_document_of_its_folder(write):
    body = r"\newif\ifall \ifall\input{a}\fi \include{b}\include{c}"
    chapters = dict.fromkeys(("p/a.tex", "p/b.tex", "p/c.tex"), "$x$")
    top = write({"p/main.tex": BODY % (r"\includeonly{c}", body), **chapters})
    assert discover([top / "p"]) == [
        str(top / "p" / name) for name in ("a.tex", "b.tex", "main.tex")
    ]
    assert reasons(top / "p/main.tex") == [r"b was not read: \includeonly leaves it out"]


def test_a_guarded_chapter_is_not_taken_for_a_file_of_macros(write):
    top = write({"p/a.tex": "\\def\\V{v}\\ifdefined\\once\\endinput\\fi\n\\[a\\]"})
    assert discover([top / "p"]) == [str(top / "p/a.tex")]


def test_a_class_s_options_set_its_switches(write):
    own = r"\newif\ifd\DeclareOption{d}{\dtrue}\ProcessOptions*\ifd\def\g{d}\else\def\g{n}\fi"
    top = write({"p/own.cls": own, "p/a.tex": r"\documentclass[11pt, d]{own}$\g$"})
    assert latex(top / "p/a.tex") == ["d"]


def test_a_package_s_redefinition_that_cannot_be_followed_hides_nothing(write):
    own = r"\def\cite{\cite}\AtBeginDocument{words $x$\def\g{\g}\g\def\h{h}}"
    top = write({"p/own.sty": own, "p/a.tex": BODY % (r"\usepackage{own}", r"\cite{k}$a$")})
    assert [item.latex for item in read(top / "p/a.tex").items] == ["a"]
