"""The small edits that might mend a formula, a function for each kind of slip."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from bellcheck.audit.sites import Change, Site, patched
from bellcheck.audit.slips import factors, forms, laws, names

Kind = Callable[[Site], Iterator[Change]]
KINDS: tuple[Kind, ...] = (
    factors.discounts,
    laws.lost_conditions,
    laws.lost_actions,
    names.index_shifts,
    names.member_swaps,
    forms.signs,
    names.namesakes,
    forms.wrong_operators,
    forms.brackets,
    forms.complements,
    forms.ratios,
    laws.directions,
    laws.lost_weights,
    factors.summed_values,
    names.tables,
    factors.powers,
    factors.lost_factors,
    names.counter_swaps,
    factors.scales,
    factors.constants,
    forms.whole_terms,
    factors.policy_weights,
)


# A bound is mended by many edits that only make it useless, so fewer are tried, in this order.
BOUND_KINDS = (
    forms.wrong_operators,
    names.namesakes,
    factors.policy_weights,
    factors.constants,
    factors.scales,
    names.index_shifts,
    names.member_swaps,
    factors.discounts,
    forms.inner_signs,
)
# What goes wrong when terms and factors are moved to the other side.
REARRANGING_KINDS = (
    forms.signs,
    forms.ratios,
    factors.coefficients,
    factors.numbers,
    factors.constants,
    factors.powers,
    factors.lost_factors,
    factors.discounts,
    factors.scales,
)
# Where nothing is known of the symbols, an edit of a condition or a name shows nothing.
_OF_AN_MDP = (
    laws.lost_conditions,
    laws.lost_actions,
    laws.directions,
    names.namesakes,
    names.tables,
    factors.scales,
    factors.policy_weights,
    forms.whole_terms,
)
UNINTERPRETED_KINDS = (
    *(each for each in KINDS if each not in _OF_AN_MDP),
    factors.coefficients,
    laws.labels,
    laws.givens,
    laws.scores,
    factors.numbers,
)
# What is defined is never negated or scaled, but it can have a wrong index.
DEFINED_KINDS = (names.index_shifts, names.member_swaps, names.namesakes)


def changes(site: Site, kinds: Sequence[Kind]) -> list[Change]:
    distinct: dict[str, Change] = {}
    for kind in kinds:
        for change in kind(site):
            key = "".join(patched(site.text, change).split())
            if key not in distinct or (change.is_typo and not distinct[key].is_typo):
                distinct[key] = change
    return list(distinct.values())
