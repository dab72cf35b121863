"""Cuts one line into clauses: equations, quantifiers, conditions and remarks."""

from dataclasses import dataclass, field

from bellcheck.latex.lexicon import LEAD_SIGNS, STEP_SIGNS
from bellcheck.latex.tokens import (
    BLANKS,
    INFIXES,
    SCRIPTS,
    Kind,
    Token,
    Tokens,
    conditions,
    ends_operand,
    has,
    last_base,
    split,
    trimmed,
    visible,
)
from bellcheck.latex.words import is_prose

QUANTIFIERS = ("forall", "exists")
# Words straight after one of these are what it multiplies: α times "TD error".
_COEFFICIENTS = ("α", "β", "γ", "η", "λ")
_POINTERS = ("←", "#", "/", "%", r"\triangleright", r"\blacktriangleright", r"\rhd")


@dataclass
class Clause:
    """`opener` is the comma, blank or lead that parts it from the clause before."""

    opener: Token | None
    lead: str = ""
    tokens: list[Token] = field(default_factory=list)
    related: bool = False
    is_remark: bool = False
    in_column: bool = False
    blanks: int = 0  # How many wide spaces and column breaks come before it.
    conditioned: bool = False

    @property
    def after_comma(self) -> bool:
        return self.opener is not None and self.opener.kind is Kind.COMMA

    def add(self, token: Token) -> None:
        self.tokens.append(token)
        self.related |= token.kind is Kind.RELATION


def clauses(line: Tokens) -> list[Clause]:
    """The line's clauses. Its brackets are already paired."""
    tokens = _unbracketed(_without_pointers(line))
    found = [Clause(None)]
    main = current = found[0]
    quantified = wrapped = False
    upcoming = _next_visible(tokens)
    for index, token in enumerate(tokens):
        following = upcoming[index]
        opened = None
        wrapped = token.kind is Kind.ROW or (wrapped and token.kind in BLANKS)
        if wrapped:
            carries_on = following and following.kind in (Kind.SIGN, Kind.MARK)
            if carries_on or (current.is_remark and main.tokens):
                current = main
        elif token.role in ("implies", "iff") and token.text in LEAD_SIGNS:
            opened, quantified = Clause(token, token.role), False
        elif current.is_remark and not _is_closed_remark(current):
            current.add(token)
        elif current.is_remark and token.kind in INFIXES:
            current = main
            current.add(token)
        elif token.kind is Kind.LEAD:
            quantified = token.role in QUANTIFIERS or (quantified and token.role == "and")
            opened = Clause(token, token.role)
            if token.role == "since" and main.related:
                opened = Clause(token, tokens=[token], is_remark=True)
        elif _separates(current, token, following, quantified):
            opened = Clause(token, in_column=token.kind is Kind.CELL, blanks=token.kind in BLANKS)
        elif token.kind in BLANKS and current.is_remark:
            if following and following.kind not in INFIXES:
                opened = Clause(token, in_column=token.kind is Kind.CELL, blanks=1)
        elif token.kind in BLANKS and not current.tokens:
            current.in_column |= token.kind is Kind.CELL and current.opener is not None
            current.blanks += 1
        elif _is_heading(current, tokens, index, following) and not main.tokens:
            found.insert(-1, Clause(None, tokens=[token], is_remark=True))
        elif _opens_remark(current, token, following, main):
            opened = Clause(token, tokens=[token], is_remark=True)
        elif current.is_remark or (quantified and _follows_binder(current, token)):
            opened = Clause(Token(Kind.GAP, "", token.start, token.start))
            opened.add(token)
        elif current.tokens or token.text != ":":
            current.add(token)
            current.conditioned |= conditions(tokens, index)
        if opened:
            found.append(opened)
            current = opened
        if not current.is_remark and current.tokens and not _is_aside(current, main):
            main = current
    return _listed([clause for clause in found if clause.lead or trimmed(clause.tokens)])


def _listed(line: list[Clause]) -> list[Clause]:
    """Join what commas part but is one list: `t = 0, …, T` and `s, a ∼ d`."""
    joined: list[Clause] = []
    for index, clause in enumerate(line):
        before = joined[-1] if joined else None
        if before is None or before.is_remark or not clause.opener or not clause.after_comma:
            joined.append(clause)
            continue
        following = line[index + 1] if index + 1 < len(line) else None
        # In `t ≥ 0, s, a ∈ X` the s belongs to what follows it.
        binds = following and following.after_comma and following.related and not clause.related
        ends_list = (
            before.related
            and not clause.related
            and not (is_variable(clause.tokens) and _takes_no_list(before, binds=bool(binds)))
            and not (clause.blanks and has(clause.tokens, Kind.OPERATOR))
        )
        opens_list = (
            not before.related
            and before.tokens
            and (
                not before.lead
                and len(joined) == 1
                and (not clause.related or _ends_in_variable(before.tokens))
            )
        )
        if ends_list or opens_list:
            before.tokens += [clause.opener, *clause.tokens]
            before.related |= clause.related
        else:
            joined.append(clause)
    return joined


