"""pdfTeX and bellcheck agree on which formulas are typeset, and on what their macros give.

The log lists every glyph of every page. Each test puts all its cases in one run of TeX.
"""

import random
import re
import shutil
import subprocess
from itertools import count

import pytest

from bellcheck.documents import Formula, Skipped, read
from bellcheck.documents.standard_names import DEFINED_BY

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
NEXT_CASE = "\n\n$!$\n\n"


def document(body, packages="", preamble="", kind="article"):
    loads = "".join(rf"\usepackage{{{name}}}" for name in packages.split())
    for name in packages.split():
        if subprocess.run(["kpsewhich", f"{name}.sty"], capture_output=True).returncode:
            pytest.skip(f"LaTeX's {name} package is not installed")
    return (
        f"\\documentclass{{{kind}}}{loads}\\pagestyle{{empty}}\\showoutput\n{preamble}\n"
        f"\\begin{{document}}\n{body}\n\\end{{document}}\n"
    )


def run_tex(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "-draftmode", "main.tex"]
    status = subprocess.run(command, cwd=folder, capture_output=True, timeout=120).returncode
    log = (folder / "main.log").read_text(encoding="latin-1")
    assert not status, log[-1500:]
    return log


def typeset(folder, files):
    """The glyphs of each case. Cases have no words, so all are of formulas."""
    glyphs = re.findall(r"^\.+\\\w+/\w+/\w+/\w+/[\d.]+ (\S+)$", run_tex(folder, files), re.M)
    return "".join(glyphs).split("!")


def formulas(path):
    items = read(path).items
    assert not [item.reason for item in items if isinstance(item, Skipped)]
    return [item for item in items if isinstance(item, Formula)]


def shown(formula):
    return re.sub(
        r"\\(?:begin|end)\{.*?\}|\\(?:left|right)\.|\\text|[\s{}&$]|\\\\", "", formula.latex
    )


def assert_agree(folder, cases, files=None, **options):
    main = document(NEXT_CASE.join(cases), **options)
    expected = typeset(folder, {"main.tex": main, **(files or {})})
    found = "".join(each.problem or shown(each) for each in formulas(folder / "main.tex"))
    assert list(zip(cases, found.split("!"), strict=False)) == list(
        zip(cases, expected, strict=True)
    )


