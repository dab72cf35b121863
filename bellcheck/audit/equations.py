"""An equation for a symbol. It introduces the symbol, agrees with its meaning, is misprinted, or
gives it a new meaning; later formulas are read accordingly."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bellcheck import codes, notation
from bellcheck.audit import wording
from bellcheck.audit.failures import Failure
from bellcheck.audit.statement import Statement
from bellcheck.audit.steps import Judge
from bellcheck.audit.trial import Trial, passes
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Authority, Definition, Entry, Extent, Glossary, Head, head_of
from bellcheck.glossary.heads import is_parameter
from bellcheck.glossary.survey import model_tag
from bellcheck.latex.syntax import Bracket, Cases, Matrix, Name, Node, Numeral, Slice, Sum
from bellcheck.latex.trees import (
    bare,
    factors_of,
    is_operator,
    is_word,
    names_in,
    names_outside_scripts,
    operators_in,
    scripts_of,
    slots_of,
    stem,
    uses_in,
)
from bellcheck.meaning import definitions, indices, outcomes, symbols, value_functions
from bellcheck.meaning.expression import WRITTEN_TERMS
from bellcheck.meaning.members import top_scope
from bellcheck.meaning.problems import Misfit, OutOfScope, Unreadable
from bellcheck.meaning.reading import Reading, Task, Work
from bellcheck.meaning.scope import Scope
from bellcheck.notation import Concept, Property, Row, letters, mainly, written_as
from bellcheck.prose import Mood

DEFINING = (":=", "≡")
# What a sentence can call a new symbol, so that its definition is held to that name.
_NAMEABLE = (
    Concept.TD_ERROR,
    Concept.GAE,
    Concept.N_STEP_RETURN,
    Concept.LAMBDA_RETURN,
    Concept.RATIO,
    Concept.ADVANTAGE,
)
# The MDP's own parts: an equation may describe one, and gives it no new meaning.
_PARTS = (Concept.TRANSITION, *notation.PAYMENTS)
_VALUES = (*notation.TABLES, Concept.ADVANTAGE)
_EDGES = (Numeral("0"), Numeral("1"))
_READINGS = 4


def is_argmax(node: Node) -> bool:
    return is_operator(factors_of(node)[0], "argmax", "argmin")


def as_named(glossary: Glossary, statement: Statement, head: Head) -> Glossary:
    """In "the TD error is e_t = …", the sentence introduces e."""
    concept = statement.stance.name
    if concept not in _NAMEABLE or glossary.means(head.name, concept, *notation.TABLES):
        return glossary
    if concept is Concept.ADVANTAGE and (len(slots_of(head.call)) != 2 or head.name.accent):
        return glossary
    origin = glossary.origin(Authority.SENTENCE, statement.where(), Extent.SECTION)
    return glossary.with_entry(Entry(head.name, origin, concept))


@dataclass
class Equation:
    """The first step of `statement`, whose left side is `head`."""

    glossary: Glossary
    statement: Statement
    head: Head
    work: Work

    @property
    def body(self) -> Node:
        return self.statement.members[1]

    @cached_property
    def _scope(self) -> Scope:
        reading = Reading(Task(self.glossary, self.statement.members, self.work), {}, {})
        return top_scope(reading).but(operand_follows=self.head.operand is not None)

    @cached_property
    def _call(self) -> Bracket | None:
        return None if self.head.operand else self.head.call

    @cached_property
    def _earlier(self) -> list[Definition]:
        matches = definitions.matching(self._scope, self.head.name, self._call, lenient=False)
        return [definition for definition, _ in matches]

    @cached_property
    def row(self) -> Row | None:
        return None if self.head.prefix else symbols.row_of(self._scope, self.head.name, self._call)

    @property
    def _concept(self) -> Concept | None:
        return None if self.row is None else self.row.concept

    @cached_property
    def _is_recursive(self) -> bool:
        own = self.head.name
        return any(stem(name) == stem(own) and name.sup == own.sup for name in names_in(self.body))

    @property
    def takes_a_step(self) -> bool:
        """θ_{t+1} = θ_t + α g is an update, however many others the text has had."""
        first = self.body.terms[0] if isinstance(self.body, Sum) else None
        own = isinstance(first, Name) and stem(first) == stem(self.head.name)
        return own and self.head.call is None and is_parameter(self.head.name)

    @property
    def _says_it_defines(self) -> bool:
        return (
            self.statement.links[0].sign in DEFINING or self.statement.stance.mood is Mood.DEFINED
        )

    def _told(self, verb: str, rest: str = "") -> Finding:
        return wording.definition(
            self.statement, 0, f"{verb} ${self.statement.text(0).strip()}${rest}"
        )

    def is_new(self) -> bool:
        """Whether the left side has no meaning yet, against which the equation could be checked."""
        head, name = self.head, self.head.name
        if outcomes.named_by(self.body) is not None or any(map(is_word, slots_of(head.call))):
            return True
        if self._concept in _PARTS and model_tag(name) not in ("", "hat") and not self._earlier:
            return model_tag(name) != "bar" or not self._is_mean()
        labels = (s for s in scripts_of(name) if is_word(s) and not letters.STAR.has(s))
        labelled = self._concept in _VALUES and any(labels) and not self._is_recursive
        if labelled or (
            self._concept is Concept.REWARD and Name(self.glossary.discount) in name.sup
        ):
            return not self._earlier
        if self._concept in notation.PAYMENTS and not written_as(name, *notation.PAYMENTS):
            return not self._earlier
        if self._concept is Concept.POLICY:
            first = factors_of(self.body)[0]
            describes = is_operator(first, "Pr") or mainly(first, Concept.TRANSITION)
            listed = any(mainly(slot, Concept.TRAJECTORY) for slot in slots_of(head.call))
            starred = any(map(letters.STAR.has, name.sub + name.sup))
            return head.call is None or not (
                describes or listed or (starred and is_argmax(self.body))
            )
        if any(isinstance(script, Slice) and script.first == script.last for script in name.sub):
            return True
        if self.row is not None and not (
            self._earlier or self._is_recursive or self._fits_its_row()
        ):
            return True
        if self.row is not None:
            entry = head.call is None and len(name.sub) > 1
            return (
                entry and not self._earlier and all(mainly(s, *notation.INTEGERS) for s in name.sub)
            )
        # A lone letter such as ε is given a new value whenever its author likes.
        return not self._earlier or not (head.call or head.operand or name.sub or name.sup)

    def _fits_its_row(self) -> bool:
        """Whether the left side has the scripts and arguments of what its letter mostly means."""
        trial = Trial(self.glossary, self.statement.pair(0, 0), self.work, most=_READINGS)
        sides = (attempt.members[0] for attempt in trial)
        return any(
            isinstance(s, OutOfScope | Misfit) or not isinstance(s, Unreadable) for s in sides
        )

    def _is_mean(self) -> bool:
        return bool(operators_in(self.body, "E", "sum"))

    def _is_rigid(self) -> bool:
        """Whether the field fixes the symbol's meaning, so that authors do not choose it."""
        if self._earlier:
            return False
        if self._concept in _VALUES:
            return (
                value_functions.is_exact(self._scope, self.head.name) and not self.head.name.accent
            )
        if self._concept is Concept.OBJECTIVE:
            return self.statement.stance.mood is Mood.DERIVED
        if self._concept is Concept.OPERATOR and self.head.operand is not None:
            return all(
                name.text != self.head.operand.text or name.sup for name in names_in(self.body)
            )
        return self._concept in (*_PARTS, Concept.POLICY, Concept.ENTROPY) and not model_tag(
            self.head.name
        )

    def registered(
        self, glossary: Glossary, body: Node | None, *, unverified: bool = False
    ) -> Glossary:
        """With the definition, after reading it once for the sorts of its letters."""
        statement, name = self.statement, self.head.name
        trial = Trial(glossary, statement.pair(0, 0), self.work, most=_READINGS)
        read = (each for each in trial if not isinstance(each.members[1], Unreadable))
        first = next(read, None)
        reading = (first or next(iter(trial))).reading
        # A standard symbol gets its meaning back in the next section; so does a bare π.
        local = self._concept in (*_VALUES, Concept.RETURN) or name == letters.PI
        extent = Extent.CHAPTER if local else Extent.DOCUMENT
        # "So v = v'" ends a proof of uniqueness, and v is what it was before.
        twins = isinstance(body, Name) and replace(body, primes=name.primes) == name
        if statement.stance.mood is Mood.CONDITION or (twins and not self._says_it_defines):
            extent = Extent.SENTENCE
        elif self._is_recursive and name == bare(name) and self._concept in _VALUES:
            extent = Extent.PARAGRAPH  # V = T V says which V is meant just now.
        elif set(glossary.position.blocks) & {"example", "exercise", "algorithm"}:
            extent = Extent.PASSAGE
        # Within a sentence, an equation for an operator is mostly a fact that is only cited.
        operand = self.head.operand
        applies = operand is None or stem(operand) in map(stem, names_outside_scripts(self.body))
        announced = self._says_it_defines and applies
        unverified = unverified or (bool(operand) and not (statement.formula.display or announced))
        made = Definition(
            self.head,
            None if reading.only.get(1) == WRITTEN_TERMS else body,
            glossary.origin(Authority.DEFINITION, statement.where(), extent),
            reading.sorts(),
            unverified=unverified or any(misprint.doubtful for misprint in statement.misprints),
            announced=announced,
            understood=first is not None or self._is_recursive,
            up_to_scale=statement.links[0].sign == "∝",
        )
        return glossary.with_definition(made)

    def introduce(self) -> tuple[Finding, Glossary]:
        glossary = self.glossary
        if (named := outcomes.named_by(self.body)) is not None:
            glossary = replace(glossary, outcomes=named)
        elif self._is_particular():
            return wording.sets(self.statement, self.body), self._with_value(glossary)
        if self._concept is Concept.POLICY and self.head.call is None and is_argmax(self.body):
            if any(map(letters.STAR.has, self.head.name.sub + self.head.name.sup)):
                return self._told("defines"), glossary
        usable = self.statement.links[0].sign != "∝" or self._concept is Concept.POLICY
        glossary = self.registered(
            glossary,
            self.body if usable else None,
            unverified=bool(self.statement.stance.obstacles),
        )
        return self._told("defines"), glossary

    def _with_value(self, glossary: Glossary) -> Glossary:
        """A constant that is set to a number keeps it for the sentence, or else the paragraph."""
        name = self.head.name
        if self.head.call is not None or not letters.CONSTANTS.has(name) or names_in(self.body):
            return glossary
        origin = glossary.origin(Authority.SENTENCE, self.statement.where(), Extent.SECTION)
        if self.statement.stance.mood is Mood.CONDITION:
            origin = replace(origin, extent=Extent.SENTENCE)
        if name.text == glossary.discount:
            undiscounted = getattr(self.body, "text", "") == "1"
            return glossary.with_topic(
                Property.UNDISCOUNTED if undiscounted else Property.PARTICULAR, origin
            )
        # A formula in letters claims more than it does at one example's λ = 0.5.
        extent = Extent.PARAGRAPH if self.body in _EDGES else Extent.SENTENCE
        return glossary.with_definition(
            Definition(self.head, self.body, replace(origin, extent=extent))
        )

    def _is_particular(self) -> bool:
        """Whether it gives a value in one example, or to an index, and so defines nothing."""
        name, body, scope = self.head.name, self.body, self._scope
        if self.glossary.outcomes is not None and any(map(is_word, slots_of(self.head.call))):
            return False
        plain = not (name.accent or name.sup or name.font == "cal")
        index = indices.is_integer(scope, name) or (plain and indices.sort_of(scope, name))
        if (
            self.head.call is None
            and self.head.operand is None
            and (index or mainly(name, Concept.TRAJECTORY))
        ):
            return not (
                mainly(name, Concept.HORIZON)
                and self.glossary.discount in {n.text for n in names_in(body)}
            )
        if self._concept is Concept.POLICY and mainly(body, Concept.ACTION) and not body.sup:
            return True  # π(s) = a shows what a policy does, and picks none.
        constants = (
            n.text in (self.glossary.discount, *letters.INFINITY) or mainly(n, *notation.INTEGERS)
            for n in names_in(body)
        )
        if self._concept is Concept.RETURN and all(constants):
            return True
        listed = isinstance(body, Matrix) or (isinstance(body, Bracket) and len(body.items) > 1)
        return listed or not names_in(body) or name.text == self.glossary.discount

    def _is_start_value(self) -> bool:
        """V^π(s_0), which is the objective for a start that is certain."""
        match factors_of(self.body):
            case (Name() as value, Bracket(items=(Name(sub=(Numeral(),)) as start,))):
                return mainly(value, Concept.VALUE) and mainly(start, Concept.STATE)
        return False

    def agreeing(self, judge: Judge) -> tuple[Finding, Glossary] | None:
        """The finding where the equation is true of the meaning that the symbol has already."""
        if self._concept is Concept.OBJECTIVE and self._is_start_value():
            return self._told(
                "defines", ", as it is already known"
            ), self.glossary.without_definitions(self.head.name)
        same = (d for d in self._earlier[:1] if (d.head, d.body) == (self.head, self.body))
        if (first := next(same, None)) and (self.row is None or first.unverified):
            return self._told("defines", f", as {first.where} does"), self.glossary
        found = judge.passed(0, defining=not self._earlier and not self._is_recursive)
        if found is None:
            return None
        if self.statement.links[0].sign in DEFINING:
            found = replace(
                found, notes=(*found.notes, "this definition agrees with the symbol's meaning")
            )
        keeps = self.row is not None and self.row.forms and not self._is_recursive
        return found, self.registered(judge.learnt, self.body) if keeps else judge.learnt

    def differing(self, judge: Judge) -> tuple[Finding, Glossary]:
        """The finding where it is not: a fault, a new meaning, or one that we cannot tell."""
        glossary, stance = self.glossary, self.statement.stance
        if stance.claimed:
            return judge.failed(0), glossary
        general = stance.mood is Mood.DERIVED and self._concept is Concept.ADVANTAGE
        if (self._is_particular() and not general) or (
            isinstance(self.body, Cases) and not self._earlier
        ):
            if self._is_rigid() and self._concept in _VALUES and not stance.short:
                message = "it gives a value in one MDP, against which it was not checked"
                return wording.unchecked(self.statement, 0, codes.OUT_OF_SCOPE, message), glossary
            return wording.sets(self.statement, self.body), glossary
        other = head_of(self.body)
        if self.head.operand and other and other.operand and other.name.text == self.head.name.text:
            return judge.failed(0), glossary  # One operator is not defined as another.
        if self._takes_in_entropy() and not (self._earlier and stance.mood is Mood.DERIVED):
            return self._told("gives", " a meaning of its own"), self._regularised()
        failure = judge.failure(0) if stance.is_asserted and not self._is_known_variant() else None
        claims = self._is_recursive and (self._concept not in _VALUES or failure is not None)
        before = glossary.position.sentence - 1
        origins = [each.origin for each in self._earlier]
        just_defined = any(glossary.is_near(o) or o.position.sentence == before for o in origins)
        derived = stance.mood is Mood.DERIVED and (self.row is not None or just_defined)
        # A formula just before has fixed what the symbol means.
        settled = () if failure is None else failure.reading.settled_by.values()
        fixed = self._concept in (Concept.OBJECTIVE, *notation.LAWS) and any(
            map(glossary.is_near, settled)
        )
        derived = (derived or fixed) and failure is not None
        claims = (claims or derived or self._is_rigid()) and not self._says_it_defines
        if self._concept is Concept.OBJECTIVE and failure is None and not claims:
            return self._told("defines"), self._partly_read(self._told("defines"))
        if claims or (failure is not None and self._is_standard() and _is_plain_slip(failure)):
            found = judge.failed(0, failure)
            if found.verdict is Verdict.REFUTED and self.statement.links[0].sign in DEFINING:
                found = replace(found, code=codes.WRONG_DEFINITION)
            if found.verdict.wrong or self._is_rigid() or self._is_recursive:
                return found, glossary if found.verdict.wrong else self._partly_read(found)
            return found, self.registered(glossary, self.body, unverified=True)
        if failure is not None and (near := self._near_a_known_form(failure)) is not None:
            judge.blame(1)
            return near, glossary
        if self._is_rigid() and (failure is None or self._concept in (*_PARTS, Concept.POLICY)):
            found = self._told("defines")
            return found, self._partly_read(found)
        return self._told("defines"), self.registered(
            glossary, self.body, unverified=self._is_rigid()
        )

    def _is_known_variant(self) -> bool:
        """An error with the other sign, or a form that the sentence announces as its own."""
        if self.row is None or not self.row.forms or self._is_recursive:
            return False
        variant = self.glossary.raised(Property.VARIANT)
        if (
            variant is not None
            and variant.origin.position.sentence == self.glossary.position.sentence
        ):
            return True
        if self._concept is Concept.TD_ERROR and self._subtracts_a_gain():
            return True
        negated = (self.statement.members[0], Sum((Bracket("(", (self.body,)),), ("-",)))
        statement = replace(self.statement.pair(0, 0), members=negated)
        return self._concept is Concept.TD_ERROR and any(
            map(passes, Trial(self.glossary, statement, self.work))
        )

    def _subtracts_a_gain(self) -> bool:
        """Where rewards are averaged, the r̂ of R − r̂ estimates their average."""
        if not isinstance(self.body, Sum) or not self.glossary.raised(Property.AVERAGED):
            return False
        signed = zip(self.body.terms, self.body.signs, strict=True)
        return any(sign == "-" and mainly(t, Concept.REWARD) and t.accent for t, sign in signed)

    def _is_standard(self) -> bool:
        """Whether a slip in its definition leaves no doubt about what was meant."""
        varies = self.row is None or (bool(self.row.forms) and self._says_it_defines)
        return not varies and not (self._earlier and self._says_it_defines)

    def _near_a_known_form(self, failure: Failure) -> Finding | None:
        named = self.statement.stance.name is self._concept is not None
        if (
            self.row is None
            or self._earlier
            or failure.in_doubt
            or (self.glossary.raised(Property.VARIANT) and not failure.is_slip)
        ):
            return None
        near = failure.search.best if named else failure.search.slip
        # Q = V + A − mean A is an architecture, whichever operator centres it.
        centres = any(call and mainly(n, Concept.ADVANTAGE) for n, call in uses_in(self.body))
        if near and near.swaps_operator and centres:
            return None
        explained = near and failure.explanation and failure.explanation.near
        found = failure.shown(near) if near is not None and not explained else None
        if found is None or not found.verdict.wrong:
            return None
        message = (
            f"this differs by one edit from the {self._concept}, and is none of its known forms"
        )
        return wording.suspected(replace(found, message=message), codes.SUSPECT_FORM)

    def _partly_read(self, found: Finding) -> Glossary:
        """An equation that was not understood may have given the symbol another meaning."""
        glossary, name = self.glossary, self.head.name
        if (
            found.verdict is Verdict.SUSPECT and found.fix is not None
        ) or self.statement.stance.short:
            return glossary
        origin = glossary.origin(Authority.FORMULA, self.statement.where(), Extent.SECTION)
        entry = replace(glossary.entry(name) or Entry(name, origin), origin=origin)
        return glossary.with_entry(
            replace(entry, unread=f"may have a new meaning since {origin.where}")
        )

    def _takes_in_entropy(self) -> bool:
        """Whether values gain a log or an entropy, directly or through values that have one."""
        plain = self.head.name == bare(self.head.name) and not (self._earlier or self._is_recursive)
        if self._concept not in notation.TABLES or not (plain or self._is_rigid()):
            return False
        names = names_in(self.body)
        built_on = (
            d for n in names if mainly(n, *notation.TABLES) for d in self.glossary.defining(n)
        )
        entropy = (
            any(mainly(n, Concept.ENTROPY) and not n.sub for n in names)
            and not self.glossary.has_horizon
        )
        soft = self.glossary.raised(Property.REGULARISED) is not None
        return bool(operators_in(self.body, "log")) or entropy or (soft and any(built_on))

    def _regularised(self) -> Glossary:
        origin = self.glossary.origin(Authority.DEFINITION, self.statement.where(), Extent.CHAPTER)
        return self.registered(self.glossary.with_topic(Property.REGULARISED, origin), self.body)


def _is_plain_slip(failure: Failure) -> bool:
    slip = failure.search.slip if failure.is_slip else None
    return slip is not None and not slip.swaps_operator


def doubting(glossary: Glossary, head: Head, members: Sequence[Node]) -> Glossary:
    """A definition's forms were not seen to agree, so a failure that rests on it proves little."""
    latest = next(iter(glossary.defining(head.name)), None)
    if latest is None or latest.body is not members[1]:
        return glossary
    return glossary.with_definition(replace(latest, unverified=True))
