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
