"""A document -> its sentences, in which a formula is one word, and where each sentence stands."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from bellcheck.documents import Block, Document, Formula, Heading, Prose
from bellcheck.documents.tables import Tabular, tables
from bellcheck.latex.syntax import Name, Numeral, Parsed
from bellcheck.notation import Concept, letters
from bellcheck.prose.vocabulary import PIECE, Class, Word, vocabulary

_MARKS = {
    **dict.fromkeys(",;，；、()（）—–", Class.COMMA),
    **dict.fromkeys(":：", Class.COLON),
    **dict.fromkeys(".!。！", Class.STOP),
}
_QUESTION_MARKS = "?？"
_BEFORE_NOUNS = (Class.DEFINITE, Class.INDEFINITE, Class.ADJECTIVE, Class.NOUN, Class.NEUTRAL)
_POSSESSIVE = re.compile(r"(?<=\w)'s\b")
_RATE = re.compile(r"# (?:w ){0,2}(0\.\d+)")
_RATE_WORDS = {Concept.DISCOUNT: ("γ", "gamma"), Concept.STEP_SIZE: ("α", "alpha")}
_BREAK = "\n\n"
# Blocks whose suppositions end with them. A proof goes on with its theorem's.
_ENCLOSING = frozenset({"theorem", "example", "exercise", "algorithm"})


@dataclass(frozen=True)
class Position:
    """Counters that only grow. `sections` are the open headings, from the outermost in."""

    sentence: int = 0
    paragraph: int = 0
    passage: int = 0
    sections: tuple[int, ...] = (0,)
    blocks: tuple[str, ...] = ()
    title: str = ""  # Of the latest theorem.


@dataclass(frozen=True)
class Sentence:
    words: tuple[Word, ...]
    position: Position
    where: str = ""  # The heading that it is, if it is one.
    tables: tuple[Tabular, ...] = ()  # Those that are read before it.


class _Piece(NamedTuple):
    text: str
    capital: bool = False
    formula: int = -1
    display: bool = False


def sentences(document: Document, parsed: Mapping[int, Parsed]) -> list[Sentence]:
    found: list[Sentence] = []
    position, levels = Position(), [0]
    pieces: list[_Piece] = []
    waiting = sorted(tables(document.items), key=lambda table: table.item)
    begun: list[Tabular] = []

    def flush(heading: str = "") -> None:
        nonlocal position
        for words, new_paragraph in _sentences_of(tuple(pieces)):
            paragraph = position.paragraph + new_paragraph
            position = replace(position, sentence=position.sentence + 1, paragraph=paragraph)
            latest = max(word.formula for word in words)
            before = tuple(table for table in begun if table.item < latest)
            del begun[: len(before)]
            found.append(Sentence(words, position, heading, before))
        if begun and found:
            found[-1] = replace(found[-1], tables=(*found[-1].tables, *begun))
            begun.clear()
        pieces.clear()

    for number, item in enumerate(document.items):
        match item:
            case Prose(text):
                pieces += _pieces(text)
            case Formula():
                pieces += _formula(number, item, parsed.get(number))
            case Heading(text, level):
                flush()
                kept = sum(open_level < level for open_level in levels)
                levels = [*levels[:kept], level]
                sections = (*position.sections[:kept], position.passage + 1)
                position = replace(position, sections=sections, passage=position.passage + 1)
                pieces += _pieces(text)
                flush(f'the heading "{" ".join(text.split())[:40]}"')
            case Block(kind, opens, title) if kind != "other":
                flush()
                blocks = (*position.blocks, kind) if opens else position.blocks[:-1]
                ends = kind in _ENCLOSING if opens else kind in {*_ENCLOSING, "proof"} - {"theorem"}
                position = replace(
                    position,
                    blocks=blocks,
                    passage=position.passage + ends,
                    title=title if opens and kind == "theorem" else position.title,
                )
        while waiting and waiting[0].item == number:
            begun.append(waiting.pop(0))
    flush()
    return found


def supposes(remark: str) -> bool:
    """Whether words beside a formula, such as "by assumption", put it under a condition."""
    kinds = {word.kind for words, _ in _split(_pieces(remark)) for word in words}
    return bool(kinds & {Class.SUPPOSE, Class.IF, Class.DENY})


def stated_rate(sentence: Sentence, parsed: Mapping[int, Parsed], rate: Concept) -> str | None:
    """The 0.9 of "the discount factor is 0.9", or of a "gamma = 0.9" that is no formula."""

    def names_it(word: Word) -> bool:
        return word.concept is rate or word.text in _RATE_WORDS[rate]

    def text(word: Word) -> str:
        if names_it(word):
            return "# "
        chains = parsed[word.formula].chains if word.formula in parsed else ()
        match [member for chain in chains for member in chain.members]:
            case [Numeral(number)]:
                return f"{number} "
        return word.text if word.text.isdigit() or word.text == "." else "w "

    if not any(map(names_it, sentence.words)):
        return None
    found = set(_RATE.findall("".join(map(text, sentence.words))))
    return found.pop() if len(found) == 1 else None


def column_concept(heading: str) -> Concept | None:
    """What a table's column with this heading holds."""
    pieces = [piece for piece in _pieces(heading) if piece.text.isalnum()]
    words = [word for found, _ in _split(pieces) for word in found]
    whole = vocabulary().columns.get(tuple(piece.text for piece in pieces))
    return whole or (words[-1].concept if words else None)


