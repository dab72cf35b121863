"""What a document declares about its letters: as a whole, and in short inline formulas."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from bellcheck.audit import prose
from bellcheck.language.terms import ACTION, STATE, Interval, Sort
from bellcheck.latex.syntax import Bracket, Chain, Name, Node, Numeral, Relation, Sum
from bellcheck.meaning.context import Context
from bellcheck.meaning.indices import INTEGER_LETTERS
from bellcheck.meaning.lexicon import SCALAR_LETTERS
from bellcheck.meaning.shapes import factors_of, is_name, names_in, spelled, walk

_RESERVED = INTEGER_LETTERS | frozenset("rRvVqQpPwdgcb")


def survey(context: Context, nodes: Sequence[Node], text: str) -> None:
    """Learn from a whole document which letters it uses for what."""
    names = names_in(*nodes)
    marks = {(name.text, name.accent) for name in names}
    marks |= {(name.text, "_") for name in names if name.sub and name.text == "r"}
    votes: dict[str, Counter[Sort]] = {}
    for node in walk(*nodes):
        for name, call in pairwise(factors_of(node)):
            if isinstance(name, Name) and isinstance(call, Bracket):
                marks.add((name.text, "("))
                for letter, sort in _votes(name, call):
                    votes.setdefault(letter, Counter())[sort] += 1
    context.decorated = frozenset(marks)
    if ("c", "(") in marks and ("r", "(") not in marks:
        context.costs_from = 0
    elif prose.speaks_of_costs(text):
        context.costs_from = prose.first_cost(text)
    context.start_letters = {letter for node in nodes for letter in _start_letters(node)}
    for letter, counted in votes.items():
        context.letters.setdefault(letter, counted.most_common(1)[0][0])
    for usual, other in ("sx", "au"):
        # Where states are s and actions a, the letters x and u are free for other things.
        if usual in votes and other not in votes:
            del context.letters[other]
    if ("γ", "") not in marks:
        powers = Counter(n.text for n in names if n.text in "βαλ" and n.sup)
        named = "α" * ("discount" in text.lower() and context.costs_from is not None)
        used = [letter for letter in "β" + named if (letter, "") in marks]
        context.discount = next(iter([*(letter for letter, _ in powers.most_common()), *used]), "γ")
        if context.discount == "λ" or (context.discount == "α" and not powers["α"] > 1):
            context.discount = next(iter(used), "γ")


def _start_letters(member: Node) -> Iterator[str]:
    for node in walk(member):
        match node:
            case Name("d", sub=scripts, sup=(_,)):
                yield from (n.text for n in scripts if isinstance(n, Name) and n.text in "μρν")
            case Relation((Name("s" | "x", sub=(Numeral("0"),)), Name(text, sup=())), ("∼",)):
                yield text


def _votes(name: Name, call: Bracket) -> list[tuple[str, Sort]]:
    listed = [*call.given, *call.items]
    if name.text in "PpT" and len(call.given) == 2 and len(call.items) == 1:
        sorts = [STATE, ACTION, STATE]
    elif (name.text in "Qqrcg" and len(call.items) == 2) or (name.text == "π" and call.given):
        sorts = [STATE, ACTION]
    else:
        return []
    if len(listed) != len(sorts):
        return []
    return [
        (node.text.lower(), sort)
        for node, sort in zip(listed, sorts, strict=True)
        if isinstance(node, Name) and node.text.isascii() and node.text.isalpha()
        if len(node.text) == 1 and node.text.lower() not in _RESERVED
    ]


def reward_form(nodes: Sequence[Node]) -> str | None:
    """The most general way in which these formulas write the reward."""
    counts = [
        len(call.items)
        for node in walk(*nodes)
        for name, call in pairwise(factors_of(node))
        if isinstance(name, Name) and is_name(name, "rRc") and not (name.sub or name.sup)
        if isinstance(call, Bracket) and all(is_name(item, "sxSXauAU") for item in call.items)
    ]
    return "sas"[: max(counts)] if counts else None


def _number(node: Node) -> Fraction | None:
    match node:
        case Numeral(text) if len(text) < 20:
            return Fraction(text)
        case Sum((Numeral(text),), ("-",)) if len(text) < 20:
            return -Fraction(text)
    return None


def _subject(node: Node) -> str | None:
    first, *calls = factors_of(node)
    if isinstance(first, Name) and is_name(first, "rRc") and not (first.accent or first.sup):
        return "rewards" if all(isinstance(call, Bracket) for call in calls) else None
    return spelled(node) if is_name(node, SCALAR_LETTERS | set("δτη")) else None


def stated_range(chain: Chain) -> tuple[str, Interval] | None:
    """γ ∈ (0, 1), 0 ≤ r(s, a) ≤ 1, α > 0, or r : S × A → [0, 1]."""
    members, signs = chain.members, "".join(link.sign for link in chain.links)
    if chain.continues or not signs:
        return None
    last = members[-1]
    if isinstance(last, Relation) and last.signs[-1] == "→":
        last, signs = last.members[-1], "→"
    if signs in ("∈", ":→", "→") and isinstance(last, Bracket) and len(last.items) == 2:
        low, high = map(_number, last.items)
        closer = last.closer or {"(": ")", "[": "]"}.get(last.kind)
        subject = _subject(members[0])
        if subject and low is not None and high is not None and low < high and closer:
            return subject, Interval(low, high, last.kind == "(", closer in ")[")
    elif len(members) == 3 and set(signs) <= set("≤<") and (subject := _subject(members[1])):
        low, high = _number(members[0]), _number(members[2])
        if low is not None and high is not None and low < high:
            return subject, Interval(low, high, signs[0] == "<", signs[1] == "<")
    elif signs in (">", "≥") and _number(last) == 0 and (subject := _subject(members[0])):
        return (
            (subject, Interval(Fraction(0), None, signs == ">")) if subject != "rewards" else None
        )
    return None
