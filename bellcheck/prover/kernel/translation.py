"""A term -> a normal form that has the term's value wherever the term is defined.

A member of a finite sort becomes a point mass: f(g(s)) is Σ_a [g(s) = a] f(a). A term that no rule
covers becomes an uninterpreted function of its free variables.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from bellcheck.language import terms as t
from bellcheck.language import traversal
from bellcheck.language.terms import ACTION, INTEGER, REAL, STATE, Node, Symbol, Table, Term, Var
from bellcheck.prover.kernel import compounds, expectation, ratios
from bellcheck.prover.kernel.algebra import (
    atom,
    holds,
    multiply,
    substitute,
    summed,
)
from bellcheck.prover.kernel.definitions import Definition, convergent_sum, table_form
from bellcheck.prover.kernel.forms import (
    DELTA,
    UNIT,
    VALUE,
    Form,
    add,
    constant,
    heads_in,
    make_head,
    nonnegative,
    on_path,
    path_head,
    scale,
    subtract,
    symbol_head,
)
from bellcheck.prover.kernel.growth import grows_polynomially
from bellcheck.prover.kernel.integers import (
    MEMBER,
    NAMED,
    PARAMETER,
    Arg,
    Index,
    Linear,
    as_arg,
    index,
    linear,
)
from bellcheck.prover.kernel.ledger import Refused, note, remembered, spend
from bellcheck.prover.kernel.lifting import (
    EPSILON,
    by_cases,
    dual_parts,
    local,
    temporary,
)
from bellcheck.prover.kernel.operations import (
    endless_sum,
    fold_between,
    fold_of,
    fold_over,
    limit,
    power,
)
from bellcheck.prover.kernel.ratios import MINUS, Ratio, digest, number
from bellcheck.prover.kernel.series import as_linear, integer

# The scalar symbols that stand for something else in the case at hand.
Values: TypeAlias = tuple[tuple[Symbol, Ratio], ...]

# The kernel's own symbols start with a character that no formula holds.
RESERVED = "\0"
_INCREMENT = Symbol(RESERVED + "increment")


def named(variable: Var) -> Index:
    if variable.over is REAL:
        raise Refused(f"the variable {variable.name} is neither an index nor an integer")
    return index(NAMED, variable.name, variable.over)


def slot(sort: t.Sort) -> Index:
    """Where the form of a finite-valued term takes the candidate value."""
    return index(PARAMETER, "value", sort)


def plain_index(term: Term) -> Index | None:
    match term:
        case Var():
            return named(term)
        case t.Member(sort, position):
            return index(MEMBER, position, sort)
        case t.Apply(Symbol(name=name, result=sort) as symbol, ()) if sort is not REAL:
            return index(NAMED, f"{name}{RESERVED}{digest(repr(symbol))}", sort)
    return None


def is_scalar(symbol: Symbol) -> bool:
    plain = not symbol.takes and symbol.result is REAL and isinstance(symbol.domain, t.Interval)
    return plain and not symbol.name.startswith(RESERVED)


def _is_still(node: Node) -> bool:
    """Whether it ignores the increment of the derivative that is being taken, if any."""
    return _INCREMENT not in traversal.free(node)


@remembered
def translate(term: Term, values: Values) -> Form:
    """For a term of a finite sort, this is [term = slot]."""
    spend()
    try:
        return _translate(term, values)
    except Refused:
        if not _is_still(term):
            raise
        return _opaque(term)


def _translate(term: Term, values: Values) -> Form:
    def of(part: Term) -> Form:
        return translate(part, values)

    if (plain := plain_index(term)) is not None:
        if plain.sort.finite:
            return atom(DELTA, plain, slot(plain.sort))
        return atom(VALUE, linear(plain))
    match term:
        case t.Number(value):
            return constant(number(value))
        case t.Add(parts):
            return add(*map(of, parts))
        case t.Multiply(parts):
            return multiply(*map(of, parts))
        # A root of h³ has a slope, though h³ has none.
        case t.Power(base, exponent) if exponent.sort is INTEGER or _is_still(term):
            return by_cases((of(exponent),), lambda form: power(of(base), form))
        case t.Builtin("abs", (arg,)):
            return compounds.absolute(of(arg))
        case t.Builtin("exp", (arg,)):
            return compounds.exponential(of(arg))
        case t.Builtin("log", (arg,)):
            note("exp and log")
            return _logarithm(arg, values)
        case t.Builtin("max" | "min" as name, args) if args:
            return fold_of(name, [of(arg) for arg in args])
        case t.If(condition, then, otherwise) if then.sort.finite == term.sort.finite:
            taken, other = (indicator(condition, side, values) for side in (True, False))
            return add(
                multiply(taken, of(then)) if taken else (),
                multiply(other, of(otherwise)) if other else (),
            )
        case t.Apply(table, args):
            return _at(args, values, lambda given: entry(table, given, values))
        case t.At(sort, time) if sort.finite:
            return _at([time], values, lambda given: atom(path_head(sort), *given, slot(sort)))
        case t.Reduce(fold, var, body):
            return fold_over(fold, named(var), of(body))
        case t.Series(_, _, first, last, _):
            limits = [first] if last is None else [first, last]
            return _at(limits, values, lambda given: _series(term, given, values))
        case t.ArgMax(var, body, preference) if var.over.finite and _is_still(term):
            own = {named(var): local(var.over)}
            score, ties = substitute(of(body), own), substitute(of(preference), own)
            return compounds.maximiser(score, ties, local(var.over), slot(var.over))
        case t.Limit(var, body) if var.over is INTEGER and _is_still(term):
            return limit(of(body), named(var))
        case t.Expect():
            return _expect(term, values)
        case t.Derivative(step, body) if _is_still(term):
            note("derivative")
            return dual_parts(of(traversal.substitute(body, {step: _INCREMENT})))[1]
    raise Refused(f"no rule covers a {type(term).__name__}")


@lru_cache(maxsize=5_000)
def _fingerprint(part: Any) -> str:
    if isinstance(part, tuple):
        return digest(repr([_fingerprint(each) for each in part]))
    if isinstance(part, Node):
        return type(part).__name__ + _fingerprint(
            tuple(getattr(part, f.name) for f in fields(part))
        )
    return f"{part.numerator:x}/{part.denominator:x}" if isinstance(part, Fraction) else str(part)


def _opaque(term: Term) -> Form:
    variables = traversal.free_vars(term)
    blanks = {each: Var(f"{RESERVED}{place}", each.over) for place, each in enumerate(variables)}
    inside = {symbol_head(each) for each in traversal.free_symbols(term)}
    inside |= {path_head(STATE)} if traversal.on_trajectory(term) else set()
    finite = term.sort.finite
    head = make_head(
        "term",
        _fingerprint(traversal.substitute(term, blanks)),
        data=term,
        inside=frozenset(inside),
        sums=int(finite),
        certain=finite,
        nonnegative=finite,
    )
    return atom(head, *(as_arg(named(each)) for each in variables), *[slot(term.sort)] * finite)


def _at(args: Sequence[Term], values: Values, build: Callable[[tuple[Arg, ...]], Form]) -> Form:
    """build(indices), at the values of the terms `args`."""

    def extend(done: tuple[Arg, ...]) -> Form:
        if len(done) == len(args):
            return build(done)
        term = args[len(done)]
        if (plain := plain_index(term)) is not None:
            return extend((*done, as_arg(plain)))
        form = translate(term, values)
        if not term.sort.finite:
            return by_cases((form,), lambda piece: extend((*done, _whole(piece))))
        value = temporary(term.sort, *done)
        mass = substitute(form, {slot(term.sort): value})
        return summed(multiply(mass, extend((*done, value))), value)

    return extend(())


def _whole(form: Form) -> Linear:
    whole = as_linear(form)
    if whole is None:
        raise Refused("an integer argument is not linear")
    return whole


def entry(table: Table, args: tuple[Arg, ...], values: Values) -> Form:
    if not isinstance(table, Symbol):
        assert isinstance(table, t.Function | t.Recursive | t.FixedPoint)
        mapping = dict(zip(map(named, table.params), args, strict=True))
        if isinstance(table, t.Function):
            return substitute(translate(table.body, values), mapping)
        return substitute(self_defined(table, values), mapping)
    if table is _INCREMENT:
        return EPSILON
    if is_scalar(table):
        return constant(dict(values).get(table) or ratios.scalar(table))
    return atom(symbol_head(table), *args, *[slot(table.result)] * table.result.finite)


@remembered
def self_defined(table: t.Recursive | t.FixedPoint, values: Values) -> Form:
    me = traversal.fresh(Symbol(RESERVED + "itself", table.unknown.takes), table)
    body = traversal.substitute(table.body, {table.unknown: me})
    users = [node for node in traversal.walk(body) if me in traversal.free(node)]
    restarts = traversal.on_trajectory(table) and any(isinstance(n, t.Expect) for n in users)
    if table.unknown.result is not REAL or restarts:
        raise Refused(f"no rule covers the definition of {table.name}")
    recursive = isinstance(table, t.Recursive)
    descent = _descent(table.params, me, users) if recursive else None
    about = Definition(table, symbol_head(me), recursive, descent)
    # Fixed points with one normal form are one table only if their bodies are defined everywhere.
    continuous = (t.Add, t.Multiply, t.Reduce, t.If, t.Apply, t.Function, Symbol)
    total = all(isinstance(n, (*continuous, t.Compare)) for n in users)
    tag = "" if recursive or total else _fingerprint(table)
    form = table_form(translate(body, values), tuple(map(named, table.params)), about, tag)
    if not _is_still(table):
        # The placeholder hides from each rule that it, too, moves with the increment.
        solved = about.placeholder not in heads_in(form)
        if not solved or not all(isinstance(n, (*continuous, t.Expect)) for n in users):
            raise Refused(f"{table.name} is not known to be smooth")
    return form


def _descent(params: tuple[Var, ...], me: Symbol, users: list[Node]) -> tuple[int, int] | None:
    calls = [node.args for node in users if isinstance(node, t.Apply) and node.table is me]
    rebound = [each for node in users for each in traversal.bound_by(node)]
    if any(isinstance(node, t.Process) for node in users):
        return None
    for direction in (-1, 1):
        for place, param in enumerate(params):
            if param.over is INTEGER and param not in rebound:
                moves = (as_linear(translate(args[place] - param, ())) for args in calls)
                if all(m is not None and not m.terms and m.constant * direction > 0 for m in moves):
                    return place, direction
    return None


def _series(term: t.Series, limits: tuple[Arg, ...], values: Values) -> Form:
    first, *last = map(integer, limits)
    k = temporary(INTEGER, *limits)

    def at_k(part: Term) -> Form:
        return substitute(translate(part, values), {named(term.var): linear(k)})

    def product_of(part: Term) -> Form:
        match part:
            case t.Multiply(factors):
                return multiply(*map(product_of, factors))
            case t.Power(base, t.Number(value)) if value == -1:
                return compounds.inverse(product_of(base))
        return fold_between("product", at_k(part), k, first, last[0])

    if term.fold != "sum" and not last:
        raise Refused("only a sum can be infinite")
    if term.fold == "product":
        return product_of(term.body)
    if term.fold != "sum":
        return fold_between(term.fold, at_k(term.body), k, first, last[0])
    guards = [linear(k).minus(first), *(end.minus(linear(k)) for end in last)]
    summand = multiply(holds(*guards), at_k(term.body))
    if last:
        return summed(summand, k)
    if not _is_still(term) and not _converges_uniformly(term, values):
        raise Refused("a series may not be differentiated term by term")
    return endless_sum(summand, k)


def _logarithm(term: Term, values: Values) -> Form:
    """If a product of nonnegative factors has a logarithm, so has each factor."""

    def log(part: Term) -> Term:
        return t.Builtin("log", (part,))

    def is_signed(part: Term) -> bool:
        return nonnegative(dual_parts(translate(part, values))[0])

    match term:
        case t.Multiply(factors) if all(map(is_signed, factors)):
            return add(*(translate(log(each), values) for each in factors))
        case t.Series("product", var, first, last, body) if last is not None and is_signed(body):
            return translate(t.Series("sum", var, first, last, log(body)), values)
        case t.Power(base, t.Number(value)) if value and is_signed(base):
            return scale(translate(log(base), values), number(value))
        case t.Apply(t.Function(name, params, body), args):
            return translate(t.Apply(t.Function(name, params, log(body)), args), values)
    return compounds.logarithm(translate(term, values))


def _converges_uniformly(term: t.Series, values: Values) -> bool:
    """Geometric weights, on factors that grow at most like a polynomial."""
    factors = term.body.factors if isinstance(term.body, t.Multiply) else (term.body,)
    moving = [each for each in factors if not _is_still(each)]
    if not all(grows_polynomially(each, frozenset([term.var])) for each in moving):
        return False
    weights = translate(t.multiply(*(each for each in factors if each not in moving)), values)
    k = named(term.var)
    return convergent_sum(multiply(holds(linear(k)), weights), k) is not None


def _expect(term: t.Expect, values: Values) -> Form:
    given = [term.time, term.state, *([] if term.action is None else [term.action])]
    names = (expectation.START, expectation.SOURCE, expectation.FIRST_ACTION)
    if any(each.sort is not name.sort for each, name in zip(given, names, strict=False)):
        raise Refused("a mean starts from something other than a time, a state and an action")
    law = _law(term.process, values)
    body = translate(term.body, values)
    hidden = any(map(on_path, heads_in(body)))
    match term.body:
        case t.Series("sum", var, first, None, summand) if hidden and not traversal.on_trajectory(
            first
        ):
            # By definition, the mean of an infinite sum is the sum of the means.
            k = traversal.fresh(var, term, summand)
            each = replace(term, body=traversal.substitute(summand, {var: k}))
            return translate(t.Series("sum", k, first, None, each), values)
    start = as_linear(translate(term.time, values)) if hidden else None
    if _may_skip_a_read(term.body):
        body = expectation.with_past(body)
    mean = expectation.mean(body, law, term.action is not None, start)
    return _at(given, values, lambda args: substitute(mean, dict(zip(names, args, strict=False))))


def _may_skip_a_read(body: Term) -> bool:
    """Whether a nonlinear function holds a branch or a range that reads the trajectory.

    Its form is a sum over the value read, even where nothing is read. Any other form has a read
    before the start only in terms that vanish wherever the mean is defined.
    """

    def is_nonlinear(node: Node) -> bool:
        if isinstance(node, t.Reduce | t.Series):
            return node.fold != "sum"
        return isinstance(node, t.Builtin | t.Power | t.Compare | t.ArgMax)

    def is_optional(node: Node) -> bool:
        if isinstance(node, t.If):
            return any(map(traversal.on_trajectory, (node.then, node.otherwise)))
        return isinstance(node, t.Series) and traversal.on_trajectory(node)

    return any(
        is_optional(inner)
        for node in traversal.walk(body)
        if traversal.on_trajectory(node) and is_nonlinear(node)
        for inner in traversal.walk(node)
        if inner is not node
    )


@remembered
def _law(process: t.Process, values: Values) -> expectation.Law:
    inputs = (expectation.HERE, expectation.CHOICE, expectation.NEXT)

    def tabulate(table: Table, *indices: Index) -> Form:
        indices = (expectation.TIME,) * (table.sorts[:1] == (INTEGER,)) + indices
        if table.sorts != tuple(each.sort for each in indices):
            raise Refused(f"{table.name} has the wrong arguments for a process")
        return entry(table, tuple(map(as_arg, indices)), values)

    signals = {}
    for table in process.signals:
        *taken, sort = [each for each in table.sorts if each.finite] or [STATE]
        if sort in signals or sort in (STATE, ACTION):
            raise Refused(f"the process draws the sort '{sort.name}' twice")
        signals[sort] = tabulate(table, *inputs[: len(taken)], expectation.drawn(sort))
    tables = tabulate(process.policy, *inputs[:2]), tabulate(process.transition, *inputs)
    return expectation.Law(*tables, tuple(signals.items()))


def difference(comparison: t.Compare, values: Values) -> Form:
    """A form that is 0, ≥ 0 or > 0 exactly when the comparison holds."""
    left, right = translate(comparison.left, values), translate(comparison.right, values)
    if comparison.left.sort.finite:
        if comparison.sign != "=":
            raise Refused("members of a finite sort have no order")
        return subtract(summed(multiply(left, right), slot(comparison.left.sort)), UNIT)
    return subtract(right, left) if comparison.sign[0] == "<" else subtract(left, right)


@remembered
def indicator(condition: t.Condition, wanted: bool, values: Values) -> Form:
    """1 where the condition's truth is `wanted`, and else 0."""
    if not _is_still(condition):
        raise Refused("a condition has no derivative")
    match condition:
        case t.Not(part):
            return indicator(part, not wanted, values)
        case t.And(parts) | t.Or(parts):
            unanimous, so_far, broken = isinstance(condition, t.And), UNIT, []
            for part in parts:
                broken.append(multiply(so_far, indicator(part, not unanimous, values)))
                so_far = multiply(so_far, indicator(part, unanimous, values))
            return so_far if wanted == unanimous else add(*broken)
        case t.ForAll(var, body):
            broken_somewhere = fold_over("max", named(var), indicator(body, False, values))
            return subtract(UNIT, broken_somewhere) if wanted else broken_somewhere
        case t.Compare(sign, left, _):
            gap = difference(condition, values)
            if left.sort.finite:
                return add(gap, UNIT) if wanted else scale(gap, MINUS)
            return by_cases((gap,), lambda piece: _compared(piece, sign, wanted))
    raise Refused("no rule covers the truth value of a proportionality")


def _compared(gap: Form, sign: str, wanted: bool) -> Form:
    whole = as_linear(gap)
    if whole is not None:
        if sign == "=":
            both = whole, whole.scaled(-1)
            return holds(*both) if wanted else add(*(holds(each.negation()) for each in both))
        guard = whole if "=" in sign else whole.shifted(-1)
        return holds(guard if wanted else guard.negation())
    if sign == "=":
        form, means = compounds.is_nonzero(gap), False
    else:
        means = "=" in sign
        form = compounds.is_at_least_zero(gap if means else scale(gap, MINUS))
    return form if wanted == means else subtract(UNIT, form)
