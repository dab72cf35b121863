"""Sorting the scripts of a standard symbol: which is the policy, which the time, and so on."""

from __future__ import annotations

from dataclasses import dataclass, field

from bellcheck.language.terms import ACTION, STATE, Term
from bellcheck.latex.syntax import Bracket, Name, Node, Product, Relation
from bellcheck.meaning import indices, policies
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import Scope
from bellcheck.meaning.shapes import is_name, is_word, spelled, unwrapped

START_LETTERS = frozenset("μρνdpξ")
# Scripts that only repeat what the one MDP already fixes.
_HARMLESS = frozenset("RrM∞")


@dataclass
class Marks:
    policy: Name | None = None
    optimal: bool = False
    clock: Node | None = None
    parameter: Node | None = None
    start: Name | None = None
    members: list[Node] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)

    def time(self, scope: Scope) -> Term | None:
        return None if self.clock is None else indices.integer(scope, self.clock)

    def acting(self) -> Name | None:
        if self.optimal:
            return Name("π", sup=(Name("*"),))
        if self.policy is None and self.parameter is not None and is_name(self.parameter, "θ"):
            return policies.of_parameter(self.parameter)
        return self.policy


def marks_of(scope: Scope, name: Name, *, starts: bool = False) -> Marks:
    """`starts`: the symbol can be marked with an initial law, as d_μ is."""
    marks = Marks()
    scripts = [unwrapped(script) for script in name.sub + name.sup]
    named = any(policies.is_policy(scope, script) or policies.is_star(script) for script in scripts)
    for script in scripts:
        if policies.is_star(script):
            marks.optimal = True
        elif isinstance(script, Name) and policies.is_policy(scope, script) and not marks.policy:
            marks.policy = script
        elif policies.is_parameter(script):
            marks.parameter = script
        elif _is_member(scope, script):
            marks.members += script.factors if isinstance(script, Product) else [script]
        elif indices.is_integer(scope, script) and marks.clock is None:
            marks.clock = script
        elif not isinstance(script, Name):
            raise Unreadable(f"the script ${spelled(script)}$ is not understood", name)
        elif script.text in START_LETTERS and (starts or named):
            marks.start = script
        elif _is_harmless(scope, script):
            continue
        elif (
            script.text.islower() and not is_word(script) and not named and script.text not in "λα"
        ):
            marks.policy = script
        else:
            marks.labels.append(spelled(script))
    return marks


def _is_member(scope: Scope, script: Node) -> bool:
    if isinstance(script, Product):
        return all(_is_member(scope, f) or is_name(f, "ij") for f in script.factors)
    if isinstance(script, Bracket | Relation):
        return False
    return isinstance(script, Name) and indices.sort_of(scope, script) in (STATE, ACTION)


def _is_harmless(scope: Scope, script: Name) -> bool:
    if script.accent or script.primes or script.sub:
        return False
    of_a_set = script.font == "cal" and script.text in "SXAU"
    return of_a_set or script.text in _HARMLESS or script.text == scope.context.discount


def refuse_labels(marks: Marks, name: Name) -> None:
    if marks.labels:
        raise Unreadable(f"what ${marks.labels[0]}$ means in ${spelled(name)}$ is not known", name)
