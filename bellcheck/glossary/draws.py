"""What a formula says is drawn at random: a ∼ π, or x_1, …, x_n ∼ p."""

from __future__ import annotations

from dataclasses import replace

from bellcheck.glossary.entries import Draw, Origin
from bellcheck.glossary.glossary import Glossary
from bellcheck.latex.syntax import Bracket, Chain, Dots, Name, Numeral


def with_draws(glossary: Glossary, chain: Chain, origin: Origin) -> Glossary:
    if [link.sign for link in chain.links] != ["∼"] or chain.continues:
        return glossary
    match chain.members:
        case (Name(sub=()) as name, law):
            return glossary.with_draw(Draw(name, law, origin))
        case (
            Bracket(items=(Name(sub=(Numeral("1"),)), *_, Dots(), Name(sub=(count,)) as last)),
            law,
        ):
            if isinstance(count, Name):
                return glossary.with_draw(Draw(replace(last, sub=()), law, origin, count))
    return glossary
