"""Reads a formula into chains, and numbers their steps."""

from bisect import bisect_right
from dataclasses import replace

from bellcheck.latex import rows, syntax
from bellcheck.latex.brackets import paired
from bellcheck.latex.clauses import Clause, clauses
from bellcheck.latex.expressions import Reader
from bellcheck.latex.lexicon import STEP_SIGNS
from bellcheck.latex.scanner import Scanner
from bellcheck.latex.sorting import Draft, Sorter
from bellcheck.latex.syntax import Chain, Link, Misprint, Node, Parsed, Span, Unparsed
from bellcheck.latex.tokens import (
    INFIXES,
    MAX_LENGTH,
    TOO_DEEP,
    Kind,
    Token,
    Tokens,
    UnreadableError,
    conditions,
    extent,
    has,
    split,
    trimmed,
    visible,
)


def parse(text: str) -> Parsed:
    """Read one formula, with its macros expanded. What cannot be read is an `Unparsed` member."""
    if len(text) > MAX_LENGTH:
        span = 0, len(text)
        reason = f"it is longer than {MAX_LENGTH:,} characters"
        return Parsed((Chain((Unparsed(reason, past_limit=True, span=span),), (), span),))
    return _Formula(text).parsed()


class _Formula:
    def __init__(self, text: str) -> None:
        self._text = text
        self._misprints: list[Misprint] = []
        self._reader = Reader(self._misprints)
        self._sides: dict[Token, tuple[Node, ...]] = {}  # By first token; chains share them.

    def parsed(self) -> Parsed:
        scanner = Scanner(self._text)
        tokens = scanner.tokens()
        lines = [clauses(paired(line, self._misprints)) for line in rows.lines(tokens)]
        if len(tokens) == 1 and tokens[0].kind is Kind.WORDS:
            lines = [[Clause(None, tokens=tokens)]]  # A word alone is a name, not a heading.
        sorter = Sorter(self._text, lines)
        chains = self._chains(sorter.drafts, sorted(scanner.remarks + sorter.remarks))
        misprints = sorted(
            dict.fromkeys(self._misprints + scanner.guesses), key=lambda one: one.span
        )
        return Parsed(chains, tuple(misprints))

    def _chains(self, drafts: list[Draft], remarks: list[tuple[int, str]]) -> tuple[Chain, ...]:
        if not drafts:
            span = 0, len(self._text)
            said = tuple(remark for _, remark in remarks)
            nothing = Unparsed("it holds no mathematics", span=span)
            return (Chain((nothing,), (), span, remarks=said),)
        signs = sorted(
            token.start
            for draft in drafts
            for token in _link_signs(_without_repeated_signs(draft.tokens))
            if token.text in STEP_SIGNS
        )
        chains = [self._chain(draft, signs) for draft in drafts]
        starts = [chain.span[0] for chain in chains]
        remarks_of: list[list[str]] = [[] for _ in chains]
        for position, remark in remarks:
            remarks_of[max(bisect_right(starts, position) - 1, 0)].append(remark)
        return tuple(
            replace(chain, remarks=(*beside, *chain.remarks))
            for chain, beside in zip(chains, remarks_of, strict=True)
        )

    def _chain(self, draft: Draft, step_signs: list[int]) -> Chain:
        draft = replace(draft, tokens=_without_repeated_signs(draft.tokens))
        signs = _link_signs(draft.tokens)
        links = tuple(
            Link(
                sign.text,
                (sign.start, sign.end),
                bisect_right(step_signs, sign.start) if sign.text in STEP_SIGNS else None,
            )
            for sign in signs
        )
        parts = split(draft.tokens, set(signs).__contains__)
        places = [draft.tokens[0].start, *(sign.end for sign in signs)]
        members = [self._member(part, at) for part, at in zip(parts, places, strict=True)]
        continues = bool(signs) and not visible(parts[0])
        sides: list[Node] = []
        unread = []
        for side in draft.sides:
            try:
                if side[0] not in self._sides:
                    self._sides[side[0]] = self._side(side)
                sides += self._sides[side[0]]
            except UnreadableError:
                unread.append(self._text[slice(*extent(side))])
        return Chain(
            tuple(members[continues:]),
            links,
            extent(draft.tokens),
            tuple(sides),
            draft.side_word,
            draft.joint,
            continues,
            tuple(unread),
        )

    def _member(self, tokens: Tokens, position: int) -> Node:
        tokens = trimmed(tokens)
        try:
            return self._reader.member(tokens)
        except UnreadableError as error:
            span: Span = extent(tokens) if tokens else (position, position)
            return Unparsed(str(error), str(error) == TOO_DEEP, span=span)

    def _side(self, tokens: Tokens) -> tuple[Node, ...]:
        tokens = visible(tokens)
        parts = split(tokens, lambda token: token.kind is Kind.RELATION)
        if len(parts) == 2 and has(parts[1], Kind.COMMA):
            sign = tokens[len(parts[0])].text
            members = tuple(map(self._reader.member, parts))
            return (syntax.Relation(members, (sign,), span=extent(tokens)),)
        return self._reader.items(tokens)


def _without_repeated_signs(tokens: Tokens) -> list[Token]:
    """Some end a row or a display with the sign that opens the next."""
    shown = visible(tokens)
    spare = {
        sign
        for sign, following in zip(shown[1:], [*shown[2:], None], strict=False)
        if sign.kind is Kind.RELATION and sign.text in STEP_SIGNS
        if following is None or (following.kind, following.text) == (sign.kind, sign.text)
    }
    ends_open = shown[-1] in spare and sum(token.kind is Kind.RELATION for token in shown) < 2
    return list(tokens) if ends_open else [token for token in tokens if token not in spare]


def _link_signs(tokens: Tokens) -> list[Token]:
    """The relation signs that part members. One "=" in each condition after a bar does not."""
    signs = []
    conditioned = awaited = False
    for index, token in enumerate(tokens):
        after_operand = index > 0 and tokens[index - 1].kind not in INFIXES
        if (conditions(tokens, index) and after_operand) or (
            conditioned and token.kind is Kind.COMMA
        ):
            conditioned = awaited = True
        elif token.kind is Kind.RELATION:
            if not (awaited and token.text == "="):
                signs.append(token)
                conditioned = False
            awaited = False
    return signs
