"""Steps of the usual derivations, in the shorthand of lecture notes, each beside its slip."""

import re

import pytest

from bellcheck.audit import audit_text

# «right¦wrong», in the last display.
CASES = {
    "braces over sums": r"$$v_\pi(s) = \underbrace{\sum_a \pi(a|s)}_{\text{agent}} \underbrace{\sum_{s',r} p(s',r|s,a)}_{\text{world}} [r + «\gamma¦\gamma^2» v_\pi(s')]$$",
    "a trajectory listed to its last action": r"$$\underbrace{p_\theta(s_1,a_1,\dots,s_T,a_T)}_{p_\theta(\tau)} = p(s_1) \prod_{t=«1¦2»}^T \pi_\theta(a_t|s_t) p(s_{t+1}|s_t,a_t)$$",
    "a trajectory in other letters": r"$$\nabla_\theta \log p_\theta(\tau) = \sum_{t=0}^{T-1} \nabla_\theta «\log¦» \pi_\theta(u_t|x_t)$$",
    "a mean over a disturbance": r"$$\mathbb{E}_w[\min_u F(u,w)] «\le¦\ge» \min_u \mathbb{E}_w[F(u,w)]$$",
    "the mean of a largest estimate": r"$$\mathbb{E}[\max_a \hat Q(s,a)] «\ge¦\le» \max_a \mathbb{E}[\hat Q(s,a)]$$",
    "a recursion after an example": r"Here $\lambda = 0.5$. $$G_t^\lambda = R_{t+1} + \gamma («(1-\lambda) V(S_{t+1}) + \lambda¦\lambda V(S_{t+1}) + (1-\lambda)» G_{t+1}^\lambda)$$",
    "Euler's number": r"$$\frac{e}{e + 1} \approx 0.731$$",
    "a row of the kernel": r"$$Q^\pi(s,a) = R(s,a) + «\gamma¦\gamma^2» \langle P(s,a), V^\pi \rangle$$",
    "an operator written as a function": r"Let $$f(v) := \max_\pi (r_\pi + \gamma P_\pi v).$$ Then $$\|f(v_1) - f(v_2)\|_\infty \le «\gamma¦\gamma^2» \|v_1 - v_2\|_\infty$$",
    "two numbered tables": r"$$\|\mathcal{T} Q_1 - \mathcal{T} Q_2\|_\infty \le «\gamma¦\gamma^2» \|Q_1 - Q_2\|_\infty$$",
    "a policy beside iterates": r"Iterate $$J_{k+1} = T J_k.$$ With discount $\gamma$, a policy $\mu$ has $$J_\mu = «¦\gamma» T_\mu J_\mu$$",
    "ones as e": r"With discount $\gamma$, $$T(V + c e) = T V + «\gamma¦» c e$$",
    "an operand of any letter": r"With discount $\gamma$, $$\mathcal{T}(W + c \mathbf{1}) = \mathcal{T} W + «\gamma¦» c \mathbf{1}$$",
    "monotone": r"With discount $\gamma$, $$J \le J' \implies T J «\le¦\ge» T J'$$",
    "a function of pairs under an operator": r"$$|(T f)(s,a) - (T g)(s,a)| \le «\gamma¦\gamma^2» \max_{s',a'} |f(s',a') - g(s',a')|$$",
    "a Neumann series": r"$$(I - \gamma P)^{-1} r = \sum_{t=«0¦1»}^\infty \gamma^t P^t r$$",
    "a series of vectors within itself": r"$$r_\pi + \gamma P_\pi r_\pi + \gamma^2 P_\pi^2 r_\pi + \cdots = r_\pi + «\gamma¦\gamma^2» P_\pi (r_\pi + \gamma P_\pi r_\pi + \cdots)$$",
    "a gradient over a whole trajectory": r"$$\nabla_\theta J(\theta) = \mathbb{E}_{\tau \sim \pi_\theta}[«\sum_{t=0}^T¦» \nabla_\theta \log \pi_\theta(a_t|s_t) \sum_{k=t}^T r(s_k,a_k)]$$",
    "a reward of two states": r"$$Q^\pi(s,a) = \sum_{s'} P(s'|s,a) [R(s,s') + «\gamma¦\gamma^2» V^\pi(s')]$$",
    "a timed reward under a sum over states": r"$$Q^\pi(s,a) = \sum_{s'} P(s'|s,a) [R_{t+1} + «\gamma¦\gamma^2» V^\pi(s')]$$",
    "states with numbers": r"$$Q^\pi(s_i,a) = r(s_i,a) + «\gamma¦\gamma^2» \sum_j P(s_j|s_i,a) V^\pi(s_j)$$",
    "the next state first": r"$$\sum_{s'} T(s',a,s) = 1$$ and $$Q^\pi(s,a) = r(s,a) + «\gamma¦\gamma^2» \sum_{s'} T(s',a,s) V^\pi(s')$$",
    "values by another letter": r"$$\nu_\pi(s) = \sum_a \pi(a|s) [r(s,a) + «\gamma¦\gamma^2» \sum_{s'} P(s'|s,a) \nu_\pi(s')]$$",
    "a mean with its start": r"$$\sum_s \mu(s) V^\pi(s) = \mathbb{E}^\pi_\mu[\sum_{t=«0¦2»}^\infty \gamma^t r(s_t,a_t)]$$",
    "a matrix for each action": r"$$v^* = \max_a (R^a + «\gamma¦\gamma^2» P^a v^*)$$",
    "a logarithm's base": r"$$\log_2 (x y) = \log_2 x «+¦-» \log_2 y$$",
    "odd powers": r"$$3\gamma + 3\gamma^3 + \dots = \frac{3«\gamma¦»}{1 - \gamma^2}$$",
    "zeros in a series": r"$$0 + \gamma + 0 + \gamma^3 + \dots = \frac{\gamma}{1 - \gamma«^2¦»}$$",
    "a series of numbers": r"$$4 + 2 + \dots + 8 \cdot 0.5^n = 8 (1 - 0.5^{«n¦n+1»})$$",
    "zeros up to the last term": r"$$0 + \gamma \cdot 0 + \dots + \gamma^{n-1} \cdot 5 = 5 \gamma^{«n-1¦n»}$$",
    "a move between two letters": r"$$Q^\pi(x,a) = \mathcal{R}_x^a + «\gamma¦\gamma^2» \sum_y \mathcal{P}_{xy}^a V^\pi(y)$$",
    "a move with an arrow": r"$$q_\pi(s,a) = \mathcal{R}_s^a + «\gamma¦\gamma^2» \sum_{s'} \mathcal{P}_{s \to s'}^a v_\pi(s')$$",
    "exploration shared among m": r"Let $\pi'$ be $\epsilon$-greedy with respect to $q_\pi$. $$\sum_a \pi'(a|s) q_\pi(s,a) = \epsilon/m \sum_a q_\pi(s,a) + (1 «-¦+» \epsilon) \max_a q_\pi(s,a)$$",
    "exploration by cases": r"An $\epsilon$-greedy policy: $$\pi(a|s) = \begin{cases} \epsilon/m + 1 - \epsilon & \text{if } a = \arg\max Q(s,a) \\ \epsilon/m & \text{otherwise} \end{cases}$$ Let $\pi'$ be $\epsilon$-greedy with respect to $q_\pi$. $$q_\pi(s,\pi'(s)) = \sum_a \pi'(a|s) q_\pi(s,a) = \frac{\epsilon}{m} \sum_a q_\pi(s,a) + (1 «-¦+» \epsilon) \max_a q_\pi(s,a)$$",
    "a sum over returns": r"$$\mathbb{E}_\pi[G_{t+1} | S_t = s] = \sum_{g'} g' p(g'|s) = \sum_{g'} g' \sum_{a,s',r} p(g'|s',r,a,s) p(s',r|s,a) \pi(a|s) = \sum_{a,s',r} \pi(a|s) p(s',r|s,a) v_\pi(«s'¦s»)$$",
    "a sum over returns as events": r"$$v_\pi(s) = \sum_g g \Pr(G_{«t¦t+1»} = g | S_t = s)$$",
    "the model has no gradient": r"$$\nabla_\theta \log \rho_0(s_0) + \sum_{t=0}^{T-1} (\nabla_\theta \log \pi_\theta(a_t|s_t) + \nabla_\theta \log P(s_{t+1}|s_t,a_t)) = \sum_{t=«0¦1»}^{T-1} \nabla_\theta \log \pi_\theta(a_t|s_t)$$",
    "a policy with other parameters": r"$$\nabla_\omega J = \frac{1}{1-\gamma} \sum_s d^\pi(s) \sum_a \nabla_\omega «¦\log» \pi(a|s,\omega) q_\pi(s,a)$$",
    "visits written out": r"Let $$\rho_\pi(s) = P(s_0 = s) + \gamma P(s_1 = s) + \gamma^2 P(s_2 = s) + \dots$$ Then $$\eta(\tilde\pi) = \eta(\pi) + \sum_s \rho_{«\tilde\pi¦\pi»}(s) \sum_a \tilde\pi(a|s) A_\pi(s,a)$$",
    "a return with the discount on it": r"Put $$r_t^\gamma = r_{t+1} + \gamma r_{t+2} + \gamma^2 r_{t+3} + \dots$$ Then $$V^\pi(s) = \mathbb{E}_\pi[«¦\gamma» r_t^\gamma | s_t = s]$$",
    "a return in one example": r"The pole falls at the end, so $$G_t = -\gamma^{T-t-1}.$$ In general $$q_\pi(s,a) = \mathbb{E}_\pi[R_{t+1} + «\gamma¦\gamma^2» G_{t+1} | s, a]$$",
    "a labelled value": r"$$V^\pi_{new}(s) = \mathbb{E}_\pi[\sum_{t=0}^\infty \gamma^t (r_t + c) | s_0 = s] = V^\pi(s) + \frac{«c¦c \gamma»}{1-\gamma}$$",
    "a utility of a sequence": r"$$U([r_0, \dots, r_\infty]) = \sum_{t=0}^\infty \gamma^t r_t = r_0 + \sum_{t=«1¦0»}^\infty \gamma^t r_t$$",
    "a chain that solves its equation": r"With $\gamma = 0.9$, $$v_*(A) = 10 + \gamma^5 v_*(A) = \frac{10}{1 - 0.9^{«5¦4»}}$$",
    "a blackboard variance": r"$$\mathbb{V}[k X + b] = «k^2¦k» \mathbb{V}[X]$$",
    "a sum of variances": r"$$\mathrm{Var}(X - cY) = \mathrm{Var}(X) + c^2 \mathrm{Var}(Y) «-¦+» 2 c \mathrm{Cov}(X,Y)$$",
    "a lost condition": r"$$\mathbb{E}[X | Z = z] = \sum_y \mathbb{E}[X | Y = y«, Z = z¦»] \Pr(Y = y | Z = z)$$",
    "a lost condition in a chance": r"$$p(x,y|z) = p(x|y,z) p(y«|z¦»)$$",
    "softplus": r"$$\log(1 - \tanh^2(z)) = 2 (\log 2 - z - \mathrm{softplus}(«-¦»2z))$$",
    "tanh without brackets": r"$$\log(1 - \tanh^2 z) = \log \frac{4 e^{-2z}}{(1 + e^{-2z})^2}$$",
    "the entropy of a Gaussian": r"$$\frac12 \log(2\pi\sigma^2) + «\frac12¦1» = \frac12 \log(2\pi e \sigma^2)$$",
    "a soft maximum": r"$$\max_i Q_i «\le¦\ge» \tau \log \sum_i e^{Q_i/\tau}$$",
    "one weight of a regression": r"$$\frac{\partial}{\partial w_m} \frac12 (y - \sum_k w_k f_k(x))^2 = «-¦»(y - \sum_k w_k f_k(x)) f_m(x)$$",
    "a bandit's baseline": r"$$\mathbb{E}_a[b \nabla \log \pi_\theta(a)] = b \sum_a \nabla «¦\log» \pi_\theta(a)$$",
    "the gradient of a loss": r"Minimise $$L(\theta) = \mathbb{E}_{(s,a,r,s') \sim D}[(y - Q(s,a;\theta))^2],$$ whose gradient is $$\nabla_\theta L = «-¦»2 \mathbb{E}[(y - Q(s,a;\theta)) \nabla_\theta Q(s,a;\theta)]$$",
    "the gradient of a loss with its target": r"Minimise $$L(w) = \mathbb{E}_{(s,a,r,s') \sim U(D)}[(r + \gamma \max_{a'} Q(s',a';w^-) - Q(s,a;w))^2],$$ whose gradient is $$\nabla_w L(w) = «-¦»2 \mathbb{E}_{(s,a,r,s') \sim U(D)}[(r + \gamma \max_{a'} Q(s',a';w^-) - Q(s,a;w)) \nabla_w Q(s,a;w)]$$",
    "the gradient of a batch loss": r"Let $$y_j = r_j + \gamma Q_{w^{targ}}(s'_j, \mu(s'_j))$$ $$L(w) = \frac1M \sum_{j=1}^M (y_j - Q_w(s_j,a_j))^2.$$ So $$\nabla_w L = «-¦»\frac2M \sum_{j=1}^M (y_j - Q_w(s_j,a_j)) \nabla_w Q_w(s_j,a_j)$$",
    "the gradient of a weighted error": r"Let $$L(w) = \frac12 \sum_s \mu(s) (V^\pi(s) - V_w(s))^2.$$ So $$\nabla_w L = «-¦»\sum_s \mu(s) (V^\pi(s) - V_w(s)) \nabla_w V_w(s)$$",
    "bare functions under a law": r"$$\mathrm{Var}_{x \sim q}[f(x) \frac{p(x)}{q(x)}] = \mathbb{E}_{x \sim q}[(f \frac{p}{q})^2] - (\mathbb{E}_{x \sim «p¦q»}[f])^2$$",
    "a bare weight": r"Let $w = p/q$. $$\mathbb{E}_q[w f] = \mathbb{E}_{«p¦q»}[f]$$",
    "a weight with its argument": r"Let $w(x) = p(x)/q(x)$. $$\mathbb{E}_q[w] = \int q(x) \frac{p(x)}{q(x)} dx = 1$$",
    "a Gaussian score": r"The policy is Gaussian with mean $\mu_\theta(s)$. $$\nabla_\theta \log \pi_\theta(a|s) = \frac{a - \mu_\theta(s)}{\sigma«^2¦»} \nabla_\theta \mu_\theta(s)$$",
    "a Gaussian score with features": r"Let $\mu(s) = \phi(s)^T \theta$ and $a \sim N(\mu, \sigma^2)$. $$\nabla_\theta \log \pi_\theta(s,a) = \frac{(a - \mu(s)) \phi(s)}{«¦2»\sigma^2}$$",
    "a Gaussian log density": r"$$\log \pi(a|s) = -\frac{(a - m)^2}{2\sigma^2} «-¦+» \log \sigma - \frac12 \log 2\pi$$",
    "a softmax score": r"Let $\pi_\theta(s,a) \propto e^{\phi(s,a)^T \theta}$. $$\nabla_\theta \log \pi_\theta(s,a) = \phi(s,a) «-¦+» \mathbb{E}_{\pi_\theta}[\phi(s,\cdot)]$$",
    "arguments left out": r"$$\sum_a \pi(a|s) (Q^\pi(s,a) - V^\pi(s)) = \sum_a \pi Q^\pi - V^\pi = 0$$",
    "an evidence bound": r"$$\log \int_z p(x|z) p(z) \frac{q_i(z)}{q_i(z)} = \log \mathbb{E}_{z \sim q_i}\left[\frac{p(x|z) p(z)}{q_i(z)}\right]$$",
    "a bound on maxima": r"$$|\max_a f(a) - \max_a g(a)| \le \«max¦min»_a |f(a) - g(a)|$$",
    "an unrolled average": r"$$Q_{n+1} = Q_n + \alpha [R_n - Q_n] = \alpha R_n + (1-\alpha) Q_n = \dots = (1-\alpha)^n Q_1 + \sum_{i=1}^n \alpha (1-\alpha)^{«n-i¦n-i+1»} R_i$$",
    "a backup with plain letters": r"$$Q(s,a) = R(s,a) + \gamma \sum_{s'} T(s,a,s') \max_{a'} Q(«s'¦s»,a')$$",
    "a backwards bound": r"Policy iteration takes greedy steps. $$\max_a q_\pi(s,a) «\ge¦\le» \sum_a \pi(a|s) q_\pi(s,a)$$",
    "a squared deviation": r"$$\mathbb{E}[(y - Q)^2] = (\mathbb{E}[y] - Q)^2 «+¦-» \mathrm{Var}[y]$$",
    "a solved share": r"$$m = (1-p) m + q (1 - m) \Rightarrow m = \frac{q}{p «+¦-» q}$$",
    "decimal commas": r"With $\gamma = 0,9$, $$-1 + 0,9 \cdot (0,8 \cdot (-2) + 0,2 \cdot (-4)) = «-3,16¦-3,61»$$",
    "advantages of every length": r"Let $\delta_t = r_t + \gamma V(s_{t+1}) - V(s_t)$ and $$\hat A_t^{(k)} = \sum_{l=0}^{k-1} \gamma^l \delta_{t+l}.$$ $$\hat A_t^{GAE} := (1-\lambda)(\hat A_t^{(1)} + \lambda \hat A_t^{(2)} + \lambda^2 \hat A_t^{(3)} + \dots) = (1-\lambda)(\delta_t + \lambda (\delta_t + \gamma \delta_{t+1}) + \lambda^2 (\delta_t + \gamma \delta_{t+1} + \gamma^2 \delta_{t+2}) + \dots) = (1-\lambda)(\delta_t (1 + \lambda + \lambda^2 + \dots) + \gamma \delta_{t+1} (\lambda + \lambda^2 + \lambda^3 + \dots) + \gamma^2 \delta_{t+2} (\lambda^2 + \lambda^3 + \lambda^4 + \dots) + \dots) = (1-\lambda)(\delta_t \frac{1}{1-\lambda} + \gamma \delta_{t+1} \frac{\lambda}{1-\lambda} + \gamma^2 \delta_{t+2} \frac{\lambda^2}{1-\lambda} + \dots) = \sum_{l=«0¦1»}^\infty (\gamma\lambda)^l \delta_{t+l}$$",
    "a variance as a letter": r"$$\text{Var} = E[(g(\tau)(r(\tau) - b))^2] - E[g(\tau) r(\tau)]^2$$ $$\frac{d \text{Var}}{db} = -2 E[g(\tau)^2 r(\tau)] «+¦-» 2 b E[g(\tau)^2]$$",
    "soft values with plain letters": r"Then $$V(s) = \mathbb{E}_{a \sim \pi}[Q(s,a)] + \alpha \mathcal{H}(\pi(\cdot|s)) = \mathbb{E}_{a \sim \pi}[Q(s,a) «-¦+» \alpha \log \pi(a|s)]$$",
    "a control variate": r"Let $$f_c = f - c (h - \mathbb{E}[h]).$$ Then $$\mathbb{V}[f_c] = \mathbb{V}[f] - 2c \mathrm{Cov}(f,h) + c«^2¦» \mathbb{V}[h]$$",
    "an operator that says greedy": r"Choose $\pi'$ with $$T^{\pi'} V^\pi = T V^\pi.$$ Then $$V^{\pi'} «\ge¦\le» V^\pi$$",
    "numbered functions under an operator": r"$$|\mathcal{T} W_1(x) - \mathcal{T} W_2(x)| \le \gamma«¦^2» \max_a |\sum_y p(y|x,a) (W_1(y) - W_2(y))|$$",
    "a variance with a baseline": r"$$\mathrm{Var}[f - b] = \mathrm{Var}[f] «-¦+» 2 \mathrm{Cov}(f,b) + \mathrm{Var}[b]$$",
    "an inverse": r"$$v = R + \gamma P v \\ v = (I «-¦+» \gamma P)^{-1} R$$",
    "the second unknown of a system": r"$$\begin{cases} x = 3 + 0.5y \\ y = 1 + 0.5x + 0.25y \end{cases} \implies x = 5.5, \; y = «5¦4.5»$$",
    "a discount after a rollout": r"$$R(\tau) = \sum_{t=0}^{T-1} \gamma^t r(s_t,a_t)$$ $$\nabla_\theta \log p_\theta(\tau) = \sum_{t=0}^{T-1} \nabla_\theta \log \pi_\theta(a_t|s_t)$$ $$Q^\pi(s,a) = r(s,a) + «\gamma¦» \sum_{s'} P(s'|s,a) V^\pi(s')$$",
    "a second form of a return": r"$$G_t^\lambda = (1-\lambda) \sum_{n=1}^\infty \lambda^{n-1} G_{t:t+n} \\ G_t^\lambda = (1-\lambda) \sum_{n=1}^{T-t-1} \lambda^{n-1} G_{t:t+n} + \lambda^{T-t«-1¦»} G_t$$",
    "a variance within a mean": r"$$E[E[X^2|Y]] = E[Var(X|Y) «+¦-» E[X|Y]^2]$$",
    "a random count": r"$$\mathrm{Var}[N] = \mathbb{E}[N^2] - «¦2» \mathbb{E}[N]^2$$",
    "a solved baseline": r"$$\frac{d}{db} (f b^2 - 2 g b) = 2 f b - 2 g = 0$$ so $$b^* = \frac{«g¦2 g»}{f}$$",
}
# Their slips are not decided.
OPEN = (
    "softplus",
    "a soft maximum",
    "a bare weight",
    "a second form of a return",
)


