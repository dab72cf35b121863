"""The findings of one statement: each sign is arithmetic, an update, a definition or a claim."""

from __future__ import annotations

from dataclasses import dataclass, replace

from bellcheck import codes, notation
from bellcheck.audit import (
    averages,
    equations,
    greedy_steps,
    known_forms,
    recursions,
    results,
    solutions,
    tails,
    uninterpreted,
    uninterpreted_failures,
    updates,
    wellformed,
    wording,
    worked,
)
from bellcheck.audit.equations import DEFINING, Equation, is_argmax
from bellcheck.audit.fixes import Search
from bellcheck.audit.statement import Statement
from bellcheck.audit.steps import Judge
from bellcheck.audit.trial import Trial
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Glossary, Head, head_of
from bellcheck.glossary.heads import is_parameter
from bellcheck.latex.syntax import Bracket, Dots, Name, Unparsed
from bellcheck.latex.trees import (
    factors_of,
    is_operator,
    joined,
    names_in,
    operators_in,
    slots_of,
    spelled,
    stem,
    uses_in,
    walk,
)
from bellcheck.meaning.information import divergence_kind
from bellcheck.meaning.reading import Work
from bellcheck.notation import Concept, letters, mainly
from bellcheck.prose import Mood

_EXACT_SIGNS = frozenset({"=", ":=", "=:", "≡", "≤", "<", "≥", ">", "∝"})
_PLACING_SIGNS = frozenset("∈∼:→⊂↦")


@dataclass(frozen=True)
class Judgement:
    """Findings, and the glossary with what their formula taught."""

    findings: list[Finding]
    glossary: Glossary


def judge_statement(glossary: Glossary, statement: Statement, work: Work) -> Judgement:
    head = None if statement.borrowed is not None else head_of(statement.members[0])
    if head is None and statement.links[0].sign in DEFINING:
        statement = statement.hindered("it defines something in a form that is not understood")
    if statement.stance.mood.is_believed and (
        greedy := greedy_steps.introduced(glossary, statement)
    ):
        return Judgement(
            [wording.definition(statement, 0, "says that its policy is greedy")], greedy
        )
    found, steps = _sorted_steps(glossary, statement, work)
    learnt = glossary
    if head is not None:
        learnt = glossary = equations.as_named(glossary, statement, head)
    if statement.links[0].sign == "←":
        found[0], learnt = _update(glossary, statement, head, work)
        if head is not None:
            found[0] = _held_to_its_kind(glossary, statement, head, work, found[0])
    elif head is not None and 0 in found and found[0].verdict is Verdict.DEFINITION:
        found[0] = _solved(glossary, statement.pair(0, 0), head, work) or found[0]
    judge = Judge(glossary, statement, steps, work)
    if (
        head is not None
        and steps[:1] == [0]
        and statement.links[0].sign in ("=", "∝", "∈", *DEFINING)
    ):
        found[0], learnt = _equation(Equation(glossary, statement, head, work), judge)
        steps, defines = steps[1:], found[0].verdict is Verdict.DEFINITION
        found[0] = _held_to_its_kind(glossary, statement, head, work, found[0])
        if defines:
            judge = Judge(learnt, statement, steps, work)
        judge.learnt = results.recorded(learnt, statement.pair(0, 0), {0: found[0]})
    for step in steps:
        named = _named_at_end(judge.learnt, statement, step, work)
        if named is not None:
            found[step], judge.learnt = named
        else:
            tail = tails.judged(judge.learnt, statement.pair(step, step), work)
            found[step] = tail or _formed(judge, step, judge.finding(step))
        learnt = judge.learnt
    for step in found.keys() - set(steps):
        found[step] = _formed(judge, step, found[step])
    if head is not None and not all(found[step].verdict.passed for step in steps):
        learnt = equations.doubting(learnt, head, statement.members)
    if head is not None and 0 in found and found[0].code in wellformed.CODES:
        # A standard symbol keeps its meaning over a malformed equation.
        keeps = found[0].verdict.wrong and glossary.means(head.name, *notation.TABLES)
        learnt = glossary if keeps else equations.doubting(learnt, head, statement.members)
    if 0 in found and found[0].verdict is Verdict.UNCHECKED and _is_of_a_sequence(statement):
        found[0] = wording.definition(statement, 0, f"defines ${statement.text(0).strip()}$")
    if 0 in found and found[0].verdict is Verdict.UNCHECKED:
        found[0] = _named_under_a_gradient(glossary, statement) or found[0]
    given = glossary
    for step in sorted(found):
        found[step] = _in_example(given, statement, step, found[step], work)
        if not step and found[0].verdict is Verdict.DEFINITION and statement.links[1:]:
            given = worked.with_first_equation(glossary, statement)
    if head is not None and 0 in found and found[0].verdict is Verdict.DEFINITION:
        found[0] = _restated(glossary, statement.pair(0, 0)) or found[0]
    learnt = results.recorded(replace(learnt, results=glossary.results), statement, found)
    learnt = learnt if statement.stance.mood.is_believed else glossary
    return Judgement(
        [found[step] for step in sorted(found)], worked.recorded(learnt, statement, found)
    )


