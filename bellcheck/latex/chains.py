"""Ties a formula's clauses into chains, and numbers their steps."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace

from bellcheck.latex import rows, syntax, words
from bellcheck.latex.brackets import paired
from bellcheck.latex.clauses import QUANTIFIERS, Clause, clauses, is_condition, is_variable
from bellcheck.latex.expressions import Reader
from bellcheck.latex.lexicon import STEP_SIGNS
from bellcheck.latex.scanner import Scanner
from bellcheck.latex.syntax import Chain, Link, Misprint, Node, Parsed, Span, Unparsed
from bellcheck.latex.tokens import (
    MAX_LENGTH,
    TOO_DEEP,
    Kind,
    Token,
    Tokens,
    UnreadableError,
    extent,
    has,
    split,
    trimmed,
    visible,
)

_SIDE_WORDS = {"forall": "forall", "exists": "exists", "if": "if", "as": ""}
_JOINTS = ("where", "implies", "iff", "since", "subject")


def parse(text: str) -> Parsed:
    """Read one formula, with its macros expanded. What cannot be read is an `Unparsed` member."""
    if len(text) > MAX_LENGTH:
        span = 0, len(text)
        reason = f"it is longer than {MAX_LENGTH:,} characters"
        return Parsed((Chain((Unparsed(reason, past_limit=True, span=span),), (), span),))
    return _Formula(text).parsed()


@dataclass(eq=False)
class _Draft:
    tokens: list[Token]
    joint: str = ""
    sides: list[list[Token]] = field(default_factory=list)
    side_word: str = ""

    def qualify(self, sides: list[list[Token]], word: str) -> None:
        self.sides += sides
        # The word that claims least wins.
        self.side_word = max(self.side_word, word, key=["", "forall", "exists", "if"].index)


class _Formula:
    def __init__(self, text: str) -> None:
        self._text = text
        self._scanner = Scanner(text)
        self._remarks = self._scanner.remarks
        self._misprints: list[Misprint] = []
        self._reader = Reader(self._misprints)
        self._drafts: list[_Draft] = []
        self._open: _Draft | None = None  # What a row that starts with a relation sign continues.
        self._leading = _Draft([])  # Holds the quantifiers and the joint that wait for a chain.
        self._quantified = 0  # How many drafts a quantifier on a row of its own has reached.

    def parsed(self) -> Parsed:
        lines = [
            _listed(clauses(paired(line, self._misprints)))
            for line in rows.lines(self._scanner.tokens())
        ]
        for index, line in enumerate(lines):
            carried_on = any(_continues(after) for after in lines[index + 1 : index + 2])
            self._take(line, carried_on=carried_on, last=index + 1 == len(lines))
        if self._leading.sides:
            self._qualify_rows()
        chains = self._chains()
        misprints = sorted(dict.fromkeys(self._misprints), key=lambda one: one.span)
        return Parsed(chains, tuple(misprints))

    def _take(self, line: list[Clause], *, carried_on: bool, last: bool) -> None:
        """Sort one line's clauses into chains, sides and remarks."""
        here: list[_Draft] = []
        word: str | None = None  # The lead word of the sides being read.
        for index, clause in enumerate(line):
            tokens = trimmed(clause.tokens)
            word = _SIDE_WORDS.get(clause.lead, None if clause.lead in _JOINTS else word)
            if clause.lead in _JOINTS:
                self._leading.joint = clause.lead
            if clause.lead == "or" and word is None:
                self._leading.joint = "iff" if not here else "or"
            if not tokens:
                continue
            remaining = any(after.related for after in line[index + 1 : index + 40])
            if clause.is_remark or (clause.lead and _is_wordy(clause)):
                self._remark([clause.opener, *tokens] if clause.opener else tokens)
                if clause.lead == "if" and here:
                    here[-1].qualify([], "if")
                if clause.lead == "where":
                    self._leading.joint = ""
            elif tokens[0].kind is Kind.RELATION and not here and self._open:
                self._open.tokens += tokens
                here.append(self._open)
            elif self._is_side(clause, word, here, remaining=remaining):
                self._add_side(tokens, word or "", here)
            elif here and not clause.lead and _is_reason(clause, carried_on, _continues(line)):
                self._remark(tokens)
            elif here and not (clause.related or clause.lead or self._leading.joint):
                if word is None and clause.opener:
                    here[-1].tokens += [clause.opener, *tokens]
                else:
                    self._remark(tokens)
            else:
                if clause.lead in QUANTIFIERS:
                    reason = "nothing parts the quantifier from the statement"
                    tokens.insert(0, Token(Kind.BAD, reason, tokens[0].start, tokens[0].start))
                    tokens = [one for one in tokens if one.text != "∈"]
                self._start(tokens, here)
                word = None
        if here:
            self._leading = _Draft([], self._leading.joint)
        elif self._leading.sides and self._drafts and not _announces(line, last=last):
            self._qualify_rows()

    def _is_side(
        self, clause: Clause, word: str | None, here: list[_Draft], *, remaining: bool
    ) -> bool:
        tokens = trimmed(clause.tokens)
        ranges = is_condition(tokens)
        if word is None:
            if not ranges or self._leading.joint not in ("", "where"):
                return False
            before = here[-1] if here else self._open
            return (
                before is not None
                and not is_condition(before.tokens[:60])
                and (bool(here) or not has(clause.tokens, Kind.CELL) or has(tokens, Kind.DOTS))
            )
        if word not in QUANTIFIERS:
            return bool(clause.lead) or ranges or (bool(here) and _after_comma(clause))
        if clause.lead in QUANTIFIERS:
            steps = sum(one.kind is Kind.RELATION for one in tokens)
            return bool(here) or remaining or ranges or steps == 0 or is_variable(tokens[:-2])
        return (ranges or is_variable(tokens)) and (
            bool(here or self._drafts) or remaining or (not clause.related or tokens[1].text == "∈")
        )

    def _add_side(self, tokens: list[Token], word: str, here: list[_Draft]) -> None:
        if not here or self._leading.joint not in ("", "where"):
            self._leading.qualify([tokens], word)
            return
        self._leading.joint = ""
        reached = [here[-1]]
        if word == "forall":
            # One quantifier serves the equations listed before it.
            for draft in reversed(here[-20:-1]):
                if reached[-1].joint not in ("", "where") or draft.sides != here[-1].sides:
                    break
                reached.append(draft)
        for draft in reached:
            draft.qualify([tokens], word)

    def _start(self, tokens: list[Token], here: list[_Draft]) -> None:
        leading = self._leading
        draft = _Draft(tokens, leading.joint, list(leading.sides), leading.side_word)
        if draft.side_word == "if" and draft.joint == "implies":
            draft.joint = ""  # "If A then B" is B on condition A.
        leading.joint = ""
        if not here or draft.joint != "where":
            self._open = draft
        here.append(draft)
        self._drafts.append(draft)

    def _qualify_rows(self) -> None:
        """Give the sides on a row of their own to the chains above."""
        leading, self._leading = self._leading, _Draft([])
        if not self._drafts:
            comma = Token(Kind.COMMA, ",", 0, 0)
            listed = [token for side in leading.sides for token in (comma, *side)][1:]
            group = Token(Kind.GROUP, "", *extent(listed), listed)
            self._drafts.append(_Draft([group], side_word=leading.side_word))
            return
        bare = [draft for draft in self._drafts[self._quantified :] if not draft.sides]
        self._quantified = len(self._drafts)
        for draft in bare if bare and leading.side_word != "if" else self._drafts[-1:]:
            draft.qualify(leading.sides, leading.side_word)

    def _remark(self, tokens: Tokens) -> None:
        start, end = extent([token for token in tokens if token.kind is not Kind.GAP] or tokens)
        self._remarks.append((start, words.plain(self._text[start:end]).strip(" ,&")))

    def _chains(self) -> tuple[Chain, ...]:
        if not self._drafts:
            span = 0, len(self._text)
            remarks = tuple(remark for _, remark in self._remarks)
            nothing = Unparsed("it holds no mathematics", span=span)
            return (Chain((nothing,), (), span, remarks=remarks),)
        signs = sorted(
            token.start
            for draft in self._drafts
            for token in draft.tokens
            if token.kind is Kind.RELATION and token.text in STEP_SIGNS
        )
        chains = [self._chain(draft, signs) for draft in self._drafts]
        starts = [chain.span[0] for chain in chains]
        remarks_of: list[list[str]] = [[] for _ in chains]
        for position, remark in sorted(self._remarks):
            remarks_of[max(bisect_right(starts, position) - 1, 0)].append(remark)
        return tuple(
            replace(chain, remarks=(*beside, *chain.remarks))
            for chain, beside in zip(chains, remarks_of, strict=True)
        )

    def _chain(self, draft: _Draft, step_signs: list[int]) -> Chain:
        signs = [token for token in draft.tokens if token.kind is Kind.RELATION]
        links = tuple(
            Link(
                sign.text,
                (sign.start, sign.end),
                bisect_right(step_signs, sign.start) if sign.text in STEP_SIGNS else None,
            )
            for sign in signs
        )
        parts = split(draft.tokens, lambda token: token.kind is Kind.RELATION)
        places = [draft.tokens[0].start, *(sign.end for sign in signs)]
        members = [self._member(part, at) for part, at in zip(parts, places, strict=True)]
        continues = bool(signs) and not visible(parts[0])
        sides: list[Node] = []
        unread = []
        for side in draft.sides:
            try:
                sides += self._side(side)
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


