"""Where each formula stands: its section, its block, and the words on either side."""

from __future__ import annotations

import re
from dataclasses import dataclass

from bellcheck.audit import prose
from bellcheck.audit.statement import Setting
from bellcheck.documents import Block, Document, Formula, Heading, Prose

_NEAR = 500  # Characters of prose that count as being near a formula.
_ASIDES = frozenset({"example", "exercise", "algorithm"})
_FULL_STOP = re.compile(r"(?<!\.)(?<!\\right)\.(\s|\\[,;! \\]|\}|\\end\{\w+\*?\})*$")


@dataclass(frozen=True)
class Surroundings:
    """`passage` changes at each heading and theorem; a proof shares its theorem's."""

    position: int
    section: int
    passage: int
    blocks: tuple[str, ...]
    before: str
    after: str
    statement: str  # The words of the theorem that the formula stands in or proves.
    heading: str
    theorem: str  # The latest theorem's name.

    @property
    def sentence(self) -> str:
        return prose.last_sentence(self.before)

    @property
    def near(self) -> str:
        return f"{self.heading}. {self.statement} {self.before} {prose.first_sentence(self.after)}"

    @property
    def in_theorem(self) -> bool:
        return "theorem" in self.blocks or "proof" in self.blocks

    def setting(self, *, display: bool) -> Setting:
        """What the words say about how far a failure here can be trusted."""
        sentence, rest = self.sentence, prose.first_sentence(self.after)
        assumed = prose.assumes(self.before) or "assumption" in self.blocks
        earlier = prose.last_sentence(self.before[: -len(sentence) or None])
        other = prose.other_model(f"{self.heading} {earlier} {sentence}")
        vetoes = {
            f'the word "{other}" nearby may change what is meant': other is not None,
            "the text assumes it": assumed,
            "the text may be showing what does not hold": prose.denies(sentence + rest),
        }
        word = prose.special_case(f"{self.statement} {earlier} {sentence} {rest[:120]}")
        foreign = not prose.is_english(self.near)
        doubts = {
            "a formula within a sentence may be a condition": not display,
            "it stands in an example, exercise or algorithm": bool(_ASIDES & set(self.blocks)),
            "the text around it may state a hypothesis": foreign,
            f'the word "{word}" nearby may restrict it': word is not None,
        }
        return Setting(
            vetoes=tuple(reason for reason, applies in vetoes.items() if applies),
            doubts=tuple(reason for reason, applies in doubts.items() if applies),
            defines=prose.defines(sentence) or "definition" in self.blocks,
            assumed=assumed,
            tied=foreign or prose.ties_a_policy(self.near) or "optimal policy" in sentence + rest,
        )


def _named(title: str, statement: str) -> str:
    """The name in brackets that opens a theorem's statement, or else its title."""
    name = re.match(r"[^()]{0,40}?\(([^()]{3,80})\)", statement.partition(prose.FORMULA)[0])
    return re.sub(r"^The ", "the ", title if name is None else name.group(1))


def running_text(document: Document) -> tuple[str, dict[int, Surroundings]]:
    """The prose with a mark for each formula, and each formula's surroundings by item number."""
    pieces: list[str] = []
    noted = []
    length = section = passage = start = 0
    blocks: list[str] = []
    heading, theorem, named = "", (0, 0), ""
    for number, item in enumerate(document.items):
        piece = ""
        match item:
            case Prose(text):
                piece = " ".join(text.replace(prose.FORMULA, "").split()).join("  ")
            case Formula(latex):
                piece = prose.FORMULA + ". " * bool(_FULL_STOP.search(latex[-60:]))
                stated = (theorem[0], length) if "theorem" in blocks else theorem
                shown = stated if {"theorem", "proof"} & set(blocks) else (0, 0)
                noted.append(
                    (number, length, section, passage, tuple(blocks), start, shown, heading, named)
                )
            case Heading(text, _):
                section, passage, heading, start = section + 1, passage + 1, text, length
            case Block(kind, True, title):
                blocks.append(kind)
                if kind == "theorem":
                    passage, theorem, named = passage + 1, (length, length), title
                piece = f". {title}. " if kind != "other" else " "
            case Block(kind, False, _):
                if kind == "theorem":
                    theorem = (theorem[0], length)
                passage += kind == "proof"
                blocks = blocks[:-1]
        pieces.append(piece)
        length += len(piece)
    text = "".join(pieces)
    return text, {
        number: Surroundings(
            at,
            section,
            passage,
            inside,
            text[max(start, at - _NEAR) : at],
            text[at + 1 : at + _NEAR],
            text[shown[0] : min(shown[1], shown[0] + 4 * _NEAR)],
            title,
            _named(name, text[shown[0] : shown[0] + _NEAR]),
        )
        for number, at, section, passage, inside, start, shown, title, name in noted
    }
