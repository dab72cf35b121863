"""False formulas that some reading would make true. Each stands beside a true one that passes."""

import pytest

from bellcheck.audit import audit_text

from .twins import FALSE, TRUE, last

TD = r"The TD error is $$\delta_t = r_t + \gamma V(s_{t+1}) - V(s_t)$$ "

# «true¦false», in the last display.
CASES = {
    "two forms of one letter": r"$$(\vartheta - \theta)^2 = «\theta^2 - 2\theta\vartheta + \vartheta^2¦0»$$",
    "a lower value": r"$$\underline{V}(s) - V(s) = «-(V(s) - \underline{V}(s))¦0»$$",
    "a result with one policy twice": r"We have $$L_\pi(\pi) = J(\pi)$$ Hence $$J(«\pi¦\pi'») \ge L_\pi(«\pi¦\pi'») - \alpha^2$$",
    "a fixed point": r"Suppose $$x^* = f(x^*)$$ Then $$|\max_x f(x) - «\max¦\min»_x g(x)| \le \max_x |f(x) - g(x)|$$",
    "the sign before dots": r"$$V^\pi(s) = E_\pi[R_{t+1} + \gamma R_{t+2} «+¦-» \dots | S_t = s]$$",
    "errors summed with no discount": TD + r"The GAE is $$\hat A_t = \sum_{l=0}^{T-1-t} («\gamma¦»\lambda)^l \delta_{t+l}$$",
    "an error with no average reward": r"We study the average reward, and $$G_t = R_{t+1} + \gamma G_{t+1}$$ So $$\delta_t = R_{t+1} + «\gamma¦» V(S_{t+1}) - V(S_t)$$",
    "one iterate twice": r"TD(0) is $$V_{«t+1¦t»}(s_t) = V_t(s_t) + \alpha (r_t + \gamma V_t(s_{t+1}) - V_t(s_t))$$",
    "one weight twice": r"$$w_{«t+1¦t»} = w_t + \alpha [R_{t+1} + \gamma \hat v(S_{t+1},w) - \hat v(S_t,w)] \nabla \hat v(S_t,w)$$",
    "the sign of an entropy": r"$$Q(s,a) \leftarrow r(s,a) + \gamma E_{s' \sim P, a' \sim \pi}[Q(s',a') «-¦+» \alpha \log \pi(a'|s')]$$",
    "noise": r"$$\mathrm{Var}[X + «c¦\epsilon»] = \mathrm{Var}[X]$$",
    "an action that moves": r"Let $a = \mu_\theta(s)$. Then $$\nabla_\theta «r(s,b)¦Q(s,a)» = 0$$",
    "values of costs": r"We minimise costs $c(s,a)$. Then $$\mathcal{B} V_\pi «\le¦\ge» \mathcal{B}_\pi V_\pi$$",
    "a bandit's values": r"$$\sum_a «\pi(a)¦q_*(a)» = 1$$",
    "a difference that an earlier result makes 0": r"We have $$\nabla f(x) = E[g(X)]$$ Hence $$2 (E[g(X)] - \nabla f(x)) = «2¦3» (E[g(X)] - \nabla f(x))$$",
    "a range that a tail bound lacks": r"Rewards lie in $[0,«1¦10»]$. By Hoeffding, $$P(\bar X_n - \mu \ge u) \le e^{-2nu^2}$$",
    "a range of the samples": r"Let $X_i \in [«0¦-1»,1]$. By Hoeffding, $$P(\bar X_n - \mu \ge u) \le e^{-2nu^2}$$",
    "another unit than the words give": r"In «thousands¦percent», $$2000 + 3000 = 5$$",
    "an earlier zero": r"We have $$g(s) = 0$$ Hence $$\sum_s (p(s) - q(s)) g(s) = \sum_s p(s) g(s) «-¦+» \sum_s q(s) g(s)$$",
    "a policy that no longer improves": r"«Policy iteration has converged¦Take any policy», so $$V^\pi(s) = \max_a Q^\pi(s,a)$$",
    "independence": r"Let $X$ and $Y$ be «independent¦random». Then $$E[X Y] = E[X] E[Y]$$",
    "an inverse transpose": r"$$y^\top L^{«-\top¦-1»} L^{-1} y = (L^{-1} y)^\top (L^{-1} y)$$",
    "a row among claims": r"$$v = R + \gamma P v \\ (I - \gamma P) v = R \\ v = (I «-¦+» \gamma P)^{-1} R$$",
    "two sets": r"$$\sum_{a \in A} Q(s,a) = \sum_{a \in «\mathcal{A}¦B»} Q(s,a)$$",
    "two sets with no meaning": r"$$\max_{x \in D} f(x) = \max_{x \in «D¦B»} f(x)$$",
    "two samples": r"$$r(s_t^i,a_t^i) - r(s_t^«i¦j»,a_t^«i¦j») = 0$$",
    "a draw of another action": r"$$V^\pi(s_t) = E_{a_t \sim \pi(a_{«t¦t+1»}|s_t)}[Q^\pi(s_t,a_t)]$$",
    "a draw at another state": r"$$V^\pi(s) = E[\sum_{t=0}^\infty \gamma^t r(s_t,a_t) | s_0 = s, a_t \sim \pi(\cdot|s_{«t¦t+1»})]$$",
    "a draw that stays": r"$$Q^\pi(s_t,a_t) = E_{s_{t+1} \sim p(s_{«t+1¦t»}|s_t,a_t)}[r(s_t,a_t) + \gamma V^\pi(s_{t+1})]$$",
    "when a bound is tight": r"For every policy $\pi$, $$(T^\pi V)(s) «\le¦\ge» (T^* V)(s),$$ with equality when $\pi$ is greedy for $V$.",
    "a discount by another letter": r"With discount factor $\alpha$, $$(TJ)(i) = \min_u \sum_j p_{ij}(u) (g(i,u,j) + \alpha J(j)).$$ If $e$ is the vector of all ones and $r$ is any scalar, $$(T(J + r e))(i) = (TJ)(i) + «\alpha¦» r$$",
    "a reward whose step is said": r"Write $r_t = r(s_t,a_t)$ and $\rho_k = \pi(a_k|s_k) / \mu(a_k|s_k)$. Then $$E_\pi[\sum_{t=0}^{H-1} \gamma^t r_t] = E_\mu[\sum_{t=0}^{H-1} \gamma^t (\prod_{k=0}^{«t¦t-1»} \rho_k) r_t]$$",
    "a product of samples": r"$$\log \prod_{i=1}^n p(x_i) = «\sum¦\prod»_{i=1}^n \log p(x_i)$$",
    "a policy that is optimal in an estimated model": r"Let $\pi$ be an optimal policy«¦ in the estimated MDP». Then $$V^\pi(s) = \max_a Q^\pi(s,a)$$",
    "a letter that only means have": r"$$E[\max(X, Y)] «\ge¦=» \max(E[X], E[Y])$$",
    "a maximum of means": r"$$E[\max_a Q(s,a)] «\ge¦=» \max_a E[Q(s,a)]$$",
    "a gradient of a call": r"$$\nabla_\theta (f(x) g(x)) = g(x) \nabla_\theta f(x) «+¦-» f(x) \nabla_\theta g(x)$$",
    "a primed law": r"Let $d$ be the stationary distribution. Then $$\sum_s d(s) V^\pi(s) = \sum_s «d¦d'»(s) \sum_a \pi(a|s) Q^\pi(s,a)$$",
    "a weight's index": r"$$\sum_{t=0}^T «w¦w_t» r_t = «w¦w_0» \sum_{t=0}^T r_t$$",
    "numbered sets": r"$$\sum_{s' \in «S¦S_1»} P(s'|s,a) = 1$$",
    "the actions of another state": r"$$Q^*(s,a) = r(s,a) + \gamma \sum_{s'} P(s'|s,a) \max_{b \in A(«s'¦s»)} Q^*(s',b)$$",
    "two action sets": r"$$\max_{a \in A(s)} Q(s,a) = \max_{a \in A(«s¦s'»)} Q(s,a)$$",
    "the transitions of two steps": r"With horizon $H$, $$\sum_{s'} P_h(s'|s,a) (V(s') + 1) = 1 + \sum_{s'} P_{«h¦h+1»}(s'|s,a) V(s')$$",
    "the policy of another step": r"With horizon $H$, $$V_h^\pi(s) = \sum_a \pi_{«h¦h+1»}(a|s) Q_h^\pi(s,a)$$",
    "the best actions": r"$$\sum_{a \in «A¦A^*»} \pi(a|s) V(s) = V(s)$$",
    "a part of a law's values": r"$$\sum_{«x¦x > 0»} p(x) c = c$$",
    "a set less one state": r"$$\sum_{s' \in \mathcal{S} «¦\setminus \{s\}»} P(s'|s,a) = 1$$",
    "all actions but the last": r"$$V^\pi(s) = \sum_{a=1}^{|A| «¦- 1»} \pi(a|s) Q^\pi(s,a)$$",
    "the size of another set": r"$$V^\pi(s) = \sum_{a=1}^{|«A¦S»|} \pi(a|s) Q^\pi(s,a)$$",
    "all chances but the last": r"$$\sum_{i=1}^{n «¦- 1»} p_i = 1$$",
    "all values but the first": r"$$E_{x \sim p}[f(x)] = \sum_{i=«1¦2»}^n p(x_i) f(x_i)$$",
    "all states but the first": r"$$Q^\pi(s,a) = r(s,a) + \gamma \sum_{j=«1¦2»}^n P(s_j|s,a) V^\pi(s_j)$$",
    "an integral over another set": r"$$Q^\pi(s,a) = r(s,a) + \gamma \int_{«S¦A»} P(s'|s,a) V^\pi(s') ds'$$",
    "an integral over a part": r"$$\int«¦_{x > 0}» p(x) f(x) dx = E_{x \sim p}[f(x)]$$",
    "an integral backwards": r"$$\int_{«-¦»\infty}^{«¦-»\infty} p(x) f(x) dx = E_{x \sim p}[f(x)]$$",
    "minus infinity": r"$$\sum_{k=0}^{«¦-»\infty} \gamma^k = \frac{1}{1-\gamma}$$",
    "rewards among the states": r"$$p(s'|s,a) = \sum_{r \in \mathcal{«R¦S»}} p(s',r|s,a)$$",
    "a class of policies": r"$$V^*(s) = \max_{\pi \in \Pi«¦_\theta»} V^\pi(s)$$",
    "a logarithm to its index": r"$$D_{KL}(p \| q) = \sum_x p(x) \log_«2¦x» \frac{p(x)}{q(x)}$$",
    "a number rounded the wrong way": r"$$\frac{10}{3} \approx «3.3¦3.4»$$",
    "a return that starts at its own time": r"Let $$V^\pi(s) = E[\sum_{t=0}^\infty \gamma^t r_t | s_0 = s]$$ So $$V^\pi(s) = E[r_«0¦1» + \gamma V^\pi(s_1) | s_0 = s]$$",
    "the inverse of a product": r"$$(A B)^{-1} = «B^{-1} A^{-1}¦A^{-1} B^{-1}»$$",
    "an outer product": r"$$\mathbf{x}^\top \mathbf{y} = «\mathbf{y}^\top \mathbf{x}¦\mathbf{x} \mathbf{y}^\top»$$",
    "a lost transpose": r"$$(r + \gamma w^\top y - w^\top x) x = r x - x (x - \gamma y)«^\top¦» w$$",
    "a policy over its parameterised one": r"$$\sum_a \pi(a|s) \frac{\pi_\theta(a|s)}{\pi(a|s)} Q(s,a) = \sum_a \pi«_\theta¦»(a|s) Q(s,a)$$",
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_the_true_one_passes(name):
    assert last(CASES[name], TRUE).verdict.passed


@pytest.mark.parametrize("name", CASES)
def test_the_false_one_does_not(name):
    assert not last(CASES[name], FALSE).verdict.passed


def test_a_body_that_is_not_read_does_not_get_its_symbols_usual_meaning():
    body = r"\frac{\Pr_\pi[A_t, \ldots, S_h | R_t]}{\Pr_b[A_t, \ldots, S_h | R_t]}"
    ratios = r"\prod_{k=t}^h \frac{\pi(A_k|S_k)}{b(A_k|S_k)}"
    assert audit_text(rf"$$\rho_{{t:h}} = {body} = {ratios}$$")[-1].verdict == "unchecked"


def test_a_row_among_claims_is_no_definition():
    rows = r"Q^1(s,a) = R(s,a) \\ Q^2(s,a) = R(s,a) + \sum_{s'} T(s,a,s') \sum_{a'} R(s',a')"
    found = audit_text(rf"With $h$ steps left, $$Q^0(s,a) = 0 \\ {rows}$$")
    assert found[-1].verdict == "unchecked"


def test_an_iterate_is_one_after_the_table_that_it_uses():
    update = r"$$Q_{k+%d}(s,a) \leftarrow r(s,a) + \gamma \sum_{s'} P(s'|s,a) \max_b Q_k(s',b)$$"
    assert [audit_text(update % gap)[0].verdict for gap in (1, 2)] == ["proved", "suspect"]
