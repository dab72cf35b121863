"""The typed terms in which every claim is stated.

A term is a number or a member of a finite sort. Vectors, matrices and operators are sugar over
indices, so they have no node here. Nodes are interned: equal structure is the same object, and
`==` is identity. State an equation with `equal`.

A term can be undefined on an instance: division by zero, the log of a number that is not
positive, a series that diverges, a fixed point that is not unique, a trajectory read before its
start. Undefinedness spreads to every term around it, except through the branch of an `If` that is
not taken. An instance on which a claim is undefined says nothing about the claim.
"""

from __future__ import annotations

import reprlib
from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, fields
from fractions import Fraction
from functools import lru_cache
from types import UnionType
from typing import Any, ClassVar, Literal, NoReturn, Self, TypeAlias, TypeVar, dataclass_transform
from weakref import ref

from bellcheck.lazy import lazy

T = TypeVar("T")


class ClaimError(ValueError):
    """A term or claim that is not well formed."""


def shown(value: object) -> str:
    """A value that was given by mistake, in a few words."""
    match value:
        case Table(name=name):
            return f"the table {name}"
        case Var(name):
            return f"the variable {name}"
        case Sort(name):
            return f"the sort '{name}'"
        case Term() | Condition():
            return "a term" if isinstance(value, Term) else "a condition"
        case bool():
            return f"{value} (write x == y as equal(x, y))"
        case str() | int() | float() | None:
            return reprlib.repr(value)
    return f"a {type(value).__name__}"


def require(value: object, kind: type | UnionType, rule: str) -> None:
    if not isinstance(value, kind):
        raise ClaimError(f"{rule}, not {shown(value)}")


class _Entry(ref[Any]):
    __slots__ = ("key",)
    key: tuple[Any, ...]


_NODES: dict[tuple[Any, ...], _Entry] = {}


def _forget(entry: _Entry, nodes: dict[tuple[Any, ...], _Entry] = _NODES) -> None:
    if nodes.get(entry.key) is entry:
        del nodes[entry.key]


@dataclass_transform(frozen_default=True, eq_default=False)
def _node(cls: type[T]) -> type[T]:
    """Only the fields: generating each class's own methods would slow every start."""
    cls.__doc__ = cls.__doc__ or cls.__name__
    made: Any = dataclass(init=False, repr=False, eq=False)(cls)
    made._defaults = {each.name: each.default for each in fields(made)}
    return cls


