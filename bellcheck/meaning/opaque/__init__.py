"""A step with its symbols left uninterpreted. If it holds so, it holds whatever they mean.

Each symbol is an arbitrary function of the indices in it, each sum runs over an arbitrary finite
set, and each expectation is a mean over an arbitrary finite space. A failure shows nothing.
"""

from bellcheck.meaning.opaque.claims import Opaque, opaque_claims
from bellcheck.meaning.opaque.differences import differing_parts, ordered_parts
from bellcheck.meaning.opaque.unfolding import unfoldings, written_out_once
from bellcheck.meaning.opaque.vectors import moves_matrices

__all__ = [
    "Opaque",
    "differing_parts",
    "moves_matrices",
    "opaque_claims",
    "ordered_parts",
    "unfoldings",
    "written_out_once",
]
