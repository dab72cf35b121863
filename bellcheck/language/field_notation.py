"""Terms as the field writes them: expectations, probabilities, norms, operators and gradients."""

from __future__ import annotations

from collections.abc import Sequence

from bellcheck.language import terms as t
from bellcheck.language.printing import Printer
from bellcheck.language.standard import is_auxiliary, reads_as_law, standard
from bellcheck.language.traversal import (
    free,
    free_vars,
    inlined,
    rebuild,
    substitute,
    unfolded,
    walk,
)

# Each notation that the printer may use, and what it stands for.
_EXPECTATION = r"\mathbb{E}_{x \sim p}[f(x)]"
_MEAN, _CHANCE = r"\mathbb{E}_{\pi}[\,\cdot \mid \cdot\,]", r"\Pr_{\pi}(\,\cdot \mid \cdot\,)"
_SUP, _L1, _SPAN = r"\|f\|_\infty", r"\|f\|_1", r"\operatorname{sp}(f)"
_KL, _PRODUCT = r"\mathrm{KL}(p \,\|\, q)", r"(P^{\pi} f)(s)"
_GRADIENT, _INDICATOR, _SIZE = r"\nabla_\theta", r"\mathbf{1}[\,\cdot\,]", r"|\mathcal{A}|"
NOTATIONS = {
    _EXPECTATION: r"the mean $\sum_x p(x) f(x)$",
    _MEAN: r"the mean over the trajectories $S_0, A_0, S_1, \dots$ of a policy, from the start "
    r"that follows the bar: $A_t \sim \pi(\cdot \mid S_t)$ and "
    r"$S_{t+1} \sim P(\cdot \mid S_t, A_t)$",
    _CHANCE: "the probability of an event on a policy's trajectories, from the start that follows "
    "the bar",
    _SUP: r"the sup norm, $\max_x |f(x)|$",
    _L1: r"the sum $\sum_x |f(x)|$",
    _SPAN: r"the span, $\max_x f(x) - \min_x f(x)$",
    _KL: r"the Kullback-Leibler divergence, $\sum_x p(x) \log (p(x) / q(x))$",
    _PRODUCT: r"a matrix times a vector, $\sum_{s'} P^{\pi}(s, s') f(s')$",
    _GRADIENT: r"the gradient in the parameters $\theta$, however the policy depends on them",
    _INDICATOR: "1 if the condition holds, and else 0",
    _SIZE: r"the size of a set: $\mathcal{A}$ holds the actions, and $\mathcal{S}$ the states",
}


def to_notation(node: t.Node) -> str:
    return FieldPrinter().whole(node)


def _fenced(opening: str, text: str, closing: str) -> str:
    r"""Brackets of a fixed size: unlike \left and \right, they let a line break inside."""
    tall = any(sign in text for sign in (r"\sum", r"\prod", r"\frac", r"\Big", r"\begin"))
    if not tall and not any(sign in text for sign in ("[", r"\big", r"\|")):
        return f"{opening}{text}{closing}"
    size = r"\Big" if tall else r"\big"
    return f"{size}l{opening}{text}{size}r{closing}"


def _factors(term: t.Term) -> list[t.Term]:
    return list(term.factors) if isinstance(term, t.Multiply) else [term]


def _nest(term: t.Reduce) -> tuple[list[t.Var], t.Term]:
    """The variables of directly nested folds of one kind, and the body inside them all."""
    over, body = [term.var], term.body
    while isinstance(body, t.Reduce) and body.fold == term.fold and body.body is not t.ONE:
        over, body = [*over, body.var], body.body
    return over, body


def _is_scalar(term: t.Term) -> bool:
    match term:
        case t.Add(parts) | t.Multiply(parts):
            return all(map(_is_scalar, parts))
        case t.Power(base, _):
            return _is_scalar(base)
    return isinstance(term, t.Number | t.Var) or (isinstance(term, t.Apply) and not term.args)