CONDITIONALS = r"""
\iftrue $a$ \else $b$ \fi \iffalse $c$ \else $d$ \fi
\iffalse \iftrue $a$ \else $b$ \fi $c$ \else $d$ \fi
\iffalse $a \iff b$ \ifthenelse{1=1}{$c$}{$d$} \fi $e$
\if0 $a$ \fi \if00 $b$ \fi \if1\[a\]\else\[c\]\fi \if aa$d$\fi
\def\flag{1}\if1\flag $a$\else $b$\fi \if\flag0 $c$\else $d$\fi
\def\e#1{\if\relax\detokenize{#1}\relax a\else b\fi}$\e{}\e{x}\e{\alpha}$
\ifcat ab$a$\fi \ifcat a1$b$\fi \ifcat\noexpand\relax\noexpand\par $c$\fi
\newif\ifon \ifon $a$\fi \ontrue \ifon $b$\fi \onfalse \unless\ifon $c$\else $d$\fi
\newif\ifon {\ontrue}\ifon $a$\fi {\global\ontrue}\ifon $b$\fi \global\onfalse
\newif\ifon \let\ifalso\ifon \ontrue \ifalso $a$\else $b$\fi
\let\hide\iffalse \let\unhide\fi \hide $a$ \unhide $b$ \iffalse \hide $c$ \fi $d$ \fi
\newcommand\ifmine[1]{#1} \iffalse \ifmine{$a$} \fi \ifmine{$b$}
\newif\ifon \def\start{\ifon} \start $a$ \else $b$ \fi
\iffalse \newif\ifnever $a$ \fi $b$
\newif\ifon $a\ifon b\else c\fi d$ \ifon\[\else$\fi e\ifon\]\else$\fi
\def\x{a}\def\y{a}\def\z{b}\ifx\x\y $a$\fi \ifx\x\z $b$\fi \ifx \x \y $c$\fi
\def\x{a}\newcommand\y{a}\newcommand*\z{a}\ifx\x\y $a$\fi \ifx\x\z $b$\fi
\def\x{}\ifx\x\empty $a$\fi \ifx\x\undefined $b$\fi \ifx\nosuch\undefined $c$\fi
\ifx\nosuch\neither $a$\fi \ifx\alpha\undefined $b$\fi \ifx\nosuch\relax $c$\fi
\let\x\relax \ifx\x\relax $a$\fi \ifdefined\x $b$\fi \let\x\undefined \ifdefined\x $c$\fi
\def\x{a}\let\x\relax \providecommand\x{b}$\x$
\let\x=a \ifx\x a$a$\fi \if\x a$b$\fi
\ifdefined\section $a$\fi \ifdefined\chapter $b$\fi \ifdefined\text $c$\fi \ifdefined\qed $d$\fi
\ifcsname section\endcsname $a$\fi \ifcsname no such\endcsname $b$\fi
\expandafter\ifx\csname unseen\endcsname\relax $a$\else $b$\fi
\newenvironment{own}{}{}\ifdefined\own $a$\fi \newlength\len \ifdefined\len $b$\fi
\ifnum1<2 $a$\fi \ifnum 10=9 $b$\fi \ifnum-3>-4 $c$\fi \ifnum1=2\else $d$\fi \ifnum1=1\fi $e$
\def\v{12}\ifnum\v>3 $a$\fi \ifnum1\v=112 $b$\fi \ifodd\v\relax $c$\fi \ifnum`a=97 $d$\fi
\ifnum\numexpr2+3*(4-1)\relax=11 $a$\fi $\the\numexpr7/2\relax+\number\numexpr9/4\relax$
\newif\ifon \ifnum0\ifon1\fi\iftrue1\fi>0 $a$\fi \ifnum\ifon1\else2\fi=2 $b$\else $c$\fi
\newcount\n \n=2 {\advance\n by 3 $\the\n$} $\the\n$ {\global\multiply\n 4 } \ifnum\n=8 $a$\fi
\newcounter{k}\setcounter{k}{2}{\stepcounter{k}}\ifnum\value{k}=3 $\arabic{k}$\fi
\addtocounter{k}{-1}$\the\value{k}$
\ifcase0 $a$\or $b$\fi \ifcase2 $c$\or $d$\or $e$\else $f$\fi \ifcase5 $g$\or $h$\else $i$\fi
\ifcase-1 $a$\or $b$\fi \ifcase1 \ifcase0 $c$\or $d$\fi\or $e$\or $f$\fi
\def\m{\ifmmode a\else$b$\fi}\m $\m\text{\m}\text{$\m$}$
\def\pick{\iftrue\expandafter\@firstoftwo\else\expandafter\@secondoftwo\fi}\pick{$a$}{$b$}
\@ifundefined{nothere}{$a$}{$b$} \@ifundefined{alpha}{$c$}{$d$}
\@ifpackageloaded{amsmath}{$a$}{$b$} \@ifpackageloaded{tikz}{$c$}{$d$}
\newtoggle{t}\iftoggle{t}{$a$}{$b$}\toggletrue{t}\iftoggle{t}{$c$}{$d$}\nottoggle{t}{$e$}{$f$}
\newtoggle{u}{\toggletrue{u}}\iftoggle{u}{$a$}{}{\global\settoggle{u}{true}}\iftoggle{u}{$b$}{}
\newtoggle{v}\toggletrue{v}\providetoggle{v}\iftoggle{v}{$a$}{$b$}
\newbool{p}\booltrue{p}\ifbool{p}{$a$}{$b$}\setbool{p}{false}\notbool{p}{$c$}{$d$}\ifp $e$\fi
\def\x{ab}\ifdef\x{$a$}{}\ifundef\x{$b$}{}\ifdefstring\x{ab}{$c$}{}\ifdefempty\x{$d$}{}
\csdef{x y}{a}\ifcsdef{x y}{$\csuse{x y}$}{}\ifcsundef{none}{$b$}{}\ifdefvoid\none{$c$}{}
\ifstrequal{a}{a}{$a$}{}\ifstrempty{ }{$b$}{}\ifblank{ }{$c$}{}\notblank{x}{$d$}{}
\ifnumcomp{1+2}{>}{2}{$a$}{}\ifnumequal{2}{3}{$b$}{}\ifnumless{2}{3}{$c$}{}\ifnumodd{3}{$d$}{}
\newbool{q}\ifboolexpr{not bool {q} and (test {\ifnumless{1}{2}} or bool{q})}{$a$}{$b$}
\ifboolexpr{test{\ifblank{}} or test{\ifblank{}} and test{\ifblank{x}}}{$a$}{$b$}
\newboolean{r}\setboolean{r}{true}\ifthenelse{\boolean{r}}{$a$}{$b$}
\def\x{ab}\ifthenelse{\equal{\x}{ab}}{$a$}{$b$}\ifthenelse{\NOT\isundefined{\x}}{$c$}{$d$}
\ifthenelse{1=1\or1=1\and1=0}{$a$}{$b$}\ifthenelse{1=1 \OR \(1=1 \AND 1=0\)}{$c$}{$d$}
\ifthenelse{\isodd{3}\and\not 2<1}{$a$}{$b$}
"""
GROUPS = r"""
\def\x{a}{\def\x{b}$\x$}$\x$ {\renewcommand\x{c}}$\x$
\def\x{a}\begingroup\def\x{b}\endgroup$\x$ \bgroup\def\x{c}\egroup$\x$
\def\x{a}\begin{center}\def\x{b}\end{center}$\x$
\def\x{a}{\global\def\x{b}}$\x${\gdef\x{c}}$\x${\def\y{d}\global\let\x\y}$\x$
\def\x{a}{\def\x{b}{\gdef\x{c}}$\x$\def\x{d}$\x$}$\x$
\def\x{a}{\long\global\def\x{b}}$\x${\global\expandafter\def\csname x\endcsname{c}}$\x$
{\def\fresh{a}}\providecommand\fresh{b}$\fresh$
\def\x{a}$\def\x{b}\x{\def\x{c}\x}\x$ $\x$ \[\gdef\x{d}\x\] $\x$
\def\x{a}$\left.\def\x{b}\x\right.\x$
\def\x{a}\begin{align*}\def\x{b}\x&\x\\\def\x{c}\x\\\x\end{align*}
\def\x{a}\begin{tabular}{cc}\def\x{b}$\x$&$\x$\end{tabular}
\def\x{a}\textbf{\def\x{b}}$\x$ \def\run#1{#1}\run{\def\x{c}}$\x$
\def\x{a}\newenvironment{e}{\def\x{b}}{$\x$}\begin{e}$\x$\end{e}$\x$
\def\x{a}\newenvironment{f}{\def\x{b}\[}{\x\]}\begin{f}\x\end{f}$\x$
\def\x{a}\edef\y{\x\x}\def\z{\x}\def\x{b}$\y\z$ \edef\x{\x c}$\x$
\def\x{a}\edef\y{\noexpand\x\unexpanded{\x}\x}\def\x{b}$\y$
\def\x{a}{\def\x{b}\xdef\y{\x}}$\y\x$
\protected\def\x{a}\edef\y{\x}\protected\def\x{b}$\y$
\newif\ifon \edef\y{\ifon a\else b\fi}\ontrue $\y$ \edef\z#1{#1\y}$\z c$
\def\x{a}{\def\x{b}\expandafter}\expandafter\def\expandafter\y\expandafter{\x}$\x\y$
\def\x{a}\appto\x{b}\preto\x{c}{\gappto\x{d}}$\x$
\def\n{ab}\expandafter\def\csname q\n\endcsname{c}$\qab\csname q\n\endcsname$
\let\d\def \d\x{a}\let\ea\expandafter \ea\d\csname y\endcsname{b}$\x\y$
"""


