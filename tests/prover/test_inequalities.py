"""The kernel's two inequalities: what they give holds, and what they need is asked for."""

from contextlib import suppress
from itertools import product

import pytest

from bellcheck.language import Claim, choose, log, sqrt
from bellcheck.language.terms import ZERO
from bellcheck.prover import prove
from bellcheck.prover.kernel.algebra import substitute
from bellcheck.prover.kernel.facts import universal
from bellcheck.prover.kernel.forms import UNIT, free_indices
from bellcheck.prover.kernel.inequalities import Divergence, Square, SquareBothSides, SumUp
from bellcheck.prover.kernel.integers import FRESH, as_arg, index
from bellcheck.prover.kernel.ledger import Refused, allowance
from bellcheck.prover.kernel.lifting import EPSILON, local
from bellcheck.prover.kernel.moves import subgoals
from bellcheck.prover.kernel.proofs import certify
from bellcheck.prover.kernel.translation import named, translate
from bellcheck.prover.search import solve

from .inequalities import TRUE, c, e, f, first, g, k, p, q, s, w, x, z
from .meaning import Meaning, instance_for

NOT_YET_NAMED = index(FRESH, 0, s.over)
EVERYTHING = f(s) + g(s) + p(s) + q(s) + w(s) + z(s) + first(k) >= c + e


@pytest.fixture(autouse=True)
def _work():
    with allowance(100_000):
        yield


def sequent_of(statement):
    seen = []
    with suppress(Refused):
        certify(Claim(statement), seen.append)
    return seen[0]


def form(term, *anywhere):
    mapping = {named(var): as_arg(universal(0, var.over)) for var in anywhere}
    return substitute(translate(term, ()), mapping)


def is_allowed(move, statement=EVERYTHING):
    *conditions, _ = subgoals(sequent_of(statement), move)
    return all(solve(each, (), 0.1) for each in conditions)


def test_the_divergence_bound_holds_wherever_its_conditions_do():
    move = SumUp(Divergence(form(w(s)), form(z(x)), form(z(s)), UNIT, form(f(s))))
    assert is_allowed(move)
    fact = subgoals(sequent_of(EVERYTHING), move)[-1].facts[-1].form
    values = []
    for seed, family in product(range(60), ("dense", "sparse", "tied")):
        meaning = Meaning(instance_for(EVERYTHING, seed, family))
        values.append(meaning.form(fact, meaning.draw(free_indices(fact), seed)))
    assert -1e-9 < min(values) < 0.05


@pytest.mark.parametrize(
    "inequality",
    [
        lambda: Divergence(form(f(s)), form(z(s))),
        lambda: Divergence(form(z(s)), form(-z(s))),
        lambda: Divergence(form(p(s)), form(q(s))),
        lambda: Divergence(UNIT, form(ZERO)),
        lambda: Divergence(UNIT, UNIT, p_total=form(w(s))),
        lambda: Divergence(UNIT, UNIT, q_total=form(w(s))),
    ],
)
def test_a_divergence_needs_signs_and_support(inequality):
    assert not is_allowed(SumUp(inequality()))


def test_a_weight_needs_its_sign():
    assert is_allowed(SumUp(Square(form(f(s))), (form(w(s)),)))
    assert not is_allowed(SumUp(Square(form(f(s))), (form(w(s)), form(g(s)))))


def test_a_logarithm_gives_a_sign_only_where_it_is_taken():
    here, everywhere = (SumUp(Square(UNIT), (form(f(s), *free),)) for free in ((), (s,)))
    assert is_allowed(here, log(f(s)) >= 0)
    assert not is_allowed(everywhere, log(f(s)) >= 0)
    assert not is_allowed(here, choose(g(s) > 0, log(f(s)), 0) >= 0)
    assert not is_allowed(here, choose(g(s) > 0, 0, log(f(s))) >= 0)


@pytest.mark.parametrize(
    ("reason", "move"),
    [
        ("stray index", lambda: SumUp(Square(substitute(form(f(s)), {named(s): local(s.over)})))),
        ("stray index", lambda: SumUp(Square(substitute(form(f(s)), {named(s): NOT_YET_NAMED})))),
        ("a head that", lambda: SumUp(Square(EPSILON))),
        ("distinct universal", lambda: SumUp(Square(form(f(s))), over=(named(s),))),
        ("converge", lambda: SumUp(Square(form(first(k), k)), over=(universal(0, k.over),))),
    ],
)
def test_a_sum_that_means_nothing_is_refused(reason, move):
    with pytest.raises(Refused, match=reason):
        subgoals(sequent_of(EVERYTHING), move())


@pytest.mark.parametrize(
    ("reason", "statement"),
    [("nonnegative", g(s) * sqrt(w(s)) >= 0), ("not strict", sqrt(w(s)) > 0)],
)
def test_squaring_is_refused(reason, statement):
    sequent = sequent_of(statement)
    with pytest.raises(Refused, match=reason):
        subgoals(sequent, SquareBothSides(sequent.goal[0][0]))


def test_a_proof_shows_only_the_inequalities_that_it_uses():
    proof = prove(TRUE["Cauchy–Schwarz"])
    step, learned = proof.theorem.parts[0].derivation, 0
    while isinstance(step.move, SumUp):
        step, learned = step.then[-1], learned + 1
    # The one that is used is stated, and then shown as it is subtracted.
    assert learned > 1
    assert sum(each.rules == ("square",) for each in proof.text().steps) == 2
