"""Stable codes for findings. A code is never reused for another meaning."""

PROVED = "BC001"
TESTED = "BC002"
DEFINITION = "BC003"
UPDATE_RULE = "BC004"
FALSE_RELATION = "BC101"
WRONG_DEFINITION = "BC102"
WRONG_UPDATE = "BC103"
WRONG_ARITHMETIC = "BC104"
SUSPECT_RELATION = "BC151"
SUSPECT_FORM = "BC152"
SUSPECT_INDEX = "BC153"
FREE_INDEX = "BC201"
SORT_MISMATCH = "BC202"
DIVERGENT_SUM = "BC203"
NOT_PARSED = "BC301"
NOT_UNDERSTOOD = "BC302"
OUT_OF_SCOPE = "BC303"
NEEDS_HYPOTHESIS = "BC304"
NO_INSTANCE = "BC305"
PAST_LIMIT = "BC306"
IGNORED = "BC307"
FOLLOWS_FAULT = "BC308"
WEAK_THEOREM = "BC309"
NOT_CONVERGED = "BC310"
UNUSED_IGNORE = "BC401"
BAD_COMMENT = "BC402"
UNREADABLE_FILE = "BC501"
INTERNAL_ERROR = "BC502"
UNWRITABLE_FILE = "BC503"

# Findings with these codes make the command exit with status 2.
FATAL = frozenset({UNREADABLE_FILE, INTERNAL_ERROR, UNWRITABLE_FILE})

CODES = {
    PROVED: "Proved for every finite MDP",
    TESTED: "Survived the search for a counterexample",
    DEFINITION: "Introduces a symbol, convention or assumption",
    UPDATE_RULE: "An update rule",
    FALSE_RELATION: "The relation is false",
    WRONG_DEFINITION: "A definition contradicts the symbol's meaning or its later use",
    WRONG_UPDATE: "An update rule settles at the wrong value",
    WRONG_ARITHMETIC: "Arithmetic is wrong at its printed precision",
    SUSPECT_RELATION: "Fails as read, and something in the text was not understood",
    SUSPECT_FORM: "A definition or update is a slip away from every known form of what it names",
    SUSPECT_INDEX: "An index, argument or limit looks wrong",
    FREE_INDEX: "An index is not bound",
    SORT_MISMATCH: "Things of different kinds are equated or combined",
    DIVERGENT_SUM: "An infinite sum diverges, or a side never has a value",
    NOT_PARSED: "The LaTeX was not parsed",
    NOT_UNDERSTOOD: "A symbol or construct has no known meaning",
    OUT_OF_SCOPE: "Not an exact claim about every MDP",
    NEEDS_HYPOTHESIS: "Fails unless a hypothesis holds that was not understood",
    NO_INSTANCE: "No instance met the hypotheses",
    PAST_LIMIT: "Past a stated limit",
    IGNORED: "Ignored at the author's request",
    FOLLOWS_FAULT: "Rests on a fault that is reported elsewhere",
    WEAK_THEOREM: "A theorem says nothing, its near miss survives, or a step of its proof fails",
    NOT_CONVERGED: "A simulation ended too far from the exact answer",
    UNUSED_IGNORE: "An ignore comment hides nothing",
    BAD_COMMENT: "A bellcheck comment was not understood",
    UNREADABLE_FILE: "A file, folder or input cannot be read",
    INTERNAL_ERROR: "A fault in bellcheck itself",
    UNWRITABLE_FILE: "A file cannot be mended",
}
