"""Slips in the form of a member: signs, brackets, operators and whole terms."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from bellcheck import notation
from bellcheck.audit.sites import (
    Change,
    Site,
    one_line,
    operands_in,
    outside_scripts,
    sums_in,
)
from bellcheck.latex.syntax import (
    Bracket,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Ratio,
    Slice,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    names_in,
    spelled,
    walk,
)
from bellcheck.notation import Concept, letters, mainly


def ratios(site: Site) -> Iterator[Change]:
    """A ratio upside down, or the two sides of a difference or a divergence exchanged."""
    for node in outside_scripts(site):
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


def signs(site: Site) -> Iterator[Change]:
    yield from inner_signs(site)
    if not isinstance(site.member, Sum):
        yield site.prefix(site.member, "-")


def inner_signs(site: Site) -> Iterator[Change]:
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


def complements(site: Site) -> Iterator[Change]:
    """1 − γ x for (1 − γ) x."""
    for node in sums_in(site):
        for one, sign, term in zip(node.terms, node.signs[1:], node.terms[1:], strict=False):
            first, *rest = factors_of(term)
            if one == Numeral("1") and sign == "-" and rest and letters.CONSTANTS.has(first):
                patches = ((one.span[0],) * 2, "("), ((first.span[1],) * 2, ")")
                yield Change(patches, f"brackets around $1 - {site.source(first)}$")


def wrong_operators(site: Site) -> Iterator[Change]:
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


def whole_terms(site: Site) -> Iterator[Change]:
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
