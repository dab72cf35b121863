from pathlib import Path

import pytest

from bellcheck import codes
from bellcheck.batch import audit, check, once_each, verify
from bellcheck.findings import Finding, Place, Verdict
from bellcheck.language import GAMMA, Claim

TRUE = r"V^\pi(s) = \sum_a \pi(a \mid s) Q^\pi(s, a)"
FALSE = r"V^\pi(s) = \sum_a Q^\pi(s, a)"


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes").mkdir()
    for name, formula in [("a", TRUE), ("b", FALSE), ("c", TRUE)]:
        Path(f"notes/{name}.md").write_text(f"$$\n{formula}\n$$\n")
    return Path("notes")


def test_audit_goes_through_a_folder_in_order_and_tells_its_progress(notes):
    told = []
    report = audit(notes, progress=lambda *state: told.append(state))
    assert [(Path(f.place.file).stem, f.verdict.wrong) for f in report] == [
        ("a", False),
        ("b", True),
        ("c", False),
    ]
    assert told == [(0, 3), (1, 3), (2, 3), (3, 3)]


def test_processes_give_the_same_report(notes):
    assert audit(notes, jobs=2).render("json") == audit(notes).render("json")


def test_a_cluster_gives_the_same_report(notes):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0"
    ) as cluster:
        spread = audit(notes, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 0
    assert spread.render("json") == audit(notes).render("json")


def test_a_crash_on_one_file_leaves_the_rest_reported(notes, monkeypatch):
    from bellcheck.audit import audit_file

    monkeypatch.delenv("BELLCHECK_TRACEBACK", raising=False)
    monkeypatch.setattr(
        "bellcheck.audit.audit_file", lambda file: 1 / 0 if "b.md" in file else audit_file(file)
    )
    report = audit(notes)
    assert [finding.verdict.passed for finding in report] == [True, False, True]
    assert (report[1].code, report.exit_status) == (codes.INTERNAL_ERROR, 2)


def test_a_chapter_named_beside_its_root_is_reported_once(notes):
    Path("part.tex").write_text(f"\\[ {FALSE} \\]\n")
    Path("book.tex").write_text("\\begin{document}\n\\input{part}\n\\end{document}\n")
    assert [f.verdict for f in audit("./part.tex", "book.tex", "part.tex")] == ["refuted"]


def test_the_reading_through_the_root_is_the_one_kept():
    def at(file, verdict, step=1):
        return Finding(verdict, "", "", place=Place(file, 1, 1, 1, 2), step=step)

    alone = [at("part.tex", Verdict.UNCHECKED), at("part.tex", Verdict.UNCHECKED, step=2)]
    included = [at("./part.tex", Verdict.PROVED)]
    assert list(once_each(["part.tex", "book.tex"], [alone, included])) == [alone[1], *included]


def test_check_takes_latex_or_a_claim():
    assert check(TRUE).ok
    assert check(FALSE).exit_status == 1
    assert check(Claim(GAMMA >= GAMMA**2)).ok
    assert check(Claim(GAMMA <= GAMMA**2))[0].verdict == "refuted"


def test_verify_takes_names():
    from bellcheck.theorems import select

    names = [theorem.name for theorem in select([])[:2]]
    report = verify(*names)
    assert report.ok
    assert [finding.name for finding in report] == names
    assert verify(*names, jobs=2).render("json") == report.render("json")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: audit(), "name a document"),
        (lambda: audit("notes", jobs=0), "or -1 for every core"),
        (lambda: check(" "), "the claim is empty"),
        (lambda: check(3), "expected LaTeX or a Claim"),
        (lambda: check(Claim(GAMMA >= 0), ["x = 1"]), "its own hypotheses"),
    ],
)
def test_bad_arguments_get_their_own_message(notes, call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
