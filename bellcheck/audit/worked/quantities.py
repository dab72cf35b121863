"""The things that an example gives numbers to: γ, V(A), Q(high, wait), R_2, or a whole matrix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bellcheck import notation
from bellcheck.latex.syntax import Bracket, Name, Node, Numeral, Product, Relation, Sum
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_word,
    names_in,
    operators_in,
    rewritten,
    slots_of,
    spelled,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.notation import Concept, letters, mainly, written_as

_VALUES = (*notation.TABLES, Concept.ADVANTAGE)


def is_label(node: Node) -> bool:
    """Whether an argument or a script names one state, action or step: 3, s_2, high, B, (1, 2)."""
    match node:
        case Numeral(text):
            return text.isdigit()
        case Name(sup=(top,)) if letters.STAR.has(top):
            return True
        case Name(sub=(_, *_)):
            return all(map(is_label, node.sub)) and not node.sup
        case Name():
            random = written_as(node, Concept.STATE) and node.text.lower() in letters.FIRM_INDICES
            return is_word(node) or not (random or node.text.islower() or node.primes or node.font)
        case Relation((_, value), ("=",)):
            return is_label(value)
        case Bracket(items=items):
            return all(map(is_label, items))
        case Sum((Numeral() as number,), _):
            return is_label(number)
        case Product(factors):
            return all(isinstance(f, Name | Numeral) and f == _plain(f) for f in factors)
    return False


def _plain(node: Name | Numeral) -> Node:
    return Name(node.text, node.font) if isinstance(node, Name) else node


def is_call(name: Node, bracket: Node) -> bool:
    """V(2) is an entry of V, and γ(2) and p(1 − p) are products."""
    if not isinstance(name, Name) or not isinstance(bracket, Bracket) or bracket.silent:
        return False
    slots = slots_of(bracket)
    if bracket.kind not in "([" or not slots or letters.CONSTANTS.has(name):
        return False
    if len(slots) > 1 or isinstance(slots[0], Name | Relation) or is_label(slots[0]):
        return True
    return written_as(name, *notation.TABLES) and not has_decimals(bracket)


def parts_of(node: Node) -> tuple[Name, Bracket | None] | None:
    match factors_of(unwrapped(node)):
        case (Name() as name,):
            return name, None
        case (Name() as name, Bracket(sup=(), sub=()) as call) if is_call(name, call):
            return name, call
    return None


def label_of(node: Node) -> str:
    match node:
        case Relation((variable, value), ("=",)):  # V(s = A) is V(A), and P(x = 1) is not P(y = 1).
            usual = mainly(variable, Concept.ACTION) or letters.FIRM_INDICES.has(variable)
            return (
                label_of(value) if usual or mainly(variable, Concept.STATE_SET) else spelled(node)
            )
        case Bracket(items=items):
            return ",".join(map(label_of, items))
        case Product(factors) if is_label(node):
            return "".join(map(label_of, factors)).lower()
        case Name(text, sub=sub) if is_word(node):
            return text.lower().strip("\"'` ") + "".join(map(label_of, sub))
    return spelled(node)


def key_of(node: Node) -> str:
    """One spelling for V^π(A), v_π(A) and V(A), which authors use for one another."""
    found = parts_of(node)
    if found is None:
        return repr(node)
    name, call = found
    scripts = [each for each in name.sub + name.sup if each != letters.PI]
    text = name.text.upper() if mainly(name, *notation.TABLES) else name.text
    head = spelled(Name(text, accent=name.accent, primes=name.primes))
    marks = f"_{{{','.join(map(label_of, scripts))}}}" if scripts else ""
    if call is None:
        return head + marks
    given = f"|{','.join(map(label_of, call.given))}" if call.given else ""
    return f"{head}{marks}({','.join(map(label_of, (*call.items, *call.params)))}{given})"


def is_named(name: Name, call: Bracket | None) -> bool:
    """Whether it is one entry of one example's table, and no function of variables."""
    if call is not None:
        drawn = any(written_as(n, Concept.STATE) and not is_label(n) for n in slots_of(call))
        listed = [
            slot for slot in slots_of(call) if not (drawn and written_as(slot, Concept.ACTION))
        ]
        return any(map(is_label, listed))
    return bool(name.sub) and all(map(is_label, name.sub)) and not written_as(name, Concept.STATE)


def has_decimals(*nodes: Node) -> bool:
    return any(isinstance(node, Numeral) and "." in node.text for node in walk(*nodes))


def names_an_entry(*nodes: Node) -> bool:
    return any(is_named(*use) for use in uses_in(*nodes))


def is_closed(node: Node) -> bool:
    """Whether it is written in numbers alone."""
    marks = {*letters.TRANSPOSE, *letters.EULER, *letters.PERCENT, *letters.CLIP, *letters.TANH}
    marks |= letters.MEAN
    sums = (each for each in operators_in(node, "sum", "prod") if each.sup)
    marks |= {n.text for each in sums for n in bound_names(each)} | letters.INFINITY
    numbers = any(isinstance(each, Numeral) for each in walk(node))
    return numbers and all(name.text in marks for name in names_in(node))


def is_estimate(name: Name) -> bool:
    """Whether the text may change its value as it goes, and keep its name."""
    scripts = name.sub + name.sup
    marked = any(mainly(each, Concept.POLICY) or letters.STAR.has(each) for each in scripts)
    counted = any(isinstance(each, Numeral) for each in walk(*scripts))
    fixed = mainly(name, Concept.DISCOUNT, Concept.STEP_SIZE, Concept.TRACE_DECAY)
    fixed = fixed or written_as(name, Concept.TRANSITION)
    return not (marked or counted or fixed)


def is_exact_value(node: Node) -> bool:
    """As V*(A) and Q^π(A, go) are."""
    name = (parts_of(node) or (None,))[0]
    marks = () if name is None or not mainly(name, *notation.TABLES) else name.sub + name.sup
    return any(mainly(each, Concept.POLICY) or letters.STAR.has(each) for each in marks)


def generalised(nodes: Sequence[Node]) -> tuple[Node, ...] | None:
    """With s and s′ for the named states in their order, and a and a′ for the actions."""
    states: dict[str, Node] = {}
    actions: dict[str, Node] = {}
    taken = {spelled(name) for name in names_in(*nodes)}
    for name, call in uses_in(*nodes):
        if call is not None and mainly(name, *_VALUES) and len(call.items) <= 2:
            for slot, seen, letter in zip(
                call.items, (states, actions), (letters.STATE, letters.ACTION), strict=False
            ):
                if is_label(slot) and label_of(slot) not in seen:
                    spare = (replace(letter, primes=n) for n in range(len(taken) + 1))
                    seen[label_of(slot)] = new = next(n for n in spare if spelled(n) not in taken)
                    taken.add(spelled(new))
    renamed = states | actions
    if not renamed or len(renamed) < len(states) + len(actions):
        return None

    def argument(slot: Node) -> Node:
        new = renamed.get(label_of(slot)) if is_label(slot) else None
        if new is not None and isinstance(slot, Relation):
            return replace(slot, members=(slot.members[0], replace(new, span=slot.span)))
        return slot if new is None else replace(new, span=slot.span)

    calls = {id(call) for name, call in uses_in(*nodes) if call and is_call(name, call)}

    def change(node: Node) -> Node | None:
        if not isinstance(node, Bracket) or not (id(node) in calls or node.given):
            return None
        items = (argument(x) if id(node) in calls else rewritten(x, change) for x in node.items)
        return replace(node, items=tuple(items), given=tuple(map(argument, node.given)))

    return tuple(rewritten(node, change) for node in nodes)
