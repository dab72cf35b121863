"""The glossary in words, as it grows while a document is read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from bellcheck.audit.statement import described
from bellcheck.documents import Document, Formula
from bellcheck.findings import Finding, Meaning
from bellcheck.glossary import Definition, Entry, Glossary, Origin
from bellcheck.glossary.glossary import REWARDS, family
from bellcheck.latex.syntax import Name
from bellcheck.latex.trees import bare, spelled
from bellcheck.meaning.reading import told
from bellcheck.meaning.symbols import in_words

if TYPE_CHECKING:
    from bellcheck.audit.auditor import Read

Held = TypeVar("Held")


def with_glossary(document: Document, reads: Iterable[Read]) -> Iterator[Read]:
    """Each formula's first finding gets the meanings that are new since the finding before."""
    waiting: list[Meaning] = []
    for read, new in new_meanings(document, reads):
        waiting += new
        if waiting and read.findings:
            first = replace(read.findings[0], glossary=tuple(waiting))
            read, waiting = replace(read, findings=[first, *read.findings[1:]]), []
        yield read


def new_meanings(document: Document, reads: Iterable[Read]) -> Iterator[tuple[Read, list[Meaning]]]:
    """With each formula, what the text has newly said, and what it newly leaves to default."""
    seen: dict[int, object] = {}
    known: set[tuple[Meaning, Origin]] = set()  # Another process gives copies of what was seen.
    said: dict[Meaning, None] = {}
    symbols: set[str] = set()
    file = document.file
    for read in reads:
        held = [each for each in _held(read.glossary, seen) if each not in known]
        known.update(held)
        said |= dict.fromkeys(row for row, _ in held)
        if read.item < 0:  # Only the sentence's formulas say which file it is in.
            yield read, []
            continue
        if read.item < len(document.items) and isinstance(at := document.items[read.item], Formula):
            file = at.source.file
        new, said = list(said), {}
        symbols |= {each.symbol for each in new}
        for each in (each for finding in read.findings for each in _as_read(finding)):
            if each.symbol not in symbols:
                symbols.add(each.symbol)
                new.append(each)
        yield read, [replace(each, file=file) for each in new]


def meanings_of(name: Name, glossary: Glossary, step: Finding | None) -> list[Meaning]:
    """What holds of one symbol where the glossary stands, and how a step there read it."""
    symbol, entry = spelled(name), glossary.entry(name) or glossary.entry(bare(name))
    defining = [d for d in glossary.defining(name) if family(d.head.name) == family(name)]
    said = [(_said(entry), entry.origin)] if entry else []
    said += [(_defined(each), each.origin) for each in defining[:1]]
    said += [
        ("a number" + in_words(each.interval), each.origin)
        for each in glossary.ranges.get(symbol, ())
        if each.origin.holds_at(glossary.position) and each.interval == glossary.range_of(symbol)
    ][-1:]
    found = [Meaning(symbol, what, at.where, at.authority, at.extent) for what, at in said]
    if step and symbol in step.symbols:
        source = "as this step reads it" if found else Meaning.DEFAULT
        found.append(Meaning(symbol, step.symbols[symbol], "", source, "that formula"))
    return found


def _as_read(finding: Finding) -> Iterator[Meaning]:
    where = described(finding.place) if finding.place else ""
    for symbol, meaning in finding.symbols.items():
        yield Meaning(symbol, meaning, where, Meaning.DEFAULT, "that formula")


def _held(glossary: Glossary, seen: dict[int, object]) -> Iterator[tuple[Meaning, Origin]]:
    """What is not in `seen` yet. That keeps its objects, so that no identity is used again."""

    def new(held: Iterable[Held]) -> list[Held]:
        found = [each for each in held if id(each) not in seen]
        seen.update((id(each), each) for each in found)
        return found

    def row(symbol: str, meaning: str, origin: Origin) -> tuple[Meaning, Origin]:
        return Meaning(symbol, meaning, origin.where, origin.authority, origin.extent), origin

    for entries in new(glossary.entries.values()):
        yield from (row(spelled(each.name), _said(each), each.origin) for each in new(entries))
    for definitions in new(glossary.definitions.values()):
        for definition in new(definitions):
            yield row(spelled(definition.head.name), _defined(definition), definition.origin)
    for subject, ranges in glossary.ranges.items():
        symbol, what = (
            (Meaning.MODEL, "rewards lie") if subject == REWARDS else (subject, "a number")
        )
        yield from (row(symbol, what + in_words(one.interval), one.origin) for one in new(ranges))
    for question, answers in glossary.answers.items():
        yield from (row(Meaning.MODEL, told(question, a.answer), a.origin) for a in new(answers))
    for each in new(glossary.relations):
        if each.stated:
            yield row(Meaning.MODEL, f"supposes ${each.text}$", each.origin)


def _said(entry: Entry) -> str:
    words = [*sorted(entry.properties), *(f"not {each}" for each in sorted(entry.denied))]
    meaning = " ".join([", ".join(words), entry.concept or ""]).strip() or "as the field uses it"
    if entry.complement is not None:
        meaning += f" for ${spelled(entry.complement)}$"
    return meaning + (f" (partly read: {entry.unread})" if entry.unread else "")


def _defined(definition: Definition) -> str:
    if definition.body is None:
        return "defined by a formula that was not understood"
    return "defined by a formula" + ", which is in doubt" * definition.unverified
