"""A claim -> a small exact counterexample, or the evidence that none was found."""

from bellcheck.refuter.families import FAMILIES
from bellcheck.refuter.inspecting import count_failures, evaluate, random_instance
from bellcheck.refuter.instances import InstanceError, instance_from_json, instance_to_json
from bellcheck.refuter.limits import DEFAULT, THOROUGH, Budget, CannotEvaluate
from bellcheck.refuter.replaying import Replay, evaluate_naively, replay
from bellcheck.refuter.results import (
    Counterexample,
    Evidence,
    Filling,
    Instance,
    Tightness,
    Untested,
)
from bellcheck.refuter.screening import glance
from bellcheck.refuter.verdicts import (
    EvaluatorsDisagree,
    Failing,
    concluded,
    find_witness,
    refute,
    search_small,
    tightness,
    widen,
)

__all__ = [
    "DEFAULT",
    "FAMILIES",
    "THOROUGH",
    "Budget",
    "CannotEvaluate",
    "Counterexample",
    "EvaluatorsDisagree",
    "Evidence",
    "Failing",
    "Filling",
    "Instance",
    "InstanceError",
    "Replay",
    "Tightness",
    "Untested",
    "concluded",
    "count_failures",
    "evaluate",
    "evaluate_naively",
    "find_witness",
    "glance",
    "instance_from_json",
    "instance_to_json",
    "random_instance",
    "refute",
    "replay",
    "search_small",
    "tightness",
    "widen",
]
