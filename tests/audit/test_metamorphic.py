"""Changes that must leave every verdict as it is, and changes that must not."""

import json

import pytest

from bellcheck.audit import audit_text

# The words, a display, and its verdict.
CASES = {
    "a proof": ("We have", r"V^\pi(s) = \sum_a \pi(a|s) Q^\pi(s,a)", "proved"),
    "a slip": ("We have", r"Q^*(s,a) = r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^*(s)", "refuted"),
    "a false bound": (
        "For any two vectors $v$ and $w$,",
        r"\|T v - T w\|_\infty \le \gamma^2 \|v - w\|_\infty",
        "refuted",
    ),
    "a hypothesis": (
        r"Let $\pi'$ be greedy with respect to $Q^\pi$. Then",
        r"V^{\pi'}(s) \ge V^\pi(s)",
        "proved",
    ),
    "a suspect": ("We have", r"V^\pi(s) \le \frac{1}{1-\gamma}", "suspect"),
    "a denial": ("It is tempting to write", r"V^\pi(s) = \max_a Q^\pi(s,a)", "unchecked"),
}
UNRELATED = "Let $f$ and $g$ be real functions. Homework is due on Friday, if you can."
OTHER_SECTION = (
    r"Suppose $\pi$ is optimal and the environment is deterministic. In this gridworld game, "
    r"$$\sum_a \pi(a|s) = 1.$$"
)


def notebook(text):
    cell = {"cell_type": "markdown", "metadata": {}, "source": text}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def rst(words):
    parts = words.split("$")
    return "".join(f":math:`{part}`" if at % 2 else part for at, part in enumerate(parts))


def renamed(latex):
    for old, new in (
        ("(s", "(x"),
        ("|s", "|x"),
        ("{s'", "{x'"),
        (",a", ",u"),
        ("(a", "(u"),
        ("_a", "_u"),
    ):
        latex = latex.replace(old, new)
    return latex


HARMLESS = {
    "nothing": lambda words, display: (f"{words} $${display}$$", "markdown"),
    "a sentence before": lambda w, d: (f"{UNRELATED} {w} $${d}$$", "markdown"),
    "a sentence after": lambda w, d: (f"{w} $${d}.$$ {UNRELATED}", "markdown"),
    "a section before": lambda w, d: (
        f"# One\n\n{OTHER_SECTION}\n\n# Two\n\n{w} $${d}$$",
        "markdown",
    ),
    "other letters": lambda w, d: (f"{w} $${renamed(d)}$$", "markdown"),
    "another discount": lambda w, d: (
        rf"The discount factor is $\beta$. {w} $$" + d.replace(r"\gamma", r"\beta") + "$$",
        "markdown",
    ),
    "LaTeX": lambda w, d: (f"{w}\n\\begin{{equation}}\n{d}\n\\end{{equation}}\n", "latex"),
    "reStructuredText": lambda w, d: (f"{rst(w)}\n\n.. math::\n\n   {d}\n", "rst"),
    "a notebook": lambda w, d: (notebook(f"{w}\n\n$${d}$$"), "notebook"),
}


def verdict(text, format="markdown"):
    return [f for f in audit_text(text, format) if not f.inline][-1].verdict


@pytest.mark.parametrize("change", HARMLESS)
@pytest.mark.parametrize("case", CASES)
def test_no_verdict_changes(case, change):
    words, display, expected = CASES[case]
    assert verdict(*HARMLESS[change](words, display)) == expected


@pytest.mark.parametrize(
    "words",
    [
        r"Let $\pi'$ be greedy with respect to $Q^\pi$.",
        r"Consider the greedy policy $\pi'$ for $Q^\pi$.",
        r"Suppose that $\pi'$ is greedy w.r.t. $Q^\pi$.",
        r"We take $\pi'$ greedy with respect to $Q^\pi$.",
        r"Here $\pi'$ denotes a greedy policy relative to the action values $Q^\pi$.",
        r"设 $\pi'$ 是关于 $Q^\pi$ 的贪心策略。",
    ],
)
def test_an_introduction_may_be_paraphrased(words):
    assert verdict(rf"{words} $$V^{{\pi'}}(s) \ge V^\pi(s)$$") == "proved"


@pytest.mark.parametrize(
    ("text", "word", "other"),
    [
        (r"Let $\pi'$ be greedy for $Q^\pi$. $$V^{\pi'}(s) \ge V^\pi(s)$$", "greedy", "not greedy"),
        (r"Let $\pi$ be greedy for $Q^*$. $$V^\pi(s) = V^*(s)$$", "greedy", "almost greedy"),
        (r"设 $\pi$ 是关于 $Q^*$ 的贪心策略。$$V^\pi(s) = V^*(s)$$", "是", "不是"),
        (r"Let $V$ be the exact value function. $$V(s) \le V^*(s)$$", "exact", "estimated"),
        (
            r"Let $\pi$ be a deterministic policy. $$\max_a \pi(a|s) = 1$$",
            "deterministic",
            "random",
        ),
        (r"Rewards lie in $[0,1]$. $$V^\pi(s) \ge 0$$", "[0,1]", "[-1,1]"),
    ],
)
def test_a_word_that_matters_changes_the_verdict(text, word, other):
    assert verdict(text).passed
    assert not verdict(text.replace(word, other)).passed
