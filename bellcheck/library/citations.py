"""A theorem applied to other policies, models or tables than those that it was stated for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from bellcheck.language import terms as t
from bellcheck.language.build import equal, for_all, gradient, indices_of, sum_over
from bellcheck.language.claims import Claim
from bellcheck.language.mdp import HORIZON, MDP
from bellcheck.language.standard import choice_of
from bellcheck.language.traversal import free, free_vars, inlined, substitute

if TYPE_CHECKING:
    from bellcheck.library.theorem import Theorem

Replacement = tuple[t.Symbol | t.Var, t.Table | t.Term]


@dataclass(frozen=True)
class Citation:
    theorem: Theorem
    replacements: tuple[Replacement, ...] = ()
    moving: tuple[t.Symbol, ...] = ()

    def differentiated(self, *moving: t.Symbol) -> Citation:
        """An equation that holds for every policy stays one under the gradient."""
        claim = self.claim
        if claim.given or not isinstance(claim.statement, t.Compare) or claim.statement.sign != "=":
            raise t.ClaimError(f"{self.theorem.name} is no plain equation, to be differentiated")
        gradient(claim.statement.left, *moving)
        return replace(self, moving=moving)

    @property
    def claim(self) -> Claim:
        """The theorem as it was stated."""
        claim = self.theorem.claim
        if not isinstance(claim, Claim) or claim.exists or claim.only:
            raise t.ClaimError(
                f"{self.theorem.name} cannot be cited: it is no claim about all MDPs"
            )
        return claim

    @property
    def _times(self) -> tuple[t.Condition, ...]:
        """Hypotheses such as 1 ≤ t ≤ H, if there are no others: it is cited for all such times."""
        given = tuple(self.claim.given)
        is_range = all(getattr(each, "over", None) is t.INTEGER for each in free(t.And(given)))
        return given if is_range else ()

    def applied(self, condition: t.Condition) -> t.Condition:
        """A condition in the theorem's terms, for all values of its unconstrained variables."""
        constrained = () if self._times else free_vars(t.And(tuple(self.claim.given)))
        if self._times:
            condition = t.Or((t.Not(t.And(self._times)), condition))
        fixed = {*constrained, *dict(self.replacements), HORIZON}
        general = for_all([each for each in free_vars(condition) if each not in fixed], condition)
        result: t.Condition = inlined(substitute(general, dict(self.replacements)))
        return result

    @property
    def conclusion(self) -> t.Condition:
        return self._differentiated(self.applied(self.claim.statement))

    def _differentiated(self, condition: t.Condition) -> t.Condition:
        if not self.moving:
            return condition
        if isinstance(condition, t.ForAll):
            return t.ForAll(condition.var, self._differentiated(condition.body))
        assert isinstance(condition, t.Compare)
        return equal(
            gradient(condition.left, *self.moving), gradient(condition.right, *self.moving)
        )

    @property
    def hypotheses(self) -> tuple[t.Condition, ...]:
        return () if self._times else tuple(map(self.applied, self.claim.given))

    def ranges(self) -> Iterator[t.Condition]:
        """That each replacement lies in the range of what it replaces."""
        for old, new in self.replacements:
            if isinstance(old, t.Var):
                assert isinstance(new, t.Term)
                yield from [new >= 0] if old.over is t.INTEGER else ()
            elif isinstance(new, t.Table) and getattr(new, "domain", None) is not old.domain:
                yield from _within(new, old.domain)


def _within(table: t.Table, domain: t.Interval | t.Distribution) -> Iterator[t.Condition]:
    at = indices_of(table)
    entry = inlined(table(*at))
    # A free integer is not negative, but a symbol's range holds at negative times too.
    entries = [entry]
    for time in (each for each in at if each.over is t.INTEGER):
        entries += [substitute(each, {time: -time}) for each in entries]
    for entry in entries:
        match domain:
            case t.Distribution(over, positive):
                yield for_all(at, entry > 0 if positive else entry >= 0)
                yield for_all(at[:-over], equal(sum_over(at[-over:], entry), 1))
            case t.Interval(low, high, open_low, open_high):
                if low is not None:
                    yield for_all(at, entry > low if open_low else entry >= low)
                if high is not None:
                    yield for_all(at, entry < high if open_high else entry <= high)


