"""Notice batched code that is checked on a batch of one, and check it on several environments.

An adapter such as `gae(b.rewards[:, None], ...)[:, 0]` hides every fault that needs two
environments. Given arrays [T, N] it hands them on as [T, 1, N], which most batched code takes.

Code for one environment can give wrong numbers on [T, N] and be right all the same. So a function
counts as batched only if it adds that axis itself, and is right on batches whose resets coincide.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from bellcheck.numerics.batches import Batch
from bellcheck.testing import structured
from bellcheck.testing.cases import Case
from bellcheck.testing.comparing import Declined, Function
from bellcheck.testing.counting import counted
from bellcheck.testing.searching import Search
from bellcheck.testing.shapes import Shape

_NOTE = (
    "The function adds an axis to the rewards and is right on batches whose resets coincide, so it "
    'was given batches [T, N] too. If it serves one environment only, pass layout="T".'
)
_BATCHES = 6  # So many of the structured ones, the first.
_MOST_LINES = 10**6


def try_batches(search: Search, case: Callable[[Any], Case], shape: Shape) -> None:
    """Raise `Mismatch` if the function is batched code, and wrong where resets differ."""
    __tracebackhide__ = True
    single = case(next(structured.rollouts(search.seed, shape)))
    if not _adds_an_axis(search.function, single.arrays(np.dtype(search.dtype))):
        return
    shape, function = replace(shape, layout="TN"), _bounded(search.function)
    cases = list(map(case, islice(structured.rollouts(search.seed, shape), _BATCHES)))
    with warnings.catch_warnings(action="ignore"):
        if not any(
            map(replace(search, function=function).fails, _with_shared_resets(cases, shape))
        ):
            replace(search, function=_may_decline(function)).run_fixed(cases, shape, _NOTE)


def _adds_an_axis(function: Function, arrays: Any) -> bool:
    shapes = set()

    class Watched(np.ndarray[Any, Any]):
        def __array_finalize__(self, source: Any) -> None:
            shapes.add(self.shape)

    with suppress(Exception):
        function(replace(arrays, rewards=arrays.rewards.view(Watched)))
    steps = len(arrays.rewards)
    return not shapes.isdisjoint([(steps, 1), (1, steps)])


def _with_shared_resets(cases: list[Case], shape: Shape) -> Iterator[Case]:
    for case in cases:
        assert isinstance(case.subject, Batch)
        first = case.subject.rollouts[0].columns
        ends = {name: first[name] for name in first.keys() & {"terminated", "truncated", "mask"}}
        yield replace(case, subject=shape.build(vars(x) | ends for x in case.subject.rollouts))


def _bounded(function: Function) -> Function:
    """Code that was not written for batches may never end on one."""

    def call(arrays: Any) -> Any:
        with counted(_MOST_LINES):
            return function(arrays)

    return call


def _may_decline(function: Function) -> Function:
    """Nobody said that the function takes batches, so only wrong numbers count against it."""

    def call(arrays: Any) -> Any:
        try:
            result = function(arrays)
        except Exception as error:
            raise Declined from error
        if np.shape(result) != arrays.rewards.shape:
            raise Declined
        return result

    return call
