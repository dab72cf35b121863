from bellcheck.language import GAMMA, Claim
from bellcheck.library.mutants import mutants, outcome
from bellcheck.theorems import select

CLAIMS = [
    theorem.claim
    for theorem in select()
    if isinstance(theorem.claim, Claim) and not (theorem.claim.exists or theorem.claim.only)
]


def test_mutants_are_new_distinct_and_seeded():
    made = mutants(CLAIMS, 200, seed=3)
    assert len(set(made) - set(CLAIMS)) == 200
    assert made == mutants(CLAIMS, 200, seed=3) != mutants(CLAIMS, 200, seed=4)


def test_a_small_claim_runs_out_of_mutants():
    assert 0 < len(mutants([Claim(GAMMA < 1)], 30)) < 30
    assert mutants([], 5) == []


def test_no_mutant_is_both_proved_and_refuted():
    outcomes = [outcome(mutant) for mutant in mutants(CLAIMS[::4], 40)]
    assert (True, "refuted") not in outcomes
    # The sample must give both engines something to say.
    assert outcomes.count((False, "refuted")) >= 20
    assert (True, "survived") in outcomes
