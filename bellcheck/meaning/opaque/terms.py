"""One side of a step, built from uninterpreted symbols."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

from bellcheck import notation
from bellcheck.language import build
from bellcheck.language.terms import ONE, And, Compare, Condition, Term, as_term
from bellcheck.latex.syntax import (
    Bracket,
    Cases,
    Dots,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Raised,
    Ratio,
    Relation,
    Root,
    Sum,
)
from bellcheck.latex.trees import (
    factors_of,
    is_operator,
    is_plain_bracket,
    is_word,
    joined,
    mentions,
    names_in,
    operators_in,
    scripts_of,
    slots_of,
    spelled,
    unbraced,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.meaning import ellipses, implied, tensors
from bellcheck.meaning.conditions import SIGNS
from bellcheck.meaning.folds import FOLDS, is_differential
from bellcheck.meaning.opaque import binders, events, functions, random_variables, usage, vectors
from bellcheck.meaning.opaque.derivatives import derivative
from bellcheck.meaning.opaque.step import Place
from bellcheck.meaning.opaque.symbols import integer, is_constant, kind_of, sameness, symbol
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reach import of_product, regrouped
from bellcheck.meaning.tensors import Identity, Tensor, Value, entrywise, number
from bellcheck.notation import Concept, letters, mainly, written_as
from bellcheck.notation.limits import is_endless

# A value, and the factors that are left after it.
Taken: TypeAlias = tuple[Value, Sequence[Node]]
_LONGEST_NUMERAL = 40
_MINUS_ONE = Sum((Numeral("1"),), ("-",))


def read(at: Place, node: Node) -> Value:
    match node:
        case Numeral(text) if len(text) < _LONGEST_NUMERAL:
            return as_term(Fraction(text))
        case Sum() if "±" not in node.signs:
            return _sum(at, node)
        case Ratio(above, below):
            divisor = _dividing(at, below).number(below)
            return entrywise(read(at, above), lambda entry: entry / divisor)
        case Root(body, None):
            return build.sqrt(replace(at, positive=True).number(body))
        case Raised(base, exponent):
            return at.number(base) ** _exponent(at, exponent)
        case Cases(((then, Relation() as when), (otherwise, rest))):
            holds = _test(at, when)
            if holds is not None and (rest is None or is_word(rest) or _is_opposite(when, rest)):
                return build.choose(holds, at.number(then), at.number(otherwise))
        case Name() | Product() | Bracket() | Operator():
            return _product(at, _with_differentials(unbraced(factors_of(node))))
    return _atom(at, node)


def _is_opposite(one: Relation, other: Node) -> bool:
    """Whether two conditions leave nothing out, but perhaps a tie."""
    if not isinstance(other, Relation) or one.members != other.members:
        return False
    signs = {*one.signs, *other.signs}
    return signs == {"=", "≠"} or bool(signs & set("<≤") and signs & set(">≥"))


def _dividing(at: Place, divisor: Node) -> Place:
    """A temperature, as in exp(Q / τ), is positive."""
    if not letters.TEMPERATURES.has(divisor) or divisor.sub:
        return at
    grows = at.step.letters & letters.EULER or any(operators_in(n, "exp") for n in at.step.nodes)
    return replace(at, positive=True) if grows else at


def _atom(at: Place, node: Node) -> Value:
    if any(isinstance(each, Dots) for each in walk(node)) and not _is_called(factors_of(node)):
        raise Unreadable("the pattern around these dots is not understood")
    return symbol(at, node)


def _sum(at: Place, node: Sum) -> Value:
    whole = regrouped(node, lambda name: spelled(name) not in at.bound and not _is_free(at, name))
    ellipses.check_sign(whole)
    inner = replace(at, positive=at.positive and "-" not in whole.signs)
    gaps = [place for place, term in enumerate(whole.terms) if isinstance(term, Dots)]
    parts = [
        tensors.times(as_term(-1 if sign == "-" else 1), read(inner, term))
        for sign, term in zip(whole.signs, whole.terms, strict=True)
        if not isinstance(term, Dots)
    ]
    if not gaps:
        return reduce(tensors.plus, vectors.alike(at, parts))
    before, after = ([*map(number, each)] for each in (parts[: gaps[0]], parts[gaps[0] :]))
    if len(gaps) > 1 or not before or not (after or (at.step.endless and before[1:])):
        raise Unreadable("the pattern around these dots is not understood")
    total = ellipses.expand("sum", before, after, at.step.nonempty)
    return total if after else binders.with_rates(at.step, total)


def _is_free(at: Place, name: Name) -> bool:
    return mentions(at.step.nodes[0], name) and mentions(at.step.nodes[1], name)


def _with_differentials(factors: Sequence[Node]) -> list[Node]:
    """∫ … dx as a sum over x."""
    kept = list(factors)
    opened = [at for at, factor in enumerate(kept) if is_operator(factor, "int")]
    while opened and len(kept) > 2 and is_differential(kept[-2], kept[-1]):
        over, at = kept[-1], opened.pop(0)
        integral = kept[at]
        assert isinstance(integral, Operator)
        whole = all(is_endless(low, "-") for low in integral.sub)
        whole = whole and all(map(is_endless, integral.sup))
        tested = any(isinstance(i, Relation) and i.signs != ("∈",) for i in integral.sub)
        if (integral.sup and not whole) or tested or not isinstance(over, Name):
            raise Unreadable("an integral with limits is no finite sum")
        kept = [*kept[:at], replace(integral, sub=(over,), sup=()), *kept[at + 1 : -2]]
    for at in opened:
        integral = kept[at]
        assert isinstance(integral, Operator)
        whole = all(
            written_as(each, Concept.STATE_SET, Concept.ACTION_SET) and each.text.isupper()
            for each in integral.sub
        )
        kept[at] = implied.with_variable(
            replace(integral, sub=()) if whole else integral, kept[at + 1 :]
        )
    return kept


def _product(at: Place, factors: Sequence[Node]) -> Value:
    total: Value = ONE
    while factors:
        sign = factors[0].sign if isinstance(factors[0], Mark) else ""
        if sign not in ("", "·", "×", "/") or (sign and len(factors) == 1):
            raise Unreadable(f"the sign {sign} is not read")
        factors = factors[1:] if sign else factors
        if len(factors) > 1 and _may_act(at, factors):
            # Matrices do not commute, and operators are not linear: what follows one is its own.
            value, factors = _atom(at, joined(factors)), ()
        else:
            value, factors = _factor(_dividing(at, factors[0]) if sign == "/" else at, factors)
        if sign != "/":
            total = vectors.product(at, total, value, dotted=sign == "·")
        elif factors and not isinstance(factors[0], Mark | Operator):
            raise Unreadable("how far the slash reaches is not clear")
        else:
            total = tensors.times(total, 1 / number(value))
    return total


def _may_act(at: Place, factors: Sequence[Node]) -> bool:
    """Whether the first factor may be an operator or a matrix, and is not read as one."""
    first, step = factors[0], at.step
    if first == letters.CIRCLE or letters.DIAGONAL.has(first):
        return False
    if step.numeric and not step.linear and usage.may_be_a_number(first, step.nodes):
        return False
    if step.linear and (step.weighted or vectors.multiplies_matrices(step.usage, step.nodes)):
        acts = isinstance(first, Name) and (first.font == "cal" or letters.TRANSPOSE.has(first))
        return (
            (acts or (is_word(first) and not mainly(first, Concept.IDENTITY)))
            and not _is_called(factors)
            and first not in step.usage.counts
        )
    call = factors[1] if _is_called(factors) else first
    if id(call) in step.usage.transposes:
        return True
    if isinstance(first, Bracket):
        return _holds_a_matrix(at, first)
    if mainly(first, Concept.OPERATOR) and mainly(factors[1], *notation.TABLES):
        return first not in step.usage.counts  # The T of T V is no horizon.
    random = bool(at.chances) and isinstance(first, Name) and not (first.font or first.sup)
    if not _may_be_a_matrix(at, first) or _is_called(factors) or random:
        return False
    assert isinstance(first, Name)
    usual = written_as(first, Concept.OPERATOR, Concept.TRANSITION, Concept.POLICY_SET)
    several = any(_may_be_a_matrix(at, each) for each in factors[1:])
    return usual or several or bool(first.font or first.sup) or is_word(first)


def _holds_a_matrix(at: Place, bracket: Bracket) -> bool:
    """The size of a set, or a norm, is a number whatever is in it."""
    bars = (n for n in walk(bracket) if isinstance(n, Bracket) and n.kind in "|‖")
    measured = set(map(id, names_in(*bars)))
    uses = uses_in(*bracket.items)
    inside = (
        n for n, call in uses if id(n) not in measured and not (call and _is_called((n, call)))
    )
    return any(_may_be_a_matrix(at, n) and (n.font or n.sup) and not n.sub for n in inside)


def _may_be_a_matrix(at: Place, node: Node) -> bool:
    if not isinstance(node, Name) or node in at.step.usage.counts:
        return False
    if mainly(node, *notation.INTEGERS) and not node.font and not node.sup:
        return False
    sampled = bool(node.sub) and not node.sup and not node.font
    return (node.text.isupper() and not sampled) or node.text[0] == "\\"


def _is_called(factors: Sequence[Node]) -> bool:
    """A bracket of indices after a name. Any other bracket may as well be a factor."""
    if len(factors) < 2 or not isinstance(factors[0], Name) or not isinstance(factors[1], Bracket):
        return False
    slots = slots_of(factors[1])
    if factors[1].kind not in "([" or factors[1].silent or len(slots) != 1:
        return factors[1].kind in "([" and not factors[1].silent
    inside = factors_of(slots[0])
    capitals = [f for f in inside if isinstance(f, Name) and f.text.isupper()]
    capitals = [] if any(isinstance(each, Mark) for each in inside) else capitals
    multiplies = len(capitals) > 1 or (
        factors[1].sup == (_MINUS_ONE,) and factors[0].text.isupper()
    )
    return not (multiplies or isinstance(slots[0], Sum | Ratio))


def _factor(at: Place, factors: Sequence[Node]) -> Taken:
    first, rest = factors[0], factors[1:]
    following = rest[0] if rest and isinstance(rest[0], Bracket) and rest[0].kind in "([{" else None
    if at.step.events and following is not None and not scripts_of(first):
        if is_operator(first, "Pr") or mainly(first, Concept.TRANSITION):
            return events.probability(at, following), rest[1:]
    if at.step.variables is not None and following is not None:
        if is_operator(first, "Pr", "E", "Var") or mainly(first, Concept.TRANSITION):
            measure = random_variables.measure_of(first, following, at.step.distinct)
            if measure is not None:
                value = binders.under_joint_law(at, first, measure, following)
                return _raised(at, value, following), rest[1:]
    match first:
        case Operator("Pr") if following is not None:
            return _called(at, letters.as_probability(first), following), rest[1:]
        case Operator():
            return _operator(at, first, rest)
        case Numeral("1") if following is not None and Relation in map(type, following.items):
            return _standard(at, Name("1"), following, rest) or (_atom(at, joined(factors)), ())
        case Name():
            return _standard(at, first, following, rest) or _name(at, factors, following)
        case Bracket():
            return _bracket(at, first), rest
    return read(at, first), rest


def _standard(at: Place, name: Name, call: Bracket | None, rest: Sequence[Node]) -> Taken | None:
    """The exponential, the logistic function, an indicator and Kronecker's δ."""
    if name.primes:  # σ' is another function than σ.
        return None
    signed = replace(at, positive=False) if at.positive else at
    if name == letters.CIRCLE:
        return symbol(replace(at, positive=True, chances=()), name), rest
    if letters.DIAGONAL.has(name) and call is not None and at.step.linear:
        return vectors.diagonal(at, replace(at, positive=True).read(call)), rest[1:]
    if letters.EULER.has(name) and len(name.sup) == 1 and not name.sub:
        if id(name) not in at.step.usage.transposes:
            return build.exp(signed.number(name.sup[0])), rest
    if call is not None and is_plain_bracket(call) and not (name.sub + name.sup or name.accent):
        said = at.step.glossary.introduced_as(name)
        usual = said is None and mainly(name, Concept.SIGMOID) and name not in at.step.usage.numbers
        indexed = written_as(call.items[0], Concept.STATE, Concept.ACTION)
        if (usual or said is Concept.SIGMOID) and not indexed:
            at.step.provisos |= {f"the logistic function ${spelled(name)}$": None} if usual else {}
            return 1 / (1 + build.exp(-signed.number(call))), rest[1:]
    tests = name.sub or (call.items if call is not None else ())
    if letters.KRONECKER.has(name) and len(pair := usage.pair_of(name)) == 2:
        tests = (Relation(tuple(pair), ("=",)),)
    elif not mainly(name, Concept.INDICATOR):
        return None
    holds = _test(at, unwrapped(tests[0])) if len(tests) == 1 and not name.sup else None
    return None if holds is None else (build.indicator(holds), rest[0 if name.sub else 1 :])


