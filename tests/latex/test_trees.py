import pickle

import pytest

from bellcheck.latex import parse
from bellcheck.latex.syntax import Name
from bellcheck.latex.trees import letters_in, names_in, parts, reusing, rewritten, spelled, walk


def tree(text):
    return parse(text).chains[0].members[0]


ORIGINAL = r"r(s, a) + \gamma \sum_{s'} P(s' | s, a) V_t(s')"


@pytest.mark.parametrize(
    "edited",
    [
        ORIGINAL.replace("V_t", "V_{t+1}"),
        ORIGINAL.replace(r"\gamma", ""),
        ORIGINAL.replace(r"\gamma", r"\gamma \gamma"),
        ORIGINAL.replace("+", "-"),
        ORIGINAL.replace("s' | s, a", "s', s | a"),
        ORIGINAL.replace(r"\sum", r"\max"),
    ],
)
def test_an_edit_that_reuses_parts_is_still_that_edit(edited):
    old = tree(ORIGINAL)
    made = reusing(tree(edited), old)
    assert made == tree(edited) != old
    assert parts(made)[0] is parts(old)[0]
    # Readers tell one occurrence from another by identity.
    assert len(set(map(id, walk(made)))) == len(walk(made))


def test_rewriting_keeps_the_span_and_what_is_unchanged():
    old = tree(ORIGINAL)
    new = rewritten(old, lambda node: Name("β") if node == Name("γ") else None)
    assert new == tree(ORIGINAL.replace("gamma", "beta"))
    assert (new.span, new.sign_spans) == (old.span, old.sign_spans)
    assert parts(new)[0] is parts(old)[0]
    assert rewritten(old, lambda node: None) is old


def test_the_letters_are_those_of_all_names():
    assert letters_in(tree(ORIGINAL), tree("x")) == set("rsaγPVtx")


def test_a_pickled_tree_keeps_its_spans_and_nothing_remembered():
    fresh, used = tree(ORIGINAL), tree(ORIGINAL)
    hash(used), spelled(used), names_in(used)
    assert pickle.dumps(used) == pickle.dumps(fresh)
    again = pickle.loads(pickle.dumps(used))
    assert again == used
    assert [node.span for node in walk(again)] == [node.span for node in walk(used)]
