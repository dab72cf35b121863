"""What a normal form means on one instance, in floats, by brute force and with no kernel rule."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np

from bellcheck.language import GAMMA
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.integers import MEMBER, NAMED, Linear, indices_in
from bellcheck.refuter import random_instance

# Infinite sums are cut off here, so instances have a small discount.
WINDOW = range(-8, 27)
TINY = 1e-11


class Unknown(Exception):
    """The form has a head that this evaluator leaves to other tests."""


def instance_for(node, seed, family="dense", sizes=(2, 2)):
    sizes = dict(zip(("state", "action"), sizes, strict=True))
    found = random_instance(node, sizes, seed=seed, family=family)
    discount = str(Fraction(1, 5 + seed % 3))
    tables = [
        replace(f, values=discount) if f.name == GAMMA.table.name else f for f in found.tables
    ]
    return replace(found, tables=tuple(tables))


def look_up(filling, args):
    level = filling.values
    for sort, at in zip(filling.sorts, args, strict=True):
        if sort == "integer":
            at -= filling.first
            if at >= len(level):
                level, at = level[filling.repeat_from :], at - filling.repeat_from
        level = level[at % len(level)]
    return float(Fraction(level))


class Meaning:
    def __init__(self, instance, unknowns=None):
        self.instance, self.unknowns = instance, unknowns or {}
        self.tables = {filling.name: filling for filling in instance.tables}
        self.atom, self.table, self.power = map(cache, (self._atom, self._table, self._power))

    def members(self, sort):
        return (
            range(len(sort.members) or self.instance.sizes.get(sort.name, 2))
            if sort.finite
            else WINDOW
        )

    def symbol(self, symbol, args):
        if symbol.name not in self.tables:
            raise Unknown
        return look_up(self.tables[symbol.name], args)

    def ratio(self, value):
        def at(part):
            point = [self.symbol(ratios.SCALARS[name], ()) for name in part.context().names()]
            return sum(
                float(ratios.fraction(c))
                * math.prod(x ** int(n) for x, n in zip(point, powers, strict=True))
                for powers, c in part.terms()
            )

        return at(value.above) / at(value.below)

    def arg(self, arg, env):
        if isinstance(arg, Linear):
            return arg.constant + sum(weight * self.arg(each, env) for each, weight in arg.terms)
        if arg in env:
            return env[arg]
        if arg[0] == MEMBER:
            return int(arg.label)
        if arg[0] == NAMED and arg.label in self.instance.variables:
            return self.instance.variables[arg.label]
        return int(look_up(self.tables[arg.label.partition("\0")[0]], ()))

    def draw(self, indices, seed):
        pick = random.Random(seed).choice
        return {v: pick(self.members(v.sort) if v.sort.finite else range(-1, 4)) for v in indices}

    def form(self, form, env):
        return sum(self.ratio(weight) * self.monomial(monomial, env) for monomial, weight in form)

    def monomial(self, monomial, env):
        atoms, guards, bound = monomial
        factors = [((guard,), lambda n: float(n >= 0)) for guard in guards]
        factors += [(args, lambda *at, head=head: self.atom(head, at)) for head, args in atoms]
        scale, operands = 1.0, []
        for args, entry in factors:
            axes = [each for each in bound if each in indices_in(args)]
            ranges = [self.members(each.sort) for each in axes]
            points = (env | dict(zip(axes, at, strict=True)) for at in product(*ranges))
            values = np.array([entry(*(self.arg(arg, point) for arg in args)) for point in points])
            if not values.any():
                return 0.0
            if axes:
                operands += [values.reshape(list(map(len, ranges))), list(map(bound.index, axes))]
            else:
                scale *= values[0]
        for place, each in enumerate(bound):
            operands += [np.ones(len(self.members(each.sort))), [place]]
        return scale * float(np.einsum(*operands, [], optimize=len(bound) > 4)) if bound else scale

    def body(self, head, args, *own, which=0):
        env = dict(zip(head.params, args, strict=False)) | dict(zip(head.locals, own, strict=False))
        return self.form(head.bodies[which], env)

    def _atom(self, head, args):
        rest = args[len(head.params) :]
        if head in self.unknowns:
            return self.unknowns[head](args)
        match head.kind.split():
            case ["symbol"] if head.certain:
                return float(self.symbol(head.data, args[:-1]) == args[-1])
            case ["symbol"]:
                return self.symbol(head.data, args)
            case ["path"]:
                found = [f for f in self.instance.trajectory if f.result == head.data.name]
                return float((look_up(found[0], args[:1]) if found else 0) == args[1])
            case ["delta"]:
                return float(args[0] == args[1])
            case ["value"]:
                return args[0]
            case ["size"]:
                return len(self.members(head.data))
            case ["geometric"]:
                return self.ratio(head.data) ** args[0]
            case ["chain"]:
                return self.power(head, args[:-4], *rest[:2])[rest[2:]]
            case ["defined"]:
                return self.table(head, args[: len(head.params)])(rest)
            case ["argmax"]:
                options = self.members(head.locals[0].sort)
                ranks = [
                    [round(self.body(head, args, x, which=n), 9) for n in (0, 1)] for x in options
                ]
                return float(ranks.index(max(ranks)) == args[-1])
            case ["max" | "min" | "product" as fold, *timed]:
                over = range(rest[0], rest[1] + 1) if timed else self.members(head.locals[0].sort)
                values = [self.body(head, args, x) for x in over]
                return (
                    math.prod(values)
                    if fold == "product"
                    else {"max": max, "min": min}[fold](values, default=0)
                )
            case [kind] if kind in SCALAR_HEADS:
                return SCALAR_HEADS[kind](self.body(head, args))
        raise Unknown

    def _power(self, head, outer, start, stop):
        states = self.members(head.locals[1].sort)
        if stop <= start:
            return np.eye(len(states))
        if stop == start + 1:
            return np.array([[self.body(head, outer, start, x, y) for y in states] for x in states])
        last = (
            self.power(head, outer, stop - 1, stop) if head.data else self.power(head, outer, 0, 1)
        )
        return self.power(head, outer, start, stop - 1) @ last

    def _table(self, head, outer):
        def given(table):
            return Meaning(self.instance, self.unknowns | {head.data.placeholder: table})

        if head.data.recursive:

            @cache
            def entry(args):
                return inner.body(head, outer, *args) if max(map(abs, args)) < 30 else 0.0

            inner = given(entry)
            return entry
        places = list(product(*(self.members(each.sort) for each in head.locals)))
        values = dict.fromkeys(places, 0.0)
        for _ in range(16):
            step, earlier = given(values.get), values
            values = {at: step.body(head, outer, *at) for at in places}
        if any(abs(values[at] - earlier[at]) > 1e-8 for at in places):
            raise Unknown
        return values.get


SCALAR_HEADS = {
    "abs": abs,
    "exp": math.exp,
    "log": lambda x: math.log(x) if x > TINY else 0.0,
    "inverse": lambda x: 1 / x if abs(x) > TINY else 0.0,
    "nonzero": lambda x: float(abs(x) > TINY),
    "sign": lambda x: float(x > -TINY),
}
