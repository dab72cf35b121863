"""What one sentence does to its formulas and symbols."""

import tomllib
from dataclasses import replace
from importlib.resources import files

import pytest

from bellcheck.audit.text import Text
from bellcheck.documents import read_text
from bellcheck.notation import Concept, Property
from bellcheck.prose import Mood
from bellcheck.prose.vocabulary import Class, vocabulary


def said(text):
    return [passage.said for passage in Text(read_text(text, format="markdown")).passages()]


MOODS = {
    "The value is $$x = y$$": Mood.ASSERTED,
    "Hence $$x = y$$": Mood.DERIVED,
    "Summing the series, $$x = y$$": Mood.DERIVED,
    "Define $$x = y$$": Mood.DEFINED,
    "Suppose we have $$x = y$$": Mood.SUPPOSED,
    "Suppose that, for all $s$, $$x = y$$": Mood.SUPPOSED,
    "Suppose $a < b$. Then $$x = y$$": Mood.DERIVED,
    "If $a < b$, $$x = y$$": Mood.ASSERTED,
    "A policy is stable if for all states: $$x = y$$": Mood.CONDITION,
    "The target is right when it starts from the true values: $$x = y$$": Mood.ASSERTED,
    "Find a vector such that $$x = y$$": Mood.CONDITION,
    "The pair solves $$x = y$$": Mood.DERIVED,
    "It obeys a simple consistency condition: $$x = y$$": Mood.DERIVED,
    "It must obey the constraint $$x = y$$": Mood.CONDITION,
    "We do not assume $$x = y$$": Mood.MENTIONED,
    "It is tempting to write $$x = y$$": Mood.DENIED,
    "One may write $$x = y.$$ This is wrong.": Mood.DENIED,
    "That guess is wrong, but $$x = y$$": Mood.ASSERTED,
    "Is it true that $$x = y$$?": Mood.ASKED,
    "Does this hold? $$x = y$$": Mood.ASKED,
    "Why? Because $$x = y$$": Mood.ASSERTED,
    "假设 $$x = y$$": Mood.SUPPOSED,
    "因此 $$x = y$$": Mood.DERIVED,
    "下式不成立：$$x = y$$": Mood.DENIED,
}


@pytest.mark.parametrize("text", MOODS)
def test_the_mood_of_a_display(text):
    moods = [mood for each in said(text) for mood in each.moods.values()]
    assert moods[-1] is MOODS[text]


P = Property
INTRODUCTIONS = {
    r"Let $b$ be a deterministic policy.": (Concept.POLICY, {P.DETERMINISTIC}),
    r"Take the optimal policy $b$.": (Concept.POLICY, {P.OPTIMAL}),
    r"Here $w$ denotes the initial distribution.": (Concept.INITIAL_LAW, set()),
    r"Write $w$ for the occupancy measure.": (Concept.OCCUPANCY, set()),
    r"We use $W$, an estimate of the value.": (None, {P.ESTIMATED}),
    r"The discount factor is $\alpha$.": (Concept.DISCOUNT, set()),
    r"The discount factor satisfies $0 < \lambda < 1$.": (Concept.DISCOUNT, set()),
    r"There are $m$ actions.": (Concept.ACTION_COUNT, set()),
    r"Take any two policies $b$ and $c$.": (Concept.POLICY, {P.ARBITRARY}),
    r"Let $b$ be a policy that is not greedy.": (Concept.POLICY, set()),
    r"Let $b$ be approximately greedy.": (None, {P.NEARLY_GREEDY}),
    r"Let $b$ be $\epsilon$-greedy.": (None, {P.EPSILON_GREEDY}),
    r"Let $f$ and $g$ be a reward and a cost, respectively.": (Concept.COST, set()),
    r"Here $r$ is the reward and $K$ the transition matrix.": (Concept.TRANSITION, set()),
    r"设 $b$ 是确定性策略。": (Concept.POLICY, {P.DETERMINISTIC}),
    r"其中 $w$ 表示初始状态分布。": (Concept.INITIAL_LAW, set()),
}


@pytest.mark.parametrize("text", INTRODUCTIONS)
def test_what_the_last_symbol_is_introduced_as(text):
    phrase = said(text)[0].introductions[-1].phrase
    assert (phrase.concept, phrase.properties) == INTRODUCTIONS[text]


@pytest.mark.parametrize(
    "text", [r"Let $b$ be greedy with respect to $v$.", r"设 $b$ 是关于 $v$ 的贪心策略。"]
)
def test_a_greedy_policy_has_a_complement(text):
    (sentence,) = said(text)
    assert sentence.introductions[0].phrase.complement == list(sentence.moods)[-1]


def test_words_that_are_not_read_are_kept():
    assert said(r"Let $b$ be a lazy policy.")[0].introductions[0].phrase.unread == ("lazy",)
    assert "moon" in said(r"If the moon is full, $$x = y$$")[0].unread
    assert said(r"Here $A$ is the shortfall.")[0].introductions[0].phrase.strange
    assert not said(r"Here $A$ is the advantage.")[0].introductions[0].phrase.strange


def test_a_sentence_names_its_display():
    (named,) = said(r"The Q-learning update is $$x = y$$")[0].names.values()
    assert named.concept is Concept.Q_LEARNING


@pytest.mark.parametrize(
    "text",
    [
        "Rewards lie in $[0,1]$.",
        "Each reward lies in $[0,1]$.",
        "See the rewards, which lie in $[0,1]$.",
    ],
)
def test_a_range_in_words(text):
    assert [f.phrase.concept for f in said(text)[0].facts if f.interval is not None] == [
        Concept.REWARD
    ]


@pytest.mark.parametrize("language", ["english", "chinese"])
def test_a_language_is_one_table_over_the_shared_concepts(language):
    table = tomllib.loads((files("bellcheck.prose") / f"{language}.toml").read_text("utf-8"))
    closed = list(Class)[: list(Class).index(Class.ONLY) + 1]
    assert set(table["grammar"]) == set(closed)
    assert set(table["nouns"]) <= set(Concept.__members__)
    assert {*table["qualities"], *table["adjectives"]} <= set(Property.__members__)


def test_each_phrase_of_the_vocabulary_is_read_as_one_word():
    for pieces, word in vocabulary().phrases.items():
        sentences = Text(read_text(f"zzz {word.text} zzz", format="text")).passages()
        settled = {Class.SO: Class.SUCH, Class.SETTING: Class.DEMAND}
        meant = replace(word, kind=settled.get(word.kind, word.kind))
        assert [w for each in sentences for w in each.sentence.words][1] == meant, pieces
