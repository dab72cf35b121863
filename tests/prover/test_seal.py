"""No copy of a theorem or of a proof speaks of another claim."""

import copy
import pickle
from dataclasses import replace
from types import SimpleNamespace

import pytest

from bellcheck.prover import Proof, prove
from bellcheck.prover.kernel.ledger import Refused
from bellcheck.prover.kernel.proofs import Theorem

from .alphabet import eq, s, v, x

TRUE, FALSE = eq(v(s) + v(s), 2 * v(s)), eq(v(s), v(x))


@pytest.fixture
def proof():
    return prove(TRUE)


def test_only_the_kernel_makes_a_theorem(proof):
    with pytest.raises(Refused, match="only the kernel"):
        Theorem(FALSE, proof.theorem.parts, ())
    with pytest.raises(Refused, match="only the kernel"):
        _ = Theorem.__new__(Theorem).claim


def test_a_theorem_has_no_claim_to_replace(proof):
    with pytest.raises(TypeError):
        replace(proof.theorem, claim=FALSE)
    for assign in (setattr, object.__setattr__):
        with pytest.raises(AttributeError):
            assign(copy.copy(proof.theorem), "claim", FALSE)
    assert proof.theorem.claim == TRUE


def test_a_proof_takes_no_imitation_of_a_theorem(proof):
    class Derived(Theorem):
        claim = FALSE

    lookalike = SimpleNamespace(claim=FALSE, parts=proof.theorem.parts, bounded=())
    for imitation in (lookalike, Derived.__new__(Derived), Theorem.__new__(Theorem)):
        with pytest.raises(Refused, match="only the kernel"):
            replace(proof, theorem=imitation)
        with pytest.raises(Refused, match="only the kernel"):
            Proof(imitation)


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy, replace])
def test_a_plain_copy_is_the_same_proof(proof, copied):
    assert copied(proof).theorem is proof.theorem
    assert copied(proof).text() == proof.text()


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_proof_cannot_be_saved_and_edited(proof, protocol):
    with pytest.raises(TypeError, match="save its claim"):
        pickle.dumps(proof, protocol)
