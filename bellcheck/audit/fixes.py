"""The search for a fix: small edits of the source, each checked like any claim."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from bellcheck.audit import edits
from bellcheck.audit.sites import Change, Site, patched
from bellcheck.audit.statement import Statement, locate, source_span, tidy_latex
from bellcheck.audit.trial import Attempt, Trial
from bellcheck.check import check_claim
from bellcheck.documents import place
from bellcheck.findings import Edit, Fix, Place
from bellcheck.language.claims import Claim
from bellcheck.latex.syntax import Bracket, Name, Node, Span, Sum, Unparsed
from bellcheck.meaning.conditions import maximises
from bellcheck.meaning.context import Context
from bellcheck.meaning.problems import SortClash, Unreadable
from bellcheck.meaning.shapes import factors_of, is_name, walk
from bellcheck.meaning.spelling import parse_formula
from bellcheck.meaning.values import Maximisers
from bellcheck.refuter import glance

MOST_EDITS = 160
_MOST_READINGS = 3
_RELATIONS = {"=": ("≤", "≥"), "≤": ("≥",), "≥": ("≤",), "<": ("≤",), ">": ("≥",)}
_SPELLINGS = {"≤": r"\le", "≥": r"\ge"}
_SIGN, _PREMISE = -1, 2


@dataclass(frozen=True)
class Mend:
    fix: Fix
    telling: bool
    member: int
    focus: Place
    mended: Statement
    attempt: Attempt
    rescales: bool


@dataclass(frozen=True)
class Search:
    """`statement` has one step, which fails under each of `attempts`."""

    context: Context
    statement: Statement
    attempts: Sequence[Attempt]
    suspects: Sequence[int] = (1, 0)
    update: bool = False

    def find(self, *, telling_only: bool) -> Mend | None:
        """The first fix among the telling edits, else among the rest, else among pairs."""
        suspects = [m for m in self.suspects if m or self.statement.borrowed is None]
        suspects += [_PREMISE + at for at in range(len(self._editable()) - _PREMISE)]
        bound = self._is_bound()
        singles = [(m, c) for m in suspects for c in edits.changes(self._site(m), bound=bound)]
        rounds: list[Iterator[tuple[int, Change]]] = [
            (pair for pair in singles if pair[1].telling and not self._is_bound())
        ]
        if self._moves_bars_inside():
            rounds[0] = chain(self._relations(), rounds[0])
        if not telling_only:
            rest = [pair for pair in singles if not pair[1].telling or self._is_bound()]
            relations = self._relations()
            rounds += [iter(relations + rest if bound else rest + relations)]
            rounds += [] if bound else [self._pairs(suspects[0])]
        for number, candidates in enumerate(rounds):
            tried = zip(
                range(MOST_EDITS // (4 if self._is_costly else 1)), candidates, strict=False
            )
            found = (self._tried(member, change, number == 0) for _, (member, change) in tried)
            mends = (mend for mend in found if mend is not None)
            if (first := next(mends, None)) is not None:
                # A bound can be loosened in many ways, and two edits are never the smallest.
                sole = number < 2 and not self._is_bound() and bool(first.fix.edits)
                sole = sole and next(mends, None) is None and next(candidates, None) is None
                return replace(first, fix=replace(first.fix, sole=sole))
        return None

    @cached_property
    def _likely(self) -> Sequence[Attempt]:
        """The first few readings, and the first that uses each other set of definitions."""
        by_definitions = {frozenset(a.reading.used): a for a in reversed(self.attempts)}
        likely = self.attempts[:_MOST_READINGS]
        others = [
            a
            for a in self.attempts[_MOST_READINGS:]
            if by_definitions[frozenset(a.reading.used)] is a
        ]
        return likely[:1] if self._is_costly else [*likely, *others[:_MOST_READINGS]]

    @cached_property
    def _is_costly(self) -> bool:
        """Endless sums within one another, or under a gradient, take long to sum exactly."""
        nodes = walk(*self.statement.members)
        endless = sum(is_name(node, "∞") for node in nodes)
        return endless > 2 or (endless > 1 and any(getattr(n, "kind", "") == "grad" for n in nodes))

    def _moves_bars_inside(self) -> bool:
        """|Σ x| = Σ |x| is a slip whatever the hypotheses: only ≤ holds."""
        whole, summed = self.statement.members
        opens = getattr(factors_of(summed)[0], "kind", "") in ("sum", "E")
        inside = any(getattr(node, "kind", "") in ("|", "‖") for node in walk(summed))
        return (
            getattr(whole, "kind", "") in ("|", "‖") and opens and inside and not self._is_bound()
        )

    def _is_bound(self) -> bool:
        clash = any(isinstance(attempt.steps[0], SortClash) for attempt in self.attempts[:1])
        return self.statement.links[0].sign in "≤<≥>" and not clash

    def _editable(self) -> tuple[Node, ...]:
        """The two sides, then the members of a premise."""
        premises = self.statement.premises[:1]
        return self.statement.members + (premises[0].members if premises else ())

    def _site(self, member: int) -> Site:
        statement, context = self.statement, self.context
        used = (each.body for attempt in self.attempts[:1] for each in attempt.reading.used)
        others = [node for at, node in enumerate(self._editable()) if at != member]
        return Site(
            statement.formula.latex,
            self._editable()[member],
            [
                *others,
                *(body for body in used if body is not None),
            ],
            context.discount,
            {**context.letters, **self.attempts[0].reading.sorts()}
            if self.attempts
            else context.letters,
            statement.setting.mentioned,
            statement.setting.tied,
        )

    def _relations(self) -> list[tuple[int, Change]]:
        link, nodes = (
            self.statement.links[0],
            walk(*self._site(1).vocabulary, *self.statement.members),
        )
        orders = any(
            getattr(node, "kind", "") in ("max", "min", "argmax", "|", "‖") for node in nodes
        )
        if self.update or (link.sign == "=" and not orders):
            return []
        signs = (_SPELLINGS[sign] for sign in _RELATIONS.get(link.sign, ()))
        return [
            (_SIGN, Change(((link.span, f"{s} "),), f"the relation ${s}$", False)) for s in signs
        ]

    def _pairs(self, member: int) -> Iterator[tuple[int, Change]]:
        """Missing brackets often hide a second slip."""
        site = self._site(member)
        for first in edits.brackets(site):
            for second in edits.KINDS[0](site):
                spans = [span for span, _ in first.patches + second.patches]
                if len(set(spans)) == len(spans):
                    told = f"{first.description}, and {second.description}"
                    yield member, Change(first.patches + second.patches, told, False)

    def _tried(self, member: int, change: Change, telling: bool) -> Mend | None:
        mended = self._edited(member, change)
        if mended is None:
            return None
        for like in self._likely:
            try:
                attempt = next(iter(Trial(self.context, mended[0], update=self.update, like=like)))
            except Unreadable:
                continue
            claim = attempt.steps[0]
            if (
                isinstance(claim, Claim)
                and not _is_hollow(attempt, like)
                and attempt.holds(0)
                and not attempt.proviso
            ):
                verdict = check_claim(claim).verdict
                if verdict.passed:
                    fix = Fix(mended[1], verdict, change.description, self._edits(change))
                    focus = locate(self.statement.formula, _touched(change))
                    return Mend(fix, telling, member, focus, mended[0], attempt, change.rescales)
        return None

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
        node = chains[0].members[0]
        if node in self._editable() or any(map(_is_nonsense, walk(node))):
            return None
        if member >= _PREMISE:
            premise = statement.premises[0]
            sides = [node if at == member - _PREMISE else m for at, m in enumerate(premise.members)]
            return replace(
                statement, premises=(replace(premise, members=tuple(sides)),)
            ), tidy_latex(whole)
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
    for best in mended.members:
        if isinstance(best, Maximisers) and glance(Claim(maximises(best, best.var))):
            return True
    return idle[0] > idle[1]
