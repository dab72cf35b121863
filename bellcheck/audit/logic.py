"""From the chains of a formula to the statements that they make together."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from bellcheck import codes, notation, prose
from bellcheck.audit.statement import Stance, Statement, locate, tidy_latex
from bellcheck.documents import Formula
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Glossary, head_of
from bellcheck.latex.syntax import (
    Bracket,
    Chain,
    Dots,
    Name,
    Node,
    Numeral,
    Operator,
    Parsed,
    Sum,
    Unparsed,
)
from bellcheck.latex.trees import factors_of, names_in, slots_of, stem, walk
from bellcheck.meaning.conditions import SIGNS
from bellcheck.notation import Concept, letters, mainly
from bellcheck.prose import Mood

_VALUE = re.compile(r"([^=]+)= *[0-9.]+")  # As over the sign in 1 / (1 − γ) = 10.


def is_substantial(chain: Chain) -> bool:
    """Whether an inline chain asserts enough for a reader to ask if it was checked."""
    nodes = walk(*chain.members)
    heavy = any(isinstance(node, Operator | Sum) for node in nodes) and len(nodes) > 14
    return heavy and any(link.step is not None for link in chain.links)


def is_exact(chain: Chain) -> bool:
    return bool(chain.links) and all(
        link.sign in SIGNS or link.sign in ("≠", ":=") for link in chain.links
    )


def defines(glossary: Glossary, chain: Chain) -> bool:
    """Whether the chain opens by giving a sampled quantity, such as G_t, in terms of others."""
    head = None if chain.continues else head_of(chain.members[0])
    if head is None or not glossary.means(head.name, *notation.SAMPLED):
        return False
    return stem(head.name) not in map(stem, names_in(chain.members[1]))


def is_judged(glossary: Glossary, chain: Chain) -> bool:
    """Whether an inline chain does more than place a symbol or relate some counters."""
    signs = [link.sign for link in chain.links]
    nodes = walk(*chain.members)
    if chain.continues or (signs == ["∈"] and not any(isinstance(n, Operator) for n in nodes)):
        return False
    names = names_in(*chain.members)
    return not names or not all(mainly(n, *notation.INTEGERS) and not n.sub for n in names)


def statements(
    formula: Formula, parsed: Parsed, last: tuple[Node, str] | None, stance: Stance
) -> Iterator[tuple[Chain, Statement | Finding]]:
    """Each chain with its statement, or with a finding if it makes none. "Where" rows go first."""
    chains = parsed.chains
    explained = next((at for at, chain in enumerate(chains) if chain.joint == "where"), len(chains))
    for at in (*range(explained, len(chains)), *range(explained)):
        chain = chains[at]
        made = _statement(formula, parsed, chain, last, stance)
        if isinstance(made, Statement):
            made = _in_logic(made, chains, at, defines=at >= explained)
        if made is not None:
            yield chain, made
        if isinstance(made, Statement) and chain.joint == "iff" and made.premises:
            # The other direction, which the chain before states under this one.
            earlier = _statement(formula, parsed, chains[at - 1], last, stance)
            if isinstance(earlier, Statement):
                defines = head_of(chains[at - 1].members[0]) and len(walk(*earlier.members)) < 6
                converse = replace(earlier, premises=(chain,))
                yield (
                    chains[at - 1],
                    converse.hindered("it may define its left side") if defines else converse,
                )


def _statement(
    formula: Formula, parsed: Parsed, chain: Chain, last: tuple[Node, str] | None, stance: Stance
) -> Statement | Finding | None:
    members, links, borrowed = list(chain.members), list(chain.links), None
    if chain.continues and last is not None:
        members, borrowed = [last[0], *members], last[1]
    elif chain.continues:
        links = links[1:]
    after_dots = []
    for at in reversed(range(1, len(members) - 1)):
        if isinstance(members[at], Dots) and links[at - 1].sign in ("=", links[at].sign):
            after_dots.append(links[at])
            del members[at], links[at - 1]
    if not links:
        problem = next((node for node in members if isinstance(node, Unparsed)), None)
        if problem is None or not formula.display:
            return None
        code = codes.PAST_LIMIT if problem.past_limit else codes.NOT_PARSED
        text = tidy_latex(formula.latex[chain.span[0] : chain.span[1]])[:2000]
        return Finding(Verdict.UNCHECKED, text, problem.reason, code, locate(formula, chain.span))
    signs = {link.sign for link in links}
    obstacles = {
        "it comes with a condition that was not understood": chain.side_word in ("exists", "iff")
        or (chain.side_word == "if" and not chain.sides),
        "a remark beside it makes an assumption": any(map(prose.supposes, chain.remarks)),
        "a remark beside it gives a value": any(map(_gives_a_value, chain.remarks)),
        "it is the reason for the row before, and may rest on that row's conditions": chain.joint
        == "since",
        "it gives orders of growth": any(map(_is_order_of_growth, walk(*members))),
        "its < and > may be angle brackets": bool(signs & set("<>≥"))
        and _has_angles(parsed, formula),
    }
    tiny = len(walk(*members)) <= len(members) and not stance.claimed and borrowed is None
    stance = replace(stance, short=not formula.display and not is_substantial(chain))
    # b(a | s) > 0 says that b covers another policy, or is soft.
    chance = head_of(members[0]) and members[1:] == [Numeral("0")] and signs == {">"}
    tiny = tiny or (bool(chance) and not stance.claimed)
    if signs == {"←"} and stance.mood in (Mood.SUPPOSED, Mood.CONDITION):
        stance = replace(stance, mood=Mood.ASSERTED)  # An assignment is no condition.
    obstacles["it is too short to tell from a condition"] = tiny and bool(signs & set("≤<≥>"))
    own = tuple(m for m in parsed.misprints if chain.span[0] <= m.span[0] <= chain.span[1] + 1)
    made = Statement(
        formula, tuple(members), tuple(links), chain.span, chain.sides, (), own, borrowed, stance
    )
    made = replace(made, after_dots=tuple(after_dots))
    for obstacle in (reason for reason, applies in obstacles.items() if applies):
        made = made.hindered(obstacle)
    return made


def _is_order_of_growth(node: Node) -> bool:
    return any(
        letters.ORDER.has(name) and isinstance(call, Bracket) and len(slots_of(call)) == 1
        for name, call in pairwise(factors_of(node))
    )


def _has_angles(parsed: Parsed, formula: Formula) -> bool:
    """Whether a < that is typed as such is followed by a >, as in <f, g>."""
    typed = (formula.latex[slice(*link.span)] for each in parsed.chains for link in each.links)
    return (
        re.search("<.*>", "".join(sign for sign in typed if sign in ("<", ">", ">="))) is not None
    )


def _in_logic(
    statement: Statement, chains: tuple[Chain, ...], at: int, *, defines: bool
) -> Statement:
    """Tie a statement to the chains that it follows from, or is a condition of."""
    chain, stance = chains[at], statement.stance
    following = chains[at + 1].joint if at + 1 < len(chains) else ""
    premises: tuple[Chain, ...] = ()
    if chain.joint in ("implies", "iff") and at and chains[at - 1].links:
        premises = (chains[at - 1],)
    if following == "if" and chains[at + 1].links:
        premises = (chains[at + 1],)
    if (
        following in ("implies", "iff")
        or chain.joint in ("if", "subject")
        or _is_constraint(chains, at)
    ):
        stance = replace(stance, mood=Mood.CONDITION, claimed=False, premise=True)
    elif defines and stance.is_asserted:
        stance = replace(stance, mood=Mood.DEFINED)
    statement = replace(statement, premises=premises, stance=stance)
    if "or" in (chain.joint, following) or (chain.joint == "iff" and not premises):
        statement = statement.hindered("it is part of a larger statement")
    if any(_may_be_a_factor(each) for each in chains[max(at, 1) : at + 2]):
        statement = statement.hindered("a row may go on from the one above")
    return statement


def _may_be_a_factor(chain: Chain) -> bool:
    first = chain.members[0]
    return isinstance(first, Bracket) and first.kind == "[" and not first.sub and not chain.joint


def _is_constraint(chains: tuple[Chain, ...], at: int) -> bool:
    return any(chain.joint == "subject" for chain in chains[:at])


def _gives_a_value(remark: str) -> bool:
    """The t = 0 over a term of a sum only says which term it is."""
    found = _VALUE.fullmatch(remark)
    return found is not None and not mainly(Name(found[1].strip()), Concept.TIME)