def _arranged(cls: type[Node], args: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
    """A value for each field, in order."""
    names: tuple[str, ...] = cls.__match_args__
    rest = [named.pop(name, cls._defaults[name]) for name in names[len(args) :]]
    if named or len(args) > len(names) or MISSING in rest:
        raise TypeError(f"{cls.__name__} takes ({', '.join(names)})")
    return (*args, *rest)


@_node
class Node:
    _defaults: ClassVar[dict[str, Any]]

    def __new__(cls, *args: Any, **named: Any) -> Self:
        if named or len(args) != len(cls._defaults):
            args = _arranged(cls, args, named)
        key = (cls, *args)
        try:
            entry = _NODES.get(key)
        except TypeError as error:
            raise ClaimError(f"{cls.__name__} takes a tuple where it takes several") from error
        made: Self | None = None if entry is None else entry()
        if made is None:
            made = object.__new__(cls)
            made.__dict__.update(zip(cls._defaults, args))  # noqa: B905
            made.__post_init__()
            entry = _Entry(made, _forget)
            entry.key = key
            # Another thread may have made it meanwhile.
            if (first := _NODES.setdefault(key, entry)()) is not None:
                return first  # type: ignore[no-any-return]
            _NODES[key] = entry
        return made

    def __post_init__(self) -> None:
        """Where a kind of node may refuse its fields."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, name) for name in self._defaults)

    def __repr__(self) -> str:
        given = (f"{name}={getattr(self, name)!r}" for name in self._defaults)
        return f"{type(self).__name__}({', '.join(given)})"

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __delattr__(self, name: str) -> None:
        raise FrozenInstanceError(f"cannot delete field {name!r}")


@_node
class Sort(Node):
    """REAL, INTEGER, or a finite non-empty set: of any size, unless `members` names them all."""

    name: str
    members: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        named = isinstance(self.members, tuple) and all(isinstance(m, str) for m in self.members)
        if not (isinstance(self.name, str) and self.name and named):
            raise ClaimError('write Sort("arm"), or Sort("coin", ("heads", "tails"))')

    @lazy
    def finite(self) -> bool:
        return self is not REAL and self is not INTEGER


REAL = Sort("real")
INTEGER = Sort("integer")
STATE = Sort("state")
ACTION = Sort("action")
OUTCOME = Sort("outcome")  # Which of its finitely many values a random reward takes.
OBSERVATION = Sort("observation")
PARAMETER = Sort("parameter")  # A coordinate of θ.


class Term(Node):
    @lazy
    def sort(self) -> Sort:
        """REAL, INTEGER or a finite sort. An integer may stand wherever a real may."""
        rule = _SORTS.get(type(self))
        return REAL if rule is None else rule(self)

    def __add__(self, other: Value) -> Term:
        return add(self, other)

    def __radd__(self, other: Value) -> Term:
        return add(other, self)

    def __sub__(self, other: Value) -> Term:
        return add(self, multiply(-1, other))

    def __rsub__(self, other: Value) -> Term:
        return add(other, -self)

    def __neg__(self) -> Term:
        return multiply(-1, self)

    def __mul__(self, other: Value) -> Term:
        return multiply(self, other)

    def __rmul__(self, other: Value) -> Term:
        return multiply(other, self)

    def __truediv__(self, other: Value) -> Term:
        return multiply(self, power(other, -1))

    def __rtruediv__(self, other: Value) -> Term:
        return multiply(other, power(self, -1))

    def __pow__(self, other: Value) -> Term:
        return power(self, other)

    def __rpow__(self, other: Value) -> Term:
        return power(other, self)

    def __and__(self, other: object) -> NoReturn:
        raise ClaimError("& and | join conditions: bracket each, as in (x <= y) & (y <= z)")

    __rand__ = __or__ = __ror__ = __and__

    def __abs__(self) -> Term:
        return Builtin("abs", (_numeric(self),))

    def __le__(self, other: Value) -> Compare:
        return compare("<=", self, other)

    def __lt__(self, other: Value) -> Compare:
        return compare("<", self, other)

    def __ge__(self, other: Value) -> Compare:
        return compare(">=", self, other)

    def __gt__(self, other: Value) -> Compare:
        return compare(">", self, other)


Value: TypeAlias = Term | int | Fraction


@_node
class Number(Term):
    value: Fraction


@_node
class Var(Term):
    """An index of a finite sort, or an integer. Free in a claim, an integer is any n ≥ 0."""

    name: str
    over: Sort

    def __post_init__(self) -> None:
        require(self.name, str, "a variable's name is a string")
        require(self.over, Sort, f"{self.name} ranges over a sort such as STATE")


@_node
class Member(Term):
    """One of the named members of a sort."""

    of: Sort
    position: int

    def __post_init__(self) -> None:
        require(self.of, Sort, "Member takes a sort with named members")
        if self.of.members and self.position not in range(len(self.of.members)):
            raise ClaimError(f"the sort '{self.of.name}' has no member at {self.position!r}")


@_node
class Interval(Node):
    """Each entry lies between the ends; None is no bound."""

    low: Fraction | None = None
    high: Fraction | None = None
    open_low: bool = False
    open_high: bool = False

    def __post_init__(self) -> None:
        for end in (self.low, self.high):
            require(end, int | Fraction | None, "an interval ends at an int, a Fraction or None")


@_node
class Distribution(Node):
    """Entries are nonnegative and sum to one over the last `over` arguments."""

    over: int = 1
    positive: bool = False


class Table(Node):
    """A function of finite indices and integers. Its name is LaTeX."""

    name: str

    @lazy
    def sorts(self) -> tuple[Sort, ...]:
        if isinstance(self, Symbol):
            return self.takes
        assert isinstance(self, Function | Recursive | FixedPoint)
        return tuple(param.over for param in self.params)

    def __call__(self, *args: Value) -> Term:
        terms = tuple([arg if isinstance(arg, Term) else as_term(arg) for arg in args])
        given = tuple([term.sort for term in terms])
        if given != self.sorts:
            wanted, got = (", ".join(sort.name for sort in each) for each in (self.sorts, given))
            raise ClaimError(f"{self.name} takes ({wanted}), not ({got})")
        return Apply(self, terms)


Role: TypeAlias = Literal["", "transition", "reward", "policy", "start", "discount"]


@_node
class Symbol(Table):
    """An arbitrary table: a claim speaks of every way to fill it within `domain`.

    With a finite `result` it is an arbitrary map into that sort, such as a deterministic policy.
    An integer argument may be any integer, negative ones too. `role` changes no meaning: it
    guides the search and the drawing of a counterexample.
    """

    name: str
    takes: tuple[Sort, ...] = ()
    domain: Interval | Distribution = Interval()
    result: Sort = REAL
    role: Role = ""

    def __post_init__(self) -> None:
        require(self.name, str, "a symbol's name is a string of LaTeX")
        require(self.takes, tuple, f"{self.name} takes a tuple of sorts")
        for sort in (*self.takes, self.result):
            require(sort, Sort, f"each argument of {self.name} is a sort such as STATE")
        require(self.domain, Interval | Distribution, "a range is an Interval such as UNIT")


@_node
class Function(Table):
    """A named abbreviation. The body may mention variables, and `At`, of the place of use."""

    name: str
    params: tuple[Var, ...]
    body: Term


@_node
class Recursive(Table):
    """Defined by recursion on its integer parameters; in the body, `unknown` is itself."""

    name: str
    params: tuple[Var, ...]
    body: Term
    unknown: Symbol


@_node
class FixedPoint(Table):
    """The only table over finite sorts that equals its body, in which `unknown` is itself."""

    name: str
    params: tuple[Var, ...]
    body: Term
    unknown: Symbol


@_node
class Apply(Term):
    table: Table
    args: tuple[Term, ...]


@_node
class Add(Term):
    terms: tuple[Term, ...]


@_node
class Multiply(Term):
    factors: tuple[Term, ...]


@_node
class Power(Term):
    """0⁰ is 1. An exponent that is not an integer needs a base that is not negative."""

    base: Term
    exponent: Term


@_node
class Builtin(Term):
    name: Literal["abs", "log", "exp", "max", "min"]
    args: tuple[Term, ...]


@_node
class If(Term):
    condition: Condition
    then: Term
    otherwise: Term


Fold: TypeAlias = Literal["sum", "product", "max", "min"]


@_node
class Reduce(Term):
    """A fold over a finite sort."""

    fold: Fold
    var: Var
    body: Term


@_node
class Series(Term):
    """A fold over the integers first..last; `last` None makes it an infinite sum.

    When last < first a sum is 0, a product is 1, and max and min are undefined.
    """

    fold: Fold
    var: Var
    first: Term
    last: Term | None
    body: Term


@_node
class ArgMax(Term):
    """Of the maximisers of `body`, the first of those with the largest `preference`.

    With an arbitrary symbol as the preference, a claim covers every way to break ties.
    """

    var: Var
    body: Term
    preference: Term


@_node
class Limit(Term):
    """The limit as the integer `var` grows."""

    var: Var
    body: Term


@_node
class Derivative(Term):
    """The derivative of `body` in the scalar symbol `step`, which it binds, at step = 0."""

    step: Symbol
    body: Term


@_node
class At(Term):
    """The trajectory's state, action or signal at a time.

    The nearest `Expect` around it binds it. Outside any, the trajectory is arbitrary: any
    sequence at all, whatever its probability.
    """

    of: Sort
    time: Term


@_node
class Process(Node):
    """How a trajectory unfolds. Each table may take the time t as an extra first argument.

    `policy(s, a)` draws A_t and `transition(s, a, s')` draws S_{t+1}. Each of `signals` draws one
    more variable of time t, of its own last sort, from (s, x), (s, a, x) or (s, a, s', x).
    A table whose rows are not distributions leaves the process undefined.
    """

    policy: Table
    transition: Table
    signals: tuple[Table, ...] = ()


@_node
class Expect(Term):
    """The mean of `body` over trajectories that are in `state` at `time`, and take `action`.

    With `action` None the policy draws it. Only `body` is under the binder. The mean of an
    infinite sum is the sum of the means of its summands.
    """

    process: Process
    time: Term
    state: Term
    action: Term | None
    body: Term


class Condition(Node):
    def __bool__(self) -> bool:
        raise ClaimError("a condition has no truth value in Python: write a <= x <= b as two")

    def __and__(self, other: Condition) -> Condition:
        require(other, Condition, "& joins two conditions, each in brackets")
        return And((self, other))

    def __or__(self, other: Condition) -> Condition:
        require(other, Condition, "| joins two conditions, each in brackets")
        return Or((self, other))

    def __invert__(self) -> Condition:
        return Not(self)


Sign: TypeAlias = Literal["=", "<=", "<", ">=", ">"]


@_node
class Compare(Condition):
    """Members of a finite sort are compared with "=" only."""

    sign: Sign
    left: Term
    right: Term


@_node
class Proportional(Condition):
    """left = c · right at every value of the finite variables `over`, for one c > 0."""

    left: Term
    right: Term
    over: tuple[Var, ...]


@_node
class And(Condition):
    parts: tuple[Condition, ...]


@_node
class Or(Condition):
    parts: tuple[Condition, ...]


@_node
class Not(Condition):
    part: Condition


@_node
class ForAll(Condition):
    """Over a finite sort, or over every integer n ≥ 0."""

    var: Var
    body: Condition


def as_term(value: Value) -> Term:
    if isinstance(value, Term):
        return value
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        return _number(value)
    if isinstance(value, float):
        raise ClaimError(f"{value!r} is not exact: use a term, an int or a Fraction")
    advice = ": call it with its arguments" if isinstance(value, Table) else ""
    raise ClaimError(f"expected a term or a number, not {shown(value)}{advice}")


def compare(sign: Sign, left: Value, right: Value) -> Compare:
    return Compare(sign, _numeric(left), _numeric(right))


@lru_cache(maxsize=1024, typed=True)
def _number(value: int | Fraction) -> Term:
    return Number(Fraction(value))


def _numeric(value: Value) -> Term:
    term = as_term(value)
    if term.sort.finite:
        raise ClaimError(f"a member of the sort '{term.sort.name}' is not a number")
    return term


ZERO, ONE = as_term(0), as_term(1)


@lru_cache(maxsize=8192, typed=True)
def add(*values: Value) -> Term:
    constant: Fraction | int = 0
    terms = []
    for term in map(_numeric, values):
        for part in term.terms if isinstance(term, Add) else (term,):
            if isinstance(part, Number):
                constant = constant + part.value if constant else part.value
            else:
                terms.append(part)
    if constant or not terms:
        terms.append(as_term(constant))
    return terms[0] if len(terms) == 1 else Add(tuple(terms))


@lru_cache(maxsize=8192, typed=True)
def multiply(*values: Value) -> Term:
    constant: Fraction | int = 1
    factors = []
    for term in map(_numeric, values):
        for part in term.factors if isinstance(term, Multiply) else (term,):
            if isinstance(part, Number):
                constant = part.value if constant == 1 else constant * part.value
            else:
                factors.append(part)
    if constant != 1 or not factors:
        factors.insert(0, as_term(constant))
    return factors[0] if len(factors) == 1 else Multiply(tuple(factors))


_LARGEST_FOLDED_BITS = 4096


def power(base: Value, exponent: Value) -> Term:
    base, exponent = _numeric(base), _numeric(exponent)
    if exponent is ONE:
        return base
    if isinstance(base, Number) and isinstance(exponent, Number) and base.value:
        bits = max(base.value.numerator.bit_length(), base.value.denominator.bit_length())
        if exponent.value.denominator == 1 and abs(exponent.value) * bits <= _LARGEST_FOLDED_BITS:
            return Number(base.value**exponent.value.numerator)
    return Power(base, exponent)


def _common_sort(parts: tuple[Term, ...]) -> Sort:
    for part in parts:
        if part.sort is not INTEGER:
            return REAL
    return INTEGER


def _result_of(table: Table) -> Sort:
    if isinstance(table, Symbol):
        return table.result
    if isinstance(table, Function):
        return table.body.sort
    return table.unknown.result if isinstance(table, Recursive) else REAL


_SORTS: dict[type, Callable[[Any], Sort]] = {
    Number: lambda term: INTEGER if term.value.denominator == 1 else REAL,
    Var: lambda term: term.over,
    Member: lambda term: term.of,
    At: lambda term: term.of,
    Apply: lambda term: _result_of(term.table),
    Add: lambda term: _common_sort(term.terms),
    Multiply: lambda term: _common_sort(term.factors),
    Builtin: lambda term: REAL if term.name in ("log", "exp") else _common_sort(term.args),
    If: lambda term: term.then.sort if term.then.sort is term.otherwise.sort else REAL,
    ArgMax: lambda term: term.var.over,
}
