"""A claim -> a proof for every size and horizon, or nothing."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from bellcheck.findings import ProofText
from bellcheck.language.claims import Claim, Lemma
from bellcheck.prover.kernel.ledger import Exhausted, Refused, allowance
from bellcheck.prover.kernel.proofs import Theorem, certify, is_certified
from bellcheck.prover.outlines import Outline, OutlinePlanner
from bellcheck.prover.planner import Planner
from bellcheck.prover.rules import RULES
from bellcheck.prover.writing import write

__all__ = ["RULES", "Outline", "Proof", "prove"]

KERNEL_WORK = 40_000


@dataclass(frozen=True)
class Proof:
    theorem: Theorem

    def __post_init__(self) -> None:
        if not is_certified(self.theorem):
            raise Refused("only the kernel makes a theorem")

    def text(self) -> ProofText:
        return write(self.theorem)


def prove(
    claim: Claim, lemmas: Sequence[Lemma] = (), *, effort: float = 1, outline: Outline | None = None
) -> Proof | None:
    """None says only that no proof was found within the work allowed, which `effort` scales."""
    if outline is not None:
        with suppress(Refused, Exhausted, RecursionError), allowance(KERNEL_WORK):
            return Proof(certify(claim, OutlinePlanner(claim, outline, effort)))
    with suppress(Refused, Exhausted, RecursionError), allowance(KERNEL_WORK):
        return Proof(certify(claim, Planner(claim, lemmas, effort)))
    return None
