"""Macros of LaTeX and of installed packages, reduced to what they show of a formula."""

from __future__ import annotations

from functools import cache

from bellcheck.documents.macros import DEFINERS, Table, define, read_definition
from bellcheck.documents.tokens import Budget, Stream

# Of the kernel, ifthen and etoolbox. Other packages load those two, so they are always there.
_COMMON = r"""
\def\empty{} \def\@empty{} \def\@firstofone#1{#1} \def\@gobble#1{} \def\@gobbletwo#1#2{}
\def\@firstoftwo#1#2{#1} \def\@secondoftwo#1#2{#2}
\def\@namedef#1{\expandafter\def\csname#1\endcsname} \def\@nameuse#1{\csname#1\endcsname}
\def\protected@edef{\edef} \def\protected@xdef{\xdef}
\def\g@addto@macro#1#2{\xdef#1{\unexpanded\expandafter{#1#2}}}
\def\AtEndOfPackage#1{#1} \def\AtEndOfClass#1{#1}

\def\newboolean#1{\expandafter\newif\csname if#1\endcsname}
\def\provideboolean#1{\provide@switch{if#1}{\newboolean{#1}}{}}
\def\setboolean#1#2{\csname#1#2\endcsname}

\def\newbool{\newboolean} \def\providebool{\provideboolean} \def\setbool{\setboolean}
\def\booltrue#1{\setboolean{#1}{true}} \def\boolfalse#1{\setboolean{#1}{false}}
\def\settoggle#1#2{\expandafter\let\csname etb@tgl@#1\expandafter\endcsname\csname if#2\endcsname}
\def\toggletrue#1{\settoggle{#1}{true}} \def\togglefalse#1{\settoggle{#1}{false}}
\def\newtoggle{\togglefalse} \def\providetoggle#1{\provide@switch{etb@tgl@#1}{\newtoggle{#1}}{}}
\def\csdef{\@namedef} \def\csgdef#1{\expandafter\gdef\csname#1\endcsname}
\def\csedef#1{\expandafter\edef\csname#1\endcsname}
\def\csxdef#1{\expandafter\xdef\csname#1\endcsname}
\def\cslet#1{\expandafter\let\csname#1\endcsname}
\def\letcs#1#2{\expandafter\let\expandafter#1\csname#2\endcsname}
\def\csuse#1{\ifcsundef{#1}{}{\csname#1\endcsname}}
\def\undef#1{\let#1\undefined} \def\csundef#1{\cslet{#1}\undefined}
\def\appto#1#2{\providecommand#1{}\edef#1{\unexpanded\expandafter{#1#2}}}
\def\gappto#1#2{\providecommand#1{}\g@addto@macro#1{#2}}
\def\preto#1#2{\providecommand#1{}\edef#1{\unexpanded{#2}\expandonce#1}}
"""


def _sized(names: str, count: int, body: str) -> str:
    """Commands of physics that take a star or a size before their arguments."""
    arguments = r"s t\big t\Big t\bigg t\Bigg" + " m" * count
    return _commands(names, arguments, body.replace("#1", "#6").replace("#2", "#7"))


def _commands(names: str, arguments: str, body: str) -> str:
    return "".join(
        rf"\NewDocumentCommand\{name}{{{arguments}}}{{{body}}}" for name in names.split()
    )


def _derivative(names: str, sign: str) -> str:
    """With one argument it is an operator. With two, brackets after it are never printed."""
    power = r"\IfValueT{#2}{^{#2}}"
    operator = rf"\frac{{{sign}{power}}}{{{sign} #3{power}}}\IfValueT{{#5}}{{(#5)}}"
    quotient = rf"\frac{{{sign}{power} #3}}{{{sign} #4{power}}}"
    return _commands(names, "s o m g d()", rf"\IfNoValueTF{{#4}}{{{operator}}}{{{quotient}}}")


def _with_braces(name: str, operator: str) -> str:
    return _commands(name, "g", operator + r"\IfValueT{#1}{\left\{#1\right\}}")


