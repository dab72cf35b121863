import pytest

from bellcheck.documents import Block, Comment, Formula, Heading, Prose, Skipped, place, read_text


def items(text, kind):
    return [item for item in read_text(text, format="latex").items if isinstance(item, kind)]


def latex(text):
    return [" ".join(formula.latex.split()) for formula in items(text, Formula)]


def test_each_delimiter_and_whether_it_displays():
    text = (
        r"$a$ \(b\) $$c$$ \[d\] \begin{align*}e\\[1em]f\end{align*} \begin{math}g\end{math} $h$$i$"
    )
    assert [(formula.latex, formula.display) for formula in items(text, Formula)] == [
        ("a", False),
        ("b", False),
        ("c", True),
        ("d", True),
        (r"\begin{align*}e\\[1em]f\end{align*}", True),
        ("g", False),
        ("h", False),
        ("i", False),
    ]


@pytest.mark.parametrize(
    ("definition", "use", "expanded"),
    [
        (r"\newcommand{\E}[1]{\mathbb{E}[#1]}", r"\E{X}", r"\mathbb{E}[X]"),
        (r"\newcommand\V[2][\pi]{V^{#1}(#2)}", r"\V{s}=\V[b]s", r"V^{\pi}(s)=V^{b}(s)"),
        (r"\newcommand\g{a}\renewcommand*\g{b}\providecommand\g{c}", r"\g", "b"),
        (r"\def\p#1|#2;{p(#1\mid#2)}", r"\p x|y;", r"p( x\mid y)"),
        (r"\DeclareMathOperator*{\am}{arg\,max}", r"\am_a", r"\operatorname*{arg\,max}_a"),
        (
            r"\DeclarePairedDelimiter\abs{|}{|}",
            r"\abs*{x}\abs[\big]y",
            r"\left|x\right|\left|y\right|",
        ),
        (r"\DeclarePairedDelimiterX\ip[2]{<}{>}{#1,#2}", r"\ip ab", r"\left<a,b\right>"),
        (r"\let\old\phi\let\phi\varphi\let\varphi\old", r"\phi\varphi", r"\varphi\phi"),
        (r"\let\old=\vec\renewcommand\vec[1]{\old{\bm#1}}", r"\vec x", r"\vec{\bm x}"),
        (r"\newcommand\R{\ensuremath{\mathbb R}\xspace}", r"\R^n", r"\mathbb R^n"),
        (r"\newcommand\E{\mbox{\ensuremath{\mathbb E}}}", r"\E", r"{\mathbb E}"),
        (r"\def\x{\mbox{\boldmath $x$}}", r"\x", r"\boldsymbol{x}"),
        (r"\def\g{\ensuremath{\gamma}}", r"\text{if \g}", r"\text{if $\gamma$}"),
        (r"\def\c{1-\gamma}", r"\frac1\c", r"\frac1{1-\gamma}"),
        (r"\def\a{x}\def\a@b{y}", r"\a", "x"),
        (r"\NewDocumentCommand\Q{o m}{Q\IfValueT{#1}{_#1}(#2)}", r"\Q[t]s\Q s", "Q_t(s)Q(s)"),
        (r"\newcommand\V[1][]{\ifx\relax#1\relax V\else V_#1\fi}", r"\V+\V[t]", "V+ V_t"),
        (r"\newcommand\V[1][]{\ifthenelse{\equal{#1}{}}{V}{V_#1}}", r"\V+\V[t]", "V+V_t"),
        (r"\def\n{\@ifstar{a}{b}}", r"\n*\n", "ab"),
        (r"\def\[{\left[}\def\]{\right]}", r"E\[x\]", r"E\left[x\right]"),
        (r"\renewcommand\left{\mathopen{}\original}", r"\left(", r"\left("),
        (r"\newcommand\make[1]{\newcommand#1[1]{f(##1)}}\make\f", r"\f x", "f(x)"),
        (r"\iffalse\def\a{x}\else\def\a{y}\fi", r"\a", "y"),
    ],
)
def test_macros_expand(definition, use, expanded):
    assert latex(f"{definition} ${use}$") == [expanded]


@pytest.mark.parametrize(
    "text",
    [
        r"\def\be{\begin{align}}\def\ee{\end{align}} \be a=b\ee",
        r"\newcommand\eq[1]{\begin{align}#1\end{align}} \eq{ a=b}",
        r"\newenvironment{eq}{\begin{align}}{\end{align}} \begin{eq} a=b\end{eq}",
        r"\newenvironment{eq}{\align}{\endalign} \begin{eq} a=b\end{eq}",
        r"\NewEnviron{eq}{\begin{align}\BODY\end{align}} \begin{eq} a=b\end{eq}",
    ],
)
def test_a_macro_may_open_and_close_a_display(text):
    assert latex(text + " then $c$") == [r"\begin{align} a=b\end{align}", "c"]


