"""Small documents, each about one thing that the auditor must, or must not, conclude."""

import pytest

from bellcheck.audit import audit_file, audit_text

BELLMAN = r"Q^\pi(s,a) = r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^\pi(s')"
SLIPPED = BELLMAN.replace(r"V^\pi(s')", r"V^\pi(s)")


def displays(text):
    return [f for f in audit_text(text) if not f.inline]


def last(text):
    return displays(text)[-1]


INNOCENT = {
    "an assumption": r"Suppose that $$V^{\pi'}(s) \ge V^\pi(s).$$",
    "a condition on two policies": r"The new policy does better: $$Q^\pi(s,\pi'(s)) \ge V^\pi(s).$$",
    "a successor named in words": r"With $s'$ next, $$Q^*(s,a) = r(s,a) + \gamma \max_{a'} Q^*(s',a').$$",
    "a terminal value": r"At the goal, $$V^\pi(s) = 0.$$",
    "one particular MDP": r"In the grid, $$V^\pi(s_1) = 0.5 + 0.9 V^\pi(s_2).$$",
    "a denied formula": rf"It is tempting to write $${SLIPPED}.$$",
    "an entropy term": r"Now $$V^\pi(s) = \sum_a \pi(a|s) [Q^\pi(s,a) - \alpha \log \pi(a|s)].$$",
    "an unknown constant": r"Therefore $$\|V^* - V^\pi\|_\infty \le \epsilon.$$",
    "normalised values": r"Define $$V^\pi(s) := (1-\gamma) E[\sum_{t=0}^\infty \gamma^t r(s_t,a_t) | s_0 = s].$$",
    "a constraint": r"$$\min \sum_s V(s) \quad \text{s.t.} \quad V(s) \ge r(s,a)$$",
    "a hypothesis in another language": r"Pour la politique gloutonne obtenue à la fin, on a donc "
    r"$$V^\pi(s) = \max_a Q^\pi(s,a).$$",
    "a last step": r"$$G_t = R_{t+1} + \gamma R_{t+2} + \dots = \sum_{i=0}^N \gamma^i R_{t+i+1}$$",
    "another update": r"$$Q(s,a) \leftarrow Q(s,a) + \alpha [r - \bar{r} + Q(s',a') - Q(s,a)]$$",
    "rounded arithmetic": r"$$0.33 \cdot 3 = 1.0$$",
    "a qualified any": r"For any $\epsilon$-greedy policy $\pi'$, $$\sum_a \pi'(a|s) Q^\pi(s,a) = "
    r"\frac{\epsilon}{|A|} \sum_a Q^\pi(s,a) + (1-\epsilon) \max_a Q^\pi(s,a)$$",
    "plain angle brackets": r"So $$<f, (1-\gamma) \mu> = \sum_s f(s) (1-\gamma) \mu(s)$$",
    "a best baseline": r"The minimum has $$\sum_a \pi(a|s) Q^\pi(s,a) w(s,a) = b(s) \sum_a \pi(a|s) w(s,a)$$",
    "an open if": r"If for any two deterministic policies $\pi, \pi'$ $$Q^\pi(s,\pi'(s)) \ge V^\pi(s)$$",
    "a particular table": r"Starting from zero, $$\|v - V^*\|_\infty \le \frac{R_{\max}}{1-\gamma}$$",
    "a last iterate": r"Act by $$\pi^*(s) = \arg\max_a \sum_{s'} P(s'|s,a) [r(s,a) + \gamma V_i(s')]$$",
    "a policy called optimal": r"Here $\pi$ is optimal, so $$V^\pi(s) = \max_a Q^*(s,a)$$",
    "an unstated law on states": r"So $$\nabla J(\theta) = E_\pi[Q^\pi(s,a) \nabla \log \pi_\theta(a|s)]$$",
    "an unknown cost": r"$$V^\pi(x_0) = E[\sum_{k=0}^\infty \gamma^k f(x_k, \pi(x_k))]$$",
    "a defined operator on policies": r"$$(\mathcal{I} \pi)(a|s) := \frac{\pi(a|s)}{\sum_{b} Q^\pi(s,b)}$$",
    "rewards of the state alone": r"$$U(s) = R(s) + \gamma \max_a \sum_{s'} P(s'|s,a) U(s')$$"
    r" so $$\pi^*(s) = \arg\max_a \sum_{s'} P(s'|s,a) U(s')$$",
    "a discount that comes later": r"$$V^\pi(s_t) = \sum_{k=t}^T E_\pi[r(s_k,a_k)|s_t]$$ so "
    r"$$Q^\pi(s_t,a_t) = r(s_t,a_t) + E_{s_{t+1} \sim p}[V^\pi(s_{t+1})]$$ until $\gamma$ enters.",
    "a decimal comma": r"$$0,9 \times 10 + 1 = 10$$",
    "an indexed estimate": r"$$G_{t:t+n} = \sum_{k=0}^{n-1} \gamma^k R_{t+k+1} + \gamma^n V_{t+n-1}(S_{t+n})$$",
    "shifted rewards": r"Add any $c$. $$G_t = \sum_{k=0}^\infty \gamma^k (R_{t+k+1} + c)$$",
    "a policy at its fixed point": r"Policy iteration terminates with $$v_\pi(s) = \max_a q_\pi(s,a)$$",
    "an extreme of a parameter": r"$$B_t := \sum_{l=0}^\infty (\gamma\lambda)^l \delta_{t+l}$$ One end is $$B_t = \delta_t$$",
    "an index on an estimate": r"$$\bar V(s) := \sum_a \pi(a|s) Q(s,a)$$ or $$\bar V_t(s) = \sum_a \pi(a|s) Q_t(s,a)$$",
    "a return called q": r"$$q_t^\lambda = (1-\lambda) \sum_{n=1}^\infty \lambda^{n-1} q_t^{(n)}$$",
    "a minimum over a sequence": r"$$V(x_0) = \min_{u_k} \{ \sum_{k=0}^\infty \gamma^k r(x_k, u_k) \}$$",
    "a second kernel": r"$$\tilde P(s'|s,a) = \gamma P(s'|s,a)$$ so $$\sum_{s'} \tilde P(s'|s,a) = \gamma$$",
    "an action that lasts": r"$$Q(s,a) \leftarrow Q(s,a) + \alpha [R + \gamma^n \max_b Q(s',b) - Q(s,a)]$$",
    "two players": r"In a zero-sum game, $$Q^*(s,a) = r(s,a) - \gamma \sum_{s'} P(s'|s,a) V^*(s')$$",
    "a chance of success": r"Away from the goal, $$V^*(s) = \max_a \sum_{s'} P(s'|s,a) V^*(s')$$",
    "a special matrix": r"Here $$P^2 = P$$",
    "a normalised recursion": r"Now $$Q^\pi(s,a) = (1-\gamma) r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^\pi(s')$$",
    "iterates from zero": r"$$V_{k+1} = T V_k$$ From zero they climb: $$V_k(s) \le V_{k+1}(s)$$",
    "a mean of estimates": r"$$\hat V(s) = \frac{1}{K} \sum_{k=1}^K \hat V_k(s)$$",
    "a wider action gap": r"$$Q(s,a) \leftarrow r + \gamma \max_b Q(s',b) - \beta (\max_b Q(s,b) - Q(s,a))$$",
    "a start in the superscript": r"$$W(s) = \max_a \mathbb{E}^{s, a} [r + V(\tilde s)]$$",
    "an equation that is assumed": r"Take any $\pi$ and $\pi'$. If now $V^\pi(s_t) = V^{\pi'}(s_t)$, it follows that "
    r"$$V^{\pi'}(s_t) = \max_a Q^{\pi'}(s_t, a)$$",
    "a part of the states": r"$$Q^\pi(s,a) = r(s,a) + \sum_{s'} P(s'|s,a) \gamma V^\pi(s) \quad \forall s \in G$$",
    "a definition by its free letters": r"$$y = r + \gamma \max_a Q(s', a) - Q(s, a)$$",
}


