"""Formulas that look wrong and are right in context. None is flagged, and each can be settled."""

import re

import pytest

from bellcheck.audit import audit_text

# The verdicts of the displays, and the document.
SPARED = {
    "an assumption": (
        "definition",
        r"Suppose that $$V^{\pi'}(s) \ge V^\pi(s).$$",
    ),
    "a condition on two policies": (
        "proved",
        r"The new policy does better: $$Q^\pi(s,\pi'(s)) \ge V^\pi(s).$$",
    ),
    "a successor named in words": (
        "suspect",
        r"With $s'$ next, $$Q^*(s,a) = r(s,a) + \gamma \max_{a'} Q^*(s',a').$$",
    ),
    "a plain letter beside its estimate": (
        "definition suspect",
        r"""Let $\hat Q$ estimate the optimal values, and $$\hat\pi(s) = \arg\max_a \hat Q(s,a).$$
        Then $$\|V^* - V^{\hat\pi}\|_\infty \le \frac{2}{1-\gamma} \|Q - \hat Q\|_\infty.$$""",
    ),
    "a primed sample": (
        "definition",
        r"The target is $$y_j = r_j + \gamma \max_{a_j'} Q_{w}(s_j', a_j')$$",
    ),
    "orders of growth": ("unchecked", r"The cost is $$O(nm) + O(nm) = O(nm).$$"),
    "a terminal value": (
        "unchecked",
        r"At the goal, $$V^\pi(s) = 0.$$",
    ),
    "one particular MDP": (
        "definition",
        r"In the grid, $$V^\pi(s_1) = 0.5 + 0.9 V^\pi(s_2).$$",
    ),
    "a denied formula": (
        "unchecked",
        r"It is tempting to write $$Q^\pi(s,a) = r(s,a) + \gamma \sum_{s'} P(s'|s,a) "
        r"V^\pi(s).$$",
    ),
    "an entropy term": (
        "definition",
        r"Now $$V^\pi(s) = \sum_a \pi(a|s) [Q^\pi(s,a) - \alpha \log \pi(a|s)].$$",
    ),
    "an unknown constant": (
        "unchecked",
        r"Therefore $$\|V^* - V^\pi\|_\infty \le \epsilon.$$",
    ),
    "normalised values": (
        "definition",
        r"Define $$V^\pi(s) := (1-\gamma) E[\sum_{t=0}^\infty \gamma^t r(s_t,a_t) | s_0 = "
        r"s].$$",
    ),
    "a constraint": (
        "definition",
        r"$$\min \sum_s V(s) \quad \text{s.t.} \quad V(s) \ge r(s,a)$$",
    ),
    "a hypothesis in another language": (
        "unchecked",
        r"Pour la politique gloutonne obtenue à la fin, on a donc $$V^\pi(s) = \max_a "
        r"Q^\pi(s,a).$$",
    ),
    "a last step": (
        "proved suspect",
        r"$$G_t = R_{t+1} + \gamma R_{t+2} + \dots = \sum_{i=0}^N \gamma^i R_{t+i+1}$$",
    ),
    "another update": (
        "unchecked",
        r"$$Q(s,a) \leftarrow Q(s,a) + \alpha [r - \bar{r} + Q(s',a') - Q(s,a)]$$",
    ),
    "rounded arithmetic": (
        "tested",
        r"$$0.33 \cdot 3 = 1.0$$",
    ),
    "a qualified any": (
        "proved",
        r"For any $\epsilon$-greedy policy $\pi'$, $$\sum_a \pi'(a|s) Q^\pi(s,a) = "
        r"\frac{\epsilon}{|A|} \sum_a Q^\pi(s,a) + (1-\epsilon) \max_a Q^\pi(s,a)$$",
    ),
    "plain angle brackets": (
        "proved",
        r"So $$<f, (1-\gamma) \mu> = \sum_s f(s) (1-\gamma) \mu(s)$$",
    ),
    "a best baseline": (
        "unchecked",
        r"The minimum has $$\sum_a \pi(a|s) Q^\pi(s,a) w(s,a) = b(s) \sum_a \pi(a|s) w(s,a)$$",
    ),
    "an open if": (
        "definition",
        r"If for any two deterministic policies $\pi, \pi'$ $$Q^\pi(s,\pi'(s)) \ge V^\pi(s)$$",
    ),
    "a particular table": (
        "suspect",
        r"Starting from zero, $$\|v - V^*\|_\infty \le \frac{R_{\max}}{1-\gamma}$$",
    ),
    "a last iterate": (
        "unchecked",
        r"Act by $$\pi^*(s) = \arg\max_a \sum_{s'} P(s'|s,a) [r(s,a) + \gamma V_i(s')]$$",
    ),
    "a policy called optimal": (
        "proved",
        r"Here $\pi$ is optimal, so $$V^\pi(s) = \max_a Q^*(s,a)$$",
    ),
    "an unstated law on states": (
        "proved",
        r"So $$\nabla J(\theta) = E_\pi[Q^\pi(s,a) \nabla \log \pi_\theta(a|s)]$$",
    ),
    "an unknown cost": (
        "unchecked",
        r"$$V^\pi(x_0) = E[\sum_{k=0}^\infty \gamma^k f(x_k, \pi(x_k))]$$",
    ),
    "a defined operator on policies": (
        "unchecked",
        r"$$(\mathcal{I} \pi)(a|s) := \frac{\pi(a|s)}{\sum_{b} Q^\pi(s,b)}$$",
    ),
    "rewards of the state alone": (
        "proved tested",
        r"$$U(s) = R(s) + \gamma \max_a \sum_{s'} P(s'|s,a) U(s')$$ so $$\pi^*(s) = \arg\max_a "
        r"\sum_{s'} P(s'|s,a) U(s')$$",
    ),
    "a discount that comes later": (
        "proved proved",
        r"$$V^\pi(s_t) = \sum_{k=t}^T E_\pi[r(s_k,a_k)|s_t]$$ so $$Q^\pi(s_t,a_t) = r(s_t,a_t) "
        r"+ E_{s_{t+1} \sim p}[V^\pi(s_{t+1})]$$ until $\gamma$ enters.",
    ),
    "a decimal comma": (
        "proved",
        r"$$0,9 \times 10 + 1 = 10$$",
    ),
    "an indexed estimate": (
        "proved",
        r"$$G_{t:t+n} = \sum_{k=0}^{n-1} \gamma^k R_{t+k+1} + \gamma^n V_{t+n-1}(S_{t+n})$$",
    ),
    "shifted rewards": (
        "definition",
        r"Add any $c$. $$G_t = \sum_{k=0}^\infty \gamma^k (R_{t+k+1} + c)$$",
    ),
    "a policy at its fixed point": (
        "proved",
        r"Policy iteration terminates with $$v_\pi(s) = \max_a q_\pi(s,a)$$",
    ),
    "an extreme of a parameter": (
        "definition definition",
        r"$$B_t := \sum_{l=0}^\infty (\gamma\lambda)^l \delta_{t+l}$$ One end is $$B_t = "
        r"\delta_t$$",
    ),
    "an index on an estimate": (
        "proved definition",
        r"$$\bar V(s) := \sum_a \pi(a|s) Q(s,a)$$ or $$\bar V_t(s) = \sum_a \pi(a|s) "
        r"Q_t(s,a)$$",
    ),
    "a return called q": (
        "definition",
        r"$$q_t^\lambda = (1-\lambda) \sum_{n=1}^\infty \lambda^{n-1} q_t^{(n)}$$",
    ),
    "a minimum over a sequence": (
        "definition",
        r"$$V(x_0) = \min_{u_k} \{ \sum_{k=0}^\infty \gamma^k r(x_k, u_k) \}$$",
    ),
    "a second kernel": (
        "definition proved",
        r"$$\tilde P(s'|s,a) = \gamma P(s'|s,a)$$ so $$\sum_{s'} \tilde P(s'|s,a) = \gamma$$",
    ),
    "an action that lasts": (
        "unchecked",
        r"$$Q(s,a) \leftarrow Q(s,a) + \alpha [R + \gamma^n \max_b Q(s',b) - Q(s,a)]$$",
    ),
    "dots in a chain of bounds": (
        "proved suspect",
        r"$$V^\pi \le (T^*)^2 V^\pi \le \dots \le (T^*)^n V^\pi$$",
    ),
    "a second MDP that words describe": (
        "suspect",
        r"Shape the rewards into $\tilde r$. For any function $\Phi$ we get "
        r"$$\tilde V^\pi(s) = V^\pi(s) - \Phi(s)$$",
    ),
    "a law under an expectation sign": (
        "proved",
        r"$$\log p(y) = E_{q(z)}[\log p(y,z) - \log q(z)] + KL(q(z) \| p(z|y))$$",
    ),
    "an interest rate": (
        "suspect",
        r"With $\rho > 0$, $$V^*(s) = \max_a [r(s,a) + \frac{1}{1+\rho} \sum_{s'} P(s'|s,a) V^*(s')]$$",
    ),
    "a weighted norm": (
        "unchecked",
        r"We use the weighted norm. So $$\|T^\pi u - T^\pi v\|_2 \le \gamma \|u - v\|_2$$",
    ),
    "two players": (
        "suspect",
        r"In a zero-sum game, $$Q^*(s,a) = r(s,a) - \gamma \sum_{s'} P(s'|s,a) V^*(s')$$",
    ),
    "a chance of success": (
        "suspect",
        r"Away from the goal, $$V^*(s) = \max_a \sum_{s'} P(s'|s,a) V^*(s')$$",
    ),
    "a special matrix": (
        "definition",
        r"Here $$P^2 = P$$",
    ),
    "a normalised recursion": (
        "unchecked",
        r"Now $$Q^\pi(s,a) = (1-\gamma) r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^\pi(s')$$",
    ),
    "iterates from zero": (
        "proved unchecked",
        r"$$V_{k+1} = T V_k$$ From zero they climb: $$V_k(s) \le V_{k+1}(s)$$",
    ),
    "a mean of estimates": (
        "unchecked",
        r"$$\hat V(s) = \frac{1}{K} \sum_{k=1}^K \hat V_k(s)$$",
    ),
    "a wider action gap": (
        "unchecked",
        r"$$Q(s,a) \leftarrow r + \gamma \max_b Q(s',b) - \beta (\max_b Q(s,b) - Q(s,a))$$",
    ),
    "a start in the superscript": (
        "definition",
        r"$$W(s) = \max_a \mathbb{E}^{s, a} [r + V(\tilde s)]$$",
    ),
    "a part of the states": (
        "suspect",
        r"$$Q^\pi(s,a) = r(s,a) + \sum_{s'} P(s'|s,a) \gamma V^\pi(s) \quad \forall s \in G$$",
    ),
    "a definition by its free letters": (
        "definition",
        r"$$y = r + \gamma \max_a Q(s', a) - Q(s, a)$$",
    ),
    "values on the scale of rewards": (
        "unchecked",
        r"Our values are normalised. So $$V^\pi(s) = \sum_a \pi(a|s) [(1-\gamma) r(s,a) + "
        r"\gamma \sum_{s'} P(s'|s,a) V^\pi(s')]$$",
    ),
    "a question before its display": (
        "unchecked",
        r"Is this so for all $u$ and $v$? $$\|T^\pi u - T^\pi v\|_2 \le \gamma \|u - v\|_2$$",
    ),
    "a uniform policy": (
        "unchecked",
        r"Let $\pi$ be the equiprobable policy. Then $$V^\pi(s) = \frac{1}{|\mathcal{A}|} "
        r"\sum_a Q^\pi(s,a)$$",
    ),
    "one particular state": (
        "unchecked",
        r"The trap leads only to itself. For this state, $$V^\pi(s) = \frac{r(s)}{1-\gamma}$$",
    ),
    "a kernel with the discount in it": (
        "unchecked",
        r"We absorb the discount into the kernel. So $$V^\pi = (I - P^\pi)^{-1} r^\pi$$",
    ),
    "a symmetric chain": (
        "suspect",
        r"The chain is symmetric, so $$\sum_s P^\pi(s'|s) = 1$$",
    ),
    "a return that is used before its definition": (
        "definition unchecked",
        r"$$J(\pi) \doteq \mathbb{E}_\pi[r_0^\gamma] = \mathbb{E}_\pi[\sum_{t=0}^\infty \gamma^t r_{t+1}]$$",
    ),
    "a letter that bounds the rewards": (
        "unchecked",
        r"Rewards are bounded: $$\max_{s,a} |r(s,a)| \le M$$",
    ),
    "the letters of another field": (
        "unchecked",
        r"The messages are damped: $$r_{t+1}(i,k) = \lambda r_t(i,k) + (1 - \lambda) r_{t+1}(i,k)$$",
    ),
    "a maximum before a namesake of its index": (
        "proved",
        r"$$\max_{x^*_i} \frac1T \sum_{t=1}^T (f(x^*_i) - g(x^t)) = \frac1T \max_{x^*_i} \sum_{t=1}^T f(x^*_i) - \frac1T \sum_{t=1}^T g(x^t)$$",
    ),
    "the error of an iterate": (
        "definition suspect",
        r"Define $$\delta_k = v_k - v_\pi.$$ Substituting, $$\delta_{k+1} + v_\pi = r_\pi + \gamma P_\pi (\delta_k + v_\pi)$$",
    ),
    "an action called d": (
        "proved",
        r"In state $z$ we take a decision $d$, so $$V^*(z) = \max_d [r(z,d) + \gamma \sum_{z'} "
        r"P(z'|z,d) V^*(z')]$$",
    ),
}
OPEN = ("suspect", "unchecked")