def _takes_no_list(clause: Clause, *, binds: bool) -> bool:
    sign = next(token.text for token in clause.tokens if token.kind is Kind.RELATION)
    return sign != "=" or (binds and clause.tokens[-1].kind is not Kind.DOTS)


def _ends_in_variable(tokens: Tokens) -> bool:
    return is_variable(split(tokens[-12:], lambda token: token.kind is Kind.COMMA)[-1])


def _is_aside(clause: Clause, main: Clause) -> bool:
    """Whether a wrapped row would carry on `main` rather than this clause."""
    return main.related and (clause.lead in (*QUANTIFIERS, "if") or not clause.related)


def _next_visible(tokens: Tokens) -> list[Token | None]:
    upcoming: list[Token | None] = []
    following = None
    for token in reversed(tokens):
        upcoming.append(following)
        if token.kind not in BLANKS:
            following = token
    return upcoming[::-1]


def _without_pointers(line: Tokens) -> list[Token]:
    """Drop what only points at a remark: `\\quad ← \\text{reason}`, or the dots of `… (1)`."""
    kept: list[Token] = []
    for token in line:
        start = len(kept)
        if token.kind is Kind.WORDS:
            while start and kept[start - 1].text in _POINTERS:
                start -= 1
            pointed = start > 0 and kept[start - 1].kind is Kind.GAP
        else:
            numbered = token is line[-1] and [one.kind for one in token.body] == [Kind.NUMBER]
            pointed = numbered and token.kind is Kind.FENCE and has(kept[-1:], Kind.DOTS)
            start -= 1
        if pointed and ends_operand(kept[max(start - 8, 0) : start]):
            kept[start:] = [Token(Kind.GAP, "", token.start, token.start)]
        kept.append(token)
    return kept


def _unbracketed(line: Tokens) -> list[Token]:
    """Open the brackets around whole statements: (A) ⟹ (B), or a condition (∀s) or (t > 0)."""
    tokens: list[Token] = []
    upcoming = _next_visible(line)
    previous = None
    for index, token in enumerate(line):
        following = upcoming[index]
        if token.kind is Kind.FENCE and token.text in "([" and (body := visible(token.body)):
            ends = following is None or following.kind in (Kind.LEAD, Kind.COMMA, Kind.PERIOD)
            starts = previous is None or previous.kind is Kind.LEAD
            joined = any(one and one.kind is Kind.LEAD for one in (previous, following))
            apart = index > 0 and line[index - 1].kind in (Kind.GAP, Kind.CELL, Kind.COMMA)
            states = has(body, Kind.RELATION)
            # After a thin space it may still be the argument of a probability or an indicator.
            base = last_base(tokens)
            apart |= token.spaced and base is not None and base.text not in ("P", "p", "I", "1")
            if (
                (states and starts and ends and joined)
                or (body[0].role in QUANTIFIERS and (ends or starts))
                or (body[0].role == "if" and ends and apart)
                or (apart and ends and states and is_condition(body) and ends_operand(tokens))
            ):
                tokens += [*token.body, Token(Kind.GAP, "", token.end, token.end)]
                previous = token
                continue
        tokens.append(token)
        previous = previous if token.kind in BLANKS else token
    return tokens


def _separates(clause: Clause, token: Token, following: Token | None, quantified: bool) -> bool:
    if token.kind is Kind.COMMA:
        return not clause.conditioned
    if token.kind is Kind.PERIOD:
        # Some authors multiply with a full stop; a sentence's has a space only after it.
        if following is None or following.kind in (Kind.WORDS, Kind.LEAD) or not clause.tokens:
            return True
        before, after = token.start - clause.tokens[-1].end, following.start - token.end
        return following.spaced or after > max(before, 0) or after > 1
    if token.kind is Kind.RELATION:
        return quantified and token.text == ":"
    if token.kind not in (Kind.GAP, Kind.CELL) or following is None:
        return False
    if following.kind in INFIXES or following.kind in SCRIPTS or following.kind is Kind.BAR:
        return False
    return (clause.related or quantified) and ends_operand(clause.tokens)


def _follows_binder(clause: Clause, token: Token) -> bool:
    """Whether a thin space ends a quantifier: `\\forall s \\; V(s) = 0`."""
    if not token.spaced or token.kind in INFIXES or not ends_operand(clause.tokens):
        return False
    return len(clause.tokens) < 30 and (is_condition(clause.tokens) or is_variable(clause.tokens))


def _is_closed_remark(clause: Clause) -> bool:
    first = clause.tokens[0]
    return first.kind is Kind.FENCE or (first.text[:1] in "([（" and first.text[-1:] in ")]）")


