"""Steps that hold whatever their symbols mean, and near misses that must not pass so."""

import pytest

from bellcheck.audit import audit_text

TRUE = [
    r"\sum_x \mathcal{F}(x) (\Xi(x) + \Omega(x)) = \sum_x \mathcal{F}(x) \Xi(x) + \sum_x \mathcal{F}(x) \Omega(x)",
    r"\mathbb{E}[\mathrm{cost} + \mathrm{gain}] = \mathbb{E}[\mathrm{cost}] + \mathbb{E}[\mathrm{gain}]",
    r"\mathrm{Var}[X] = \mathbb{E}[X^2] - \mathbb{E}[X]^2",
    r"P(y|z) = \frac{P(z|y) P(y)}{P(z)}",
    r"\nabla_\theta \log \mathcal{Z}_\theta = \frac{\nabla_\theta \mathcal{Z}_\theta}{\mathcal{Z}_\theta}",
    r"\log \frac{\mathrm{new}}{\mathrm{old}} = \log \mathrm{new} - \log \mathrm{old}",
    r"D_{KL}(p \| q) = H(p, q) - H(p)",
    r"\log p(y) = \mathbb{E}_{q(z)}[\log p(y, z) - \log q(z)] + D_{KL}(q(z) \| p(z|y))",
    r"\mathrm{Var}[X + Y] = \mathrm{Var}[X] + \mathrm{Var}[Y] + 2 \mathrm{Cov}(X, Y)",
]  # fmt: skip
FALSE = [
    r"D_{KL}(p \| q) - D_{KL}(q \| p) = 0",
    r"D_{KL}(p \| q) = H(p, q) + H(p)",
    r"\mathrm{Var}[X + Y] = \mathrm{Var}[X] + \mathrm{Var}[Y] + \mathrm{Cov}(X, Y)",
    r"\mathbb{E}[X Y] = \mathbb{E}[X] \mathbb{E}[Y]",
    r"\mathbb{E}_p[\mathcal{F}] - \mathbb{E}_q[\mathcal{F}] = 0",
    r"P(y, z) = P(y) P(z)",
    r"\mathbf{K} \mathbf{C} = \mathbf{C} \mathbf{K}",
    r"\mathcal{F}(y + z) = \mathcal{F}(y) + \mathcal{F}(z)",
    r"\nabla_\theta (\theta^\top \mathcal{F}(y)) = \nabla_\theta (2 \theta^\top \mathcal{F}(y))",
    r"\nabla_\theta \exp(\theta_y) = \nabla_\theta \theta_y",
    r"\nabla_\theta \mathbb{E}_{\pi_\theta}[\mathcal{F}] = \mathbb{E}_{\pi_\theta}[\nabla_\theta \mathcal{F}]",
    r"\sum_{y \in Y} \mathcal{F}(y) = \sum_{y \in Z} \mathcal{F}(y)",
    r"\max_y (\mathcal{F}(y) + \Xi(y)) = \max_y \mathcal{F}(y) + \max_y \Xi(y)",
]  # fmt: skip
# A text, its last step's true form, and a near miss of that.
PAIRS = [
    ("", r"\sum_{k=0}^\infty c y^k = \frac{c}{1-y}", ("{1-y}", "{1+y}")),
    ("", r"1 + y + y^2 + \dots + y^n = \frac{1-y^{n+1}}{1-y}", ("{n+1}", "n")),
    ("", r"\sum_{k=x}^{n-1} (1-\gamma) \gamma^k + \gamma^n = \gamma^x", ("{n-1}", "n")),
    ("", r"\sum_{k=0}^{J-1} (a_{k+1} - a_k) = a_J - a_0", ("a_0", "a_1")),
    ("", r"\sum_{j=1, j \neq i}^G y_j = \sum_{j=1}^G y_j - y_i", ("- y_i", "+ y_i")),
    ("", r"P(A \cup B) = P(A) + P(B) - P(A \cap B)", (r"- P(A \cap B)", "")),
    ("", r"P(B) = P(B|A) P(A) + P(B|A^c) P(A^c)", ("P(B|A^c)", "P(B|A)")),
    ("", r"P(B) = \sum_i P(B|A_i) P(A_i)", ("B|A_i", "A_i|B")),
    ("", r"H(X, Y) = H(X) + H(Y|X)", ("Y|X", "X|Y")),
    ("", r"D_{TV}(p \| q)^2 \le \frac12 D_{KL}(p \| q)", (r"\frac12", r"\frac18")),
    ("", r"\frac{\partial}{\partial w} (y - w z - b)^2 = -2 z (y - w z - b)", ("-2", "2")),
    ("", r"\frac{d}{dy} \log f(y) = \frac{f'(y)}{f(y)}", ("{f(y)}", "{f(y)^2}")),
    ("", r"(X w - y)^\top (X w - y) = w^\top X^\top X w - 2 y^\top X w + y^\top y", ("X^\\top X", "X X^\\top")),
    ("", r"\nabla_w (w^\top A w) = A w + A^\top w", (r"A^\top w", "A w")),
    ("", r"\|\Xi - \Omega\| \le \|\Xi - \Psi\| + \|\Psi - \Omega\|", (r"\le", "=")),
    ("", r"\arg\max_\nu \mathcal{F}[\log (y z)] = \arg\max_\nu \mathcal{F}[\log y + \log z]", ("y + ", "y - ")),
    (r"$$\hat v(s, w) := w^\top x(s)$$", r"\nabla_w \hat v(s, w) = x(s)", ("= x(s)", "= w")),
    (r"$$\pi_i := \frac{e^{u_i}}{\sum_{k=1}^K e^{u_k}}$$", r"\frac{\partial \pi_i}{\partial u_j} = \pi_i (\delta_{ij} - \pi_j)", (r"- \pi_j", r"- \pi_i")),
    (r"$$\pi_\theta(s,a) \propto e^{\phi(s,a)^\top \theta}$$", r"\nabla_\theta \log \pi_\theta(s,a) = \phi(s,a) - \mathbb{E}_{\pi_\theta}[\phi(s,\cdot)]", (r"- \mathbb", r"+ \mathbb")),
    (r"$$\mu_k = \frac1k \sum_{j=1}^k y_j$$", r"\mu_k = \mu_{k-1} + \frac1k (y_k - \mu_{k-1})", (r"\frac1k", r"\frac1{k+1}")),
    (r"$$Q_{n+1} = Q_n + \alpha (R_n - Q_n)$$", r"Q_{n+1} = (1-\alpha)^n Q_1 + \sum_{i=1}^n \alpha (1-\alpha)^{n-i} R_i", ("{n-i}", "{n-i+1}")),
    (r"$$\xi + \chi = \iota \chi^2$$", r"\frac{\xi}{\chi} + 1 = \chi \iota", ("+ 1", "- 1")),
    (r"$$\|\Xi\| \le \|\Omega\| + \gamma \|\Xi\|$$", r"\|\Xi\| \le \frac{\|\Omega\|}{1-\gamma}", ("1-", "1+")),
]  # fmt: skip


