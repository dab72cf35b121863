"""Writing out the document's definitions in a formula, as text, where they cannot be read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, reduce

from bellcheck.glossary import Definition, Glossary, Head
from bellcheck.glossary.heads import fit, is_parameter
from bellcheck.latex.syntax import Bracket, Dots, Name, Node, Numeral, Operator, Product, Ratio, Sum
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    joined,
    names_in,
    operators_in,
    rewritten,
    scripts_of,
    slots_of,
    stem,
    uses_in,
    walk,
)
from bellcheck.meaning.opaque.draws import with_gaussian_policy
from bellcheck.meaning.opaque.standard import with_policy_means, written_out
from bellcheck.notation import Concept, letters, mainly, written_as

_MOST_ALONE, _MOST_AT_ONCE = 3, 6
_DEEPEST = 4
_LARGEST = 900  # Nodes.
_INDICES = (Concept.STATE, Concept.ACTION)
_UNUSED = 3  # So many primes make a letter that no author has.


def unfoldings(
    glossary: Glossary, nodes: Sequence[Node]
) -> Iterator[tuple[tuple[Node, ...], tuple[Definition, ...]]]:
    """The nodes as they are, then with one definition written out, all but one, and all."""
    nodes = with_gaussian_policy(glossary, with_policy_means(nodes))
    yield tuple(nodes), ()
    nodes = written_out(glossary, nodes)  # Before a law in a divergence loses its name.
    found = _applicable(glossary, nodes)[:_MOST_ALONE]
    for definition in found if len(found) > 1 else ():
        yield tuple(written_out_once(node, definition) for node in nodes), (definition,)
    for kept in found if len(found) > 2 else ():
        others = tuple(each for each in found if each is not kept)
        yield (
            written_out(glossary, [reduce(written_out_once, others, node) for node in nodes]),
            others,
        )
    for definition in found:
        if any(
            name.text == definition.head.name.text
            for name in names_in(definition.body or definition.head.name)
        ):
            yield (written_out_once(nodes[0], definition), *nodes[1:]), (definition,)
    used: tuple[Definition, ...] = ()
    for _ in range(_DEEPEST):
        # One that has its own symbol in it is written out once.
        fresh = [d for d in _applicable(glossary, nodes) if d not in used or not _recurs(d)]
        for definition in fresh[:_MOST_AT_ONCE]:
            nodes = written_out(glossary, [written_out_once(node, definition) for node in nodes])
            used = tuple(dict.fromkeys((*used, definition)))
        if not fresh or len(walk(*nodes)) > _LARGEST:
            return
        yield tuple(nodes), used


def _recurs(definition: Definition) -> bool:
    own = stem(definition.head.name)
    return definition.body is None or any(stem(name) == own for name in names_in(definition.body))


def _applicable(glossary: Glossary, nodes: Sequence[Node]) -> list[Definition]:
    found: dict[Definition, None] = {}
    variables = [s for node in nodes for o in operators_in(node, "grad") for s in o.sub]
    for name, call in uses_in(*nodes):
        if any(factors_of(each)[0] == name for each in variables):
            continue
        fits = (each for each in glossary.defining(name) if _fitted(each, name, call) is not None)
        if (latest := next(fits, None)) is not None:
            found[latest] = None
    return list(found)


def _fitted(definition: Definition, name: Name, call: Bracket | None) -> Node | None:
    """Also under a power or a transpose, as in δ_t²."""
    if (found := _instance(definition, name, call)) is not None or not name.sup:
        return found
    top = name.sup[-1]
    powers = letters.TRANSPOSE.has(top) or top in (Numeral("2"), Sum((Numeral("1"),), ("-",)))
    base = _instance(definition, replace(name, sup=name.sup[:-1]), call) if powers else None
    return None if base is None else Bracket("(", (base,), sup=(top,))


def _as_a_call(head: Head) -> Head:
    """Ω(q), which may be an operator at work, is a function all the same."""
    if head.operand is None or head.call is not None:
        return head
    return replace(head, call=Bracket("(", (head.operand,)), operand=None)


@lru_cache(maxsize=1024)
def _instance(definition: Definition, name: Name, call: Bracket | None) -> Node | None:
    """The body with the use's arguments. A binder that would capture one is renamed."""
    head, body = _as_a_call(definition.head), definition.body
    if body is None or head.operand or head.prefix:
        return None
    if definition.up_to_scale and (body := _normalised(head, body)) is None:
        return None
    call = call if head.call is not None else None
    pairs = fit(head, name, call, lenient=False)
    # L stands for L(π, λ), where the definition shows what it is a function of.
    bare_use = (
        call is None
        and (definition.head.operand is None or is_parameter(definition.head.operand))
        and (
            not any(written_as(s, *_INDICES) for s in slots_of(head.call))
            or (letters.FUNCTIONS.has(name) and slots_of(head.call) == (letters.VARIABLE,))
        )
    )
    if pairs is None or (len(slots_of(call)) != len(slots_of(head.call)) and not bare_use):
        return None
    pairs = [
        (slot, use) for slot, use in pairs if use is not None or slot not in slots_of(head.call)
    ]
    changed = dict(_solved(slot, use) for slot, use in pairs if slot != use)
    clocks = names_in(*(script for slot in changed for script in scripts_of(slot)))
    if set(clocks) & set(names_in(rewritten(body, lambda n: Dots() if n in changed else None))):
        return None
    if not all(isinstance(slot, Name) and use is not None for slot, use in changed.items()):
        return None
    binders = (n for each in walk(body) if isinstance(each, Operator) for n in bound_names(each))
    bound = set(binders)
    moved = names_in(*(use for use in changed.values() if use is not None))
    renamed = {name: replace(name, primes=name.primes + _UNUSED) for name in bound if name in moved}
    if bound & set(changed) or not set(changed) <= {
        *walk(body),
        *(replace(n, sup=()) for n in names_in(body)),
    }:
        return None
    changed.update(renamed.items())

    def change(node: Node) -> Node | None:
        raised = isinstance(node, Name) and node.sup and node not in changed
        if raised and isinstance(node, Name) and (new := changed.get(replace(node, sup=()))):
            return Bracket("(", (new,), sup=tuple(rewritten(top, change) for top in node.sup))
        return changed.get(node)

    return Bracket("(", (rewritten(body, change),), silent=True)


