"""The usual hypotheses and other conventions under which a failing step may hold.

Each is tried as the very comment that would state it, so a comment that is offered works.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice

from bellcheck import notation
from bellcheck.audit.trial import Attempt, Trial, is_idle, passes
from bellcheck.glossary import Authority, Extent, Glossary, head_of
from bellcheck.glossary.comments import BadComment, Directive, obeying
from bellcheck.glossary.glossary import REWARDS
from bellcheck.glossary.heads import is_parameter
from bellcheck.latex.syntax import Name, Sum
from bellcheck.latex.trees import bare, has_norm, names_in, operators_in, spelled, stem
from bellcheck.meaning import forms, hypotheses
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import convention_for, told
from bellcheck.notation import Concept, conventions, letters, mainly, written_as
from bellcheck.notation import Property as P

_READINGS = 3
_MOST_MENTIONED = 3
_TIES = (P.GREEDY, P.EPSILON_GREEDY, P.CONVERGED, P.IMPROVED, P.OPTIMAL)


class Standing(Enum):
    RAISED = auto()  # The text speaks of such things, or its language is not read.
    CONTRADICTED = (
        auto()
    )  # Another formula, or a sentence that we may have misread, says otherwise.
    UNSAID = auto()


@dataclass(frozen=True)
class Explanation:
    reason: str
    directive: Directive
    standing: Standing
    near: bool = False  # The words that raise it are in the formula's own paragraph.


def _usual(glossary: Glossary, if_: str, verb: str, text: str, *topics: P) -> Explanation:
    raised = glossary.raised(*topics, P.UNREAD_LANGUAGE)
    standing = Standing.UNSAID if raised is None else Standing.RAISED
    near = glossary.raised_nearby(*topics, P.UNREAD_LANGUAGE) is not None
    return Explanation(
        f"it holds if {if_}, which is not stated", Directive(verb, text), standing, near
    )


def _policies(glossary: Glossary, attempt: Attempt) -> Iterator[Explanation]:
    reading = attempt.reading
    if any(operators_in(node, "grad") for node in reading.nodes):
        free = {}
    else:
        free = {
            k: n for k, n in reading.policies.items() if P.ARBITRARY not in glossary.properties(n)
        }
    tables = [n for n in names_in(*reading.nodes) if glossary.means(n, *notation.TABLES)]
    for key, name in free.items():
        said = glossary.entry(name)
        barred = set() if said is None else said.denied | (said.properties & {P.STOCHASTIC})
        weighed = any(mainly(n, Concept.RATIO) and n.sub for n in names_in(*reading.nodes))
        if (said is not None and P.GREEDY in said.denied) or (weighed and name != letters.PI):
            continue
        # "Let π be a policy" leaves it free, unless the text goes on to speak of an end.
        if said is not None and said.fresh and not said.unread and glossary.is_near(said.origin):
            if not glossary.raised_nearby(P.CONVERGED, P.OPTIMAL) and len(reading.policies) < 2:
                continue
        # Talk of greedy steps does not suggest that the policy which they improve on is optimal.
        several = {
            spelled(n) for n in names_in(*reading.nodes) if glossary.means(n, Concept.POLICY)
        }
        ends = (P.CONVERGED, P.OPTIMAL) if len(several) > 1 else _TIES
        yield _usual(glossary, f"${key}$ is optimal", "declare", f"{key}: optimal", *ends)
        if glossary.raised(P.EQUIPROBABLE):
            text = rf"{key}(a|s) = \frac{{1}}{{|\mathcal{{A}}|}}"
            yield _usual(glossary, f"${key}$ is uniform", "define", text, P.EQUIPROBABLE)
        targets = {spelled(n): None for n in tables if key not in map(spelled, n.sub + n.sup)}
        others = [other for other in reading.policies if other != key]
        targets |= {f"Q^{{{other}}}": None for other in others}
        for target in list(targets)[:_READINGS]:
            text = f"{key}: greedy for {target}"
            yield _usual(glossary, f"${key}$ is greedy for ${target}$", "declare", text, *_TIES)
        # Who takes the logarithm of a policy does not think it has zeros.
        if not barred and not any(operators_in(node, "log") for node in reading.nodes):
            text = f"{key}: deterministic"
            yield _usual(glossary, f"${key}$ is deterministic", "declare", text, P.DETERMINISTIC)
    keys = [key for key, name in reading.policies.items() if not glossary.properties(name)]
    if any(mainly(name, Concept.RATIO) and name.sub for name in names_in(*reading.nodes)):
        return  # Who weighs by a ratio has two policies.
    if reading.task.is_bound and reading.used:
        return  # A bound on how far apart two policies lead says nothing of equal ones.
    for one, other in ((a, b) for a in keys for b in reading.policies if a != b):
        text = f"{one}(a|s) = {other}(a|s)"
        yield _usual(glossary, f"${one}$ is ${other}$", "define", text, P.CONVERGED)


def _estimates(glossary: Glossary, attempt: Attempt) -> Iterator[Explanation]:
    estimates = attempt.reading.estimates
    free = {k: n for k, n in estimates.items() if not _is_any_table(glossary, n)}
    for name in free.values():
        steps = [
            s
            for s in name.sub + name.sup
            if written_as(s, *notation.INTEGERS) or isinstance(s, Sum)
        ]
        if steps and name.sub:
            letter = spelled(bare(name))
            for operator in ("T^*", r"T^\pi"):
                text = f"{letter}_{{k+1}} = {operator} {letter}_k"
                yield replace(
                    _usual(glossary, f"${text}$", "define", text),
                    standing=Standing.RAISED,
                    near=True,
                )
            break
    # Beside an exact value or another estimate, an exact estimate would make the formula idle.
    tables = {
        spelled(n): n.text.upper()
        for n in names_in(*attempt.reading.nodes)
        if mainly(n, *notation.TABLES)
    }
    idle = attempt.reading.task.is_bound or (
        attempt.reading.vectors and len(set(tables.values())) < len(tables)
    )
    limits = [key for key, name in free.items() if not name.sub + name.sup]
    measures = attempt.reading.task.is_bound or any(map(has_norm, attempt.reading.nodes))
    if attempt.reading.used and measures and len(limits) == 1:
        if not any(map(letters.STAR.has, names_in(*attempt.reading.nodes))):
            found = _usual(
                glossary, f"${limits[0]}$ is optimal", "declare", f"{limits[0]}: optimal"
            )
            yield replace(found, standing=Standing.RAISED)
    # Beside its own estimate, a plain letter may be the thing that is estimated.
    hatted = {name.text for name in estimates.values() if name.accent}
    for key in (key for key in limits if not free[key].accent and free[key].text in hatted):
        for meaning in ("optimal", "exact") if attempt.reading.task.is_bound else ():
            yield _usual(
                glossary, f"${key}$ is {meaning}", "declare", f"{key}: {meaning}", P.OPTIMAL
            )
    idle = (
        idle or len({spelled(n) for n in names_in(*attempt.reading.nodes) if is_parameter(n)}) > 1
    )
    if free and not idle:
        listed = ", ".join(free)
        found = _usual(
            glossary, f"${listed}$ is exact", "declare", f"{listed}: exact", P.CONVERGED, P.EXACT
        )
        said = any(P.ESTIMATED in glossary.properties(name) for name in free.values())
        yield found if said else replace(found, standing=Standing.RAISED)


def _model(glossary: Glossary, attempt: Attempt) -> Iterator[Explanation]:
    reading = attempt.reading
    made, names = reading.made, names_in(*reading.nodes)

    def convention(which: conventions.Convention, answer: str, *topics: P) -> Iterator[Explanation]:
        if glossary.settled(which) is None:
            text = f"{which.name} = {answer}"
            yield _usual(glossary, which.told(answer), "convention", text, *topics)

    # Who averages over the next state does not take it to be certain.
    averages = any(mainly(n, Concept.TRANSITION) for n in names)
    if reading.setting is not None and (not averages or glossary.raised(P.DETERMINISTIC)):
        yield from convention(
            conventions.TRANSITIONS, "deterministic", P.DETERMINISTIC, P.PARTICULAR
        )
    if reading.task.is_bound and glossary.range_of(REWARDS) is None and reading.setting:
        found = _usual(glossary, "rewards lie in [0, 1]", "assume", r"r(s,a) \in [0,1]")
        yield (
            replace(found, standing=Standing.RAISED)
            if len(glossary.survey.mentions) > 12
            else found
        )
    if reading.setting == conventions.DISCOUNTED and all(
        n.text != glossary.discount for n in names
    ):
        topics = (
            (P.UNDISCOUNTED,)
            if glossary.section_discounts
            else (P.EPISODIC, P.AVERAGED, P.TERMINAL)
        )
        for answer in (conventions.EPISODIC, conventions.FINITE):
            for found in convention(conventions.SETTING, answer, *topics):
                yield (
                    found if glossary.raised(*topics) else replace(found, standing=Standing.UNSAID)
                )
    if reading.asked.get(conventions.CURRENT_STATE.question) == ("row",):
        for found in convention(conventions.CURRENT_STATE, "column"):
            yield replace(found, standing=Standing.CONTRADICTED)
    if conventions.TIME.question in made:
        for found in convention(conventions.TIME, "left", P.REMAINING):
            # Until a formula has counted the steps taken, either way is as likely.
            unknown = conventions.TIME.question not in glossary.habits
            is_open = unknown and found.standing is Standing.UNSAID
            yield replace(found, standing=Standing.CONTRADICTED) if is_open else found
    pays_costs = any(glossary.means(n, Concept.COST) for n in names)
    rewarded = any(mainly(n, Concept.REWARD) for n in names)
    rewarded = rewarded and not glossary.raised(P.UNREAD_LANGUAGE, P.MINIMISED)
    if made.get(conventions.OPTIMUM.question) == "max" and not rewarded:
        yield from convention(conventions.OPTIMUM, "min", P.COSTS, P.MINIMISED)
    if made.get(conventions.OPTIMUM.question) == "min" and not pays_costs:
        for found in convention(conventions.OPTIMUM, "max"):
            yield replace(found, standing=Standing.CONTRADICTED)
    if conventions.OBJECTIVE.question in made:
        yield from convention(conventions.OBJECTIVE, "average", P.AVERAGED)
        yield from convention(conventions.OBJECTIVE, "normalised")
        if glossary.raised(P.NEGATED, P.MINIMISED):
            yield from convention(conventions.OBJECTIVE, "loss", P.NEGATED, P.MINIMISED)


def _mentioned(glossary: Glossary, attempt: Attempt) -> Iterator[Explanation]:
    nodes = attempt.reading.nodes
    others = (each for each in hypotheses.relevant(glossary, nodes)[::-1] if not each.stated)
    for each in islice((h for h in others if h.chain.members != nodes), _MOST_MENTIONED):
        reason = f"it follows from {each.origin.where}, which was not itself shown"
        head, body = head_of(each.chain.members[0]), each.chain.members[1:]
        defines = head and len(body) == 1 and each.chain.links[0].sign in ("=", ":=")
        defines = defines and head and stem(head.name) not in map(stem, names_in(*body))
        near, bound = glossary.is_near(each.origin), attempt.reading.task.is_bound
        near = near or each.origin.extent is Extent.DOCUMENT or "proof" in glossary.position.blocks
        yield Explanation(
            reason,
            Directive("define" if defines else "assume", each.text),
            Standing.RAISED if defines or near or bound else Standing.UNSAID,
            near=bool(defines),
        )


def _constants(glossary: Glossary, attempt: Attempt) -> Iterator[Explanation]:
    for name in {spelled(n): n for n in names_in(*attempt.reading.nodes)}.values():
        if mainly(name, Concept.TRACE_DECAY) and not name.sup and name.text != glossary.discount:
            for value in "01":
                text = f"{spelled(name)} = {value}"
                yield _usual(glossary, f"${text}$", "define", text, P.PARTICULAR)


def _standard_meanings(glossary: Glossary, attempt: Attempt) -> Iterator[Explanation]:
    """The text may be at odds with itself, or we may have misread it."""
    for each in attempt.reading.used:
        own = each.origin.authority is not Authority.COMMENT and not forms.is_standard(each)
        if own and notation.rows_for(each.head.name.text) and each.head.operand is None:
            spelling = spelled(each.head.name)
            reason = f"it holds for the standard ${spelling}$, and not for that of {each.where}"
            yield Explanation(
                reason, Directive("declare", f"{spelling}: standard"), Standing.RAISED, near=True
            )
    said: dict[str, Name] = {}
    for name in names_in(*attempt.reading.nodes):
        entry = glossary.entry(name) or glossary.entry(bare(name))
        if entry is not None and entry.origin.authority is Authority.SENTENCE and entry.concept:
            usual = written_as(name, entry.concept, *notation.REFINES.get(entry.concept, ()))
            if (not usual or entry.concept is Concept.FUNCTION) and spelled(entry.name) not in said:
                said[spelled(entry.name)] = name
                meaning = f"the {entry.concept} of {entry.origin.where}"
                reason = f"it holds only if ${spelled(name)}$ is not {meaning}"
                told = Directive("declare", f"{spelled(entry.name)}: standard")
                yield Explanation(reason, told, Standing.CONTRADICTED)


_KINDS: tuple[Callable[[Glossary, Attempt], Iterator[Explanation]], ...] = (
    _policies,
    _estimates,
    _model,
    _mentioned,
    _constants,
    _standard_meanings,
)


def explain(trial: Trial, attempt: Attempt) -> Explanation | None:
    """The explanation that does most for the step of a one-step trial, which fails in `attempt`."""
    glossary = trial.glossary
    candidates = [each for kind in _KINDS for each in kind(glossary, attempt)]
    settled = other_convention(trial, attempt)
    # A hypothesis explains nothing if it is another kind of MDP that makes the step hold.
    picks = {q: a for q, a in attempt.reading.made.items() if q == conventions.SETTING.question}
    for each in sorted(candidates, key=lambda each: each.standing.value):
        if settled is not None and each.standing is not Standing.RAISED:
            break
        try:
            told = obeying(glossary, each.directive, "a comment")
            others = replace(trial, glossary=told, picks=picks, most=_READINGS + 1)
            if any(other.holds(0) and not is_idle(other) and passes(other) for other in others):
                return each
        except (BadComment, Unreadable):
            continue
    return settled


def other_convention(trial: Trial, attempt: Attempt) -> Explanation | None:
    settled = attempt.reading.settled_by
    weak = {q: origin for q, origin in settled.items() if origin.authority is Authority.FORMULA}
    # Nobody changes a convention in the middle of a paragraph.
    weak = {q: origin for q, origin in weak.items() if not trial.glossary.is_near(origin)}
    for other in replace(trial, reopen=True) if weak else ():
        for question, origin in weak.items():
            answer = other.reading.made.get(question)
            if answer not in (None, attempt.reading.made[question]) and answer is not None:
                if not passes(other):
                    break
                reason = f"it holds only if {told(question, answer)}, unlike at {origin.where}"
                convention = convention_for(question)
                directive = Directive("trust")
                if convention is not None:
                    directive = Directive("convention", f"{convention.name} = {answer}")
                return Explanation(reason, directive, Standing.CONTRADICTED)
    return None


def _is_any_table(glossary: Glossary, name: Name) -> bool:
    """A hat says that "a function" is an estimate, which may have converged."""
    entry = glossary.entry(name)
    estimates = entry is not None and entry.indefinite and bool(name.accent)
    return P.ARBITRARY in glossary.properties(name) and not estimates
