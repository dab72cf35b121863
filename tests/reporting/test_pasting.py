import ast
from dataclasses import replace

import pytest

from bellcheck.check import check_claim
from bellcheck.language import GAMMA, Claim, equal
from bellcheck.language.saving import dump_claim
from bellcheck.reporting.pasting import pasteable_test


def run(source, name):
    namespace = {}
    exec(source, namespace)
    namespace[name]()


def test_a_pasted_counterexample_replays_and_can_fail():
    finding = check_claim(Claim(equal(GAMMA, GAMMA**2)))
    run(pasteable_test(finding), "test_counterexample")
    true = dump_claim(Claim(GAMMA >= GAMMA**2))
    with pytest.raises(AssertionError):
        run(pasteable_test(replace(finding, replay=true)), "test_counterexample")


def test_a_pasted_witness_replays():
    finding = check_claim(Claim(GAMMA > GAMMA**2, exists=True))
    run(pasteable_test(replace(finding, name="Some γ-gap")), "test_witness_some_gap")


def test_users_text_is_only_ever_a_string_in_the_script(refuted):
    text = "'''\"\"\"\\\n)\nimport os  # \x1b\u202e{name}" * 9
    source = pasteable_test(replace(refuted, replay=text, name=text))
    assert source.isascii()
    load = ast.parse(source).body[-1].body[0].value
    assert ast.literal_eval(load.args[0]) == text


def test_there_is_no_test_without_a_claim_to_replay(refuted):
    assert pasteable_test(refuted) == ""
