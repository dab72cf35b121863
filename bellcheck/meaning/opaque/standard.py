"""Entropies, KL divergences and covariances, written out as the sums and means that they are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bellcheck.glossary.heads import is_parameter
from bellcheck.latex.syntax import Bracket, Name, Node, Operator, Product, Ratio, Sum
from bellcheck.latex.trees import factors_of, joined, rewritten, uses_in
from bellcheck.meaning.information import divergence_kind
from bellcheck.notation import Concept, letters, mainly

_LOG, _MEAN = Operator("log"), Operator("E")


def written_out(nodes: Sequence[Node]) -> tuple[Node, ...]:
    def change(node: Node) -> Node | None:
        if not isinstance(node, Product):
            return None
        made: list[Node] = []
        for factor in node.factors:
            plain = isinstance(factor, Bracket) and not (factor.sub or factor.sup or factor.given)
            found = (
                _standard(made, factor, nodes) if plain and isinstance(factor, Bracket) else None
            )
            if found is None:
                made.append(factor if isinstance(factor, Name) else rewritten(factor, change))
            else:
                made[-found[0] :] = [Bracket("(", (found[1],))]
        return joined(made)

    return tuple(rewritten(node, change) for node in nodes)


def _standard(
    before: Sequence[Node], call: Bracket, nodes: Sequence[Node]
) -> tuple[int, Node] | None:
    """How many factors before the call spell a standard function, and its value there."""
    if not before or not isinstance(name := before[-1], Name) or name.sup or name.accent:
        return None
    sides = [*call.items, *call.versus]
    if letters.COVARIANCE.has(name) and len(sides) == 2 and not name.sub:
        both = _mean(joined([Bracket("(", (side,)) for side in sides]))
        return 1, Sum(
            (both, joined([f for side in sides for f in _mean(side).factors])), ("+", "-")
        )
    if (found := _densities(sides, nodes)) is None:
        return None
    total, laws = Operator("sum", (found[0],)), found[1]
    if mainly(name, Concept.ENTROPY) and not name.sub and len(laws) <= 2:
        return 1, Sum((joined([total, *laws[0].factors, _LOG, *laws[-1].factors]),), ("-",))
    spellings = [name, Name("", sub=tuple(before[-2:]))][: len(before)]
    kinds = [divergence_kind(each) for each in spellings]
    if Concept.KL in kinds and len(laws) == 2:
        return kinds.index(Concept.KL) + 1, joined([total, *laws[0].factors, _LOG, Ratio(*laws)])
    return None


def _mean(node: Node) -> Product:
    return Product((_MEAN, Bracket("[", (node,))))


def _densities(sides: Sequence[Node], nodes: Sequence[Node]) -> tuple[Name, list[Product]] | None:
    """One variable, and each law as a function of it: p, p(x) and p(· | y) all serve."""
    laws: list[tuple[Name, Bracket | None]] = []
    for side in sides:
        match factors_of(side):
            case (Name() as name,) if letters.LAWS.has(name):
                laws.append((name, None))
            case (Name() as name, Bracket(items=(Name(),)) as call):
                if letters.LAWS.has(name) or (mainly(name, Concept.POLICY) and call.given):
                    laws.append((name, call))
    if len(laws) < len(sides):
        return None
    elsewhere = [use for use in uses_in(*nodes) if use[0] in [name for name, _ in laws]]
    asked = (c.items[0] for _, c in (*laws, *elsewhere) if c is not None and len(c.items) == 1)
    named = (n for n in asked if not letters.is_placeholder(n) and not is_parameter(n))
    variable = next(named, letters.VARIABLE)
    own = {call.items[0] for _, call in laws if call and not letters.is_placeholder(call.items[0])}
    if not isinstance(variable, Name) or own - {variable}:
        return None
    calls = (replace(call or Bracket("(", ()), items=(variable,)) for _, call in laws)
    return variable, [Product((name, call)) for (name, _), call in zip(laws, calls, strict=True)]
