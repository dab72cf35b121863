"""The MDP that a formula speaks of, and the further ones that an accent or a script names."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from bellcheck import notation
from bellcheck.glossary import Authority
from bellcheck.glossary.glossary import REWARDS
from bellcheck.glossary.survey import model_tag
from bellcheck.language import build
from bellcheck.language.mdp import GAMMA, MDP, RewardForm, discounted, episodic
from bellcheck.language.terms import ACTION, ONE, OUTCOME, STATE, Interval, Symbol, Table, Term, Var
from bellcheck.language.traversal import free_symbols
from bellcheck.latex.syntax import Bracket, Name, Product
from bellcheck.latex.trees import bare, names_in, operators_in, spelled
from bellcheck.meaning import setting
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import Need
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Tensor, sorts_of
from bellcheck.notation import Concept, Property, conventions, letters, mainly, written_as
from bellcheck.notation.conventions import DISCOUNTED, EPISODIC, FINITE_DISCOUNTED

_FORMS: tuple[RewardForm, ...] = ("s", "sa", "sas", "random")
SUCCESSOR = Symbol("f", (STATE, ACTION), result=STATE)
_PARTS = {Concept.TRANSITION: "transition", Concept.REWARD: "reward"}


def need_reward_form(scope: Scope, form: str) -> None:
    """Make the rewards general enough for a use in this form."""
    known = scope.reading.facts.get(Need.REWARD_FORM)
    if known is None or _FORMS.index(form) > _FORMS.index(known):
        if (known or scope.glossary.reward_form) == form != "s":
            scope.reading.facts[Need.REWARD_FORM] = form
        scope.reading.need(Need.REWARD_FORM, form)


def reward_form(scope: Scope) -> str:
    known: str | None = scope.reading.facts.get(Need.REWARD_FORM)
    if known is None and scope.glossary.reward_form == "s":
        if any(operators_in(node, "grad") for node in scope.reading.nodes):
            return "sa"  # A reward that no action moves would hide a lost term.
        return "sa" if scope.reading.generalise("the rewards") else "s"
    return known or scope.glossary.reward_form


def pays_on_arrival(scope: Scope) -> bool:
    options = ("leaving", "arrival")[:: -1 if scope.glossary.raised(Property.ON_ARRIVAL) else 1]
    return scope.reading.choose(conventions.REWARD_PAID, options) == "arrival"


def of_states(model: MDP) -> Table:
    """The table r(s) or r(s, s') of an MDP whose rewards do not depend on the action."""
    tables = (s for s in free_symbols(model.reward) if s.role == "reward" and ACTION not in s.takes)
    found = next(tables, None)
    if found is None:
        raise Unreadable("the reward of a state is not read in this kind of MDP")
    return found


def discount(scope: Scope) -> Term:
    """γ as a factor of the rewards. A range can leave 0 out; it cannot let 1 in."""
    name = spelled(Name(scope.glossary.discount))
    stated = scope.glossary.range_of(name)
    positive = stated is not None and stated.open_low
    if name == spelled(letters.GAMMA) and not positive:
        return GAMMA
    return Symbol(name, (), build.OPEN_UNIT if positive else build.BELOW_ONE, role="discount")()


def discount_in_use(scope: Scope) -> Term:
    """Where no value or return depends on it, the letter takes all of its stated range."""
    name = spelled(Name(scope.glossary.discount))
    stated = scope.glossary.range_of(name)
    plain = all(
        each.text == scope.glossary.discount
        or letters.INFINITY.has(each)
        or mainly(each, *notation.INTEGERS)
        for each in names_in(*scope.reading.nodes)
    )
    said = scope.glossary.ranges.get(name, ())[-1:]
    near = said and (
        said[0].origin.authority is Authority.COMMENT
        or said[0].origin.position.sentence == scope.glossary.position.sentence
    )
    if plain and stated is not None and near:
        endless = any(map(letters.INFINITY.has, names_in(*scope.reading.nodes)))
        if endless and stated.low == 0 and stated.high is None:
            raise Unreadable("an endless sum need not converge on the whole of the stated range")
        return Symbol(name, (), stated, role="discount")()
    return model(scope).discount


def model(scope: Scope, tag: str = "") -> MDP:
    """The MDP, or with a tag another one, whose tagged parts are its own."""
    reading = scope.reading
    key = tag, None if reading.concrete is None else setting.horizon(scope)
    if key not in reading.models:
        reading.models[key] = _tagged(scope, model(scope), tag) if tag else _main(scope)
    return reading.models[key]


def _main(scope: Scope) -> MDP:
    kind, facts, form = setting.setting(scope), scope.reading.facts, reward_form(scope)
    sure = scope.glossary.answer(conventions.TRANSITIONS) == "deterministic"
    made = _plain_model(
        form,
        scope.glossary.range_of(REWARDS) or build.ANY,
        ends=kind == EPISODIC,
        timed_rewards=bool(facts.get(Need.TIMED_REWARDS)),
        timed_moves=bool(facts.get(Need.TIMED_TRANSITIONS)),
        of_states=bool(facts.get(Need.REWARDS_OF_STATES)),
        sure=sure and not scope.reading.generalise("the transitions"),
    )
    if form == "s" and isinstance(made.reward, Symbol) and made.reward.takes == (STATE,):
        if pays_on_arrival(scope):
            _, s, a, after = made.indices()
            made = replace(made, reward=build.define(r"\vec r", (s, a, after), made.reward(after)))
    discounts = kind in (DISCOUNTED, FINITE_DISCOUNTED)
    made = replace(made, discount=discount(scope) if discounts else ONE)
    if setting.is_finite(scope):
        first, last = setting.decision_times(scope)
        made = replace(made, first=first, last=last)
    return made


@lru_cache(maxsize=256)
def _plain_model(
    form: RewardForm,
    within: Interval,
    ends: bool,
    timed_rewards: bool,
    timed_moves: bool,
    of_states: bool,
    sure: bool,
) -> MDP:
    rewarded = discounted(form, within, timed=timed_rewards)
    if of_states:
        if form != "sas" or timed_rewards:
            raise Unreadable("a reward of two states is not read beside rewards of other forms")
        _, s, a, after = rewarded.indices()
        paid = Symbol("r", (STATE, STATE), within, role="reward")(s, after)
        rewarded = replace(rewarded, reward=build.define(r"\vec r", (s, a, after), paid))
    if ends:
        return _with_rewards_until_the_end(episodic(within), rewarded)
    transition = discounted(timed=timed_moves).transition
    if sure:
        _, s, a, after = rewarded.indices()
        transition = build.define("P", (s, a, after), build.delta(after, SUCCESSOR(s, a)))
    return replace(rewarded, transition=transition)


def _with_rewards_until_the_end(ending: MDP, rewarded: MDP) -> MDP:
    _, s, a, after = ending.indices()
    assert ending.terminal is not None
    if rewarded.outcomes is not None:
        o, nothing = Var("o", OUTCOME), Symbol(r"o_{\mathrm{end}}", result=OUTCOME)()
        chance = build.choose(
            build.equal(s, ending.terminal),
            build.delta(o, nothing),
            rewarded.outcomes(s, a, after, o),
        )
        paid = build.choose(build.equal(o, nothing), 0, rewarded.reward(o))
        outcomes = build.define(r"\bar q", (s, a, after, o), chance)
        return replace(ending, reward=build.define(ending.reward.name, o, paid), outcomes=outcomes)
    if len(rewarded.reward.sorts) < 3:
        return ending
    paid = build.choose(build.equal(s, ending.terminal), 0, rewarded.reward(s, a, after))
    return replace(ending, reward=build.define(ending.reward.name, (s, a, after), paid))


def pays_costs(scope: Scope) -> bool:
    """Whether the MDP's payments are costs: the text has them, and the formula has no reward."""
    glossary, reading = scope.glossary, scope.reading
    if reading.costs is None:
        said = glossary.raised(Property.COSTS) or glossary.answer(conventions.OPTIMUM) == "min"
        rewards = (
            n for n in names_in(*reading.nodes) if mainly(n, Concept.REWARD) and n.font != "bb"
        )
        reading.costs = bool(said or glossary.survey.pays_costs) and not any(rewards)
    return reading.costs


def optimising(scope: Scope, model: MDP) -> MDP:
    """The MDP, knowing whether it is to be maximised or minimised."""
    glossary, options = scope.glossary, ["max"]
    if pays_costs(scope):
        names = names_in(*scope.reading.nodes)
        written = glossary.survey.pays_costs or any(written_as(n, Concept.COST) for n in names)
        paid = any(glossary.means(name, Concept.COST) for name in names)
        options = (
            ["min"] if paid or (written and glossary.raised(Property.MINIMISED)) else ["min", "max"]
        )
    elif glossary.raised(Property.COSTS) and Concept.REWARD not in glossary.survey.nouns:
        options = ["min", "max"]  # Its costs have the letter of rewards.
    if glossary.survey.minimises:
        options = ["min"]
    lowest = scope.reading.choose(conventions.OPTIMUM, options) == "min"
    return replace(model, best="min" if lowest else "max")


def with_costs(scope: Scope, model: MDP) -> MDP:
    """Beside rewards, costs are a table of their own."""
    if pays_costs(scope):
        return model
    costs = Symbol("c", (STATE, ACTION), role="reward")
    return replace(model, reward=costs, outcomes=None, mark=r"\check")


def has_own_parts(scope: Scope, tag: str) -> bool:
    return any((part, tag) in scope.glossary.survey.parts for part in _PARTS)


def _tagged(scope: Scope, first: MDP, tag: str) -> MDP:
    mark = f"\\{tag}" if tag.isalpha() and len(tag) > 2 else r"\breve"
    changes: dict[str, Table] = {}
    for concept, part in _PARTS.items():
        own = getattr(first, part)
        if (concept, tag) in scope.glossary.survey.parts or not has_own_parts(scope, tag):
            if not isinstance(own, Symbol):
                raise Unreadable("a second model is read beside a plain first one only")
            label = rf"{mark}{{{own.name}}}" if mark[1:] == tag else f"{{{own.name}}}^{{({tag})}}"
            changes[part] = replace(own, name=label)
    return replace(first, mark=mark, **changes)  # type: ignore[arg-type]


def of_values(scope: Scope, tag: str) -> MDP:
    """The MDP that a tagged value belongs to, with any rewards that the document defines for it."""
    for letter in sorted(notation.letters_for(Concept.REWARD)):
        name = Name(letter, primes=1) if tag == "'" else Name(letter, accent=tag)
        for definition in scope.glossary.defining(name)[:1]:
            if definition.head.call is not None and definition not in scope.within:
                return _reshaped(scope, definition.head.name, len(definition.head.call.items))
    return model(scope, tag)


def _reshaped(scope: Scope, name: Name, count: int) -> MDP:
    rewards = scope.read(Product((bare(name), Bracket("(", (letters.DOT,) * count))))
    if not isinstance(rewards, Tensor) or sorts_of(rewards.axes) != (STATE, ACTION, STATE)[:count]:
        raise Unreadable(f"the rewards ${spelled(name)}$ are not understood")
    plain = replace(model(scope), outcomes=None)
    return plain.with_reward(rewards.table(spelled(name)), f"\\{name.accent or 'breve'}")


def of_part(scope: Scope, name: Name) -> MDP:
    """The MDP whose part the name is. An update rule plans in its estimates, hats and all."""
    tag = model_tag(name) if scope.reading.offset is None else ""
    if tag and tag == name.accent != "hat":
        own = ("the MDP's own", "a second MDP's")
        tag *= scope.choose(f"${spelled(bare(name))}$ is", own, once=True) != own[0]
        scope.guess(spelled(name), "a part of an MDP")
    return model(scope, tag)
