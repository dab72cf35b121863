"""Rows and cells inside a member: matrices, cases, stacked scripts and arrays of conditions."""

from dataclasses import replace

from bellcheck.latex.brackets import paired
from bellcheck.latex.lexicon import CASES, DETERMINANTS, MATRICES, OTHERWISE
from bellcheck.latex.syntax import Misprint
from bellcheck.latex.tokens import (
    BLANKS,
    INFIXES,
    Kind,
    Token,
    Tokens,
    balance,
    ends_operand,
    has,
    outermost,
    split,
    trimmed,
    visible,
)


def is_cases(table: Token) -> bool:
    return table.text in CASES


def is_layout(token: Token) -> bool:
    """Whether it is an environment that draws nothing of its own."""
    drawn = is_cases(token) or token.text in DETERMINANTS or token.text in MATRICES
    return token.kind is Kind.TABLE and (not drawn or token.text == "matrix")


def rows_of(tokens: Tokens) -> list[list[Token]]:
    return [row for row in split(tokens, lambda token: token.kind is Kind.ROW) if visible(row)]


def cells(table: Token) -> list[list[list[Token]]]:
    """Each row's cells. An empty cell stands for entries left out."""
    gap = [Token(Kind.DOTS, "…", table.end, table.end)]
    rows = (split(row, lambda token: token.kind is Kind.CELL) for row in rows_of(table.body))
    return [[cell if visible(cell) else gap for cell in row] for row in rows]


def is_one_cell(table: Token) -> bool:
    """Whether the table holds one expression, perhaps wrapped over several rows."""
    rows = rows_of(table.body)
    if table.text.endswith(("matrix", "array")):
        if any(has(trimmed(row), Kind.CELL) for row in rows):
            return False
        return len(rows) <= 1 or all(_wraps(rows, index) for index in range(1, len(rows)))
    return True


def _wraps(rows: list[list[Token]], index: int) -> bool:
    first, last = visible(rows[index])[0], visible(rows[index - 1])[-1]
    return first.text in ("+", "×", "·") or last.kind in INFIXES or balance(rows[index - 1]) > 0


def unwrapped(tokens: Tokens) -> list[Token]:
    """The tokens on one line. A sign repeated after a line break counts once."""
    line: list[Token] = []
    for row in map(visible, rows_of(tokens)):
        line += row[1:] if line and repeats_sign(line[-1], row[0]) else row
    return line


def repeats_sign(last: Token, first: Token) -> bool:
    return first.kind in INFIXES and (last.kind, last.text) == (first.kind, first.text)


def list_items(tokens: Tokens, misprints: list[Misprint], *, stacked: bool) -> list[list[Token]]:
    """The items of a list. Rows part items in a script, and in an array of conditions."""
    content = trimmed(tokens)
    if len(content) == 1 and is_layout(content[0]):
        body = content[0].body
        if stacked or has(outermost(body), Kind.RELATION) or content[0].text != "matrix":
            tokens, stacked = trimmed(paired(body, misprints)), True
    items: list[list[Token]] = [[]]
    broken = False
    for token in tokens:
        if token.kind in BLANKS:
            broken |= stacked and token.kind is Kind.ROW
        elif token.kind is Kind.COMMA or (token.role == "and" and has(items[-1], Kind.RELATION)):
            items.append([])
        elif token.role != "and" or items[-1] or len(items) == 1:
            if broken and token.kind not in INFIXES and ends_operand(items[-1]):
                items.append([])
            items[-1].append(token)
            broken = False
    return [item for item in items if item]


def case_rows(table: Token, misprints: list[Misprint]) -> list[tuple[list[Token], list[Token]]]:
    """Each row's value and condition, with their brackets paired."""
    found: list[tuple[list[Token], list[Token]]] = []
    carried: list[Token] = []
    rows = rows_of(table.body)
    for index, row in enumerate(rows):
        carried += row
        unconditioned = not has(trimmed(row), Kind.CELL)
        if index + 1 < len(rows) and unconditioned and _wraps(rows, index + 1):
            continue
        tokens, carried = trimmed(paired(carried, misprints)), []
        cut = next(
            (at for at in range(1, len(tokens)) if _opens_condition(tokens, at)), len(tokens)
        )
        found.append((trimmed(tokens[:cut]), _condition(tokens[cut:])))
    return found


def _opens_condition(tokens: Tokens, index: int) -> bool:
    token = tokens[index]
    if token.kind in (Kind.CELL, Kind.GAP):
        following = next(one for one in tokens[index:] if one.kind not in BLANKS)
        return following.kind not in (Kind.RELATION, Kind.SIGN) and ends_operand(tokens[:index])
    return token.kind in (Kind.COMMA, Kind.LEAD) or _is_otherwise(token)


def _is_otherwise(token: Token) -> bool:
    return token.kind is Kind.WORDS and token.text.lower().strip(".,;()") in OTHERWISE


def _condition(tokens: Tokens) -> list[Token]:
    kept = visible(tokens)
    while kept and (kept[0].kind is Kind.COMMA or kept[0].text == ":"):
        del kept[0]
    if len(kept) > 1 and kept[0].role in ("if", "forall"):
        del kept[0]
    if len(kept) == 1 and _is_otherwise(kept[0]):
        return [replace(kept[0], text="otherwise")]
    return kept
