"""Each row of the notation tables, and each convention, has a case that needs it."""

import ast
from pathlib import Path

import pytest

import bellcheck
from bellcheck import notation
from bellcheck.audit import audit_text
from bellcheck.glossary.comments import KINDS
from bellcheck.notation.algorithms import ALGORITHMS
from bellcheck.notation.conventions import CONVENTIONS

Q_BACKUP = r"Q^\pi(s,a) = r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^\pi(s')"
V_BACKUP = r"V^\pi(s) = \sum_a \pi(a|s) Q^\pi(s,a)"
NOW = r"R_{t+1} + \gamma V(S_{t+1})"

# By the row's title: the words before, a true formula, a part of it, and a slip for that part.
ROWS = {
    "operators": ("", r"B^\pi V^\pi = V^\pi", r"B^\pi", "B^*"),
    "script operators": ("", r"\mathcal{J}^\pi V^\pi = V^\pi", r"= V^\pi", "= V^*"),
    "average rewards": ("", r"r(\pi) = \sum_s d^\pi(s) \sum_a \pi(a|s) r(s,a)", r"\pi(a|s)", ""),
    "objectives": ("", r"\eta(\pi) = \sum_s \mu(s) V^\pi(s)", r"V^\pi", "V^*"),
    "bare objectives": ("", r"J = \sum_s \mu(s) V^\pi(s)", r"\mu(s)", ""),
    "values": ("", V_BACKUP, r"Q^\pi", "Q^*"),
    "utilities": ("", r"U^*(s) = \max_a Q^*(s,a)", r"\max", r"\sum"),
    "small utilities": ("", r"u^*(s) = \max_a Q^*(s,a)", r"\max", r"\sum"),
    "named rewards": ("", Q_BACKUP.replace("r(s,a)", r"\text{Reward}(s,a)"), "V^", "2 V^"),
    "laws of trajectories": ("", r"\sum_\tau \rho_\theta(\tau) = 1", "= 1", "= 2"),
    "action values": ("", Q_BACKUP, "(s')", "(s)"),
    "advantages": ("", r"A^\pi(s,a) = Q^\pi(s,a) - V^\pi(s)", "-", "+"),
    "small advantages": ("", r"a_\pi(s,a) = q_\pi(s,a) - v_\pi(s)", "-", "+"),
    "advantages along a trajectory": ("", r"E_\pi[A^\pi_t | s_t = s] = 0", "= 0", "= 1"),
    "identity matrices": ("", r"(I - \gamma P^\pi) V^\pi = r^\pi", "I -", "I +"),
    "vectors of ones": ("Let $e$ be the vector of all ones.", r"T(V + e) = T V + \gamma e", r"\gamma e", r"\gamma^2 e"),
    "indicators": ("", r"\sum_a \mathbb{1}[a = \pi(s)] Q^\pi(s,a) = V^\pi(s)", r"Q^\pi", "Q^*"),
    "n-step returns": ("", f"G_{{t:t+1}} = {NOW}", "G_{t:t+1}", "G_{t:t+2}"),
    "λ-returns": ("", r"G_t^\lambda = R_{t+1} + \gamma ((1-\lambda) V(S_{t+1}) + \lambda G_{t+1}^\lambda)", r"(1-\lambda)", ""),
    "returns": ("", r"G_t = R_{t+1} + \gamma G_{t+1}", r"\gamma", r"\gamma^2"),
    "returns of a trajectory": ("", r"J(\pi) = E_{\tau \sim \pi}[R(\tau)]", r"R(\tau)", r"2 R(\tau)"),
    "TD errors": ("", rf"\delta_t + V(S_t) = {NOW}", "+ V(S_t)", "- V(S_t)"),
    "generalised advantages": (r"Let $\hat A_t$ be the GAE.", r"\hat A_t - \delta_t = \gamma \lambda \hat A_{t+1}", r"\lambda", ""),
    "importance ratios": ("", r"\rho_{t:t+1} = \rho_t \rho_{t+1}", r"\rho_{t+1}", r"\rho_t"),
    "mean action values": ("", r"\sum_a \pi(a|s) (Q(s,a) - \bar V(s)) = 0", "-", "+"),
    "policies": ("", r"\sum_a \pi(a|s) = 1", r"\sum", r"\max"),
    "second policies": ("", r"V^b(s) = \sum_a b(a|s) Q^b(s,a)", "Q^b", r"Q^\pi"),
    "parameters": ("", r"\sum_a \nabla_\theta \pi_\theta(a|s) = 0", r"\pi_\theta(a|s)", r"\log \pi_\theta(a|s)"),
    "features": (r"Let $x(s)$ be the feature vector.", r"\nabla_w (w^\top x(s)) = x(s)", "= x", "= 2 x"),
    "models": (r"Two MDPs have $P$ and $\hat P$.", r"V_{\hat M}^\pi = r^\pi + \gamma \hat P^\pi V_{\hat M}^\pi", r"\gamma \hat P", r"\gamma P"),
    "probabilities": ("", r"\sum_{s'} p(s'|s,a) = 1", r"\sum", r"\max"),
    "kernels": ("", Q_BACKUP.replace("P(s'|s,a)", "T(s,a,s')"), "V^", "2 V^"),
    "rewards": ("", r"r^\pi(s) = \sum_a \pi(a|s) r(s,a)", r"\pi(a|s)", ""),
    "costs": ("", r"Q_c^\pi(s,a) = c(s,a) + \gamma \sum_{s'} P(s'|s,a) V_c^\pi(s')", "V_c", "2 V_c"),
    "stage costs": ("We minimise costs.", r"J^*(i) = \min_u \sum_j p_{ij}(u) (g(i,u,j) + \gamma J^*(j))", r"\min", r"\max"),
    "discounts": ("", r"\sum_{t=0}^\infty \gamma^t = \frac{1}{1-\gamma}", "t=0", "t=1"),
    "laws on states": ("", r"\sum_s \mu(s) = 1", r"\sum", r"\max"),
    "visits": ("", r"\eta(s') = \mu(s') + \gamma \sum_s \eta(s) P^\pi(s'|s)", r"\gamma", r"\gamma^2"),
    "initial laws": ("Let $h$ be the initial distribution.", r"J(\pi) = \sum_s h(s) V^\pi(s)", r"V^\pi", "V^*"),
    "occupancies": (r"Let $w^\pi$ be the normalised occupancy.", r"(1-\gamma) J(\pi) = \sum_s w^\pi(s) r^\pi(s)", r"(1-\gamma)", ""),
    "stationary laws": (r"Let $m^\pi$ be the stationary distribution.", r"m^\pi(s') = \sum_s m^\pi(s) P^\pi(s'|s)", "(s'|s)", "(s|s')"),
    "states": ("", V_BACKUP.replace("s)", "x)").replace("(s,", "(x,"), r"\sum_a \pi(a|x)", r"\max_a"),
    "actions": ("", r"V^*(s) = \max_u Q^*(s,u)", r"\max", r"\sum"),
    "time steps": ("", r"G_h = R_{h+1} + \gamma G_{h+1}", "G_{h+1}", "G_{h+2}"),
    "counters": ("", r"(1-\gamma) \sum_{k=0}^{n-1} \gamma^k = 1 - \gamma^n", "{n-1}", "n"),
    "horizons": ("", r"V_h^\pi(s) = E_\pi[\sum_{t=h}^{H} r(s_t,a_t) | s_h = s]", "t=h", "t=h+1"),
    "trajectories": ("", r"\sum_\tau p_\theta(\tau) = 1", "= 1", "= 2"),
    "numbers of states": ("There are $n$ states.", r"\sum_s \sum_a \pi(a|s) = n", "= n", "= 2 n"),
    "numbers of actions": ("There are $m$ actions.", r"\sum_a (\pi(a|s) + 1) = m + 1", "m + 1", "m"),
    "sets of states": (r"Let $\mathcal{Z}$ be the state space.", r"\sum_{s' \in \mathcal{Z}} P(s'|s,a) = 1", r"\sum", r"\max"),
    "sets of actions": ("", r"V^*(s) = \max_{a \in \mathcal{U}} Q^*(s,a)", r"\max", r"\sum"),
    "sets of rewards": ("", r"r(s,a) = \sum_{r \in \mathcal{R}} r \sum_{s'} p(s',r|s,a)", r"r \sum", r"\sum"),
    "sets of policies": ("", r"V^*(s) = \max_{\pi \in \Pi} V^\pi(s)", r"\max", r"\min"),
    "step sizes": ("", r"\alpha V^\pi(s) + (1-\alpha) V^*(s) \le V^*(s)", r"\le", r"\ge"),
    "trace decays": ("", r"(1-\lambda) \sum_{n=1}^\infty \lambda^{n-1} = 1", "{n-1}", "n"),
    "tolerances": ("", r"V^\pi(s) \le V^*(s) + \epsilon", "+", "-"),
    "constants": ("", r"\sum_a \pi(a|s) \kappa Q^\pi(s,a) = \kappa V^\pi(s)", r"\kappa V", "V"),
    "entropies": ("", r"\mathcal{H}(\pi(\cdot|s)) = -\sum_a \pi(a|s) \log \pi(a|s)", "-", ""),
    "KL divergences": ("", r"D_{KL}(\pi(\cdot|s) \| \pi'(\cdot|s)) \ge 0", r"\ge", r"\le"),
    "total variations": ("", r"D_{TV}(\pi(\cdot|s), \pi'(\cdot|s)) \ge 0", r"\ge", r"\le"),
    "logistic functions": (r"Let $\sigma$ be the logistic function.", r"\sigma(z) + \sigma(-z) = 1", "= 1", "= 2"),
}  # fmt: skip