def _solved(glossary: Glossary, pair: Statement, head: Head, work: Work) -> Finding | None:
    """An example's value in terms of γ may solve the equation before it."""
    symbolic = names_in(pair.members[1]) and not worked.has_decimals(*pair.members)
    asserted = pair.stance.mood.is_believed and not pair.stance.obstacles
    return solutions.judged(glossary, pair, head, work) if symbolic and asserted else None


def _restated(glossary: Glossary, pair: Statement) -> Finding | None:
    """A second equation for one symbol in one sentence should follow from the first."""
    stance, now = pair.stance, glossary.position.sentence
    earlier = (each for each in glossary.results if each.origin.position.sentence == now)
    if not any(each.sign == "=" and each.sides[0] == pair.members[0] for each in earlier):
        return None
    if pair.links[0].sign != "=" or not pair.formula.display or not stance.is_asserted:
        return None
    if (worked.has_decimals(*pair.members) or not names_in(pair.members[1])) and not stance.short:
        return None  # An example's working goes on.
    message = f"it is a second equation for ${pair.text(0).strip()}$, and was not seen to follow"
    return wording.unchecked(pair, 0, codes.NEEDS_HYPOTHESIS, message)


def _named_under_a_gradient(glossary: Glossary, statement: Statement) -> Finding | None:
    """∇ L(w) = ∇ […] says what L is, where nothing else has."""
    left, right = (factors_of(member) for member in statement.members[:2])
    if statement.links[0].sign != "=" or statement.borrowed is not None or not statement.links[1:]:
        return None
    if not is_operator(left[0], "grad") or left[0] != right[0] or not left[1:]:
        return None
    head = head_of(joined(left[1:]))
    if head is None or glossary.defining(head.name) or stem(head.name) in results.stems(*right):
        return None
    moves_a_policy = any(mainly(n, Concept.POLICY) and c for n, c in uses_in(*right))
    if moves_a_policy or not all(map(is_parameter, slots_of(head.call))):
        return None
    return wording.definition(statement, 0, f"says what ${spelled(head.name)}$ is")


def _is_of_a_sequence(statement: Statement) -> bool:
    """As U(r_0, r_1, …) is. No later formula can use it, as it has no parameters."""
    match factors_of(statement.members[0]):
        case (Name() as name, Bracket(given=()) as call) if statement.borrowed is None:
            known = mainly(name, Concept.TRANSITION, Concept.POLICY, Concept.ENTROPY, Concept.LAW)
            return statement.links[0].sign == "=" and Dots() in walk(call) and not known
    return False


def _held_to_its_kind(
    glossary: Glossary, statement: Statement, head: Head, work: Work, found: Finding
) -> Finding:
    """What was taken for a definition, or left open, may be of a kind that has a known form."""
    stance, pair = statement.stance, statement.pair(0, 0)
    if found.verdict not in (Verdict.DEFINITION, Verdict.UNCHECKED) or stance.short:
        return found
    if not stance.mood.is_believed or stance.obstacles:
        return found
    held = known_forms.judged(glossary, pair, head)
    if glossary.means(head.name, Concept.POLICY):
        held = held or greedy_steps.judged(glossary, pair, head, work)
        return held or _against_its_definition(glossary, pair, head, work) or found
    held = held or recursions.judged(glossary, pair, head, work)
    return (
        held
        or _against_its_definition(glossary, pair, head, work)
        or solutions.judged(glossary, pair, head, work)
        or averages.judged(glossary, pair, head, work)
        or found
    )


