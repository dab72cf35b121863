"""The small edits that might mend a formula, a function for each kind of slip."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

from bellcheck import notation
from bellcheck.audit.sites import (
    Change,
    Site,
    counters_in,
    one_line,
    operands_in,
    patched,
    summands_in,
    sums_in,
)
from bellcheck.glossary.heads import is_parameter
from bellcheck.language.terms import Sort
from bellcheck.latex.syntax import (
    Bracket,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Ratio,
    Relation,
    Slice,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    joined,
    mentions,
    names_in,
    operators_in,
    scripts_of,
    slots_of,
    spelled,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.meaning.indices import INTEGER_LETTERS
from bellcheck.meaning.opaque.random_variables import conditioned
from bellcheck.notation import Concept, Property, letters, mainly

_MOST_FACTORS = 3
_MOST_NUMBERS = 6


def discounts(site: Site) -> Iterator[Change]:
    gamma = site.gamma
    for node in walk(site.member):
        for factor in node.factors if isinstance(node, Product) else ():
            if isinstance(factor, Name) and site.is_discount(factor):
                yield site.swap(factor, "")
                yield site.swap(factor, gamma if factor.sup else f"{gamma}^2")
        if isinstance(node, Ratio) and site.is_discount(node.above):
            yield site.swap(node.above, "1")
        elif isinstance(node, Ratio) and any(map(site.is_discount, names_in(node.below))):
            yield (
                site.swap(node.above, gamma)
                if node.above == Numeral("1")
                else site.prefix(node.above, gamma)
            )
        for before, name in pairwise(factors_of(node)):
            weighted = isinstance(before, Bracket) and mainly(name, *notation.TABLES)
            if weighted and not any(map(site.is_discount, factors_of(node))):
                yield site.prefix(name, gamma)
    for term in summands_in(site):
        if not site.is_discount(factors_of(term)[0]):
            yield site.prefix(term, gamma)
    for operator, first in operands_in(site, "sum"):
        match operator.sub:
            case (Relation((Name() as index, low), _),) if index.text in INTEGER_LETTERS:
                power = spelled(index) + (f"-{spelled(low)}" if low != Numeral("0") else "")
                edit = site.swap if site.is_discount(first) else site.prefix
                for each in dict.fromkeys((power, spelled(index))):
                    yield edit(first, f"{gamma}^{{{each}}}")


def _integers(site: Site) -> Iterator[Node]:
    """Each whole script, limit or exponent that is an integer."""
    for node in walk(site.member):
        for script in scripts_of(node):
            if isinstance(script, Relation):
                script = script.members[-1]
            if isinstance(script, Bracket) and len(script.items) == 1:
                script = script.items[0]
            for part in (script.first, script.last) if isinstance(script, Slice) else (script,):
                leaves = [n for n in walk(part) if not isinstance(n, Sum)]
                if all(isinstance(n, Numeral) or _is_counter(n) for n in leaves):
                    if not (
                        isinstance(node, Operator) and script in node.sub and _is_counter(part)
                    ):
                        yield part


def _is_counter(node: Node) -> bool:
    return isinstance(node, Name) and node.text in INTEGER_LETTERS and not node.sub


def _shifted(node: Node, step: int) -> str | None:
    terms = (
        list(zip(node.signs, node.terms, strict=True)) if isinstance(node, Sum) else [("+", node)]
    )
    numerals = [(sign, t.text) for sign, t in terms if isinstance(t, Numeral)]
    if not all(text.isdigit() for _, text in numerals):
        return None
    constant = step + sum(int(sign + text) for sign, text in numerals)
    letters = "".join(sign + spelled(t) for sign, t in terms if not isinstance(t, Numeral))
    if not letters:
        return str(constant) if constant >= 0 else None
    return letters.removeprefix("+") + (f"{constant:+}" if constant else "")


def _shifts(site: Site) -> Iterator[Change]:
    for node in _integers(site):
        for step in (1, -1):
            if (new := _shifted(node, step)) is not None:
                yield site.swap(node, new)


def _counter_swaps(site: Site) -> Iterator[Change]:
    counters = counters_in(site)
    for node in _integers(site):
        for leaf in walk(node):
            if not isinstance(leaf, Sum):
                others = (
                    c for c in counters if c not in spelled(node).replace("+", "-").split("-")
                )
                yield from (site.swap(leaf, other) for other in others)
        if isinstance(node, Name):
            summed = (spelled(n) for o, _ in operands_in(site, "sum") for n in bound_names(o))
            yield from (site.swap(node, f"{spelled(node)}+{s}") for s in summed if s in counters)


def _member_swaps(site: Site) -> Iterator[Change]:
    """Another state for a state, another action for an action."""

    def sort_of(name: Name) -> Sort | None:
        sort = site.sorts.get(name.text.lower())
        return sort if sort and sort.finite and name.font != "cal" and not name.sup else None

    known = names_in(site.member, *site.vocabulary[:1])
    for name in filter(sort_of, names_in(site.member)):
        alike = {spelled(other) for other in known if sort_of(other) is sort_of(name)}
        if not name.sub:
            alike |= {name.text + "'" * count for count in (name.primes + 1, 0)}
        nearest = sorted(alike - {spelled(name)}, key=lambda other: (other[0] != name.text, other))
        yield from (site.swap(name, other) for other in nearest if _in_scope(site, other, name))


def _namesakes(site: Site) -> Iterator[Change]:
    """The same letter with the decorations that it has elsewhere: v^{(t)} for v, π for π'."""
    others = names_in(site.member, *site.vocabulary)
    written = Counter(map(spelled, names_in(site.member, *site.vocabulary[:1])))
    yield from _lone_marks(site)
    for name in (
        each for each in names_in(site.member) if mainly(each, *notation.TABLES, Concept.POLICY)
    ):
        own = spelled(name)
        alike = {
            spelled(other): other for other in (*others, letters.PI) if other.text == name.text
        }
        for spelling, other in alike.items():
            if mainly(name, Concept.POLICY):
                unheard_of = (
                    site.glossary.survey.mentions.get(own, 0) < 2
                    and written[own] == 1
                    and bool(name.sub)
                )
                # Where both policies are still there afterwards, no tie between them is undone.
                is_typo = unheard_of or (written[own] > 1 and written[spelling] > 0)
            else:
                counters = map(spelled, names_in(*other.sub, *other.sup))
                usable = all(_in_scope(site, counter, name) for counter in counters)
                is_typo = usable and _uncounted(name) == _uncounted(other)
            # An index that was lost is a slip; one that is there is meant.
            loses_index = (
                not mainly(name, Concept.POLICY)
                and name != _uncounted(name)
                and other == _uncounted(other)
            )
            if spelling != own and not loses_index:
                yield site.swap(name, spelling, is_typo=is_typo)


