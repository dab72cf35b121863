"""Steps of general mathematics, each beside a false twin."""

import pytest

from bellcheck.audit import audit_text

from .twins import FALSE, TRUE, last

# «true¦false», in the last display.
CAUGHT = {
    "a range as an inequality": r"$$\sum_{0 \le k \le n} \gamma^k = \frac{1 - \gamma^{«n+1¦n»}}{1-\gamma}$$",
    "an increment of the weights": r"$$\Delta w = «¦-» \alpha (G_t - \hat v(S_t,w)) \nabla_w \hat v(S_t,w)$$",
    "differentials in any order": r"$$\int_S \int_A d(s) \pi(a|s) «Q^\pi(s,a)¦r(s,a)» ds da = \int_S d(s) V^\pi(s) ds$$",
    "a solution under a power": r"$$e^{-2 n u^2} = p \implies u = \sqrt{\frac{-\log p}{«2¦» n}}$$",
    "a sum with no index": r"$$V^\pi(s) = \sum \pi(a|s) «¦\gamma» Q^\pi(s,a)$$",
    "t for a transpose": r"$$(A x)^t y = x^t A^{«t¦»} y$$",
    "a prime for a transpose": r"$$(A x)' A x = x' A«'¦» A x$$",
    "KL between Gaussians": r"$$D_{KL}(\mathcal{N}(\mu, \sigma^2) \| \mathcal{N}(0, 1)) = \frac{1}{2} (\mu^2 + \sigma^2 - 1) «-¦+» \log \sigma$$",
    "cross-entropy": r"$$H(p, q) = H(p) «+¦-» D_{KL}(p \| q)$$",
    "means without brackets": r"$$\mathrm{Var}[X] = \mathbb{E} X^2 «-¦+» \mathbb{E}^2[X]$$",
    "words in italics": r"$$Error - Bias = «-(Bias - Error)¦Bias - Error»$$",
    "delta for a partial derivative": r"$$\frac{\delta}{\delta w} (y - w x)^2 = «-¦»2 x (y - w x)$$",
    "a recurring decimal": r"$$\frac{1}{3} + \frac{1}{2} = 0.«8¦7»\overline{3}$$",
    "x for times": r"$$0.8 x 3 + 0.2 x 5 = «3.4¦4.3»$$",
    "a row vector": r"$$\begin{bmatrix} 0.5 & 0.5 \end{bmatrix} \begin{bmatrix} 0.8 & 0.2 \\ 0.4 & 0.6 \end{bmatrix} = [«0.6¦0.7» \quad 0.4]$$",
    "a minimum of two": r"$$\min_{j=1,2} Q_j(s,a) «\le¦\ge» Q_1(s,a)$$",
    "a sum over a listed set": r"$$\sum_{y \in \{0,1\}} y f(y) = f(«1¦0»)$$",
    "a positive constant": r"$$\max_a \alpha f(a) = \alpha «\max¦\min»_a f(a)$$",
    "a number before a bracket": r"$$n (x + y) = n x + «n¦» y$$",
    "a result in percent": r"In percent, $$\frac{30}{120} = «25¦52»$$",
    "a result in thousands": r"In thousands of dollars, $$2000 + 3000 = «5¦6»$$",
    "a count for a step size": r"$$V(s) \leftarrow V(s) + «\frac{1}{N(s)}¦N(s)» (G_t - V(s))$$",
    "a premise": r"$$x = 2 y \implies x + y = «3¦4» y$$",
    "a sign that ends a row": r"With discount factor $\gamma$, $$V^\pi(s) = \sum_a \pi(a|s) Q^\pi(s,a) = \\ = \sum_a \pi(a|s) (r(s,a) + «\gamma¦» \sum_{s'} P(s'|s,a) V^\pi(s'))$$",
    "a symmetric matrix": r"For a symmetric matrix $A$, $$\nabla_x x^\top A x = «2¦» A x$$",
    "twins that were equal once": r"Let $T$ be the Bellman optimality operator. Two fixed points have $v = v'$. In general, $$\|T v - T v'\|_\infty \le «\gamma¦\gamma^2» \|v - v'\|_\infty$$",
    "a brace that numbers a term": r"With discount factor $\gamma$, $$V^\pi(s) = \overbrace{r(s,\pi(s))}^{t=0} + «\gamma¦» \sum_{s'} P(s'|s,\pi(s)) V^\pi(s')$$",
}  # fmt: skip
NOT_PASSED = {
    "the entropy of a Gaussian": r"$$H(\mathcal{N}(\mu, \sigma^2)) = \frac{1}{2} \log(2 \pi \sigma^2) + «\frac{1}{2}¦1»$$",
    "KL from a product of marginals": r"$$D_{KL}(p(x,y) \| p(x) p(y)) = \sum_{x,y} p(x,y) \log \frac{p(x,y)}{p(x) «p(y)¦»}$$",
    "the root of a square": r"$$\sqrt{x^2} = «|x|¦x»$$",
    "a supposed total": r"Suppose that $$\sum_a N(a) = T$$ Then $$\sum_a N(a) + T = «2¦3» T$$",
    "an earlier mean": r"We have $$E[g(X)] = \mu$$ Hence $$3 E[g(X)] + c = «3¦» \mu + c$$",
    "a positive part": r"$$(x)_+ - (-x)_+ = «x¦|x|»$$",
}  # fmt: skip


