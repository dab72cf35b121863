from dataclasses import replace

import pytest

from bellcheck.refuter.results import Filling, Instance
from bellcheck.reporting.json import load_report
from bellcheck.reporting.layout import lay_out
from bellcheck.reporting.report import Report


def scattered(states):
    """Moves that follow no pattern, so that each state is a run of its own."""
    moves = [[str(int(to == s * s % states)) for to in range(states)] for s in range(states)]
    return Instance({"state": states}, (Filling("P", ("state", "state"), moves, "transition"),))


def report_on(refuted, model):
    counterexample = replace(refuted.counterexample, model=model)
    return Report((replace(refuted, counterexample=counterexample, replay="{}"),))


def test_a_table_of_many_runs_is_cut_short_and_says_so():
    (grid,) = lay_out(scattered(149)).grids
    assert len(grid.rows) == 12
    assert "the JSON report has it whole" in grid.caption
    assert "0 elsewhere" not in grid.caption
    (grid,) = lay_out(scattered(31)).grids
    assert len(grid.rows) >= 30
    assert grid.caption == "P is 0 elsewhere"


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_report_does_not_grow_with_a_large_model(refuted, form):
    small, large = (report_on(refuted, scattered(size)).render(form) for size in (7, 149))
    assert len(large) < len(small) + 1500
    assert ("A test to paste" in small) == (form == "html")


def test_json_keeps_a_large_model_whole(refuted):
    model = scattered(149)
    assert load_report(report_on(refuted, model).render("json"))[0].counterexample.model == model
