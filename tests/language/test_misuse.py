"""Every builder is documented, and says plainly what it was given by mistake."""

import re
from pathlib import Path

import pytest

from bellcheck import language, library
from bellcheck.language import MDP, ClaimError
from bellcheck.theorems import notation

MISUSES = {
    'Sort("coin", ["heads", "tails"])': "takes a tuple",
    "Sort(3)": 'write Sort("arm")',
    "size(3)": "takes a sort",
    "size(INTEGER)": "infinite",
    "minimum([v(s), u(s)])": "not a list",
    "minimum(v, u)": "the table v: call it with its arguments",
    'variables("s", "state")': "a sort such as STATE",
    'variables(["s"], STATE)': "in one string",
    'table("v", s)': "not the variable s",
    "table(STATE)": "name is a string",
    'scalar("c", (0, 1))': "an Interval",
    "Interval(0.5, 1)": "ends at an int",
    'distribution("p")': "its last sort",
    'Member(Sort("coin", ("heads", "tails")), 2)': "no member at 2",
    "sum_over(STATE, v(s))": "not the sort 'state'",
    'sum_over("s", v(s))': "an index is a variable",
    "sup_norm(s, v)": "call it with its arguments",
    'series(t, 0, 3, 1, "mean")': "not 'mean'",
    "define(s, s, v(s))": "a name first",
    'fixed_point("f", s, v(s))': "lambda f",
    "argmax((s, a), q(s, a))": "one variable",
    "for_all(s, v(s))": "takes a condition",
    "choose(v(s) == 0, 1, 2)": "equal(x, y)",
    "indicator(v(s))": "takes a condition",
    "v(s) >= 0 & u(s)": "bracket each",
    "(v(s) >= 0) & True": "two conditions",
    "gradient(V(s))": "say what depends on θ",
    "gradient(V(s), V)": "only an arbitrary table",
    "discounted(UNIT)": '"sas" or "random"',
    'M.value("pi")': "not 'pi'",
    "M.value(v)": "a policy is a table of (state, action)",
    "M.expect(pi, 1, state=a)": "state= takes",
    "M.with_reward(r(s, a))": "make one with define()",
    "M.with_transition(q)": "(state, action, state)",
    "M.backup(v(s))": "a table of values",
    'greedy("g", v)': "(state, action)",
    "Claim(v(s) >= 0, u(s) >= 0)": "as lists",
    "Claim(v(s))": "states conditions",
}


@pytest.mark.parametrize(("source", "message"), MISUSES.items())
def test_misuse_gets_a_plain_message(source, message):
    with pytest.raises(ClaimError, match=re.escape(message)):
        eval(source, vars(notation) | vars(language))


def test_the_docs_name_every_builder():
    page = (Path(__file__).parents[2] / "docs/theorems.md").read_text(encoding="utf-8")
    words = set(re.findall(r"\w+", " ".join(re.findall("`([^`\n]+)`", page))))
    methods = [name for name, each in vars(MDP).items() if callable(each) and name[0] != "_"]
    assert {*language.__all__, *library.__all__, *methods} - words == set()
