"""Notation as tables, a file a topic. No file outside this package tests for a letter."""

from __future__ import annotations

from functools import cache
from typing import TypeGuard

from bellcheck.latex.syntax import Name, Node
from bellcheck.notation import indices, information, model, policies, returns, values
from bellcheck.notation.concepts import Concept, Property
from bellcheck.notation.rows import Row, Use

__all__ = ["ROWS", "Concept", "Property", "Row", "Use", "letters_for", "rows_of", "written_as"]

# Where two rows fit one use, the earlier wins.
ROWS = (
    *returns.ROWS,
    *information.ROWS,
    *values.ROWS,
    *policies.ROWS,
    *model.ROWS,
    *indices.ROWS,
)
INTEGERS = (Concept.TIME, Concept.COUNT, Concept.HORIZON)
PAYMENTS = (Concept.REWARD, Concept.COST)
TABLES = (Concept.VALUE, Concept.ACTION_VALUE)
LAWS = (Concept.LAW, Concept.INITIAL_LAW, Concept.OCCUPANCY, Concept.STATIONARY_LAW)
SAMPLED = (Concept.REWARD, Concept.RETURN, Concept.TD_ERROR, Concept.RATIO)
SCALARS = (
    Concept.DISCOUNT,
    Concept.STEP_SIZE,
    Concept.TRACE_DECAY,
    Concept.TOLERANCE,
    Concept.NUMBER,
)


@cache
def rows_of(concept: Concept) -> tuple[Row, ...]:
    return tuple(row for row in ROWS if row.concept is concept)


@cache
def rows_for(letter: str) -> tuple[Row, ...]:
    return tuple(row for row in ROWS if letter in row.letters.split())


@cache
def letters_for(*concepts: Concept) -> frozenset[str]:
    return frozenset(x for each in concepts for row in rows_of(each) for x in row.letters.split())


def written_as(node: Node, *concepts: Concept) -> TypeGuard[Name]:
    """Whether the field writes one of the concepts with the node's letter."""
    return isinstance(node, Name) and node.text in letters_for(*concepts)


@cache
def main_letters(*concepts: Concept) -> frozenset[str]:
    return frozenset(x for each in concepts for x in rows_of(each)[0].letters.split())


def mainly(node: Node, *concepts: Concept) -> TypeGuard[Name]:
    """Whether the node's letter is in the first, usual row of one of the concepts."""
    return isinstance(node, Name) and node.text in main_letters(*concepts)


_RETURNS = (Concept.RETURN, Concept.N_STEP_RETURN, Concept.LAMBDA_RETURN)
# A noun that is only a vaguer word for what the letter already says, as "function" is for V.
REFINES: dict[Concept, tuple[Concept, ...]] = {
    Concept.FUNCTION: (*TABLES, Concept.OPERATOR, Concept.PARAMETER, Concept.POLICY),
    Concept.VALUE: (*TABLES, Concept.OBJECTIVE, Concept.OPERATOR, Concept.ADVANTAGE),
    Concept.ACTION_VALUE: TABLES,
    Concept.OBJECTIVE: (*TABLES, Concept.AVERAGE_REWARD),
    Concept.LAW: (Concept.TRANSITION, Concept.POLICY),
    Concept.RETURN: (*TABLES, *_RETURNS, Concept.OBJECTIVE),
    Concept.REWARD: (*TABLES, *_RETURNS, Concept.OBJECTIVE, Concept.AVERAGE_REWARD),
    Concept.COST: (*TABLES, *_RETURNS, Concept.OBJECTIVE),
    Concept.NUMBER: SCALARS,
}
