from dataclasses import replace

from markdown_it import MarkdownIt

from bellcheck.reporting.report import Report


def test_the_library_goes_by_topic_with_all_that_a_verdict_rests_on(verified):
    text = verified.render("markdown")
    assert [line for line in text.splitlines() if line.startswith("##")] == [
        "## values",
        "### bellman",
        "### td",
        "## bounds",
        "### greedy-loss",
        "### ties",
    ]
    for expected in [
        "| values | 1 | 0 | 1 | 0 |\n| bounds | 1 | 1 | 0 | 0 |",
        "About bellman.\n\n```math\nV = T V\n```",
        r"- Given: $`\|v - V^*\| \le \epsilon`$",
        "- Lemmas: bellman",
        "99.5% of the bound was reached",
        "- Near miss, **refuted**",
        "left 2, right 3",
        "Witness: 2 states",
    ]:
        assert expected in text


def test_an_audit_shows_the_counterexample_and_the_fix(audited):
    text = audited.render("markdown")
    assert "Counterexample, with 1 state, 1 action, γ = 1/2, r = 1: left 2, right 3." in text
    assert "| 0 | 1 | 1/3 | 2/3 | 1 | 1 |" in text
    assert "Fix (proved): insert a factor γ" in text
    assert "Help: declare x" in text


def test_users_text_makes_no_markup(refuted):
    text = "`` ``` <b>x</b> ![i](u) [l](u) *e* &lt;"
    finding = replace(refuted, formula=text, message=text, about=text, hypotheses=(text,))
    html = MarkdownIt().render(Report((finding,)).render("markdown"))
    assert html.count("&lt;b&gt;x&lt;/b&gt; ![i](u) [l](u) *e* &amp;lt;") == 2
    assert not any(tag in html for tag in ("<b>", "<img", "<a ", "<em>"))


def test_mathematics_and_code_in_a_message_are_marked(refuted):
    finding = replace(refuted, message="$a_t$ is free; write `x_1`, for $5")
    assert r"$`a_t`$ is free; write `x_1`, for \$5" in Report((finding,)).render("markdown")
