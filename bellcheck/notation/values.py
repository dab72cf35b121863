"""Values, objectives, and what acts on them."""

from bellcheck.notation.concepts import Concept as C
from bellcheck.notation.rows import Row, Use

_OF_STATE, _OF_PAIR = "state → number", "state, action → number"


def _is_operator(use: Use) -> bool:
    return use.acts and not use.called


ROWS = (
    Row("operators", C.OPERATOR, "T B L H F", "values → values", _is_operator),
    Row(
        "script operators",
        C.OPERATOR,
        "J",
        "values → values",
        lambda use: use.name.font == "cal" and _is_operator(use),
    ),
    Row("average rewards", C.AVERAGE_REWARD, "r", "policy → number", lambda use: use.of_policy),
    Row("objectives", C.OBJECTIVE, "J η ρ U", "policy → number", lambda use: use.of_policy),
    Row(
        "bare objectives",
        C.OBJECTIVE,
        "J",
        "number",
        lambda use: not use.called and not use.vector,
    ),
    Row("values", C.VALUE, "V v J", _OF_STATE),
    Row("utilities", C.VALUE, "U", _OF_STATE, lambda use: use.called or use.vector),
    Row("small utilities", C.VALUE, "u υ", _OF_STATE, lambda use: use.called and use.marked),
    Row("action values", C.ACTION_VALUE, "Q q", _OF_PAIR, lambda use: not use.given),
    Row(
        "advantages",
        C.ADVANTAGE,
        "A",
        _OF_PAIR,
        lambda use: use.name.font != "cal" and (use.arity >= 2 or use.marked),
    ),
    Row("small advantages", C.ADVANTAGE, "a", _OF_PAIR, lambda use: use.arity == 2 and use.marked),
    Row(
        "advantages along a trajectory",
        C.ADVANTAGE,
        "A",
        "time → random number",
        lambda use: use.timed and use.random and not use.called and not use.name.accent,
    ),
    Row(
        "identity matrices",
        C.IDENTITY,
        "I Id",
        "matrix",
        lambda use: not use.called and not use.name.sup and use.name.font != "cal",
    ),
    Row("vectors of ones", C.ONES, "", "vector", lambda use: not use.called),
    Row("indicators", C.INDICATOR, "1 I", "condition → 0 or 1", lambda use: False),
)
