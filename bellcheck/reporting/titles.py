"""A theorem's or a topic's name, in words."""

from __future__ import annotations

import re

# As they are spelled in a title. The hyphens of a name stand for any marks between their words.
_SPELLINGS = (
    *("Bellman", "Markov", "Monte Carlo", "Poisson", "Jensen", "Gibbs", "Pinsker", "Fisher"),
    *("Hoeffding", "Pythagoras", "Dirichlet", "Lagrangian", "Retrace", "V-trace", "Q-learning"),
    *("Cauchy–Schwarz", "Bradley–Terry", "MDP", "POMDPs", "SARSA", "LSTD", "TD", "TRPO", "DPO"),
    *("RLHF", "GAE", "V", "Q", "one-step", "k-step", "n-step", "state-action", "log-sum-exp"),
    *("first-visit", "every-visit", "off-policy", "on-policy", "model-based", "model-free"),
    *("plug-in", "per-decision", "zero-sum", "leave-one-out", "reward-to-go", "time-varying"),
    *("three-point", "bias–variance", "importance-weighted"),
)
_RESPELLED = {
    "q star": "Q*",
    "hoelder": "Hölder's",
    "epsilon greedy": "ε-greedy",
    "lambda return": "λ-return",
    "k one": "k1",
    "k two": "k2",
    "k three": "k3",
    "rivals": "rival's",
} | {re.sub("[-–]", " ", each.lower()): each for each in _SPELLINGS}
_PHRASES = re.compile(rf"\b(?:{'|'.join(sorted(_RESPELLED, key=len, reverse=True))})\b")


def in_words(name: str) -> str:
    """The name "td-mean-update" is "TD mean update"."""
    words = _PHRASES.sub(lambda found: _RESPELLED[found[0]], re.sub("[-_]", " ", name))
    starts_with_a_word = re.match("[a-z][a-z ]", words)
    return words[0].upper() + words[1:] if starts_with_a_word else words
