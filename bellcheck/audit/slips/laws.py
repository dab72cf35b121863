"""Slips in a chance or a mean: its conditions, its direction and its law."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from bellcheck.audit.sites import (
    Change,
    Site,
    one_line,
    operands_in,
)
from bellcheck.glossary.heads import is_parameter
from bellcheck.latex.syntax import (
    Bracket,
    Name,
    Node,
    Relation,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    mentions,
    names_in,
    operators_in,
    slots_of,
    spelled,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.meaning.opaque.random_variables import conditioned
from bellcheck.notation import Concept, Property, letters, mainly


def directions(site: Site) -> Iterator[Change]:
    """A transition that runs the other way: P(s | s', a), or P for its transpose."""
    for name, call in uses_in(site.member):
        if not mainly(name, Concept.TRANSITION):
            continue
        if call is not None and call.given and isinstance(call.items[0], Name):
            one, other = call.items[0], call.given[0]
            if isinstance(other, Name) and other.text == one.text:
                yield site.exchange(one, other)
        elif call is None and name.sup[-1:] and letters.TRANSPOSE.has(name.sup[-1]):
            yield site.swap(name, spelled(replace(name, sup=name.sup[:-1])))
        elif call is None and not any(mainly(n, Concept.STATE) for n in names_in(name)):
            text = site.source(name)
            yield site.swap(name, rf"({text})^\top" if name.sup else rf"{text}^\top")


def lost_weights(site: Site) -> Iterator[Change]:
    """∇π is π ∇ log π, and a sum over a condition weighs it by its chance."""
    for total, first in operands_in(site, "sum"):
        conditions = (c for n in walk(site.member) for c in getattr(n, "given", ()))
        for each in (c for c in conditions if c.span[0] > total.span[1]):
            if any(mentions(each, index) for index in bound_names(total)):
                chances = (n for n in names_in(site.member) if mainly(n, Concept.TRANSITION))
                yield site.prefix(
                    first, f"{next(chances, letters.PROBABILITY).text}({site.source(each)})"
                )
    for node in walk(site.member):
        factors = factors_of(node)
        for at in range(len(factors) - 3):
            grad, log, law, call = factors[at : at + 4]
            if is_operator(grad, "grad") and is_operator(log, "log") and isinstance(call, Bracket):
                if isinstance(law, Name):
                    yield site.prefix(grad, site.text[law.span[0] : call.span[1]])


def lost_conditions(site: Site) -> Iterator[Change]:
    """A condition that the other side has, or one too many."""
    lists = [node.given for node in walk(*site.vocabulary) if isinstance(node, Bracket)]
    known = dict.fromkeys(
        " = ".join(map(spelled, c.members))
        for given in lists
        for c in given
        if isinstance(c, Relation)
    )
    for node in walk(site.member):
        if isinstance(node, Bracket) and any(isinstance(c, Relation) for c in node.given):
            end = node.given[-1].span[1]
            for condition in (*known, *_pinned_action(site, node)):
                yield Change((((end, end), f", {condition}"),), f"the condition ${condition}$")
            if len(node.given) > 1:
                told = f"drop the condition ${site.source(node.given[-1])}$"
                yield Change((((node.given[-2].span[1], end), ""),), told)


def _pinned_action(site: Site, conditioned: Bracket) -> list[str]:
    """A_t = a beside S_t = s, where the other side has an action."""
    actions = [
        n
        for n in names_in(*site.vocabulary[:1])
        if mainly(n, Concept.ACTION) and n.text.islower() and not n.sub
    ]
    match conditioned.given:
        case (Relation((Name() as state, _), ("=",)),) if actions:
            letter = actions[0].text.upper() if state.text.isupper() else actions[0].text
            return [f"{spelled(replace(state, text=letter))} = {spelled(actions[0])}"]
    return []


def lost_actions(site: Site) -> Iterator[Change]:
    """The action that a transition lost: P(s' | s) for P(s' | s, a)."""
    names = names_in(site.member, *site.vocabulary[:1])
    actions = dict.fromkeys(
        spelled(n)
        for n in names
        if mainly(n, Concept.ACTION) and n.text.islower() and n.font != "cal"
    )
    for node in walk(site.member):
        for name, call in pairwise(factors_of(node)):
            if (
                mainly(name, Concept.TRANSITION)
                and isinstance(call, Bracket)
                and len(call.given) == 1
            ):
                end = call.given[0].span[1]
                yield from (
                    Change((((end, end), f", {a}"),), f"the condition ${a}$") for a in actions
                )


def labels(site: Site) -> Iterator[Change]:
    """Two arguments the other way round, or one argument or law for another."""
    laws = sorted({spelled(n) for n in names_in(site.member, *site.vocabulary[:1]) if _is_law(n)})
    for mean in operators_in(site.member, "E"):
        for law in filter(_is_law, names_in(*mean.sub)):
            # A law and its density often differ only in case.
            others = (each for each in laws if each.lower() != spelled(law).lower())
            yield from (site.swap(law, each, is_typo=not law.sub) for each in others)
    uses = [(n, call) for n, call in uses_in(site.member, *site.vocabulary[:1]) if call is not None]
    for _, call in uses_in(site.member):
        if call is not None and len(call.items) == 2 and all(map(letters.LAWS.has, call.items)):
            yield site.exchange(*call.items)
        if call is None:
            continue
        if len(call.items) == len(call.given) == 1:
            yield replace(site.exchange(call.items[0], call.given[0]), is_typo=False)
        for at, slot in enumerate(call.items):
            alike = (c.items[at] for _, c in uses if len(c.items) == len(call.items))
            named = dict.fromkeys(spelled(each) for each in alike if isinstance(each, Name))
            if isinstance(slot, Name):
                yield from (site.swap(slot, o, is_typo=False) for o in named if o != spelled(slot))


def _is_law(name: Name) -> bool:
    return letters.LAWS.has(name) or name == letters.SECOND_LAW or mainly(name, Concept.POLICY)


def givens(site: Site) -> Iterator[Change]:
    """A condition that a chance or a mean of plain variables has lost.

    Between the states of a process, the Markov property drops conditions.
    """
    calls = [call for _, call in conditioned(site.member, *site.vocabulary[:1])]
    # So does a σ-algebra within another.
    decorated = any(name.sub or name.primes or name.font == "cal" for name in names_in(*calls))
    if not decorated and not site.glossary.raised(Property.STRUCTURED):
        yield from more_conditions(site)


def more_conditions(site: Site) -> Iterator[Change]:
    """Each chance or mean, given also what another is given or asked for."""
    calls = [call for _, call in conditioned(site.member, *site.vocabulary[:1])]
    asked = (call.items for head, call in conditioned(site.member) if isinstance(head, Name))
    others = {_as_written(each) for call in calls for each in call.given}
    others |= {_as_written(each) for items in asked for each in items}
    for _, call in conditioned(site.member):
        end = slots_of(call)[-1].span[1]
        for each in sorted(others - set(map(_as_written, slots_of(call)))):
            joint = "," if call.given else r" \mid"
            yield Change((((end, end), f"{joint} {each}"),), f"the condition ${each}$")


def _as_written(event: Node) -> str:
    return " = ".join(map(spelled, event.members if isinstance(event, Relation) else [event]))


def scores(site: Site) -> Iterator[Change]:
    """The score that is lost when a gradient moves into a mean whose law has the parameter."""
    for mean, operand in operands_in(site, "E"):
        inside = factors_of(unwrapped(operand))
        moved = is_operator(inside[0], "grad") and inside[1:]
        match mean.sub:
            case (Relation((Name() as drawn, Name() as law), ("∼",)),) if moved:
                end = inside[-1].span[1]
                score = rf"{site.source(inside[0])} \log {spelled(law)}({spelled(drawn)})"
                term = f"{site.text[inside[1].span[0] : end]} {score}"
                if any(map(is_parameter, law.sub)):
                    told = f"the term ${one_line(term)}$"
                    yield Change((((end, end), f" + {term}"),), told, is_typo=False)
