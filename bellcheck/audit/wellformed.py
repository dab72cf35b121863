"""Flaws that show in indices and signatures alone, on any topic and in any language."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from bellcheck import codes, notation
from bellcheck.audit import discounting, moments, targets, wording
from bellcheck.audit.binding import Binder, Bindings, Occurrence, bindings, is_same
from bellcheck.audit.hollow import zero_divisor
from bellcheck.audit.statement import Statement, locate
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Glossary, head_of
from bellcheck.glossary.comments import TRUST, Directive
from bellcheck.glossary.heads import is_parameter
from bellcheck.language.terms import ACTION, INTEGER, OUTCOME, STATE, Sort
from bellcheck.latex.syntax import (
    Bracket,
    Dots,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Relation,
    Span,
    Sum,
    Unparsed,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    is_word,
    names_in,
    operators_in,
    slots_of,
    spelled,
    uses_in,
    walk,
)
from bellcheck.notation import Concept, letters, mainly
from bellcheck.prose import Mood

CODES = (codes.FREE_INDEX, codes.SORT_MISMATCH, codes.SUSPECT_INDEX)
_FOLDS = ("sum", "prod", "max", "min", "argmax", "argmin", "lim", "limsup", "liminf")
_NO_UNDERSCORE = re.compile(r"\\(?:sum|prod)\s*\{\s*\\?\w+\s*=[^{}]*\}\s*\^")
_NO_CARET = re.compile(
    r"\\(?:sum|prod)_\{[^{}=]*=[^{}]*\}\{\s*(?:[A-Za-z](?:\s*[-+]\s*1)?|\\infty)\s*\}"
)


@dataclass(frozen=True)
class Flaw:
    message: str
    span: Span
    code: str = codes.SUSPECT_INDEX


@dataclass(frozen=True)
class Side:
    """One member of a step, with the indices that the rest of the statement makes known."""

    glossary: Glossary
    statement: Statement
    node: Node
    own: Bindings
    other: Bindings
    quantified: tuple[Name, ...]

    def is_stray(self, index: Occurrence) -> bool:
        known = any(is_same(index.name, name) for name in self.quantified)
        horizon = mainly(index.name, Concept.HORIZON) or (
            index.sort is INTEGER and index.name.text.isupper()
        )
        return not (known or horizon or self.other.has(index.name))


def _free(index: Name, why: str) -> Flaw:
    return Flaw(f"${spelled(index)}$ is free: {why}", index.span, codes.FREE_INDEX)


def _alike(binder: Binder, index: Occurrence, sort: Sort | None) -> bool:
    plain = binder.name.text.isascii() and not is_word(binder.name)
    unknown = sort is None and index.sort in (STATE, ACTION) and plain
    same = sort is not None and sort is index.sort
    return same or unknown or binder.name.text.lower() == index.name.text.lower()


def _idle_binders(side: Side) -> Iterator[Flaw]:
    """A sum over a letter that its summand lacks, while another of its kind is free there."""
    for binder in side.own.binders:
        sort, name = side.own.sort(binder.name), spelled(binder.name)
        products = (each for each in walk(side.node) if binder.operator in factors_of(each))
        whole = any(mainly(n, Concept.TRAJECTORY) for n in names_in(side.node)) or any(
            Dots() in (*factors_of(each), *walk(binder.operator)) for each in products
        )
        drawn = binder.operator.kind == "E" and not binder.name.sub and sort in (STATE, ACTION)
        drawn = drawn and any(
            n.name.text == binder.name.text and side.is_stray(n) for n in binder.under
        )
        if binder.used or not (drawn or binder.operator.kind in _FOLDS) or whole or sort is OUTCOME:
            continue
        for index in binder.under:
            if _alike(binder, index, sort) and (
                side.is_stray(index) or (sort is not None and sort.finite)
            ):
                if not any(
                    index.name in names_in(script)
                    for script in binder.operator.sub + binder.operator.sup
                ):
                    yield _free(index.name, f"${name}$ is bound and never used")


def _exchanged(side: Side) -> Iterator[Flaw]:
    """This side binds an index of the left side, and has another of its kind free."""
    lost = [
        each
        for each in side.other.free
        if each.sort in (STATE, ACTION) and not side.own.has(each.name)
    ]
    defined = (
        head_of(side.statement.members[0]) is not None and side.node is side.statement.members[1]
    )
    for index in filter(side.is_stray, side.own.free) if defined else ():
        for rival in (each for each in lost if each.sort is index.sort):
            if any(binder.name == rival.name for binder in side.own.binders):
                other = spelled(rival.name)
                yield _free(index.name, f"the other side has ${other}$, which is bound here")


def _unaveraged(side: Side) -> Iterator[Flaw]:
    """A function of s whose body weighs by chances, and leaves a state free all the same."""
    head = head_of(side.statement.members[0])
    if head is None or head.call is None or side.node is not side.statement.members[1]:
        return
    weighs = any(
        side.glossary.means(name, Concept.TRANSITION) and (call is not None or len(name.sub) == 1)
        for name, call in uses_in(side.node)
    ) or any(b.operator.kind == "sum" and side.own.sort(b.name) is ACTION for b in side.own.binders)
    states = [each for each in side.other.free if each.sort is STATE]
    drawn = any(operators_in(side.node, kind) for kind in ("E", "int")) or Dots() in walk(side.node)
    drawn = drawn or any(not each.sub for each in operators_in(side.node, "sum"))
    valued = side.glossary.means(head.name, *notation.TABLES, Concept.POLICY, Concept.OPERATOR)
    if weighs and states and valued and not drawn and side.statement.links[0].sign != "←":
        for index in filter(side.is_stray, side.own.free):
            if index.sort is STATE and not index.name.sub:
                name = spelled(index.name)
                yield Flaw(f"${name}$ is free: no sum runs over it", index.name.span)


def _misassigned(side: Side) -> Iterator[Flaw]:
    """X ← Y + α (… − Z), where two of the three are one estimate and the third is not."""
    left = side.statement.members[0]
    match side.node:
        case Sum((kept, Product((*_, Bracket(items=(Sum((*_, old), (*_, "-")),))))), ("+", "+")):
            if side.statement.links[0].sign != "←" or side.node is not side.statement.members[1]:
                return
            heads = [factors_of(each) for each in (left, kept, old)]
            if len({each[1:] for each in heads}) == 1 and heads[0][1:]:
                letters_ = [getattr(each[0], "text", "") for each in heads]
                if len(set(letters_)) == 2 and letters_[0] != letters_[1]:
                    odd = left if letters_[1] == letters_[2] else kept
                    yield Flaw("this is not the estimate that the error is taken from", odd.span)


def _counted_steps(side: Side) -> Iterator[Flaw]:
    """X ← X + N (… − X), which rests where it should and overshoots at every step."""
    match side.node:
        case Sum(
            (kept, Product((Name() as size, *between, Bracket(items=(Sum((*_, old), signs),)))))
        ):
            counts = mainly(size, Concept.COUNT) and not size.sup and size.font != "cal"
            counts = counts and side.glossary.introduced_as(size) is not Concept.STEP_SIZE
            alone = all(isinstance(each, Bracket) or each == Mark("·") for each in between)
            if counts and alone and kept == old and signs[-1] == "-":
                message = "a count stands where its reciprocal is the step size"
                yield Flaw(message, size.span, codes.SUSPECT_FORM)


def _lone_counters(side: Side) -> Iterator[Flaw]:
    """A letter that stands once in the step, as the number of a policy."""
    everything = [name.text for name in names_in(*side.statement.members, *side.quantified)]
    policies = [spelled(n) for n in names_in(*side.statement.members) if mainly(n, Concept.POLICY)]
    for name in () if side.statement.after_dots else names_in(side.node):
        if mainly(name, Concept.POLICY) and len(set(policies)) > 1 and len(name.sub) == 1:
            if mainly(name.sub[0], Concept.COUNT) and everything.count(name.sub[0].text) == 1:
                if side.glossary.survey.mentions.get(spelled(name), 0) < 2:
                    yield Flaw(
                        f"${spelled(name.sub[0])}$ is free: nothing else has it",
                        name.span,
                        codes.FREE_INDEX,
                    )


def _renamed_draws(side: Side) -> Iterator[Flaw]:
    """The other side draws s, and this one draws s_t but still uses s."""
    theirs = {b.name for b in side.other.binders if b.used}
    for binder in side.own.binders:
        name, clock = binder.name, names_in(*binder.name.sub)[:1]
        plain = replace(name, sub=())
        if binder.operator.kind == "E" and clock and plain in theirs and name not in theirs:
            names = names_in(side.node)
            if plain in names and names.count(name) == 1 and not side.other.has(clock[0]):
                why = f"${spelled(name)}$ is drawn, and ${spelled(plain)}$ is used"
                yield replace(_free(clock[0], why), span=name.span)


def _shadows(side: Side) -> Iterator[Flaw]:
    """Σ_s where s has a value already, and s' has none."""
    for binder in side.own.binders:
        sort, name = side.own.sort(binder.name), spelled(binder.name)
        taken = side.other.has(binder.name) or side.own.has(binder.name)
        for index in binder.under if binder.operator.kind in _FOLDS else ():
            primed = (
                index.name.text == binder.name.text and index.name.primes == binder.name.primes + 1
            )
            # In a superscript, j' may be the transpose of a power.
            primed = primed and not any(
                index.name in name.sup
                for name in names_in(side.node)
                if name.text.isupper() and sort is INTEGER
            )
            if side.is_stray(index) and (primed or (taken and index.sort is sort is STATE)):
                if (
                    taken
                    or (index.asked and all(map(names_in, side.statement.members)))
                    or (side.other.free and not any(each.sort is sort for each in side.other.free))
                    or sort is INTEGER
                ):
                    why = (
                        f"the sum runs over ${name}$, which has a value already"
                        if taken
                        else f"it is ${name}$ that is bound"
                    )
                    yield _free(index.name, why)


