"""What a claim takes for granted and its formula does not show: ranges and abbreviations."""

from __future__ import annotations

import re
from collections.abc import Iterator

from bellcheck.language.claims import Claim
from bellcheck.language.printing import to_latex
from bellcheck.language.terms import (
    Derivative,
    Distribution,
    FixedPoint,
    Function,
    Interval,
    Number,
    Recursive,
)
from bellcheck.language.traversal import free_symbols, walk

# The names that an MDP gives to V, Q, A, d, ν, P^π, ξ and T v, and `gradient` to its directions.
_STANDARD = re.compile(r"\(?(\\[a-z]+\{)?([VQAdPT]|\\nu|\\xi)\}?\^\{|\\nabla ")


def premises(claim: Claim) -> tuple[str, ...]:
    """As LaTeX: each restricted symbol's range, then each definition that is not standard."""
    return tuple(dict.fromkeys([*_ranges(claim), *_definitions(claim)]))


def _ranges(claim: Claim) -> Iterator[str]:
    for symbol in free_symbols(claim.whole):
        match symbol.domain:
            case Distribution(positive=True):
                yield f"{symbol.name} > 0"
            case Interval(low, high, open_low, open_high) if (low, high) != (None, None):
                left = r"(-\infty" if low is None else "[("[open_low] + to_latex(Number(low))
                right = r"\infty)" if high is None else to_latex(Number(high)) + "])"[open_high]
                yield rf"{symbol.name} \in {left}, {right}"


def _definitions(claim: Claim) -> Iterator[str]:
    nodes = list(walk(claim.whole))
    # Under a gradient, a symbol that moves is shadowed by a function of the same name.
    differentiated = any(isinstance(node, Derivative) for node in nodes)
    hidden = {""} | {symbol.name for symbol in free_symbols(claim.whole) if differentiated}
    for node in nodes:
        if not isinstance(node, Function | Recursive | FixedPoint):
            continue
        if node.name not in hidden and not _STANDARD.match(node.name):
            yield f"{to_latex(node(*node.params))} := {to_latex(node.body)}"