def test_a_body_points_at_its_call_and_an_argument_at_itself():
    text = r"\newcommand\E[1]{E[#1]} $1+\E{xy}$"
    (formula,) = items(text, Formula)
    written = [text[start:end] for start, end in zip(formula.starts, formula.ends, strict=True)]
    assert written == ["1", "+", r"\E{xy}", r"\E{xy}", "x", "y", r"\E{xy}"]
    assert text[formula.start : formula.end] == r"$1+\E{xy}$"


def test_labels_and_comments_leave_the_formula():
    text = "\\[ a \\label{eq:x} = 5\\% % or $b\n + c \\nonumber \\]"
    assert latex(text) == [r"a = 5\% + c"]


def test_dollars_inside_text_do_not_close_a_formula():
    assert latex(r"$a \text{ if $b$}$ and \$5") == [r"a \text{ if $b$}"]


def test_overlays_may_cross_rows_and_environments():
    text = (
        r"\onslide<1->{\begin{align}a&=b\\}\onslide<2->{&=\alert<2>{c}\end{align}}"
        r"\[\only<1>{?}\only<2->{x}=\alt<3>{y}{z}\pause\]"
    )
    assert latex(text) == [r"\begin{align}a&=b\\&=c\end{align}", "x=y"]


def test_code_and_switched_off_text_are_skipped():
    text = r"""% $a$
\verb|$b$| \url{x%y$} \begin{lstlisting}$c$\end{lstlisting}
\iffalse $d \iff e$ \ifx ab \fi $f$ \fi $kept$
\lstnewenvironment{code}{}{} \begin{code}$g$\end{code}
\end{document} $h$"""
    assert latex(text) == ["kept"]


def test_blocks_and_headings():
    text = r"""\newtheorem{res}[equation]{Satz}\section*{One \emph{step}}
\begin{frame}[t]{Slide}\begin{res}[Bellman] x \end{res}\begin{proof} y \end{proof}
\begin{block}{Definition: value} z \end{block}\end{frame}
\noindent\textbf{Lemma 2.} w"""
    assert items(text, Heading) == [Heading("One step", 2), Heading("Slide", 9)]
    assert [(block.kind, block.title) for block in items(text, Block) if block.opens] == [
        ("theorem", "Bellman"),
        ("proof", ""),
        ("definition", "Definition: value"),
        ("theorem", ""),
    ]


def test_prose_has_no_markup_and_no_preamble():
    text = r"\documentclass{book}\title{T}\begin{document}A \emph{d\'efini}~one\label{x}."
    assert [prose.text for prose in items(text, Prose)] == ["A défini one."]


def test_a_comment_for_bellcheck_comes_before_the_formula_it_is_in():
    text = "\\def\\g{\\gamma}\\[ a % bellcheck: assume $\\g<1$\n = b\\]"
    comment, formula = items(text, Comment | Formula)
    assert (comment.text, formula.latex) == (r"assume $\gamma<1$", "a = b")
    assert text[comment.start : comment.end] == "% bellcheck: assume $\\g<1$"


@pytest.mark.parametrize("opener", ["$$", r"\[", r"\begin{align}"])
def test_an_unclosed_display_is_reported_and_the_next_is_read(opener):
    first, second = items(f"{opener} a=b\n\nSome words.\n\\[c=d\\]", Formula)
    assert "missing" in first.problem
    assert place(first.source, first.start, first.end).end_line == 1
    assert (second.latex, second.problem) == ("c=d", "")


def test_a_blank_line_in_a_closed_display_is_forgiven():
    assert latex("\\[a\n\n=b\\]") == ["a =b"]


def test_an_unended_iffalse_is_reported():
    (skipped,) = items(r"\iffalse $$a$$", Skipped)
    assert "\\fi" in skipped.reason


def test_a_redefinition_ends_with_its_environment():
    text = r"\def\V{v}\begin{example}\renewcommand\V{w}$\V$\end{example} $\V$"
    assert latex(text) == ["w", "v"]


def test_a_column_s_dollars_and_a_space_before_a_name():
    text = r"\newcolumntype{C}{>{$}c<{$}} \begin {align}a\end {align}"
    assert latex(text) == [r"\begin{align}a\end{align}"]


