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
    "the best law": r"$$\max_{p \in \Delta_n} \left(\sum_i p_i q_i - \tau \sum_i p_i \log p_i\right) = «\tau¦» \log \sum_i e^{q_i/\tau}$$",
    "the best policy": r"$$\max_{\pi(\cdot|s)} E_{a\sim\pi(\cdot|s)}[Q(s,a) - \lambda \log \pi(a|s)] = \lambda\log\sum_a \exp(Q(s,a)«/\lambda¦»)$$",
    "the least costly law": r"$$\min_p \sum_x p(x) c(x) + \sum_x p(x) \log \frac{p(x)}{q(x)} = «-¦»\log \sum_x q(x) e^{-c(x)}$$",
    "a minimiser": r"With $\lambda > 0$, $$\arg\min_w \|Xw-y\|^2 + \lambda \|w\|^2 = (X^T X «+¦-» \lambda I)^{-1} X^T y$$",
    "Hoeffding's bound": r"By Hoeffding, for $X_i \in [a,b]$, $$P(|\frac1n \sum_{i=1}^n X_i - \mu| \ge \epsilon) \le «2¦» \exp(-\frac{2 n \epsilon^2}{(b-a)^2})$$",
    "an identity by name": r"$$V^\pi = (\mathrm{Id} «-¦+» \gamma P^\pi)^{-1} r^\pi$$",
    "a rearranged bound": r"We have $$x \le 2 + y$$ Hence $$x «-¦+» y \le 2$$",
    "a geometric series": r"$$\sum_{k=0}^\infty \gamma^k = \frac{1}{1 «-¦+» \gamma}$$",
    "a half as one sign": r"$$½ \cdot 4 + ½ \cdot 2 = «3¦4»$$",
    "a norm by its entries": r"$$\|a - b\|_2^2 = \sum_i (a_i «-¦+» b_i)^2$$",
    "an inner product by its entries": r"$$\sum_i w_i x_i(s) = «¦2» \langle \mathbf{w}, \mathbf{x}(s) \rangle$$",
    "KL between coins": r"$$KL(\mathcal{B}(p), \mathcal{B}(q)) = p \log \frac{p}{q} «+¦-» (1-p) \log \frac{1-p}{1-q}$$",
    "a listed maximum": r"$$E[\max(X_1,\dots,X_n)] «\geq¦\leq» \max(E[X_1],\dots,E[X_n])$$",
    "a return beside an estimate": r"$$w_t + \alpha (G - w_t^T x_t) x_t = (I «-¦+» \alpha x_t x_t^T) w_t + \alpha G x_t$$",
    "a sum with a first term of 1/0": r"$$\sum_{k=1}^n x_k = \sum_{k=1}^n «x_k¦\frac{x_k}{k-1}»$$",
    "a closed form with a power": r"Let $$L_1 = c$$ and $$L_{n+1} = c + \alpha L_n$$ Hence $$L_n = \frac{1-\alpha^«n¦{n-1}»}{1-\alpha} c$$",
    "an example's value in γ": r"For the left policy $$v(s) = 1 + \gamma(0 + \gamma v(s))$$ Isolating it gives $$v(s) = 1/(1-\gamma«^2¦»)$$",
    "a trace written E": r"The trace is $$E_0(s) = 0$$ $$E_t(s) = \gamma\lambda E_{t-1}(s) + 1(S_t = s)$$ so $$E_t(s) = \sum_{k=1}^t (\gamma\lambda)^{«t-k¦k»} 1(S_k=s)$$",
    "values called a vector": r"Let $V$ be a vector of state values. Then $$V = R «+¦-» \gamma P V$$",
    "values called a function": r"Let $V$ be a function of the state. It obeys $$V(s) = R(s) «+¦-» \gamma \sum_{s'} P(s'|s) V(s')$$",
    "a vector, and any vector": r"Let $V$ be «a¦any» vector. Then $$V - \gamma P V = R$$",
    "every value function": r"For every value function $V$ of a policy, $$V(s) = R(s,\pi(s)) «+¦-» \gamma \sum_{s'} P(s'|s,\pi(s)) V(s')$$",
    "a table that began as any": r"Start with an arbitrary $V$. Sweep until nothing moves. The result satisfies $$V(s) = \max_a [R(s,a) «+¦-» \gamma \sum_{s'} P(s'|s,a) V(s')]$$",
    "a ratio under a sum with no index": r"$$\sum Q(X)\frac{P(X)}{Q(X)} f(X) = E_{X \sim Q}[«\frac{P(X)}{Q(X)}¦\frac{Q(X)}{P(X)}» f(X)]$$",
    "the sign of a divergence": r"$$D_{KL}(p \| q) «\ge¦\le» 0$$",
    "a target that is held fixed": r"$$\nabla_w (r + \gamma \hat q(s',b,w^-) - \hat q(s,a,w)) = \nabla_w («-¦» \hat q(s,a,w))$$",
    "euros": r"$$3 € + 4 € = «7¦8» €$$",
    "vectors in angles": r"$$\langle 0,1,0 \rangle - \langle 0.1,0.6,0.3 \rangle = \langle -0.1, «0.4¦0.6», -0.3 \rangle$$",
}  # fmt: skip
NOT_PASSED = {
    "the best policy near another": r"$$\max_\pi E_{y\sim\pi(\cdot|x)}[r(x,y)] - \beta KL(\pi(\cdot|x) \| \pi_{\text{ref}}(\cdot|x)) = \beta\log\sum_y «\pi_{\text{ref}}(y|x)¦» \exp(r(x,y)/\beta)$$",
    "an entropy with the wrong sign": r"$$«\min¦\max»_p \sum_x p(x) c(x) + \sum_x p(x) \log p(x) = -\log \sum_x e^{-c(x)}$$",
    "a maximum over part of the laws": r"$$\max_{p \in «\Delta¦K»} \sum_x p(x) c(x) + H(p) = \log \sum_x e^{c(x)}$$",
    "a negative advantage": rf"When $A < 0$, $${CLIPPED} = «\max¦\min»(r, 1-\epsilon) A$$",
    "a softmax's entry": r"$$\text{softmax}_k(z) \sum_j e^{z_j} = e^{«¦2» z_k}$$",
    "a softmax at two actions": r"For the softmax of preferences, $$\frac{\partial \pi_t(a)}{\partial H_t(b)} = «-¦»\pi_t(a)\pi_t(b) \quad \forall b \neq a$$",
    "an arm that is drawn": r"In a bandit, $$E[R_t] = \sum_a «\pi_t(a)¦» E[R_t|A_t=a]$$",
    "a mean over arms": r"In a bandit, $$\sum_x \pi_t(x) q_*(x) = E[«¦\pi_t(A_t)» q_*(A_t)]$$",
    "values that preferences do not move": r"$$\frac{\partial}{\partial H_t(a)}[\sum_x \pi_t(x) q_*(x)] = \sum_x «q_*(x)¦» \frac{\partial \pi_t(x)}{\partial H_t(a)}$$",
    "a mean of one term fewer": r"$$Q_n = \frac{\sum_i R_i}{n-1}$$ So $$Q_{n+1} = Q_n + \frac{1}{«n¦n-1»}(R_n - Q_n)$$",
    "an integral with no differential": r"$$\nabla \int p(x;\theta) = «0¦1»$$",
    "an actor's weights": r"$$\nabla_{\theta^\pi} J(\pi_\theta) = \int_S \rho^\pi(s) \int_A \nabla_{\theta^\pi} «¦\log» \pi_\theta(a|s) Q^\pi(s,a) da ds$$",
    "noise under a function": r"$$\nabla_\theta E_{\xi \sim q}[f(g_\theta(\xi))] = \nabla_\theta \int «q(\xi)¦» f(g_\theta(\xi)) d\xi$$",
    "any policy beside a softmax": r"""Define the softmax $$\pi_Q(a|s) = \frac{\exp(Q(s,a))}{Z(s)}, \qquad Z(s) = \sum_b \exp(Q(s,b))$$ For any $\pi$,
        $$\sum_a \pi(a|s) \log \frac{\pi_Q(a|s)}{\pi(a|s)} + \log Z(s) = \log Z(s) - D_{KL}(«\pi(\cdot|s) \| \pi_Q¦\pi_Q(\cdot|s) \| \pi»(\cdot|s))$$""",
    "two vectors": r"$$k(x,y) = \exp(-\gamma \|x-y\|^2)$$ Then $$k(x,y) «\le 1¦= \exp(-\gamma \|x-y\|_1)»$$",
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
    "an estimate that has converged": r"Let $\hat v$ be a function near $v_\pi$. At convergence, $$\hat v(s) = E_\pi[R_{t+1} + \gamma \hat v(S_{t+1}) | S_t = s]$$",
    "a gradient at a point": r"Define $$f(\theta) = (\theta - \theta_k)^2 + c \theta$$ Thus $$\nabla_\theta f(\theta_k) = c$$",
    "a rate in two letters": r"$$old + lr * (target - old) = (1 - lr) * old + lr * target$$",
    "a factorial": r"$$e^x = \sum_{k=0}^\infty \frac{x^k}{k!}$$",
    "a logarithm of a fraction": r"$$\log .25 / .75 = -1.1$$",
    "a word under a sum": r"$$L = \sum_{exact} g(z_i) + \sum_{left} h(z_i)$$",
    "a condition under a product": r"$$L(u) = \prod_{i=1, y_i=u}^n F_X(u)$$",
    "a second choice of a function": r"$$f(y) = g(y) - g(y-1)$$ In the other model, $$f(y) = (1 - g(y)) g(y-1)$$",
    "constraints on display": r"$$\min_T f(T)$$ $$s.t. \ T \mathbf{1} = p$$ $$T^\top \mathbf{1} = q$$",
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


def test_a_definition_that_is_given_again_is_not_proved():
    found = audit_text(r"$$y_t = \mu_t + e_t$$ Once more, $$y_t = \mu_t + e_t$$")
    assert [each.verdict for each in found] == ["definition", "definition"]


def test_a_loss_may_be_named_under_its_gradient():
    error = r"(U_t - \hat v(S_t,w))"
    found = audit_text(
        rf"$$\nabla J(w) = \nabla \frac12 {error}^2 = -{error} \nabla \hat v(S_t,w)$$"
    )
    assert [each.verdict for each in found] == ["definition", "proved"]


def test_an_order_between_letters_in_a_sentence_is_not_proved():
    assert not audit_text(r"There are $p \le n$ columns, and $\eta_t > 0$.")


def test_a_damped_step_is_an_assignment():
    text = r"With rewards $r$, $$r_{t+1}(s,a) = \lambda r_t(s,a) + (1-\lambda) r_{t+1}(s,a)$$"
    assert not audit_text(text)[-1].verdict.wrong


@pytest.mark.parametrize("formula", [r"x = \sum_i^n", r"n + f() = 2 n x", r"\sum_{i,i} f(i) = 2 g"])
def test_an_operator_or_a_call_with_nothing_or_a_twin_in_it_is_no_crash(formula):
    assert "failed here" not in audit_text(f"$${formula}$$")[-1].message


@pytest.mark.parametrize(
    ("law", "objective"),
    [
        ("p", r"\sum_x p(x) c(x)"),
        ("p", r"\sum_i p_i c_i"),
        ("p", r"E_{x \sim p}[c(x)]"),
        ("p", r"KL(p \| q)"),
        ("q", "H(q)"),
        (r"\pi", r"\sum_x \pi(x) c(x)"),
    ],
)
def test_a_maximum_over_laws_is_not_its_operand(law, objective):
    (found,) = audit_text(rf"$$\max_{{{law}}} {objective} = {objective}$$")
    assert not found.verdict.passed


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        (r"Let $\alpha > 0$.", "proved"),
        (r"Let $0 < \alpha \le 1$.", "proved"),
        (r"Let $\alpha < 0$.", "unchecked"),
        (r"Let $0 > \alpha$.", "unchecked"),
        (r"Let $\alpha = -1$.", "unchecked"),
        ("Over deterministic policies,", "unchecked"),
        ("Over Gaussian policies,", "unchecked"),
        (r"Let $\pi$ be deterministic.", "unchecked"),
    ],
)
def test_the_best_law_needs_all_laws_and_a_positive_temperature(words, verdict):
    best = r"\max_\pi \sum_a \pi(a|s) (Q(s,a) - \alpha \log \pi(a|s))"
    text = rf"{words} $${best} = \alpha \log \sum_a \exp(Q(s,a)/\alpha)$$"
    assert audit_text(text)[-1].verdict == verdict
