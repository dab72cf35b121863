"""A toy example whose outcomes have names, such as "rain" and "no rain"."""

from __future__ import annotations

from itertools import zip_longest

from bellcheck import notation
from bellcheck.language import build
from bellcheck.language.terms import Member, Sort, Term, add, as_term
from bellcheck.latex.syntax import Bracket, Cases, Name, Node, Product
from bellcheck.latex.trees import factors_of, is_word, spelled, walk
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.scope import Scope
from bellcheck.notation import Concept, mainly


def named_by(body: Node | None) -> Sort | None:
    """The outcomes of a definition by cases whose conditions are all words."""
    if not isinstance(body, Cases):
        return None
    words = [when.text for _, when in body.rows if isinstance(when, Name) and is_word(when)]
    return Sort("case", tuple(words)) if len(set(words)) == len(body.rows) > 1 else None


def named(scope: Scope) -> Sort | None:
    return scope.glossary.outcomes


def _cases(scope: Scope, name: Name) -> Cases | None:
    for definition in scope.glossary.defining(name)[:1]:
        body = definition.body
        if isinstance(body, Cases) and named_by(body) is named(scope) is not None:
            return body
    return None


def _word(scope: Scope, call: Bracket | None) -> str | None:
    sort = scope.glossary.outcomes
    match call:
        case Bracket(items=(Name(text),), given=()) if sort is not None and text in sort.members:
            return text
    return None


def concerns(scope: Scope, name: Name, call: Bracket | None) -> bool:
    drawn = call is None and scope.outcome is not None and is_random(scope, name)
    return drawn or _word(scope, call) is not None


def is_random(scope: Scope, name: Name) -> bool:
    return not name.sub and _cases(scope, name) is not None


def is_drawn_in(scope: Scope, body: Node) -> bool:
    """Whether the example's random variable stands in the body, with no outcome named."""
    for node in walk(body):
        factors = (
            factors_of(node)
            if node is body or isinstance(node, Product)
            else getattr(node, "terms", ())
        )
        for factor, after in zip_longest(factors, factors[1:]):
            if (
                isinstance(factor, Name)
                and is_random(scope, factor)
                and not isinstance(after, Bracket)
            ):
                return True
    return False


def value(scope: Scope, name: Name, call: Bracket | None) -> Term:
    word = _word(scope, call) or scope.outcome or ""
    cases = _cases(scope, name)
    if cases is not None:
        return scope.number(next(v for v, when in cases.rows if when == Name(word, "text")))
    if not mainly(name, Concept.TRANSITION):
        raise Unreadable(f"${spelled(name)}$ is not defined for this outcome", name)
    return chances(scope)[word]


def chances(scope: Scope) -> dict[str, Term]:
    """Each outcome's probability: as stated, the remainder for the last unstated, else any."""
    sort = scope.glossary.outcomes
    assert sort is not None
    stated: dict[str, Term] = {}
    for letter in sorted(notation.letters_for(Concept.TRANSITION)):
        for definition in scope.glossary.defining(Name(letter))[::-1]:
            word = _word(scope, definition.head.call)
            if word is not None and definition.body is not None:
                inner = scope.entering(definition).but(numeric_parameters=True)
                stated[word] = inner.number(definition.body)
    missing = [word for word in sort.members if word not in stated]
    if len(missing) == len(sort.members):
        law = build.distribution("p", sort)
        return {word: law(Member(sort, at)) for at, word in enumerate(sort.members)}
    if len(missing) > 1:
        raise Unreadable("the probabilities of the example's outcomes are not all stated")
    return stated | {word: as_term(1) - add(*stated.values()) for word in missing}


def mean(scope: Scope, body: Node) -> Term:
    weighed = chances(scope).items()
    return add(*(chance * scope.but(outcome=word).number(body) for word, chance in weighed))
