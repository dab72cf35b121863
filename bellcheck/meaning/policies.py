"""Which policy a name or a script stands for."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from bellcheck.language import build, mdp
from bellcheck.language.terms import ACTION, INTEGER, STATE, Symbol, Table, Term, Var
from bellcheck.latex.syntax import Bracket, Name, Node, Operator, Product
from bellcheck.meaning import indices, setting
from bellcheck.meaning.context import Definition
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import Scope
from bellcheck.meaning.shapes import (
    is_name,
    is_word,
    names_in,
    per_node,
    spelled,
    stem,
    unwrapped,
    walk,
)
from bellcheck.meaning.values import Maximisers, Tensor, number

ARBITRARY, OPTIMAL, DEFINED = "arbitrary", "optimal", "as defined"
# Stands first in the body of a definition that was given in words: "greedy with respect to".
GREEDY = Operator("greedy")
PI = Name("π")
PARAMETER_LETTERS = frozenset("θφψωwϑ")
_SECOND_LETTERS = frozenset("bμβν")


def is_star(node: Node) -> bool:
    return is_name(node, frozenset({"*", "opt", "star"}))


def is_parameter(node: Node) -> bool:
    return is_name(node, PARAMETER_LETTERS)


def is_policy(scope: Scope, node: Node) -> bool:
    if not isinstance(node, Name):
        return False
    return node.text in scope.context.policy_letters or ("policy", key_of(node)) in scope.bound


def may_be_policy(scope: Scope, node: Node) -> bool:
    second = is_name(node, _SECOND_LETTERS - {scope.context.discount})
    return second or is_policy(scope, node)


def of_parameter(parameter: Node) -> Name:
    """The policy that a parameter vector stands for: θ' for π_θ'."""
    return Name("π", sub=(replace(parameter, font=""),) if isinstance(parameter, Name) else ())


@per_node
def _plain(name: Name) -> Name:
    """The name without a θ that only says that it has parameters."""

    def telling(scripts: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(s for s in scripts if not (is_parameter(s) and spelled(s) == spelled(_THETA)))

    sub, sup = telling(name.sub), telling(name.sup)
    if any(map(is_star, sub + sup)):
        sub, sup = tuple(s for s in sub if not is_star(s)), (Name("*"),)
    return replace(name, sub=sub, sup=sup, font="")


_THETA = Name("θ")


def key_of(name: Name) -> str:
    return spelled(_plain(name))


def _step_of(scope: Scope, name: Name) -> Node | None:
    """The subscript of π_t where it is a time step, and not the number of an iterate."""
    sub = _plain(name).sub
    if len(sub) == 1 and indices.is_integer(scope, sub[0]):
        letters = {each.text for each in names_in(sub[0])}
        if not letters & set("ijn") and setting.is_finite(scope):
            return sub[0]
    return None


def time_of(scope: Scope, name: Name) -> Term | None:
    step = _step_of(scope, name)
    if step is None:
        return None
    time = indices.integer(scope, step)
    scope.reading.clocks[time] = None
    return time


def _whole(scope: Scope, name: Name) -> Name:
    name = _plain(name)
    return name if _step_of(scope, name) is None else replace(name, sub=())


def policy(scope: Scope, name: Name, *, sure: bool = False) -> Table:
    """The policy's table. `sure`: it is used as a map from states to actions."""
    whole = _whole(scope, name)
    key, reading = spelled(whole), scope.reading
    found: Table | None = scope.bound.get(("policy", key))
    if found is not None:
        if sure and isinstance(found, Symbol):
            reading.need(("deterministic", found.name))
        return found
    if _step_of(scope, name) is not None:
        reading.need(("timed", key))
    if whole == PI and (older := _older(scope)) is not None:
        return policy(scope, older, sure=sure)
    definition = _definition(scope, whole)
    options = [OPTIMAL] if any(map(is_star, whole.sup)) else [ARBITRARY]
    if definition is not None and definition.body is None:
        scope.explain(key, f"defined at {definition.where}, which was not understood", guess=True)
    elif definition is not None:
        near = definition.section == scope.context.section
        options = [DEFINED, *options] if near else [*options, DEFINED]
        options = [DEFINED] if definition.section is None else options
    known = reading.choose(f"${key}$ is", options) if len(options) > 1 else options[0]
    reading.policies[key] = known
    if known == DEFINED and definition is not None:
        try:
            table = _defined(scope, key, definition)
            scope.explain(key, f"the policy defined at {definition.where}")
            return table
        except Unreadable:
            scope.explain(
                key, f"defined at {definition.where}, which was not understood", guess=True
            )
            reading.used.pop(definition, None)
            reading.policies[key] = ARBITRARY
    if known == OPTIMAL:
        second = setting.has_second_model(scope, whole.accent) and whole.accent
        scope.explain(key, "an optimal deterministic policy, with ties broken in any way")
        return setting.optimising(scope, whole.accent if second else "").optimal_policy()
    return _arbitrary(scope, key, sure)


def _older(scope: Scope) -> Name | None:
    """π_old, where a bare π beside it is read as another name for it."""
    for name in names_in(*scope.reading.nodes):
        if name.text == "π" and any(each.text == "old" for each in names_in(*name.sub)):
            same = f"${key_of(name)}$"
            if scope.reading.choose(r"a bare $\pi$ is", ("a policy of its own", same)) == same:
                return name
    return None


