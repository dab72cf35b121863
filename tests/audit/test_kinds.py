"""Forms that notes keep coming back to, each beside its slip: «right¦wrong» in the last display."""

import re

import pytest

from bellcheck.audit import audit_text

# The right form passes, and the slip is a fault.
REFUTED = {
    "a sum that solves a backward recursion": r"Put $b_T = 0$ and $b_t = r_t + \gamma b_{t+1}$. Unrolling, $$b_t = \sum_{k=t}^{T-1} \gamma^{«k-t¦k»} r_k$$",
    "a sum that solves a forward recursion": r"The rule is $$m_{n+1} = m_n + \alpha (y_n - m_n).$$ Hence $$m_{n+1} = (1-\alpha)^n m_1 + \sum_{i=1}^n \alpha (1-\alpha)^{«n-i¦n-i+1»} y_i$$",
    "a greedy step": r"With discount $\gamma$, improve the policy by $$\pi'(s) = \arg\max_a \left[r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^\pi(«s'¦s»)\right]$$",
    "a greedy step with random rewards": r"With discount $\gamma$, improve the policy by $$\pi'(s) = \arg\max_a \sum_{s',r} p(s',r|s,a) [r + «\gamma¦» v_\pi(s')]$$",
    "a greedy step the wrong way": r"With discount $\gamma$ and rewards, improve the policy by $$\pi_{k+1}(s) \in \arg\«max¦min»_a \sum_{s'} T(s,a,s') [R(s,a,s') + \gamma V_k(s')]$$",
    "a semi-gradient step": r"$$w \leftarrow w + \alpha [R_{t+1} + \gamma \hat v(S_{t+1}, w) «-¦+» \hat v(S_t, w)] \nabla \hat v(S_t, w)$$",
    "a step against the gradient": r"$$\mathbf{w}_{t+1} = \mathbf{w}_t «+¦-» \alpha [G_t - \hat v(S_t, \mathbf{w}_t)] \nabla \hat v(S_t, \mathbf{w}_t)$$",
    "a step with a target network": r"$$\theta \leftarrow \theta + \alpha (r + \gamma \max_{a'} Q(«s'¦s», a'; \theta^-) - Q(s,a;\theta)) \nabla_\theta Q(s,a;\theta)$$",
    "a step along a named error": r"Let $\delta = R + \gamma \hat v(S', w) - \hat v(S, w)$. $$w \leftarrow w «+¦-» \alpha \delta \nabla \hat v(S, w)$$",
    "a step size that varies": r"$$Q(s_t,a_t) \gets Q(s_t,a_t) + \alpha_t [r_t + \gamma Q(s_{t+1},a_{«t+1¦t»}) - Q(s_t,a_t)]$$",
    "a step size by visits": r"$$Q(s,a) \leftarrow Q(s,a) + \alpha_{N(s,a)} (r + \gamma \max_{a'} Q(s',a') «-¦+» Q(s,a))$$",
    "a weight that one side lost": r"$$\mathbb{E}_{a \sim \pi}[f(s,a) - \tau \log \pi(a|s)] = \mathbb{E}_{a \sim \pi}[f(s,a)] + «\tau¦» H(\pi(\cdot|s))$$",
    "an operator in small letters": r"Let $\mathfrak{t}(q)(s,a) = r(s,a) + \gamma \sum_{s'} p(s'|s,a) \max_b q(s',b)$. Then $$\mathfrak{t}(Q^*)(s,a) = «¦\gamma» Q^*(s,a)$$",
    "a rate that nobody rounded": r"$$\frac{1 - 0.02}{1 - 0.3} = \frac{«0.98¦0.985»}{0.7}$$",
    "two tables": r"$$Q^A(s,a) \leftarrow Q^A(s,a) + \alpha (r + \gamma Q^B(«s'¦s», \arg\max_b Q^A(s',b)) - Q^A(s,a))$$",
    "a mask for the end of an episode": r"$$Q(s,a) \leftarrow Q(s,a) + \alpha (r + \gamma (1 - d) \max_{a'} Q(s',a') «-¦+» Q(s,a))$$",
    "a Gaussian policy": r"Let $\mu(s) = \phi(s)^\top \theta$ and draw $$a \sim \mathcal{N}(\mu(s), \sigma^2).$$ Then $$\nabla_\theta \log \pi_\theta(s,a) = \frac{(a «-¦+» \mu(s)) \phi(s)}{\sigma^2}$$",
    "a maximum with no index": r"$$Q(s,a) \leftarrow Q(s,a) + \alpha [r + \gamma \max Q(s',a') «-¦+» Q(s,a)]$$",
    "a sum with no index": r"$$Q^\pi(s,a) = r(s,a) + «\gamma¦\gamma^2» \sum P(s'|s,a) V^\pi(s')$$",
    "a small advantage": r"$$a_\pi(s,a) = «q_\pi(s,a) - v_\pi(s)¦v_\pi(s) - q_\pi(s,a)»$$",
    "a label under a brace": r"$$\nabla_\theta V(s) = \underbrace{\sum_a \nabla_\theta \pi_\theta(a|s) Q^\pi(s,a)}_{\psi(s)} + x$$ $$\sum_a \nabla_\theta \pi_\theta(a|s) Q^\pi(s,a) + y = «¦-»\psi(s) + y$$",
    "a system written out with dots": r"$$\begin{bmatrix} v(1) \\ \vdots \\ v(n) \end{bmatrix} = \begin{bmatrix} R_1 \\ \vdots \\ R_n \end{bmatrix} + «\gamma¦\gamma^2» \begin{bmatrix} P_{11} & \dots & P_{1n} \\ \vdots & & \\ P_{n1} & \dots & P_{nn} \end{bmatrix} \begin{bmatrix} v(1) \\ \vdots \\ v(n) \end{bmatrix}$$",
    "an exploring improvement": r"For any $\varepsilon$-greedy policy $\pi$ the $\varepsilon$-greedy policy $\pi'$ with respect to $q_\pi$ is an improvement."
    + "\n\n"
    + r"Proof: $$\sum_a \pi'(a|s) q_\pi(s,a) = \frac{\varepsilon}{|\mathcal{A}|} \sum_a q_\pi(s,a) + (1 «-¦+» \varepsilon) \max_a q_\pi(s,a) \ge \frac{\varepsilon}{|\mathcal{A}|} \sum_a q_\pi(s,a) + (1-\varepsilon) \sum_a \frac{\pi(a|s) - \frac{\varepsilon}{|\mathcal{A}|}}{1-\varepsilon} q_\pi(s,a)$$",
    "a divergence at a state": r"$$\|d^{\pi'} - d^\pi\|_1 \le \frac{«2¦» \gamma}{1-\gamma} \mathbb{E}_{s \sim d^\pi}[D_{TV}(\pi' \| \pi)[s]]$$",
    "a geometric sum": r"$$S_N := \sum_{i=0}^N r^i$$ $$r S_N - S_N = r^{«N+1¦N»} - 1$$",
    "a running mean": r"$$Q_n \doteq \frac{R_1 + R_2 + \dots + R_{n-1}}{n-1}$$ $$Q_{n+1} = \frac1n \sum_{i=1}^n R_i = \frac1n \left(R_n + (n-1) \frac{1}{n-1} \sum_{i=1}^{n-1} R_i\right) = \frac1n (R_n + («n-1¦n») Q_n) = Q_n + \frac1n [R_n - Q_n]$$",
    "a derivative in a constant": r"$$\frac{d}{db} \mathbb{E}[g(\tau)^2 (r(\tau) - b)^2] = -2 \mathbb{E}[g(\tau)^2 r(\tau)] «+¦-» 2 b \mathbb{E}[g(\tau)^2]$$",
    "mutual information": r"$$I(X;Y) = H(X) «-¦+» H(X|Y)$$",
    "Bayes' rule over a partition": r"$$P(A_i | B) = \frac{P(B | A_i) P(A_i)}{\sum_j P(B | A_j) «P(A_j)¦»}$$",
    "an update of the next state": r"$$V(«s¦s'») \leftarrow (1-\alpha) V(s) + \alpha (r + \gamma V(s'))$$",
    "an update of the next action": r"$$Q(S_t,A_{«t¦t+1»}) \leftarrow Q(S_t,A_t) + \alpha (R_{t+1} + \gamma Q(S_{t+1},A_{t+1}) - Q(S_t,A_t))$$",
    "a maximum that chooses nothing": r"$$Q(S_t,A_t) \leftarrow Q(S_t,A_t) + \alpha (R_{t+1} + \gamma \max_a Q(S_{t+1},«a¦a'») - Q(S_t,A_t))$$",
    "a return that is called discounted": r"In an episode, $$G_t = R_{t+1} + \dots + R_T$$ "
    + "\n\n"
    + r"The discounted return is $$G_t = \sum_{k=0}^\infty «\gamma^k¦» R_{t+k+1}$$",
}
# The right form passes, and the slip is probably one.
SUSPECT = {
    "brackets that trail off": r"$$\mathbb{E}[R_0 + \gamma R_1 + \gamma^2 R_2 + \dots] = \mathbb{E}[R_0 + \gamma(R_1 + «\gamma¦»(R_2 + \dots))]$$",
    "a sum over a condition": r"$$\mathbb{E}[X] = \sum_y \mathbb{E}[X | Y = y] «p(Y = y)¦»$$",
    "an event without its value": r"$$p(s',r|s,a) = \Pr\{S_{t+1} = s', R_{t+1}« = r¦» \mid S_t = s, A_t = a\}$$",
    "an iterate that skips one": r"$$v_{«k¦k+1»}(s) = r_\pi(s) + \gamma \sum_{s'} p_\pi(s'|s) v_{k-1}(s')$$",
    "a discount that is dropped midway": r"$$J(\theta) = \mathbb{E}_{\tau \sim \pi_\theta}\left[\sum_{t=0}^H \gamma^t r(s_t,a_t)\right]$$ So $$\nabla_\theta J(\theta) = \mathbb{E}\left[\sum_{t=0}^H \nabla_\theta \log \pi_\theta(a_t|s_t) \sum_{k=t}^H «\gamma^k¦» r(s_k,a_k)\right]$$",
    "the iterates of a named algorithm": r"Value iteration converges: $$\|U_{k+1} - U^*\| = \|B U_k - B U^*\| \le «\gamma¦\gamma^2» \|U_k - U^*\| \le \gamma^{k+1} \|U_0 - U^*\|$$",
}
# The right form only defines, and the slip is noticed.
DEFINED = {
    "a target that follows slowly": r"The target follows: $$\bar\theta \leftarrow \tau \theta + (1 «-¦+» \tau) \bar\theta$$",
    "an average with a constant step": r"$$Q_{n+1} = Q_n + \alpha (R_n «-¦+» Q_n)$$",
    "a target of several steps": r"$$y_t = \sum_{k=0}^{n-1} \gamma^k r_{t+k+1} + \gamma^{«n¦n-1»} \max_a Q(s_{t+n}, a)$$",
    "a return with dots": r"$$y = R_{t+1} + \gamma R_{t+2} + \dots + \gamma^{«T-t-1¦T-t»} R_T$$",
}