def cite(theorem: Theorem, changes: Mapping[Any, Any]) -> Citation:
    t.require(changes, Mapping, "at() takes a dictionary, such as {pi: other}")
    present = free(Citation(theorem).claim.whole)
    found: list[Replacement] = []
    for old, new in changes.items():
        if isinstance(old, MDP):
            found += [pair for pair in _of_model(old, new) if pair[0] in present]
            continue
        if isinstance(old, t.Table) and choice_of(old):
            found.append(_replacement(_ties(old), _ties(new)))
            continue
        symbol = old.table if isinstance(old, t.Apply) and not old.args else old
        if not isinstance(symbol, t.Symbol | t.Var) or symbol not in present:
            raise t.ClaimError(f"{theorem.name} has no arbitrary {t.shown(old)} to replace")
        found.append(_replacement(symbol, new))
    return Citation(theorem, tuple(pair for pair in found if pair[0] is not pair[1]))


def _of_model(old: MDP, new: object) -> Iterator[Replacement]:
    if not isinstance(new, MDP):
        raise t.ClaimError(f"a model is replaced by a model, not by {t.shown(new)}")
    if (old.first, old.last, old.best) != (new.first, new.last, new.best):
        raise t.ClaimError("a model is replaced by one with the same times and the same aim")
    for part in ("transition", "reward", "start", "outcomes", "discount"):
        before, after = getattr(old, part), getattr(new, part)
        symbol = before.table if isinstance(before, t.Apply) else before
        if before is not after:
            if not isinstance(symbol, t.Symbol):
                raise t.ClaimError(f"the model's {part} is not arbitrary, so it cannot be replaced")
            yield _replacement(symbol, after)
    yield _ties(old.optimal_policy()), _ties(new.optimal_policy())


def _ties(policy: object) -> t.Symbol:
    """A greedy policy is arbitrary only in how it breaks ties."""
    match choice_of(policy) if isinstance(policy, t.Table) else None:
        case t.Function(_, _, t.ArgMax(_, _, t.Apply(t.Symbol() as preference, _))):
            return preference
    raise t.ClaimError(f"a greedy policy is replaced by a greedy policy, not by {t.shown(policy)}")


def _replacement(old: t.Symbol | t.Var, new: object) -> Replacement:
    if isinstance(old, t.Var):
        if isinstance(new, t.Term | int) and t.as_term(new).sort is old.over:
            return old, t.as_term(new)
        raise t.ClaimError(f"{old.name} is replaced by a term of the sort '{old.over.name}'")
    if isinstance(new, t.Term | int | Fraction) and not old.takes:
        new = t.Function("", (), t.as_term(new))
    elif callable(new) and not isinstance(new, t.Table):
        new = _tabulated(old, new)
    if not isinstance(new, t.Table) or new.sorts != old.takes:
        takes = ", ".join(sort.name for sort in old.takes)
        raise t.ClaimError(f"{old.name} is replaced by a table of ({takes}), not by {t.shown(new)}")
    result = new(*indices_of(new)).sort
    if result is not old.result and (result.finite or old.result.finite):
        raise t.ClaimError(f"{old.name} is replaced by a table with values of its own sort")
    return old, new


def _tabulated(old: t.Symbol, function: Callable[..., t.Value]) -> t.Function:
    trial = [t.Var(f"trial {place}", sort) for place, sort in enumerate(old.takes)]
    try:
        body = t.as_term(function(*trial))
    except TypeError as error:
        raise t.ClaimError(f"{old.name} takes {len(trial)} arguments: {error}") from error
    params = indices_of(old, body)
    return t.Function("", params, substitute(body, dict(zip(trial, params, strict=True))))
