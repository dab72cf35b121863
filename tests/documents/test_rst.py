import subprocess
import sys
import textwrap

import pytest
from docutils import nodes
from docutils.core import publish_doctree
from hypothesis import given, settings
from hypothesis import strategies as st

from bellcheck.documents import Formula, Skipped, read_text


def read(text):
    """Each formula, which must stand where it is said to, or why a part is not read."""
    seen = []
    for item in read_text(text, format="rst").items:
        if isinstance(item, Formula):
            assert all(
                text[at] == c for at, c in zip(item.starts, item.latex, strict=True) if c > " "
            )
            seen.append(" ".join(item.latex.split()))
        elif isinstance(item, Skipped):
            seen.append(item.reason)
    return seen


def by_docutils(text):
    tree = publish_doctree(text, settings_overrides={"report_level": 5, "_disable_config": True})
    found = tree.findall(lambda node: isinstance(node, nodes.math | nodes.math_block))
    return [" ".join(node.astext().split()) for node in found]


GRID = """\
+------------+-----------+
| 价值       | :math:`v` |
+============+===========+
| .. math::  | :math:`c  |
|            | = d`      |
|    a &= b  +-----------+
|      + 1   | ``$x$``   |
+------------+-----------+
"""
SIMPLE = """\
=========  =========
:math:`a`  words
=========  =========
one        .. math::

              b = c + d + e
=========  =========
"""


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (GRID, ["v", "a &= b + 1", "c = d"]),
        (GRID.replace("\n", "\r\n"), ["v", "a &= b + 1", "c = d"]),
        (".. note::\n\n" + textwrap.indent(GRID, "\t"), ["v", "a &= b + 1", "c = d"]),
        (SIMPLE, ["a", "b = c + d + e"]),
        ("On :math:`a`\n============", ["a"]),
        ("(a) .. math:: a\n(b) .. math:: b", ["a", "b"]),
        (":Rule: .. math:: a", ["a"]),
        (".. [1] .. math:: a", ["a"]),
        (".. note:: .. math:: a", ["a"]),
        (".. role:: m(math)\n\n:m:`a`", ["a"]),
        (".. parsed-literal::\n\n   :math:`a`", ["a"]),
        ("Term::\n   :math:`a`", ["a"]),
        (">>> print(x)\n$a$\n\n:math:`b`", ["b"]),
    ],
)
def test_as_docutils_reads_it(text, formulas):
    assert read(text) == by_docutils(text) == formulas


@pytest.mark.parametrize(
    "text",
    [
        ".. unheard-of:: A\n   :option: 1\n\n   .. math:: a",
        ".. dropdown:: On :math:`a`\n   :open:\n\n   words",
        ":raw-latex:`\\[a\\]`",
    ],
)
def test_unknown_directives_and_roles_keep_their_formulas(text):
    assert read(text) == ["a"]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        (GRID.replace("+ 1", "+ 10"), "borders"),
        (SIMPLE.replace("one        ", "one, two, 3"), "borders"),
        (".. math::\n\na = b", "no formula"),
        (".. raw:: html\n\n   $$a=b$$", "raw"),
        ('.. csv-table::\n\n   "a", ".. math:: b"', "does not start"),
    ],
)
def test_mathematics_that_is_passed_over_is_reported(text, word):
    (reason,) = read(text)
    assert word in reason


def _under(marker, indent):
    return lambda text: (
        marker + textwrap.indent(text, " " * indent).lstrip(" " * (marker[-1] == " "))
    )


def _in_a_cell(text):
    lines = text.split("\n")
    width = max(map(len, lines))
    border = f"+---+{'-' * (width + 2)}+"
    return "\n".join([border, *(f"| w | {line:{width}} |" for line in lines), border])


_HOLDERS = [_under("- ", 2), _under("#. ", 3), _under(".. note::\n\n", 3), _in_a_cell]
_HOLDERS += [_under("term\n", 4), _under("Code::\n\n", 2), _under(".. comment\n\n", 3)]
_blocks = st.recursive(
    st.sampled_from([".. math:: X", ".. math::\n\n   X\n   + 1\n\n   X", "So :math:`X`."]),
    lambda inner: st.builds(
        lambda hold, parts: hold("\n\nwords\n\n".join(parts)),
        st.sampled_from(_HOLDERS),
        st.lists(inner, min_size=1, max_size=2),
    ),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(_blocks)
def test_nested_blocks_give_the_formulas_that_docutils_finds(text):
    names = iter("abcdefghijklmnopqrstuvwxyz")
    text = "".join(next(names) if c == "X" else c for c in text)
    assert read(text) == by_docutils(text)


def test_markdown_does_not_load_docutils():
    program = (
        "import sys; from bellcheck.documents import read_text; read_text('$a$');"
        "assert 'docutils' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
