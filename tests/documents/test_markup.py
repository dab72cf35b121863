import json

import pytest

from bellcheck.documents import Block, Comment, Formula, Heading, Prose, Skipped, place, read_text


def items(text, kind, format="markdown"):
    return [item for item in read_text(text, format=format).items if isinstance(item, kind)]


def found(text, format="markdown"):
    """Formulas as `$inline` and `$$display`."""
    formulas = items(text, Formula, format)
    assert not any(formula.problem for formula in formulas)
    return ["$" * (1 + formula.display) + " ".join(formula.latex.split()) for formula in formulas]


def blocks(text, format="markdown"):
    return [(block.kind, block.title) for block in items(text, Block, format) if block.opens]


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (r"$a$, $ b $, \(c\), \\(d\\), $`e`$, {math}`f`", ["$a", "$b", "$c", "$d", "$e", "$f"]),
        (r"so $$a=b$$ and \[c=d\] but \[1\]", ["$$a=b", "$$c=d"]),
        ("```math\na=b\n```", ["$$a=b"]),
        ("```{math}\n:label: x\na=b\n\nc=d\n```", ["$$a=b", "$$c=d"]),
        ("> $$\n> a\n> > b\n> $$", ["$$a > b"]),
        ("$$\na\n> b\n$$", ["$$a > b"]),
        ("$$\na=b\n\n=c\n$$ {#eq-x}", ["$$a=b =c"]),
        ("\\begin{align}a(\\#eq:x)\\end{align}", [r"$$\begin{align}a\end{align}"]),
        (r"$\begin{align}a\end{align}$", [r"$$\begin{align}a\end{align}"]),
        ("<div>\n\n    $$a &lt; b$$\n\n</div>", ["$$a < b"]),
        ("1. item\n\n    $$a=b$$", ["$$a=b"]),
        (r"$V^\*\_t \in \\{1\\}$", [r"$V^*_t \in \{1\}"]),
        (r"$a \text{ if $b$}$", [r"$a \text{ if $b$}"]),
        (r"$$\newcommand{\E}{\mathbb E}$$ \def\g{\gamma} $\E\g$", [r"$\mathbb E\gamma"]),
        ('<script type="math/tex; mode=display">a=b</script>', ["$$a=b"]),
        ("``so'' we get\n$$a=b$$\nand ``so''", ["$$a=b"]),
        ("a stray $x\n\\[a=b\\]\nand y$", ["$$a=b"]),
        ("设$a$为状态，则$$b=c$$成立", ["$a", "$$b=c"]),
        ("$ 0 $ or $1$", ["$0", "$1"]),
        ("$$\\begin{a}\n\n根据贝尔曼方程\\end{a}$$", [r"$$\begin{a} 根据贝尔曼方程\end{a}"]),
        ("# On $$a=b$$", ["$$a=b"]),
        ("~~~\n$$a=b$$\n~~~\nwords\n~~~\n$c$\n~~~", ["$$a=b", "$c"]),
    ],
)
def test_markdown_formulas(text, formulas):
    assert found(text) == formulas


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 and $10.",
        "From $5-$10, or 5$ and 6$.",
        r"An escaped \$a\$.",
        "Set $HOME and $PATH.",
        "`$a$` and ``$$b$$``",
        "```python\n$$a$$\n```",
        "```{r plot}\ndf$a + df$b\n```",
        "~~~\n$$a$$\n~~~",
        "> ```\n> $$a$$\n> ```",
        "words\n\n    x = '$a$'",
        "<!-- $$a$$\n\n$b$ -->",
        "<pre>$a$</pre>",
        "{% highlight sh %}$a${% endhighlight %}",
        "---\ntitle: $a$\n---\n",
    ],
)
def test_what_is_no_formula(text):
    assert found(text) == []


def test_a_price_does_not_take_the_next_formula_s_dollar():
    assert found("Pay $5 for $x$ or $2$.", "text") == ["$x", "$2"]


def test_double_dollars_in_a_sentence_are_inline_only_in_jekyll():
    body = "Let $$a=1$$ hold.\n\n$$b=2$$\n"
    assert found(body) == ["$$a=1", "$$b=2"]
    assert found("---\nlayout: post\n---\n" + body) == ["$a=1", "$$b=2"]
    assert found("In $$s$$ take $$a$$ for $$r$$.") == ["$s", "$a", "$r"]


@pytest.mark.parametrize(
    "text",
    [
        "$$ a=b\n\nAnd then we have\n\n$$c=d$$\n",
        "$$\na=b\n\nAnd then we have\n\n$$\nc=d\n$$\n",
        "$$ a=b\nAnd then we have\n$$ c=d $$\n",
        "\\[ a=b\n\nAnd then\n\n\\[c=d\\]",
        "\\begin{align} a=b\n\nAnd then\n\n$$c=d$$",
    ],
)
def test_one_unclosed_display_does_not_spoil_the_next(text):
    first, second = items(text, Formula)
    assert first.display
    assert "missing" in first.problem
    assert (second.latex, second.problem) == ("c=d", "")


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("words\n\n    $$a=b$$", "indented"),
        ("words\n\n    $$\n    a=b\n    $$", "indented"),
        ("```\n$$a=b$$", "never closed"),
        ("![](https://example.org/svg.latex?a=b)", "picture"),
        ("{{< include _part.qmd >}}", "_part.qmd"),
    ],
)
def test_what_is_not_read_is_named(text, word):
    (skipped,) = items(text, Skipped)
    assert word in skipped.reason


