import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bellcheck.documents import Block, Comment, Formula, Skipped, place, read_text

FRAGMENTS = r"""$ $$ $$ \[ \] \( \) { } { } [ ] \\ \ % # #1 & ` ``` ~~~ ::: > < <!-- --> * - = x 5 é
\begin{align} \end{align} \begin{aligned} \end{aligned} \begin{proof} \end{proof} \begin \end
\begin{verbatim} \begin{frame} \begin{e} \end{e} \def\a \def\a#1{#1#1} \a \b \newcommand\b[1] \let
\newenvironment{e}{\[}{\]} \def\b{$} \def\b#1#2{#2$#1} \NewDocumentCommand \newtheorem \text{
\mbox{$
\onslide<2->{ \only<1>{ \iffalse \ifx \else \fi \frac \label \ensuremath \input \section \verb \'
\if \ifnum \ifcase \or \ifpdf \unless \newif\ifa \ifa \atrue \csname \endcsname \expandafter \edef\a
\global \begingroup \endgroup \ifthenelse \iftoggle \numexpr \the \newcount\b \advance \endinput
\usepackage{physics} \qty \dv ( ) | \gls \newglossaryentry \AtBeginDocument \begin{document}
```math ```{math} {math}` :math:` :label: :: .. Proof. bellcheck: &lt; --- {.theorem} <pre>"""
PIECES = [*FRAGMENTS.split(), "\n", "\n", "\n\n", " ", "    ", ".. math::", "% bellcheck: a\n"]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
each_format = pytest.mark.parametrize("format", ["latex", "markdown", "rst", "text"])
seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)


@each_format
@seeded
@given(text=texts | st.text())
def test_any_text_gives_sound_places_and_balanced_blocks(format, text):
    kinds = []
    for item in read_text(text, format=format).items:
        if isinstance(item, Formula | Comment | Skipped):
            assert 0 <= item.start <= item.end <= len(item.source.text)
        if isinstance(item, Formula):
            assert len(item.latex) == len(item.starts) == len(item.ends)
            spans = zip(item.starts, item.ends, strict=True)
            assert all(item.start <= start < end <= item.end for start, end in spans)
        if isinstance(item, Block) and item.opens:
            kinds.append(item.kind)
        elif isinstance(item, Block):
            assert kinds.pop() == item.kind
    assert not kinds


@each_format
@seeded
@given(text=texts)
def test_a_file_saved_on_windows_reads_the_same(format, text):
    def seen(text):
        return [
            (getattr(item, "latex", None), place(item.source, item.start, item.end))
            if hasattr(item, "source")
            else item
            for item in read_text(text, format=format).items
        ]

    assert seen("\ufeff" + text.replace("\n", "\r\n")) == seen(text)


@seeded
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["It costs $5.", "Then we have", "# Title", "`$`", "> so", "- item"]),
            st.sampled_from(
                [("$$", "$$"), ("$$\n", "\n$$"), ("\\[", "\\]"), ("```math\n", "\n```")]
            ),
            st.sampled_from(
                ["a=b", "V(s) \\le 1", "x &= y \\\\\n&> z", "a=1 \\text{ for all of $s$}"]
            ),
        )
    )
)
def test_every_display_is_found_as_written(parts):
    text = "".join(f"{words}\n\n{left}{body}{right}\n\n" for words, (left, right), body in parts)
    formulas = [item for item in read_text(text).items if isinstance(item, Formula)]
    assert [formula.latex for formula in formulas] == [body for _, _, body in parts]
    for formula in formulas:
        assert "".join(text[start] for start in formula.starts) == formula.latex
