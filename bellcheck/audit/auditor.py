"""Reading a document from start to end, carrying forward what it establishes."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bellcheck import codes
from bellcheck.audit import comments, declarations, prose, statements
from bellcheck.audit.comments import BadComment, Directive
from bellcheck.audit.defining import judge_statement
from bellcheck.audit.statement import Setting, Statement, described, locate, tidy_latex
from bellcheck.audit.surroundings import Surroundings, running_text
from bellcheck.documents import Comment, Document, Formula, Skipped, place
from bellcheck.findings import Finding, Verdict
from bellcheck.latex.syntax import Chain, Name, Node, Numeral, Operator, Parsed, Product, Sum
from bellcheck.meaning import indices, policies, setting
from bellcheck.meaning.context import Context, Definition, Hypothesis
from bellcheck.meaning.heads import head_of
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import PastLimit
from bellcheck.meaning.shapes import Stem, bare, names_in, spelled, stem, walk
from bellcheck.meaning.spelling import parse_formula

_REACH = 900  # Characters of prose for which a formula bears on those after it.
_MOST_HYPOTHESES = 6


class Auditor:
    def __init__(self, document: Document, settings: Sequence[Directive] = ()) -> None:
        self.document, self.context = document, Context()
        text, self.around = running_text(document)
        self.parsed = {n: parse_formula(f.latex) for n, f in self._formulas() if not f.problem}
        nodes = {n: _members(parsed) for n, parsed in self.parsed.items()}
        declarations.survey(self.context, [node for each in nodes.values() for node in each])
        self.context.costs = (
            prose.speaks_of_costs(text)
            or ("c", "(") in self.context.decorated
            and ("r", "(") not in self.context.decorated
        )
        self.mentions = Counter(
            s for each in nodes.values() for s in {spelled(n) for n in names_in(*each)}
        )
        self.sections: dict[int, list[Node]] = {}
        for number, each in nodes.items():
            self.sections.setdefault(self.around[number].section, []).extend(each)
        self.context.upcoming = self._declared_definitions()
        self.settings = settings
        self.explicit = False
        self._passing: list[tuple[Surroundings, Hypothesis | str]] = []
        self._firm: list[Hypothesis] = []
        self._waiting: list[Hypothesis] = []
        self._pending: dict[str, Comment] = {}
        self._last: tuple[Node, str] | None = None
        self._previous: Node | None = None
        self._read_ahead: dict[int, list[Finding]] = {}
        self._results: dict[int, Finding] = {}
        self._unread: Surroundings | None = None
        self._passage = -1
        self.context.section = -1

    def _formulas(self) -> Iterator[tuple[int, Formula]]:
        items = enumerate(self.document.items)
        return ((number, item) for number, item in items if isinstance(item, Formula))

    def _declared_definitions(self) -> dict[Stem, list[Definition]]:
        """The displays that say that they define, for uses that come before them."""
        found: dict[Stem, list[Definition]] = {}
        for number, formula in self._formulas():
            around = self.around[number]
            for chain in (
                self.parsed[number].chains if formula.display and not formula.problem else ()
            ):
                head = head_of(chain.members[0])
                if head and not chain.continues and chain.links and chain.links[0].sign == ":=":
                    where = described(locate(formula, chain.span))
                    made = Definition(head, chain.members[1], where, position=around.position)
                    found.setdefault(stem(head.name), []).append(made)
        return found

    def findings(self) -> list[Finding]:
        found: list[Finding] = []
        for each in self.settings:
            self.obey(each, "the settings", lasting=True)
        for number, item in enumerate(self.document.items):
            match item:
                case Formula():
                    found += self._read_ahead.pop(number, None) or self._formula(number, item)
                case Comment():
                    found += self._comment(item)
                case Skipped(reason, source, start, end):
                    at = place(source, start, end)
                    found.append(Finding(Verdict.UNCHECKED, "", reason, codes.OUT_OF_SCOPE, at))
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
                self.obey(told, f"line {place(comment.source, comment.start, comment.end).line}")
        except BadComment as problem:
            return [_notice(comment, codes.BAD_COMMENT, str(problem))]
        return []

    def obey(self, told: Directive, where: str, *, lasting: bool = False) -> None:
        context = self.context
        if told.verb == "convention":
            return comments.set_convention(context, told.text)
        if told.verb == "declare":
            return comments.declare(context, told.text)
        for chain in parse_formula(told.text).chains:
            head = head_of(chain.members[0])
            if not chain.links or chain.continues:
                raise BadComment(f"`{told.verb}` needs a relation, such as x = y")
            if (stated := declarations.stated_range(chain)) is not None:
                context.ranges[stated[0]] = stated[1]
            elif told.verb == "assume":
                hypothesis = Hypothesis(chain, where, firm=True)
                (self._firm if lasting else self._waiting).append(hypothesis)
            elif head is None or len(chain.members) != 2:
                raise BadComment("write `define SYMBOL(ARGUMENTS) = FORMULA`")
            else:
                made = Definition(
                    head,
                    chain.members[1],
                    where,
                    section=None,
                    up_to_scale=chain.links[0].sign == "∝",
                )
                context.definitions.setdefault(stem(head.name), []).append(made)
        return None

    def _formula(self, number: int, formula: Formula) -> list[Finding]:
        if formula.problem:
            code = codes.PAST_LIMIT if formula.past_limit else codes.NOT_PARSED
            return [_whole(formula, code, formula.problem)]
        parsed, around = self.parsed.pop(number, None), self.around[number]
        if parsed is None:
            return []
        self._enter(around, parsed)
        asserts = formula.display or any(statements.is_substantial(c) for c in parsed.chains)
        told = {verb: self._pending.pop(verb) for verb in list(self._pending) if asserts}
        if formula.display:
            self._define_ahead(number, parsed)
        self.context.work = 0
        try:
            found = self._judged(formula, parsed, around, self.explicit or "claim" in told)
        except Unreadable as problem:
            found = [_whole(formula, problem.code, problem.reason)]
        except PastLimit:
            found = [
                _whole(formula, codes.PAST_LIMIT, "it is past the limit on work for one formula")
            ]
        except RecursionError:
            found = [_whole(formula, codes.PAST_LIMIT, "it is nested past the limit")]
        except Exception as problem:  # One formula's fault must not cost the others their verdicts.
            if os.environ.get("BELLCHECK_TRACEBACK"):
                raise
            message = f"bellcheck failed here: {type(problem).__name__}: {problem}"
            found = [_whole(formula, codes.INTERNAL_ERROR, message[:300])]
        if formula.display and not found:
            found = [_whole(formula, codes.OUT_OF_SCOPE, "it states no relation")]
        found = self._in_proof(found, around)
        if formula.display:
            unread = any(
                f.code in (codes.NOT_PARSED, codes.NOT_UNDERSTOOD, codes.NEEDS_HYPOTHESIS)
                for f in found
            )
            self._unread = around if unread else self._unread
        return _ignored(found, told["ignore"]) if "ignore" in told else found

    def _in_proof(self, found: list[Finding], around: Surroundings) -> list[Finding]:
        """Tell of a fault in a proof whose proof it breaks, and whether the result stands."""
        claims = [f for f in found if not f.inline and f.verdict is not Verdict.DEFINITION]
        claims *= not prose.explains(around.before[-12:].rpartition(prose.FORMULA)[2])
        if "proof" not in around.blocks:
            if "theorem" in around.blocks and claims:
                self._results.setdefault(around.passage, claims[0])
            return found
        result = self._results.get(around.passage)
        told = f"this breaks the proof of {around.theorem or 'the result above'}"
        if result is not None and result.place is not None and result.verdict.passed:
            told += f"; its statement at {described(result.place)} holds all the same ({result.verdict})"
        return [replace(f, notes=(told, *f.notes)) if f.verdict.wrong else f for f in found]

    def _enter(self, around: Surroundings, parsed: Parsed) -> None:
        """Bring the context to where this formula stands."""
        context, nodes = self.context, _members(parsed)
        context.position = around.position
        if around.section != context.section:
            context.section, everything = around.section, self.sections[around.section]
            context.pinned.pop(setting.TIMING, None)
            context.discounts = any(name.text == context.discount for name in names_in(*everything))
            context.has_horizon = setting.horizon_letter(*everything) is not None
        if around.passage != self._passage:
            self._passage = around.passage
            self._passing = [
                pair
                for pair in self._passing
                if not pair[0].in_theorem
                and pair[0].section == around.section
                and not getattr(pair[1], "firm", False)
            ]
        self._passing += [(around, hypothesis) for hypothesis in self._waiting]
        self._waiting = []
        self._passing = [pair for pair in self._passing if _lasts(*pair, around)]
        passing = [held for _, held in self._passing]
        conditions = [held for held in passing if isinstance(held, Hypothesis)]
        soft = [held for held in conditions if not held.firm][-_MOST_HYPOTHESES:]
        context.hypotheses = [*self._firm, *(held for held in conditions if held.firm), *soft]
        context.arbitrary = context.declared | {held for held in passing if isinstance(held, str)}
        context.cues = prose.topics(around.near) | (context.arbitrary & {"undiscounted"})
        context.has_horizon = context.has_horizon or "horizon" in around.near.lower().replace(
            "infinite horizon", ""
        ).replace("infinite-horizon", "")
        context.horizon = setting.horizon_letter(*nodes) or context.horizon
        context.reward_form = declarations.reward_form(nodes) or context.reward_form

    def _define_ahead(self, number: int, parsed: Parsed) -> None:
        """Read first the definitions in a "where" clause that follows a display."""
        here, letters = self.around[number], {stem(name) for name in names_in(*_members(parsed))}
        if not prose.explains(here.after):
            return
        end = here.position + len(prose.first_sentence(here.after)) + 1
        for later in range(number + 1, min(number + 24, len(self.document.items))):
            item = self.document.items[later]
            if (
                isinstance(item, Formula)
                and later in self.parsed
                and self.around[later].position <= end
            ):
                chain = self.parsed[later].chains[0]
                head = head_of(chain.members[0]) if chain.links else None
                if (
                    head is not None
                    and stem(head.name) in letters
                    and chain.links[0].sign in ("=", ":=")
                ):
                    self._read_ahead[later] = self._formula(later, item)
        self._enter(here, parsed)

    def _judged(
        self, formula: Formula, parsed: Parsed, around: Surroundings, explicit: bool
    ) -> list[Finding]:
        if not formula.display and not self._asserts(formula, parsed, around):
            return []
        mentioned = frozenset(
            spelled(name)
            for name in names_in(*_members(parsed))
            if self.mentions[spelled(name)] > 1
        )
        found: list[Finding] = []
        base = replace(_setting(formula, around, explicit), mentioned=mentioned)
        unread = self._unread
        if (
            unread
            and unread.section == around.section
            and around.position - unread.position < _REACH
        ):
            base = replace(base, doubts=(*base.doubts, "a formula before it was not understood"))
        for chain, made in statements.of_formula(formula, parsed, self._last, base):
            if isinstance(made, Finding):
                found.append(made)
            elif (stated := declarations.stated_range(chain)) is not None:
                self.context.ranges[stated[0]] = stated[1]
                found.append(
                    made.finding(0, Verdict.DEFINITION, codes.DEFINITION, "states a range")
                )
            else:
                found += self._statement(chain, made, around)
        if formula.display:
            last = parsed.chains[-1].members[-1]
            self._last = last, formula.latex[last.span[0] : last.span[1]]
        return sorted(found, key=lambda f: (f.place.line, f.place.column) if f.place else (0, 0))

    def _statement(self, chain: Chain, statement: Statement, around: Surroundings) -> list[Finding]:
        if not statement.formula.display and not statements.is_substantial(chain):
            short = (*statement.setting.vetoes, "it is too short to tell from a condition")
            statement = replace(
                statement, setting=replace(statement.setting, vetoes=short, short=True)
            )
        found = judge_statement(self.context, statement)
        open_steps = [f for f in found if f.verdict is Verdict.UNCHECKED]
        assumed = statement.setting.assumed
        if open_steps and (assumed or not statement.formula.display) and not chain.continues:
            stated = assumed or prose.may_assume(around.sentence)
            self._passing.append((around, Hypothesis(chain, statement.where(), stated=stated)))
        if assumed:
            told = {
                "verdict": Verdict.DEFINITION,
                "code": codes.DEFINITION,
                "message": "an assumption",
            }
            found = [
                replace(f, **told, help="", counterexample=None) if f in open_steps else f
                for f in found
            ]  # type: ignore[arg-type]
        if statement.formula.display or statements.is_substantial(chain):
            return found
        return [
            f
            for f in found
            if f.verdict is not Verdict.UNCHECKED
            and not f.message.startswith(("sets", "says", "an assum"))
        ]

    def _asserts(self, formula: Formula, parsed: Parsed, around: Surroundings) -> bool:
        """Take in what an inline formula declares, and say whether there is more to check."""
        chain, previous = parsed.chains[0], self._previous
        first, signs = chain.members[0], [link.sign for link in chain.links]
        self._previous = first if not signs else None
        where = f"line {locate(formula).line}" if previous is not None or signs else ""
        if not signs and previous is not None and (head := head_of(previous)) is not None:
            greedy, scaled = (
                prose.says_greedy(around.before),
                prose.says_proportional(around.before),
            )
            if head.name.text == "π" and (greedy or scaled):
                body = Product((policies.GREEDY, first)) if greedy else first
                made = Definition(head, body, where, section=around.section, up_to_scale=scaled)
                self.context.definitions.setdefault(stem(head.name), []).append(made)
                return False
        if (stated := declarations.stated_range(chain)) is not None and len(parsed.chains) == 1:
            self.context.ranges[stated[0]] = stated[1]
            return False
        if signs in ([], ["∈"]):
            if prose.says_any(around.sentence, around.after):
                for name in statements.listed_names(first):
                    self._passing += [(around, spelled(name))]
                    if name.sub and name.text != "π":
                        self._passing += [(around, spelled(bare(name)) + "_")]
            return bool(signs) and any(isinstance(n, Operator) for n in walk(*chain.members))
        if chain.members == (Name(self.context.discount), Numeral("1")) and signs == ["="]:
            self._passing.append((around, "undiscounted"))
            return False
        if all(map(_is_count, chain.members)) and names_in(*chain.members):
            if "=" not in signs:
                self._passing.append((around, Hypothesis(chain, where, stated=True)))
            return False
        return not chain.continues


def _is_count(node: Node) -> bool:
    leaves = (each for each in walk(node) if not isinstance(each, Sum))
    return all(
        isinstance(leaf, Numeral)
        or (isinstance(leaf, Name) and leaf.text in indices.INTEGER_LETTERS and not leaf.sub)
        for leaf in leaves
    )


def _members(parsed: Parsed) -> list[Node]:
    return [node for chain in parsed.chains for node in (*chain.members, *chain.sides)]


def _lasts(born: Surroundings, held: Hypothesis | str, now: Surroundings) -> bool:
    if isinstance(held, Hypothesis) and held.firm:
        return born.passage == now.passage
    near = now.position - born.position < _REACH
    return near or (born.in_theorem and now.in_theorem)


def _setting(formula: Formula, around: Surroundings, explicit: bool) -> Setting:
    if explicit:
        return Setting(explicit=True)
    assumed = prose.assumes(around.before) or "assumption" in around.blocks
    vetoes = ["the text assumes it"] * assumed
    if prose.denies(around.sentence + prose.first_sentence(around.after)):
        vetoes.append("the text may be showing what does not hold")
    doubts = []
    if not formula.display:
        doubts.append("a formula within a sentence may be a condition")
    if {"example", "exercise", "algorithm"} & set(around.blocks):
        doubts.append("it stands in an example, exercise or algorithm")
    if not prose.is_english(around.near):
        doubts.append("the text around it may state a hypothesis")
    earlier = prose.last_sentence(around.before[: -len(around.sentence) or None])
    lead = (
        f"{around.statement} {earlier} {around.sentence} {prose.first_sentence(around.after)[:120]}"
    )
    if (word := prose.special_case(lead)) is not None:
        doubts.append(f'the word "{word}" nearby may restrict it')
    defines = prose.defines(around.sentence) or "definition" in around.blocks
    tied = prose.ties_a_policy(around.near) or not prose.is_english(around.near)
    return Setting(tuple(vetoes), tuple(doubts), defines, assumed, tied)


def _whole(formula: Formula, code: str, message: str) -> Finding:
    text = tidy_latex(formula.latex)[:2000]
    return Finding(
        Verdict.UNCHECKED, text, message, code, locate(formula), inline=not formula.display
    )


def _notice(comment: Comment, code: str, message: str) -> Finding:
    at = place(comment.source, comment.start, comment.end)
    return Finding(Verdict.UNCHECKED, "", message, code, at)


def _ignored(found: list[Finding], comment: Comment) -> list[Finding]:
    hidden = [f for f in found if f.verdict.wrong or f.verdict is Verdict.UNCHECKED]
    if not hidden:
        return [_notice(comment, codes.UNUSED_IGNORE, "the formula after it has no fault"), *found]
    return [
        Finding(
            Verdict.UNCHECKED,
            f.formula,
            "ignored at the author's request",
            codes.IGNORED,
            f.place,
            step=f.step,
            inline=f.inline,
        )
        if f in hidden
        else f
        for f in found
    ]
