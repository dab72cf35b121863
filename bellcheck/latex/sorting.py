"""Sorts clauses into the chains they start or continue, their sides, and remarks."""

from dataclasses import dataclass, field

from bellcheck.latex import words
from bellcheck.latex.clauses import QUANTIFIERS, Clause, is_condition, is_variable
from bellcheck.latex.lexicon import STEP_SIGNS, UNRESTRICTING
from bellcheck.latex.tokens import (
    Kind,
    Token,
    Tokens,
    extent,
    has,
    trimmed,
    visible,
)

_SIDE_WORDS = {"forall": "forall", "exists": "exists", "if": "if", "as": ""}
_JOINTS = ("where", "implies", "iff", "since", "subject")


@dataclass(eq=False)
class Draft:
    tokens: list[Token]
    joint: str = ""
    sides: list[list[Token]] = field(default_factory=list)
    side_word: str = ""
    carried: bool = False  # It runs over several rows.

    def qualify(self, sides: list[list[Token]], word: str) -> None:
        self.sides += sides
        # The word that claims least wins.
        self.side_word = max(self.side_word, word, key=["", "forall", "exists", "if"].index)


class Sorter:
    """Takes a formula's lines, and leaves `drafts` and `remarks`."""

    def __init__(self, text: str, lines: list[list[Clause]]) -> None:
        self.drafts: list[Draft] = []
        self.remarks: list[tuple[int, str]] = []
        self._text = text
        self._open: Draft | None = None  # What a row that starts with a relation sign continues.
        self._leading = Draft([])  # Holds the quantifiers and the joint that wait for a chain.
        self._has_columns = False  # Equations stand side by side.
        self._has_aligned = False  # An equation is aligned at its sign.
        self._quantified = 0  # How many drafts a quantifier on a row of its own has reached.
        for index, line in enumerate(lines):
            carried_on = any(map(_continues, lines[index + 1 : index + 2]))
            self._take(line, carried_on=carried_on, last=index + 1 == len(lines))
        if self._leading.sides:
            self._qualify_rows()

    def _take(self, line: list[Clause], *, carried_on: bool, last: bool) -> None:
        """Sort one line's clauses into chains, sides and remarks."""
        here: list[Draft] = []
        word: str | None = None  # The lead word of the sides being read.
        for index, clause in enumerate(line):
            tokens = trimmed(clause.tokens)
            word = _SIDE_WORDS.get(clause.lead, None if clause.lead in _JOINTS else word)
            if clause.lead in _JOINTS or (clause.lead == "or" and word is None):
                self._leading.joint = clause.lead
            if clause.lead in (*QUANTIFIERS, "if") and has(tokens[:1], Kind.WORDS):
                tokens, word = self._worded_side(clause, here)
            if not tokens:
                continue
            remaining = any(after.related for after in line[index + 1 : index + 40])
            if clause.is_remark or (clause.lead and _is_wordy(clause)):
                self._remark([clause.opener, *tokens] if clause.opener else tokens)
                if clause.lead in ("where", "or"):
                    self._leading.joint = ""
            elif tokens[0].kind is Kind.RELATION and not here and self._open:
                self._carry_on(self._open, clause, here)
            elif self._is_side(clause, word, here, remaining=remaining):
                self._add_side(tokens, word or "", here)
            elif here and not clause.lead and _is_reason(clause, carried_on, _continues(line)):
                self._remark(tokens)
            elif here and not (clause.related or clause.lead or self._leading.joint):
                if word is None and clause.blanks and clause.after_comma:
                    self._start(tokens, here)
                elif word is None and clause.opener:
                    here[-1].tokens += [clause.opener, *tokens]
                else:
                    self._remark(tokens)
            else:
                first_column = self._open if here and clause.in_column else None
                self._start(_unparted(tokens) if clause.lead in QUANTIFIERS else tokens, here)
                if first_column and has(tokens, Kind.CELL):
                    self._open, self._has_columns = first_column, True
                word = None
        if here:
            self._leading = Draft([], self._leading.joint)
        elif self._leading.sides and self.drafts and not _announces(line, last=last):
            self._qualify_rows()

    def _carry_on(self, draft: Draft, clause: Clause, here: list[Draft]) -> None:
        """Take a row that opens with a relation sign."""
        tokens = trimmed(clause.tokens)
        if self._has_columns:
            tokens = _with_columns_apart(tokens)
        # After `a &= b`, a row `&= e` may pass over an unaligned `c = d` in between.
        unaligned = not draft.carried and not has(draft.tokens, Kind.CELL)
        if self._has_aligned and unaligned and has(draft.tokens, Kind.RELATION):
            self._start([_unknown_start(tokens[0]), *tokens], here)
            here[-1].carried = True
            return
        draft.tokens += tokens
        draft.carried = True
        here.append(draft)

    def _worded_side(self, clause: Clause, here: list[Draft]) -> tuple[list[Token], str]:
        """Set aside the words that open a side. Those of "for terminal s" make it a condition."""
        first, *rest = trimmed(clause.tokens)
        if has(rest[:1], Kind.RELATION) or has(rest[:1], Kind.FENCE):
            return [first, *rest], clause.lead
        nouns = [word for word in first.text.lower().split() if len(word) > 1]
        free = all({noun, noun.removesuffix("s")} & UNRESTRICTING for noun in nouns)
        word = clause.lead if free or clause.lead == "exists" else "if"
        self._remark([clause.opener or first, first])
        if not rest:
            (here or self.drafts or [self._leading])[-1].qualify([], word)
        clause.tokens = rest
        return rest, word

    def _is_side(
        self, clause: Clause, word: str | None, here: list[Draft], *, remaining: bool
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
            return bool(clause.lead) or ranges or (bool(here) and clause.after_comma)
        if clause.lead in QUANTIFIERS:
            steps = sum(one.kind is Kind.RELATION for one in tokens)
            return bool(here) or remaining or ranges or steps == 0 or is_variable(tokens[:-2])
        return (ranges or is_variable(tokens)) and (
            bool(here or self.drafts) or remaining or not _has_step(tokens)
        )

    def _add_side(self, tokens: list[Token], word: str, here: list[Draft]) -> None:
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

    def _start(self, tokens: list[Token], here: list[Draft]) -> None:
        leading = self._leading
        draft = Draft(tokens, leading.joint, list(leading.sides), leading.side_word)
        if draft.side_word == "if" and draft.joint == "implies":
            draft.joint = ""  # "If A then B" is B on condition A.
        if not draft.joint and self.drafts and self.drafts[-1].joint == "subject":
            draft.joint = "subject"  # One "s.t." heads all the constraints.
        leading.joint = ""
        if not here or draft.joint != "where":
            self._open = draft
        self._has_aligned |= has(tokens, Kind.CELL)
        here.append(draft)
        self.drafts.append(draft)

    def _qualify_rows(self) -> None:
        """Give the sides on a row of their own to the chains above."""
        leading, self._leading = self._leading, Draft([])
        if not self.drafts:
            comma = Token(Kind.COMMA, ",", 0, 0)
            listed = [token for side in leading.sides for token in (comma, *side)][1:]
            group = Token(Kind.GROUP, "", *extent(listed), listed)
            self.drafts.append(Draft([group], side_word=leading.side_word))
            return
        bare = [draft for draft in self.drafts[self._quantified :] if not draft.sides]
        self._quantified = len(self.drafts)
        for draft in bare if bare and leading.side_word != "if" else self.drafts[-1:]:
            draft.qualify(leading.sides, leading.side_word)

    def _remark(self, tokens: Tokens) -> None:
        start, end = extent([token for token in tokens if token.kind is not Kind.GAP] or tokens)
        self.remarks.append((start, words.plain(self._text[start:end]).strip(" ,&")))


def _unknown_start(sign: Token) -> Token:
    return Token(Kind.BAD, "it is not plain which equation this continues", sign.start, sign.start)


def _with_columns_apart(tokens: list[Token]) -> list[Token]:
    """In `&= e & &= f` the second sign belongs to another equation, so neither side is read."""
    marked: list[Token] = []
    for token in tokens:
        if token.kind is Kind.RELATION and [one.kind for one in marked[-2:]] == [Kind.CELL] * 2:
            marked.append(_unknown_start(token))
        marked.append(token)
    return marked


def _unparted(tokens: list[Token]) -> list[Token]:
    """In `∀s ∈ S V(s) = 0` it is not plain where the first member starts."""
    reason = "nothing parts the quantifier from the statement"
    bad = Token(Kind.BAD, reason, tokens[0].start, tokens[0].start)
    return [bad, *(token for token in tokens if token.text != "∈")]


def _has_step(tokens: Tokens) -> bool:
    return any(token.kind is Kind.RELATION and token.text in STEP_SIGNS for token in tokens)


def _continues(line: list[Clause]) -> bool:
    first = next((clause for clause in line if not clause.is_remark), None)
    return first is not None and has(visible(first.tokens)[:1], Kind.RELATION)


def _is_wordy(clause: Clause) -> bool:
    """Whether a joint only starts a sentence: "with probability 1", "and so on"."""
    tokens = visible(clause.tokens)
    if clause.lead in (*QUANTIFIERS, "if") or tokens[0].kind is not Kind.WORDS:
        return False
    return not clause.related


def _is_reason(clause: Clause, carried_on: bool, continuing: bool) -> bool:
    """Whether mathematics to the right of a step justifies it."""
    if has(trimmed(clause.tokens), Kind.CELL):
        return False  # It is aligned in a column of its own.
    if clause.in_column and (clause.related or clause.blanks > 1):
        return carried_on or continuing
    return clause.related and carried_on and continuing


def _announces(line: list[Clause], *, last: bool) -> bool:
    """Whether a row of quantifiers is about the rows below it."""
    return not last and any(clause.opener and clause.opener.text == ":" for clause in line)
