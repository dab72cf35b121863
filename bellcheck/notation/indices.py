"""States, actions, times and their sets, and the constants that weigh them."""

from bellcheck.language import build
from bellcheck.notation.concepts import Concept as C
from bellcheck.notation.rows import Row, Use


def _plain(use: Use) -> bool:
    return not use.called


ROWS = (
    Row("states", C.STATE, "s x S X", fits=_plain),
    Row("actions", C.ACTION, "a u A U", fits=_plain),
    Row("time steps", C.TIME, "t h", fits=_plain),
    Row("counters", C.COUNT, "k n m i j l ℓ N K M", fits=_plain),
    Row("horizons", C.HORIZON, "T H", fits=_plain),
    Row("trajectories", C.TRAJECTORY, "τ", fits=_plain),
    Row("numbers of states", C.STATE_COUNT, "", "number", _plain),
    Row("numbers of actions", C.ACTION_COUNT, "", "number", _plain),
    Row("sets of states", C.STATE_SET, "S X States"),
    Row("sets of actions", C.ACTION_SET, "A U Actions"),
    Row("sets of rewards", C.REWARD_SET, "R"),
    Row("sets of policies", C.POLICY_SET, "Π Θ"),
    Row("step sizes", C.STEP_SIZE, "α η", fits=_plain, within=build.UNIT),
    Row("trace decays", C.TRACE_DECAY, "λ", fits=_plain, within=build.BELOW_ONE),
    Row("tolerances", C.TOLERANCE, "ε δ", fits=_plain, within=build.NONNEGATIVE),
    Row("constants", C.NUMBER, "β κ ζ σ", fits=_plain),
)
