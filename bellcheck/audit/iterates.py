"""What the text says of iterates without a formula: their algorithm, or that they have settled."""

from __future__ import annotations

from collections.abc import Iterator

from bellcheck.audit.statement import Statement
from bellcheck.glossary import Glossary
from bellcheck.glossary.comments import Directive
from bellcheck.glossary.timelines import linear
from bellcheck.latex.trees import bare, names_in, scripts_of, spelled
from bellcheck.meaning.reading import Reading
from bellcheck.notation import Concept, Property, mainly

_CONCLUSION = 5  # Sentences in which a text draws its conclusions.
_INEXACT = frozenset({Property.ARBITRARY, Property.ALTERED})


def rules(glossary: Glossary, pair: Statement, reading: Reading) -> Iterator[tuple[Directive, str]]:
    """Each as a comment would state it, and as a finding does."""
    settled = glossary.just_raised(Property.SETTLED, _CONCLUSION)
    if settled is not None and reading.policies and not reading.task.is_bound:
        told = Directive("declare", f"{', '.join(reading.policies)}: optimal")
        yield told, f"a policy that no longer improves ({settled.origin.where})"
    yield from _of_an_algorithm(glossary, pair, reading)


def _of_an_algorithm(
    glossary: Glossary, pair: Statement, reading: Reading
) -> Iterator[tuple[Directive, str]]:
    names = names_in(*pair.members)
    counted = [
        name
        for name in reading.estimates.values()
        if name in names and len(name.sub) == 1 and linear(name.sub[0]) and not name.sup
    ]
    letters = {bare(name) for name in counted}
    # V_1 and V_2 are just two tables, and a tolerance belongs to an inexact method.
    if len(letters) != 1 or not any(names_in(*name.sub) for name in counted):
        return
    if any(
        mainly(n, Concept.TOLERANCE, Concept.STEP_SIZE) and n.text != glossary.discount
        for n in names
    ):
        return
    if any(glossary.properties(name) & _INEXACT for name in counted):
        return
    marked = any(mainly(script, Concept.POLICY) for n in names for script in scripts_of(n))
    algorithm = Concept.POLICY_EVALUATION if marked else Concept.VALUE_ITERATION
    if algorithm in glossary.survey.nouns:
        own, operator = spelled(letters.pop()), r"T^\pi" if marked else "T^*"
        yield (
            Directive("define", f"{own}_{{k+1}} = {operator} {own}_k"),
            f"the iterates of {algorithm}",
        )
