"""The exact sum of a linearly recurrent sequence, from its first terms."""

from __future__ import annotations

from collections.abc import Callable

from flint import fmpq, fmpq_poly

from bellcheck.refuter import scalars
from bellcheck.refuter.limits import NeedsFloats
from bellcheck.refuter.scalars import NOUGHT, UNDEFINED, UNITY, Dual, Scalar

_COMMON_PERIOD = 840  # of cycles of up to eight states


class Recurrence:
    """The shortest recurrence of the rationals given so far (Berlekamp-Massey).

    If a sequence has order at most N, one of order L that fits L + N terms fits them all.
    """

    def __init__(self) -> None:
        self.terms: list[fmpq] = []
        self.order = 0
        self._taps = [UNITY]
        self._earlier, self._earlier_miss, self._since = [UNITY], UNITY, 1

    def add(self, term: fmpq) -> None:
        self.terms.append(term)
        miss = self._filtered(len(self.terms) - 1)
        if miss == 0:
            self._since += 1
            return
        old, scale = self._taps, miss / self._earlier_miss
        self._taps = old + [NOUGHT] * (len(self._earlier) + self._since - len(old))
        for at, tap in enumerate(self._earlier, self._since):
            self._taps[at] -= scale * tap
        if 2 * self.order < len(self.terms):
            self.order = len(self.terms) - self.order
            self._earlier, self._earlier_miss, self._since = old, miss, 0
        self._since += 1

    def _filtered(self, at: int) -> fmpq:
        pairs = zip(self._taps, self.terms[at::-1], strict=False)
        return sum((tap * term for tap, term in pairs), NOUGHT)

    def total(self) -> fmpq | None:
        """The generating function at 1, or None if the series diverges."""
        if not _roots_inside_unit_circle(self._taps):
            return None
        return sum(map(self._filtered, range(self.order)), NOUGHT) / sum(self._taps, NOUGHT)

    def average(self) -> fmpq | None:
        """The limit of the terms' running mean, or None unless they settle into a cycle."""
        polynomial = fmpq_poly([NOUGHT] * (self.order + 1 - len(self._taps)) + self._taps[::-1])
        fading = polynomial // polynomial.gcd(fmpq_poly([-1, *[0] * (_COMMON_PERIOD - 1), 1]))
        if not _roots_inside_unit_circle(fading.coeffs()[::-1]):
            return None
        if polynomial(1) != 0:
            return NOUGHT
        # This filter removes every mode but the constant one.
        taps = (polynomial // fmpq_poly([-1, 1])).coeffs()
        passed = sum((tap * term for tap, term in zip(taps, self.terms, strict=False)), NOUGHT)
        return passed / sum(taps, NOUGHT)


def _roots_inside_unit_circle(coefficients: list[fmpq]) -> bool:
    """The Schur-Cohn test, on a monic polynomial given from its leading coefficient."""
    while len(coefficients) > 1:
        last = coefficients[-1]
        if abs(last) >= 1:
            return False
        pairs = zip(coefficients[:-1], coefficients[:0:-1], strict=True)
        coefficients = [(a - last * b) / (1 - last * last) for a, b in pairs]
    return True


class ScalarSeries:
    """A series of exact scalars: one recurrence for each component of its dual numbers."""

    def __init__(self) -> None:
        self._parts: dict[tuple[int, ...], Recurrence | None] = {(): Recurrence()}
        self._count = 0
        self.diverges = False

    @property
    def order(self) -> int:
        return max((part.order for part in self._parts.values() if part), default=0)

    def add(self, term: Scalar) -> None:
        components = _components(term)
        for key in components:
            if key not in self._parts:
                late = self._parts[key] = Recurrence()
                for _ in range(self._count):
                    late.add(NOUGHT)
        for key, part in self._parts.items():
            value = components.get(key, NOUGHT)
            if scalars.is_undefined(value):
                self._parts[key] = None
            elif part and type(value) is not fmpq:
                raise NeedsFloats("an infinite sum of irrational terms has no closed form here")
            elif part:
                part.add(value)
        self._count += 1

    def outcome(self, of: Callable[[Recurrence], fmpq | None]) -> Scalar:
        result: Scalar = NOUGHT
        for key, part in self._parts.items():
            value: Scalar = of(part) if part else UNDEFINED
            if value is None:
                self.diverges, value = True, UNDEFINED
            for depth in key:
                value = Dual(NOUGHT, value, depth)
            result = result + value
        return result


def _components(x: Scalar) -> dict[tuple[int, ...], Scalar]:
    if type(x) is not Dual:
        return {(): x}
    slopes = {(*key, x.depth): value for key, value in _components(x.slope).items()}
    return _components(x.value) | slopes