def verdicts(name, which):
    text = re.sub("«(.*?)¦(.*?)»", rf"\{which}", CASES[name])
    before, display, after = text.rsplit("$$", 2)
    found = audit_text(f"{before}\n$${display}$${after}")
    return [f.verdict for f in found if f.place.line > 1 and not f.inline]


@pytest.mark.parametrize("name", CASES)
def test_the_right_form_passes(name):
    found = verdicts(name, 1)
    assert any(verdict.passed for verdict in found)
    assert all(verdict.passed or verdict == "definition" for verdict in found)


@pytest.mark.parametrize("name", [n for n in CASES if "«" in CASES[n] and n not in OPEN])
def test_the_slip_is_caught(name):
    assert {"refuted", "suspect"} & set(verdicts(name, 2))


@pytest.mark.parametrize("name", OPEN)
def test_a_slip_that_is_not_decided_says_so(name):
    assert verdicts(name, 2)[-1] == "unchecked"


def test_the_first_reward_is_not_the_objective():
    (found,) = audit_text(r"Hence $$J(\pi) = \mathbb{E}_\pi[r_0]$$")
    assert found.verdict == "refuted"


def test_backward_induction_needs_no_discount():
    update = r"$$Q_t(s,a) \leftarrow r(s,a) + \mathbb{E}[V_{t+1}(s')]$$"
    first, *_ = audit_text(update + r" Elsewhere, $$y = r + \gamma \max_b Q(s',b)$$")
    assert first.verdict not in ("refuted", "suspect")