def _listed(line: list[Clause]) -> list[Clause]:
    """Join what commas part but is one list: `t = 0, …, T` and `s, a ∼ d`."""
    joined: list[Clause] = []
    for index, clause in enumerate(line):
        before = joined[-1] if joined else None
        if before is None or before.is_remark or not clause.opener or not _after_comma(clause):
            joined.append(clause)
            continue
        following = line[index + 1] if index + 1 < len(line) else None
        # In `t ≥ 0, s, a ∈ X` the s belongs to what follows it.
        binds = following and _after_comma(following) and following.related and not clause.related
        ends_list = (
            before.related
            and not clause.related
            and not (is_variable(clause.tokens) and _takes_no_list(before, binds=bool(binds)))
        )
        opens_list = (
            not before.related
            and before.tokens
            and (
                not before.lead
                and len(joined) == 1
                and (not clause.related or is_variable(before.tokens))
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


def _after_comma(clause: Clause) -> bool:
    return clause.opener is not None and clause.opener.kind is Kind.COMMA


def _continues(line: list[Clause]) -> bool:
    first = next((clause for clause in line if not clause.is_remark), None)
    return first is not None and has(visible(first.tokens)[:1], Kind.RELATION)


def _is_wordy(clause: Clause) -> bool:
    """Whether a lead word only starts a sentence: "with probability 1", "for simplicity"."""
    first = visible(clause.tokens)[0]
    inside = clause.opener is not None and clause.opener.start == first.start
    return (
        first.kind is Kind.WORDS
        and (inside or len(visible(clause.tokens)) == 1)
        and (clause.lead == "if" or not clause.related or clause.lead in QUANTIFIERS)
    )


def _is_reason(clause: Clause, carried_on: bool, continuing: bool) -> bool:
    """Whether mathematics in a right-hand column justifies the step beside it."""
    own_column = has(trimmed(clause.tokens), Kind.CELL)
    beside_step = continuing and (carried_on or not _after_comma(clause)) and clause.related
    return not own_column and (
        (clause.in_column and (carried_on or continuing)) or (beside_step and carried_on)
    )


def _announces(line: list[Clause], *, last: bool) -> bool:
    """Whether a row of quantifiers is about the rows below it."""
    return not last and any(clause.opener and clause.opener.text == ":" for clause in line)
