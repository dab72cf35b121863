import re
from importlib import import_module
from pkgutil import iter_modules

import pytest

from bellcheck import theorems
from bellcheck.theorems import TOPICS, select


def test_names_are_distinct_and_fit_a_command_line():
    names = [*TOPICS, *(theorem.name for theorem in select())]
    assert len(set(names)) == len(names)
    assert all(re.fullmatch(r"[a-z]+(-[a-z]+)*", name) for name in names)


def test_each_module_of_theorems_is_one_topic():
    found = {}
    for module in iter_modules(theorems.__path__):
        listed = getattr(import_module(f"bellcheck.theorems.{module.name}"), "THEOREMS", ())
        found |= {theorem.topic: module.name for theorem in listed}
    assert found == {topic: topic.replace("-", "_") for topic in TOPICS}


def test_a_theorem_uses_only_earlier_ones():
    earlier = []
    for theorem in select():
        assert all(used in earlier for used in theorem.cited)
        earlier.append(theorem)


def test_names_and_topics_mix_without_repeats():
    chosen = select(["flow-equation", "occupancy", "bellman-v"])
    assert chosen == [*select(["bellman-v"]), *select(["occupancy"])]
    assert {theorem.topic for theorem in chosen[1:]} == {"occupancy"}
    assert select("bellman-v") == chosen[:1]


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("flow-equatoin", "Did you mean flow-equation"),
        ("Greedy loss", "Did you mean greedy-loss-bound"),
        ("zzz", "The topics are bellman, "),
        ("", "The topics are bellman, "),
    ],
)
def test_an_unknown_name_gets_a_suggestion(name, hint):
    with pytest.raises(ValueError, match=hint):
        select(["bellman", name])
