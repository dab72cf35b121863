"""The whole library, through the pytest plugin: one test for each theorem."""

from bellcheck.theorems import select

THEOREMS = select()
