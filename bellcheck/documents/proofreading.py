"""Whether an edit of the source changes its formula in that one place, and nothing else.

A fix is checked on a formula with its macros expanded, and written to the text that calls them.
An argument may be used twice, or stand without braces, so only reading again can tell.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from bellcheck.documents.literals import Docstring
from bellcheck.documents.model import Document, DocumentError, Formula, Source
from bellcheck.documents.pages import span_of
from bellcheck.documents.tokens import lex
from bellcheck.findings import Edit

Edits: TypeAlias = tuple[Edit, ...]
Reread: TypeAlias = Callable[[Sequence[Edit]], Document]


@dataclass(frozen=True)
class _Proposal:
    """`wordings` are ways to write the edits that were `asked` for. `expected` is by formula."""

    asked: Edits
    wordings: tuple[Edits, ...]
    expected: dict[int, str]


def exact_edits(document: Document, fixes: Iterable[Edits], reread: Reread) -> dict[Edits, Edits]:
    """Each fix's edits, in braces if they need them; or none, if they do more or less than meant.

    `reread` reads the document with some edits made. Fixes of different formulas share a reading.
    """
    formulas = _formulas(document)
    exact: dict[Edits, Edits] = dict.fromkeys(fixes, ())
    waiting = [p for edits in exact if (p := _proposal(edits, formulas))]
    while waiting:
        batch: list[_Proposal] = []
        later: list[_Proposal] = []
        taken: set[int] = set()
        for proposal in waiting:
            (batch if taken.isdisjoint(proposal.expected) else later).append(proposal)
            taken.update(proposal.expected)
        for proposal, holds in zip(batch, _outcomes(batch, formulas, reread), strict=True):
            if holds:
                exact[proposal.asked] = proposal.wordings[0]
            elif proposal.wordings[1:]:
                later.append(replace(proposal, wordings=proposal.wordings[1:]))
        waiting = later
    return exact


def _formulas(document: Document) -> list[Formula]:
    return [item for item in document.items if isinstance(item, Formula)]


def _outcomes(batch: list[_Proposal], before: list[Formula], reread: Reread) -> list[bool]:
    try:
        after = _formulas(reread([edit for proposal in batch for edit in proposal.wordings[0]]))
    except DocumentError:
        after = []
    edited = {number for proposal in batch for number in proposal.expected}
    if len(after) == len(before) and all(
        number in edited or old.latex == new.latex
        for number, (old, new) in enumerate(zip(before, after, strict=True))
    ):
        return [
            all(_tokens(after[n].latex) == _tokens(latex) for n, latex in p.expected.items())
            for p in batch
        ]
    if len(batch) == 1:
        return [False]
    halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
    return [holds for half in halves for holds in _outcomes(half, before, reread)]


def _tokens(latex: str) -> list[str]:
    return [token for token in lex(latex) if not token.isspace()]


def _proposal(edits: Edits, formulas: list[Formula]) -> _Proposal | None:
    place, expected = edits[0].place, {}
    for number, formula in enumerate(formulas):
        if (formula.source.file, formula.source.cell) == (place.file, place.cell):
            offsets = [span_of(formula.source, edit.place)[0] for edit in edits]
            if formula.start <= offsets[0] < formula.end:
                if (latex := _edited_once(formula, edits, offsets)) is not None:
                    expected[number] = latex
    # A file may be input twice, but an argument that feeds two formulas was checked in one.
    if len(set(expected.values())) != 1:
        return None
    braced = tuple(replace(e, new=f"{{{e.new.strip()}}}") if e.old else e for e in edits)
    source = formulas[min(expected)].source
    wordings = dict.fromkeys([*_as_written(edits, source), *_as_written(braced, source)])
    return _Proposal(edits, tuple(wordings), expected) if wordings else None


def _as_written(edits: Edits, source: Source) -> list[Edits]:
    """In a docstring, each way to write the edits within its quotes."""
    if not isinstance(source, Docstring):
        return [edits]
    written = []
    for edit in edits:
        start, end = span_of(source.module, edit.place)
        if not (spellings := source.spellings(start, end, edit.new)):
            return []
        written.append([Edit(edit.place, source.module.text[start:end], new) for new in spellings])
    return list(zip(*written, strict=True))


def _edited_once(formula: Formula, edits: Edits, offsets: list[int]) -> str | None:
    """The expanded formula, with each edit made where its text first shows."""
    changes = []
    for edit, offset in zip(edits, offsets, strict=True):
        if offset in formula.starts:
            start = formula.starts.index(offset)
        elif offset in formula.ends:
            start = max(at for at, end in enumerate(formula.ends) if end == offset) + 1
        else:
            return None
        end = start
        for character in "".join(edit.old.split()):
            rest = formula.latex[end:].lstrip()
            if not rest.startswith(character):
                return None
            end = len(formula.latex) - len(rest) + 1
        changes.append((start, end, edit.new))
    latex = formula.latex
    for start, end, new in sorted(changes, reverse=True):
        latex = latex[:start] + new + latex[end:]
    return latex
