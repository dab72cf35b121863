"""A formula -> a syntax tree with spans. It knows nothing of MDPs.

The stages: `lexemes` cuts the text up, `scanner` resolves commands into `tokens`, `rows` joins
wrapped lines, `brackets` pairs and mends brackets, `clauses` cuts a row into equations, conditions
and remarks, `sorting` ties those into `chains`, and `expressions` reads each member.
"""

from bellcheck.latex.chains import parse
from bellcheck.latex.tokens import MAX_DEPTH, MAX_LENGTH

__all__ = ["MAX_DEPTH", "MAX_LENGTH", "parse"]
