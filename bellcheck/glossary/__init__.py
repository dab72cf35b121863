"""Sentences, definitions and comments -> what each symbol means, and where."""

from bellcheck.glossary.entries import (
    Authority,
    Definition,
    Entry,
    Extent,
    Given,
    Hypothesis,
    Origin,
    Result,
)
from bellcheck.glossary.glossary import Glossary
from bellcheck.glossary.heads import Head, head_of

__all__ = [
    "Authority",
    "Definition",
    "Entry",
    "Extent",
    "Given",
    "Glossary",
    "Head",
    "Hypothesis",
    "Origin",
    "Result",
    "head_of",
]
