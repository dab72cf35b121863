"""A claim as JSON: a list of its distinct nodes, each naming earlier ones by position."""

from __future__ import annotations

import json
from dataclasses import fields
from fractions import Fraction
from typing import Any, Literal, get_args, get_origin, get_type_hints

from bellcheck.language import terms
from bellcheck.language.claims import Claim
from bellcheck.language.terms import ClaimError, Node

FORMAT = 1

_KINDS: dict[str, type[Node]] = {
    name: kind
    for name, kind in vars(terms).items()
    if isinstance(kind, type) and issubclass(kind, Node) and not kind.__subclasses__()
}


def dump_claim(claim: Claim) -> str:
    positions: dict[Node, int] = {}
    nodes: list[list[Any]] = []

    def encode(value: Any) -> Any:
        if isinstance(value, Node):
            if value not in positions:
                parts = [encode(getattr(value, field.name)) for field in fields(value)]
                positions[value] = len(nodes)
                nodes.append([type(value).__name__, *parts])
            return {"node": positions[value]}
        if isinstance(value, Fraction):
            return {"ratio": [hex(value.numerator), hex(value.denominator)]}
        return [encode(item) for item in value] if isinstance(value, tuple) else value

    parts = {field.name: encode(getattr(claim, field.name)) for field in fields(claim)}
    return json.dumps({"format": FORMAT, "nodes": nodes, "claim": parts}, separators=(",", ":"))


def load_claim(text: str) -> Claim:
    """The claim that `dump_claim` wrote. Anything else raises `ClaimError`."""
    nodes: list[Node] = []

    def decode(value: Any) -> Any:
        match value:
            case {"node": int(position)} if position >= 0:
                return nodes[position]
            case {"ratio": [numerator, denominator]}:
                return Fraction(int(numerator, 16), int(denominator, 16))
        return tuple(map(decode, value)) if isinstance(value, list) else value

    try:
        saved = json.loads(text)
        if saved["format"] != FORMAT:
            raise ClaimError(f"the claim was saved in format {saved['format']!r}, not {FORMAT}")
        for name, *parts in saved["nodes"]:
            nodes.append(_build(_KINDS[name], [decode(part) for part in parts]))
        return Claim(**{name: decode(part) for name, part in saved["claim"].items()})
    except ClaimError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise ClaimError(f"this is not a saved claim: {error!r}") from error


def _build(kind: type[Node], parts: list[Any]) -> Node:
    hints = get_type_hints(kind)
    for field, part in zip(fields(kind), parts, strict=True):
        if not _fits(part, hints[field.name]):
            raise ClaimError(f"this is not a saved claim: bad {field.name} in a {kind.__name__}")
    return kind(*parts)


def _fits(value: Any, hint: Any) -> bool:
    origin, options = get_origin(hint), get_args(hint)
    if origin is Literal:
        return value in options
    if origin is tuple:
        return isinstance(value, tuple) and all(_fits(item, options[0]) for item in value)
    if origin is None:
        return isinstance(value, hint) or (hint is Fraction and isinstance(value, int))
    return any(_fits(value, option) for option in options)
