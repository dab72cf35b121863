"""Entropy, preferences, samples, projections and explicit parameters, each beside its slip."""

import re

import pytest

from bellcheck.audit import audit_text

OBJECTIVE = r"We maximise $$\mathbb{E}_{y \sim \pi}[r(x,y)] - \beta \mathrm{KL}(\pi(\cdot|x) \| \pi_{\text{ref}}(\cdot|x)).$$ "
SAMPLES = r"Let $Y_1, \dots, Y_n$ be i.i.d. with mean $\mu$ and variance $\sigma^2$, and $$\bar Y = \frac1n \sum_{i=1}^n Y_i.$$ Then "
SOFTMAX = r"Let $$\pi_\theta(a|s) = \frac{\exp(\theta_{s,a})}{\sum_{b} \exp(\theta_{s,b})}.$$ Then "
PROJECTION = r"Define $$\Pi := \Phi (\Phi^\top D \Phi)^{-1} \Phi^\top D.$$ Then "

# «right¦wrong», in the last display.
CASES = {
    "the regularised optimum": OBJECTIVE
    + r"The best is $$\pi^*(y|x) = \frac{1}{Z(x)} \pi_{\text{ref}}(y|x) \exp(«r(x,y)/\beta¦\beta r(x,y)»)$$",
    "a soft value": r"The soft value is $$V(s) = «\tau¦» \log \sum_a \exp(Q(s,a)/\tau)$$",
    "a soft backup": r"$$Q(s,a) \leftarrow r(s,a) + \gamma \sum_{s'} P(s'|s,a) \tau \log \sum_{b} \exp(Q(s',b)/\tau)$$",
    "an entropy bonus": r"$$\mathbb{E}_{a \sim \pi}[f(s,a) - \tau \log \pi(a|s)] = \mathbb{E}_{a \sim \pi}[f(s,a)] + «\tau¦» \mathcal{H}(\pi(\cdot|s))$$",
    "a preference loss": r"""$$u_\theta(y) := \log \frac{\pi_\theta(y|x)}{\pi_{\text{ref}}(y|x)}, \qquad L(\theta) := -\log \sigma(u_\theta(y_1) - u_\theta(y_2))$$ Hence
$$\nabla_\theta L(\theta) = «-¦»\sigma(u_\theta(y_2) - u_\theta(y_1)) [\nabla_\theta \log \pi_\theta(y_1|x) - \nabla_\theta \log \pi_\theta(y_2|x)]$$""",
    "a KL estimator": r"Let $w = p(x)/q(x)$. Then $$\mathbb{E}_{x \sim q}[w - 1 «-¦+» \log w] = \mathrm{KL}(q \| p)$$",
    "a lost score": r"$$\nabla_\theta \mathbb{E}_{y \sim \pi_\theta}[\log \pi_\theta(y)] = \mathbb{E}_{y \sim \pi_\theta}[\nabla_\theta \log \pi_\theta(y)« + \log \pi_\theta(y) \nabla_\theta \log \pi_\theta(y)¦»]$$",
    "the variance of a mean": SAMPLES + r"$$\mathrm{Var}[\bar Y] = \frac{\sigma^2}{«n¦n-1»}$$",
    "the bias of a variance": SAMPLES
    + r"$$\mathbb{E}\left[\sum_{i=1}^n (Y_i - \bar Y)^2\right] = (n«-¦+»1) \sigma^2$$",
    "importance sampling": r"$$\mathbb{E}_{a \sim b}\left[«\frac{\pi(a)}{b(a)}¦\frac{b(a)}{\pi(a)}» f(a)\right] = \mathbb{E}_{a \sim \pi}[f(a)]$$",
    "a Gaussian moment": r"Draw $z \sim \mathcal{N}(m, \sigma^2)$. Then $$\mathbb{E}[z^2] = m^2 «+¦-» \sigma^2$$",
    "a Gaussian score": r"$$\frac{\partial}{\partial m} \log \mathcal{N}(z | m, \sigma^2) = \frac{«z - m¦m - z»}{\sigma^2}$$",
    "a softmax gradient": SOFTMAX
    + r"$$\frac{\partial V^{\pi_\theta}(\mu)}{\partial \theta_{s,a}} = \frac{1}{1-\gamma} d^{\pi_\theta}_\mu(s) \pi_\theta(a|s) «A¦Q»^{\pi_\theta}(s,a)$$",
    "a squashed action": r"$$\frac{d}{du} \tanh(u) = 1 «-¦+» \tanh^2(u)$$",
    "a weighted norm": r"$$\nabla_\theta \|\Phi \theta - y\|_D^2 = «2¦» \Phi^\top D (\Phi \theta - y)$$",
    "a projection": PROJECTION + r"$$\|v\|_D^2 = \|\Pi v\|_D^2 «+¦-» \|v - \Pi v\|_D^2$$",
    "a rank-one update": r"$$(B + u v^\top)^{-1} = B^{-1} «-¦+» \frac{B^{-1} u v^\top B^{-1}}{1 + v^\top B^{-1} u}$$",
    "a covariance": r"$$\mathrm{Var}(X + cY) = \mathrm{Var}(X) + «2¦» c \mathrm{Cov}(X,Y) + c^2 \mathrm{Var}(Y)$$",
    "a mixture at one weight": r"""Let $$\pi_\alpha(a|s) := (1-\alpha) \pi(a|s) + \alpha \pi'(a|s), \qquad \alpha \in [0,1].$$ Then
$$\|d^{\pi_\alpha}_\mu - d^\pi_\mu\|_1 \le \frac{«2¦» \alpha \gamma}{1-\gamma}$$""",
    "an equation under a logarithm": r"$$\log u(y) = \log(w(y) e^{f(y)} / Z)$$ Hence $$\log u(y) = \log w(y) + f(y) - \log Z$$",
    "two of three definitions": r"""$$\sigma(z) := \frac{1}{1 + e^{-z}}, \quad h_\theta := \log \frac{p_\theta(y_1)}{p_\theta(y_2)}, \quad L := -\log \sigma(h_\theta)$$
Hence $$\nabla_\theta L = -\sigma(-h_\theta) \nabla_\theta h_\theta$$""",
    "a mean at one step": r"$$\mathbb{E}_{a_t \sim \pi}[f(s_t,a_t) - \tau \log \pi(a_t|s_t)] = \mathbb{E}_{a_t \sim \pi}[f(s_t,a_t)] + «\tau¦» H(\pi(\cdot|s_t))$$",
    "a mean over pairs of answers": r"""$$L_{\text{pref}}(\theta) := \mathbb{E}_{(y_w, y_l) \sim \mathcal{D}}[\log \pi_\theta(y_w) - \log \pi_\theta(y_l)]$$ Hence
$$\nabla_\theta L_{\text{pref}}(\theta) = \mathbb{E}_{(y_w, y_l) \sim \mathcal{D}}[\nabla_\theta \log \pi_\theta(y_w) «-¦+» \nabla_\theta \log \pi_\theta(y_l)]$$""",
    "costs under the letter of rewards": r"The cost of a policy is discounted. $$V^*(x) = \min_u [R(x,u) + \gamma \sum_{x'} P(x'|x,u) V^*(x')]$$",
}


