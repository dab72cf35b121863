"""Sums, products, integrals, maxima and limits: what they bind, and over what."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from bellcheck import notation
from bellcheck.glossary.heads import is_parameter
from bellcheck.glossary.survey import horizon_letter
from bellcheck.language import build, mdp
from bellcheck.language.terms import (
    ACTION,
    INTEGER,
    OUTCOME,
    STATE,
    Add,
    Apply,
    Condition,
    Fold,
    Limit,
    Multiply,
    Number,
    Power,
    Sort,
    Symbol,
    Term,
    Var,
    add,
    as_term,
    multiply,
)
from bellcheck.language.traversal import free
from bellcheck.latex.syntax import (
    Bracket,
    Conditioned,
    Dots,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Ratio,
    Relation,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    is_word,
    names_in,
    operators_in,
    parts,
    scripts_of,
    slots_of,
    spelled,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.meaning import implied, indices, models, policies, setting, tensors, trajectories
from bellcheck.meaning.conditions import condition
from bellcheck.meaning.problems import Ground, Misfit, OutOfScope, Unreadable
from bellcheck.meaning.reading import Occurrence
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import BestPolicies, Maximisers, Tensor, Value, entrywise, number
from bellcheck.meaning.times import constant, tidy
from bellcheck.notation import Concept, Property, letters, mainly
from bellcheck.notation.limits import counts_all, is_endless

Body = Callable[[Scope], Value]
FOLDS: dict[str, Fold] = {"sum": "sum", "int": "sum", "prod": "product", "max": "max", "min": "min"}
_SETS = {Concept.STATE_SET: STATE, Concept.ACTION_SET: ACTION, Concept.REWARD_SET: OUTCOME}


def bind_all(scope: Scope, names: Sequence[Node]) -> tuple[Scope, list[tuple[Name, Var]]]:
    bound = []
    for name in names:
        if not isinstance(name, Name):
            raise Unreadable("what this operator ranges over is not understood", name)
        scope, var = indices.bind(scope, name)
        bound.append((name, var))
    return scope, bound


def record(scope: Scope, bound: list[tuple[Name, Var]], body: Value) -> set[Node]:
    """Remember each binder, as a free index is judged by these. Return those that are unused."""
    inside, member = body.entry if isinstance(body, Tensor) else body, scope.reading.member
    if not isinstance(inside, Term):
        return set()
    unused: set[Node] = {name for name, var in bound if var not in free(inside)}
    if not scope.within:
        scope.reading.binders += [Occurrence(member, n, var, n not in unused) for n, var in bound]
    return unused


def fold(scope: Scope, operator: Operator, operand: Node) -> Value:
    def body(inner: Scope) -> Value:
        return inner.read(operand)

    how, names = FOLDS.get(operator.kind), bound_names(operator)
    if not operator.sub:
        raise Unreadable("what this operator ranges over is not written", operator)
    if any(policies.is_policy(scope, name) or is_parameter(name) for name in names):
        return _over_policies(scope, operator, names[0], operand)
    if how is not None and len(names) == 1 and _counts(scope, operator, names[0]):
        return _over_integers(scope, operator, how, names[0], body)
    listed: list[Node] = list(names)
    if trajectories.lists_trajectory(operator.sub):
        listed = trajectories.spelled_out(scope, operator.sub)
    elif len(names) < len(operator.sub):
        raise Unreadable("what this operator ranges over is not understood", operator)
    if any(indices.is_integer(scope, name) and spelled(name).isupper() for name in listed):
        raise Unreadable("the limits of this sum are not written", operator)
    clocks = {spelled(clock) for name in names for clock in names_in(*name.sub)}
    member = scope.reading.nodes[max(scope.reading.member, 0)]
    summed = (n for node in walk(member) if isinstance(node, Operator) for n in bound_names(node))
    if any(spelled(n) in clocks and ("integer", spelled(n)) not in scope.bound for n in summed):
        raise Unreadable("an operator over a whole sequence is not read", operator)
    if any(call is not None and name in names for name, call in uses_in(operand)):
        if not all(indices.guess_sort(scope, name) for name in names):
            raise OutOfScope("an operator over functions or distributions is not read", operator)
    inner, bound = bind_all(scope, listed)
    tests = _restrictions(inner, operator)
    refuse_actions_of_another_state(operator, operand)
    value = body(inner)
    if not names_in(operand) and any(var.over is indices.ELEMENT for _, var in bound):
        raise Unreadable("the size of the set that this sum runs over is not known", operator)
    unused = record(scope, bound, value)
    # The operand has the letter, and was read without it: it is a law or a function there.
    if how != "sum" and unused & set(names_in(operand)):
        raise Unreadable("what this operator ranges over is not understood", operator)
    over = [var for _, var in bound]
    if how is None:
        if len(over) != 1 or tests:
            raise Unreadable("an argmax is read over one whole set only", operator)
        return Maximisers(over[0], number(value) * (1 if operator.kind == "argmax" else -1))
    if tests and how != "sum":
        raise Unreadable("a maximum or product over part of a set is not read", operator)
    mask = [build.indicator(test) for test in tests]
    return entrywise(value, lambda entry: build.fold(how, over, multiply(*mask, entry)))


def _counts(scope: Scope, operator: Operator, name: Name) -> bool:
    limit = operator.sub[0]
    ordered = isinstance(limit, Relation) and set(limit.signs) <= set("<≤>≥")
    bounded = operator.sup or (ordered and any(indices.is_integer(scope, m) for m in parts(limit)))
    if indices.sort_of(scope, name) is None and bounded and not mainly(name, Concept.REWARD):
        if not indices.is_integer(scope, name) and isinstance(operator.sub[0], Relation):
            scope.reading.need(indices.sort_fact(scope, name.text), INTEGER)
    if not indices.is_integer(scope, name):
        return False
    limited = isinstance(operator.sub[0], Relation) and operator.sub[0].signs != ("∈",)
    return limited or mainly(name, Concept.TIME) or indices.sort_of(scope, name) is INTEGER


def _restrictions(scope: Scope, operator: Operator) -> list[Condition]:
    tests = []
    for item in operator.sub:
        if isinstance(item, Conditioned):
            raise Unreadable("what this operator ranges over is not understood", operator)
        if not isinstance(item, Relation):
            continue
        whole_set = item.signs == ("∈",) and is_whole_set(scope, item.members[1])
        if whole_set and isinstance(first := factors_of(item.members[1])[0], Name):
            _refuse_other_sort(scope, item.members[0], first)
            _refuse_second_set(scope, item.members[0], first)
        counted = item.signs == ("=",) and item.members[1] in (Numeral("0"), Numeral("1"))
        if counted and operator.sup and not letters.INFINITY.has(operator.sup[0]):
            if not counts_all(operator):
                raise Unreadable("these limits leave out a part of the set", operator)
            for size in (each for each in names_in(*operator.sup) if each.text.isupper()):
                if isinstance(operator.sup[0], Bracket):
                    _refuse_other_sort(scope, item.members[0], size)
        elif not whole_set:
            tests.append(condition(scope, item))
    return tests


def sort_of_set(scope: Scope, name: Name) -> Sort | None:
    said = scope.glossary.introduced_as(name)
    return _SETS.get(said) or next((s for kind, s in _SETS.items() if mainly(name, kind)), None)  # type: ignore[arg-type]


def _refuse_other_sort(scope: Scope, member: Node, within: Name) -> None:
    sorts = {indices.guess_sort(scope, member), sort_of_set(scope, within)}
    # The real line, which R may be, can hold states and actions too.
    rewards = OUTCOME in sorts and within.font != "bb" and not within.sup
    reason = f"${spelled(member)}$ is no member of ${spelled(within)}$"
    if sorts == {STATE, ACTION}:
        raise Misfit(reason, within)
    if rewards and sorts & {STATE, ACTION}:
        raise Unreadable(reason, within)  # Some call a state r.


def _refuse_second_set(scope: Scope, member: Node, within: Name) -> None:
    """Where a runs over A and over B, they are not both the whole set."""
    operators = (node for node in walk(*scope.reading.nodes) if isinstance(node, Operator))
    others = (
        factors_of(item.members[1])[0]
        for operator in operators
        for item in operator.sub
        if isinstance(item, Relation) and item.signs == ("∈",) and item.members[0] == member
    )
    if sort_of_set(scope, within) is None:
        if any(isinstance(each, Name) and each.text != within.text for each in others):
            raise Unreadable(f"${spelled(within)}$ may be a part of the set", within)


def refuse_actions_of_another_state(operator: Operator, operand: Node) -> None:
    """Every state has the same actions here, which would hide a ∈ A(s) before Q(s', a)."""
    for item in operator.sub:
        match item:
            case Relation((action, Product((_, Bracket(items=(Name() as state,))))), ("∈",)):
                calls = (slots_of(call) for _, call in uses_in(operand))
                beside = {n for slots in calls if action in slots for n in names_in(*slots)}
                states = {name.text.lower() for name in beside if name.primes != state.primes}
                if state not in beside and state.text.lower() in states:
                    reason = f"${spelled(action)}$ is an action of ${spelled(state)}$"
                    raise Unreadable(f"{reason}, and is taken at another state", item)


def is_whole_set(scope: Scope, node: Node) -> bool:
    """S, A(s) or S × A, by any name. A decorated set may be a part of one."""
    if isinstance(node, Product):
        parts = [f for f in node.factors if not isinstance(f, Bracket)]
        crossed = all(f.sign == "×" for f in parts if isinstance(f, Mark))
        return crossed and all(is_whole_set(scope, f) for f in parts if not isinstance(f, Mark))
    if not isinstance(node, Name):
        return False
    entry = scope.glossary.entry(node)
    if entry is not None and Property.RESTRICTED in entry.properties:
        return False
    starred = any(map(letters.STAR.has, node.sup))
    if entry is not None and entry.concept in _SETS and not (node.sub or starred):
        return True
    indexed = all(indices.guess_sort(scope, s) or indices.is_integer(scope, s) for s in node.sub)
    numbered = any(isinstance(script, Numeral) for script in node.sub)
    if node.primes or node.accent or numbered or starred or not indexed:
        return False
    if sort_of_set(scope, node) is None and (node.font == "cal" or node.text.isupper()):
        if not is_word(node) and entry is None:
            scope.guess(spelled(node), "the whole set")
            return True
    return sort_of_set(scope, node) is not None


def _limits(scope: Scope, operator: Operator) -> tuple[Term, Term | None]:
    first: Term | None = None
    end: Node | None = operator.sup[0] if len(operator.sup) == 1 else None
    shortfall = 0
    match operator.sub:
        case (Relation((_, low), ("=" | "≥" | ">" as sign,)),):
            first = tidy(indices.integer(scope, low) + int(sign == ">"))
        case (Relation((_, high), ("≤" | "<" as sign,)),):
            end, shortfall = high, int(sign == "<")
        case (Relation((low, _, high), ("≤" | "<" as opening, "≤" | "<" as closing)),):
            first = tidy(indices.integer(scope, low) + int(opening == "<"))
            end, shortfall = high, int(closing == "<")
        case (Relation((_, low), ("=",)), *_, Dots(), high):
            first, end = indices.integer(scope, low), high
        case (Name() as name,) if letters.SUMMED_STEPS.has(name):
            pass
        case _:
            raise Unreadable("the limits of this sum are not understood", operator)
    if first is None:
        first = setting.origin(scope)
    if end is None:
        return first, setting.last_time(scope)
    if is_endless(end, "-"):
        raise Unreadable("the limits of this sum are not understood", operator)
    if is_endless(end):
        # In an episode, a sum to infinity stops at its end.
        episodic = horizon_letter(*scope.reading.nodes) is None and _is_over_time(scope, operator)
        return first, setting.last_time(scope) if episodic else None
    return first, tidy(indices.integer(scope, end) - shortfall)


def _is_over_time(scope: Scope, operator: Operator) -> bool:
    return any(mainly(name, Concept.TIME) for name in bound_names(operator))


def _over_integers(scope: Scope, operator: Operator, how: Fold, name: Name, body: Body) -> Value:
    if operator.kind == "int":
        raise OutOfScope("an integral over the reals is no finite sum", operator)
    first, last = _limits(scope, operator)
    is_time = mainly(name, Concept.TIME)
    if scope.reading.concrete is not None and last is not None and how in ("sum", "product"):
        low, high = constant(first), constant(last)
        if low is not None and high is not None:
            total: Value = as_term(int(how == "product"))
            for step in map(as_term, range(low, high + 1)):
                inner = indices.attach(scope, name, step).but(now=step if is_time else scope.now)
                total = tensors.combine(total, body(inner), add if how == "sum" else multiply)
            return total
    inner, var = indices.bind(scope, name, INTEGER)
    inner = inner.but(floors={**scope.floors, var: first}, now=var if is_time else scope.now)
    value = body(inner)
    record(scope, [(name, var)], value)
    if last is not None and how == "sum" and not set(free(last - first)) & set(scope.floors):
        scope.reading.interior[first <= last] = None
    if last is None and how != "sum":
        raise Unreadable(f"an endless {how} is not read", operator)
    return entrywise(value, lambda entry: build.series(var, first, last, entry, how))


def _over_policies(scope: Scope, operator: Operator, name: Name, operand: Node) -> Value:
    if any(isinstance(item, Relation) and item.signs != ("∈",) for item in operator.sub):
        raise OutOfScope("an optimisation under constraints states no relation", operator)
    if not (policies.is_policy(scope, name) or letters.POLICY_PARAMETER.has(name)):
        raise OutOfScope("an optimisation over parameters depends on the function class", operator)
    ranging = name if policies.is_policy(scope, name) else policies.of_parameter(name)
    if operator.kind in ("argmax", "argmin"):
        symbol = policies.policy(scope, ranging)
        value = scope.read(operand)
        score = value.entry if isinstance(value, Tensor) else number(value)
        if not isinstance(symbol, Symbol) or symbol not in free(score):
            raise Unreadable("what is maximised here is not understood", operator)
        return BestPolicies(score if operator.kind == "argmax" else -score)
    if operator.kind not in ("max", "min"):
        raise Unreadable("a sum over policies is not read", operator)
    # One policy is best from every state at once, so it attains the maximum of any value.
    classes = [n for item in operator.sub if isinstance(item, Relation) for n in names_in(item)[1:]]
    marks = (script for each in classes for script in each.sub)
    if any(isinstance(each, Numeral) or is_parameter(each) for each in marks) or any(
        Property.RESTRICTED in scope.glossary.properties(each) for each in classes
    ):
        raise OutOfScope("the best policy of a restricted class depends on the class", operator)
    if ranging is not name:
        scope.doubt(Ground.PASSED_OVER, "the parameters are taken to reach every policy")
    if _acts_once(scope, operand, name):
        action = scope.reading.axis(ACTION)
        sure = mdp.deterministic(build.define("", Var("s", STATE), action))
        value = scope.binding(("policy", policies.key_of(scope, ranging)), sure).read(operand)
        if action not in free(value.entry if isinstance(value, Tensor) else number(value)):
            raise Unreadable("what is maximised here is not understood", operator)
        return entrywise(value, partial(build.fold, FOLDS[operator.kind], action))
    if not _rises_with_values(scope, operand, name):
        raise Unreadable("a maximum over policies is read for values only", operator)
    best = replace(models.model(scope), best=operator.kind).optimal_policy()  # type: ignore[arg-type]
    scope.explain(rf"\{operator.kind}_\pi", "attained by a policy that is greedy for the optimal Q")
    return (
        scope.binding(("policy", policies.key_of(scope, ranging)), best)
        .but(acting=best)
        .read(operand)
    )


def _acts_once(scope: Scope, operand: Node, policy: Name) -> bool:
    """Whether each entry is a mean under the policy's choice at its own state, as in r_π + γ P_π v.

    Such a mean is largest where the choice is certain.
    """
    steps = (*notation.PAYMENTS, Concept.TRANSITION, Concept.OPERATOR)
    inside = unwrapped(operand)
    for term in inside.terms if isinstance(inside, Sum) else (inside,):
        uses = list(zip_longest(factors_of(term), factors_of(term)[1:]))
        marked = [f for f, _ in uses if scope.glossary.means(f, *steps) and policy in scripts_of(f)]
        weights = [call for f, call in uses if f == policy and isinstance(call, Bracket)]
        states = [
            n for call in weights for n in names_in(call) if indices.sort_of(scope, n) is STATE
        ]
        powers = any(len(scripts_of(each)) > 1 for each in marked)
        count = sum(name == policy for name in names_in(term))
        if (
            count > 1
            or count != len(marked) + len(weights)
            or powers
            or any(n.primes for n in states)
        ):
            return False
    of_pairs = scope.reading.vectors and any(
        mainly(n, Concept.ACTION_VALUE) for n in names_in(operand)
    )
    return policy in names_in(operand) and not of_pairs


def _rises_with_values(scope: Scope, operand: Node, policy: Name) -> bool:
    """Whether the policy acts only through its values or returns, each with a positive weight."""
    if any(isinstance(n, Ratio) or (isinstance(n, Sum) and "-" in n.signs) for n in walk(operand)):
        return False
    kinds = (*notation.TABLES, Concept.OBJECTIVE)
    if any(scope.glossary.means(n, Concept.OPERATOR) and n.sub + n.sup for n in names_in(operand)):
        return False
    values = [(n, call) for n, call in uses_in(operand) if scope.glossary.means(n, *kinds)]
    marks = [script for n, _ in values for script in n.sub + n.sup]
    marks += [slot for _, call in values for slot in slots_of(call) if isinstance(slot, Name)]
    head = factors_of(unwrapped(operand))[0]
    if is_operator(head, "E") and not values:
        return any(
            scope.glossary.means(n, *notation.PAYMENTS, Concept.RETURN) for n in names_in(operand)
        ) and (not operators_in(operand, "log"))
    marks += [n for n, call in uses_in(operand) if n == policy and call and call.given and marks]
    inside = {id(each) for each in names_in(*marks)}
    return bool(values) and all(id(n) in inside for n in names_in(operand) if n.text == policy.text)


def limit(scope: Scope, operator: Operator, body: Body) -> Value:
    match operator.sub:
        case (Relation((Name() as name, end), ("→",)),) if any(
            map(letters.INFINITY.has, names_in(end))
        ):
            if operator.kind == "lim" and indices.is_integer(scope, name):
                inner, var = indices.bind(scope, name, INTEGER)
                inner = inner.but(under_limit=True)
                return entrywise(body(inner), lambda entry: Limit(var, entry))
    raise OutOfScope("only a limit in an integer that grows is read", operator)


def is_differential(factor: Node, following: Node | None) -> bool:
    plain = letters.DIFFERENTIAL.has(factor) and not (factor.sub or factor.sup or factor.accent)
    return plain and following is not None


def without_differentials(scope: Scope, factors: Sequence[Node]) -> list[Node]:
    """Move each `d x` of a product into the subscript of the integral that it closes."""
    kept: list[Node] = []
    waiting: list[int] = []
    sets: dict[int, Name] = {}
    named = {spelled(n) for f in factors if isinstance(f, Operator) for n in bound_names(f)}
    closed, at = None, 0
    while at < len(factors):
        factor, following = factors[at], factors[at + 1] if at + 1 < len(factors) else None
        opened = waiting or closed is not None or named
        if opened and is_differential(factor, following) and following:
            over = following.items if isinstance(following, Bracket) else (following,)
            if not all(spelled(each) in named for each in over):
                closed = waiting.pop() if waiting else closed
                if closed is None:
                    raise Unreadable("this differential has no integral", factor)
                integral = kept[closed]
                assert isinstance(integral, Operator)
                # Several differentials come in any order.
                if closed in sets and not integral.sub and not sets.keys() - {closed}:
                    _refuse_other_sort(scope, over[0], sets[closed])
                kept[closed] = replace(integral, sub=integral.sub + over)
            at += 2
            continue
        if isinstance(factor, Operator) and factor.kind == "int":
            if all(is_whole_set(scope, each) for each in factor.sub):
                if len(factor.sub) == 1 and isinstance(factor.sub[0], Name):
                    sets[len(kept)] = factor.sub[0]
                factor = replace(factor, sub=())
                waiting.append(len(kept))
        kept.append(factor)
        at += 1
    for at in waiting:
        integral = kept[at]
        assert isinstance(integral, Operator)
        kept[at] = implied.with_variable(integral, kept[at + 1 :])
    return kept


def policy_free_scale(score: Term) -> Term:
    """The score without factors that are plainly positive constants, which move no maximiser."""
    factors = score.factors if isinstance(score, Multiply) else (score,)
    return multiply(*(factor for factor in factors if not _is_positive(factor)))


def _is_positive(factor: Term) -> bool:
    match factor.base if isinstance(factor, Power) else factor:
        case Number(value):
            return value > 0
        case Var(name, _):
            return name.isupper()
        case Add((Multiply((Number(minus), Apply(Symbol(role="discount"), ()))), Number(one))):
            return minus == -1 and one == 1
    return False
