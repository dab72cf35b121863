"""The two sides of a step, built from uninterpreted symbols."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import zip_longest

from bellcheck import notation
from bellcheck.glossary import Glossary
from bellcheck.glossary.heads import is_parameter
from bellcheck.language import build
from bellcheck.language.claims import Claim
from bellcheck.language.terms import (
    ONE,
    PARAMETER,
    ClaimError,
    Compare,
    Term,
    Var,
    add,
    as_term,
)
from bellcheck.language.traversal import free_symbols
from bellcheck.latex.syntax import (
    Bracket,
    Dots,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Raised,
    Ratio,
    Root,
    Sum,
    Unparsed,
)
from bellcheck.latex.trees import (
    bare,
    factors_of,
    is_operator,
    is_plain_bracket,
    is_word,
    joined,
    mentions,
    names_in,
    rewritten,
    slots_of,
    spelled,
    uses_in,
    walk,
)
from bellcheck.meaning import implied
from bellcheck.meaning.conditions import SIGNS
from bellcheck.meaning.folds import FOLDS, is_differential
from bellcheck.meaning.opaque import random_variables
from bellcheck.meaning.opaque.binders import fold, mean_of, under_joint_law
from bellcheck.meaning.opaque.standard import written_out
from bellcheck.meaning.opaque.symbols import (
    Place,
    Step,
    integer,
    is_constant,
    symbol,
)
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reach import regrouped
from bellcheck.notation import Concept, letters, mainly, written_as

_LONGEST_NUMERAL = 40


def opaque_claims(glossary: Glossary, left: Node, sign: str, right: Node) -> Iterator[Claim]:
    """The step with each probability a symbol of its own; then with all from one joint law."""
    if sign not in SIGNS or any(isinstance(n, Unparsed | Dots) for n in walk(left, right)):
        return
    for sides in dict.fromkeys([(left, right), written_out((left, right))]):
        yield from _claims(glossary, _with_arguments(*sides), sign)


def _claims(glossary: Glossary, nodes: tuple[Node, ...], sign: str) -> Iterator[Claim]:
    steps = [Step(glossary, nodes, _term)]
    joint = random_variables.variables(*nodes)
    if joint is not None and random_variables.conditioned(*nodes):
        steps.append(Step(glossary, nodes, _term, variables=joint[0], distinct=joint[1]))
    yield from filter(None, (_claim(step, sign) for step in steps))


def _with_arguments(*nodes: Node) -> tuple[Node, ...]:
    """A bare π_θ beside π_θ(a | s), and beside no other call, is short for it."""
    calls: dict[Name, set[Bracket | None]] = {}
    for name, call in uses_in(*nodes):
        calls.setdefault(name, set()).add(call)
    short = {
        name: call
        for name, seen in calls.items()
        if len(seen) == 2
        and None in seen
        and (mainly(name, Concept.POLICY) or letters.LAWS.has(name))
        for call in seen
        if call is not None
    }

    def change(node: Node) -> Node | None:
        if isinstance(node, Name | Operator):
            return (
                Product((node, short[node])) if node in short and isinstance(node, Name) else node
            )
        if not isinstance(node, Product):
            return None
        made: list[Node] = []
        for factor, after in zip_longest(node.factors, node.factors[1:]):
            called = isinstance(factor, Name) and isinstance(after, Bracket)
            made += (
                [factor]
                if called
                else factors_of(rewritten(factor, change))
                if isinstance(factor, Name)
                else [rewritten(factor, change)]
            )
        return joined(made)

    return tuple(rewritten(node, change) for node in nodes) if short else nodes


def _claim(step: Step, sign: str) -> Claim | None:
    try:
        for _ in range(2):  # The first pass finds which symbols are positive.
            step.depth = 0
            sides = [_term(Place(step), node) for node in step.nodes]
    except (Unreadable, ClaimError, RecursionError):
        return None
    return Claim(Compare(SIGNS[sign], *sides))


def _term(at: Place, node: Node) -> Term:
    match node:
        case Numeral(text) if len(text) < _LONGEST_NUMERAL:
            return as_term(Fraction(text))
        case Sum() if "±" not in node.signs:
            whole = regrouped(
                node, lambda name: spelled(name) not in at.bound and not _is_free(at, name)
            )
            inner = replace(at, positive=at.positive and "-" not in whole.signs)
            pairs = zip(whole.signs, whole.terms, strict=True)
            return add(*(_term(inner, term) * (-1 if sign == "-" else 1) for sign, term in pairs))
        case Ratio(above, below):
            return _term(at, above) / _term(at, below)
        case Root(body, None):
            return build.sqrt(_term(replace(at, positive=True), body))
        case Raised(base, exponent):
            return _term(at, base) ** _exponent(at, exponent)
        case Name() | Product() | Bracket() | Operator():
            return _product(at, _with_differentials(factors_of(node)))
    return symbol(at, node)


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
        if integral.sup or not isinstance(over, Name):
            raise Unreadable("an integral with limits is no finite sum")
        kept = [*kept[:at], replace(integral, sub=(over,)), *kept[at + 1 : -2]]
    for at in [*opened, *(at for at, f in enumerate(kept) if is_operator(f, "sum") and not f.sub)]:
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


def _product(at: Place, factors: Sequence[Node]) -> Term:
    total, matrices = ONE, 0
    while factors:
        sign = factors[0].sign if isinstance(factors[0], Mark) else ""
        if sign not in ("", "·", "×", "/") or (sign and len(factors) == 1):
            raise Unreadable(f"the sign {sign} is not read")
        factors = factors[1:] if sign else factors
        random = (
            bool(at.chances)
            and isinstance(factors[0], Name)
            and not (factors[0].font or factors[0].sup)
        )
        if _may_be_a_matrix(factors[0]) and not _is_called(factors) and not random:
            # Matrices do not commute, and operators are not linear: what follows one is its own.
            matrices += 1
            if len(factors) > 1 and (matrices > 1 or _acts_on(factors[0], factors[1])):
                return total * symbol(at, joined(factors))
        value, factors = _factor(at, factors)
        if sign == "/" and factors and not isinstance(factors[0], Mark):
            raise Unreadable("how far the slash reaches is not clear")
        total = total / value if sign == "/" else total * value
    return total


def _may_be_a_matrix(node: Node) -> bool:
    if isinstance(node, Bracket):
        return any(map(letters.TRANSPOSE.has, node.sup)) or any(
            _may_be_a_matrix(n) and not n.sub for n in names_in(*node.items) if n.font or n.sup
        )
    if not isinstance(node, Name) or (
        mainly(node, *notation.INTEGERS) and not node.font and not node.sup
    ):
        return False
    sampled = bool(node.sub) and not node.sup and not node.font
    return (
        any(map(letters.TRANSPOSE.has, node.sup))
        or (node.text.isupper() and not sampled)
        or node.text[0] == "\\"
    )


def _acts_on(first: Node, second: Node) -> bool:
    return not isinstance(second, Operator | Mark) or _may_be_a_matrix(first)


def _is_called(factors: Sequence[Node]) -> bool:
    """A bracket of indices after a name. Any other bracket may as well be a factor."""
    if len(factors) < 2 or not isinstance(factors[0], Name) or not isinstance(factors[1], Bracket):
        return False
    slots = slots_of(factors[1])
    return factors[1].kind in "([" and (len(slots) > 1 or not isinstance(slots[0], Sum | Ratio))


def _factor(at: Place, factors: Sequence[Node]) -> tuple[Term, Sequence[Node]]:
    first, rest = factors[0], factors[1:]
    following = rest[0] if rest and isinstance(rest[0], Bracket) and rest[0].kind in "([{" else None
    if at.step.variables is not None and following is not None:
        if is_operator(first, "Pr", "E", "Var") or mainly(first, Concept.TRANSITION):
            if (
                measure := random_variables.measure_of(first, following, at.step.distinct)
            ) is not None:
                value = under_joint_law(at, first, measure, following)
                return (value ** _exponent(at, following.sup[0]) if following.sup else value), rest[
                    1:
                ]
    match first:
        case Operator("Pr") if following is not None:
            return _called(at, letters.as_probability(first), following), rest[1:]
        case Operator():
            return _operator(at, first, rest)
        case Name(sub=(), sup=(power,)) if letters.EULER.has(first):
            return build.exp(_term(replace(at, positive=False), power)), rest
        case Name(sub=(), sup=()) if mainly(first, Concept.SIGMOID) and following is not None:
            if (
                is_plain_bracket(following)
                and at.step.glossary.means(first, Concept.SIGMOID)
                and not _is_index(following.items[0])
            ):
                if at.step.glossary.introduced_as(first) is Concept.SIGMOID:
                    return 1 / (
                        1 + build.exp(-_term(replace(at, positive=False), following))
                    ), rest[1:]
            return _called(at, first, following), rest[1:]
        case Name() if following is not None and not following.silent:
            weighs = is_constant(at, first) or (
                bool(first.sub) and not _is_called(factors) and not is_word(first)
            )
            if (
                not weighs
                or len(slots_of(following)) > 1
                or (_is_called(factors) and not letters.CONSTANTS.has(first))
            ):
                return _called(at, first, following), rest[1:]
        case Bracket("(" | "[" | "{" | "|", (item,), (), (), (), (), sup, 0, ""):
            if not any(map(letters.TRANSPOSE.has, sup)) and not (sup and _may_be_a_matrix(first)):
                if first.kind == "|" and isinstance(item, Name):
                    return symbol(at, first), rest
                value = _term(
                    replace(at, positive=at.positive and first.kind != "|" and not sup), item
                )
                value = abs(value) if first.kind == "|" else value
                return (value ** _exponent(at, sup[0]) if len(sup) == 1 else value), rest
            return symbol(at, first), rest
    if isinstance(first, Name):
        if len(first.sup) == 1 and (is_constant(at, first) or first.sup[0] == Numeral("2")):
            if not letters.STAR.has(first.sup[0]):
                return symbol(at, replace(first, sup=())) ** _exponent(at, first.sup[0]), rest
        return symbol(at, first), rest
    return (symbol(at, first) if isinstance(first, Bracket) else _term(at, first)), rest


def _is_index(node: Node) -> bool:
    return isinstance(node, Name) and written_as(node, Concept.STATE, Concept.ACTION)


def _called(at: Place, name: Name, call: Bracket) -> Term:
    if len(call.sup) == 1 and isinstance(call.sup[0], Numeral) and _is_called((name, call)):
        return _called(at, name, replace(call, sup=())) ** _exponent(at, call.sup[0])
    return symbol(at, Product((name, replace(call, kind="(", closer=""))))


def _exponent(at: Place, node: Node) -> Term:
    whole = integer(at, node)
    return _term(replace(at, positive=False), node) if whole is None else whole


def _operator(at: Place, operator: Operator, rest: Sequence[Node]) -> tuple[Term, Sequence[Node]]:
    kind = operator.kind
    if not rest:
        raise Unreadable("this operator has nothing to act on")
    if kind in ("log", "exp") and not operator.sub and not operator.sup:
        value, left = _factor(replace(at, positive=kind == "log"), rest)
        return (build.log if kind == "log" else build.exp)(value), left
    if kind == "grad" and len(operator.sub) < 2 and not operator.sup:
        value, left = _factor(at, rest)
        while left and not any(each.name not in at.step.constants for each in free_symbols(value)):
            # ∇ ½ f is the gradient of the product.
            more, left = _factor(at, left)
            value *= more
        return _gradient(at, operator, value), left
    if (
        kind == "Var"
        and isinstance(rest[0], Bracket)
        and len(rest[0].items) == 1
        and not rest[0].sup
    ):
        square = Bracket("(", rest[0].items, sup=(Numeral("2"),))
        means = (
            mean_of(at, replace(operator, kind="E"), replace(rest[0], items=(x,)))
            for x in (square, *rest[0].items)
        )
        return next(means) - next(means) ** 2, rest[1:]
    if kind == "E":
        if isinstance(rest[0], Bracket) and rest[0].kind == "[" and len(rest[0].sup) == 1:
            mean = mean_of(at, operator, replace(rest[0], sup=()))
            return mean ** _exponent(at, rest[0].sup[0]), rest[1:]
        closed = isinstance(rest[0], Bracket) and rest[0].kind in "[({" and not rest[0].sup
        return (
            (mean_of(at, operator, rest[0]), rest[1:])
            if closed
            else (mean_of(at, operator, joined(rest)), ())
        )
    if (
        kind in ("max", "min")
        and not operator.sub
        and isinstance(rest[0], Bracket)
        and len(rest[0].items) > 1
    ):
        pick = build.maximum if kind == "max" else build.minimum
        return pick(*(_term(replace(at, positive=False), item) for item in rest[0].items)), rest[1:]
    if kind in FOLDS and operator.sub:
        return fold(at, operator, joined(rest)), ()
    return symbol(at, joined((operator, *rest))), ()


def _gradient(at: Place, operator: Operator, value: Term) -> Term:
    moving = at.step.moving
    if not all(is_parameter(each) for each in operator.sub):
        raise Unreadable("only a gradient in parameters is read")
    wanted = {spelled(replace(n, font="")) for n in operator.sub if isinstance(n, Name)}
    wanted |= {
        spelled(n)
        for n in names_in(*at.step.nodes)
        if bare(n) in operator.sub and all(mainly(s, Concept.TIME) for s in n.sub) and not n.sup
    }
    symbols = [s for s in free_symbols(value) if s in moving]
    if len(symbols) < len([s for s in free_symbols(value) if not s.name.startswith(r"\partial")]):
        raise Unreadable("how this depends on the parameters is not known")
    if len({spelled(n) for o in walk(*at.step.nodes) if is_operator(o, "grad") for n in o.sub}) > 1:
        raise Unreadable("gradients in several vectors of parameters are not read")
    if any(s.name.startswith(r"\partial") for s in free_symbols(value)):
        raise Unreadable("a second derivative is not read")
    varying = [
        s for s in symbols if (own := moving[s]) is None or (own & wanted if wanted else own)
    ]
    return build.gradient(value, *varying, coordinate=Var("i", PARAMETER))
