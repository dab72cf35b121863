"""A document's glossary as a list: each symbol's meaning, and the line that gave it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bellcheck.audit.auditor import reading
from bellcheck.documents import Document
from bellcheck.findings import Finding
from bellcheck.glossary import Definition, Entry, Glossary, Origin
from bellcheck.glossary.comments import Directive
from bellcheck.glossary.glossary import REWARDS, family
from bellcheck.latex.syntax import Name
from bellcheck.latex.trees import bare, spelled
from bellcheck.meaning.reading import told
from bellcheck.meaning.symbols import in_words

MODEL = "the model"
_DEFAULT = "the field's default, or its use"


@dataclass(frozen=True)
class Meaning:
    """`symbol` is LaTeX, or "the model". `source` is the authority that says so, at `where`."""

    symbol: str
    meaning: str
    where: str
    source: str
    scope: str


def meanings(document: Document, settings: Sequence[Directive] = ()) -> list[Meaning]:
    """All that the text says, in the order in which it says it; then what it leaves to default."""
    found: dict[Meaning, None] = {}
    unsaid: dict[str, Meaning] = {}
    for read in reading(document, settings):
        found |= dict.fromkeys(_held(read.glossary))
        for finding in read.findings:
            for symbol, meaning in finding.symbols.items():
                where = f"line {finding.place.line}" if finding.place else ""
                unsaid.setdefault(symbol, Meaning(symbol, meaning, where, _DEFAULT, "that formula"))
    said = {each.symbol for each in found}
    return [*found, *(each for symbol, each in unsaid.items() if symbol not in said)]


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
        source = "as this step reads it" if found else _DEFAULT
        found.append(Meaning(symbol, step.symbols[symbol], "", source, "that formula"))
    return found


def _held(glossary: Glossary) -> Iterator[Meaning]:
    def row(symbol: str, meaning: str, origin: Origin) -> Meaning:
        return Meaning(symbol, meaning, origin.where, origin.authority, origin.extent)

    for entries in glossary.entries.values():
        yield from (row(spelled(each.name), _said(each), each.origin) for each in entries)
    for definitions in glossary.definitions.values():
        yield from (
            row(spelled(each.head.name), _defined(each), each.origin) for each in definitions
        )
    for subject, ranges in glossary.ranges.items():
        symbol, what = (MODEL, "rewards lie") if subject == REWARDS else (subject, "a number")
        yield from (row(symbol, what + in_words(each.interval), each.origin) for each in ranges)
    for question, answers in glossary.answers.items():
        yield from (row(MODEL, told(question, each.answer), each.origin) for each in answers)
    for each in glossary.relations:
        if each.stated:
            yield row(MODEL, f"supposes ${each.text}$", each.origin)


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
