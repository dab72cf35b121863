"""Small documents, each about one thing that the auditor must, or must not, conclude."""

import pytest

from bellcheck.audit import audit_file, audit_text

BELLMAN = r"Q^\pi(s,a) = r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^\pi(s')"
SLIPPED = BELLMAN.replace(r"V^\pi(s')", r"V^\pi(s)")


def displays(text):
    return [f for f in audit_text(text) if not f.inline]


def last(text):
    return displays(text)[-1]


UNPROVED = {
    "a special case kept as a definition": r"Hier gilt, weil sie gierig ist, auch diese Gleichung "
    r"$$v_\pi(s) = \max_a q_\pi(s,a)$$ und $$v_{\pi'}(s) \le v_\pi(s)$$",
    "one mention of a cost": r"Each step costs one. $$v_*(s) = \min_a q_*(s,a)$$",
    "a lost discount": r"Episodic or not, $$G_t = \sum_{k=0}^\infty \gamma^k R_{t+k+1}$$ so $$G_t = R_{t+1} + G_{t+1}$$",
    "a forgotten product rule": r"$$\nabla_\theta V^\pi(s) = \sum_a \nabla_\theta \pi(a|s) Q^\pi(s,a)$$",
    "a formula as its own ground": r"For $V^{\pi'}(s) \le V^\pi(s)$ see the book. So $$V^{\pi'}(s) \le V^\pi(s)$$",
    "a greedy policy with an unread target": r"Let $\pi$ be greedy for the lookahead on $V$. $$\|V^* - V^\pi\|_\infty \le \epsilon$$",
    "a fixed point that was left behind": "Say $V = T^\\pi V$ for now.\n\n"
    r"For any value function $V$, $$2 \|V - V^\pi\|_\infty \le \|V - T^\pi V\|_\infty$$",
    "a tail that a horizon would cut off": r"$$|\sum_{t=0}^\infty \gamma^t r_t - \sum_{t=0}^{H-1} \gamma^t r_t| \le \frac{\gamma^{H+1} R_{\max}}{1-\gamma}$$",
    "a start after the first action": r"$$E_\pi[\sum_{t=0}^{H-1} \gamma^t r(s_t,a_t)] = E_b[\sum_{t=0}^{H-1} \gamma^t \prod_{k=0}^{t-1} \rho_k r(s_t,a_t)]$$",
    "a stationary law that is all at the end": r"$$r(\pi) = \sum_s d^\pi(s) \sum_a r(s,a)$$",
    "a value read as the other side": r"$$V(s) \le V^\pi(s)$$",
    "a column where the text says row": r"$P_\pi$ holds the probability of moving from a row's state. $$d^\pi = (1-\gamma) (I - \gamma P_\pi)^{-1} \mu$$",
    "a return on other estimates": r"$$\max_s |E_\pi[G_{t:t+n} | S_t = s] - v_\pi(s)| \le \gamma^{n+1} \max_s |V(s) - v_\pi(s)|$$",
    "a discount that was just stated": r"Let $\gamma < 1$. $$\nabla J(\theta) = E_\pi[\sum_{t=0}^{T-1} G_t \nabla \log \pi_\theta(A_t|S_t)]$$",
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
    assert (found.verdict, found.code) == ("suspect", "BC151")
    assert found.counterexample.lhs != found.counterexample.rhs
    assert last(f"{found.comment}\n{text}").verdict.passed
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
    assert "unnormalised" in alone.message
    assert last(defined + used).verdict == "refuted"


def test_one_bad_definition_gives_one_finding():
    found = displays(
        r"$$\delta_t := R_{t+1} + V(S_{t+1}) - V(S_t)$$ and so "
        r"$$G_t - V(S_t) = \sum_{k=0}^\infty \gamma^k \delta_{t+k}$$"
    )
    assert [f.code for f in found] == ["BC152", "BC001"]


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
    assert not last(text.replace("**Proof.**", "**Theorem 2.**")).verdict.passed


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
        (r"10\% \times 5 + 90\% \times 1 = 1.4", "proved"),
        (r"\sqrt{2} + e^{1} \approx 4.13", "tested"),
        (r"\sqrt{2} + e^{1} \approx 4.31", "refuted"),
        (r"\gamma + \gamma^3 + \gamma^5 + \dots = \frac{\gamma}{1-\gamma^2}", "proved"),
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
    found = displays(f"We begin with {least}\n\nLater on we minimise costs: {least}")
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
