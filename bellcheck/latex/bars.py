"""Tells the bars of absolute values and norms from those that separate or evaluate."""

from dataclasses import replace

from bellcheck.latex.tokens import (
    OPERANDS,
    SCRIPTS,
    Kind,
    Token,
    Tokens,
    extent,
    has,
    last_base,
)

_BARRIERS = (Kind.COMMA, Kind.RELATION, Kind.LEAD)


def with_bars_paired(tokens: list[Token]) -> list[Token]:
    """Make each pair of bars a FENCE. The tokens are those of one level of brackets."""
    if not has(tokens, Kind.BAR):
        return tokens
    # `||` is a norm unless that leaves a bar over, as in ||a| - |b||; and \lvert may close.
    unsided = [replace(one, role="") if one.role == "left" else one for one in tokens]
    for attempt, doubling in ((tokens, True), (tokens, False), (unsided, True)):
        result, clean = _paired(attempt, doubling=doubling)
        if clean:
            return result
    return _paired(tokens, doubling=True)[0]


def _paired(tokens: Tokens, *, doubling: bool) -> tuple[list[Token], bool]:
    """The tokens with bars paired, and whether every bar that opens is closed."""
    out: list[Token] = []
    opened: list[int] = []
    clean = True
    index = 0
    while index < len(tokens):
        token = tokens[index]
        index += 1
        if token.kind is not Kind.BAR:
            if token.kind is Kind.RELATION and opened:
                clean, opened = False, []
            out.append(token)
            continue
        inner = out[opened[-1]] if opened else None
        after_operand = _follows_operand(out)
        closes_single = inner is not None and inner.text == "|" and after_operand
        doubled = doubling and not closes_single and _is_doubled(tokens, index - 1)
        # In {h | |h| > 1} a space tells the bars apart.
        if doubled and (inner or not after_operand or token.end == tokens[index].start):
            token = replace(token, text="‖", end=tokens[index].end)
            index += 1
        closable = token.role != "right" and _has_closer(tokens, index, token)
        if token.role == "middle":
            out.append(token)
        elif (
            inner
            and inner.text == token.text
            and after_operand
            and not (closable and (token.role == "left" or token.size != inner.size))
        ):
            start = opened.pop()
            body = out[start + 1 :]
            out[start:] = [Token(Kind.FENCE, token.text, *extent([inner, token]), body)]
        else:
            evaluates = index < len(tokens) and tokens[index].kind is Kind.SUB
            if not evaluates and (closable or not after_operand):
                opened.append(len(out))
            elif opened and not evaluates:
                clean = False
            out.append(token)
    return out, clean and not opened


def _is_doubled(tokens: Tokens, index: int) -> bool:
    pair = tokens[index : index + 2]
    return (
        len(pair) == 2
        and all(one.kind is Kind.BAR and one.text == "|" for one in pair)
        and pair[0].size == pair[1].size
    )


def _follows_operand(before: Tokens) -> bool:
    last = last_base(before)
    if last is None:
        return False
    if last.kind in (Kind.MARK, Kind.PERIOD):
        # A dot with nothing to multiply is a placeholder: π(· | s), ‖·‖.
        alone = len(before) == 1 or before[-2].kind in (Kind.COMMA, Kind.BAR, Kind.RELATION)
        return alone or last.text == "!"
    if last.kind is Kind.BAR:
        return before[-1].kind is Kind.SUB
    return last.kind in OPERANDS


def _has_closer(tokens: Tokens, start: int, bar: Token) -> bool:
    """Whether the next bar like this one could close it. An operand must lie between."""
    last = None
    for index in range(start, min(start + 400, len(tokens))):
        token = tokens[index]
        if token.kind in _BARRIERS:
            return False
        alike = token.text == bar.text or (bar.text == "‖" and _is_doubled(tokens, index))
        if token.kind is Kind.BAR and token.size == bar.size and alike:
            return last is not None and (last.kind in OPERANDS or last.kind is Kind.BAR)
        if token.kind not in SCRIPTS:
            last = token
    return False
