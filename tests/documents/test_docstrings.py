import ast
import inspect
from pathlib import Path

import pytest

from bellcheck import batch
from bellcheck.audit import audit_text
from bellcheck.documents import DocumentError, Formula, Heading, discover, place, read, read_text
from bellcheck.documents.discovery import passed_over

NO_DISCOUNT = r"A^\pi(s_t,a_t) = \mathbb{E}[r(s_t,a_t) + V^\pi(s_{t+1}) \mid s_t,a_t] - V^\pi(s_t)"
NO_PRIME = r"Q^\pi(s,a) = r(s,a) + \gamma \sum_{s'} P(s' \mid s,a) V^\pi(s)"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def formulas(code):
    return [item for item in read_text(code, format="python").items if isinstance(item, Formula)]


def latex(code):
    return [" ".join(formula.latex.split()) for formula in formulas(code)]


def doubled(text):
    return text.replace("\\", "\\\\")


def test_only_docstrings_are_read():
    code = '''#!/usr/bin/env python
"""The module: $a$."""
raise SystemExit("$no$")  # $no$
"$no$"
class Agent:
    u"The class: $b$."
    rate: float = 0.1
    """An attribute: $c$."""
    async def act(self, label: str = "$no$", key=lambda x: "$no$"):
        # A comment first.
        ("One $d$, "
         r"and $e$.")
        plot(
            "$no$"
        )
def short(): "On its line: $f$."
def formatted():
    f"$no$"
def joined():
    "$no$".join([])
def empty():
    ""
def later[T](x: T):
    """Syntax of any version: $g$."""
'''
    assert latex(code) == list("abcdefg")


@pytest.mark.parametrize(
    "body",
    [
        ".. math::\n        x = 1",
        ".. math:: x = 1",
        "Args:\n\n        x: so that :math:`x = 1`.",
        "Returns:\n\n        $$x = 1$$",
        "```math\n    x = 1\n    ```",
        "$x = 1$\n\n    ```python\n    print('$y = 2$')\n    ```",
        ">>> print('$y = 2$')\n\n    $x = 1$",
    ],
)
def test_sphinx_google_and_markdown_styles(body):
    assert latex(f'def f():\n    """Summary.\n\n    {body}\n    """\n') == ["x = 1"]


@pytest.mark.parametrize(
    "literal",
    [
        r'r"$\frac{\theta}{2} \\ \nu$"',
        r'"$\\frac{\\theta}{2} \\\\ \\nu$"',
        r"'Line.\n\n$\\beta\' \u2264 \N{GREEK SMALL LETTER PI}\x20$'",
        '"""$a \\\n+ b$"""',
    ],
)
def test_a_literal_is_read_as_python_reads_it(literal):
    (expected,) = read_text(inspect.cleandoc(ast.literal_eval(literal))).items[-1:]
    assert latex(literal) == [expected.latex]


def test_a_forgotten_r_is_forgiven():
    written = r"\frac{\theta}{\nu} = \beta \\ \alpha = \rho"
    assert latex(f'"$${written}$$"') == [written]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_places_are_those_of_the_file(newline):
    line = r"        é \\pi :math:`\\gamma < 1`"
    (formula,) = formulas(newline.join(["x = 0", "def f():", '\t"""A.', "", line, '\t"""']))
    at = place(formula.source, formula.starts[0], formula.ends[-1])
    assert (at.line, at.source) == (5, line)
    assert line[at.column - 1 : at.end_column - 1] == r"\\gamma < 1"


def test_each_docstring_is_a_section():
    code = 'class A:\n "a"\n def td_error():\n  """b\n\n  Notes\n  -----\n  """\ndef g():\n "c"'
    headings = [i for i in read_text(code, format="python").items if isinstance(i, Heading)]
    assert headings == [*map(Heading, ["A", "td error", "Notes", "g"], [1, 2, 3, 1])]


@pytest.mark.parametrize(
    ("template", "old", "new"),
    [
        (f'r"""A.\r\n\r\n    .. math::\r\n\r\n        {NO_PRIME}\r\n    """', "pi(s)", "pi(s')"),
        (f'"""With $\\\\gamma < 1$, $${doubled(NO_DISCOUNT)}$$"""', "+ ", r"+ \\gamma "),
        ("'$$" + doubled(NO_PRIME).replace("'", r"\'") + "$$'", "pi(s)", r"pi(s\')"),
        (f"'''$${doubled(NO_PRIME)}$$'''", "pi(s)", "pi(s')"),
        ('"$$' + doubled(NO_PRIME).replace("+", '" \\\n    "+') + '$$"', "pi(s)", "pi(s')"),
    ],
    ids=["raw", "doubled", "single quotes", "three single quotes", "in two pieces"],
)
def test_a_fix_keeps_the_quoting(template, old, new):
    code = f"\ufeffdef q():\n    {template}\n    return 1\n"
    Path("q.py").write_bytes(code.encode())
    repair = batch.fix("q.py")
    assert Path("q.py").read_bytes() == code.replace(old, new).encode()
    assert [finding.verdict for finding in repair.report] == ["proved"]
    ast.parse(Path("q.py").read_bytes())


def test_a_fix_that_the_quotes_cannot_hold_is_left():
    code = 'r"$$' + NO_PRIME.replace(" V^", """ " r'V^""") + "$$'"
    Path("q.py").write_text(code)
    ((fault, reason),) = batch.fix("q.py").left
    assert fault.fix.formula.endswith(r"V^\pi(s')")
    assert (reason, Path("q.py").read_text()) == ("its fix has to be made by hand", code)


@pytest.mark.parametrize("formula", [".. math:: f(x)", "$$f(x)$$"])
def test_the_comment_that_is_offered_settles_the_formula(formula):
    code = 'def f():\n    r"""A.\n\n    {}\n\n    ' + formula + '\n    """'
    (found,) = audit_text(code.format(""), "python")
    assert found.comment.startswith(".." if ".." in formula else "<!--")
    assert [f.verdict for f in audit_text(code.format(found.comment), "python")] == ["definition"]


def test_macros_come_from_the_project_s_sphinx_settings():
    Path("docs").mkdir()
    Path("docs/conf.py").write_text('mathjax3_config = {"tex": {"macros": {"V": "v"}}}')
    Path("a.py").write_text(r'r":math:`\V`"')
    assert [item.latex for item in read("a.py").items] == ["v"]


def test_a_file_that_is_not_python_is_named():
    with pytest.raises(DocumentError, match=r"not readable as Python: .*, at line 2"):
        formulas('x = 1\n"""$a$')


def test_in_a_folder_only_code_with_formulas_in_its_docstrings_counts():
    files = {
        "formula.py": '"The rate is :math:`x < 1`."',
        "symbol.py": '"The rate :math:`x`, and a stray $$."',
        "broken.py": '""".. math:: x',
        "plot.py": '"Costs $5, in $HOME."\nlabel(r"$\\gamma = 1$")',
        "template.py": "def {{ name }}(:\n  $$",
        "data.py": "\0",
        "plot.html": "",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    assert discover(["."]) == ["broken.py", "formula.py"]
    assert passed_over(["."]) == ["plot.html"]
