"""A file to its formulas, with positions and macros expanded, and the prose around them."""

from bellcheck.documents.diffs import patch_folder
from bellcheck.documents.discovery import discover
from bellcheck.documents.edits import apply_edits, unified_diff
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
from bellcheck.documents.writing import write_atomically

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
    "patch_folder",
    "place",
    "read",
    "read_text",
    "unified_diff",
    "write_atomically",
]
