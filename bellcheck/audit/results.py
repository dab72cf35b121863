"""The relations that a text has arrived at, and those from which a step may go on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

from bellcheck import notation
from bellcheck.audit.statement import Statement
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Authority, Extent, Glossary, Result, head_of
from bellcheck.glossary.entries import Standing
from bellcheck.latex.syntax import Dots, Node, Numeral, Operator, Relation
from bellcheck.latex.trees import Stem, factors_of, is_operator, names_in, stem, walk
from bellcheck.meaning.opaque import differing_parts
from bellcheck.notation import Concept, mainly
from bellcheck.prose import Mood

EQUALITIES = ("=", ":=", "=:", "≡")
_ORDERS = ("≤", "<", "≥", ">")
_LATEST, _MOST = 3, 5


def recorded(glossary: Glossary, statement: Statement, found: Mapping[int, Finding]) -> Glossary:
    """With how the first member relates to the second and to the last, up to the first fault."""
    stance, sign = statement.stance, "="
    partial = stance.obstacles or stance.premise or stance.pointwise or statement.premises
    if (
        (stance.short and not (_names_something(statement) or _gives_a_total(statement)))
        or partial
        or statement.borrowed is not None
    ):
        return glossary
    made, standing = [], Standing.SHOWN
    for step, link in enumerate(statement.links):
        verdict = found[step].verdict if step in found else Verdict.SUSPECT
        turns = link.sign in _ORDERS and sign in _ORDERS and (link.sign in "≤<") != (sign in "≤<")
        if verdict.wrong or verdict is Verdict.SUSPECT or link.sign not in EQUALITIES + _ORDERS:
            break
        if turns or _assigns(glossary, statement):
            break
        sign = sign if link.sign in EQUALITIES else {"<": "≤", ">": "≥"}.get(link.sign, link.sign)
        if stance.mood in (Mood.SUPPOSED, Mood.CONDITION):
            standing = Standing.SUPPOSED
        elif not verdict.passed and standing is not Standing.UNCHECKED:
            standing = Standing.DEFINED if verdict is Verdict.DEFINITION else Standing.UNCHECKED
        extent = Extent.CHAPTER if stance.short else Extent.DOCUMENT
        if stance.short and _is_fixed_point(statement):
            extent = Extent.PARAGRAPH
        origin = glossary.origin(Authority.FORMULA, statement.where(), extent)
        sides = statement.members[0], statement.members[step + 1]
        made.append(Result(sides, sign, statement.relation(step, 0), origin, standing))
    if len(made) == len(statement.links) > 1 and statement.members[-1] == Numeral("0"):
        # What is set to 0 is solved next.
        sides, text = (
            (statement.members[-2], statement.members[-1]),
            statement.relation(len(made) - 1),
        )
        glossary = glossary.with_result(replace(made[-1], sides=sides, text=text))
    last = head_of(statement.members[-1])
    if len(made) == len(statement.links) > 1 and made[-1].sign == "=" and last and last.call:
        sides = statement.members[-1], statement.members[-2]  # … = π(a) names what came before.
        glossary = glossary.with_result(replace(made[-1], sides=sides))
    for result in dict.fromkeys(made[:1] + made[-1:]):
        glossary = glossary.with_result(result)
        for label in stance.references.labels:
            glossary = glossary.with_label(label, result)
    return glossary


def _names_something(statement: Statement) -> bool:
    """As "let m = E[X]" does, and as "for n = 1" and "s_0 = s" do not."""
    head, body = head_of(statement.members[0]), statement.members[-1]
    binds = any(isinstance(node, Operator) for node in walk(body))
    counts = head is None or (mainly(head.name, *notation.INTEGERS) and not binds)
    return (
        not counts
        and statement.stance.mood is not Mood.CONDITION
        and len(walk(body)) > 2
        and bool(names_in(body))
    )


def _gives_a_total(statement: Statement) -> bool:
    """As "E[X] = μ" and "Σ_a N(a) = T" do."""
    first = factors_of(statement.members[0])[0]
    return is_operator(first, "E", "Var", "sum", "grad") and statement.stance.mood.is_believed


def _is_fixed_point(statement: Statement) -> bool:
    """V = T V says which V is meant just now."""
    first = statement.members[0]
    return first in names_in(statement.members[-1])


def _assigns(glossary: Glossary, statement: Statement) -> bool:
    """V = V + α δ is no equation."""
    first, second = statement.members[:2]
    stepped = any(glossary.means(name, Concept.STEP_SIZE) for name in names_in(second))
    return stepped and first in getattr(second, "terms", ())


def stems(*nodes: Node) -> set[Stem]:
    return {stem(name) for name in names_in(*nodes)}


def conditions(glossary: Glossary, pair: Statement) -> list[Result]:
    """What the step is said to follow from in its own formula, and the relations beside it."""
    origin = glossary.origin(Authority.FORMULA, pair.where(), Extent.SENTENCE)
    stated = [(c.members, [link.sign for link in c.links]) for c in pair.premises]
    stated += [(s.members, list(s.signs)) for s in pair.sides if isinstance(s, Relation)]
    return [
        Result((members[0], members[-1]), signs[-1], "", origin, Standing.SUPPOSED)
        for members, signs in stated
        if len(members) > 1 and set(signs[:-1]) <= {"="} and signs[-1] in ("=", *_ORDERS)
        if Dots() not in walk(*members)
        and not all(mainly(n, *notation.INTEGERS) for n in names_in(*members))
    ]


def usable(glossary: Glossary, pair: Statement) -> Iterator[Result]:
    """Its own conditions and those that it cites; then, latest first, equations for one of its
    symbols, and recent relations among them."""
    cited = (result for label in pair.stance.references.cited for result in glossary.bearing(label))
    others = (r for r in cited if set(r.sides) != set(pair.members) or r.standing is Standing.SHOWN)
    first = [*conditions(glossary, pair), *islice(others, _MOST)]
    yield from first
    yield from (result for result in _nearby(glossary, pair) if result not in first)


def _nearby(glossary: Glossary, pair: Statement) -> Iterator[Result]:
    present, count = stems(*pair.members), 0
    differing = stems(*next(differing_parts(*pair.members), pair.members))
    names = names_in(*pair.members)
    bodies = (d.body for n in names if stem(n) in differing for d in glossary.defining(n)[:1])
    differing |= stems(*filter(None, bodies))
    ages: Counter[Extent] = Counter()  # Asides within sentences do not push displays back.
    for result in reversed(glossary.results):
        age, ages[result.origin.extent] = ages[result.origin.extent], ages[result.origin.extent] + 1
        if not result.origin.holds_at(glossary.position):
            continue
        head = head_of(result.sides[0]) if result.sign == "=" else None
        among = age < _LATEST and len(stems(*result.sides) - present) < 2
        # To say again what was never checked shows nothing.
        repeats = set(result.sides) == set(pair.members) and result.standing is Standing.UNCHECKED
        if (among or (head is not None and stem(head.name) in differing)) and not repeats:
            yield result
            differing |= stems(result.sides[1]) if head is not None else set()
            if (count := count + 1) == _MOST:
                return


def last_condition(glossary: Glossary) -> Result | None:
    """The inequality that the text last supposed, of which a proof may follow."""
    supposed = (r for r in reversed(glossary.results) if r.standing is Standing.SUPPOSED)
    return next((result for result in supposed if result.sign != "="), None)
