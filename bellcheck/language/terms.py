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
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import lru_cache
from types import UnionType
from typing import Any, Literal, NoReturn, TypeAlias
from weakref import WeakValueDictionary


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


_NODES: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()


class _Interned(type):
    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        try:
            known = None if kwargs else _NODES.get((cls, *args))
            if known is not None:
                return known
            made = super().__call__(*args, **kwargs)
            return _NODES.setdefault((cls, *vars(made).values()), made)
        except TypeError as error:
            if any(isinstance(each, list | dict | set) for each in (*args, *kwargs.values())):
                raise ClaimError(f"{cls.__name__} takes a tuple where it takes several") from error
            raise


@dataclass(frozen=True, eq=False)
class Node(metaclass=_Interned):
    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))


@dataclass(frozen=True, eq=False)
class Sort(Node):
    """REAL, INTEGER, or a finite non-empty set: of any size, unless `members` names them all."""

    name: str
    members: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        named = isinstance(self.members, tuple) and all(isinstance(m, str) for m in self.members)
        if not (isinstance(self.name, str) and self.name and named):
            raise ClaimError('write Sort("arm"), or Sort("coin", ("heads", "tails"))')

    @property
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
    @property
    def sort(self) -> Sort:
        """REAL, INTEGER or a finite sort. An integer may stand wherever a real may."""
        known: Sort | None = vars(self).get("_sort")
        if known is None:
            known = vars(self)["_sort"] = _sort_of(self)
        return known

    def __add__(self, other: Value) -> Term:
        return add(self, other)

    def __radd__(self, other: Value) -> Term:
        return add(other, self)

    def __sub__(self, other: Value) -> Term:
        return add(self, -as_term(other))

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


@dataclass(frozen=True, eq=False)
class Number(Term):
    value: Fraction


@dataclass(frozen=True, eq=False)
class Var(Term):
    """An index of a finite sort, or an integer. Free in a claim, an integer is any n ≥ 0."""

    name: str
    over: Sort

    def __post_init__(self) -> None:
        require(self.name, str, "a variable's name is a string")
        require(self.over, Sort, f"{self.name} ranges over a sort such as STATE")


@dataclass(frozen=True, eq=False)
class Member(Term):
    """One of the named members of a sort."""

    of: Sort
    position: int

    def __post_init__(self) -> None:
        require(self.of, Sort, "Member takes a sort with named members")
        if self.of.members and self.position not in range(len(self.of.members)):
            raise ClaimError(f"the sort '{self.of.name}' has no member at {self.position!r}")


@dataclass(frozen=True, eq=False)
class Interval(Node):
    """Each entry lies between the ends; None is no bound."""

    low: Fraction | None = None
    high: Fraction | None = None
    open_low: bool = False
    open_high: bool = False

    def __post_init__(self) -> None:
        for end in (self.low, self.high):
            require(end, int | Fraction | None, "an interval ends at an int, a Fraction or None")


@dataclass(frozen=True, eq=False)
class Distribution(Node):
    """Entries are nonnegative and sum to one over the last `over` arguments."""

    over: int = 1
    positive: bool = False


class Table(Node):
    """A function of finite indices and integers. Its name is LaTeX."""

    name: str

    @property
    def sorts(self) -> tuple[Sort, ...]:
        if isinstance(self, Symbol):
            return self.takes
        assert isinstance(self, Function | Recursive | FixedPoint)
        return tuple(param.over for param in self.params)

    def __call__(self, *args: Value) -> Term:
        terms = tuple(as_term(arg) for arg in args)
        given = tuple(term.sort for term in terms)
        if given != self.sorts:
            wanted, got = (", ".join(sort.name for sort in each) for each in (self.sorts, given))
            raise ClaimError(f"{self.name} takes ({wanted}), not ({got})")
        return Apply(self, terms)


Role: TypeAlias = Literal["", "transition", "reward", "policy", "start", "discount"]


@dataclass(frozen=True, eq=False)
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


@dataclass(frozen=True, eq=False)
class Function(Table):
    """A named abbreviation. The body may mention variables, and `At`, of the place of use."""

    name: str
    params: tuple[Var, ...]
    body: Term


@dataclass(frozen=True, eq=False)
class Recursive(Table):
    """Defined by recursion on its integer parameters; in the body, `unknown` is itself."""

    name: str
    params: tuple[Var, ...]
    body: Term
    unknown: Symbol


