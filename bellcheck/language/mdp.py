"""What V, Q, A and d mean: each is defined once, from trajectories.

    V^π(s)   = E[ Σ_t γ^t R_t | S_0 = s ]           Q^π(s,a): the same, given also A_0 = a
    A^π      = Q^π − V^π                            d^π(s) = (1−γ) Σ_t γ^t P(S_t = s)

R_t is the reward for A_t in S_t. With a horizon, decisions are made at `first`..`last`, and
values take the time as their first argument. V* is the optimality operator's fixed point.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, get_args

from bellcheck.language.build import (
    ANY,
    BELOW_ONE,
    UNIT,
    argmax,
    choose,
    define,
    delta,
    distribution,
    equal,
    fixed_point,
    fold,
    recursive,
    series,
    size,
    sum_over,
    table,
)
from bellcheck.language.terms import (
    ACTION,
    INTEGER,
    ONE,
    OUTCOME,
    STATE,
    ZERO,
    At,
    ClaimError,
    Condition,
    Expect,
    Function,
    If,
    Interval,
    Node,
    Process,
    Sort,
    Symbol,
    Table,
    Term,
    Value,
    Var,
    as_term,
    require,
    shown,
)
from bellcheck.language.traversal import fresh

GAMMA = Symbol(r"\gamma", (), BELOW_ONE, role="discount")()
HORIZON = Var("H", INTEGER)
_MOVE = (STATE, ACTION, STATE)


def state_at(time: Value) -> Term:
    return At(STATE, as_term(time))


def action_at(time: Value) -> Term:
    return At(ACTION, as_term(time))


def varies(function: Table) -> bool:
    return function.sorts[:1] == (INTEGER,)


def at_time(function: Table, time: Value, *args: Term) -> Term:
    """Apply a table that may, or may not, take the time as its first argument."""
    return function(time, *args) if varies(function) else function(*args)


def policy(name: str = r"\pi", *, timed: bool = False, positive: bool = False) -> Symbol:
    """An arbitrary stochastic policy, called as π(s, a), or π(t, s, a) when `timed`."""
    clock = (INTEGER,) * timed
    return distribution(name, *clock, STATE, ACTION, positive=positive, role="policy")


def deterministic(choice: Table) -> Function:
    """The policy that takes the action choice(s), or choice(t, s)."""
    _require_table(choice, "deterministic() takes a table of (state)", (STATE,))
    t, s, a, _ = _indices(choice)
    return define(choice.name, (t, s, a)[not varies(choice) :], delta(a, at_time(choice, t, s)))


def greedy(name: str, values: Table, *, minimise: bool = False) -> Function:
    """A deterministic policy greedy for the table values(s, a), however ties are broken."""
    _require_table(values, "greedy() takes a table of (state, action)", (STATE, ACTION))
    t, s, a, _ = _indices(values)
    score = at_time(values, t, s, a)
    best = argmax(a, -score if minimise else score, rf"\mathrm{{tie}}[{name}]")
    return deterministic(define(name, (t, s)[not varies(values) :], best))


def _require_table(given: Table, rule: str, *shapes: tuple[Sort, ...]) -> None:
    """It may take the time first."""
    if not isinstance(given, Table) or (shapes and given.sorts[varies(given) :] not in shapes):
        raise ClaimError(f"{rule}, not {shown(given)}")


@lru_cache(maxsize=1024)
def _indices(*around: Node) -> tuple[Var, Var, Var, Var]:
    s = fresh(Var("s", STATE), *around)
    return (
        fresh(Var("t", INTEGER), *around),
        s,
        fresh(Var("a", ACTION), *around),
        fresh(s, s, *around),
    )


@dataclass(frozen=True)
class MDP:
    """A symbolic MDP. Its tables may take the time first; `discounted` and its kin make one.

    `reward` takes (s), (s, a) or (s, a, s'). With `outcomes`, the law q(s, a, s', o) of a random
    reward, it takes the outcome o alone. `mark` decorates the names of derived tables.
    """

    transition: Table
    reward: Table
    start: Table
    discount: Term = GAMMA
    first: Term = ZERO
    last: Term | None = None
    outcomes: Table | None = None
    best: Literal["max", "min"] = "max"
    mark: str = ""
    terminal: Term | None = None

    def with_transition(self, transition: Table, mark: str = r"\hat") -> MDP:
        _require_table(transition, "a model moves by a table of (state, action, state)", _MOVE)
        return replace(self, transition=transition, mark=mark)

    def with_reward(self, reward: Table, mark: str = r"\tilde") -> MDP:
        _require_table(reward, "a model's reward is a table: make one with define()")
        return replace(self, reward=reward, mark=mark)

    def indices(self, *around: Node) -> tuple[Var, Var, Var, Var]:
        """Variables t, s, a, s' that neither the model nor `around` mentions."""
        for each in around:
            require(each, Node, "a model's methods take policies, tables and terms")
        own = (self.transition, self.reward, self.start, self.discount, self.first)
        return _indices(*own, *([] if self.last is None else [self.last]), *around)

    def process(self, acting: Table) -> Process:
        _require_table(acting, "a policy is a table of (state, action)", (STATE, ACTION))
        return Process(acting, self.transition, () if self.outcomes is None else (self.outcomes,))

    def reward_at(self, time: Value) -> Term:
        """The reward for the trajectory's action at `time`."""
        if self.outcomes is not None:
            return at_time(self.reward, time, At(OUTCOME, as_term(time)))
        return self.reward_for(time, state_at(time), action_at(time), state_at(as_term(time) + 1))

    def reward_for(self, time: Value, s: Term, a: Term, after: Term) -> Term:
        """The mean reward of one transition."""
        if self.outcomes is not None:
            o = fresh(Var("o", OUTCOME), s, a, after)
            chance = at_time(self.outcomes, time, s, a, after, o)
            return sum_over(o, chance * at_time(self.reward, time, o))
        count = len(self.reward.sorts) - varies(self.reward)
        return at_time(self.reward, time, *(s, a, after)[:count])

    def mean_reward(self, s: Term, a: Term, time: Value = 0) -> Term:
        if self.outcomes is None and len(self.reward.sorts) - varies(self.reward) < 3:
            return self.reward_for(time, s, a, s)
        return self.mean_next(lambda after: self.reward_for(time, s, a, after), s, a, time)

    def mean_next(self, values: Callable[[Term], Term], s: Term, a: Term, time: Value = 0) -> Term:
        """Σ_s' P(s' | s, a) values(s')."""
        after = self.indices(s, a, as_term(time), values(s))[1]
        return sum_over(after, at_time(self.transition, time, s, a, after) * values(after))

    def lookahead(self, values: Callable[[Term], Term], s: Term, a: Term, time: Value = 0) -> Term:
        """r(s, a) + γ Σ_s' P(s' | s, a) values(s')."""
        return self.mean_reward(s, a, time) + self.discount * self.mean_next(values, s, a, time)

    def return_from(self, time: Value) -> Term:
        """G_time along the trajectory."""
        time = as_term(time)
        k = fresh(Var("k", INTEGER), time, self.reward, *([] if self.last is None else [self.last]))
        if self.last is None:
            return series(k, 0, None, self._weight(k) * self.reward_at(time + k))
        return series(k, time, self.last, self._weight(k - time) * self.reward_at(k))

    def _weight(self, steps: Term) -> Term:
        return ONE if self.discount is ONE else self.discount**steps

    def expect(
        self,
        acting: Table,
        body: Value,
        *,
        state: Term | None = None,
        action: Term | None = None,
        time: Value | None = None,
    ) -> Term:
        """The mean of `body` from `state` (else from the initial law) at `time` (else `first`)."""
        body, origin = as_term(body), self.first if time is None else as_term(time)
        for value, sort in ((state, STATE), (action, ACTION)):
            if value is not None and as_term(value).sort is not sort:
                raise ClaimError(f"{sort.name}= takes a term of that sort, not {shown(value)}")
        if state is not None:
            return Expect(self.process(acting), origin, state, action, body)
        s = self.indices(acting, body, origin, *([] if action is None else [action]))[1]
        return sum_over(s, self.start(s) * Expect(self.process(acting), origin, s, action, body))

    def probability(self, acting: Table, event: Condition, *, state: Term | None = None) -> Term:
        return self.expect(acting, If(event, ONE, ZERO), state=state)

    def _named(self, letter: str, above: str) -> str:
        return (f"{self.mark}{{{letter}}}" if self.mark else letter) + f"^{{{above}}}"

    def _over_time(self, name: str, t: Var, params: tuple[Var, ...], body: Term) -> Function:
        return define(name, params if self.last is None else (t, *params), body)

    def _now(self, t: Var) -> Term:
        return self.first if self.last is None else t

    def value(self, acting: Table) -> Function:
        """V^π(s), or V^π(t, s) with a horizon."""
        t, s, _, _ = self.indices(acting)
        now = self._now(t)
        body = self.expect(acting, self.return_from(now), state=s, time=now)
        return self._over_time(self._named("V", acting.name), t, (s,), body)

    def action_value(self, acting: Table) -> Function:
        t, s, a, _ = self.indices(acting)
        now = self._now(t)
        body = self.expect(acting, self.return_from(now), state=s, action=a, time=now)
        return self._over_time(self._named("Q", acting.name), t, (s, a), body)

    def advantage(self, acting: Table) -> Function:
        t, s, a, _ = self.indices(acting)
        body = at_time(self.action_value(acting), t, s, a) - at_time(self.value(acting), t, s)
        return self._over_time(self._named("A", acting.name), t, (s, a), body)

    def objective(self, acting: Table) -> Term:
        """J(π): the value averaged over the initial law."""
        s = self.indices(acting)[1]
        mean = sum_over(s, self.start(s) * at_time(self.value(acting), self.first, s))
        letter = f"{self.mark}{{J}}" if self.mark else "J"
        start = "" if self.start.name == r"\mu" else f"_{{{self.start.name}}}"
        return define(f"{letter}{start}({acting.name})", (), mean)()

    def occupancy(
        self, acting: Table, *, normalised: bool = True, state: Term | None = None
    ) -> Function:
        """The discounted law of the state, from `state` or else from the initial law."""
        t, s, _, _ = self.indices(acting, *([] if state is None else [state]))
        visits = series(t, self.first, self.last, self._weight(t - self.first) * _in(t, s))
        total = self.expect(acting, visits, state=state)
        if normalised:
            return define(self._named("d", acting.name), s, (1 - self.discount) * total)
        return define(self._named(r"\nu", acting.name), s, total)

    def chain(self, acting: Table) -> Function:
        """P^π(s, s'), with the time first if the policy or the model varies."""
        t, s, a, after = self.indices(acting)
        body = sum_over(a, at_time(acting, t, s, a) * at_time(self.transition, t, s, a, after))
        timed = varies(acting) or varies(self.transition)
        return define(self._named("P", acting.name), (t, s, after)[not timed :], body)

    def stationary(self, acting: Table) -> Table:
        """The stationary law of P^π; undefined where there are several."""
        _, s, _, before = self.indices(acting)
        chain = self.chain(acting)
        return fixed_point(
            self._named(r"\xi", acting.name),
            s,
            lambda law: (
                sum_over(before, law(before) * chain(before, s))
                + (1 - sum_over(before, law(before))) / size(STATE)
            ),
        )

    def backup(self, values: Table, acting: Table | None = None) -> Function:
        """The Bellman operator of a policy, or else the optimal one, applied to v(s) or q(s, a)."""
        _require_table(values, "backup() takes a table of values")
        _, s, a, _ = self.indices(values, *([] if acting is None else [acting]))

        def settle(state: Term, worth: Term) -> Term:
            if acting is None:
                return fold(self.best, a, worth)
            return sum_over(a, acting(state, a) * worth)

        name = f"({self._named('T', '*' if acting is None else acting.name)} {values.name})"
        if values.sorts == (STATE,):
            return define(name, s, settle(s, self.lookahead(values, s, a)))
        return define(name, (s, a), self.lookahead(lambda x: settle(x, values(x, a)), s, a))

    def optimal_value(self) -> Table:
        t, s, a, _ = self.indices()
        name, last = self._named("V", "*"), self.last
        if last is None:
            return fixed_point(
                name, s, lambda v: self._unless_over(s, fold(self.best, a, self.lookahead(v, s, a)))
            )
        return recursive(
            name,
            (t, s),
            lambda v: choose(
                t > last, 0, fold(self.best, a, self.lookahead(lambda x: v(t + 1, x), s, a, t))
            ),
        )

    def _unless_over(self, s: Term, worth: Term) -> Term:
        # Without this, γ = 1 would leave the terminal state's value free.
        return worth if self.terminal is None else choose(equal(s, self.terminal), 0, worth)

    def optimal_action_value(self) -> Function:
        t, s, a, _ = self.indices()
        best = self.optimal_value()
        body = self.lookahead(lambda x: at_time(best, t + 1, x), s, a, self._now(t))
        if self.last is not None:
            body = choose(t > self.last, 0, body)
        return self._over_time(self._named("Q", "*"), t, (s, a), body)

    def greedy(self, name: str, values: Table) -> Function:
        """A policy greedy for q(s, a), or for one step of look-ahead on v(s)."""
        _require_table(values, "greedy() takes a name, and then a table of values")
        if values.sorts == (STATE,):
            _, s, a, _ = self.indices(values)
            values = define(f"Q[{values.name}]", (s, a), self.lookahead(values, s, a))
        return greedy(name, values, minimise=self.best == "min")

    def optimal_policy(self) -> Function:
        return self.greedy(self._named(r"\pi", "*"), self.optimal_action_value())


