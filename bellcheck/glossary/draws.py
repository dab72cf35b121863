"""What a formula says is drawn at random: a ∼ π, or x_1, …, x_n ∼ p."""

from __future__ import annotations

from dataclasses import replace

from bellcheck.glossary.entries import Draw, Origin
from bellcheck.glossary.glossary import Glossary
from bellcheck.latex.syntax import Bracket, Chain, Dots, Name, Relation


def with_draws(glossary: Glossary, chain: Chain, origin: Origin) -> Glossary:
    signs = [link.sign for link in chain.links]
    match chain.members, chain.sides:
        case (Name(sub=()) as name, law), _ if signs == ["∼"]:
            return glossary.with_draw(Draw(name, law, origin))
        case (Bracket(items=(*_, Dots())),), (Relation((Name() as last, law), ("∼",)),):
            if len(last.sub) == 1 and isinstance(count := last.sub[0], Name):
                return glossary.with_draw(Draw(replace(last, sub=()), law, origin, count))
    return glossary
