import os
import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest
from math_core import LatexToMathML

from bellcheck.language import (
    INTEGER,
    Claim,
    Lemma,
    Symbol,
    Var,
    choose,
    discounted,
    equal,
    for_all,
    series,
    table,
)
from bellcheck.language.terms import REAL, Derivative
from bellcheck.prover import RULES, prove
from bellcheck.prover.kernel.ledger import forget
from bellcheck.refuter import (
    Counterexample,
    Filling,
    Instance,
    glance,
    random_instance,
    refute,
    replay,
)

from . import inequalities, near_misses, statements
from .alphabet import g, k, pi, s, v
from .grammar import mutant

TRUE = statements.TRUE | inequalities.TRUE
FALSE = near_misses.FALSE | inequalities.FALSE

# A longer run: BELLCHECK_MUTANTS=2500 pytest tests/prover -k mutant
MUTANTS = int(os.environ.get("BELLCHECK_MUTANTS", 80))
TYPESETTER = LatexToMathML()


@cache
def written(name):
    return prove(TRUE[name]).text()


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved(name):
    text = written(name)
    assert all(step.rules and set(step.rules) <= set(RULES) for step in text.steps)
    assert all(
        TYPESETTER.convert_with_local_state(step.formula, displaystyle=True) for step in text.steps
    )
    assert text.steps
    assert glance(TRUE[name]) is not False


def on_the_edge(claim):
    """Instances that a search seldom draws: γ = 0, λ = 1, zero probabilities, negative times."""
    edges = {r"\gamma": "0", r"\lambda": "1"}
    for seed in range(10):
        drawn = random_instance(claim.whole, seed=seed, family="deterministic")
        tables = [replace(f, values=edges.get(f.name, f.values)) for f in drawn.tables]
        yield replace(drawn, tables=tuple(tables))
    yield Instance(
        {}, (Filling("f", ("integer",), ["-1", "0"], first=-1, repeat_from=1),), {"n": 0}
    )


def is_false(claim):
    outcomes = (replay(claim, instance) for instance in on_the_edge(claim))
    refuted = isinstance(refute(claim), Counterexample)
    return refuted or any(each.given and each.holds is False for each in outcomes)


@pytest.mark.parametrize("name", FALSE)
def test_a_near_miss_is_not_proved(name):
    assert is_false(FALSE[name])
    assert prove(FALSE[name]) is None


def test_no_mutant_is_both_proved_and_refuted():
    outcomes = Counter()
    for seed in range(MUTANTS):
        claim = random.Random(seed).choice(list(TRUE.values()))
        changed = mutant(claim, seed)
        if changed != claim:
            proved = prove(changed) is not None
            assert not (proved and isinstance(refute(changed), Counterexample)), seed
            outcomes[proved] += 1
    # Most slips change the meaning; some, such as a renamed index, do not.
    assert outcomes[False] > 2 * outcomes[True] > 0


def test_every_rule_is_used_by_some_proof():
    steps = (step for name in TRUE for step in written(name).steps)
    assert set(RULES) - {rule for step in steps for rule in step.rules} == set()


def test_effort_scales_the_search():
    claim = TRUE["bounds: optimal contraction"]
    assert prove(claim, effort=0.001) is None
    assert prove(claim, effort=2)


def test_special_cases_and_existence_are_never_proved():
    claim = TRUE["discounted sa: bellman v"]
    assert prove(replace(claim, only="two states")) is None
    assert prove(replace(claim, exists=True)) is None


def test_a_claim_with_no_instance_is_not_proved():
    assert prove(Claim(equal(v(s), 1), [k < 0])) is None


def test_a_condition_on_the_increment_is_not_differentiated():
    step = Symbol("h")
    identity = choose(equal(step() ** 2, 0), 0, step())
    assert prove(Claim(equal(Derivative(step, identity), 0))) is None


def test_a_real_variable_is_not_taken_for_an_integer():
    real = Var("x", REAL)
    assert prove(Claim(real >= 1, [real > 0])) is None


def test_boundedness_is_stated_as_an_assumption():
    assert prove(TRUE["returns: recursion"]).text().assumptions == ()
    assert prove(TRUE["returns: sequences"]).text().assumptions == (
        r"R \text{ is bounded over time}",
        r"V \text{ is bounded over time}",
    )


def test_a_sequence_that_hypotheses_make_grow_is_not_assumed_bounded():
    f = table("f", INTEGER)
    telescope = series(k, 0, None, g ** (k + 1) * f(k + 1) - g**k * f(k))
    assert prove(Claim(equal(telescope, -f(0))))
    assert prove(Claim(equal(telescope, -f(0)), [for_all(k, equal(g**k * f(k), 1))])) is None


def test_a_lemma_is_proved_and_then_cited():
    hinted = TRUE["other: policy iteration rate"]
    claim = replace(hinted, steps=())
    lemma = Lemma("one backup", Claim(hinted.steps[1], steps=hinted.steps[:1]))
    assert prove(claim) is None
    assert prove(claim, [lemma]).text().lemmas == ("one backup",)


def test_false_and_circular_lemmas_prove_nothing():
    model = discounted()
    best, value = model.optimal_value()(s), model.value(pi)(s)
    one, other = Claim(value >= best), Claim(2 * value >= 2 * best)
    assert prove(one, [Lemma("itself", one), Lemma("doubled", other)]) is None


def test_a_proof_does_not_depend_on_what_was_proved_before():
    names = ["bounds: greedy loss", "finite sas: optimality q", "gradients: baseline"]
    warm = [prove(TRUE[name]).text() for name in names]
    for name, text in zip(names, warm, strict=True):
        forget()
        assert prove(TRUE[name]).text() == text


def test_the_steps_of_a_bellman_equation():
    steps = prove(TRUE["discounted sa: bellman v"]).text().steps
    assert [step.formula for step in steps[:2]] == [
        r"K(x, y) := \sum_{a} \pi(a \mid x) P(y \mid x, a)",
        r"V^{\pi}(s) = \sum_{k=0}^{\infty} \sum_{x, a} \gamma^{k} "
        r"{K}^{k}(s, x) \pi(a \mid x) r(x, a)",
    ]
    assert "Chapman–Kolmogorov" in steps[2].rules
    assert steps[-1].formula == r"\text{likewise if } \gamma = 0"


def test_proving_does_not_import_sympy():
    script = "import sys, bellcheck.prover; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
