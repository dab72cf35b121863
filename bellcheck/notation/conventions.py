"""The conventions on which authors differ. Each is settled once in a scope."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Convention:
    """`name` and the keys of `answers` are what a comment says; the rest is what findings say.

    `drifts`: authors change it from one formula to the next, so no formula settles it.
    """

    name: str
    question: str
    answers: Mapping[str, str]
    drifts: bool = False

    def told(self, answer: str) -> str:
        return f"{self.question} {self.answers[answer]}"


DISCOUNTED, FINITE, FINITE_DISCOUNTED, EPISODIC, AVERAGE = (
    "discounted",
    "finite",
    "finite-discounted",
    "episodic",
    "average",
)
SETTING = Convention(
    "setting",
    "the MDP is",
    {
        DISCOUNTED: "discounted",
        FINITE: "undiscounted, with a finite horizon",
        FINITE_DISCOUNTED: "discounted, with a finite horizon",
        EPISODIC: "undiscounted and episodic",
        AVERAGE: "judged by its average reward, with differential values",
    },
    drifts=True,
)
FIRST_TIME = Convention("first-time", "time starts at", {"0": "0", "1": "1"}, drifts=True)
DECISIONS = Convention(
    "decisions",
    "decisions are made at times",
    {span: span.replace("..", " to ") for span in ("0..H-1", "1..H", "0..H", "1..H-1")},
    drifts=True,
)
REWARD_INDEX = Convention(
    "reward-index", "the reward for the action at time t is indexed", {"t": "t", "t+1": "t+1"}
)
REWARD_PAID = Convention(
    "reward-paid",
    "the reward of a state is paid on",
    {"leaving": "leaving it", "arrival": "arrival"},
)
TIME = Convention("time", "a value's index counts the steps", {"taken": "taken", "left": "left"})
OPTIMUM = Convention("optimum", "optimal values are", {"max": "maximal", "min": "minimal"})
CURRENT_STATE = Convention(
    "current-state",
    "in a transition matrix the current state picks the",
    {"row": "row", "column": "column"},
)
TRANSITIONS = Convention(
    "transitions", "transitions are", {"random": "random", "deterministic": "deterministic"}
)
NORM = Convention(
    "norm",
    "an unmarked norm is",
    {"sup": "the sup norm", "2": "the Euclidean norm", "1": "the 1-norm"},
)
OBJECTIVE = Convention(
    "objective",
    "the objective is",
    {
        "return": "the expected return",
        "normalised": "the expected return times 1-γ",
        "average": "the average reward",
        "loss": "minus the expected return",
    },
)
TOTAL_VARIATION = Convention(
    "total-variation",
    "total variation is",
    {"half": "half the 1-norm", "whole": "the whole 1-norm"},
)

CONVENTIONS = {
    each.name: each
    for each in (
        SETTING,
        FIRST_TIME,
        DECISIONS,
        REWARD_INDEX,
        REWARD_PAID,
        TIME,
        OPTIMUM,
        CURRENT_STATE,
        TRANSITIONS,
        NORM,
        OBJECTIVE,
        TOTAL_VARIATION,
    )
}
