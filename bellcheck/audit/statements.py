"""From the chains of a formula to the statements that they make together."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from bellcheck import codes
from bellcheck.audit.statement import Setting, Statement, locate, tidy_latex
from bellcheck.documents import Formula
from bellcheck.findings import Finding, Verdict
from bellcheck.latex.syntax import Bracket, Chain, Dots, Name, Node, Operator, Parsed, Sum, Unparsed
from bellcheck.meaning.shapes import walk


def is_substantial(chain: Chain) -> bool:
    """Whether an inline chain asserts enough for a reader to ask if it was checked."""
    nodes = walk(*chain.members)
    heavy = any(isinstance(node, Operator | Sum) for node in nodes) and len(nodes) > 14
    return heavy and any(link.step is not None for link in chain.links)


def listed_names(node: Node) -> list[Name]:
    items = node.items if isinstance(node, Bracket) else (node,)
    return [item for item in items if isinstance(item, Name)]


def of_formula(
    formula: Formula, parsed: Parsed, last: tuple[Node, str] | None, setting: Setting
) -> Iterator[tuple[Chain, Statement | Finding]]:
    """Each chain with its statement, or with a finding if it makes none. "Where" rows go first."""
    chains = parsed.chains
    explained = next((at for at, chain in enumerate(chains) if chain.joint == "where"), len(chains))
    for at in (*range(explained, len(chains)), *range(explained)):
        chain = chains[at]
        made = _statement(formula, parsed, chain, last, setting)
        if isinstance(made, Statement):
            made = _in_logic(made, chains, at, defines=at >= explained)
        if made is not None:
            yield chain, made


def _statement(
    formula: Formula, parsed: Parsed, chain: Chain, last: tuple[Node, str] | None, setting: Setting
) -> Statement | Finding | None:
    members, links, borrowed = list(chain.members), list(chain.links), None
    if chain.continues and last is not None:
        members, borrowed = [last[0], *members], last[1]
    elif chain.continues:
        links = links[1:]
    for at in reversed(range(1, len(members) - 1)):
        if isinstance(members[at], Dots) and links[at - 1].sign in ("=", links[at].sign):
            del members[at], links[at - 1]
    if not links:
        problem = next((node for node in members if isinstance(node, Unparsed)), None)
        if problem is None or not formula.display:
            return None
        code = codes.PAST_LIMIT if problem.past_limit else codes.NOT_PARSED
        text = tidy_latex(formula.latex[chain.span[0] : chain.span[1]])[:2000]
        return Finding(Verdict.UNCHECKED, text, problem.reason, code, locate(formula, chain.span))
    if chain.side_word in ("exists", "iff") or (chain.side_word == "if" and not chain.sides):
        setting = setting.vetoed("it comes with a condition that was not understood")
    if any(
        re.search(r"assum|hypoth|^def\b|\bif\b|\bonly\b", r, re.IGNORECASE) for r in chain.remarks
    ):
        setting = setting.vetoed("a remark beside it makes an assumption")
    signs = {link.sign for link in links}
    if "<" in signs and signs & set(">≥"):
        setting = setting.vetoed("its < and > may be angle brackets")
    setting = replace(setting, short=not formula.display and not is_substantial(chain))
    own = tuple(m for m in parsed.misprints if chain.span[0] <= m.span[0] <= chain.span[1] + 1)
    return Statement(
        formula, tuple(members), tuple(links), chain.span, chain.sides, (), own, borrowed, setting
    )


def _in_logic(
    statement: Statement, chains: tuple[Chain, ...], at: int, *, defines: bool
) -> Statement:
    """Tie a statement to the chains that it follows from, or is a condition of."""
    chain, setting = chains[at], statement.setting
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
        setting = replace(
            setting, vetoes=(*setting.vetoes, "it is a condition"), assumed=True, explicit=False
        )
    if "or" in (chain.joint, following) or (chain.joint in ("implies", "iff") and not premises):
        setting = setting.vetoed("it is part of a larger statement")
    if any(_may_be_a_factor(each) for each in chains[max(at, 1) : at + 2]):
        setting = setting.vetoed("a row may go on from the one above")
    if chain.joint == "iff" and premises:
        setting = setting.vetoed("it may be one half of a definition")
    return replace(
        statement, premises=premises, setting=replace(setting, defines=setting.defines or defines)
    )


def _may_be_a_factor(chain: Chain) -> bool:
    first = chain.members[0]
    return isinstance(first, Bracket) and first.kind == "[" and not first.sub and not chain.joint


def _is_constraint(chains: tuple[Chain, ...], at: int) -> bool:
    return any(chain.joint == "subject" for chain in chains[:at])