def test_macros_in_front_matter():
    assert found("---\nmath:\n  '\\E': '\\mathbb{E}[#1]'\n---\n$\\E{x}$") == [r"$\mathbb{E}[x]"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('::: {.theorem #a name="Bellman"}\nx\n:::', [("theorem", "Bellman")]),
        ("::: {#def-value}\nx\n:::", [("definition", "")]),
        ("````{prf:lemma} Flow\n:label: a\nx\n````", [("theorem", "Flow")]),
        (":::tip Note well\nx\n:::", [("other", "Note well")]),
        ("**Lemma 4.1 (Flow).** x\n\n*Proof.* y", [("theorem", "Flow"), ("proof", "")]),
        ("\\begin{lemma}x\\end{lemma}", [("theorem", "")]),
        ('!!! note "Theorem 2"\n\n    x', [("theorem", "Theorem 2")]),
        ("> [!definition] Value\n> x", [("definition", "Value")]),
        ("**定理 1**：x", [("theorem", "")]),
        ("**Theorem 1** shows it, as in\nLemma 2. So.", []),
    ],
)
def test_markdown_blocks(text, expected):
    assert blocks(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Proof. $$a$$ so $\\square$\n\n$$b$$",
        "> **Theorem.** $$a$$\n\n$$b$$",
        "**Definition.** Let\n\n$$a$$\n\nIt follows that $$b$$",
        "Lemma 1. $$a$$\n\n# Next\n$$b$$",
    ],
)
def test_a_run_in_block_ends(text):
    marks = [item for item in items(text, Block | Formula) if getattr(item, "display", True)]
    assert [getattr(item, "latex", None) for item in marks] == [None, "a", None, "b"]


def test_markdown_headings_comments_and_prose():
    text = "Top\n===\n\n## Next {#id}\n<!-- bellcheck: ignore -->\nA **b** [c](d) &amp; <i>e</i>"
    assert items(text, Heading) == [Heading("Top", 1), Heading("Next", 2)]
    assert [comment.text for comment in items(text, Comment)] == ["ignore"]
    assert items(text, Prose)[-1].text.strip() == "A b c & e"


def test_a_converter_s_debris():
    text = "\\(% <![CDATA[ a < b %]]>\\) and $$p &gt; 50% + q$$"
    assert found(text, "text") == ["$a < b", r"$$p > 50\% + q"]


def test_numbered_headings_are_not_list_items():
    text = "4.2 Finite Horizon\nwords\nA. Title\n\n1. Evaluate\n2. Improve\n\nx\n3. It is so.\n"
    assert items(text, Heading, "text") == [
        Heading("4.2 Finite Horizon", 2),
        Heading("A. Title", 2),
    ]


RST = """\
Title
=====

.. bellcheck: ignore

.. admonition:: Theorem 1

   With :math:`a`, not ``$x$``:

   .. math::
      :label: one

      b &= c \\\\
        &= d

      e = f

.. math:: g = h

.. code-block:: python

   $$x$$

..
   .. math:: x

Code::

   $$x$$

.. math::

   \\begin{aligned} i

   \\end{aligned}
"""


def test_restructured_text():
    assert found(RST, "rst") == [
        "$a",
        r"$$b &= c \\ &= d",
        "$$e = f",
        "$$g = h",
        r"$$\begin{aligned} i \end{aligned}",
    ]
    assert items(RST, Heading, "rst") == [Heading("Title", 1)]
    assert [comment.text for comment in items(RST, Comment, "rst")] == ["ignore"]
    kinds = [type(item) for item in items(RST, Block | Formula, "rst")]
    assert kinds == [Block, Formula, Formula, Formula, Block, Formula, Formula]
    assert blocks(RST, "rst") == [("theorem", "Theorem 1")]


def test_a_notebook_counts_all_cells_and_carries_macros_over():
    cells = [
        {"cell_type": "markdown", "source": "$\\def\\g{\\gamma}$"},
        {"cell_type": "code", "source": ["'$$x$$'"]},
        {"cell_type": "markdown", "source": ["words\n", "$$\\g$$"]},
        {"cell_type": "code", "source": ["%%latex\n", "$$b$$"]},
    ]
    first, second = items(json.dumps({"cells": cells}), Formula, "notebook")
    where = place(first.source, first.start, first.end)
    assert (first.latex, where.cell, where.line, second.latex) == (r"\gamma", 3, 2, "b")
