"""A reading: one answer to each question that a formula leaves open.

Elaboration asks its questions through `Reading.choose`, and `readings` runs it once for each
combination of answers, likeliest first. A fact that only shows midway (this policy must be
deterministic, that letter is a state) is recorded through `Reading.need`, which starts over.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from bellcheck.language.terms import Condition, Sort, Table, Term, Var
from bellcheck.latex.syntax import Name, Node
from bellcheck.meaning.context import Context, Definition
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.values import Value, number

T = TypeVar("T")
MOST_READINGS = 32
MOST_WORK = 60_000  # Subformulas read for one formula, over all its readings and fixes.
_MOST_RESTARTS = 24
_ALWAYS_FOLLOWED = 12
_DEEPEST_DEFINITION = 8


class Restart(Exception):
    """A fact was learnt that changes what has been read so far."""


class PastLimit(Exception):
    """The formula has had all the work that one formula may."""


class NeedsFixedHorizon(Exception):
    """The member lists a whole trajectory, so it is read once for each of a few horizons."""


@dataclass(frozen=True)
class Index:
    """A state, action or other member, with the time that it belongs to."""

    term: Term
    time: Term | None
    node: Node


@dataclass(frozen=True)
class Occurrence:
    """A free index, or a binder, in one member of a chain."""

    member: int
    name: Name
    term: Term
    used: bool = True


@dataclass
class Reading:
    context: Context
    nodes: tuple[Node, ...]
    picks: Mapping[str, str]
    facts: dict[Hashable, Any]
    # In an update rule, estimates stand for the exact values plus this constant.
    settled: Term | None = None

    asked: dict[str, tuple[str, ...]] = field(default_factory=dict)
    made: dict[str, str] = field(default_factory=dict)
    sticky: set[str] = field(default_factory=set)
    symbols: dict[str, str] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)
    # Symbols whose meaning is a guess, and the members in which they stand.
    loose: dict[str, set[int]] = field(default_factory=dict)
    explained: set[str] = field(default_factory=set)  # Those that a hypothesis speaks of.
    policies: dict[str, str] = field(default_factory=dict)  # Spelling -> how it is known.
    used: dict[Definition, set[int]] = field(default_factory=dict)  # And by which members.
    given: dict[Condition, None] = field(default_factory=dict)
    interior: dict[Condition, None] = field(default_factory=dict)
    only: dict[int, str] = field(default_factory=dict)  # Member -> the special case read.

    member: int = 0
    free: dict[Hashable, Index] = field(default_factory=dict)
    occurrences: list[Occurrence] = field(default_factory=list)
    binders: list[Occurrence] = field(default_factory=list)
    clocks: dict[Term, None] = field(default_factory=dict)  # Every time that indexes something.
    cache: dict[Hashable, Any] = field(default_factory=dict)
    serial: int = 0

    def choose(self, question: str, options: Sequence[str], *, sticky: bool = False) -> str:
        """`sticky`: a definition that settles this question settles it for later formulas."""
        if question in self.made and self.made[question] in options:
            return self.made[question]
        pinned = self.context.chosen.get(question) or self.context.pinned.get(question)
        liked = self.context.preferred.get(question)
        if pinned is not None and pinned in options:
            options = [pinned]
        elif sticky and liked is not None and liked in options:
            options = [liked, *(option for option in options if option != liked)]
        answer = self.picks.get(question, options[0])
        if answer not in options:
            answer = options[0]
        if question not in self.made:
            self.asked[question] = tuple(options)
            self.made[question] = answer
            if sticky:
                self.sticky.add(question)
        return answer

    def need(self, fact: Hashable, value: Any = True) -> None:
        if self.facts.get(fact) != value:
            self.facts[fact] = value
            raise Restart

    def sorts(self) -> dict[str, Sort]:
        """The sorts that the formula's own letters turned out to have."""
        facts = ((fact, sort) for fact, sort in self.facts.items() if isinstance(fact, tuple))
        return {fact[2]: sort for fact, sort in facts if fact[:2] == ("sort", "")}

    def used_by(self, *members: int) -> list[Definition]:
        return [each for each, users in self.used.items() if users.intersection(members)]

    def axis(self, sort: Sort) -> Var:
        """A variable that no author's name can collide with."""
        self.serial += 1
        return Var(rf"\dot{{{sort.name[0]}}}_{{{self.serial}}}", sort)

    def described(self) -> tuple[str, ...]:
        return tuple(f"{question} {answer}" for question, answer in self.made.items())


