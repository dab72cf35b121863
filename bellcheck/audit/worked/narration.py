"""The words before each display of an example, with its states, actions and numbers picked out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from bellcheck import notation
from bellcheck.audit.worked.comparing import is_number
from bellcheck.audit.worked.evaluation import Evaluator
from bellcheck.audit.worked.quantities import (
    has_decimals,
    is_closed,
    is_label,
    is_named,
    label_of,
    parts_of,
)
from bellcheck.audit.worked.rounding import NotArithmetic
from bellcheck.documents import Block, Document, Formula, Heading, Prose
from bellcheck.latex.syntax import Bracket, Chain, Name, Node, Parsed
from bellcheck.latex.trees import is_word, spelled, unwrapped, uses_in
from bellcheck.notation import Concept, mainly
from bellcheck.prose.cues import Token, tokens
from bellcheck.prose.moves import ARROW, OPENING, Told, told
from bellcheck.prose.vocabulary import Cue, vocabulary

_EDGE = Token(Cue.STOP)
_PLACING = (Cue.TO, Cue.FROM, Cue.STAY, Cue.ENTER, Cue.PLACE)


@dataclass
class _Names:
    """The labels that a section's formulas give to values, and other words for them."""

    states: dict[str, str] = field(default_factory=dict)
    actions: set[str] = field(default_factory=set)

    def learn(self, parsed: Parsed) -> None:
        for name, call in uses_in(*(m for chain in parsed.chains for m in chain.members)):
            if call and mainly(name, *notation.TABLES):
                self.states |= {label_of(each): label_of(each) for each in call.items[:1]}
                self.actions |= set(map(label_of, call.items[1:2]))

    def action(self, token: Token, *, inflected: bool) -> str | None:
        """ "Staying" names the action "stay". "Stays" mostly tells what it does."""
        word = token.text.lower()
        endings = ("", *vocabulary().gerunds, *vocabulary().endings * inflected)
        stems = (word.removesuffix(each) for each in endings if len(word) > 1)
        return next((stem for stem in stems if stem in self.actions), None)


def tellings(document: Document, parsed: Mapping[int, Parsed]) -> dict[int, Told]:
    """By each display, the moves that the words of its section last told."""
    found: dict[int, Told] = {}
    for section in _sections(document):
        names, formulas = _Names(), [parsed[number] for number in section if number in parsed]
        if not any(_puts_numbers_in(chain) for each in formulas for chain in each.chains):
            continue
        for each in formulas:
            names.learn(each)
        words: list[Token] = []
        latest = Told()
        for number in section:
            item = document.items[number]
            if isinstance(item, Prose):
                words += tokens(item.text)
            elif isinstance(item, Formula) and item.display:
                latest, words = told(_named(words, names), latest), []
                found |= {number: latest} if latest.moves else {}
            elif number in parsed:
                words += _of_formula(parsed[number], names)
    return found


def _puts_numbers_in(chain: Chain) -> bool:
    head, rest = parts_of(chain.members[0]), chain.members[1:2]
    if head is None or not mainly(head[0], *notation.TABLES, Concept.TD_ERROR):
        return False
    return has_decimals(*rest) or any(map(is_closed, rest)) or is_named(*head)


def _sections(document: Document) -> Iterator[list[int]]:
    section: list[int] = []
    for number, item in enumerate(document.items):
        starts = isinstance(item, Block) and item.opens and item.kind in ("example", "exercise")
        if starts or isinstance(item, Heading):
            yield section
            section = []
        section.append(number)
    yield section


def _introduce(words: Sequence[Token], names: _Names) -> None:
    """The states and actions that only the words name."""
    for before, word, after in zip([_EDGE, *words], words, [*words[1:], _EDGE], strict=False):
        placed = before.cue in _PLACING or after.text == ARROW
        if _names_an_action(before, word):
            names.actions.add(_label(word))
        elif word.cue in (Cue.WORD, Cue.ARTICLE) and word.text.istitle() and placed:
            names.states.setdefault(_label(word), _label(word))
    for word, opening, label in zip(words, words[1:], words[2:], strict=False):
        if word.cue is Cue.WORD and opening.text in OPENING and label.cue is Cue.STATE:
            own = names.states.get(label.text) or names.states.get(_label(word), label.text)
            names.states |= {_label(word): own, label.text: own}  # As in "broken ($B$)".


def _label(word: Token) -> str:
    return word.text if word.cue is Cue.STATE or len(word.text) == 1 else word.text.lower()


