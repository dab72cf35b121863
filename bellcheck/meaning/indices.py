"""Letters as states, actions and integers: their sorts, their binding and their aliases."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

from bellcheck import notation
from bellcheck.language import build
from bellcheck.language.terms import (
    ACTION,
    INTEGER,
    OUTCOME,
    STATE,
    At,
    Member,
    Sort,
    Term,
    Var,
    add,
    as_term,
    multiply,
)
from bellcheck.latex.syntax import (
    Bracket,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Relation,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    is_plain_bracket,
    is_word,
    letters_in,
    names_in,
    operators_in,
    per_node,
    scripts_of,
    spelled,
    unwrapped,
    walk,
)
from bellcheck.meaning import models
from bellcheck.meaning.problems import Misfit, OutOfScope, Unreadable
from bellcheck.meaning.reading import Index, Need, Occurrence
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.setting import free_clock, present, reward_lag
from bellcheck.meaning.tensors import Maximisers
from bellcheck.meaning.times import constant, tidy
from bellcheck.notation import Concept, conventions, letters, mainly, written_as

# The sort of an index of which nothing is known.
ELEMENT = Sort("element")
INTEGER_LETTERS = notation.letters_for(*notation.INTEGERS)
ONE_SAMPLE = "identical samples"
_LARGEST_INTEGER = 64


def sort_fact(scope: Scope, letter: str) -> Hashable:
    return Need.SORT, scope.within[-1] if scope.within else "", letter.lower()


def sort_of(scope: Scope, name: Name) -> Sort | None:
    """The sort that the letter is known to have."""
    letter = name.text.lower()
    if name.font in ("cal", "bb") or len(letter) > 1:
        return None
    inherited = scope.within[-1].sorts.get(letter) if scope.within else None
    known: Sort | None = scope.reading.facts.get(sort_fact(scope, letter), inherited)
    return scope.glossary.sorts.get(letter) if known is None else known


def learn_sort(scope: Scope, name: Name, sort: Sort) -> None:
    known = sort_of(scope, name)
    if known is sort:
        return
    firm = known not in (None, ELEMENT) and (
        name.text.lower() in letters.FIRM_INDICES
        or sort_fact(scope, name.text) in scope.reading.facts
    )
    if firm or letters.NEVER_INDICES.has(name) or name.font in ("cal", "bb") or is_word(name):
        problem = Misfit if letters.FIRM_INDICES.has(name) else Unreadable
        raise problem(f"${spelled(name)}$ stands where one {sort.name} is needed", name)
    scope.reading.need(sort_fact(scope, name.text), sort)


def is_integer(scope: Scope, node: Node) -> bool:
    """Whether the node is written like an integer."""
    match node:
        case Numeral(text):
            return text.isdigit()
        case Name(text, font, "", _, (), ()) if not font or (font == "bold" and text.islower()):
            known = sort_of(scope, node)
            counts = isinstance(scope.bound.get(("integer", spelled(node))), Term)
            return counts or known is INTEGER or (known is None and text in INTEGER_LETTERS)
        case Sum(parts, _) | Product(parts):
            return all(is_integer(scope, part) for part in parts)
        case Bracket(items=(item,)) if is_plain_bracket(node):
            return is_integer(scope, item)
    return False


def is_bound(scope: Scope, name: Name) -> bool:
    return any((kind, spelled(name)) in scope.bound for kind in ("integer", "index"))


def integer(scope: Scope, node: Node) -> Term:
    match node:
        case Numeral(text) if text.isdigit():
            if len(text) > 2 or int(text) > _LARGEST_INTEGER:
                raise OutOfScope(f"the index {text[:20]} belongs to one example", node)
            return as_term(int(text))
        case Name(sub=(), sup=()):
            return _integer_name(scope, node)
        case Sum(terms, signs) if "±" not in signs:
            pairs = zip(signs, terms, strict=True)
            return tidy(add(*(integer(scope, t) * (-1 if s == "-" else 1) for s, t in pairs)))
        case Product((Operator("min" | "max" as kind, (), ()), Bracket(items=items))):
            pick = build.minimum if kind == "min" else build.maximum
            return pick(*(integer(scope, item) for item in items))
        case Product(factors):
            return multiply(*(integer(scope, f) for f in factors if not isinstance(f, Mark)))
        case Bracket(items=(item,)) if is_plain_bracket(node):
            return integer(scope, item)
    raise Unreadable(f"${spelled(node)}$ is not read as a time or a count", node)


def _integer_name(scope: Scope, name: Name) -> Term:
    spelling, reading = spelled(name), scope.reading
    found: Term | None = scope.bound.get(("integer", spelling))
    if found is not None:
        return found
    if _key(scope, name) in scope.bound or sort_of(scope, name) not in (None, INTEGER):
        learn_sort(scope, name, INTEGER)
    counts = name.text in INTEGER_LETTERS or mainly(name, Concept.TRAJECTORY)
    if not counts and sort_of(scope, name) is not INTEGER:
        if sort_of(scope, name) is None and _is_limit(scope, name):
            reading.need(sort_fact(scope, name.text), INTEGER)
        raise Unreadable(f"${spelling}$ is not read as a time or a count", name)
    var = Var(spelling, INTEGER)
    reading.occurrences.append(Occurrence(reading.member, name, var))
    return (reading.concrete or {}).get(spelling, var)


def _is_limit(scope: Scope, name: Name) -> bool:
    """Whether a plain letter is in a limit of a sum."""
    sums = (each for node in scope.reading.nodes for each in operators_in(node, "sum", "prod"))
    plain = name.text.isascii() and not (name.font or letters.NEVER_INDICES.has(name))
    return plain and any(each.sup and name in names_in(*scripts_of(each)) for each in sums)


def time_of(scope: Scope, name: Name) -> Term | None:
    """The time in a subscript. A sample's number beside it, as in s_{i,t}, is passed over."""
    scripts = name.sub
    if len(scripts) == 1 and letters.LABELS.has(scripts[0]) and _numbers_members(scope):
        return None
    if len(scripts) == 1 and isinstance(scripts[0], Product):
        scripts = scripts[0].factors
    if len(scripts) == 2 and letters.SAMPLES.has(scripts[0]):
        scripts = scripts[1:]
        _one_sample(scope)
    elif len(name.sub) == 1:
        scripts = name.sub
    if len(scripts) != 1 or not (is_integer(scope, scripts[0]) or _may_count(scope, scripts[0])):
        return None
    time = integer(scope, scripts[0])
    scope.reading.clocks[time] = None
    return time


