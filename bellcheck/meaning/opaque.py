"""A step with its symbols left uninterpreted. If it holds so, it holds whatever they mean.

Each symbol is an arbitrary function of the indices in it, each sum runs over an arbitrary finite
set, and each expectation is a mean over an arbitrary finite space. A failure shows nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import zip_longest

from bellcheck import notation
from bellcheck.glossary import Glossary
from bellcheck.glossary.heads import is_parameter
from bellcheck.language import build
from bellcheck.language.claims import Claim
from bellcheck.language.terms import (
    INTEGER,
    ONE,
    PARAMETER,
    Apply,
    ClaimError,
    Compare,
    Distribution,
    Interval,
    Sort,
    Symbol,
    Term,
    Var,
    add,
    as_term,
    multiply,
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
    Relation,
    Root,
    Sum,
    Unparsed,
)
from bellcheck.latex.trees import (
    bare,
    bound_names,
    factors_of,
    is_operator,
    is_plain_bracket,
    is_word,
    joined,
    mentions,
    names_in,
    rewritten,
    scripts_of,
    slots_of,
    spelled,
    uses_in,
    walk,
)
from bellcheck.meaning import implied, random_variables
from bellcheck.meaning.conditions import SIGNS
from bellcheck.meaning.folds import FOLDS, is_differential
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reach import regrouped
from bellcheck.meaning.times import tidy
from bellcheck.notation import Concept, letters, mainly, written_as

_CHANCE = Sort("chance")
_HOLE = Name("□")
_ENDLESS = Var("L", INTEGER)  # What holds up to every L holds for a convergent endless sum.
_LONGEST_NUMERAL = 40
_MOST_ARGUMENTS = 6


@dataclass
class _Step:
    glossary: Glossary
    nodes: Sequence[Node]
    positive: set[str] = field(default_factory=set)  # Symbols that stand under a log or a root.
    constants: set[str] = field(default_factory=set)
    names: dict[tuple[Node, tuple[Sort, ...]], str] = field(default_factory=dict)
    moving: dict[Symbol, frozenset[str] | None] = field(default_factory=dict)  # None: with all.
    depth: int = 0
    # The random variables, where all probabilities are those of one joint law.
    variables: tuple[Name, ...] | None = None
    distinct: frozenset[Name] = frozenset()


@dataclass(frozen=True)
class _Place:
    step: _Step
    bound: Mapping[str, Var] = field(default_factory=dict)
    chances: tuple[Var, ...] = ()  # What a random symbol depends on here.
    positive: bool = False
    fixed: frozenset[str] = frozenset()  # Letters that the mean around leaves as they are.

    def var(self, spelling: str, sort: Sort) -> Var:
        self.step.depth += 1
        return Var(f"{{{spelling}}}_{{{self.step.depth}}}", sort)


def opaque_claims(glossary: Glossary, left: Node, sign: str, right: Node) -> Iterator[Claim]:
    """The step with each probability a symbol of its own; then with all from one joint law."""
    if sign not in SIGNS or any(isinstance(n, Unparsed | Dots) for n in walk(left, right)):
        return
    nodes = _with_arguments(left, right)
    steps = [_Step(glossary, nodes)]
    joint = random_variables.variables(*nodes)
    if joint is not None and random_variables.conditioned(*nodes):
        steps.append(_Step(glossary, nodes, variables=joint[0], distinct=joint[1]))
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


def _claim(step: _Step, sign: str) -> Claim | None:
    try:
        for _ in range(2):  # The first pass finds which symbols are positive.
            step.depth = 0
            sides = [_term(_Place(step), node) for node in step.nodes]
    except (Unreadable, ClaimError, RecursionError):
        return None
    return Claim(Compare(SIGNS[sign], *sides))


def _term(at: _Place, node: Node) -> Term:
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
    return _symbol(at, node)


def _is_free(at: _Place, name: Name) -> bool:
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


def _product(at: _Place, factors: Sequence[Node]) -> Term:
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
                return total * _symbol(at, joined(factors))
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
    if (
        not isinstance(node, Name)
        or mainly(node, *notation.INTEGERS)
        and not node.font
        and not node.sup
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


def _is_constant(at: _Place, name: Node) -> bool:
    if not isinstance(name, Name):
        return False
    counts = mainly(name, *notation.INTEGERS) and not (name.font or name.sub)
    discount = name.text == at.step.glossary.discount
    return counts or discount or (letters.CONSTANTS.has(name) and not mainly(name, Concept.SIGMOID))


def _factor(at: _Place, factors: Sequence[Node]) -> tuple[Term, Sequence[Node]]:
    first, rest = factors[0], factors[1:]
    following = rest[0] if rest and isinstance(rest[0], Bracket) and rest[0].kind in "([{" else None
    if at.step.variables is not None and following is not None:
        if is_operator(first, "Pr", "E", "Var") or mainly(first, Concept.TRANSITION):
            if (
                measure := random_variables.measure_of(first, following, at.step.distinct)
            ) is not None:
                value = _under_joint_law(at, first, measure, following)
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
            weighs = _is_constant(at, first) or (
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
                    return _symbol(at, first), rest
                value = _term(
                    replace(at, positive=at.positive and first.kind != "|" and not sup), item
                )
                value = abs(value) if first.kind == "|" else value
                return (value ** _exponent(at, sup[0]) if len(sup) == 1 else value), rest
            return _symbol(at, first), rest
    if isinstance(first, Name):
        if len(first.sup) == 1 and (_is_constant(at, first) or first.sup[0] == Numeral("2")):
            if not letters.STAR.has(first.sup[0]):
                return _symbol(at, replace(first, sup=())) ** _exponent(at, first.sup[0]), rest
        return _symbol(at, first), rest
    return (_symbol(at, first) if isinstance(first, Bracket) else _term(at, first)), rest


def _is_index(node: Node) -> bool:
    return isinstance(node, Name) and written_as(node, Concept.STATE, Concept.ACTION)


def _called(at: _Place, name: Name, call: Bracket) -> Term:
    if len(call.sup) == 1 and isinstance(call.sup[0], Numeral) and _is_called((name, call)):
        return _called(at, name, replace(call, sup=())) ** _exponent(at, call.sup[0])
    return _symbol(at, Product((name, replace(call, kind="(", closer=""))))


def _exponent(at: _Place, node: Node) -> Term:
    whole = _integer(at, node)
    return _term(replace(at, positive=False), node) if whole is None else whole


def _integer(at: _Place, node: Node) -> Term | None:
    match node:
        case Numeral(text) if text.isdigit() and len(text) < 3:
            return as_term(int(text))
        case Name(font="", accent="", sub=(), sup=()):
            var = at.bound.get(spelled(node))
            if var is None and mainly(node, *notation.INTEGERS):
                return Var(spelled(node), INTEGER)
            return var if var is not None and var.over is INTEGER else None
        case Bracket(items=(item,), silent=True):
            return _integer(at, item)
        case Sum(terms, signs) if "±" not in signs:
            parts = [_integer(at, term) for term in terms]
            if None not in parts:
                pairs = zip(signs, parts, strict=True)
                return tidy(
                    add(*(part * (-1 if sign == "-" else 1) for sign, part in pairs if part))
                )
    return None


def _symbol(at: _Place, node: Node) -> Term:
    """An arbitrary function of the indices in the node, named by all the rest of it."""
    if (whole := _integer(at, node)) is not None:
        return whole
    arguments: list[Term] = []

    def hole(part: Node) -> Node | None:
        if isinstance(part, Name) and spelled(part) in at.bound:
            arguments.append(at.bound[spelled(part)])
        elif isinstance(part, Name) and random_variables.variable_of(replace(part, primes=0)) in (
            at.step.variables or ()
        ):
            if part is node and part.text.isupper() and not at.chances:
                return None
            arguments.append(Var(spelled(part), _sort(at, part)))
        elif part is not node and not isinstance(part, Numeral) and (count := _integer(at, part)):
            if not letters.TRANSPOSE.has(part):
                arguments.append(count)
            else:
                return None
        elif isinstance(part, Name) and part.font == "bold":
            return rewritten(replace(part, font=""), hole)
        else:
            return None
        return _HOLE

    rebinds = any(isinstance(n, Operator) and bound_names(n) for n in walk(node))
    skeleton = rewritten(node, hole)
    if rebinds and any(
        spelled(b) in at.bound
        for n in walk(node)
        if isinstance(n, Operator)
        for b in bound_names(n)
    ):
        raise Unreadable("an index is bound twice")
    constant = isinstance(node, Name) and _is_constant(at, node) and not node.sub
    if not constant and _is_random(at, node):
        arguments += at.chances
    if len(arguments) > _MOST_ARGUMENTS:
        raise Unreadable("a symbol has too many indices")
    step, sorts = at.step, tuple(each.sort for each in arguments)
    label = step.names.setdefault((skeleton, sorts), _label(step, skeleton))
    if constant:
        step.constants.add(label)
    if at.positive:
        step.positive.add(label)
    domain, arguments = _domain(at, node, label, arguments)
    table = Symbol(label, tuple(each.sort for each in arguments), domain)
    step.moving[table] = _parameters(step, node, constant)
    return table(*arguments)


def _label(step: _Step, skeleton: Node) -> str:
    label = spelled(skeleton).replace(_HOLE.text, r"\cdot")
    return f"{{{label}}}" + "'" * sum(
        each.startswith(f"{{{label}}}") for each in step.names.values()
    )


def _is_random(at: _Place, node: Node) -> bool:
    """All is, but for a function of bound indices and of plain letters that the mean leaves fixed."""
    match factors_of(node):
        case (Name() as name, Bracket() as call):
            inside = [n for n in (*slots_of(call), *name.sub) if not is_parameter(n)]
            plain = all(
                isinstance(n, Name) and (spelled(n) in at.bound or _is_fixed(at, n)) for n in inside
            )
            return not plain or not inside
    return not (isinstance(node, Name) and (spelled(node) in at.bound or _is_fixed(at, node)))


def _is_fixed(at: _Place, name: Name) -> bool:
    return spelled(name) in at.fixed


def _domain(
    at: _Place, node: Node, label: str, arguments: list[Term]
) -> tuple[Interval | Distribution, list[Term]]:
    glossary, positive = at.step.glossary, label in at.step.positive
    match factors_of(node):
        case (Name() as name, Bracket(items=(Name() as asked,)) as call):
            is_law = (
                letters.LAWS.has(name) or glossary.means(name, Concept.POLICY) and bool(call.given)
            )
            drawn = at.bound.get(spelled(asked))
            if is_law and drawn is not None and drawn.over.finite and arguments.count(drawn) == 1:
                if "|" not in drawn.over.name:
                    ordered = [each for each in arguments if each is not drawn] + [drawn]
                    return Distribution(positive=positive), ordered
        case (Name() as name,) if name.text == glossary.discount and not name.sub:
            return build.OPEN_UNIT if positive else build.BELOW_ONE, arguments
        case (Bracket("‖" | "|"),):
            return build.POSITIVE if positive else build.NONNEGATIVE, arguments
    return build.POSITIVE if positive else glossary.range_of(spelled(node)) or build.ANY, arguments


def _parameters(step: _Step, node: Node, constant: bool) -> frozenset[str] | None:
    """What a symbol may vary with; None is anything. A function of indices varies only with what it
    names, unless a policy may be behind it."""
    named = frozenset(x for n in names_in(node) if is_parameter(n) for x in _vectors(n))
    head, *calls = factors_of(node)
    if constant or (
        mainly(head, Concept.REWARD) and not any(mainly(n, Concept.POLICY) for n in names_in(node))
    ):
        return named
    if _moves_a_policy(step):
        behind = any(mainly(n, Concept.POLICY) for n in names_in(node))
        return named if named and not behind else None
    return named if named or calls or mainly(head, Concept.RETURN) else None


def _vectors(parameter: Name) -> set[str]:
    """θᵀ, θ² and the entry θ_a all move with θ."""
    name = replace(parameter, font="")
    sup = tuple(s for s in name.sup if not (letters.TRANSPOSE.has(s) or isinstance(s, Numeral)))
    indexed = all(not is_word(n) and not mainly(n, Concept.TIME) for n in names_in(*name.sub))
    entry = indexed and not any(isinstance(script, Sum) for script in name.sub)
    whole = replace(name, sup=sup)
    return {spelled(name), spelled(whole), spelled(replace(whole, sub=()) if entry else whole)}


def _moves_a_policy(step: _Step) -> bool:
    parameters = {n.text for n in names_in(*step.nodes) if is_parameter(n)}
    acts = any(mainly(n, Concept.POLICY, Concept.TRANSITION) for n in names_in(*step.nodes))
    own = letters.POLICY_PARAMETER | step.glossary.survey.policy_parameters
    return not parameters or (acts and bool(parameters & own))


def _operator(at: _Place, operator: Operator, rest: Sequence[Node]) -> tuple[Term, Sequence[Node]]:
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
            _mean(at, replace(operator, kind="E"), replace(rest[0], items=(x,)))
            for x in (square, *rest[0].items)
        )
        return next(means) - next(means) ** 2, rest[1:]
    if kind == "E":
        if isinstance(rest[0], Bracket) and rest[0].kind == "[" and len(rest[0].sup) == 1:
            mean = _mean(at, operator, replace(rest[0], sup=()))
            return mean ** _exponent(at, rest[0].sup[0]), rest[1:]
        closed = isinstance(rest[0], Bracket) and rest[0].kind in "[({" and not rest[0].sup
        return (
            (_mean(at, operator, rest[0]), rest[1:])
            if closed
            else (_mean(at, operator, joined(rest)), ())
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
        return _fold(at, operator, joined(rest)), ()
    return _symbol(at, joined((operator, *rest))), ()


def _gradient(at: _Place, operator: Operator, value: Term) -> Term:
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


def _sort(at: _Place, name: Name, within: str = "") -> Sort:
    known = at.step.glossary.sorts.get(name.text.lower())
    label = known.name if known is not None and known.finite else f"value of {name.text.lower()}"
    return Sort(f"{label}|{within}" if within else label)


def _binding(at: _Place, names: Sequence[Name], within: str = "") -> tuple[_Place, list[Var]]:
    made = {spelled(name): at.var(name.text, _sort(at, name, within)) for name in names}
    whole = [made[spelled(name)] for name in names if mainly(name, Concept.TRAJECTORY)]
    return replace(at, bound={**at.bound, **made}, chances=(*at.chances, *whole)), [*made.values()]


def _fold(at: _Place, operator: Operator, operand: Node) -> Term:
    how, names, first = FOLDS[operator.kind], bound_names(operator), operator.sub[0]
    if not names or len(names) < len(operator.sub):
        raise Unreadable("what this operator ranges over is not understood")
    if any(
        not any(mentions(operand, n) for n in [name])
        for name in names
        if not mainly(name, Concept.TRAJECTORY)
    ):
        if names_in(operand):
            raise Unreadable("the operand may depend on the index without saying so")
    if (
        isinstance(first, Relation)
        and first.signs == ("=",)
        and len(names) == len(operator.sup) == 1
    ):
        endless = any(map(letters.INFINITY.has, names_in(*operator.sup)))
        low, high = (
            _integer(at, first.members[1]),
            _ENDLESS if endless else _integer(at, operator.sup[0]),
        )
        if low is None or high is None:
            raise Unreadable("the limits of this sum are not understood")
        var = at.var(names[0].text, INTEGER)
        body = _term(replace(at, bound={**at.bound, spelled(names[0]): var}), operand)
        return build.series(var, low, high, body, how)
    ranges = [item for item in operator.sub if isinstance(item, Relation) and not _is_whole(item)]
    limits = (*(m for item in ranges for m in item.members[1:]), *operator.sup)
    if any(spelled(name) in at.bound for name in names_in(*limits)):
        raise Unreadable("the range of this sum depends on another index")
    within = " ".join(
        ("".join(s for item in ranges for s in item.signs), *map(spelled, limits))
    ).strip()
    inner, over = _binding(at, names, within)
    return build.fold(how, over, _term(inner, operand))


def _is_whole(item: Relation) -> bool:
    within = factors_of(item.members[-1])[0]
    plain = isinstance(within, Name) and not (within.sub or within.primes or within.accent)
    sets = (Concept.STATE_SET, Concept.ACTION_SET, Concept.REWARD_SET)
    return item.signs == ("∈",) and plain and written_as(within, *sets)


def _mean(at: _Place, operator: Operator, operand: Node) -> Term:
    given: tuple[Node, ...] = ()
    if isinstance(operand, Bracket) and operand.kind in "[({" and not operand.sup:
        if len(operand.items) != 1:
            raise Unreadable("the expectation of a list is not read")
        given = (*operand.given, *operand.params)
        operand = operand.items[0]
    operator = implied.with_draws(at.step.glossary, operator, operand)
    draws = [item for item in operator.sub if isinstance(item, Relation) and item.signs == ("∼",)]
    laws = [_density(draw) for draw in draws]
    if draws and len(draws) == len(operator.sub) and None not in laws and not given:
        names = bound_names(operator)
        if all(mentions(operand, name) or mainly(name, Concept.TRAJECTORY) for name in names):
            if not any(name.sub for name in names):
                return _drawn(at, names, [law for law in laws if law is not None], operand)
    chance, at = at.var("ω", _CHANCE), replace(at, fixed=_constants(operator, operand))
    # Which indices the mean binds is not known, so none that it names keeps its outer value.
    named = {spelled(name) for name in bound_names(operator) if draws}
    inner = replace(at, bound={k: v for k, v in at.bound.items() if k not in named})
    law = Product(
        (letters.PROBABILITY, Bracket("(", (Name("ω"),), (*operator.sub, *operator.sup, *given)))
    )
    weight = _symbol(
        replace(inner, bound={**inner.bound, spelled(Name("ω")): chance}, positive=False), law
    )
    if not isinstance(weight, Apply) or not isinstance(weight.table, Symbol):
        raise Unreadable("this law is not understood")
    at.step.moving[weight.table] = _moves_with(at.step, operator, given)
    return build.sum_over(
        chance, weight * _term(replace(inner, chances=(*at.chances, chance)), operand)
    )


def _constants(operator: Node, operand: Node) -> frozenset[str]:
    """Where the random variables are X and Y, the factors a and b are not random."""
    factors = [f for term in getattr(operand, "terms", (operand,)) for f in factors_of(term)]
    plain = [f for f in factors if isinstance(f, Name) and not (f.sub or f.sup or f.primes)]
    if (
        len(plain) < len(factors)
        or scripts_of(operator)
        or not any(n.text.isupper() for n in plain)
    ):
        return frozenset()
    return frozenset(
        spelled(n) for n in plain if n.text.islower() and not mainly(n, Concept.REWARD)
    )


def _moves_with(step: _Step, operator: Operator, given: Sequence[Node]) -> frozenset[str] | None:
    """A mean over data that names no policy and no parameter is held fixed under a gradient."""
    inside = names_in(*operator.sub, *operator.sup, *given)
    data = any(name.font == "cal" or letters.DATA.has(name) for name in inside)
    moves = any(is_parameter(n) or written_as(n, Concept.POLICY, Concept.LAW) for n in inside)
    if not _moves_a_policy(step) and not any(map(is_parameter, inside)):
        return frozenset()
    return frozenset() if data and not moves else None


def _density(draw: Relation) -> Node | None:
    """The law of x ∼ p, x ∼ p(x | y) or x ∼ p(· | y), as p(x) or p(x | y)."""
    name, law = draw.members
    match factors_of(law):
        case (Name() as head,) if (
            isinstance(name, Name) and not written_as(name, Concept.ACTION) and not name.primes
        ):
            if letters.LAWS.has(head) or mainly(head, Concept.POLICY):
                return Product((head, Bracket("(", (name,))))
        case (Name() as head, Bracket(items=(item,)) as call) if isinstance(name, Name):
            if item == name or letters.is_placeholder(item):
                return Product((head, replace(call, items=(name,))))
    return None


def _drawn(at: _Place, names: Sequence[Name], laws: Sequence[Node], operand: Node) -> Term:
    inner, over = _binding(at, names)
    weights = [_term(replace(inner, positive=False), law) for law in laws]
    others = (
        n
        for n in names_in(operand)
        if not n.sub and n.text.islower() and spelled(n) not in inner.bound
    )
    fixed = frozenset(spelled(n) for n in others if not n.primes)
    timed = any(
        n.sub and written_as(n, Concept.STATE, Concept.ACTION, *notation.SAMPLED)
        for n in names_in(operand)
    )
    if timed and not any(mainly(name, Concept.TRAJECTORY) for name in names):
        raise Unreadable("the mean may be over more than it names")
    body = _term(replace(inner, fixed=fixed), operand)
    return build.sum_over(over, multiply(*weights, body))


def _under_joint_law(at: _Place, head: Node, measure: str, call: Bracket) -> Term:
    """P(· | given), E[· | given] or Var(· | given)."""
    step = at.step
    assert step.variables is not None
    sorts = [_sort(at, name) for name in step.variables]
    free = [at.var(name.text, sort) for name, sort in zip(step.variables, sorts, strict=True)]
    chance = at.var("ω", _CHANCE)
    law = Symbol(f"p_{{{measure}}}", (*sorts, _CHANCE), Distribution(len(sorts) + 1, positive=True))
    step.moving[law] = None

    def pinned(nodes: Sequence[Node]) -> list[Term]:
        point: dict[Name, Term] = dict(zip(step.variables or (), free, strict=True))
        for event in random_variables.events(nodes, step.distinct) or ():
            sort, spelling = _sort(at, event.variable), spelled(event.value)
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
        if (v := random_variables.variable_of(n)) in values and n.text.isupper()
    }
    inner = replace(
        at,
        bound={**at.bound, **named},
        chances=(*given, chance),
        positive=False,
        fixed=_constants(head, call.items[0]),
    )  # type: ignore[arg-type]
    body, mass = _term(inner, call.items[0]), total(given, ONE) if call.given else ONE
    mean = total(given, body) / mass
    return total(given, body**2) / mass - mean**2 if is_operator(head, "Var") else mean