def _is_heading(clause: Clause, tokens: Tokens, index: int, following: Token | None) -> bool:
    """Whether words at the start of a line introduce the mathematics after them."""
    token = tokens[index]
    if token.kind is not Kind.WORDS or clause.tokens or clause.lead in (*QUANTIFIERS, "if"):
        return False
    if following is None or following.text == ":" or token.text.endswith((":", "：")):
        return True
    if following.kind in INFIXES or following.kind in SCRIPTS:
        return False
    apart = tokens[index + 1].kind in BLANKS or following.kind in (Kind.LEAD, Kind.COMMA)
    if following.kind is Kind.FENCE:
        return apart
    return apart or " " in token.text or is_prose(token.text[0]) or token.text[0] == "("


def _opens_remark(clause: Clause, token: Token, following: Token | None, main: Clause) -> bool:
    if not main.tokens:
        return False
    apart = clause.is_remark or not (clause.tokens or clause.lead)
    if token.kind is Kind.FENCE:
        last = following is None or following.kind in (Kind.COMMA, Kind.PERIOD, Kind.WORDS)
        return _is_reason(token, apart=apart, last=last) and (apart or ends_operand(clause.tokens))
    if token.kind is not Kind.WORDS or not (apart or ends_operand(clause.tokens)):
        return False
    if clause.lead == "if":
        return token.text[0] == "("
    if token.text[0] in "([（" or token.text.startswith(("by ", "//")):
        return True
    if following and (following.kind in INFIXES or following.kind in SCRIPTS):
        return False
    if following and following.kind is Kind.FENCE and " " not in token.text:
        return False
    if not apart and clause.tokens[-1].text in _COEFFICIENTS:
        return False
    return apart or token.spaced or " " in token.text or is_prose(token.text[0])


def _is_reason(fence: Token, *, apart: bool, last: bool) -> bool:
    """Whether a bracket holds a reason or an equation's number, rather than a factor."""
    if fence.text not in "([" or not fence.body:
        return False
    first = fence.body[0]
    if first.role == "since" or (first.kind is Kind.RELATION and (apart or fence.spaced)):
        return True
    if apart:
        worded = has(fence.body, Kind.WORDS) or has(fence.body, Kind.LEAD)
        simple = all(one.kind in (Kind.NUMBER, Kind.NAME, Kind.PERIOD) for one in fence.body)
        return last and (worded or simple or len(fence.body) == 1 or has(fence.body, Kind.RELATION))
    if not (last and fence.spaced):
        return False
    if " " not in first.text and [one.kind for one in fence.body[1:2]] == [Kind.FENCE]:
        return False  # A function with a word for its name.
    return first.kind in (Kind.WORDS, Kind.LEAD) or (len(fence.body) == 1 and first.text.isdigit())


def is_variable(tokens: Tokens) -> bool:
    """Whether the tokens are one name, or a bracket of names."""
    bases = [token for token in visible(tokens) if token.kind not in SCRIPTS]
    return len(bases) == 1 and bases[0].kind in (Kind.NAME, Kind.FENCE)


def is_condition(tokens: Tokens) -> bool:
    """Whether a clause reads as a range or a membership rather than as a claim of its own."""
    tokens = visible(tokens)
    signs = [token.text for token in tokens if token.kind is Kind.RELATION]
    if not signs:
        return False
    first = next(at for at, token in enumerate(tokens) if token.kind is Kind.RELATION)
    left, right = tokens[:first], tokens[first + 1 :]
    listed = is_variable(left) or (has(left, Kind.COMMA) and not has(left, Kind.FENCE))
    if not STEP_SIGNS.intersection(signs) and signs[0] in ("∈", "∉", "⊂", "∼"):
        return listed and not any(token.text.startswith("arg") for token in right)
    if signs == ["="]:
        return len(left) == 1 and _is_plain(tokens) and (has(right, Kind.COMMA) or _spans(right))
    return all(sign in "≤<≥>≠" for sign in signs) and _is_plain(tokens)


def _spans(tokens: Tokens) -> bool:
    """Whether it is `1 … T` rather than a series."""
    return has(tokens, Kind.DOTS) and tokens[0].kind is Kind.NUMBER and tokens[1].kind is Kind.DOTS


def _is_plain(tokens: Tokens) -> bool:
    """Whether the tokens only compare indices, parameters and numbers."""
    for index, token in enumerate(tokens):
        if token.kind in (Kind.OPERATOR, Kind.SUP, Kind.WORDS, Kind.TABLE):
            return False
        if token.kind is Kind.FENCE and index and tokens[index - 1].kind in (Kind.NAME, Kind.SUB):
            return False
        if token.kind is Kind.SUB and index and tokens[index - 1].text in ("V", "Q", "v", "q", "G"):
            return False
    return True
