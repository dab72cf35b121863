"""Entropies and divergences of the laws that a formula writes."""

from __future__ import annotations

from collections.abc import Sequence

from bellcheck.language import build
from bellcheck.language.terms import ACTION, ONE, Term, Var
from bellcheck.latex.syntax import Bracket, Name, Node, Product
from bellcheck.latex.trees import factors_of, names_in, per_node, spelled
from bellcheck.meaning import indices, policies, tensors
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Tensor, Value
from bellcheck.notation import Concept, Property, conventions, letters, letters_for


def _law(scope: Scope, node: Node) -> Value:
    """Here π(s), and π(a | s) with a free a, stand for the whole law at s."""
    match factors_of(node):
        case (Name() as name, Bracket(items=(dot, state))) if letters.is_placeholder(dot):
            node = Product((name, Bracket("(", (dot,), (state,))))
        case (Name() as name, Bracket(items=(item,), given=given)) if policies.may_be_policy(
            scope, name
        ):
            if not given or indices.guess_sort(scope, item) is ACTION:
                node = Product((name, Bracket("(", (letters.DOT,), given or (item,))))
    return scope.but(wants_action=False).read(node)


def _at_the_state(scope: Scope, states: Sequence[Var], value: Term) -> Value:
    """That of whole policies is a function of the state; a mean around it gives the state."""
    whole = tensors.vector(states, value)
    bound = scope.state is not None and scope.state in scope.bound.values()
    if not isinstance(whole, Tensor) or scope.is_called:
        return whole
    if scope.state is None or not bound:
        raise Unreadable("the state at which these policies are taken is not written")
    return whole.at([scope.state.term])


def entropy(scope: Scope, name: Name, call: Bracket | None) -> Value:
    if call is not None and len(call.items) == len(call.given) == 1:  # H(π | s)
        at = Bracket("(", (letters.DOT,), call.given)
        call = Bracket("(", (Product((call.items[0], at)),))
    law = _law(scope, call.items[0]) if call is not None and len(call.items) == 1 else None
    if not isinstance(law, Tensor) or len(law.axes) > 2 or (call is not None and call.given):
        raise Unreadable("the argument of this entropy is not understood", name)
    scope.explain(spelled(name), "the entropy")
    return _at_the_state(scope, law.axes[:-1], -build.kl(law.axes[-1], law.entry, ONE))


@per_node
def divergence_kind(name: Name) -> Concept | None:
    """As in KL, D_{KL} and D_\\text{TV}^{\\max}."""
    scripts = ("".join(n.text for n in names_in(*each)) for each in (name.sub, name.sup))
    labels = " ".join((name.text, *scripts)).upper()
    kinds = (Concept.KL, Concept.TOTAL_VARIATION)
    return next((k for k in kinds if any(word in labels for word in letters_for(k))), None)


def divergence(scope: Scope, kind: Concept, name: Name, bracket: Bracket) -> Value:
    sides, labels = [*bracket.items, *bracket.versus], "".join(n.text for n in names_in(name))
    worst = any(word in labels for word in letters.LARGEST)
    if len(sides) != 2 or bracket.given:
        raise Unreadable("the arguments of this divergence are not understood", bracket)
    if worst:
        sides = [policies.named_in(scope, [side]) or side for side in sides]
    shape, first, second = tensors.aligned(*(_law(scope, side) for side in sides))
    if shape is None or len(shape.axes) not in (1 + worst, 2):
        raise Unreadable("the arguments of this divergence are not understood", bracket)
    scope.explain(spelled(name), f"the {kind}" + " at the worst state" * worst)
    over = shape.axes[-1]
    if kind is Concept.KL:
        value = build.kl(over, first, second)
    else:
        value = total_variation(scope, build.l1_norm(over, first - second))
    states = shape.axes[:-1]
    return build.max_over(states, value) if worst else _at_the_state(scope, states, value)


def total_variation(scope: Scope, l1_norm: Term) -> Term:
    options = ["half", *["whole"] * (scope.glossary.raised(Property.VARIANT) is not None)]
    halved = scope.choose(conventions.TOTAL_VARIATION, options) == "half"
    return l1_norm / 2 if halved else l1_norm
