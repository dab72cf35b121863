"""What braces, accents and stacked labels do to the tokens inside them."""

from bellcheck.latex.syntax import Span
from bellcheck.latex.tokens import (
    INFIXES,
    SCRIPTS,
    Kind,
    Token,
    balance,
    is_atom,
    last_base,
    outermost,
)

_LOOSE = {Kind.RELATION, Kind.COMMA, Kind.CELL, Kind.ROW, Kind.LEAD, Kind.TABLE}
_UNFINISHED = INFIXES | {Kind.OPERATOR, Kind.PERIOD}


def dissolved(tokens: list[Token], span: Span) -> list[Token]:
    """The tokens, freed from a wrapper that groups nothing."""
    if is_atom(tokens) and not (tokens[0].wrappers or tokens[-1].wrappers):
        tokens[0].start, tokens[-1].end = span
    else:
        for token in tokens:
            token.wrappers += (span,)
    return tokens


def grouped(tokens: list[Token], span: Span, *, scripted: bool) -> list[Token]:
    """What invisible braces leave. They only group what could stand in visible brackets."""
    last = last_base(tokens)
    if last is None or is_atom(tokens) or balance(tokens):
        return dissolved(tokens, span)
    outer = outermost(tokens)
    if not scripted and (
        tokens[0].kind in INFIXES
        or tokens[0].kind in SCRIPTS
        or last.kind in _UNFINISHED
        or any(token.kind in _LOOSE for token in outer)
        or sum(token.kind is Kind.BAR for token in outer) % 2
    ):
        return dissolved(tokens, span)
    return [Token(Kind.GROUP, "", *span, body=tokens)]


def accented(tokens: list[Token], accent: str, span: Span) -> list[Token]:
    """Put the accent on a name, which may have scripts and arguments."""
    if accent == "under" and [token.kind for token in tokens] == [Kind.NUMBER]:
        return dissolved(tokens, span)  # A result, underlined.
    if len(tokens) > 1 and all(_is_plain_letter(token) for token in tokens):
        word = "".join(token.text for token in tokens)
        return [Token(Kind.WORDS, word, *span, accent=accent)]
    if tokens and is_atom(outermost(tokens)) and not tokens[0].accent:
        first = tokens[0]
        if first.kind is Kind.OPERATOR and accent == "vec":
            return dissolved(tokens, span)
        if first.kind is Kind.OPERATOR:
            # An estimate of an expectation or a gradient is not the thing itself.
            first.kind = Kind.NAME
            first.text = {"grad": "∇", "Pr": "P"}.get(first.text, first.text)
        if first.kind in (Kind.NAME, Kind.WORDS, Kind.NUMBER):
            first.kind = Kind.NAME if first.kind is Kind.NUMBER else first.kind
            first.accent = accent
            return dissolved(tokens, span)
        if first.text == "=" and accent in ("dot", "hat"):
            return [Token(Kind.RELATION, ":=", *span)]
    if accent == "under":
        return grouped(tokens, span, scripted=False)
    return [Token(Kind.BAD, "an accent stands over more than a plain symbol", *span)]


def _is_plain_letter(token: Token) -> bool:
    return token.kind is Kind.NAME and token.text.isascii() and token.text.isalpha()
