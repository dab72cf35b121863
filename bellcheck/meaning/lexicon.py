"""What a symbol means: as the document defines it, as the field uses it, or else anything."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from bellcheck.language import build
from bellcheck.language.terms import ACTION, INTEGER, PARAMETER, STATE, Interval, Sort, Term
from bellcheck.latex import parse
from bellcheck.latex.syntax import Bracket, Name, Node, Numeral
from bellcheck.meaning import (
    definitions,
    indices,
    laws,
    outcomes,
    policies,
    probability,
    rewards,
    setting,
    worth,
)
from bellcheck.meaning.context import Definition
from bellcheck.meaning.heads import fit, head_of, slots_of
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import Scope
from bellcheck.meaning.shapes import Stem, bare, is_name, is_word, names_in, spelled, stem
from bellcheck.meaning.values import Identity, Tensor, Value, vector

Meaning = Callable[[Scope, Name, Bracket | None], Value]
STANDARD = "in its standard meaning"

# Symbols that are formulas in the others. Where several share a head, each is a reading.
_CONVENTIONS = {
    "the return on V": r"G_{t:t+n} = \sum_{k=0}^{n-1} γ^k R_{t+k+1} + γ^n V(S_{t+n})",
    "the return on Q": r"G_{t:t+n} = \sum_{k=0}^{n-1} γ^k R_{t+k+1} + γ^n Q(S_{t+n},A_{t+n})",
    "the n-step return": r"G_t^{(n)} = \sum_{k=0}^{n-1} γ^k R_{t+k+1} + γ^n V(S_{t+n})",
    "the λ-return": r"G_t^λ = (1-λ) \sum_{n=1}^∞ λ^{n-1} G_{t:t+n}",
    "the TD error": r"δ_t = R_{t+1} + γ V(S_{t+1}) - V(S_t)",
    "SARSA's error": r"δ_t = R_{t+1} + γ Q(S_{t+1},A_{t+1}) - Q(S_t,A_t)",
    "expected SARSA's error": r"δ_t = R_{t+1} + γ \sum_a π(a|S_{t+1}) Q(S_{t+1},a) - Q(S_t,A_t)",
    "Q-learning's error": r"δ_t = R_{t+1} + γ \max_a Q(S_{t+1},a) - Q(S_t,A_t)",
    "the importance ratio": r"ρ_t = \frac{π(A_t|S_t)}{b(A_t|S_t)}",
    "the product of ratios": r"ρ_{t:h} = \prod_{k=t}^h ρ_k",
    "the policy's mean of Q": r"\bar V(s) = \sum_a π(a|s) Q(s,a)",
}

_SCALAR_RANGES = {
    "α": build.UNIT,
    "λ": build.BELOW_ONE,
    "ε": build.NONNEGATIVE,
    "δ": build.NONNEGATIVE,
    "τ": build.POSITIVE,
    "η": build.POSITIVE,
}
SCALAR_LETTERS = frozenset("αβγλεκζσ")
_OPERATOR_LETTERS = frozenset("TBLHFJ")
_VECTOR_LETTERS = frozenset("uwfxyzUW")


@cache
def _conventions() -> list[Definition]:
    made = []
    for description, text in _CONVENTIONS.items():
        left, right = parse(text).chains[0].members
        head = head_of(left)
        assert head is not None
        sorts = {"s": STATE, "a": ACTION}
        made.append(Definition(head, right, description, sorts, {setting.TIMING: "t+1"}))
    return made


@cache
def _convention_stems() -> frozenset[Stem]:
    return frozenset(stem(each.head.name) for each in _conventions())


def is_convention(name: Name) -> bool:
    return stem(name) in _convention_stems()


def _convention(scope: Scope, name: Name, call: Bracket | None) -> Meaning | None:
    if not is_convention(name):
        return None
    if name.text == "δ":
        name = replace(name, sup=tuple(s for s in name.sup if not is_name(s, "VvQq")))
    if name.text == "V":
        name = bare(name)
    found = {}
    for each in _conventions():
        pairs = fit(each.head, name, call, lenient=False)
        if stem(each.head.name) == stem(name) and pairs and all(use for _, use in pairs):
            found[each.where] = each, pairs
    if not found or (
        name.text == "ρ" and (call is not None or not name.sub or isinstance(name.sub[0], Numeral))
    ):
        return None

    def meaning(scope: Scope, name: Name, _: Bracket | None) -> Value:
        shape = spelled(next(iter(found.values()))[0].head.name)
        answer = scope.choose(f"${shape}$ is", list(found), sticky=True)
        scope.explain(shape, answer)
        return definitions.use(scope, *found[answer])

    return meaning


def standard(scope: Scope, name: Name, call: Bracket | None) -> Meaning | None:
    """The field's meaning for a symbol of this shape, if it has one."""
    letter, slots = name.text, slots_of(call)
    if (convention := _convention(scope, name, call)) is not None:
        return convention
    if outcomes.concerns(scope, name, call):
        return outcomes.value
    only_costs = scope.context.costs and not any(
        is_name(n, "rR") for n in names_in(*scope.reading.nodes)
    )
    of_policy = len(slots) == 1 and policies.named_in(scope, slots) is not None
    of_policy = of_policy and (letter != "r" or policies.is_policy(scope, slots[0]))
    if is_operator(scope, name, call):
        return lambda scope, name, _: worth.operator(scope, name)
    as_vector = call is None and bool(
        scope.bound.get("is an operand") or scope.reading.cache.get("vectors")
    )
    if (is_name(name, "JηρUr") and of_policy) or (letter == "J" and not slots and not as_vector):
        return worth.objective
    if letter in set("VvQqJ") or (letter == "U" and (call is not None or as_vector)):
        if letter == "q" and call is not None and call.given and len(call.items) == 1:
            return None
        return worth.value
    if letter == "A" and name.font != "cal" and (len(slots) >= 2 or _has_policy(scope, name)):
        return worth.value
    if policies.is_policy(scope, name) or (
        policies.may_be_policy(scope, name)
        and call is not None
        and (_acts(scope, call) or scope.bound.get("wants action"))
    ):
        return probability.policy_at_work
    if letter in ("P", "p", "Pr") or (letter == "T" and (call is not None or name.font)):
        return probability.probability
    if letter in set("rR") or (only_costs and letter in set("cCg" if len(slots) > 1 else "cC")):
        return None if name.font == "bb" else rewards.reward
    returns = "Gg" if "u" in scope.context.letters else "GgU"
    if letter in set(returns) and not name.sup and not name.accent:
        return _return(scope, name, call)
    if letter in scope.context.law_letters and (call is not None or letter != "η"):
        return laws.law
    if call is not None and _moves(scope, call) and not (name.sub or name.sup):
        scope.explain(spelled(name), "the transition probability, by its arguments", guess=True)
        return lambda scope, name, call: probability.probability(
            scope, replace(name, text="P"), call
        )
    if scope.bound.get("sampling") and [indices.guess_sort(scope, n) for n in slots] == [STATE]:
        return laws.law
    if letter == "I" and call is None and not name.sup and name.font != "cal":
        return lambda *_: Identity()
    return None


