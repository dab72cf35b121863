"""What an expectation or an integral leaves unwritten, where the formula shows only one way.

E_{q(x)} is E_{x ∼ q(x)}; E_{ρ, π}[f(s, a)] is E_{s ∼ ρ, a ∼ π}; ∫ p(τ) r(τ) is over τ.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from bellcheck import notation
from bellcheck.glossary import Glossary
from bellcheck.glossary.heads import is_parameter
from bellcheck.latex.syntax import Bracket, Mark, Name, Node, Numeral, Operator, Relation, Sum
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    names_in,
    scripts_of,
    spelled,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.notation import Concept, letters, mainly


def _arguments(*nodes: Node) -> list[Name]:
    calls = (call for _, call in uses_in(*nodes) if call is not None)
    listed = (n for call in calls for n in (*call.items, *call.given) if isinstance(n, Name))
    return list(
        dict.fromkeys(n for n in listed if not is_parameter(n) and not letters.is_placeholder(n))
    )


def _drawn(glossary: Glossary, law: Node, arguments: Sequence[Name]) -> Node | None:
    match factors_of(law):
        case (Name() as head, Bracket(items=items)) if letters.LAWS.has(head) or not glossary.means(
            head, *notation.TABLES
        ):
            named = tuple(n for n in items if isinstance(n, Name) and not is_parameter(n))
            if len(named) == len(items) and not any(map(letters.is_placeholder, items)):
                return named[0] if len(named) == 1 else Bracket("(", named)
        case (Name() as head,) if glossary.means(
            head, *notation.LAWS[:1], *notation.LAWS[2:]
        ) and head.sub != (Numeral("0"),):
            states = [n for n in arguments if mainly(n, Concept.STATE) and not n.primes]
            return states[0] if len(states) == 1 and not states[0].sub else None
        case (Name() as head,) if letters.LAWS.has(head) and len(arguments) == 1:
            return None if arguments[0].sub or arguments[0].primes else arguments[0]
    return None


def with_draws(glossary: Glossary, operator: Operator, body: Node) -> Operator:
    if any(isinstance(script, Relation) for script in operator.sub):
        return operator
    arguments = _arguments(body)
    found = [_drawn(glossary, law, arguments) for law in operator.sub]
    actions = [n for n in arguments if mainly(n, Concept.ACTION) and not n.primes and not n.sub]
    for at, law in enumerate(operator.sub):
        if (
            any(found)
            and found[at] is None
            and glossary.means(law, Concept.POLICY)
            and len(actions) == 1
        ):
            found[at] = actions[0]
    if None in found:
        return operator
    draws = (
        Relation((name, law), ("∼",)) for name, law in zip(found, operator.sub, strict=True) if name
    )
    return replace(operator, sub=tuple(draws))


def with_variable(integral: Operator, rest: Sequence[Node]) -> Operator:
    """An integral with no differential, whose integrand has one variable."""
    arguments = _arguments(*rest) or [n for n in names_in(*rest) if mainly(n, Concept.TRAJECTORY)]
    whole = [name for name in arguments if mainly(name, Concept.TRAJECTORY)]
    found = whole[:1] or arguments
    return replace(integral, sub=tuple(found)) if not integral.sub and len(found) == 1 else integral


def with_mean_returns(factors: Sequence[Node]) -> Sequence[Node]:
    """Σ_g g p(g, x | y), over the values of a return, is p(x | y) E[G | x, y]."""
    sums = ((at, each) for at, each in enumerate(factors) if is_operator(each, "sum"))
    for at, total in sums:
        for value in (n for n in bound_names(total) if mainly(n, Concept.RETURN)):
            if (rest := _with_mean_return(value, factors[at + 1 :])) is not None:
                others = tuple(each for each in total.sub if value not in names_in(each))
                return (*factors[:at], *[replace(total, sub=others)] * bool(others), *rest)
    return factors


def _with_mean_return(value: Name, factors: Sequence[Node]) -> list[Node] | None:
    def is_return(node: Node) -> bool:
        return any(name.text.lower() == value.text.lower() for name in names_in(node))

    rest = [each for each in factors if each not in (value, Mark("·"))]
    calls = [at for at, each in enumerate(rest) if is_return(each)]
    if factors.count(value) != 1 or len(calls) != 1 or not calls[0]:
        return None
    law, call = rest[calls[0] - 1 : calls[0] + 1]
    chance = is_operator(law, "Pr") or mainly(law, Concept.TRANSITION)
    if not chance or not isinstance(call, Bracket) or any(map(is_return, call.given)):
        return None
    asked = next(name for name in names_in(*call.items) if is_return(name))
    others = tuple(each for each in call.items if not is_return(each))
    policy = tuple(each for each in scripts_of(law) if mainly(each, Concept.POLICY))
    given = Bracket("[", (replace(asked, text=asked.text.upper()),), (*others, *call.given))
    weight = [law, replace(call, items=others)] * bool(others)
    return [*rest[: calls[0] - 1], *weight, Operator("E", policy), given, *rest[calls[0] + 1 :]]


def _operands(members: Sequence[Node]) -> list[Node]:
    return [
        unwrapped(after.items[0] if isinstance(after, Bracket) and after.items else after)
        for node in walk(*members)
        for each, after in pairwise(factors_of(node))
        if is_operator(each, "E", "Var")
    ]


def alone_under_means(members: Sequence[Node]) -> set[Name]:
    return {each for each in _operands(members) if isinstance(each, Name)}


def averaged_letters(glossary: Glossary, members: Sequence[Node]) -> frozenset[Node]:
    """The N of E[N] is random, though it mostly counts, and so is the ε of Var[X + ε].

    E[c] = c is a rule about constants.
    """
    terms = {term for each in members for term in getattr(each, "terms", (each,))}
    sums = (each for each in _operands(members) if isinstance(each, Sum))
    added = (factors_of(term)[-1] for each in sums for term in each.terms)
    noise = [n for n in added if letters.NOISE.has(n) and glossary.range_of(spelled(n)) is None]
    alone = (*alone_under_means(members), *noise)
    # In E[γ^T] it is the power that is random.
    powers = [each for each in alone if each.text == glossary.discount and names_in(*each.sup)]
    return frozenset({replace(each, sup=()) for each in alone if each not in powers} - terms)


def only_under_means(members: Sequence[Node], body: Node) -> bool:
    """Whether the operand of a mean has letters, and the formula has them under means alone."""
    under = set(map(id, names_in(*_operands(members))))
    outside = {name.text for name in names_in(*members) if id(name) not in under}
    own = {name.text for name in names_in(body) if not letters.CONSTANTS.has(name)}
    own -= {
        n.text
        for each in walk(body, *members)
        if isinstance(each, Operator)
        for n in bound_names(each)
    }
    return bool(own) and not own & outside