def doubts(text):
    """Each formula, or the test that it depends on."""
    return [
        formula.problem.removeprefix("it depends on ").partition(", whose")[0] or formula.latex
        for formula in items(text, Formula)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\ifpdf \[a\] \else \[b\] \fi \[c\]", [r"\ifpdf", r"\ifpdf", "c"]),
        (r"\ifpdf $a$ is $b=c$ \fi", ["a", r"\ifpdf"]),
        (r"\ifnum\value{page}>1 \[a\]\fi", [r"\ifnum\value{page}>1"]),
        (r"\def\g{a}\ifpdf\def\g{b}\fi \[\g\] \def\g{c}\[\g\]", [r"\ifpdf", "c"]),
        (r"\ifpdf\def\g{a}\else\def\g{a}\fi \[\g\]", ["a"]),
        (r"\def\g{a}{\ifpdf\def\g{b}\fi}\[\g\]", ["a"]),
        (r"\ifpdf\def\g{a}\fi \edef\h{\g}\let\k\g \[\h\]\[\k\]", [r"\ifpdf"] * 2),
        (r"\newif\ifa \ifpdf\atrue\fi \ifa\[a\]\fi", [r"\ifpdf"]),
        (r"\ifpdf\def\s#1{}\else\def\s#1{#1}\fi \s{\[a\]}\[b\]", [r"\ifpdf", "b"]),
        (r"\ifpdf\renewcommand\todo[1]{}\fi \todo{\[a\]}", [r"\ifpdf"]),
        (r"\iftoggle{t}{\[a\]}{\def\g{b}}\[\g\]\[c\]", [r"\iftoggle{t}"] * 2 + ["c"]),
        (r"\IfStrEq{x}{y}{\[a\]}{} \ifdraft{\[b\]}{} \[c\]", [r"\IfStrEq", r"\ifdraft", "c"]),
        (r"\iffalse \ifdraft{}{} \[a\] \ifpdf \fi \[b\] \fi \[c\]", ["c"]),
        ("\\[a\\]\\ifpdf\\endinput\\fi\n\\[b\\]", ["a", r"\ifpdf"]),
        (r"\[a\]\ifpdf\end{document}\fi\[b\]", ["a", r"\ifpdf"]),
        (r"\def\g{a}\hook{\def\g{b}}\[\g\]", [r"\hook"]),
        (r"\documentclass{article}\ifdefined\href\[a\]\fi", []),
        (r"\documentclass{own}\ifdefined\href\[a\]\fi", [r"\ifdefined\href"]),
        (r"\documentclass{own}\ifdefined\once\[a\]\fi\def\once{}", []),
        (r"\documentclass{article}\ifx\pdfoutput\undefined\[a\]\fi", [r"\ifx\pdfoutput\undefined"]),
        (r"\solutionstrue \ifsolutions\[a\]\else\[b\]\fi", ["a"]),
    ],
)
def test_what_depends_on_an_unknown_branch_is_not_read(text, expected):
    assert doubts(text) == expected


def test_a_switch_may_hide_an_environment():
    text = r"\newif\ifa %s\excludecomment{key}\else\includecomment{key}\fi"
    text += r"\begin{key}\[a\]\end{key}"
    assert latex(text % r"\ifa") == ["a"]
    assert items(text % r"\unless\ifa", Formula | Skipped) == []
    (skipped,) = items(text % r"\ifpdf", Formula | Skipped)
    assert r"depends on \ifpdf" in skipped.reason


@pytest.mark.parametrize("name", ["center", "proof", "itemize", "own"])
@pytest.mark.parametrize("rest", [r"and (0,1]", ""])
def test_a_bracket_after_begin_hides_no_display(name, rest):
    assert latex(rf"\begin{{{name}}} [0,1) \[a\] {rest}\end{{{name}}}") == ["a"]


@pytest.mark.parametrize(
    ("declaration", "usual"),
    [
        (r"\DeclareMathAlphabet{\f}{OT1}{pzc}{m}{it}", r"\mathcal"),
        (r"\DeclareMathAlphabet\f{U}{bbold}{m}{n}", r"\mathbb"),
        (r"\DeclareMathAlphabet{\f}{OML}{cmm}{b}{it}", r"\mathbf"),
        (r"\DeclareMathAlphabet{\f}{\encodingdefault}{\sfdefault}{m}{sl}", r"\mathit"),
        (r"\DeclareMathAlphabet{\f}{T1}{phv}{m}{n}", r"\mathrm"),
        (r"\DeclareSymbolFontAlphabet{\f}{AMSb}", r"\mathbb"),
    ],
)
def test_a_declared_alphabet_is_the_font_most_like_it(declaration, usual):
    assert latex(declaration + r"$\f{S}$") == [usual + "{S}"]


def test_physics_is_there_only_if_it_is_loaded_and_yields_to_the_author():
    assert latex(r"$\abs{x}$") == [r"\abs{x}"]
    assert latex(r"\usepackage{physics}\renewcommand\norm{N}$\abs{x}\norm$") == [r"\left|x\right|N"]


def test_an_acronym_is_spelled_out_once_and_an_unknown_entry_stays():
    text = r"\newacronym{m}{MDP}{Markov decision process}An \gls{m}, \glspl{m}, \gls{m}. $\gls{x}$"
    assert items(text, Prose)[0].text == "An Markov decision process (MDP), MDPs, MDP. "
    assert latex(text) == [r"\gls{x}"]


def test_an_undefined_command_with_a_primitive_s_name_stays_in_the_formula():
    assert latex(r"$a\divide b + \outer{a} + \ifft{x}$") == [r"a\divide b + \outer{a} + \ifft{x}"]
