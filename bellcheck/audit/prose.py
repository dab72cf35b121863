"""What the words around a formula say.

Words never decide what a formula means. They only add hypotheses, open further readings, or cast
doubt on a failure. In a language that is not listed here, every failure is in doubt.
"""

from __future__ import annotations

import re

# Stands for a formula in the running text.
FORMULA = "\ufffc"


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# Each topic opens a reading, or tells why a formula might hold in a special case only.
_TOPICS = {
    "deterministic policy": _words(
        r"d[eé]termin\w+ (\w+ )?(pol|strat)|pol\w+ d[eé]termin|确定性?策略|決定的|детерминир"
    ),
    "deterministic dynamics": _words(
        r"deterministic (\w+ )?(transition|dynamic|environment|mdp|system|case|world|setting)"
        r"|(transitions?|dynamics|environment|mdp|system) (is |are )deterministic|确定性?环境"
    ),
    "undiscounted": _words(
        r"undiscounted|no discount|without discount|not discount|shortest.path"
        r"|non actualis|无折扣"
    ),
    "finite horizon": _words(r"(?<!infinite )(?<!infinite-)(?<!effective )horizon"),
    "episodic": _words(r"episodic|terminal state"),
    "signed rewards": _words(r"rewards? (of (either|any) sign|(may|can) be negative)"),
    "average reward": _words(r"average.reward|differential|ergodic|per.time.step|平均奖励"),
}
_SPECIAL_CASE = _words(
    r"\b(converge[sd]|at convergence|no longer|unchanged|special case|in this case"
    r"|in that case|for (example|instance|simplicity)|e\.g\.|approximately|roughly|heuristic\w*"
    r"|independent|compatible|regulari[sz]\w+|soft(?!.?max)|entropy"
    r"|stationary distribution|symmetr\w+"
    r"|contradiction|(?<!backward )induction|deterministic (?!pol)|bandit|abstract\w*)\b"
)
# The formula may be about something other than one MDP with its usual values.
_OTHER_MODEL = _words(
    r"\b(zero.sum|negamax|minimax|opponent|players?|self.play|markov games?"
    r"|semi.markov|smdps?|options?|reachability|ever reaching"
    r"|ignor\w+|neglect\w*|omit\w*|rescal\w+|scale[ds]?)\b"
    r"|忽略|博弈|対戦|셀프|пренебре"
)
_DENIED = _words(
    r"\b(incorrect\w*|wrong\w*|mistake\w*|false|tempt\w+|na[iï]ve\w*|not (true"
    r"|hold|equal|the case|valid)"
    r"|n't hold|is it true|true or false|disprove|counterexample|falsch|faux"
    r"|incorrecto)\b|错误|不成立|неверн"
)
_ASSUMES = _words(
    r"(\b(suppos\w+|assum\w+|if|iff|when|whenever|provided|unless|until|such"
    r"|requir\w+|impos\w+|condition|constraints?"
    r"|subject to|hypothes\w+|want|ensure|si|wenn|falls|sea|soit|если|пусть)"
    r"( that| que| of| is| we have| holds| the following)*|如果|假设|假定|若|当|满足|使得)\W*$"
)
# "If for all states ..." with no comma or "then" yet: the clause is still open.
_OPEN_CLAUSE = _words(
    r"\b(if|suppose|assume|assuming|provided|wenn|falls|если)\b"
    r"(?:(?!\b(then|we|it|this|so|get|gives?|follows|dann|то)\b)[^,:;])*$"
)
_ASSUMING_SENTENCE = _words(
    r"\b(suppos\w+|assum\w+|if|when|whenever|provided|such that|let|given"
    r"|satisf\w+|for|with|si|wenn|sei|soit|если|пусть)\b|如果|假设|若|设"
)
_DEFINES = _words(
    r"\b(defin\w+|d[eé]fini\w+|denot\w+|let|call\w*|put|introduc\w+|set"
    r"|redefin\w+|определ\w+)\b|定义|记为|定義|정의"
)
_FOLLOWS = _words(
    r"\b(by|from|using|recall|with) (the |its |our )?defin|then|so|hence|therefore|thus"
)
_ANY = _words(
    r"(\b(any|every|all|each|arbitrary|whatever|tout\w*|beliebig\w*|cualquier|любо\w+)"
    rf"( (?!\w*greedy|optimal|soft|such|feasible|admissible)\w+){{0,4}}|任意\w{{0,6}})"
    rf"(\s*{FORMULA}\s*(,|and|, and)( \w+){{0,2}})*\s*$"
)
_ENGLISH = _words(
    r"\b(the|and|of|is|for|with|that|then|let|we|be|to|this|it|by|from|any|every|hence|thus"
    r"|therefore|now|taking|gives|policy|value|equation|function|proof|lemma|theorem)\b"
)
_SENTENCE_END = re.compile(r"(?<!\b[a-z]\.[a-z])[.!?。](\s|$)|。|\ufffc\s+(?=[A-Z][a-z])")
_GREEDY = _words(
    rf"{FORMULA}[^.{FORMULA}]{{0,40}}(?<![-{FORMULA}])greedy"
    rf"[^.{FORMULA}]{{0,12}}(with respect to|w\.?r\.?t\.?|for|on|in)"
    rf"[^.{FORMULA}]{{0,28}}$|(?<!"
    rf"[-{FORMULA}])greedy policy\s*{FORMULA}\s*(with respect to|w\.?r\.?t\.?|for)"
    rf"[^.{FORMULA}]{{0,28}}$"
)
_TIES = _words(
    rf"greedy|converge|improve|{FORMULA}\s*(is|be|being) (\w+ )?optimal"
    rf"|optimal (\w+ )?policy,?\s*{FORMULA}"
)
_DISCOUNT = _words(r"\bdiscount( factor| rate)?( of| is)?\s*$")
_PROPORTIONAL = _words(rf"{FORMULA}\s*(be|is) proportional to\s*$")
_COSTS = _words(r"\b(costs?|cost-\w+|coûts?|kosten)\b|代价|成本")
_WHERE = _words(r"^\W*(where|with|here|où|wobei|donde|где|其中|这里)")


