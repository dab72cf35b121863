"""Judgements that are kept with what they read, and reused where that is unchanged."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from bellcheck import codes
from bellcheck.audit import auditor
from bellcheck.audit.statements import Judgement
from bellcheck.documents import Formula
from bellcheck.findings import Finding
from bellcheck.glossary import Glossary
from bellcheck.incremental.surroundings import Surroundings
from bellcheck.incremental.tracing import Step, Trace, Untraceable, replayed
from bellcheck.incremental.values import Comparer

# For one formula. Typing often goes from right to unfinished and back.
_KEPT = 3
_SPARE_FORMULAS = 256


@dataclass
class _Record:
    inputs: tuple[object, ...]
    steps: list[Step]
    result: int  # Which of the glossaries that the steps derive is the judgement's.
    findings: list[Finding]
    # As they were when the steps were last taken.
    surroundings: Surroundings
    learnt: Glossary

    def applied(self, glossary: Glossary, comparer: Comparer) -> Judgement | None:
        """The judgement under this glossary, if it is the recorded one."""
        if not self.surroundings.hold_for(glossary, comparer):
            surroundings = Surroundings(glossary)
            with surroundings.watching() as watched:
                derived = replayed(self.steps, watched, comparer)
            if derived is None:
                return None
            self.surroundings, self.learnt = surroundings, derived[self.result]
        return Judgement(list(self.findings), self.surroundings.rebased(self.learnt, glossary))


class Records:
    """`judge` gives what `auditor.guarded` gives. `checkpoint` may raise to stop it."""

    def __init__(self, checkpoint: Callable[[], None] = lambda: None) -> None:
        self._checkpoint = checkpoint
        self._records: dict[Hashable, list[_Record]] = {}  # The least lately used first.
        self._comparer = Comparer()

    def judge(self, glossary: Glossary, formula: Formula, *rest: object) -> Judgement:
        self._checkpoint()
        key = formula.source.file, formula.source.cell, formula.start, formula.latex
        inputs = formula, *rest
        held = self._records[key] = self._records.pop(key, [])
        for at, record in enumerate(held):
            if self._comparer.same(record.inputs, inputs):
                if judged := record.applied(glossary, self._comparer):
                    held.insert(0, held.pop(at))
                    return judged
        judge: Callable[..., Judgement] = auditor.guarded
        surroundings = Surroundings(glossary)
        try:
            with surroundings.watching() as watched:
                trace = Trace(watched, self._checkpoint)
                with trace.running() as view:
                    judged = judge(view, *inputs)
            if any(each.code == codes.INTERNAL_ERROR for each in judged.findings):
                raise Untraceable  # The view may be to blame.
            steps, result, learnt = trace.finished(judged.glossary, judged.findings)
        except Untraceable:
            return judge(glossary, *inputs)
        held.insert(0, _Record(inputs, steps, result, judged.findings, surroundings, learnt))
        del held[_KEPT:]
        return Judgement(list(judged.findings), surroundings.rebased(learnt, glossary))

    def trim(self, formulas: int) -> None:
        """Keep enough for a document of so many formulas."""
        self._comparer = Comparer()
        for key in list(self._records)[: -formulas - _SPARE_FORMULAS]:
            del self._records[key]