@pytest.mark.parametrize("name", INNOCENT)
def test_no_false_alarm(name):
    found = audit_text(INNOCENT[name])
    assert found
    assert not [f.message for f in found if f.verdict.wrong]


UNPROVED = {
    "a special case kept as a definition": r"Hier gilt, weil sie gierig ist, auch diese Gleichung "
    r"$$v_\pi(s) = \max_a q_\pi(s,a)$$ und $$v_{\pi'}(s) \le v_\pi(s)$$",
    "one mention of a cost": r"Each step costs one. $$v_*(s) = \min_a q_*(s,a)$$",
    "a lost discount": r"Episodic or not, $$G_t = \sum_{k=0}^\infty \gamma^k R_{t+k+1}$$ so $$G_t = R_{t+1} + G_{t+1}$$",
    "a forgotten product rule": r"$$\nabla_\theta V^\pi(s) = \sum_a \nabla_\theta \pi(a|s) Q^\pi(s,a)$$",
    "a formula as its own ground": r"For $V^{\pi'}(s) \le V^\pi(s)$ see the book. So $$V^{\pi'}(s) \le V^\pi(s)$$",
    "two networks": r"$$Q(s,a;\theta) - Q(s,a;\theta^-) = 0 \cdot Q_\phi(s,a)$$",
    "two models": r"$$V_{\mathcal{M}}^\pi(s) = V_{\mathcal{N}}^\pi(s)$$",
    "two laws": r"$$E_{s \sim D}[V^\pi(s)] = E_{s \sim F}[V^\pi(s)]$$",
    "a cost beside a reward": r"We minimise costs. $$\sum_a \pi(a|s) c(s,a) = \sum_a \pi(a|s) r(s,a)$$",
    "an update that does nothing": r"$$v_{k+1}(s) = v_k(s)$$",
    "a bound that holds for another law": r"$$d^\pi_\mu(s) \ge \frac{1}{2} \gamma \mu(s) + \gamma^2 \mu(s)$$",
}