@dataclass(frozen=True, eq=False)
class FixedPoint(Table):
    """The only table over finite sorts that equals its body, in which `unknown` is itself."""

    name: str
    params: tuple[Var, ...]
    body: Term
    unknown: Symbol


@dataclass(frozen=True, eq=False)
class Apply(Term):
    table: Table
    args: tuple[Term, ...]


@dataclass(frozen=True, eq=False)
class Add(Term):
    terms: tuple[Term, ...]


@dataclass(frozen=True, eq=False)
class Multiply(Term):
    factors: tuple[Term, ...]


@dataclass(frozen=True, eq=False)
class Power(Term):
    """0⁰ is 1. An exponent that is not an integer needs a base that is not negative."""

    base: Term
    exponent: Term


@dataclass(frozen=True, eq=False)
class Builtin(Term):
    name: Literal["abs", "log", "exp", "max", "min"]
    args: tuple[Term, ...]


@dataclass(frozen=True, eq=False)
class If(Term):
    condition: Condition
    then: Term
    otherwise: Term


Fold: TypeAlias = Literal["sum", "product", "max", "min"]


@dataclass(frozen=True, eq=False)
class Reduce(Term):
    """A fold over a finite sort."""

    fold: Fold
    var: Var
    body: Term


@dataclass(frozen=True, eq=False)
class Series(Term):
    """A fold over the integers first..last; `last` None makes it an infinite sum.

    When last < first a sum is 0, a product is 1, and max and min are undefined.
    """

    fold: Fold
    var: Var
    first: Term
    last: Term | None
    body: Term


@dataclass(frozen=True, eq=False)
class ArgMax(Term):
    """Of the maximisers of `body`, the first of those with the largest `preference`.

    With an arbitrary symbol as the preference, a claim covers every way to break ties.
    """

    var: Var
    body: Term
    preference: Term


@dataclass(frozen=True, eq=False)
class Limit(Term):
    """The limit as the integer `var` grows."""

    var: Var
    body: Term


@dataclass(frozen=True, eq=False)
class Derivative(Term):
    """The derivative of `body` in the scalar symbol `step`, which it binds, at step = 0."""

    step: Symbol
    body: Term


@dataclass(frozen=True, eq=False)
class At(Term):
    """The trajectory's state, action or signal at a time.

    The nearest `Expect` around it binds it. Outside any, the trajectory is arbitrary: any
    sequence at all, whatever its probability.
    """

    of: Sort
    time: Term


@dataclass(frozen=True, eq=False)
class Process(Node):
    """How a trajectory unfolds. Each table may take the time t as an extra first argument.

    `policy(s, a)` draws A_t and `transition(s, a, s')` draws S_{t+1}. Each of `signals` draws one
    more variable of time t, of its own last sort, from (s, x), (s, a, x) or (s, a, s', x).
    A table whose rows are not distributions leaves the process undefined.
    """

    policy: Table
    transition: Table
    signals: tuple[Table, ...] = ()


@dataclass(frozen=True, eq=False)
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


@dataclass(frozen=True, eq=False)
class Compare(Condition):
    """Members of a finite sort are compared with "=" only."""

    sign: Sign
    left: Term
    right: Term


@dataclass(frozen=True, eq=False)
class Proportional(Condition):
    """left = c · right at every value of the finite variables `over`, for one c > 0."""

    left: Term
    right: Term
    over: tuple[Var, ...]


@dataclass(frozen=True, eq=False)
class And(Condition):
    parts: tuple[Condition, ...]


@dataclass(frozen=True, eq=False)
class Or(Condition):
    parts: tuple[Condition, ...]


@dataclass(frozen=True, eq=False)
class Not(Condition):
    part: Condition


@dataclass(frozen=True, eq=False)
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
                constant += part.value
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
                constant *= part.value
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


def _sort_of(term: Term) -> Sort:
    match term:
        case Number(value):
            return INTEGER if value.denominator == 1 else REAL
        case Var(_, sort) | Member(sort, _) | At(sort, _):
            return sort
        case Apply(Symbol(result=sort), _):
            return sort
        case Apply(Function(body=body), _):
            return body.sort
        case Apply(Recursive(unknown=unknown), _):
            return unknown.result
        case Add(parts) | Multiply(parts) | Builtin("abs" | "max" | "min", parts):
            return INTEGER if all(part.sort is INTEGER for part in parts) else REAL
        case If(_, then, otherwise):
            return then.sort if then.sort is otherwise.sort else REAL
        case ArgMax(var, _, _):
            return var.over
    return REAL