def _numbers_members(scope: Scope) -> bool:
    """In P(s_j | s_i, a), nothing counts with i or j, and no action goes with its state."""
    nodes = scope.reading.nodes
    numbered = [n for n in names_in(*nodes) if any(map(letters.LABELS.has, names_in(*n.sub)))]
    kinds = {(name.sub, sort_of(scope, name)) for name in numbered}
    summed = (n for each in walk(*nodes) if isinstance(each, Operator) for n in bound_names(each))
    return (
        not (scope.within or scope.random or any(map(letters.LABELS.has, summed)))
        and all(letters.LABELS.has(sub[0]) and sort in (STATE, ACTION) for sub, sort in kinds)
        and len(kinds) == len(dict(kinds))
    )


def _may_count(scope: Scope, script: Node) -> bool:
    """Whether a subscript is a time of another form, and no label such as the w of y_w."""
    if isinstance(script, Name):
        return mainly(script, Concept.TRAJECTORY) or bool(script.sub)
    return not isinstance(script, Product) or any(isinstance(f, Operator) for f in script.factors)


def _one_sample(scope: Scope) -> None:
    drawn = (n for n in names_in(*scope.reading.nodes) if mainly(n, Concept.STATE, Concept.ACTION))
    numbers = {unwrapped(each) for name in drawn for each in (*name.sup, *name.sub[:-1])}
    if sum(map(letters.SAMPLES.has, numbers)) > 1:
        raise Unreadable("two samples are not told apart")
    scope.reading.only[scope.reading.member] = ONE_SAMPLE


def _key(scope: Scope, name: Name) -> Hashable:
    sort = sort_of(scope, name)
    if name.sub and sort in (STATE, ACTION) and not (name.primes or name.accent or name.sup):
        time = time_of(scope, name)
        if time is not None:
            _refuse_second_letter(scope, name, sort)
            return "drawn", sort, time
    if name.sub and sort is OUTCOME and (time := time_of(scope, name)) is not None:
        return "drawn", sort, tidy(time - reward_lag(scope))
    return "index", spelled(name)


@per_node
def _timed_letters(member: Node) -> list[Name]:
    timed = (each for each in names_in(member) if each.sub and each.font not in ("cal", "bb"))
    return list({each.text: each for each in timed}.values())


def _refuse_second_letter(scope: Scope, name: Name, sort: Sort) -> None:
    """x_t beside z_t is another variable, though both are written like states."""
    timed = (each for member in scope.reading.nodes for each in _timed_letters(member))
    written = name.text in letters_in(*scope.reading.nodes)  # τ is spelled out in s and a.
    for other in timed if written and not scope.within else ():
        if other.text.lower() != name.text.lower() and sort_of(scope, other) is sort:
            raise Unreadable(
                f"${name.text}$ and ${other.text}$ cannot both be the {sort.name}", name
            )


def _moment(scope: Scope, name: Name, key: Hashable) -> Term | None:
    return key[2] if isinstance(key, tuple) and key[0] == "drawn" else None