def _has_policy(scope: Scope, name: Name) -> bool:
    return any(policies.is_policy(scope, s) or policies.is_star(s) for s in name.sub + name.sup)


def _moves(scope: Scope, call: Bracket) -> bool:
    before = [indices.guess_sort(scope, node) for node in call.given]
    after = [
        STATE if indices.is_placeholder(n) else indices.guess_sort(scope, n) for n in call.items
    ]
    return before == [STATE, ACTION] and after == [STATE]


def _acts(scope: Scope, call: Bracket) -> bool:
    asked = call.items[0]
    return bool(call.given) and (
        indices.guess_sort(scope, asked) is ACTION or indices.is_placeholder(asked)
    )


def _return(scope: Scope, name: Name, call: Bracket | None) -> Meaning | None:
    if call is not None:
        return rewards.whole_return if is_name(call.items[0], "τ") else None
    if not name.sub:
        return rewards.whole_return if name.text == "G" and scope.random else None
    if len(name.sub) != 1 or not indices.is_integer(scope, name.sub[0]):
        return None

    def meaning(scope: Scope, name: Name, _: Bracket | None) -> Value:
        time = indices.integer(scope, name.sub[0])
        scope.reading.clocks[time] = None
        scope.explain(f"{name.text}_t", "the return from that time")
        return rewards.return_from(scope, time)

    return meaning