def _escapes(side: Side) -> Iterator[Flaw]:
    """An index outside the operator that binds it, or summed over with only half of its law."""
    discounts = (name for name in names_in(side.node) if name.text == side.glossary.discount)
    powers = [] if side.own.has_binder(INTEGER) else [p for name in discounts for p in name.sup]
    for index in side.own.free if side.other.free else ():
        timed = any(not isinstance(script, Numeral) for script in index.name.sub)
        if not side.is_stray(index) or timed:
            continue
        name = spelled(index.name)
        binders = [b for b in side.own.binders if spelled(b.name) == name]
        indexes = any(
            index.name in names_in(*slots_of(call), *each.sub) for each, call in uses_in(side.node)
        )
        if binders and index.sort is not INTEGER and indexes:
            yield _free(index.name, "it stands outside the operator that binds it")
        elif index.name in powers and any(b.name == index.name for b in side.other.binders):
            yield _free(index.name, "only the other side sums over it")
        elif index.asked and any(
            index in b.under and b.operator.kind == "sum" for b in side.own.binders
        ):
            if not any(is_same(b.name, index.name) for b in side.other.binders if not b.used):
                yield _free(index.name, "it has a probability, and no sum runs over it")


def _signatures(side: Side) -> Iterator[Flaw]:
    """An argument lost, gained, or of the wrong kind."""
    glossary = side.glossary
    if not glossary.survey.has_an_mdp:
        return
    products = (n for n in walk(side.node) if isinstance(n, Bracket) and n.kind == "⟨")
    # In ⟨v(a), w⟩, v(a) is a vector, and so no value.
    items = [item for each in products for item in each.items]
    items += [item for each in items if isinstance(each, Bracket) for item in each.items]
    vectors = {factors_of(item)[0] for item in items}
    # In T v(s, a), the arguments are those of T v.
    pairs = (pair for node in walk(side.node) for pair in pairwise(factors_of(node)))
    operands = {after for first, after in pairs if mainly(first, Concept.OPERATOR)}
    for name, call in uses_in(side.node):
        if call is None or name in vectors | operands:
            continue
        slots = [n for n in call.items if not is_parameter(n)]
        sorts = [side.own.sort(n) if isinstance(n, Name) else None for n in slots]
        label, span = spelled(name), (name.span[0], call.span[1])
        is_value = mainly(name, Concept.VALUE) and not mainly(name, Concept.OBJECTIVE)
        if glossary.introduced_as(name) not in (None, *notation.TABLES, Concept.POLICY):
            continue
        if mainly(name, *notation.TABLES) and any(_swallows(side, slot) for slot in slots):
            yield Flaw(
                f"the bracket of ${label}$ swallows the next term", span, codes.SORT_MISMATCH
            )
        elif (
            is_value
            and sorts in ([STATE, ACTION], [ACTION])
            and all(letters.FIRM_INDICES.has(slot) and not slot.accent for slot in slots)
            and not (sorts == [ACTION] and glossary.survey.lettered_states)
        ):
            yield Flaw(f"${label}$ is a value of states, and is given an action", span)
        elif is_value and len(slots) == 1 and isinstance(slots[0], Sum) and names_in(slots[0]):
            if all(mainly(n, Concept.TIME) for n in names_in(slots[0])):
                yield Flaw(f"${label}$ is a value of states, and is given a time", span)
        elif (
            mainly(name, Concept.ACTION_VALUE)
            and sorts == [STATE]
            and not call.given
            and not name.sub
        ):
            if any(each.sort is ACTION for each in side.other.free + side.own.free):
                yield Flaw(f"${label}$ has lost its action", span)
        elif mainly(name, Concept.POLICY) and sorts == [STATE] and call.given:
            if isinstance(call.given[0], Name) and side.own.sort(call.given[0]) is ACTION:
                yield Flaw(f"${label}$ has its state and action swapped", span)


