from dataclasses import replace

import pytest

from bellcheck import codes
from bellcheck.language import (
    ACTION,
    INTEGER,
    STATE,
    UNIT,
    Claim,
    ClaimError,
    distribution,
    equal,
    for_all,
    gradient,
    max_over,
    scalar,
    series,
    sum_over,
    table,
)
from bellcheck.library import (
    CALCULUS,
    CONVEXITY,
    GEOMETRIC,
    HYPOTHESIS,
    INDUCTION,
    MARKOV,
    MAXIMUM,
    RANGE,
    TRIANGLE,
    WORST_CASE,
    Theorem,
    chain,
    definition,
    line,
    verify_theorem,
)
from bellcheck.library.steps import WrittenProof, outline
from bellcheck.prover import prove
from bellcheck.theorems import select
from bellcheck.theorems.bellman import (
    bellman_v,
    below_its_backup,
    greedy_is_optimal,
    optimum_dominates,
    q_from_v,
    v_from_q,
    value_range,
)
from bellcheck.theorems.finite_horizon import F, action_value, value
from bellcheck.theorems.finite_horizon import q_from_v as finite_q_from_v
from bellcheck.theorems.notation import (
    ADV,
    BOUNDED,
    V_STAR,
    M,
    Q,
    S,
    V,
    a,
    gamma,
    mean,
    other,
    pi,
    q,
    r,
    s,
    stepped,
    t,
    u,
    v,
)

W, Q_OTHER = M.value(other), M.action_value(other)
LEARNED = M.with_transition(distribution(r"\hat P", STATE, ACTION, STATE))
BELLMAN = equal(V(s), mean(pi, M.lookahead(V, s, a)))
FALSE = Theorem("false", "tests", "It fails.", V(s) >= 0)


def stated(statement, proof, given=()):
    return Theorem("mine", "tests", "A test.", Claim(statement, given), [gamma > 1], proof=proof)


def refusal(relation, *reasons, given=()):
    proof = chain(relation.left)
    extend = {"=": proof.equals, "<=": proof.at_most, ">=": proof.at_least}[relation.sign]
    theorem = stated(relation, extend(relation.right, *reasons), given)
    return "; ".join(WrittenProof(theorem.claim, theorem.proof).refusals())


def test_a_true_step_whose_reasons_do_not_suffice_is_refused():
    assert prove(Claim(BELLMAN))
    finding = verify_theorem(stated(BELLMAN, chain(V(s)).equals(BELLMAN.right, v_from_q)))
    assert (finding.verdict, finding.code, finding.proof) == ("unchecked", codes.WEAK_THEOREM, None)
    assert finding.message.startswith("step 1 of its proof is refused")
    assert refusal(BELLMAN, v_from_q, q_from_v) == ""


@pytest.mark.parametrize(
    ("relation", "reason"),
    [
        (equal(ADV(s, a), Q(s, a) - V(s)), definition(ADV)),
        (equal(V_STAR(s), max_over(a, M.lookahead(V_STAR, s, a))), definition(V_STAR)),
        (equal(Q_OTHER(s, a), M.lookahead(W, s, a)), q_from_v.at({pi: other})),
        (equal(M.expect(pi, v(S(1)), state=s, action=a), M.mean_next(v, s, a)), MARKOV),
        (equal(series(t, 0, None, gamma**t), 1 / (1 - gamma)), GEOMETRIC),
        (mean(pi, q(s, a)) <= max_over(a, q(s, a)), MAXIMUM),
        (abs(v(s) + u(s)) <= abs(v(s)) + abs(u(s)), TRIANGLE),
        (mean(pi, q(s, a)) ** 2 <= mean(pi, q(s, a) ** 2), CONVEXITY),
        (mean(pi, BOUNDED.reward(s, a)) <= 1, RANGE),
        (equal(gradient(V(s) ** 2, pi), 2 * V(s) * gradient(V(s), pi)), CALCULUS),
        (
            equal(gradient(Q(s, a), pi), gamma * M.mean_next(lambda z: gradient(V(z), pi), s, a)),
            q_from_v.differentiated(pi),
        ),
    ],
)
def test_each_kind_of_reason_is_enough_and_is_needed(relation, reason):
    assert refusal(relation, reason) == ""
    assert "is refused" in refusal(relation)
    assert "is refused" in refusal(relation, bellman_v)


