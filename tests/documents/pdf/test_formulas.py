"""What TeX sets must come back as the same syntax tree, or else be in doubt."""

from pathlib import Path

import pytest

from bellcheck.documents import Block, Formula, Heading, Prose, read, read_text
from bellcheck.latex import parse

FORMULAS = (Path(__file__).parent / "formulas.txt").read_text(encoding="utf-8").splitlines()
UNICODE = (
    r"\usepackage{unicode-math}\setmainfont{%s}[Extension=.otf,UprightFont=*-regular,"
    r"BoldFont=*-bold,ItalicFont=*-italic]\setmathfont{%s-math.otf}"
)
STYLES = {
    "Computer Modern": {},
    "Latin Modern": {"packages": r"\usepackage[T1]{fontenc}\usepackage{amssymb,lmodern}"},
    "Times, two columns": {
        "packages": r"\usepackage{amssymb,mathptmx}",
        "kind": "[twocolumn]{article}",
    },
    "Palatino": {"packages": r"\usepackage{amssymb,mathpazo}", "kind": "[11pt,leqno]{article}"},
    "pxfonts": {"packages": r"\usepackage{pxfonts}", "kind": "[12pt,fleqn]{article}"},
    "XeTeX": {"packages": UNICODE % ("lmroman10", "latinmodern"), "engine": "xelatex"},
    "LuaTeX": {"packages": UNICODE % ("texgyrepagella", "texgyrepagella"), "engine": "lualatex"},
}
WORDS = "These words are here to fill a line or two, as the text of a real paper would fill them. "


def tree(latex):
    return [(c.members, [link.sign for link in c.links], c.sides) for c in parse(latex).chains]


def formulas(document):
    return [item for item in document.items if isinstance(item, Formula)]


def outline(document):
    """Everything but the words."""
    for item in document.items:
        if isinstance(item, Formula):
            yield item.display, tree(item.latex), item.problem
        elif isinstance(item, Heading):
            yield item.text
        elif isinstance(item, Block):
            yield item


@pytest.mark.parametrize("style", STYLES)
def test_a_paper_comes_back_as_it_was_written(typeset, sample, style):
    body = sample + "".join(f"{WORDS}\n\\[{latex}\\]\n" for latex in FORMULAS)
    rebuilt = read(typeset(body, **STYLES[style]))
    assert list(outline(rebuilt)) == list(outline(read_text(body, format="latex")))
    words = " ".join("".join(i.text for i in rebuilt.items if isinstance(i, Prose)).split())
    assert "Condition on the first action, and then on the state that it leads to." in words
    assert "stated correctly, and it bounds every value from above:" in words


INLINE = [
    ("We set $x = 1$, $y = 2$ (so that $x < y$).", ["x = 1", "y = 2", "x < y"]),
    ("It is $V(s)$ [3], as in (2), and $Q$ (4).", ["V(s)", "Q"]),
    (r"An $\epsilon$-greedy policy takes $\max_a Q(s, a)$.", [r"\epsilon", r"\max_a Q(s, a)"]),
    (r"The log probability is $\log \pi(a)$.", [r"\log \pi(a)"]),
    (r"Here $\text{cost} + V = \text{Var}(X)$.", [r"\text{cost} + V = \text{Var}(X)"]),
    (r"A reward of $-1$ gives $V(\text{high}) = 3$.", ["-1", r"V(\text{high}) = 3"]),
    (r"\emph{If a state $s$ has a value $V$, it is a number.}", ["s", "V"]),
    (r"So $\pi(a \mid \linebreak s) = b + \linebreak c$ holds.", [r"\pi(a \mid s) = b + c"]),
    (r"So $P(\text{the state is } s) = 1$.", [r"P(\text{the state is } s) = 1"]),
    (r"First $a = b$ \\ $c = d$ next.", ["a = b", "c = d"]),
    (r"We have $\sum_{t=0}^T \frac{1}{t} = x$ here.", [r"\sum_{t=0}^T \frac{1}{t} = x"]),
    (r"It is $x = \mathbf{12}$, and not \texttt{x = y}.", ["x = 12"]),
]


@pytest.mark.parametrize("style", ["Computer Modern", "Palatino"])
def test_formulas_are_told_from_the_words_around_them(typeset, style):
    body = "".join(f"{WORDS}{text} {WORDS}\n\n" for text, _ in INLINE)
    found = formulas(read(typeset(body, **STYLES[style])))
    assert [tree(f.latex) for f in found] == [tree(x) for _, each in INLINE for x in each]
    assert not any(f.display or f.problem for f in found)