def _arbitrary(scope: Scope, key: str, sure: bool) -> Table:
    reading = scope.reading
    if sure:
        reading.need(("deterministic", key))
    sure = bool(reading.facts.get(("deterministic", key)))
    if not sure and "deterministic policy" in scope.context.cues:
        sure = reading.choose("policies are", ("stochastic", "deterministic")) != "stochastic"
    timed = bool(reading.facts.get(("timed", key)))
    kind = ("time-varying " if timed else "stationary ") + ("deterministic " if sure else "")
    scope.explain(key, f"any {kind}policy")
    if sure:
        takes = (INTEGER,) * timed + (STATE,)
        return mdp.deterministic(Symbol(key, takes, result=ACTION, role="policy"))
    return mdp.policy(key, timed=timed)


def _definition(scope: Scope, whole: Name) -> Definition | None:
    for definition in reversed(scope.context.definitions.get(stem(whole), [])):
        if definition not in scope.within and _whole(scope, definition.head.name) == whole:
            # "Let π be greedy" ends with its section; a policy with a name of its own lasts.
            local = whole == PI and definition.head.call is None
            return (
                None
                if local and definition.section not in (None, scope.context.section)
                else definition
            )
    return None


def _defined(scope: Scope, key: str, definition: Definition) -> Table:
    head, body = definition.head, definition.body
    assert body is not None
    inner = replace(scope.entering(definition), bound={}, random=False)
    params: list[Var] = []
    step = _step_of(scope, head.name)
    if isinstance(step, Name):
        inner, t = indices.bind(inner, step, INTEGER)
        inner, params = replace(inner, now=t), [t]
    if isinstance(body, Product) and body.factors[0] == GREEDY:
        values = inner.read(body.factors[1])
        if not isinstance(values, Tensor) or values.axes[0].over is not STATE:
            raise Unreadable(f"what ${key}$ is greedy for is not understood")
        return _greedy(inner, key, params, values)
    names = [] if head.call is None else state_and_action(inner, head.call)
    for name, sort in zip(names or [Name("s")], (STATE, ACTION), strict=False):
        if not isinstance(name, Name):
            raise Unreadable(f"the definition of ${key}$ is not understood")
        indices.learn_sort(inner, name, sort)
        inner, var = indices.bind(inner, name, sort)
        params.append(var)
    value = inner.read(body)
    if len(names) == 2:
        weight = number(value)
        total = build.sum_over(params[-1], weight) if definition.up_to_scale else 1
        return build.define(key, params, weight / total)
    if isinstance(value, Maximisers):
        value = build.argmax(value.var, value.score, rf"\mathrm{{tie}}[{key}]")
    if not isinstance(value, Term) or value.sort is not ACTION:
        raise Unreadable(f"the definition of ${key}$ is not understood")
    return mdp.deterministic(build.define(key, params, value))


def _greedy(scope: Scope, key: str, clock: list[Var], values: Tensor) -> Table:
    model = setting.optimising(scope)
    if not clock:
        return model.greedy(key, values.table(rf"\mathrm{{value}}[{key}]"))
    if len(values.axes) != 2:
        raise Unreadable(f"what ${key}$ is greedy for is not understood")
    return model.greedy(key, build.define("Q", (*clock, *values.axes), values.entry))


def state_and_action(scope: Scope, call: Bracket) -> list[Node]:
    """The arguments of π(a | s), π(s, a) or π(s), state first and without parameters."""
    listed = [node for node in (*call.given, *call.items) if not is_parameter(node)]
    if len(listed) == 2 and not call.given and indices.guess_sort(scope, listed[0]) is ACTION:
        listed.reverse()
    return listed


def called(scope: Scope, name: Name, call: Bracket | None) -> Name:
    """The policy's name with the parameters of π(a | s, θ') moved into its subscript."""
    extra = () if call is None else (*call.items, *call.given, *call.params)
    parameters = [node for node in extra if is_parameter(node)]
    if parameters and not name.sub and is_name(parameters[0], "θ"):
        return replace(name, sub=of_parameter(parameters[0]).sub)
    return name


def named_in(scope: Scope, scripts: Iterable[Node]) -> Name | None:
    """The policy that scripts or conditions name, directly or by its parameters."""
    for script in map(unwrapped, scripts):
        if isinstance(script, Name) and may_be_policy(scope, script):
            return script
        if is_name(script, "θ"):
            return of_parameter(script)
        if is_star(script):
            return Name("π", sup=(script,))
    return None


def acting(scope: Scope, name: Name | None = None) -> Table:
    """The policy that drives a trajectory: the one named, else one that the formula speaks of."""
    if name is not None:
        return policy(scope, name)
    if scope.acting is not None:
        return scope.acting
    candidates = _mentioned(scope)
    if len(candidates) == 1:
        return policy(scope, next(iter(candidates.values())))
    return policy(scope, candidates[scope.choose("an unnamed policy is", list(candidates))])


def _mentioned(scope: Scope) -> dict[str, Name]:
    nodes = scope.reading.nodes
    if scope.within:
        head = scope.within[-1].head
        nodes = (head.name, *([head.call] if head.call else []))
    found: list[Name] = []
    for node in walk(*nodes):
        if is_name(node, "π") and isinstance(node, Name):
            found.append(node)
        elif isinstance(node, Name) and is_name(node, "VvQqAJ") and not is_word(node):
            marked = named_in(scope, node.sub + node.sup)
            found += [] if marked is None else [marked]
        elif is_name(node, "θ") and not found:
            found.append(of_parameter(node))
    if any(name.text == "ρ" and name.sub for name in names_in(*nodes)):
        found += [PI, Name("b")]
    if not any(not any(map(is_star, name.sup + name.sub)) for name in found):
        found.insert(0, PI)
    return {f"${spelled(_whole(scope, name))}$": _whole(scope, name) for name in found}