@pytest.mark.parametrize("name", CAUGHT | NOT_PASSED)
def test_the_true_one_passes(name):
    assert last((CAUGHT | NOT_PASSED)[name], TRUE).verdict.passed


@pytest.mark.parametrize("name", CAUGHT)
def test_the_false_one_is_reported(name):
    assert last(CAUGHT[name], FALSE).verdict in ("refuted", "suspect")


@pytest.mark.parametrize("name", NOT_PASSED)
def test_the_false_one_does_not_pass(name):
    assert not last(NOT_PASSED[name], FALSE).verdict.passed


@pytest.mark.parametrize(
    "text",
    [
        r"$$\sum_{t \in [H]} \gamma^t = \frac{1-\gamma^H}{1-\gamma}$$",
        r"We subtract $$\Delta w = \alpha (\hat v(S_t,w) - G_t) \nabla_w \hat v(S_t,w)$$",
        r"$$2 x 3 x = 6 x^2$$",
        r"For an indicator $x$, $$x^2 + x = 2x$$",
        r"For the average reward we get $$\delta_t = R_{t+1} - \hat r + \hat v(S_{t+1}) - \hat v(S_t)$$",
        r"$$\bar{\mathcal{L}}(\Delta w,\lambda) = -\Delta w^\top g + \lambda (\frac{1}{2} \Delta w^\top \mathbf{F} \Delta w - \delta)$$ which yields $$\Delta w = \frac{1}{\lambda} \mathbf{F}^{-1} g$$",
        r"$$p(x,y,z) = p(x) p(y|x) p(z|y)$$",
        r"$$p(x_1,x_2|y) = p(x_1|y) p(x_2|y)$$",
        r"$$\sum_z p(x|z) p(z|y) = p(x|y)$$",
        r"Absorbing the 2 into the step size, $$\nabla_w (y - w^\top x)^2 = -(y - w^\top x) x$$",
    ],
)
def test_what_a_convention_or_an_independence_makes_true_is_no_error(text):
    assert not audit_text(text)[-1].verdict.wrong


@pytest.mark.parametrize(
    ("words", "formula"),
    [
        (r"As $\gamma = 1$ here,", r"V^\pi(s) = r(s,\pi(s)) + \sum_u P(u|s,\pi(s)) V^\pi(u)"),
        (r"We take $\gamma$ to be 1:", r"V^\pi(s) = r(s,\pi(s)) + \sum_u P(u|s,\pi(s)) V^\pi(u)"),
        (r"Without $\gamma$,", r"V^\pi(s) = r(s,\pi(s)) + \sum_u P(u|s,\pi(s)) V^\pi(u)"),
        (r"As $\gamma \to 1$,", r"V^\pi(s) = r(s,\pi(s)) + \sum_u P(u|s,\pi(s)) V^\pi(u)"),
        (
            "Which of these is right? (a)",
            r"V^\pi(s) = r(s,\pi(s)) - \gamma \sum_u P(u|s,\pi(s)) V^\pi(u)",
        ),
        ("The gap is", r"A^*(s,a) = V^*(s) - Q^*(s,a)"),
        ("A first attempt is", r"V^\pi(s) = r(s,\pi(s)) + \sum_u P(u|s,\pi(s)) V^\pi(u)"),
        ("Some discount the first reward too:", r"G_t = \sum_{k=1}^\infty \gamma^k R_{t+k}"),
        ("Modulo 5,", "3 + 4 = 2"),
        ("Forget about discounting:", r"V^\pi(s) = r(s,\pi(s)) + \sum_u P(u|s,\pi(s)) V^\pi(u)"),
        ("Detailed balance reads", r"d(s) P(s'|s) = d(s') P(s|s')"),
        ("With one step to go,", r"V^*(s) = \max_a r(s,a)"),
        ("The running return is", r"G_t = G_{t-1} + \gamma^t r_t"),
        (
            r"The $\gamma^t$ is left out:",
            r"\nabla J(\theta) = E_\pi[\sum_{t=0}^\infty \nabla \log \pi_\theta(a_t|s_t) Q^\pi(s_t,a_t)]",
        ),
    ],
)
def test_words_spare_what_is_an_error_without_them(words, formula):
    opening = "An MDP has the discount factor $\\gamma$ and rewards $r$.\n\n"
    found = [audit_text(f"{opening}{each} $${formula}$$")[-1] for each in ("Then", words)]
    assert [each.verdict.wrong for each in found] == [True, False]


@pytest.mark.parametrize(("power", "wrong"), [(r"\tau", False), ("2", True)])
def test_an_action_may_last_several_steps(power, wrong):
    target = rf"r + \gamma^{power} \max_b Q(s',b)"
    (found,) = audit_text(rf"$$Q(s,a) \leftarrow Q(s,a) + \alpha [{target} - Q(s,a)]$$")
    assert found.verdict.wrong == wrong


def test_numbers_that_are_put_in_are_said_to_be_unchecked():
    given, arithmetic = audit_text(r"$$\rho = \frac{0.9}{0.5} + \frac{0.6}{0.5} = 3$$")
    assert (given.verdict, arithmetic.verdict) == ("definition", "proved")
    assert "were not checked" in given.message


def test_a_pass_names_the_set_that_it_took_for_the_whole():
    (found,) = audit_text(r"$$\sum_{s' \in T} P(s'|s,a) = 1$$")
    assert "$T$ as the whole set is a guess" in found.message
