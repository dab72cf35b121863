"""Lecture notes of any length, in which no two displays are the same text."""

from collections.abc import Iterator
from itertools import islice, product

# A sentence, a display, and the part of the display that a slip changes, with the slip.
_STEPS = [
    (
        "The value of the policy is the discounted reward that it expects:",
        r"V^@p(@s) = \mathbb{E}_@p\left[\sum_{t=0}^\infty \gamma^t r(s_t, a_t) "
        r"\mid s_0 = @s\right]",
        (r"\gamma^t", r"\gamma^{t+1}"),
    ),
    (
        "Averaging over the first action gives",
        r"V^@p(@s) = \sum_@a @p(@a \mid @s) Q^@p(@s, @a)",
        (r"\sum_", r"\max_"),
    ),
    (
        "One step later the process starts afresh, so",
        r"Q^@p(@s, @a) = r(@s, @a) + \gamma \sum_{@n} P(@n \mid @s, @a) V^@p(@n)",
        (r"\gamma ", ""),
    ),
    (
        "Putting one equation into the other, we get",
        r"V^@p(@s) = \sum_@a @p(@a \mid @s) \left[r(@s, @a) + \gamma \sum_{@n} P(@n \mid @s, @a) "
        r"V^@p(@n)\right]",
        ("+", "-"),
    ),
    (
        "The advantage compares an action with the policy's own choice:",
        r"A^@p(@s, @a) = Q^@p(@s, @a) - V^@p(@s)",
        ("-", "+"),
    ),
    (
        "On average, then, the policy gains nothing over itself:",
        r"\sum_@a @p(@a \mid @s) A^@p(@s, @a) = 0",
        ("A^", "Q^"),
    ),
    (
        "The error of one step has the advantage as its mean:",
        r"A^@p(@s, @a) = r(@s, @a) + \gamma \mathbb{E}_{@n \sim P(\cdot \mid @s, @a)}[V^@p(@n)] "
        r"- V^@p(@s)",
        (r"\gamma ", ""),
    ),
    (
        "No policy does better than the best action:",
        r"V^@p(@s) \le \max_@a Q^*(@s, @a)",
        (r"\le", r"\ge"),
    ),
    (
        "The shortfall of an action is the discounted shortfall of the next state:",
        r"Q^*(@s, @a) - Q^@p(@s, @a) = \gamma \sum_{@n} P(@n \mid @s, @a) (V^*(@n) - V^@p(@n))",
        (r"\gamma ", ""),
    ),
    (
        "Two steps of the recursion give",
        r"Q^@p(@s, @a) = r(@s, @a) + \gamma \sum_{@n} P(@n \mid @s, @a) \sum_{@a'} @p(@a' \mid @n) "
        r"Q^@p(@n, @a')",
        (r"\gamma ", r"\gamma^2 "),
    ),
]
_POLICIES = [r"\pi", *(rf"\pi_{{{n}}}" for n in range(1, 200))]
_LETTERS = [("s", "s'", "a"), ("x", "x'", "u"), ("s'", "s''", "a"), ("x'", "x''", "u")]


def displays() -> Iterator[tuple[str, str, str]]:
    """The prose before each display, the display, and the display with a slip in it."""
    for number, (policy, (state, later, action)) in enumerate(product(_POLICIES, _LETTERS), 1):
        opening = (
            f"## Part {number}\n\nLet ${policy}$ be a policy, ${state}$ a state and ${action}$ an "
            "action. Nothing else is assumed of the model in this part.\n\n"
        )
        letters = {"^@p": f"^{{{policy}}}", "_@p": f"_{{{policy}}}", "@p": policy}
        letters |= {"@s": state, "@n": later, "@a": action}
        for at, (sentence, formula, slip) in enumerate(_STEPS):
            for mark, letter in letters.items():
                formula = formula.replace(mark, letter)
            yield opening * (at == 0) + sentence, formula, formula.replace(*slip, 1)


def notes(count: int) -> str:
    """Markdown with so many displays, all true."""
    title = "# Notes\n\nAn MDP has transitions $P$, rewards $r$ and a discount $\\gamma$.\n"
    parts = (f"\n{prose}\n\n$${formula}.$$\n" for prose, formula, _ in islice(displays(), count))
    return title + "".join(parts)
