"""Derivatives in any variable. What may depend on it, and is not written out, does so anyhow."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from bellcheck import notation
from bellcheck.glossary import head_of
from bellcheck.glossary.heads import is_parameter
from bellcheck.language import build
from bellcheck.language.terms import PARAMETER, ZERO, Apply, Derivative, Symbol, Term, Var, multiply
from bellcheck.language.traversal import free_symbols, fresh, substitute
from bellcheck.latex.syntax import Name, Node, Operator, Product
from bellcheck.latex.trees import (
    bare,
    factors_of,
    is_operator,
    names_in,
    scripts_of,
    spelled,
    uses_in,
    walk,
)
from bellcheck.meaning.opaque import vectors
from bellcheck.meaning.opaque.step import Place, Step
from bellcheck.meaning.opaque.symbols import kind_of, moves_a_policy, symbol, tie
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.tensors import Tensor, Value, number
from bellcheck.notation import Concept, letters, mainly


def derivative(at: Place, operator: Operator, operand: Value) -> Value:
    if isinstance(operand, Tensor) and not operand.is_matrix:  # A Jacobian, or a Hessian.
        row = derivative(at, operator, operand.entry)
        if isinstance(row, Tensor):
            return Tensor(operand.axes, row.axes, row.entry)
        return replace(operand, entry=number(row))
    step, value = at.step, number(operand)
    variable = operator.sub[0] if operator.sub else _unwritten(step)
    head = factors_of(variable)[0]
    if not isinstance(head, Name) or len(factors_of(variable)) > 2:
        raise Unreadable("the variable of this derivative is not understood")
    if any(each not in step.moving and not each.result.finite for each in free_symbols(value)):
        raise Unreadable("how this depends on the variable is not known")
    own = symbol(replace(at, chances=(), positive=False), variable)
    if step.linear and is_parameter(variable) and not _is_entry(head):
        own = vectors.as_vector(at, own)
    if isinstance(own, Tensor):
        tie(step, own.axes, [build.COORDINATE])
    entry = own.entry if isinstance(own, Tensor) else number(own)
    if not isinstance(entry, Apply) or not isinstance(entry.table, Symbol):
        raise Unreadable("a derivative in an integer is not read")
    others = [s for s in free_symbols(value) if s is not entry.table and s in step.moving]
    others = [each for each in others if not each.result.finite]
    if entry.table in free_symbols(value):  # It is written out, so plain letters are coefficients.
        others = [each for each in others if not _is_plain_letter(step, step.written.get(each))]
        if not is_parameter(head) and not mainly(head, Concept.POLICY):
            others = [each for each in others if _may_follow(step, step.written.get(each), head)]
    moving = [each for each in others if _moves(step, each, variable, written=bool(operator.sub))]
    result = _explicit(value, entry) + _implicit(step, value, moving, entry, own)
    return replace(own, entry=result) if isinstance(own, Tensor) else result


def _unwritten(step: Step) -> Name:
    """What a bare ∇ is taken in: the one vector of parameters, if there is just one."""
    named = [n for o in walk(*step.nodes) if is_operator(o, "grad") for n in o.sub]
    uses = uses_in(*step.nodes)
    found = (n for n, call in uses if is_parameter(n) and call is None)
    left = list({spelled(n): n for n in (replace(each, sup=()) for each in found)}.values())
    if named and isinstance(named[0], Name):
        return named[0]
    return left[0] if len(left) == 1 else letters.THETA


def _is_plain_letter(step: Step, node: Node | None) -> bool:
    if not isinstance(node, Name) or node.accent or step.glossary.defining(node):
        return False
    if scripts_of(node):  # An entry of the input.
        return node.text == letters.VARIABLE.text and _is_entry(node) and not node.sup
    follows = mainly(node, *notation.TABLES) and moves_a_policy(step)
    return node.text.isascii() and node.text.islower() and not follows


def _may_follow(step: Step, node: Node | None, variable: Name) -> bool:
    names = [] if node is None else names_in(node)
    return any(name.text == variable.text or step.glossary.defining(name) for name in names)


def _is_entry(name: Name) -> bool:
    return len(name.sub) == 1 and letters.SAMPLES.has(name.sub[0])


def _explicit(value: Term, entry: Apply) -> Term:
    table = entry.table
    if table not in free_symbols(value):
        return ZERO
    nudge = fresh(Symbol(r"\Delta"), value)
    params = build.indices_of(table, value, entry)
    here = multiply(*map(build.delta, params, entry.args))
    moved = build.define(table.name, params, table(*params) + nudge() * here)
    return Derivative(nudge, substitute(value, {table: moved}))


def _implicit(step: Step, value: Term, moving: list[Symbol], entry: Apply, own: Value) -> Term:
    """Each entry of each variable is a direction of its own."""
    if not moving:
        return ZERO
    axis = fresh(Var("i", PARAMETER), value, entry)
    slope = build.gradient(value, *moving, coordinate=axis)
    step.moving |= {each: None for each in free_symbols(slope) if each not in step.moving}
    named = {spelled(n) for o in walk(*step.nodes) if is_operator(o, "grad") for n in o.sub}
    if len(named) < 2 and isinstance(own, Tensor):
        return substitute(slope, {axis: own.axes[0]})
    sorts = tuple(each.sort for each in entry.args)
    if len(named) < 2 and not sorts:
        return substitute(slope, {axis: build.COORDINATE})
    direction = Symbol(rf"\mathrm{{along}}[{entry.table.name}]", sorts, result=PARAMETER)
    return substitute(slope, {axis: direction(*entry.args)})


def _moves(step: Step, table: Symbol, variable: Node, *, written: bool) -> bool:
    node, head = step.written.get(table), factors_of(variable)[0]
    assert isinstance(head, Name)
    if is_parameter(variable):
        own = step.moving[table]
        if isinstance(node, Product) and kind_of(node) in step.vectors:  # Features.
            own = frozenset(spelled(replace(n, font="")) for n in names_in(node)[1:])
            written = True
        return own is None or bool(own & _spellings(step, head) if written else own)
    if node is None or any(name.text == head.text for name in names_in(node)):
        return True
    first = factors_of(node)[0]
    if not isinstance(first, Name) or step.glossary.defining(first) or _is_derived(step, first):
        return True
    # A policy, a law and their values follow from other things without saying so.
    names = [n for n in names_in(node) if not any(map(letters.STAR.has, scripts_of(n)))]
    return any(mainly(n, Concept.POLICY, Concept.LAW) or letters.LAWS.has(n) for n in names)


def _spellings(step: Step, parameter: Name) -> set[str]:
    """θ is also θ_t, and its entry θ_i moves what θ moves."""
    same = [parameter, *[bare(parameter)] * _is_entry(parameter)]
    same += [
        n
        for n in names_in(*step.nodes)
        if bare(n) == parameter and all(mainly(s, Concept.TIME) for s in n.sub) and not n.sup
    ]
    return {spelled(replace(name, font="")) for name in same}


def _is_derived(step: Step, name: Name) -> bool:
    """Whether the step takes a derivative of this symbol alone."""
    return any(
        is_operator(before, "grad") and head is not None and head.name.text == name.text
        for node in walk(*step.nodes)
        for before, after in pairwise(factors_of(node))
        for head in [head_of(after)]
    )
