"""Finds the macros of a web page: in its site's settings, and in the files that those name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from bellcheck.documents import limits
from bellcheck.documents.files import load
from bellcheck.documents.macros import Table
from bellcheck.documents.model import DocumentError
from bellcheck.documents.pages import with_plain_line_ends
from bellcheck.documents.preamble import unnamed_macros
from bellcheck.documents.project import Project, entries
from bellcheck.documents.roots import read_package
from bellcheck.documents.web_macros import configure, front_matter, named_files

_INCLUDED = re.compile(
    r"(?:\{\{< *include|\{include\}|\.\. include::|in[-_]header:(?:\s*-)?|\\input|\bchild ?=)"
    r"""[ {"']{1,9}([^\s"'{}>]{1,200})"""
)
_SETTINGS = (
    "conf.py",
    "_config.yml",
    "myst.yml",
    "mkdocs.yml",
    "_quarto.yml",
    "_quarto.yaml",
    "_metadata.yml",
    "_output.yml",
    "_macros.qmd",
    "index.Rmd",
    "javascripts/mathjax.js",
)
_SPHINX_BESIDE_CODE = ("docs/conf.py", "docs/source/conf.py", "doc/conf.py", "doc/source/conf.py")
_TEMPLATE_FOLDERS = ("_includes", "layouts/partials", "layouts/_partials")  # Jekyll's and Hugo's.
_TEMPLATE = re.compile(r".*(?:math|katex|latex).*\.html", re.IGNORECASE)
_OBSIDIAN_SETTINGS = ".obsidian/plugins/obsidian-latex/data.json"


def site_macros(file: Path, text: str, project: Project) -> Table:
    """Of two definitions, the one nearer to the page holds."""
    table = unnamed_macros(file, project) if file.suffix.lower() in (".rmd", ".qmd") else {}
    folders = [f for f in project.folders_above(file) if f.is_relative_to(project.home)]
    paths = [path for folder in reversed(folders) for path in _settings(folder, file, project)]
    paths += _named(front_matter(with_plain_line_ends(text))[0], folders, project, {file})
    for named in islice(_INCLUDED.finditer(text), limits.INPUT_DEPTH):
        name = named[1].lstrip("/")  # A site's paths start at its top.
        paths.append(project.locate([name, name + ".tex"], folders))
    for path in reversed(dict.fromkeys(reversed(paths))):
        if path and path != file and path.suffix in (".tex", ".sty"):
            table |= read_package(path, project)
        elif path and path != file:
            configure(table, _text(path))
    return table


def _settings(folder: Path, page: Path, project: Project) -> Iterator[Path | None]:
    for name in _SETTINGS:
        path = project.locate([name], [folder])
        yield path
        if path and path.suffix in (".yml", ".yaml"):
            yield from _named(_text(path), [folder, folder / "docs"], project, {path})
    for name in _TEMPLATE_FOLDERS:
        templates = (path for path in entries(folder / name) if _TEMPLATE.fullmatch(path.name))
        yield from (project.locate([path.name], [path.parent]) for path in templates)
    if page.suffix.lower() == ".py":
        yield project.locate(_SPHINX_BESIDE_CODE, [folder])
    if page.suffix.lower() == ".md":  # Obsidian's Extended MathJax loads it for the whole vault.
        plugin = project.locate([_OBSIDIAN_SETTINGS], [folder])
        moved = plugin and re.search(r'"preamblePath"\s*:\s*"/?([^"]+)"', _text(plugin))
        yield project.locate([moved[1] if moved else "preamble.sty"], [folder])


def _named(settings: str, folders: list[Path], project: Project, seen: set[Path]) -> Iterator[Path]:
    """The files that YAML settings name, and those that these name in turn."""
    for name in _names(settings):
        path = project.locate([name.lstrip("/")], folders)
        if path and path not in seen and len(seen) <= limits.ROOT_CANDIDATES:
            seen.add(path)
            yield path
            if path.suffix in (".yml", ".yaml") and len(seen) <= limits.INPUT_DEPTH:
                yield from _named(_text(path), [path.parent, *folders], project, seen)


@lru_cache(maxsize=8)
def _names(settings: str) -> tuple[str, ...]:
    """A book's settings list its pages, so parsing them for each page would take quadratic time."""
    return tuple(named_files(settings))


def _text(path: Path) -> str:
    with suppress(DocumentError):
        return with_plain_line_ends(load(path))
    return ""