DOUBTFUL = [
    (r"\[ x = y \circledast z \]", "glyph"),
    (r"\[ x = y \rlap{$z$} w \]", "over one another"),
    (r"\[ x = y + \raisebox{4pt}{$z$} \]", "neither on the line nor a script"),
    (r"\[ x = \begin{array}{l} y + z \\ {} + w \\ {} + u \end{array} \]", ""),
    (r"\[ x = y \]\noindent and the rest,\[ {} + z = w \]", "cut in two"),
    (r"Then $x = 2$ $y = 3$ hold.", "two formulas"),
    (r"Then $x = y$\footnote{A remark.} holds.", "mark of a footnote"),
]


@pytest.mark.parametrize(("text", "cause"), DOUBTFUL)
def test_what_may_be_misread_is_in_doubt(typeset, text, cause):
    pdf = typeset("".join(rf"{WORDS * 2}{each} {WORDS}\newpage " for each, _ in DOUBTFUL))
    page = [each for each, _ in DOUBTFUL].index(text) + 1
    found = [f for f in formulas(read(pdf)) if page_of(f) == page]
    assert found
    assert all("not rebuilt" in f.problem and cause in f.problem for f in found)


def page_of(formula):
    return formula.source.printed[formula.source.text.count("\n", 0, formula.start)].page


def test_a_display_goes_on_past_a_footnote_and_a_running_head(typeset):
    rows = r"x &= a + b \displaybreak \\ &\qquad + c \\ &= d"
    body = (
        rf"\markright{{On values}}{WORDS * 3}\newpage {WORDS * 3}\footnote{{With $u = v$ in it.}}"
        rf"\begin{{align*}}{rows}\end{{align*}}{WORDS * 3}"
    )
    display, note = formulas(read(typeset(body, r"\pagestyle{myheadings}")))
    assert (tree(display.latex), display.problem) == (tree("x = a + b + c = d"), "")
    assert [row.page for row in display.source.printed[:3]] == [2, 3, 3]
    assert note.latex == "u = v"


def test_displays_in_a_row_stay_apart_and_rows_of_one_together(typeset):
    apart = ["a = b + c", r"\le d", r"\cdots", r"\le e + f + g"]
    together = r"u &= v \\ &\qquad \sum_a w_a \\ &\vdots \\ &= z"
    body = WORDS * 2 + "".join(f"\\[{each}\\]\n\n" for each in apart)
    body += rf"{WORDS * 2}\begin{{align*}}{together}\end{{align*}}"
    headed = r"& p + q + r \\ =& \; s"
    body += rf"{WORDS * 2}$$m = n$$\begin{{align*}}{headed}\end{{align*}}"
    found = formulas(read(typeset(body)))
    assert [tree(f.latex) for f in found] == list(map(tree, [*apart, together, "m = n", headed]))


def test_displays_that_open_with_the_same_words_make_no_margin(typeset):
    latex = r"\text{size of the whole sample} = |S| |A| N \ge \frac{c \log(1/d)}{(1 - g)^3} + x"
    found = formulas(read(typeset(rf"{WORDS * 3}\[{latex}\]" * 3)))
    assert [(f.display, tree(f.latex)) for f in found] == [(True, tree(latex))] * 3


def test_a_word_that_a_line_breaks_is_whole(typeset):
    body = r"An off-policy and deter-\linebreak ministic off-\linebreak policy r\'ecompense."
    (prose,) = read(typeset(body)).items
    assert prose.text.strip() == "An off-policy and deterministic off-policy récompense."


def test_an_algorithm_is_a_block_with_its_formulas(typeset):
    body = (
        rf"{WORDS * 2}\begin{{algorithm}}[H]\caption{{Averaging}}\begin{{algorithmic}}[1]"
        r"\State $n \gets n + 1$ \State $m \gets m + x / n$\end{algorithmic}\end{algorithm}"
        rf"{WORDS} It gives $m = 0$. {WORDS}"
    )
    found = outline(read(typeset(body, r"\usepackage{algorithm,algpseudocode}")))
    assert list(found) == [
        Block("algorithm", True),
        (False, tree(r"n \gets n + 1"), ""),
        (False, tree(r"m \gets m + x / n"), ""),
        Block("algorithm", False),
        (False, tree("m = 0"), ""),
    ]


def test_the_overlays_of_a_slide_count_once(typeset):
    body = r"""
    \begin{frame}{Two steps} We know that \[ x = y \] \pause and so we find that
      \[ z = x \uncover<3>{+ w} \] \only<2>{But is $u = v$ too?} \end{frame}
    \begin{frame}{Again} As we saw before, \[ x = y \] \end{frame}"""
    found = formulas(read(typeset(body, "", "{beamer}")))
    assert [(f.latex, page_of(f)) for f in found] == [
        ("x = y", 3),
        ("z = x + w", 3),
        ("u = v", 2),
        ("x = y", 4),
    ]
