"""What is bound at one place in a formula."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bellcheck import codes
from bellcheck.glossary import Definition, Glossary
from bellcheck.language.terms import Table, Term
from bellcheck.latex.syntax import Name, Node
from bellcheck.lazy import lazy
from bellcheck.meaning.problems import Doubt, Ground, Unreadable
from bellcheck.meaning.reading import Index, Reading
from bellcheck.meaning.tensors import Value, number
from bellcheck.notation.conventions import Convention

_DEEPEST_DEFINITION = 8
# The kinds of binding that a definition's body sees from the place of its use.
_SHARED = ("drawn", "unknown")


@dataclass(frozen=True)
class Scope:
    reading: Reading
    interpret: Callable[[Node, Scope], Value]
    # Keyed by kind and spelling: ("integer", "t"), ("policy", r"\pi"), ("drawn", STATE, time).
    bound: Mapping[Hashable, Any] = field(default_factory=dict)
    floors: Mapping[Term, Term] = field(default_factory=dict)
    taken: frozenset[str] = frozenset()
    state: Index | None = None  # The latest state and action: what a bare E is conditioned on.
    action: Index | None = None
    now: Term | None = None
    acting: Table | None = None
    within: tuple[Definition, ...] = ()

    random: bool = False  # Under an expectation over trajectories.
    names_trajectory: bool = False  # That expectation draws τ by name.
    sampling: bool = False  # In the law of a draw.
    wants_action: bool = False
    is_operand: bool = False
    operand_follows: bool = False
    is_called: bool = False  # A state follows in brackets, as in KL(π ‖ π′)[s].
    meets_parameters: bool = False  # After θᵀ.
    under_limit: bool = False
    numeric_parameters: bool = False  # θ is a number, as in a toy example.
    outcome: str | None = None  # The named outcome of a toy example.

    @lazy
    def glossary(self) -> Glossary:
        return self.reading.task.glossary

    def but(self, **changes: Any) -> Scope:
        # Scopes are copied at nearly every node, and dataclasses.replace is ten times slower.
        made = object.__new__(Scope)
        object.__setattr__(made, "__dict__", self.__dict__ | changes)
        return made

    def read(self, node: Node) -> Value:
        self.reading.task.work.spend()
        return self.interpret(node, self)

    def number(self, node: Node) -> Term:
        return number(self.read(node))

    def choose(
        self, asking: Convention | str, options: Sequence[str], *, once: bool = False
    ) -> str:
        # A definition keeps the conventions under which it was made.
        question = asking if isinstance(asking, str) else asking.question
        kept = self.within[-1].picks.get(question) if self.within else None
        if kept is not None and kept in options:
            return kept
        return self.reading.choose(asking, options, once=once)

    def binding(self, key: Hashable, value: Any) -> Scope:
        return self.but(bound={**self.bound, key: value})

    def entering(self, definition: Definition) -> Scope:
        """The scope of a definition's body, which sees the trajectory and no other binding."""
        if len(self.within) > _DEEPEST_DEFINITION:
            message = f"its definitions go past the limit of {_DEEPEST_DEFINITION} deep"
            raise Unreadable(message, code=codes.PAST_LIMIT)
        self.reading.used.setdefault(definition, set()).add(self.reading.member)
        seen: dict[Hashable, Any] = {
            k: v for k, v in self.bound.items() if isinstance(k, tuple) and k[0] in _SHARED
        }
        within = (*self.within, definition)
        return Scope(
            self.reading,
            self.interpret,
            seen,
            self.floors,
            self.taken,
            now=self.now,
            acting=self.acting,
            within=within,
            random=self.random,
        )

    def explain(self, symbol: str, meaning: str) -> None:
        self.reading.symbols.setdefault(symbol, meaning)

    def guess(self, symbol: str, meaning: str) -> None:
        self.explain(symbol, meaning)
        self.doubt(Ground.GUESS, f"reading ${symbol}$ as {meaning} is a guess")

    def doubt(self, ground: Ground, reason: str, name: Name | None = None) -> None:
        self.reading.doubt(Doubt(ground, reason, name))

    def note(self, message: str) -> None:
        self.reading.notes[message] = None
