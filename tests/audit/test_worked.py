"""Worked examples: each text is right, and is caught when its marked part is replaced."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bellcheck.audit import audit_text

SYSTEM = r"""The two levels of the tank satisfy
$$V^\pi(\text{full}) = 2 + 0.5 V^\pi(\text{dry}), \qquad V^\pi(\text{dry}) = 0.5 V^\pi(\text{full})$$
"""
CHAIN = r"""Take $\gamma = 0.5$ and
$$P = \begin{pmatrix} .25 & .75 \\ 1 & 0 \end{pmatrix}, \qquad r = \begin{pmatrix} 3 \\ 0 \end{pmatrix}.$$
"""

# «right¦wrong», and the verdict on the wrong one.
CASES = {
    "a sum of products": (r"$$G_0 = 3 + 0.5 \times 4 + 0.25 \times 8 = «7¦6»$$", "refuted"),
    "a negative factor": (r"$$x = 0.5 * -4 + 1 = «-1¦3»$$", "refuted"),
    "a rounded result on the left": (r"$$«2.3¦2.6» = 1 + 0.9 \cdot 1.48$$", "refuted"),
    "a root": (r"$$0.4 + \sqrt{2 \ln 10 / 5} \approx «1.36¦1.46»$$", "refuted"),
    "a logarithm to base 2": (r"$$-0.5 \log 0.25 = «1¦3»$$", "refuted"),
    "a softmax": (r"$$\frac{e^2}{e^2 + e^{0.5}} \approx «0.818¦0.881»$$", "refuted"),
    "a geometric series": (r"$$3 + 1.5 + 0.75 + \dots = «6¦5.5»$$", "refuted"),
    "a sum with limits": (r"$$\sum_{k=1}^{4} k \cdot \frac14 = «2.5¦3.5»$$", "refuted"),
    "a mixed number": (r"$$\frac{17}{5} = 3\frac{«2¦1»}{5}$$", "refuted"),
    "thousands": (r"$$\frac{12{,}000}{8} = «1500¦1600»$$", "refuted"),
    "a clipped ratio": (r"$$\text{clip}(1.5, 0.8, 1.2) \times 3 = «3.6¦4.5»$$", "refuted"),
    "an order": (r"$$0.9 \cdot 3 «<¦>» 1 + 2$$", "refuted"),
    "an entry that is not chosen": (
        r"$$\max\{1 + 0.5 \cdot 4, 7\} = \max\{«3¦5», 7\}$$",
        "suspect",
    ),
    "an inverse": (
        r"$$\begin{bmatrix} 1 & -0.5 \\ 0 & 0.5 \end{bmatrix}^{-1} \begin{bmatrix} 1 \\ 2 \end{bmatrix} = \begin{bmatrix} «3¦2» \\ 4 \end{bmatrix}$$",
        "refuted",
    ),
    "a constant from the prose": (
        r"Let $\gamma = 0.8$. Then $$x = \frac{2}{1 - \gamma} = «10¦20»$$",
        "refuted",
    ),
    "a system and its solution": (
        SYSTEM + r"Hence $$V^\pi(\text{full}) \approx «2.67¦2.76»$$",
        "refuted",
    ),
    "a system in γ": (
        r"$$v(A) = 1 + \gamma v(B), \quad v(B) = \gamma v(A)$$ Hence $$v(B) = \frac{«\gamma¦1»}{1 - \gamma^2}$$",
        "suspect",
    ),
    "matrices by name": (
        CHAIN + r"Then $$V = (I - \gamma P)^{-1} r \approx («4.364¦4.634», 2.182)$$",
        "refuted",
    ),
    "a stationary law": (
        CHAIN
        + r"It solves $$\pi = \pi P, \qquad \pi_1 + \pi_2 = 1.$$ Also $$P^2 = \begin{pmatrix} «.8125¦.8215» & .1875 \\ .25 & .75 \end{pmatrix}$$",
        None,
    ),
    "an iterate": (
        r"With $\gamma = 0.5$, $$V_1(B) = 4.$$ Then $$V_2(A) = 1 + \gamma V_1(B) = 1 + 0.5 \cdot «4 = 3¦6 = 4»$$",
        "refuted",
    ),
    "unknowns that cancel": (
        r"$$y = \frac{f(A) \cdot 0.8}{f(A) \cdot 0.4} = \frac{«0.8¦0.9»}{0.4}$$",
        "refuted",
    ),
}


def verdicts(text, which):
    return {str(f.verdict) for f in audit_text(re.sub("«(.*?)¦(.*?)»", rf"\{which}", text))}


@pytest.mark.parametrize("name", CASES)
def test_a_right_example_passes(name):
    found = verdicts(CASES[name][0], 1)
    assert found & {"proved", "tested"} and not found & {"refuted", "malformed", "suspect"}


@pytest.mark.parametrize("name", [name for name, (_, verdict) in CASES.items() if verdict])
def test_a_wrong_example_is_caught(name):
    text, verdict = CASES[name]
    assert verdict in verdicts(text, 2)


def test_a_wrong_number_gets_the_right_one_as_its_fix():
    text = CHAIN + r"Then $$V = (I - \gamma P)^{-1} r \approx (4.634, 2.182)$$"
    (edit,) = audit_text(text)[-1].fix.edits
    assert (edit.old, edit.new) == ("4.634", "4.364")


def test_a_finding_names_the_lines_that_it_rests_on():
    found = audit_text(SYSTEM + r"Hence $$V^\pi(\text{dry}) = \frac43$$")[-1]
    assert found.verdict.passed and found.message.endswith("given what is stated at line 2")


@pytest.mark.parametrize("formula", [r"6 + 0.5 \cdot 3 = 8", r"0.25 + 0.75 / 4 = 0.4"])
def test_a_coarse_result_does_not_pass_as_rounding(formula):
    assert [f.verdict for f in audit_text(f"$${formula}$$")] == ["unchecked"]


def test_the_step_that_brings_the_numbers_in_is_not_called_checked():
    first, second = audit_text(r"$$V^\pi(s_2) = 1 + 0.9 \cdot 5 = 5.5$$")
    assert first.verdict == "definition" and "taken as given" in first.message
    assert second.verdict == "proved"


def test_a_bare_value_stays_unchecked():
    assert [f.verdict for f in audit_text(r"$$V^*(s_2) = 4.5$$")] == ["unchecked"]


def test_an_equation_for_one_state_says_nothing_of_another():
    found = audit_text(r"$$v(s_4) = 1 + \gamma v(s_4)$$ Hence $$v(s_1) = \frac{1}{1-\gamma}$$")
    assert not any(f.verdict.passed for f in found)


SPARED = {
    "a second policy's system": SYSTEM
    + r"""So $$V^\pi(\text{full}) = \frac83.$$ If it is refilled instead,
