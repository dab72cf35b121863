"""A formula that has lost an argument or an operator does not pass under some other reading."""

import pytest

from .twins import FALSE, TRUE, last

UPDATE = r"$$Q(S_t,A_t) \leftarrow Q(S_t,A_t) + \alpha [R_{t+1} + \gamma %s - Q(S_t,A_t)]$$"
SCORE = r"\nabla_\theta \log \pi_\theta(a|s)"
LOST = {
    "a transition's action under a sum": (
        "malformed",
        r"$$v_\pi(s) = \sum_a \pi(a|s) [r(s,a) + \gamma \sum_{s'} p(s'|s«,a¦») v_\pi(s')]$$",
    ),
    "a transition's action under a maximum": (
        "malformed",
        r"$$v_*(s) = \max_a \sum_{s',r} p(s',r|s«,a¦») [r + \gamma v_*(s')]$$",
    ),
    "a reward's action": (
        "suspect",
        r"Rewards $r(s,a)$ have $0 \le r(s,a)$ and $r(s,a) \le 1$. "
        r"$$Q^*(s,a) = r(s«,a¦») + \gamma \sum_{s'} p(s'|s,a) V^*(s')$$",
    ),
    "the maximum of an update": ("suspect", UPDATE % r"«\max_a¦» Q(S_{t+1},a)"),
    "the bound action of an update": (
        "suspect",
        UPDATE % r"\sum_a \pi(a|S_{t+1}) Q(S_{t+1},a«¦'»)",
    ),
    "the maximum under a mean": (
        "suspect",
        r"$$q_*(s,a) = E[R_{t+1} + \gamma «\max_{a'}¦» q_*(S_{t+1},a') | S_t=s, A_t=a]$$",
    ),
    "the action of a mean under a maximum": (
        "suspect",
        r"$$v_*(s) = \max_a E[R_{t+1} + \gamma v_*(S_{t+1}) | S_t = s«, A_t = a¦»]$$",
    ),
    "the actions of a table": (
        "suspect",
        r"$$\|Q - Q^*\| \le \|Q - Q^\pi\| + \|Q^\pi - Q^*\| + \|«Q¦V» - Q^*\|$$",
    ),
    "the actions of a table by another letter": (
        "refuted",
        r"Let $f$ be any table, and $\pi_f$ greedy with respect to $f$. "
        r"$$\|V^* - V^{\pi_f}\|_\infty \le \frac{2 \|f - Q^*\|_\infty}{1 - \gamma«¦^2»}$$",
    ),
    "a reference policy": (
        "suspect",
        r"We maximise $$E_{y \sim \pi}[r(x,y)] - \beta KL(\pi \| \pi_{\text{ref}})$$ by "
        r"$$\pi^*(y|x) = \frac{1}{Z(x)} «\pi_{\text{ref}}(y|x)¦» \exp(r(x,y) / \beta)$$",
    ),
    "the last step": (
        "unchecked",
        r"Define $$B_T(s) = M_T(s)$$ Hence $$2 B_«T¦t»(s) = 2 M_«T¦t»(s)$$",
    ),
    "a policy's prime": (
        "suspect",
        r"$$V^{\pi'}(s) = E_\pi«'¦»[R_{t+1} + \gamma V^{\pi'}(S_{t+1}) | S_t = s]$$",
    ),
    "an outer mean": (
        "unchecked",
        r"$$E_\pi[E[w(s_{t+1}) | s_t, a_t]] = «E_\pi¦»[w(s_{t+1})]$$",
    ),
    "the mean of one term": (
        "unchecked",
        rf"$$E[(G_t - b(s)) {SCORE}] = «E¦»[G_t {SCORE}] - E[b(s) {SCORE}]$$",
    ),
}


@pytest.mark.parametrize("name", LOST)
def test_the_whole_formula_passes_and_the_other_does_not(name):
    verdict, case = LOST[name]
    assert last(case, TRUE).verdict.passed
    assert last(case, FALSE).verdict == verdict


@pytest.mark.parametrize(
    "formula",
    [
        r"v_\pi(s) = \sum_a \pi(a|s) r(s,a) + \gamma \sum_{s'} p(s'|s) v_\pi(s')",
        r"V^\pi(s) = \sum_a \pi(a|s) [r(s,a) + \gamma \sum_{s'} P(s'|s,a) "
        r"(r^\pi(s') + \gamma \sum_{s''} P(s''|s') V^\pi(s''))]",
        r"Q^*(s,a) = r(s) + \gamma \sum_{s'} p(s'|s,a) V^*(s')",
        r"Q(s,a) \leftarrow Q(s,a) + \alpha [r + \gamma Q(s',a') - Q(s,a)]",
        r"w \leftarrow w + \alpha (r + \gamma \max_{a'} q(s',a',w) - q(s,a,w)) \nabla q(s,a,w)",
        r"E[f(s_t) | \mathcal{F}_t] = f(s_t)",
    ],
)
def test_what_needs_no_such_part_passes(formula):
    assert last(f"$${formula}$$", TRUE).verdict.passed


@pytest.mark.parametrize("sign", [r"\le", r"\ge"])
def test_a_bound_that_has_a_value_only_where_it_ties_does_not_pass(sign):
    text = (
        r"Let $$\tilde\pi(s) = \arg\max_a A_\pi(s,a)$$ Then $$\eta(\tilde\pi) %s \eta(\pi) - "
        r"\max_s D_{KL}(\pi(\cdot|s) \| \tilde\pi(\cdot|s))$$"
    )
    assert last(text % sign, TRUE).verdict == "unchecked"


def test_the_sign_before_dots_is_that_of_the_run_whatever_came_before_it():
    case = (
        r"$$\sum_{l=0}^{k-1} \gamma^l \delta_{t+l} = -V(s_t) + r_t + \gamma r_{t+1} «+¦-» \dots + "
        r"\gamma^{k-1} r_{t+k-1} + \gamma^k V(s_{t+k})$$"
    )
    assert [last(case, form).verdict.passed for form in (TRUE, FALSE)] == [True, False]


@pytest.mark.parametrize(
    "formula",
    [
        r"\sigma'(z) = \frac{e^{-z}}{(1 + e^{-z})^2} = \sigma(z)",
        r"2 \tanh'(z) = 2 \tanh(z)",
        r"2 H'(p) = -2 \sum_x p(x) \log p(x)",
        r"2 H'(\pi(\cdot|s)) = -2 \sum_a \pi(a|s) \log \pi(a|s)",
        r"2 \tilde\sigma(z) = \frac{2}{1 + e^{-z}}",
        r"2 \tanh^{-1}(z) \tanh(z) = 2",
        r"2 E'[X] = 2 E[X]",
    ],
)
def test_a_mark_on_a_standard_function_is_not_passed_over(formula):
    assert not last(f"$${formula}$$", TRUE).verdict.passed


def test_a_mean_with_no_bar_has_lost_nothing():
    assert last(r"$$v_*(s) = \max_a E[R_{t+1} + \gamma v_*(S_{t+1})]$$", TRUE).verdict.passed


def test_a_complement_gets_its_brackets_back():
    found = last(r"$$V^\pi(s) - \gamma V^\pi(s) = 1 - \gamma V^\pi(s)$$", FALSE)
    assert found.fix.description == r"brackets around $1 - \gamma$"