def verdicts(text, which=1):
    """Those of the last display."""
    start = text.rindex("$$", 0, text.rindex("$$"))
    text = re.sub("«(.*?)¦(.*?)»", rf"\{which}", f"{text[:start]}\n{text[start:]}")
    return {f.verdict for f in audit_text(text) if f.place.line == text.count("\n") + 1}


@pytest.mark.parametrize("name", [*REFUTED, *SUSPECT])
def test_the_right_form_passes(name):
    found = verdicts((REFUTED | SUSPECT)[name]) - {"definition"}
    assert found and found <= {"proved", "tested"}


@pytest.mark.parametrize("name", REFUTED)
def test_the_slip_is_a_fault(name):
    assert verdicts(REFUTED[name], 2) & {"refuted", "malformed"}


@pytest.mark.parametrize("name", SUSPECT)
def test_the_slip_is_suspect(name):
    assert "suspect" in verdicts(SUSPECT[name], 2)


@pytest.mark.parametrize("name", DEFINED)
def test_a_definition_is_held_to_its_kind(name):
    assert verdicts(DEFINED[name]) == {"definition"}
    assert verdicts(DEFINED[name], 2) & {"refuted", "malformed", "suspect"}


def test_a_closed_form_needs_the_first_value_too():
    rule = r"Let $b_t = r_t + \gamma b_{t+1}$ and $b_T = 1$. Unrolling, $$b_t = \sum_{k=t}^{T-1} \gamma^{k-t} r_k$$"
    assert not verdicts(rule) & {"proved", "tested"}
    rule = r"Let $m_{n+1} = \beta m_n + y_n$. Hence $$m_{n+1} = \sum_{i=1}^n \beta^{n-i} y_i$$"
    assert verdicts(rule) == {"unchecked"}


