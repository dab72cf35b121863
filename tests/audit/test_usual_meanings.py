"""Formulas whose symbols the field defines, so that a text need not."""

import pytest

from bellcheck.audit import audit_text

from .twins import FALSE, TRUE, last

CLIPPED = r"\min(r A, \text{clip}(r,1-\epsilon,1+\epsilon) A)"
SOFT = r"""Define $$V^\pi(s) = E_\pi[\sum_{t=0}^\infty \gamma^t (r(s_t,a_t) + \alpha H(\pi(\cdot|s_t))) | s_0 = s]$$
and $$Q^\pi(s,a) = E_\pi[\sum_{t=0}^\infty \gamma^t r(s_t,a_t) + \alpha \sum_{t=1}^\infty \gamma^t H(\pi(\cdot|s_t)) | s_0=s, a_0=a]$$ """

CAUGHT = {
    "a softmax's Jacobian": r"For the softmax $\pi_a = e^{z_a} / \sum_c e^{z_c}$, $$\frac{\partial \pi_a}{\partial z_b} = \pi_a (\delta_{ab} «-¦+» \pi_b)$$",
    "a soft maximum by name": r"$$\mathrm{logsumexp}_a(f(a) + c) = «c¦2 c» + \mathrm{logsumexp}_a(f(a))$$",
    "a positive advantage": rf"Suppose $A>0$. Then $${CLIPPED} = \min(r, «1+\epsilon¦1-\epsilon») A$$",
    "Fisher's matrix": r"$$E_{x \sim p_\theta}[\nabla_\theta \log p_\theta(x) \nabla_\theta \log p_\theta(x)^T] = «-¦»E_{x\sim p_\theta}[\nabla^2_\theta \log p_\theta(x)]$$",
    "a score as a factor": r"$$Var[g(R-b)] = E[g^2 (R-b)^2] «-¦+» E[g(R-b)]^2$$",
    "visits with no discount": r"In the episodic case without discounting, $$\nabla v_\pi(s) = \sum_{x} \sum_{k=«0¦1»}^\infty Pr(s \to x, k, \pi) \sum_a \nabla \pi(a|x) q_\pi(x,a)$$",
    "a mean return": r"The expected reward of the policy $\pi_\theta$ has $$\nabla \bar R_\theta = E_{\tau \sim p_\theta(\tau)}[R(\tau) \nabla «\log¦» p_\theta(\tau)]$$",
    "soft values": SOFT + r"Then $$V^\pi(s) = E_{a\sim\pi}[Q^\pi(s,a)] «+¦-» \alpha H(\pi(\cdot|s))$$",
    "a sum up to a limit": r"$$\sum_{k \le n} w_k = \sum_{k \le n-1} w_k + w_{«n¦n-1»}$$",
    "iterates by an operator": r"Since $V_k = T V_{k-1}$, $$\|V_k - V^*\|_\infty \le \gamma^{«k¦k+1»} \|V_0 - V^*\|_\infty$$",
    "a minimiser": r"With $\lambda > 0$, $$\arg\min_w \|Xw-y\|^2 + \lambda \|w\|^2 = (X^T X «+¦-» \lambda I)^{-1} X^T y$$",
    "Hoeffding's bound": r"By Hoeffding, for $X_i \in [a,b]$, $$P(|\frac1n \sum_{i=1}^n X_i - \mu| \ge \epsilon) \le «2¦» \exp(-\frac{2 n \epsilon^2}{(b-a)^2})$$",
    "an identity by name": r"$$V^\pi = (\mathrm{Id} «-¦+» \gamma P^\pi)^{-1} r^\pi$$",
    "a rearranged bound": r"We have $$x \le 2 + y$$ Hence $$x «-¦+» y \le 2$$",
    "a geometric series": r"$$\sum_{k=0}^\infty \gamma^k = \frac{1}{1 «-¦+» \gamma}$$",
    "a half as one sign": r"$$½ \cdot 4 + ½ \cdot 2 = «3¦4»$$",
    "euros": r"$$3 € + 4 € = «7¦8» €$$",
    "vectors in angles": r"$$\langle 0,1,0 \rangle - \langle 0.1,0.6,0.3 \rangle = \langle -0.1, «0.4¦0.6», -0.3 \rangle$$",
}  # fmt: skip
NOT_PASSED = {
    "a negative advantage": rf"When $A < 0$, $${CLIPPED} = «\max¦\min»(r, 1-\epsilon) A$$",
    "a second derivative": r"$$\frac{\partial^2}{\partial x^2} x^3 = «6¦3»x$$",
    "a union of many": r"$$P(\bigcup_{i=1}^n A_i) «\le¦\ge» \sum_{i=1}^n P(A_i)$$",
    "Markov's inequality": r"For $X \ge 0$ and $c>0$, $$P(X \ge c) \le «\frac{E[X]}{c}¦\frac{c}{E[X]}»$$",
    "the best constant": r"$$\arg\min_c E[(X-c)^2] = «E[X]¦E[X^2]»$$",
    "the best baseline": r"$$\arg\min_b E[g^2 (R-b)^2] = \frac{E[g^2 R]}{«E[g^2]¦E[g]^2»}$$",
    "a constant that is left out": r"$$KL(p \| q_\theta) = «-¦»E_{x \sim p}[\log q_\theta(x)] + const$$",
    "a trajectory's chance": r"$$\log p_\theta(\tau) = \sum_{t=0}^T «\log¦» \pi_\theta(a_t|s_t) + \text{const}$$",
    "Hoeffding's bound on one side": r"Hoeffding's inequality gives, for $[0,1]$, $$P[E[X] > \bar X_t + u] \le e^{-«2¦4»tu^2}$$",
    "a mean by name": r"$$\mathrm{mean}(1, 2, 6) = «3¦4»$$",
    "rows that sum to 1": r"$$\sum_j P_{ij} |v_j| \le «\max¦\min»_j |v_j|$$",
    "a mean of samples": r"$$\sum_{i=1}^n (x_i - \bar x)^2 = \sum_{i=1}^n x_i^2 - «n¦» \bar x^2$$",
    "a bonus at another state": r"$$Q(s,a) \leftarrow r(s,a) + \gamma E_{s' \sim P, a' \sim \pi}[Q(s',a') - \alpha \log \pi(«a'|s'¦a|s»)]$$",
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


SPARED = {
    "one step": r"In a one-step MDP, $$\nabla J(\theta) = \sum_s d(s) \sum_a \pi_\theta(a|s) \nabla \log \pi_\theta(a|s) r(s,a)$$",
    "a mean over actions": r"$$Q(s,a) = V(s) + A(s,a) - \mathrm{mean}_{b} A(s,b)$$",
    "Q as a block of a chain": r"The time to absorption is $$t = (I - Q)^{-1} \mathbf{1}$$",
    "a tower of means": r"$$E_\pi[E_\pi[G_{t+1} | S_{t+1}] | S_t = s] = E_\pi[G_{t+1} | S_t = s]$$",
    "a numbered update": r"$$\mu_5 = \mu_4 + \frac{1}{5} (x_5 - \mu_4)$$",
    "a compatible critic": r"""If $Q_w(s,a) = \nabla_\theta \log \pi_\theta(a|s)^T w$ fits best, then
        $$\nabla_\theta J(\pi_\theta) = E_{\rho_\pi,\pi_\theta}[\nabla_\theta \log \pi_\theta(a|s) Q_w(s,a)]$$""",
    "steps that are left": r"""Here $h$ is the number of steps left to go.
        $$V^h_\pi(s) = R(s,\pi(s)) + \sum_{s'} T(s,\pi(s),s') V^{h-1}_\pi(s')$$""",
}  # fmt: skip


@pytest.mark.parametrize("name", SPARED)
def test_what_is_right_as_the_field_means_it_is_not_reported(name):
    assert audit_text(SPARED[name])[-1].verdict not in ("refuted", "malformed", "suspect")


def test_a_bound_with_an_entropy_may_be_of_soft_values():
    (found,) = audit_text(r"$$V^\pi(s) \le E_{a \sim \pi'}[Q^\pi(s,a) - \log \pi'(a|s)]$$")
    assert not found.verdict.wrong
    assert "entropy-regularised" in found.message
