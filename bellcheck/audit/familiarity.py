"""Whether a formula has only symbols whose meaning is beyond doubt."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from bellcheck import notation
from bellcheck.glossary import Authority, Definition, Glossary
from bellcheck.latex.syntax import Node
from bellcheck.latex.trees import (
    names_in,
    scripts_of,
    uses_in,
)
from bellcheck.meaning import forms
from bellcheck.meaning.reading import Reading
from bellcheck.notation import Concept, letters, mainly

_VALUED = (*notation.TABLES, Concept.ADVANTAGE)
_QUANTITIES = (
    *_VALUED,
    *notation.LAWS,
    Concept.OBJECTIVE,
    Concept.OPERATOR,
    Concept.POLICY,
    Concept.RETURN,
    Concept.REWARD,
    Concept.TRANSITION,
)
_INDICES = (
    *notation.INTEGERS,
    Concept.STATE,
    Concept.ACTION,
    Concept.TRAJECTORY,
    Concept.PARAMETER,
)
_RECENT = 3  # Sentences.


@dataclass
class Familiarity:
    glossary: Glossary
    members: tuple[Node, ...]
    reading: Reading

    @cached_property
    def quantities(self) -> set[str]:
        """The letters that stand as the field writes a quantity of the MDP."""
        return {
            name.text
            for name, call in uses_in(*self.members)
            if self.glossary.means(name, *_QUANTITIES)
            and (call or self.reading.vectors or any(map(self._is_usual, scripts_of(name))))
        }

    @cached_property
    def _recent(self) -> list[Definition]:
        """The definitions just before. They do not say what ties numbered tables together."""
        names = names_in(*self.members, *(each.body for each in self.reading.used if each.body))
        scripts = (script for name in names if mainly(name, *_VALUED) for script in name.sub)
        numbered = any(all(mainly(n, *notation.INTEGERS) for n in names_in(s)) for s in scripts)
        first = self.glossary.position.sentence - _RECENT
        return [
            each
            for each in self.reading.used
            if each.origin.authority is Authority.COMMENT
            or (each.origin.position.sentence >= first and not numbered)
        ]

    @cached_property
    def _introduced(self) -> set[str]:
        """The letters of the definitions and declarations just before."""
        made = [(each.head.prefix, each.head.name, each.body) for each in self._recent]
        defined = names_in(*filter(None, chain.from_iterable(made)))
        entries = filter(None, map(self.glossary.entry, names_in(*self.members)))
        declared = [each.name for each in entries if each.origin.authority is Authority.COMMENT]
        return {name.text for name in (*defined, *declared)}

    def _is_usual(self, script: Node) -> bool:
        return all(
            self.glossary.means(name, *_QUANTITIES, *_INDICES)
            or name.text == self.glossary.discount
            or name.text in self._introduced
            or name.text in letters.STAR | letters.INFINITY | {letters.DOT.text}
            for name in names_in(script)
        )

    def is_of_another_field(self) -> bool:
        """Its letters were read as an MDP's, and the whole document shows none."""
        return bool(self.quantities) and not self.glossary.survey.has_an_mdp

    def has_only_usual_symbols(self) -> bool:
        """Far from any identity, a formula with letters of its own is as often misread as wrong."""
        own = any(
            not (forms.is_standard(each) or each.head.operand or each in self._recent)
            for each in self.reading.used
        )
        ratios = any(
            mainly(name, Concept.RATIO) and names_in(*name.sub) and call is None
            for name, call in uses_in(*self.members)
        )
        return (
            bool(self.quantities or self._introduced)
            and all(map(self._is_usual, self.members))
            and not (own or ratios)
        )
