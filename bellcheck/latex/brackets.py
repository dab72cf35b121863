"""Pairs the brackets of one list of tokens, and mends those that do not match."""

from collections import Counter

from bellcheck.latex.bars import with_bars_paired
from bellcheck.latex.lexicon import CLOSERS, STEP_SIGNS
from bellcheck.latex.syntax import Misprint
from bellcheck.latex.tokens import (
    MAX_DEPTH,
    TOO_DEEP,
    Kind,
    Token,
    Tokens,
    extent,
    has,
    trimmed,
)


def paired(tokens: Tokens, misprints: list[Misprint]) -> list[Token]:
    """The tokens with each pair of brackets or bars made one FENCE."""
    if not any(token.kind in (Kind.OPEN, Kind.CLOSE, Kind.BAR) for token in tokens):
        return list(tokens)
    return _Pairing(tokens, misprints).result()


class _Pairing:
    def __init__(self, tokens: Tokens, misprints: list[Misprint]) -> None:
        self._tokens = _cut_at_depth(tokens)
        self._misprints = misprints
        self._openers: list[Token] = []
        self._levels: list[list[Token]] = [[]]
        # By kind of bracket: how many openers will find no closer, if nothing more is mended.
        self._surplus = Counter(one.text for one in self._tokens if one.kind is Kind.OPEN)
        self._surplus.subtract(one.text for one in self._tokens if one.kind is Kind.CLOSE)

    def result(self) -> list[Token]:
        for token in self._tokens:
            if token.kind is Kind.OPEN:
                self._openers.append(token)
                self._levels.append([])
            elif token.kind is Kind.CLOSE:
                self._meet(token)
            elif self._is_mistyped_closer(token):
                self._surplus[self._openers[-1].text] -= 1
                self._close_mismatched(token)
            else:
                self._levels[-1].append(token)
        while self._openers:
            self._close_unclosed()
        return with_bars_paired(self._levels[0])

    def _is_mistyped_closer(self, token: Token) -> bool:
        if token.kind is not Kind.BAR or not self._openers:
            return False
        kind = self._openers[-1].text
        return token.role == "closes " + kind and self._surplus[kind] > 0

    def _meet(self, closer: Token) -> None:
        while self._openers and self._openers[-1].text != closer.text:
            inner = self._openers[-1].text
            awaited = any(opener.text == closer.text for opener in self._openers)
            spare = not awaited or self._surplus[closer.text] < 0
            interval = {inner, closer.text} == {"(", "["} and _is_pair(self._levels[-1])
            if not spare:
                self._close_unclosed()
                continue
            if self._surplus[inner] <= 0 and not (interval and not awaited):
                break
            self._surplus[inner] -= 1
            self._surplus[closer.text] += 1
            if interval:
                self._close(closer).role = CLOSERS[closer.text]
            else:
                self._close_mismatched(closer)
            return
        if self._openers and self._openers[-1].text == closer.text:
            self._close(closer)
        else:
            self._drop(closer)

    def _close(self, last: Token) -> Token:
        opener, body = self._openers.pop(), with_bars_paired(self._levels.pop())
        fence = Token(Kind.FENCE, opener.text, *extent([opener, last]), body, spaced=opener.spaced)
        fence.wrappers = tuple(span for span in opener.wrappers if span in last.wrappers)
        self._levels[-1].append(fence)
        return fence

    def _close_mismatched(self, closer: Token) -> None:
        message = f"'{self._openers[-1].text}' is closed by '{CLOSERS[closer.text]}'"
        self._misprints.append(Misprint(message, (closer.start, closer.end)))
        self._close(closer)

    def _close_unclosed(self) -> None:
        opener, level = self._openers[-1], self._levels[-1]
        body = level[: _reach(level)]
        while body and not trimmed(body[-1:]):
            body.pop()
        rest = level[len(body) :]
        self._levels[-1] = body
        self._surplus[opener.text] -= 1
        # `P(S = s` may hold the relation sign or end before it.
        doubtful = _could_end_early(body) or (
            has(rest, Kind.RELATION) and not has(body, Kind.FENCE)
        )
        message = f"'{opener.text}' is never closed"
        self._misprints.append(Misprint(message, (opener.start, opener.end), doubtful))
        self._close(body[-1] if body else opener)
        self._levels[-1] += rest

    def _drop(self, closer: Token) -> None:
        """Drop a closer that closes nothing. After a sum, its opener may be what is missing."""
        self._surplus[closer.text] += 1
        doubtful = False
        for token in reversed(self._levels[-1][-200:]):
            if token.kind is Kind.RELATION:
                break
            doubtful |= token.kind is Kind.SIGN
        message = f"'{CLOSERS[closer.text]}' closes nothing"
        self._misprints.append(Misprint(message, (closer.start, closer.end), doubtful))


def _cut_at_depth(tokens: Tokens) -> list[Token]:
    """The tokens, with whatever is nested too deeply made one BAD token."""
    kept: list[Token] = []
    depth = 0
    for token in tokens:
        depth += token.kind is Kind.OPEN
        if depth <= MAX_DEPTH:
            kept.append(token)
        elif kept[-1].text != TOO_DEEP:
            kept.append(Token(Kind.BAD, TOO_DEEP, token.start, token.end))
        if token.kind is Kind.CLOSE and depth:
            depth -= 1
    return kept


def _is_pair(tokens: Tokens) -> bool:
    commas = sum(token.kind is Kind.COMMA for token in tokens[:12])
    return commas == 1 and len(tokens) < 12 and not has(tokens, Kind.BAR)


def _reach(tokens: Tokens) -> int:
    """How far a bracket with no closer can reach: to the next step, or to a side condition."""
    conditioned = related = apart = False
    for index, token in enumerate(tokens):
        if token.kind is Kind.BAR:
            conditioned = True
        elif token.kind is Kind.COMMA:
            related = False
        elif token.kind is Kind.RELATION and token.text in STEP_SIGNS:
            if related or not conditioned:
                return index
            related = True
        elif token.kind is Kind.LEAD or (token.kind is Kind.WORDS and apart):
            return index
        apart = token.kind in (Kind.GAP, Kind.CELL)
    return len(tokens)


def _could_end_early(body: Tokens) -> bool:
    """Whether a missing closer could stand earlier and give another value."""
    if any(token.kind is Kind.SIGN for token in body):
        return True
    fences = [token for token in body if token.kind is Kind.FENCE]
    if any(has(fence.body, Kind.SIGN) for fence in fences):
        return True
    # In `Q(s, a V(s)` or `(a/b c` the last factors may belong outside.
    last_item: list[Token] = []
    for token in body:
        if token.kind in (Kind.COMMA, Kind.BAR, Kind.RELATION):
            last_item = []
        elif token.kind in (Kind.NAME, Kind.NUMBER, Kind.FRACTION, Kind.OPERATOR):
            last_item.append(token)
    return len(last_item) > 1
