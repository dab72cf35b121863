"""Returns, TD errors and importance ratios. In a form, V, Q, π and b are the document's own."""

from bellcheck.notation.concepts import Concept as C
from bellcheck.notation.letters import GAMMA
from bellcheck.notation.rows import Row, Use

_RANDOM = "time → random number"
_REWARDS = r"\sum_{k=0}^{n-1} γ^k R_{t+k+1}"
_NEXT = {
    "on V": r"V(S_{t+1})",
    "of SARSA": r"Q(S_{t+1},A_{t+1})",
    "of expected SARSA": r"\sum_a π(a|S_{t+1}) Q(S_{t+1},a)",
    "of Q-learning": r"\max_a Q(S_{t+1},a)",
}
_LAST = {kind: value.replace("t+1", "t+n") for kind, value in _NEXT.items()}
_NOW = {kind: "V(S_t)" if kind == "on V" else "Q(S_t,A_t)" for kind in _NEXT}


def _is_return(use: Use) -> bool:
    name = use.name
    if use.called:
        return use.of_trajectory
    if use.vector and name.text == "U":  # An iterate of utilities.
        return False
    plain = not name.sup or (use.random and (use.marked or name.sup == (GAMMA,)))
    return plain and not name.accent and (use.timed or (use.random and not name.sub))


def _is_sample(use: Use) -> bool:
    return not use.called and bool(use.name.sub)


ROWS = (
    Row(
        "n-step returns",
        C.N_STEP_RETURN,
        "G",
        _RANDOM,
        _is_sample,
        {
            f"the n-step return {kind}{again}": f"{head} = {_REWARDS} + γ^n {last}"
            for again, head in (("", "G_{t:t+n}"), (", by its length", "G_t^{(n)}"))
            for kind, last in _LAST.items()
        },
        latest="t+n-1",
    ),
    Row(
        "λ-returns",
        C.LAMBDA_RETURN,
        "G",
        _RANDOM,
        _is_sample,
        {"the λ-return": r"G_t^λ = (1-λ) \sum_{n=1}^∞ λ^{n-1} G_{t:t+n}"},
    ),
    Row("returns", C.RETURN, "G g U", _RANDOM, _is_return),
    Row("returns of a trajectory", C.RETURN, "R r", _RANDOM, lambda use: use.of_trajectory),
    Row(
        "TD errors",
        C.TD_ERROR,
        "δ",
        _RANDOM,
        _is_sample,
        {
            f"the TD error {kind}": f"δ_t = R_{{t+1}} + γ {_NEXT[kind]} - {_NOW[kind]}"
            for kind in _NEXT
        },
    ),
    Row(
        "generalised advantages",
        C.GAE,
        "",
        _RANDOM,
        _is_sample,
        {"the generalised advantage estimate": r"A_t = \sum_{l=0}^∞ (γ λ)^l δ_{t+l}"},
    ),
    Row(
        "importance ratios",
        C.RATIO,
        "ρ",
        _RANDOM,
        _is_sample,
        {
            "the importance ratio": r"ρ_t = \frac{π(A_t|S_t)}{b(A_t|S_t)}",
            "the product of ratios": r"ρ_{t:h} = \prod_{k=t}^h \frac{π(A_k|S_k)}{b(A_k|S_k)}",
        },
    ),
    Row(
        "mean action values",
        C.MEAN_VALUE,
        "V",
        "state → number",
        lambda use: use.name.accent == "bar" and use.called and not use.marked,
        {"the policy's mean of Q": r"\bar V(s) = \sum_a π(a|s) Q(s,a)"},
    ),
)
