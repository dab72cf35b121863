"""A written proof as a reader sees it: each step in the field's notation, with its reasons."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from bellcheck.findings import ProofStep, StepReason
from bellcheck.language import terms as t
from bellcheck.language.build import for_all, indices_of
from bellcheck.language.field_notation import FieldPrinter, to_notation
from bellcheck.language.printing import SIGNS
from bellcheck.language.standard import is_auxiliary, moved_symbol
from bellcheck.language.traversal import free, free_vars, inlined, rebuild, walk
from bellcheck.library.citations import Citation
from bellcheck.library.premises import definition_of
from bellcheck.library.proofs import Definition, Hypothesis, Line, Proof, Reason, Step
from bellcheck.prover.abstraction import identity
from bellcheck.prover.named_facts import ALGEBRA, NamedFact
from bellcheck.prover.rules import RULES


class Exposition:
    def __init__(self, proof: Proof, given: tuple[t.Condition, ...]) -> None:
        self._proof, self._given = proof, given
        self.formulas = [step.relation for step in proof.steps]  # All that it shows.
        nodes = [each for root in (*self.formulas, *proof.defined) for each in walk(inlined(root))]
        self._tables = {_key(each): each for each in nodes if isinstance(each, t.Table)}
        self.steps = tuple(map(self._step, proof.steps))

    def _step(self, step: Step) -> ProofStep:
        relation = step.relation
        reasons = tuple(self._reason(each, relation) for each in step.reasons or [ALGEBRA])
        formula = to_notation(relation)
        if step.continues:
            assert isinstance(relation, t.Compare)
            formula = f"{SIGNS[relation.sign]} {FieldPrinter().whole(relation.right, relation)}"
        allowed = {
            rule
            for each in step.reasons
            if isinstance(each, NamedFact) and each is not ALGEBRA
            for rule in each.rules
        }
        rules = tuple(each for each in RULES if each in allowed)
        return ProofStep(formula, rules, reasons, step.remark)

    def _reason(self, reason: Reason, relation: t.Condition) -> StepReason:
        match reason:
            case NamedFact(name, sentence):
                return StepReason("fact", name, says=sentence)
            case Definition(tables):
                letters = list(dict.fromkeys(f"${_letter(each)}$" for each in tables))
                label = f"the definition{'s' * (len(letters) > 1)} of {' and '.join(letters)}"
                says = "; ".join(f"${definition_of(each)}$" for each in tables)
                return StepReason("definition", label, says=says)
            case Hypothesis():
                stated = "; ".join(f"${to_notation(each)}$" for each in self._given)
                return StepReason("hypothesis", "the hypothesis", says=stated)
            case Line(number):
                first = self._proof.chain_ending(number)[0]
                label = f"step {number}" if first == number else f"steps {first} to {number}"
                says = f"${to_notation(self._proof.result(number))}$" * (first < number)
                return StepReason("line", label, str(number), says)
        assert isinstance(reason, Citation)
        changes = [f"${each}$" for each in _changes(reason)]
        how = [f"with {', '.join(changes)}"] * bool(changes) + ["differentiated"] * bool(
            reason.moving
        )
        theorem = reason.theorem
        return StepReason(
            "theorem", theorem.title, theorem.name, self._says(reason, relation), ", ".join(how)
        )

    def _says(self, cited: Citation, relation: t.Condition) -> str:
        """The theorem as it is applied, if the proof has a name for each table that changes."""
        stated = set(walk(cited.claim.whole))
        try:
            needed = [self._named(each, stated) for each in cited.hypotheses]
            result = self._named(_relevant(cited.conclusion, relation), stated)
        except KeyError:
            needed, result = list(cited.claim.given), cited.claim.statement
        self.formulas += [*needed, for_all(free_vars(result), result)]
        premises = " and ".join(f"${to_notation(each)}$" for each in needed)
        return f"if {premises}, then " * bool(needed) + f"${to_notation(result)}$"

    def _named(self, node: t.Node, stated: set[t.Node]) -> t.Condition:
        def visit(each: t.Node) -> t.Node:
            if isinstance(each, t.Table) and not (is_auxiliary(each) or moved_symbol(each)):
                is_unchanged = each in stated or isinstance(each, t.Symbol)
                return each if is_unchanged else self._tables[_key(each)]
            return each if moved_symbol(each) else rebuild(each, visit)

        result = visit(node)
        assert isinstance(result, t.Condition)
        return result


def _key(table: t.Table) -> Hashable:
    return identity(table), free(table)


def _relevant(conclusion: t.Condition, relation: t.Condition) -> t.Condition:
    """Of a conjunction, the parts that speak only of tables that the step does, if any do."""
    while isinstance(conclusion, t.ForAll):
        conclusion = conclusion.body
    if not isinstance(conclusion, t.And):
        return conclusion
    present = _tables_in(relation)
    kept = tuple(each for each in conclusion.parts if _tables_in(each) <= present)
    return kept[0] if len(kept) == 1 else t.And(kept or conclusion.parts)


def _tables_in(condition: t.Condition) -> set[Hashable]:
    return {identity(each) for each in walk(inlined(condition)) if isinstance(each, t.Table)}


def _letter(table: t.Table) -> str:
    """Of a backup, the operator alone."""
    is_applied = table.name.startswith("(") and "} " in table.name
    return table.name[1 : table.name.index("} ") + 1] if is_applied else table.name


def _changes(cited: Citation) -> Iterator[str]:
    for old, new in cited.replacements:
        if old.name.startswith(r"\mathrm{tie}"):
            continue
        if isinstance(old, t.Symbol) and isinstance(new, t.Function) and not new.name:
            at = indices_of(old, new)
            yield f"{to_notation(old(*at))} := {to_notation(new(*at))}"
        elif old.name != (shown := to_notation(new)):
            yield f"{old.name} := {shown[1:-1] if shown.startswith('(') else shown}"
