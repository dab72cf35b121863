"""Terms and conditions as LaTeX."""

from __future__ import annotations

from bellcheck.language.terms import (
    ACTION,
    INTEGER,
    ONE,
    STATE,
    ZERO,
    Add,
    And,
    Apply,
    ArgMax,
    At,
    Builtin,
    Compare,
    Derivative,
    Distribution,
    Expect,
    ForAll,
    Function,
    If,
    Limit,
    Member,
    Multiply,
    Node,
    Not,
    Number,
    Or,
    Power,
    Proportional,
    Reduce,
    Series,
    Sort,
    Symbol,
    Table,
    Term,
    Var,
    multiply,
    power,
)

_FOLDS = {"sum": r"\sum", "product": r"\prod", "max": r"\max", "min": r"\min"}
SIGNS = {"=": "=", "<=": r"\le", "<": "<", ">=": r"\ge", ">": ">"}


def to_latex(node: Node) -> str:
    """Each sum and product as it was written."""
    return Printer().latex(node)


def _letter(sort: Sort) -> str:
    return "X" if sort.name == "outcome" else sort.name[0].upper()


class Printer:
    def latex(self, node: Node) -> str:
        match node:
            case Number(value) if value.denominator == 1:
                return str(value)
            case Number(value):
                return (
                    "-" * (value < 0) + rf"\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
                )
            case Var(name, _):
                return name
            case Member(sort, position):
                return rf"\text{{{sort.members[position]}}}"
            case At(sort, time):
                return f"{_letter(sort)}_{{{self.latex(time)}}}"
            case Apply(table, args):
                return self._application(table, args)
            case Add(terms):
                return self._sum(terms)
            case Multiply(factors):
                return self._product(factors)
            case Power(_, Number(value)) if value < 0:
                return self._product((node,))
            case Power(base, Number(value)) if value * 2 == 1:
                return rf"\sqrt{{{self.latex(base)}}}"
            case Power(base, exponent):
                return f"{self._base(base)}^{{{self.latex(exponent)}}}"
            case Builtin("abs", (arg,)):
                return rf"\left|{self.latex(arg)}\right|"
            case Builtin(name, args):
                return f"\\{name}({self._list(args)})"
            case If(condition, then, otherwise) if then is ONE and otherwise is ZERO:
                return rf"\mathbf{{1}}[{self.latex(condition)}]"
            case If(condition, then, otherwise):
                return (
                    rf"\begin{{cases}} {self.latex(then)} & {self.latex(condition)} \\ "
                    rf"{self.latex(otherwise)} & \text{{otherwise}} \end{{cases}}"
                )
            case Reduce(fold, var, body):
                return f"{_FOLDS[fold]}_{{{var.name}}} {self._operand(body)}"
            case Series(fold, var, first, last, body):
                end = r"\infty" if last is None else self.latex(last)
                start = f"{var.name}={self.latex(first)}"
                return f"{_FOLDS[fold]}_{{{start}}}^{{{end}}} {self._operand(body)}"
            case ArgMax(var, body, _):
                return rf"\operatorname{{argmax}}_{{{var.name}}} {self._operand(body)}"
            case Limit(var, body):
                return rf"\lim_{{{var.name} \to \infty}} {self._operand(body)}"
            case Derivative(_, body):
                return rf"\nabla_\theta \left({self.latex(body)}\right)"
            case Expect(process, time, state, action, body):
                pins = [Compare("=", At(STATE, time), state)]
                pins += [] if action is None else [Compare("=", At(ACTION, time), action)]
                inside = rf"{self.latex(body)} \mid {self._list(tuple(pins))}"
                return rf"\mathbb{{E}}_{{{process.policy.name}}}\left[{inside}\right]"
            case Compare(sign, left, right):
                return f"{self.latex(left)} {SIGNS[sign]} {self.latex(right)}"
            case Proportional(left, right, _):
                return rf"{self.latex(left)} \propto {self.latex(right)}"
            case And(parts) | Or(parts):
                word = r" \text{ and } " if isinstance(node, And) else r" \text{ or } "
                return word.join(map(self._clause, parts))
            case Not(Compare("=", left, right)):
                return rf"{self.latex(left)} \ne {self.latex(right)}"
            case Not(ForAll(var, Not(body))):
                return rf"\exists {var.name}:\ {self.latex(body)}"
            case Not(part):
                return rf"\neg\left({self.latex(part)}\right)"
            case ForAll(var, body):
                return rf"\forall {var.name}:\ {self.latex(body)}"
        assert isinstance(node, Table), node
        return node.name

    def _list(self, nodes: tuple[Node, ...]) -> str:
        return ", ".join(map(self.latex, nodes))

    def _clause(self, node: Node) -> str:
        return self.latex(node) if isinstance(node, Compare) else self._bracket(self.latex(node))

    def _application(self, table: Table, args: tuple[Term, ...]) -> str:
        if isinstance(table, Function) and not table.name:
            pins = ", ".join(
                f"{p.name}={self.latex(x)}" for p, x in zip(table.params, args, strict=True)
            )
            return rf"\left.{self.latex(table.body)}\right|_{{{pins}}}"
        times = tuple(arg for arg, sort in zip(args, table.sorts, strict=True) if sort is INTEGER)
        rest = tuple(
            arg for arg, sort in zip(args, table.sorts, strict=True) if sort is not INTEGER
        )
        name = table.name
        if times:
            name = (f"{{{name}}}" if "_" in name else name) + f"_{{{self._list(times)}}}"
        if isinstance(table, Symbol) and isinstance(table.domain, Distribution):
            cut = len(rest) - table.domain.over
            if cut:
                return rf"{name}({self._list(rest[cut:])} \mid {self._list(rest[:cut])})"
        return f"{name}({self._list(rest)})" if rest else name

    def _sum(self, terms: tuple[Term, ...]) -> str:
        parts = [self.latex(term) for term in terms]
        if parts[0].startswith("-") and isinstance(terms[-1], Number) and terms[-1].value > 0:
            parts.insert(0, parts.pop())
        return parts[0] + "".join(f" - {p[1:]}" if p[0] == "-" else f" + {p}" for p in parts[1:])

    def _product(self, factors: tuple[Term, ...]) -> str:
        above: list[Term] = []
        below: list[Term] = []
        sign = ""
        for factor in factors:
            match factor:
                case Number(value) if value < 0:
                    sign = "-"
                    above += [] if value == -1 else [Number(-value)]
                case Power(base, Number(value)) if value < 0:
                    below.append(power(base, -value))
                case _:
                    above.append(factor)
        if below:
            return sign + self._quotient(above, below)
        return sign + self._factors(above)

    def _quotient(self, above: list[Term], below: list[Term]) -> str:
        return rf"\frac{{{self.latex(multiply(*above))}}}{{{self.latex(multiply(*below))}}}"

    def _factors(self, factors: list[Term]) -> str:
        closed = [
            self._bracket(self.latex(each)) if self._is_open_ended(each) else self._operand(each)
            for each in factors[:-1]
        ]
        return " ".join([*closed, self._operand(factors[-1])])

    def _is_open_ended(self, term: Term) -> bool:
        return isinstance(term, Reduce | Series | ArgMax | Limit)

    def _bracket(self, text: str) -> str:
        return rf"\left({text}\right)"

    def _operand(self, term: Term) -> str:
        text = self.latex(term)
        return self._bracket(text) if isinstance(term, Add) or text.startswith("-") else text

    def _base(self, term: Term) -> str:
        text = self.latex(term)
        simple = isinstance(term, Var | Apply) or text.isdigit()
        return text if simple and "^" not in text else self._bracket(text)
