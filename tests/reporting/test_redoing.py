"""Both sides of a counterexample, worked out again from nothing but the printed report."""

import json
import re
from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest
from flint import fmpq, fmpq_mat

from bellcheck.audit import audit_text
from bellcheck.batch import check
from bellcheck.language import (
    ACTION,
    GAMMA,
    STATE,
    Claim,
    discounted,
    equal,
    gradient,
    greedy,
    log,
    policy,
    sum_over,
    table,
    variables,
)
from bellcheck.refuter import (
    Filling,
    InstanceError,
    instance_from_json,
    instance_to_json,
    refute,
    replay,
)
from bellcheck.reporting.json import load_report
from bellcheck.reporting.layout import lay_out
from bellcheck.reporting.report import Report

s, x = variables("s x", STATE)
(a,) = variables("a", ACTION)
pi, M = policy(), discounted()
SCORES_CANCEL = Claim(equal(sum_over(a, gradient(log(pi(s, a)), pi)), 0))


class Printed:
    """Reads a text report as a person would: the sentence, then the grids."""

    def __init__(self, report):
        self.text = report.render("text")
        setting, *sides = re.search(r"= with (.*): left (\S+), right (\S+)", self.text).groups()
        self.sides = tuple(map(Fraction, sides))
        sizes = re.findall(r"(?:^|, )(\d+) (\w+?)s?\b", setting)
        self.members = {sort: range(int(count)) for count, sort in sizes}
        self.single = {n: Fraction(v) for n, v in re.findall(r"(\S+) = ([-\d/]+)", setting)}
        self.cells = []
        for line in re.findall(r"^ {5,}(\S.* \| .*)$", self.text, re.MULTILINE):
            keys, values = (re.split(r" {2,}", part.strip()) for part in line.split(" | "))
            if not keys[0][0].isdigit():
                arguments, names = keys, values
                continue
            for name, value in zip(names, values, strict=True):
                table, _, after = name.partition(" →")
                where = dict(zip(arguments, keys, strict=True))
                self.cells.append((table, where | ({"→state": after} if after else {}), value))

    def __call__(self, name, state=0, action=0, after=0):
        if name in self.single:
            return self.single[name]
        at = {"state": state, "action": action, "→state": after, "parameter": self.single.get("i")}

        def number(text):
            return state + int(text[5:].replace(" ", "") or 0) if text[0] == "s" else int(text)

        def covers(key, stretch):
            ends = stretch.split(" to ")
            return number(ends[0]) <= at[key] <= number(ends[-1])

        own = [(where, value) for table, where, value in self.cells if table == name]
        found = [v for where, v in own if all(covers(*each) for each in where.items())]
        if own and not found:
            assert f"{name} is 0 elsewhere" in self.text
        return Fraction(found[0] if found else int(not own))  # A law on one outcome is left out.

    def solved(self, acting, paid):
        """The v with v = paid + γ P^acting v."""
        states, actions = self.members["state"], self.members["action"]

        def entry(here, there):
            chance = sum(acting(here, b) * self("P", here, b, there) for b in actions)
            return fmpq(str((here == there) - self("γ") * chance))

        matrix = fmpq_mat([[entry(here, there) for there in states] for here in states])
        column = fmpq_mat([[fmpq(str(paid(here)))] for here in states])
        return [Fraction(str(value)) for value in matrix.solve(column).entries()]

    def mean(self, weights, values, state):
        return sum(weights(state, b) * values(state, b) for b in self.members["action"])

    def table(self, name):
        return lambda state, action: self(name, state, action)

    def values(self, acting):
        return self.solved(acting, lambda state: self.mean(acting, self.table("r"), state))

    def action_values(self, values):
        return lambda state, action: (
            self("r", state, action)
            + self("γ") * sum(self("P", state, action, y) * v for y, v in enumerate(values))
        )


def test_a_gradient_is_redone_from_the_derivative_of_the_policy():
    V, Q = M.value(pi), M.action_value(pi)
    first_step_only = sum_over(a, gradient(pi(s, a), pi) * Q(s, a))
    shown = Printed(check(Claim(equal(gradient(V(s), pi), first_step_only))))
    acting, here = shown.table("π"), int(shown("s"))
    worth = shown.action_values(shown.values(acting))

    def gain(state):
        return shown.mean(shown.table("∂π"), worth, state)

    assert shown.sides == (shown.solved(acting, gain)[here], gain(here))
    assert "∂π is the derivative of π" in shown.text


