"""Worked examples: numbers, named states, matrices, and the equations that tie them.

What the text has given is kept as values and linear equations. A step is held to them at its
printed precision, and to the exact values of the model if the text gives its transitions. Without a
model, the step that brings an example's numbers in is its data, and is taken as given.
"""

from bellcheck.audit.worked.quantities import generalised, has_decimals
from bellcheck.audit.worked.record import recorded, with_first_equation
from bellcheck.audit.worked.tabulated import with_rates, with_table
from bellcheck.audit.worked.verdicts import computed, described, reconsidered

__all__ = [
    "computed",
    "described",
    "generalised",
    "has_decimals",
    "reconsidered",
    "recorded",
    "with_first_equation",
    "with_rates",
    "with_table",
]
