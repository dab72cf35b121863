"""What each code means for an author, and what to do about it: the rules of a SARIF report."""

from __future__ import annotations

from bellcheck import codes

_MEND = "Take the fix if one is offered, or put the comment `bellcheck: ignore` above the formula."
_SETTLE = "Mend the formula; or if it is right, paste the comment that the finding offers."
_EXPLAIN = "Add what the finding's help asks for. `bellcheck symbols FILE` shows what was read."

# By the start of a code, the longest first: SARIF's level, the consequence, and the advice.
_FAMILIES = {
    "BC0": ("none", "This is no fault.", "There is nothing to do."),
    "BC15": ("warning", "The formula is suspect: probably wrong, but not certainly.", _SETTLE),
    "BC1": ("error", "The formula is refuted.", f"Follow the counterexample by hand. {_MEND}"),
    "BC2": ("error", "The formula is malformed: read in full, it has no meaning.", _MEND),
    "BC3": ("note", "The formula was not checked, so it may be right or wrong.", _EXPLAIN),
    "BC4": ("warning", "The comment has no effect.", "Correct the comment, or remove it."),
    "BC5": ("error", "The run is incomplete, and exits with 2.", "Remove the cause that is named."),
}
_ADVICE = {
    codes.FREE_INDEX: f"Sum over the marked index, or put it on both sides. {_MEND}",
    codes.SORT_MISMATCH: f"Check the order and the kinds of the marked arguments. {_MEND}",
    codes.DIVERGENT_SUM: f"Look for a missing discount or a wrong limit. {_MEND}",
    codes.NOT_PARSED: "Check the brackets and delimiters of the marked part.",
    codes.OUT_OF_SCOPE: "Check it by hand.",
    codes.NO_INSTANCE: "Check that the hypotheses can hold together.",
    codes.PAST_LIMIT: "Split the formula into smaller steps, or check it by hand.",
    codes.IGNORED: "Remove the comment `bellcheck: ignore` to see its verdict.",
    codes.FOLLOWS_FAULT: "Mend the earlier fault, and run again.",
    codes.WEAK_THEOREM: "Strengthen the claim, give it a false near miss, or mend the step named.",
    codes.NOT_CONVERGED: "Check the algorithm, or let it run for more steps.",
    codes.INTERNAL_ERROR: "Run again with BELLCHECK_TRACEBACK=1, and report what it prints.",
}


def sarif_rule(code: str) -> dict[str, object]:
    """With each field that GitHub's code scanning requires."""
    level, consequence, advice = next(row for key, row in _FAMILIES.items() if code.startswith(key))
    return {
        "id": code,
        "shortDescription": {"text": codes.CODES[code]},
        "fullDescription": {"text": f"{codes.CODES[code]}. {consequence}"},
        "help": {"text": _ADVICE.get(code, advice)},
        "defaultConfiguration": {"level": level},
    }
