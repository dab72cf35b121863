"""Arrays with named axes. Names are kept sorted, and one last axis runs over the instances."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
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
# From so many entries on, it pays to sum a product without storing it.
_FUSED_FROM = 10_000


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
        return labelled(tuple(map(names.get, self.axes, self.axes)), self.data)

    def unprobed(self) -> Tensor:
        axes, index = _without_probes(self.axes)
        return Tensor(axes, self.data[index]) if index else self

    def spread(self, sizes: Mapping[str, int]) -> Tensor:
        """The same values, with each of these axes present."""
        if all(map(self.axes.__contains__, sizes)):
            return self
        axes, (index, _) = _layout((self.axes, tuple(sorted(sizes))))
        data = self.data[index]
        shape = (*(sizes.get(a, n) for a, n in zip(axes, data.shape, strict=False)), data.shape[-1])
        check_size(prod(shape), data.dtype)
        return Tensor(axes, np.broadcast_to(data, shape))


@lru_cache(maxsize=4096)
def _without_probes(axes: Axes) -> tuple[Axes, tuple[Any, ...]]:
    kept = tuple(axis for axis in axes if axis[0] != PROBE)
    return kept, () if kept == axes else tuple(slice(None) if a in kept else 0 for a in axes)


@lru_cache(maxsize=4096)
def axis_of(var: Var) -> str:
    return f"v{var.name}:{var.over.name}"


def argument(position: int) -> str:
    """The axis of a table's argument, before it is applied."""
    return f"#{position}"


@cache
def arguments(count: int) -> Axes:
    return tuple(map(argument, range(count)))


def check_size(entries: int, dtype: Any) -> None:
    if entries > (LARGEST_EXACT_TENSOR if dtype.hasobject else LARGEST_FLOAT_TENSOR):
        raise PastLimit("the entries of one table")


@lru_cache(maxsize=16384)
def _layout(operands: tuple[Axes, ...]) -> tuple[Axes, tuple[Any, ...]]:
    axes = tuple(sorted({axis for each in operands for axis in each}))
    if len(axes) > _MOST_AXES:
        raise PastLimit("the indices of one term")
    return axes, tuple(tuple(slice(None) if a in own else None for a in axes) for own in operands)


def _check_joint_size(arrays: Sequence[Array]) -> None:
    shape = map(max, *[array.shape for array in arrays]) if arrays[1:] else arrays[0].shape
    if (entries := prod(shape)) > LARGEST_EXACT_TENSOR:
        check_size(entries, np.result_type(*arrays))


def aligned(*tensors: Tensor) -> tuple[Axes, list[Array]]:
    axes, indices = _layout(tuple([tensor.axes for tensor in tensors]))
    arrays, most = [], 1
    for at, tensor in enumerate(tensors):
        arrays.append(tensor.data[indices[at]])
        most *= tensor.data.size
    if most > LARGEST_EXACT_TENSOR:
        _check_joint_size(arrays)
    return axes, arrays


def combine(function: Callable[[Array, Array], Array], left: Tensor, right: Tensor) -> Tensor:
    axes, one, other = left.axes, left.data, right.data
    if axes != right.axes and right.axes:
        axes, (first, second) = _layout((axes, right.axes))
        one, other = one[first], other[second]
    if one.size * other.size > LARGEST_EXACT_TENSOR * min(one.shape[-1], other.shape[-1]):
        _check_joint_size([one, other[(None,) * (one.ndim - other.ndim)]])
    return Tensor(axes, function(one, other))


def summed_product(axis: str, left: Tensor, right: Tensor) -> tuple[Tensor, int]:
    """The sum over `axis` of a product, and the entries of that product. Both have the axis."""
    axes, (first, second) = _layout((left.axes, right.axes))
    one, other, at = left.data[first], right.data[second], axes.index(axis)
    entries = prod(map(max, one.shape, other.shape))
    if entries > LARGEST_EXACT_TENSOR:
        check_size(entries, np.result_type(one, other))
    if entries > _FUSED_FROM and one.dtype == other.dtype == float:
        every = [*range(one.ndim)]
        data = np.einsum(one, every, other, every, every[:at] + every[at + 1 :])
    else:
        data = np.add.reduce(one * other, at)
    return Tensor(axes[:at] + axes[at + 1 :], data), entries


def where(mask: Tensor, then: Tensor, otherwise: Tensor) -> Tensor:
    axes, arrays = aligned(mask, then, otherwise)
    return Tensor(axes, np.where(*arrays))


def blanked(tensor: Tensor, mask: Tensor, undefined: Any) -> Tensor:
    """Undefined wherever `mask` is set."""
    if not np.count_nonzero(mask.data):
        return tensor
    filler = -1 if tensor.data.dtype.kind == "i" else undefined
    return where(mask, Tensor((), np.array([filler], tensor.data.dtype)), tensor)


@lru_cache(maxsize=16384)
def _relabelling(names: Axes) -> tuple[Axes, list[int], list[int]]:
    axes = tuple(sorted(set(names)))
    if len(axes) == len(names):
        return axes, [], [] if axes == names else [*map(names.index, axes), len(axes)]
    return axes, [*map(axes.index, names), len(axes)], [*range(len(axes) + 1)]


def labelled(names: Axes, data: Array) -> Tensor:
    """A tensor from an array whose axes have these names, in any order, perhaps repeated."""
    axes, repeated, order = _relabelling(names)
    if not order:
        return Tensor(axes, data)
    return Tensor(axes, np.einsum(data, repeated, order) if repeated else data.transpose(order))


def gather(
    table: Tensor, axes: Sequence[str], indices: Sequence[Tensor | str], undefined: Any
) -> Tensor:
    """Read `table` with each of `axes` at its index: a tensor of positions, or another axis."""
    if Tensor not in map(type, indices):
        return table.renamed(dict(zip(axes, indices, strict=True)))  # type: ignore[arg-type]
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
