"""A subterm that is not understood, as an arbitrary function of the indices in it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from bellcheck import notation
from bellcheck.glossary import Glossary
from bellcheck.glossary.heads import is_parameter
from bellcheck.language import build
from bellcheck.language.terms import (
    INTEGER,
    Distribution,
    Interval,
    Sort,
    Symbol,
    Term,
    Var,
    add,
    as_term,
)
from bellcheck.latex.syntax import (
    Bracket,
    Name,
    Node,
    Numeral,
    Operator,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_word,
    names_in,
    rewritten,
    slots_of,
    spelled,
    walk,
)
from bellcheck.meaning.opaque import random_variables
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.times import tidy
from bellcheck.notation import Concept, letters, mainly

_HOLE = Name("□")
_MOST_ARGUMENTS = 6


@dataclass
class Step:
    glossary: Glossary
    nodes: Sequence[Node]
    read: Callable[[Place, Node], Term]
    positive: set[str] = field(default_factory=set)  # Symbols that stand under a log or a root.
    constants: set[str] = field(default_factory=set)
    names: dict[tuple[Node, tuple[Sort, ...]], str] = field(default_factory=dict)
    moving: dict[Symbol, frozenset[str] | None] = field(default_factory=dict)  # None: with all.
    depth: int = 0
    # The random variables, where all probabilities are those of one joint law.
    variables: tuple[Name, ...] | None = None
    distinct: frozenset[Name] = frozenset()


@dataclass(frozen=True)
class Place:
    step: Step
    bound: Mapping[str, Term] = field(default_factory=dict)
    chances: tuple[Term, ...] = ()  # What a random symbol depends on here.
    positive: bool = False
    fixed: frozenset[str] = frozenset()  # Letters that the mean around leaves as they are.

    def var(self, spelling: str, sort: Sort) -> Var:
        self.step.depth += 1
        return Var(f"{{{spelling}}}_{{{self.step.depth}}}", sort)


def is_constant(at: Place, name: Node) -> bool:
    if not isinstance(name, Name):
        return False
    counts = mainly(name, *notation.INTEGERS) and not (name.font or name.sub)
    discount = name.text == at.step.glossary.discount
    return counts or discount or (letters.CONSTANTS.has(name) and not mainly(name, Concept.SIGMOID))


def integer(at: Place, node: Node) -> Term | None:
    match node:
        case Numeral(text) if text.isdigit() and len(text) < 3:
            return as_term(int(text))
        case Name(font="", accent="", sub=(), sup=()):
            var = at.bound.get(spelled(node))
            if var is None and mainly(node, *notation.INTEGERS):
                return Var(spelled(node), INTEGER)
            return var if var is not None and var.sort is INTEGER else None
        case Bracket(items=(item,), silent=True):
            return integer(at, item)
        case Sum(terms, signs) if "±" not in signs:
            parts = [integer(at, term) for term in terms]
            if None not in parts:
                pairs = zip(signs, parts, strict=True)
                return tidy(
                    add(*(part * (-1 if sign == "-" else 1) for sign, part in pairs if part))
                )
    return None


def symbol(at: Place, node: Node) -> Term:
    """An arbitrary function of the indices in the node, named by all the rest of it."""
    if (whole := integer(at, node)) is not None:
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
            arguments.append(Var(spelled(part), sort_of(at, part)))
        elif part is not node and not isinstance(part, Numeral) and (count := integer(at, part)):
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
    constant = isinstance(node, Name) and is_constant(at, node) and not node.sub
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


def _label(step: Step, skeleton: Node) -> str:
    label = spelled(skeleton).replace(_HOLE.text, r"\cdot")
    return f"{{{label}}}" + "'" * sum(
        each.startswith(f"{{{label}}}") for each in step.names.values()
    )


def _is_random(at: Place, node: Node) -> bool:
    """All is, but a function of bound indices and of plain letters that the mean leaves fixed."""
    match factors_of(node):
        case (Name() as name, Bracket() as call):
            inside = [n for n in (*slots_of(call), *name.sub) if not is_parameter(n)]
            plain = all(
                isinstance(n, Name) and (spelled(n) in at.bound or _is_fixed(at, n)) for n in inside
            )
            return not plain or not inside
    return not (isinstance(node, Name) and (spelled(node) in at.bound or _is_fixed(at, node)))


def _is_fixed(at: Place, name: Name) -> bool:
    return spelled(name) in at.fixed


def _domain(
    at: Place, node: Node, label: str, arguments: list[Term]
) -> tuple[Interval | Distribution, list[Term]]:
    glossary, positive = at.step.glossary, label in at.step.positive
    match factors_of(node):
        case (Name() as name, Bracket(items=(Name() as asked,)) as call):
            is_law = letters.LAWS.has(name) or (
                glossary.means(name, Concept.POLICY) and bool(call.given)
            )
            drawn = at.bound.get(spelled(asked))
            if is_law and drawn is not None and drawn.sort.finite and arguments.count(drawn) == 1:
                if "|" not in drawn.sort.name:
                    ordered = [each for each in arguments if each is not drawn] + [drawn]
                    return Distribution(positive=positive), ordered
        case (Name() as name,) if name.text == glossary.discount and not name.sub:
            return build.OPEN_UNIT if positive else build.BELOW_ONE, arguments
        case (Bracket("‖" | "|"),):
            return build.POSITIVE if positive else build.NONNEGATIVE, arguments
    return build.POSITIVE if positive else glossary.range_of(spelled(node)) or build.ANY, arguments


def _parameters(step: Step, node: Node, constant: bool) -> frozenset[str] | None:
    """What a symbol may vary with; None is anything. A function of indices varies only with what it
    names, unless a policy may be behind it."""
    named = frozenset(x for n in names_in(node) if is_parameter(n) for x in _vectors(n))
    head, *calls = factors_of(node)
    if constant or (
        mainly(head, Concept.REWARD) and not any(mainly(n, Concept.POLICY) for n in names_in(node))
    ):
        return named
    if moves_a_policy(step):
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


def moves_a_policy(step: Step) -> bool:
    parameters = {n.text for n in names_in(*step.nodes) if is_parameter(n)}
    acts = any(mainly(n, Concept.POLICY, Concept.TRANSITION) for n in names_in(*step.nodes))
    own = letters.POLICY_PARAMETER | step.glossary.survey.policy_parameters
    return not parameters or (acts and bool(parameters & own))


def sort_of(at: Place, name: Name, within: str = "") -> Sort:
    known = at.step.glossary.sorts.get(name.text.lower())
    label = known.name if known is not None and known.finite else f"value of {name.text.lower()}"
    return Sort(f"{label}|{within}" if within else label)
