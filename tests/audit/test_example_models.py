"""A worked example is held to the model in its tables, entries and matrices."""

import pytest

from bellcheck.audit import audit_text
from bellcheck.documents import read_text
from bellcheck.documents.tables import tables

# V*(A) = 8 and V*(B) = 10 by "go" in A and "stay" in B; Q*(A, stay) = 5.
HEAD = ("state", "action", "next state", "probability", "reward")
MOVES = [
    ("A", "stay", "A", "1", "1"),
    ("A", "go", "B", "0.5", "3"),
    ("A", "go", "A", "0.5", "4"),
    ("B", "stay", "B", "1", "5"),
    ("B", "go", "A", "1", "0"),
]
DISCOUNT = r"Take $\gamma = 0.5$."


def markdown(*rows):
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join(["", lines[0], "|---" * len(rows[0]) + "|", *lines[1:], "", ""])


def latex(*rows):
    body = "".join(" & ".join(row) + " \\\\ \\hline\n" for row in rows)
    return f"\\begin{{tabular}}{{{'l' * len(rows[0])}}}\\hline\n{body}\\end{{tabular}}\n\n"


def rst(*rows):
    rule = " ".join(["=" * 12] * len(rows[0]))
    lines = [" ".join(cell.ljust(12) for cell in row) for row in rows]
    return "\n".join(["", rule, lines[0], rule, *lines[1:], rule, "", ""])


MDP = markdown(HEAD, *MOVES) + DISCOUNT
SYMBOLIC = (
    markdown(("$s$", "$a$", "$s'$", r"$p(s' \mid s, a)$", "$r(s, a, s')$"), *MOVES) + DISCOUNT
)
GROUPED = markdown(HEAD, MOVES[0], ("", *MOVES[1][1:]), ("", "", *MOVES[2][2:]), *MOVES[3:])
POLICY = markdown((r"$\pi(a \mid s)$", "stay", "go"), ("A", "1", "0"), ("B", "0.5", "0.5"))
ENTRIES = (
    r"We have $P(B \mid A, \text{go}) = 1$, $P(A \mid A, \text{stay}) = 1$ and "
    r"$P(B \mid B, \text{stay}) = 1$. The rewards are $R(A, \text{go}) = 0$, "
    r"$R(A, \text{stay}) = 1$ and $R(B, \text{stay}) = 4$. " + DISCOUNT
)
CHAIN = (
    r"A chain has $$P = \begin{pmatrix} 0.5 & 0.5 \\ 0 & 1 \end{pmatrix}$$ and "
    r"$$R = \begin{pmatrix} 1 \\ 4 \end{pmatrix}.$$ " + DISCOUNT
)
WIDE = markdown(
    ("Place", "Action", "A", "B", "Reward"),
    ("A", "stay", "1", "0", "1"),
    ("A", "go", "0.5", "0.5", "3.5"),
    ("B", "stay", "0", "1", "5"),
)
BY_ACTION = (
    r"$$P(u^1) = \begin{pmatrix} 1 & 0 \\ 0 & 1 \end{pmatrix}, \quad "
    r"P(u^2) = \begin{pmatrix} 0 & 1 \\ 0 & 1 \end{pmatrix}$$ "
    r"$$r(1,u^1) = 1, \quad r(1,u^2) = 0, \quad r(2,u^1) = 4, \quad r(2,u^2) = 0$$ " + DISCOUNT
)
ENDING = markdown(HEAD, ("A", "go", "A", "0.5", "-1"), ("A", "go", "end", "0.5", "-1"))


def last(words, formula, format="markdown"):
    shown = f"\n\n.. math:: {formula}\n" if format == "rst" else rf" \[{formula}\]"
    return audit_text(f"{words}\n\nThen{shown}", format=format)[-1]


# The text, a formula with ¦ for a number, the right number and a wrong one.
CAUGHT = {
    "an optimal value": (MDP, "V^*(A) = ¦", "8", "9"),
    "an optimal action value": (MDP, r"Q^*(A, \text{stay}) = ¦", "5", "6"),
    "headings in symbols": (SYMBOLIC, "V^*(B) = ¦", "10", "12"),
    "empty cells": (GROUPED + DISCOUNT, "V^*(A) = ¦", "8", "9"),
    "headings without dollars": (
        markdown(("s", "a", "s'", "T(s,a,s')", "R(s,a,s')"), *MOVES) + DISCOUNT, "V^*(B) = ¦", "10", "12"
    ),
    "a column for each next state": (WIDE + DISCOUNT, "V^*(A) = ¦", "8", "9"),
    "a discount in words": (markdown(HEAD, *MOVES) + "The discount factor is 0.5.", "V^*(A) = ¦", "8", "9"),
    "entries in sentences": (ENTRIES, "V^*(A) = ¦", "4", "2"),
    "a matrix": (CHAIN, r"V^\pi = \begin{pmatrix} ¦ \\ 8 \end{pmatrix}", "4", "5"),
}  # fmt: skip