def moment(scope: Scope, index: Index) -> Term:
    """When an index happens: s is now, and s' one step later."""
    if index.time is not None:
        return index.time
    return tidy(present(scope) + (index.node.primes if isinstance(index.node, Name) else 0))


def new_var(scope: Scope, spelling: str, sort: Sort) -> tuple[Scope, Var]:
    taken = scope.taken | {spelled(index.node) for index in scope.reading.free.values()}
    if sort is INTEGER:
        taken |= {spelled(o.name) for o in scope.reading.occurrences} | {
            free_clock(*scope.reading.nodes) or ""
        }
    name, count = spelling, 1
    while name in taken:
        count += 1
        name = f"{{{spelling}}}^{{({count})}}"
    return scope.but(taken=scope.taken | {name}), Var(name, sort)


def attach(scope: Scope, name: Name, term: Term, time: Term | None = None) -> Scope:
    """Let the name stand for the term."""
    if term.sort is INTEGER:
        return scope.binding(("integer", spelled(name)), term)
    key = _key(scope, name)
    own = _moment(scope, name, key)
    index = Index(term, time if own is None else own, name)
    scope = scope.binding(key, index)
    if term.sort is STATE:
        return scope.but(state=index, action=None)
    return scope.but(action=index) if term.sort is ACTION else scope


def bind(scope: Scope, name: Name, sort: Sort | None = None) -> tuple[Scope, Var]:
    """Introduce the name as a bound variable."""
    if sort is None:
        if mainly(name, Concept.REWARD):
            learn_sort(scope, name, OUTCOME)
            models.need_reward_form(scope, "random")
        if letters.NEVER_INDICES.has(name) or is_word(name):
            raise Unreadable(f"${spelled(name)}$ is not read as an index", name)
        sort = sort_of(scope, name) or ELEMENT
    scope, var = new_var(scope, spelled(name), sort)
    return attach(scope, name, var), var


def drawn(scope: Scope, sort: Sort, time: Term) -> Term:
    """The trajectory's variable at a time, or the index that is bound in its place."""
    found: Index | None = scope.bound.get(("drawn", sort, tidy(time)))
    return At(sort, tidy(time)) if found is None else found.term


def lookup(scope: Scope, name: Name, sort: Sort) -> Index:
    key, reading = _key(scope, name), scope.reading
    found: Index | None = scope.bound.get(key)
    if found is not None:
        return found
    time = _moment(scope, name, key)
    found = None if key in reading.free else _alias(scope, name, sort, time)
    if found is not None:
        return found
    if key not in reading.free and (found := _sure_successor(scope, name, sort, time)) is not None:
        return found
    if time is None and key not in reading.free and scope.random and not name.sub:
        time = tidy(present(scope) + name.primes)
        if scope.names_trajectory:
            scope.guess(spelled(name), "the trajectory's variable at the present")
        return Index(drawn(scope, sort, time), time, name)
    index = Index(Var(spelled(name), sort) if time is None else At(sort, time), time, name)
    if time is None or not scope.random:
        if not scope.within:
            reading.free.setdefault(key, index)
        reading.occurrences.append(Occurrence(reading.member, name, index.term))
    return index


def _sure_successor(scope: Scope, name: Name, sort: Sort, time: Term | None) -> Index | None:
    """Where transitions are deterministic, a free s' is the state that s and a lead to."""
    state, action = scope.state, scope.action
    if sort is not STATE or scope.random or state is None or action is None:
        return None
    if scope.glossary.answer(conventions.TRANSITIONS) != "deterministic":
        return None
    steps = (
        name.primes - getattr(state.node, "primes", 0)
        if time is None
        else constant(time - moment(scope, state))
    )
    return Index(models.SUCCESSOR(state.term, action.term), time, name) if steps == 1 else None


def _alias(scope: Scope, name: Name, sort: Sort, time: Term | None) -> Index | None:
    """A bound or earlier index that this is another name for: s' for s_{t+1}, A for a."""
    known = {**scope.reading.free, **scope.bound}
    now = _anchored_present(scope)
    keys: list[Hashable] = []
    if time is None and not name.sub:
        if now is not None:
            keys.append(("drawn", sort, tidy(now + name.primes)))
        if not scope.random:
            keys.append(("index", spelled(replace(name, text=name.text.swapcase()))))
    elif name.primes and name.sub:
        keys.append(("index", spelled(replace(name, sub=()))))
    elif time is not None and not scope.random and not scope.within:
        steps = constant(time - present(scope))
        if steps in (0, 1):
            keys.append(("index", spelled(Name(name.text.lower(), primes=steps))))
    for key in keys:
        found = known.get(key)
        if isinstance(found, Index) and found.term.sort is sort:
            scope.note(f"${spelled(name)}$ is read as ${spelled(found.node)}$")
            return found
    return None