def _against_its_definition(
    glossary: Glossary, pair: Statement, head: Head, work: Work
) -> Finding | None:
    """A second equation that is one edit from following is no new definition."""
    derived = pair.stance.mood is not Mood.DEFINED and pair.links[0].sign == "="
    earlier = glossary.defining(head.name)[:1]
    if not derived or not earlier or stem(head.name) in results.stems(earlier[0].body or head.name):
        return None
    # One that is not said to follow, and has not the symbol in it, may be another choice.
    if pair.stance.mood is not Mood.DERIVED and stem(head.name) not in results.stems(
        pair.members[1]
    ):
        return None
    found = uninterpreted_failures.failed(Trial(glossary, pair, work))
    return found if found is not None and found.fix is not None else None


def _in_example(
    glossary: Glossary, statement: Statement, step: int, found: Finding, work: Work
) -> Finding:
    """A step about named states holds if it does for any; else it is held to its example."""
    pair = statement.pair(step, step)
    is_open = not found.verdict.passed and found.verdict is not Verdict.DEFINITION
    general = worked.generalised(pair.members) if is_open else None
    if general is not None and not worked.has_decimals(*general) and not statement.stance.short:
        pair, head = replace(pair, members=general), head_of(general[0])
        if pair.links[0].sign == "←" or (head and updates.is_update(glossary, pair, head)):
            held: Finding | None = updates.judge_update(glossary, pair, head, work)
        else:
            held = Judge(glossary, pair, [0], work).as_read(0, firmly=False)
        if held is not None and held.verdict.passed:
            return replace(held, reading=(*held.reading, "its named states and actions are any"))
    return worked.reconsidered(glossary, statement, step, found)


def _formed(judge: Judge, step: int, found: Finding) -> Finding:
    """A flaw in the step's form comes before all else that is said of it, unless it holds."""
    if found.code == codes.FOLLOWS_FAULT:
        return found
    flaw = wellformed.flaw(judge.glossary, judge.statement, step, holds=found.verdict.passed)
    if flaw is None or (found.verdict.wrong and not flaw.verdict.wrong):
        return found
    if found.verdict is Verdict.SUSPECT and not flaw.verdict.wrong:
        return found
    judge.blame(step + 1)
    fix = found.fix if found.verdict.wrong else None
    if fix is None and flaw.verdict.wrong and judge.statement.links[step].sign in _EXACT_SIGNS:
        trial = judge.alone(step)
        slip = Search(
            trial, [a for a, _ in zip(trial, range(3), strict=False)], blame_left=True
        ).slip
        fix = None if slip is None else slip.fix
    return replace(flaw, fix=fix, reading=found.reading, symbols=found.symbols)


def _measures_information(equation: Equation) -> bool:
    """A divergence, an entropy or a mutual information is held to the usual one."""
    name, call = equation.head.name, equation.head.call
    if divergence_kind(name) is Concept.KL:
        return True
    # The entropy of a whole policy is a mean over states, by a law of the author's choice.
    lettered = mainly(name, Concept.ENTROPY) or letters.INFORMATION.has(name)
    lettered = lettered and not any(mainly(slot, Concept.POLICY) for slot in slots_of(call))
    entropies = any(mainly(each, Concept.ENTROPY) for each in names_in(equation.body))
    return lettered and call is not None and (entropies or bool(operators_in(equation.body, "log")))


def _equation(equation: Equation, judge: Judge) -> tuple[Finding, Glossary]:
    glossary, statement = equation.glossary, equation.statement
    if _measures_information(equation) and not glossary.defining(equation.head.name):
        found = judge.finding(0)
        if found.verdict is not Verdict.UNCHECKED:
            return found, glossary
    if isinstance(equation.body, Unparsed):
        return judge.finding(0), equation.registered(
            glossary, None
        ) if equation.row is None else glossary
    if equation.takes_a_step:
        shown = uninterpreted.passed(glossary, statement.pair(0, 0))
        return shown or _update(glossary, statement, equation.head, equation.work)[0], glossary
    if equation.is_new():
        # An equation that says that it follows, and does, introduces nothing.
        follows = statement.stance.mood is not Mood.DEFINED and statement.links[0].sign == "="
        earlier = (*glossary.results[-3:], *results.conditions(glossary, statement))
        known = stem(equation.head.name) in results.stems(
            equation.body, *(side for each in earlier for side in each.sides)
        )
        shown = (
            uninterpreted.passed(glossary, statement.pair(0, 0))
            if follows and known and not statement.stance.short
            else None
        )
        found, learnt = equation.introduce()
        return shown or found, learnt
    if (agreed := equation.agreeing(judge)) is not None:
        return agreed
    if updates.is_update(glossary, statement, equation.head) and (
        equation.head.call or not updates.has_step_size(glossary, equation.body)
    ):
        return _update(glossary, statement, equation.head, equation.work)
    return equation.differing(judge)


