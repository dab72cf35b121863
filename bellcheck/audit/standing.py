"""What is in force at each formula: hypotheses, arbitrary symbols, and the section's ways."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from bellcheck.audit import declarations, prose
from bellcheck.audit.comments import BadComment, Directive, declare, set_convention
from bellcheck.audit.statements import listed_names
from bellcheck.audit.surroundings import Surroundings
from bellcheck.latex.syntax import Chain, Name, Node, Numeral, Operator, Product, Sum
from bellcheck.meaning import policies, setting
from bellcheck.meaning.context import Context, Definition, Hypothesis
from bellcheck.meaning.heads import head_of
from bellcheck.meaning.indices import INTEGER_LETTERS
from bellcheck.meaning.shapes import bare, is_name, names_in, spelled, walk
from bellcheck.meaning.spelling import parse_formula

REACH = 900  # Characters of prose for which a formula bears on those after it.
_LATELY = 150
_MOST_HYPOTHESES = 6

# A hypothesis, or the spelling of a symbol that was called arbitrary.
_Held: TypeAlias = Hypothesis | str


class Standing:
    """Keeps a `Context` up to date as the reading moves through a document."""

    def __init__(self, context: Context, sections: Mapping[int, Sequence[Node]]) -> None:
        self.context, self._sections = context, sections
        self._held: list[tuple[Surroundings, _Held]] = []
        self._everywhere: list[Hypothesis] = []
        self._waiting: list[Hypothesis] = []
        self._mention: Node | None = None
        context.section = -1

    def hold(self, around: Surroundings, held: _Held) -> None:
        self._held.append((around, held))

    def enter(self, around: Surroundings, nodes: Sequence[Node]) -> None:
        context = self.context
        if around.section != context.section:
            everything = self._sections[around.section]
            context.section = around.section
            context.changed = {}
            context.pinned.pop(setting.TIMING, None)
            context.preferred.pop(setting.SETTING, None)
            context.discounts = any(name.text == context.discount for name in names_in(*everything))
            context.has_horizon = setting.horizon_letter(*everything) is not None
        if any(name.text == context.discount for name in names_in(*nodes)):
            context.preferred.pop(setting.SETTING, None)
        self._held += [(around, hypothesis) for hypothesis in self._waiting]
        self._held = [(born, held) for born, held in self._held if _lasts(born, held, around)]
        self._waiting = []
        conditions = [held for _, held in self._held if isinstance(held, Hypothesis)]
        firm = [each for each in conditions if each.firm]
        soft = [each for each in conditions if not each.firm][-_MOST_HYPOTHESES:]
        context.hypotheses = [*self._everywhere, *firm, *soft]
        context.arbitrary = context.declared | {h for _, h in self._held if isinstance(h, str)}
        lately = (held for born, held in self._held if around.position - born.position < _LATELY)
        context.just_arbitrary = context.declared | (
            context.arbitrary & {h for h in lately if isinstance(h, str)}
        )
        context.cues = prose.topics(around.near) | (context.arbitrary & {"undiscounted"})
        context.position = around.position
        context.has_horizon = context.has_horizon or "finite horizon" in context.cues
        context.horizon = setting.horizon_letter(*nodes) or context.horizon
        context.reward_form = declarations.reward_form(nodes) or context.reward_form

    def obey(self, told: Directive, where: str, *, everywhere: bool = False) -> None:
        if told.verb == "convention":
            set_convention(self.context, told.text)
        elif told.verb == "declare":
            declare(self.context, told.text)
        else:
            for chain in parse_formula(told.text).chains:
                if not chain.links or chain.continues:
                    raise BadComment(f"`{told.verb}` needs a relation, such as x = y")
                if self.takes_range(chain):
                    continue
                if told.verb == "define":
                    self._define(chain, where)
                else:
                    hypotheses = self._everywhere if everywhere else self._waiting
                    hypotheses.append(Hypothesis(chain, where, firm=True))

    def _define(self, chain: Chain, where: str) -> None:
        head = head_of(chain.members[0])
        if head is None or len(chain.members) != 2:
            raise BadComment("write `define SYMBOL(ARGUMENTS) = FORMULA`")
        scaled = chain.links[0].sign == "∝"
        made = Definition(head, chain.members[1], where, section=None, up_to_scale=scaled)
        self.context.define(made)

    def takes_range(self, chain: Chain) -> bool:
        stated = declarations.stated_range(chain)
        if stated is not None:
            self.context.ranges[stated[0]] = stated[1]
        return stated is not None

    def absorbs(self, chains: Sequence[Chain], around: Surroundings, where: str) -> bool:
        """Take in what an inline formula declares, and say whether that is all that it does."""
        chain, earlier = chains[0], self._mention
        first, signs = chain.members[0], [link.sign for link in chain.links]
        self._mention = None if signs else first
        if (
            not signs
            and earlier is not None
            and self._defines_in_words(earlier, first, around, where)
        ):
            return True
        letters = [name.text for name in names_in(*chain.members)]
        if (
            len(letters) == 1
            and letters[0] in set("αβγδλ")
            and prose.names_the_discount(around.before)
        ):
            self.context.discount, self.context.discounts = letters[0], True
        if len(chains) == 1 and self.takes_range(chain):
            return True
        if signs in ([], ["∈"]):
            for name in (
                listed_names(first) if prose.says_any(around.sentence, around.after) else ()
            ):
                self.hold(around, spelled(name))
                if name.sub and name.text != "π":
                    self.hold(around, spelled(bare(name)) + "_")
            return not signs or not any(isinstance(node, Operator) for node in walk(*chain.members))
        if chain.members == (Name(self.context.discount), Numeral("1")) and signs == ["="]:
            self.hold(around, "undiscounted")
            return True
        if all(map(_is_count, chain.members)) and names_in(*chain.members):
            if "=" not in signs:
                self.hold(around, Hypothesis(chain, where))
            return True
        return chain.continues

    def _defines_in_words(self, policy: Node, what: Node, around: Surroundings, where: str) -> bool:
        """ "π is greedy with respect to v", or "π(a|s) is proportional to ..."."""
        head = head_of(policy)
        if head is None or head.name.text != "π":
            return False
        greedy, scaled = prose.says_greedy(around.before), prose.says_proportional(around.before)
        if greedy or scaled:
            body = Product((policies.GREEDY, what)) if greedy else what
            made = Definition(head, body, where, section=around.section, up_to_scale=scaled)
            self.context.define(made)
        return greedy or scaled


def _is_count(node: Node) -> bool:
    leaves = (each for each in walk(node) if not isinstance(each, Sum))
    return all(isinstance(leaf, Numeral) or _is_counter(leaf) for leaf in leaves)


def _is_counter(node: Node) -> bool:
    return isinstance(node, Name) and is_name(node, INTEGER_LETTERS) and not node.sub


def _lasts(born: Surroundings, held: _Held, now: Surroundings) -> bool:
    if isinstance(held, Hypothesis) and held.firm:
        return born.passage == now.passage
    if born.section != now.section or (born.in_theorem and born.passage != now.passage):
        return False
    return now.position - born.position < REACH or (born.in_theorem and now.in_theorem)
