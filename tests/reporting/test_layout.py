from dataclasses import replace

import pytest

from bellcheck.refuter.results import Counterexample, Filling, Instance
from bellcheck.reporting.diagrams import draw
from bellcheck.reporting.layout import lay_out, sides_text
from bellcheck.reporting.names import symbol_text

TIMED = Instance(
    {"state": 1, "action": 1},
    (Filling("r", ("integer", "state", "action"), [[["0"]], [["5"]]], "reward", "real", 1, 1),),
    {"H": 2},
)


@pytest.mark.parametrize(
    ("latex", "text"),
    [(r"\lambda", "λ"), (r"\varepsilon", "ε"), (r"\hat{P}", "P̂"), (r"\Phi_{1}", "Φ_1")],
)
def test_symbols_read_as_plain_text(latex, text):
    assert symbol_text(latex) == text


def test_tables_with_the_same_arguments_share_a_grid(two_states):
    layout = lay_out(two_states)
    assert layout.sentence == "2 states, 2 actions, s = 1"
    moves, values = layout.grids
    assert moves.header == ("state", "action", "P →0", "P →1", "r", "π")
    assert moves.rows[1] == ("0", "1", "1/3", "2/3", "1", "1")
    assert values.rows == (("0", "3"), ("1", "4"))


def test_times_count_from_the_first_and_say_how_they_go_on():
    (grid,) = lay_out(TIMED).grids
    assert (grid.header, grid.rows) == (("time", "r"), (("1", "0"), ("2", "5")))
    assert grid.caption == "later times repeat from time 2"


def test_a_constant_table_and_a_trajectory_go_in_the_sentence():
    instance = Instance(
        {"state": 2},
        (Filling("v", ("state",), ["7", "7"]),),
        trajectory=(Filling("S", ("integer",), ["0", "1"], result="state", repeat_from=1),),
    )
    assert lay_out(instance).sentence == (
        "2 states, v = 7 throughout, S from time 0: 0 (1) for ever"
    )


def test_a_diagram_has_an_arrow_for_each_possible_move(two_states):
    (diagram,) = draw(two_states)
    assert [arrow.label for arrow in diagram.arrows] == [
        ("action 0, r=0", "action 1, P=1/3, π=1, r=1"),
        ("action 1, P=2/3, π=1, r=1",),
        ("action 1, π=1/2, r=0",),
        ("action 0, π=1/2, r=-2",),
    ]


def test_an_arrow_that_no_policy_takes_is_marked(two_states):
    stay = Filling(r"\pi", ("state",), ["0", "0"], "policy", "action")
    (diagram,) = draw(replace(two_states, tables=(two_states.tables[0], stay)))
    assert [arrow.unused for arrow in diagram.arrows] == [False, True, True, False]


def test_a_model_that_varies_is_drawn_at_its_first_time():
    (diagram,) = draw(TIMED)
    assert (diagram.caption, diagram.arrows[0].label) == ("Transitions at time 1", ("r=0",))


def test_a_model_too_big_to_read_is_not_drawn():
    dense = Filling("P", ("state", "state"), [["1/5"] * 5] * 5, "transition")
    assert draw(Instance({"state": 5}, (dense,))) == []


def test_a_long_chain_is_told_by_its_steps():
    def row(state):
        return [str(int(after == min(state + 1, 39))) for after in range(40)]

    moves = [[row(state)] * 2 for state in range(40)]
    pay = [["0", str(int(state >= 30))] for state in range(40)]
    tables = (
        Filling("P", ("state", "action", "state"), moves, "transition"),
        Filling("r", ("state", "action"), pay, "reward"),
    )
    chain, rewards = lay_out(Instance({"state": 40, "action": 2}, tables)).grids
    assert chain.header == ("state", "→state", "P")
    assert chain.caption == "P is 0 elsewhere; the same for every action"
    assert chain.rows == (("0 to 38", "state + 1", "1"), ("39", "state", "1"))
    assert (rewards.header, rewards.rows) == (("state", "action", "r"), (("30 to 39", "1", "1"),))


def test_a_policy_that_always_takes_action_1_is_shown():
    always = Filling(r"\pi", ("state",), ["1", "1"], "policy", "action")
    assert "π = action 1 throughout" in lay_out(Instance({"state": 2}, (always,))).sentence


def test_a_very_long_side_gets_the_digits_that_tell_it_from_the_other():
    barely_more = f"1{'0' * 11}3{'0' * 4999}1/1{'0' * 5012}"
    found = Counterexample(Instance({}), barely_more, "1")
    assert sides_text(found) == "left ≈ 1.000000000003000, right 1"


@pytest.mark.parametrize(
    ("value", "label"),
    [("-15/16", "r=-15/16"), ("999/1000", "r=0.999"), ("4097/12288", "r≈0.333"), ("0", "r=0")],
)
def test_a_diagram_has_only_small_fractions(value, label):
    (diagram,) = draw(Instance({"state": 1}, (Filling("r", ("state",), [value], "reward"),)))
    assert diagram.arrows[0].label == (label,)
    assert ("exact values" in diagram.caption) == ("≈" in label)
