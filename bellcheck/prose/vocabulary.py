"""The words that the grammar knows. A language is one TOML file beside this one."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from functools import cache
from importlib.resources import files
from itertools import product

from bellcheck.notation import Concept, Property


class Class(StrEnum):
    """A word's part in the grammar. Those up to ONLY are the keys of a vocabulary's [grammar]."""

    LET = auto()
    DEFINE = auto()
    COPULA = auto()
    WHERE = auto()
    DEFINITE = auto()
    INDEFINITE = auto()
    ANY = auto()
    NOT = auto()
    APPROXIMATELY = auto()
    SUPPOSE = auto()
    IF = auto()
    FOR = auto()
    SUCH = auto()
    SO = auto()  # A consequence after a comma, and else a condition.
    DEMAND = auto()
    SETTING = auto()  # A noun for the model after its modifiers, and else a demand.
    THEN = auto()
    HENCE = auto()
    BUT = auto()
    DENY = auto()
    ASK = auto()
    OF = auto()
    RESPECT = auto()
    AND = auto()
    RESPECTIVELY = auto()
    WITHIN = auto()
    PROPORTIONAL = auto()
    IT = auto()
    ABBREVIATION = auto()
    LIKELY = auto()
    TIGHT = auto()  # What follows says when a bound is an equation, and is not supposed.
    ONLY = auto()

    NOUN = auto()
    ADJECTIVE = auto()
    NEUTRAL = auto()
    UNKNOWN = auto()
    FORMULA = auto()
    COMMA = auto()
    COLON = auto()
    STOP = auto()


class Cue(Enum):
    """A word's part where an example tells its moves. Those up to SARSA are the keys of [cues]."""

    FROM = auto()
    TO = auto()
    STAY = auto()
    END = auto()  # The move ends the episode.
    FINAL = auto()  # The state just named is terminal.
    ENTER = auto()  # A reward is for arriving in the state that follows.
    CHANCE = auto()
    OTHERWISE = auto()
    EVEN = auto()
    GAIN = auto()
    LOSS = auto()
    NOTHING = auto()
    RATE = auto()  # A number that is no part of a move.
    PLACE = auto()  # A number after it names a state.
    ACT = auto()  # The word after it names an action.
    POLICY = auto()
    EVERY = auto()
    BOTH = auto()  # A reward is paid whichever the outcome.
    AND = auto()
    ARTICLE = auto()
    CHANGE = auto()  # The plain reading of the rest may be wrong.
    SUPPOSE = auto()  # What was told before may no longer hold.
    ESTIMATE = auto()  # The example's values need not be the exact ones.
    IN_PLACE = auto()
    Q_LEARNING = auto()
    SARSA = auto()

    STATE = auto()
    ACTION = auto()
    NUMBER = auto()
    WORD = auto()
    MARK = auto()
    STOP = auto()


@dataclass(frozen=True)
class Word:
    kind: Class
    text: str = ""
    concept: Concept | None = None
    property: Property | None = None
    formula: int = -1  # The number of the document's item.


@dataclass(frozen=True)
class Vocabulary:
    """All languages at once, since their words do not collide. A phrase is a tuple of pieces."""

    phrases: dict[tuple[str, ...], Word]
    openings: frozenset[tuple[str, ...]]
    endings: tuple[str, ...]
    spellings: dict[str, str]
    columns: dict[tuple[str, ...], Concept] = field(default_factory=dict)  # By a table's heading.
    cues: dict[tuple[str, ...], Cue] = field(default_factory=dict)
    gerunds: tuple[str, ...] = ()

    def respelled(self, piece: str) -> str:
        piece = piece.lower()
        for variant, usual in self.spellings.items():
            piece = piece.replace(variant, usual)
        return piece


# A piece is a word, a mark, or one character of a script that has no spaces.
PIECE = re.compile(r"[\u3040-\u9fff]|n't|[^\W\d_\u3040-\u9fff]+?(?=n't)|[^\W_\u3040-\u9fff]+|\S")


def _expanded(listed: str) -> list[str]:
    phrases = []
    for phrase in filter(None, map(str.strip, listed.split(","))):
        choices = [word.strip("()").split("/") + [""] * (word[0] == "(") for word in phrase.split()]
        phrases += [" ".join(filter(None, words)) for words in product(*choices)]
    return phrases


@cache
def vocabulary() -> Vocabulary:
    sources = sorted(files(__package__).iterdir(), key=lambda source: source.name)
    tables = [tomllib.loads(each.read_text("utf-8")) for each in sources if ".toml" in each.name]
    spellings = {old: new for table in tables for old, new in table["spellings"].items()}
    endings = tuple(ending for table in tables for ending in table["endings"])
    speller = Vocabulary({}, frozenset(), endings, spellings)
    phrases: dict[tuple[str, ...], Word] = {}
    for table in tables:
        entries = [
            *((v, Class(k), None, None) for k, v in table["grammar"].items()),
            *((v, Class.NOUN, Concept[k], None) for k, v in table["nouns"].items()),
            *((v, Class.NOUN, None, Property[k]) for k, v in table["qualities"].items()),
            *((v, Class.ADJECTIVE, None, Property[k]) for k, v in table["adjectives"].items()),
            (table["neutral"]["words"], Class.NEUTRAL, None, None),
        ]
        for listed, kind, concept, quality in entries:
            for phrase in _expanded(listed):
                pieces = tuple(map(speller.respelled, PIECE.findall(phrase)))
                phrases.setdefault(pieces, Word(kind, phrase, concept, quality))
    openings = frozenset(pieces[:end] for pieces in phrases for end in range(1, len(pieces)))
    columns = {
        tuple(PIECE.findall(heading)): Concept[key]
        for table in tables
        for key, listed in table["columns"].items()
        for heading in _expanded(listed)
    }
    cues = {
        tuple(map(speller.respelled, PIECE.findall(phrase))): Cue[key]
        for table in tables
        for key, listed in table["cues"].items()
        for phrase in _expanded(listed)
    }
    gerunds = tuple(ending for table in tables for ending in table["gerunds"])
    return Vocabulary(phrases, openings, endings, spellings, columns, cues, gerunds)
