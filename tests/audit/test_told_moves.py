"""A worked example is held to the moves that its sentences tell."""

import pytest

from bellcheck.audit import audit_text

from .twins import FALSE, TRUE, findings

CHAIN = (
    r"In state A the reward is 2, and the walk goes to B with probability 0.25 and otherwise "
    r"stays. From B it returns to A with reward $-1$. Let $\gamma = 0.5$. "
)
MDP = (
    r"In X, action wait stays in X with reward 1, and action jump moves to Y with reward 0. "
    r"In Y the only action pays 6 and ends the episode. The discount is 0.5. "
)
ESTIMATES = (
    r"The estimates are $Q(A, \text{up}) = 2$, $Q(B, \text{up}) = 8$ and $Q(B, \text{down}) = 4$, "
    r"with $\gamma = 0.5$ and a learning rate of 0.5. "
    r"The agent takes up in A, receives 3, lands in B and then takes down. "
)
UPDATE = r"$$Q(A, \text{up}) \leftarrow 2 + 0.5 (3 + 0.5 \cdot «%s¦%s» - 2)$$"

TOLD = {
    "a Bellman equation": CHAIN + r"$$V(A) = 2 + 0.5 («0.25 V(B) + 0.75¦0.75 V(B) + 0.25» V(A))$$",
    "a solved value": CHAIN + r"$$V(B) = \frac{«2¦4»}{3}$$",
    "stated next values": CHAIN + r"With $V(A) = 6$, $$V(B) = -1 + «0.5 \cdot¦» 6$$",
    "an optimal value": MDP + r"$$V^*(X) = «3¦2»$$",
    "an action's value": MDP + r"$$Q^*(X, \text{wait}) = 1 + 0.5 \cdot «3¦6»$$",
    "a policy": MDP
    + r"The policy takes wait with probability 0.5 and jump with probability 0.5. "
    + r"$$V^\pi(X) = 0.5 (1 + 0.5 V^\pi(X)) + 0.5 \cdot «3¦6»$$",
    "a sweep": MDP + r"$$V_1(X) = 1, \quad V_1(Y) = 6$$ $$V_2(X) = «3¦1.5»$$",
    "no sweep in place": CHAIN
    + r"$$V_1(A) = 2, \quad V_1(B) = -1$$ $$V_2(A) = 2.625, \quad V_2(B) = «0¦0.3125»$$",
    "a sweep in place": CHAIN + r"We sweep in place. $$V_1(A) = 2$$ $$V_1(B) = «0¦3»$$",
    "a list": "- $s_1$: cost 2, to $s_1$ or $s_2$ with equal probability\n"
    "- $s_2$: reward 4, to $s_1$ 30% of the time, else to $s_2$\n\n"
    r"Take $\gamma = 0.9$. $$v(s_1) = «-2¦2» + 0.45 v(s_1) + 0.45 v(s_2)$$ ",
    "a reward for each outcome": r"From P we reach Q with probability 0.5 (reward 4) and end the "
    r"episode with probability 0.5 (reward 2). Q pays 1 and terminates. There is no discount. "
    r"$$V(P) = 0.5 (4 + V(Q)) + 0.5 \cdot «2¦4»$$",
    "names with letters": r"A lamp is lit ($L$) or dark ($D$). When lit it earns 3 and becomes "
    r"dark. When dark it earns 0 and becomes lit. With $\gamma = 0.5$, $$V(L) = «4¦6»$$",
    "Chinese": r"在 $s_1$ 获得奖励 4，以 0.5 的概率留在 $s_1$，以 0.5 的概率转移到 $s_2$。"
    r"在 $s_2$ 获得奖励 0，回到 $s_1$。取 $\gamma = 0.8$。$$V(s_2) = 0.8 V(s_«1¦2»)$$",
    "Q-learning": ESTIMATES + "Q-learning gives " + UPDATE % (8, 4),
    "SARSA": ESTIMATES + "SARSA gives " + UPDATE % (4, 8),
    "a tuple": r"With $V(A) = 1$, $V(B) = 4$ and $\gamma = 0.5$, we see $(A, \text{go}, 2, B)$. "
    r"$$\delta = 2 + «0.5 \cdot¦» 4 - 1$$",
}


@pytest.mark.parametrize("name", TOLD)
def test_what_agrees_is_said_to_and_is_not_proved(name):
    found = findings(TOLD[name], TRUE)[-1]
    assert found.verdict == "definition"
    assert "the moves that the text tells" in found.message


@pytest.mark.parametrize("name", TOLD)
def test_what_disagrees_is_suspect(name):
    assert findings(TOLD[name], FALSE)[-1].verdict == "suspect"


@pytest.mark.parametrize(
    "words",
    [
        "Jumping is not allowed in X.",
        "Now suppose that waiting is twice as good.",
        "There is also a bonus for jumping.",
        "All rewards are clipped.",
        "The values are normalised.",
        "Each step also costs 1.",
        "In X a third action has a worth of 7.",
        "From Y the agent moves to X with probability 0.3.",
        "Our first estimate, from one sample, follows.",
    ],
)
def test_words_that_were_not_understood_raise_no_suspicion(words):
    told = MDP + r"$$Q(X, \text{wait}) = 2.5$$ " + words + " $$V(X) = 5$$"
    assert audit_text(told.replace(words, ""))[-1].verdict == "suspect"
    assert audit_text(told)[-1].verdict == "definition"


def test_a_heading_ends_the_example():
    assert audit_text(MDP + "\n\n# Another\n\n$$V^*(X) = 3$$")[-1].verdict == "unchecked"


def test_a_reward_on_arrival_is_neither_passed_nor_suspected():
    assert (
        audit_text(
            r"The rewards are $R(A) = 1$ and $R(B) = 4$. A goes to B. B goes to A. "
            r"With $\gamma = 0.5$, $$V(A) = 4 + 0.5 V(B)$$"
        )[-1].verdict
        == "definition"
    )


def test_the_finding_lists_what_was_read_and_gives_the_number():
    found = audit_text(MDP + "$$V^*(X) = 2$$")[-1]
    assert "X leads by jump to Y with probability 1, with reward 0" in found.reading
    assert found.fix.formula == "V^*(X) = 3"


@pytest.mark.parametrize(
    "formula",
    [
        r"$$Q(A, \text{up}) \leftarrow Q(A, \text{up}) + \alpha [r + \gamma \max_a Q(B, a) "
        r"- Q(A, \text{up})] = 2 + 0.5 (3 + «4¦8» - 2)$$",
        r"$$\delta = r + \gamma \max_a Q(B, a) - Q(A, \text{up}) = 3 + «4¦8» - 2$$",
    ],
)
def test_numbers_that_follow_the_rule_in_symbols(formula):
    text = ESTIMATES + "Q-learning gives " + formula
    assert findings(text, TRUE)[-1].verdict == "definition"
    assert findings(text, FALSE)[-1].verdict == "suspect"


@pytest.mark.parametrize("sign", ["=", r"\leftarrow"])
def test_numbers_with_no_moves_are_said_to_be_unchecked(sign):
    found = audit_text(rf"$$V(A) {sign} 4 + 0.5 (1 + 5 - 4) = 5$$")[0]
    assert "taken as given" in found.message


def test_moves_from_a_terminal_state_raise_no_suspicion():
    verdicts = [audit_text(CHAIN + w + " $$V(A) = 9$$")[-1].verdict for w in ("", "B is terminal.")]
    assert verdicts == ["suspect", "definition"]
