"""Symbols whose standard meaning is a formula in others, such as δ_t and G_{t:t+n}."""

from __future__ import annotations

from dataclasses import replace
from functools import cache, lru_cache

from bellcheck import notation
from bellcheck.glossary import Authority, Definition, Extent, Origin, head_of
from bellcheck.glossary.heads import fit, is_parameter
from bellcheck.language.terms import ACTION, STATE
from bellcheck.latex import parse
from bellcheck.latex.syntax import Bracket, Name, Node, Numeral
from bellcheck.latex.trees import bare, names_in, rewritten, spelled
from bellcheck.meaning import definitions, policies
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Value
from bellcheck.notation import Concept, Row, conventions, letters, mainly
from bellcheck.prose import Position


@cache
def _forms(row: Row) -> list[Definition]:
    made = []
    for title, text in row.forms.items():
        left, right = parse(text).chains[0].members
        head = head_of(left)
        assert head is not None
        origin = Origin(Authority.FORMULA, title, Extent.DOCUMENT, Position(sentence=-1))
        sorts = {letters.STATE.text: STATE, letters.ACTION.text: ACTION}
        made.append(
            Definition(head, right, origin, sorts, {conventions.REWARD_INDEX.question: "t+1"})
        )
    return made


def is_standard(definition: Definition) -> bool:
    return definition.origin.position.sentence < 0


def fitting(
    scope: Scope, row: Row, name: Name, call: Bracket | None
) -> dict[str, definitions.Match]:
    """The row's forms whose left side the use has."""
    if row.concept is Concept.MEAN_VALUE:
        name = bare(name)
    elif row.concept in (Concept.TD_ERROR, Concept.GAE):
        name = replace(name, sup=())
    elif any(isinstance(script, Numeral) for script in name.sub) and row.concept is Concept.RATIO:
        return {}
    found = {}
    for each in _forms(row):
        pairs = fit(each.head, name, call, lenient=False)
        if pairs and all(use for _, use in pairs):
            found[each.where] = each, pairs
    return found


def standard(scope: Scope, row: Row, name: Name, call: Bracket | None) -> Value:
    found = fitting(scope, row, name, call)
    shape = spelled(replace(next(iter(found.values()))[0].head.name, text=name.text))
    # Beside an estimate V and no Q, it is built on V; beside Q alone, on Q.
    tables = [n for n in names_in(*scope.reading.nodes) if mainly(n, *notation.TABLES)]
    on_values = all(mainly(n, Concept.VALUE) for n in tables) and any(
        not n.sub + n.sup for n in tables
    )
    on_pairs = bool(tables) and all(mainly(n, Concept.ACTION_VALUE) for n in tables)
    barred = {True} if on_values else {False} if on_pairs else set()
    options = [title for title, (each, _) in found.items() if _has_pairs(each) not in barred]
    answer = scope.choose(f"${shape}$ is", options or list(found), once=True)
    scope.explain(shape, answer)
    definition, pairs = found[answer]
    return definitions.use(scope, _respelled(definition, _own_letters(scope, row, name)), pairs)


def _has_pairs(form: Definition) -> bool:
    assert form.body is not None
    return any(mainly(name, Concept.ACTION_VALUE) for name in names_in(form.body))


@cache
def _latest(row: Row) -> Node:
    return parse(row.latest).chains[0].members[0]


def _own_letters(scope: Scope, row: Row, name: Name) -> tuple[tuple[Name, Name], ...]:
    """The formula's own spellings of γ, V, Q and b."""
    own = {
        letters.GAMMA: Name(scope.glossary.discount),
        letters.BEHAVIOUR: policies.behaviour(scope),
    }
    marks = tuple(s for s in name.sup if policies.is_policy(scope, s))
    written = [n for n in names_in(*name.sup, *scope.reading.nodes) if mainly(n, *notation.TABLES)]
    estimates = [n for n in written if not policies.named_in(scope, n.sub + n.sup) or n.accent]
    for usual, concept in (
        (letters.VALUE, Concept.VALUE),
        (letters.ACTION_VALUE, Concept.ACTION_VALUE),
    ):
        same = [n for n in estimates or written if mainly(n, concept) and n != name]
        if marks:
            own[usual] = replace(usual, sup=marks)
        elif same and same[0].accent != "bar":
            kept = tuple(s for s in same[0].sub if is_parameter(s) or policies.named_in(scope, [s]))
            counted = any(letters.STEPS.has(n) for n in names_in(*same[0].sub)) and not kept
            own[usual] = replace(same[0], sub=(_latest(row),) if counted and row.latest else kept)
    return tuple(own.items())


@lru_cache(maxsize=256)
def _respelled(definition: Definition, own: tuple[tuple[Name, Name], ...]) -> Definition:
    spellings = dict(own)

    def change(node: Node) -> Node | None:
        if not isinstance(node, Name) or bare(node) not in spellings:
            return None
        new = spellings[bare(node)]
        return replace(new, sup=new.sup + node.sup)

    assert definition.body is not None
    return replace(definition, body=rewritten(definition.body, change))
