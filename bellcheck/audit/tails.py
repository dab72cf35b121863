"""A tail bound that the text takes from Hoeffding's inequality. It must be that very bound."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from bellcheck import codes, notation
from bellcheck.audit import uninterpreted, wording
from bellcheck.audit.fixes import Search
from bellcheck.audit.slips import REARRANGING_KINDS
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Trial
from bellcheck.findings import Finding
from bellcheck.glossary import Glossary
from bellcheck.glossary.glossary import REWARDS, SAMPLES
from bellcheck.latex.syntax import (
    Bracket,
    Mark,
    Node,
    Numeral,
    Operator,
    Product,
    Ratio,
    Relation,
    Sum,
)
from bellcheck.latex.trees import (
    factors_of,
    is_operator,
    names_in,
    operators_in,
    scripts_of,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.meaning.opaque.draws import grouped
from bellcheck.meaning.reading import Work
from bellcheck.notation import Concept, Property, mainly

_ONE, _TWO = Numeral("1"), Numeral("2")


def _is_an_average(node: Node) -> bool:
    first = factors_of(unwrapped(node))[0]
    return bool(operators_in(node, "sum")) or getattr(first, "accent", "") in ("bar", "hat")


def _is_a_gap(one: Node, other: Node) -> bool:
    """Between an average and its mean."""
    return _is_an_average(one) != _is_an_average(other) and bool(names_in(one) and names_in(other))


def _margin(event: Node) -> tuple[Node, int] | None:
    """The u of X̄ − μ > u, of μ > X̄ + u or of |X̄ − μ| > u, and how many tails that has."""
    if not isinstance(event, Relation) or len(event.signs) != 1 or event.signs[0] not in "<≤>≥":
        return None
    larger, smaller = event.members[:: 1 if event.signs[0] in ">≥" else -1]
    tails = 1
    if isinstance(larger, Bracket) and larger.kind == "|" and not scripts_of(larger):
        larger, tails = larger.items[0], 2
    match larger, smaller:
        case Sum((one, other), ("+", "-")), margin if not isinstance(margin, Sum):
            return (margin, tails) if _is_a_gap(one, other) else None
        case one, Sum((other, margin), ("+", "+")) if tails == 1:
            return (margin, tails) if _is_a_gap(one, other) else None
    return None


def _count(event: Node, bound: Node) -> Node | None:
    """How many samples the average has: N(a), or the one count that the bound has."""
    uses = [(n, call) for n, call in uses_in(bound) if mainly(n, *notation.INTEGERS)]
    called = [Product((n, call)) for n, call in uses if call and n.text.isupper() and n.sub]
    counts = {replace(n, sup=()) for n, _ in uses if not n.sub}
    own = counts & set(names_in(event)) or counts
    return called[0] if called else own.pop() if len(own) == 1 else None


def _width(bound: Node) -> Node:
    """The b − a of the samples' range, which is 1 unless the bound shows it."""
    below = [unwrapped(each.below) for each in walk(bound) if isinstance(each, Ratio)]
    below += [b for n in walk(bound) for a, b in pairwise(factors_of(n)) if a == Mark("/")]
    squares = (each for each in below if isinstance(each, Bracket) and each.sup == (_TWO,))
    return next((each.items[0] for each in squares if isinstance(each.items[0], Sum)), _ONE)


def _has_another_width(glossary: Glossary) -> bool:
    """Whether the text puts the rewards, or the samples, in a range that is not 1 wide."""
    ranges = filter(None, map(glossary.range_of, (REWARDS, SAMPLES)))
    return any(r.low is not None and r.high is not None and r.high - r.low != 1 for r in ranges)


def _by_hoeffding(pair: Statement) -> Statement | None:
    """The step with Hoeffding's bound in the place of its probability."""
    chance, bound = pair.members
    match factors_of(chance):
        case (head, Bracket(items=(event,), given=())) if pair.links[0].sign == "≤":
            probable = is_operator(head, "Pr") or mainly(head, Concept.TRANSITION)
            found, count = _margin(event) if probable else None, _count(event, bound)
        case _:
            return None
    if found is None or count is None:
        return None
    rate = Ratio(
        Product((_TWO, Bracket("(", (count,)), grouped(found[0], (_TWO,)))),
        grouped(_width(bound), (_TWO,)),
    )
    power = Bracket("(", (Sum((rate,), ("-",)),))
    tail = Product((Numeral(str(found[1])), Operator("exp"), power))
    return replace(pair, members=(tail, bound), links=(replace(pair.links[0], sign="="),))


def judged(glossary: Glossary, pair: Statement, work: Work) -> Finding | None:
    said = glossary.raised(Property.HOEFFDING)
    if said is None or (posed := _by_hoeffding(pair)) is None:
        return None
    if _width(pair.members[1]) == _ONE and _has_another_width(glossary):
        return None
    plain = replace(glossary, definitions={})

    def holds(statement: Statement) -> Finding | None:
        same = _by_hoeffding(statement)
        return uninterpreted.passed(plain, same, cites=False) if same else None

    if (found := uninterpreted.passed(plain, posed, cites=False)) is not None:
        message = (
            "it is Hoeffding's bound, which is cited and was not itself checked, "
            "for samples that are independent and in its range"
        )
        return replace(wording.placed(pair, 0, found), message=message, reading=())
    failed = uninterpreted.refuted(plain, posed)
    search = Search(Trial(plain, pair, work), (), False, holds, REARRANGING_KINDS)
    if failed is None or (edit := search.best) is None or not pair.stance.is_asserted:
        return None
    found = edit.offered(wording.placed(pair, 0, failed))
    message = "this differs by one edit from Hoeffding's bound"
    return wording.suspected(replace(found, message=message), codes.SUSPECT_FORM)