@pytest.mark.parametrize(("before", "formula", "slip"), PAIRS)
def test_general_mathematics_passes_and_its_near_miss_does_not(before, formula, slip):
    assert audit_text(f"{before} So $${formula}$$")[-1].verdict.passed
    assert not audit_text(f"{before} So $${formula.replace(*slip)}$$")[-1].verdict.passed


def test_a_step_says_which_earlier_result_it_rests_on():
    text = "$$\\xi + \\chi = \\iota \\chi^2$$\n\nSo $$\\xi - \\chi^2 \\iota = -\\chi$$"
    assert audit_text(text)[-1].message.endswith("at line 1, which was not itself checked")


def test_to_repeat_an_unchecked_formula_does_not_pass_it():
    formula = r"$$\xi + \chi = \iota \chi^2$$"
    assert not audit_text(f"{formula} So again {formula}")[-1].verdict.passed


def test_an_earlier_equation_that_leaves_only_a_degenerate_case_passes_nothing():
    text = r"$$\xi + \gamma \xi = \xi$$ So $$\chi + \gamma \xi \chi = \chi$$"
    assert not audit_text(text)[-1].verdict.passed


@pytest.mark.parametrize("formula", TRUE)
def test_a_step_holds_whatever_it_means(formula):
    assert audit_text(f"So $${formula}$$")[-1].verdict.passed


@pytest.mark.parametrize("formula", FALSE)
def test_a_step_that_needs_a_meaning_does_not(formula):
    assert not audit_text(f"So $${formula}$$")[-1].verdict.passed


def test_a_definition_that_cannot_be_read_is_written_out():
    text = r"Let $$\Xi(y) := \mathcal{F}(y) + \mathcal{K}(y).$$ So $$\Xi(y) - \mathcal{K}(y) = \mathcal{F}(y)$$"
    found = audit_text(text)[-1]
    assert found.verdict == "proved"
    assert "given the definition at line 1" in found.reading