def _test(at: Place, node: Node) -> Condition | None:
    """That two indices are the same, or that some numbers are in order."""
    if not isinstance(node, Relation) or not set(node.signs) <= functions.ORDERS or node.when:
        return sameness(at, node)
    numbers = [replace(at, positive=False).number(member) for member in node.members]
    return And(tuple(map(Compare, map(SIGNS.__getitem__, node.signs), numbers, numbers[1:])))


def _name(at: Place, factors: Sequence[Node], following: Bracket | None) -> Taken:
    name, rest = factors[0], factors[1:]
    assert isinstance(name, Name)
    transposed = id(name) in at.step.usage.transposes
    matrix = vectors.is_matrix(at, name) and not _is_called(factors)
    if at.step.numeric and not matrix and usage.may_be_a_number(name, at.step.nodes):
        if len(name.sup) == 1 and usage.is_a_power(name.sup[0]):
            return _raised(at, _as_a_number(at, replace(name, sup=())), name), rest
        if following is not None and not name.sup:
            return _as_a_number(at, name), rest
    if (
        following is not None
        and not following.silent
        and not (at.step.linear and (transposed or matrix))
    ):
        vector = kind_of(name) in at.step.vectors or name.font == "bold"
        squared = name.sup == (Numeral("2"),) and not _is_called(factors)
        weighs = squared or is_constant(at, name) or _is_coefficient(at, name)
        weighs = weighs or (
            (bool(name.sub) or vector) and not _is_called(factors) and not is_word(name)
        )
        calls = _is_called(factors) and not letters.CONSTANTS.has(name)
        if not weighs or len(slots_of(following)) > 1 or (calls and names_in(*following.items)):
            return _called(at, name, following), rest[1:]
    if vectors.is_identity(at, name):
        return Identity(), rest
    if matrix and vectors.is_weight(at, name):
        entries = symbol(replace(at, positive=True), replace(name, text=name.text.lower()))
        at.step.provisos[f"a diagonal ${spelled(name)}$"] = None
        return vectors.diagonal(at, entries), rest
    if at.step.linear and transposed:
        plain = replace(name, sup=name.sup[:-1])
        if following is not None and _is_called(factors) and not matrix and len(rest) > 1:
            return _raised(at, symbol(at, Product((plain, following))), name), rest[1:]
        return _raised(at, symbol(at, plain, matrix=matrix), name), rest
    if len(name.sup) == 1 and not transposed and _is_exponent(at, name, matrix):
        if name.sup == (Numeral("2"),) and not letters.POSITIVE_CONSTANTS.has(name):
            at = replace(at, positive=False)  # The x of √(x²) has either sign.
        return _raised(at, symbol(at, replace(name, sup=()), matrix=matrix), name), rest
    return symbol(at, name, matrix=matrix), rest


