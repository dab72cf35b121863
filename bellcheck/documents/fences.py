"""What a Markdown fence holds, by the words after its marks."""

from __future__ import annotations

import re
from functools import cache

from bellcheck.documents.blocks import kind_of_name, kind_of_title
from bellcheck.documents.model import BlockKind

_PROSE = frozenset(
    """admonition attention caution danger error hint important note seealso tip warning margin
    aside sidebar dropdown toggle card card-carousel grid grid-item grid-item-card tab-set tab-item
    tab tabs tabbed panels topic epigraph pull-quote highlights blockquote compound div container
    figure table list-table csv-table only glossary hlist rubric centered todo versionadded
    versionchanged deprecated exercise-start solution-start =latex =tex =html =markdown block block2
    asis""".split()  # noqa: SIM905
)
# Pygments knows the programming languages.
_CODE = frozenset(
    """code code-block code-cell code-cell-ipython3 sourcecode literalinclude ipython ipython3
    jupyter-execute ojs rcpp mermaid graphviz tikz plantuml dataview dataviewjs plain plaintext txt
    """.split()  # noqa: SIM905
)


def fence_name(info: str) -> str:
    """The language or directive in `python`, `{r plot}`, `{.python}` or `{prf:lemma} Title`."""
    word = re.search(r"[=\w][\w:+-]*", info)
    return word[0].lower() if word else ""


def is_prose(info: str) -> bool:
    """Whether this is a directive of MyST or bookdown, or an Obsidian admonition."""
    name = fence_name(info)
    if info.startswith("{") and (name in _PROSE or kind_of_name(name)):
        return True
    return name.startswith(("prf:", "ad-"))


def is_code(info: str) -> bool:
    name = fence_name(info)
    return not name or name in _CODE or name.partition(":")[0] in _languages()


@cache
def _languages() -> frozenset[str]:
    from pygments.lexers import get_all_lexers

    return frozenset(name for lexer in get_all_lexers(plugins=False) for name in lexer[1])


def block_of(info: str) -> tuple[BlockKind, str]:
    """The kind and title in `{.theorem name="T"}`, `{#thm-a}`, `{prf:lemma} T` or `tip T`."""
    named = re.search(r"""(?:name|title)=["']([^"']*)|^\w+\[(.*)\]""", info)
    rest = info.partition("}" if info.startswith("{") else " ")[2].strip(" :")
    title = (named[1] or named[2] or "") if named else rest
    classes = re.findall(r"[.#]([a-zA-Z]+)", info.partition("=")[0])
    kinds = (kind_of_name(word) for word in (fence_name(info).removeprefix("ad-"), *classes))
    return next(filter(None, kinds), kind_of_title(title) or "other"), title
