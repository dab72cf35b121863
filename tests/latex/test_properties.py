from dataclasses import is_dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bellcheck.latex import MAX_DEPTH, MAX_LENGTH, parse
from bellcheck.latex.lexicon import SYMBOLS
from bellcheck.latex.syntax import Bracket, Name, Node, Operator, Product, Ratio, Sum, Unparsed

seeded = settings(derandomize=True, max_examples=400, deadline=None, database=None)

PIECES = [
    *"{}()[]^_'|,.:=+-& ax1$%ₜ中",
    *(r"\\", r"\quad ", r"\left", r"\right", r"\frac", r"\hat", r"\text", r"\mathbf", r"\over "),
    *(r"\underset", r"\sqrt", r"\forall ", r"\implies ", r"\text{ if }", r"\text{(so)}"),
    *(rf"\{end}{{{name}}}" for end in ("begin", "end") for name in ("cases", "array", "align")),
]
soup = st.lists(st.sampled_from(PIECES) | st.sampled_from(sorted(SYMBOLS)), max_size=25).map(
    "".join
)


def nodes_in(value):
    if isinstance(value, Node):
        yield value
    if isinstance(value, tuple) or is_dataclass(value):
        for part in value if isinstance(value, tuple) else vars(value).values():
            yield from nodes_in(part)


@seeded
@given(soup | st.text(max_size=30))
def test_any_text_gives_well_formed_chains(text):
    parsed = parse(text)
    assert parsed.chains
    for chain in parsed.chains:
        assert len(chain.members) + chain.continues == len(chain.links) + 1
    steps = sorted(link.step for chain in parsed.chains for link in chain.links if link.step)
    assert steps == list(range(1, len(steps) + 1))
    assert all(0 <= node.span[0] <= node.span[1] <= len(text) for node in nodes_in(parsed))


# Pairs of a formula's text and its tree.
LETTERS = st.sampled_from(
    [("x", Name("x")), (r"\gamma", Name("γ")), (r"\mathbf{s}'", Name("s", "bold", primes=1))]
)
FENCES = [("(", "(", ")"), ("[", r"\Big[", r"\Big]"), ("|", r"\left|", r"\right|")]


def joined(parts, sign, build):
    texts, trees = zip(*parts, strict=True)
    return parts[0] if len(parts) == 1 else (sign.join(texts), build(trees))


def sums(factors):
    def difference(terms):
        return Sum(terms, ("+", *"-" * (len(terms) - 1)))

    terms = st.lists(factors, min_size=1, max_size=3).map(lambda fs: joined(fs, " ", Product))
    return st.lists(terms, min_size=1, max_size=2).map(lambda ts: joined(ts, " - ", difference))


def compounds(factors):
    inner = sums(factors)
    return st.one_of(
        st.builds(
            lambda f, a: (f"{f[1]}{a[0]}{f[2]}", Bracket(f[0], (a[1],))),
            st.sampled_from(FENCES),
            inner,
        ),
        st.builds(
            lambda a, b: (rf"({a[0]} | {b[0]})", Bracket("(", (a[1],), (b[1],))), inner, inner
        ),
        st.builds(lambda a, b: (rf"\frac{{{a[0]}}}{{{b[0]}}}", Ratio(a[1], b[1])), inner, inner),
        inner.map(lambda a: (f"V_{{{a[0]}}}", Name("V", sub=(a[1],)))),
        inner.map(lambda a: (rf"(\max_{{{a[0]}}})", Bracket("(", (Operator("max", (a[1],)),)))),
    )


@settings(seeded, max_examples=150)
@given(sums(st.recursive(LETTERS, compounds, max_leaves=8)))
def test_a_written_tree_is_read_back_and_each_span_reads_as_its_node(pair):
    text, tree = pair
    (member,) = parse(text).chains[0].members
    assert member == tree
    for node in nodes_in(member):
        assert parse(text[slice(*node.span)]).chains[0].members == (node,)


NESTINGS = [("{", "}"), ("(", ")"), ("x^{", "}"), (r"\sqrt{", "}"), (r"\left|", r"\right|")]


@pytest.mark.parametrize(("opener", "closer"), NESTINGS)
def test_nesting_is_read_up_to_the_limit_and_refused_past_it(opener, closer):
    def members(depth):
        return parse(opener * depth + "x" + closer * depth + " = y").chains[0].members

    assert not isinstance(members(MAX_DEPTH - 1)[0], Unparsed)
    refused, neighbour = members(min(5000, (MAX_LENGTH - 9) // len(opener + closer)))
    assert refused.past_limit
    assert neighbour == Name("y")


def test_a_formula_past_the_length_limit_is_refused():
    (member,) = parse("x+" * MAX_LENGTH).chains[0].members
    assert member.past_limit
    assert "longer than" in member.reason
