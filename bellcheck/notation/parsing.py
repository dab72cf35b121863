"""Parsing for meaning: letters that are really operators become operators."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import TypeGuard

from bellcheck.latex import parse
from bellcheck.latex.syntax import (
    Bracket,
    Chain,
    Name,
    Node,
    Numeral,
    Operator,
    Parsed,
    Product,
    Relation,
)
from bellcheck.latex.trees import (
    factors_of,
    is_operator,
    last_primed,
    names_in,
    operators_in,
    rewritten,
    walk,
)
from bellcheck.latex.variants import told_apart
from bellcheck.notation import Concept, mainly
from bellcheck.notation.arrays import collapsed
from bellcheck.notation.letters import (
    CURRENCY,
    EXPECTATION,
    POSITIVE,
    PREFERENCE,
    REALS,
    RESPONSES,
    VARIANCE,
    WHOLE_NUMBERS,
)
from bellcheck.notation.limits import with_implied_indices
from bellcheck.notation.spellings import usual
from bellcheck.notation.transposes import with_transposes

# <f, g> where an operand must stand. One character for one keeps every span.
_ANGLES = re.compile(r"((?:^|[=+\-&(]|\\\\|\\leq?|\\geq?)\s*)<([^<>=,]+,[^<>=,]+)>")

# P(s \xrightarrow{a} s'), whose label the parser would take for a remark.
_ARROW = re.compile(
    r"([PpTRr]\}?(?:_\{|\()s\s*)(\\xrightarrow\{a\}|\\(?:overset|stackrel)\{a\}\{\\(?:to|rightarrow)\})"
)

# E{G | s}, where Markdown has eaten the backslashes of its braces.
_INSIDE = r"(?:[^{}|]|\{(?:[^{}|]|\{[^{}|]*\})*\})"
_BRACES = re.compile(
    rf"((?:Pr|(?<![a-zA-Z])[EP]|\\math\w+\{{[EP]\}})(?:_(?:\\\w+|\w|\{{{_INSIDE}*\}}))?\s*)"
    rf"\{{((?![\s(\[]|\\left|\\[bB]ig){_INSIDE}+(?:\||\\mid\b){_INSIDE}+)(?<!\\)\}}"
)


@lru_cache(maxsize=2048)
def parse_formula(text: str) -> Parsed:
    text = _ARROW.sub(lambda found: found[1] + ",a,".ljust(len(found[2])), text)
    text = _BRACES.sub(r"\1(\2)", text)
    parsed = parse(_ANGLES.sub(r"\1⟨\2⟩", text) if "<" in text else text)
    parsed = told_apart(parsed, text)
    chains, misprints = [], list(parsed.misprints)
    spelt = iter(with_transposes([_member(m) for chain in parsed.chains for m in chain.members]))
    for chain in parsed.chains:
        members, supplied = with_implied_indices(list(islice(spelt, len(chain.members))))
        chains.append(_with_its_sign(replace(chain, members=members)))
        misprints += supplied
    return Parsed(tuple(chains), tuple(misprints))


def _member(written: Node) -> Node:
    return usual(_respelled(_with_named_variance(collapsed(written))))


def _with_its_sign(chain: Chain) -> Chain:
    """n ∈ ℤ_{>0} and n ∈ ℕ^+ say that n > 0."""
    if [link.sign for link in chain.links] != ["∈"] or not isinstance(chain.members[0], Name):
        return chain
    match chain.members[-1]:
        case Name(sub=(Relation((_, Numeral() as least), (">" | "≥" as sign,)),), sup=()) as within:
            pass
        case Name(sub=(mark,), sup=()) | Name(sub=(), sup=(mark,)) as within if POSITIVE.has(mark):
            least, sign = Numeral("0"), "≥" if REALS.has(within) else ">"
        case _:
            return chain
    if not (WHOLE_NUMBERS.has(within) or REALS.has(within)) or within.font not in ("bb", "bold"):
        return chain
    members = chain.members[0], replace(least, span=within.span)
    return replace(chain, members=members, links=(replace(chain.links[0], sign=sign),))


def _with_named_variance(member: Node) -> Node:
    """With nothing to act on, as in d Var / db, Var names a number."""
    variances = operators_in(member, "Var")
    acting = (factor for node in walk(member) for factor in factors_of(node)[:-1])
    if not variances or any(factor in variances for factor in acting):
        return member
    return rewritten(member, lambda n: Name("Var", "text", span=n.span) if n in variances else None)


def _respelled(member: Node) -> Node:
    signs = any(isinstance(node, Relation) and node.signs == (">",) for node in walk(member))
    spells = signs or any(
        EXPECTATION.has(n) or CURRENCY.has(n) or _is_variance(n) for n in names_in(member)
    )
    return rewritten(member, _in_product) if spells else member


def _in_product(node: Node) -> Node | None:
    if not isinstance(node, Product):
        return None
    factors = [_respelled(each) for each in node.factors if not CURRENCY.has(each)]
    if len(factors) < 2:
        return factors[0] if factors else None
    for at, following in enumerate(factors[1:]):
        factors[at : at + 2] = _preference(_expectation(factors[at], following), following)
    return replace(node, factors=tuple(factors))


def _preference(head: Node, call: Node) -> tuple[Node, Node]:
    """P(y_w ≻ y_l | x) is a function of two responses, which only a model can give."""
    chance = is_operator(head, "Pr") or mainly(head, Concept.TRANSITION)
    match call:
        case Bracket(items=(Relation((Name() as one, Name() as other), (">",)),)) if chance:
            if RESPONSES.has(one) and one.text == other.text and isinstance(head, Name | Operator):
                name = replace(PREFERENCE, sub=head.sub, sup=head.sup, span=head.span)
                return name, replace(call, items=(one, other))
    return head, call


def _expectation(factor: Node, following: Node) -> Node:
    """E is an expectation if it has a subscript, or a bracket follows. 𝕍 is a variance."""
    if isinstance(factor, Name) and EXPECTATION.has(factor) and not factor.accent:
        law = last_primed(factor.sub, factor.primes) if factor.primes else factor.sub
        if law or (law is not None and isinstance(following, Bracket)):
            return Operator("E", law, factor.sup, span=factor.span)
    if _is_variance(factor) and isinstance(following, Bracket):
        return Operator("Var", factor.sub, factor.sup, span=factor.span)
    return factor


def _is_variance(node: Node) -> TypeGuard[Name]:
    return VARIANCE.has(node) and node.font == "bb"