def test_conditionals_and_groups(tmp_path):
    cases = [f"{{{case}}}" for case in (CONDITIONALS + GROUPS).splitlines() if case]
    preamble = (
        r"\makeatletter\let\kept\@ifpackageloaded\AtBeginDocument{\let\@ifpackageloaded\kept}"
    )
    assert_agree(tmp_path, cases, packages="amsmath ifthen etoolbox", preamble=preamble)


def subfile(text):
    preamble = r"\documentclass[../main]{subfiles}\def\x{p}"
    return f"{preamble}\n\\begin{{document}}{text}\n\\end{{document}}\n$z$"


def test_inputs_and_imports(tmp_path):
    folders = {"": "r", "a/": "a", "a/b/": "b", "b/": "w", "c/": "c"}
    files = {f"{folder}eq.tex": f"${letter}$" for folder, letter in folders.items()} | {
        "top.tex": "$t$",
        "a/only.tex": "$o$",
        "a/plain.tex": r"\input{eq}\input{top}\input eq ",
        "a/sub.tex": r"\subimport{b/}{deep}\input{eq}\subinputfrom{b}{eq}",
        "a/b/deep.tex": r"\input{eq}\input{only}\subimport{../}{eq}",
        "a/other.tex": r"\import{b/}{eq}\inputfrom{c}{eq}\input{eq}",
        "a/file.tex": subfile(r"$\x$\def\x{q}\input{eq}\subfile{b/file}$\x$"),
        "a/b/file.tex": subfile(r"\input{eq}"),
        "c/part.tex": r"\input{eq}",
        "c/file.tex": subfile(r"\input{eq}"),
        "guard.tex": "\\ifdefined\\once\\endinput\\fi\n\\def\\once{}\n$g$",
        "late.tex": "\\ifx\\twice\\undefined\\else\n\\expandafter\\endinput\n\\fi\n"
        r"\def\twice{}$l$",
        "stop.tex": "$a$\\endinput $b$\n$c$",
        "last.tex": "$e$\\end{document}\n$f$",
        "own.sty": r"\newif\ifa\newif\ifb\DeclareOption{a}{\atrue}\DeclareOption{b}{\btrue}"
        r"\DeclareOption{one}{\def\y{1}}\DeclareOption{two}{\def\y{2}}\ExecuteOptions{one}"
        r"\ProcessOptions\relax\ifa\def\w{a}\else\def\w{n}\fi\AtBeginDocument{\def\h{h}}",
    }
    cases = [
        r"\input{a/plain}",
        r"\import{a/}{plain}\input{eq}",
        r"\subimport{a}{sub}",
        r"\import{a/}{other}",
        r"\def\x{m}\subfile{a/file}$\x$",
        r"\subincludefrom{c/}{part}\includefrom{a/}{only}\subfileinclude{c/file}\include{top}",
        r"\input{guard}\input{guard}\input{late}\input{late}\input{stop}",
        r"\def\dir{a}\input{\dir/eq}\input \dir/only.tex ",
        r"{\makeatletter\def\input@path{{a/}}\input{only}\input{eq}}",
        r"\IfFileExists{top.tex}{$y$}{$n$}\InputIfFileExists{top}{$y$}{}\InputIfFileExists{no}{}{$n$}",
        r"$\w\y\h$\ifb $b$\fi",
        r"\iffalse\end{document}\fi $a$ \input{last} $b$",
    ]
    preamble = (
        r"\PassOptionsToPackage{two}{own}\usepackage[a]{own}\def\w{k}\usepackage{own}\def\h{g}"
    )
    assert_agree(tmp_path, cases, files, packages="import subfiles", preamble=preamble)


