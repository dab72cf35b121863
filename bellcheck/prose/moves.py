"""The moves that an example tells in words: from where, by which action, to where, and for what.

A sentence is a run of facts. Each goes to the state and the action that were last named. If any of
them fits nowhere, or the chances of a choice are no law, nothing is taken from those words.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from bellcheck.prose.cues import Token
from bellcheck.prose.vocabulary import Cue

END = "#end"  # Where a move that ends the episode leads. No label begins so.
ARROW, OPENING = "→", ("(", "（")
_ANY = "#any"
_REACH = 3  # Plain words between a cue and what it is about.
_OF_NUMBERS = (Cue.CHANCE, Cue.GAIN, Cue.LOSS, Cue.RATE, Cue.ESTIMATE)
_VERBS = (Cue.TO, Cue.STAY, Cue.END, Cue.GAIN, Cue.LOSS)
_REMARKS = (Cue.ESTIMATE, Cue.POLICY, Cue.IN_PLACE, Cue.Q_LEARNING, Cue.SARSA)


class Step(NamedTuple):
    state: str
    action: str
    to: str
    chance: Fraction
    reward: Fraction | None


@dataclass(frozen=True)
class Told:
    moves: tuple[Step, ...] = ()
    rewards: tuple[tuple[str, Fraction], ...] = ()  # Of states, whatever is done there.
    policy: tuple[tuple[str, str, Fraction], ...] = ()
    following: str | None = None  # The action that is taken after the last move.
    remarks: frozenset[Cue] = frozenset()


class Unclear(Exception):
    """The words tell more than was understood."""


class Role(Enum):
    SOURCE = auto()
    ACTION = auto()
    TARGET = auto()
    ENTERED = auto()
    FINAL = auto()
    CHANCE = auto()
    REST = auto()
    EVEN = auto()
    REWARD = auto()
    STRAY = auto()


class Fact(NamedTuple):
    role: Role
    label: str = ""  # A target without one is the source itself.
    value: Fraction = Fraction(0)


_OF_A_CHOICE = (Role.TARGET, Role.CHANCE, Role.REST, Role.EVEN, Role.REWARD)
_PLAIN = {
    Cue.END: Fact(Role.TARGET, END),
    Cue.OTHERWISE: Fact(Role.REST),
    Cue.EVEN: Fact(Role.EVEN),
    Cue.NOTHING: Fact(Role.REWARD),
}


def told(words: Sequence[Token], earlier: Told) -> Told:
    """What the words tell. If that is nothing, and they change nothing, `earlier` goes on."""
    remarks = frozenset(each.cue for each in words if each.cue in _REMARKS)
    sentences = [list(run) for stop, run in groupby(words, _is_a_stop) if not stop]
    story = _Story()
    try:
        for sentence in sentences:
            story.hear(sentence)
        if story.choices or story.entered:
            return replace(story.told(), remarks=remarks)
    except Unclear:
        return Told()
    if any(each.cue is Cue.SUPPOSE for each in words):
        return Told()
    policy = story.policy_in(earlier.moves) if Cue.POLICY in remarks else earlier.policy
    return replace(earlier, policy=policy, remarks=earlier.remarks | remarks)


def _is_a_stop(token: Token) -> bool:
    return token.cue is Cue.STOP


def _nearest(tokens: Sequence[Token]) -> Token:
    """The first that is no plain word, if it is within reach."""
    telling = (each for each in tokens[:_REACH] if each.cue not in (Cue.WORD, Cue.PLACE))
    return next(telling, Token(Cue.WORD))


def _facts(sentence: Sequence[Token]) -> list[Fact]:
    facts: list[Fact] = []
    for at, token in enumerate(sentence):
        before, after = sentence[:at][::-1], sentence[at + 1 :]
        if token.cue is Cue.STATE and after and after[0].text == ARROW:
            facts += [Fact(Role.TARGET, token.text)] * (bool(before) and before[0].text == ARROW)
            facts.append(Fact(Role.SOURCE, token.text))
        elif token.cue is Cue.STATE:
            facts.append(Fact(_role_of_state(before, after, facts), token.text))
        elif token.cue is Cue.NUMBER:
            facts += _of_number(token, before, after)
        elif token.cue is Cue.ACTION:
            facts.append(Fact(Role.ACTION, token.text))
        elif token.cue is Cue.STAY and _nearest(after).cue not in (Cue.STATE, Cue.STAY):
            facts.append(Fact(Role.TARGET))
        elif token.cue is Cue.FINAL:
            named = (each.text for each in before if each.cue is Cue.STATE)
            facts.append(Fact(Role.FINAL, next(named, END)))
        elif token.cue in _PLAIN:
            facts.append(_PLAIN[token.cue])
    return facts


def _role_of_state(before: Sequence[Token], after: Sequence[Token], facts: Sequence[Fact]) -> Role:
    cue = _nearest(before).cue
    if cue in (Cue.TO, Cue.STAY, Cue.ENTER):
        return Role.ENTERED if cue is Cue.ENTER else Role.TARGET
    if cue is not Cue.FROM and facts and _nearest(after).cue is Cue.CHANCE:
        return Role.TARGET  # Whatever the verb, as in "falls ill with probability 0.1".
    listed = cue in (Cue.AND, Cue.MARK, Cue.OTHERWISE) and _nearest(after).cue not in _VERBS
    moved = any(each.role is Role.TARGET for each in facts)
    return Role.TARGET if listed and moved else Role.SOURCE


def _of_number(token: Token, before: Sequence[Token], after: Sequence[Token]) -> list[Fact]:
    cue = next((each.cue for each in before if each.cue in _OF_NUMBERS), None)
    bracketed = len(before) > 1 and before[0].text in OPENING and before[1].cue is Cue.STATE
    named = (
        _nearest(after).cue is Cue.CHANCE and _nearest(after[_REACH - 1 :]).cue is not Cue.NUMBER
    )
    named = named and _nearest(before).cue not in (Cue.GAIN, Cue.LOSS)
    if token.text.endswith("%") or (0 < token.value <= 1 and (bracketed or named)):
        cue = Cue.CHANCE
    if cue is Cue.CHANCE:
        return [Fact(Role.CHANCE, value=token.value)]
    if cue in (Cue.GAIN, Cue.LOSS):
        return [Fact(Role.REWARD, value=-abs(token.value) if cue is Cue.LOSS else token.value)]
    return [] if cue else [Fact(Role.STRAY)]


def _source_first(facts: list[Fact]) -> list[Fact]:
    """ "3 from A and 6 from B", and "takes the action up in A", name a state after its facts."""
    roles = [each.role for each in facts if each.role is not Role.ACTION]
    if Role.SOURCE not in roles:
        return facts
    paired = roles == [Role.REWARD, Role.SOURCE] * (len(roles) // 2)
    for at, fact in enumerate(facts):
        if fact.role is Role.SOURCE:
            facts.insert(at - 1 if paired else 0, facts.pop(at))
            if not paired:
                break
    return facts


@dataclass
class _Story:
    choices: dict[tuple[str, str], list[Fact]] = field(default_factory=dict)
    entered: dict[str, Fraction] = field(default_factory=dict)
    final: set[str] = field(default_factory=set)
    policy: list[tuple[str, str, Fraction | None]] = field(default_factory=list)
    state: str | None = None
    action: str = ""

    def hear(self, sentence: Sequence[Token]) -> None:
        facts, cues = _facts(sentence), {each.cue for each in sentence}
        roles = {each.role for each in facts}
        self.final |= {each.label for each in facts if each.role is Role.FINAL}
        tells = bool(roles & set(_OF_A_CHOICE))
        if Cue.CHANGE in cues or (Role.STRAY in roles and (tells or len(roles) > 1)):
            raise Unclear
        if Cue.POLICY in cues and not roles & {Role.TARGET, Role.REWARD}:
            self._hear_policy(facts)
        elif Role.ENTERED in roles:
            self._hear_arrival([each for each in facts if each.role is not Role.FINAL])
        else:
            if Cue.EVERY in cues and Role.SOURCE not in roles and tells:
                self.state, self.action = _ANY, ""
            self._hear_moves(_source_first(facts), shared=Cue.BOTH in cues)

    def _hear_moves(self, facts: Sequence[Fact], *, shared: bool) -> None:
        sources = {each.label for each in facts if each.role is Role.SOURCE}
        actions = [each.label for each in facts if each.role is Role.ACTION]
        shared = shared or all(each.role is not Role.TARGET for each in facts)
        for fact in facts:
            if fact.role is Role.SOURCE and (fact.label != self.state or fact is facts[0]):
                self.state, self.action = fact.label, actions[0] if len(actions) == 1 else ""
            elif fact.role is Role.ACTION:
                self.action = fact.label
            elif fact.role in _OF_A_CHOICE:
                if self.state is None:
                    raise Unclear
                held = self.choices.setdefault((self.state, self.action), [])
                # A reward in a sentence of its own is paid whatever the move.
                held.insert(0 if shared and fact.role is Role.REWARD else len(held), fact)
        self.state = self.state if len(sources) < 2 and self.state != _ANY else None

    def _hear_arrival(self, facts: Sequence[Fact]) -> None:
        """ "Entering D pays 10 and ends the episode." """
        ends = Fact(Role.TARGET, END)
        entered = [each.label for each in facts if each.role is Role.ENTERED]
        paid = [each.value for each in facts if each.role is Role.REWARD]
        if len(entered) != len(paid) or len(facts) > 2 * len(paid) + (ends in facts):
            raise Unclear
        self.entered |= zip(entered, paid, strict=True)
        self.final |= set(entered * (ends in facts))

    def _hear_policy(self, facts: Sequence[Fact]) -> None:
        states = [each.label for each in facts if each.role is Role.SOURCE]
        actions = [each.label for each in facts if each.role is Role.ACTION]
        chances = [each.value for each in facts if each.role is Role.CHANCE]
        if any(each.role is Role.EVEN for each in facts) and not chances:
            self.policy += [(state, _ANY, None) for state in states or [_ANY]]
        elif len(actions) == len(chances) and len(states) < 2:
            self.policy += zip((states or [_ANY]) * len(actions), actions, chances, strict=True)
        elif not chances and len(actions) == len(states or [_ANY]):
            pairs = zip(states or [_ANY], actions, strict=True)
            self.policy += [(state, action, Fraction(1)) for state, action in pairs]

    def policy_in(self, moves: Sequence[Step]) -> tuple[tuple[str, str, Fraction], ...]:
        pairs = dict.fromkeys((each.state, each.action) for each in moves)
        return tuple(
            (state, action, chance or Fraction(1, sum(s == state for s, _ in pairs)))
            for where, what, chance in self.policy
            for state, action in pairs
            if where in (state, _ANY) and what in (action, _ANY) and chance != 0
        )

    def told(self) -> Told:
        rewards: dict[tuple[str, str], Fraction] = {}
        moves: list[Step] = []
        for (state, action), facts in self.choices.items():
            if [each.role for each in facts] == [Role.REWARD]:
                rewards[state, action] = facts[0].value
            elif state == _ANY:
                raise Unclear
            else:
                moves += _moves(state, action, facts)
        leaving = {(each.state, each.action) for each in moves}
        if any(
            action and state != _ANY and (state, action) not in leaving for state, action in rewards
        ):
            raise Unclear
        if any(each.state in self.final and each.to not in (each.state, END) for each in moves):
            raise Unclear
        moves = [each._replace(reward=self._paid(each, rewards)) for each in moves]
        named = {state for state, _ in self.choices}
        moves += [
            Step(state, "", END, Fraction(1), Fraction(0))
            for state in sorted(self.final - named - {END})
        ]
        own = (
            (state, paid)
            for (state, action), paid in rewards.items()
            if not action and state != _ANY
        )
        following = self.action if all(self.action != each.action for each in moves) else None
        return Told(tuple(moves), tuple(own), self.policy_in(moves), following)

    def _paid(self, move: Step, rewards: dict[tuple[str, str], Fraction]) -> Fraction | None:
        """The one reward that is told of this move, or else that of every step."""
        keys = ((move.state, move.action), (_ANY, move.action)) if move.action else ()
        found = [move.reward, self.entered.get(move.to), *map(rewards.get, keys)]
        own = [each for each in found if each is not None]
        if len(own) + ((move.state, "") in rewards) > 1:
            raise Unclear
        return own[0] if own else None if (move.state, "") in rewards else rewards.get((_ANY, ""))


def _moves(state: str, action: str, facts: Sequence[Fact]) -> Iterator[Step]:
    """One choice, or else one for each reward, of actions whose names were not read."""
    parts = [list(facts)]
    if _chances(facts) is None and not action:
        parts, opener = [], Role.REWARD if facts[0].role is Role.REWARD else Role.TARGET
        for fact in facts:
            closed = bool(parts) and any(each.role is Role.REWARD for each in parts[-1])
            if not parts or (closed and fact.role is opener):
                parts.append([])
            parts[-1].append(fact)
    for number, part in enumerate(parts):
        if (chances := _chances(part)) is None:
            raise Unclear
        targets = [each.label or state for each in part if each.role is Role.TARGET]
        name = action or f"#{number}" * (len(parts) > 1)
        rewards = _rewards(part, len(targets))
        if len(parts) > 1 and None in rewards:
            raise Unclear
        for to, chance, paid in zip(targets, chances, rewards, strict=True):
            yield Step(state, name, to, chance, paid)


def _chances(facts: Sequence[Fact]) -> list[Fraction] | None:
    """Of each target, if they are a law."""
    count = sum(each.role is Role.TARGET for each in facts)
    given = [each for each in facts if each.role in (Role.CHANCE, Role.REST, Role.EVEN)]
    rest = 1 - sum(each.value for each in given)
    alike = given in ([Fact(Role.EVEN)], [Fact(Role.CHANCE, value=Fraction(1, count or 1))])
    if count and (alike or (count == 1 and not given)):
        return (
            None if count == 1 and given[:1] == [Fact(Role.EVEN)] else [Fraction(1, count)] * count
        )
    chances = [Fraction(rest) if each.role is Role.REST else each.value for each in given]
    lawful = len(chances) == count and sum(chances) == 1 and all(each > 0 for each in chances)
    return chances if lawful else None


def _rewards(facts: Sequence[Fact], count: int) -> list[Fraction | None]:
    """One that comes first is paid for every target, and a later one for the move that it is in."""
    paid = [(at, each.value) for at, each in enumerate(facts) if each.role is Role.REWARD]
    if len(paid) == count or [at for at, _ in paid] == [0]:
        return [value for _, value in paid * (count // len(paid))]
    found: list[Fraction | None] = [None] * count
    for at, value in paid:
        roles = [each.role for each in facts[:at]]
        move = max(roles.count(Role.TARGET), roles.count(Role.CHANCE) + roles.count(Role.REST)) - 1
        if move < 0 or found[move] is not None:
            raise Unclear
        found[move] = value
    return found
