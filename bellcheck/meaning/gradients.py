"""Gradients: in the parameters of a policy, of an approximate value, or in an explicit θ."""

from __future__ import annotations

from collections.abc import Sequence

from bellcheck import notation
from bellcheck.glossary.heads import is_parameter
from bellcheck.language import build
from bellcheck.language.terms import ACTION, PARAMETER, STATE, ZERO, Derivative, Symbol, Term, Var
from bellcheck.language.traversal import free_symbols, fresh, substitute
from bellcheck.latex.syntax import Bracket, Evaluated, Name, Node, Operator, Product, Relation
from bellcheck.latex.trees import (
    bare,
    factors_of,
    is_operator,
    joined,
    names_in,
    scripts_of,
    slots_of,
    spelled,
    uses_in,
)
from bellcheck.meaning import indices, policies, softmax
from bellcheck.meaning.problems import Ground, Unreadable
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Tensor, Value, number
from bellcheck.notation import Concept, Property, letters


def _is_learnt(scope: Scope, parameter: Node) -> bool:
    """Whether a part of the MDP has the parameter, as r_θ(s, a) and p_φ(s' | s, a) do."""
    for name, call in uses_in(*scope.reading.nodes):
        if call is not None and parameter in (*scripts_of(name), *slots_of(call)):
            sorts = [indices.guess_sort(scope, slot) for slot in slots_of(call)]
            pays = scope.glossary.means(name, *notation.PAYMENTS) and STATE in sorts
            moves = any(indices.guess_sort(scope, slot) is ACTION for slot in call.given)
            if pays or (moves and scope.glossary.means(name, Concept.TRANSITION)):
                return True
    return False


def gradient(scope: Scope, operator: Operator, operand: Value) -> Value:
    parameter = operator.sub[0] if operator.sub else _unwritten(scope)
    if (entry := softmax.entry_of(parameter)) is not None and not operator.sup:
        return _in_one_entry(scope, operator, entry, number(operand))
    if len(operator.sub) > 1 or operator.sup or not is_parameter(parameter):
        raise Unreadable("only a first derivative in parameters such as θ is read", operator)
    if not isinstance(operand, Term) or operand.sort.finite:
        raise Unreadable("only the gradient of a number is read", operator)
    if _is_learnt(scope, parameter):
        raise Unreadable("the gradient of a learnt model or reward is not read", operator)
    coordinate = scope.reading.axis(PARAMETER)
    symbols = free_symbols(operand)
    explicit = build.table(spelled(parameter), PARAMETER)
    key = policies.key_of(scope, policies.of_parameter(parameter))
    own = (name for name in names_in(*scope.reading.nodes) if parameter in name.sub)
    keys = {key, *(policies.key_of(scope, n) for n in own if policies.may_be_policy(scope, n))}
    moving = [symbol for symbol in symbols if symbol.role == "policy" and symbol.name in keys]
    moving += [s for s in scope.reading.moving.get(spelled(parameter), ()) if s in symbols]
    arbitrary = [s for s in symbols if s.takes and not s.role and s not in (*moving, explicit)]
    if any(s.name in scope.reading.estimates for s in arbitrary):
        scope.doubt(
            Ground.GUESS, f"values without ${spelled(parameter)}$ are taken not to depend on it"
        )
    if any(symbol.result.finite for symbol in moving):
        raise Unreadable("a deterministic policy on a finite set has no gradient", operator)
    if all(symbol.role and symbol.role != "policy" for symbol in symbols):  # The MDP's own parts.
        given = (
            each.sides for each in scope.glossary.results if scope.glossary.is_near(each.origin)
        )
        if any(x in names_in(*scope.reading.nodes) and parameter in names_in(y) for x, y in given):
            raise Unreadable(f"an argument here is a function of ${spelled(parameter)}$", operator)
        return Tensor((coordinate,), (), ZERO)
    if explicit in symbols and not moving:
        return Tensor((coordinate,), (), _partial(operand, explicit, coordinate))
    if not moving or explicit in symbols:
        raise Unreadable(f"how this depends on ${spelled(parameter)}$ is not understood", operator)
    scope.explain(r"\nabla", "the gradient, for any differentiable parameterisation")
    return Tensor((coordinate,), (), build.gradient(operand, *moving, coordinate=coordinate))