def _as_a_number(at: Place, name: Name) -> Value:
    at.step.provisos[f"a number ${spelled(name)}$"] = None
    return symbol(at, name)


def _is_coefficient(at: Place, name: Name) -> bool:
    """A plain letter that the step also has as a number, so that a bracket after it is a factor."""
    if name.sub or name.font or name.accent or not name.text.islower() or is_word(name):
        return False
    return name in at.step.usage.numbers


def _is_exponent(at: Place, name: Name, matrix: bool) -> bool:
    top, base = name.sup[0], replace(name, sup=())
    if letters.STAR.has(top) or isinstance(top, Bracket):
        return is_constant(at, base) and not letters.STAR.has(top)
    counted = integer(at, top) is not None and (matrix or _is_coefficient(at, base))
    return is_constant(at, base) or top == Numeral("2") or counted


def _raised(at: Place, value: Value, scripted: Name | Bracket) -> Value:
    if id(scripted) in at.step.usage.transposes:
        return tensors.transposed(vectors.as_vector(at, value))
    if len(scripted.sup) > 1:
        raise Unreadable("this superscript is not understood")
    return vectors.raised(at, value, _exponent(at, scripted.sup[0])) if scripted.sup else value


def _bracket(at: Place, bracket: Bracket) -> Value:
    step, items = at.step, bracket.items
    if step.linear and bracket.kind == "⟨" and len(items) == 2 and not bracket.sub:
        return vectors.inner(at, *(read(at, item) for item in items))
    if step.linear and bracket.kind == "‖" and len(slots_of(bracket)) == 1:
        square = vectors.squared_norm(at, bracket) if bracket.sup == (Numeral("2"),) else None
        return _raised(at, vectors.norm(at, bracket), bracket) if square is None else square
    groups = bracket.kind in "([{|" and len(slots_of(bracket)) == 1
    if groups and len(scripts := scripts_of(bracket)) == 1 and letters.POSITIVE.has(scripts[0]):
        return build.maximum(replace(at, positive=False).number(items[0]), 0)
    if not groups or bracket.sub or bracket.primes or bracket.closer or not _has_power(at, bracket):
        return _atom(at, bracket)
    entry = step.linear and isinstance(items[0], Name) and items[0].text.islower() and items[0].sub
    if bracket.kind == "|" and isinstance(items[0], Name) and not entry:
        return _raised(at, symbol(at, replace(bracket, sup=())), bracket)
    inner = replace(at, positive=at.positive and bracket.kind != "|" and not bracket.sup)
    value = read(inner, items[0])
    return _raised(at, entrywise(value, abs) if bracket.kind == "|" else value, bracket)


