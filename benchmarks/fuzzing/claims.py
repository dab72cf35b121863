"""Claims drawn from the laws, some with a slip, and those of them that are false."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from random import Random

from bellcheck import language as lang
from bellcheck.language import Claim, to_latex
from bellcheck.language.terms import Compare
from bellcheck.library.mutants import mutants
from bellcheck.refuter import Instance
from fuzzing import terms
from fuzzing.instances import counterexample
from fuzzing.laws import LAWS, Law
from fuzzing.terms import Draw, k, n, s, x

_SLIPPED, _SURROUNDED = 0.4, 0.15
_TRIES = 4


@dataclass(frozen=True)
class FalseClaim:
    number: int
    law: str
    claim: Claim
    counterexample: Instance


def _surrounded(claim: Claim, draw: Draw) -> Claim:
    """Both sides of an equation inside one more function or binder."""
    equation = claim.statement
    if not isinstance(equation, Compare) or equation.sign != "=" or equation.left.sort.finite:
        return claim
    other, first, last, state = draw.entry(), draw.time(), draw.time(), draw.state()
    around = draw.one(
        abs,
        lambda z: lang.indicator(lang.equal(z, other)),
        lambda z: lang.indicator(z >= other),
        lambda z: other / z,
        lambda z: lang.sum_over(s, other * z),
        lambda z: lang.max_over(s, z),
        lambda z: lang.series(n, first, last, z),
        lambda z: lang.product(k, first, last, z),
        lambda z: lang.define("G", (x, n), z)(state, first),
        lambda z: terms.mdp.expect(terms.pi, z, state=state),
    )
    return replace(claim, statement=lang.equal(around(equation.left), around(equation.right)))


def drawn(law: Law, random: Random) -> Claim:
    draw = Draw(random)
    stated = law(draw)
    claim = stated if isinstance(stated, Claim) else Claim(stated)
    if draw.chance(_SURROUNDED):
        claim = _surrounded(claim, draw)
    if draw.chance(_SLIPPED):
        (claim,) = mutants([claim], 1, seed=random.getrandbits(32)) or [claim]
    return claim


def false_claims(
    seed: int, laws: Sequence[Law] = tuple(LAWS), start: int = 0
) -> Iterator[FalseClaim]:
    """Without end. No two are written alike, and each depends only on the seed and its number."""
    shares, seen = [LAWS[each] for each in laws], set()
    for number in count(start):
        random = Random(f"{seed} {number}")
        (law,) = random.choices(laws, shares)
        claim = drawn(law, random)
        if (written := to_latex(claim.whole)) not in seen:
            seen.add(written)
            if (found := counterexample(claim, random, _TRIES)) is not None:
                yield FalseClaim(number, law.__name__, claim, found)
