"""The field's abbreviations, written out: covariances, listed ranges, and arguments left out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bellcheck.glossary import Glossary
from bellcheck.latex.syntax import (
    Bracket,
    Dots,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Relation,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    joined,
    names_in,
    operators_in,
    rewritten,
    scripts_of,
    slots_of,
    spelled,
    uses_in,
    walk,
)
from bellcheck.meaning.abbreviations import with_calls
from bellcheck.meaning.opaque import functions, information
from bellcheck.meaning.opaque.random_variables import conditioned
from bellcheck.meaning.opaque.usage import limits
from bellcheck.notation import Concept, conventions, letters, mainly
from bellcheck.notation.limits import counts_all

_LOG, _MEAN = Operator("log"), Operator("E")


def written_out(glossary: Glossary, nodes: Sequence[Node]) -> tuple[Node, ...]:
    halved = glossary.answer(conventions.TOTAL_VARIATION) != "whole"

    def change(node: Node) -> Node | None:
        if not isinstance(node, Product):
            return None
        made: list[Node] = []
        for factor in node.factors:
            if made and letters.TANH.has(made[-1]) and isinstance(factor, Name):
                factor = Bracket("(", (factor,))
            plain = isinstance(factor, Bracket) and not factor.sub
            found = (
                _standard(made, factor, nodes, halved)
                if plain and isinstance(factor, Bracket)
                else None
            )
            if found is None:
                made.append(factor if isinstance(factor, Name) else rewritten(factor, change))
            else:
                made[-found[0] :] = [
                    Bracket(
                        "(", (rewritten(found[1], change),), sup=scripts_of(factor), silent=True
                    )
                ]
        return joined(made)

    made = tuple(
        rewritten(node, change) for node in _by_values(_with_limits(_listed(_folded(nodes))))
    )
    # An entropy is in the unit of the step's own logarithms.
    logs = {each for node in nodes for each in operators_in(node, "log")}
    indices = {n for node in made for o in operators_in(node, "sum") for n in bound_names(o)}
    based = len(logs) == 1 and not any(indices & set(each.sub) for each in logs)
    unit: dict[Node, Node] = {_LOG: logs.pop()} if based and _LOG not in logs else {}
    return tuple(rewritten(node, unit.get) for node in made) if unit else made


def _folded(nodes: Sequence[Node]) -> Sequence[Node]:
    """max(X_1, …, X_n) as max_{i=1}^n X_i. A list with no end has any length."""
    one, index = Numeral("1"), letters.TERM_NUMBER

    def at(first: Node, number: Node) -> Node:
        def renumbered(node: Node) -> Node | None:
            numbered = isinstance(node, Name) and node.sub == (one,)
            return replace(node, sub=(number,)) if numbered and isinstance(node, Name) else None

        return rewritten(first, renumbered)

    def end_of(items: Sequence[Node]) -> Node | None:
        cut = items.index(Dots())
        if not cut or any(
            x != at(items[0], Numeral(str(n + 1))) for n, x in enumerate(items[:cut])
        ):
            return None
        ends = (script for name in names_in(*items[cut + 1 :]) for script in name.sub)
        found = (end for end in ends if list(items[cut + 1 :]) == [at(items[0], end)])
        return next(found, None) if items[cut + 1 :] else letters.TERM_COUNT

    def change(node: Node) -> Node | None:
        match factors_of(node):
            case (*before, Operator("max" | "min" as kind, ()), Bracket(items=items, sup=())):
                if Dots() in items and (end := end_of(items)) and at(items[0], end) != items[0]:
                    fold = Operator(kind, (Relation((index, one), ("=",)),), (end,))
                    return joined([*before, fold, Bracket("(", (at(items[0], index),))])
        return None

    return [rewritten(node, change) for node in nodes] if Dots() in walk(*nodes) else nodes


def _listed(nodes: Sequence[Node]) -> Sequence[Node]:
    """min_{j=1,2} Q_j and Σ_{y ∈ {0,1}} f(y), term by term."""

    def change(node: Node) -> Node | None:
        factors = factors_of(node)
        for at, fold in enumerate(factors[:-1]):
            if is_operator(fold, "sum", "max", "min") and (values := _numerals(fold)):
                index, body = bound_names(fold)[0], rewritten(joined(factors[at + 1 :]), change)
                terms = tuple(rewritten(body, dict[Node, Node]({index: n}).get) for n in values)
                whole = Bracket("(", (Sum(terms, ("+",) * len(terms)),), silent=True)
                best = [Operator(fold.kind), Bracket("(", terms)]
                folded = [whole] if fold.kind == "sum" else best
                return joined([*(rewritten(each, change) for each in factors[:at]), *folded])
        return None

    folds = (each for node in nodes for each in operators_in(node, "sum", "max", "min"))
    return [rewritten(node, change) for node in nodes] if any(map(_numerals, folds)) else nodes


def _numerals(fold: Operator) -> Sequence[Node]:
    match fold.sub:
        case (Relation((Name(), first), ("=",)), *rest) if rest:
            listed: Sequence[Node] = (first, *rest)
        case (Relation((Name(), Bracket("{", listed)), ("∈",)),):
            pass
        case _:
            return ()
    return listed if not fold.sup and all(isinstance(n, Numeral) for n in listed) else ()


def _with_limits(nodes: Sequence[Node]) -> Sequence[Node]:
    """Σ_{j ≠ i} runs over what Σ_{j=1}^n does."""
    sums = [each for node in nodes for each in operators_in(node, "sum")]
    ranges = {ends for each in sums if (ends := limits(each))}

    def change(node: Node) -> Node | None:
        match node:
            case Operator("sum", (Relation((index, _), ("≠",)) as test,), ()):
                ((first, last),) = ranges
                return Operator("sum", (Relation((index, first), ("=",)), test), (last,))
        return None

    return [rewritten(node, change) for node in nodes] if len(ranges) == 1 else nodes


def _by_values(nodes: Sequence[Node]) -> Sequence[Node]:
    """Σ_i P(A_i) runs over the values of one variable, where i numbers nothing but those."""
    sums = [n for node in nodes for n in operators_in(node, "sum") if len(bound_names(n)) == 1]
    counters = {bound_names(each)[0] for each in sums}
    numbered = [name for name in names_in(*nodes) if name.sub and set(name.sub) & counters]
    asked = (
        slot
        for head, call in conditioned(*nodes)
        for slot in slots_of(call)
        if slot in call.given or not is_operator(head, "E", "Var")
    )
    inside = {id(name) for name in names_in(*numbered, *sums)}
    stray = any(name in counters and id(name) not in inside for name in names_in(*nodes))
    stray = stray or any(operators_in(node, "prod") for node in nodes)
    stray = stray or not all(map(counts_all, sums))
    if len({name.text for name in numbered}) != 1 or stray or not set(numbered) & set(asked):
        return nodes
    others = [name for name in names_in(*nodes) if name.text == numbered[0].text and name.sub]
    values = {
        script: Name(numbered[0].text.lower(), primes=at)
        for at, script in enumerate(dict.fromkeys(n.sub for n in others))
    }

    def change(node: Node) -> Node | None:
        if node in sums and isinstance(node, Operator):
            return Operator("sum", (values[(bound_names(node)[0],)],))
        return values[node.sub] if node in others and isinstance(node, Name) else None

    whole = all(names_in(*each) and (c,) in values for each in values for c in counters)
    return [rewritten(node, change) for node in nodes] if whole else nodes


def with_listed_laws(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """Σ_{i=1}^n p_i x_i as Σ_z p(z) x(z), where p is a law and n the number of its values."""
    sums = [each for node in nodes for each in operators_in(node, "sum")]
    counters = {name for each in sums for name in bound_names(each)}
    ranges = {limits(each) for each in sums}
    numbered = [n for n in names_in(*nodes) if len(n.sub) == 1 and n.sub[0] in counters]
    if len(ranges) != 1 or not any(letters.LAWS.has(n) and n.text.islower() for n in numbered):
        return tuple(nodes)
    ends = ranges.pop()
    if (ends and (ends[0] != Numeral("1") or isinstance(ends[1], Sum))) or not all(
        map(letters.SAMPLES.has, counters)
    ):
        return tuple(nodes)
    values = {
        each: replace(letters.SAMPLE, primes=at)
        for at, each in enumerate(sorted(counters, key=spelled))
    }

    def spelled_out(node: Node) -> Node:
        if node in sums and isinstance(node, Operator):
            return Operator("sum", tuple(values[name] for name in bound_names(node)))
        if node in numbered and isinstance(node, Name) and isinstance(place := node.sub[0], Name):
            entry = Product((replace(node, sub=(), sup=()), Bracket("(", (values[place],))))
            return Bracket("(", (entry,), sup=node.sup, silent=not node.sup)
        size = Product(
            (Operator("sum", (replace(letters.SAMPLE, primes=len(values)),)), Numeral("1"))
        )
        return Bracket("(", (size,), silent=True)

    def change(node: Node) -> Node | None:
        return spelled_out(node) if node in (*sums, *numbered, *(ends or ())[1:]) else None

    made = tuple(rewritten(node, change) for node in nodes)
    return tuple(nodes) if counters & set(names_in(*made)) else made


def _standard(
    before: Sequence[Node], call: Bracket, nodes: Sequence[Node], halved: bool
) -> tuple[int, Node] | None:
    """How many factors before the call spell a standard function, and its value there."""
    if before and (value := functions.written_out(before[-1], call)) is not None:
        return 1, value
    if not before or not isinstance(name := before[-1], Name) or name.sup or name.accent:
        return None
    sides = [*call.items, *call.versus]
    if (measured := information.written_out(before, call, nodes, halved=halved)) is not None:
        return measured
    if call.given:
        return None
    derives = any(operators_in(node, "grad") for node in nodes)
    if derives and name.primes == 1 and [type(each) for each in sides] == [Name]:  # f'(x)
        return 1, Product(
            (Operator("grad", call.items), replace(name, primes=0), replace(call, sup=()))
        )
    if letters.COVARIANCE.has(name) and len(sides) == 2 and not name.sub:
        both = _mean(joined([Bracket("(", (side,)) for side in sides]))
        return 1, Sum(
            (both, joined([f for side in sides for f in _mean(side).factors])), ("+", "-")
        )
    return None


def _mean(node: Node) -> Product:
    return Product((_MEAN, Bracket("[", (node,))))


def with_one_law(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """A bare E is short for the one mean of the step whose law is written."""
    means = {each for node in nodes for each in operators_in(node, "E")}
    if len(means) != 2 or _MEAN not in means:
        return tuple(nodes)
    (written,) = means - {_MEAN}
    return tuple(rewritten(node, lambda n: written if n == _MEAN else None) for node in nodes)


def with_one_variable(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """The bare f of E_q[f p / q] or of Σ p f is f(x), as p and q are laws of x."""
    folds = {o for node in nodes for o in operators_in(node, "sum", "int") if not scripts_of(o)}
    drawn = {
        c.items if c else (letters.VARIABLE,) for n, c in uses_in(*nodes) if letters.LAWS.has(n)
    }
    if folds and drawn == {(letters.VARIABLE,)}:
        over: dict[Node, Node] = {o: Operator("sum", (letters.VARIABLE,)) for o in folds}
        nodes = [rewritten(node, over.get) for node in nodes]
    means = (each for node in nodes for each in operators_in(node, "E", "Var") if each.sub)
    laws = [m.members[-1] if isinstance(m := each.sub[0], Relation) else m for each in means]
    called = {
        call.items
        for _, call in uses_in(*nodes)
        if call and all(isinstance(n, Name) for n in slots_of(call))
    }
    if not (laws or folds) or not all(map(letters.LAWS.has, laws)) or len(called) > 1:
        return tuple(nodes)
    call = Bracket("(", called.pop() if called else (letters.VARIABLE,))
    bare = (name for name in names_in(*nodes) if letters.FUNCTIONS.has(name) and not name.sub)
    return with_calls(nodes, dict.fromkeys(bare, call))


def with_policy_means(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """E_π[f(s, ·)] as a sum over actions, where the step shows how π is called."""
    uses = [(n, call) for n, call in uses_in(*nodes) if mainly(n, Concept.POLICY) and call]
    other = replace(letters.ACTION, primes=2)

    def change(node: Node) -> Node | None:
        match node:
            case Product((*before, Operator("E", (policy,)), Bracket(given=()) as body)):
                calls = [call for name, call in uses if name == policy]
                dotted = rewritten(body, lambda n: other if letters.is_placeholder(n) else None)
                if calls and dotted != body:
                    acts = rewritten(
                        calls[0], lambda n: other if mainly(n, Concept.ACTION) else None
                    )
                    return joined([*before, Operator("sum", (other,)), policy, acts, dotted])
        return None

    return tuple(rewritten(node, change) for node in nodes)
