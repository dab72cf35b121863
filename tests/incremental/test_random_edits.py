"""After any edits, the server's findings and the cache's are those of a fresh audit."""

import os
import random
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from pygls.workspace import PositionCodec

from bellcheck import batch
from bellcheck.audit import audit_file, auditor
from bellcheck.server.checker import Stale, Workspace
from bellcheck.server.positions import Buffer

# A longer run: BELLCHECK_SEEDS=50 pytest tests/incremental
SEEDS = int(os.environ.get("BELLCHECK_SEEDS", 1))
EDITS = 15

# Each leans on others: by a definition, a hypothesis, a scope, or its distance in sentences.
LINES = [
    r"Let $\pi$ be a policy, and let $b$ be another policy.",
    r"Let $\pi$ be an optimal policy.",
    r"Rewards lie in $[0, 1]$, and $\gamma \in (0, 1)$ is the discount.",
    r"Define $$f(s) := \sum_a \pi(a|s) Q^\pi(s,a).$$",
    r"Define $f(s) := 2 V^\pi(s)$ and $g(s) := f(s) - V^\pi(s)$.",
    r"$$f(s) = V^\pi(s)$$",
    r"Hence $$g(s) = V^\pi(s).$$",
    "$$\nQ^\\pi(s,a) = r(s,a) + \\gamma \\sum_{s'} P(s'|s,a)\n  V^\\pi(s')\n$$ for all $s$.",
    r"$$A^\pi(s,a) = Q^\pi(s,a) + V^\pi(s)$$",
    r"$$V^\pi(s) = V^*(s)$$",
    r"$$= \sum_a \pi(a|s) Q^\pi(s,a)$$",
    r"Suppose that $x = y + 1$.",
    r"Then $$x - y = 1.$$",
    r"For example, $$u + w = 3, \quad u - w = 1.$$",
    r"So $$u = 2.$$",
    r"$$\oint \omega = \aleph$$",
    r"We have $$\val(s) = \sum_a \pi(a|s) Q^\pi(s,a).$$",
    "This is wrong.",
    "Some words. Some more words. And yet more.",
    "",
]
OWN = {
    "notes.md": [
        "## A section",
        "### A subsection",
        "**Theorem 1.** The following holds.",
        "**Proof.** By the definitions.",
        "<!-- bellcheck: ignore -->",
        r"<!-- bellcheck: define h(s) = V^\pi(s) --> $$h(s) = V^\pi(s)$$",
        r"$\newcommand{\val}{V^\pi}$",
    ],
    "part.tex": [
        r"\section{A section}",
        r"\begin{theorem} The following holds.",
        r"\end{theorem}",
        r"\begin{proof} By the definitions.",
        "% bellcheck: trust",
        r"% bellcheck: assume V^\pi(s) = V^*(s)",
        r"\def\val{Q^\pi}",
    ],
}
ROOT = [r"\documentclass{article}", r"\def\val{V^\pi}", r"\begin{document}", r"\input{part}"]
SWAPS = [("+", "-"), ("-", "+"), ("s'", "s"), ("$", ""), (r"\pi", "b"), (" ", "\n"), ("2", "3")]


def edited(text, pool, chooser):
    lines = text.split("\n")
    at = chooser.randrange(len(lines))
    match chooser.choice(["insert", "insert", "delete", "move", "swap", "swap", "type"]):
        case "insert":
            lines.insert(at, chooser.choice(pool) + "\n" * chooser.randrange(2))
        case "delete":
            del lines[at : at + chooser.randint(1, 2)]
        case "move":
            lines.insert(chooser.randrange(len(lines)), lines.pop(at))
        case "swap":
            old, new = chooser.choice([swap for swap in SWAPS if swap[0] in text] or [("", "")])
            start = chooser.choice([each.start() for each in re.finditer(re.escape(old), text)])
            return text[:start] + new + text[start + len(old) :]
        case _:
            start = chooser.randrange(len(text) + 1)
            return text[:start] + chooser.choice(["𝔼", ". ", "\r\n", "{", "%"]) + text[start:]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("name", OWN)
def test_the_server_and_the_cache_find_what_a_fresh_audit_finds(name, seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BELLCHECK_TRACEBACK", "1")
    chooser, pool = random.Random(seed), LINES + OWN[name]
    own = chooser.sample(OWN[name], 3)
    lines = [each for each in LINES if chooser.random() < 0.7]
    for line in own:
        lines.insert(chooser.randrange(len(lines)), line)
    texts = {str(tmp_path / name): "\n\n".join(lines)}
    if name.endswith(".tex"):
        texts[str(tmp_path / "book.tex")] = "\n".join([*ROOT[:3], *lines[:3], ROOT[3]])
    judge, judged = auditor.judge_formula, []
    monkeypatch.setattr(auditor, "judge_formula", lambda *all: judged.append(1) or judge(*all))
    calls, stop = count(), None

    def checkpoint():
        if next(calls) == stop:
            raise Stale

    workspace, history, work = Workspace(checkpoint), [], {"server": 0, "fresh": 0}
    for _ in range(EDITS):
        history.append(dict(texts))
        file = chooser.choice([*texts, *list(texts)[:1] * 2])
        texts[file] = edited(texts[file], pool, chooser)
        texts = dict(chooser.choice(history)) if chooser.random() < 0.15 else texts
        for each in texts:  # What is on disk is of an earlier version, or none.
            Path(each).touch()
        buffers = [Buffer(each, each, text, 1, PositionCodec()) for each, text in texts.items()]
        outcomes = []
        judged.clear()
        if chooser.random() < 0.3:
            stop = next(calls) + chooser.randrange(1, 200)
            with suppress(Stale):
                workspace.check(buffers, outcomes.append)
            if chooser.random() < 0.5:
                continue
        stop = None
        workspace.check(buffers, outcomes.append)
        served = {each.buffer.name: each.findings for each in outcomes}
        work["server"] += len(judged)

        for each, text in texts.items():
            Path(each).write_bytes(text.encode())
        judged.clear()
        fresh = {each: audit_file(each) for each in texts}
        work["fresh"] += len(judged)
        assert served == fresh
        for each in texts:
            expected = list(batch.once_each([each], [fresh[each]]))
            assert list(batch.audit(each, cache=True)) == expected
            judged.clear()
            assert (list(batch.audit(each, cache=True)), judged) == (expected, [])
    assert 0 < work["server"] < work["fresh"] / 2
