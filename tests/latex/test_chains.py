import pytest

from bellcheck.latex import parse

ROWS = [
    (
        r"\begin{equation}\begin{split} a &= b \\[1em] &\le c. \end{split}\end{equation}",
        "a =1 b ≤2 c",
    ),
    (r"\begin{array}{rcl} a & = & b \\ & = & c \end{array}", "a =1 b =2 c"),
    (r"\begin{IEEEeqnarray}{rCl} a & = & b \\ && +\> c \end{IEEEeqnarray}", "a =1 b + c"),
    (r"&a \\ =& b \\ =& c", "a =1 b =2 c"),
    (r"a = b + \\ + c = \\ = d", "a =1 b + c =2 d"),
    (r"a &= \left( b \right. \\ & \left. + c \right) \\ &= d", "a =1 (b + c) =2 d"),
    (r"a &= \sum_a p \\ & \sum_s q \\ &= b", "a =1 <SUM>_{a} p <SUM>_{s} q =2 b"),
    (r"a &= b \quad \text{(why)} \\ &+ c", "a =1 b + c"),
    (r"a &= b \\ -c &= d", "a =1 b // - c =2 d"),
    (r"a &= b \\ &\vdots \\ &= \dots = c \\ &\vdotswithin{=} \\ &= d", "a =1 b =2 … =3 c =4 d"),
    (
        r"a = b, c = d; e = f \quad g = h \text{ and } i = j",
        "a =1 b // c =2 d // e =3 f // g =4 h // i =5 j",
    ),
    (r"\left\{\begin{array}{l} a = b \\ c = d \end{array}\right.", "a =1 b // c =2 d"),
    (r"a &= b & c &= d \\ &= e & &= f", "a =1 b =3 UNPARSED =4 f // c =2 d"),
    (r"a &= b \\ & \implies x = y \\ &= c", "a =1 b // implies: x =2 y // UNPARSED =3 c"),
    (r"= a \approx b", "^ =1 a ≈2 b"),
    (r"x = y \in \mathbb{R}^n \\ z \gets 1", "x =1 y ∈ bb:R^{n} // z ←2 1"),
    (r"a \doteq b \overset{\mathrm{def}}{=} c \stackrel{(i)}{=} d", "a :=1 b :=2 c =3 d"),
    (r"\tau = s, a, \dots", "τ =1 «s, a, …»"),
    (r"G = R \quad \Big| \quad S = s, A = a", "G =1 Conditioned(R; S = s, A = a)"),
    (r"\boxed{a = b}", "a =1 b"),
    (r"&<f, g> \\ &= a \\ &< b, \quad t > 0", "⟨f, g⟩ =1 a <2 b [: t > 0]"),
    (r"a = b \quad \text{[why]} \quad (3).", "a =1 b"),
    (r"a = b \quad \text{(why)} \quad = c", "a =1 b =2 c"),
    (r"a = b + \alpha \text{ TD error}", 'a =1 b + α "TD error"'),
    (r"a = b \\ \text{where } c = d", "a =1 b // where: c =2 d"),
    (
        r"\max_x f \quad s.t. \quad g(x) \le 0 \\ h(x) = 0",
        "<MAX>_{x} f // subject: g (x) ≤1 0 // subject: h (x) =2 0",
    ),
]

SIDES = [
    (r"\forall s \in S, a \in A, \; Q(s) = 0", "Q (s) =1 0 [forall: s ∈ S, a ∈ A]"),
    (r"\forall s: V = 0", "V =1 0 [forall: s]"),
    (r"\forall s \; V(s) = 0", "V (s) =1 0 [forall: s]"),
    (r"\forall s \in S V(s) = 0", "UNPARSED =1 0"),
    (r"V = 0 \text{ for all } s \text{ and } a", "V =1 0 [forall: s, a]"),
    (r"V = 0 \text{ for all states $s \in S$}", "V =1 0 [forall: s ∈ S]"),
    (r"V = 0, \quad s \in S", "V =1 0 [: s ∈ S]"),
    (r"V = 0, t = T-1, \ldots, 0, i = 1, 2", "V =1 0 [: t = «T - 1, …, 0», i = «1, 2»]"),
    (r"V = 0 \quad (0 \le t < T)", "V =1 0 [: 0 ≤ t < T]"),
    (r"V = 0 \text{ if } s = T", "V =1 0 [if: s = T]"),
    (r"V = 0 \quad \text{(if $s = T$)}", "V =1 0 [if: s = T]"),
    (r"V = 0 \text{ for terminal } s", "V =1 0 [if: s]"),
    (r"V = 0 \text{ if s is terminal}", "V =1 0 [if: ]"),
    (r"\text{if } a = b \text{ then } c = d", "c =1 d [if: a = b]"),
    (
        r"V &= a \\ Q &= b \\ &= c \\ \forall t &= 1, \dots, H",
        "V =1 a [forall: t = «1, …, H»] // Q =2 b =3 c [forall: t = «1, …, H»]",
    ),
    (
        r"\left( q \ge v \quad \forall s \right) \implies \left( u \ge v \quad \forall x \right)",
        "q ≥1 v [forall: s] // implies: u ≥2 v [forall: x]",
    ),
]


@pytest.mark.parametrize(("text", "expected"), ROWS + SIDES)
def test_chains(read, text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("tail", "remark"),
    [
        (r"\text{(by Markov)}", "(by Markov)"),
        (r"\qquad (\text{by Markov})", "(by Markov)"),
        (r"&& \text{par définition}", "par définition"),
        (r"&& x = y", "x = y"),
        (r"\quad \text{since } x = y", "since x = y"),
        (r"\quad \leftarrow \text{Bellman}", "Bellman"),
        (r"\quad (1)", "(1)"),
        (r"\cdots (1)", "(1)"),
        (r"\tag{2.1} \label{eq:a}", "2.1"),
        ("根据马尔可夫性", "根据马尔可夫性"),
    ],
)
def test_a_reason_is_no_part_of_the_step(read, tail, remark):
    text = rf"a &= b {tail} \\ &= c"
    assert read(text) == "a =1 b =2 c"
    assert parse(text).chains[0].remarks == (remark,)


@pytest.mark.parametrize(
    ("text", "meant", "doubtful"),
    [
        (r"x = p(a|s))[r]", r"x = p(a|s)[r]", False),
        (r"x = E\left[a + b\right|", r"x = E[a + b]", False),
        (r"x = E[a + b) = y", r"x = E[a + b] = y", False),
        (r"x = E[r + V(s] = y", r"x = E[r + V(s)] = y", False),
        (r"x &= E[G \\ &= y", r"x = E[G] = y", False),
        (r"x = \gamma (r + V(s) = y", r"x = \gamma (r + V(s)) = y", True),
        (r"x = \gamma r + V(s))", r"x = \gamma r + V(s)", True),
    ],
)
def test_a_bracket_is_mended_with_a_note(read, text, meant, doubtful):
    assert read(text) == read(meant)
    assert [misprint.doubtful for misprint in parse(text).misprints] == [doubtful]
    assert parse(meant).misprints == ()


@pytest.mark.parametrize("text", ["a = b}", "{a = b", r"\onslide<2->{a &= b \\}"])
def test_stray_braces_are_tolerated(read, text):
    assert read(text) == "a =1 b"
