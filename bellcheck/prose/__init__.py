"""A sentence -> what it introduces, supposes or names. The vocabularies are data."""

from bellcheck.prose.grammar import Fact, Form, Introduction, Mood, Said, read
from bellcheck.prose.phrases import Phrase
from bellcheck.prose.sentences import (
    Position,
    Sentence,
    column_concept,
    sentences,
    stated_rate,
    supposes,
)

__all__ = [
    "Fact",
    "Form",
    "Introduction",
    "Mood",
    "Phrase",
    "Position",
    "Said",
    "Sentence",
    "column_concept",
    "read",
    "sentences",
    "stated_rate",
    "supposes",
]
