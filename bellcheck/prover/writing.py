"""A theorem's derivation as formulas that a reader can follow, each with the rules it rests on."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from contextlib import suppress

from bellcheck.findings import ProofStep, ProofText
from bellcheck.language import terms as t
from bellcheck.language import traversal
from bellcheck.language.printing import to_latex
from bellcheck.prover.kernel.algebra import align, normalise
from bellcheck.prover.kernel.forms import Atom, Head, graft
from bellcheck.prover.kernel.inequalities import SquareBothSides, SumUp
from bellcheck.prover.kernel.integers import impossible
from bellcheck.prover.kernel.ledger import Exhausted, Refused, allowance, recording
from bellcheck.prover.kernel.moves import (
    Antisymmetry,
    Attained,
    Cases,
    Establish,
    Evident,
    Induction,
    Rewrite,
    Use,
    WorstCase,
)
from bellcheck.prover.kernel.proofs import Part, Step, Theorem
from bellcheck.prover.kernel.sequents import Sequent
from bellcheck.prover.kernel.translation import self_defined, translate
from bellcheck.prover.printing import Notation, plain
from bellcheck.prover.rules import RULES

WORK = 60_000


def _rules(notes: Iterable[Hashable]) -> tuple[str, ...]:
    used = set(notes)
    return tuple(name for name in RULES if name in used)


def _table_names(whole: t.Node) -> dict[Head, str]:
    """Tables with equal definitions share a head, so their names are taken from this claim."""
    names: dict[Head, str] = {}
    for node in traversal.walk(whole):
        if isinstance(node, t.Recursive | t.FixedPoint):
            with suppress(Refused):
                atoms = [atom for monomial, _ in self_defined(node, ()) for atom in monomial.atoms]
                names = {a.head: node.name for a in atoms if a.head.kind == "defined"} | names
    return names


def _minima(whole: t.Node) -> set[Head]:
    """The maxima that stand for a minimum of the claim, and for none of its maxima."""
    heads: dict[str, set[Head]] = {"min": set(), "max": set()}
    folds = [each for each in traversal.walk(whole) if isinstance(each, t.Reduce | t.Series)]
    for fold in folds if any(each.fold == "min" for each in folds) else ():
        if fold.fold in heads:
            with suppress(Refused):
                atoms = [atom for monomial, _ in translate(fold, ()) for atom in monomial.atoms]
                heads[fold.fold] |= {a.head for a in atoms if a.head.kind.startswith("max")}
    return heads["min"] - heads["max"]


class _Writer:
    def __init__(self, theorem: Theorem) -> None:
        whole = theorem.claim.whole
        taken = [getattr(each, "name", "") for each in traversal.free(whole)]
        self.notation = Notation(taken, _table_names(whole), _minima(whole))
        self.steps: list[ProofStep] = []

    def say(self, formula: str, rules: tuple[str, ...]) -> None:
        for definition in self.notation.legend:
            self.steps.append(ProofStep(definition, ("Markov property",)))
        self.notation.legend.clear()
        self.steps.append(ProofStep(formula, rules or ("collect",)))

    def goal(self, sequent: Sequent) -> str:
        return self.notation.relation(sequent.goal, sequent.relation)

    def part(self, part: Part) -> None:
        statement, root = part.statement, part.derivation.before
        if part.case:
            values = (f"{plain(e.symbol.name)} = {to_latex(t.Number(e.value))}" for e in part.case)
            rules = _rules([*part.notes, *_notes(part.derivation)])
            self.say(rf"\text{{likewise if }} {', '.join(values)}", rules)
            return
        if isinstance(statement, t.Compare | t.Proportional) and not statement.left.sort.finite:
            for side in (statement.left, statement.right):
                self.expand(side, root)
        if isinstance(part.derivation.move, Evident) and root.relation == "=":
            closing = ("collect", "split range") if "split range" in part.notes else ("collect",)
            self.say(to_latex(statement), closing)
        else:
            self.show(part.derivation, r"\text{to show: }", ("collect",))

    def expand(self, side: t.Term, root: Sequent) -> None:
        """The side in normal form, and again once its sums have telescoped."""
        with recording() as notes:
            form = normalise(translate(side, root.values), root.scope)
        rules = _rules(notes)
        if root.relation != "=" and set(rules) <= {"maximum", "absolute value"}:
            return
        written, expanded = to_latex(side), self.notation.form(form, {})
        if written != expanded:
            self.say(f"{written} = {expanded}", rules)
        with recording() as notes:
            shorter = align(form, root.scope)
        if shorter != form:
            self.say(f"{written} = {self.notation.form(shorter, {})}", _rules(notes))

    def sum_up(self, conditions: list[Step], rest: Step) -> None:
        """An inequality that the rest of the proof does not use is left out."""
        fact = rest.before.facts[-1]
        if not any(isinstance(each.move, Use) and each.move.fact == fact for each in _walk(rest)):
            return
        for each in conditions:
            if not isinstance(each.move, Evident):
                self.show(each, r"\text{first show: }", ("collect",))
        self.say(self.notation.relation(fact.form, fact.relation, fact.variables), (fact.source,))

    def show(self, step: Step, lead: str, rules: tuple[str, ...]) -> None:
        """State the step's goal, and go on to how it is reached."""
        while isinstance(move := step.move, Establish | SumUp):
            *proofs, step = step.then
            lead, rules = r"\text{to show: }", ("collect",)
            if isinstance(move, SumUp):
                self.sum_up(proofs, step)
                continue
            if not move.lemma:
                for each in proofs:
                    self.show(each, r"\text{first show: }", ("collect",))
            notes = [note for each in proofs for note in _notes(each)] if move.lemma else []
            self.say(to_latex(move.condition), _rules([*notes, "earlier step"]))
        if impossible(step.before.scope.known):
            return
        closing = _rules(step.notes) if isinstance(move, Evident) else ()
        goal = (
            self.goal(step.before) if step.before.goal else r"\text{nothing, as all terms cancel}"
        )
        self.say(f"{lead} {goal}", tuple(dict.fromkeys(rules + closing)))
        rules, notation = _rules(step.notes), self.notation
        leads = [r"\text{it remains to show: }"] * len(step.then)
        match move:
            case Use(fact, _, mapping, weight, _):
                used = normalise(graft(weight, fact.form, dict(mapping)), step.before.scope)
                sign = "=" if fact.relation == "=" else ">="
                self.say(notation.relation(used, sign), (fact.source,))
            case Rewrite(fact):
                self.say(
                    notation.relation(fact.form, fact.relation, fact.variables), (fact.source,)
                )
            case Antisymmetry():
                leads = [r"\text{one way: }", r"\text{the other way: }"]
            case SquareBothSides():
                leads = [r"\text{under the root: }"] * len(step.then)
                leads[-1] = r"\text{squared, it remains to show: }"
            case Cases(guard):
                sides = (notation.guard(each, {}) for each in (guard, guard.negation()))
                leads = [rf"\text{{if }} {side} \text{{, show: }}" for side in sides]
            case Attained(Atom(head, _)) if head.kind == "max":
                point = notation.index(step.before.naming(head.locals[0].sort)[1][0], {})
                leads = [rf"\text{{with a maximum attained at }} {point} \text{{, show: }}"]
            case Attained():
                added = (each.before.facts[-1] for each in step.then)
                shown = (notation.relation(fact.form, fact.relation) for fact in added)
                leads = [rf"\text{{where }} {fact} \text{{, show: }}" for fact in shown]
            case WorstCase() | Induction():
                fact = step.then[0].before.facts[-1]
                word = r"\text{assume: }"
                if isinstance(move, WorstCase):
                    word = r"\text{take the largest } \underline{m} \text{ with }"
                assumed = notation.relation(fact.form, fact.relation, fact.variables)
                self.say(f"{word} {assumed}", (fact.source,))
        for following, opening in zip(step.then, leads, strict=True):
            self.show(following, opening, rules)


def _walk(step: Step) -> list[Step]:
    return [step, *(each for following in step.then for each in _walk(following))]


def _notes(step: Step) -> list[Hashable]:
    return [note for each in _walk(step) for note in each.notes]


def _steps(theorem: Theorem) -> list[ProofStep]:
    """A proof too long to read is cut down to its statement and its rules."""
    try:
        with allowance(WORK):
            writer = _Writer(theorem)
            for part in theorem.parts:
                writer.part(part)
            return writer.steps
    except (Exhausted, RecursionError):
        notes = [note for part in theorem.parts for note in (*part.notes, *_notes(part.derivation))]
        return [ProofStep(to_latex(theorem.claim.statement), _rules(notes))]


def write(theorem: Theorem) -> ProofText:
    moves = [step.move for part in theorem.parts for step in _walk(part.derivation)]
    lemmas = dict.fromkeys(
        move.lemma for move in moves if isinstance(move, Establish) and move.lemma
    )
    assumptions = (rf"{each.name} \text{{ is bounded over time}}" for each in theorem.bounded)
    return ProofText(tuple(_steps(theorem)), tuple(assumptions), tuple(lemmas))