def _in_one_entry(scope: Scope, operator: Operator, entry: Sequence[Node], operand: Term) -> Term:
    moving = [each for each in free_symbols(operand) if each.role == "policy"]
    defined = scope.glossary.defining(letters.PI)[:1]
    said = scope.glossary.raised(Property.NEARLY_GREEDY) and not defined
    if not (said or any(map(softmax.is_tabular, defined))):
        raise Unreadable("only the softmax is read as a function of single parameters", operator)
    if len(moving) != 1 or moving[0].takes != (STATE, ACTION) or moving[0].result.finite:
        raise Unreadable("how this depends on the parameter is not understood", operator)
    scope.explain(spelled(operator.sub[0]), "the softmax's parameter of that state and action")
    found, _ = indices.arguments(scope, entry, (STATE, ACTION))
    return softmax.partial(operand, moving[0], found[0].term, found[1].term)


def _unwritten(scope: Scope) -> Name:
    """What a bare ∇ is taken in: the formula's one vector of parameters, or else the policy's."""
    names = names_in(*scope.reading.nodes)
    others = {name for name in names if is_parameter(name)}
    acts = any(policies.is_policy(scope, name) for name in names)
    if len(others) == 1 and (not acts or policies.is_its_parameter(scope, *others)):
        return others.pop()
    return policies.own_parameter(scope) if acts else letters.THETA


def _partial(body: Term, parameters: Symbol, coordinate: Var) -> Term:
    step = fresh(Symbol(r"\Delta\theta"), body)
    j = fresh(Var("j", PARAMETER), body, coordinate)
    moved = build.define(parameters.name, j, parameters(j) + step() * build.delta(j, coordinate))
    return Derivative(step, substitute(body, {parameters: moved}))


def over_mixtures(scope: Scope, written: Sequence[Node]) -> Sequence[Node]:
    """∇_θ μ(s) ∇_a Q(s, a) at a = μ(s), for an action that is a mixture of finitely many.

    To first order every differentiable dependence on the action is of that kind.
    """
    match written:
        case (
            Evaluated(body, (Relation((action, Product((policy, Bracket() as at))), ("=",)),)),
            *after,
        ):
            factors = [*factors_of(body), *after]
        case _:
            return written
    marks = [place for place, factor in enumerate(factors[:-2]) if is_operator(factor, "grad")]
    outer = [p for p in marks if scripts_of(factors[p]) == (action,)]
    inner = [p for p in marks if factors[p + 1 : p + 3] == [policy, at] and p not in outer]
    if len(outer) != 1 or len(inner) != 1 or not policies.may_be_policy(scope, policy):
        return written
    scope.reading.only[scope.reading.member] = "actions that mix finitely many"
    chance = Bracket("(", (action,), at.items[:1])
    slope = [factors[inner[0]], policy, chance, *factors[outer[0] + 1 : outer[0] + 3]]
    taken = {place + step for place in (*outer, *inner) for step in range(3)}
    factors[min(taken)] = Bracket("[", (joined([Operator("sum", (action,)), *slope]),))
    return [f for place, f in enumerate(factors) if place not in taken - {min(taken)}]


def evaluate_at(scope: Scope, point: tuple[Node, ...]) -> None:
    """θ = θ_0, or just θ_0, after a bar: the whole chain is read at that point."""
    match point:
        case (Relation((moving, fixed), ("=",)),) if is_parameter(moving) and is_parameter(fixed):
            pass
        case (Name() as fixed,) if is_parameter(fixed) and scripts_of(fixed):
            moving = bare(fixed)
        case _:
            raise Unreadable("the point of evaluation is not understood", point[0])
    pair = [policies.policy(scope, policies.of_parameter(each)) for each in (moving, fixed)]
    scope.reading.point = {pair[0]: pair[1]}
