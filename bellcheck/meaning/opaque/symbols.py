"""A subterm that is not understood, as an arbitrary function of the indices in it."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

from bellcheck import notation
from bellcheck.glossary.heads import PARAMETERS, is_parameter
from bellcheck.language import build
from bellcheck.language.terms import (
    INTEGER,
    PARAMETER,
    Condition,
    Distribution,
    Interval,
    Not,
    Sort,
    Symbol,
    Term,
    Var,
    add,
    as_term,
    multiply,
)
from bellcheck.latex.syntax import Bracket, Name, Node, Numeral, Operator, Product, Relation, Sum
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    is_word,
    names_in,
    operators_in,
    per_node,
    rewritten,
    scripts_of,
    slots_of,
    spelled,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.meaning.opaque import random_variables, usage
from bellcheck.meaning.opaque.step import Place, Step
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import Restart
from bellcheck.meaning.tensors import Tensor, Value
from bellcheck.meaning.times import tidy
from bellcheck.notation import Concept, Property, letters, mainly, written_as

_HOLE = Name("□")
_AXIS = "dimension "
_MOST_ARGUMENTS = 6
_COUNTERS = notation.main_letters(*notation.INTEGERS)
_FIRST_TERMS = "0123"  # As a subscript, these are terms of the sequence; others are labels.


def is_constant(at: Place, name: Node) -> bool:
    if isinstance(name, Name) and replace(name, sup=()) in at.step.usage.random:
        return False
    known = usage.is_constant(at.step.glossary, name) and not mainly(name, Concept.SIGMOID)
    return known or name in at.step.usage.counts


def integer(at: Place, node: Node) -> Term | None:
    known = at.step.usage
    if isinstance(node, Name) and not (node.text in _COUNTERS or node in known.counts):
        found = at.bound.get(spelled(node))
        return found if found is not None and found.sort is INTEGER else None
    match node:
        case Numeral(text) if text.isdigit() and len(text) < 3:
            return as_term(int(text))
        case Name() if spelled(node) in at.bound:
            return at.bound[spelled(node)] if at.bound[spelled(node)].sort is INTEGER else None
        case Name() if known.set_of(node) is not None:
            return None
        case Name() if node in known.variables | known.random:
            return None
        case Name(font="", accent="", sub=(), sup=()) if mainly(node, *notation.INTEGERS):
            return Var(spelled(node), INTEGER)
        case Name() | Product() | Bracket("|") if node in known.counts:
            varies = any(spelled(name) in at.bound for name in names_in(node))
            return None if varies else Var(spelled(node), INTEGER)
        case Bracket("(", (item,), (), (), (), (), ()):
            return integer(at, item) if node.silent else None
        case Product((Numeral() as scale, Name() as count)):
            first, second = integer(at, scale), integer(at, count)
            return None if first is None or second is None else multiply(first, second)
        case Sum(terms, signs) if "±" not in signs:
            parts = [integer(at, term) for term in terms]
            if None not in parts:
                pairs = zip(signs, parts, strict=True)
                return tidy(
                    add(*(part * (-1 if sign == "-" else 1) for sign, part in pairs if part))
                )
    return None


def index(at: Place, node: Node) -> Term | None:
    """The member of a set, or the integer, that the node stands for."""
    if isinstance(node, Name) and spelled(node) in at.bound:
        return at.bound[spelled(node)]
    sort = at.step.usage.set_of(node)
    if sort is None:
        return integer(at, node)
    assert isinstance(node, Name)
    skeleton, arguments, _ = _with_holes(at, node)
    arguments += at.chances * _is_random(at, node)
    if not arguments:
        return Var(spelled(node), sort)
    sorts = tuple(each.sort for each in arguments)
    return Symbol(_label(at.step, skeleton, (*sorts, sort)), sorts, result=sort)(*arguments)


def sameness(at: Place, node: Node) -> Condition | None:
    """That two indices are the same, or differ."""
    if not isinstance(node, Relation) or node.signs not in (("=",), ("≠",)) or node.when:
        return None
    left, right = (index(at, member) for member in node.members)
    if left is None or right is None or left.sort is not right.sort:
        return None
    return build.equal(left, right) if node.signs == ("=",) else Not(build.equal(left, right))


def _with_holes(at: Place, node: Node) -> tuple[Node, list[Term], dict[Node, Term]]:
    """The node without its indices, those in their order, and each by how it is written."""
    if isinstance(node, Name) and not (node.sub or node.sup or node.font or at.step.variables):
        if spelled(node) not in at.bound:
            return node, [], {}
    arguments: list[Term] = []
    found: dict[Node, Term] = {}
    head = factors_of(node)[0]

    def hole(part: Node) -> Node | None:
        term: Term | None = None
        joint = (
            at.step.variables
            and isinstance(part, Name)
            and random_variables.variable_of(replace(part, primes=0)) in at.step.variables
        )
        if isinstance(part, Name) and spelled(part) in at.bound:
            term = at.bound[spelled(part)]
        elif joint and isinstance(part, Name):
            if part is node and part.text.isupper() and not at.chances:
                return None
            term = Var(spelled(part), sort_of(at, part))
        elif part is not head and part is not node and not isinstance(part, Numeral):
            term = None if letters.TRANSPOSE.has(part) and _is_top(node, part) else index(at, part)
        if term is not None:
            arguments.append(term)
            found[part] = term
            return _HOLE
        match part:
            case Name(font="bold"):
                plain = replace(part, font="")
                return _inside(plain) if part is head else rewritten(plain, hole)
            case Name(sub=(Numeral(text),)) if text in _FIRST_TERMS:
                return _inside(part) if part is head or not is_parameter(part) else None
        return None

    def _inside(name: Name) -> Name:
        match name.sub:
            case (Numeral(text),) if text in _FIRST_TERMS:
                arguments.append(as_term(int(text)))
                sub: tuple[Node, ...] = (_HOLE,)
            case _:
                sub = tuple(rewritten(script, hole) for script in name.sub)
        return replace(name, sub=sub, sup=tuple(rewritten(script, hole) for script in name.sup))

    return rewritten(node, hole), arguments, found


def _is_top(node: Node, part: Node) -> bool:
    return any(part is top for each in walk(node) for top in getattr(each, "sup", ()))


def kind_of(node: Node) -> Hashable:
    """What symbols share that must have one shape: x_t and x_{t+1} do, v and v(s) do not."""
    match factors_of(node):
        case (Name() as name,) | (Name() as name, Bracket()):
            return name.text, name.accent, node is name
    return spelled(node)


def symbol(at: Place, node: Node, *, matrix: bool = False) -> Value:
    """An arbitrary function of the indices in the node, named by all the rest of it."""
    if (whole := integer(at, node)) is not None:
        return whole
    binders = (b for n in walk(node) if isinstance(n, Operator) for b in bound_names(n))
    if any(spelled(name) in at.bound for name in binders):
        raise Unreadable("an index is bound twice")
    step, (head, *calls) = at.step, factors_of(node)
    if step.linear and isinstance(head, Name) and (entry := _entry(at, head, calls)) is not None:
        return entry
    count = 2 if matrix else kind_of(node) in step.vectors
    axes = [at.var("i", dimension(step, kind_of(node), axis)) for axis in range(count)]
    value = _table(at, node, axes)
    return Tensor(tuple(axes[:1]), tuple(axes[1:]), value) if axes else value


def dimension(step: Step, kind: Hashable, axis: int) -> Sort:
    """Each axis has a size of its own, until a product or a sum ties it to another."""
    return step.dimensions.setdefault((kind, axis), Sort(f"{_AXIS}{len(step.dimensions) + 1}"))


def tie(step: Step, ours: Sequence[Term], theirs: Sequence[Term]) -> None:
    for one, other in zip(ours, theirs, strict=False):
        kept, given_up = sorted((one.sort, other.sort), key=lambda s: s.name.startswith(_AXIS))
        if kept is not given_up:
            if not given_up.name.startswith(_AXIS) or not kept.finite:
                raise Unreadable("the shapes do not fit")
            step.dimensions |= {k: kept for k, sort in step.dimensions.items() if sort is given_up}
            raise Restart


def _is_an_order(script: Node) -> bool:
    return isinstance(script, Numeral) or letters.INFINITY.has(script)


def _entry(at: Place, head: Name, calls: Sequence[Node]) -> Term | None:
    """x_i, v(s) or P(s, s'), where the step also has the whole vector or matrix."""
    step = at.step
    if (
        len(head.sub) == 1
        and (place := index(at, head.sub[0])) is not None
        and place.sort is PARAMETER
    ):
        vector = replace(head, sub=())
        whole = Product((vector, *calls)) if calls else vector
        if kind_of(whole) in step.vectors:
            tie(step, [place], [Var("i", dimension(step, kind_of(whole), 0))])
        return _table(at, whole, [place])
    slots = (*calls[0].given, *calls[0].items) if calls and isinstance(calls[0], Bracket) else ()
    places = [each for slot in slots if (each := index(at, slot)) is not None and each.sort.finite]
    norms = (node for node in walk(*step.nodes) if isinstance(node, Bracket) and node.kind == "‖")
    known = (each.sub[:1] and _is_an_order(each.sub[0]) for each in norms)
    if not (step.weighted or all(known)):
        return None  # An unknown norm says nothing of entries.
    kind = kind_of(head)
    count = 2 if (kind, 1) in step.dimensions else kind in step.vectors
    axes = [Var("i", dimension(step, kind, axis)) for axis in range(count)]
    if not axes or len(slots) != len(places) or len(places) != len(axes):
        return None
    tie(step, places, axes)
    return _table(at, head, places)


def _table(at: Place, node: Node, axes: Sequence[Term]) -> Term:
    skeleton, arguments, indices = _with_holes(at, node)
    constant = isinstance(node, Name) and is_constant(at, node) and not node.sub
    if not constant and _is_random(at, node):
        arguments += at.chances
    if len(arguments) > _MOST_ARGUMENTS:
        raise Unreadable("a symbol has too many indices")
    step, arguments = at.step, [*arguments, *axes]
    label = _label(step, skeleton, tuple(each.sort for each in arguments))
    if constant:
        step.constants.add(label)
    if at.positive and label not in step.positive:
        step.positive.add(label)
        step.outdated |= {table.name for table in step.written} & {label}
    drawn = _drawn(at, node, indices)
    if isinstance(node, Name) and node in step.usage.laws and len(axes) == 1:
        drawn, axes = axes[0], ()
    domain: Interval | Distribution = _range(step, node, label)
    if drawn is not None and arguments.count(drawn) == 1 and not axes:
        arguments = [each for each in arguments if each is not drawn] + [drawn]
        domain = Distribution(positive=label in step.positive)
    table = Symbol(label, tuple(each.sort for each in arguments), domain)
    step.written[table], step.moving[table] = node, _parameters(step, node, constant)
    return table(*arguments)


def _label(step: Step, skeleton: Node, sorts: tuple[Sort, ...]) -> str:
    if (label := step.names.get((skeleton, sorts))) is None:
        label = "{" + spelled(skeleton).replace(_HOLE.text, r"\cdot") + "}"
        namesakes = sum(each.startswith(label) for each in step.names.values())
        label = step.names[skeleton, sorts] = label + "'" * namesakes
    return label


def _is_random(at: Place, node: Node) -> bool:
    """All is, but a function of bound indices and of plain letters that the mean leaves fixed."""
    match factors_of(node):
        case (Name() as name, Bracket()) if name in at.random:
            return True
        case (Name() as name, Bracket() as call):
            inside = [
                n for n in (*slots_of(call), *name.sub) if not is_parameter(n) or n in at.drawn
            ]
            return not inside or not all(_is_fixed(at, each) for each in inside)
    return not _is_fixed(at, node)


def _is_fixed(at: Place, node: Node) -> bool:
    return isinstance(node, Name) and (spelled(node) in at.bound or spelled(node) in at.fixed)


def _drawn(at: Place, node: Node, indices: dict[Node, Term]) -> Term | None:
    """The index over which the symbol is a law, if it is written as one."""
    match factors_of(node):
        case (Name() as name, Bracket(items=(asked,))) if letters.LAWS.has(name):
            if mainly(name, Concept.ACTION_VALUE) and not _is_a_second_law(at, name, asked):
                return None
        case (Name() as name, Bracket(items=(asked,))) if name in at.step.usage.laws and not (
            mainly(name, Concept.POLICY)
            and written_as(asked, Concept.STATE)
            and letters.FIRM_INDICES.has(asked)
        ):
            pass
        case (Name() as name, Bracket(items=(*_, asked)) as call) if at.step.glossary.means(
            name, Concept.POLICY
        ) and (len(call.items) == 1 if call.given else mainly(asked, Concept.ACTION)):
            pass
        case _:
            return None
    drawn = indices.get(asked)
    return (
        drawn
        if drawn is not None and drawn.sort.finite and not usage.is_a_part(drawn.sort)
        else None
    )


def _is_a_second_law(at: Place, name: Name, asked: Node) -> bool:
    """q_*(a) is the value of an arm, and q(a) only a law where it is drawn from or stands by p."""
    if any(letters.STAR.has(s) or mainly(s, Concept.POLICY) for s in scripts_of(name)):
        return False
    others = at.step.letters & notation.main_letters(Concept.TRANSITION, Concept.POLICY)
    logs = any(operators_in(node, "log") for node in at.step.nodes)
    return name in at.step.usage.laws or not mainly(asked, Concept.ACTION) or bool(others and logs)


def _range(step: Step, node: Node, label: str) -> Interval:
    glossary, positive = step.glossary, label in step.positive
    stated = glossary.range_of(spelled(node))
    if stated is not None and letters.SIGNED.has(factors_of(node)[0]):
        sign = "negative" if stated.low is None else "positive"
        step.provisos[f"the {sign} ${spelled(node)}$ of its paragraph"] = None
    if label in step.rates:
        return build.OPEN_UNIT
    match factors_of(node):
        case (Name() as name,) if name.text == glossary.discount and not name.sub:
            if step.endless and stated is not None and not positive:
                return stated
            return build.OPEN_UNIT if positive else build.BELOW_ONE
        case (Bracket("‖" | "|"),):
            return build.POSITIVE if positive else build.NONNEGATIVE
        case (Name() as name, *calls) if stated is None and not positive:
            if step.positive_constants and letters.POSITIVE_CONSTANTS.has(name) and not calls:
                if not (name.text == letters.TD_ERROR.text and name.sub):
                    step.provisos[f"a positive ${spelled(name)}$"] = None
                    return build.POSITIVE
            if Property.NONNEGATIVE in glossary.properties(name):
                return build.NONNEGATIVE
    return build.POSITIVE if positive else stated or build.ANY


def _parameters(step: Step, node: Node, constant: bool) -> frozenset[str] | None:
    """What a symbol may vary with; None is anything. A function of indices varies only with what it
    names, unless a policy may be behind it."""
    if isinstance(node, Name) and not is_parameter(node) and _is_differentiated(step, node):
        return None
    named = _named_parameters(node)
    head, *calls = factors_of(node)
    if constant or (
        mainly(head, Concept.REWARD) and not any(mainly(n, Concept.POLICY) for n in names_in(node))
    ):
        return named
    plain = letters.CONSTANTS.has(head) or (mainly(head, Concept.ACTION) and head.text.islower())
    optimal = mainly(head, *notation.TABLES) and any(map(letters.STAR.has, scripts_of(head)))
    if optimal and not named and not any(mainly(n, Concept.POLICY) for n in names_in(node)):
        return named
    if _is_a_reference(step, node) or (plain and not calls) or node == letters.CIRCLE:
        return named
    if (
        mainly(head, Concept.LAW)
        and not scripts_of(head)
        and step.glossary.raised(Property.ONE_STEP)
    ):
        step.provisos[f"a ${head.text}$ that one step cannot move"] = None
        return named
    if letters.TARGETS.has(head) and not calls and any(operators_in(n, "grad") for n in step.nodes):
        step.provisos[f"a ${head.text}$ that is held fixed"] = None
        return named
    if moves_a_policy(step):
        behind = any(mainly(n, Concept.POLICY) for n in names_in(node))
        return named if named and not behind else None
    on_both_sides = all(head in names_in(side) for side in step.nodes[:2])
    if calls and not named and on_both_sides and _is_differentiated(step, node):
        return None
    given = step.linear and isinstance(head, Name) and not mainly(head, *notation.TABLES)
    return named if named or calls or given or mainly(head, Concept.RETURN) else None


def _is_differentiated(step: Step, symbol: Node) -> bool:
    """Nobody writes ∇a or ∇ log f(x) of a constant."""
    head, *calls = factors_of(symbol)
    operands = (each for node in step.nodes for each in _under_gradients(node))
    return any(first == head and (calls or not rest) for first, *rest in operands)


@per_node
def _under_gradients(side: Node) -> list[tuple[Node, ...]]:
    found = []
    for node in walk(side):
        kept = [f for f in factors_of(node) if not is_operator(f, "log")]
        for at in (at for at, f in enumerate(kept[:-1]) if is_operator(f, "grad")):
            found.append((*factors_of(unwrapped(kept[at + 1])), *kept[at + 2 :]))
    return found


def _is_a_reference(step: Step, node: Node) -> bool:
    """π_ref(y | x) beside π_θ(y | x), or p(x) beside q_θ(x): a law that has no parameter."""
    head, *calls = factors_of(node)
    if not isinstance(head, Name) or not (head in step.usage.laws or letters.LAWS.has(head)):
        return False
    labelled = any(map(is_word, names_in(*scripts_of(head))))
    twins = (
        any(map(is_parameter, name.sub)) and name.text != head.text
        for name, call in uses_in(*step.nodes)
        if [call] == calls and (name in step.usage.laws or letters.LAWS.has(name))
    )
    return labelled or any(twins)


@per_node
def _named_parameters(node: Node) -> frozenset[str]:
    return frozenset(x for n in names_in(node) if is_parameter(n) for x in _vectors(n))


@per_node
def _vectors(parameter: Name) -> set[str]:
    """θᵀ, θ² and the entry θ_a all move with θ."""
    name = replace(parameter, font="")
    sup = tuple(s for s in name.sup if not (letters.TRANSPOSE.has(s) or isinstance(s, Numeral)))
    indexed = all(not is_word(n) and not mainly(n, Concept.TIME) for n in names_in(*name.sub))
    entry = indexed and not any(isinstance(script, Sum) for script in name.sub)
    whole = replace(name, sup=sup)
    return {spelled(name), spelled(whole), spelled(replace(whole, sub=()) if entry else whole)}


def moves_a_policy(step: Step) -> bool:
    parameters = step.letters & PARAMETERS
    acts = bool(step.letters & notation.main_letters(Concept.POLICY, Concept.TRANSITION))
    own = letters.POLICY_PARAMETER | step.glossary.survey.policy_parameters
    return not parameters or (acts and bool(parameters & own))


def sort_of(at: Place, name: Name, within: str = "") -> Sort:
    shared = at.step.usage.sets.get(name.text.lower())
    return shared or usage.sort_of(at.step.glossary, name.text.lower(), within)