def test_a_refusal_names_the_fact_that_is_missing():
    assert "it also needs properties of the maximum" in refusal(q(s, a) <= max_over(a, q(s, a)))


def test_induction_and_the_worst_case_have_to_be_cited():
    x = table("x", INTEGER)
    for step, fact, given in (
        (x(t) >= 0, INDUCTION, [x(0) >= 0, for_all(t, x(t + 1) >= x(t))]),
        (v(s) >= 0, WORST_CASE, [for_all(s, v(s) >= gamma * stepped(v))]),
    ):
        assert refusal(step, HYPOTHESIS, fact, given=given) == ""
        assert refusal(step, HYPOTHESIS, given=given)


def test_a_hypothesis_has_to_be_cited():
    given = [for_all(s, u(s) <= v(s))]
    step = M.mean_next(u, s, a) <= M.mean_next(v, s, a)
    assert refusal(step, HYPOTHESIS, given=given) == ""
    assert refusal(step, given=given)
    assert refusal(step, HYPOTHESIS, given=[u(s) <= v(s)])


def test_a_lemma_applies_to_another_policy_or_model_only_when_asked():
    learned = equal(
        LEARNED.action_value(other)(s, a), LEARNED.lookahead(LEARNED.value(other), s, a)
    )
    assert refusal(learned, q_from_v.at({M: LEARNED, pi: other})) == ""
    for partly in ({}, {M: LEARNED}, {pi: other}):
        assert refusal(learned, q_from_v.at(partly))


def test_a_lemma_about_the_optimal_policy_follows_the_model():
    optimal = equal(LEARNED.value(LEARNED.optimal_policy())(s), LEARNED.optimal_value()(s))
    assert refusal(optimal, greedy_is_optimal.at({M: LEARNED})) == ""


def test_a_lemma_is_refused_outside_the_ranges_of_its_symbols():
    unbounded = value_range.at({BOUNDED: M})
    assert "applies only if" in refusal(V(s) <= 1 / (1 - gamma), unbounded)
    doubled = q_from_v.at({pi: lambda z, b: 2 * pi(z, b)})
    assert "applies only if" in refusal(equal(V(s), V(s) + 0 * gamma), doubled)
    assert "applies only if" in refusal(gamma >= 0, q_from_v.at({gamma: scalar("c", UNIT)}))


def test_a_lemma_is_refused_until_its_hypotheses_are_shown():
    everywhere, here = for_all(s, v(s) <= M.backup(v, pi)(s)), v(s) <= M.backup(v, pi)(s)
    assert refusal(v(s) <= V(s), below_its_backup, HYPOTHESIS, given=[everywhere]) == ""
    assert "which is not shown" in refusal(v(s) <= V(s), below_its_backup, given=[everywhere])
    assert "which is not shown" in refusal(v(s) <= V(s), below_its_backup, HYPOTHESIS, given=[here])


def test_a_lemma_for_a_range_of_times_holds_at_no_other():
    step = equal(action_value(t, s, a), F.lookahead(lambda z: value(t + 1, z), s, a, t))
    assert refusal(step, finite_q_from_v, given=finite_q_from_v.claim.given) == ""
    assert refusal(step, finite_q_from_v)


def test_a_lemma_that_is_not_proved_is_refused():
    assert "it cites false, which is not proved" in refusal(V(s) >= 0, FALSE)


