import os
from functools import partial
from pathlib import Path

import pytest

from bellcheck import batch
from bellcheck.parallel import passages, processes, rehearsals, tasks

# Each part needs what the one before defined, which a rehearsal does not know.
PART = r"""
\section{Part @}
Let $\pi$ be a policy. Define \[ f_@(s) := f_#(s) + V^\pi(s). \]
\begin{theorem} \[ f_@(s) - f_#(s) = \sum_a \pi(a|s) Q^\pi(s,a) \] \end{theorem}
\begin{proof} \[ A^\pi(s,a) = Q^\pi(s,a) + V^\pi(s) \] \end{proof}
"""


@pytest.fixture
def done(tmp_path, monkeypatch):
    """The tasks that each worker was given. Any document is long enough."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BELLCHECK_TRACEBACK", "1")
    parts = [PART.replace("@", str(n + 1)).replace("#", str(n)) for n in range(4)]
    Path("one.tex").write_text(r"Define \[ f_0(s) := V^\pi(s). \]" + "".join(parts[:2]))
    Path("two.tex").write_text("".join(parts[2:]))
    Path("book.tex").write_text("\\begin{document}\\input{one}\\input{two}\\end{document}")
    for name in ("_SAMPLE", "_WORTH_SPREADING"):
        monkeypatch.setattr(passages, name, 0)
    monkeypatch.setattr(rehearsals, "_STRETCH", 30)
    given, submit = [], rehearsals.Crew._submit

    def noted(crew, worker, task, *arguments):
        given.append((worker, task.__name__))
        return submit(crew, worker, task, *arguments)

    monkeypatch.setattr(rehearsals.Crew, "_submit", noted)
    return given


def test_one_document_on_two_cores_has_the_same_findings(done):
    alone = batch.audit("book.tex")
    assert not done
    assert batch.audit("book.tex", jobs=2).render("json") == alone.render("json")
    assert {(1, "rehearse"), (1, "judge"), (0, "judge")} <= set(done)
    assert alone.counts["refuted"]
    assert any("defined at line" in each for f in alone for each in f.symbols.values())


def test_a_root_that_was_left_half_read_goes_on_for_its_next_chapter(done):
    alone = batch.audit("one.tex", "two.tex")
    assert (*batch.audit("one.tex", jobs=2), *batch.audit("two.tex")) == alone.findings
    assert done


def test_a_lost_worker_costs_no_finding(done, monkeypatch):
    alone = batch.audit("book.tex")
    monkeypatch.delenv("BELLCHECK_TRACEBACK")
    monkeypatch.setattr(rehearsals, "_start", partial(pow, None))  # It fails as it starts.
    assert batch.audit("book.tex", jobs=2) == alone
    assert (1, "rehearse") in done


@pytest.mark.parametrize(("seconds", "here"), [(0.01, 6), (1.0, 2)])
def test_by_default_workers_start_only_once_they_will_pay(seconds, here, monkeypatch):
    clock = iter(n * seconds for n in (0, *range(9)))
    monkeypatch.setattr(tasks, "process_time", lambda: next(clock))
    monkeypatch.setattr(processes, "count", lambda jobs: 2)
    results = tasks.spread(lambda n: (n, os.getpid()), range(6), None, None, None, lambda n: n % 2)
    assert [number for number, _ in results] == list(range(6))
    assert [process == os.getpid() for _, process in results] == [n < here for n in range(6)]
    assert results[2][1] == results[4][1]
