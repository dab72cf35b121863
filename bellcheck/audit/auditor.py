"""Reading a document from start to end, formula by formula."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from bellcheck import codes
from bellcheck.audit import comments, declarations, prose, statements
from bellcheck.audit.comments import BadComment, Directive
from bellcheck.audit.judging import judge_statement
from bellcheck.audit.standing import REACH, Standing
from bellcheck.audit.statement import Setting, Statement, described, locate, tidy_latex
from bellcheck.audit.surroundings import Surroundings, running_text
from bellcheck.documents import Comment, Document, Formula, Skipped, place
from bellcheck.findings import Finding, Verdict
from bellcheck.latex.syntax import Chain, Node, Parsed
from bellcheck.meaning.context import Context, Definition, Hypothesis
from bellcheck.meaning.heads import head_of
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import PastLimit
from bellcheck.meaning.shapes import names_in, spelled, stem
from bellcheck.meaning.spelling import parse_formula

_LONGEST_WHERE_CLAUSE = 24  # In items of the document.
_NOT_UNDERSTOOD = (codes.NOT_PARSED, codes.NOT_UNDERSTOOD, codes.NEEDS_HYPOTHESIS)


class Auditor:
    """`explicit`: every formula is a claim with all its hypotheses stated, as in `check`."""

    def __init__(
        self, document: Document, settings: Sequence[Directive] = (), *, explicit: bool = False
    ) -> None:
        self.document, self.context = document, Context()
        self._settings, self._explicit = settings, explicit
        text, self._around = running_text(document)
        self._parsed: dict[int, Parsed] = {}
        self._mentions: Counter[str] = Counter()
        sections: dict[int, list[Node]] = {}
        for number, item in enumerate(document.items):
            if isinstance(item, Formula) and not item.problem:
                parsed = self._parsed[number] = parse_formula(item.latex)
                sections.setdefault(self._around[number].section, []).extend(_members(parsed))
                self._mentions.update({spelled(name) for name in names_in(*_members(parsed))})
                self._note_definitions(item, parsed, self._around[number])
        declarations.survey(self.context, [n for nodes in sections.values() for n in nodes], text)
        self._standing = Standing(self.context, sections)
        self._pending: dict[str, Comment] = {}  # Comments that wait for the next formula.
        self._read_ahead: dict[int, list[Finding]] = {}
        self._last: tuple[Node, str] | None = None  # How the latest display ends.
        self._unread: Surroundings | None = None  # The latest display that was not understood.
        self._results: dict[int, Finding] = {}  # What each theorem states.

    def _note_definitions(self, formula: Formula, parsed: Parsed, around: Surroundings) -> None:
        """A display that says that it defines serves the uses just before it too."""
        for chain in parsed.chains if formula.display else ():
            head = head_of(chain.members[0])
            if head and not chain.continues and chain.links and chain.links[0].sign == ":=":
                where = described(locate(formula, chain.span))
                made = Definition(head, chain.members[1], where, position=around.position)
                self.context.upcoming.setdefault(stem(head.name), []).append(made)

    def findings(self) -> list[Finding]:
        found: list[Finding] = []
        for each in self._settings:
            self._standing.obey(each, "the settings", everywhere=True)
        for number, item in enumerate(self.document.items):
            match item:
                case Formula() if number in self._read_ahead:
                    found += self._read_ahead.pop(number)
                case Formula():
                    found += self._formula(number, item)
                case Comment():
                    found += self._comment(item)
                case Skipped(reason):
                    found.append(_notice(item, codes.OUT_OF_SCOPE, reason))
        if "ignore" in self._pending:
            found.append(
                _notice(self._pending["ignore"], codes.UNUSED_IGNORE, "no formula follows")
            )
        return found

    def _comment(self, comment: Comment) -> list[Finding]:
        try:
            told = comments.directive(comment.text)
            if told.verb in ("ignore", "claim"):
                self._pending[told.verb] = comment
            else:
                where = described(place(comment.source, comment.start, comment.end))
                self._standing.obey(told, where)
        except BadComment as problem:
            return [_notice(comment, codes.BAD_COMMENT, str(problem))]
        return []

    def _formula(self, number: int, formula: Formula) -> list[Finding]:
        if formula.problem:
            code = codes.PAST_LIMIT if formula.past_limit else codes.NOT_PARSED
            return [_whole(formula, code, formula.problem)]
        parsed, around = self._parsed.pop(number), self._around[number]
        asserts = formula.display or any(map(statements.is_substantial, parsed.chains))
        told = {verb: self._pending.pop(verb) for verb in list(self._pending) if asserts}
        if formula.display and prose.explains(around.after):
            self._define_ahead(number, parsed)
        self._standing.enter(around, _members(parsed))
        found = self._guarded(formula, parsed, around, self._explicit or "claim" in told)
        if formula.display:
            found = found or [_whole(formula, codes.OUT_OF_SCOPE, "it states no relation")]
            if any(finding.code in _NOT_UNDERSTOOD for finding in found):
                self._unread = around
        found = self._in_proof(found, around)
        return _ignored(found, told["ignore"]) if "ignore" in told else found

    def _define_ahead(self, number: int, parsed: Parsed) -> None:
        """Read first the definitions in a "where" clause that follows a display."""
        here, letters = self._around[number], {stem(name) for name in names_in(*_members(parsed))}
        end = here.position + len(prose.first_sentence(here.after)) + 1
        for later in range(number + 1, number + _LONGEST_WHERE_CLAUSE):
            if later in self._parsed and self._around[later].position <= end:
                item, chain = self.document.items[later], self._parsed[later].chains[0]
                defines = chain.links and chain.links[0].sign in ("=", ":=")
                head = head_of(chain.members[0]) if defines else None
                if head is not None and stem(head.name) in letters and isinstance(item, Formula):
                    self._read_ahead[later] = self._formula(later, item)

    def _guarded(
        self, formula: Formula, parsed: Parsed, around: Surroundings, explicit: bool
    ) -> list[Finding]:
        """Trouble with one formula must not cost the others their verdicts."""
        self.context.work = 0
        try:
            return self._judged(formula, parsed, around, explicit)
        except Unreadable as problem:
            return [_whole(formula, problem.code, problem.reason)]
        except PastLimit:
            return [
                _whole(formula, codes.PAST_LIMIT, "it is past the limit on work for one formula")
            ]
        except RecursionError:
            return [_whole(formula, codes.PAST_LIMIT, "it is nested past the limit")]
        except Exception as problem:
            if os.environ.get("BELLCHECK_TRACEBACK"):
                raise
            message = f"bellcheck failed here: {type(problem).__name__}: {problem}"
            return [_whole(formula, codes.INTERNAL_ERROR, message[:300])]

    def _judged(
        self, formula: Formula, parsed: Parsed, around: Surroundings, explicit: bool
    ) -> list[Finding]:
        if not formula.display:
            if self._standing.absorbs(parsed.chains, around, described(locate(formula))):
                return []
        setting = Setting(explicit=True) if explicit else self._setting(formula, parsed, around)
        found: list[Finding] = []
        for chain, made in statements.of_formula(formula, parsed, self._last, setting):
            if isinstance(made, Finding):
                found.append(made)
            elif self._standing.takes_range(chain):
                found.append(
                    made.finding(0, Verdict.DEFINITION, codes.DEFINITION, "states a range")
                )
            else:
                found += self._statement(chain, made, around)
        if formula.display:
            last = parsed.chains[-1].members[-1]
            self._last = last, formula.latex[last.span[0] : last.span[1]]
        return sorted(found, key=lambda f: (f.place.line, f.place.column) if f.place else (0, 0))

    def _setting(self, formula: Formula, parsed: Parsed, around: Surroundings) -> Setting:
        setting, unread = around.setting(display=formula.display), self._unread
        if (
            unread
            and unread.section == around.section
            and around.position - unread.position < REACH
        ):
            setting = replace(
                setting, doubts=(*setting.doubts, "a formula before it was not understood")
            )
        spellings = map(spelled, names_in(*_members(parsed)))
        return replace(setting, mentioned=frozenset(s for s in spellings if self._mentions[s] > 1))

    def _statement(self, chain: Chain, statement: Statement, around: Surroundings) -> list[Finding]:
        found = judge_statement(self.context, statement)
        setting = statement.setting
        is_open = any(finding.verdict is Verdict.UNCHECKED for finding in found)
        if is_open and (setting.assumed or not statement.formula.display) and not chain.continues:
            stated = setting.assumed or prose.may_assume(around.sentence)
            self._standing.hold(around, Hypothesis(chain, statement.where(), stated=stated))
        if setting.short:
            # "s_0 = s" and "α = 0.1" assert nothing that a reader would ask about.
            return [
                f
                for f in found
                if f.verdict.passed
                or f.verdict.wrong
                or (f.symbols and f.verdict is Verdict.DEFINITION)
            ]
        return [_as_assumption(f) for f in found] if setting.assumed else found

    def _in_proof(self, found: list[Finding], around: Surroundings) -> list[Finding]:
        """Tell of a fault in a proof whose proof it breaks, and whether the result stands."""
        if "proof" not in around.blocks:
            claims = [f for f in found if not f.inline and f.verdict is not Verdict.DEFINITION]
            explains = prose.explains(around.before.rpartition(prose.FORMULA)[2])
            if "theorem" in around.blocks and claims and not explains:
                self._results.setdefault(around.passage, claims[0])
            return found
        result = self._results.get(around.passage)
        told = f"this breaks the proof of {around.theorem or 'the result above'}"
        if result is not None and result.place is not None and result.verdict.passed:
            told += f"; its statement at {described(result.place)} holds ({result.verdict})"
        return [replace(f, notes=(told, *f.notes)) if f.verdict.wrong else f for f in found]


def _members(parsed: Parsed) -> list[Node]:
    return [node for chain in parsed.chains for node in (*chain.members, *chain.sides)]


def _restated(found: Finding, verdict: Verdict, code: str, message: str) -> Finding:
    return Finding(
        verdict, found.formula, message, code, found.place, step=found.step, inline=found.inline
    )


def _as_assumption(found: Finding) -> Finding:
    if found.verdict is not Verdict.UNCHECKED:
        return found
    return _restated(found, Verdict.DEFINITION, codes.DEFINITION, "an assumption")


def _whole(formula: Formula, code: str, message: str) -> Finding:
    text, at = tidy_latex(formula.latex)[:2000], locate(formula)
    return Finding(Verdict.UNCHECKED, text, message, code, at, inline=not formula.display)


def _notice(item: Comment | Skipped, code: str, message: str) -> Finding:
    return Finding(Verdict.UNCHECKED, "", message, code, place(item.source, item.start, item.end))


def _ignored(found: list[Finding], comment: Comment) -> list[Finding]:
    hidden = [f for f in found if f.verdict.wrong or f.verdict is Verdict.UNCHECKED]
    if not hidden:
        return [_notice(comment, codes.UNUSED_IGNORE, "the formula after it has no fault"), *found]
    message = "ignored at the author's request"
    return [
        _restated(f, Verdict.UNCHECKED, codes.IGNORED, message) if f in hidden else f for f in found
    ]
