"""The MDP or chain whose transitions and rewards an example gives, and its exact values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce

from bellcheck import notation
from bellcheck.audit.worked import linear
from bellcheck.audit.worked.evaluation import Evaluator
from bellcheck.audit.worked.linear import Grid
from bellcheck.audit.worked.quantities import is_label, is_named, key_of, label_of, parts_of
from bellcheck.audit.worked.rounding import MINUS, NIL, UNIT, NotArithmetic, Rounded
from bellcheck.glossary import Given, Glossary
from bellcheck.latex.syntax import Bracket, Name, Node
from bellcheck.latex.trees import scripts_of, slots_of
from bellcheck.notation import Concept, Property, mainly, written_as
from bellcheck.prose.moves import END, Told

Values = Mapping[str, Rounded]
Policy = Mapping[str, Values]  # The chance of each action, by state.
_ONLY = ""  # The one action of a chain.
UNNAMED = "#"  # Before the number of a matrix's row. No label begins so.
_MOST_STATES = 16


def _total(numbers: Iterable[Rounded]) -> Rounded:
    return reduce(Rounded.__add__, numbers, NIL)


def _is_a_law(chances: Iterable[Rounded]) -> bool:
    total = _total(chances)
    # 0.33 three times is a law, and 0.25 with 0.7 is none.
    return abs(total.value - 1) <= min(total.slack, Fraction(1, 50))


@dataclass(frozen=True)
class Move:
    to: str
    chance: Rounded
    reward: Rounded | None = None  # Where p(s′, r | s, a) gives it.


@dataclass
class Model:
    """`guessed`: something that the text does not give was filled in, such as a reward of 0."""

    arrival: bool  # Whether r(s) is paid on arriving in s.
    moves: dict[str, dict[str, list[Move]]] = field(default_factory=dict)
    rewards: dict[tuple[str, ...], Rounded] = field(default_factory=dict)
    policy: dict[str, dict[str, Rounded]] = field(default_factory=dict)
    discount: Rounded = UNIT
    minimises: bool = False
    guessed: bool = False
    sources: list[Given] = field(default_factory=list)
    policy_sources: list[Given] = field(default_factory=list)

    @property
    def has_a_policy(self) -> bool:
        return all(len(acts) == 1 or state in self.policy for state, acts in self.moves.items())

    def _reward(self, state: str, action: str, move: Move) -> Rounded:
        own = (move.to,) if self.arrival else (state,)
        keys = ((state, action, move.to), (state, action), (state, move.to), own)
        found = move.reward or next((self.rewards[k] for k in keys if k in self.rewards), None)
        self.guessed |= found is None
        return found or NIL

    def _at_the_end(self, state: str) -> Rounded:
        """No move leaves the state, which may also be because its moves were not read."""
        self.guessed |= state != END and (state,) not in self.rewards and state not in self.policy
        return NIL if self.arrival else self.rewards.get((state,), NIL)

    def backup(self, state: str, action: str, after: Callable[[str], Rounded]) -> Rounded:
        moves = self.moves.get(state, {}).get(action, ())
        if not _is_a_law(move.chance for move in moves):
            raise NotArithmetic
        return _total(
            move.chance * (self._reward(state, action, move) + self.discount * after(move.to))
            for move in moves
            if move.chance.value
        )

    def followed(self, state: str) -> Values:
        actions = self.moves[state]
        chances = dict.fromkeys(actions, UNIT) if len(actions) == 1 else self.policy.get(state, {})
        if not _is_a_law(chances.values()):
            raise NotArithmetic
        return chances

    def greedy(self, state: str, after: Callable[[str], Rounded]) -> Values:
        scores = {action: self.backup(state, action, after).value for action in self.moves[state]}
        return {(min if self.minimises else max)(scores, key=scores.__getitem__): UNIT}

    def mean(self, state: str, chances: Values, after: Callable[[str], Rounded]) -> Rounded:
        return _total(p * self.backup(state, a, after) for a, p in chances.items() if p.value)

    def _evaluated(self, policy: Policy) -> Values:
        system = linear.System()
        for state, chances in policy.items():
            paid = self.mean(state, chances, lambda _: NIL)
            form: linear.Form = {linear.CONSTANT: paid, state: MINUS}
            moves = [(p, m) for a, p in chances.items() if p.value for m in self.moves[state][a]]
            if not paid.value and all(m.to == state for _, m in moves if m.chance.value):
                moves = []  # It is absorbing, and worth 0 even with γ = 1.
            for chance, move in moves:
                ends = move.to not in policy
                later = {linear.CONSTANT: self._at_the_end(move.to)} if ends else {move.to: UNIT}
                weight = chance * move.chance * self.discount
                form = linear.added(form, linear.scaled(later, weight))
            system.add(form)
        return {state: linear.constant(system.reduced({state: UNIT})) for state in policy}

    def _lookup(self, values: Values) -> Callable[[str], Rounded]:
        reached = {m.to for acts in self.moves.values() for each in acts.values() for m in each}

        def value(state: str) -> Rounded:
            if state not in values and state not in reached:
                raise NotArithmetic
            return values[state] if state in values else self._at_the_end(state)

        return value

    def values(self, *, optimal: bool) -> Callable[[str], Rounded]:
        if not optimal:
            return self._lookup(self._evaluated({s: self.followed(s) for s in self.moves}))
        # Policy iteration. With γ = 1 the uniform policy ends, if any does.
        policy: Policy = {
            state: dict.fromkeys(acts, Rounded(Fraction(1, len(acts))))
            for state, acts in self.moves.items()
        }
        for _ in range(_MOST_STATES**2):
            after = self._lookup(self._evaluated(policy))
            policy = {state: self.greedy(state, after) for state in self.moves}
            if all(self.mean(s, policy[s], after).value == after(s).value for s in policy):
                return after
        raise NotArithmetic


def gathered(
    glossary: Glossary, stated: Sequence[Given], evaluator: Evaluator, told: Told, *, arrival: bool
) -> Model | None:
    """The model in the words and the values that hold here, if they have any transitions."""
    heads = [(each, *head) for each in stated if (head := parts_of(each.sides[0]))]
    paid = (call for _, name, call in heads if call and glossary.means(name, *notation.PAYMENTS))
    model, states = Model(arrival), [*dict.fromkeys(label_of(s) for c in paid for s in c.items[:1])]
    _add_told(model, told)
    for given, name, call in heads:
        slots = (*scripts_of(name), *slots_of(call))
        kernel = len(slots) == 3 and written_as(name, Concept.TRANSITION)
        if (kernel or glossary.means(name, Concept.TRANSITION)) and not name.accent:
            if len(slots) < 2:
                added = _add_matrix(model, evaluator.value(given.sides[1]), slots, states)
            else:
                added = not name.sub and _add_moves(model, call, given.sides[1], evaluator)
            model.sources += [given] * added
    if not 0 < len(model.moves) <= _MOST_STATES:
        return None
    for given, name, call in heads:
        labels = [label_of(each) for each in slots_of(call)]
        if name.accent or name.primes or scripts_of(name) or (call and not is_named(name, call)):
            continue
        if glossary.means(name, *notation.PAYMENTS):
            entries = [e for row in evaluator.value(given.sides[1]) for e in row]
            keys = [tuple(labels)] if call else [(state,) for state in model.moves]
            if len(keys) == len(entries):
                model.rewards |= zip(keys, map(linear.constant, entries), strict=True)
                model.minimises |= mainly(name, Concept.COST)
                model.sources.append(given)
        elif mainly(name, Concept.POLICY) and len(labels) == 2 and call and call.given:
            model.policy.setdefault(labels[1], {})[labels[0]] = evaluator.number(given.sides[1])
            model.policy_sources.append(given)
    joint = (m.reward for acts in model.moves.values() for each in acts.values() for m in each)
    if not model.rewards and not any(joint):
        return None
    discount = Name(glossary.discount)
    if glossary.values.get(key_of(discount)) or not glossary.raised(Property.UNDISCOUNTED):
        model.discount = evaluator.number(discount)
    return model


def _add_told(model: Model, told: Told) -> None:
    for state, action, to, chance, reward in told.moves:
        move = Move(to, Rounded(chance), None if reward is None else Rounded(reward))
        model.moves.setdefault(state, {}).setdefault(action, []).append(move)
    model.rewards |= {(state,): Rounded(reward) for state, reward in told.rewards}
    for state, action, chance in told.policy:
        model.policy.setdefault(state, {})[action] = Rounded(chance)


def _add_moves(model: Model, call: Bracket | None, value: Node, evaluator: Evaluator) -> bool:
    if call is None:
        return False
    slots: Sequence[Node] = (*call.given, *call.items)
    reward = None
    if call.given and len(call.items) == 2:
        slots, reward = slots[:-1], evaluator.number(slots[-1])
    if len(slots) not in (2, 3) or not any(map(is_label, slots)):
        return False
    state, *action, to = map(label_of, slots)
    moves = model.moves.setdefault(state, {}).setdefault(action[0] if action else _ONLY, [])
    moves.append(Move(to, evaluator.number(value), reward))
    return True


def _add_matrix(model: Model, grid: Grid, action: Sequence[Node], states: Sequence[str]) -> bool:
    """Its rows are for the states in the order of their rewards, and else have no names."""
    size, width = linear.shape(grid)
    if size != width or size < 2 or any(mainly(each, Concept.POLICY) for each in action):
        return False
    model.guessed |= len(states) == size
    states = states if len(states) == size else [f"{UNNAMED}{at}" for at in range(size)]
    for state, row in zip(states, grid, strict=True):
        moves = [Move(to, linear.constant(p)) for to, p in zip(states, row, strict=True)]
        model.moves.setdefault(state, {})[label_of(action[0]) if action else _ONLY] = moves
    return True
