"""A document, parsed: its formulas, its sentences with what each says, and its comments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from bellcheck import prose
from bellcheck.audit import logic
from bellcheck.audit.statement import Stance, described, locate
from bellcheck.audit.worked.narration import tellings
from bellcheck.documents import Comment, Document, Formula, Prose
from bellcheck.documents.references import References, references
from bellcheck.glossary.comments import MARKERS
from bellcheck.glossary.introductions import Mention, form_of
from bellcheck.glossary.survey import survey
from bellcheck.latex.decimals import has_decimal_commas, with_decimal_points
from bellcheck.latex.syntax import Node
from bellcheck.latex.trees import names_in
from bellcheck.notation.parsing import parse_formula
from bellcheck.prose import Form, Mood, Position, Said, Sentence
from bellcheck.prose.moves import Told
from bellcheck.prose.vocabulary import Class

# In a language that has a vocabulary, at least this share of the words is known.
_KNOWN_SHARE = 0.25
_FEW_WORDS = 12
_BLOCK_MOODS = {"definition": Mood.DEFINED, "assumption": Mood.SUPPOSED}
_UNASSERTED = (Mood.DEFINED, Mood.SUPPOSED, Mood.CONDITION)


@dataclass(frozen=True)
class Passage:
    """A sentence. `order` lists its formulas: inline definitions and conditions come first."""

    sentence: Sentence
    said: Said
    mentions: dict[int, Mention]
    order: list[int]
    where: str


class Text:
    def __init__(
        self, document: Document, renumbered: Callable[[list[Sentence]], list[Sentence]] = list
    ) -> None:
        """`renumbered` may give the sentences other positions that compare as theirs do."""
        self.document = document
        self._items = document.items
        formulas = {at: item for at, item in enumerate(self._items) if isinstance(item, Formula)}
        texts = {at: f.latex for at, f in formulas.items() if not f.problem}
        if has_decimal_commas(texts.values()):
            texts = {at: with_decimal_points(latex) for at, latex in texts.items()}
        self.parsed = {at: parse_formula(latex) for at, latex in texts.items()}
        self._forms = {at: Form.DISPLAY if f.display else Form.TERM for at, f in formulas.items()}
        self._forms |= {
            at: form_of(p, display=formulas[at].display) for at, p in self.parsed.items()
        }
        self._sentences = renumbered(prose.sentences(document, self.parsed))
        sections: dict[int, list[list[Node]]] = {}
        self._words: Counter[tuple[int | None, bool]] = Counter()
        for sentence in self._sentences:
            section = sentence.position.sections[-1]
            for word in sentence.words:
                if word.formula in self.parsed:
                    chains = self.parsed[word.formula].chains
                    sections.setdefault(section, []).append(
                        [n for c in chains for n in (*c.members, *c.sides)]
                    )
                elif word.text[:1].isalpha():
                    self._words.update(
                        (at, word.kind is not Class.UNKNOWN) for at in (section, None)
                    )
        nouns = {word.concept for each in self._sentences for word in each.words if word.concept}
        self.survey = survey(sections, nouns)
        displays = [at for at in self.parsed if formulas[at].display]
        self._previous = dict(zip(displays[1:], displays, strict=False))
        self._constraints = self._listed_constraints()
        self._told = tellings(document, self.parsed)
        self._attach_comments()

    def _attach_comments(self) -> None:
        """A comment goes with the next formula; a marker with the next line that has a claim."""
        self.comments: dict[int, list[Comment]] = {}
        self.markers: dict[int, dict[str, Comment]] = {}
        judged = {word.formula for each in self._sentences for word in each.words}
        waiting: list[Comment] = []
        markers: dict[str, Comment] = {}
        line = None
        for at, item in enumerate(self._items):
            if isinstance(item, Comment):
                markers, line = ({} if line else markers), None
                waiting.append(item)
                markers |= {verb: item for verb in item.text.split()[:1] if verb in MARKERS}
            elif isinstance(item, Formula) and at in judged:
                self.comments[at], waiting = waiting, []
                if markers and (
                    item.display
                    or item.problem
                    or any(map(logic.is_substantial, self.parsed[at].chains))
                ):
                    here = locate(item)
                    if line not in (None, (here.file, here.cell, here.line)):
                        markers = {}
                    self.markers[at], line = markers, (here.file, here.cell, here.line)
        self.comments[len(self._items)] = waiting
        self.markers[len(self._items)] = {} if line else markers

    def formula(self, number: int) -> Formula:
        item = self._items[number]
        assert isinstance(item, Formula)
        return item

    def before(self, number: int) -> tuple[Node, str] | None:
        """How the display before this one ends."""
        if number not in self._previous:
            return None
        last = self.parsed[self._previous[number]].chains[-1].members[-1]
        return last, self.formula(self._previous[number]).latex[slice(*last.span)]

    def _listed_constraints(self) -> set[int]:
        """The displays that follow one with "s.t.", with no word between."""
        found: set[int] = set()
        for number, before in self._previous.items():
            heads = any(chain.joint == "subject" for chain in self.parsed[before].chains)
            if heads or before in found:
                between = self._items[before + 1 : number]
                if all(isinstance(each, Prose) and not each.text.strip() for each in between):
                    found.add(number)
        return found

    def is_legible(self, position: Position) -> bool:
        """Whether the section, or for a short one the document, is in a language that is read."""
        for at in (position.sections[-1], None):
            known, unknown = self._words[at, True], self._words[at, False]
            if known + unknown >= _FEW_WORDS or at is None:
                return known + unknown < 3 or known >= _KNOWN_SHARE * (known + unknown)
        return True

    def passages(self) -> Iterator[Passage]:
        said = [prose.read(each, self._forms) for each in self._sentences]
        where = "the start"
        for at, sentence in enumerate(self._sentences):
            numbers = [word.formula for word in sentence.words if word.kind is Class.FORMULA]
            own = said[at]
            if not self.is_legible(sentence.position):
                own = replace(own, moods=dict.fromkeys(numbers, Mood.ASSERTED), names={}, unread="")
            elif at + 1 < len(said) and said[at + 1].denies:
                own = replace(own, moods=own.moods | dict.fromkeys(numbers[-1:], Mood.DENIED))  # type: ignore[operator]
            elif (
                at and (ahead := said[at - 1].ahead) and numbers[:1] == [sentence.words[0].formula]
            ):
                if self._forms[numbers[0]] is Form.DISPLAY:
                    own = replace(own, moods={**own.moods, numbers[0]: ahead})
            mentions = {
                n: Mention(self.parsed[n], described(locate(self.formula(n))))
                for n in numbers
                if n in self.parsed
            }
            where = next((each.where for each in mentions.values()), sentence.where or where)
            first = [
                n
                for n in numbers
                if self._forms[n] is not Form.DISPLAY and own.moods[n] in _UNASSERTED
            ]
            first += [n for n in numbers if n in own.explaining and n not in first]
            yield Passage(
                sentence, own, mentions, first + [n for n in numbers if n not in first], where
            )

    def stance(self, passage: Passage, number: int, *, claimed: bool) -> Stance:
        if claimed:
            return Stance(claimed=True)
        said, blocks = passage.said, passage.sentence.position.blocks
        mood, name = said.moods[number], said.names.get(number)
        if mood is Mood.ASSERTED and blocks:
            mood = _BLOCK_MOODS.get(blocks[-1], mood)
        symbols = (
            m
            for n, m in passage.mentions.items()
            if self._forms[n] is not Form.DISPLAY and n != number
        )
        formula, before = self.formula(number), self._previous.get(number)
        mood = Mood.CONDITION if number in self._constraints else mood
        linked = (
            references(formula, None if before is None else self.formula(before))
            if formula.display
            else References()
        )
        return Stance(
            references=linked,
            told=self._told.get(number, Told()),
            mood=mood,
            name=None if name is None else name.concept,
            unread=said.unread,
            pointwise=said.pointwise,
            obstacles=("it is said to hold only with some probability",) * said.likely,
            introduced=tuple(n for each in symbols for n in names_in(each.first)[:1]),
        )
