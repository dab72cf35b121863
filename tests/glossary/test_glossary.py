"""What the glossary holds, from which line, and for how long."""

import json

from click.testing import CliRunner

from bellcheck.audit import audit_text
from bellcheck.audit.auditor import reading
from bellcheck.audit.symbols import meanings
from bellcheck.cli import app
from bellcheck.documents import read_text

GREEDY = r"Let $\pi$ be optimal."
CLAIM = r"$$V^\pi(s) = V^*(s)$$"


def passes(text, format="markdown"):
    return audit_text(text, format)[-1].verdict.passed


def test_each_meaning_has_its_line_and_its_authority():
    text = (
        "Let $\\nu$ be the initial distribution.\n\n$$B(s) := 2 V^*(s)$$\n\n"
        "<!-- bellcheck: declare w: occupancy -->\n$$\\sum_s w^\\pi(s) = 1$$"
    )
    rows = {
        m.symbol: (m.meaning, m.where, m.source)
        for m in meanings(read_text(text, format="markdown"))
    }
    assert rows[r"\nu"] == ("initial distribution", "line 1", "a sentence")
    assert rows["B"] == ("defined by a formula", "line 3", "a defining formula")
    assert rows["w"] == ("normalised occupancy", "line 5", "a comment")


def test_the_symbols_command(tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text("Intro.\n\nLet $b$ be a lazy policy.\n")
    as_text = CliRunner().invoke(app, ["symbols", str(notes)])
    as_json = CliRunner().invoke(app, ["symbols", str(notes), "--json"])
    for shown in (as_text.stdout, json.dumps(json.loads(as_json.stdout))):
        assert "partly read: lazy" in shown
        assert "line 3" in shown


def test_a_property_ends_with_its_section():
    assert passes(f"# One\n\n{GREEDY}\n\nMore words.\n\n{CLAIM}")
    assert not passes(f"# One\n\n{GREEDY}\n\n# Two\n\n{CLAIM}")


def test_a_condition_ends_with_its_sentence():
    assert passes(rf"If $\pi$ is optimal, {CLAIM}")
    assert not passes(rf"If $\pi$ is optimal, we stop. Always {CLAIM}")


def test_a_theorem_lends_its_hypothesis_to_its_proof_alone():
    theorem = rf"\begin{{theorem}} {GREEDY} \end{{theorem}} \begin{{proof}} %s \end{{proof}} %s"
    assert passes(theorem % (CLAIM, ""), "latex")
    assert not passes(theorem % ("Plain.", CLAIM), "latex")


def test_a_later_introduction_replaces_an_earlier_one():
    assert not passes(rf"{GREEDY} Now let $\pi$ be any policy. {CLAIM}")


def test_a_comment_outranks_a_sentence():
    text = r"Let $d^\pi$ be the normalised occupancy. $$\sum_s d^\pi(s) = \frac{1}{1-\gamma}$$"
    assert not passes(text)
    assert passes(f"<!-- bellcheck: declare d^\\pi: unnormalised-occupancy -->\n{text}")


def test_a_made_up_symbol_may_be_defined_again():
    found = audit_text("$$B(s) = V^*(s)$$\n\nAnother choice is $$B(s) = 2 V^*(s)$$")
    assert [f.verdict for f in found] == ["definition", "definition"]


def test_what_follows_from_a_definition_is_a_claim():
    text = r"Let $$B_t = R_{t+1} + \gamma G_{t+1}.$$ Hence $$B_t = \gamma G_t.$$"
    assert audit_text(text)[-1].verdict == "refuted"


def test_reading_a_formula_leaves_earlier_glossaries_as_they_were():
    states = [
        each.glossary for each in reading(read_text("Set $$B(s) := 2 V^*(s)$$", format="markdown"))
    ]
    assert not states[0].definitions
    assert states[-1].definitions
