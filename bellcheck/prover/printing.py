"""Normal forms as LaTeX."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import count

from bellcheck.language import terms as t
from bellcheck.language import traversal
from bellcheck.language.printing import to_latex
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.forms import Atom, Form, Head, Monomial, scale
from bellcheck.prover.kernel.integers import MEMBER, NAMED, Arg, Index, Linear, indices_in
from bellcheck.prover.kernel.ledger import spend
from bellcheck.prover.kernel.ratios import MINUS, Ratio
from bellcheck.prover.kernel.series import integer
from bellcheck.prover.kernel.translation import RESERVED

Names = Mapping[Index, str]

_LETTERS = {t.STATE: "xyz", t.ACTION: "abc", t.INTEGER: "kjl"}
_SIGNS = {"=": "=", ">=": r"\ge", ">": ">"}
_OPERATORS = {"max": r"\max", "product": r"\prod", "sum": r"\sum", "min": r"\min"}


def plain(name: str) -> str:
    return name.partition(RESERVED)[0]


def _signed_sum(terms: Iterable[tuple[bool, str]]) -> str:
    """Of terms, each with whether it is subtracted; the added ones come first."""
    ordered = sorted(terms, key=lambda term: term[0])
    text = " ".join(("- " if negative else "+ ") + body for negative, body in ordered)
    return text.removeprefix("+ ") or "0"


def _number(value: Fraction) -> str:
    return to_latex(t.Number(value))


def _raised(base: str, exponent: str) -> str:
    if exponent == "1":
        return base
    return (
        rf"\left({base}\right)^{{{exponent}}}"
        if set(base) & set(" ^{")
        else f"{base}^{{{exponent}}}"
    )


def _polynomial(part: ratios.Polynomial) -> str:
    names = [plain(ratios.SCALARS[name].name) for name in part.context().names()]
    terms = []
    for powers, exact in reversed(list(part.terms())):
        value = ratios.fraction(exact)
        factors = [_raised(name, str(n)) for name, n in zip(names, powers, strict=True) if n]
        lead = [_number(abs(value))] * (abs(value) != 1 or not factors)
        terms.append((value < 0, " ".join(lead + factors)))
    return _signed_sum(terms)


def _coefficient(value: Ratio) -> str:
    """Its size, without its sign; that is empty for 1."""
    number, factors = ratios.factors(value)
    sides = []
    for whole, side in ((abs(number.numerator), 1), (number.denominator, -1)):
        parts = [str(whole)] * (whole != 1)
        for factor, power in factors:
            text = _polynomial(factor.above)
            if power * side > 1:
                parts.append(_raised(text, str(power * side)))
            elif power * side == 1:
                parts.append(f"({text})" if len(factor.above) > 1 else text)
        sides.append(" ".join(parts))
    return rf"\frac{{{sides[0] or 1}}}{{{sides[1]}}}" if sides[1] else sides[0]


class Notation:
    """Gives indices, matrices and defined tables the same names throughout one proof."""

    def __init__(
        self, taken: Iterable[str], tables: Mapping[Head, str], minima: Collection[Head] = ()
    ) -> None:
        self._taken, self._tables = set(taken), tables
        self._minima = minima  # The kernel keeps min f as −max(−f).
        self._free: dict[Index, str] = {}
        self._matrices: dict[Head, str] = {}
        self.legend: list[str] = []  # Definitions of the matrices named since it was last emptied.

    def _new(self, sort: t.Sort, names: Names) -> str:
        letters = _LETTERS.get(sort, sort.name[0] + "uw")
        used = self._taken.union(names.values(), self._free.values())
        options = (letter + "'" * primes for primes in count() for letter in letters)
        return next(option for option in options if option not in used)

    def _binding(self, indices: Iterable[Index], names: Names) -> dict[Index, str]:
        inner: dict[Index, str] = {}
        for each in indices:
            inner[each] = self._new(
                each.sort, {**names, **{Index(k + "*"): v for k, v in inner.items()}}
            )
        return inner

    def index(self, each: Index, names: Names) -> str:
        if each in names:
            return names[each]
        if each[0] == MEMBER:
            return to_latex(t.Member(each.sort, int(each.label)))
        if each[0] == NAMED:
            return plain(each.label)
        if each not in self._free:
            letter = "n" if each.sort is t.INTEGER else each.sort.name[0]
            alike = sum(other.sort is each.sort for other in self._free)
            self._free[each] = rf"\bar{{{letter}}}" + "'" * alike
        return self._free[each]

    def arg(self, arg: Arg, names: Names) -> str:
        if not isinstance(arg, Linear):
            return self.index(arg, names)
        terms = [
            (weight < 0, (f"{abs(weight)} " * (abs(weight) != 1)) + self.index(each, names))
            for each, weight in arg.terms
        ]
        return _signed_sum(
            terms + [(arg.constant < 0, str(abs(arg.constant)))] * bool(arg.constant)
        )

    def guard(self, guard: Linear, names: Names) -> str:
        gains = Linear(tuple(term for term in guard.terms if term[1] > 0), 0)
        if not gains.terms:
            gains = Linear((), guard.constant)
        return rf"{self.arg(gains.minus(guard), names)} \le {self.arg(gains, names)}"

    def relation(self, form: Form, relation: str, everywhere: Sequence[Index] = ()) -> str:
        """form ⋈ 0, with the subtracted terms on the other side."""
        names = self._binding(everywhere, {})
        right = tuple(term for term in form if self._is_subtracted(*term))
        left = tuple(term for term in form if term not in right)
        text = (
            f"{self.form(left, names)} {_SIGNS[relation]} {self.form(scale(right, MINUS), names)}"
        )
        return rf"\forall {', '.join(names.values())}:\ {text}" if names else text

    def form(self, form: Form, names: Names) -> str:
        terms = []
        for monomial, weight in sorted(form, key=lambda term: len(term[0].bound)):
            negative, size = self._is_subtracted(monomial, weight), _coefficient(weight)
            terms.append((negative, f"{size} {self._monomial(monomial, names)}".strip() or "1"))
        return _signed_sum(terms)

    def _is_subtracted(self, monomial: Monomial, weight: Ratio) -> bool:
        turns = sum(each.head in self._minima for each in monomial.atoms)
        return (ratios.factors(weight)[0] < 0) != (turns % 2 == 1)

    def _monomial(self, monomial: Monomial, outer: Names) -> str:
        atoms, guards = list(monomial.atoms), list(monomial.guards)
        # A point mass that is summed over is shown as the member that it picks.
        picked = [a for a in atoms if a.head.certain and a.args[-1] in monomial.bound]
        picked = list({a.args[-1]: a for a in picked if a.args[-1] not in a.args[:-1]}.values())
        chosen = {a.args[-1] for a in picked}
        picked = [a for a in picked if a.head.kind == "path" or chosen.isdisjoint(a.args[:-1])]
        summed = [each for each in monomial.bound if all(each != a.args[-1] for a in picked)]
        names = {**{Index(k + "*") if k in monomial.bound else k: v for k, v in outer.items()}}
        names |= self._binding(summed, names)
        for each in picked:
            atoms.remove(each)
            names[indices_in(each.args)[-1]] = self._choice(each, names)
        sums = self._integer_sums([each for each in summed if not each.sort.finite], guards, names)
        if finite := [names[each] for each in summed if each.sort.finite]:
            sums.append(rf"\sum_{{{', '.join(finite)}}}")
        factors = [rf"\mathbf{{1}}[{self.guard(guard, names)}]" for guard in guards]
        factors += [self.atom(each, names) for each in _in_reading_order(atoms, summed)]
        return " ".join(sums + factors + ["1"] * (bool(sums) and not factors))

    def _integer_sums(self, indices: list[Index], guards: list[Linear], names: Names) -> list[str]:
        """The sums' signs, innermost last; the guards that become limits leave `guards`."""
        sums: list[str] = []
        while indices:
            k = min(indices, key=lambda each: sum(bool(g.weight(each)) for g in guards))
            indices.remove(k)
            limits = []
            for side, endless in ((1, r"-\infty"), (-1, r"\infty")):
                guard = next((g for g in guards if g.weight(k) == side), None)
                limits.append(endless if guard is None else self.arg(guard.solved(k), names))
                guards[:] = [each for each in guards if each != guard]
            sums.insert(0, rf"\sum_{{{names[k]}={limits[0]}}}^{{{limits[1]}}}")
        return sums

    def _inside(self, atom: Atom, names: Names) -> tuple[list[str], list[str], list[str]]:
        """The texts of a compound's bodies, of its locals and of its own arguments."""
        head, given = atom.head, [self.arg(arg, names) for arg in atom.args]
        inner = {Index(f"{each}*{place}"): text for place, (each, text) in enumerate(names.items())}
        for param, text in zip(head.params, given, strict=False):
            inner[param] = f"({text})" if " " in text and not param.sort.finite else text
        own = self._binding(head.locals, inner)
        turned = [scale(body, MINUS) for body in head.bodies if head in self._minima]
        bodies = [self.form(body, inner | own) for body in turned or head.bodies]
        return bodies, list(own.values()), given[len(head.params) :]

    def _applied(self, table: t.Symbol, args: Sequence[str]) -> str:
        variables = (t.Var(text, sort) for text, sort in zip(args, table.takes, strict=True))
        return to_latex(t.Apply(table, tuple(variables)))

    def _choice(self, atom: Atom, names: Names) -> str:
        head, inputs = atom.head, [self.arg(arg, names) for arg in atom.args[:-1]]
        if head.kind == "path":
            return to_latex(t.At(head.data, t.Var(inputs[0], t.INTEGER)))
        if head.kind == "argmax":
            bodies, own, _ = self._inside(Atom(head, atom.args[:-1]), names)
            return rf"\operatorname{{argmax}}_{{{own[0]}}} \left[{bodies[0]}\right]"
        return (
            self._applied(head.data, inputs) if head.kind == "symbol" else self._term(head, inputs)
        )

    def _term(self, head: Head, args: Sequence[str]) -> str:
        variables = traversal.free_vars(head.data)
        shown = {each: t.Var(text, each.over) for each, text in zip(variables, args, strict=True)}
        return to_latex(traversal.substitute(head.data, shown))

    def atom(self, atom: Atom, names: Names) -> str:
        head, args = atom.head, [self.arg(arg, names) for arg in atom.args]
        spend(5)
        if head.certain:
            return rf"\mathbf{{1}}[{self._choice(atom, names)} = {args[-1]}]"
        match head.kind:
            case "symbol":
                return self._applied(head.data, args)
            case "delta":
                return rf"\mathbf{{1}}[{args[0]} = {args[1]}]"
            case "value":
                return f"({args[0]})" if " " in args[0] else args[0]
            case "geometric":
                return _raised(_polynomial(head.data.above), args[0])
            case "size":
                return rf"|\mathcal{{{head.data.name[0].upper()}}}|"
            case "least":
                return r"\underline{m}"
            case "term":
                return rf"\left({self._term(head, args)}\right)"
            case "chain":
                return self._chain(atom, args, names)
            case "defined":
                sorts = tuple(each.sort for each in head.locals)
                name = self._tables.get(head, head.data.table.name)
                return self._applied(t.Symbol(name, sorts), args[len(head.params) :])
        kind = head.kind.replace("max", "min") if head in self._minima else head.kind
        return self._compound(kind, *self._inside(atom, names))

    def _compound(self, kind: str, bodies: list[str], own: list[str], args: list[str]) -> str:
        body, operator = bodies[0], _OPERATORS.get(kind.split()[0], "")
        if kind.endswith("over time"):
            return rf"{operator}_{{{own[0]}={args[0]}}}^{{{args[1]}}} \left[{body}\right]"
        if operator:
            return rf"{operator}_{{{own[0]}}} \left[{body}\right]"
        return {
            "abs": rf"\left|{body}\right|",
            "inverse": rf"\frac{{1}}{{{body}}}",
            "nonzero": rf"\mathbf{{1}}[{body} \ne 0]",
            "sign": rf"\mathbf{{1}}[{body} \ge 0]",
            "power": rf"\left({body}\right)^{{{bodies[-1]}}}",
            "series": rf"\sum_{{{''.join(own)}}} \left[{body}\right]",
        }.get(kind, rf"\{kind}\left({body}\right)")

    def _chain(self, atom: Atom, args: list[str], names: Names) -> str:
        head, (*outer, start, stop, source, target) = atom.head, args
        if head not in self._matrices:
            letter = self._matrices[head] = next(
                option
                for option in ("K" + "'" * primes for primes in count())
                if option not in self._taken and option not in self._matrices.values()
            )
            generic = self._binding(head.params + head.locals, {})
            *context, time, row, column = generic.values()
            entry = f"{letter}{f'_{{{time}}}' * head.data}({', '.join([row, column, *context])})"
            self.legend.append(f"{entry} := {self.form(head.bodies[0], generic)}")
        letter, entries = self._matrices[head], ", ".join([source, target, *outer])
        if not head.data:
            return f"{{{letter}}}^{{{stop}}}({entries})"
        last = self.arg(integer(atom.args[-3]).shifted(-1), names)
        return rf"({letter}_{{{start}}} \cdots {letter}_{{{last}}})({entries})"


def _in_reading_order(atoms: list[Atom], summed: list[Index]) -> list[Atom]:
    """Powers first, then each distribution after those that draw its inputs, then the rest."""
    pending, ordered = [each for each in atoms if each.head.sums], []
    while pending:
        drawn = {each.args[-1] for each in pending if each.args[-1] in summed}
        ready = next((each for each in pending if drawn.isdisjoint(each.args[:-1])), pending[0])
        ordered.append(ready)
        pending.remove(ready)
    powers = [each for each in atoms if each.head.kind == "geometric"]
    return powers + ordered + [each for each in atoms if not each.head.sums and each not in powers]