class Writer:
    """Writes valid TeX at random. A macro uses only those before it, so none is recursive."""

    MACROS = (r"\ma", r"\mb", r"\mc", r"\md")
    PREAMBLE = r"\newif\ifp\newif\ifq\newtoggle{t}\newcount\n\newcounter{k}"
    RESET = (
        "".join(rf"\gdef{name}{{x}}" for name in MACROS)
        + r"\global\pfalse\global\qtrue\global\togglefalse{t}\global\n=0 \setcounter{k}{0}"
        + r"\global\let\maybe\undefined "
    )

    def __init__(self, seed, undecidable=()):
        self.random = random.Random(seed)
        self.undecidable = undecidable
        self.numbers = count(1)

    def pick(self, *choices):
        return self.random.choice(choices)

    def choice(self, part):
        digit, macro, other = self.pick(*"012"), self.pick(*self.MACROS), self.pick(*self.MACROS)
        test = self.pick(
            *(r"\iftrue ", r"\iffalse ", r"\ifp ", r"\ifq ", r"\ifdefined\maybe ", r"\ifodd\n "),
            *(rf"\ifx{macro}{other} ", rf"\if1{digit}", rf"\ifnum\value{{k}}>{digit} "),
            *self.undecidable,
        )
        form = self.random.randrange(6)
        if form == 0:
            return rf"\ifcase\n {part()}\or {part()}\else {part()}\fi "
        if form == 1:
            return self.pick(r"\iftoggle{t}", r"\ifbool{p}") + f"{{{part()}}}{{{part()}}}"
        otherwise = rf"\else {part()}" if form > 2 else ""
        return self.pick("", "", r"\unless") + f"{test}{part()}{otherwise}\\fi "

    def mathematics(self, macros, depth=0):
        if depth < 2 and self.random.random() < 0.25:
            return self.choice(lambda: self.mathematics(macros, depth + 1))
        return self.pick(*"xyz", *macros, *macros) + " "

    def assignment(self):
        at = self.random.randrange(len(self.MACROS))
        name, earlier = self.MACROS[at], self.MACROS[:at]
        body = self.mathematics(earlier)
        expanded = self.pick(*"xyz", *self.MACROS) + " " + self.pick("", *"uv")
        return self.pick("", "", r"\global") + self.pick(
            *(rf"\def{name}{{{body}}}", rf"\gdef{name}{{{body}}}"),
            *(rf"\edef{name}{{{expanded}}}", rf"\xdef{name}{{{expanded}}}"),
            rf"\let{name}{self.pick(name, *earlier)} ",
            *(r"\ptrue ", r"\pfalse ", r"\qtrue ", r"\qfalse ", r"\toggletrue{t}"),
            *(r"\def\maybe{}", r"\let\maybe\undefined ", r"\advance\n by 1 ", r"\stepcounter{k}"),
        )

    def formula(self):
        opener, closer = self.pick(("$", "$ "), (r"\(", r"\)"), (r"\[", r"\]"))
        inner = self.pick("", "", "", self.assignment())
        return f"{opener}{next(self.numbers)}={inner}{self.mathematics(self.MACROS)}+{closer}"

    def text(self, depth=0):
        return "".join(self.piece(depth) for _ in range(self.random.randint(1, 3)))

    def piece(self, depth):
        kind = self.random.randrange(4 if depth > 2 else 7)
        if kind < 4:
            return (self.formula() if kind < 2 else self.assignment()) + "\n"
        if kind < 6:
            return self.choice(lambda: self.text(depth + 1))
        opener, closer = self.pick(
            ("{", "}"), (r"\begingroup ", r"\endgroup "), (r"\begin{small}", r"\end{small}")
        )
        return opener + self.text(depth + 1) + closer

    def case(self):
        ending = f"${next(self.numbers)}={''.join(self.MACROS)}+$"
        return self.RESET + self.text() + self.text() + self.formula() + ending


