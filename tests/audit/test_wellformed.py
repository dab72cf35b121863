"""Flaws that show in a formula's form, on any topic, in definitions and updates too."""

import pytest

from bellcheck.audit import audit_text

# A flawed formula, the part at fault, what mends it, and words of the message.
MALFORMED = [
    (r"W(s) = \sum_b f(s,a) g(a)", r"\sum_b", r"\sum_a", "bound and never used"),
    (r"W(\tau) = \sum_{t=0}^T \gamma^{t'} r(s_t, a_t)", "{t'}", "t", "$t'$ is free"),
    (r"V_{k+1}(s) \leftarrow \max_a \sum_s P(s'|s,a) [r(s,a) + \gamma V_k(s')]", r"\sum_s", r"\sum_{s'}", "$s'$ is free"),
    (r"V^\pi(s) = r(s,a) + \gamma E_{a \sim \pi}[\sum_{s'} P(s'|s,a) V^\pi(s')]", r"r(s,a) + \gamma E_{a \sim \pi}[", r"E_{a \sim \pi}[r(s,a) + \gamma", "outside the operator"),
    (r"W(s) = \sum_a P(s'|s,a) f(s',a)", r"\sum_a", r"\sum_{a,s'}", "no sum runs over it"),
    (r"y = r + \gamma V(s' - V(s))", "V(s' - V(s))", "V(s') - V(s)", "swallows"),
    (r"\pi(s) = \max_a Q(s,a)", r"\max", r"\arg\max", "argmax is meant"),
    (r"W = \sum{t=0}^T x_t", r"\sum{", r"\sum_{", "lost the _"),
    (r"W = \sum_{t=0}{T} x_t", "}{T}", "}^{T}", "lost the ^"),
]  # fmt: skip
SUSPECT = [
    (r"W(s,a) = \max_{a'} V(s,a')", "V(", "Q(", "is given an action"),
    (r"W(s,a) = Q(s) - V(s)", "Q(s)", "Q(s,a)", "lost its action"),
    (r"W(s) = \sum_a \pi(s|a) f(a)", "(s|a)", "(a|s)", "swapped"),
    (r"W(s) = \max_{a \in \mathcal{S}} f(s,a)", "{S}", "{A}", "no member"),
    (r"y = R_{t+1} + \gamma \hat v(S_t, w) - \hat v(S_t, w)", r"\gamma \hat v(S_t", r"\gamma \hat v(S_{t+1}", "same state"),
    (r"y = R_{t+1} + \gamma \hat v(S_{t+1}, w) + \hat v(S_t, w)", r"+ \hat v(S_t", r"- \hat v(S_t", "same sign"),
    (r"\theta \leftarrow \theta - \alpha G_t \nabla \log \pi(A_t|S_t,\theta)", "-", "+", "against the gradient"),
    (r"\theta \leftarrow \theta + \alpha G_t \nabla \pi(A_t|S_t,\theta)", r"\nabla", r"\nabla \log", "gradient of log"),
    (r"\Delta\theta = \alpha (G_t - b(S_t)) \nabla \pi(A_t|S_t,\theta)", r"\nabla", r"\nabla \log", "gradient of log"),
    (r"\theta \leftarrow \theta - \alpha G_t \frac{\nabla \pi(A_t|S_t)}{\pi(A_t|S_t)}", "-", "+", "against the gradient"),
    (r"w \leftarrow w + \alpha (G_t - \hat v(S_t,w)) \nabla_\theta \hat v(S_t,w)", r"_\theta", "_w", "a gradient in"),
    (r"w \leftarrow w + \alpha (G_t - \hat v(S_t,w^-)) \nabla \hat v(S_t,w)", "w^-", "w", "a gradient in"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("verdict", "formula", "part", "mended", "words"),
    [("malformed", *each) for each in MALFORMED] + [("suspect", *each) for each in SUSPECT],
)
def test_a_flaw_is_told_and_its_mended_form_is_not(verdict, formula, part, mended, words):
    (found,) = audit_text(f"$${formula}$$")
    assert (found.verdict, words in found.message) == (verdict, True)
    (found,) = audit_text(f"$${formula.replace(part, mended)}$$")
    assert not found.verdict.wrong
    assert found.verdict != "suspect"


@pytest.mark.parametrize(
    "formula",
    [
        r"L = \mathbb{E}_{s_t \sim d}[f(x) - g(x)]",
        r"L = \mathbb{E}_{q}[\log \pi(a|s) - \max_b f(s,b)]",
        r"W(s) = \mathbb{E}_s[\sum_t \gamma^t f(X_t)]",
        r"W(s) = \underbrace{\sum_a \pi(a|s)}_{\text{agent}} f(s,a)",
        r"W(s,a) = \mathcal{T} v(s,a)",
        r"W = \sum_{a_0} \sum_{a_1} \cdots f(a_n)",
    ],
)
def test_shorthand_is_no_flaw(formula):
    (found,) = audit_text(f"$${formula}$$")
    assert found.verdict not in ("malformed", "suspect")


def test_a_draw_that_is_renamed_without_its_uses_is_malformed():
    text = r"$$\mathbb{E}_{s \sim d}[f(s)] + c = c + \mathbb{E}_{s_t \sim d}[f(s%s)]$$"
    assert [audit_text(text % time)[-1].verdict.wrong for time in ("", "_t")] == [True, False]


@pytest.mark.parametrize(("paid", "verdict"), [("rewards", "suspect"), ("costs", "definition")])
def test_a_policy_takes_the_least_value_only_of_costs(paid, verdict):
    (found,) = audit_text(rf"Each step has its {paid}. We set $$\pi(s) = \arg\min_a Q(s,a)$$")
    assert found.verdict == verdict


@pytest.mark.parametrize(("other", "verdict"), [("b", "definition"), ("s", "suspect")])
def test_states_may_be_lettered_from_a(other, verdict):
    assert audit_text(rf"An MDP has $$V(a) = 1 + 0.5 V({other})$$")[-1].verdict == verdict