def _in_scope(site: Site, index: str, at: Node) -> bool:
    """Whether an index means something at a place: it is free, or the place is under its binder."""
    binding = [
        node
        for node in walk(site.member, *site.vocabulary[:1])
        for factor in (node.factors if isinstance(node, Product) else ())
        if isinstance(factor, Operator) and index in map(spelled, bound_names(factor))
    ]
    under = {id(each) for each in walk(*binding)}
    elsewhere = (n for n in names_in(site.member, *site.vocabulary[:1]) if id(n) not in under)
    return not binding or id(at) in under or index in map(spelled, elsewhere)


def _uncounted(name: Name) -> Name:
    """The name without the scripts that count steps or iterates."""

    def kept(scripts: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(script for script in scripts if not all(map(_is_counter, names_in(script))))

    return replace(name, sub=kept(name.sub), sup=kept(name.sup))


def _lone_marks(site: Site) -> Iterator[Change]:
    """The one π among stars, or the one star among π's."""
    names = names_in(site.member, *site.vocabulary[:1])
    marks = Counter(n.text for n in names if mainly(n, Concept.POLICY) or n == letters.OPTIMAL)
    policies = {
        (name.primes, name.accent, name.sup) for name in names if mainly(name, Concept.POLICY)
    }
    if len(marks) == 2 and policies == {(0, "", ())}:
        for value in names_in(site.member):
            for mark in value.sub + value.sup if mainly(value, *notation.TABLES) else ():
                if isinstance(mark, Name) and marks[mark.text] == 1:
                    other = letters.PI if mark == letters.OPTIMAL else letters.OPTIMAL
                    yield site.swap(mark, spelled(other))


def _ratios(site: Site) -> Iterator[Change]:
    """A ratio upside down, or the two sides of a difference or a divergence exchanged."""
    scripts = {id(n) for node in walk(site.member) for n in walk(*scripts_of(node))}
    for node in (each for each in walk(site.member) if id(each) not in scripts):
        match node:
            case Ratio(one, other) | Bracket(items=(one,), versus=(other,)):
                texts = site.source(one), site.source(other)
                patches = (
                    (one.span, f"{{{texts[1]}}}" if len(texts[0]) == 1 else texts[1]),
                    (other.span, f"{{{texts[0]}}}" if len(texts[1]) == 1 else texts[0]),
                )
                yield Change(
                    patches, f"${one_line(texts[0])}$ and ${one_line(texts[1])}$ exchanged"
                )
            case Sum((one, other), ("+", "-")) if not isinstance(one, Numeral):
                texts = site.source(one), site.source(other)
                patches = (one.span, f"{texts[1]} "), (other.span, f" {texts[0]}")
                yield Change(
                    patches, f"${one_line(texts[0])}$ and ${one_line(texts[1])}$ exchanged"
                )


def _directions(site: Site) -> Iterator[Change]:
    """A transition that runs the other way: P(s | s', a), or P for its transpose."""
    for name, call in uses_in(site.member):
        if not mainly(name, Concept.TRANSITION):
            continue
        if call is not None and call.given and isinstance(call.items[0], Name):
            one, other = call.items[0], call.given[0]
            if isinstance(other, Name) and other.text == one.text:
                patches = (one.span, site.source(other)), (other.span, site.source(one))
                yield Change(patches, f"${site.source(one)}$ and ${site.source(other)}$ exchanged")
        elif call is None and name.sup[-1:] and letters.TRANSPOSE.has(name.sup[-1]):
            yield site.swap(name, spelled(replace(name, sup=name.sup[:-1])))
        elif call is None and not any(mainly(n, Concept.STATE) for n in names_in(name)):
            text = site.source(name)
            yield site.swap(name, rf"({text})^\top" if name.sup else rf"{text}^\top")


def _lost_weights(site: Site) -> Iterator[Change]:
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


def _factors(site: Site) -> Iterator[Change]:
    """A factor or a log that the other side has and this one lost, or a log too many."""
    own = {text for node in walk(site.member) for text, _ in _called(site, node)}
    lost = {
        text: None
        for node in walk(*site.vocabulary[:1])
        for text, _ in _called(site, node)
        if text not in own
    }
    for node in walk(site.member):
        yield from (site.swap(f, "") for f in factors_of(node)[:-1] if is_operator(f, "log"))
    places = [operand for _, operand in operands_in(site, "sum int")]
    places += [
        item
        for _, each in operands_in(site, "E")
        if isinstance(each, Bracket)
        for item in each.items
    ]
    shared = any(
        text in own for node in walk(*site.vocabulary[:1]) for text, _ in _called(site, node)
    )
    for text in list(lost)[: _MOST_FACTORS * shared]:
        for at in (places[::-1] or [site.member])[:_MOST_FACTORS]:
            if not isinstance(at, Operator) or at.kind not in ("sum", "int"):
                yield site.prefix(at, text)


def _called(site: Site, node: Node) -> Iterator[tuple[str, Node]]:
    """Each factor of a product that is a function with its arguments, or a constant."""
    factors = node.factors if isinstance(node, Product) else ()
    for name, call in zip_longest(factors, factors[1:]):
        if isinstance(name, Name) and isinstance(call, Bracket) and not letters.CONSTANTS.has(name):
            if all(isinstance(slot, Name) for slot in slots_of(call)):
                yield spelled(name) + spelled(call), name
        elif isinstance(name, Name) and letters.CONSTANTS.has(name) and not site.is_discount(name):
            yield spelled(name), name


def _signs(site: Site) -> Iterator[Change]:
    yield from _inner_signs(site)
    if not isinstance(site.member, Sum):
        yield site.prefix(site.member, "-")


def _inner_signs(site: Site) -> Iterator[Change]:
    # With the other sign, t:t+1 would run backwards.
    slices = (node for node in walk(site.member) if isinstance(node, Slice))
    ends = [each.last for each in slices if each.first in getattr(each.last, "terms", ())]
    for node in walk(site.member):
        if isinstance(node, Sum) and all(node is not end for end in ends):
            for sign, span, term in zip(node.signs, node.sign_spans, node.terms, strict=False):
                if span[0] < span[1]:
                    new = "-" if sign == "+" else "" if term is node.terms[0] else "+"
                    told = f"the other sign before ${one_line(site.source(term))}$"
                    yield Change(((span, new),), told)


def brackets(site: Site) -> Iterator[Change]:
    """A weight or operator that should cover the later terms too."""
    for node in sums_in(site):
        for term in node.terms[:-1]:
            factors = factors_of(term)
            for before, factor in pairwise(factors):
                weighs = letters.CONSTANTS.has(before) or isinstance(before, Bracket | Operator)
                if weighs and not isinstance(factor, Bracket | Mark):
                    start, end = factor.span[0], node.span[1]
                    patches = ((start, start), r"\left("), ((end, end), r"\right)")
                    yield Change(patches, f"brackets around ${one_line(site.text[start:end])}$")


def _complements(site: Site) -> Iterator[Change]:
    """1 − γ x for (1 − γ) x."""
    for node in sums_in(site):
        for one, sign, term in zip(node.terms, node.signs[1:], node.terms[1:], strict=False):
            first, *rest = factors_of(term)
            if one == Numeral("1") and sign == "-" and rest and letters.CONSTANTS.has(first):
                patches = ((one.span[0],) * 2, "("), ((first.span[1],) * 2, ")")
                yield Change(patches, f"brackets around $1 - {site.source(first)}$")


def _operators(site: Site) -> Iterator[Change]:
    return (
        replace(change, swaps_operator="log" not in change.description) for change in _swaps(site)
    )


def _swaps(site: Site) -> Iterator[Change]:
    swaps = {
        "argmax": ["max", r"arg\min"],
        "argmin": ["min", r"arg\max"],
        "max": ["min", r"arg\max"],
        "min": ["max"],
    }
    for summed, _ in operands_in(site, "sum"):
        if len(summed.sub) == 1 and any(
            mainly(name, Concept.ACTION) for name in bound_names(summed)
        ):
            yield site.swap(summed, rf"\max_{{{site.source(summed.sub[0])}}}")
    for series, _ in operands_in(site, "sum prod"):
        if series.sup:
            start = series.span[0]
            word = re.match(r"\\[a-z]+|.", site.text[start:])
            other = r"\prod" if series.kind == "sum" else r"\sum"
            if word is not None:
                yield Change((((start, start + word.end()), other),), f"${other}$ for ${word[0]}$")
    for _, operand in operands_in(site, "grad"):
        if mainly(operand, Concept.POLICY, Concept.TRANSITION):
            yield site.prefix(operand, r"\log")
    for node in walk(site.member):
        factors = factors_of(node)
        for at, operator in enumerate(factors if isinstance(node, Product) else ()):
            if isinstance(operator, Operator) and operator.kind in swaps and operator.sub:
                below = site.text[operator.sub[0].span[0] : operator.sub[-1].span[1]]
                for kind in swaps[operator.kind]:
                    yield site.swap(operator, f"\\{kind}_{{{below}}}")
                later = [f for f in factors[at + 2 :] if isinstance(f, Name)]
                if later and isinstance(factors[at + 1], Operator):
                    text, start = site.source(operator), later[-1].span[0]
                    patches = (operator.span, ""), ((start, start), f"{text} ")
                    yield Change(patches, f"${text}$ inside the sum")
            if isinstance(operator, Operator) and operator.kind == "log":
                nablas = (o for o in walk(*site.vocabulary) if isinstance(o, Operator))
                if any(o.kind == "grad" for o in nablas):
                    yield site.prefix(operator, r"\nabla")


def _conditions(site: Site) -> Iterator[Change]:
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


def _actions(site: Site) -> Iterator[Change]:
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


def _scales(site: Site) -> Iterator[Change]:
    rest = f"1-{site.gamma}"
    for node in walk(site.member):
        if isinstance(node, Ratio) and spelled(node.below).strip("()") == rest:
            if isinstance(node.above, Name):
                yield site.swap(node.above, "1", is_typo=False)
            yield site.swap(node.below, f"({rest})^2", is_typo=False)
        for factor in node.factors if isinstance(node, Product) else ():
            if isinstance(factor, Bracket | Ratio) and spelled(factor).strip("()1 ") == rest.strip(
                "1"
            ):
                yield site.swap(factor, "", is_typo=False)
            elif site.is_discount(factor):
                yield site.swap(factor, f"({rest})", is_typo=False)
    for term in summands_in(site):
        yield site.prefix(term, f"({rest})", is_typo=False)
        yield site.prefix(term, rf"\frac{{1}}{{{rest}}}", is_typo=False)
    for decay in {spelled(n) for n in names_in(site.member) if mainly(n, Concept.TRACE_DECAY)}:
        yield site.prefix(site.member, f"(1-{decay})", is_typo=False)
    yield site.prefix(site.member, "2", is_typo=False)


def _is_small(name: Name) -> bool:
    return mainly(name, Concept.STEP_SIZE, Concept.TOLERANCE, Concept.TRACE_DECAY)


def _constants(site: Site) -> Iterator[Change]:
    scripts = {id(n) for node in walk(site.member) for n in walk(*scripts_of(node))}
    for node in walk(site.member):
        if isinstance(node, Numeral) and id(node) not in scripts:
            larger = int(float(node.text[:12])) + 1
            yield site.swap(node, str(larger), is_typo=False)
    greek = dict.fromkeys(spelled(n) for n in names_in(*site.vocabulary) if _is_small(n))
    for name in names_in(site.member):
        if _is_small(name) and not name.sub:
            yield from (site.swap(name, g, is_typo=False) for g in greek if g != spelled(name))
    for term in summands_in(site):
        yield from (site.prefix(term, g, is_typo=False) for g in greek if "_" not in g)


def _values_in(*nodes: Node) -> list[str]:
    """Each V(...) or Q(...), as LaTeX."""
    return list(
        dict.fromkeys(
            spelled(name) + spelled(call)
            for node in walk(*nodes)
            for name, call in pairwise(factors_of(node))
            if letters.POTENTIALS.has(name) and isinstance(call, Bracket) and not call.given
        )
    )


def _terms(site: Site) -> Iterator[Change]:
    end = site.member.span[1]
    for value in _values_in(*site.vocabulary):
        for sign in "+-":
            yield Change((((end, end), f" {sign} {value}"),), f"the term ${sign} {value}$", False)
    for node in sums_in(site):
        for at, (span, term) in enumerate(zip(node.sign_spans, node.terms, strict=False)):
            stop = node.sign_spans[1][1] if at == 0 and node.signs[1:2] == ("+",) else term.span[1]
            if len(node.terms) > 1:
                told = f"drop ${one_line(site.source(term))}$"
                # A number cannot be added to gradients, whatever the hypotheses.
                gradients = [_has_gradient(each) for each in (*node.terms, *site.vocabulary[:1])]
                misfit = node is site.member and gradients.count(False) == 1 and not gradients[at]
                known = {name.text for name in names_in(*site.vocabulary)} | notation.letters_for(
                    Concept.REWARD, *notation.TABLES
                )
                if misfit or all(name.text in known for name in names_in(term)[:1]):
                    yield Change((((span[0], stop), ""),), told, misfit)


def _has_gradient(node: Node) -> bool:
    return any(isinstance(each, Operator) and each.kind == "grad" for each in walk(node))


def _weights(site: Site) -> Iterator[Change]:
    """The policy's weight on a summed action, or an operator on a vector."""
    operators = dict.fromkeys(
        spelled(n)
        for n in names_in(*site.vocabulary[:1])
        if mainly(n, Concept.OPERATOR) and not n.sup
    )
    for node in walk(site.member):
        for name, call in pairwise(factors_of(node)):
            if (
                mainly(name, Concept.ACTION_VALUE)
                and isinstance(call, Bracket)
                and len(call.items) == 2
            ):
                state, action = map(site.source, call.items)
                yield site.prefix(name, rf"\pi({action} \mid {state})", is_typo=False)
    for term in summands_in(site):
        if mainly(term, Concept.VALUE):
            yield from (site.prefix(term, each, is_typo=False) for each in operators)


def _coefficients(site: Site) -> Iterator[Change]:
    """A 2, a square or a constant that was lost or gained."""
    scripts = {id(n) for node in walk(site.member) for n in walk(*scripts_of(node))}
    nodes = [node for node in walk(site.member) if id(node) not in scripts]
    names = names_in(*site.vocabulary)
    weights = dict.fromkeys(
        spelled(n) for n in names if letters.TEMPERATURES.has(n) and not scripts_of(n)
    )
    terms = [*summands_in(site), *(node.below for node in nodes if isinstance(node, Ratio))]
    own = set(map(spelled, names_in(site.member)))
    for term in terms:
        yield site.prefix(term, "2", is_typo=False)
        yield from (site.prefix(term, each, is_typo=each not in own) for each in weights)
    for node in nodes:
        first, *rest = factors_of(node)
        if rest and (first == Numeral("2") or letters.TEMPERATURES.has(first)):
            yield site.swap(first, "", is_typo=False)
        if isinstance(node, Name | Bracket) and node.sup == (Numeral("2"),):
            yield site.swap(node.sup[0], "1", is_typo=False)
        if (
            rest
            and isinstance(first, Name)
            and not scripts_of(first)
            and is_operator(rest[0], "Var")
        ):
            yield site.swap(first, f"{site.source(first)}^2")
        if _is_counter(node):
            shifts = (_shifted(node, step) for step in (1, -1))
            yield from (site.swap(node, f"({new})", is_typo=False) for new in shifts)
        if isinstance(node, Ratio) and all(map(_is_counter, names_in(node.below))):
            shifts = (_shifted(node.below, step) for step in (1, -1))
            yield from (site.swap(node.below, f"{{{new}}}", is_typo=False) for new in shifts if new)
        if isinstance(node, Ratio) and isinstance(node.below, Name) and not node.below.sup:
            yield site.swap(node.below, f"{site.source(node.below)}^2", is_typo=False)
        elif isinstance(node, Ratio) and names_in(node.below):
            yield site.swap(node.below, f"{{({site.source(node.below)})^2}}", is_typo=False)


def _powers(site: Site) -> Iterator[Change]:
    """A square or an inverse that a bracket has lost."""
    for node in _outside_scripts(site):
        called = any(call is node for _, call in uses_in(site.member))
        if isinstance(node, Bracket) and not (scripts_of(node) or node.silent or called):
            inverts = any(mainly(name, Concept.IDENTITY) for name in names_in(node))
            squares = any(getattr(n, "sup", ()) == (Numeral("2"),) for n in walk(*site.vocabulary))
            for power in ["{-1}"] * inverts + ["2"] * squares:
                end = node.span[1]
                yield Change((((end, end), f"^{power}"),), f"the power ${power}$", inverts)


def _outside_scripts(site: Site) -> list[Node]:
    scripts = {id(n) for node in walk(site.member) for n in walk(*scripts_of(node))}
    return [node for node in walk(site.member) if id(node) not in scripts]


def _plain_numbers(*nodes: Node) -> list[Name]:
    """The names that are neither applied nor an argument, nor in a script."""
    uses = [(n, call) for n, call in uses_in(*nodes)]
    applied = [(n, call) for n, call in uses if call and Sum not in map(type, call.items)]
    inside = names_in(*(s for _, call in applied for s in slots_of(call)))
    inside += names_in(*(script for node in walk(*nodes) for script in scripts_of(node)))
    taken = {id(name) for name in (*inside, *(name for name, _ in applied))}
    return [name for name, _ in uses if id(name) not in taken]


def _numbers(site: Site) -> Iterator[Change]:
    """One number of the step for another."""
    known = dict.fromkeys(map(spelled, _plain_numbers(site.member, *site.vocabulary[:1])))
    sides = site.member, *site.vocabulary[:1]
    plain = not conditioned(*sides) and not any(operators_in(side, "lim") for side in sides)
    for name in _plain_numbers(site.member) if plain and 2 < len(known) <= _MOST_NUMBERS else ():
        others = (each for each in known if each != spelled(name))
        yield from (site.swap(name, each, is_typo=False) for each in others)


def _summed_values(site: Site) -> Iterator[Change]:
    """The r of Σ_r r p(r), lost or gained."""
    for total, first in operands_in(site, "sum"):
        for value in (name for name in bound_names(total) if mainly(name, Concept.REWARD)):
            own = [name for name in _plain_numbers(site.member) if name == value]
            yield site.swap(own[0], "") if own else site.prefix(first, spelled(value))


def _tables(site: Site) -> Iterator[Change]:
    """V(s) for Q(s, a), under a sum over a."""
    folds = (n for total, _ in operands_in(site, "sum max") for n in bound_names(total))
    actions = dict.fromkeys(spelled(name) for name in folds if mainly(name, Concept.ACTION))
    for name, call in uses_in(site.member):
        if mainly(name, Concept.VALUE) and call is not None and len(slots_of(call)) == 1:
            letter = letters.ACTION_VALUE.text
            table = spelled(replace(name, text=letter if name.text.isupper() else letter.lower()))
            for action in actions:
                new = f"{table}({site.source(call.items[0])}, {action})"
                yield site.swap(joined((name, call)), new)


def _labels(site: Site) -> Iterator[Change]:
    """Two arguments the other way round, or one argument or law for another."""
    laws = sorted({spelled(n) for n in names_in(site.member, *site.vocabulary[:1]) if _is_law(n)})
    for mean in operators_in(site.member, "E"):
        for law in filter(_is_law, names_in(*mean.sub)):
            others = (each for each in laws if each != spelled(law))
            yield from (site.swap(law, each, is_typo=not law.sub) for each in others)
    uses = [(n, call) for n, call in uses_in(site.member, *site.vocabulary[:1]) if call is not None]
    for _, call in uses_in(site.member):
        if call is not None and len(call.items) == 2 and all(map(letters.LAWS.has, call.items)):
            one, other = call.items
            patches = (one.span, site.source(other)), (other.span, site.source(one))
            yield Change(patches, f"${site.source(one)}$ and ${site.source(other)}$ exchanged")
        if call is None:
            continue
        if len(call.items) == len(call.given) == 1:
            one, other = *call.items, *call.given
            patches = (one.span, site.source(other)), (other.span, site.source(one))
            told = f"${site.source(one)}$ and ${site.source(other)}$ exchanged"
            yield Change(patches, told, is_typo=False)
        for at, slot in enumerate(call.items):
            alike = (c.items[at] for _, c in uses if len(c.items) == len(call.items))
            others = dict.fromkeys(spelled(each) for each in alike if isinstance(each, Name))
            if isinstance(slot, Name):
                yield from (site.swap(slot, o, is_typo=False) for o in others if o != spelled(slot))


def _is_law(name: Name) -> bool:
    return letters.LAWS.has(name) or name == letters.SECOND_LAW or mainly(name, Concept.POLICY)


def _givens(site: Site) -> Iterator[Change]:
    """A condition that a chance or a mean of plain variables has lost, or its two sides exchanged.

    Between the states of a process, the Markov property drops conditions.
    """
    calls = [call for _, call in conditioned(site.member, *site.vocabulary[:1])]
    # So does a σ-algebra within another.
    decorated = any(name.sub or name.primes or name.font == "cal" for name in names_in(*calls))
    if decorated or site.glossary.raised(Property.STRUCTURED):
        return
    others = {_as_written(each) for call in calls for each in call.given}
    for _, call in conditioned(site.member):
        end = slots_of(call)[-1].span[1]
        for each in sorted(others - set(map(_as_written, slots_of(call)))):
            joint = "," if call.given else r" \mid"
            yield Change((((end, end), f"{joint} {each}"),), f"the condition ${each}$")


def _as_written(event: Node) -> str:
    return " = ".join(map(spelled, event.members if isinstance(event, Relation) else [event]))


def _scores(site: Site) -> Iterator[Change]:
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


Kind = Callable[[Site], Iterator[Change]]
KINDS: tuple[Kind, ...] = (
    discounts,
    _conditions,
    _actions,
    _shifts,
    _member_swaps,
    _signs,
    _namesakes,
    _operators,
    brackets,
    _complements,
    _ratios,
    _directions,
    _lost_weights,
    _summed_values,
    _tables,
    _powers,
    _factors,
    _counter_swaps,
    _scales,
    _constants,
    _terms,
    _weights,
)


# A bound is mended by many edits that only make it useless, so fewer are tried, in this order.
BOUND_KINDS = (
    _operators,
    _namesakes,
    _weights,
    _constants,
    _scales,
    _shifts,
    _member_swaps,
    discounts,
    _inner_signs,
)
# Where nothing is known of the symbols, an edit of a condition or a name shows nothing.
UNINTERPRETED_KINDS = (
    *(
        each
        for each in KINDS
        if each not in (_conditions, _actions, _directions, _namesakes, _scales, _terms, _weights)
        and each is not _tables
    ),
    _coefficients,
    _labels,
    _givens,
    _scores,
    _numbers,
)
# What is defined is never negated or scaled, but it can have a wrong index.
DEFINED_KINDS = (_shifts, _member_swaps, _namesakes)


def changes(site: Site, kinds: Sequence[Kind]) -> list[Change]:
    distinct: dict[str, Change] = {}
    for kind in kinds:
        for change in kind(site):
            key = "".join(patched(site.text, change).split())
            if key not in distinct or (change.is_typo and not distinct[key].is_typo):
                distinct[key] = change
    return list(distinct.values())
