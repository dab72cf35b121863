"""A claim rewritten so that it can be evaluated on hundreds of states.

The general evaluator holds P as a dense table and solves for values from scratch. Here the
language's own V^π, Q^π, V* and occupancy become tables that a `Solver` fills, and a sum over the
next state runs over the possible ones alone. Any other term stays as it is.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar, cast

from bellcheck.language import mdp as language
from bellcheck.language.build import choose, define, log, sum_over
from bellcheck.language.mdp import HORIZON, at_time
from bellcheck.language.terms import (
    INTEGER,
    ONE,
    OUTCOME,
    STATE,
    ZERO,
    Apply,
    Builtin,
    Expect,
    FixedPoint,
    Interval,
    Node,
    Power,
    Recursive,
    Reduce,
    Sort,
    Symbol,
    Table,
    Term,
    Var,
    as_term,
    multiply,
)
from bellcheck.language.traversal import bound_by, free, free_symbols, rebuild, walk
from bellcheck.on_model.action_sets import restricted
from bellcheck.on_model.pinning import MOVE, Pinned, is_timed, untimed
from bellcheck.refuter.lowering import factors_of

N = TypeVar("N", bound=Node)

BRANCH = Sort("branch")  # Which of an action's possible next states.
SUCCESSOR = Symbol(r"\mathrm{successor}", (INTEGER, *MOVE[:2], BRANCH), result=STATE)
CHANCE = Symbol(r"\mathrm{chance}", SUCCESSOR.takes)
_UNDEFINED = log(0)


@dataclass(frozen=True)
class Solved:
    """What a solver fills a table with: the values or visits of `policy`, or extreme values."""

    quantity: Literal["values", "visits", "max", "min"]
    policy: Table | None = None


class Tabulator:
    """Rewrites the parts of `whole`. `solved` gathers the symbols that it brings in."""

    def __init__(self, whole: Node, pinned: Pinned) -> None:
        self.pinned = pinned
        self.solved: dict[Symbol, Solved] = {}
        bound = {each for node in walk(whole) for each in bound_by(node)}
        self._global = {*free_symbols(whole), HORIZON}.intersection(free(whole)) - bound
        self._models = list(self._language_models())
        self._done: dict[Node, Node] = {}

    def _language_models(self) -> Iterator[tuple[language.MDP, language.MDP]]:
        """Each way that a claim may write the pinned model, and the plain way to write the same."""
        pinned, plain = self.pinned, language.discounted()
        transition, gamma = pinned.symbol("transition"), pinned.symbol("discount")
        if transition is None or untimed(transition) != MOVE:
            return
        reward, start = pinned.symbol("reward"), pinned.symbol("start")
        outcomes = next((s for s in pinned.tables if untimed(s) == (*MOVE, OUTCOME)), None)
        base = language.MDP(transition, reward or plain.reward, start or plain.start)
        base = replace(base, outcomes=outcomes, first=as_term(pinned.first))
        last = HORIZON + (pinned.first - 1) if HORIZON in self._global else None
        model = replace(base, discount=at_time(gamma, 0) if gamma else ONE, last=last)
        yield model, model
        if reward is not None and isinstance(reward.domain, Interval) and not (last or gamma):
            episodic = language.episodic(reward.domain)
            if set(free_symbols(episodic.transition)) <= pinned.tables.keys():
                yield episodic, model

    def rewritten(self, node: N) -> N:
        if node not in self._done:
            found = (self._as_solved(node, *each) for each in self._models)
            known = next((each for each in found if each is not None), None)
            self._done[node] = known or self._over_successors(rebuild(node, self.rewritten))
        return cast(N, self._done[node])

    def _as_solved(self, node: Node, model: language.MDP, plain: language.MDP) -> Node | None:
        rewarded = self.pinned.symbol("reward") is not None
        match node:
            case Expect(process, time, state, action, body) if rewarded:
                acting = process.policy
                is_value = process is model.process(acting) and body is model.return_from(time)
                if is_value and self._is_solvable(acting, model):
                    values = self._table("values", plain, acting)
                    return self.rewritten(_worth(plain, values, time, state, action))
            case Reduce("sum", var) if var.over is STATE and self.pinned.symbol("start"):
                means = (each for each in factors_of(node.body) if isinstance(each, Expect))
                for acting in (mean.process.policy for mean in means):
                    visits = model.occupancy(acting, normalised=False)
                    ends = model.last is not None or model.discount is not ONE
                    if node is visits.body and ends and self._is_solvable(acting, model):
                        return self._table("visits", plain, acting)(*visits.params)
            case FixedPoint() | Recursive() if rewarded:
                for best in ("max", "min"):
                    optimum = replace(model, best=best).optimal_value()
                    if self.pinned.stages.allowed is not None:
                        optimum = restricted(optimum)
                    if node is optimum and (model.last is not None or self.pinned.discount < 1):
                        return self._table(best, plain, None)
        return None

    def _is_solvable(self, acting: Table, model: language.MDP) -> bool:
        """Whether the policy is one rational table on an instance, wherever it is used."""
        stationary = model.last is None
        if stationary and (language.varies(acting) or len(self.pinned.stages.mdps) > 1):
            return False
        return self._global.issuperset(free(acting)) and all(map(_is_rational, walk(acting)))

    def _table(self, quantity: Any, model: language.MDP, acting: Table | None) -> Table:
        timed = model.last is not None and quantity != "visits"
        solved = Solved(quantity, acting and self.rewritten(acting))
        symbol = next((s for s, known in self.solved.items() if known == solved), None)
        if symbol is None:
            symbol = Symbol(rf"\mathrm{{solved}}_{len(self.solved)}", (INTEGER,) * timed + (STATE,))
            self.solved[symbol] = solved
        if not timed:
            return symbol
        t, s = Var("t", INTEGER), Var("s", STATE)
        return define(symbol.name, (t, s), choose(t >= model.first, symbol(t, s), _UNDEFINED))

    def _over_successors(self, node: Node) -> Node:
        """Σ_s' P(s' | s, a) f(s') as Σ_k chance(s, a, k) f(successor(s, a, k))."""
        if not (self._models and isinstance(node, Reduce) and node.fold == "sum"):
            return node
        factors, transition = factors_of(node.body), self._models[0][0].transition
        for at, factor in enumerate(factors):
            match factor:
                case Apply(table, (*source, after)) if table is transition and after is node.var:
                    if not any(after in free(each) for each in source):
                        assert isinstance(table, Symbol)
                        k = Var("k", BRANCH)
                        move = (*([] if is_timed(table) else [ZERO]), *source, k)
                        rest = define("", node.var, multiply(*factors[:at], *factors[at + 1 :]))
                        return sum_over(k, CHANCE(*move) * rest(SUCCESSOR(*move)))
        return node


def _worth(
    model: language.MDP, values: Table, time: Term, state: Term, action: Term | None
) -> Term:
    if action is None:
        return at_time(values, time, state)
    worth = model.lookahead(lambda after: at_time(values, time + 1, after), state, action, time)
    if model.last is None:
        return worth
    return choose(time > model.last, 0, choose(time >= model.first, worth, _UNDEFINED))


def _is_rational(node: Node) -> bool:
    match node:
        case Builtin("log" | "exp"):
            return node is _UNDEFINED
        case Power(_, exponent):
            return exponent.sort is INTEGER
    return True
