"""An equation for a symbol. It introduces the symbol, agrees with its meaning, is misprinted, or
gives it a new meaning; later formulas are read accordingly."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from bellcheck import codes
from bellcheck.audit import strays, verdicts
from bellcheck.audit.chains import Judge
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Attempt, Trial
from bellcheck.audit.updating import is_update, judge_update
from bellcheck.findings import Finding, Verdict
from bellcheck.latex.syntax import Bracket, Cases, Matrix, Name, Node, Operator, Slice, Sum
from bellcheck.meaning import definitions, indices, lexicon, outcomes, policies, setting
from bellcheck.meaning.context import Context, Definition, Head
from bellcheck.meaning.expression import WRITTEN_TERMS
from bellcheck.meaning.heads import slots_of
from bellcheck.meaning.members import top_scope
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import Reading, Scope
from bellcheck.meaning.shapes import (
    bare,
    factors_of,
    is_name,
    is_word,
    names_in,
    spelled,
    stem,
    walk,
)

DEFINING = (":=", "≡")
_RECENT = 400  # Characters of prose within which nobody redefines a symbol in silence.
# The MDP's own parts: an equation may describe one, and gives it no new meaning.
_MODEL_LETTERS = frozenset({"P", "p", "Pr", "r", "R", "c"})
# Letters that each author defines in their own way.
_FREE_LETTERS = "μνηJ"


def is_argmax(node: Node) -> bool:
    return _opens_with(node, "argmax", "argmin")


def _opens_with(node: Node, *kinds: str) -> bool:
    first = factors_of(node)[0]
    return isinstance(first, Operator) and first.kind in kinds


@dataclass
class Equation:
    """The first step of `statement`, whose left side is `head`."""

    context: Context
    statement: Statement
    head: Head

    @property
    def body(self) -> Node:
        return self.statement.members[1]

    @cached_property
    def _scope(self) -> Scope:
        reading = Reading(self.context, self.statement.members, {}, {})
        return top_scope(reading).binding("operand follows", self.head.operand is not None)

    @cached_property
    def _call(self) -> Bracket | None:
        return None if self.head.operand else self.head.call

    @cached_property
    def _earlier(self) -> list[Definition]:
        matches = definitions.matching(self._scope, self.head.name, self._call, lenient=False)
        return [definition for definition, _ in matches]

    def _takes(self, letter: str) -> bool:
        return any(is_name(slot, letter) for slot in slots_of(self.head.call))

    def _starred(self) -> bool:
        return any(map(policies.is_star, self.head.name.sub + self.head.name.sup))

    def _told(self, verb: str, rest: str = "") -> Finding:
        message = f"{verb} ${self.statement.text(0).strip()}${rest}"
        return self.statement.finding(0, Verdict.DEFINITION, codes.DEFINITION, message)

    def is_new(self) -> bool:
        """Whether the left side has no meaning yet, against which the equation could be checked."""
        head, name = self.head, self.head.name
        if outcomes.named_by(self.body) is not None or any(map(is_word, slots_of(head.call))):
            return True
        if name.text in _MODEL_LETTERS and name.accent in ("tilde", "bar") and not self._earlier:
            return True
        if policies.is_policy(self._scope, name):
            describes = _opens_with(self.body, "Pr") or is_name(factors_of(self.body)[0], "Pp")
            return head.call is None or not (describes or self._takes("τ") or self._starred())
        if any(isinstance(script, Slice) and script.first == script.last for script in name.sub):
            return True
        if head.prefix is None and lexicon.standard(self._scope, name, self._call) is not None:
            return False
        # A lone letter such as ε is given a new value whenever its author likes.
        return not self._earlier or not (head.call or head.operand or name.sub or name.sup)

    def register(
        self,
        body: Node | None,
        *,
        rival: bool = False,
        shaky: bool = False,
        replaces: bool = False,
        agrees: bool = False,
    ) -> Attempt:
        """Record the definition, after reading it once for the sorts of its letters."""
        context, statement = self.context, self.statement
        attempts = Trial(context, statement.pair(0, 0), most=6)
        read = (each for each in attempts if not isinstance(each.members[1], Unreadable))
        attempt = next(read, None) or next(iter(attempts))
        context.define(
            Definition(
                self.head,
                None if attempt.reading.only.get(1) == WRITTEN_TERMS else body,
                statement.where(),
                attempt.reading.sorts(),
                rival=rival,
                shaky=shaky or any(misprint.doubtful for misprint in statement.misprints),
                replaces=replaces,
                agrees=agrees,
                up_to_scale=statement.links[0].sign == "∝",
                section=context.section,
                position=context.position,
            )
        )
        return attempt

    def doubt(self) -> None:
        """The forms of a definition were not seen to agree, so either end may be the one meant."""
        known = self.context.definitions.get(stem(self.head.name), [])
        if known and known[-1].body is self.body:
            known[-1] = replace(known[-1], shaky=True)
            if len(self.statement.members) > 2:
                end = self.statement.members[-1]
                known.append(replace(known[-1], body=end, where=f"the end of {known[-1].where}"))

    def _defined(self, attempt: Attempt) -> Finding:
        statement = self.statement
        stray = strays.stray(attempt.reading, 0, 1, defining=True)
        certain = not statement.misprints and not statement.setting.excused
        if stray is not None and certain and not isinstance(attempt.members[1], Unreadable):
            self.doubt()
            return verdicts.malformed(statement, 0, stray, attempt, None)
        return replace(self._told("defines"), symbols=dict(attempt.reading.symbols))

    def introduce(self) -> Finding:
        if (named := outcomes.named_by(self.body)) is not None:
            self.context.outcomes = named
        elif self._is_particular():
            return self._told("sets")
        if self._names_the_optimum():
            return self._told("defines", ", as it is already known")
        scaled = self.statement.links[0].sign == "∝"
        usable = not scaled or policies.is_policy(self._scope, self.head.name)
        conditional = bool(self.statement.setting.vetoes) and not self.statement.setting.assumed
        rival = self.head.name.text in _MODEL_LETTERS and bool(self.head.name.accent)
        return self._defined(
            self.register(self.body if usable else None, shaky=conditional, rival=rival)
        )

    def _names_the_optimum(self) -> bool:
        """π* = argmax_π of a value or a mean."""
        _, *rest = factors_of(self.body)
        if not (self.head.name.text == "π" and self._starred() and is_argmax(self.body) and rest):
            return False
        return is_name(rest[0], "VvQqJUη") or _opens_with(rest[0], "E", "sum")

    def _is_particular(self) -> bool:
        """Whether it gives a value in one example, or to an index, and so defines nothing."""
        name, body, scope = self.head.name, self.body, self._scope
        if self.context.outcomes is not None and any(map(is_word, slots_of(self.head.call))):
            return False
        plain = not (name.accent or name.sup or name.font == "cal")
        index = indices.is_integer(scope, name) or (plain and indices.sort_of(scope, name))
        if self.head.call is None and (index or name.text == "τ"):
            return True
        listed = isinstance(body, Matrix) or (isinstance(body, Bracket) and len(body.items) > 1)
        return listed or not names_in(body) or name.text == self.context.discount

    def compare(self, judge: Judge) -> Finding:
        """The finding where the symbol has a meaning already."""
        statement, name = self.statement, self.head.name
        declared, first = statement.links[0].sign in DEFINING, not self._earlier
        found = judge.passed(0)
        if found is not None and found.verdict.passed:
            if first:
                self._settle(judge)
            agrees = self._told("defines", ", as it is already known").message
            kind = replace(found, verdict=Verdict.DEFINITION, code=codes.DEFINITION, message=agrees)
            return kind if declared else found
        if self._takes_in_entropy(judge) and (first or found is None):
            self.context.changed |= dict.fromkeys("VvQq", statement.where())
            self.register(self.body, rival=True, replaces=True)
            return self._told("gives", " a meaning of its own")
        if found is not None:
            return found
        if is_update(self.context, statement, self.head):
            return self.update()
        if self._is_particular() or (first and isinstance(self.body, Cases)):
            if not statement.setting.explicit:
                return self._told("sets")
        anew = declared or statement.setting.defines
        if (declared and not first) or (anew and name.text == "ρ"):
            return self._redefined(judge, None, anew=True)
        varies = anew or (first and lexicon.is_convention(name))
        found = judge.failure(0, telling_only=varies, needs_fix=not self._is_fresh_in_mind())
        if not found.verdict.wrong:
            return self._redefined(judge, found, anew=anew)
        mend = judge.mends.get(0)
        if first and mend is not None and mend.member == 1 and lexicon.is_convention(name):
            self.register(mend.mended.members[1], rival=True, agrees=True)
        elif (
            first and is_name(name, "Gg") and not any(is_name(n, "Gg") for n in names_in(self.body))
        ):
            # Formulas that follow a mistaken return faithfully are then not reported again.
            self.register(self.body, rival=True, shaky=True)
        misdefined = declared and found.verdict is Verdict.REFUTED
        return replace(found, code=codes.WRONG_DEFINITION) if misdefined else found

    def _is_fresh_in_mind(self) -> bool:
        """Whether the symbol cannot be getting a new meaning here."""
        context = self.context
        shifted = any(isinstance(script, Sum) for script in self.head.name.sub)
        return any(
            shifted
            or (each.section == context.section and context.position - each.position < _RECENT)
            for each in self._earlier
            if not each.shaky
        )

    def _redefined(self, judge: Judge, failure: Finding | None, *, anew: bool) -> Finding:
        name, stated = self.head.name, self.statement.setting
        if failure is not None and not anew and (stated.assumed or stated.short):
            return failure
        of_the_model = name.text in _MODEL_LETTERS and not (name.accent or self._takes("τ"))
        if of_the_model and any(n.text == self.context.discount for n in names_in(self.body)):
            self.context.changed[name.text] = self.statement.where()
        if of_the_model or policies.is_policy(self._scope, name):
            return self._told("defines") if anew or failure is None else failure
        free_form = (
            lexicon.is_convention(name)
            or bool(name.accent)
            or (is_name(name, _FREE_LETTERS) and not self._starred())
        )
        readable = any(not isinstance(each.members[0], Unreadable) for each in judge.trial)
        rival = readable or bool(self._earlier)
        defined = self._defined(
            self.register(self.body, rival=rival, shaky=not (anew or free_form))
        )
        meant = anew or (free_form and not self._earlier) or defined.verdict.wrong
        return defined if meant or failure is None else failure

    def _takes_in_entropy(self, judge: Judge) -> bool:
        """Whether exact values gain a log term, directly or through values that have one."""
        name = self.head.name
        if not is_name(name, "VvQq") or not any(is_name(mark, "π*") for mark in names_in(name)):
            return False
        logs = any(isinstance(node, Operator) and node.kind == "log" for node in walk(self.body))
        built_on = (each.replaces for a in judge.attempts for each in a.reading.used)
        return logs or (not self._earlier and any(built_on))

    def _settle(self, judge: Judge) -> None:
        """The first equation for a symbol settles the conventions without which it would fail."""
        name = self.head.name
        if any(stem(each) == stem(name) for each in names_in(self.body)):
            return
        conventional, own = lexicon.is_convention(name), f"${spelled(bare(name))}$"
        questions = [
            question
            for question in sorted(judge.best.reading.sticky)
            if question == setting.TIMING or (question.startswith(own) and not conventional)
        ]
        for question in questions:
            answers = {each.reading.made.get(question) for each in judge.trial if each.holds(0)}
            if len(answers) == 1 and (answer := answers.pop()) is not None:
                self.context.pinned[question] = answer
        if conventional:
            self.register(self.body, rival=True, agrees=True)

    def update(self) -> Finding:
        found, name = judge_update(self.context, self.statement, self.head), self.head.name
        if found.verdict.wrong:
            return found
        iterated = any(is_name(each, indices.INTEGER_LETTERS) for each in names_in(name)[1:])
        sampled = any(
            is_name(n, "αη") and n.text != self.context.discount for n in names_in(self.body)
        )
        if name.text == "π" and name != Name("π") and is_argmax(self.body):
            self.register(self.body)
        elif iterated and not sampled and is_name(name, "VvQq"):
            self.register(self.body, rival=True, shaky=not found.verdict.passed)
        return found
