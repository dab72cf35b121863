"""The theorem library: one module a topic, each with its list `THEOREMS`."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bellcheck.library import Theorem

__all__ = ["TOPICS", "select"]

TOPICS = (
    "bellman",
    "markov-chains",
    "trajectories",
    "pomdps",
    "occupancy",
    "finite-horizon",
    "performance-difference",
    "reductions",
    "improvement",
    "operators",
    "planning",
    "model-based",
    "model-free",
    "monte-carlo",
    "temporal-difference",
    "duality",
    "shaping",
    "average-reward",
    "returns",
    "off-policy",
    "policy-gradient",
    "trust-regions",
    "entropy",
    "inequalities",
    "regularisation",
    "rlhf",
    "natural-gradient",
    "linear-approximation",
    "approximate-planning",
    "off-policy-evaluation",
    "bandits",
    "exploration",
    "constraints",
    "adversaries",
    "imitation",
    "successor-features",
)


@cache
def _library() -> tuple[Theorem, ...]:
    modules = (import_module(f"{__name__}.{topic.replace('-', '_')}") for topic in TOPICS)
    return tuple(theorem for module in modules for theorem in module.THEOREMS)


def select(names: Sequence[str] = ()) -> list[Theorem]:
    """The theorems with these names or topics, each once and in the library's order; else all."""
    names = [names] if isinstance(names, str) else names
    known = [*TOPICS, *(theorem.name for theorem in _library())]
    for name in names:
        if name not in known:
            raise ValueError(f"no theorem or topic is named {name!r}. {_suggestion(name, known)}")
    return [each for each in _library() if not names or {each.name, each.topic} & set(names)]


def _suggestion(name: str, known: Sequence[str]) -> str:
    wanted = "-".join(name.lower().replace("_", " ").split())
    containing = sorted((each for each in known if wanted and wanted in each), key=len)
    close = list(dict.fromkeys([*containing, *get_close_matches(wanted, known)]))[:5]
    return f"Did you mean {', '.join(close)}?" if close else f"The topics are {', '.join(TOPICS)}."