def test_generated_documents(tmp_path):
    cases = [Writer(seed).case() for seed in range(150)]
    assert_agree(tmp_path, cases, packages="etoolbox", preamble=Writer.PREAMBLE)


def test_what_is_not_in_doubt_is_right_and_nothing_is_lost(tmp_path):
    writer = Writer(0, undecidable=(r"\ifdim\hsize>1pt ", r"\ifdim\hsize<1pt ") * 2)
    main = document("".join(writer.case() for _ in range(150)), "etoolbox", Writer.PREAMBLE)
    (glyphs,) = typeset(tmp_path, {"main.tex": main})
    expected = dict(re.findall(r"(\d+)=(\w*)\+", glyphs))
    found = {shown(each).partition("=")[0]: each for each in formulas(tmp_path / "main.tex")}
    certain = {number: shown(each) for number, each in found.items() if not each.problem}
    assert expected.keys() <= found.keys()
    assert certain == {number: f"{number}={expected.get(number)}+" for number in certain}
    assert len(found) / 3 < len(certain) < len(found)


PHYSICS = r"""
\qty(a(b)c) \qty[a] \qty{a} \qty|a| \quantity(a)[b] \pqty{a} \bqty{a} \Bqty{a} \vqty{a}
\abs{a} \abs*{a} \norm{a}_2 \norm*{a} \order{n} \comm{a}{b} \acomm{a}{b} \pb{a}{b}
\vb{a} \vb*{a} \va{a} \vu{a} a\vdot{b} a\cross{b} \grad \grad{f} \grad(f) \grad_xf \laplacian{f}
\div{f} \curl{f} \exp{a} \exp(a) \exp[a] \Pr{a} \Pr(a) \det{a} \tr{a} \Tr(a) \rank{a} \log(a)
\dd \dd{x} \dd[2]{x} \dd(x) \var{f} \dv{x} \dv{f}{x} \dv[n]{f}{x} \dv{x}(f(x)) \dv{f}{x}(y)
\pdv{x} \pdv{f}{x} \pdv[2]{f}{x} \pdv{f}{x}{y} \pdv{x}(f) \fdv{f}{g} \flatfrac{a}{b}
\bra{a} \ket{a} \ip{a}{b} \braket{a} \expval{a} \ev{a}{b} \expval*{a} \mel{a}{b}{c}
a\qq{so}b a\qc{b} a\qif{b} a\qfor*b \mqty(a&b) \mqty[a&b] \pmqty{a&b} \mqty{a&b}
"""
ENTRIES = r"""
\newglossaryentry{g}{name={\ensuremath{\gamma}}, description={a, b}, symbol=\ensuremath{\beta}}
\newglossaryentry{v}{description=x, name = {value}, text={\ensuremath{V^{\pi}}},
  plural={\ensuremath{W}}, user1={\ensuremath{u=1}}}
\glsxtrnewsymbol[description={x}]{p}{\ensuremath{P}}
\DeclareMathAlphabet{\mine}{OMS}{cmsy}{m}{n}
"""
USES = r"""\gls{g} \gls*{v}(s) \gls{v}[x] \glspl{v} \glssymbol{g} \glsentrytext{v}[x] \glsname{g}
\glsuseri{v} \gls[hyper=false]{p} \glsdisp{g}{y} \glsadd{g}z \mine{A}"""


