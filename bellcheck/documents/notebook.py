"""The cells of a Jupyter notebook, and where their text stands in its JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from bellcheck.documents import limits
from bellcheck.documents.markup import holds_mathematics
from bellcheck.documents.model import DocumentError, Source

_SURROGATE = re.compile("[\ud800-\udfff]")
_SEPARATORS = re.compile(r"[\s,:\ufeff]*")
_CHARACTER = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.|.", re.DOTALL)
_DECODER = json.JSONDecoder()


def cells(text: str, file: str) -> list[tuple[str, Source]]:
    """Each cell's type, or for a raw cell with mathematics its format, and its source."""
    try:
        notebook = json.loads(text)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise _broken(file, f"its JSON is invalid at {where} ({error.msg})") from error
    except (RecursionError, ValueError) as error:
        raise _broken(file, "its JSON is nested too deeply or holds a huge number") from error
    match notebook:
        case {"cells": list(found)}:
            sources = [_cell(cell, file, number) for number, cell in enumerate(found, 1)]
        case {"worksheets": _}:
            raise _broken(file, "it is in format 3; save it again with a current Jupyter")
        case _:
            raise _broken(file, "it has no list of cells")
    if sum(len(source.text) for _, source in sources) > limits.FILE_BYTES:
        raise DocumentError(
            f"{file}: its cells are larger than the limit of {limits.FILE_BYTES // 2**20} MiB",
            past_limit=True,
        )
    return sources


def _cell(cell: object, file: str, number: int) -> tuple[str, Source]:
    match cell:
        case {"cell_type": str(kind), "source": str() | list() as lines} if all(
            isinstance(line, str) for line in lines
        ):
            source = Source(file, _SURROGATE.sub("\ufffd", "".join(lines)), number)
            return _raw_format(source) if kind == "raw" else kind, source
    raise _broken(file, f"cell {number} lacks a type or a source of text")


def _raw_format(cell: Source) -> str:
    """Exporters typeset raw cells: Quarto's front matter, nbsphinx's rst, nbconvert's LaTeX."""
    if re.search(r"\.\. math::|:math:`", cell.text):
        return "rst"
    front = cell.cell == 1 and cell.text.startswith("---")
    return "markdown" if front or holds_mathematics(cell.text) else "raw"


def _broken(file: str, cause: str) -> DocumentError:
    return DocumentError(f"{file}: not a readable notebook: {cause}")


def source_offsets(text: str) -> list[int]:
    """Where each cell's source starts, in the text of a notebook that `cells` accepts."""
    listed = dict(_members(text, _skip(text, 0)))["cells"]
    return [dict(_members(text, cell))["source"] for _, cell in _members(text, listed)]


def character_spans(text: str, source: int) -> list[tuple[int, int]]:
    """Where each character of the source at that offset stands in the JSON, however escaped."""
    strings = [source] if text[source] == '"' else [start for _, start in _members(text, source)]
    return [
        character.span()
        for start in strings
        for character in _CHARACTER.finditer(
            text, start + 1, _DECODER.raw_decode(text, start)[1] - 1
        )
    ]


def _skip(text: str, position: int) -> int:
    separators = _SEPARATORS.match(text, position)
    return separators.end() if separators else position


def _members(text: str, start: int) -> Iterator[tuple[str, int]]:
    """The key and offset of each value in the object or array at `start`."""
    position = _skip(text, start + 1)
    while text[position] not in "]}":
        key = ""
        if text[start] == "{":
            key, position = _DECODER.raw_decode(text, position)
            position = _skip(text, position)
        yield key, position
        position = _skip(text, _DECODER.raw_decode(text, position)[1])