@dataclass(frozen=True)
class Scope:
    """What is bound at one place in a formula."""

    reading: Reading
    interpret: Callable[[Node, Scope], Value]
    bound: Mapping[Hashable, Any] = field(default_factory=dict)
    floors: Mapping[Term, Term] = field(default_factory=dict)
    taken: frozenset[str] = frozenset()
    state: Index | None = None  # The latest state and action: what a bare E is conditioned on.
    action: Index | None = None
    now: Term | None = None
    acting: Table | None = None
    random: bool = False  # Under an expectation over trajectories.
    within: tuple[Definition, ...] = ()

    @property
    def context(self) -> Context:
        return self.reading.context

    def read(self, node: Node) -> Value:
        self.context.work += 1
        if self.context.work > MOST_WORK:
            raise PastLimit
        return self.interpret(node, self)

    def number(self, node: Node) -> Term:
        return number(self.read(node))

    def choose(self, question: str, options: Sequence[str], *, sticky: bool = False) -> str:
        # A definition keeps the conventions under which it was made.
        kept = self.within[-1].picks.get(question) if self.within else None
        if kept is not None and kept in options:
            return kept
        return self.reading.choose(question, options, sticky=sticky)

    def binding(self, key: Hashable, value: Any) -> Scope:
        if value is False and not self.bound.get(key):
            return self
        return replace(self, bound={**self.bound, key: value})

    def entering(self, definition: Definition) -> Scope:
        """The scope of a definition's body, which sees the trajectory and no other binding."""
        if len(self.within) > _DEEPEST_DEFINITION:
            raise Unreadable("its definitions go round in a circle")
        self.reading.used.setdefault(definition, set()).add(self.reading.member)
        seen = {key: value for key, value in self.bound.items() if _reaches_definitions(key)}
        return replace(self, bound=seen, within=(*self.within, definition), state=None, action=None)

    def explain(self, symbol: str, meaning: str, *, guess: bool = False) -> None:
        self.reading.symbols.setdefault(symbol, meaning)
        if guess:
            self.reading.loose.setdefault(symbol, set()).add(self.reading.member)

    def note(self, message: str) -> None:
        self.reading.notes[message] = None


def _reaches_definitions(key: Hashable) -> bool:
    return isinstance(key, tuple) and key[0] in ("drawn", "unknown")


@dataclass
class Readings(Generic[T]):
    """The results of `elaborate` under each reading, computed only as far as they are asked for."""

    context: Context
    nodes: tuple[Node, ...]
    elaborate: Callable[[Reading], T]
    gist: Callable[[T], Hashable]
    picks: Mapping[str, str] = field(default_factory=dict)
    facts: Mapping[Hashable, Any] = field(default_factory=dict)
    most: int = MOST_READINGS

    def __post_init__(self) -> None:
        self._done: list[tuple[Reading, T]] = []
        self._seen: set[Hashable] = set()
        self._queue = deque([(dict(self.picks), dict(self.facts))])

    @property
    def exhausted(self) -> bool:
        return not self._queue

    def __iter__(self) -> Iterator[tuple[Reading, T]]:
        position = 0
        while position < len(self._done) or (self._queue and position < self.most):
            if position == len(self._done):
                self._done.append(self._next())
            yield self._done[position]
            position += 1

    def _next(self) -> tuple[Reading, T]:
        picks, facts = self._queue.popleft()
        reading, result = self._settled(picks, facts)
        # Among the unlikely readings, one that only repeats another's claims leads nowhere new.
        gist = self.gist(result)
        if gist in self._seen and len(self._done) >= _ALWAYS_FOLLOWED:
            return reading, result
        self._seen.add(gist)
        fixed = dict(picks)
        for question, answer in reading.made.items():
            if question not in picks:
                others = (option for option in reading.asked[question] if option != answer)
                self._queue += [({**fixed, question: other}, dict(facts)) for other in others]
                fixed[question] = answer
        return reading, result

    def _settled(self, picks: dict[str, str], facts: dict[Hashable, Any]) -> tuple[Reading, T]:
        for _ in range(_MOST_RESTARTS):
            reading = Reading(self.context, self.nodes, picks, facts)
            try:
                return reading, self.elaborate(reading)
            except Restart:
                continue
        raise Unreadable("its letters are used in ways that contradict each other")