def verdict(words, formula):
    return audit_text(f"{words} $${formula}$$")[-1].verdict


def test_every_row_has_a_case():
    assert {row.title for row in notation.ROWS} == set(ROWS)


@pytest.mark.parametrize("title", ROWS)
def test_a_row_passes_its_formula_and_not_its_slip(title):
    words, formula, part, slip = ROWS[title]
    assert part in formula
    assert verdict(words, formula).passed
    assert not verdict(words, formula.replace(part, slip)).passed


# By name: a formula, an answer under which it holds, and one under which it does not.
ANSWERS = {
    "setting": (r"V^\pi = r^\pi + P^\pi V^\pi", "episodic", "discounted"),
    "first-time": (r"J(\pi) = E_\pi[\sum_{t=1}^\infty \gamma^{t-1} r(s_t,a_t)]", "1", "0"),
    "decisions": (r"V_H^*(s) = \max_a r(s,a)", "1..H", "0..H-1"),
    "reward-index": (r"G_t = R_t + \gamma G_{t+1}", "t", "t+1"),
    "reward-paid": (r"V^*(s) = \max_a \sum_{s'} P(s'|s,a) (R(s') + \gamma V^*(s'))", "arrival", "leaving"),
    "time": (r"V_h^*(s) = \max_a [r(s,a) + \sum_{s'} P(s'|s,a) V_{h+1}^*(s')]", "taken", "left"),
    "optimum": (r"V^*(s) \le V^\pi(s)", "min", "max"),
    "current-state": (r"V^\pi = r^\pi + \gamma (P^\pi)^\top V^\pi", "column", "row"),
    "transitions": (r"Q^*(s,a) = r(s,a) + \gamma V^*(s')", "deterministic", "random"),
    "norm": (r"\|V^*\| \le \max_s |V^*(s)|", "sup", "1"),
    "objective": (r"J(\pi) = -\sum_s \mu(s) V^\pi(s)", "loss", "return"),
    "total-variation": (r"D_{TV}(\pi(\cdot|s), \pi'(\cdot|s)) \le 1", "half", "whole"),
}  # fmt: skip


