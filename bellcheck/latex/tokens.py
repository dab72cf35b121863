"""Tokens: what is left of a formula once its many spellings are resolved."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from bellcheck.latex.syntax import Span

MAX_LENGTH = 20_000  # Characters in one formula.
MAX_DEPTH = 40  # Levels of braces, brackets, scripts and arguments.
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"


class Kind(Enum):
    NAME = auto()
    NUMBER = auto()
    WORDS = auto()
    OPERATOR = auto()
    SIGN = auto()
    MARK = auto()
    RELATION = auto()
    OPEN = auto()
    CLOSE = auto()
    BAR = auto()
    COMMA = auto()  # A semicolon too.
    PERIOD = auto()
    DOTS = auto()
    PRIME = auto()
    SUB = auto()
    SUP = auto()
    GROUP = auto()  # Invisible braces.
    FENCE = auto()  # A pair of visible brackets.
    FRACTION = auto()
    ROOT = auto()
    TABLE = auto()  # An environment.
    LEAD = auto()  # A word or sign that opens a clause: ∀, "if", "where", ⟹.
    GAP = auto()  # A wide space.
    CELL = auto()
    ROW = auto()
    BAD = auto()  # `text` says why it cannot be read.

    __hash__ = object.__hash__  # Enum's own is written in Python, and kinds are looked up a lot.


@dataclass(slots=True, eq=False)
class Token:
    kind: Kind
    text: str
    start: int
    end: int
    body: list[Token] = field(default_factory=list)
    second: list[Token] = field(default_factory=list)  # A denominator, or a root's degree.
    font: str = ""
    accent: str = ""
    role: str = ""  # What a lead means, the side a delimiter faces, or a fence's other closer.
    size: str = ""  # Of a delimiter.
    spaced: bool = False  # An explicit space comes before it.
    wrappers: tuple[Span, ...] = ()  # Dissolved braces around it, innermost first.


Tokens = Sequence[Token]

SCRIPTS = frozenset({Kind.SUB, Kind.SUP, Kind.PRIME})
BLANKS = frozenset({Kind.GAP, Kind.CELL, Kind.ROW})
PUNCTUATION = frozenset({Kind.COMMA, Kind.PERIOD})
INFIXES = frozenset({Kind.SIGN, Kind.MARK, Kind.RELATION})
OPERANDS = frozenset(
    {Kind.NAME, Kind.NUMBER, Kind.WORDS, Kind.DOTS, Kind.GROUP, Kind.FENCE, Kind.CLOSE}
    | {Kind.FRACTION, Kind.ROOT, Kind.TABLE, Kind.BAD}
)


_DEPTH_CHANGES = {Kind.OPEN: 1, Kind.CLOSE: -1}


class UnreadableError(Exception):
    """Turns the member being read into an `Unparsed`."""


def extent(tokens: Tokens) -> Span:
    """The span of the tokens, widened so that it cuts no pair of braces in two."""
    first, last = tokens[0], tokens[-1]
    start, end = first.start, last.end
    for wrapper in first.wrappers:
        if wrapper[1] < last.end:
            start = wrapper[0]
    for wrapper in last.wrappers:
        if wrapper[0] > first.start:
            end = wrapper[1]
    return start, max(start, end)


def visible(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if token.kind not in BLANKS]


def trimmed(tokens: Tokens) -> list[Token]:
    """The tokens without the blanks around them and the punctuation after them."""
    start, end = 0, len(tokens)
    while end and (tokens[end - 1].kind in BLANKS or tokens[end - 1].kind in PUNCTUATION):
        end -= 1
    while start < end and tokens[start].kind in BLANKS:
        start += 1
    return list(tokens[start:end])


def split(tokens: Tokens, at: Callable[[Token], bool]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if at(token):
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def outermost(tokens: Tokens) -> list[Token]:
    """The tokens outside every bracket, before brackets are paired."""
    depth, found = 0, []
    for token in tokens:
        if token.kind is Kind.OPEN:
            depth += 1
        elif token.kind is Kind.CLOSE:
            depth = max(depth - 1, 0)
        elif not depth:
            found.append(token)
    return found


def balance(tokens: Tokens) -> int:
    """How many more brackets open than close."""
    return sum(_DEPTH_CHANGES.get(token.kind, 0) for token in tokens)


def last_base(tokens: Tokens) -> Token | None:
    """The last token that is no script and no blank."""
    for token in reversed(tokens):
        if token.kind not in SCRIPTS and token.kind not in BLANKS:
            return token
    return None


def ends_operand(tokens: Tokens) -> bool:
    last = last_base(tokens)
    if last is not None and last.kind is Kind.BAR:
        return last is not tokens[-1] and tokens[-1].kind is Kind.SUB
    return last is not None and (last.kind in OPERANDS or last.text in ("!", "*"))


def conditions(tokens: Tokens, index: int) -> bool:
    """Whether the token is a bar left over from pairing that evaluates nothing."""
    if tokens[index].kind is not Kind.BAR:
        return False
    return index + 1 == len(tokens) or tokens[index + 1].kind is not Kind.SUB


def is_atom(tokens: Tokens) -> bool:
    """Whether the tokens are one thing with its scripts."""
    return bool(tokens) and all(token.kind in SCRIPTS for token in tokens[1:])


def has(tokens: Tokens, kind: Kind) -> bool:
    return any(token.kind is kind for token in tokens)
