"""How fast a term can grow along a series, which decides if it may be differentiated termwise.

The normal form cannot tell: it has dropped the increment's square, and with it all of
h³ Σ_k (1 − h²)ᵏ, which is h.
"""

from __future__ import annotations

from bellcheck.language import terms as t
from bellcheck.language.traversal import children, free_vars
from bellcheck.prover.kernel.forms import Bounded, symbol_head
from bellcheck.prover.kernel.ledger import note, spend
from bellcheck.prover.kernel.series import is_bounded


def grows_polynomially(node: t.Node, running: frozenset[t.Var]) -> bool:
    """At most like a polynomial in the integers `running`, once its sequences are bounded."""

    def runs(*parts: t.Node | None) -> bool:
        return any(running.intersection(free_vars(each)) for each in parts if each is not None)

    if not runs(node):
        return True
    spend()
    match node:
        case t.Power() | t.Builtin() | t.Limit() | t.Series("product"):
            return False
        case t.Recursive() | t.FixedPoint():
            return False
        case t.Series(_, var, first, last, body) if runs(first, last):
            if not grows_polynomially(body, running | {var}):
                return False
        case t.Apply(table, args):
            growing = [arg.sort is t.INTEGER and runs(arg) for arg in args]
            if any(growing) and not _is_polynomial_in(table, growing, running):
                return False
    return all(grows_polynomially(child, running) for child in children(node))


def _is_polynomial_in(table: t.Table, growing: list[bool], running: frozenset[t.Var]) -> bool:
    if isinstance(table, t.Function):
        params = {each for each, grows in zip(table.params, growing, strict=True) if grows}
        return grows_polynomially(table.body, running | params)
    assumed: set[t.Symbol] = set()
    if not isinstance(table, t.Symbol) or not is_bounded(symbol_head(table), assumed):
        return False
    for symbol in assumed:
        note(Bounded(symbol))
    return True
