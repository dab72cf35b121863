"""An edit has only those formulas judged again that it can affect."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pytest

from bellcheck.audit import auditor
from bellcheck.audit.formulas import whole
from bellcheck.audit.statements import Judgement
from bellcheck.documents import read, read_text
from bellcheck.glossary import Glossary
from bellcheck.incremental.session import Session

DEFINITION = r"f(s) := \sum_a \pi(a|s) Q^\pi(s,a)"
USE = r"f(s) = V^\pi(s)"
OTHER = r"A^\pi(s,a) = Q^\pi(s,a) - V^\pi(s)"
NOTES = f"# One\n\nWords.\n\n$${DEFINITION}$$\n\n# Two\n\n$${USE}$$\n\n# Three\n\n$${OTHER}$$\n"


def findings(session, document):
    reads = sorted(session.reading(document), key=lambda each: each.item)
    return [finding for each in reads for finding in each.findings]


@pytest.fixture
def judged(monkeypatch):
    found, judge = [], auditor.judge_formula

    def counted(glossary, formula, *rest):
        found.append(formula.latex)
        return judge(glossary, formula, *rest)

    monkeypatch.setattr(auditor, "judge_formula", counted)
    return found


@pytest.mark.parametrize(
    ("old", "new", "again"),
    [
        ("# One", "\n\n\n# One", []),
        ("Words.", "Words. More words.\n\nA paragraph of them.", []),
        ("# Two", "# Another\n\nWords.\n\n# Two", []),
        ("Words.\n\n", "", []),
        (OTHER, OTHER.replace(" = ", "\n= "), [OTHER.replace(" = ", "\n= ")]),
        (DEFINITION, "f(s) := V^\\pi(s)", ["f(s) := V^\\pi(s)", USE]),
    ],
)
def test_only_what_depends_on_an_edit_is_judged_again(old, new, again, judged):
    session, edited = Session(), read_text(NOTES.replace(old, new))
    findings(session, read_text(NOTES))
    judged.clear()
    found = findings(session, edited)
    assert judged == again
    assert found == auditor.audit(edited)


def test_a_reused_finding_names_the_line_where_the_definition_now_stands():
    session = Session()
    for blank in (0, 7):
        use = findings(session, read_text("\n" * blank + NOTES))[1]
        assert (use.place.line, use.symbols["f"]) == (9 + blank, f"as defined at line {5 + blank}")


def test_every_judgement_of_the_sample_documents_can_be_traced(judged):
    """One that cannot is judged twice, and again after each edit. It is slow, though not wrong."""
    samples = Path(__file__).parents[2] / "benchmarks" / "corpus"
    for file in ("learning.ipynb", "returns.tex"):
        document = read(samples / file)
        expected, once = auditor.audit(document), list(judged)
        judged.clear()
        assert (findings(Session(), document), judged) == (expected, once)
        judged.clear()


@dataclass(frozen=True, eq=False)
class Grown(Glossary):
    """As the glossary may be one day."""

    tally: int = 0
    seen: tuple[str, ...] = ()
    last: dict = field(default_factory=dict)
    kept: tuple = ()

    def has_seen(self, text):
        return text in self.seen

    @cached_property
    def spellings(self):
        return len(self.survey.mentions)


def noting(glossary, text):
    return replace(glossary, seen=(*glossary.seen, text))


JUDGES = {
    "a number": lambda g, text: (g.tally, replace(g, tally=g.tally + len(text))),
    "a tuple": lambda g, text: (g.seen[-1:], noting(g, text)),
    "a method": lambda g, text: (g.has_seen("yy"), noting(g, text)),
    "a mapping": lambda g, text: (g.last.get(2), replace(g, last={**g.last, len(text): text})),
    "the survey, within a property": lambda g, text: (g.spellings, g),
    "a sentence's number": lambda g, text: (f"{g.position.sentence}", g),
    "a distance in sentences": lambda g, text: (
        [g.position.sentence - each for each in g.kept],
        replace(g, kept=(*g.kept, g.position.sentence)),
    ),
    "the sentence before": lambda g, text: (
        [each == g.position.sentence - 1 for each in g.kept],
        replace(g, kept=(*g.kept, g.position.sentence)),
    ),
    "a part that is stored in another": lambda g, text: (
        [list(each) for each in g.kept],
        replace(noting(g, text), kept=(g.seen,)),
    ),
}


@pytest.mark.parametrize("name", JUDGES)
def test_what_the_glossary_may_gain_is_followed_too(name, monkeypatch):
    def judge(glossary, formula, *rest):
        seen, learnt = JUDGES[name](glossary, formula.latex)
        return Judgement([whole(formula, "", str(seen))], learnt)

    monkeypatch.setattr(auditor, "Glossary", Grown)
    monkeypatch.setattr(auditor, "judge_formula", judge)
    session, told = Session(), set()
    for start in ("So $x$.", "So $yy$.", "So $yy$. Words.", "Words. So $z$.", "So $x$."):
        document = read_text(f"{start} Take $z$. Then $w$.")
        found = findings(session, document)
        assert found == auditor.audit(document)
        told.add(tuple(each.message for each in found[1:]))
    assert len(told) > 1