def is_operator(scope: Scope, name: Name, call: Bracket | None) -> bool:
    """Whether the name is written like a Bellman operator, and something follows to act on."""
    if name.text not in _OPERATOR_LETTERS or call is not None:
        return False
    if name.text == "J" and name.font != "cal":
        return False
    return bool(scope.bound.get("operand follows"))


def symbol(scope: Scope, name: Name, call: Bracket | None) -> tuple[Value, bool]:
    """The symbol's value, and whether it took in the call."""
    usual = standard(scope, name, call)
    matches = (
        []
        if usual is probability.policy_at_work
        else definitions.matching(scope, name, call, lenient=usual is None)
    )
    if usual is outcomes.value or (scope.reading.settled is not None and usual is worth.value):
        matches = []
    constant = usual is None and call is None and name.text in SCALAR_LETTERS
    if constant and matches:
        usual = _any_constant
    if call is not None and usual is not None:
        matches = [(d, pairs) for d, pairs in matches if outcomes.named_by(d.body) is None]
    options = {}
    for definition, pairs in matches[:3]:
        if definition.body is None and definition.rival and usual is not None:
            scope.explain(spelled(name), f"redefined at {definition.where}", guess=True)
        else:
            options[f"as defined at {definition.where}"] = definition, pairs
    rivals = constant or all(
        _leaves_open(scope, each, call) for each, _ in list(options.values())[:1]
    )
    rivals = rivals or any(each.rival and not each.agrees for each, _ in options.values())
    answers = list(options) + [STANDARD] * (usual is not None and rivals)
    if usual is None or is_convention(name):
        for definition, pairs in definitions.matching(scope, name, call, lenient=False, ahead=True)[
            :1
        ]:
            answers.append(f"as defined at {definition.where}")
            options[answers[-1]] = definition, pairs
    if not answers:
        return _unknown(scope, name, call), True
    recurring = [answer for answer in options if options[answer][0] in scope.within]
    if recurring or len(answers) == 1:
        answer = (recurring or answers)[0]
    else:
        shape = spelled(next(iter(options.values()))[0].head.name)
        answer = scope.reading.choose(f"${shape}$ is used", answers)
    if answer == STANDARD and usual is not None:
        return usual(scope, name, call), True
    definition, pairs = options[answer]
    took = definition.head.operand is None and definition.head.call is not None
    took = took or all(map(policies.is_parameter, slots_of(call)))
    return definitions.use(scope, definition, pairs), took


def _leaves_open(scope: Scope, definition: Definition, call: Bracket | None) -> bool:
    """Whether a use may have the standard meaning, although the definition fits it."""
    if definition.section is None:
        return False
    head = definition.head
    other_shape = head.operand is None and (call is None) != (head.call is None)
    if other_shape or definition.section != scope.context.section:
        return True
    # One standard variant, picked in this section, leaves no other open, except on the left.
    on_the_left = scope.reading.member == 0 and not scope.within
    return definition.rival and (on_the_left or not definition.agrees)


def _any_constant(scope: Scope, name: Name, _: Bracket | None) -> Term:
    return scalar(scope, name)


