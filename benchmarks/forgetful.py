"""`forgetful.py COPIES FILE` audits a text repeated COPIES times, as if no copy were like another.

Every memo is emptied where a copy starts, so that a repeat costs the time of new text. What the
memos held is kept alive, so that it costs at least the memory of new text too.
"""

import gc
import sys
from collections.abc import Iterator
from typing import Any

from bellcheck.audit import auditor
from bellcheck.cli import main
from bellcheck.prover.kernel import ledger


def memos() -> Iterator[Any]:
    """The bounded caches. The unbounded ones hold constants, whose identity matters."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("bellcheck") else ():
            if hasattr(value, "cache_parameters") and value.cache_parameters()["maxsize"]:
                yield value


def forget_at_each_copy(copies: int) -> None:
    judge, kept, current = auditor.judge_formula, [], 0

    def forgetfully(glossary: Any, formula: Any, *rest: Any) -> Any:
        nonlocal current
        copy = formula.start * copies // len(formula.source.text)
        if copy > current:
            current = copy
            kept.extend(map(dict, ledger._MEMOS))
            ledger.forget()
            for memo in memos():
                kept.append(gc.get_referents(memo))
                memo.cache_clear()
        return judge(glossary, formula, *rest)

    auditor.judge_formula = forgetfully


if __name__ == "__main__":
    forget_at_each_copy(int(sys.argv[1]))
    sys.argv[1:] = ["audit", sys.argv[2], "--format", "json", "--no-cache", "--jobs", "1"]
    main()