def last_sentence(text: str) -> str:
    ends = list(_SENTENCE_END.finditer(text.rstrip()))
    closed = [end for end in ends if end.end() < len(text.rstrip())]
    return text[closed[-1].end() :] if closed else text


def first_sentence(text: str) -> str:
    end = _SENTENCE_END.search(text)
    return text if end is None else text[: end.end()]


def topics(text: str) -> frozenset[str]:
    return frozenset(topic for topic, words in _TOPICS.items() if words.search(text))


def special_case(text: str) -> str | None:
    """A word that hints at a special case or an approximation."""
    found = _SPECIAL_CASE.search(text)
    return None if found is None else found.group(0).strip().lower()


def other_model(text: str) -> str | None:
    found = _OTHER_MODEL.search(text)
    return None if found is None else found.group(0).lower()


def first_cost(text: str) -> int:
    found = _COSTS.search(text)
    return 0 if found is None else found.start()


def denies(text: str) -> bool:
    return _DENIED.search(text) is not None


def assumes(lead: str) -> bool:
    """Whether the words right before a formula make it a condition."""
    found = _ASSUMES.search(lead[-60:])
    if found is not None and FORMULA not in found.group(0):
        return True
    return _OPEN_CLAUSE.search(last_sentence(lead)) is not None


def may_assume(sentence: str) -> bool:
    return _ASSUMING_SENTENCE.search(sentence) is not None


def defines(sentence: str) -> bool:
    clause = sentence.rsplit(FORMULA + ",", 1)[-1]
    return _DEFINES.search(clause) is not None and _FOLLOWS.search(clause) is None


def says_any(lead: str, after: str) -> bool:
    following = re.match(r"\s*(be|is|are|as) (an? )?(any|arbitrary)", after)
    qualified = re.match(r"\s*(-|such|with|that|which|satisfying)", after)
    return following is not None or (
        qualified is None and _ANY.search(" ".join(lead[-90:].split())) is not None
    )


def is_english(text: str) -> bool:
    letters = sum(map(str.isalpha, text))
    if sum(letter.isalpha() and not letter.isascii() for letter in text) * 20 > letters:
        return False
    return len(re.findall(r"[^\W\d_]{2,}", text)) < 2 or len(_ENGLISH.findall(text)) * 90 > letters


def ties_a_policy(text: str) -> bool:
    return _TIES.search(text) is not None


def names_the_discount(lead: str) -> bool:
    return _DISCOUNT.search(lead[-40:]) is not None


def says_greedy(lead: str) -> bool:
    """Whether the formula before is called greedy for the one that follows."""
    return _GREEDY.search(lead[-120:]) is not None


def says_proportional(lead: str) -> bool:
    return _PROPORTIONAL.search(lead[-40:]) is not None


def speaks_of_costs(text: str) -> bool:
    count = len(_COSTS.findall(text))
    return count * 3 > text.lower().count("reward") and (count > 2 or "minimi" in text.lower())


def explains(after: str) -> bool:
    """Whether the words after a display go on to say what its symbols are."""
    return _WHERE.search(after) is not None
