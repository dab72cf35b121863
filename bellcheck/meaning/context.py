"""What a document has established by the time a formula is read."""

from __future__ import annotations

from dataclasses import dataclass, field

from bellcheck.language.terms import ACTION, STATE, Interval, Sort
from bellcheck.latex.syntax import Bracket, Chain, Name, Node
from bellcheck.meaning.shapes import Stem, stem


@dataclass(frozen=True)
class Head:
    """The left side of a definition: δ_t, Q(s, a), or an operator at work, (T v)(s).

    `prefix` is the first letter of a two-letter name.
    """

    name: Name
    call: Bracket | None = None
    operand: Name | None = None
    prefix: Name | None = None


@dataclass(frozen=True, eq=False)
class Definition:
    """A document's own meaning for a symbol, read afresh at each use. `body` None: not understood.

    `rival`: the symbol's standard meaning stays open beside it.
    `shaky`: it may be misprinted or misread, so a failure that rests on it proves little.
    `agrees`: it is the standard meaning, in the document's own letters.
    `replaces`: it gives an exact value a new meaning on purpose, as soft values do.
    `up_to_scale`: the body is only proportional to the distribution that it defines.
    """

    head: Head
    body: Node | None
    where: str
    sorts: dict[str, Sort] = field(default_factory=dict)
    picks: dict[str, str] = field(default_factory=dict)
    rival: bool = False
    shaky: bool = False
    replaces: bool = False
    agrees: bool = False
    position: int = 0
    up_to_scale: bool = False
    section: int | None = 0  # None: stated to bellcheck, so it holds everywhere.


@dataclass(frozen=True)
class Hypothesis:
    """A condition in the prose: `stated` as one, or only mentioned. One that is `firm` was
    stated to bellcheck, and always applies."""

    chain: Chain
    where: str
    stated: bool = True
    firm: bool = False


@dataclass
class Context:
    letters: dict[str, Sort] = field(
        default_factory=lambda: {"s": STATE, "x": STATE, "a": ACTION, "u": ACTION}
    )
    discount: str = "γ"
    horizon: str = "H"
    reward_form: str = "sa"
    costs_from: int | None = None  # Where in the prose rewards may start to be costs.
    # Letters and accents, such as ("P", "hat"), that stand anywhere in the document.
    decorated: frozenset[tuple[str, str]] = frozenset()

    definitions: dict[Stem, list[Definition]] = field(default_factory=dict)
    upcoming: dict[Stem, list[Definition]] = field(default_factory=dict)
    ranges: dict[str, Interval] = field(default_factory=dict)
    arbitrary: set[str] = field(default_factory=set)  # Spellings introduced as "any".
    just_arbitrary: set[str] = field(default_factory=set)  # Those of the last few sentences.
    outcomes: Sort | None = None  # The named outcomes of a toy example.

    # What the author has told bellcheck.
    chosen: dict[str, str] = field(default_factory=dict)
    declared: set[str] = field(default_factory=set)
    policy_letters: set[str] = field(default_factory=lambda: {"π"})
    law_letters: set[str] = field(default_factory=lambda: set("dρμνη"))

    start_letters: set[str] = field(default_factory=set)  # As in d_μ, or s_0 ∼ μ.
    pinned: dict[str, str] = field(default_factory=dict)  # Conventions that are settled.
    preferred: dict[str, str] = field(default_factory=dict)  # Conventions used most lately.
    hypotheses: list[Hypothesis] = field(default_factory=list)

    section: int = 0
    work: int = 0
    position: int = 0  # In characters of prose.
    discounts: bool = True  # The section discounts, so γ = 1 rescues nothing.
    has_horizon: bool = False
    changed: dict[str, str] = field(default_factory=dict)  # Letters that it may have redefined.
    cues: frozenset[str] = frozenset()  # Topics that the words nearby raise.

    @property
    def costs(self) -> bool:
        return self.costs_from is not None and self.position >= self.costs_from

    def define(self, definition: Definition) -> None:
        self.definitions.setdefault(stem(definition.head.name), []).append(definition)