def _swallows(side: Side, slot: Node) -> bool:
    if not isinstance(slot, Sum) or not isinstance(slot.terms[0], Name):
        return False
    later = (name for name, call in uses_in(*slot.terms[1:]) if call is not None)
    indexes = side.own.sort(slot.terms[0]) in (STATE, ACTION)
    return indexes and any(mainly(name, *notation.TABLES) for name in later)


def _memberships(side: Side) -> Iterator[Flaw]:
    """A_t = s, or a ∈ S."""
    lists = (node.items for node in walk(side.node) if isinstance(node, Bracket))
    # In {s_t, a_t = s, a}, the sign stands between two tuples.
    joints = [
        item
        for items in lists
        for before, item, after in zip(items, items[1:], items[2:], strict=False)
        if isinstance(before, Name) and isinstance(after, Name)
    ]
    for node in (each for each in walk(side.node) if each not in joints):
        match node:
            case Relation((Name() as left, Name() as right), (sign,)):
                sorts = side.own.sort(left), side.own.sort(right)
                firm = all(
                    n.text.lower() in letters.FIRM_INDICES and not n.accent for n in (left, right)
                )
                if (
                    firm
                    and set(sorts) == {STATE, ACTION}
                    and side.glossary.introduced_as(right)
                    is not (Concept.STATE_SET if sorts[0] is STATE else Concept.ACTION_SET)
                ):
                    if sign == "∈" or (sign == "=" and left.sub and right.text.islower()):
                        kinds = "is no member of" if sign == "∈" else "is of another kind than"
                        yield Flaw(f"${spelled(left)}$ {kinds} ${spelled(right)}$", node.span)


