"""Faults to plant in the kernel, to show that the fuzzer would find one. Each drops one check."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import CodeType
from typing import Any

from bellcheck.prover.kernel import (
    chains,
    compounds,
    definedness,
    definitions,
    expectation,
    inequalities,
    moves,
    operations,
    ratios,
    series,
    tensors,
    translation,
)
from bellcheck.prover.kernel.ledger import forget


@dataclass(frozen=True)
class Fault:
    """In the source of `function`, the text `right` becomes `wrong`."""

    effect: str
    function: Callable[..., Any]
    right: str
    wrong: str


FAULTS = {
    "nonzero": Fault(
        "c − d is never 0",
        tensors.nonzero,
        """ and ratios.invertible(body[0][1]):
                if any(quotients(body, (), seed, rest, scope)):
                    ratios.invert(body[0][1])""",
        """:
                if any(quotients(body, (), seed, rest, scope)):""",
    ),
    "powers": Fault("γⁿ is never 0", definitions.geometric, "ratios.invert(base)", "pass"),
    "geometric sum": Fault(
        "an empty range has the closed form too",
        series.geometric_sum,
        "rest = guarded(rest, ends[1][0].minus(ends[0][0]))",
        "pass",
    ),
    "limit": Fault(
        "λⁿ tends to 0 at λ = 1",
        series.converges,
        "ratios.within_unit(base, strictly=True)",
        "True",
    ),
    "maximum": Fault(
        "a factor of any sign leaves a maximum",
        ratios.content,
        "nonnegative(factor) and invertible(factor)",
        "invertible(factor)",
    ),
    "maximiser": Fault(
        "all ties are broken alike", compounds.maximiser, "(score, ties), (", "(score, ()), ("
    ),
    "linear combination": Fault(
        "a weight of 0 keeps an inequality strict",
        moves._use,
        "and is_positive(weight, sequent.scope)",
        "",
    ),
    "cancellation": Fault(
        "a branch that is not taken still divides",
        definedness._demands,
        "yield from of(part)\n",
        "yield from of(part, getattr(node, 'then', None))\n",
    ),
    "change of measure": Fault(
        "the ratios may end before the last read",
        expectation._absorbed,
        "not entails(rest.guards, spare)",
        "False",
    ),
    "Markov property": Fault(
        "a read that never happens makes a mean 0",
        translation._expect,
        "_may_skip_a_read(term.body)",
        "False",
    ),
    "Chapman–Kolmogorov": Fault(
        "a chain absorbs a sum over its own end",
        chains._absorb,
        "each in others.bound and each not in rest.bound",
        "False",
    ),
    "derivative": Fault(
        "a product's slope is divided by a factor that is 0",
        operations.fold_between,
        "not same(multiply(relative, value), slope)",
        "False",
    ),
    "square": Fault(
        "a sum of squares may have weights of any sign",
        inequalities.sum_up,
        '[(each, ">=") for each in move.weights]',
        "[]",
    ),
    "divergence": Fault(
        "any two measures have the same total", inequalities._divergence, "subtract(y, x)", "()"
    ),
    "Pinsker": Fault(
        "the constant is too sharp", inequalities._divergence, "Fraction(4, 3)", "Fraction(1, 3)"
    ),
    "defined": Fault(
        "a logarithm in a branch is taken everywhere",
        definedness.requirements,
        "t.Or((t.Not(condition), each))",
        "each",
    ),
    "square root": Fault(
        "a negative multiple of a root may be squared",
        inequalities.square_both_sides,
        "not nonnegative(factor, sequent.scope)",
        "False",
    ),
}


def _forget_everything() -> None:
    """A result that was remembered with a fault, or without it, must not outlive the change."""
    forget()
    for name, module in list(sys.modules.items()):
        if name.startswith("bellcheck.prover"):
            for each in vars(module).values():
                if hasattr(each, "cache_clear"):
                    each.cache_clear()


@contextmanager
def planted(fault: Fault) -> Iterator[None]:
    """The function's code is swapped in place, so every module that imported it sees the fault."""
    function = inspect.unwrap(fault.function)
    source, sound = inspect.getsource(function), function.__code__
    if source.count(fault.right) != 1:
        raise ValueError(f"{function.__name__} no longer has {fault.right!r} exactly once")
    module = compile(source.replace(fault.right, fault.wrong), "<planted fault>", "exec")
    (function.__code__,) = (each for each in module.co_consts if isinstance(each, CodeType))
    _forget_everything()
    try:
        yield
    finally:
        function.__code__ = sound
        _forget_everything()