@pytest.mark.parametrize("name", UNPROVED)
def test_no_reading_is_stretched_to_pass_a_formula(name):
    assert not last(UNPROVED[name]).verdict.passed


def test_a_doubtful_failure_shows_its_counterexample_and_how_to_settle_it():
    text = r"The two agree: $$V^\pi(s) = \sum_a \pi'(a|s) Q^\pi(s,a).$$"
    found = last(text)
    assert (found.verdict, found.code) == ("unchecked", "BC304")
    assert found.counterexample.lhs != found.counterexample.rhs
    assert "bellcheck: assume" in found.help
    assert last("<!-- bellcheck: claim -->\n" + text).verdict == "refuted"
    assert last(r"<!-- bellcheck: assume \pi'(a|s) = \pi(a|s) -->" + "\n" + text).verdict.passed


def test_a_misprint_is_caught_in_any_language():
    assert (
        last(f"Die Aktionswerte erfüllen daher folgende Gleichung: $${SLIPPED}$$").verdict
        == "refuted"
    )


def test_a_definition_settles_its_convention():
    defined = r"$$d^\pi(s) = (1-\gamma) \sum_{t=0}^\infty \gamma^t P(s_t = s)$$ So "
    used = r"$$\sum_s d^\pi(s) = \frac{1}{1-\gamma}$$"
    alone = last(used)
    assert alone.verdict == "proved"
    assert "unnormalised" in alone.notes[0]
    assert last(defined + used).verdict == "refuted"


def test_one_bad_definition_gives_one_finding():
    found = displays(
        r"$$\delta_t := R_{t+1} + V(S_{t+1}) - V(S_t)$$ and so "
        r"$$G_t - V(S_t) = \sum_{k=0}^\infty \gamma^k \delta_{t+k}$$"
    )
    assert [f.code for f in found] == ["BC102", "BC001"]