@pytest.mark.parametrize(
    "text",
    [
        r"$$\pi^*(s) = \arg\max_a V^*(s)$$",
        r"$$r(\pi) = \lim_{t \to \infty} \mathbb{E}[R_t | S_0, A_{0:1} \sim \pi]$$",
        r"A policy picks an action, $$\pi(s) = a.$$ So $$\pi(a|s) = \mathbb{P}(a|s')$$",
        r"Improve greedily: $$\pi(s) = \arg\max_a q(s,a).$$ Then $$v_{\pi'}(s) \le v_\pi(s)$$",
        r"Each policy is improved. $$J(\pi') \le J(\pi) - D_{KL}^{\max}(\pi, \pi')$$",
        r"Let $z_t$ be the state. $$p(s_{1:T}, z_{1:T}) = p(z_1) \prod_{t=2}^T p(z_t|z_{t-1}) \prod_{t=2}^T p(s_t|z_t)$$",
        r"The reward is $r(s)$. $$\nabla_\theta J(\theta) = \mathbb{E}_{\tau \sim p_\theta}[\sum_{t=0}^T G_{t+1} \nabla_\theta \log \pi_\theta(a_t|s_t)]$$",
        r"$$\sum_{t=0}^T r_t$$ $$\nabla_\theta \mathbb{E}_{\pi_\theta}[r_t] = \mathbb{E}_{\pi_\theta}[r_t \sum_{k=0}^{t-1} \nabla_\theta \log \pi_\theta(a_k|s_k)]$$",
    ],
)
def test_no_convenient_reading_passes_a_false_formula(text):
    assert not verdicts(text) & {"proved", "tested"}