def _update(
    glossary: Glossary, statement: Statement, head: Head | None, work: Work
) -> tuple[Finding, Glossary]:
    """A rule for iterates, or for the next policy, also defines them."""
    if not names_in(statement.members[1]):
        return wording.sets(statement, statement.members[1]), glossary
    found = updates.judge_update(glossary, statement, head, work)
    if head is None or found.verdict.wrong or found.verdict is Verdict.SUSPECT:
        return found, glossary
    name, equation = head.name, Equation(glossary, statement, head, work)
    if mainly(name, Concept.POLICY) and name != letters.PI and is_argmax(equation.body):
        return found, equation.registered(glossary, equation.body)
    iterated = any(mainly(each, *notation.INTEGERS) for each in names_in(name)[1:])
    if (
        iterated
        and mainly(name, *notation.TABLES)
        and not updates.has_step_size(glossary, equation.body)
    ):
        return found, equation.registered(
            glossary, equation.body, unverified=not found.verdict.passed
        )
    return found, glossary


def _sorted_steps(
    glossary: Glossary, statement: Statement, work: Work
) -> tuple[dict[int, Finding], list[int]]:
    """The findings that need no reading, and the steps that are left."""
    found, steps = {}, []
    for step, link in enumerate(statement.links):
        if (computed := worked.computed(glossary, statement, step)) is not None:
            found[step] = computed
        elif (data := worked.described(glossary, statement, step)) is not None:
            found[step] = data
        elif link.sign in _EXACT_SIGNS or (
            link.sign == "∈" and is_argmax(statement.members[step + 1])
        ):
            steps.append(step)
        elif link.sign == "≠":
            found[step] = _difference(glossary, statement, step, work)
        elif link.sign not in _PLACING_SIGNS:
            found[step] = wording.unchecked(
                statement, step, codes.OUT_OF_SCOPE, f"{link.sign} makes no exact claim"
            )
        elif statement.premises and link.sign == "∈":
            message = "where something lies was not checked"
            found[step] = wording.unchecked(statement, step, codes.OUT_OF_SCOPE, message)
        elif len(statement.links) == 1:
            found[step] = wording.definition(
                statement, step, "says where something lies, or how it is drawn"
            )
    return found, steps


def _difference(glossary: Glossary, statement: Statement, step: int, work: Work) -> Finding:
    """≠ mostly means "not always equal", so it is wrong only between sides that always are."""
    pair = statement.pair(step, step)
    equal = replace(pair, links=(replace(pair.links[0], sign="="),))
    # Between probabilities it mostly says what a model without the Markov property would do.
    chances = any(operators_in(each, "Pr") for each in pair.members)
    claims = statement.stance.is_asserted and not chances
    held = Judge(glossary, equal, [0], work).passed(0) if claims else None
    if held is None or "leaves open" in held.message:
        return wording.unchecked(statement, step, codes.OUT_OF_SCOPE, "≠ makes no exact claim")
    message = f"the two sides are always equal ({held.verdict})"
    return statement.finding(step, Verdict.SUSPECT, codes.SUSPECT_RELATION, message)


def _named_at_end(
    glossary: Glossary, statement: Statement, step: int, work: Work
) -> tuple[Finding, Glossary] | None:
    """`... =: f(s)` names what came before, if f is new."""
    link, (body, name) = statement.links[step], statement.members[step : step + 2]
    head = head_of(name)
    if head is None or not (link.sign == "=:" or (link.sign == ":=" and step > 0)):
        return None
    equation = Equation(
        glossary, replace(statement, members=(name, body), links=(link,)), head, work
    )
    if not equation.is_new():
        return None
    message = f"defines ${statement.text(step + 1).strip()}$"
    return wording.definition(statement, step, message), equation.registered(glossary, body)
