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
_SIGNS = {"=": "=", "<=": r"\le", "<": "<", ">=": r"\ge", ">": ">"}
_OPEN_ENDED = (Reduce, Series, ArgMax, Limit)


def to_latex(node: Node) -> str:
    match node:
        case Number(value) if value.denominator == 1:
            return str(value)
        case Number(value):
            return "-" * (value < 0) + rf"\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
        case Var(name, _):
            return name
        case Member(sort, position):
            return rf"\text{{{sort.members[position]}}}"
        case At(sort, time):
            return f"{_letter(sort)}_{{{to_latex(time)}}}"
        case Apply(table, args):
            return _application(table, args)
        case Add(terms):
            return _sum(terms)
        case Multiply(factors):
            return _product(factors)
        case Power(_, Number(value)) if value < 0:
            return _product((node,))
        case Power(base, Number(value)) if value * 2 == 1:
            return rf"\sqrt{{{to_latex(base)}}}"
        case Power(base, exponent):
            return f"{_base(base)}^{{{to_latex(exponent)}}}"
        case Builtin("abs", (arg,)):
            return rf"\left|{to_latex(arg)}\right|"
        case Builtin(name, args):
            return f"\\{name}({_list(args)})"
        case If(condition, then, otherwise) if then is ONE and otherwise is ZERO:
            return rf"\mathbf{{1}}[{to_latex(condition)}]"
        case If(condition, then, otherwise):
            return (
                rf"\begin{{cases}} {to_latex(then)} & {to_latex(condition)} \\ "
                rf"{to_latex(otherwise)} & \text{{otherwise}} \end{{cases}}"
            )
        case Reduce(fold, var, body):
            return f"{_FOLDS[fold]}_{{{var.name}}} {_operand(body)}"
        case Series(fold, var, first, last, body):
            end = r"\infty" if last is None else to_latex(last)
            return f"{_FOLDS[fold]}_{{{var.name}={to_latex(first)}}}^{{{end}}} {_operand(body)}"
        case ArgMax(var, body, _):
            return rf"\operatorname{{argmax}}_{{{var.name}}} {_operand(body)}"
        case Limit(var, body):
            return rf"\lim_{{{var.name} \to \infty}} {_operand(body)}"
        case Derivative(_, body):
            return rf"\nabla_\theta \left({to_latex(body)}\right)"
        case Expect(process, time, state, action, body):
            pins = [Compare("=", At(STATE, time), state)]
            pins += [] if action is None else [Compare("=", At(ACTION, time), action)]
            inside = rf"{to_latex(body)} \mid {_list(tuple(pins))}"
            return rf"\mathbb{{E}}_{{{process.policy.name}}}\left[{inside}\right]"
        case Compare(sign, left, right):
            return f"{to_latex(left)} {_SIGNS[sign]} {to_latex(right)}"
        case Proportional(left, right, _):
            return rf"{to_latex(left)} \propto {to_latex(right)}"
        case And(parts) | Or(parts):
            word = r" \text{ and } " if isinstance(node, And) else r" \text{ or } "
            return word.join(map(_clause, parts))
        case Not(Compare("=", left, right)):
            return rf"{to_latex(left)} \ne {to_latex(right)}"
        case Not(ForAll(var, Not(body))):
            return rf"\exists {var.name}:\ {to_latex(body)}"
        case Not(part):
            return rf"\neg\left({to_latex(part)}\right)"
        case ForAll(var, body):
            return rf"\forall {var.name}:\ {to_latex(body)}"
    assert isinstance(node, Table), node
    return node.name


def _letter(sort: Sort) -> str:
    return "X" if sort.name == "outcome" else sort.name[0].upper()


def _list(nodes: tuple[Node, ...]) -> str:
    return ", ".join(map(to_latex, nodes))


def _clause(node: Node) -> str:
    return to_latex(node) if isinstance(node, Compare) else rf"\left({to_latex(node)}\right)"


def _application(table: Table, args: tuple[Term, ...]) -> str:
    if isinstance(table, Function) and not table.name:
        pins = ", ".join(f"{p.name}={to_latex(x)}" for p, x in zip(table.params, args, strict=True))
        return rf"\left.{to_latex(table.body)}\right|_{{{pins}}}"
    times = tuple(arg for arg, sort in zip(args, table.sorts, strict=True) if sort is INTEGER)
    rest = tuple(arg for arg, sort in zip(args, table.sorts, strict=True) if sort is not INTEGER)
    name = table.name
    if times:
        name = (f"{{{name}}}" if "_" in name else name) + f"_{{{_list(times)}}}"
    if isinstance(table, Symbol) and isinstance(table.domain, Distribution):
        cut = len(rest) - table.domain.over
        if cut:
            return rf"{name}({_list(rest[cut:])} \mid {_list(rest[:cut])})"
    return f"{name}({_list(rest)})" if rest else name


def _sum(terms: tuple[Term, ...]) -> str:
    parts = [to_latex(term) for term in terms]
    if parts[0].startswith("-") and isinstance(terms[-1], Number) and terms[-1].value > 0:
        parts.insert(0, parts.pop())
    return parts[0] + "".join(f" - {p[1:]}" if p[0] == "-" else f" + {p}" for p in parts[1:])


def _product(factors: tuple[Term, ...]) -> str:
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
        return rf"{sign}\frac{{{to_latex(multiply(*above))}}}{{{to_latex(multiply(*below))}}}"
    closed = [_bracket(f) if isinstance(f, _OPEN_ENDED) else _operand(f) for f in above[:-1]]
    return sign + " ".join([*closed, _operand(above[-1])])


def _bracket(term: Term) -> str:
    return rf"\left({to_latex(term)}\right)"


def _operand(term: Term) -> str:
    text = to_latex(term)
    return rf"\left({text}\right)" if isinstance(term, Add) or text.startswith("-") else text


def _base(term: Term) -> str:
    text = to_latex(term)
    simple = isinstance(term, Var | Apply) or text.isdigit()
    return text if simple and "^" not in text else rf"\left({text}\right)"