def _unshadowed(node: t.Node, taken: frozenset[str]) -> t.Node:
    """Prime each bound index that has the name of one further out."""
    if isinstance(node, t.Table):
        return node
    if isinstance(node, t.Reduce):
        name, inside = node.var.name, {each.name for each in free_vars(node)}
        while name in taken | inside:
            name += "'"
        var = t.Var(name, node.var.over)
        node, taken = (
            t.Reduce(node.fold, var, substitute(node.body, {node.var: var})),
            taken | {name},
        )
    elif isinstance(node, t.ForAll):
        taken |= {node.var.name}
    return rebuild(node, lambda child: _unshadowed(child, taken))


class FieldPrinter(Printer):
    def __init__(self) -> None:
        self.used: dict[str, None] = {}  # The keys of NOTATIONS that it has printed.

    def whole(self, node: t.Node, beside: t.Node | None = None) -> str:
        """`beside` is the formula that the node is a part of."""
        taken = frozenset(each.name for each in free_vars(node if beside is None else beside))
        return self.latex(_unshadowed(inlined(node), taken))

    def _using(self, notation: str, text: str) -> str:
        self.used[notation] = None
        return text

    def latex(self, node: t.Node) -> str:
        match node:
            case t.Reduce("sum", var, t.ONE):
                return self._using(_SIZE, rf"|\mathcal{{{var.over.name[0].upper()}}}|")
            case t.Reduce():
                return self._closed_fold(node) or self._open_fold(node)
            case t.ArgMax(var, body, _):
                return rf"\operatorname*{{argmax}}_{{{var.name}}} {self._operand(body)}"
            case t.Expect():
                return self._mean(node)
            case t.Add((t.Reduce("max", var, body), less)) if less is -t.Reduce("min", var, body):
                if vector := self._vector(body, [var]):
                    return self._using(_SPAN, r"\operatorname{sp}" + self._bracket(vector))
            case t.Builtin("abs", (arg,)):
                text = self.latex(arg)
                return _fenced(r"\lvert ", text, r"\rvert ") if "[" in text else super().latex(node)
            case t.Builtin("log", (t.Apply() as arg,)):
                return rf"\log {self.latex(arg)}"
            case t.Builtin("log" | "exp" as name, (arg,)):
                return f"\\{name}{self._bracket(self.latex(arg))}"
            case t.If(_, t.ONE, t.ZERO):
                self.used[_INDICATOR] = None
            case t.Derivative(step, body) if step.name.startswith(r"\Delta\theta"):
                return self._using(_GRADIENT, rf"\nabla_\theta {self._differentiated(body)}")
            case t.Derivative(t.Symbol(name), body):
                slope = rf"\frac{{d}}{{d {name}}} {self._differentiated(body)}"
                return rf"\left.{slope}\right|_{{{name} = 0}}"
            case t.ForAll(var, body):
                over = [var]
                while isinstance(body, t.ForAll):
                    over, body = [*over, body.var], body.body
                return rf"{self._clause(body)} \quad \text{{for all }} {self._list(tuple(over))}"
            case t.Or((t.Not(t.And(premises)), result)):
                return rf"{self.latex(result)} \quad \text{{if }} {self._list(premises)}"
            case t.And(parts):
                return r" \quad \text{and} \quad ".join(map(self._clause, parts))
        return super().latex(node)

    def _differentiated(self, body: t.Term) -> str:
        text = self.latex(body)
        return self._bracket(text) if isinstance(body, t.Add | t.Multiply) else text

    def _open_fold(self, fold: t.Reduce) -> str:
        over, body = _nest(fold)
        for place in range(1, len(over)):
            inner = _refolded(fold.fold, over[place:], body)
            if fold.fold == "sum" and self._closed_fold(inner):
                over, body = over[:place], inner
                break
        sign = r"\prod" if fold.fold == "product" else f"\\{fold.fold}"
        return f"{sign}_{{{self._list(tuple(over))}}} {self._operand(body)}"

    def _closed_fold(self, fold: t.Reduce) -> str | None:
        """The fold as a norm, a divergence, a product with a matrix or an expectation."""
        over, body = _nest(fold)
        match fold.fold, body:
            case "max" | "sum", t.Builtin("abs", (inner,)) if vector := self._vector(inner, over):
                notation, index = (_SUP, r"\infty") if fold.fold == "max" else (_L1, "1")
                return self._using(notation, rf"\lVert {vector} \rVert_{{{index}}}")
            case "sum", t.If(t.Compare("=", p, t.ZERO), t.ZERO, rest):
                return self._divergence(over, p, rest)
            case "sum", t.Multiply((t.Apply(matrix, (row, column)), t.Apply(vector, (at,)))):
                known = standard(matrix)
                if known and known.letter == "P" and over == [column] == [at] and row is not at:
                    product = f"({matrix.name} {self._name(vector)})({self.latex(row)})"
                    return self._using(_PRODUCT, product)
        return self._expectation(over, body) if fold.fold == "sum" else None

    def _divergence(self, over: list[t.Var], p: t.Term, rest: t.Term) -> str | None:
        for node in walk(rest):
            if isinstance(node, t.Power) and rest is p * t.Builtin("log", (p / node.base,)):
                first, second = self._vector(p, over), self._vector(node.base, over)
                if first and second:
                    return self._using(_KL, rf"\mathrm{{KL}}\bigl({first} \,\|\, {second}\bigr)")
        return None

    def _vector(self, term: t.Term, over: Sequence[t.Var]) -> str | None:
        """The term as a vector with the indices `over` left out, if it is linear in tables."""
        match term:
            case t.Add(parts):
                vectors = [self._vector(each, over) for each in parts]
                if all(vectors):
                    return " + ".join(filter(None, vectors)).replace("+ -", "- ")
            case t.Multiply((*scalars, last)) if set(over).isdisjoint(free(t.multiply(*scalars))):
                if vector := self._vector(last, over):
                    shown = self._bracket(vector) if isinstance(last, t.Add) else vector
                    return self.latex(t.multiply(*scalars, t.Var(shown, t.REAL)))
            case t.Apply(table, args) if set(over).isdisjoint(free(table)) and not is_auxiliary(
                table
            ):
                cut = len(args) - len(over)
                if cut >= 0 and list(args[cut:]) == list(over):
                    if not any(each in free(arg) for each in over for arg in args[:cut]):
                        return self._section(table, args[:cut], over)
        return None

    def _section(self, table: t.Table, given: tuple[t.Term, ...], over: Sequence[t.Var]) -> str:
        if all(each.sort is t.INTEGER for each in given):
            dots = (t.Var("", each.over) for each in over)
            text = self._application(table, (*given, *dots))
            text = text[: text.rindex("(")] if over[0].over.finite else text
            return text[1:-1] if text.startswith("(") and text.endswith(")") else text
        return self._application(table, (*given, *(t.Var(r"\cdot", each.over) for each in over)))

    def _name(self, table: t.Table) -> str:
        """A table that depends on a variable, such as the occupancy from a state, shows it."""
        known, starts = standard(table), [v for v in free_vars(table) if v.over is t.STATE]
        if known and known.letter in ("d", r"\nu") and starts:
            return f"{table.name}_{{{self._list(tuple(starts))}}}"
        return table.name

    def _expectation(self, over: list[t.Var], body: t.Term) -> str | None:
        draws: list[str] = []
        while over and (drawn := self._draw(over, body)) is not None:
            law, rest = drawn
            (var, *over), body = over, rest
            if isinstance(rest, t.Expect) and rest.state is var and not (over or draws):
                if var not in free(rest.body) + free(rest.process) + free(rest.action or t.ONE):
                    return self._mean(rest, law)
            draws.append(rf"{var.name} \sim {law}")
            if not over and isinstance(body, t.Reduce) and body.fold == "sum":
                if not (self._closed_fold(body) or "").startswith(
                    (r"\lVert", "(", r"\mathbb{E}_{\pi")
                ):
                    over, body = _nest(body) if body.body is not t.ONE else ([], body)
        if not draws:
            return None
        inside = self.latex(_refolded("sum", over, body) if over else body)
        subscript = r",\, ".join(draws)
        return self._using(
            _EXPECTATION, rf"\mathbb{{E}}_{{{subscript}}}{_fenced('[', inside, ']')}"
        )

    def _draw(self, over: list[t.Var], body: t.Term) -> tuple[str, t.Term] | None:
        """The law of the first variable among the body's factors, and the other factors."""
        factors = _factors(body)
        for place, factor in enumerate(factors if len(factors) > 1 else ()):
            if isinstance(factor, t.Apply) and reads_as_law(factor.table):
                law = self._vector(factor, over[:1])
                if law and set(over[1:]).isdisjoint(free(factor)):
                    return law, t.multiply(*factors[:place], *factors[place + 1 :])
        return None

    def _mean(self, mean: t.Expect, law: str = "") -> str:
        pins = []
        for sort, value in ((t.STATE, mean.state), (t.ACTION, mean.action)):
            variable = t.At(sort, mean.time)
            if law and sort is t.STATE:
                pins.append(rf"{self.latex(variable)} \sim {law}")
            elif value is not None:
                pins.append(
                    self.latex(value if value is variable else t.Compare("=", variable, value))
                )
        process, start = mean.process, ", ".join(pins)
        model = "" if process.transition.name == "P" else f", {process.transition.name}"
        under = f"_{{{process.policy.name}{model}}}"
        match mean.body:
            case t.If(event, t.ONE, t.ZERO):
                inside = self._bracket(rf"{self.latex(event)} \mid {start}")
                return self._using(_CHANCE, rf"\operatorname{{Pr}}{under}{inside}")
        inside = _fenced("[", rf"{self.latex(mean.body)} \mid {start}", "]")
        return self._using(_MEAN, rf"\mathbb{{E}}{under}{inside}")

    def _application(self, table: t.Table, args: tuple[t.Term, ...]) -> str:
        if table.name.startswith("Q[") and is_auxiliary(table):
            return self._bracket(self.latex(unfolded(t.Apply(table, args))))
        if table.name and not isinstance(table, t.Symbol):
            domain = t.Distribution() if reads_as_law(table) else t.Interval()
            table = t.Symbol(self._name(table), table.sorts, domain)
        return super()._application(table, args)

    def _quotient(self, above: list[t.Term], below: list[t.Term]) -> str:
        """A scalar denominator stays out in front: γ/(1 − γ) times the rest."""
        rest = [each for each in above if not _is_scalar(each)]
        if not all(map(_is_scalar, below)) or all(isinstance(each, t.Apply) for each in rest):
            return super()._quotient(above, below)
        scalars = [each for each in above if _is_scalar(each)]
        return rf"{super()._quotient(scalars, below)} \, {self._factors(rest)}"

    def _factors(self, factors: list[t.Term]) -> str:
        shown = [
            self._bracket(self.latex(each)) if self._is_open_ended(each) else self._operand(each)
            for each in factors[:-1]
        ]
        return r" \, ".join([*shown, self._operand(factors[-1])])

    def _is_open_ended(self, term: t.Term) -> bool:
        if isinstance(term, t.Reduce):
            return term.body is not t.ONE and not self._closed_fold(term)
        if isinstance(term, t.Derivative):
            return not isinstance(term.body, t.Apply | t.Builtin | t.Add | t.Multiply)
        is_bare_log = (
            isinstance(term, t.Builtin) and term.name == "log" and isinstance(term.args[0], t.Apply)
        )
        return is_bare_log or super()._is_open_ended(term)

    def _base(self, term: t.Term) -> str:
        is_size = isinstance(term, t.Reduce) and term.fold == "sum" and term.body is t.ONE
        return self.latex(term) if is_size else super()._base(term)

    def _bracket(self, text: str) -> str:
        return _fenced("(", text, ")")


def _refolded(fold: t.Fold, over: Sequence[t.Var], body: t.Term) -> t.Reduce:
    inner = _refolded(fold, over[1:], body) if over[1:] else body
    return t.Reduce(fold, over[0], inner)
