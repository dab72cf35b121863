"""Other ways to write the same thing, each brought to the usual one before anything is read.

A rule looks at the factors of a product from one place on. It goes by their shape alone.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeAlias, TypeGuard

from bellcheck.latex.syntax import (
    Bracket,
    Conditioned,
    Dots,
    Evaluated,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Ratio,
    Relation,
    Slice,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    joined,
    names_in,
    operators_in,
    parts,
    scripts_of,
    slots_of,
    unwrapped,
    uses_in,
    walk,
    with_parts,
)
from bellcheck.notation import INTEGERS, TABLES, Concept, letters, mainly, written_as
from bellcheck.notation.limits import counts_all, with_usual_limits

Factors: TypeAlias = Sequence[Node]
# It is given the factors and their whole member, and gives the factors anew if it applies.
Rule: TypeAlias = Callable[[Factors, Node], Factors | None]


# As in V_{left}, and not in P_{sasa} or x_{ijkl}.
_SHORT_WORD = re.compile(r"(?![sar]+$|[i-n]+$)(?=.*[aeiou])[a-z]{4}")
_WORD = re.compile(_SHORT_WORD.pattern + "[a-z]*")


def _is_state(node: Node) -> TypeGuard[Name]:
    return mainly(node, Concept.STATE) and node.font not in ("cal", "bb")


def _is_action(node: Node) -> TypeGuard[Name]:
    return mainly(node, Concept.ACTION) and node.font not in ("cal", "bb")


def _kinds(nodes: Sequence[Node]) -> str:
    """The nodes as a word, such as "sas" for a state, an action and a state."""
    return "".join("s" if _is_state(n) else "a" if _is_action(n) else "?" for n in nodes)


def _is_chance(node: Node) -> bool:
    return is_operator(node, "Pr") or written_as(node, Concept.TRANSITION)


def _is_mark(node: Node) -> bool:
    return mainly(node, Concept.POLICY) or letters.STAR.has(node)


def _counts(node: Node) -> bool:
    return all(isinstance(n, Sum | Numeral) or mainly(n, *INTEGERS) for n in walk(node))


def _call(like: Node, items: Sequence[Node], given: Sequence[Node] = ()) -> Bracket:
    return Bracket("(", tuple(items), tuple(given), span=like.span)


def _bars(run: Factors, _: Node) -> Factors | None:
    """π(a / s), P(s' ‖ s, a), P(s' | (s, a)), P(s → s' | a), P(s, a)(s') and Pr(π(s) = a)."""
    head, call, *rest = (*run, Mark(""))
    rest = rest[:-1]
    if not isinstance(call, Bracket) or not (_is_chance(head) or mainly(head, Concept.POLICY)):
        return None
    items: Sequence[Node]
    given: Sequence[Node]
    match call, rest:
        case Bracket(items=(Product((one, Mark("/"), other)), *more), given=()), _:
            items, given = [one], [other, *more]
        case Bracket(items=(one, Product((reward, Mark("/"), state)), action), given=()), _:
            joint = mainly(reward, Concept.REWARD) and _kinds([one, state, action]) == "ssa"
            return (
                [head, replace(call, items=(one, reward), given=(state, action)), *rest]
                if joint
                else None
            )
        case Bracket(items=(Relation((one, other), ("→",)),), given=()), _:
            items, given = [other], [one]
        case Bracket(versus=(_, *_), given=()), _:
            items, given = call.items, call.versus
        case Bracket(given=(Bracket("(", (_, _), ()) as pair,)), _:
            items, given = getattr(call.items[0], "items", call.items), pair.items
        case Bracket(items=(Relation((one, other), ("→",)),), given=(action,)), _:
            items, given = [other], [one, action]
        case Bracket(items=(Relation((Product((policy, Bracket() as at)), action), ("=",)),)), _:
            if call.given or not mainly(policy, Concept.POLICY):
                return None
            head, items, given = policy, [action], at.items
        case Bracket(given=()), [Bracket("(" | "[", (last,), (), sup=()), *rest]:
            items, given = [last], call.items
        case _:
            return None
    shapes = ["a|s"] if mainly(head, Concept.POLICY) else ["s|s", "s|sa", "sa|sa"]
    if f"{_kinds(items)}|{_kinds(given)}" not in shapes:
        return None
    return [head, replace(call, items=tuple(items), given=tuple(given), versus=()), *rest]


def _moves(run: Factors, _: Node) -> Factors | None:
    """P(s, s', a), P(s', s, a), R(s → s') and R(s, s' | a). The primed state is the later."""
    match run:
        case [head, Bracket(items=(Relation(move, ("→",)), _, *_)), *_] if _kinds(move) == "ss":
            if mainly(head, Concept.LAW):  # ρ(s → x, k)
                return [replace(head, text=letters.PROBABILITY.text), *run[1:]]
        case [head, Bracket(items=(Relation(move, ("→",)),), given=()) as call, *rest]:
            if mainly(head, Concept.REWARD) and _kinds(move) == "ss":
                return [head, replace(call, items=move), *rest]
        case [head, Bracket(params=(), versus=()) as call, *rest] if (
            _kinds((*call.items, *call.given)) == "ssa" and len(call.items) > 1
        ):
            states, action = names_in(*call.items[:2])[:2], slots_of(call)[2]
            if (_is_chance(head) or mainly(head, Concept.REWARD)) and len(states) == 2:
                before, after = sorted(states, key=lambda each: each.primes)
                if after == replace(before, primes=before.primes + 1):
                    return [head, replace(call, items=(before, action, after), given=()), *rest]
    return None


def _scripted_calls(run: Factors, _: Node) -> Factors | None:
    """π_{a|s}, π_{s,a}, π_s(a), P_{s'|s,a}, P_{sπ(s)}(s'), T_{ss'}^a, P_{ij}^{(n)}, P_T(s'|s)."""
    head, *rest = run
    if not isinstance(head, Name) or not head.sub:
        return None
    policy, plain = mainly(head, Concept.POLICY), replace(head, sub=())
    if not (policy or _is_chance(head)):
        return None
    listed = [each for script in head.sub for each in factors_of(script)]
    call = rest[0] if rest and isinstance(rest[0], Bracket) and rest[0].kind == "(" else None
    if isinstance(first := listed[0], Conditioned) and "?" not in _kinds(parts(first)):
        return [plain, _call(first, [first.body], first.given), *rest]
    if not policy and len(listed) == 2 and len(head.sup) == 1 and call is None:
        steps, ends = unwrapped(head.sup[0]), names_in(*listed)
        if steps is not head.sup[0] and _counts(steps) and ends == listed:
            move = Relation(tuple(listed), ("→",), span=head.sub[0].span)
            return [replace(plain, sup=()), _call(head, [move, steps]), *rest]
    chosen = len(listed) == 3 and mainly(listed[1], Concept.POLICY) and _is_state(listed[0])
    if chosen and not policy and call and _kinds(slots_of(call)) == "s":
        return [plain, replace(call, given=(listed[0], joined(listed[1:]))), *rest[1:]]
    if policy and _kinds(listed) == "sa":
        return [plain, _call(first, listed[1:], listed[:1]), *rest]
    if policy and _kinds(listed) == "s" and call and _kinds(slots_of(call)) == "a":
        return [plain, replace(call, given=(first,)), *rest[1:]]
    if not policy and not mainly(head, Concept.TRANSITION) and _kinds(listed) == "ss":
        return [replace(head, text=letters.PROBABILITY.text.upper()), *rest]
    if call and _kinds(call.given) == "sa" and not any(map(scripts_of, call.given)):
        return [plain, *rest] if all(map(letters.DYNAMICS.has, listed)) and not policy else None
    return None


def _tables(run: Factors, _: Node) -> Factors | None:
    """V(s)^π, Q(s, a | π), Q^π(a | s) and Q[s][a]."""
    if len(run) < 2 or not mainly(head := run[0], *TABLES) or not isinstance(run[1], Bracket):
        return None
    call, rest = run[1], run[2:]
    pairs = mainly(head, Concept.ACTION_VALUE)
    if len(call.sup) == 1 and _is_mark(call.sup[0]) and not head.sup:
        return [replace(head, sup=call.sup), replace(call, sup=()), *rest]
    if pairs and _kinds(call.items) == "sa" and call.given and all(map(_is_mark, call.given)):
        return [head, replace(call, given=(), params=call.given), *rest]
    marked = any(map(_is_mark, scripts_of(head)))
    if pairs and marked and (_kinds(call.items), _kinds(call.given)) == ("a", "s"):
        return [head, replace(call, items=call.given + call.items, given=()), *rest]
    if pairs and rest and isinstance(second := rest[0], Bracket):
        if _kinds((*slots_of(call), *slots_of(second))) == "sa":
            span = call.span[0], second.span[1]
            return [head, replace(second, items=call.items + second.items, span=span), *rest[1:]]
    return None


def _times(run: Factors, member: Node) -> Factors | None:
    """s^{t+1}, r^{(t)}, r(t) and R[t], beside no other sign of time; s^+, s_next; G_{t:∞}."""
    head, *rest = run
    if not written_as(head, Concept.STATE, Concept.ACTION, Concept.REWARD, Concept.RETURN):
        return None
    match head.sub, head.sup, rest:
        case (Slice(first, last),), _, _ if letters.INFINITY.has(last):
            return [replace(head, sub=(first,)), *rest] if mainly(head, Concept.RETURN) else None
        case (word,), (), _ if letters.NEXT.has(word) and _kinds([head]) != "?":
            return [replace(head, sub=(), primes=1), *rest]
        case (), (top,), _ if letters.POSITIVE.has(top) and _is_state(head):
            return [replace(head, sup=(), primes=1), *rest] if head.text.islower() else None
        case (), (top,), _:
            time = unwrapped(top)
        case (), (), [Bracket("(" | "[", (time,), (), (), (), (), ()) as call, *rest]:
            head = replace(head, span=(head.span[0], call.span[1]))
        case _:
            return None
    if not (_counts(time) and any(map(letters.CLOCK.has, walk(time))) and letters.TIMED.has(head)):
        return None
    # Beside s_t, s^t is a history; and Σ r^t, with nothing of an MDP, is a geometric series.
    names = names_in(member)
    of_an_mdp = (Concept.STATE, Concept.DISCOUNT, Concept.RETURN, Concept.POLICY, *TABLES)
    if any(n.text == head.text and n.sub for n in names):
        return None
    shown = not head.sup or any(mainly(n, *of_an_mdp) and not letters.VECTORS.has(n) for n in names)
    return [replace(head, sub=(time,), sup=()), *rest] if shown else None


def _trajectories(run: Factors, member: Node) -> Factors | None:
    """P(τ, θ), the mean return R̄_θ, and R_τ where τ is drawn or summed over."""
    match run:
        case [Name("R", accent="bar", sub=(letters.THETA as script,), sup=()) as head, *rest]:
            return [Name("J", span=head.span), _call(head, [script]), *rest]
        case [head, Bracket(items=(whole, last), params=()) as call, *rest] if _is_chance(head):
            if mainly(whole, Concept.TRAJECTORY) and mainly(last, Concept.PARAMETER):
                return [head, replace(call, items=(whole,), params=(last,)), *rest]
        case [Name(sub=(letters.TRAJECTORY as whole,)) as head, *rest]:
            binders = (o for o in operators_in(member, "E", "sum") if not o.sup)
            if mainly(head, Concept.REWARD, Concept.RETURN):
                if any(whole in bound_names(each) for each in binders):
                    return [replace(head, sub=()), _call(whole, [whole]), *rest]
    return None


def _range(item: Node, operand: Factors) -> Node:
    """s' ε S, s' ⊂ S, all s', and s' ∼ P before a factor P."""
    match item:
        case Product((Name() as index, letters.EPSILON, *within)) if within:
            return Relation((index, joined(within)), ("∈",), span=item.span)
        case Product((word, index)) if letters.ALL.has(word):
            return index
        case Relation((Name() as index, _), ("⊂",)) if _kinds([index]) != "?":
            return replace(item, signs=("∈",)) if index.text.islower() else item
        case Relation((Name() as index, law), ("∼" | "∈",)):
            first = factors_of(law)[0]
            weighs = any(name == first and call for name, call in uses_in(joined(operand)))
            if weighs and written_as(first, Concept.TRANSITION, Concept.POLICY):
                return index
    return item


def _outcome(operand: Factors) -> Name | None:
    """What the first transition or policy in a sum gives the chance of."""
    for name, call in uses_in(joined(operand)):
        if call is not None and written_as(name, Concept.TRANSITION, Concept.POLICY):
            found = call.items[-1]
            return (
                found if isinstance(found, Name) and not (call.given and call.items[1:]) else None
            )
    return None


def _ranges(run: Factors, _: Node) -> Factors | None:
    """Also Σ_𝒜 π(a | s), and Σ_j P(s_j | s_i), where j numbers nothing but states."""
    total, *operand = run
    if not is_operator(total, "sum", "max") or not total.sub or not operand:
        return None
    sub = tuple(_range(item, operand) for item in total.sub)
    if sub != total.sub:
        return [replace(total, sub=sub), *operand]
    names = bound_names(total)
    if total.kind != "sum" or len(names) != 1 or (outcome := _outcome(operand)) is None:
        return None
    inside = names_in(*operand)
    whole = names[0].text == outcome.text.upper() and names[0] not in inside and not total.sup
    numbered = {name for name in inside if names[0] in names_in(*scripts_of(name))}
    # Σ_i log p(x_i) runs over samples.
    calls = (slots_of(each) for each in operand if isinstance(each, Bracket))
    weighs = any(outcome in slots and len(slots) > 1 for slots in calls)
    weighs = weighs and not any(is_operator(each, "log") for each in operand)
    listed = letters.LABELS.has(names[0]) and numbered == {outcome} and weighs and counts_all(total)
    if (whole and not names[0].sub) or (listed and inside.count(names[0]) == inside.count(outcome)):
        return [replace(total, sub=(outcome,), sup=()), *operand]
    return None


def _lost_underscores(run: Factors, _: Node) -> Factors | None:
    """∇θ J, πθ(a | s) and Eπ[G], as Markdown leaves them."""
    match run:
        case [Operator("grad", (), ()) as head, letters.THETA as script, after, *_]:
            fits = is_operator(after, "log", "E", "sum") or mainly(after, Concept.POLICY, *TABLES)
        case [letters.PI as head, letters.THETA as script, Bracket(given=(_, *_)), *_]:
            fits = True
        case [Operator("E", (), ()) as head, letters.PI as script, Bracket("["), *_]:
            fits = True
        case _:
            return None
    assert isinstance(head, Name | Operator)
    whole = replace(head, sub=(script,), span=(head.span[0], script.span[1]))
    return [whole, *run[2:]] if fits else None


def _means(run: Factors, _: Node) -> Factors | None:
    """E[G]_{S_t = s}, E[G]|_{S_t = s}, E[G | (S_t = s)] and E_{τ ∼ (π, P)}."""
    match run:
        case [Evaluated(Product((Operator("E") as mean, Bracket(given=()) as body)), at), *rest]:
            body = replace(body, span=(body.span[0], run[0].span[1]))
        case [Operator("E") as mean, Bracket(given=(), sub=(_, *_) as at) as body, *rest]:
            pass
        case [Operator("E") as mean, Bracket(given=(Bracket("(", at, ()),)) as body, *rest]:
            pass
        case [
            Operator("E", (Relation((whole, Bracket("(", (law, *more))), ("∼",)),)) as mean,
            *rest,
        ]:
            drawn = Relation((whole, law), ("∼",), span=mean.sub[0].span)
            lists = mainly(whole, Concept.TRAJECTORY) and more
            return [replace(mean, sub=(drawn, *more)), *rest] if lists else None
        case _:
            return None
    events = [each.members[0] for each in at if isinstance(each, Relation) and each.signs == ("=",)]
    if len(events) < len(at) or "?" in _kinds(events):
        return None
    return [mean, replace(body, given=at, sub=()), *rest]


def _bare_means(run: Factors, _: Node) -> Factors | None:
    """E X, where nothing follows that the mean could also cover; E²[X]; and E_{a~π}."""
    match run:
        case [Operator("E", sup=(Numeral("2"),)) as mean, Bracket(sup=()) as body, *rest]:
            whole = joined([replace(mean, sup=()), body])
            return [Bracket("(", (whole,), sup=mean.sup, span=whole.span), *rest]
        case [Operator("E", (Product((drawn, law, *call)) as script,)) as mean, *rest]:
            # TeX sets ~ as a space.
            named = _kinds([drawn]) != "?" or mainly(drawn, Concept.TRAJECTORY)
            if named and (mainly(law, Concept.POLICY) or _is_chance(law)):
                draw = Relation((drawn, joined([law, *call])), ("∼",), span=script.span)
                return [replace(mean, sub=(draw,)), *rest]
        case [Operator("E", ()) as mean, Name() as variable, *rest] if variable.text.isupper():
            if not rest or is_operator(rest[0], "E"):
                return [mean, Bracket("[", (variable,), span=variable.span), *rest]
    return None


def _increments(run: Factors, _: Node) -> Factors | None:
    """Δθ is one symbol."""
    match run:
        case [letters.DELTA as delta, Name(accent="") as vector, *rest]:
            if mainly(vector, Concept.PARAMETER):
                span = delta.span[0], vector.span[1]
                return [replace(vector, accent="Delta", span=span), *rest]
    return None


def _numerals(run: Factors, member: Node) -> Factors | None:
    """0.8 x 3, in a member with no other letter; and 24.419…, whose digits go on."""
    match run:
        case [Numeral(text) as number, Dots()] if "." in text:
            return [number]
        case [Numeral() | Bracket() | Ratio() as left, letters.VARIABLE as times, _, *_]:
            pairs = (pair for node in walk(member) for pair in pairwise(factors_of(node)))
            shown = any(x == times and isinstance(after, Numeral) for x, after in pairs)
            runs = (factors_of(node) for node in walk(member) if isinstance(node, Product))
            between = sum(each[1:-1].count(times) for each in runs)
            # Where x never stands last or alone, a space on both sides makes it a sign.
            spaced = left.span[1] < times.span[0] and times.span[1] < run[2].span[0]
            spaced = spaced and 1 < between == len(names_in(member))
            shown = (shown or spaced) and run[-1] != times
            if shown and not isinstance(run[2], Mark) and set(names_in(member)) == {times}:
                return [left, Mark("×", span=times.span), *run[2:]]
    return None


def _operators(run: Factors, _: Node) -> Factors | None:
    """log_e, T ∘ V, and the inverse transpose L^{-T}."""
    match run:
        case [Operator("log", (base,)) as log, *rest] if letters.EULER.has(base):
            return [replace(log, sub=()), *rest]
        case [head, Mark("∘"), operand, *rest] if mainly(head, Concept.OPERATOR):
            return [head, operand, *rest] if letters.OPERANDS.has(operand) else None
        case [Name() | Bracket() as matrix, *rest] if len(matrix.sup) == 1:
            match matrix.sup[0]:
                case Sum((top,), ("-",)) as minus if letters.TRANSPOSE.has(top):
                    first = names_in(matrix)[0]
                    if letters.SURE_TRANSPOSE.has(top) or (
                        first.text.isupper() and first is not top
                    ):
                        one = replace(minus, terms=(Numeral("1", span=top.span),))
                        inverse = replace(matrix, sup=(one,))
                        whole = Bracket("(", (inverse,), sup=(top,), span=matrix.span)
                        return [Bracket("(", (whole,), silent=True, span=matrix.span), *rest]
    return None


def _transposed_gradients(run: Factors, _: Node) -> Factors | None:
    """In ∇ log p(x)ᵀ and ∇J(θ)ᵀ, it is the gradient that is transposed."""
    match run:
        case [Operator("grad"), Operator("log"), Name(), Bracket(sup=(top,)) as last, *rest]:
            pass
        case [Operator("grad"), Operator("log"), Name(sup=(top,)) as last, *rest]:
            pass
        case [Operator("grad"), Name(sup=(top,)) as last, *rest]:
            if not mainly(last, Concept.OBJECTIVE):
                return None
        case [Operator("grad"), Name() as head, Bracket(sup=(top,)) as last, *rest]:
            if not mainly(head, Concept.OBJECTIVE, *TABLES):
                return None
        case _:
            return None
    if not letters.TRANSPOSE.has(top):
        return None
    whole = joined([*run[: len(run) - len(rest) - 1], replace(last, sup=())])
    turned = Bracket("(", (whole,), sup=(top,), span=whole.span)
    return [Bracket("(", (turned,), silent=True, span=whole.span), *rest]


def _traces(run: Factors, _: Node) -> Factors | None:
    """E_t(s) and E_t(s, a) are eligibility traces, as nobody takes the mean of a state."""
    match run:
        case [Operator("E", (time,), ()) as head, Bracket("(", items, ()) as call, *rest]:
            if _counts(time) and _kinds(items) in ("s", "sa") and not any(map(scripts_of, items)):
                return [Name("e", sub=(time,), span=head.span), call, *rest]
    return None


def _actor_weights(run: Factors, _: Node) -> Factors | None:
    """θ^μ and θ^π, the weights of a policy, beside those of a critic."""
    head = run[0]
    if isinstance(head, Name) and replace(head, sup=(), font="") == letters.THETA:
        if head.sup in ((letters.PI,), (letters.MU,)):
            return [replace(head, sup=()), *run[1:]]
    return None


def _named_folds(run: Factors, _: Node) -> Factors | None:
    """mean_a and logsumexp_a."""
    head, *operand = run
    if not isinstance(head, Name) or len(head.sub) != 1 or head.sup or not operand:
        return None
    total = Operator("sum", head.sub, span=head.span)
    if letters.MEAN.has(head) and _is_action(head.sub[0]):
        size = Bracket("|", (Name("A", "cal", span=head.span),), span=head.span)
        return [Ratio(Numeral("1", span=head.span), size, span=head.span), total, *operand]
    if letters.SOFT_MAXIMUM.has(head) and [type(each) for each in operand] == [Bracket]:
        return [Operator("log", span=head.span), total, Operator("exp", span=head.span), *operand]
    return None


def _is_plain(node: Node) -> bool:
    return isinstance(node, Name) and node == Name(node.text)


def _words(run: Factors, _: Node) -> Factors | None:
    """The italic letters of V_{opt}, and of Σ_{left}."""
    head = run[0]
    if not isinstance(head, Name | Operator) or not any(
        isinstance(s, Product) for s in scripts_of(head)
    ):
        return None

    def word(script: Node) -> Node:
        spelling = "".join(getattr(each, "text", " ") for each in factors_of(script))
        pattern = _SHORT_WORD if isinstance(head, Name) else _WORD
        known = spelling in letters.SCRIPT_WORDS or bool(pattern.fullmatch(spelling))
        known = known and isinstance(script, Product) and all(map(_is_plain, script.factors))
        return Name(spelling, "text", span=script.span) if known else script

    whole = replace(head, sub=tuple(map(word, head.sub)), sup=tuple(map(word, head.sup)))
    return None if whole == head else [whole, *run[1:]]


RULES: tuple[Rule, ...] = (
    _words,
    _lost_underscores,
    _scripted_calls,
    _bars,
    _moves,
    _tables,
    _times,
    _trajectories,
    with_usual_limits,
    _bare_means,
    _increments,
    _numerals,
    _ranges,
    _means,
    _named_folds,
    _actor_weights,
    _traces,
    _transposed_gradients,
    _operators,
)


def usual(member: Node) -> Node:
    def changed(node: Node, *, is_factor: bool = False) -> Node:
        old = parts(node)
        new = [changed(each, is_factor=isinstance(node, Product)) for each in old]
        if any(one is not other for one, other in zip(old, new, strict=True)):
            node = with_parts(node, new)
        if is_factor or not (isinstance(node, Product | Evaluated) or scripts_of(node)):
            return node
        factors, at = list(factors_of(node)), 0
        while at < len(factors):
            for rule in RULES:
                factors[at:] = rule(factors[at:], member) or factors[at:]
            at += 1
        return (
            node if tuple(factors) == factors_of(node) else replace(joined(factors), span=node.span)
        )

    return changed(member)
