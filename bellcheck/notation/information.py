"""Entropies and divergences."""

from bellcheck.notation.concepts import Concept as C
from bellcheck.notation.rows import Row

_OF_TWO = "distribution, distribution → number"

ROWS = (
    Row(
        "entropies",
        C.ENTROPY,
        "H",
        "distribution → number",
        lambda use: use.of_laws and not use.name.primes,
    ),
    Row("KL divergences", C.KL, "KL", _OF_TWO, lambda use: use.called),
    Row("total variations", C.TOTAL_VARIATION, "TV", _OF_TWO, lambda use: use.called),
    Row("logistic functions", C.SIGMOID, "σ", "number → (0, 1)", lambda use: False),
)