def _names_an_action(before: Token, word: Token) -> bool:
    """As "action left" does, and unlike "the action that" or "each action pays"."""
    if before.cue is not Cue.ACT or word.cue in (Cue.MARK, Cue.STOP) or not word.text:
        return False
    known, endings = vocabulary().phrases.get((_label(word),)), vocabulary().endings
    inflected = before.text.endswith(endings) or word.text.endswith(endings)
    return not inflected and (known is None or word.cue is Cue.ARTICLE)


def _named(words: Sequence[Token], names: _Names) -> list[Token]:
    """With STATE and ACTION for the words that name one."""
    _introduce(words, names)
    found, in_policy = [_EDGE, _EDGE], False
    for before, word, after in zip([_EDGE, *words], words, [*words[1:], _EDGE], strict=False):
        in_policy = word.cue is Cue.POLICY or (in_policy and word.cue is not Cue.STOP)
        state = names.states.get(_label(word))
        if word.cue is Cue.NUMBER:
            listed = before.cue in (Cue.MARK, Cue.AND) and found[-2].cue is Cue.STATE
            placed = state and (before.cue in _PLACING or (listed and found[-2].text.isdigit()))
            state = word.text if placed or before.cue is Cue.PLACE else None
        elif word.cue is Cue.ARTICLE and before.cue is Cue.STOP and not _is_a_verb(after):
            state = None
        action = names.action(word, inflected=in_policy)
        if action or _names_an_action(before, word):
            found.append(Token(Cue.ACTION, action or _label(word)))
        elif state and word.cue in (Cue.WORD, Cue.ARTICLE, Cue.NUMBER, Cue.STATE):
            found.append(Token(Cue.STATE, state))
        else:
            found.append(Token(Cue.WORD) if word.cue is Cue.ARTICLE else word)
    return found


def _is_a_verb(token: Token) -> bool:
    """As in "A pays 4", and unlike "A robot"."""
    return token.text.endswith(vocabulary().endings) or not token.text.isalpha()


def _of_formula(parsed: Parsed, names: _Names) -> Iterator[Token]:
    for chain in parsed.chains:
        signs, members = {link.sign for link in chain.links}, chain.members
        last = unwrapped(members[-1])
        if isinstance(last, Bracket) and len(last.items) in (4, 5):
            yield from _of_tuple(last.items, names)
        elif signs == {ARROW} and all(map(is_label, members)):
            for at, member in enumerate(members):
                yield from (*[Token(Cue.TO, ARROW)] * bool(at), Token(Cue.STATE, label_of(member)))
        elif signs == {"="} and _is_a_reward(members[0]) and is_number(last):
            yield from (Token(Cue.GAIN), *_of_number(last))
        elif not signs and is_closed(last) and not isinstance(last, Bracket):
            yield from _of_number(last)
        elif not signs and isinstance(last, Name) and label_of(last) in names.actions:
            yield Token(Cue.ACTION, label_of(last))
        elif not signs and isinstance(last, Name) and _names_a_state(last, names):
            yield Token(Cue.STATE, label_of(last))
        elif not signs and mainly(last, Concept.POLICY):
            yield Token(Cue.POLICY)
        else:
            yield Token(Cue.WORD, spelled(last) if not signs else "")


def _is_a_reward(node: Node) -> bool:
    return mainly(node, Concept.REWARD) and not (node.sub or node.sup or node.accent)


def _names_a_state(name: Name, names: _Names) -> bool:
    plain = is_word(name) or mainly(name, Concept.STATE) or not name.sub
    return label_of(name) in names.states or (plain and is_label(name) and not name.sup)


def _of_number(node: Node) -> Iterable[Token]:
    try:
        value = Evaluator().number(node).value
    except NotArithmetic:
        return [Token(Cue.CHANGE)]
    return [Token(Cue.NUMBER, spelled(node), value)]


def _of_tuple(items: Sequence[Node], names: _Names) -> Iterator[Token]:
    """(s, a, r, s′) or (s, a, r, s′, a′)."""
    state, action, reward, after, *following = items
    if label_of(state) in names.states and is_number(reward) and not is_number(action):
        yield from (Token(Cue.FROM), Token(Cue.STATE, label_of(state)))
        yield from (Token(Cue.ACTION, label_of(action)), Token(Cue.GAIN), *_of_number(reward))
        ends = any(each.cue is Cue.FINAL for each in tokens(label_of(after)))
        yield from [Token(Cue.END)] if ends else (Token(Cue.TO), Token(Cue.STATE, label_of(after)))
        yield from (Token(Cue.ACTION, label_of(each)) for each in following)
