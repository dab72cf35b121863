"""The search for a fix: small edits of the source, each checked like any claim."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice, takewhile

from bellcheck.audit import slips
from bellcheck.audit.checking import checked, is_loose, is_sound, may_be_tight
from bellcheck.audit.sites import Change, Site, patched
from bellcheck.audit.slips.factors import discounts
from bellcheck.audit.slips.forms import brackets
from bellcheck.audit.statement import Statement, locate, source_span, tidy_latex
from bellcheck.audit.trial import Attempt, Screen, Trial
from bellcheck.documents import place
from bellcheck.findings import Edit, Finding, Fix, Place
from bellcheck.glossary import head_of
from bellcheck.language.claims import Claim
from bellcheck.language.terms import ZERO, Compare
from bellcheck.latex.syntax import Bracket, Name, Node, Ratio, Span, Sum, Unparsed
from bellcheck.latex.trees import names_in, operators_in, reusing, walk
from bellcheck.meaning.conditions import maximises
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import PastLimit
from bellcheck.meaning.tensors import Maximisers
from bellcheck.notation import conventions, letters
from bellcheck.notation.parsing import parse_formula
from bellcheck.refuter import glance

MOST_EDITS = 160
_MOST_READINGS = 3
_SHORT = 20  # Nodes. So short a step is quick to read, and leaves more open.
_MOST_WORK = 6000  # Subformulas read in one search.
_REVERSED = {"≤": "≥", "≥": "≤", "<": ">", ">": "<"}
_SPELLINGS = {"≤": r"\le", "≥": r"\ge", "<": "<", ">": ">"}
_SIGN, _PREMISE = -1, 2
_WORD = re.compile(r"\\[a-zA-Z]+|\S")
_MARGIN = 3  # In words of LaTeX.


@dataclass(frozen=True)
class Found:
    """An edit that makes the step true. `fix` is None where that would only weaken it."""

    fix: Fix | None
    member: int
    focus: Place
    mended: Statement
    attempt: Attempt | None
    swaps_operator: bool

    def offered(self, failed: Finding) -> Finding:
        return replace(failed, fix=self.fix, focus=self.focus)


@dataclass(eq=False)
class Search:
    """`trial` has one step, which fails in each of `attempts`.

    With `judge`, that gives the finding of a mended step that passes, and no reading is needed.
    """

    trial: Trial
    attempts: Sequence[Attempt]
    blame_left: bool
    judge: Callable[[Statement], Finding | None] | None = None
    kinds: Sequence[slips.Kind] = ()  # In place of the usual ones.

    def __post_init__(self) -> None:
        self.statement = self.trial.statement
        self._is_bound = self.statement.links[0].sign in _REVERSED
        self._screens = {each: Screen(each) for each in self.attempts}

    @cached_property
    def slip(self) -> Found | None:
        """The first edit that undoes a slip of the pen."""
        typos = [pair for pair in self._changes if pair[1].is_typo]
        return self._first(
            iter([*self._relations(), *typos] if self._is_bound else [*typos, *self._relations()]),
            typos=True,
        )

    @property
    def reverses(self) -> bool:
        return self.slip is not None and self.slip.member == _SIGN

    @cached_property
    def best(self) -> Found | None:
        """That, or else the first of the larger edits that gives an identity or a tight bound."""
        others = [pair for pair in self._changes if not pair[1].is_typo]
        return self.slip or self._first(iter(others)) or self._first(self._pairs())

    @cached_property
    def _changes(self) -> list[tuple[int, Change]]:
        statement = self.statement
        members = [1, *[0] * (self.blame_left and statement.borrowed is None)]
        members += range(_PREMISE, len(self._editable()))
        defined = head_of(statement.members[0]) is not None
        kinds = self.kinds or (
            slips.BOUND_KINDS
            if self._is_bound
            else slips.UNINTERPRETED_KINDS
            if self.judge
            else slips.KINDS
        )
        found = [
            (member, change)
            for member in members
            for change in slips.changes(
                self._site(member), slips.DEFINED_KINDS if defined and not member else kinds
            )
        ]
        return [pair for pair in found if self._is_in_the_difference(*pair)]

    @cached_property
    def _shared(self) -> list[list[Span]]:
        """Long stretches that both sides have. If they are most of it, the slip is elsewhere."""
        texts = [self.statement.text(member) for member in (0, 1)]
        words = [list(_WORD.finditer(text)) for text in texts]
        left, right = ([each[0] for each in side] for side in words)
        matcher = SequenceMatcher(None, left, right, autojunk=False)
        blocks = [block for block in matcher.get_matching_blocks() if block.size > 3 * _MARGIN]
        if 4 * sum(block.size for block in blocks) < sum(map(len, words)):
            return [[], []]
        starts = [node.span[0] for node in self.statement.members]
        return [
            [
                (
                    start + side[b[at] + _MARGIN].start(),
                    start + side[b[at] + b.size - 1 - _MARGIN].end(),
                )
                for b in blocks
            ]
            for at, (side, start) in enumerate(zip(words, starts, strict=True))
        ]

    def _is_in_the_difference(self, member: int, change: Change) -> bool:
        start, end = _touched(change)
        return member >= _PREMISE or not any(
            a <= start and end <= b for a, b in self._shared[member]
        )

    def _first(
        self, candidates: Iterator[tuple[int, Change]], *, typos: bool = False
    ) -> Found | None:
        allowance = self.trial.work.done + _MOST_WORK
        tried = islice(candidates, MOST_EDITS // (4 if self._is_costly else 1))
        within = takewhile(lambda _: self.trial.work.done < allowance, tried)
        mends = filter(None, (self._tried(member, change) for member, change in within))
        first = None
        try:
            first = next(mends, None)
            if first is None or first.fix is None or not (typos and first.fix.edits):
                return first
            sole = (
                not self._is_bound and next(mends, None) is None and next(candidates, None) is None
            )
        except PastLimit:
            return first
        return replace(first, fix=replace(first.fix, sole=sole))

    @cached_property
    def _is_costly(self) -> bool:
        """Endless sums within one another, or under a gradient, take long to sum exactly."""
        members = self.statement.members
        endless = sum(map(letters.INFINITY.has, names_in(*members)))
        return endless > 2 or (endless > 1 and any(operators_in(m, "grad") for m in members))

    def _editable(self) -> tuple[Node, ...]:
        """The two sides, then the members of a premise."""
        premises = self.statement.premises[:1]
        return self.statement.members + (premises[0].members if premises else ())

    def _site(self, member: int) -> Site:
        glossary, editable = self.trial.glossary, self._editable()
        readings = [each.reading for each in self.attempts[:1]]
        bodies = [each.body for reading in readings for each in reading.used if each.body]
        sorts = glossary.sorts | (readings[0].sorts() if readings else {})
        others = [node for at, node in enumerate(editable) if at != member]
        return Site(
            self.statement.formula.latex, editable[member], [*others, *bodies], glossary, sorts
        )

    def _relations(self) -> list[tuple[int, Change]]:
        """A bound the wrong way round, or = where only ≤ holds, as in |Σ x| = Σ |x|."""
        link, members = self.statement.links[0], self.statement.members
        bars = [any(getattr(n, "kind", "") in ("|", "‖") for n in walk(each)) for each in members]
        signs = [_REVERSED[link.sign]] if self._is_bound else ["≤", "≥"] * all(bars)
        return [
            (
                _SIGN,
                Change(
                    ((link.span, f"{_SPELLINGS[sign]} "),), f"the relation ${_SPELLINGS[sign]}$"
                ),
            )
            for sign in signs
            if not self.trial.update
        ]

    def _pairs(self) -> Iterator[tuple[int, Change]]:
        """Missing brackets often hide a second slip."""
        site = self._site(1)
        for first in () if self._is_bound else brackets(site):
            for second in discounts(site):
                spans = [span for span, _ in first.patches + second.patches]
                if len(set(spans)) == len(spans):
                    told = f"{first.description}, and {second.description}"
                    yield 1, Change(first.patches + second.patches, told, is_typo=False)

    def _tried(self, member: int, change: Change) -> Found | None:
        edited = self._edited(member, change)
        if edited is None:
            return None
        mended, text = edited
        held, attempt = (self.judge(mended), None) if self.judge else self._read(mended, member)
        if held is None:
            return None
        weakens = member == _SIGN and not self._is_bound
        fix = None if weakens else Fix(text, held.verdict, change.description, self._edits(change))
        return Found(
            fix,
            member,
            locate(self.statement.formula, _touched(change)),
            mended,
            attempt,
            change.swaps_operator,
        )

    def _read(self, mended: Statement, member: int) -> tuple[Finding | None, Attempt | None]:
        short = len(walk(*mended.members)) <= _SHORT
        for like in self.attempts[: 1 if self._is_costly else _MOST_READINGS * (1 + short)]:
            picks = _picks(like, mended)
            alike = member == 1 and not self.trial.update and picks == like.reading.made
            if alike and self._screens[like].rejects(mended):
                continue
            try:
                attempt = next(iter(replace(self.trial, statement=mended, picks=picks)))
            except Unreadable:
                continue
            if attempt.holds(0) and not _is_hollow(attempt, like):
                claim, bounds = attempt.claim(0), self._is_bound and member != _SIGN
                if bounds and not may_be_tight(claim):
                    continue
                if bounds and is_loose(claim):
                    break  # That search is long, and other readings seldom differ in it.
                if is_sound(claim):
                    return checked(claim), attempt
        return None, None

    def _edited(self, member: int, change: Change) -> tuple[Statement, str] | None:
        statement, latex = self.statement, self.statement.formula.latex
        texts = [statement.text(0), latex[slice(*statement.links[0].span)], statement.text(1)]
        if member == _SIGN:
            texts[1] = change.patches[0][1]
            sign = next(s for s, spelling in _SPELLINGS.items() if spelling == texts[1].strip())
            mended = replace(statement, links=(replace(statement.links[0], sign=sign),))
            return mended, tidy_latex(" ".join(texts))
        start, end = self._editable()[member].span
        whole = patched(latex, change)
        text = whole[start : len(whole) - (len(latex) - end)]
        chains = parse_formula(text).chains
        if len(chains) != 1 or len(chains[0].members) != 1:
            return None
        node = reusing(chains[0].members[0], self._editable()[member])
        if node in self._editable() or any(map(_is_nonsense, walk(node))):
            return None
        if member >= _PREMISE:
            premise = statement.premises[0]
            sides = [node if at == member - _PREMISE else m for at, m in enumerate(premise.members)]
            premises = (replace(premise, members=tuple(sides)),)
            return replace(statement, premises=premises), tidy_latex(whole)
        texts[2 * member] = text
        members = (statement.members[0], node) if member else (node, statement.members[1])
        return replace(statement, members=members), tidy_latex(" ".join(texts))

    def _edits(self, change: Change) -> tuple[Edit, ...]:
        """The change in the file as written; none if it falls inside a macro's body."""
        formula, made = self.statement.formula, []
        for (start, end), new in change.patches:
            first, last = source_span(formula, (start, end))
            if start == end:
                first = last = self._insertion_point(start)
            old = formula.source.text[first:last]
            if first < 0 or "".join(old.split()) != "".join(formula.latex[start:end].split()):
                return ()
            made.append(Edit(place(formula.source, first, last), old, new))
        return tuple(made)

    def _insertion_point(self, at: int) -> int:
        formula = self.statement.formula
        if 0 < at < len(formula.latex) and formula.starts[at] < formula.ends[at - 1]:
            return -1
        ends_a_word = at == len(formula.latex) or formula.latex[at].isspace()
        return formula.ends[at - 1] if ends_a_word and at else formula.starts[at]


