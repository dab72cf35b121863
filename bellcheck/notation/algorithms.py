"""What each named algorithm's update must settle at."""

from dataclasses import dataclass

from bellcheck.notation.concepts import Concept as C


@dataclass(frozen=True)
class Algorithm:
    updates: tuple[C, ...]
    optimal: bool  # Its fixed point is the optimal value, and not a policy's.


ALGORITHMS = {
    C.Q_LEARNING: Algorithm((C.ACTION_VALUE,), optimal=True),
    C.SARSA: Algorithm((C.ACTION_VALUE,), optimal=False),
    C.EXPECTED_SARSA: Algorithm((C.ACTION_VALUE,), optimal=False),
    C.TD_LEARNING: Algorithm((C.VALUE,), optimal=False),
    C.VALUE_ITERATION: Algorithm((C.VALUE, C.ACTION_VALUE), optimal=True),
    C.POLICY_EVALUATION: Algorithm((C.VALUE, C.ACTION_VALUE), optimal=False),
}
