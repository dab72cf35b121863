"""Numbers as users give them -> the rationals that they meant.

Exact arrays are NumPy arrays of `Fraction`. A float means, in this order: its decimal form, if
that is short; a simple fraction within rounding of it; or else its decimal form in full.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Index: TypeAlias = tuple[int, ...]
Scalar: TypeAlias = Fraction | int | float | str

ZERO, ONE = Fraction(0), Fraction(1)

# By bytes a float: the digits of a short decimal, and the denominator of a simple fraction.
_SIMPLE = {2: (2, 16), 4: (5, 1000), 8: (13, 10**6)}
# The exponent is bounded, since Fraction would expand 1e999999999 in full.
_WRITTEN = re.compile(r"\s*[-+]?(\d+/\d+|(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?)\s*")


class ModelError(ValueError):
    """A model, policy or argument that is not valid. The message says where."""


def rational(number: Any, name: str = "a number") -> Fraction:
    """The rational meant by an integer, a fraction, a float or a string such as "1/3"."""
    if isinstance(number, Fraction):
        return number
    if isinstance(number, np.ndarray) and number.ndim == 0:
        number = number[()]
    if isinstance(number, float | np.floating):
        if not math.isfinite(number):
            raise ModelError(f"{name} is {number}, which is not finite")
        return _meant(number if isinstance(number, np.float16 | np.float32) else np.float64(number))
    if isinstance(number, np.bool_):
        return Fraction(int(number))
    if hasattr(number, "denominator"):
        return Fraction(int(number.numerator), int(number.denominator))
    if isinstance(number, str | Decimal) and _WRITTEN.fullmatch(str(number)):
        try:
            return Fraction(str(number))
        except (ValueError, ZeroDivisionError):
            pass
    raise ModelError(f"{name} is {number!r:.60}, which is not a rational number")


def _meant(x: np.floating[Any]) -> Fraction:
    binary = Fraction(float(x))
    odd_part = abs(binary.numerator) // max(1, binary.numerator & -binary.numerator)
    if (short := _short_decimal(x)) is not None:
        return short
    if odd_part < 2 ** min(15, np.finfo(x.dtype).nmant // 2):
        return binary  # So few bits are in use that nothing was rounded away.
    if x.itemsize == 8 and _was_single(x):
        single = np.float32(x)
        if simple := _short_decimal(single) or _simple_fraction(single):
            return simple
    return _simple_fraction(x) or Fraction(np.format_float_scientific(x))


def _was_single(x: Any) -> bool:
    """Whether float32 holds x exactly, as it does after `tolist` or `astype` widened one."""
    return abs(float(x)) < 1e38 and float(np.float32(x)) == float(x)


def _short_decimal(x: np.floating[Any]) -> Fraction | None:
    decimal = Decimal(np.format_float_scientific(x))
    return Fraction(decimal) if len(decimal.as_tuple().digits) <= _SIMPLE[x.itemsize][0] else None


def _simple_fraction(x: np.floating[Any]) -> Fraction | None:
    # Rounding is measured against 1 too, since probabilities come from sums such as 1 − 0.999.
    binary, size = Fraction(float(x)), max(1.0, abs(float(x)))
    slack = 2 * float(np.finfo(x.dtype).eps) * size
    near = binary.limit_denominator(max(1, int(_SIMPLE[x.itemsize][1] / math.sqrt(size))))
    # Rounding to 0 or 1 would change which events are possible, or undo a discount.
    return near if near not in (0, 1) and abs(near - binary) <= slack else None


def as_array(numbers: Any, name: str) -> Array:
    """An array that keeps each entry's own type, and so a float's precision."""
    if isinstance(numbers, np.ndarray):
        return np.asarray(numbers)
    try:
        array = np.array(numbers, dtype=object)
    except ValueError:
        array = None
    if array is None or any(isinstance(x, list | tuple | np.ndarray) for x in array.flat):
        raise ModelError(f"the rows of {name} differ in length")
    return array


def exact(numbers: Any, name: str | Callable[[Index], str] = "the array") -> Array:
    """An array of the rationals meant. `name` says, for an error, what an entry is."""
    raw = as_array(numbers, name if isinstance(name, str) else "the array")
    try:
        if raw.dtype == object:
            entries = [x if type(x) is Fraction else rational(x) for x in raw.flat]
            return _objects(entries).reshape(raw.shape)
        distinct, position = np.unique(raw, return_inverse=True)
        return _objects([rational(x) for x in distinct])[position.ravel()].reshape(raw.shape)
    except ModelError:
        # Names are costly, so they are made only on this second pass, which fails at the culprit.
        for index in np.ndindex(raw.shape):
            where = f"entry {list(index)} of {name}" if isinstance(name, str) else name(index)
            rational(raw[index], where)
        raise


def _objects(entries: list[Any]) -> Array:
    return np.fromiter(entries, dtype=object, count=len(entries))


def zeros(*shape: int) -> Array:
    return np.full(shape, ZERO, dtype=object)


def identity(size: int) -> Array:
    matrix = zeros(size, size)
    np.fill_diagonal(matrix, ONE)
    return matrix


def frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array


class Scaled(NamedTuple):
    """Rows of rationals, as whole `numerators` over one of the `denominators` each."""

    numerators: Array
    denominators: Array

    @staticmethod
    def of(rows: Array) -> Scaled:
        numerators: list[int] = []
        denominators = []
        for row in rows.reshape(-1, rows.shape[-1]).tolist():
            pairs = [x.as_integer_ratio() for x in row]
            common = math.lcm(*{bottom for _, bottom in pairs})
            numerators += [top * (common // bottom) for top, bottom in pairs]
            denominators.append(common)
        tops, bottoms = _objects(numerators), _objects(denominators)
        return Scaled(tops.reshape(rows.shape), bottoms.reshape(rows.shape[:-1]))


def distributions(raw: Array, name: Callable[[Index], str]) -> Array:
    """Exact laws along the last axis. `name` says what the row at an index is.

    A row of floats that misses 1 by rounding alone is mended in its largest entry.
    """
    return scaled_distributions(raw, name)[0]


def scaled_distributions(raw: Array, name: Callable[[Index], str]) -> tuple[Array, Scaled]:
    """The laws in whole numbers too: machine integers where they fit, which NumPy mixes fast."""
    rows = exact(raw, lambda index: f"entry {index[-1]} of {name(index[:-1])}")
    numerators, denominators = Scaled.of(rows)
    off = (numerators.sum(axis=-1) != denominators) | (numerators < 0).any(axis=-1)
    for index in map(tuple, np.argwhere(off).tolist()):
        _mend(rows[index], _rounding(raw[index]), name(index))
    if off.any():
        numerators, denominators = Scaled.of(rows)
    if denominators.max(initial=0) < 2**63:
        numerators = numerators.astype(np.int64)
    return rows, Scaled(numerators, denominators)


def _rounding(raw: Array) -> float:
    floats = [x for x in raw if isinstance(x, float | np.floating) and x]
    if not floats:
        return 0.0
    eps = max(float(np.finfo(type(x)).eps) for x in floats)
    if all(map(_was_single, floats)):
        eps = max(eps, float(np.finfo(np.float32).eps))
    return 4 * eps * (1 + math.sqrt(len(floats)))


def _mend(row: Array, rounding: float, name: str) -> None:
    for position, chance in enumerate(row):
        if chance < -rounding:
            raise ModelError(f"entry {position} of {name} is negative: {_shown(chance)}")
    row[row < 0] = ZERO
    total = row.sum()
    if abs(total - 1) > rounding:
        raise ModelError(f"{name} sum to {_shown(total)}, not 1")
    row[row.argmax()] += 1 - total


def _shown(number: Fraction) -> str:
    return str(number) if number.denominator <= 10**4 or abs(number) > 1e300 else f"{float(number)}"


def count(number: Any, name: str, least: int = 1) -> int:
    """A whole-number argument, checked."""
    if isinstance(number, bool) or not isinstance(number, int | np.integer) or number < least:
        raise ModelError(f"{name} must be a whole number of at least {least}, not {number!r}")
    return int(number)


def in_unit_interval(number: Any, name: str) -> Fraction:
    value = rational(number, name)
    if not 0 <= value <= 1:
        raise ModelError(f"{name} must lie in [0, 1], not {_shown(value)}")
    return value


def one_of(choice: Any, choices: Collection[str], name: str) -> str:
    if not isinstance(choice, str) or choice not in choices:
        raise ModelError(f"{name} must be one of {', '.join(map(repr, choices))}, not {choice!r}")
    return choice
