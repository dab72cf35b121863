"""A step that puts an earlier equation's one side for its other, wherever that stands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bellcheck.audit.statement import Statement
from bellcheck.glossary import Glossary, Result, head_of
from bellcheck.glossary.entries import Standing
from bellcheck.latex.syntax import Bracket, Mark, Name, Node, Operator, Product, Sum
from bellcheck.latex.trees import factors_of, is_operator, joined, letters_in, rewritten, walk

_MOST = 3
_SMALLEST = 4  # Nodes of a side that is worth replacing.


def substituted(glossary: Glossary, pair: Statement) -> Iterator[tuple[Statement, Result]]:
    """The step after each such replacement, by the latest equations first."""
    present, count = letters_in(*pair.members), 0
    for result in reversed(glossary.results):
        if not _may_serve(glossary, pair, result):
            continue
        for old, new in (result.sides, result.sides[::-1]):
            # A symbol that an equation gives is written out like a definition.
            plain = head_of(old) is not None or len(walk(old)) < _SMALLEST
            if plain or not letters_in(old) <= present:
                continue
            members = tuple(_replaced(member, old, new) for member in pair.members)
            if members != pair.members:
                yield replace(pair, members=members), result
                if (count := count + 1) == _MOST:
                    return


def _may_serve(glossary: Glossary, pair: Statement, result: Result) -> bool:
    # To say again what was never checked shows nothing.
    repeats = set(result.sides) == set(pair.members) and result.standing is not Standing.SHOWN
    passing = result.standing is Standing.SUPPOSED
    here = result.origin.position.passage == glossary.position.passage
    lasts = result.origin.holds_at(glossary.position) and (here or not passing)
    return result.sign == "=" and lasts and not repeats


def _replaced(member: Node, old: Node, new: Node) -> Node:
    grouped = Bracket("(", (new,), silent=True)

    def change(node: Node) -> Node | None:
        if node == old:
            return grouped
        if isinstance(node, Product) and not isinstance(old, Sum):
            if (at := _place(node.factors, factors_of(old))) is not None:
                before, after = node.factors[:at], node.factors[at + len(factors_of(old)) :]
                kept = [rewritten(each, change) for each in (*before, *after)]
                return joined([*kept[:at], grouped, *kept[at:]])
        return node if isinstance(node, Name | Operator) else None

    return rewritten(member, change)


def _place(factors: Sequence[Node], run: Sequence[Node]) -> int | None:
    """Where the run stands as a value of its own, and not as a part of another."""
    for at in range(len(factors) - len(run) + 1):
        if tuple(factors[at : at + len(run)]) == tuple(run):
            before, after = factors[:at][-1:], factors[at + len(run) :][:1]
            if _opens(before, run) and _closes(run, after):
                return at
    return None


def _opens(before: Sequence[Node], run: Sequence[Node]) -> bool:
    """log f g and 1 / f g take only their first factor, and a name takes its bracket."""
    tight = any(is_operator(each, "log", "exp", "grad") or each == Mark("/") for each in before)
    single = isinstance(run[0], Operator) or (len(run) == 2 and isinstance(run[1], Bracket))
    called = isinstance(run[0], Bracket) and any(isinstance(f, Name | Operator) for f in before)
    return not called and (single or not tight)


def _closes(run: Sequence[Node], after: Sequence[Node]) -> bool:
    """A sum reaches to the end of its product, and a name takes its bracket."""
    bracketed = len(run) == 2 and is_operator(run[0], "E", "Var", "Pr")
    reaches = any(isinstance(f, Operator) and f.kind not in ("log", "grad") for f in run)
    if after and reaches and not bracketed:
        return False
    return isinstance(run[-1], Bracket) or not any(isinstance(each, Bracket) for each in after)