def scalar(scope: Scope, name: Name) -> Term:
    spelling = spelled(name)
    found: Term | None = scope.bound.get(("scalar", spelling))
    if found is not None:
        return found
    standard_text = bool(scope.within) and scope.within[-1] in _conventions()
    if stem(name) == ("γ" if standard_text else scope.context.discount, "", 0, False):
        if not name.sub:
            scope.explain(spelling, "the discount")
            return setting.model(scope).discount
    within = scope.context.ranges.get(spelling, _SCALAR_RANGES.get(name.text, build.ANY))
    plain = name.text == "λ" or spelling in scope.context.arbitrary
    scope.explain(spelling, f"any number{_in_words(within)}", guess=not plain)
    return build.scalar(spelling, within)


def _in_words(within: Interval) -> str:
    if within.low is None and within.high is None:
        return ""
    low = "(-∞" if within.low is None else "[("[within.open_low] + str(within.low)
    high = "∞)" if within.high is None else str(within.high) + "])"[within.open_high]
    return f" in {low}, {high}"


def _unknown(scope: Scope, name: Name, call: Bracket | None) -> Value:
    spelling, letter = spelled(name), name.text
    if is_word(name) or name.font in ("cal", "bb") or not letter.isalpha():
        raise Unreadable(f"${spelling}$ is not defined", name)
    if policies.is_parameter(name) and letter != "w" and call is None:
        axis = scope.reading.axis(PARAMETER)
        scope.explain(
            spelling, "any vector of parameters", guess=not scope.within and not scope.reading.used
        )
        return Tensor((axis,), (), build.table(spelling, PARAMETER)(axis))
    scripts = [s for s in name.sub if _is_argument(scope, s)]
    nodes = [*scripts, *slots_of(call)]
    label = spelled(replace(name, sub=tuple(s for s in name.sub if s not in scripts)))
    vectors = scope.bound.get("is an operand") or scope.reading.cache.get("vectors")
    if call is None and letter in _VECTOR_LETTERS and vectors:
        return worth.value(scope, name, None)
    if call is None and scope.random and (scripts or not (letter.islower() or letter == "C")):
        raise Unreadable(f"${spelling}$ is not defined, and may be random", name)
    if not nodes:
        return scalar(scope, name)
    sorts = [_sort_for(scope, label, position, node) for position, node in enumerate(nodes)]
    terms, axes = [], []
    for node, sort in zip(nodes, sorts, strict=True):
        if sort is INTEGER:
            terms.append(indices.integer(scope, node))
        else:
            found, more = indices.arguments(scope, [node], [sort])
            terms.append(found[0].term)
            axes += more
    if scope.reading.facts.get(("features", label)):
        axes.append(scope.reading.axis(PARAMETER))
        terms, sorts = [*terms, axes[-1]], [*sorts, PARAMETER]
    elif scope.bound.get("meets parameters"):
        scope.reading.need(("features", label))
    within = _SCALAR_RANGES.get(letter, build.ANY) if letter in "αλ" else build.ANY
    declared = spelled(bare(name)) in scope.context.arbitrary or PARAMETER in sorts
    scope.explain(label, "any function", guess=not declared)
    return vector(axes, build.table(label, *sorts, within=within)(*terms))


def _is_argument(scope: Scope, script: Node) -> bool:
    if isinstance(script, Name) and indices.sort_of(scope, script) is not None:
        return True
    return indices.is_integer(scope, script) and not isinstance(script, Numeral)


def _sort_for(scope: Scope, label: str, position: int, node: Node) -> Sort:
    """The sort of an unknown function's argument, which is the same at each of its uses."""
    seen = scope.reading.cache.setdefault(("sorts", label), {})
    sort = indices.guess_sort(scope, node)
    if sort in (None, indices.ELEMENT) and position in seen:
        sort = seen[position]
    if sort is None and indices.is_integer(scope, node):
        sort = INTEGER
    if sort is None and (not isinstance(node, Name) or policies.named_in(scope, [node])):
        raise Unreadable(f"${label}$ is not defined", node)
    found: Sort = seen.setdefault(position, sort or indices.ELEMENT)
    return found
