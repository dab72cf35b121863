"""A claim: a statement about every finite instance that meets its hypotheses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from bellcheck.language.terms import And, ClaimError, Condition, shown


@dataclass(frozen=True)
class Claim:
    """For all sizes of the sorts, values of the free symbols and variables, and trajectories:
    where everything is defined and `given` holds, `statement` holds.

    With `exists`, the claim is instead that some instance meets `given` and `statement`.
    `steps` are optional hints: conditions that the prover establishes in order, under the same
    hypotheses, and may then use. `only` says in words which special case the claim was cut down
    to, such as a fixed horizon; such a claim can be tested or refuted, and never proved.
    """

    statement: Condition
    given: Sequence[Condition] = ()
    exists: bool = False
    steps: Sequence[Condition] = ()
    only: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.given, Condition) or isinstance(self.steps, Condition):
            raise ClaimError("a claim takes its hypotheses, and its steps, as lists")
        object.__setattr__(self, "given", tuple(self.given))
        object.__setattr__(self, "steps", tuple(self.steps))
        for condition in (self.statement, *self.given, *self.steps):
            if not isinstance(condition, Condition):
                raise ClaimError(f"a claim states conditions, not {shown(condition)}")

    @property
    def whole(self) -> Condition:
        """Everything that an instance must fill in, as one node."""
        return And((self.statement, *self.given))


@dataclass(frozen=True)
class Lemma:
    """A claim that the prover may use by name, once it has proved it."""

    name: str
    claim: Claim
