"""A slice of the prover's fuzzer, and checks that the fuzzer can find a fault at all."""

from itertools import islice
from random import Random

import pytest
import soundness
from fuzzing import laws
from fuzzing.claims import drawn, false_claims
from fuzzing.faults import FAULTS, planted
from fuzzing.instances import counterexample

from bellcheck.language import GAMMA, UNIT, Claim, equal, scalar, terms
from bellcheck.language.traversal import walk
from bellcheck.prover import prove

# The law that is quickest to show each fault. The benchmark finds them with all laws mixed.
SHOWN_BY = {
    "nonzero": laws.generic_value,
    "powers": laws.powers,
    "geometric sum": laws.closed_sums,
    "limit": laws.limits,
    "maximum": laws.extremes,
    "maximiser": laws.ties,
    "linear combination": laws.weighted_hypothesis,
    "cancellation": laws.cancellation,
    "change of measure": laws.importance_sampling,
    "Markov property": laws.reads_before_the_start,
    "Chapman–Kolmogorov": laws.chains,
    "derivative": laws.derivatives,
    "square": laws.cauchy_schwarz,
    "divergence": laws.divergences,
    "Pinsker": laws.pinsker,
    "defined": laws.signs_from_branches,
    "square root": laws.cauchy_schwarz,
}


def test_no_false_claim_is_proved(capsys):
    assert soundness.main(["--count", "300", "--seed", "1"]) == 0
    assert "| All | 300 | 0 |" in capsys.readouterr().out


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_found(name):
    with planted(FAULTS[name]):
        claims = (each.claim for each in islice(false_claims(0, [SHOWN_BY[name]]), 200))
        found = next(filter(prove, claims))
    assert prove(found) is None


def test_the_command_fails_on_a_false_proof_and_on_a_fault_that_it_misses(capsys):
    with planted(FAULTS["nonzero"]):
        assert soundness.attack(islice(false_claims(0, [laws.generic_value]), 30)) == 1
    assert "is proved" in capsys.readouterr().out
    assert soundness.main(["--plant", "derivative", "--count", "1"]) == 1
    assert "missed" in capsys.readouterr().out


def test_the_laws_use_the_whole_language():
    claims = [drawn(law, Random(seed)) for law in laws.LAWS for seed in range(8)]
    used = {type(node) for claim in claims for node in walk(claim.whole)}
    kinds = (*terms.Term.__subclasses__(), *terms.Condition.__subclasses__())
    assert {*kinds, *terms.Table.__subclasses__()} - used == set()


def test_claims_are_distinct_and_follow_from_the_seed():
    found = list(islice(false_claims(3, [laws.proportionality]), 100))
    assert len({each.claim for each in found}) == 100
    assert next(false_claims(3, [laws.proportionality], found[50].number)) == found[50]


def test_instances_land_on_coincidences():
    c, d, lam = scalar("c"), scalar("d"), scalar(r"\lambda", UNIT)
    for statement in (~equal(c, d), GAMMA > 0, lam < 1):
        assert counterexample(Claim(statement), Random(0), 20)


def test_an_instance_must_meet_the_hypotheses_and_be_defined():
    for claim in (Claim(GAMMA > 0, [~equal(GAMMA, 0)]), Claim(GAMMA / GAMMA > 0)):
        assert counterexample(claim, Random(0), 100) is None