def test_packages_show_what_bellcheck_expands_them_to(tmp_path):
    uses = (PHYSICS + USES).split()
    body = NEXT_CASE.join(f"${use}$" for use in uses)
    preamble = r"\usepackage[symbols]{glossaries-extra}" + ENTRIES
    expected = typeset(tmp_path / "a", {"main.tex": document(body, "physics", preamble)})
    body = "\n\n".join(f"${each.latex}$" for each in formulas(tmp_path / "a/main.tex"))
    found = typeset(tmp_path / "b", {"main.tex": document(body, "amsmath")})
    assert dict(zip(uses, found, strict=True)) == dict(zip(uses, expected, strict=True))


def test_the_standard_names_are_defined(tmp_path):
    packages = " ".join(file[:-4] for file in DEFINED_BY if file.endswith(".sty"))
    names = sorted(set().union(*DEFINED_BY.values()) - DEFINED_BY["article.cls"])
    names = [
        name for name in names if name not in DEFINED_BY["report.cls"] - DEFINED_BY["book.cls"]
    ]
    body = "".join(
        f"\\ifcsname {name[1:]}\\endcsname\\else\\wlog{{lacks {name[1:]}}}\\fi\n" for name in names
    )
    log = run_tex(tmp_path, {"main.tex": document(body, packages, kind="book")})
    assert re.findall(r"^lacks (\w+)", log, re.M) == []
