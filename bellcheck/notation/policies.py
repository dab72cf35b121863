"""Policies and their parameters."""

from bellcheck.language.terms import ACTION
from bellcheck.notation.concepts import Concept as C
from bellcheck.notation.rows import Row, Use

_CHOICE = "state, action → [0, 1], or state → action"


def _picks_an_action(use: Use) -> bool:
    return use.called and (
        use.chooses or (bool(use.given) and use.asked[:1] in ((ACTION,), (None,)))
    )


ROWS = (
    Row("policies", C.POLICY, "π", _CHOICE),
    Row("second policies", C.POLICY, "b μ β ν", _CHOICE, _picks_an_action),
    Row("parameters", C.PARAMETER, "θ φ ψ ω w", "vector", lambda use: not use.called),
    Row("features", C.FEATURES, "", "state, perhaps action → vector"),
)