@pytest.mark.parametrize(
    "text",
    [
        r"We act $\epsilon$-greedily: $$\pi(a|s) = \begin{cases} 1 - \epsilon + \frac{\epsilon}{|\mathcal{A}(s)|} & a = a^* \\ \frac{\epsilon}{|\mathcal{A}(s)|} & \text{otherwise} \end{cases}$$",
        r"$$H(p) = -\sum_{i=1}^n p_i \log p_i \le \log n$$",
        r"We need coverage: $$b(a|s) > 0$$",
        r"By duality, $$\max_x \min_y L(x,y) = \min_y \max_x L(x,y)$$",
        r"$$X = \sum_{j=0}^\infty A^j B A^{j'}$$",
        r"$$V^\pi(s) = \mathbb{E}_\pi[G_t | s = s_t] = \sum_a \pi(a|s) Q^\pi(s,a)$$",
        r"$$H(\pi) = -\sum_s d^\pi(s) \sum_a \pi(a|s) \log \pi(a|s)$$",
        r"Hence $$r(s,a) - \lambda \log \pi(a|s) = v(s) - \gamma \mathbb{E}_{s'}[v(s')]$$",
        r"$$m \leftarrow \beta m + g$$",
        r"$$\theta_{k+1} = \theta_k + \alpha \nabla J(\theta_k)$$ For a loss, $$\theta_{k+1} = \theta_k - \alpha \nabla J(\theta_k)$$",
        r"$$\beta_t(\omega) := \beta_0(\omega | a_1, \ldots, a_t)$$",
    ],
)
def test_a_sound_formula_is_spared(text):
    assert verdicts(text) <= {"proved", "tested", "definition", "unchecked"}