def test_a_definition_may_follow_its_use():
    found = displays(r"$$\sum_a \pi(a|s) B(s,a) = 0,$$ where $B(s,a) = Q^\pi(s,a) - V^\pi(s)$.")
    assert found[0].verdict == "proved"


def test_a_chain_spans_displays():
    found = displays(r"$$V^\pi(s) = \sum_a \pi(a|s) Q^\pi(s,a)$$ and $$\le \max_a Q^\pi(s,a)$$")
    assert [f.verdict for f in found] == ["proved", "proved"]


def test_a_theorem_lends_its_hypothesis_to_its_proof():
    filler = "This takes a while to see, and the reader should take that while. " * 20
    text = (
        r"**Theorem 1.** Suppose $Q^\pi(s,\pi'(s)) \ge V^\pi(s)$ for all $s$."
        f"\n\n**Proof.** {filler}"
        r"Hence $$V^{\pi'}(s) \ge V^\pi(s).$$"
    )
    assert last(text).verdict.passed
    assert (
        last(text.replace("Theorem 1.", "Aside").replace("**Proof.**", "")).verdict == "unchecked"
    )


@pytest.mark.parametrize(
    ("formula", "free"),
    [
        (r"V^\pi(s) = r(s,a) + \gamma E_{a \sim \pi}[\sum_{s'} P(s'|s,a) V^\pi(s')]", "$a$"),
        (r"W(\tau) = \sum_{t=0}^T \gamma^{t'} r(s_t, a_t)", "$t'$"),
        (r"V_{k+1}(s) \leftarrow \max_a \sum_s P(s'|s,a) [r(s,a) + \gamma V_k(s')]", "$s'$"),
    ],
)
def test_a_stray_index_is_malformed(formula, free):
    found = last(f"$${formula}$$")
    assert found.verdict == "malformed"
    assert found.message.startswith(f"{free} is free")


def test_a_consistent_alias_is_checked_as_meant():
    found = last(r"$$Q^\pi(s_t,a_t) = r(s_t,a_t) + \gamma \sum_{s_{t+1}} P(s'|s_t,a_t) V^\pi(s')$$")
    assert found.verdict == "proved"
    assert "is read as" in found.notes[0]


@pytest.mark.parametrize(
    ("target", "point"),
    [(r"\max_a Q(S',a)", "Q*"), ("Q(S',A')", "Q^π"), (r"\sum_a \pi(a|S') Q(S',a)", "Q^π")],
)
def test_an_update_rule_names_its_fixed_point(target, point):
    rule = rf"$$Q(S,A) \leftarrow Q(S,A) + \alpha [R + \gamma {target} - Q(S,A)]$$"
    assert f"fixed point {point}" in last(rule).message
    backwards = last(rule.replace(r"+ \alpha", r"- \alpha"))
    assert (backwards.verdict, backwards.code) == ("refuted", "BC103")


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        (r"0.9 \cdot 10 + 1 = 10", "proved"),
        (r"\frac{2}{3} + 1 = 1.67", "tested"),
        (r"\frac{2}{3} + 1 = 1.76", "refuted"),
        (
            r"\begin{bmatrix} 1 & 2 \end{bmatrix} \begin{bmatrix} 3 \\ 4 \end{bmatrix} = 12",
            "refuted",
        ),
    ],
)
def test_arithmetic_is_held_to_its_printed_precision(formula, verdict):
    assert last(f"$${formula}$$").verdict == verdict


def test_the_words_may_name_the_discount():
    text = (
        r"We minimise costs, with discount factor $\alpha$ and step size $\gamma$. Then "
        r"$$J^*(i) = \min_u \sum_{j=1}^n p_{ij}(u) (g(i,u,j) + \alpha J^*(j))$$"
    )
    assert last(text).verdict == "proved"
    assert last(text.replace(r"J^*(j)", r"J^*(i)")).verdict == "refuted"


