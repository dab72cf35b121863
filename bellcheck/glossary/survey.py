"""What the formulas of a whole document show about its letters, in any language."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from bellcheck import notation
from bellcheck.glossary.timelines import reward_indices
from bellcheck.language.terms import ACTION, STATE, Sort
from bellcheck.latex.syntax import (
    Bracket,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Ratio,
    Relation,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    joined,
    letters_in,
    names_in,
    operators_in,
    per_node,
    scripts_of,
    slots_of,
    spelled,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.notation import Concept, letters, mainly, written_as

_ACCENTS = ("hat", "tilde", "bar")
_OF_AN_MDP = (*notation.TABLES, Concept.POLICY, Concept.REWARD, Concept.RETURN, Concept.ADVANTAGE)
_RESERVED = (
    *notation.INTEGERS,
    *notation.PAYMENTS,
    *notation.TABLES,
    Concept.TRANSITION,
    Concept.PARAMETER,
    Concept.POLICY,
    Concept.LAW,
)


@dataclass(frozen=True)
class Survey:
    sorts: Mapping[str, Sort]  # Of index letters, in lower case.
    discount: str
    letters: Mapping[int, frozenset[str]]  # Those of each section.
    first_use: Mapping[str, int]  # The section in which each letter first stands.
    horizons: frozenset[int]  # The sections that name a last time.
    undiscounted: frozenset[int]  # Those with no discount, where it would stand more than once.
    # The parts of further MDPs, such as (TRANSITION, "hat") for P̂.
    parts: frozenset[tuple[Concept, str]]
    pays_costs: bool  # It has c(s, a), and no reward.
    minimises: bool  # Nearly all of its choices are minima, or it speaks of costs alone.
    nouns: frozenset[Concept]  # What its sentences speak of.
    has_an_mdp: bool  # Some sentence or formula is plainly about one.
    lower_case_rewards: bool  # It has r_t.
    arrival_first: frozenset[str]  # The letters that it always calls as in T(s', a, s).
    value_letter: str  # Where it has no V, what its backups have in the place of one.
    policy_parameters: frozenset[str]
    start_laws: frozenset[str]  # As in d_μ, or s_0 ∼ μ.
    # 1 for a letter that multiplies entropies and divergences, −1 for one that divides them.
    weights: Mapping[str, int]
    divergence_weights: frozenset[str]  # Those that weigh KL divergences, and no entropy.
    # For each section, how many formulas index a capital or a small reward in each way.
    reward_indices: Mapping[int, Counter[tuple[bool, str]]]
    mentions: Mapping[str, int]  # How many formulas hold each spelling.
    paid_for_actions: frozenset[Name]  # The rewards and costs that lack an action just once.
    lettered_states: bool  # It has V(b) or V(c), so the a of V(a) names a state.


def survey(
    sections: Mapping[int, Sequence[Sequence[Node]]], nouns: Collection[Concept] = ()
) -> Survey:
    """`sections` holds the members of each formula, and `nouns` what the sentences speak of."""
    members = {at: [n for formula in each for n in formula] for at, each in sections.items()}
    nodes = [node for each in members.values() for node in each]
    uses, names = uses_in(*nodes), names_in(*nodes)
    present = {at: frozenset(n.text for n in names_in(*each)) for at, each in members.items()}
    called = [name for name, call in uses if call is not None]
    rewards = [name for name in names if mainly(name, Concept.REWARD) and name.font != "bb"]
    discount = _discount(names)
    arities = Counter((n, len(slots_of(c))) for n, c in uses if mainly(n, *notation.PAYMENTS))
    return Survey(
        sorts=_sorts(uses),
        discount=discount,
        letters=present,
        first_use={letter: at for at in sorted(present, reverse=True) for letter in present[at]},
        horizons=frozenset(at for at, each in members.items() if horizon_letter(*each)),
        undiscounted=_undiscounted(members, discount),
        parts=frozenset(_parts(names)),
        pays_costs=any(mainly(n, Concept.COST) and n.text.islower() for n in called)
        and not any(mainly(name, Concept.REWARD) for name in called),
        minimises=_minimises(nodes, nouns, rewarded=bool(rewards) or Concept.REWARD in nouns),
        nouns=frozenset(nouns),
        has_an_mdp=bool({*_OF_AN_MDP, Concept.DISCOUNT} & {*nouns}) or _writes_an_mdp(uses),
        lower_case_rewards=any(name.text.islower() and name.sub for name in rewards),
        arrival_first=_arrival_first(uses),
        value_letter=_value_letter([f for each in sections.values() for f in each], called),
        policy_parameters=frozenset(_policy_parameters(uses)),
        start_laws=frozenset(letter for node in nodes for letter in _start_laws(node)),
        weights=_weights(nodes),
        divergence_weights=_divergence_weights(nodes),
        paid_for_actions=frozenset(
            name for name, _ in arities if arities[name, 1] == 1 and arities[name, 2] > 2
        ),
        lettered_states=any(
            mainly(name, Concept.VALUE) and slots_of(call) in ((Name("b"),), (Name("c"),))
            for name, call in uses
        ),
        reward_indices={
            at: Counter(
                way for formula in each for way in _reward_indices(tuple(formula), discount)
            )
            for at, each in sections.items()
        },
        mentions=Counter(
            spelling
            for each in sections.values()
            for formula in each
            for spelling in set(map(spelled, names_in(*formula)))
        ),
    )


@lru_cache(maxsize=4096)  # The server surveys the document again at each edit.
def _reward_indices(members: tuple[Node, ...], discount: str) -> tuple[tuple[bool, str], ...]:
    return tuple(reward_indices(members, discount))


def _writes_an_mdp(uses: Sequence[tuple[Name, Bracket | None]]) -> bool:
    """Other fields have a Q and an r too, but not Q(s, a), V^π, γ r, or both G_t and R_t."""
    own = [(n, call) for n, call in uses if mainly(n, *_OF_AN_MDP, Concept.TRANSITION)]
    indices = names_in(*(x for name, call in own for x in (*scripts_of(name), *slots_of(call))))
    timed = [name for name, _ in own if name.sub]
    return (
        any(mainly(each, Concept.STATE, Concept.ACTION, Concept.POLICY) for each in indices)
        or any(
            name.text == letters.GAMMA.text or mainly(name, Concept.TD_ERROR) for name, _ in uses
        )
        or all(any(mainly(n, kind) for n in timed) for kind in (Concept.RETURN, Concept.REWARD))
    )


def _arrival_first(uses: Sequence[tuple[Name, Bracket | None]]) -> frozenset[str]:
    """A slip happens once."""
    orders: Counter[tuple[str, int]] = Counter()
    for name, call in uses:
        match call:
            case Bracket(items=(Name() as one, action, Name() as other), given=()):
                if mainly(action, Concept.ACTION):
                    orders[name.text, one.primes - other.primes] += 1
    return frozenset(x for x, _ in orders if orders[x, 1] > 1 and not orders[x, -1])


def _value_letter(formulas: Sequence[Sequence[Node]], called: Sequence[Name]) -> str:
    """ν(s) = … r + γ … ν(s')."""
    if any(
        written_as(name, Concept.VALUE) and not written_as(name, Concept.ACTION) for name in called
    ):
        return ""
    for members in formulas:
        match factors_of(members[0]):
            case (Name() as head, Bracket(items=(state,), given=())) if mainly(
                state, Concept.STATE
            ):
                names = names_in(*members[1:])
                kinds = (Concept.REWARD, Concept.DISCOUNT)
                if head in names and all(any(mainly(n, kind) for n in names) for kind in kinds):
                    return head.text
    return ""


def _undiscounted(members: Mapping[int, Sequence[Node]], discount: str) -> frozenset[int]:
    plain = {at: each for at, each in members.items() if discount not in letters_in(*each)}
    backups = {at: sum(map(_is_a_backup, each)) for at, each in plain.items()}
    throughout = len(plain) == len(members) and sum(backups.values()) > 1
    return frozenset(at for at, count in backups.items() if throughout or count > 1)


@per_node
def _is_a_backup(member: Node) -> bool:
    """Whether it adds a value to a reward."""
    sums = (node for node in walk(member) if isinstance(node, Sum))
    return any(
        any(mainly(factors_of(term)[0], Concept.REWARD) for term in each.terms)
        and any(mainly(name, *notation.TABLES) for name in names_in(each))
        for each in sums
    )


def _minimises(nodes: Sequence[Node], nouns: Collection[Concept], *, rewarded: bool) -> bool:
    choices = [
        each.kind.removeprefix("arg")
        for node in set(nodes)
        for each in operators_in(node, "max", "min", "argmax", "argmin")
        if any(written_as(name, Concept.ACTION) for name in bound_names(each))
    ]
    if Concept.COST in nouns and not (rewarded or choices):
        return True
    # A slip or two cannot vouch for themselves, where there are rewards to be had.
    return choices.count("min") > 2 * choices.count("max") + 1 + rewarded


def _weights(nodes: Sequence[Node]) -> dict[str, int]:
    powers: dict[str, set[int]] = {}
    for letter, power, _ in chain.from_iterable(map(_weights_in, nodes)):
        powers.setdefault(letter, set()).add(power)
    return {letter: seen.pop() for letter, seen in powers.items() if len(seen) == 1}


def _divergence_weights(nodes: Sequence[Node]) -> frozenset[str]:
    found = [*chain.from_iterable(map(_weights_in, nodes))]
    entropic = {letter for letter, _, kind in found if kind is Concept.ENTROPY}
    return frozenset({letter for letter, _, _ in found} - entropic)


@per_node
def _weights_in(member: Node) -> list[tuple[str, int, Concept]]:
    found = []
    for node in walk(member):
        factors = [each for each in factors_of(node) if not isinstance(each, Mark)]
        for at, first in enumerate(factors[:-2]):
            inverts = isinstance(first, Ratio) and first.above == Numeral("1")
            letter = first.below if isinstance(first, Ratio) and inverts else first
            if letters.TEMPERATURES.has(letter) and (kind := _penalty(factors[at + 1 :])):
                found.append((letter.text, -1 if inverts else 1, kind))
    return found


def _penalty(factors: Sequence[Node]) -> Concept | None:
    """An entropy, a KL divergence or the log of a policy, or a mean of one."""
    if is_operator(factors[0], "E", "sum"):
        inner = factors[1].items[0] if isinstance(factors[1], Bracket) else joined(factors[1:])
        return _penalty(factors_of(inner)) if len(factors_of(inner)) > 1 else None
    if is_operator(factors[0], "log"):
        if not any(mainly(name, Concept.POLICY) for name in names_in(factors[1])[:1]):
            return None
        return Concept.KL if isinstance(unwrapped(factors[1]), Ratio) else Concept.ENTROPY
    spelling = "".join(name.text for name in names_in(*factors[:2])[:3]).upper()
    if any(word in spelling for word in notation.letters_for(Concept.KL)):
        return Concept.KL
    return Concept.ENTROPY if mainly(factors[0], Concept.ENTROPY) else None


def _sorts(uses: Sequence[tuple[Name, Bracket | None]]) -> dict[str, Sort]:
    votes: dict[str, Counter[Sort]] = {}
    for name, call in uses:
        for letter, sort in _votes(name, call) if call is not None else ():
            votes.setdefault(letter, Counter())[sort] += 1
    found: dict[str, Sort] = {}
    for concept, sort in ((Concept.STATE, STATE), (Concept.ACTION, ACTION)):
        usual = {letter.lower() for letter in notation.letters_for(concept)}
        # Where states are s and actions a, the letters x and u are free for other things.
        taken = usual & letters.FIRM_INDICES & votes.keys()
        found |= {x: sort for x in usual if x in letters.FIRM_INDICES or x in votes or not taken}
    return {letter: count.most_common(1)[0][0] for letter, count in votes.items()} | found


def _votes(name: Name, call: Bracket) -> list[tuple[str, Sort]]:
    listed = [*call.given, *call.items]
    of_pairs = written_as(name, Concept.ACTION_VALUE, *notation.PAYMENTS) and len(call.items) == 2
    if written_as(name, Concept.TRANSITION) and len(call.given) == 2 and len(call.items) == 1:
        sorts = [STATE, ACTION, STATE]
    elif of_pairs or (mainly(name, Concept.POLICY) and call.given):
        sorts = [STATE, ACTION]
    else:
        return []
    return [
        (node.text.lower(), sort)
        for node, sort in zip(listed, sorts, strict=False)
        if len(listed) == len(sorts) and isinstance(node, Name) and can_be_index(node)
    ]


def can_be_index(name: Name) -> bool:
    """Whether the letter is free to be a state or an action."""
    plain = len(name.text) == 1 and name.text.isascii() and name.text.isalpha()
    return plain and not written_as(Name(name.text.lower()), *_RESERVED)


def _discount(names: Sequence[Name]) -> str:
    """γ; else the letter that is raised to powers; else the first of the others, if it is there."""
    if not any(mainly(name, Concept.DISCOUNT) for name in names):
        others = [name for name in names if letters.OTHER_DISCOUNTS.has(name) and not name.sub]
        if any(mainly(name, Concept.TD_ERROR) and name.sub for name in names):
            others = [name for name in others if not mainly(name, Concept.TRACE_DECAY)]
        powers = Counter(name.text for name in others if name.sup)
        plain = [name.text for name in others if mainly(name, Concept.NUMBER)]
        for letter, count in powers.most_common(1):
            if count > 1 or letter in plain or not plain:
                return letter
        if plain:
            return plain[0]
    return letters.GAMMA.text


def model_tag(name: Name) -> str:
    """What marks a part, or a value, as another MDP's: an accent, or M' in a script."""
    for script in name.sub + name.sup:
        if isinstance(script, Name) and written_as(script, Concept.MODEL):
            if script.accent or script.primes or script.sub:
                return script.accent or ("'" if script.primes else spelled(script.sub[0]))
    return name.accent if name.accent in _ACCENTS else "'" * bool(name.primes)


def _parts(names: Sequence[Name]) -> Iterator[tuple[Concept, str]]:
    for name in names:
        if tag := model_tag(name):
            if mainly(name, Concept.TRANSITION):
                yield Concept.TRANSITION, tag
            elif mainly(name, *notation.PAYMENTS):
                yield Concept.REWARD, tag


def _policy_parameters(uses: Sequence[tuple[Name, Bracket | None]]) -> Iterator[str]:
    for name, call in uses:
        if mainly(name, Concept.POLICY):
            around = (*name.sub, *name.sup, *(() if call is None else (*call.given, *call.params)))
            yield from (n.text for n in around if written_as(n, Concept.PARAMETER))


@per_node
def _start_laws(member: Node) -> list[str]:
    found: list[str] = []
    for node in walk(member):
        match node:
            case Name(sub=scripts, sup=(_,)) if written_as(node, Concept.LAW):
                found += (n.text for n in scripts if letters.LIKELY_START_LAWS.has(n))
            case Relation((Name(sub=(Numeral("0"),)) as first, Name(text, sup=())), ("∼",)):
                found += [text] * written_as(first, Concept.STATE)
    return found


def horizon_letter(*nodes: Node) -> str | None:
    """The letter that ends a sum over time or indexes a last step, if there is one."""
    return next(filter(None, map(_horizon_letter, nodes)), None)


@per_node
def _horizon_letter(member: Node) -> str | None:
    for node in walk(member):
        ends: tuple[Node, ...] = ()
        if isinstance(node, Operator):
            ends = node.sup + tuple(item for item in node.sub if isinstance(item, Relation))
        elif isinstance(node, Name):
            ends = node.sub + tuple(item for item in node.sup if isinstance(item, Sum))
        for name in names_in(*ends):
            if written_as(name, Concept.HORIZON) and not name.font and not name.sup:
                return name.text
    return None


def reward_form(*nodes: Node) -> str | None:
    """The most general way in which these formulas write the reward."""
    counts = [
        len(call.items)
        for name, call in uses_in(*nodes)
        if call is not None and mainly(name, *notation.PAYMENTS) and not (name.sub or name.sup)
        if all(written_as(item, Concept.STATE, Concept.ACTION) for item in call.items)
    ]
    return "sas"[: max(counts)] if counts else None


@per_node
def acts_at_zero(member: Node) -> bool:
    """Whether it has a_0 or r_0, or a_t in a sum from t = 0."""
    zeros: list[Node] = [Numeral("0")]
    for operator in operators_in(member, "sum", "prod"):
        match operator.sub:
            case (Relation((index, Numeral("0")), ("=",)),):
                zeros.append(index)
    timed = (n for n in names_in(member) if mainly(n, Concept.ACTION, Concept.REWARD) and not n.sup)
    return any(name.sub == (zero,) for name in timed for zero in zeros)


def first_time(*nodes: Node) -> str | None:
    """The time at which a trajectory starts, where these formulas write its first step."""
    acts = {name.sub for name in names_in(*nodes) if mainly(name, Concept.ACTION)}
    states = {name.sub for name in names_in(*nodes) if mainly(name, Concept.STATE)}
    if any(map(acts_at_zero, nodes)) or (Numeral("0"),) in states:
        return "0"
    timed = any(
        mainly(name, Concept.TIME, Concept.HORIZON) for sub in acts for name in names_in(*sub)
    )
    return "1" if timed and (Numeral("1"),) in states else None