@pytest.mark.parametrize(
    "text",
    [
        r"$$Q(s,a) = \sum_a \pi(a|s) [r(s,a) + \gamma W(s')]$$",
        r"$$N(s,a) \leftarrow Q(s,a) + \alpha (G - Q(s,a))$$",
        r"$$y_t = f(r_t) + \gamma Q(s_{t+1}, a_t)$$",
        r"$$y = f(r) + \gamma Q(s', \mu(s))$$",
        r"$$y = f(r) + \gamma \sum_b \pi(b|s) Q(s', b)$$",
        r"$$w = \prod_t p(s_t | s_t, a_t)$$",
        r"$$w = \frac{\pi(a_t|s_t)}{b(a_T|s_T)}$$",
        r"$$W(s,a) := f(s,a) + \gamma \mathbb{E}_{s' \sim P}[V(s)]$$",
        r"$$V^\pi(s) = \mathbb{E}[\sum_{t=0}^\infty \gamma^t r_t | s_0 = s]$$ $$Q_{\text{soft}}(s,a) := \mathbb{E}[\sum_{t=0}^\infty r_t + b_t]$$",
        r"$$y = R_{t+1} - b + R_{t+2} - b + R_{t+2} - b + \dots$$",
    ],
)
def test_a_flaw_of_form_needs_no_meaning(text):
    assert verdicts(text) & {"suspect", "malformed"}


def test_a_definition_that_is_not_read_costs_no_later_verdict():
    text = r"$$G_t := \heartsuit(t, \infty)$$ Then $$G_t = R_{t+1} + \gamma G_{t+1}$$"
    found = audit_text(text)[-1]
    assert found.verdict.passed and "whose definition was not read" in found.message


def test_a_setting_is_no_demand():
    text = r"In the discounted setting, $$V^\pi(s) = \sum_a Q^\pi(s,a)$$"
    assert verdicts(text) == {"refuted"}
    assert verdicts(r"Setting $$V^\pi(s) = \sum_a Q^\pi(s,a)$$") == {"definition"}


def test_angle_brackets_may_be_typed_as_signs():
    assert verdicts(r"$$<u, v + w> = <u, v> + <u, w>$$") == {"proved"}


@pytest.mark.parametrize(
    ("label", "trailer", "citation"),
    [
        (r"\label{key}", "", r"\eqref{key}"),
        (r"\tag{4}", "", "(4)"),
        ("", "{#eq-key}", "@eq-key"),
        (r"(\#eq:key)", "", r"\@ref(eq:key)"),
    ],
)
def test_a_step_may_rest_on_the_result_that_it_cites(label, trailer, citation):
    between = "".join(rf"$$y_{n} + y_{n} = 2 y_{n}$$" + "\n\n" for n in range(4))
    lemma = rf"$$f(z) + g(z) \le c {label}$$ {trailer}" + f"\n\n{between}"
    step = r", $$f(z) + g(z) + 1 \le c + 1$$"
    found = audit_text(f"{lemma}By {citation}{step}")[-1]
    assert found.verdict.passed and "line 1, which was not itself checked" in found.message
    assert not audit_text(f"{lemma}Also{step}")[-1].verdict.passed


def test_a_policy_may_have_its_parameter_raised_or_lowered():
    text = r"$$V^{\pi^{\theta_k}}(s) = \sum_a \pi_{\theta_k}(a|s) Q^{\pi_{\theta_k}}(s,a)$$"
    assert verdicts(text) == {"proved"}
    assert verdicts(text.replace(r"\pi^{\theta_k}", r"\pi^{\theta}")) == {"suspect"}


def test_an_estimate_of_the_optimal_policy_is_not_optimal():
    assert verdicts(r"$$V^{\pi^*}(s) = V^*(s)$$") == {"proved"}
    assert verdicts(r"$$V^{\hat\pi^*}(s) = V^*(s)$$") <= {"suspect", "unchecked"}
    assert verdicts(r"$$V^{\hat\pi^*}(s) \le V^*(s)$$") == {"proved"}