@pytest.mark.parametrize("name", CONVENTIONS)
def test_a_convention_decides_its_formula(name):
    formula, right, wrong = ANSWERS[name]
    assert verdict(f"<!-- bellcheck: convention {name} = {right} -->\n", formula).passed
    assert not verdict(f"<!-- bellcheck: convention {name} = {wrong} -->\n", formula).passed


# By kind: a symbol, and a formula that holds only once the symbol is declared so.
DECLARED = {
    "state": ("y", r"\sum_y 1 = |S|"),
    "action": ("y", r"\sum_y 1 = |A|"),
    "integer": ("y", r"G_y = R_{y+1} + \gamma G_{y+1}"),
    "discount": (r"\kappa", Q_BACKUP.replace(r"\gamma", r"\kappa")),
    "policy": ("f", r"\sum_a f(a|s) = 1"),
    "transition": ("K", r"\sum_{s'} K(s,a,s') = 1"),
    "reward": ("f", Q_BACKUP.replace("r(s,a)", "f(s,a)")),
    "return": ("Z", r"Z_t - R_{t+1} = \gamma Z_{t+1}"),
    "value": ("W", r"\max_a Q^*(s,a) = W^*(s)"),
    "action-value": ("W", r"V^*(s) = \max_a W^*(s,a)"),
    "advantage": ("W", r"\sum_a \pi(a|s) W^\pi(s,a) = 0"),
    "objective": ("F", r"\sum_s \mu(s) V^\pi(s) = F(\pi)"),
    "initial-law": ("y", r"J(\pi) = \sum_s y(s) V^\pi(s)"),
    "occupancy": ("w", r"\sum_s w^\pi(s) = 1"),
    "unnormalised-occupancy": ("w", r"(1-\gamma) \sum_s w^\pi(s) = 1"),
    "stationary-law": ("w", r"\sum_s w^\pi(s) P^\pi(s'|s) = w^\pi(s')"),
    "exact": (r"\hat V", r"\hat V(s) \le V^*(s)"),
    "optimal": (r"\pi", r"V^\pi(s) = V^*(s)"),
    "deterministic": (r"\pi", r"\max_a \pi(a|s) = 1"),
}


