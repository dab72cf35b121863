"""The choices that shape a report. The command line imports this before anything heavy."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePath


class Format(StrEnum):
    """Each is the name of a module here, with a function `render(report, view)`."""

    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    HTML = "html"
    SARIF = "sarif"
    GITHUB = "github"


_SUFFIXES = {
    ".json": Format.JSON,
    ".md": Format.MARKDOWN,
    ".html": Format.HTML,
    ".sarif": Format.SARIF,
}


def format_for(file: str | PurePath | None) -> Format:
    """The format that a file's name asks for."""
    return _SUFFIXES.get(PurePath(file or "").suffix.lower(), Format.TEXT)


@dataclass(frozen=True)
class View:
    """How much to show. JSON and HTML hold everything, whatever is chosen here."""

    everything: bool = False
    explain: bool = False
    proofs: bool = False
    colour: bool = False
