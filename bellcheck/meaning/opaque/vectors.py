"""Vectors and matrices of any size. A symbol is a number until its place demands a vector."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from bellcheck import notation
from bellcheck.glossary.heads import is_parameter
from bellcheck.language import build
from bellcheck.language.terms import (
    ONE,
    PARAMETER,
    ZERO,
    Add,
    Apply,
    Multiply,
    Reduce,
    Series,
    Symbol,
    Term,
    Var,
    multiply,
)
from bellcheck.language.traversal import free_symbols, free_vars
from bellcheck.latex.syntax import Bracket, Name, Node, Numeral, Product, Sum
from bellcheck.latex.trees import (
    factors_of,
    is_word,
    names_in,
    names_outside_scripts,
    per_node,
    rewritten,
    scripts_of,
    spelled,
    stem,
    unwrapped,
    walk,
)
from bellcheck.meaning import tensors
from bellcheck.meaning.opaque.step import Place, Step
from bellcheck.meaning.opaque.symbols import dimension, is_constant, kind_of, tie
from bellcheck.meaning.opaque.usage import Usage
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import Restart
from bellcheck.meaning.tensors import Tensor, Value
from bellcheck.notation import Concept, letters, mainly


def multiplies_matrices(usage: Usage, nodes: Sequence[Node]) -> bool:
    return bool(usage.transposes) or any(map(_shows_matrices, nodes))


@per_node
def _shows_matrices(node: Node) -> bool:
    inner = any(isinstance(n, Bracket) and n.kind == "⟨" for n in walk(node))
    bold = any(name.font == "bold" and name.text.isupper() for name in names_in(node))
    inverts = any(
        n.text.isupper() and n.sup == (Sum((Numeral("1"),), ("-",)),) for n in names_in(node)
    )
    return inner or bold or inverts or bool(_beside_the_identity(node))


@per_node
def _beside_the_identity(node: Node) -> frozenset[str]:
    """The capital letters of I − γ Q, which are matrices whatever they mostly are."""
    sums = (each for each in walk(node) if isinstance(each, Sum))
    terms = (t for each in sums if any(map(_is_a_bare_identity, each.terms)) for t in each.terms)
    lasts = (factors_of(term)[-1] for term in terms if not _is_a_bare_identity(term))
    return frozenset(n.text for n in lasts if isinstance(n, Name) and n.text.isupper())


@per_node
def _placed_as_matrices(node: Node) -> frozenset[str]:
    """Those, and the Q and R of xᵀ Q x and of xᵀ (Q + R) x."""
    runs = (factors_of(each) for each in walk(node))
    weights = (unwrapped(weight) for run in runs for weight in _quadratic(run))
    terms = (term for each in weights for term in getattr(each, "terms", (each,)))
    return _beside_the_identity(node) | {term.text for term in terms if isinstance(term, Name)}


def _is_paid(step: Step, name: Name) -> bool:
    """Whether it is the R of R + γ …, or the G of G − wᵀx."""
    sums = (each.terms for each in walk(*step.nodes) if isinstance(each, Sum))
    pairs = (pair for terms in sums for pair in pairwise(terms))
    after = [factors_of(y)[0] for x, y in pairs if x == name]
    estimates = (n for n in after if is_parameter(n) and id(n) in step.usage.transposes)
    return Name(step.glossary.discount) in after or any(estimates)


def _is_a_bare_identity(node: Node) -> bool:
    return mainly(node, Concept.IDENTITY) and not scripts_of(node)


def moves_matrices(left: Node, right: Node) -> bool:
    """Whether the step only moves vectors and matrices about, which numbers would not show."""
    tops = (top for node in walk(left, right) for top in getattr(node, "sup", ()))
    shown = any(map(letters.SURE_TRANSPOSE.has, tops)) or any(map(_shows_matrices, (left, right)))
    if not shown:
        return False
    ours, theirs = ([(stem(n), n.sup) for n in names_outside_scripts(s)] for s in (left, right))
    return ours != theirs and {name for name, _ in ours} == {name for name, _ in theirs}


def is_matrix(at: Place, name: Node) -> bool:
    """A capital letter that is no count, value, sample or Bellman operator."""
    step = at.step
    if step.linear and is_word(name):
        return mainly(name, Concept.IDENTITY)
    if not (step.linear and isinstance(name, Name) and name.text.isupper()):
        return False
    if name.font == "cal" or name in step.usage.counts or letters.TRANSPOSE.has(name):
        return False
    sampled = mainly(name, *notation.SAMPLED) and bool(name.sub or _is_paid(step, name))
    placed = any(name.text in _placed_as_matrices(each) for each in step.nodes)
    vector = (sampled or mainly(name, *notation.TABLES)) and not placed
    return not vector and (step.weighted or multiplies_matrices(step.usage, step.nodes))


def is_scalar(step: Step, value: Value) -> bool:
    return isinstance(value, Term) and all(s.name in step.constants for s in free_symbols(value))


def as_vector(at: Place, value: Value) -> Tensor:
    """If it was read as a number, one of its symbols becomes a vector and reading starts over."""
    if isinstance(value, Tensor):
        return value
    if value is ZERO:
        return Tensor((at.var("i", dimension(at.step, ZERO, 0)),), (), ZERO)
    found = _carrier(at.step, value) if isinstance(value, Term) else None
    if found is None or kind_of(found) in at.step.vectors:
        raise Unreadable("a number stands where a vector is needed")
    at.step.vectors[kind_of(found)] = spelled(factors_of(found)[0])
    raise Restart


def _carrier(step: Step, term: Term) -> Node | None:
    """The symbol that makes a term a vector: one written like a vector, or else the last."""
    match term:
        case Apply(Symbol() as table, _) if table.name not in step.constants:
            return step.written.get(table)
        case Add(terms):
            return _carrier(step, terms[0])
        case Multiply(factors):
            found = [each for factor in factors if (each := _carrier(step, factor)) is not None]
            return next(filter(_looks_like_a_vector, found[::-1]), found[-1] if found else None)
        case Reduce("sum", var, body) | Series("sum", var, _, _, body) if not _is_axis(step, var):
            return _carrier(step, body)
    return None


def _is_axis(step: Step, var: Var) -> bool:
    return var.over is PARAMETER or var.over in step.dimensions.values()


def _looks_like_a_vector(node: Node) -> bool:
    head = factors_of(node)[0]
    return is_parameter(head) or (isinstance(head, Name) and head.font == "bold")


def _widen(at: Place, narrow: Tensor) -> None:
    """u vᵀ beside a matrix shows that u is a vector."""
    factors = narrow.entry.factors if isinstance(narrow.entry, Multiply) else ()
    numbers = (each for each in factors if not set(free_vars(each)) & set(narrow.axes))
    as_vector(at, multiply(ONE, *numbers))


def alike(at: Place, values: Sequence[Value]) -> list[Value]:
    """Summands, or the sides of a relation, which must have one shape."""
    shaped = [value for value in values if isinstance(value, Tensor)]
    if len({each.is_matrix for each in shaped}) > 1:
        _widen(at, next(each for each in shaped if not each.is_matrix))
    for other in shaped[1:]:
        tie(at.step, shaped[0].axes, other.axes)
    if shaped and len(shaped) < len(values):  # The identity is square.
        tie(at.step, shaped[0].rows, shaped[0].columns)
    if not shaped or shaped[0].is_matrix:
        return list(values)
    vectors = [as_vector(at, value) for value in values]
    for other in vectors:
        tie(at.step, shaped[0].axes, other.axes)
    return list(vectors)


def inner(at: Place, left: Value, right: Value) -> Term:
    return tensors.inner(*alike(at, [as_vector(at, left), as_vector(at, right)]))


def raised(at: Place, base: Value, exponent: Term) -> Value:
    if isinstance(base, Tensor):
        tie(at.step, base.rows, base.columns)
    return tensors.raised(base, exponent)


def diagonal(at: Place, entries: Value) -> Tensor:
    vector = as_vector(at, entries)
    other = at.var("j", vector.axes[0].over)
    return Tensor(vector.axes, (other,), vector.entry * build.delta(vector.axes[0], other))


def product(at: Place, left: Value, right: Value, *, dotted: bool) -> Value:
    if isinstance(left, Tensor) and left.columns and not is_scalar(at.step, right):
        right = as_vector(at, right) if isinstance(right, Term) else right
    if isinstance(left, Tensor) and isinstance(right, Tensor) and not left.columns and right.rows:
        if not dotted or right.columns:
            raise Unreadable("the shapes of a product do not fit")
        return inner(at, left, right)
    if isinstance(left, Tensor) and isinstance(right, Tensor):
        tie(at.step, left.columns, right.rows)
    return tensors.times(left, right)


def weight_of(node: Node) -> Node | None:
    """The D of ‖v‖_D, or the μ of ‖v‖_{2,μ}."""
    scripts = node.sub if isinstance(node, Bracket) and node.kind == "‖" else ()
    others = [each for each in scripts if each != Numeral("2")]
    weighs = len(others) == 1 and isinstance(others[0], Name | Bracket)
    named = weighs and getattr(others[0], "text", "") in letters.NORM_ORDERS.keys() | letters.ORDERS
    return others[0] if weighs and not named and not is_word(others[0]) else None


def squared_norm(at: Place, bracket: Bracket) -> Term | None:
    """xᵀ W x. A weight that is a vector, or a matrix that the text does not give, is diagonal."""
    written = weight_of(bracket)
    if written is None or not at.step.weighted:
        return None
    x = as_vector(at, replace(at, positive=False).read(bracket.items[0]))
    weight = replace(at, positive=True).read(written)
    if not (isinstance(weight, Tensor) and weight.is_matrix):
        weight = diagonal(at, weight)
    return inner(at, x, product(at, weight, x, dotted=False))


def is_weight(at: Place, name: Name) -> bool:
    return at.step.weighted and any(weight_of(node) == name for node in walk(*at.step.nodes))


def norm(at: Place, bracket: Bracket) -> Term:
    """Every norm is the sup norm of some embedding, so that one stands for an unknown norm."""
    step = at.step
    if (square := squared_norm(at, bracket)) is not None:
        return build.sqrt(square)
    norms = [n for n in walk(*step.nodes) if isinstance(n, Bracket) and n.kind == "‖"]
    order = "".join(map(spelled, bracket.sub))
    if order not in ("1", "2"):
        unknown = {n.sub for n in norms if not all(isinstance(s, Numeral) for s in n.sub)}
        unknown |= {n.sub for n in norms if not n.sub}
        if len(unknown) > 1:
            raise Unreadable("two unknown norms are not compared")
        order = "2" if not order and multiplies_matrices(step.usage, step.nodes) else "∞"
        if bracket.sub and not letters.INFINITY.has(bracket.sub[0]):
            if len(unknown) < len({n.sub for n in norms}) or step.usage.transposes:
                raise Unreadable("an unknown norm is not compared with known ones")
    return tensors.norm(as_vector(at, replace(at, positive=False).read(bracket.items[0])), order)


def is_identity(at: Place, name: Node) -> bool:
    return is_matrix(at, name) and mainly(name, Concept.IDENTITY) and not is_constant(at, name)


def with_symmetry(nodes: Sequence[Node], *, definite: bool) -> tuple[Node, ...]:
    """With M + Mᵀ for each matrix M of a quadratic form uᵀ M u, and so any symmetric one.

    `definite`: with M Mᵀ.
    """
    weights = {
        replace(weight, sup=())
        for node in walk(*nodes)
        for weight in _quadratic(factors_of(node))
        if isinstance(weight, Name) and weight.text.isupper()
    }

    def change(node: Node) -> Node | None:
        if not isinstance(node, Name) or (plain := replace(node, sup=())) not in weights:
            return None
        pair = plain, replace(plain, sup=(letters.TRANSPOSED,))
        both = Product(pair) if definite else Sum(pair, ("+", "+"))
        return Bracket("(", (both,), sup=node.sup, silent=True)

    return tuple(rewritten(node, change) for node in nodes)


def _quadratic(factors: Sequence[Node]) -> Iterator[Node]:
    for left, weight, right in zip(factors, factors[1:], factors[2:], strict=False):
        if isinstance(left, Name | Bracket) and any(map(letters.TRANSPOSE.has, left.sup[-1:])):
            if replace(left, sup=left.sup[:-1]) == right:
                yield weight
