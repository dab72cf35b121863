from dataclasses import replace

import pytest

from bellcheck.findings import Verdict
from bellcheck.language import GAMMA
from bellcheck.library import verify_theorem
from bellcheck.library.records import (
    dump_records,
    load_records,
    outline,
    record_of,
    replay_failures,
)
from bellcheck.theorems import select


def stored(name):
    (theorem,) = select([name])
    return theorem, load_records(dump_records([verify_theorem(theorem)]))[name]


def test_the_outline_ignores_evidence_and_follows_claims_and_verdicts():
    finding = verify_theorem(select(["occupancy-floor"])[0])
    (miss,) = finding.near_misses

    def changed(**changes):
        return outline(record_of(replace(finding, **changes))) != outline(record_of(finding))

    assert not changed(evidence=None, message="", near_misses=(replace(miss, counterexample=None),))
    assert changed(verdict=Verdict.TESTED)
    assert changed(hypotheses=())
    assert changed(near_misses=(replace(miss, formula="1 = 2"),))


@pytest.mark.parametrize("name", ["values-depend-on-time", "every-visit-monte-carlo-is-biased"])
def test_a_witness_that_was_altered_does_not_replay(name):
    theorem, record = stored(name)
    assert list(replay_failures(theorem, record)) == []
    record["witness"]["variables"] = dict.fromkeys(record["witness"]["variables"], 0)
    assert list(replay_failures(theorem, record)) == ["its witness does not replay"]


@pytest.mark.parametrize("name", ["occupancy-floor", "combination-lock"])
def test_a_counterexample_must_give_the_stored_sides(name):
    theorem, record = stored(name)
    record["near_misses"][0]["lhs"] = "17"
    assert list(replay_failures(theorem, record)) == [
        "the counterexample of near miss 1 does not replay"
    ]


def test_a_near_miss_that_changed_does_not_replay():
    theorem, record = stored("occupancy-floor")
    for misses in ([theorem.claim], [GAMMA < 0], []):
        assert list(replay_failures(replace(theorem, near_misses=misses), record))


@pytest.mark.parametrize("text", ["[]", '{"version": 2, "theorems": {}}', '{"version": 1}'])
def test_other_formats_are_refused(text):
    with pytest.raises(ValueError, match="format version 1"):
        load_records(text)