def test_what_holds_with_high_probability_is_not_refuted():
    bound = r"$$V^\pi(s) \ge \max_a Q^\pi(s,a) - \frac{1}{10}$$"
    assert verdicts(f"We have {bound}") <= {"refuted", "suspect"}
    found = audit_text(rf"With probability at least $1 - \delta$, {bound}")[-1]
    assert found.verdict == "unchecked" and "with some probability" in found.message


def test_a_mean_over_data_draws_what_stands_under_it():
    text = r"$$L_t \le (\mathbb{E}_{s \sim d}[\ell_t(s)])^2 + (%s[\ell_t(s)])^2$$"
    assert verdicts(text % "") == {"malformed"}
    assert verdicts(text % r"\mathbb{E}_{\mathcal{D}_t}") == {"unchecked"}


@pytest.mark.parametrize(
    ("sound", "flawed"),
    [
        (r"\langle v(a), w \rangle", "v(a) w"),
        (r"V^*(\bar a)", "V^*(a)"),
        (r"\mathbf{1}\{s_t, a_t = s, a\}", r"\mathbf{1}\{a_t = s\}"),
    ],
)
def test_an_index_of_another_kind_may_be_in_its_place(sound, flawed):
    assert verdicts(rf"Let $$y(s, a) := 2 {flawed}$$") == {"suspect"}
    assert verdicts(rf"Let $$y(s, a) := 2 {sound}$$") == {"definition"}


def test_a_random_state_after_a_bare_condition_may_be_the_next():
    text = r"$$v_\pi(s) = E_\pi(R \mid %s) + \gamma E_\pi(v_\pi(S) \mid %s)$$"
    (found,) = audit_text(text % ("s", "s"))
    assert found.verdict.passed and "is the next state" in found.message
    assert verdicts(text % ("S = s", "S = s")) == {"refuted"}


def test_a_trajectory_may_start_where_the_occupancy_does():
    text = r"""$$\mathbb{E}_{\tau \sim \Pr^\pi} \left[\sum_{t=0}^\infty \gamma^t f(s_t, a_t)\right]
    = \frac{%s}{1 - \gamma} \mathbb{E}_{s \sim d_{s_0}^\pi} \mathbb{E}_{a \sim \pi(\cdot|s)} [f(s, a)]$$"""
    assert verdicts(text % "1") == {"proved"}
    assert verdicts(text % r"\gamma") == {"refuted"}


def test_a_soft_maximum_is_no_slip_for_a_hard_one():
    text = r"""Let $c$ be the cost, and $H$ the horizon.
    $$V^*_{H-1}(s) = \min_{\rho \in \Delta(A)} \sum_a \rho(a) c(s,a) + \rho(a) \ln \rho(a)$$
    Substituting, we get $$V_{H-1}^*(s) = -\ln \left(\sum_a \exp(-c(s, a))\right)$$"""
    assert audit_text(text)[-1].verdict == "unchecked"


def test_a_logarithm_of_a_count_excuses_no_bound():
    text = r"$$\log \sum_a \exp Q^*(s,a) \le \max_a Q^*(s,a) + \log (|\mathcal{A}| - 1/2)$$"
    assert verdicts(text) <= {"refuted", "suspect"}


def test_a_mean_under_the_policy_draws_the_action_of_the_state_beside_it():
    rule = r"$$q(S_t, A_t) \leftarrow q(S_t, A_t) + \alpha (R_{t+1} + \gamma \mathbb{E}_\pi q(S_{t+1}, %s) - q(S_t, A_t))$$"
    assert audit_text("Expected Sarsa: " + rule % "a")[-1].verdict.passed
    assert audit_text("Expected Sarsa: " + rule % "A_t")[-1].verdict.wrong


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (r"$$v_\pi(s_0) = \mathbb{E}[v \mid S = s_0]$$", "may be random"),
        (r"We have $$p_\pi^t = P_\pi p_\pi^{t-2}$$", "two of its letters"),
    ],
)
def test_a_letter_that_may_be_something_else_is_no_fault(text, reason):
    (found,) = audit_text(text)
    assert found.verdict == "unchecked" and reason in found.message
