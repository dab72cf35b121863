"""Values, advantages, objectives and Bellman operators, exact or estimated."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from bellcheck.language import build
from bellcheck.language.mdp import MDP, at_time
from bellcheck.language.terms import ACTION, INTEGER, STATE, ZERO, Sort, Table, Term
from bellcheck.latex.syntax import Bracket, Name, Node, Product
from bellcheck.meaning import indices, laws, policies, setting
from bellcheck.meaning.marks import START_LETTERS, Marks, marks_of, refuse_labels
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import Index, Scope
from bellcheck.meaning.shapes import bare, is_name, names_in, spelled, stem
from bellcheck.meaning.values import Mapping, Tensor, Value, sorts_of, vector

UNMARKED = "values without a policy are"
ANY, OF_POLICY, OPTIMAL = "arbitrary", "the policy's", "optimal"
_NOUNS = {"V": "value", "Q": "action value", "A": "advantage"}


@lru_cache(maxsize=512)
def exact(model: MDP, kind: str, acting: Table | None) -> Table:
    """V, Q or A of a policy, or with None the optimal one."""
    if acting is not None:
        return {"V": model.value, "Q": model.action_value, "A": model.advantage}[kind](acting)
    if kind != "A":
        return model.optimal_value() if kind == "V" else model.optimal_action_value()
    by_pair, by_state = exact(model, "Q", None), exact(model, "V", None)
    *clock, s, _ = params = build.indices_of(by_pair)
    return build.define("A^{*}", params, by_pair(*params) - by_state(*clock, s))


def value(scope: Scope, name: Name, call: Bracket | None) -> Value:
    kind = name.text.upper() if name.text in "QqA" else "V"
    marks = marks_of(scope, name)
    nodes = list(marks.members)
    for node in () if call is None else (*call.items, *call.given, *call.params):
        if policies.is_parameter(node):
            marks.parameter = node
        elif isinstance(node, Name) and policies.is_policy(scope, node):
            marks.policy = node
        else:
            nodes.append(node)
    sorts = (STATE,) if kind == "V" else (STATE, ACTION)
    laws_named = [n for n in nodes if isinstance(n, Name) and is_name(n, START_LETTERS)]
    if kind == "V" and len(nodes) == 1 and laws_named:
        marks.start, nodes = laws_named[0], []
    elif kind == "V" and call is not None and not nodes:
        return objective(scope, name, call)
    found, axes = indices.arguments(scope, nodes, sorts)
    entry = _entry(scope, name, kind, marks, found)
    if marks.start is not None and kind == "V" and not nodes:
        return build.sum_over(axes, laws.initial(scope, marks.start)(axes[0]) * entry)
    return vector(axes, entry)


def _entry(scope: Scope, name: Name, kind: str, marks: Marks, found: list[Index]) -> Term:
    terms, settled = [index.term for index in found], scope.reading.settled
    accent = name.accent if name.accent in ("hat", "tilde", "bar") else ""
    second = _second_model(scope, accent) if accent and settled is None else None
    known = _known_as(scope, name, marks, second is not None)
    if marks.labels or (accent and second is None) or name.primes:
        scope.explain(
            spelled(name),
            f"an estimate of the {_NOUNS[kind]}",
            guess=settled is None and not (scope.within or scope.reading.used),
        )
    if known == ANY:
        return _estimate(scope, name, marks, found)
    if marks.labels and settled is None:
        refuse_labels(marks, name)
    acting = None if known == OPTIMAL else policies.acting(scope, marks.acting())
    model = second or setting.model(scope)
    if acting is None:
        model = replace(model, best=setting.optimising(scope).best)
    owner = "the optimal" if acting is None else "the policy's"
    scope.explain(spelled(name), f"{owner} {_NOUNS[kind]}" + " in the second MDP" * bool(second))
    time: Term = ZERO
    if setting.is_finite(scope):
        own = None if settled is not None else marks.time(scope)
        if own is None and not isinstance(found[0].node, Name | Product):
            own = found[0].time
        time = own or indices.moment(scope, found[0])
        if own is None and indices.is_placeholder(found[0].node):
            time = setting.origin(scope)
        scope.reading.clocks[time] = None
    entry = at_time(exact(model, kind, acting), time, *terms)
    return entry if settled is None else entry + settled


def _second_model(scope: Scope, accent: str) -> MDP | None:
    if not setting.has_second_model(scope, accent):
        return None
    for letter in "rR":
        for definition in scope.context.definitions.get((letter, accent, 0, False), [])[-1:]:
            if definition.head.call is not None and definition not in scope.within:
                return _reshaped(scope, definition.head.name, len(definition.head.call.items))
    return setting.model(scope, accent)


def _reshaped(scope: Scope, name: Name, count: int) -> MDP:
    """The MDP with the rewards that the document defines under this name."""
    rewards = scope.read(Product((bare(name), Bracket("(", (Name("·"),) * count))))
    if not isinstance(rewards, Tensor) or sorts_of(rewards.axes) != (STATE, ACTION, STATE)[:count]:
        raise Unreadable(f"the rewards ${spelled(name)}$ are not understood")
    plain = replace(setting.model(scope), outcomes=None)
    return plain.with_reward(rewards.table(spelled(name)), f"\\{name.accent}")


def _known_as(scope: Scope, name: Name, marks: Marks, second: bool) -> str:
    marked = OPTIMAL if marks.optimal else OF_POLICY if marks.policy is not None else None
    if scope.reading.settled is not None:
        return marked or scope.choose(UNMARKED, (OF_POLICY, OPTIMAL))
    iterate = marks.clock is not None and not _counts_time(scope, name, marks)
    if iterate or spelled(name) in scope.context.arbitrary:
        return marked if marked and not iterate else ANY
    estimated = (name.accent not in ("", "vec") and not second) or name.primes or marks.labels
    if marked is not None and not estimated and marks.parameter is None:
        return marked
    if name.primes or (name.text in "UWuwf" and not scope.context.decorated & {("U", "(")}):
        return ANY
    if marks.parameter is not None and _has_two_parameters(scope):
        return ANY
    if marked is not None:
        return scope.choose(f"${spelled(name)}$ is", (ANY, marked))
    if scope.reading.facts.get("bound") and scope.reading.cache.get("vectors"):
        # With v exact, a bound on its distance from the exact value would hold for no reason.
        return ANY
    return scope.choose(UNMARKED, (ANY, OF_POLICY, OPTIMAL))


def _counts_time(scope: Scope, name: Name, marks: Marks) -> bool:
    """Whether the integer on V is a time step, and not the number of an iterate."""
    bracketed = any(isinstance(script, Bracket) for script in name.sup)
    return setting.is_finite(scope) and not bracketed


def _estimate(scope: Scope, name: Name, marks: Marks, found: list[Index]) -> Term:
    terms = [index.term for index in found]
    clock = marks.time(scope)
    drawn = found[0].time
    if clock is not None and drawn is not None and _also_unindexed(scope, name):
        indexed = any(n.text in "VQ" and n.sub for n in names_in(*scope.reading.nodes))
        options = ("change from step to step", "are held fixed")[:: 1 if indexed else -1]
        clock = None if scope.choose("the estimates", options) == "are held fixed" else clock
    if clock is not None and scope.bound.get("under a limit"):
        raise Unreadable(f"the rule that the sequence ${spelled(name)}$ follows is not known", name)
    kept = [s for s in name.sub + name.sup if not _is_dropped(s, marks)]
    if marks.parameter is not None and marks.parameter not in kept and _has_two_parameters(scope):
        kept.append(marks.parameter)
    spelling = spelled(replace(name, sub=(), sup=tuple(kept)))
    sorts: tuple[Sort, ...] = (INTEGER,) * (clock is not None) + sorts_of(terms)
    symbol = build.table(spelling, *sorts)
    if marks.parameter is not None:
        scope.reading.cache.setdefault(("moves with", spelled(marks.parameter)), {})[symbol] = None
    # A bound may well be about one particular table, such as the zero that an iteration starts at.
    said = {spelled(name), spelled(bare(name)) + "_"} & scope.context.arbitrary
    guess = bool(scope.reading.facts.get("bound")) and not said and not scope.within
    scope.explain(spelling, "any table" if clock is None else "any sequence of tables", guess=guess)
    if clock is not None:
        scope.reading.cache["iterates"] = True
    entry = symbol(*([] if clock is None else [clock]), *terms)
    return entry if drawn is None else setting.until_end(scope, drawn, entry)


def _is_dropped(script: Node, marks: Marks) -> bool:
    clocked = script == marks.clock or (isinstance(script, Bracket) and marks.clock in script.items)
    plain_parameter = script == marks.parameter and isinstance(script, Name) and not script.sub
    return clocked or script in marks.members or (plain_parameter and "'" not in spelled(script))


def _has_two_parameters(scope: Scope) -> bool:
    """Whether Q_θ and Q_φ, or Q(s, a; θ) and Q(s, a; θ⁻), must be told apart."""
    names = names_in(*scope.reading.nodes)
    return len({spelled(name) for name in names if policies.is_parameter(name)}) > 1


def _also_unindexed(scope: Scope, name: Name) -> bool:
    others = names_in(*scope.reading.nodes)
    return (
        bool(scope.within or scope.reading.used)
        or any(n.text == name.text and not n.sub for n in others)
        or any(n.accent != name.accent and stem(n)[0] in "VQ" for n in others)
    )


def objective(scope: Scope, name: Name, call: Bracket | None) -> Value:
    """J(π), J(θ) or J^π: the mean value of the initial state."""
    marks = marks_of(scope, name, starts=True)
    refuse_labels(marks, name)
    given = () if call is None else (*call.items, *call.given, *call.params)
    named = policies.named_in(scope, given)
    if len(given) > 1 or (given and named is None) or marks.clock or marks.members:
        raise Unreadable(f"the arguments of ${spelled(name)}$ are not understood", name)
    second = _second_model(scope, name.accent) if name.accent else None
    if name.accent and second is None:
        raise Unreadable(f"${spelled(name)}$ is not defined", name)
    model = second or setting.model(scope)
    if marks.start is not None:
        model = replace(model, start=laws.initial(scope, marks.start))
    acting = policies.acting(scope, named or marks.acting())
    options = ["the expected return"]
    if setting.setting(scope) == setting.DISCOUNTED:
        options.append("the expected return times 1-γ")
    if name.text == "r":
        options = ["the average reward"]
    elif "average reward" in scope.context.cues:
        options.append("the average reward")
    kind = scope.choose(f"${spelled(bare(name))}$ is", options, sticky=True)
    scope.explain(spelled(bare(name)), kind)
    if kind == "the average reward":
        _, s, a, _ = model.indices(acting)
        visited = model.stationary(acting)(s) * at_time(acting, 0, s, a)
        return build.sum_over((s, a), visited * model.mean_reward(s, a))
    return model.objective(acting) * (1 if kind == options[0] else 1 - model.discount)


def operator(scope: Scope, name: Name) -> Mapping:
    marks = marks_of(scope, name)
    refuse_labels(marks, name)
    if marks.clock is not None or marks.members or name.primes:
        raise Unreadable(f"the scripts of ${spelled(name)}$ are not understood", name)
    optimal = marks.optimal
    if marks.acting() is None:
        options = ("the optimality operator", "the policy's Bellman operator")
        optimal = scope.choose(f"${spelled(name)}$ is", options, sticky=True) == options[0]
    second = name.accent if setting.has_second_model(scope, name.accent) else ""
    guess = bool(name.accent) and not second
    scope.explain(spelled(name), f"a Bellman {'optimality ' * optimal}operator", guess=guess)
    model = setting.optimising(scope, second) if optimal else setting.model(scope, second)
    acting = None if optimal else policies.acting(scope, marks.acting())
    if acting is not None and INTEGER in acting.sorts:
        _, s, a = build.indices_of(acting)
        time = (marks.policy and policies.time_of(scope, marks.policy)) or setting.present(scope)
        acting = build.define(acting.name, (s, a), acting(time, s, a))

    def apply(operand: Tensor) -> Tensor:
        if sorts_of(operand.rows) not in ((STATE,), (STATE, ACTION)) or operand.columns:
            raise Unreadable(f"${spelled(name)}$ is applied to something that is no value", name)
        if INTEGER in model.transition.sorts + model.reward.sorts:
            raise Unreadable("operators that vary with time are not read", name)
        made = model.backup(operand.table("v" if len(operand.axes) == 1 else "q"), acting)
        return replace(operand, entry=made(*operand.axes))

    return Mapping(apply)