$$V^\pi(\text{dry}) = -1 + 0.5 V^\pi(\text{full}), \quad V^\pi(\text{full}) = 2 + 0.5 V^\pi(\text{dry})$$
and $$V^\pi(\text{full}) = 2, \quad V^\pi(\text{dry}) = 0.$$""",
    "a sweep that uses the values before it": r"""Let $\gamma = 0.5$.
$$V(A) = 2 + \gamma V(B) = 2 + 0.5 \cdot 0 = 2, \qquad V(B) = \gamma V(A) + 1 = 0.5 \cdot 0 + 1 = 1$$""",
    "a new discount": r"With $\gamma = 0.5$, $$\frac{1}{1-\gamma} = 2.$$ With $\gamma = 0.9$, $$\frac{1}{1-\gamma} = 10.$$",
    "a value in γ alone": r"$$Q^*(s_0, a_1) = 0 + \gamma + \gamma^2 + \dots = \frac{\gamma}{1-\gamma}$$",
    "a function with a word for its name": r"$$Q_\pi(s,a) = \sum_{s'} T(s,a,s')\,[\text{Pay}(s,a,s') + \gamma V_\pi(s')]$$",
}


@pytest.mark.parametrize("name", SPARED)
def test_what_has_changed_is_no_alarm(name):
    assert not verdicts(SPARED[name], 1) & {"refuted", "malformed", "suspect"}


def test_a_rule_for_named_states_is_checked_as_one_for_any():
    rule = r"$$Q(C, \text{up}) \leftarrow Q(C, \text{up}) + \alpha [r + \gamma \max_{a'} Q(D, a') - Q(C, \text{up})]$$"
    (found,) = audit_text(rule)
    assert found.verdict.passed and "Q*" in found.message


@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.integers(1, 9), st.integers(-9, 9), st.integers(-9, 9), st.integers(1, 3))
def test_only_the_solution_of_a_system_passes(tenths, first, second, error):
    rate = tenths / 10
    value = (first + rate * second) / (1 - rate**2)
    system = rf"$$v(A) = {first} + {rate} v(B), \quad v(B) = {second} + {rate} v(A)$$ Hence "
    assert audit_text(rf"{system}$$v(A) \approx {value:.3f}$$")[-1].verdict.passed
    assert not audit_text(rf"{system}$$v(A) \approx {value + error / 100:.3f}$$")[-1].verdict.passed


@pytest.mark.parametrize(
    "formula", [r"\max\{\} = 0", r"x = \min\{\} = 1", r"\sum_{k=3}^{1} k = 0.5"]
)
def test_an_empty_list_is_no_failure_of_ours(formula):
    found = audit_text(f"$${formula}$$")
    assert "BC502" not in {f.code for f in found} and not any(f.verdict.passed for f in found)


def test_an_estimate_and_its_exact_value_are_two_things():
    found = audit_text(r"$$V(A) = 3.5, \quad V^\pi(A) = 5.5$$ So $$V^\pi(A) - V(A) = 2.0$$")
    assert found[-1].verdict.passed
