"""The letters in which the tests state claims."""

from bellcheck.language import (
    ACTION,
    GAMMA,
    HORIZON,
    INTEGER,
    STATE,
    Claim,
    action_at,
    equal,
    policy,
    state_at,
    table,
    variables,
)

s, x, y = variables("s x y", STATE)
a, b = variables("a b", ACTION)
t, k, n, j, T = variables("t k n j T", INTEGER)
H, S, A = HORIZON, state_at, action_at
g = GAMMA
pi, other = policy(), policy(r"\pi'")
v, u = table("v", STATE), table("u", STATE)


def eq(left, right, *given, steps=()):
    return Claim(equal(left, right), given, steps=steps)
