"""The step that puts an example's numbers in, held to the moves that its words have told.

An entry of V or Q must be the backup of its state: with the values that the text has stated for the
next states, and else with the model's exact ones. After one observed move it must be the TD update.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from bellcheck import codes, notation
from bellcheck.audit import wording
from bellcheck.audit.statement import Statement, locate
from bellcheck.audit.worked import comparing, linear
from bellcheck.audit.worked.comparing import Comparison, Outcome
from bellcheck.audit.worked.example import Example, Variant
from bellcheck.audit.worked.model import Model
from bellcheck.audit.worked.quantities import (
    has_decimals,
    is_closed,
    is_exact_value,
    key_of,
    label_of,
    parts_of,
)
from bellcheck.audit.worked.rounding import MINUS, NIL, NotArithmetic, Rounded
from bellcheck.audit.worked.solved import sweeps_of
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Given, Glossary
from bellcheck.latex.syntax import Name, Node
from bellcheck.latex.trees import is_word, names_in, scripts_of, slots_of
from bellcheck.notation import Concept, letters, mainly
from bellcheck.prose.moves import END, Step, Told
from bellcheck.prose.vocabulary import Cue

_STEP_SIZES = sorted(key_of(Name(each)) for each in notation.letters_for(Concept.STEP_SIZE))
_SIGNS = ("=", "≈", "←")


@dataclass
class _Backup:
    """One way to work out the left side. `guessed`: a failure then shows nothing."""

    example: Example
    name: Name
    labels: tuple[str, ...]
    guessed: bool = False

    @property
    def told(self) -> Told:
        return self.example.told

    @property
    def model(self) -> Model:
        if self.example.solution is None:
            raise NotArithmetic
        return self.example.solution.model

    def _stated(self, table: Concept, *labels: str) -> Iterator[tuple[tuple[str, ...], Given]]:
        """The entries of this very table whose labels start so, the oldest first."""
        held = (each for values in self.example.glossary.values.values() for each in values)
        for given in sorted(held, key=lambda each: each.origin.position.sentence):
            name, call = parts_of(given.sides[0]) or (None, None)
            own = tuple(map(label_of, slots_of(call)))
            if name and mainly(name, table) and own[: len(labels)] == labels:
                if self._is_alike(name) and self.example.holds_here(given):
                    yield own, given

    def _is_alike(self, other: Name) -> bool:
        count, theirs = sweeps_of(self.name), sweeps_of(other)
        if count is not None:
            return theirs is not None and 0 <= theirs - count + 1 <= (
                Cue.IN_PLACE in self.told.remarks
            )
        ours, marks = ({s for s in scripts_of(n) if not is_word(s)} for n in (self.name, other))
        is_error = mainly(self.name, Concept.TD_ERROR)
        return theirs is None and (is_error or ours - {letters.PI} == marks - {letters.PI})

    def _values(self, table: Concept, *labels: str) -> dict[tuple[str, ...], Rounded]:
        entries = list(self._stated(table, *labels))
        chosen = dict(entries)
        self.guessed |= len(chosen) < len(entries)  # An update may also use the older ones.
        self.example.used |= dict.fromkeys(chosen.values())
        return {key: self.example.evaluator.number(each.sides[1]) for key, each in chosen.items()}

    def _value(self, table: Concept, *labels: str) -> Rounded:
        if (found := self._values(table, *labels).get(labels)) is None:
            raise NotArithmetic
        return found

    def _next(self, state: str) -> Rounded:
        """The value of a next state in a backup."""
        with suppress(NotArithmetic):
            return NIL if state == END else self._value(Concept.VALUE, state)
        assert self.example.solution is not None
        estimated = Cue.ESTIMATE in self.told.remarks and not is_exact_value(self.name)
        self.guessed |= estimated or sweeps_of(self.name) is not None
        return self.example.solution.after(self.name, optimal=self._is_optimal)(state)

    @property
    def _is_optimal(self) -> bool:
        marks = [each for each in scripts_of(self.name) if _is_a_mark(each)]
        if marks:
            return marks[0] != letters.PI
        self.guessed |= Cue.POLICY in self.told.remarks and not self.model.has_a_policy
        return not self.model.has_a_policy

    def backed_up(self) -> Rounded:
        state, model = self.labels[0], self.model
        if state not in model.moves or self.name.accent:
            raise NotArithmetic
        # Where every move is certain, the words may tell of one episode and of no model.
        certain = all(each.chance == 1 for each in self.told.moves)
        sampled = certain and Cue.ESTIMATE in self.told.remarks and sweeps_of(self.name) is None
        self.guessed |= sampled
        if self.labels[1:]:
            return model.backup(state, self.labels[1], self._next)
        chances = model.greedy(state, self._next) if self._is_optimal else model.followed(state)
        return model.mean(state, chances, self._next)

    def _observed(self) -> Step:
        """The one move that was made from the entry."""
        size = len(self.labels)
        moves = [each for each in self.told.moves if each[:size] == self.labels]
        if len(moves) != 1 or moves[0].reward is None:
            raise NotArithmetic
        return moves[0]

    def _ahead(self, state: str) -> Rounded:
        """What the update that the text names bootstraps from."""
        named = self.told.remarks & {Cue.Q_LEARNING, Cue.SARSA}
        if state == END:
            return NIL
        if not named:
            return self._value(Concept.VALUE, state)
        if named == {Cue.SARSA} and self.told.following:
            return self._value(Concept.ACTION_VALUE, state, self.told.following)
        row = self._values(Concept.ACTION_VALUE, state).values()
        if named != {Cue.Q_LEARNING} or not row:
            raise NotArithmetic
        best = max(row, key=lambda each: each.value)
        self.guessed |= len(row) < 2
        return best

    def error(self) -> tuple[Rounded, Rounded]:
        """The estimate before the move, and its TD error."""
        move = self._observed()
        assert move.reward is not None
        if self.told.remarks & {Cue.Q_LEARNING, Cue.SARSA}:
            old = self._value(Concept.ACTION_VALUE, move.state, move.action)
        else:
            old = self._value(Concept.VALUE, move.state)
        return old, Rounded(move.reward) + self.model.discount * self._ahead(move.to) + MINUS * old

    def value(self, *, assigns: bool) -> Rounded:
        if mainly(self.name, Concept.TD_ERROR):
            return self.error()[1]
        rates = map(self.example.stated, _STEP_SIZES)
        if (rate := next(filter(None, rates), None)) is None:
            self.guessed |= assigns
            return self.backed_up()
        old, error = self.error()
        self.example.used[rate] = None
        return old + self.example.evaluator.number(rate.sides[1]) * error


def _is_a_mark(script: Node) -> bool:
    return script == letters.PI or any(map(letters.STAR.has, names_in(script)))


def _fills_in_a_rule(statement: Statement, step: int) -> bool:
    """δ = r + γ V(s') − V(s) = 1 + 4 − 2: the numbers come after the rule in symbols."""
    rule, numbers = statement.members[step : step + 2]
    discounts = sum(mainly(name, Concept.DISCOUNT) for name in names_in(rule))
    rewards = sum(mainly(name, Concept.REWARD) for name in names_in(rule))
    return step == discounts == rewards == 1 and is_closed(numbers)


def held_to_the_words(glossary: Glossary, statement: Statement, step: int) -> Finding | None:
    """The verdict on the step with the numbers, if the words before it tell what those come to."""
    told, left, right = statement.stance.told, statement.members[0], statement.members[step + 1]
    name, call = parts_of(left) or (None, None)
    if name is None or not told.moves or (step and not _fills_in_a_rule(statement, step)):
        return None
    if any(link.sign not in _SIGNS for link in statement.links[: step + 1]):
        return None
    labels = tuple(map(label_of, slots_of(call)))
    sizes = {0: Concept.TD_ERROR, 1: Concept.VALUE, 2: Concept.ACTION_VALUE}
    if len(labels) not in sizes or not mainly(name, sizes[len(labels)]):
        return None
    variants = (Variant(modelled=True, arrival=arrival) for arrival in (False, True))
    backup, on_arrival = (
        _Backup(Example(glossary, (left, right), each, told), name, labels) for each in variants
    )
    try:
        comparison = _compared(backup, statement, step)
        if comparison.outcome.holds:  # That says nothing of a rule between the two.
            return None if step else _agreed(statement, backup, comparison)
        # A state's reward may be paid on arriving there.
        backup.guessed |= _compared(on_arrival, statement, step).outcome.holds
    except NotArithmetic:
        return None
    return _suspected(statement, step, backup, comparison)


def _compared(backup: _Backup, statement: Statement, step: int) -> Comparison:
    right, sign = statement.members[step + 1], statement.links[step].sign
    worked = backup.value(assigns=statement.links[0].sign == "←")
    written = backup.example.evaluator.number(right)
    if backup.example.sampled:
        raise NotArithmetic
    decimals = has_decimals(right) or worked.value.denominator > 1
    pairs = linear.paired(linear.of(worked), linear.of(written))
    return comparing.as_printed(pairs, "≈" if sign == "≈" else "=", right, decimals)


def _finding(statement: Statement, step: int, backup: _Backup, comparison: Comparison) -> Finding:
    found = wording.placed(statement, step, comparing.confirmed(comparison))
    reading = [*map(_in_words, backup.told.moves)]
    reading += [f"{state} pays {reward}" for state, reward in backup.told.rewards]
    reading += [f"${each.text}$ ({each.origin.where})" for each in backup.example.used]
    return replace(found, reading=tuple(reading))


def _in_words(move: Step) -> str:
    by = f" by {move.action}" * (move.action[:1] not in ("", "#"))
    to = "the end" if move.to == END else move.to
    paid = "" if move.reward is None else f", with reward {move.reward}"
    return f"{move.state} leads{by} to {to} with probability {move.chance}{paid}"


def _sources(backup: _Backup) -> str:
    places = ", ".join(dict.fromkeys(each.origin.where for each in backup.example.used))
    return "the moves that the text tells" + f", given what is stated at {places}" * bool(places)


def _agreed(statement: Statement, backup: _Backup, comparison: Comparison) -> Finding | None:
    """Words that were passed over may say more, so agreement is no proof."""
    found = _finding(statement, 0, backup, comparison)
    taken = wording.definition(
        statement, 0, f"is taken as given, and agrees with {_sources(backup)}"
    )
    return replace(taken, reading=found.reading) if found.verdict.passed else None


def _suspected(
    statement: Statement, step: int, backup: _Backup, comparison: Comparison
) -> Finding | None:
    """For the same reason, a failure is never more than a suspicion."""
    guessed = backup.guessed or backup.model.guessed or backup.example.evaluator.guessed
    if guessed or comparison.outcome is not Outcome.WRONG:
        return None
    if not statement.stance.is_asserted:
        message = f"it does not agree with {_sources(backup)}, and the text may not assert it"
        return wording.unchecked(statement, step, codes.NEEDS_HYPOTHESIS, message)
    found = _finding(statement, step, backup, comparison)
    if found.verdict is not Verdict.REFUTED or comparison.wrong is None:
        return None
    fix = comparing.fix(statement, step, *comparison.wrong)
    focus = locate(statement.formula, statement.members[step + 1].span)
    message = f"it does not agree with {_sources(backup)}"
    return wording.suspected(replace(found, message=message, fix=fix, focus=focus))