def test_a_line_about_the_state_of_a_hypothesis_says_nothing_of_others():
    goal = sum_over(s, M.start(s) * v(s)) >= 0
    proof = chain(v(s)).at_least(0, HYPOTHESIS).hence(goal)
    theorem = stated(goal, proof, [v(s) >= 0])
    assert "step 2" in next(WrittenProof(theorem.claim, theorem.proof).refusals())


def test_a_proof_must_end_at_the_statement():
    finding = verify_theorem(stated(BELLMAN, chain(V(s)).equals(mean(pi, Q(s, a)), v_from_q)))
    assert finding.message == "its proof does not end at its statement"


def test_no_proof_makes_a_false_claim_pass():
    theorem = stated(V(s) >= 0, chain(V(s)).at_least(0, FALSE))
    assert prove(theorem.claim, outline=outline(theorem)) is None
    assert verify_theorem(theorem).verdict == "refuted"


def test_a_reason_that_is_not_needed_gets_a_note():
    proof = chain(V(s)).equals(BELLMAN.right, bellman_v, optimum_dominates)
    finding = verify_theorem(stated(BELLMAN, proof))
    assert finding.verdict == "proved"
    assert finding.notes == ("step 1 follows without V* dominates every policy",)


def test_a_written_proof_shows_each_lemma_as_it_is_applied():
    statement = equal(Q_OTHER(s, a) - r(s, a), gamma * M.mean_next(W, s, a))
    proof = chain(statement.left).equals(statement.right, q_from_v.at({pi: other}), remark="See.")
    finding = verify_theorem(stated(statement, proof))
    ((reason,),) = (step.reasons for step in finding.proof.steps)
    assert (reason.name, reason.applied) == ("q-from-v", r"with $\pi := \pi'$")
    assert reason.says.startswith(r"$Q^{\pi'}(s, a) = r(s, a)")
    assert finding.proof.lemmas == ("q-from-v",)
    assert "the value of" in finding.symbols[r"V^{\pi'}(s)"]
    assert str(finding).startswith("proved: ")
    assert "by Q from V (q-from-v)" in str(finding)
    assert "(See.)" in str(finding)


def test_the_automatic_prover_takes_a_lemma_for_another_table():
    used = Theorem("used", "tests", "", gamma > 1, uses=[below_its_backup.at({v: u, pi: other})])
    assert used.lemmas[0].claim.statement.left is u(s)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: stated(BELLMAN, [BELLMAN]), "with chain"),
        (lambda: stated(BELLMAN, chain(V(s))), "has no step"),
        (lambda: stated(BELLMAN, chain(V(s)).equals(0, "bellman-v")), "step 1 cites 'bellman-v'"),
        (lambda: stated(BELLMAN, chain(V(s)).equals(0, V)), "definition\\(table\\)"),
        (lambda: stated(BELLMAN, chain(V(s)).equals(0, line(1))), "only an earlier line"),
        (lambda: stated(BELLMAN, chain(0).equals(0, *select(["td-converges"]))), "cannot be cited"),
        (lambda: chain(V(s)).at_most(1).at_least(0), "turns its chain round"),
        (lambda: chain(V(s)).hence(BELLMAN), "finished step"),
        (lambda: chain(BELLMAN), "not a condition"),
        (lambda: definition(pi), "is none"),
        (lambda: q_from_v.at({V: v}), "has no arbitrary"),
        (lambda: q_from_v.at({pi: v}), "table of \\(state, action\\)"),
        (lambda: q_from_v.at({pi: lambda z: v(z)}), "takes 2 arguments"),
        (lambda: q_from_v.at({s: a}), "of the sort 'state'"),
        (lambda: q_from_v.at({M: F}), "same times"),
        (lambda: q_from_v.at([pi, other]), "dictionary"),
        (lambda: optimum_dominates.differentiated(pi), "no plain equation"),
        (lambda: replace(FALSE, topic=table("v")), "its topic"),
    ],
)
def test_misuse_gets_a_plain_message(build, message):
    with pytest.raises(ClaimError, match=message):
        build()
