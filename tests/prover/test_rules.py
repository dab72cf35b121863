"""Each identity and fact of the kernel holds on instances, by the evaluator's account of terms."""

from collections import Counter
from contextlib import suppress

import pytest

from bellcheck.prover import RULES
from bellcheck.prover.candidates import samples
from bellcheck.prover.kernel import algebra, ratios
from bellcheck.prover.kernel.facts import about, holder
from bellcheck.prover.kernel.forms import STEP, free_indices, heads_in
from bellcheck.prover.kernel.integers import indices_in
from bellcheck.prover.kernel.ledger import Exhausted, Refused, allowance, forget, recording
from bellcheck.prover.kernel.sequents import sorts_of
from bellcheck.prover.kernel.translation import translate
from bellcheck.refuter import CannotEvaluate, evaluate

from .grammar import Grammar
from .meaning import Meaning, Unknown, instance_for

TERMS = 300
IDENTITIES = list(RULES)[: list(RULES).index("hypothesis")]
SKIPPED = (Refused, Exhausted, Unknown, CannotEvaluate, OverflowError)


def close(value):
    return pytest.approx(value, rel=1e-5, abs=1e-5)


def generated(seed):
    """A term, an instance of it, its form, and the rules that the form rests on."""
    term = Grammar(seed).term(1 + seed % 2)
    instance = instance_for(term, seed, ("dense", "dense", "sparse")[seed % 3])
    with allowance(1_500), recording() as notes:
        form = translate(term, ())
    meaning = Meaning(instance)
    if any(
        meaning.symbol(n.symbol, ()) == n.value for n in notes if isinstance(n, ratios.Excluded)
    ):
        raise Unknown
    return term, meaning, form, notes


def check_translation(seed):
    term, meaning, form, notes = generated(seed)
    expected = evaluate(term, meaning.instance)
    if expected is None:
        raise Unknown
    assert meaning.form(form, {}) == close(float(expected)), seed
    return notes


def test_a_form_has_the_value_of_its_term():
    exercised = Counter()
    for seed in range(TERMS):
        with suppress(*SKIPPED):
            exercised.update(check_translation(seed) | {"collect"})
    assert exercised["collect"] > TERMS / 2
    assert [rule for rule in IDENTITIES if not exercised[rule]] == []


def check_rewrite(meaning, monomial, scope, terms):
    before = ((monomial, ratios.UNITY),)
    if STEP in heads_in(before) or len(monomial.bound) > 8:
        raise Unknown
    indices = sorted({*free_indices(before), *indices_in(scope.known)})
    for seed in range(20):
        env = meaning.draw(indices, seed)
        if all(meaning.arg(guard, env) >= 0 for guard in scope.known) and not scope.nonzero:
            value = meaning.form(before, env)
            assert meaning.form(terms, env) == close(value), monomial
            if value:
                return
    raise Unknown


def test_each_rewrite_keeps_the_value(monkeypatch):
    fired, checked = [], Counter()

    def spying(rule):
        def spy(monomial, scope):
            terms = rule(monomial, scope)
            fired.extend([] if terms is None else [(rule, monomial, scope, terms)])
            return terms

        return spy

    rules = algebra.REWRITES
    monkeypatch.setattr(algebra, "REWRITES", [(name, spying(rule)) for name, rule in rules])
    forget()
    for seed in range(TERMS):
        fired.clear()
        with suppress(*SKIPPED):
            meaning = generated(seed)[1]
            for rule, *firing in {each[0]: each for each in fired}.values():
                if checked[rule] < 25:
                    with suppress(Unknown):
                        check_rewrite(meaning, *firing)
                        checked[rule] += 1
    # The increment of a derivative has no value of its own: the test above covers its rule.
    assert [rule for name, rule in rules if name != "derivative" and checked[rule] < 3] == []


def check_fact(meaning, fact, seed):
    value = meaning.form(fact.form, meaning.draw(fact.variables, seed))
    assert value == close(0) if fact.relation == "=" else value > -1e-7, fact


def test_what_is_said_of_each_head_holds():
    checked = Counter()
    for seed in range(TERMS):
        with suppress(*SKIPPED), allowance(10_000):
            _, meaning, form, _ = generated(seed)
            atoms = list(samples(form).values())
            facts = [fact for head, args in atoms for fact in about(head, *sorts_of(args))]
            sizes = [head for head, _ in atoms if head.kind == "abs"]
            for fact in facts + (holder(sizes[0], sizes[-1]) if sizes else []):
                if checked[fact.source] < 40:
                    check_fact(meaning, fact, seed)
                    checked[fact.source] += 1
    stated = {"domain", "definition", "product", "upper bound", "maximiser", "Hölder"}
    assert stated | {"signs", "exp and log"} <= {rule for rule in checked if checked[rule] >= 5}
