"""Sums over arbitrary finite sets, and means over arbitrary finite spaces."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeGuard

from bellcheck import notation
from bellcheck.glossary.heads import is_parameter
from bellcheck.language import build
from bellcheck.language.terms import (
    INTEGER,
    ONE,
    Apply,
    Distribution,
    Fold,
    Interval,
    Limit,
    Power,
    Sort,
    Symbol,
    Term,
    Var,
    multiply,
)
from bellcheck.language.traversal import free, free_symbols, free_vars
from bellcheck.language.traversal import walk as walk_terms
from bellcheck.latex.syntax import (
    Bracket,
    Name,
    Node,
    Operator,
    Product,
    Relation,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    mentions,
    names_in,
    operators_in,
    scripts_of,
    slots_of,
    spelled,
    uses_in,
    walk,
)
from bellcheck.meaning import implied
from bellcheck.meaning.folds import FOLDS, refuse_actions_of_another_state
from bellcheck.meaning.opaque import random_variables, usage
from bellcheck.meaning.opaque.step import Place, Step
from bellcheck.meaning.opaque.symbols import integer, moves_a_policy, sameness, sort_of, symbol
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.tensors import Tensor, Value, entrywise, number
from bellcheck.notation import Concept, letters, mainly, written_as
from bellcheck.notation.limits import is_endless

_OF_A_STEP = (Concept.STATE, Concept.ACTION, Concept.REWARD, Concept.RETURN)
_CHANCE = Sort("chance")
ENDLESS = Var("L", INTEGER)  # What holds up to every L holds for a convergent endless sum.


def _binding(at: Place, names: Sequence[Name], within: str = "") -> tuple[Place, list[Var]]:
    made = {spelled(name): at.var(name.text, sort_of(at, name, within)) for name in names}
    whole = [made[spelled(name)] for name in names if mainly(name, Concept.TRAJECTORY)]
    return replace(at, bound={**at.bound, **made}, chances=(*at.chances, *whole)), [*made.values()]


def fold(at: Place, operator: Operator, operand: Node) -> Value:
    how, tests = FOLDS[operator.kind], [t for t in operator.sub[1:] if _leaves_out(t)]
    operator = replace(operator, sub=tuple(item for item in operator.sub if item not in tests))
    names, tests = bound_names(operator), [*filter(_leaves_out, operator.sub), *tests]
    if not names or len(names) < len(operator.sub) or (tests and how != "sum"):
        raise Unreadable("what this operator ranges over is not understood")
    ends = usage.limits(operator) if len(names) == 1 else None
    if ends is not None and at.step.usage.set_of(names[0]) is None:
        return _series(at, how, names[0], ends, tests, operand)
    unnamed = (n for n in names if not mentions(operand, n) and not mainly(n, Concept.TRAJECTORY))
    if any(unnamed) and names_in(operand):
        raise Unreadable("the operand may depend on the index without saying so")
    refuse_actions_of_another_state(operator, operand)
    within = usage.range_of(operator)
    ranges = (m for item in operator.sub if isinstance(item, Relation) for m in item.members[1:])
    if within and any(spelled(name) in at.bound for name in names_in(*ranges, *operator.sup)):
        raise Unreadable("the range of this sum depends on another index")
    inner, over = _binding(at, names, within)
    mask = _mask(inner, tests)
    written = set() if how == "sum" else set(names) & set(names_in(operand))

    def folded(entry: Term) -> Term:
        if any(inner.bound[spelled(name)] not in free(entry) for name in written):
            raise Unreadable("an operator over functions or distributions is not read")
        return build.fold(how, over, mask * entry)

    return entrywise(inner.read(operand), folded)


def _leaves_out(item: Node) -> bool:
    return isinstance(item, Relation) and item.signs == ("≠",)


def _mask(at: Place, tests: Sequence[Node]) -> Term:
    found = [sameness(at, each) for each in tests]
    if any(each is None for each in found):
        raise Unreadable("what this sum leaves out is not understood")
    return multiply(*(build.indicator(each) for each in found if each is not None))


def _series(
    at: Place, how: Fold, name: Name, ends: Sequence[Node], tests: Sequence[Node], operand: Node
) -> Value:
    step, endless = at.step, is_endless(ends[1])
    first, last = integer(at, ends[0]), ENDLESS if endless else integer(at, ends[1])
    if first is None or last is None:
        raise Unreadable("the limits of this sum are not understood")
    var = at.var(name.text, INTEGER)
    inner = replace(at, bound={**at.bound, spelled(name): var})
    mask, value = _mask(inner, tests), inner.read(operand)
    if not endless:
        step.nonempty[first <= last] = None
    for other in (integer(at, each.members[1]) for each in tests if isinstance(each, Relation)):
        step.nonempty |= {} if other is None else dict.fromkeys((first <= other, other <= last))
    end = None if endless and step.endless else last
    total = entrywise(value, lambda entry: build.series(var, first, end, mask * entry, how))
    return with_rates(step, total) if end is None else total


def with_rates(step: Step, endless: Value) -> Value:
    """Have what an endless sum takes ever higher powers of lie between 0 and 1."""
    for node in walk_terms(endless.entry if isinstance(endless, Tensor) else number(endless)):
        if isinstance(node, Power) and free_vars(node.exponent):
            if any(
                _may_exceed_one(each)
                for each in free_symbols(node.base)
                if _has_a_range(step, each)
            ):
                raise Unreadable(
                    "an endless sum need not converge on the whole of the stated range"
                )
            plain = (each for each in free_symbols(node.base) if not each.takes)
            step.rates |= {each.name for each in plain if not _has_a_range(step, each)}
    return endless


def _may_exceed_one(table: Symbol) -> bool:
    within = table.domain
    return isinstance(within, Interval) and (within.high is None or within.high > 1)


def _has_a_range(step: Step, table: Symbol) -> bool:
    node = step.written.get(table)
    return node is not None and step.glossary.range_of(spelled(node)) is not None


def limit(at: Place, operator: Operator, operand: Node) -> Value:
    match operator.sub:
        case (Relation((Name() as name, end), ("→",)),) if is_endless(end):
            var = at.var(name.text, INTEGER)
            value = replace(at, bound={**at.bound, spelled(name): var}).read(operand)
            return with_rates(at.step, entrywise(value, lambda entry: Limit(var, entry)))
    raise Unreadable("only a limit in an integer that grows is read")


def _is_draw(item: Node) -> TypeGuard[Relation]:
    return isinstance(item, Relation) and item.signs == ("∼",)


def _timed(*nodes: Node) -> set[Name]:
    kinds = (Concept.STATE, Concept.ACTION, *notation.SAMPLED)
    indexed = (name for name in names_in(*nodes) if not all(map(is_parameter, name.sub)))
    return {name for name in indexed if written_as(name, *kinds)}


def _is_one_step(names: Sequence[Name], laws: Sequence[Node], operand: Node) -> bool:
    """As the mean over a_t of f(s_t, a_t) is, and that of Σ_t f(s_t, a_t) is not."""
    inner = (n for each in walk(operand) if isinstance(each, Operator) for n in bound_names(each))
    clocks = names_in(*(script for name in names for script in name.sub))
    return _timed(operand) <= _timed(*laws) and not set(inner) & set(clocks)


def mean_of(at: Place, operator: Operator, operand: Node) -> Value:
    given: tuple[Node, ...] = ()
    if isinstance(operand, Bracket) and operand.kind in "[({" and not operand.sup:
        if len(operand.items) != 1:
            raise Unreadable("the expectation of a list is not read")
        given = (*operand.given, *operand.params)
        operand = operand.items[0]
    operator = _with_its_draw(at, implied.with_draws(at.step.glossary, operator, operand), operand)
    draws = [item for item in operator.sub if _is_draw(item)]
    laws = [_density(at.step, draw) for draw in draws]
    if draws and len(draws) == len(operator.sub) and None not in laws and not given:
        names = bound_names(operator)
        if all(mentions(operand, name) or mainly(name, Concept.TRAJECTORY) for name in names):
            known = [law for law in laws if law is not None]
            if not any(name.sub for name in names) or _is_one_step(names, known, operand):
                return _drawn(at, names, known, operand)
    chance, at = (
        at.var("ω", _CHANCE),
        replace(at, fixed=_constants(at.step, operator, operand) | _variables(at)),
    )
    # Which indices the mean binds is not known, so none that it names keeps its outer value.
    named = {spelled(name) for name in bound_names(operator) if draws}
    inner = replace(at, bound={k: v for k, v in at.bound.items() if k not in named})
    law = Product(
        (letters.PROBABILITY, Bracket("(", (Name("ω"),), (*operator.sub, *operator.sup, *given)))
    )
    weight = symbol(
        replace(inner, bound={**inner.bound, spelled(Name("ω")): chance}, positive=False), law
    )
    if not isinstance(weight, Apply) or not isinstance(weight.table, Symbol):
        raise Unreadable("this law is not understood")
    at.step.moving[weight.table] = _moves_with(at.step, operator, given)
    drawn = at.drawn.union(bound_names(operator))
    value = _averaged(replace(inner, chances=(*at.chances, chance), drawn=drawn), chance, operand)
    return entrywise(value, lambda entry: build.sum_over(chance, weight * entry))


def _averaged(at: Place, chance: Var, operand: Node) -> Value:
    """Nobody takes a mean with nothing random in it, but to say that it is its operand."""
    value, nodes = at.read(operand), at.step.nodes
    if not isinstance(value, Term) or {chance, *at.chances} & set(free_vars(value)):
        return value
    runs = [run[at:] for run in map(factors_of, walk(*nodes)) for at in range(len(run) - 1)]
    means = (run for run in runs if is_operator(run[0], "E"))
    reached = (f for run in means for f in run[1 : 2 if isinstance(run[1], Bracket) else None])
    under = {id(name) for name in names_in(operand, *reached)}
    outside = {name for name in names_in(*nodes) if id(name) not in under}
    random = frozenset(name for name, call in uses_in(operand) if call and name not in outside)
    return replace(at, random=random).read(operand) if random else value


def _with_its_draw(at: Place, operator: Operator, operand: Node) -> Operator:
    """E_μ[f(a)] draws a, if that is the only argument that it has."""
    slots = (slot for _, call in uses_in(operand) for slot in slots_of(call))
    open_ = {s for s in slots if isinstance(s, Name) and not is_parameter(s)}
    match operator.sub, list(open_):
        case (Name() as law,), [name] if law in at.step.usage.laws and not name.sub:
            if not mainly(name, Concept.STATE) or letters.LAWS.has(law):
                return replace(operator, sub=(Relation((name, law), ("∼",)),))
        case (Name() as name,), _ if mainly(name, Concept.ACTION):  # E_a, beside one policy.
            uses = uses_in(*at.step.nodes)
            laws = {n for n, c in uses if mainly(n, Concept.POLICY) and c and c.items == (name,)}
            if len(laws) == 1:
                return replace(operator, sub=(Relation((name, laws.pop()), ("∼",)),))
    return operator


def _constants(step: Step, operator: Node, operand: Node) -> frozenset[str]:
    """What the step takes a mean of alone is random; what it also has outside all means is not."""
    means = [
        c for head, c in random_variables.conditioned(*step.nodes) if is_operator(head, "E", "Var")
    ]
    alone = set(map(spelled, implied.alone_under_means(step.nodes)))
    under = {id(name) for name in names_in(*means)}
    bracketed = len(means) == sum(len(operators_in(node, "E", "Var")) for node in step.nodes)
    outside = {
        spelled(replace(name, sup=()))
        for name, call in uses_in(*step.nodes)
        if bracketed and id(name) not in under and not scripts_of(operator)
        if call is None or (step.numeric and usage.may_be_a_number(name, step.nodes))
    }
    # E[V(s_{t+1})] = V(s_{t+1}) has lost a mean, and is not about a state that is known.
    given = names_in(*(each for call in means if operand in call.items for each in call.given))
    drawn = [n for n in names_in(operand) if mainly(n, *_OF_A_STEP) and n not in given]
    filtered = any(name.font == "cal" for name in given)
    if any(name.sub for name in drawn) and set(map(spelled, drawn)) <= outside and not filtered:
        outside -= set(map(spelled, drawn))
    plain = _plain_constants(operator, operand) - set(map(spelled, step.usage.random))
    for name in names_in(operand):
        held = spelled(replace(name, sup=()))
        if held in outside - alone - plain and not usage.is_constant(step.glossary, name):
            step.provisos[f"a fixed ${held}$"] = None
    return frozenset((plain | outside) - alone)


def _plain_constants(operator: Node, operand: Node) -> frozenset[str]:
    """Where X, Y or μ̂ are the random variables, a, b and μ are not random."""
    uses = [
        (n, None if c is None or any(isinstance(x, Sum) for x in c.items) else c)
        for n, c in uses_in(operand)
    ]
    indices = (n for name, call in uses for n in names_in(*name.sub, *slots_of(call)))
    arguments = {name for name in indices if not name.text.isupper()}
    loose = [name for name, call in uses if call is None and name not in arguments]
    random = [name for name in loose if name.text.isupper() or name.accent or name.sub]
    if not random or scripts_of(operator):
        return frozenset()
    plain = (n for n in loose if n not in random and n.text.islower() and not n.primes)
    drawn = (Concept.REWARD, Concept.RETURN, Concept.TD_ERROR, Concept.RATIO, Concept.TRAJECTORY)
    return frozenset(spelled(replace(n, sup=())) for n in plain if not mainly(n, *drawn))


def _variables(at: Place) -> frozenset[str]:
    """What a derivative is taken in is not drawn."""
    return frozenset(map(spelled, at.step.usage.variables))


def _moves_with(step: Step, operator: Operator, given: Sequence[Node]) -> frozenset[str] | None:
    """A mean over data that names no policy and no parameter is held fixed under a gradient."""
    laws = (item.members[-1] if _is_draw(item) else item for item in operator.sub)
    inside = names_in(*laws, *operator.sup, *given)
    data = any(name.font == "cal" or letters.DATA.has(name) for name in inside)
    moves = any(is_parameter(n) or written_as(n, Concept.POLICY, Concept.LAW) for n in inside)
    if not moves_a_policy(step) and not any(map(is_parameter, inside)):
        return frozenset()
    return frozenset() if data and not moves else None


def _density(step: Step, draw: Relation) -> Node | None:
    """The law of x ∼ p, x ∼ p(x | y) or x ∼ p(· | y), as p(x) or p(x | y)."""
    name, law = draw.members
    if isinstance(law, Name) and isinstance(name, Name):
        called = [each for each, call in uses_in(*step.nodes) if call is not None]
        if law not in called and (density := replace(law, text=law.text.lower())) in called:
            law = density if letters.LAWS.has(density) else law  # Q has the density q.
        calls = [call for each, call in uses_in(*step.nodes) if each == law and call is not None]
        if len({call.given for call in calls}) == 1 and len(calls[0].items) == 1:
            return Product((law, replace(calls[0], items=(name,), sup=())))
        states = (n for n in names_in(*step.nodes) if written_as(n, Concept.STATE))
        if not calls and not any(n != name and not n.text.isupper() for n in states):
            return Product((law, Bracket("(", (name,))))
    match factors_of(law):
        case (Name() as head,) if (
            isinstance(name, Name) and not written_as(name, Concept.ACTION) and not name.primes
        ):
            if letters.LAWS.has(replace(head, text=head.text.lower())) or mainly(
                head, Concept.POLICY
            ):
                return Product((head, Bracket("(", (name,))))
        case (Name() as head, Bracket(items=(item,)) as call) if isinstance(name, Name):
            if item == name or letters.is_placeholder(item):
                return Product((head, replace(call, items=(name,))))
    return None


def _drawn(at: Place, names: Sequence[Name], laws: Sequence[Node], operand: Node) -> Value:
    inner, over = _binding(at, names)
    weights = [replace(inner, positive=False).number(law) for law in laws]
    others = (
        n
        for n in names_in(operand)
        if not n.sub and n.text.islower() and spelled(n) not in inner.bound
    )
    fixed = frozenset(spelled(n) for n in others if not n.primes)
    timed = _timed(operand) - _timed(*laws)
    if timed and not any(mainly(name, Concept.TRAJECTORY) for name in names):
        raise Unreadable("the mean may be over more than it names")
    value = replace(inner, fixed=fixed).read(operand)
    return entrywise(value, lambda entry: build.sum_over(over, multiply(*weights, entry)))


def under_joint_law(at: Place, head: Node, measure: str, call: Bracket) -> Term:
    """P(· | given), E[· | given] or Var(· | given)."""
    step = at.step
    assert step.variables is not None
    sorts = [sort_of(at, name) for name in step.variables]
    free = [at.var(name.text, sort) for name, sort in zip(step.variables, sorts, strict=True)]
    chance = at.var("ω", _CHANCE)
    law = Symbol(f"p_{{{measure}}}", (*sorts, _CHANCE), Distribution(len(sorts) + 1, positive=True))
    step.moving[law] = None

    def pinned(nodes: Sequence[Node]) -> list[Term]:
        point: dict[Name, Term] = dict(zip(step.variables or (), free, strict=True))
        for event in random_variables.events(nodes, step.distinct) or ():
            sort, spelling = sort_of(at, event.variable), spelled(event.value)
            point[event.variable] = at.bound.get(spelling) or Var(spelling, sort)
            if point[event.variable].sort is not sort:
                raise Unreadable("a value is of another kind than its variable")
        return list(point.values())

    def total(point: list[Term], body: Term) -> Term:
        return build.sum_over(
            [*(v for v in free if v in point), chance], law(*point, chance) * body
        )

    given = pinned(call.given)
    if not is_operator(head, "E", "Var"):
        return total(pinned((*call.items, *call.given)), ONE) / (
            total(given, ONE) if call.given else 1
        )
    if len(call.items) != 1:
        raise Unreadable("the expectation of a list is not read")
    # Within the mean, a capital letter is its variable, and all that is random depends on them all.
    values = dict(zip(step.variables, given, strict=True))
    named = {
        spelled(n): values[v]
        for n in names_in(call.items[0])
        if (v := random_variables.variable_in(n, step.distinct)) in values
        and (n.text.isupper() or spelled(n) not in at.bound)
    }
    inner = replace(
        at,
        bound={**at.bound, **named},
        chances=(*given, chance),
        positive=False,
        fixed=_constants(step, head, call.items[0]),
        drawn=at.drawn.union(scripts_of(head)),
    )
    body = number(_averaged(inner, chance, call.items[0]))
    mass = total(given, ONE) if call.given else ONE
    mean = total(given, body) / mass
    return total(given, body**2) / mass - mean**2 if is_operator(head, "Var") else mean
