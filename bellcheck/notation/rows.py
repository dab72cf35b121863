"""The shape of a notation table: a concept, the ways to write it, its signature and its term."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from bellcheck.language.terms import Interval, Sort
from bellcheck.latex.syntax import Name
from bellcheck.notation.concepts import Concept


@dataclass(frozen=True)
class Use:
    """How a name stands in a formula. `asked` and `given` are the sorts around the call's bar."""

    name: Name
    called: bool = False
    asked: tuple[Sort | None, ...] = ()
    given: tuple[Sort | None, ...] = ()
    of_policy: bool = False  # J(π)
    of_trajectory: bool = False  # R(τ)
    of_laws: bool = False  # H(π(·|s))
    marked: bool = False  # A policy or a star is among its scripts.
    timed: bool = False  # Its one subscript is an integer.
    acts: bool = False  # Something follows for an operator to act on.
    vector: bool = False  # The formula is about whole vectors.
    random: bool = False  # Under an expectation over trajectories.
    sampled: bool = False  # To the right of ∼.
    chooses: bool = False  # An action is needed here.
    costs: bool = False  # The text pays costs, and the formula has no reward.

    @property
    def arity(self) -> int:
        return len(self.asked) + len(self.given)


def _always(_: Use) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class Row:
    """One way to write a concept.

    `letters` mean the concept unless the text says otherwise. Any letter that the text introduces
    as the concept has it too. Either way, only a use for which `fits` holds does.
    `forms` give the term as LaTeX, one for each variant that authors use; a concept without them
    is a part of the MDP, which `meaning` builds. `latest` is the time of the estimate in a form,
    for authors who write one.
    """

    title: str
    concept: Concept
    letters: str
    signature: str = ""
    fits: Callable[[Use], bool] = _always
    forms: Mapping[str, str] = field(default_factory=dict)
    within: Interval = field(default_factory=Interval)
    latest: str = ""
