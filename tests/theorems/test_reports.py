"""The pages in reports/ say what is stored, and what is stored still replays.

conftest.py compares what is stored with each fresh verdict. To mend a failure here, run
`python reports/generate.py`.
"""

import re
import tomllib

import pytest

from bellcheck.library.records import replay_failures
from bellcheck.theorems import select

CORE = """
    bellman-v bellman-q bellman-optimality-v bellman-optimality-q finite-bellman-v
    performance-difference-lemma performance-difference-finite-horizon flow-equation
    simulation-identity shaping-shifts-q gae-telescoping policy-gradient-theorem
    optimality-operator-contracts policy-improvement-theorem greedy-improvement greedy-loss-bound
"""


def squeezed(text):
    return "".join(text.split())


def test_every_theorem_is_stored_and_no_other(stored):
    assert list(stored) == [theorem.name for theorem in select()]


def test_the_core_results_are_proved(stored):
    assert {stored[name]["verdict"] for name in CORE.split()} == {"proved"}


@pytest.mark.parametrize("theorem", select(), ids=lambda theorem: theorem.name)
def test_stored_witnesses_and_counterexamples_replay(theorem, stored):
    assert list(replay_failures(theorem, stored[theorem.name])) == []


def test_the_page_of_theorems_has_the_stored_claims_and_verdicts(stored, report):
    _, *sections = report("theorems.md").split("\n### ")
    assert [section.split()[0] for section in sections] == list(stored)
    for section, record in zip(sections, stored.values(), strict=True):
        claims = [record, *record["near_misses"]]
        assert re.findall(r"\*\*(\w+)\*\*", section) == [each["verdict"] for each in claims]
        for latex in (x for each in claims for x in (each["formula"], *each.get("hypotheses", ()))):
            assert squeezed(latex) in squeezed(section)


def test_the_errata_name_entries_that_exist_with_their_verdicts(stored, report):
    data = tomllib.loads(report("lectures.toml"))
    rows = [*data["errata"], *data["words"], *data["formulas"]]
    named = [name for row in rows for name in row["entries"]]
    assert set(named) - set(stored) == set()
    linked = re.findall(r"\(theorems\.md#([^)]+)\) \((\w+)\)", report("lectures.md"))
    assert linked == [(name, stored[name]["verdict"]) for name in named]


def test_the_errata_show_the_stored_counterexamples(stored, report):
    _, *sections = report("lectures.md").split("\n### ")
    errata = tomllib.loads(report("lectures.toml"))["errata"]
    for section, row in zip(sections, errata, strict=True):
        assert all(row[part] in section for part in ("formula", "fault", "fix"))
        assert "shows" in row or row["kind"] != "false"
        if "shows" in row:
            miss = stored[row["entries"][0]]["near_misses"][0]
            assert f"left {miss['lhs']}, right {miss['rhs']}" in section