@pytest.mark.parametrize("kind", sorted(set(KINDS) - {"arbitrary", "standard"}))
def test_a_declared_kind_is_used(kind):
    symbol, formula = DECLARED[kind]
    assert verdict(f"<!-- bellcheck: declare {symbol}: {kind} -->\n", formula).passed
    assert not verdict("", formula).passed


def test_a_symbol_can_be_declared_arbitrary_or_standard_again():
    bound = r"V^\pi(s) \le V^*(s) + f(s)"
    assert verdict("", bound) == "unchecked"
    assert verdict("<!-- bellcheck: declare f: arbitrary -->\n", bound) == "refuted"
    own = r"Define $$A^\pi(s,a) := 2 r(s,a)^2.$$" + "\n\n"
    centred = r"\sum_a \pi(a|s) A^\pi(s,a) = 0"
    assert not verdict(own, centred).passed
    assert verdict(own + "<!-- bellcheck: declare A^\\pi: standard -->\n", centred).passed


SARSA = r"Q(S,A) \leftarrow Q(S,A) + \alpha [R + \gamma Q(S',A') - Q(S,A)]"
SWEEP = r"V(s) \leftarrow %s \sum_{s'} P(s'|s,a) [r(s,a) + \gamma V(s')]"
Q_LEARNING, GREEDY_SWEEP = SARSA.replace("Q(S',A')", r"\max_a Q(S',a)"), SWEEP % r"\max_a"
UPDATES = {
    "Q-learning": (Q_LEARNING, SARSA),
    "SARSA": (SARSA, Q_LEARNING),
    "expected SARSA": (SARSA.replace("Q(S',A')", r"\sum_a \pi(a|S') Q(S',a)"), Q_LEARNING),
    "TD learning": (r"V(S) \leftarrow V(S) + \alpha [R + \gamma V(S') - V(S)]", GREEDY_SWEEP),
    "value iteration": (GREEDY_SWEEP, SWEEP % r"\sum_a \pi(a|s)"),
    "policy evaluation": (SWEEP % r"\sum_a \pi(a|s)", GREEDY_SWEEP),
}


@pytest.mark.parametrize("name", ALGORITHMS)
def test_an_update_is_held_to_its_name(name):
    own, another = UPDATES[name]
    assert verdict(f"The {name} update is", own).passed
    assert verdict("The update is", another).passed
    found = audit_text(f"The {name} update is $${another}$$")[-1]
    assert (found.verdict, found.fix) == ("suspect", None)
    assert f"calls this {name}" in found.message


def test_no_other_package_tests_for_a_letter():
    def is_letters(node):
        texts = [each.value for each in ast.walk(node) if isinstance(each, ast.Constant)]
        return any(isinstance(text, str) and text.isalpha() for text in texts)

    root = Path(bellcheck.__file__).parent
    tests = [
        f"{path.name}:{node.lineno}"
        for package in ("audit", "glossary", "meaning")
        for path in (root / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Compare) and getattr(node.left, "attr", "") == "text"
        if any(map(is_letters, node.comparators))
    ]
    assert tests == []
