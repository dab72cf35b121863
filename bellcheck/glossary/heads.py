"""The left side of a definition, and whether a later use fits it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from bellcheck import notation
from bellcheck.latex.syntax import Bracket, Name, Node, Numeral, Product, Relation, Slice, Sum
from bellcheck.latex.trees import factors_of, is_word, names_in, slots_of, spelled, unwrapped
from bellcheck.notation import Concept, letters, letters_for, mainly, written_as


@dataclass(frozen=True)
class Head:
    """δ_t, Q(s, a), or an operator at work, (T v)(s). `prefix` opens a two-letter name."""

    name: Name
    call: Bracket | None = None
    operand: Name | None = None
    prefix: Name | None = None


PARAMETERS = letters_for(Concept.PARAMETER)


def is_parameter(node: Node) -> bool:
    return isinstance(node, Name) and node.text in PARAMETERS


def _is_rate(node: Node) -> bool:
    return mainly(node, Concept.DISCOUNT, Concept.TRACE_DECAY)


def _is_a_time(node: Node) -> bool:
    return any(mainly(name, Concept.TIME) for name in names_in(node))


def _is_trajectory(node: Node) -> bool:
    return mainly(node, Concept.TRAJECTORY)


def _names_a_policy(node: Node) -> bool:
    return mainly(node, Concept.POLICY) or letters.POLICY_PARAMETER.has(node)


# A parameter of the head, and what stands in its place; None if the use leaves it out.
Pairs: TypeAlias = list[tuple[Node, Node | None]]


def head_of(node: Node) -> Head | None:
    factors = list(factors_of(unwrapped(node)))
    call = None
    if len(factors) > 1 and isinstance(last := factors[-1], Bracket) and _lists_parameters(last):
        if not (len(factors) == 2 and _is_operand(unwrapped(last)) and _is_operator(factors[0])):
            call, factors = last, factors[:-1]
    if len(factors) == 1:
        factors = list(factors_of(unwrapped(factors[0])))
    names = [name for factor in factors if isinstance(name := unwrapped(factor), Name)]
    if len(names) != len(factors) or names[0].text in letters.INFINITY | letters.ONES:
        return None
    if len(names) == 1:
        return None if letters.EULER.has(names[0]) and names[0].sup else Head(names[0], call)
    if _is_operand(names[-1]) and _is_operator(names[-2]) and len(names) <= 3:
        if len(names) == 2 or letters.DIFFERENCE.has(names[0]):
            return Head(names[-2], call, names[-1], names[0] if len(names) == 3 else None)
    return None


def _is_operand(node: Node) -> bool:
    return letters.OPERANDS.has(node) and not (node.sub or node.sup)


def _is_operator(node: Node) -> bool:
    return (
        isinstance(node, Name)
        and (node.text.isupper() or node.font == "cal")
        and len(node.text) == 1
    )


def _lists_parameters(bracket: Bracket) -> bool:
    plain = all(isinstance(item, Name) for item in slots_of(bracket))
    return bracket.kind in "([" and plain and not (bracket.sub or bracket.sup)


def is_literal(slot: Node) -> bool:
    """Whether a script is part of the name, and no parameter."""
    if isinstance(slot, Name):
        fixed = slot.text in letters.LITERAL_SCRIPTS or slot.font in ("cal", "bb", "text")
        return fixed or is_word(slot) or letters.STAR.has(slot)
    return not names_in(slot)


def fit(head: Head, name: Name, call: Bracket | None, *, lenient: bool) -> Pairs | None:
    """Pair the head's parameters with a use. `lenient`: the use may leave labels out."""
    pairs: Pairs = []
    own, given = head.name.sub + head.name.sup, name.sub + name.sup
    fits = _fit_scripts(head.name.sub, name.sub, pairs, lenient) and _fit_scripts(
        head.name.sup, name.sup, pairs, lenient
    )
    if not fits:
        # V_π for V^π.
        pairs.clear()
        if len(own) != 1 or not _fit_scripts(own, given, pairs, lenient):
            return None
    wanted, found = slots_of(head.call), slots_of(call)
    if len(wanted) != len(found):
        wanted = tuple(slot for slot in wanted if not is_parameter(slot))
        found = tuple(slot for slot in found if not is_parameter(slot))
    if not found or not wanted:
        return [*pairs, *((slot, None) for slot in wanted)]
    if len(wanted) != len(found):
        return None
    for slot, use in zip(wanted, found, strict=True):
        if (_is_trajectory(slot) or _is_trajectory(use) or is_word(slot)) and (
            spelled(slot)[:8].split("_")[0] != spelled(use)[:8].split("_")[0]
            or (is_word(slot) and slot != use)
        ):
            return None
        pairs.append((slot, use))
    # What is said of L_π(π) is not said of L_π(π′).
    uses = {(slot, use) for slot, use in pairs if use is not None}
    return pairs if len(uses) == len(dict(uses)) else None


def _fit_scripts(own: Sequence[Node], given: Sequence[Node], pairs: Pairs, lenient: bool) -> bool:
    remaining = list(given)
    for slot in own:
        if remaining and _fit_script(slot, remaining[0], pairs):
            remaining.pop(0)
        elif is_literal(slot) or _is_rate(slot) or isinstance(slot, Product | Bracket):
            if not lenient or letters.STAR.has(slot):
                return False
        else:
            pairs.append((slot, None))
    return not remaining


def _fit_script(slot: Node, use: Node, pairs: Pairs) -> bool:
    match slot, use:
        case Slice(), Slice():
            pairs += [(slot.first, use.first), (slot.last, use.last)]
            return True
        case (Bracket(items=own), Bracket(items=given)) | (Product(own), Product(given)):
            both = zip(own, given, strict=False)
            return len(own) == len(given) and all(_fit_script(*pair, pairs) for pair in both)
        case (Slice() | Bracket() | Product() | Relation(), _) | (_, Slice() | Bracket()):
            return False
        case _ if is_literal(slot):
            return spelled(slot) == spelled(use)
        case Name(), _ if mainly(slot, Concept.HORIZON) and _is_a_time(use):
            return False  # What holds at the last step need not hold before it.
        case Name(text), _ if _is_rate(slot):
            fits = isinstance(use, Numeral) or (isinstance(use, Name) and use.text == text)
        case Name(), _ if _names_a_policy(slot):
            fits = _names_a_policy(use) or written_as(use, Concept.POLICY)
        case Name(), _ if not written_as(slot, *notation.INTEGERS):
            fits = (
                (isinstance(use, Name | Product) or slot in getattr(use, "terms", ()))
                and not is_literal(use)
                and not _names_a_policy(use)
                and not (written_as(slot, Concept.POLICY) and written_as(use, *notation.INTEGERS))
            )
        case _:
            fits = isinstance(use, Numeral | Sum | Product) or (
                isinstance(use, Name)
                and not is_literal(use)
                and not (_names_a_policy(use) or _is_rate(use))
                and not written_as(use, Concept.POLICY, Concept.LAW)
            )
    if fits:
        pairs.append((slot, use))
    return fits
