"""A reading: one answer to each question that the text leaves open.

Elaboration asks its questions through `Reading.choose`, and `Readings` runs it once for each
combination of answers, likeliest first. A fact that only shows midway (this policy must be
deterministic, that letter is a state) is recorded through `Reading.need`, which starts over.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from bellcheck.glossary import Authority, Definition, Glossary, Hypothesis, Origin
from bellcheck.language.mdp import MDP
from bellcheck.language.terms import Condition, Sort, Symbol, Table, Term, Var
from bellcheck.latex.syntax import Name, Node
from bellcheck.lazy import lazy
from bellcheck.meaning.problems import Doubt, Unreadable
from bellcheck.notation.conventions import CONVENTIONS, Convention

T = TypeVar("T")
MOST_READINGS = 32
MOST_WORK = 60_000  # Subformulas read for one formula, over all its readings and fixes.
TEXT_SAYS, USED = "what the text says of", "used"
_MOST_RESTARTS = 24
_ALWAYS_FOLLOWED = 8
_PATIENCE = 5  # If this many first readings give no claim at all, the rest will not either.
_MUTABLE = (dict, list, set)
_BY_QUESTION = {each.question: each for each in CONVENTIONS.values()}


class Restart(Exception):
    """A fact was learnt that changes what has been read so far."""


class PastLimit(Exception):
    """The formula has had all the work that one formula may."""


class NeedsFixedHorizon(Exception):
    """The member lists a whole trajectory, so it is read once for each of a few horizons."""


class Need(Enum):
    SORT = auto()
    DETERMINISTIC = auto()
    TIMED_POLICY = auto()
    TIMED_REWARDS = auto()
    TIMED_TRANSITIONS = auto()
    REWARD_FORM = auto()
    REWARDS_OF_STATES = auto()
    RECURSIVE = auto()
    FEATURES = auto()

    __hash__ = object.__hash__  # Enum's own is written in Python.


@dataclass
class Work:
    done: int = 0
    unreadable: set[Definition] = field(default_factory=set)  # So that each is tried only once.

    def spend(self) -> None:
        self.done += 1
        if self.done > MOST_WORK:
            raise PastLimit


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


@dataclass(frozen=True)
class Task:
    """What is to be read. `reopen`: conventions that only another formula settled are open."""

    glossary: Glossary
    nodes: tuple[Node, ...]
    work: Work
    is_bound: bool = False
    reopen: bool = False


@dataclass
class Reading:
    task: Task
    picks: Mapping[str, str]
    facts: dict[Hashable, Any]
    # In an update rule, estimates stand for the exact values plus this constant.
    offset: Term | None = None

    asked: dict[str, tuple[str, ...]] = field(default_factory=dict)
    made: dict[str, str] = field(default_factory=dict)
    conventions: set[str] = field(default_factory=set)  # The questions that a scope settles once.
    settled_by: dict[str, Origin] = field(default_factory=dict)
    # It leaves out something that the text says, so it can pass a claim and cannot refute one.
    general: bool = False
    symbols: dict[str, str] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)
    doubts: dict[Doubt, set[int]] = field(default_factory=dict)  # And in which members.
    policies: dict[str, Name] = field(default_factory=dict)  # Those read as arbitrary.
    estimates: dict[str, Name] = field(default_factory=dict)  # Values read as arbitrary.
    used: dict[Definition, set[int]] = field(default_factory=dict)
    given: dict[Condition, None] = field(default_factory=dict)
    interior: dict[Condition, None] = field(default_factory=dict)
    only: dict[int, str] = field(default_factory=dict)  # Member -> the special case read.

    member: int = 0
    vectors: bool = False  # Some value stands without its argument.
    free: dict[Hashable, Index] = field(default_factory=dict)
    occurrences: list[Occurrence] = field(default_factory=list)
    binders: list[Occurrence] = field(default_factory=list)
    clocks: dict[Term, None] = field(default_factory=dict)  # Every time that indexes something.
    concrete: Mapping[str, Term] | None = None  # The horizon and the time, while they are fixed.
    setting: str | None = None
    costs: bool | None = None
    rows: dict[Hashable, Any] = field(default_factory=dict)
    models: dict[Hashable, MDP] = field(default_factory=dict)
    start_law: str | None = None
    law_letters: dict[str, str] = field(default_factory=dict)  # By kind of law.
    moving: dict[str, dict[Symbol, None]] = field(default_factory=dict)  # By parameter.
    argument_sorts: dict[tuple[str, int], Sort] = field(default_factory=dict)
    point: dict[Table, Table] = field(default_factory=dict)  # θ = θ_0, after a bar.
    exploration: Term | None = None  # The ε of an ε-greedy policy.
    supposed: list[Hypothesis] = field(default_factory=list)
    serial: int = 0

    @lazy
    def glossary(self) -> Glossary:
        return self.task.glossary

    @lazy
    def nodes(self) -> tuple[Node, ...]:
        return self.task.nodes

    def forked(self, nodes: tuple[Node, ...]) -> Reading:
        """A copy that goes on with other members."""
        made = replace(self, task=replace(self.task, nodes=nodes))
        vars(made).update((k, v.copy()) for k, v in vars(made).items() if type(v) in _MUTABLE)
        return made

    def choose(
        self, asking: Convention | str, options: Sequence[str], *, once: bool = False
    ) -> str:
        """`once`: it is a convention, which a scope settles once."""
        question = asking if isinstance(asking, str) else asking.question
        if self.made.get(question) in options or question in self.settled_by:
            return self.made[question]
        if once or not isinstance(asking, str):
            options = self._open_answers(question, options)
        answer = self.picks.get(question, options[0])
        answer = answer if answer in options else options[0]
        if question not in self.made:
            self.asked[question], self.made[question] = tuple(options), answer
        return answer

    def _open_answers(self, question: str, options: Sequence[str]) -> Sequence[str]:
        self.conventions.add(question)
        settled = self.glossary.settled(question)
        if settled is not None and question not in self.made:
            weak = settled.origin.authority is Authority.FORMULA
            applies = settled.answer in options or (question in _BY_QUESTION and not weak)
            if applies and not (weak and self.task.reopen):
                self.settled_by[question] = settled.origin
                return [settled.answer]
        habit = self.glossary.habits.get(question)
        return sorted(options, key=lambda option: option != habit)

    def generalise(self, what: str, *, first: bool = False) -> bool:
        """Whether to leave out what the text says of something. A claim that holds then is true.

        `first`: try that before using it.
        """
        options = (USED, "not needed")[:: -1 if first else 1]
        answer = self.choose(f"{TEXT_SAYS} {what} is", options)
        self.general = self.general or answer != USED
        return answer != USED

    def need(self, fact: Hashable, value: Any = True) -> None:
        if self.facts.get(fact) != value:
            self.facts[fact] = value
            raise Restart

    def doubt(self, doubt: Doubt) -> None:
        self.doubts.setdefault(doubt, set()).add(self.member)

    def sorts(self) -> dict[str, Sort]:
        """The sorts that the formula's own letters turned out to have."""
        facts = ((fact, sort) for fact, sort in self.facts.items() if isinstance(fact, tuple))
        return {fact[2]: sort for fact, sort in facts if fact[:2] == (Need.SORT, "")}

    def used_by(self, *members: int) -> list[Definition]:
        return [each for each, users in self.used.items() if users.intersection(members)]

    def axis(self, sort: Sort) -> Var:
        """A variable that no author's name can collide with."""
        self.serial += 1
        return Var(rf"\dot{{{sort.name[0]}}}_{{{self.serial}}}", sort)


