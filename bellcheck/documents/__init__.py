"""A file to its formulas, with positions and macros expanded, and the prose around them."""

from bellcheck.documents.discovery import discover
from bellcheck.documents.edits import apply_edits, unified_diff, write_atomically
from bellcheck.documents.model import (
    Block,
    Comment,
    Document,
    DocumentError,
    Formula,
    Heading,
    Item,
    Prose,
    Skipped,
    Source,
)
from bellcheck.documents.pages import place
from bellcheck.documents.reading import read, read_text

__all__ = [
    "Block",
    "Comment",
    "Document",
    "DocumentError",
    "Formula",
    "Heading",
    "Item",
    "Prose",
    "Skipped",
    "Source",
    "apply_edits",
    "discover",
    "place",
    "read",
    "read_text",
    "unified_diff",
    "write_atomically",
]