def _operands(side: Side) -> Iterator[Flaw]:
    """∇ with nothing to act on, or argmax of a bare list of indices."""
    if is_operator(side.node, "grad") and side.other.free:
        yield Flaw("this gradient has nothing to act on", side.node.span)
    for node in walk(side.node):
        for operator, operand in zip(factors_of(node), factors_of(node)[1:], strict=False):
            if (
                is_operator(operator, "argmax", "argmin", "max", "grad")
                and operator.sub
                and isinstance(operand, Bracket)
            ):
                listed = [*operand.items, *operand.given]
                if len(listed) > 1 and all(isinstance(n, Name) for n in listed):
                    if {side.own.sort(n) for n in listed if isinstance(n, Name)} >= {STATE, ACTION}:
                        yield Flaw("these arguments have lost their function", operand.span)


def _values_for_actions(side: Side) -> Iterator[Flaw]:
    """π(s) = max_a Q(s, a)."""
    head, first = head_of(side.statement.members[0]), factors_of(side.node)[0]
    if (
        head is None
        or side.node is not side.statement.members[1]
        or not is_operator(first, "max", "min")
    ):
        return
    chooses = mainly(head.name, Concept.POLICY) and len(slots_of(head.call)) == 1
    valued = any(mainly(name, *notation.TABLES) for name in names_in(side.node))
    if chooses and valued and [*map(side.own.sort, bound_names(first))] == [ACTION]:
        message = f"a policy gives an action, and {first.kind} a value: arg{first.kind} is meant"
        yield Flaw(message, first.span, codes.SORT_MISMATCH)