def test_costs_do_not_reach_back():
    least = r"$$V^*(s) = \min_a Q^*(s,a)$$"
    found = displays(f"We begin with {least} and later on we minimise costs: {least}")
    assert [f.verdict for f in found] == ["refuted", "proved"]


def test_named_outcomes():
    toy = (
        r"$$r = \begin{cases} 3 & \text{sunshine} \\ 1 & \text{heavy rain} \end{cases}$$ "
        r"$$p(\text{heavy rain}) = \theta$$ So "
    )
    assert last(toy + r"$$\mathbb{E}[r] = 3 - 2\theta$$").verdict == "proved"
    assert last(toy + r"$$\mathbb{E}[r] = 3 + 2\theta$$").verdict == "refuted"


def test_an_inline_formula_is_checked_too():
    (found,) = audit_text(f"It follows that ${SLIPPED}$ in each state.")
    assert (found.verdict, found.inline) == ("refuted", True)


def test_no_display_is_dropped():
    found = displays("\n\n".join([r"$$\alpha + \beta$$", r"$$x \approx y$$", r"$$\frac{1}{$$"]))
    assert [f.verdict for f in found] == ["unchecked"] * 3


def test_ignore_hides_a_fault_and_is_reported_when_there_is_none():
    comment = "<!-- bellcheck: ignore -->\n"
    assert [f.code for f in audit_text(f"{comment}$${SLIPPED}$$")] == ["BC307"]
    assert [f.code for f in audit_text(f"{comment}$${BELLMAN}$$")] == ["BC401", "BC001"]


@pytest.mark.parametrize("comment", ["ignor", "convention setting = odd", "declare y: colour"])
def test_a_bad_comment_is_named(comment):
    (found,) = audit_text(f"<!-- bellcheck: {comment} -->")
    assert found.code == "BC402"


def test_comments_declare_symbols_and_pick_conventions():
    total = "\n" + r"$$\sum_s w^\pi(s) = 1$$"
    assert last(r"<!-- bellcheck: declare w: occupancy -->" + total).verdict == "proved"
    assert (
        last(r"<!-- bellcheck: declare w: unnormalised-occupancy -->" + total).verdict != "proved"
    )
    recursion = "\n" + r"$$G_t = R_t + \gamma G_{t+1}$$"
    assert last(recursion).verdict == "proved"
    assert (
        last("<!-- bellcheck: convention reward-index = t+1 -->" + recursion).verdict == "refuted"
    )


@pytest.mark.parametrize(
    ("name", "header"), [("bellcheck.toml", ""), ("pyproject.toml", "[tool.bellcheck]\n")]
)
def test_project_settings(tmp_path, name, header):
    notes = tmp_path / "notes.md"
    notes.write_text(r"$$G_t = R_t + \gamma G_{t+1}$$")
    (tmp_path / name).write_text(header + 'reward-index = "t+1"\n')
    assert audit_file(str(notes))[0].verdict == "refuted"
    (tmp_path / name).write_text(header + 'colour = "red"\n')
    (found,) = audit_file(str(notes))
    assert found.code == "BC501"
    assert "`colour`" in found.message


def test_a_fix_is_sole_only_if_no_other_is_as_small():
    assert last(f"$${SLIPPED}$$").fix.sole
    either_side = last(r"$$\sum_a \pi(a|s) Q^\pi(s,a) = \gamma V^\pi(s)$$").fix
    assert either_side.edits
    assert not either_side.sole


def test_a_fix_never_edits_the_body_of_a_macro():
    found = last(
        r"$\newcommand{\later}{V^\pi(s)}$ $$" + SLIPPED.replace(r"V^\pi(s)", r"\later") + "$$"
    )
    assert (found.verdict, found.fix.edits, found.fix.sole) == ("refuted", (), False)
