"""What earlier formulas do, and must not do, to the verdict on a later one."""

import pytest

from bellcheck.audit import audit_text

BELLMAN = r"$$G_t = R_{t+1} + \gamma G_{t+1}$$"
SCORE = r"$$\nabla_\theta \log p_\theta(\tau) = \sum_{t=%d}^{T} \nabla_\theta \log \pi_\theta(a_t|s_t)$$"


def last(text):
    return audit_text(text)[-1]


def test_a_definition_that_is_not_understood_costs_later_steps_nothing_and_is_named():
    found = last(r"$$G_t := \mathfrak{F}(R_{t+1}, \text{future})$$ So " + BELLMAN)
    assert found.verdict.passed
    assert "usual meaning of $G_{t}$ (line 1)" in found.message


def test_a_trajectory_starts_where_an_earlier_formula_starts_it():
    start = r"A trajectory is $\tau = (s_0, a_0, \dots, s_T, a_T)$. "
    assert last(start + SCORE % 0).verdict.passed
    assert last(start + SCORE % 1).verdict in ("suspect", "refuted")
    assert last(SCORE % 1).verdict.passed


def test_a_proof_goes_on_under_the_condition_of_its_theorem():
    theorem = r"Let $\pi, \pi'$ be policies such that $$q_\pi(s, \pi'(s)) \ge v_\pi(s).$$"
    found = last(theorem + "\n\n# Proof\n\nSo $$v_\\pi(s) \\le v_{\\pi'}(s)$$")
    assert found.verdict.passed
    assert "supposed at line 1" in found.message
    assert not last(theorem + "\n\n# Proof\n\nSo $$v_\\pi(s) \\ge v_{\\pi'}(s)$$").verdict.passed


def test_a_bound_that_a_supposition_turns_into_zero_does_not_pass():
    text = r"Suppose that $V = T^\pi V$. Then $$(1+\gamma) \|V - V^\pi\| \le \|V - T^\pi V\|$$"
    assert not last(text).verdict.passed


def test_iterates_start_where_the_text_starts_them():
    rule = r"Let $Q_{k+1} = T Q_k$ and $Q_0 = %d$. Then $$\|Q_k - Q^*\| \le \gamma^k \|Q^*\|$$"
    assert last(rule % 0).verdict.passed
    assert not last(rule % 1).verdict.passed


def test_a_number_in_the_place_of_the_reward_describes_one_mdp():
    assert last(r"$$V(s) = 1 + \gamma V(s)$$").verdict == "unchecked"


@pytest.mark.parametrize(
    ("formula", "slip"),
    [
        (r"v^* = \max_\pi (r_\pi + \gamma P_\pi v^*)", (r"\max", r"\min")),
        (r"v_\pi = r_\pi + \gamma P_\pi r_\pi + \gamma^2 P_\pi^2 r_\pi + \cdots", ("= r_\\pi +", "=")),
        (r"\NORM{\BELLMAN \vectorsym{v} - \BELLMAN \vectorsym{u}} \le \gamma \NORM{\vectorsym{v} - \vectorsym{u}}", (r"\gamma", r"\gamma^2")),
        (r"\mathbb{E}_\pi[G_{t+1} | S_t = s] = \mathbb{E}_\pi[\mathbb{E}_\pi[G_{t+1} | S_{t+1}] | S_t = s]", ("[G_{t+1} | S_t", "[G_t | S_t")),
        (r"\nabla_\theta J(\theta) = \mathbb{E}_{s \sim \rho^\mu}[\nabla_\theta \mu_\theta(s) \nabla_a Q^\mu(s,a)|_{a=\mu_\theta(s)}]", ("[", "[2")),
        (r"\mathbb{E}_{s_{t+1}}[r_t + \gamma V^\pi(s_{t+1}) - V^\pi(s_t)] = A^\pi(s_t, a_t)", ("- V", "+ V")),
        (r"P(S_{t+1} | S_t, A_t) = P(S_{t+1} | S_{0:t}, A_{0:t})", ("S_t, A_t", "S_t")),
        (r"P(S_{t+1} | S_t, A_t, S_{t-1}, A_{t-1}, \dots, S_0, A_0) = P(S_{t+1} | S_t, A_t)", ("= P(S_{t+1} | S_t,", "= P(S_{t+1} | S_0,")),
        (r"\pi(A_t|S_t) p(S_{t+1}|S_t,A_t) \pi(A_{t+1}|S_{t+1}) \cdots p(S_T|S_{T-1},A_{T-1}) = \prod_{k=t}^{T-1} \pi(A_k|S_k) p(S_{k+1}|S_k,A_k)", ("k=t", "k=t+1")),
        (r"\sum_a \pi(a;s,\theta) Q^\pi(s,a) = V^\pi(s)", ("Q^", "A^")),
    ],
)  # fmt: skip
def test_a_notation_passes_and_its_near_miss_does_not(formula, slip):
    assert last(f"So $${formula}$$").verdict.passed
    assert not last(f"So $${formula.replace(*slip)}$$").verdict.passed


def test_a_macro_that_is_read_by_its_name_says_so_and_refutes_nothing():
    found = last(r"$$\NORM{T v - T u} \le \gamma^2 \NORM{v - u}$$")
    assert found.verdict in ("suspect", "unchecked")
    assert r"\NORM is not defined" in found.message


def test_the_next_policy_may_be_greedy_only_where_the_text_speaks_of_that():
    step = r"$$q_{\pi_k}(s, \pi_{k+1}(s)) \ge v_{\pi_k}(s)$$"
    found = last("Policy improvement gives " + step)
    assert found.verdict.passed
    assert "greedy for the values of" in found.message
    assert not last("So " + step).verdict.passed
    assert not last(r"In policy improvement, let $\pi_{k+1}$ be any policy. " + step).verdict.passed