def _normalised(head: Head, weight: Node) -> Node | None:
    """A law that is only given up to a factor, divided by its total."""
    actions = [each for each in slots_of(head.call) if mainly(each, Concept.ACTION)]
    if len(actions) != 1:
        return None
    other = replace(actions[0], primes=actions[0].primes + 2 * _UNUSED)
    total = Bracket("(", (rewritten(weight, lambda node: other if node == actions[0] else None),))
    return Ratio(weight, Product((Operator("sum", (other,)), total)))


def _solved(slot: Node, use: Node | None) -> tuple[Node, Node | None]:
    """The letter of a parameter, and what it is in the use: n is (k − 1) where n + 1 is k."""
    match slot:
        case Name(sub=(own,)) if isinstance(use, Name) and replace(use, sub=(own,)) == slot:
            if len(use.sub) == 1 and not isinstance(own, Numeral):
                return _solved(own, use.sub[0])
        case Sum((Name() as letter, Numeral() as shift), ("+", sign)) if use is not None:
            return letter, Bracket(
                "(", (Sum((use, shift), ("+", "-" if sign == "+" else "+")),), silent=True
            )
    return slot, Bracket("(", (use,), silent=True) if isinstance(use, Sum) else use


def written_out_once(node: Node, definition: Definition) -> Node:
    def change(part: Node) -> Node | None:
        if not isinstance(part, Product | Name):
            return None
        factors, made = list(factors_of(part)), []
        while factors:
            first = factors.pop(0)
            call = factors[0] if factors and isinstance(factors[0], Bracket) else None
            call = None if call is None or call.silent else call
            own = isinstance(first, Name) and first.text == definition.head.name.text
            own = (
                own
                and isinstance(first, Name)
                and (first.accent, first.primes)
                == (definition.head.name.accent, definition.head.name.primes)
            )
            body = _fitted(definition, first, call) if own and isinstance(first, Name) else None
            if isinstance(body, Bracket) and _as_a_call(definition.head).call and call is not None:
                body = replace(body, sup=body.sup + call.sup)
                factors.pop(0)
            kept = isinstance(first, Name) and not letters.EULER.has(first)
            kept = kept or is_operator(first, "grad")
            if not (kept or body) and isinstance(first, Name):  # In the exponent of e.
                body = replace(first, sup=tuple(rewritten(top, change) for top in first.sup))
            made.append(body or (first if kept else rewritten(first, change)))
        return joined(made)

    return rewritten(node, change)
