"""Rewrites of one list of tokens: signs spelled in several parts, and \\left with \\right."""

from bellcheck.latex import lexicon
from bellcheck.latex.tokens import (
    BLANKS,
    INFIXES,
    MAX_DEPTH,
    OPERANDS,
    Kind,
    Token,
    Tokens,
    extent,
    has,
    split,
)

NO_DELIMITER = "."
_MORE_DOTS = {(Kind.PERIOD, Kind.PERIOD), (Kind.PERIOD, Kind.DOTS), (Kind.DOTS, Kind.DOTS)}


def tidied(tokens: Tokens) -> list[Token]:
    if len(tokens) < 2:
        return list(tokens)
    merged: list[Token] = []
    for token in tokens:
        if not (merged and _merge(merged, token)):
            merged.append(token)
    return _angled(_with_fraction(_with_big_letters(merged)))


def _merge(before: list[Token], token: Token) -> bool:
    """Make the token part of what comes before it, if together they spell one sign."""
    last = before[-1]
    if token.kind is Kind.OPERATOR:
        index = -2 if last.kind is Kind.SUB and len(before) > 1 else -1
        compound = lexicon.COMPOUND_OPERATORS.get((before[index].text, token.text))
        if not compound or before[index].kind is not Kind.OPERATOR:
            return False
        if index == -2 and before[index].text != "arg":
            return False
        before[index].text = compound
    elif token.kind is Kind.RELATION and last.kind is Kind.RELATION:
        if last.text + token.text not in (":=", "=:"):
            return False
        last.text += token.text
    elif (token.kind, last.kind) in _MORE_DOTS:
        last.kind, last.text = Kind.DOTS, "…"
    elif token.text == "·" == last.text and len(before) > 1 and before[-2].text == "·":
        before.pop()
        last = before[-1]
        last.kind, last.text = Kind.DOTS, "…"
    elif token.kind is last.kind is Kind.NUMBER and token.spaced and _are_thousands(last, token):
        last.text += token.text
    elif last.role == "forall" and token.text in ("all", "forall"):
        pass
    elif token.text == "ar" and (last.text, last.font) == ("V", "bb"):
        last.kind, last.text = Kind.OPERATOR, "Var"
    else:
        return False
    last.start, last.end = extent([last, token])
    return True


def _are_thousands(before: Token, group: Token) -> bool:
    """1 000, and not 0.5 100 or 1 0.5."""
    return before.text.isdigit() and group.text.isdigit() and len(group.text) == 3


def _with_big_letters(tokens: list[Token]) -> list[Token]:
    """Read Σ and Π as a sum and a product where their subscript is plainly a range."""
    for letter, script, following in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if letter.text not in ("Σ", "Π") or letter.font or script.kind is not Kind.SUB:
            continue
        summed = letter.text == "Σ" and any(one.text in ("s", "a", "'") for one in script.body)
        summed = summed and following.kind is not Kind.SUP  # Σ_s^{1/2} is a covariance.
        if (summed or has(script.body, Kind.RELATION)) and following.kind not in INFIXES:
            letter.kind, letter.text = Kind.OPERATOR, "sum" if letter.text == "Σ" else "prod"
    return tokens


def _with_fraction(tokens: list[Token]) -> list[Token]:
    """Read each \\over, which reaches to the nearest \\left and \\right."""
    if not any(token.text == r"\over" for token in tokens):
        return tokens
    levels: list[list[Token]] = [[]]
    for token in tokens:
        if token.size == "right" and len(levels) > 1:
            inside = _divided(levels.pop())
            levels[-1] += inside
        levels[-1].append(token)
        if token.size == "left" and len(levels) <= MAX_DEPTH:
            levels.append([])
    return _divided([token for level in levels for token in level])


def _divided(tokens: list[Token]) -> list[Token]:
    parts = split(tokens, lambda token: token.text == r"\over")
    if len(parts) == 1:
        return tokens
    if len(parts) > 2:
        return [Token(Kind.BAD, r"two \over stand in one group", *extent(tokens))]
    return [Token(Kind.FRACTION, "", *extent(tokens), settled(parts[0]), settled(parts[1]))]


def _angled(tokens: list[Token]) -> list[Token]:
    """Read `<` and `>` as brackets where `<` has nothing on its left to compare."""
    opener, listed = None, False
    for index, token in enumerate(tokens):
        if token.kind is Kind.RELATION:
            compares = index + 1 < len(tokens) and tokens[index + 1].kind in OPERANDS
            if token.text == ">" and opener and listed and not compares:
                opener.kind, token.kind = Kind.OPEN, Kind.CLOSE
                opener.text = token.text = "⟨"
            opens = token.text == "<" and (index == 0 or tokens[index - 1].kind in INFIXES | BLANKS)
            opener, listed = (token if opens else None), False
        listed = listed or token.kind is Kind.COMMA
    return tokens


def settled(tokens: Tokens) -> list[Token]:
    """Use the pairs of \\left and \\right to tell what bars and lone braces mean.

    Nothing else is taken from them: authors pair them across the brackets that a reader sees.
    """
    if not any(token.size for token in tokens):
        return list(tokens)
    kept: list[Token] = []
    lefts: list[int] = []
    for token in tokens:
        if token.size == "left":
            lefts.append(len(kept))
        elif token.size == "right" and lefts:
            index = lefts.pop()
            left = kept[index]
            if left.kind is token.kind is Kind.BAR and left.text == token.text != NO_DELIMITER:
                left.kind, token.kind = Kind.OPEN, Kind.CLOSE
            elif left.kind is Kind.OPEN and token.text == NO_DELIMITER:
                if left.text == "{" and _is_one_table(kept, index + 1):
                    table = next(one for one in kept[index:] if one.kind is Kind.TABLE)
                    table.text, table.start, table.end = "cases", left.start, token.end
                    kept[index:] = [table]
                    continue
            elif left.kind is Kind.OPEN and token.kind is Kind.BAR:
                token.role = "closes " + left.text
            elif left.text == NO_DELIMITER and token.text == "{" and _is_one_table(kept, index + 1):
                continue
        kept.append(token)
    return [token for token in kept if (token.kind, token.text) != (Kind.BAR, NO_DELIMITER)]


def _is_one_table(tokens: Tokens, start: int) -> bool:
    if len(tokens) - start > 4:
        return False
    kinds = [token.kind for token in tokens[start:] if token.kind not in BLANKS]
    return kinds in ([Kind.TABLE], [Kind.TABLE, Kind.COMMA], [Kind.TABLE, Kind.PERIOD])