def _has_power(at: Place, bracket: Bracket) -> bool:
    """Whether its superscript, if it has one, is read."""
    if not bracket.sup or at.step.linear:
        return True
    matrices = _holds_a_matrix(at, bracket)
    marks = any(letters.STAR.has(top) or letters.SIGNED_PARTS.has(top) for top in bracket.sup)
    return not (matrices or marks or id(bracket) in at.step.usage.transposes)


def _called(at: Place, name: Name, call: Bracket) -> Value:
    plain = replace(call, kind="(", closer="")
    transposed = at.step.linear and id(call) in at.step.usage.transposes
    squared = len(call.sup) == 1 and isinstance(call.sup[0], Numeral) and _is_called((name, call))
    if transposed or squared:
        return _raised(at, _called(at, name, replace(plain, sup=())), call)
    if (
        name.sup == (Numeral("2"),)
        and _is_called((name, call))
        and not mainly(name, *notation.TABLES, Concept.TRANSITION)
    ):
        return number(_called(at, replace(name, sup=()), call)) ** 2
    return symbol(at, Product((name, plain)))


def _exponent(at: Place, node: Node) -> Term:
    whole = integer(at, unwrapped(node))
    return replace(at, positive=False).number(node) if whole is None else whole


def _operator(at: Place, operator: Operator, rest: Sequence[Node]) -> Taken:
    kind = operator.kind
    if not rest:
        raise Unreadable("this operator has nothing to act on")
    first = rest[0]
    if kind == "log" and [type(each) for each in operator.sub] == [Numeral]:
        value, left = _operator(at, replace(operator, sub=()), rest)
        return number(value) / build.log(at.number(operator.sub[0])), left
    if kind in ("log", "exp") and not operator.sub and not operator.sup:
        value, left = _factor(replace(at, positive=kind == "log"), rest)
        return (build.log if kind == "log" else build.exp)(number(value)), left
    if kind == "grad" and len(operator.sub) < 2 and operator.sup == (Numeral("2"),):
        once = replace(operator, sup=())
        return _operator(at, once, [Bracket("(", (joined([once, *rest]),))])
    if kind == "grad" and len(operator.sub) < 2 and not operator.sup:
        value, left = _factor(at, rest)
        while left and (isinstance(value, Tensor) or vectors.is_scalar(at.step, value)):
            if any(name in operator.sub for name in names_in(rest[0])) and isinstance(value, Term):
                break
            more, left = _factor(at, left)  # ∇ ½ f and ∇ wᵀx are gradients of the product.
            value = vectors.product(at, value, more, dotted=False)
        return derivative(at, operator, value), left
    if kind == "Var" and isinstance(first, Bracket) and len(first.items) == 1 and not first.sup:
        square = Bracket("(", first.items, sup=(Numeral("2"),))
        second, mean = (
            number(binders.mean_of(at, replace(operator, kind="E"), replace(first, items=(x,))))
            for x in (square, *first.items)
        )
        return second - mean**2, rest[1:]
    if kind == "E":
        if isinstance(first, Bracket) and first.kind == "[" and len(first.sup) == 1:
            return _raised(at, binders.mean_of(at, operator, replace(first, sup=())), first), rest[
                1:
            ]
        if isinstance(first, Bracket) and first.kind in "[({" and not first.sup:
            return binders.mean_of(at, operator, first), rest[1:]
        return binders.mean_of(at, operator, joined(rest)), ()
    if (
        kind in ("max", "min")
        and not operator.sub
        and isinstance(first, Bracket)
        and first.items[1:]
    ):
        pick = build.maximum if kind == "max" else build.minimum
        return pick(*map(replace(at, positive=False).number, first.items)), rest[1:]
    if kind in ("max", "min") and not operator.sub and isinstance(first, Cases):
        if all(when is None for _, when in first.rows):
            listed = Bracket("(", tuple(body for body, _ in first.rows))
            return _operator(at, operator, (listed, *rest[1:]))
    if kind in FOLDS and operator.sub:
        end = of_product(operator, rest) if kind == "prod" else len(rest)
        return binders.fold(at, operator, joined(rest[:end])), rest[end:]
    if kind == "lim" and at.step.endless:
        return binders.limit(at, operator, joined(rest)), ()
    return _atom(at, joined((operator, *rest))), ()
