"""Definitions that the field's own results fix: Gibbs policies, soft values, ε-greedy chances."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from bellcheck import codes
from bellcheck.audit import uninterpreted, wording
from bellcheck.audit.checking import checked
from bellcheck.audit.statement import Statement
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Glossary, Head
from bellcheck.language import build
from bellcheck.language.claims import Claim
from bellcheck.language.terms import ACTION, ONE, Interval, Term, Var
from bellcheck.latex.syntax import (
    Bracket,
    Cases,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Ratio,
    Sum,
)
from bellcheck.latex.trees import (
    factors_of,
    is_operator,
    joined,
    names_in,
    operators_in,
    scripts_of,
    spelled,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.meaning.opaque import opaque_claims
from bellcheck.notation import Concept, Property, letters, mainly

_ONE = Numeral("1")
_SCORES = (Concept.REWARD, Concept.ACTION_VALUE, Concept.ADVANTAGE)
_A = Var("a", ACTION)
_SCORE = build.table("Q", ACTION, within=Interval(Fraction(-4), Fraction(4)))
_REFERENCE = build.distribution(r"\pi_0", ACTION, positive=True)
_RIVAL = build.distribution(r"\pi", ACTION, positive=True)


def judged(glossary: Glossary, pair: Statement, head: Head) -> Finding | None:
    """The verdict on an equation that was taken for a definition, if its kind has a known form."""
    if glossary.means(head.name, Concept.POLICY):
        return _gibbs(glossary, pair, head) or _epsilon_greedy(glossary, pair, head)
    return _soft_value(glossary, pair) if glossary.means(head.name, Concept.VALUE) else None


def _powers(node: Node, sign: int = 1) -> Iterator[tuple[Node, int]]:
    """Each factor, with 1, or with −1 if it divides."""
    node = unwrapped(node)
    if isinstance(node, Ratio):
        yield from (*_powers(node.above, sign), *_powers(node.below, -sign))
    elif isinstance(node, Product):
        for before, factor in zip((None, *node.factors), node.factors, strict=False):
            named = isinstance(before, Name | Operator) and not letters.TEMPERATURES.has(before)
            if not isinstance(factor, Mark) and not (named and isinstance(factor, Bracket)):
                yield from _powers(factor, -sign if before == Mark("/") else sign)
    elif isinstance(node, Name) and node.sup == (Sum((_ONE,), ("-",)),):
        yield replace(node, sup=()), -sign
    elif node != _ONE:
        yield node, sign


def _tempered(glossary: Glossary, node: Node) -> tuple[Name, int] | None:
    """The temperature of the one exp(Q / T) in the node, and its power there."""
    exponents = {n.sup[0] for n in names_in(node) if letters.EULER.has(n) and len(n.sup) == 1}
    for each in walk(node):
        pairs = zip(factors_of(each), factors_of(each)[1:], strict=False)
        exponents |= {after for first, after in pairs if is_operator(first, "exp")}
    found: set[tuple[Name, int]] = set()
    for exponent in exponents:
        parts = list(_powers(exponent))
        constants = [(n, k) for n, k in parts if letters.TEMPERATURES.has(n) and not scripts_of(n)]
        scores = [n for n, k in parts if k > 0 and (n, k) not in constants]
        scored = len(parts) == 2 and len(scores) == 1 and _is_score(glossary, scores[0])
        if len(constants) != 1 or not scored:
            return None
        found.add(constants[0])
    return found.pop() if len(found) == 1 else None


def _is_score(glossary: Glossary, node: Node) -> bool:
    """Q, r or A, perhaps less a baseline."""
    if isinstance(node, Sum):
        return node.signs[0] == "+" and _is_score(glossary, node.terms[0])
    return glossary.means(factors_of(node)[0], *_SCORES)


def _temperature(name: Name) -> Term:
    return build.scalar(spelled(name), Interval(Fraction(1, 4), Fraction(4)))


def _tilted(rate: Term, reference: Term) -> tuple[Term, Term]:
    """The weight of an action, and the total of those."""
    weight = reference * build.exp(rate * _SCORE(_A))
    return weight, build.sum_over(_A, weight)


def _regularised(chance: Term, weight: Term, reference: Term) -> Term:
    return build.sum_over(_A, chance * (_SCORE(_A) - weight * build.log(chance / reference)))


def _gibbs(glossary: Glossary, pair: Statement, head: Head) -> Finding | None:
    """π ∝ π₀ exp(Q / T) is best only if the text weighs its divergence or entropy by T."""
    body = pair.members[1]
    marks = head.name.sub + head.name.sup
    best = any(map(letters.STAR.has, marks)) or Property.OPTIMAL in glossary.properties(head.name)
    tempered = _tempered(glossary, body)
    power = tempered and glossary.survey.weights.get(tempered[0].text)
    if tempered is None or not power or not best or not _is_normalised(glossary, pair):
        return None
    others = [(n, call) for n, call in uses_in(body) if call and glossary.means(n, Concept.POLICY)]
    if head.call and any(call.given and call.given != head.call.given for _, call in others):
        return None
    reference, letter = others[0][0] if others else None, _temperature(tempered[0])
    base = ONE if reference is None else _REFERENCE(_A)
    weight, total = _tilted(letter ** tempered[1], base)
    # The objective is the text's, whatever the formula makes of it.
    lost = reference is None and tempered[0].text in glossary.survey.divergence_weights
    weighed = _REFERENCE(_A) if lost else base
    values = (_regularised(each, letter**power, weighed) for each in (_RIVAL(_A), weight / total))
    factor = spelled(tempered[0]) if power > 0 else f"1/{spelled(tempered[0])}"
    penalty = f"plus ${factor}$ times its entropy"
    if reference is not None or lost:
        source = "a reference" if reference is None else f"${spelled(reference)}$"
        penalty = f"less ${factor}$ times its KL divergence from {source}"
    found = wording.placed(pair, 0, checked(Claim(next(values) <= next(values))))
    told = _told(found, f"maximises its mean score {penalty}", "it", "another policy does better")
    return wording.suspected(told, codes.SUSPECT_FORM) if lost and told else told


def _is_normalised(glossary: Glossary, pair: Statement) -> bool:
    """Whether it is a weight up to a factor, or over a total of the same weight, or over a name."""
    parts = list(_powers(pair.members[1]))
    divisors = [node for node, power in parts if power < 0]
    if pair.links[0].sign == "∝" or len(divisors) == 1:
        return not any(isinstance(node, Sum | Numeral) for node, _ in parts)
    if not isinstance(ratio := unwrapped(pair.members[1]), Ratio):
        return False
    total, *weight = factors_of(ratio.below)
    same = weight and _letters(joined(weight)) == _letters(ratio.above)
    return is_operator(total, "sum", "int") and bool(same)


def _letters(node: Node) -> list[str]:
    return [name.text for name, call in uses_in(node) if call or letters.TEMPERATURES.has(name)]


def _soft_value(glossary: Glossary, pair: Statement) -> Finding | None:
    """T log Σ exp(Q / T) is the best mean score, plus T times the entropy."""
    factors = factors_of(pair.members[1])
    at = next((at for at, each in enumerate(factors) if is_operator(each, "log")), None)
    tempered = None if at is None else _tempered(glossary, joined(factors[at:]))
    if at is None or tempered is None or not operators_in(joined(factors[at:]), "sum", "int"):
        return None
    outside = list(_powers(joined(factors[:at]))) if at else []
    sums = any(isinstance(n, Sum) and n.terms[1:] for n in walk(*factors[at:]))
    if sums or any(node != tempered[0] for node, _ in outside):
        return None
    letter = _temperature(tempered[0])
    weight, total = _tilted(letter ** tempered[1], ONE)
    scale = letter ** sum(power for _, power in outside)
    best = _regularised(weight / total, letter ** -tempered[1], ONE)
    found = wording.placed(pair, 0, checked(Claim(build.equal(scale * build.log(total), best))))
    return _told(
        found, "the mean score of the Gibbs policy, plus its weighted entropy", "it is", ""
    )


def _told(found: Finding, what: str, subject: str, otherwise: str) -> Finding | None:
    if found.verdict.passed:
        return replace(found, message=f"{subject} {what}")
    if found.verdict is not Verdict.REFUTED:
        return None
    message = f"{otherwise}: this is not the one that {what}" if otherwise else f"it is not {what}"
    return replace(found, code=codes.WRONG_DEFINITION, message=message)


def _epsilon_greedy(glossary: Glossary, pair: Statement, head: Head) -> Finding | None:
    """The chances of the best action and of the n − 1 others must sum to 1."""
    body = pair.members[1]
    rows = [value for value, _ in body.rows] if isinstance(body, Cases) else [body]
    found = _rate_and_count(rows)
    if found is None or not glossary.raised(Property.EPSILON_GREEDY):
        return None
    rate, count = found
    rest = Bracket("(", (Sum((count, _ONE), ("+", "-")),))
    if len(rows) == 2:
        choices = [rows, rows[::-1]]
    elif head.call is not None and any(map(letters.STAR.has, names_in(*head.call.items))):
        choices = [[body, Ratio(rate, share)] for share in (count, rest)]
    else:
        return None
    totals = [
        Sum((Bracket("(", (best,)), Product((rest, Bracket("(", (other,))))), ("+", "+"))
        for best, other in choices
    ]
    if any(
        uninterpreted.passed(glossary, replace(pair, members=(t, _ONE)), cites=False)
        for t in totals
    ):
        return None
    for opaque in opaque_claims(glossary, totals[0], "=", _ONE):
        failed = wording.placed(pair, 0, checked(opaque.claim))
        if failed.verdict is Verdict.REFUTED:
            message = "the chances of this ε-greedy policy do not sum to 1"
            return replace(failed, code=codes.WRONG_DEFINITION, message=message)
    return None


def _rate_and_count(rows: Sequence[Node]) -> tuple[Node, Node] | None:
    """ε and the number of actions, if the chances have no other symbols."""
    sizes = {n for n in walk(*rows) if isinstance(n, Bracket) and n.kind == "|"}
    inside = {id(name) for name in names_in(*(n for n in walk(*rows) if n in sizes))}
    names = {name for name in names_in(*rows) if id(name) not in inside}
    counts = [*sizes, *(name for name in names if mainly(name, Concept.COUNT))]
    rates = [name for name in names if name not in counts]
    plain = not any(isinstance(node, Operator) for node in walk(*rows))
    return (rates[0], counts[0]) if plain and len(rates) == len(counts) == 1 else None
