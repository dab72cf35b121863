"""Each other spelling of a thing is parsed as the usual one."""

import pytest

from bellcheck.latex.trees import walk
from bellcheck.notation.parsing import parse_formula

SAME = {
    r"\pi(a|s)": [r"\pi(a/s)", r"\pi(a \| s)", r"\pi(s)(a)", r"\Pr(\pi(s)=a)", r"\pi_{a|s}", r"\pi_{s,a}", r"\pi_s(a)"],
    "P(s'|s,a)": ["P(s'/s,a)", "P(s'|(s,a))", r"P(s \to s'|a)", "P(s,a)(s')", "P_{s'|s,a}", r"P_{\text{trans}}(s'|s,a)"],
    "P(s,a,s')": ["P(s,s',a)", "P(s',s,a)", r"P(s \xrightarrow{a} s')"],
    "R(s,a,s')": ["R(s,s'|a)"],
    "P_{ss'}^a": ["T_{ss'}^a"],
    r"V^\pi(s)": [r"V(s)^\pi"],
    r"Q(s,a;\pi)": [r"Q(s,a|\pi)"],
    r"Q^\pi(s,a)": [r"Q^\pi(a|s)"],
    "Q[s,a]": ["Q[s][a]"],
    r"\gamma r_{t+1}": [r"\gamma r^{t+1}", r"\gamma r^{(t+1)}", r"\gamma r(t+1)"],
    "V(s')": ["V(s^+)"],
    "G_t": [r"G_{t:\infty}"],
    r"P(\tau;\theta)": [r"P(\tau,\theta)"],
    r"\sum_\tau R(\tau)": [r"\sum_\tau R_\tau"],
    r"\sum_{s' \in S} V(s')": [r"\sum_{s' \epsilon S} V(s')", r"\sum_{s' \subset S} V(s')"],
    r"\sum_a \pi(a|s)": [r"\sum_{\mathcal A} \pi(a|s)", r"\sum_{a \sim \pi} \pi(a|s)", r"\sum_{\text{all } a} \pi(a|s)"],
    r"\sum_{s_j} P(s_j|s,a)": [r"\sum_{j=1}^n P(s_j|s,a)"],
    r"\nabla_\theta \log \pi_\theta(a|s)": [r"\nabla\theta \log \pi\theta(a|s)", r"\nabla_\theta \log_e \pi_\theta(a|s)"],
    "E[G_t|S_t=s]": ["E[G_t]_{S_t=s}", "E[G_t]|_{S_t=s}", "E[G_t|(S_t=s)]"],
    r"\mathbb{E}(G_t|S_t=s)": [r"\mathbb{E}{G_t|S_t=s}"],
    r"\sum_{i=1}^n c_i": [r"\sum_{i=1}^{i=n} c_i", r"\sum_{1 \le i \le n} c_i", r"\sum_{i=1,\dots,n} c_i", r"\sum_{i=1:n} c_i", r"\sum_{i \in [n]} c_i", r"\sum_1^n c_i"],
    r"\sum_{t=0}^\infty r_t": [r"\sum_{t=0}^\inf r_t"],
    "P(s'|s)": [r"P(s \to s')"],
    "R(s,s')": [r"R(s \to s')"],
    "p(s',r|s,a)": ["p(s',r/s,a)"],
    r"P(s'|s,\pi(s))": [r"P_{s\pi(s)}(s')"],
    "Q(s',a')": [r"Q(s_{next},a_{\text{next}})"],
    r"\mathbb{E}_{a \sim \pi}[f(a)]": [r"\mathbb{E}_{a~\pi}[f(a)]"],
    r"x^\top Q x": ["x' Q x"],
    "T V": [r"T \circ V"],
    r"V_{\text{opt}}(s)": ["V_{opt}(s)"],
}  # fmt: skip

# These look like the above, and are something else.
OTHER = [
    (r"\sum_{t=0}^\infty r^t", r"\sum_{t=0}^\infty r_t"),
    (r"\sum_{i=1}^n \log p(x_i)", r"\sum_{x_i} \log p(x_i)"),
    (r"\sum_{i=1}^n \log \pi(a_i|s)", r"\sum_{a_i} \log \pi(a_i|s)"),
    ("P(s'|s) V(s')", r"P(s^\top|s) V(s^\top)"),
    (r"\Delta\theta", r"\theta"),
    (r"\gamma^{-T}", r"(\gamma^{-1})^T"),
    (r"f(\vartheta) - f(\theta)", r"f(\theta) - f(\theta)"),
    (r"\underline{V}(s) - V(s)", r"V(s) - V(s)"),
]


def tree(latex):
    ((member,),) = (chain.members for chain in parse_formula(latex).chains)
    return member


@pytest.mark.parametrize(("usual", "other"), [(u, each) for u in SAME for each in SAME[u]])
def test_a_spelling_is_read_as_the_usual_one(usual, other):
    assert tree(other) == tree(usual)
    assert all(node.span[1] <= len(other) for node in walk(tree(other)))


@pytest.mark.parametrize(("written", "lookalike"), OTHER)
def test_what_only_looks_like_one_is_kept(written, lookalike):
    assert tree(written) != tree(lookalike)


def test_a_variant_letter_alone_is_the_letter():
    assert tree(r"\pi_\vartheta(a|s)") == tree(r"\pi_\theta(a|s)")