def _idle_choices(side: Side) -> Iterator[Flaw]:
    """max_a Q(s', a') can be read as a sound rule, and is not the one that was meant."""
    chooses = any(b.operator.kind in ("max", "min") and not b.used for b in side.own.binders)
    strays = {each.name.span for each in side.own.free if side.is_stray(each)}
    yield from (each for each in _idle_binders(side) if chooses and each.span in strays)


def _stray_actions(side: Side) -> Iterator[Flaw]:
    """A free action can be read as one that the policy draws, where a bound one was meant."""
    if side.node is not side.statement.members[-1] or head_of(side.statement.members[0]) is None:
        return
    calls = [slots_of(call) for _, call in uses_in(side.node)]

    def states_beside(action: Name) -> set[Node]:
        return {n for slots in calls if action in slots for n in slots if mainly(n, Concept.STATE)}

    chosen = (b.name for b in side.own.binders if side.own.sort(b.name) is ACTION)
    drawn = any(mean.sub for mean in operators_in(side.node, "E"))
    settled = set().union(*map(states_beside, chosen))
    known = (*names_in(side.statement.members[0]), *side.quantified)
    for index in side.own.free:
        name, states = index.name, states_beside(index.name)
        ahead = states and all(map(_is_later, states)) and not drawn
        if index.sort is ACTION and name.text.islower() and not name.sub and name not in known:
            if (states & settled and side.is_stray(index)) or ahead:
                yield Flaw(f"${spelled(name)}$ is free: nothing chooses it", name.span)


def _is_later(state: Node) -> bool:
    return isinstance(state, Name) and any(isinstance(each, Sum) for each in state.sub)


def _lost_actions(side: Side) -> Iterator[Flaw]:
    """A reward has lost its action, if the document gives it one everywhere else."""
    acts = side.own.has_binder(ACTION) or any(each.sort is ACTION for each in side.other.free)
    for name, call in uses_in(side.node) if acts else ():
        if call and mainly(name, *notation.PAYMENTS) and len(slots_of(call)) == 1:
            of_a_state = isinstance(slot := call.items[0], Name) and side.own.sort(slot) is STATE
            if of_a_state and name in side.glossary.survey.paid_for_actions:
                yield Flaw(f"${spelled(name)}$ has lost its action", call.span)


def _unconditioned_choices(side: Side) -> Iterator[Flaw]:
    """max_a E[… | S_t = s], which has lost the action. A mean with no bar leaves all unsaid."""
    for binder in side.own.binders if side.statement.links[0].sign == "=" else ():
        idle = not binder.used and side.own.sort(binder.name) is ACTION
        runs = (run for run in map(factors_of, walk(side.node)) if binder.operator in run)
        if idle and binder.operator.kind in ("max", "min"):
            means = (call for run in runs for e, call in pairwise(run) if is_operator(e, "E"))
            if any(isinstance(each, Bracket) and each.given for each in means):
                yield Flaw(f"${spelled(binder.name)}$ is bound and never used", binder.name.span)


def _mixed_tables(side: Side) -> Iterator[Flaw]:
    """‖V − Q*‖, which can be read with V the same for every action, as in an advantage."""
    for node in walk(side.node):
        match node:
            case Bracket("‖", (Sum((Name() as one, Name() as other), ("+", "-")),)):
                kinds = (Concept.VALUE, Concept.ACTION_VALUE)
                mixed = all(any(mainly(n, kind) for n in (one, other)) for kind in kinds)
                if mixed and replace(one, text=other.text) != other:
                    yield Flaw("a value of states meets a value of actions", node.span)


def _valueless_events(side: Side) -> Iterator[Flaw]:
    """Pr{S' = s', R | …}, where the other side has r."""
    for name, call in pairwise(f for node in walk(side.node) for f in factors_of(node)):
        chance = is_operator(name, "Pr") or mainly(name, Concept.TRANSITION)
        items = call.items if chance and isinstance(call, Bracket) else ()
        for item in items if any(isinstance(each, Relation) for each in items) else ():
            if isinstance(item, Name) and item.text.isupper() and side.other.has(Name(item.text)):
                yield Flaw(f"the event ${spelled(item)}$ has lost its value", item.span)