def _is_nonsense(node: Node) -> bool:
    repeats = isinstance(node, Bracket) and any(item in node.given for item in node.items)
    cancels = isinstance(node, Sum) and len(node.terms) == 2 and node.terms[0] == node.terms[1]
    cancels = cancels or (isinstance(node, Ratio) and node.above == node.below)
    repeats = repeats or (isinstance(node, Bracket) and node.items == node.versus)
    return repeats or cancels or isinstance(node, Unparsed)


def _touched(change: Change) -> Span:
    start = min(span[0] for span, _ in change.patches)
    return start, max(start + 1, *(span[1] for span, _ in change.patches))


def _is_hollow(mended: Attempt, before: Attempt) -> bool:
    """Whether an edit succeeds only by assuming the claim, idling a binder or tying everything."""
    claim = mended.steps[0]
    idle = [sum(not binder.used for binder in each.reading.binders) for each in (mended, before)]
    bare_sides = all(isinstance(node, Name) for node in mended.reading.nodes)
    if bare_sides or (isinstance(claim, Claim) and claim.statement in claim.given):
        return True
    if isinstance(claim, Claim) and isinstance(relation := claim.statement, Compare):
        written = all(map(names_in, mended.reading.nodes)) and not relation.left.sort.finite
        trivial = Compare("=", relation.left, relation.right if relation.sign != "=" else ZERO)
        if written and glance(replace(claim, statement=trivial)):
            return True
    for best in mended.members:
        if isinstance(best, Maximisers) and glance(Claim(maximises(best, best.var))):
            return True
    return idle[0] > idle[1]


def _picks(like: Attempt, mended: Statement) -> dict[str, str]:
    """The answers under which the step failed; if an edit took the last γ away, no discount."""
    picks, discount = dict(like.reading.made), like.reading.glossary.discount
    if picks.get(conventions.SETTING.question) == conventions.FINITE_DISCOUNTED:
        had, has = (
            any(n.text == discount for n in names_in(*x))
            for x in (like.reading.nodes, mended.members)
        )
        if had and not has:
            picks[conventions.SETTING.question] = conventions.FINITE
    return picks
