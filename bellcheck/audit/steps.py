"""Judging the steps of a chain under one reading, with one finding for one fault."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import chain, islice

from bellcheck import codes, notation
from bellcheck.audit import (
    iterates,
    rearranging,
    results,
    uninterpreted,
    uninterpreted_failures,
    wording,
)
from bellcheck.audit.checking import checked, is_sound
from bellcheck.audit.failures import Failure
from bellcheck.audit.fixes import Search
from bellcheck.audit.hollow import is_hollow
from bellcheck.audit.results import EQUALITIES
from bellcheck.audit.statement import Statement
from bellcheck.audit.substitution import substituted
from bellcheck.audit.trial import Attempt, Trial, passes
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Authority, Extent, Glossary, Hypothesis
from bellcheck.glossary.comments import obeying
from bellcheck.glossary.entries import Standing
from bellcheck.language.claims import Claim
from bellcheck.latex.syntax import Chain, Link, Numeral
from bellcheck.latex.trees import (
    names_in,
    operators_in,
    slots_of,
    spelled,
    stem,
    uses_in,
)
from bellcheck.meaning.abbreviations import may_be_a_function, with_arguments
from bellcheck.meaning.opaque import differing_parts, ordered_parts
from bellcheck.meaning.opaque.restating import up_to_a_constant
from bellcheck.meaning.problems import Ground, Misfit, SortClash, Unreadable
from bellcheck.meaning.reading import MOST_READINGS, TEXT_SAYS, Work, convention_for, told
from bellcheck.notation import Concept, Property, conventions, mainly
from bellcheck.refuter import Untested, glance, refute

_MOST_SEARCHES = 6  # Readings of one step that get a full search.
_MOST_OF_ONE_STEP = 64  # Readings. A whole chain gets fewer.
_DEEPEST_PART = 3
# Of the questions that no formula settles, these are tried as they were last answered.
_HABITS = {each.question for each in conventions.CONVENTIONS.values()}


def _has_no_value(attempt: Attempt) -> bool:
    """As (I − P)⁻¹ has none."""
    outcome = None if attempt.given else refute(attempt.claim(0))
    return isinstance(outcome, Untested) and (outcome.diverges or outcome.undefined)


@dataclass
class Judge:
    """Judges some steps of one statement. `learnt` is the glossary with what they settle."""

    glossary: Glossary
    statement: Statement
    steps: Sequence[int]
    work: Work
    _faulty: set[int] = field(default_factory=set)
    _alone: dict[int, Trial] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.learnt = self.glossary
        most = MOST_READINGS if self.statement.links[1:] else _MOST_OF_ONE_STEP
        self.trial = Trial(self.glossary, self.statement, self.work, most=most)

    @cached_property
    def attempts(self) -> list[Attempt]:
        return self.trial.ranked(self.steps)

    @property
    def best(self) -> Attempt:
        return self.attempts[0]

    def finding(self, step: int) -> Finding:
        return self.passed(step) or self._after_fault(step) or self.failed(step)

    def passed(self, step: int, *, defining: bool = False) -> Finding | None:
        """The finding of a step that holds under the chain's reading, or whatever it means."""
        return (
            self.as_read(step, defining=defining)
            or uninterpreted.passed(
                self.learnt, self.statement.pair(step, step), cites=self._is_open(step)
            )
            or self._by_substitution(step)
            or self._under_last_condition(step)
            or self._as_iterates(step)
            or self._without_definitions(step)
            or self._with_arguments(step)
            or self._up_to_a_constant(step)
            or self._by_its_parts(step)
        )

    def as_read(self, step: int, *, defining: bool = False, firmly: bool = False) -> Finding | None:
        """`firmly`: however the open questions are answered."""
        searched: set[Claim] = set()
        rivals = self._rivals(step)
        for attempt in chain((a for a in rivals if a.holds(step)), [self.best]):
            claim = attempt.steps[step]
            if (
                isinstance(claim, Claim)
                and claim not in searched
                and attempt.holds(step) is not False
            ):
                searched.add(claim)
                if not is_hollow(self.trial, attempt, step) and is_sound(claim):
                    wavers = firmly and self._needed(step, attempt)
                    return None if wavers else self._accepted(step, attempt, defining)
                if len(searched) == _MOST_SEARCHES or attempt.holds(step) is None:
                    break
        return None

    def _anew(self, glossary: Glossary, statement: Statement) -> Judge:
        return Judge(glossary, statement, [0], self.work)

    def _by_substitution(self, step: int) -> Finding | None:
        pair = self.statement.pair(step, step)
        for changed, result in substituted(self.learnt, pair) if self._is_open(step) else ():
            found = uninterpreted.passed(self.learnt, changed, cites=False)
            # Put for its body, a symbol could bring in a usual meaning that the body lacks.
            if found is None and result.standing is not Standing.DEFINED:
                found = self._anew(self.learnt, changed).as_read(0, firmly=True)
            if found is not None and not self._vanishes(changed):
                found = wording.placed(pair, 0, found)
                return replace(found, message=found.message + wording.given(result))
        return None

    def _vanishes(self, pair: Statement) -> bool:
        """Whether two sides with symbols are both 0, as they would be with any factor."""
        if not all(map(names_in, pair.members)):
            return False
        zeros = (replace(pair, members=(each, Numeral("0"))) for each in pair.members)
        return any(
            uninterpreted.passed(self.learnt, each, cites=False)
            for each in zeros
            if pair.links[0].sign == "="
        )

    def _under_last_condition(self, step: int) -> Finding | None:
        """A proof goes on under its theorem's condition, whatever headings stand between them."""
        pair, said = self.statement.pair(step, step), results.last_condition(self.glossary)
        if said is None or pair.links[0].sign in EQUALITIES or self.best.holds(step) is not False:
            return None
        link = Link(said.sign, (0, 0), None)
        supposed = Hypothesis(Chain(said.sides, (link,), (0, 0)), said.text, said.origin)
        return self._anew(self.glossary.with_hypothesis(supposed), pair).as_read(0)

    def _as_iterates(self, step: int) -> Finding | None:
        """In a text on value iteration, V_k is its iterate unless something says otherwise."""
        for judge, name in self._iterating(step):
            if (found := judge.as_read(0)) is not None:
                return replace(found, message=f"{found.message}, for {name}")
        return None

    def _iterating(self, step: int) -> Iterator[tuple[Judge, str]]:
        pair, fails = self.statement.pair(step, step), self.best.holds(step) is False
        for rule, name in iterates.rules(self.glossary, pair, self.best.reading) if fails else ():
            yield self._anew(obeying(self.glossary, rule, name), pair), name

    def _slip_in_iterates(self, step: int) -> Finding | None:
        for judge, name in self._iterating(step):
            found = judge.failed(0)
            if found.verdict is Verdict.REFUTED and found.fix is not None:
                message = f"fails for {name}, which it is taken to be about"
                return wording.suspected(replace(found, message=message))
        return None

    def _is_open(self, step: int) -> bool:
        """Whether it has something arbitrary or unknown, of which an earlier result may speak."""
        reading = self.best.reading
        unknown = reading.doubts or reading.estimates or len(reading.policies) > 1
        return self.best.holds(step) is not False or bool(unknown or self.statement.premises)

    def _is_posed(self, step: int) -> bool:
        return any(each.holds(step) is not None for each in self.attempts)

    def _without_definitions(self, step: int) -> Finding | None:
        """A definition that is in doubt must not cost every later step its verdict."""
        used = self.best.reading.used_by(step, step + 1)
        own = [d for d in used if d.origin.authority is Authority.DEFINITION]
        written = results.stems(*self.statement.pair(step, step).members)
        own = [
            d
            for d in own
            if (d.unverified and not d.announced)
            or (stem(d.head.name) in written and not self._is_posed(step))
        ]
        # One with a logarithm is of a soft value, which the usual meaning contradicts.
        if not own or any(d.body is not None and operators_in(d.body, "log") for d in own):
            return None
        glossary = self.glossary
        for dropped in own:
            glossary = glossary.without_definitions(dropped.head.name)
        found = self._anew(glossary, self.statement.pair(step, step)).as_read(0)
        if found is None:
            return None
        names = " and ".join(dict.fromkeys(f"${spelled(d.head.name)}$ ({d.where})" for d in own))
        unread = f"with the usual meaning of {names}, whose definition is in doubt"
        return replace(found, message=f"{found.message}, {unread}")

    def _with_arguments(self, step: int) -> Finding | None:
        members = with_arguments(self.statement.members, may_be_a_function)
        pair = replace(self.statement, members=members).pair(step, step)
        if pair.members == self.statement.members[step : step + 2]:
            return None
        found = self._anew(self.glossary, pair).as_read(0) or uninterpreted.passed(
            self.glossary, pair
        )
        note = "a function without its arguments has those that it has elsewhere in the formula"
        return found and replace(found, notes=(*found.notes, note))

    def _up_to_a_constant(self, step: int) -> Finding | None:
        pair = self.statement.pair(step, step)
        slopes = up_to_a_constant(pair.members) if pair.links[0].sign == "=" else None
        if slopes is None:
            return None
        posed = replace(pair, members=(slopes.left, slopes.right), borrowed=None)
        found = self._anew(self.glossary, posed).as_read(0)
        found = found and wording.placed(pair, 0, found)
        return found and replace(found, message=f"{found.message}, for {slopes.provisos[0]}")

    def _by_its_parts(self, step: int) -> Finding | None:
        """What both sides share need not be understood."""
        pair = self.statement.pair(step, step)
        if pair.links[0].sign not in "=≤≥" or pair.borrowed is not None or self._is_posed(step):
            return None
        if pair.links[0].sign == "=":
            smaller = differing_parts(*pair.members)
        else:
            smaller = ordered_parts(*pair.members, discount=self.glossary.discount)
        for parts in islice(smaller, _DEEPEST_PART):
            inner = replace(pair, members=parts, sides=(), premises=())
            found = uninterpreted.passed(self.glossary, inner)
            found = found or self._anew(self.glossary, inner).as_read(0, firmly=True)
            if found is not None:
                note = f"its sides differ only in ${inner.text(0)}$ and ${inner.text(1)}$"
                found = wording.placed(pair, 0, found)
                return replace(found, notes=(*found.notes, note))
        return None

    def _rivals(self, step: int) -> Iterator[Attempt]:
        """The best reading, then those under which none of its sound steps fails."""
        sound = [other for other in self.steps if other != step and self.best.holds(other)]
        yield self.best
        yield from (each for each in self.trial if False not in map(each.holds, sound))
        # A long chain has more readings than are tried, so the step's own lead the way.
        alone = () if self.trial.exhausted else self.alone(step)
        for own in islice((each for each in alone if each.holds(0)), _MOST_SEARCHES):
            picks = {**self.best.reading.made, **own.reading.made}
            whole = next(iter(replace(self.trial, picks=picks)))
            if False not in map(whole.holds, sound):
                yield whole

    def _accepted(self, step: int, attempt: Attempt, defining: bool) -> Finding:
        found = wording.placed(self.statement, step, checked(attempt.claim(step)))
        found, reading = wording.with_reading(found, attempt), attempt.reading
        needed = self._needed(step, attempt)
        for question, answer in reading.made.items():
            convention = convention_for(question)
            if (question in reading.conventions or question in _HABITS) and self._shows(question):
                self.learnt = replace(self.learnt, habits={**self.learnt.habits, question: answer})
            settles = question in reading.conventions and not (convention and convention.drifts)
            shown = question in needed or (settles and self._is_forced(step, attempt, question))
            if shown and settles and self.statement.links[step].sign in EQUALITIES:
                lasting = defining and convention is None
                origin = self.learnt.origin(
                    Authority.DEFINITION if lasting else Authority.FORMULA,
                    self.statement.where(),
                    Extent.DOCUMENT if lasting else Extent.SECTION,
                )
                self.learnt = self.learnt.with_answer(question, answer, origin)
        if reading.supposed:
            lines = ", ".join(dict.fromkeys(each.origin.where for each in reading.supposed))
            found = replace(found, message=f"{found.message}, given what is supposed at {lines}")
        for doubt in (d for d in reading.doubts if d.ground in (Ground.PASSED_OVER, Ground.GUESS)):
            found = replace(found, message=f"{found.message}; {doubt.reason}")
        habits = self.glossary.habits
        drift = [
            f"here {told(q, reading.made[q])}; earlier,{told(q, habits[q]).removeprefix(q)}"
            for q in needed
            if habits.get(q, reading.made[q]) != reading.made[q]
        ]
        if not needed:
            return found
        open_ = " and ".join(told(question, reading.made[question]) for question in needed)
        message = f"{found.message}, if {open_}, which the text leaves open"
        return replace(found, message=message, notes=(*found.notes, *drift))

    def _shows(self, question: str) -> bool:
        """Where the section discounts, a formula with no place for a γ shows no setting."""
        if question != conventions.SETTING.question or not self.glossary.section_discounts:
            return True
        return any(
            self.glossary.means(name, *notation.PAYMENTS, Concept.DISCOUNT)
            and not any(mainly(slot, Concept.TRAJECTORY) for slot in slots_of(call))
            for name, call in uses_in(*self.statement.members)
        )

    def _is_forced(self, step: int, attempt: Attempt, question: str) -> bool:
        """A return that starts with r_0 has no meaning where rewards are indexed t + 1."""
        if question != conventions.REWARD_INDEX.question:
            return False
        made = attempt.reading.made
        others = (each for each in attempt.reading.asked[question] if each != made[question])
        again = (replace(self.trial, picks={**made, question: each}) for each in others)
        return any(next(iter(each)).holds(step) is None for each in again)

    def _needed(self, step: int, attempt: Attempt) -> list[str]:
        """The open questions to which another answer makes the step fail."""
        reading, needed = attempt.reading, []
        for question, answer in reading.made.items():
            others = [option for option in reading.asked[question] if option != answer]
            if question.startswith(TEXT_SAYS) or not others:
                continue
            if question not in reading.conventions and answer == reading.asked[question][0]:
                continue
            picks = {**reading.made, question: others[0]}
            if next(iter(replace(self.trial, picks=picks))).holds(step) is False:
                needed.append(question)
        return needed

    def _after_fault(self, step: int) -> Finding | None:
        """A step whose left side is at fault is judged against the last sound member."""
        if (
            not step
            or step not in self._faulty
            or self.statement.links[step - 1].sign not in EQUALITIES
        ):
            return None
        sound = max((member for member in range(step) if member not in self._faulty), default=0)
        found = self._anew(self.glossary, self.statement.pair(sound, step)).passed(0)
        if found is None:
            message = "its left side is at fault, and the rest does not follow without it"
            return wording.unchecked(self.statement, step, codes.FOLLOWS_FAULT, message)
        note = "judged against the last sound expression, as the one before is at fault"
        return replace(found, notes=(*found.notes, note))

    def blame(self, member: int) -> None:
        self._faulty.add(member)

    def alone(self, step: int) -> Trial:
        """Before a step is called wrong, it is owed every reading that it has on its own."""
        if not self.statement.links[1:]:
            return self.trial
        if step not in self._alone:
            self._alone[step] = self._anew(self.glossary, self.statement.pair(step, step)).trial
        return self._alone[step]

    def failure(self, step: int) -> Failure | None:
        """The evidence about a step that did not pass, if it was read and found to fail."""
        trial = self.alone(step)
        faithful = [each for each in trial if not each.reading.general]
        failing = {a.steps[0]: a for a in reversed(faithful) if self._fails(a)}
        if not failing:
            return None
        made = self.best.reading.made.items()
        attempts = sorted(failing.values(), key=faithful.index)
        attempts.sort(
            key=lambda each: len(self.steps) > 1 and not each.reading.made.items() <= made
        )
        sound_left = step - 1 in self.steps and bool(self.best.holds(step - 1))
        contested = any(map(passes, trial))
        return Failure(
            trial,
            attempts,
            blame_left=not sound_left,
            is_odd_one_out=not contested and self._is_odd_one_out(step),
            contested=contested,
            follows_open_step=step - 1 in self.steps and not sound_left,
        )

    @staticmethod
    def _fails(attempt: Attempt) -> bool:
        if attempt.holds(0) is False:
            return True
        return bool(attempt.holds(0)) and checked(attempt.claim(0)).verdict.wrong

    def failed(self, step: int, failure: Failure | None = None) -> Finding:
        failure = failure or self.failure(step)
        found = self._unread(step) if failure is None else failure.finding()
        if failure is not None and found.verdict is Verdict.UNCHECKED and not failure.contested:
            if failure.stance.is_asserted and failure.misread and not failure.not_asserted:
                found = self._uninterpreted(step) or self._slip_in_iterates(step) or found
        elif failure is not None and found.verdict is Verdict.SUSPECT and not failure.explanation:
            # A doubt about its meaning is none about a step that only rearranges.
            rearranges = uninterpreted_failures.rearranges(
                self.glossary, self.statement.pair(step, step)
            )
            plain = self._uninterpreted(step) if rearranges or not failure.is_familiar else None
            found = plain if plain is not None and plain.verdict.wrong else found
            found = self._slip_either_way(step, failure, found) or found
        if found.verdict is Verdict.REFUTED and not self.statement.stance.claimed:
            if uninterpreted_failures.holds_by_independence(self.alone(step)):
                message = "it needs an independence among its variables, which is not stated"
                found = wording.suspected(replace(found, message=message))
        if found.verdict.wrong or found.verdict is Verdict.SUSPECT:
            slip = failure and failure.search.slip
            self.blame(step if slip and slip.member == 0 else step + 1)
        return found

    def _slip_either_way(self, step: int, failure: Failure, found: Finding) -> Finding | None:
        """A doubt about a definition is none about a slip that is one without it as well."""
        doubted = [each.head.name for each in failure.attempts[0].reading.used if each.unverified]
        if found.verdict.wrong or found.fix is None or not doubted:
            return None
        glossary = reduce(Glossary.without_definitions, doubted, self.glossary)
        judge = self._anew(glossary, self.statement.pair(step, step))
        other = None if judge.as_read(0) else judge.failure(0)
        again = other and other.finding()
        return again if again and again.verdict.wrong and again.fix == found.fix else None

    def _uninterpreted(self, step: int) -> Finding | None:
        def is_odd() -> bool:
            if [link.sign for link in self.statement.links[step : step + 2]] != ["=", "="]:
                return False
            bridge = self.statement.pair(step, step + 1)
            return uninterpreted.passed(self.glossary, bridge, cites=False) is not None

        glossary = replace(self.glossary, results=self.learnt.results)
        trial = replace(self.alone(step), glossary=glossary)
        found = uninterpreted_failures.failed(trial, is_odd=is_odd)
        if found is not None and found.verdict.wrong:
            return found
        return (None if step else rearranging.slip_in(trial)) or found

    def _slip_in_a_guess(self, step: int) -> Finding | None:
        """Where its shape is a guess, only an edit that mends it shows anything."""
        found = self._uninterpreted(step)
        if found is None or found.fix is None:
            return None
        return wording.suspected(found)

    def _is_odd_one_out(self, step: int) -> bool:
        links = self.statement.links[step : step + 2]
        if [link.sign for link in links] != ["=", "="] or self.best.holds(step + 1) is not False:
            return False
        bridge = self.best.between(step, "=", step + 2)
        return isinstance(bridge, Claim) and bool(glance(bridge))

    def _unread(self, step: int) -> Finding:
        """A step with no claim, or none with a value, is at fault only if a slip explains it."""
        trial, statement = self.alone(step), self.statement
        stance = trial.statement.stance
        attempts = [each for each in trial if not each.reading.general] or list(trial)
        posed = [each for each in attempts if isinstance(each.steps[0], Claim)]
        if posed and any(map(passes, trial)):
            message = "it holds only under another reading than the steps around it"
            return wording.unchecked(statement, step, codes.NEEDS_HYPOTHESIS, message)
        problem = (posed or attempts)[0].steps[0]
        if isinstance(problem, Unreadable):
            found, code = wording.unread(statement, step, problem), codes.SORT_MISMATCH
            clashes = all(isinstance(each.steps[0], SortClash) for each in attempts)
            if clashes and statement.stance.claimed:
                found = replace(found, verdict=Verdict.MALFORMED, code=code)
        else:
            found, code = wording.placed(statement, step, checked(problem)), codes.DIVERGENT_SUM
            if found.verdict.wrong and not statement.stance.claimed:
                found = replace(found, verdict=Verdict.UNCHECKED, code=codes.NO_INSTANCE)
        guessed = any(each.doubtful for each in statement.misprints)
        if not stance.is_asserted:
            return found
        if guessed:
            return self._slip_in_a_guess(step) or found
        valueless = bool(posed) and found.code == codes.NO_INSTANCE and _has_no_value(posed[0])
        altered = self.glossary.raised_nearby(Property.ALTERED)
        if (isinstance(problem, Misfit) or valueless) and not altered:
            slip = Search(trial, (posed or attempts)[:1], blame_left=True).slip
            if slip is not None:
                return slip.offered(replace(found, verdict=Verdict.MALFORMED, code=code))
        return self._uninterpreted(step) or found
