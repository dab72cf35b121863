"""Theorems, their written proofs, and their verdicts."""

from bellcheck.library.proofs import HYPOTHESIS, Proof, chain, definition, line
from bellcheck.library.theorem import Theorem
from bellcheck.library.verification import verify_theorem
from bellcheck.prover.named_facts import (
    ALGEBRA,
    CALCULUS,
    CONVEXITY,
    GEOMETRIC,
    HOELDER,
    INDUCTION,
    MARKOV,
    MAXIMUM,
    RANGE,
    SHIFT,
    TRIANGLE,
    WORST_CASE,
)
from bellcheck.reporting.jupyter import typeset_findings

__all__ = [
    "ALGEBRA",
    "CALCULUS",
    "CONVEXITY",
    "GEOMETRIC",
    "HOELDER",
    "HYPOTHESIS",
    "INDUCTION",
    "MARKOV",
    "MAXIMUM",
    "RANGE",
    "SHIFT",
    "TRIANGLE",
    "WORST_CASE",
    "Proof",
    "Theorem",
    "chain",
    "definition",
    "line",
    "verify_theorem",
]

typeset_findings()
