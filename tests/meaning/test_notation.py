"""Each notation, with a true formula that must pass and a slip that must be refuted."""

import pytest

from bellcheck.audit import check_latex

# The true formula, a part of it, and what that part becomes in the slip.
NOTATIONS = {
    "joint dynamics": (
        r"v_\pi(s) = \sum_a \pi(a|s) \sum_{s', r} p(s', r|s, a) [r + \gamma v_\pi(s')]",
        r"v_\pi(s')", r"v_\pi(s)",
    ),
    "capital variables": (
        r"q_*(s,a) = \mathbb{E}[R_{t+1} + \gamma \max_{a'} q_*(S_{t+1}, a') \mid S_t=s, A_t=a]",
        r"\max_{a'}", r"\min_{a'}",
    ),
    "scripted model": (
        r"q_\pi(s,a) = \mathcal{R}_s^a + \gamma \sum_{s' \in \mathcal{S}} \mathcal{P}_{ss'}^a v_\pi(s')",
        r"v_\pi", "v_*",
    ),
    "three-place model": (
        r"V^*(s) = \max_a \sum_{s'} T(s,a,s') [R(s,a,s') + \gamma V^*(s')]", r"\max_a", r"\sum_a",
    ),
    "matrix inverse": (r"V^\pi = (I - \gamma P^\pi)^{-1} r^\pi", "I -", "I +"),
    "operator and norm": (
        r"\|T^\pi u - T^\pi v\|_\infty \le \gamma \|u - v\|_\infty", r"\le \gamma", r"\le \gamma^2",
    ),
    "deterministic policy": (
        r"Q^\pi(s,a) = r(s,a) + \gamma E_{s' \sim P(\cdot|s,a)}[Q^\pi(s', \pi(s'))]",
        r"\pi(s')", r"\pi(s)",
    ),
    "finite horizon": (
        r"Q_h^\pi(s,a) = r_h(s,a) + \sum_{s'} P_h(s'|s,a) V_{h+1}^\pi(s')", "V_{h+1}", "V_{h+2}",
    ),
    "dots": (r"G_t = R_{t+1} + \gamma R_{t+2} + \gamma^2 R_{t+3} + \dots", "G_t", "G_{t+2}"),
    "dots with an end": (
        r"G_{t:t+n} = R_{t+1} + \gamma R_{t+2} + \dots + \gamma^{n-1} R_{t+n} + \gamma^n V(S_{t+n})",
        r"\gamma^n V", r"\gamma^{n+1} V",
    ),
    "dots within dots": (
        r"\delta_t (1 + \lambda + \lambda^2 + \dots) + \gamma \delta_{t+1} (\lambda + \lambda^2 + \dots)"
        r" + \dots = \frac{1}{1-\lambda} \sum_{l=0}^\infty (\gamma\lambda)^l \delta_{t+l}",
        r"+ \gamma \delta", r"+ \delta",
    ),
    "occupancy": (
        r"J(\pi) = \frac{1}{1-\gamma} \mathbb{E}_{s \sim d^\pi} \mathbb{E}_{a \sim \pi} [r(s,a)]",
        r"[r(s,a)]", r"[Q^\pi(s,a)]",
    ),
    "gradient": (
        r"\nabla_\theta J(\theta) \propto \sum_s d^\pi(s) \sum_a \nabla_\theta \pi_\theta(a|s) Q^\pi(s,a)",
        r"Q^\pi(s,a)", "r(s,a)",
    ),
    "whole trajectory": (
        r"\nabla_\theta \log p_\theta(\tau) = \sum_{t=1}^T \nabla_\theta \log \pi_\theta(a_t|s_t)",
        r"\sum_{t=1}^T", r"\sum_{t=2}^T",
    ),
    "integrals": (
        r"p(s_{t+1}) = \int\int p(s_{t+1}|s_t,a_t) p(s_t,a_t) \, ds_t \, da_t", "p(s_t,a_t)", "p(s_t)p(a_t)",
    ),
    "unicode": ("V^π(s) = ∑_a π(a|s) Q^π(s,a)", "Q^π", "A^π"),
    "reach of a maximum": (
        r"V^*(s) = \max_a r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^*(s')", r"\gamma", r"\gamma^2",
    ),
    "operator on any letter": (r"T^\pi W(s) = r^\pi(s) + \gamma \sum_{s'} P^\pi(s'|s) W(s')", r"W(s')", "W(s)"),
    "a policy called mu": (
        r"Q^\mu(s,a) = r(s,a) + \gamma \sum_{s'} P(s'|s,a) Q^\mu(s', \mu(s'))", r"\mu(s')", r"\mu(s)",
    ),
    "argmax": (r"\pi^*(s) \in \arg\max_a Q^*(s,a)", "Q^*", "r"),
    "implication": (
        r"Q^\pi(s,\pi'(s)) \ge V^\pi(s) \ \forall s \implies V^{\pi'}(s) \ge V^\pi(s)",
        r"V^{\pi'}(s) \ge", r"V^{\pi'}(s) \le",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", NOTATIONS)
def test_the_true_formula_passes(name):
    assert check_latex(NOTATIONS[name][0])[-1].verdict.passed


@pytest.mark.parametrize("name", NOTATIONS)
def test_its_slip_is_caught(name):
    formula, part, slip = NOTATIONS[name]
    assert part in formula
    assert check_latex(formula.replace(part, slip))[-1].verdict.wrong


def test_given_defines_and_assumes():
    claim = r"\sum_a \pi(a|s) B(s,a) = 0"
    assert check_latex(claim, [r"B(s,a) = Q^\pi(s,a) - V^\pi(s)"])[0].verdict == "proved"
    assert check_latex(claim)[0].verdict == "refuted"
    bound = r"V^\pi(s) \le \frac{1}{1-\gamma}"
    assert check_latex(bound, [r"r(s,a) \in [0, 1]"])[0].verdict.passed
    assert check_latex(bound, [r"r(s,a) \in [0, 2]"])[0].verdict == "refuted"


@pytest.mark.parametrize("text", ["x = y + 1", r"x = \frac{", r"\sum_a \pi(a|s)"])
def test_a_check_that_checks_nothing_is_unchecked(text):
    assert [f.verdict for f in check_latex(text)] == ["unchecked"]


def test_an_unknown_symbol_under_an_expectation_is_not_taken_for_a_constant():
    (found,) = check_latex(r"\mathbb{E}[X Y] = \mathbb{E}[X] \mathbb{E}[Y]")
    assert found.verdict == "refuted"


def test_a_listed_trajectory_is_tested_and_never_proved():
    (found,) = check_latex(r"\sum_\tau p_\theta(\tau) = 1")
    assert found.verdict == "tested"
    assert "horizons 2 and 3" in found.message
