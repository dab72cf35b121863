"""The library's written proofs. Each is checked where its theorem is, in test_library.py."""

from bellcheck.theorems import select

WRITTEN = [theorem for theorem in select() if theorem.proof]


def test_the_central_theorems_have_written_proofs_that_rest_on_one_another(stored):
    assert len(WRITTEN) >= 60
    assert sum(bool(theorem.cited) for theorem in WRITTEN) >= 40
    assert {stored[theorem.name]["verdict"] for theorem in WRITTEN} == {"proved"}


def test_a_proof_has_at_most_ten_steps_of_at_most_two_reasons():
    for theorem in WRITTEN:
        assert len(theorem.proof.steps) <= 10, theorem.name
        assert all(len(step.reasons) <= 2 for step in theorem.proof.steps), theorem.name