def _in(time: Term, state: Term) -> Term:
    return delta(state_at(time), state)


RewardForm = Literal["s", "sa", "sas", "random"]


def discounted(rewards: RewardForm = "sa", within: Interval = ANY, *, timed: bool = False) -> MDP:
    """Any finite MDP with γ in [0, 1) and rewards `within` an interval."""
    if rewards not in get_args(RewardForm):
        raise ClaimError(f'rewards is "s", "sa", "sas" or "random", not {shown(rewards)}')
    clock = (INTEGER,) * timed
    takes = (OUTCOME,) if rewards == "random" else (STATE, ACTION, STATE)[: len(rewards)]
    outcomes = distribution("q", *clock, STATE, ACTION, STATE, OUTCOME)
    return MDP(
        transition=distribution("P", *clock, STATE, ACTION, STATE, role="transition"),
        reward=Symbol("r", (*clock, *takes), within, role="reward"),
        start=distribution(r"\mu", STATE, role="start"),
        outcomes=outcomes if rewards == "random" else None,
    )


def finite_horizon(
    rewards: RewardForm = "sa", within: Interval = ANY, *, timed: bool = True, first: int = 0
) -> MDP:
    """Any undiscounted finite MDP with HORIZON decisions, the first at time `first`."""
    model = discounted(rewards, within, timed=timed)
    return replace(model, discount=ONE, first=as_term(first), last=HORIZON + (first - 1))


TERMINAL = Symbol(r"s_{\mathrm{end}}", result=STATE)()


def episodic(within: Interval = ANY) -> MDP:
    """Any finite MDP with γ = 1 in which the state TERMINAL absorbs and pays nothing.

    Values are undefined on an instance whose sum of rewards diverges.
    """
    model = discounted("sa", within)
    _, s, a, after = model.indices()
    ended, stop = equal(s, TERMINAL), table(r"p_{\mathrm{end}}", STATE, ACTION, within=UNIT)(s, a)
    onward = stop * delta(after, TERMINAL) + (1 - stop) * model.transition(s, a, after)
    return replace(
        model,
        transition=define(r"\bar P", (s, a, after), choose(ended, delta(after, s), onward)),
        reward=define(r"\bar r", (s, a), choose(ended, 0, model.reward(s, a))),
        discount=ONE,
        terminal=TERMINAL,
    )