def _anchored_present(scope: Scope) -> Term | None:
    """The present, unless it hangs on a letter that only a binder's subscript mentions."""
    if scope.now is not None:
        return scope.now
    nodes = scope.reading.nodes[max(scope.reading.member, 0) :][:1] + scope.reading.nodes[:1]
    binding = {
        id(n) for node in walk(*nodes) if isinstance(node, Operator) for n in walk(*node.sub)
    }
    timed = (n for n in names_in(*nodes) if n.sub and id(n) not in binding)
    if any(sort_of(scope, name) in (STATE, ACTION) for name in timed):
        times = (index.time for index in scope.reading.free.values() if index.time is not None)
        return present(scope) if free_clock(*nodes) else next(times, None) or present(scope)
    return None


def index(scope: Scope, node: Node, sort: Sort) -> Index:
    """The node as a member of the sort."""
    match node:
        case Name() if is_word(node) and node.text in sort.members:
            return Index(Member(sort, sort.members.index(node.text)), None, node)
        case Numeral() | Name() if isinstance(node, Numeral) or is_word(node):
            raise OutOfScope(f"${spelled(node)}$ belongs to one particular MDP", node)
        case Name(sup=sup) if all(letters.SAMPLES.has(unwrapped(each)) for each in sup):
            learn_sort(scope, node, sort)
            if node.sup:
                _one_sample(scope)
                node = replace(node, sup=())
            return lookup(scope, node, sort)
        case Relation((Name(sub=()) as label, value), ("=",)) if sort_of(scope, label) is sort:
            return index(scope, value, sort)
        case Relation((Name() as label, value), ("=",)) if sort_of(scope, label) is sort:
            return replace(index(scope, value, sort), time=time_of(scope, label))
        case Name(sup=(star,)) if letters.STAR.has(star) and not scope.glossary.defining(node):
            scope.guess(spelled(node), f"any {sort.name}")
            return lookup(scope, node, sort)
    found = scope.but(wants_action=sort is ACTION).read(node)
    if isinstance(found, Maximisers):
        found = build.argmax(found.var, found.score)
    if not isinstance(found, Term) or found.sort is not sort:
        raise Unreadable(f"${spelled(node)}$ stands where one {sort.name} is needed", node)
    return Index(found, None, node)


def guess_sort(scope: Scope, node: Node) -> Sort | None:
    """The sort that a node is written like, without reading it."""
    match node:
        case Name() if mainly(node, Concept.REWARD):
            return OUTCOME
        case Name():
            return sort_of(scope, node)
        case Relation((left, _), ("=",)):
            return guess_sort(scope, left)
        case Product((Operator("argmax" | "argmin"), *_)):
            return ACTION
        case Product((first, Bracket(given=()))):
            if written_as(first, Concept.POLICY) or scope.glossary.means(first, Concept.POLICY):
                return ACTION
    return None


def arguments(
    scope: Scope, nodes: Sequence[Node], sorts: Sequence[Sort]
) -> tuple[list[Index], list[Var]]:
    """One index for each sort. A dot, or no arguments at all, leaves axes of a vector."""
    if not nodes:
        nodes = [letters.DOT] * len(sorts)
    if len(nodes) != len(sorts):
        raise Misfit(f"{len(sorts)} arguments are expected here", nodes[0])
    if tuple(sorts) == (STATE, ACTION) and guess_sort(scope, nodes[0]) is ACTION:
        nodes = nodes[::-1]
    found, axes = [], []
    for node, sort in zip(nodes, sorts, strict=True):
        if letters.is_placeholder(node):
            axes.append(scope.reading.axis(sort))
            found.append(Index(axes[-1], None, node))
        elif sort is ACTION and found and (taken := _taken_at(scope, node, found[0])):
            found.append(taken)
        else:
            found.append(index(scope, node, sort))
    return found, axes


def _taken_at(scope: Scope, action: Node, state: Index) -> Index | None:
    """In E_π Q(S_{t+1}, a), a letter that stands nowhere else is the action in that state."""
    if not (scope.random and isinstance(action, Name) and mainly(action, Concept.ACTION)):
        return None
    if scope.within or state.time is None or not getattr(state.node, "sub", ()):
        return None
    alone = action == Name(action.text) and names_in(*scope.reading.nodes).count(action) == 1
    return Index(drawn(scope, ACTION, state.time), state.time, action) if alone else None


def bound_outcome(scope: Scope, name: Name) -> Term | None:
    """The outcome that Σ_r has bound to this reward's name, if it has."""
    if sort_of(scope, name) is not OUTCOME or name.sup:
        return None
    found: Index | None = scope.bound.get(_key(scope, name))
    if found is None and not name.sub:
        found = _alias(scope, name, OUTCOME, None)
    return None if found is None else found.term
