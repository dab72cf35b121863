"""A counterexample shows the derivative of a table, where the search holds a direction.

`tangent` moves a distribution p along p (w − E_p w), for a free table w. Its derivative is that
product, and dividing by p gives back a w that does the same.
"""

from __future__ import annotations

from functools import lru_cache

from bellcheck.language.terms import Apply, Distribution, Function, Multiply, Node, Symbol
from bellcheck.language.traversal import children, free_symbols

# The role of a `Filling` that holds derivatives. Without it, the filling holds w.
DERIVATIVE = "derivative"


@lru_cache(maxsize=256)
def moved_by(node: Node) -> dict[Symbol, Symbol | None]:
    """The directions that stand for one derivative, each with its p; None for a plain table."""
    uses: dict[Symbol, set[Node | None]] = {}
    seen, pending = {node}, [node]
    while pending:
        current = pending.pop()
        if found := _as_tangent(current):
            uses.setdefault(found[0], set()).add(found[1])
            continue
        if isinstance(current, Symbol):
            uses.setdefault(current, set()).add(node)  # It is read other than through a tangent.
        pending += [child for child in children(current) if child not in seen]
        seen.update(children(current))
    laws = {direction: each.pop() for direction, each in uses.items() if len(each) == 1}
    return {d: law for d, law in laws.items() if law is None or isinstance(law, Symbol)}


def _as_tangent(node: Node) -> tuple[Symbol, Symbol | None] | None:
    if not isinstance(node, Function) or not node.name.startswith(r"\nabla "):
        return None
    match node.body, free_symbols(node):
        case Apply(Symbol() as direction, _), _ if direction.name.startswith(r"\partial "):
            return direction, None
        case Multiply((Apply(Symbol(domain=Distribution()) as law, _), _)), (_, direction):
            if direction.name.startswith(r"\partial ") and direction.takes[1:] == law.takes:
                return direction, law
    return None
