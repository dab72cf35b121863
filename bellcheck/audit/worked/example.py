"""What the text has given of an example so far: its values, and the equations among them."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

from bellcheck import notation
from bellcheck.audit.worked import linear
from bellcheck.audit.worked.evaluation import Evaluator
from bellcheck.audit.worked.linear import Form, Grid, System
from bellcheck.audit.worked.model import gathered
from bellcheck.audit.worked.quantities import is_label, key_of, parts_of
from bellcheck.audit.worked.rounding import MINUS, UNIT, NotArithmetic, Rounded
from bellcheck.audit.worked.solved import Solution
from bellcheck.glossary import Given, Glossary
from bellcheck.latex.syntax import Bracket, Matrix, Name, Node, Numeral, Product
from bellcheck.latex.trees import bare, names_in, rewritten, slots_of, spelled, uses_in, walk
from bellcheck.notation import Concept, letters, mainly
from bellcheck.prose.moves import Told
from bellcheck.prose.vocabulary import Cue


@dataclass(frozen=True)
class Variant:
    """One way to take what was given."""

    near: bool = True  # Only what this part of the text gave.
    until: int | None = None  # Only what came before this sentence, as the sweep before did.
    unrounded: bool = False  # Values as they were worked, and not as printed.
    without: str = ""  # A quantity whose stated value is left out.
    logarithm: int | None = None
    mixed: bool = False
    sample: int = 0  # Which numbers stand for constants, such as γ, that have none.
    free: bool = False  # Unknowns are sampled too, in case they cancel.
    modelled: bool = False  # Values are those of the model that the text gives.
    arrival: bool = False  # That model pays r(s) on arriving in s.


@dataclass
class Example:
    """`nodes` are the sides of the step at hand. `used` and `sampled` record what they needed."""

    glossary: Glossary
    nodes: Sequence[Node]
    variant: Variant = field(default_factory=Variant)
    told: Told = field(default_factory=Told)
    used: dict[Given, None] = field(default_factory=dict, init=False)
    sampled: dict[str, None] = field(default_factory=dict, init=False)
    _open: set[str] = field(default_factory=set, init=False)

    @cached_property
    def evaluator(self) -> Evaluator:
        made = Evaluator(self._quantity, self._is_base, self._members)
        made.logarithm, made.mixed = self.variant.logarithm, self.variant.mixed
        discount = Name(self.glossary.discount)
        made.discount = discount if discount in map(bare, names_in(*self.nodes)) else None
        return made

    def holds_here(self, given: Given) -> bool:
        then, now = given.origin.position, self.glossary.position
        if self.variant.until is not None and then.sentence >= self.variant.until:
            return False
        return not self.variant.near or then.sections[-1] in now.sections

    def stated(self, key: str) -> Given | None:
        if key == self.variant.without or key in self._open:
            return None
        return next(filter(self.holds_here, reversed(self.glossary.values.get(key, ()))), None)

    @cached_property
    def equations(self) -> list[Given]:
        return [each for each in self.glossary.equations if self.holds_here(each)]

    def _is_constant(self, name: Name) -> bool:
        """A plain letter that the example does not solve for."""
        if name != Name(name.text) or len(name.text) > 1 or self._is_vector(name):
            return False
        if letters.CONSTANTS.has(name) or name.text == self.glossary.discount:
            return True
        heads = (each.sides[0] for each in self.equations)
        return name not in (*heads, *self.nodes) and not letters.VECTORS.has(name)

    def _is_base(self, name: Name) -> bool:
        """Whether a superscript on it is a power, and a bracket after it a factor."""
        if mainly(name, *notation.TABLES, Concept.POLICY, Concept.RETURN):
            return False
        return self.stated(key_of(name)) is not None or letters.CONSTANTS.has(name)

    @cached_property
    def _size(self) -> int:
        """Of the square matrices that the step or its equations have; 0 without any."""
        nodes = [*self.nodes, *(side for each in self.equations for side in each.sides)]
        nodes += [given.sides[1] for n in names_in(*nodes) if (given := self.stated(key_of(n)))]
        sizes = (len(n.rows) for n in walk(*nodes) if isinstance(n, Matrix) and len(n.rows[0]) > 1)
        return next((size for size in sizes if size > 1), 0)

    def _is_vector(self, name: Name) -> bool:
        entry = any(isinstance(script, Numeral) for script in name.sub)
        kinds = (*notation.TABLES, Concept.POLICY, Concept.LAW)
        return bool(self._size) and not entry and (mainly(name, *kinds) or name.font == "bold")

    @cached_property
    def _confused(self) -> set[str]:
        """Where a step has both V(A) and V^π(A), they are two things."""
        marked: dict[str, set[bool]] = {}
        for name, call in uses_in(*self.nodes):
            key = key_of(name if call is None else Product((name, call)))
            marked.setdefault(key, set()).add(letters.PI in name.sub + name.sup)
        return {key for key, ways in marked.items() if len(ways) > 1}

    def _quantity(self, node: Node) -> Grid:
        key = key_of(node)
        if key in self._confused:
            raise NotArithmetic
        if (given := self.stated(key)) is not None:
            return self._value(key, given)
        if self.variant.modelled and (exact := self._in_the_model(node)) is not None:
            return exact
        if (entry := self._entry(node)) is not None:
            return entry
        if isinstance(node, Name) and mainly(node, Concept.IDENTITY) and self._size:
            return linear.identity(self._size)
        if isinstance(node, Name) and self._is_vector(node):
            return [[{f"{key}[{at}]": UNIT}] for at in range(self._size)]
        if self.variant.free or (isinstance(node, Name) and self._is_constant(node)):
            self.sampled[spelled(node)] = None
            return linear.of(_sample(node, self.variant.sample))
        return [[{key: UNIT}]]

    @cached_property
    def solution(self) -> Solution | None:
        stated = [given for key in self.glossary.values if (given := self.stated(key))]
        model = gathered(
            self.glossary, stated, self.evaluator, self.told, arrival=self.variant.arrival
        )
        return None if model is None else Solution(model, self._stated_at)

    def _stated_at(self, table: Name, state: str) -> Rounded | None:
        key = f"{key_of(table)}({state})"
        return linear.scalar(self._value(key, given)) if (given := self.stated(key)) else None

    def _in_the_model(self, node: Node) -> Grid | None:
        head = parts_of(node)
        if head is None or not mainly(head[0], *notation.TABLES) or self.solution is None:
            return None
        solution, model = self.solution, self.solution.model
        exact = solution.value(node)
        if solution.chooses and self.sampled:
            raise NotArithmetic  # The best action at a few values of γ need not be so at others.
        if exact is not None:
            self.used |= dict.fromkeys(model.sources + model.policy_sources * solution.follows)
            plain = self.told.moves and Cue.ESTIMATE not in self.told.remarks
            self.evaluator.guessed |= model.guessed or (solution.unmarked and not plain)
        return exact

    @property
    def is_modelled(self) -> bool:
        """Whether a value was taken from the model."""
        solution = self.__dict__.get("solution")
        return solution is not None and solution.used

    def _value(self, key: str, given: Given) -> Grid:
        self.used[given] = None
        self._open.add(key)
        try:
            return self.evaluator.value(given.worked if self.variant.unrounded else given.sides[1])
        finally:
            self._open.discard(key)

    def _entry(self, node: Node) -> Grid | None:
        """V(s_2) or π_2, of a vector that was given whole and is numbered from 1."""
        match parts_of(node):
            case (
                Name() as whole,
                Bracket(items=(Numeral(n) | Name(sub=(Numeral(n),)),), given=()),
            ):
                pass
            case (Name(sub=(Numeral(n),)) as name, None):
                whole = replace(name, sub=())
            case _:
                return None
        given = self.stated(key_of(whole))
        grid = [] if given is None else self._value(key_of(whole), given)
        entries = [entry for row in grid for entry in row]
        if len(entries) < 2 or 1 not in linear.shape(grid) or not n.isdigit():
            return None
        self.evaluator.guessed = True
        return [[entries[int(n) - 1]]] if 1 <= int(n) <= len(entries) else None

    def _members(self, letter: Name, body: Node) -> list[Node]:
        """The labels at which a table that the body has at the letter was given a value."""
        heads = (parts_of(each[-1].sides[0]) for each in self.glossary.values.values() if each)
        labels = {spelled(s): s for h in heads if h for s in slots_of(h[1]) if is_label(s)}
        uses = [Product((n, c)) for n, c in uses_in(body) if c and letter in slots_of(c)]
        found = []
        for label in labels.values():
            members: dict[Node, Node] = {letter: label}
            if any(self.stated(key_of(rewritten(use, members.get))) for use in uses):
                found.append(label)
        return found

    def residuals(self, sides: Sequence[Node]) -> list[Form]:
        pairs = linear.paired(*map(self.evaluator.value, sides))
        return [linear.added(left, linear.scaled(right, MINUS)) for left, right in pairs]

    def solved(self, pairs: Sequence[tuple[Form, Form]]) -> list[tuple[Form, Form]]:
        """Without the unknowns that the equations fix, unless the sides agree as they are."""
        forms = [form for pair in pairs for form in pair]
        differences = (linear.added(x, linear.scaled(y, MINUS)) for x, y in pairs)
        if not any(map(linear.unknowns, differences)):
            return list(pairs)
        system, parts = System(), {}
        for number, equation in reversed(list(enumerate(self.equations))):
            parts[number] = part = replace(self)
            try:
                for residual in part.residuals(equation.sides):
                    system.add(residual, number)
            except NotArithmetic:
                continue
        for number in sorted({n for form in forms for n in system.behind(form)}):
            self.used |= {self.equations[number]: None, **parts[number].used}
            self.sampled |= parts[number].sampled
            self.evaluator.guessed |= parts[number].evaluator.guessed
        return [(system.reduced(left), system.reduced(right)) for left, right in pairs]


def _sample(constant: Node, number: int) -> Rounded:
    """A number that no two constants share, and at which no formula holds by chance."""
    mixed = zlib.crc32(f"{spelled(constant)}{number}".encode())
    if mainly(constant, *notation.INTEGERS):
        return Rounded(Fraction(3 + mixed % 17))
    return Rounded(Fraction(100 + mixed % 800, 1009))