def displays(text, format="markdown"):
    return [f for f in audit_text(text, format) if not f.inline]


@pytest.mark.parametrize("name", SPARED)
def test_a_spared_formula_has_its_verdict(name):
    verdicts, text = SPARED[name]
    assert [f.verdict for f in displays(text)] == verdicts.split()
    assert not any(f.verdict.wrong for f in audit_text(text))


def on_lines(text, format):
    """The same document, with each display on a line of its own."""
    parts = text.split("$$")
    if format == "rst":
        parts[::2] = [re.sub(r"\$(.+?)\$", r":math:`\1`", words) for words in parts[::2]]
    display = {"markdown": "$${}$$", "latex": r"\[{}\]", "rst": ".. math:: {}"}[format]
    parts[1::2] = map(display.format, parts[1::2])
    return ("\n" if format == "latex" else "\n\n").join(part.strip() for part in parts)


@pytest.mark.parametrize("format", ["markdown", "latex", "rst"])
@pytest.mark.parametrize("name", [n for n, (v, _) in SPARED.items() if set(v.split()) & set(OPEN)])
def test_pasting_the_comment_settles_the_finding(name, format):
    text = on_lines(SPARED[name][1], format)
    before = displays(text, format)
    at, found = next((at, f) for at, f in enumerate(before) if f.verdict in OPEN)
    assert found.help
    lines = text.split("\n")
    lines.insert(found.place.line - 1, found.comment + "\n" * (format != "latex"))
    after = displays("\n".join(lines), format)
    assert len(after) == len(before)
    assert after[at].verdict not in OPEN
    if found.comment.split("bellcheck: ")[1].startswith(("declare", "define", "assume", "conv")):
        assert after[at].verdict.passed


def test_a_misprinted_aside_does_not_redefine_an_operator():
    text = r"""This holds, where we use that $T \hat V = T_{\pi_{\hat V}} V$. Also,
    $$\|V^* - \hat V\|_\infty \le \frac{1}{1-\gamma} \|T \hat V - \hat V\|_\infty.$$"""
    assert audit_text(text)[-1].verdict.passed


def test_the_value_of_an_observation_is_no_state():
    text = r"""Let $Y_t$ denote the observation. Then
    $$\Pr(y_{t+1} | y_{1:t}, a_{1:t}) = \sum_{s_{t:t+1}} \Pr(y_{t+1} | s_{t+1}) \Pr(s_{t+1} | s_t, a_t) \Pr(s_t | y_{1:t}, a_{1:t}).$$"""
    assert not audit_text(text)[-1].verdict.wrong