def test_a_score_is_redone_from_the_derivative_of_the_policy():
    shown = Printed(check(r"\sum_a \nabla_\theta \log \pi_\theta(a \mid s) = 0"))
    (name,) = re.findall(r"∂(\S+) is the derivative", shown.text)
    here, actions = int(shown("s")), shown.members["action"]
    assert sum(shown(f"∂{name}", here, b) for b in actions) == 0
    assert shown.sides == (
        sum(shown(f"∂{name}", here, b) / shown(name, here, b) for b in actions),
        0,
    )


def test_a_tie_is_broken_as_the_legend_says():
    first, second = (M.value(greedy(name, table("q", STATE, ACTION))) for name in "bc")
    shown = Printed(check(Claim(equal(first(s), second(s)))))

    def value(name):
        def acting(state, action):
            def merit(b):
                return shown("q", state, b), shown(f"tie[{name}]", state, b)

            return action == max(shown.members["action"], key=merit)

        assert f"{name} takes the first with the largest tie[{name}]" in shown.text
        return shown.values(acting)[int(shown("s"))]

    assert shown.sides == (value("b"), value("c"))


def test_an_update_is_redone_from_its_offset():
    rule = r"V(S_t) \leftarrow V(S_t) - \alpha [R_{t+1} + \gamma V(S_{t+1}) - V(S_t)]"
    shown = Printed(check(rule))
    assert "each estimate is its exact value plus offset" in shown.text
    assert (len(shown.members["state"]), len(shown.members["action"])) == (1, 1)
    before = shown.values(shown.table("π"))[0] + shown("offset")
    after = before - shown("α") * (shown("r") + shown("γ") * before - before)
    assert shown.sides == (after, before)


def test_a_large_counterexample_is_redone_from_a_few_lines():
    V = M.value(pi)
    total_pay = sum_over((x, a), pi(x, a) * abs(M.reward(x, a)))
    shown = Printed(check(Claim(sum_over(s, V(s)) * (1 - GAMMA) <= 15 * total_pay)))
    assert len(shown.members["state"]) > 15
    assert len(shown.text.splitlines()) < 20
    acting, cells = shown.table("π"), product(shown.members["state"], shown.members["action"])
    right = 15 * sum(acting(*cell) * abs(shown("r", *cell)) for cell in cells)
    assert shown.sides == (sum(shown.values(acting)) * (1 - shown("γ")), right)


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_every_format_for_people_has_the_legend(form):
    assert "∂π is the derivative of π" in check(SCORES_CANCEL).render(form)


def test_a_derivative_replays_after_json():
    report = check(SCORES_CANCEL)
    found = load_report(report.render("json"))[0].counterexample
    model = instance_from_json(json.loads(json.dumps(instance_to_json(found.model))))
    assert float(replay(SCORES_CANCEL, model).lhs) == pytest.approx(Fraction(found.lhs))


def with_slopes(role, values):
    tables = (
        Filling(r"\pi", ("state", "action"), [["1/4", "3/4"]], "policy"),
        Filling(r"\partial \pi", ("parameter", "state", "action"), [[values]], role),
    )
    sizes = {"state": 1, "action": 2, "parameter": 1}
    return replace(refute(SCORES_CANCEL).model, sizes=sizes, tables=tables)


def test_a_direction_saved_in_place_of_a_derivative_replays_and_is_named_for_what_it_is():
    saved = with_slopes("", ["1", "0"])
    assert replay(SCORES_CANCEL, saved).lhs == "0.5"
    assert replay(SCORES_CANCEL, with_slopes("derivative", ["3/16", "-3/16"])).lhs == "0.5"
    assert lay_out(saved).grids[0].header == ("action", "π", "direction[π]")


def test_a_derivative_that_no_distribution_has_is_refused():
    with pytest.raises(InstanceError, match="must sum to 0"):
        replay(SCORES_CANCEL, with_slopes("derivative", ["1", "0"]))


def test_a_tested_finding_states_its_range_in_every_format():

    report = Report(tuple(audit_text(r"We have $$n \gamma^n (1 - \gamma) \le \gamma^{n/2}$$")))
    for form in ("text", "markdown", "html"):
        assert "n from 0 to 2,000, γ from 0 to 0.9999" in report.render(form)
    assert json.loads(report.render("json"))["findings"][0]["evidence"]["integer_ranges"] == {
        "n": [0, 2000]
    }
    assert load_report(report.render("json")) == report