# The server reads every section again at each edit.
@lru_cache(maxsize=256)
def _sentences_of(pieces: tuple[_Piece, ...]) -> list[tuple[tuple[Word, ...], bool]]:
    return [(tuple(words), opens) for words, opens in _split(pieces)]


@lru_cache(maxsize=4096)
def _pieces(text: str) -> tuple[_Piece, ...]:
    found = []
    for at, paragraph in enumerate(_POSSESSIVE.sub("", text.replace("’", "'")).split(_BREAK)):
        if at:
            found.append(_Piece(_BREAK))
        for piece in PIECE.findall(paragraph):
            if piece != "-":
                found.append(_Piece(vocabulary().respelled(piece), piece[0].isupper()))
    return tuple(found)


def _formula(number: int, formula: Formula, parsed: Parsed | None) -> Iterator[_Piece]:
    letter = ""
    if parsed is not None and not formula.display and len(parsed.chains) == 1:
        match parsed.chains[0].members:
            case (Name(text, _, "", 0, (), ()),):
                letter = text.lower()
    yield _Piece(letter, formula=number, display=formula.display)
    ending = formula.latex.rpartition(r"\end")[0] or formula.latex
    if ending.rstrip(" \n\\,;").endswith(".") and not ending.rstrip().endswith(("..", "right.")):
        yield _Piece(".")


def _word_at(pieces: Sequence[_Piece], start: int) -> tuple[Word, int]:
    """The longest phrase that starts here, and where it ends."""
    known, first = vocabulary(), pieces[start]
    best: tuple[Word, int] | None = None
    run: tuple[str, ...] = ()
    for end in range(start, len(pieces)):
        text = pieces[end].text
        if end > start and pieces[end].formula >= 0 and text != letters.GAMMA.text:
            break
        stems = (text, *(text.removesuffix(e) for e in known.endings if len(text) > len(e) + 2))
        word = next(filter(None, (known.phrases.get((*run, stem)) for stem in stems)), None)
        best = best if word is None else (word, end + 1)
        run = next((x for stem in stems if (x := (*run, stem)) in known.openings), ())
        if not run:
            break
    if first.formula >= 0:
        # A letter opens a phrase, as in "λ-return", or qualifies one, as in "ε-greedy".
        after = known.phrases.get(tuple(each.text for each in pieces[start + 1 : start + 2]))
        hedges = best and best[0].kind is Class.APPROXIMATELY and after and after.property
        if best is None or (best[1] == start + 1 and not hedges):
            return Word(Class.FORMULA, formula=first.formula), start + 1
    if first.text in _QUESTION_MARKS:
        return Word(Class.ASK, "?"), start + 1
    return best or (Word(_MARKS.get(first.text, Class.UNKNOWN), first.text), start + 1)


def _split(pieces: Sequence[_Piece]) -> Iterator[tuple[list[Word], bool]]:
    """Each sentence's words, and whether it opens a paragraph."""
    words: list[Word] = []
    opens, broken, ended, after_display, at = True, False, False, False, 0
    while at < len(pieces):
        piece = pieces[at]
        if piece.text == _BREAK:
            broken, at = True, at + 1
            continue
        word, at = _word_at(pieces, at)
        if word.kind is Class.UNKNOWN and not word.text.isalnum():
            continue
        if word.kind is Class.SO:
            follows = after_display or (bool(words) and words[-1].kind is Class.COMMA)
            chooses = any(each.kind in (Class.LET, Class.DEMAND) for each in words)
            word = replace(word, kind=Class.HENCE if follows and not chooses else Class.SUCH)
        if word.kind is Class.SETTING:
            named = bool(words) and words[-1].kind in _BEFORE_NOUNS
            word = (
                Word(Class.NOUN, word.text, Concept.MODEL)
                if named
                else replace(word, kind=Class.DEMAND)
            )
        introduced = bool(words) and words[-1].kind is Class.COLON
        parted = broken and not (piece.display or after_display or introduced)
        starts = ended or parted or (after_display and piece.capital)
        goes_on = word.kind is Class.THEN or (word.kind is Class.WHERE and after_display)
        if words and starts and not goes_on and word.kind is not Class.STOP:
            yield words, opens
            words, opens = [], broken and not piece.display
        words.append(word)
        decimal = at < len(pieces) and pieces[at].text.isdigit()
        ended = (word.kind is Class.STOP and not decimal) or word.text == "?"
        after_display = piece.display or (after_display and word.kind is Class.STOP)
        broken = False
    if words:
        yield words, opens
