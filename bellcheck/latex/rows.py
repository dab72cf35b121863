"""The formula's layout: environments are opened, and wrapped lines are joined."""

from dataclasses import dataclass
from itertools import pairwise

from bellcheck.latex import tables
from bellcheck.latex.tokens import (
    BLANKS,
    INFIXES,
    PUNCTUATION,
    Kind,
    Token,
    Tokens,
    balance,
    has,
    last_base,
    outermost,
    trimmed,
    visible,
)


@dataclass
class _Line:
    """Rows joined so far."""

    tokens: list[Token]
    unclosed: int
    related: bool


def lines(tokens: Tokens) -> list[list[Token]]:
    """The rows, each with those that continue its last member. A ROW token marks each join."""
    rows = tables.rows_of(_flattened(tokens))
    found: list[_Line] = []
    for index, row in enumerate(rows):
        following = rows[index + 1] if index + 1 < len(rows) else []
        line = found[-1] if found else None
        if all(token.kind is Kind.DOTS for token in trimmed(row)) and len(rows) > 1:
            in_sum = line and _last(line).kind in (Kind.SIGN, Kind.MARK)
            if not in_sum and not (following and visible(following)[0].kind is Kind.SIGN):
                continue
        elif line is None or not _continues(line, row, following):
            line = None
        related = has(outermost(row), Kind.RELATION)
        if line is None:
            found.append(_Line(list(row), balance(row), related))
            continue
        first = visible(row)[0]
        if tables.repeats_sign(_last(line), first):
            line.tokens.remove(_last(line))
        line.tokens += [Token(Kind.ROW, "", first.start, first.start), *row]
        line.unclosed += balance(row)
        line.related |= related
    return [line.tokens for line in found]


def _flattened(tokens: Tokens) -> list[Token]:
    """Open the environments that only lay the formula out, and a braced system of equations."""
    flat: list[Token] = []
    depth = 0
    after_table = False
    for token in tokens:
        depth = max(depth + balance([token]), 0)
        if not depth and token.kind is Kind.TABLE and _lays_out(token, flat):
            if after_table:
                flat.append(Token(Kind.ROW, "", token.start, token.start))
            flat += _flattened(token.body)
            after_table = True
        else:
            flat.append(token)
            after_table &= token.kind in BLANKS
    return flat


def _lays_out(table: Token, before: Tokens) -> bool:
    last = last_base(before)
    opens_row = last is None or last.kind is Kind.LEAD or before[-1].kind is Kind.ROW
    rows = tables.rows_of(table.body)
    if tables.is_cases(table):
        return opens_row and _is_system(rows)
    if table.text == "subarray" or not tables.is_layout(table):
        return False
    if last is not None and last.kind is Kind.BAR and not all(map(_is_aligned_equation, rows)):
        return False
    return opens_row or not table.text.endswith(("matrix", "array")) or all(map(_relates, rows))


def _is_system(rows: list[list[Token]]) -> bool:
    """Whether the first row of a braced table is an equation rather than a value."""
    outer = outermost(trimmed(rows[0])) if rows else []
    for token, following in pairwise(outer):
        if token.kind in (Kind.RELATION, Kind.COMMA, Kind.LEAD):
            return token.kind is Kind.RELATION
        if token.kind in BLANKS:
            return following.kind is Kind.RELATION
    return False


def _last(line: _Line) -> Token:
    return next(token for token in reversed(line.tokens) if token.kind not in BLANKS)


def _continues(line: _Line, row: Tokens, following: Tokens) -> bool:
    first, last = visible(row)[0], _last(line)
    if first.kind is Kind.RELATION:
        return tables.repeats_sign(last, first)
    aligned = _is_aligned_equation(row)
    if line.unclosed > 0 and not aligned and (balance(row) < 0 or not _relates(row)):
        return True
    base = last_base(line.tokens)
    if base and base.kind in INFIXES | {Kind.OPERATOR} and base.text not in ("!", "*", ":"):
        return not (aligned and line.related)
    if last.kind in PUNCTUATION:
        return False
    if first.kind in (Kind.SIGN, Kind.MARK):
        return not (aligned and line.related)
    return line.related and _is_wrapped_factor(line, row, following)


def _relates(row: Tokens) -> bool:
    return has(outermost(row), Kind.RELATION)


def _is_aligned_equation(row: Tokens) -> bool:
    """Whether the row has a left side of its own, set before an aligned relation sign."""
    outer = outermost(trimmed(row))
    for index, token in enumerate(outer):
        if token.kind is Kind.RELATION:
            beside = outer[max(index - 1, 0) : index + 2]
            return has(beside, Kind.CELL) and row[0].kind is not Kind.CELL
    return False


def _is_wrapped_factor(line: _Line, row: Tokens, following: Tokens) -> bool:
    """Whether a row with no relation sign carries on the product in the row above."""
    if _relates(row) or visible(row)[0].kind in (Kind.WORDS, Kind.LEAD):
        return False
    if not following or visible(following)[0].kind is not Kind.RELATION:
        first = row[0]
        return first.kind in (*BLANKS, Kind.OPEN, Kind.FRACTION) or first.text in ("sum", "prod")
    # Otherwise it could as well be the first member of the chain that follows.
    return has(row[:2], Kind.GAP) or (row[0].kind is Kind.CELL and _has_left_side(line.tokens))


def _has_left_side(tokens: Tokens) -> bool:
    return tokens[0].kind is not Kind.CELL
