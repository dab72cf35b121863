"""Sorting the scripts of a standard symbol: which is the policy, which the time, and so on."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from bellcheck.glossary.heads import is_parameter
from bellcheck.glossary.survey import can_be_index
from bellcheck.language.terms import ACTION, STATE, Term
from bellcheck.latex.syntax import Name, Node, Product, Relation
from bellcheck.latex.trees import factors_of, is_word, spelled, unwrapped
from bellcheck.meaning import indices, policies
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.scope import Scope
from bellcheck.notation import SCALARS, TABLES, Concept, letters, mainly


@dataclass
class Marks:
    policy: Name | None = None
    optimal: bool = False
    clock: Node | None = None
    parameter: Node | None = None
    start: Name | None = None
    model: Name | None = None
    of_costs: bool = False
    members: list[Node] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)

    def time(self, scope: Scope) -> Term | None:
        return None if self.clock is None else indices.integer(scope, self.clock)

    def acting(self) -> Name | None:
        if self.optimal:
            return replace(letters.PI, sup=(letters.OPTIMAL,))
        if self.policy is None and self.parameter and letters.POLICY_PARAMETER.has(self.parameter):
            return policies.of_parameter(self.parameter)
        return self.policy


def marks_of(scope: Scope, name: Name, *, starts: bool = False) -> Marks:
    """`starts`: the symbol can be marked with an initial law, as d_μ is."""
    marks, glossary = Marks(), scope.glossary
    scripts = [unwrapped(script) for script in name.sub + name.sup]
    named = any(policies.is_policy(scope, each) or letters.STAR.has(each) for each in scripts)
    for script in scripts:
        if letters.STAR.has(script):
            marks.optimal = True
        elif isinstance(script, Name) and policies.is_policy(scope, script) and not marks.policy:
            marks.policy = script
        elif is_parameter(script):
            marks.parameter = script
        elif glossary.means(script, Concept.MODEL) and isinstance(script, Name):
            marks.model = script
        elif script in name.sup and letters.COPIES.has(script) and mainly(name, *TABLES):
            marks.labels.append(spelled(script))
        elif isinstance(script, Relation) and script.signs == ("→",):
            marks.members += script.members
        elif _is_member(scope, script) or _is_move(scope, name, script):
            marks.members += script.factors if isinstance(script, Product) else [script]
        elif indices.is_integer(scope, script) and marks.clock is None:
            marks.clock = script
        elif not isinstance(script, Name) or ("table", spelled(script)) in scope.bound:
            raise Unreadable(f"the script ${spelled(script)}$ is not understood", name)
        elif is_start_law(scope, script) and (starts or named):
            marks.start = script
        elif glossary.means(script, Concept.COST):
            marks.of_costs = True
        elif script.text == glossary.discount and mainly(name, Concept.REWARD):
            raise Unreadable(f"${spelled(name)}$ is not defined, and may be a return", name)
        elif _is_harmless(scope, script):
            continue
        elif _may_name_a_policy(scope, script) and not named:
            marks.policy = script
        else:
            marks.labels.append(spelled(script))
    return marks


def is_start_law(scope: Scope, node: Node) -> bool:
    if isinstance(node, Name) and indices.sort_of(scope, node) in (STATE, ACTION):
        return False
    return letters.START_LAWS.has(node) or scope.glossary.means(node, Concept.INITIAL_LAW)


def _may_name_a_policy(scope: Scope, script: Name) -> bool:
    weighs = mainly(script, Concept.STEP_SIZE, Concept.TRACE_DECAY)
    other = scope.glossary.introduced_as(script) in SCALARS or indices.is_bound(scope, script)
    return script.text.islower() and not (is_word(script) or weighs or other)


def _is_member(scope: Scope, script: Node) -> bool:
    if isinstance(script, Product):
        return all(_is_member(scope, f) or letters.SAMPLES.has(f) for f in script.factors)
    return isinstance(script, Name) and indices.sort_of(scope, script) in (STATE, ACTION)


def _is_move(scope: Scope, name: Name, script: Node) -> bool:
    """In P_{xy}, what follows a state is one too."""
    match factors_of(script):
        case (first, Name() as second) if mainly(name, Concept.TRANSITION, Concept.REWARD):
            return _is_member(scope, first) and can_be_index(second)
    return False


def _is_harmless(scope: Scope, script: Name) -> bool:
    """Whether the script only repeats what the one MDP already fixes."""
    if script.accent or script.primes or script.sub:
        return False
    glossary = scope.glossary
    of_a_set = script.font == "cal" and glossary.means(
        script, Concept.STATE_SET, Concept.ACTION_SET
    )
    plain = glossary.means(script, Concept.REWARD) or letters.INFINITY.has(script)
    return of_a_set or plain or script.text == glossary.discount


def refuse_labels(marks: Marks, name: Name) -> None:
    if marks.labels:
        raise Unreadable(f"what ${marks.labels[0]}$ means in ${spelled(name)}$ is not known", name)
