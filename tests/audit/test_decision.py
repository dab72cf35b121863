"""Each row of the decision table decides some document."""

import pytest

from bellcheck.audit import audit_text, decision, failures

SLIPPED = r"$$Q^\pi(s,a) = r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^\pi(s)$$"
ODD = r"V^*(s)^2 + \max_a r(s,a)"
FALSE = rf"$$\sum_a \pi(a|s) Q^\pi(s,a) = {ODD}$$"
CASES = {
    "claimed": "<!-- bellcheck: claim -->\nSuppose " + SLIPPED,
    "slip in a premise": r"Suppose $$Q^\pi(s,a) - r(s,a) = \gamma \sum_{s'} P(s'|s,a) \sum_b \pi(b|s') Q^\pi(s,b)$$",
    "not asserted": "It is tempting to write " + SLIPPED,
    "misread": r"So $$\|V^* - V^\pi\|_\infty \le \epsilon$$",
    "slip or hypothesis": "Later we look at greedy policies.\n\n"
    r"So $$\sum_a \pi(a|s) Q^*(s,a) = V^\pi(s)$$",
    "open hypothesis": r"Some policies are optimal. So $$V^\pi(s) = \max_a Q^\pi(s,a)$$",
    "other convention": r"So $$G_t = R_{t+1} + \gamma G_{t+1}$$" + "\n\nWe go on.\n\n"
    r"So $$G_t = R_t + \gamma R_{t+1} + \gamma^2 G_{t+2}$$",
    "doubtful slip": "In a zero-sum game, " + SLIPPED,
    "doubtful shape": r"Here $Q^\pi$ is the shortfall, so " + FALSE,
    "slip": "We have " + SLIPPED,
    "odd one out": rf"So $$V^\pi(s) = {ODD} = \sum_a \pi(a|s) Q^\pi(s,a)$$",
    "unsaid hypothesis": r"So $$\max_a Q^\pi(s,a) = \max_a Q^*(s,a) + V^\pi(s) - V^*(s)$$",
    "partly read": r"Let $\pi$ be a lazy policy. Then " + FALSE,
    "accounted for": "We have " + FALSE,
    "unfamiliar": r"Let $$B_t = R_{t+1} + \gamma G_{t+1}.$$ It is new. It is random. It is short. "
    r"It is real. Hence $$B_t = G_t^2 + \gamma.$$",
}


@pytest.mark.parametrize("row", decision.TABLE, ids=lambda row: row.name)
def test_a_row_decides_its_case(row, monkeypatch):
    taken = []

    def watching(failure):
        taken.append(decision.decide(failure))
        return taken[-1]

    monkeypatch.setattr(failures, "decide", watching)
    found = next(f for f in audit_text(CASES[row.name]) if f.counterexample is not None)
    assert (taken[0][0].name, found.verdict) == (row.name, row.verdict)


def test_a_slip_with_a_doubted_definition_and_without_it_is_refuted():
    doubted = r"Let $$\delta_t := R_{t+1} + \gamma V(S_{t+1}) - V(S_t) + c = \xi_t$$ Then "
    slip = r"$$G_t + \delta_t = R_{t+1} + \gamma^2 G_{t+1} + \delta_t$$"
    assert audit_text(doubted + slip)[-1].verdict == "refuted"
