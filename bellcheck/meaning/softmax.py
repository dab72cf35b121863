"""The softmax policy with one parameter for each state and action.

It is any policy without zeros, and ∂π(b | x) / ∂θ_{s,a} = [x = s] π(b | x) ([b = a] − π(a | x)).
"""

from __future__ import annotations

from bellcheck.glossary import Definition
from bellcheck.glossary.heads import is_parameter
from bellcheck.language import build
from bellcheck.language.terms import Derivative, Symbol, Term
from bellcheck.language.traversal import fresh, substitute
from bellcheck.latex.syntax import Bracket, Name, Node, Operator, Product, Ratio
from bellcheck.latex.trees import bound_names, factors_of, joined, rewritten, slots_of, unwrapped
from bellcheck.notation import Concept, letters, written_as


def entry_of(node: Node) -> tuple[Node, Node] | None:
    """The state and the action of θ_{s,a}, θ_{sa} or θ(s, a)."""
    match factors_of(unwrapped(node)):
        case (Name(sub=(Product(listed),)) | Name(sub=listed) as name,):
            pass
        case (Name(sub=()) as name, Bracket(items=listed)):
            pass
        case _:
            return None
    kinds = zip(listed, (Concept.STATE, Concept.ACTION), strict=False)
    fits = len(listed) == 2 and all(written_as(*pair) for pair in kinds)
    return (listed[0], listed[1]) if fits and is_parameter(name) else None


def exponent_of(node: Node) -> Node | None:
    """x, of exp(x) or e^x."""
    match factors_of(unwrapped(node)):
        case (Operator("exp"), *rest) if rest:
            return unwrapped(joined(rest))
        case (Name(sup=(top,)) as base,) if letters.EULER.has(base):
            return unwrapped(top)
    return None


def is_tabular(definition: Definition) -> bool:
    if not isinstance(body := definition.body, Ratio):
        return False
    total, *weight = factors_of(body.below)
    if not isinstance(total, Operator) or total.kind != "sum" or not weight:
        return False
    own, other = exponent_of(body.above), exponent_of(joined(weight))
    if own is None or other is None or (entry := entry_of(own)) is None:
        return False
    moved = (rewritten(own, {entry[1]: name}.get) for name in bound_names(total))
    return set(entry) <= set(slots_of(definition.head.call)) and other in moved


def partial(body: Term, policy: Symbol, state: Term, action: Term) -> Term:
    step = fresh(Symbol(r"\Delta\theta"), body)
    x, b = params = build.indices_of(policy, body, state, action)
    slope = build.delta(x, state) * policy(x, b) * (build.delta(b, action) - policy(x, action))
    moved = build.define(policy.name, params, policy(x, b) + step() * slope)
    return Derivative(step, substitute(body, {policy: moved}))
