"""Arrays with named axes. Names are kept sorted, and one last axis runs over the instances."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import Any, TypeAlias

import numpy as np

from bellcheck.language.terms import Var
from bellcheck.refuter.limits import LARGEST_EXACT_TENSOR, LARGEST_FLOAT_TENSOR, PastLimit

Array: TypeAlias = Any
Axes: TypeAlias = tuple[str, ...]

# An axis whose name starts so holds a point, then nudged copies that follow its branches.
PROBE = "?"
# An axis whose name starts so is a variable of the trajectory, under an `Expect`.
SLOT = "@"
_MOST_AXES = 30


@dataclass(slots=True, eq=False)
class Tensor:
    """Numbers, truth values, or positions in a finite sort (−1 where undefined)."""

    axes: Axes
    data: Array

    def __add__(self, other: Tensor) -> Tensor:
        return combine(np.add, self, other)

    def __sub__(self, other: Tensor) -> Tensor:
        return combine(np.subtract, self, other)

    def __mul__(self, other: Tensor) -> Tensor:
        return combine(np.multiply, self, other)

    def __neg__(self) -> Tensor:
        return Tensor(self.axes, -self.data)

    def map(self, function: Callable[[Array], Array]) -> Tensor:
        return Tensor(self.axes, function(self.data))

    def fold(self, axis: str, function: np.ufunc) -> Tensor:
        if axis not in self.axes:
            return self
        at = self.axes.index(axis)
        return Tensor(self.axes[:at] + self.axes[at + 1 :], function.reduce(self.data, at))

    def pick(self, axis: str, position: int) -> Tensor:
        if axis not in self.axes:
            return self
        at = self.axes.index(axis)
        data = self.data[(slice(None),) * at + (position,)]
        return Tensor(self.axes[:at] + self.axes[at + 1 :], data)

    def renamed(self, names: Mapping[str, str]) -> Tensor:
        """Axes that come to share a name are read along their diagonal."""
        return labelled(tuple([names.get(axis, axis) for axis in self.axes]), self.data)

    def unprobed(self) -> Tensor:
        result = self
        for axis in self.axes:
            if axis[0] == PROBE:
                result = result.pick(axis, 0)
        return result

    def spread(self, sizes: Mapping[str, int]) -> Tensor:
        """The same values, with each of these axes present."""
        if all(axis in self.axes for axis in sizes):
            return self
        axes, (index, _) = _layout((self.axes, tuple(sorted(sizes))))
        data = self.data[index]
        shape = (*(sizes.get(a, n) for a, n in zip(axes, data.shape, strict=False)), data.shape[-1])
        check_size(prod(shape), data.dtype)
        return Tensor(axes, np.broadcast_to(data, shape))


@lru_cache(maxsize=4096)
def axis_of(var: Var) -> str:
    return f"v{var.name}:{var.over.name}"


def argument(position: int) -> str:
    """The axis of a table's argument, before it is applied."""
    return f"#{position}"


def check_size(entries: int, dtype: Any) -> None:
    if entries > (LARGEST_EXACT_TENSOR if dtype.hasobject else LARGEST_FLOAT_TENSOR):
        raise PastLimit("the entries of one table")


@lru_cache(maxsize=16384)
def _layout(operands: tuple[Axes, ...]) -> tuple[Axes, tuple[Any, ...]]:
    axes = tuple(sorted({axis for each in operands for axis in each}))
    if len(axes) > _MOST_AXES:
        raise PastLimit("the indices of one term")
    return axes, tuple(tuple(slice(None) if a in own else None for a in axes) for own in operands)


def aligned(*tensors: Tensor) -> tuple[Axes, list[Array]]:
    axes, indices = _layout(tuple([tensor.axes for tensor in tensors]))
    arrays = [tensor.data[index] for tensor, index in zip(tensors, indices, strict=True)]
    if prod([array.size for array in arrays]) > LARGEST_EXACT_TENSOR:
        shape = map(max, zip(*(array.shape for array in arrays), strict=True))
        check_size(prod(shape), np.result_type(*arrays))
    return axes, arrays


def combine(function: Callable[[Array, Array], Array], left: Tensor, right: Tensor) -> Tensor:
    if left.data.size * right.data.size <= LARGEST_EXACT_TENSOR:
        if left.axes == right.axes or not right.axes:
            return Tensor(left.axes, function(left.data, right.data))
        axes, (first, second) = _layout((left.axes, right.axes))
        return Tensor(axes, function(left.data[first], right.data[second]))
    axes, arrays = aligned(left, right)
    return Tensor(axes, function(*arrays))


def where(mask: Tensor, then: Tensor, otherwise: Tensor) -> Tensor:
    axes, arrays = aligned(mask, then, otherwise)
    return Tensor(axes, np.where(*arrays))


def blanked(tensor: Tensor, mask: Tensor, undefined: Any) -> Tensor:
    """Undefined wherever `mask` is set."""
    if not mask.data.any():
        return tensor
    filler = -1 if tensor.data.dtype.kind == "i" else undefined
    return where(mask, Tensor((), np.array([filler], tensor.data.dtype)), tensor)


@lru_cache(maxsize=16384)
def _relabelling(names: Axes) -> tuple[Axes, list[int], list[int]]:
    axes = tuple(sorted(set(names)))
    if len(axes) == len(names):
        return axes, [], [*map(names.index, axes), len(axes)]
    return axes, [*map(axes.index, names), len(axes)], [*range(len(axes) + 1)]


def labelled(names: Axes, data: Array) -> Tensor:
    """A tensor from an array whose axes have these names, in any order, perhaps repeated."""
    axes, repeated, order = _relabelling(names)
    return Tensor(axes, np.einsum(data, repeated, order) if repeated else data.transpose(order))


def gather(
    table: Tensor, axes: Sequence[str], indices: Sequence[Tensor | str], undefined: Any
) -> Tensor:
    """Read `table` with each of `axes` at its index: a tensor of positions, or another axis."""
    names = {
        axis: index if isinstance(index, str) else f"!{axis}"
        for axis, index in zip(axes, indices, strict=True)
    }
    result = table.renamed(names)
    for axis, index in zip(axes, indices, strict=True):
        if isinstance(index, Tensor):
            if names[axis] in result.axes:
                joint, (data, positions) = aligned(result, index)
                at = joint.index(names[axis])
                taken = np.take_along_axis(data, positions, at).squeeze(at)
                result = Tensor(joint[:at] + joint[at + 1 :], taken)
            result = blanked(result, Tensor(index.axes, index.data < 0), undefined)
    return result