def _first_terms(side: Side) -> Iterator[Flaw]:
    if (divisor := zero_divisor(side.node)) is not None:
        yield Flaw("this is 0 at the lower limit, and is divided by", divisor.span)


Check = Callable[[Side], Iterator[Flaw]]
_EVEN_IF_TRUE: tuple[Check, ...] = (
    _idle_choices,
    _stray_actions,
    _lost_actions,
    _unconditioned_choices,
    _mixed_tables,
    _valueless_events,
    _counted_steps,
)
_CHECKS: tuple[Check, ...] = (
    _idle_binders,
    _shadows,
    _escapes,
    _exchanged,
    _unaveraged,
    _misassigned,
    _counted_steps,
    _lone_counters,
    _renamed_draws,
    _signatures,
    _memberships,
    _operands,
    _values_for_actions,
    _first_terms,
    _valueless_events,
)


def _limits(statement: Statement, step: int) -> Iterator[Flaw]:
    """A limit that is one keystroke from making sense."""
    start, end = statement.members[step + 1].span
    for pattern, lost in (
        (_NO_UNDERSCORE, "_ before its lower"),
        (_NO_CARET, "^ before its upper"),
    ):
        for found in pattern.finditer(statement.formula.latex, start, end):
            yield Flaw(f"this sum has lost the {lost} limit", found.span(), codes.FREE_INDEX)


def _flaws(
    glossary: Glossary, statement: Statement, step: int, checks: Sequence[Check]
) -> Iterator[Flaw]:
    yield from _limits(statement, step) if checks is _CHECKS else ()
    nodes = statement.members[step : step + 2]
    if any(isinstance(node, Unparsed) for node in nodes):
        return
    operators = (n for n in walk(*statement.members) if isinstance(n, Operator))
    bound = frozenset(name.text for each in operators for name in bound_names(each))
    left, right = (bindings(glossary, node, bound) for node in nodes)
    first = bindings(glossary, statement.members[0], bound) if step else left
    known = (
        *names_in(*statement.sides),
        *statement.stance.introduced,
        *(o.name for o in first.free if step),
    )
    sides = [Side(glossary, statement, nodes[1], right, left, known)]
    if step == 0 and statement.borrowed is None:
        sides.append(Side(glossary, statement, nodes[0], left, right, known))
    for check in checks:
        for side in sides:
            yield from check(side)


def _missteps(glossary: Glossary, statement: Statement, step: int) -> Iterator[discounting.Misstep]:
    member = statement.members[step + 1]
    yield from discounting.missteps(glossary, member)
    yield from moments.missteps(glossary, member)
    yield from discounting.undiscounted(glossary, head_of(statement.members[step]), member)


def flaw(glossary: Glossary, statement: Statement, step: int, *, holds: bool) -> Finding | None:
    """The first flaw of a step. One that `holds` can have only a few."""
    stance = statement.stance
    if stance.short or stance.mood in (Mood.DENIED, Mood.ASKED):
        return None
    found = next(_flaws(glossary, statement, step, _EVEN_IF_TRUE if holds else _CHECKS), None)
    missteps = chain(
        moments.misdrawn(statement.members[step + 1]),
        () if holds else _missteps(glossary, statement, step),
    )
    if found is None and (misstep := next(missteps, None)):
        code = codes.FREE_INDEX if misstep.is_certain else codes.SUSPECT_FORM
        found = Flaw(misstep.message, misstep.node.span, code)
    if found is None and (misfit := targets.misfit(glossary, statement, step, holds=holds)):
        found = Flaw(misfit[0], misfit[1].span, codes.SUSPECT_FORM)
    if found is None:
        return None
    guessed = any(each.doubtful for each in statement.misprints) or bool(stance.obstacles)
    certain = found.code in (codes.FREE_INDEX, codes.SORT_MISMATCH) and not guessed
    code = found.code if certain or found.code == codes.SUSPECT_FORM else codes.SUSPECT_INDEX
    made = statement.finding(
        step, Verdict.MALFORMED if certain else Verdict.SUSPECT, code, found.message
    )
    made = replace(made, focus=locate(statement.formula, found.span) if found.span[1] else None)
    return made if certain else wording.advised(made, wording.IF_MEANT, Directive(TRUST))