_WORDS = (
    "if then else otherwise unless given using assume since let for all even odd integer and or "
    "as in"
)
_PHYSICS = "".join(
    (
        _commands(
            "quantity qty",
            r"t\big t\Big t\bigg t\Bigg g",
            r"\IfValueTF{#5}{\left\{#5\right\}}{\@ifnextchar|{\physics@bars}{}}",
        ),
        r"\def\physics@bars|#1|{\left|#1\right|}",
        _sized("pqty", 1, r"\left(#1\right)"),
        _sized("bqty", 1, r"\left[#1\right]"),
        _sized("Bqty", 1, r"\left\{#1\right\}"),
        _sized("vqty absolutevalue abs", 1, r"\left|#1\right|"),
        _sized("norm", 1, r"\left\|#1\right\|"),
        _sized("order", 1, r"\mathcal{O}\left(#1\right)"),
        _sized("commutator comm", 2, r"\left[#1,#2\right]"),
        _sized("anticommutator acomm poissonbracket pb", 2, r"\left\{#1,#2\right\}"),
        _commands("evaluated eval", "s g", r"\IfValueT{#2}{\left.#2\right|}"),
        _commands("vectorbold vb", "s m", r"\mathbf{#2}"),
        _commands("vectorarrow va", "s m", r"\vec{\mathbf{#2}}"),
        _commands("vectorunit vu", "s m", r"\hat{\mathbf{#2}}"),
        _commands("dotproduct vdot", "", r"\cdot"),
        _commands("crossproduct cross cp", "", r"\times"),
        _commands("gradient grad", "g", r"\nabla\IfValueT{#1}{#1}"),
        _commands("divergence div", "g", r"\nabla\cdot\IfValueT{#1}{#1}"),
        _commands("curl", "g", r"\nabla\times\IfValueT{#1}{#1}"),
        _commands("laplacian", "g", r"\nabla^2\IfValueT{#1}{#1}"),
        r"\let\physics@exp\exp \let\physics@det\det \let\physics@Pr\Pr",
        *(_with_braces(name, rf"\physics@{name}") for name in ("exp", "det", "Pr")),
        *(_with_braces(name, rf"\operatorname{{{name}}}") for name in ("tr", "Tr")),
        r"\DeclareMathOperator\trace{tr} \DeclareMathOperator\Trace{Tr}",
        r"\DeclareMathOperator\rank{rank} \DeclareMathOperator\erf{erf}",
        _commands("qqtext qq", "s m", r"\quad\text{#2}\quad"),
        _commands("qcomma qc", "", r",\quad"),
        *(_commands(f"q{word}", "s", rf"\quad\text{{{word}}}\quad") for word in _WORDS.split()),
        _commands("differential dd", "o g", r"\mathrm{d}\IfValueT{#1}{^{#1}}\IfValueT{#2}{#2}"),
        _commands("variation var", "o g", r"\delta\IfValueT{#1}{^{#1}}\IfValueT{#2}{#2}"),
        _derivative("derivative dv", r"\mathrm{d}"),
        _derivative("functionalderivative fdv", r"\delta"),
        _derivative("physics@pdv", r"\partial"),
        _commands(
            "partialderivative pderivative pdv",
            "s o m g g",
            r"\IfValueTF{#5}{\frac{\partial^2 #3}{\partial #4\partial #5}}"
            r"{\IfValueTF{#4}{\physics@pdv[#2]{#3}{#4}}{\physics@pdv[#2]{#3}}}",
        ),
        _commands("flatfrac", "m m", r"\left.#1\middle/#2\right."),
        _commands("bra", "s m", r"\left\langle#2\right|"),
        _commands("ket", "s m", r"\left|#2\right\rangle"),
        _commands(
            "innerproduct braket ip",
            "s m g",
            r"\left\langle#2\middle|\IfValueTF{#3}{#3}{#2}\right\rangle",
        ),
        _commands(
            "expectationvalue expval ev",
            "s s m g",
            r"\left\langle\IfValueTF{#4}{#4\middle|#3\middle|#4}{#3}\right\rangle",
        ),
        _commands(
            "matrixelement matrixel mel",
            "s s m m m",
            r"\left\langle#3\middle|#4\middle|#5\right\rangle",
        ),
        *(_commands(f"{x}mqty", "m", rf"\begin{{{x}matrix}}#1\end{{{x}matrix}}") for x in "pbv"),
        _commands(
            "matrixquantity mqty",
            "s g o d() d||",
            r"\IfValueT{#2}{\begin{matrix}#2\end{matrix}}\IfValueT{#3}{\bmqty{#3}}"
            r"\IfValueT{#4}{\pmqty{#4}}\IfValueT{#5}{\vmqty{#5}}",
        ),
    )
)
_SOURCES = {"physics.sty": _PHYSICS}


def _table(source: str) -> Table:
    table: Table = {}
    stream = Stream(source, Budget())
    while token := stream.next():
        if token.text in DEFINERS:
            define(table, read_definition(token.text, stream))
    return table


@cache
def macros_of(file: str) -> Table:
    """Those of an installed package, such as "physics.sty". Most give none."""
    return _table(_SOURCES.get(file, ""))


COMMON = _table(_COMMON)
