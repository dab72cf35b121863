r"""A brace under a part of a formula, whose label the text then uses: \underbrace{…}_{f(s)}."""

from __future__ import annotations

from bellcheck import notation
from bellcheck.documents import Formula
from bellcheck.glossary import Definition, Glossary, Origin, head_of
from bellcheck.latex.syntax import Bracket, Chain
from bellcheck.latex.trees import names_in, spelled, stem, walk
from bellcheck.notation import Concept
from bellcheck.notation.parsing import parse_formula

# A label that has a meaning already says what the part equals, and names nothing.
_KNOWN = (
    *notation.TABLES,
    *notation.SAMPLED,
    Concept.ADVANTAGE,
    Concept.POLICY,
    Concept.TRANSITION,
)


def with_labels(glossary: Glossary, formula: Formula, chain: Chain, origin: Origin) -> Glossary:
    groups = [n for n in walk(*chain.members) if isinstance(n, Bracket) and n.silent]
    for remark in chain.remarks:
        text = remark.removeprefix(":=").removeprefix("=:").rstrip("} ")
        ending = [g for g in groups if formula.latex[slice(*g.span)].rstrip("} ").endswith(text)]
        braced = [g for g in ending if "brace" in formula.latex[slice(*g.span)].partition("{")[0]]
        label = parse_formula(remark.removeprefix(":=").removeprefix("=:")).chains[0]
        head = None if label.links or not braced else head_of(label.members[0])
        if head is None or glossary.means(head.name, *_KNOWN) or glossary.defining(head.name):
            continue
        body = braced[0].items[0]
        used = glossary.survey.mentions.get(spelled(head.name), 0) > 0
        if used and stem(head.name) not in map(stem, names_in(body)):
            glossary = glossary.with_definition(Definition(head, body, origin))
    return glossary