@pytest.mark.parametrize("name", CAUGHT)
def test_a_wrong_value_gets_the_models_as_its_fix(name):
    words, formula, right, wrong = CAUGHT[name]
    assert last(words, formula.replace("¦", right)).verdict == "proved"
    found = last(words, formula.replace("¦", wrong))
    assert found.verdict == "refuted"
    assert found.fix.formula.replace(" ", "") == formula.replace("¦", right).replace(" ", "")


@pytest.mark.parametrize("table", [markdown, latex, rst])
def test_each_format_has_its_tables(table):
    discount = r"Take :math:`\gamma = 0.5`." if table is rst else DISCOUNT
    words = "The moves are these.\n" + table(HEAD, *MOVES) + discount
    verdicts = [last(words, f"V^*(A) = {n}", table.__name__).verdict for n in (8, 9)]
    assert verdicts == ["proved", "refuted"]


def test_a_wrong_bellman_equation_is_caught():
    assert last(MDP, "V^*(B) = 5 + 0.5 V^*(B)").verdict == "proved"
    assert last(MDP, "V^*(B) = 5 + 0.5 V^*(A)").verdict == "refuted"


def test_a_stated_policy_may_have_changed_since():
    words = MDP + POLICY
    assert last(words, r"V^\pi(B) = 4").verdict == "proved"
    assert last(words, r"V^\pi(B) = 5").verdict == "suspect"


# These may be estimates, or rest on something that was filled in.
SPARED = {
    "a value without a mark": (MDP, "V(A) = ¦", "8", "3"),
    "an iterate": (MDP, "V_2(A) = ¦", "5.625", "5.5"),
    "an iterate after stated ones": (
        MDP + markdown(("$k$", "$V_k(A)$", "$V_k(B)$"), ("1", "2", "6")), "V_2(A) = ¦", "5.5", "7"
    ),
    "a state with no moves": (ENDING + r"Take $\gamma = 1$.", "V^*(A) = ¦", "-2", "-3"),
    "a reward that is not given": (
        ENTRIES.replace(r"$R(A, \text{go}) = 0$, ", ""), "V^*(A) = ¦", "4", "5"
    ),
    "another section's model": (MDP + "\n\n# Another MDP\n", "V^*(A) = ¦", "8", "9"),
    "a matrix for each action": (BY_ACTION, "V^*(1) = ¦", "4", "2"),
    "a model that was solved before": (MDP + "$$V^*(B) = 10.$$ Now going pays less.", "V^*(A) = ¦", "8", "7"),
    "a start at zero": (MDP, "V^*(A) = ¦", "8", "0"),
}  # fmt: skip


@pytest.mark.parametrize("name", SPARED)
def test_a_model_in_doubt_can_only_pass_a_value(name):
    words, formula, right, other = SPARED[name]
    words = "# One MDP\n\n" + words
    assert last(words, formula.replace("¦", right)).verdict == "proved"
    assert last(words, formula.replace("¦", other)).verdict in ("unchecked", "definition")


def test_a_new_discount_ends_the_equations_of_the_old_one():
    solved = DISCOUNT + "$$V^*(A) = 1 + 0.5 V^*(A)$$ $$V^*(A) = 2$$ "
    found = last(solved + r"Now $\gamma = 0.9$.", "V^*(A) = 10")
    assert found.verdict in ("unchecked", "definition")


def test_a_rule_within_a_table_starts_no_other():
    assert len(list(tables(read_text("a|b\n-|-\n" * 20).items))) == 1


def test_chances_that_do_not_add_up_give_no_model():
    words = markdown(HEAD, *MOVES[:2], *MOVES[3:]) + DISCOUNT
    assert not any(last(words, f"V^*(A) = {n}").verdict.wrong for n in (8, 9))


def test_a_table_of_estimates_is_used_in_later_steps():
    words = markdown(("state", "A", "B"), ("$V(s)$", "2", "6.5")) + DISCOUNT
    assert last(words, r"1 + \gamma V(B) = 4.25").verdict == "proved"
    assert not last(words, r"1 + \gamma V(B) = 2.25").verdict.passed
