"""The parts of an MDP, and the laws on its states."""

from bellcheck.language.terms import ACTION, STATE
from bellcheck.notation.concepts import Concept as C
from bellcheck.notation.letters import POLICY_PARAMETER
from bellcheck.notation.rows import Row, Use

_MOVE = "state, action, state → [0, 1]"
_PAYMENT = "state, action, perhaps state → number"
_LAW = "state, perhaps action → number"


def _is_law(use: Use) -> bool:
    return not use.of_policy and not use.of_trajectory and ACTION not in use.asked[:1]


ROWS = (
    Row("models", C.MODEL, "M", fits=lambda use: not use.called),
    Row("probabilities", C.TRANSITION, "P p Pr", _MOVE, lambda use: not use.of_policy),
    Row("kernels", C.TRANSITION, "T", _MOVE, lambda use: use.called or bool(use.name.font)),
    Row(
        "laws of trajectories",
        C.TRANSITION,
        "ρ",
        "trajectory → [0, 1]",
        lambda use: use.of_trajectory and any(map(POLICY_PARAMETER.has, use.name.sub)),
    ),
    Row(
        "rewards",
        C.REWARD,
        "r R",
        _PAYMENT,
        lambda use: use.name.font != "bb" and not use.of_trajectory,
    ),
    Row("named rewards", C.REWARD, "Reward", _PAYMENT, lambda use: use.called),
    Row("costs", C.COST, "c C", _PAYMENT, lambda use: use.costs or use.asked == (STATE, ACTION)),
    Row(
        "stage costs",
        C.COST,
        "g ℓ",
        _PAYMENT,
        lambda use: use.costs and (use.arity > 1 or (use.vector and bool(use.name.sub))),
    ),
    Row("discounts", C.DISCOUNT, "γ", "number in [0, 1)", lambda use: not use.name.sub),
    Row("laws on states", C.LAW, "d ρ μ ν", _LAW, _is_law),
    Row("visits", C.LAW, "η", _LAW, lambda use: use.called and _is_law(use)),
    Row("initial laws", C.INITIAL_LAW, "", _LAW, lambda use: _is_law(use) and not use.marked),
    Row("occupancies", C.OCCUPANCY, "", _LAW, _is_law),
    Row("stationary laws", C.STATIONARY_LAW, "", _LAW, _is_law),
)
