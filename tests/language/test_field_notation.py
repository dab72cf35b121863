import pytest

from bellcheck.language import (
    ACTION,
    Claim,
    delta,
    gradient,
    inverse,
    kl,
    l1_norm,
    log,
    min_over,
    size,
    span,
    sum_over,
    sup_norm,
)
from bellcheck.language.field_notation import to_notation
from bellcheck.library.premises import definition_of
from bellcheck.prover import prove
from bellcheck.theorems.notation import K, M, P, S, V, a, d, gamma, mean, other, pi, q, s, u, v, x


@pytest.mark.parametrize(
    ("term", "latex"),
    [
        (M.objective(pi) - M.objective(other), r"J(\pi) - J(\pi')"),
        (mean(pi, q(s, a)), r"\mathbb{E}_{a \sim \pi(\cdot \mid s)}[q(s, a)]"),
        (
            sum_over((s, a), d(s) * pi(s, a) * q(s, a)) / (1 - gamma),
            r"\frac{1}{1 - \gamma} \, "
            r"\mathbb{E}_{s \sim d^{\pi},\, a \sim \pi(\cdot \mid s)}[q(s, a)]",
        ),
        (sum_over(x, K(s, x) * V(x)), r"(P^{\pi} V^{\pi})(s)"),
        (sup_norm(s, M.backup(v)(s) - v(s)), r"\lVert T^{*} v - v \rVert_{\infty}"),
        (l1_norm(a, pi(s, a) - q(s, a)), r"\lVert \pi(\cdot \mid s) - q(s, \cdot) \rVert_{1}"),
        (span(s, v(s) - u(s)), r"\operatorname{sp}(v - u)"),
        (
            kl(a, pi(s, a), other(s, a)),
            r"\mathrm{KL}\bigl(\pi(\cdot \mid s) \,\|\, \pi'(\cdot \mid s)\bigr)",
        ),
        (gradient(log(pi(s, a)), pi), r"\nabla_\theta \log \pi(a \mid s)"),
        (M.expect(pi, delta(S(1), s)), r"\operatorname{Pr}_{\pi}(S_{1} = s \mid S_{0} \sim \mu)"),
        (M.occupancy(pi, state=s)(x), r"d^{\pi}_{s}(s')"),
        (1 / size(ACTION), r"\frac{1}{|\mathcal{A}|}"),
        # Each of these only looks like one of the above.
        (sum_over(s, pi(s, a) * v(s)), r"\sum_{s} \pi(a \mid s) \, v(s)"),
        (sum_over(x, K(x, s) * V(x)), r"\sum_{s'} P^{\pi}(s', s) \, V^{\pi}(s')"),
        (sum_over(s, P(s, a, s) * v(s)), r"\sum_{s} P(s \mid s, a) \, v(s)"),
        (sup_norm(s, v(s) - u(x)), r"\max_{s} \left|v(s) - u(s')\right|"),
        (sup_norm(s, q(s, a)), r"\max_{s} \left|q(s, a)\right|"),
        (log(v(s)) * u(s), r"(\log v(s)) \, u(s)"),
        (v(s) + min_over(s, v(s)), r"v(s) + \min_{s'} v(s')"),
    ],
)
def test_terms_are_written_as_the_field_writes_them(term, latex):
    assert to_notation(term) == latex


def test_an_inverse_is_defined_as_one():
    resolvent = inverse("R", s, x, delta(s, x) - gamma * K(s, x))
    assert definition_of(resolvent) == (
        r"R := \bigl[\mathbf{1}[s = s'] - \gamma \, P^{\pi}(s, s')\bigr]_{s, s'}^{-1}"
    )


def test_an_automatic_proof_writes_a_minimum_as_one():
    steps = prove(Claim(min_over(a, q(s, a)) <= mean(pi, q(s, a)))).text().steps
    text = " ".join(step.formula for step in steps)
    assert r"\max" not in text
    assert r"\sum_{a} \pi(a \mid s) q(s, a) \ge \min_{a} \left[q(s, a)\right]" in text