@pytest.mark.parametrize(
    "formula",
    [
        r"\nabla_\theta r_\theta(s,a) = 0",
        r"\nabla_\phi \log p_\phi(s'|s,a) = 0",
        r"\nabla_\theta \log \hat P(s'|s,a;\theta) = 0",
        r"\nabla_\theta f(a) = -\nabla_a f(a) \nabla_\theta a",
        r"\nabla_\theta \log \sigma = 0",
        r"\mathbb{E}[b g] = \mathbb{E}[b] \mathbb{E}[g]",
        r"\mathbb{E}[1/N] = 1/\mathbb{E}[N]",
        r"\mathbb{E}[\gamma^T] = \gamma^{\mathbb{E}[T]}",
        r"\mathbb{E}[\epsilon^2] = \mathbb{E}[\epsilon]^2",
    ],
)
def test_what_may_vary_is_not_taken_for_a_constant(formula):
    assert not audit_text(f"Hence $${formula}$$")[-1].verdict.passed


def test_a_factor_that_leaves_a_mean_is_said_to_be_fixed():
    (found,) = audit_text(r"Hence $$\mathbb{E}[X Y] = X \mathbb{E}[Y]$$")
    assert "for a fixed $X$" in found.message


def test_a_density_that_is_taken_for_a_gaussian_says_so():
    (found,) = audit_text(re.sub("«(.*?)¦.*?»", r"\1", CASES["a Gaussian log density"]))
    assert "for a Gaussian policy" in found.message