def told(question: str, answer: str) -> str:
    convention = _BY_QUESTION.get(question)
    return f"{question} {answer}" if convention is None else convention.told(answer)


def convention_for(question: str) -> Convention | None:
    return _BY_QUESTION.get(question)


@dataclass
class Readings(Generic[T]):
    """The results of `elaborate` under each reading, computed only as far as they are asked for."""

    task: Task
    elaborate: Callable[[Reading], T]
    gist: Callable[[T], Hashable]  # What a result claims; None if nothing.
    picks: Mapping[str, str] = field(default_factory=dict)
    facts: Mapping[Hashable, Any] = field(default_factory=dict)
    most: int = MOST_READINGS

    def __post_init__(self) -> None:
        self._done: list[T] = []
        self._barren = 0
        self._seen: set[Hashable] = set()
        self._queue = deque([(dict(self.picks), dict(self.facts))])

    @property
    def exhausted(self) -> bool:
        return not self._queue

    def __iter__(self) -> Iterator[T]:
        position = 0
        while position < len(self._done) or (self._queue and position < self.most):
            if position == len(self._done):
                self._done.append(self._next())
            yield self._done[position]
            position += 1

    def _next(self) -> T:
        picks, facts = self._queue.popleft()
        reading, result = self._settled(picks, facts)
        # Among the unlikely readings, one that only repeats another's claims leads nowhere new.
        gist = self.gist(result)
        self._barren = self._barren + 1 if gist is None else -self.most
        if self._barren >= _PATIENCE:
            self._queue.clear()
            return result
        if gist in self._seen and len(self._done) >= _ALWAYS_FOLLOWED:
            return result
        self._seen.add(gist)
        fixed = dict(picks)
        for question, answer in reading.made.items():
            if question not in picks:
                others = (option for option in reading.asked[question] if option != answer)
                self._queue += [({**fixed, question: other}, dict(facts)) for other in others]
                fixed[question] = answer
        return result

    def _settled(self, picks: dict[str, str], facts: dict[Hashable, Any]) -> tuple[Reading, T]:
        for _ in range(_MOST_RESTARTS):
            reading = Reading(self.task, picks, facts)
            try:
                return reading, self.elaborate(reading)
            except Restart:
                continue
        raise Unreadable("its letters are used in ways that contradict each other")
