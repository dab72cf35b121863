"""Sets a LaTeX or Markdown document with TeX, in one of several fonts and layouts.

A fragment has no preamble, and a web page's macros are not TeX's, so each formula is written out
with its macros expanded. The prose, lists, tables and footnotes around them stay the author's.
"""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from bellcheck.documents import Document, Formula


class Style(NamedTuple):
    engine: str
    options: str
    packages: str


UNICODE = (
    r"\usepackage{unicode-math}\setmainfont{%s}[Extension=.otf,UprightFont=*-regular,"
    r"BoldFont=*-bold,ItalicFont=*-italic,BoldItalicFont=*-bolditalic]"
    r"\setmathfont{%s-math.otf}\let\bm\symbfit"
)
STYLES = {
    "computer-modern": Style("pdflatex", "10pt", r"\usepackage{amssymb,bm}"),
    "times": Style("pdflatex", "11pt", r"\usepackage{amssymb,mathptmx,bm}"),
    "xetex": Style("xelatex", "10pt", UNICODE % ("lmroman10", "latinmodern")),
    "two-columns": Style("pdflatex", "10pt,twocolumn", r"\usepackage{amssymb,times,bm}"),
    "palatino": Style("pdflatex", "11pt", r"\usepackage{amssymb,mathpazo,bm}"),
    "luatex": Style("lualatex", "11pt", UNICODE % ("texgyrepagella", "texgyrepagella")),
    "latin-modern": Style(
        "pdflatex", "12pt", r"\usepackage[T1]{fontenc}\usepackage{amssymb,lmodern,bm,parskip}"
    ),
}
PREAMBLE = r"""\documentclass[%s]{report}
\usepackage[margin=2cm]{geometry}\usepackage[draft]{graphicx}
\usepackage{mathtools,amsthm,xcolor,booktabs,longtable,array,calc,enumitem,nicefrac}
\usepackage{float,algorithm,algpseudocode,verbatim,listings,url}
%s
\allowdisplaybreaks\providecommand\tightlist{}\providecommand\href[2]{#2}
\providecommand\hypertarget[2]{#2}\providecommand\hyperlink[2]{#2}
\providecommand\texorpdfstring[2]{#1}
\providecommand\mathds{\mathbb}\providecommand\mathbbm{\mathbb}\providecommand\mathscr{\mathcal}
\providecommand\lt{<}\providecommand\gt{>}\providecommand\R{\mathbb{R}}\providecommand\E{\mathbb{E}}
\providecommand\argmax{\operatorname*{argmax}}\providecommand\argmin{\operatorname*{argmin}}
\renewcommand\includegraphics[2][]{}\providecommand\citep{\cite}\providecommand\citet{\cite}
\newtheorem{theorem}{Theorem}\newtheorem{lemma}{Lemma}\newtheorem{proposition}{Proposition}
\newtheorem{corollary}{Corollary}\theoremstyle{definition}\newtheorem{definition}{Definition}
\newtheorem{example}{Example}\newtheorem{assumption}{Assumption}\newtheorem{remark}{Remark}
\begin{document}
"""
DISPLAYS = r"\\begin\{(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath)\*?\}"
NOT_SET = r"\\(?:input|include|subfile|usepackage|bibliography\w*)\b(?:\[[^\]]*\])?\{[^}]*\}"
PANDOC = (
    "markdown+lists_without_preceding_blankline"
    "-tex_math_dollars-raw_tex-yaml_metadata_block-citations"
)


def run_tex(engine: str, file: Path) -> list[int]:
    """Typeset the file beside itself. Give the lines on which TeX met an error."""
    command = [engine, "-interaction=batchmode", "-file-line-error", "-no-shell-escape", file.name]
    subprocess.run(command, cwd=file.parent, capture_output=True, timeout=300, check=False)
    log = file.with_suffix(".log").read_text(errors="replace")
    return [int(line) for line in re.findall(rf"{re.escape(file.name)}:(\d+):", log)]


def typeset(document: Document, style: Style, file: Path) -> list[int]:
    """Write `file` and its PDF. Give the starts of the formulas that TeX rejects, and left out."""
    formulas = [item for item in document.items if isinstance(item, Formula)]
    body = _body(document, formulas)
    rejected = {number for number, formula in enumerate(formulas) if formula.problem}
    for _ in range(4):
        lines, numbers = (PREAMBLE % style[1:]).splitlines(), {}
        for at, part in enumerate(re.split(r"\n?FORMULA(\d+)X\n?", body)):
            if at % 2 == 0:
                lines += (part + "%").split("\n")
            elif int(part) not in rejected:
                lines.append(_written(formulas[int(part)]))
                numbers[len(lines)] = int(part)
        file.write_text("\n".join([*lines, r"\end{document}"]), errors="replace")
        failed = {numbers[line] for line in run_tex(style.engine, file) if line in numbers}
        if not failed:
            break
        rejected |= failed
    return [formulas[number].start for number in sorted(rejected)]


def _body(document: Document, formulas: list[Formula]) -> str:
    text = formulas[0].source.text
    for number, formula in reversed(list(enumerate(formulas))):
        text = f"{text[: formula.start]}FORMULA{number}X{text[formula.end :]}"
    if document.format == "latex":
        text = text.split(r"\begin{document}")[-1].split(r"\end{document}")[0]
        text = re.sub(NOT_SET, "", text)
    else:
        text = re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.DOTALL)
        text = re.sub(r"(?m)^```\{.*", "```", text)  # Pandoc does not know knitr's fences.
        command = ["pandoc", "-f", PANDOC, "-t", "latex", "--no-highlight", "--wrap=none"]
        text = subprocess.check_output(command, input=text, text=True, errors="replace")
    # Each formula gets a line, so that TeX's errors can be told apart. Spaces must survive that.
    text = re.sub(r"(FORMULA\d+X)[ \t]*\n(?![ \t]*\n)|(FORMULA\d+X)[ \t]+", r"\1\2\\space ", text)
    text = re.sub(r"(FORMULA\d+X)\n", r"\1\n\n", text)
    return re.sub(r"\n(?=FORMULA)", "\n\\\\relax ", text)


def _written(formula: Formula) -> str:
    latex = " ".join(formula.latex.split())
    if not formula.display:
        return f"${latex}$%"
    if re.match(DISPLAYS, latex):
        return latex + r"\ignorespaces"
    # MathJax breaks rows where TeX does not.
    outside = re.sub(r"\\begin\{(\w+)\}.*\\end\{\1\}|\\substack\{.*\}", "", latex)
    if "\\\\" in outside:
        name = "align*" if "&" in outside else "gather*"
        return rf"\begin{{{name}}}{latex}\end{{{name}}}"
    return rf"\[{latex}\]"