def last_display(text, which):
    found = audit_text(re.sub("«(.*?)¦(.*?)»", rf"\{which}", text))
    return found[-1]


@pytest.mark.parametrize("name", CASES)
def test_the_right_form_passes(name):
    assert last_display(CASES[name], 1).verdict.passed


@pytest.mark.parametrize("name", [name for name in CASES if "«" in CASES[name]])
def test_the_slip_is_caught(name):
    assert last_display(CASES[name], 2).verdict in ("refuted", "suspect")


def test_the_chances_of_an_exploring_policy_sum_to_one():
    text = r"An $\epsilon$-greedy policy is $$\pi(a|s) = \begin{cases} %s & a = a^* \\ \epsilon/|A| & \text{otherwise} \end{cases}$$"
    assert audit_text(text % r"1 - \epsilon + \epsilon/|A|")[-1].verdict == "definition"
    assert audit_text(text % r"1 - \epsilon")[-1].verdict == "refuted"


def test_a_matrix_need_not_be_square():
    assert not last_display(PROJECTION + r"$$\Pi v = v$$", 1).verdict.passed


def test_samples_that_are_not_said_to_be_independent_are_not_taken_to_be():
    text = SAMPLES.replace("i.i.d.", "returns") + r"$$\mathrm{Var}[\bar Y] = \frac{\sigma^2}{n}$$"
    assert last_display(text, 1).verdict == "unchecked"


def test_a_high_moment_of_a_gaussian_is_not_guessed():
    for value in (11, 15):
        text = rf"Draw $z \sim \mathcal{{N}}(0, 1)$. Then $$\mathbb{{E}}[z^6] = {value}$$"
        assert last_display(text, 1).verdict == "unchecked"


def test_an_iterate_follows_the_one_before():
    text = r"Over a finite horizon, $$Q^{3}(s,a) = R(s,a) + \sum_{s'} T(s,a,s') \max_{a'} Q^{%d}(s',a')$$"
    assert [audit_text(text % n)[-1].verdict.passed for n in (2, 1)] == [True, False]


def test_a_mean_that_may_cover_later_steps_says_how_it_was_read():
    text = r"$$\mathbb{E}_{a_t \sim \pi}[f(s_{t+1}) g(a_t)] = f(s_{t+1}) \mathbb{E}_{a_t \sim \pi}[g(a_t)]$$"
    assert "if an expectation averages only what it names" in last_display(text, 1).message


@pytest.mark.parametrize(("gap", "binds"), [(" ", True), ("\n\n", False)])
def test_a_fixed_point_in_a_sentence_binds_only_its_paragraph(gap, binds):
    said = r"Let $V$ be an arbitrary value function. A fixed point satisfies $V = T^\pi V$."
    step = r"Next, $$\|V - T^\pi V + W\| = \|V - T^\pi V\| + \|W\|$$"
    assert audit_text(said + gap + step)[-1].verdict.passed is binds
