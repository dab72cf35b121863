import pytest

from bellcheck.latex import parse
from bellcheck.latex.syntax import Bracket, Name, Numeral, Operator, Product, Relation, Sum

# The first spelling of each line is pictured, and the others must give the same tree.
SPELLINGS = [
    ("<ARGMAX>_{a} Q", r"\arg\max_a Q", r"\arg \max\limits_{a} Q", r"\text{argmax}_a Q"),
    ("<ARGMAX>_{a} Q", r"\operatorname*{arg\,max}_a Q", r"\underset{a}{\mathrm{argmax}}\;Q"),
    ("<ARGMAX>_{a} Q", r"argmax_a Q", r"\arg\underset{a}{\max} Q", r"\mathop{\rm arg\,max}_a Q"),
    ("<MIN>_{a} Q", r"\textrm{min}_a Q", r"\inf_a Q", r"\operatorname { m i n } _ a Q"),
    ("<LOG> p", r"\log p", r"\ln p", "logp", r"\mathrm{log}\,p"),
    (
        "<E>_{b} [x]",
        r"\mathbb{E}{}_b[x]",
        r"\E_b\left[x\right]",
        "𝔼_b[x]",
        r"\mathbf E_b\big[x\big]",
    ),
    ("<E> [x given s]", r"\E\begin{bmatrix} x | s \end{bmatrix}", r"\E\left[x \middle| s\right]"),
    ("<E> [x given s]", r"\E\left[\left. x \right| s\right]", r"\E[x \left| s \right.]"),
    ("<PR> (x)", r"\Pr(x)", "Pr(x)", r"\mathbb{P}(x)", r"\mathop{\mbox{\mathbb{P}}}\nolimits(x)"),
    ("<SUM>_{t = 0}^{∞} γ^{t}", r"\sum_{t=0}^\infty \gamma^t", "∑ₜ₌₀^∞ γᵗ", "sum_{t=0}^∞ gamma^t"),
    ("<SUM>_{s'} x", r"\Sigma_{s'} x", r"\displaystyle\sum\nolimits_{s^\prime} x"),
    ("<SUM>_{a ∈ A, b} x", r"\sum_{\substack{a \in A \\ b}} x", r"\sum_{a \in A, b} x"),
    ("s''", "s''", r"s^{\prime\prime}", "s^{''}", "s″", "{s'}'"),
    ("s'_{t}", "s'_t", "{s'}_t", r"s_t^\prime"),
    ("π'^{*}", r"\pi'^*", r"\pi^{\prime\star}", r"{\pi^\ast}'"),
    ("bold:s_{t}", r"\mathbf{s_t}", r"\bm s_t", "𝐬ₜ", r"{\bf s}_t", r"\textbf{s}_t"),
    ("hat:A_{t}", r"\hat{A}_t", r"\widehat{A_t}", "Â_t", "A\u0302_t"),
    ("ε", r"\epsilon", r"\varepsilon", r"\eps", "ϵ"),
    ('R_{"max"}', r"R_{max}", r"R_\max", r"R_{\text{max}}"),
    ('π_{"old"}', r"\pi_{\rm old}", r"\pi_\text{old}", r"\pi_{\mathit{old}}"),
    ("V^{*} (s)", "V^*(s)", "V*(s)", r"V^{\star}{(s)}"),
    ("Ratio(1; 2)", r"\frac12", r"\tfrac 1 2", r"\nicefrac{1}{2}", r"{1 \over 2}"),
    ("f (Ratio(a; b))", r"f\left(a \over b\right)"),
    ("0.95", "0.95", "0{,}95", "0 . 9 5"),
    ("a + …", "a + ...", r"a + \cdots", r"a + \cdot\cdot\cdot", r"a + \dots."),
    ("‖x‖_{∞}", r"||x||_\infty", r"\lVert x\rVert_\infty", r"\left\|x\right\|_\infty"),
    ("|x|", "|x|", r"\lvert x\lvert", r"\mid x\mid", r"\Big|x\Big|"),
    ("D (p versus q)", "D(p||q)", r"D(p \| q)", r"D(p \parallel q)"),
    ("π (· given s)", r"\pi(\cdot|s)", r"\pi(.\mid s)", r"\pi(\cdot\,\vert\,s)"),
    ("<GRAD>_{θ} (J)", r"\frac{\partial J}{\partial\theta}", r"\frac{\mathrm dJ}{\mathrm d\theta}"),
    (
        "<GRAD>_{θ} J",
        r"\nabla_\theta J",
        r"\frac{\partial}{\partial\theta} J",
        r"\partial_\theta J",
    ),
    ("Evaluated(<GRAD> f; x = 0)", r"\nabla f|_{x=0}", r"\left.\nabla f\right|_{x=0}"),
    ("a - b + c", r"a - \textcolor{red}{b + c}", r"a {- b} + c", r"a - {\color{red} b + c}"),
    ("a - «b + c»", r"a - \underbrace{b + c}_{\text{x}}", r"a - \cancel{b + c}", "a - {b + c}"),
    ("a · b", r"a \cdot b", "a * b", "a . b"),
    (
        'Cases(1, a = b / 0, "otherwise")',
        r"\begin{cases} 1, & \text{if } a = b, \\ 0 & \text{else.} \end{cases}",
        r"\left\{\begin{array}{ll} 1 & a = b \\ 0 & \text{otherwise} \end{array}\right.",
        r"\begin{cases} 1 \text{ if $a = b$} \\ 0 \quad otherwise \end{cases}",
    ),
]

PICTURES = [
    (r"{V^\pi}^2", "«V^{π}»^{2}"),
    (r"\mathbf{x + y}", "bold:x + bold:y"),
    (r"\theta^- + v^{(k)} A^{-1}", "θ^{-} + v^{(k)} A^{- 1}"),
    (r"s_{t+1:\infty} x_{it}", "s_{Slice(t + 1; ∞)} x_{i t}"),
    (r"\sum_{s'|s} x", "<SUM>_{Conditioned(s'; s)} x"),
    (r"|\mathcal S||\mathcal A|", "|cal:S| |cal:A|"),
    (r"||a| - |b||", "||a| - |b||"),
    (r"\big| |a| - \gamma|b| \big|", "||a| - γ |b||"),
    (r"E[\gamma |X| | s]", "E [γ |X| given s]"),
    (r"\{h | |h| > 1\}", "{h given |h| > 1}"),
    (r"\pi(a|s;\theta)", "π (a given s; θ)"),
    (r"[0, 1)", "[0, 1)"),
    (r"\int p(\tau/s) \mathrm{d}\tau", '<INT> p (τ / s) "d" τ'),
    (r"\frac{d^\pi(s)}{d^\mu(s)}", "Ratio(d^{π} (s); d^{μ} (s))"),
    (r"\max_a -Q + r", "<MAX>_{a} «- Q» + r"),
    (r"\hat{\mathbb{E}}[x]", "hat:bb:E [x]"),
    (r"\mathds{1}_{a=b} 2^k \sqrt[3]{x}", "bb:1_{a = b} Raised(2; k) Root(x; 3)"),
    (r"\max\begin{cases} a \\ b \end{cases}", "<MAX> Cases(a, none / b, none)"),
    (r"\begin{pmatrix} 1 & 0 \\ -1 & x \end{pmatrix}", "Matrix(1, 0 / - 1, x)"),
    (
        r"\E\left[G \middle| \begin{array}{l} S = s, \\ A \sim \pi \text{ for } t > 0."
        r"\end{array}\right]",
        "<E> [G given S = s, A ∼ π when t > 0]",
    ),
    (r"\text{KL}", '"KL"'),
]


@pytest.mark.parametrize("line", SPELLINGS, ids=lambda line: line[1])
def test_spellings_of_one_thing_give_one_tree(read, line):
    expected, *spellings = line
    assert {spelling: read(spelling) for spelling in spellings} == dict.fromkeys(
        spellings, expected
    )


@pytest.mark.parametrize(("text", "expected"), PICTURES)
def test_expression(read, text, expected):
    assert read(text) == expected


def test_the_tree_is_flat():
    (member,) = parse(r"-\sum_{t=0} \pi(a|s)").chains[0].members
    start = Relation((Name("t"), Numeral("0")), ("=",))
    call = Bracket("(", (Name("a"),), given=(Name("s"),))
    assert member == Sum((Product((Operator("sum", (start,)), Name("π"), call)),), ("-",))


@pytest.mark.parametrize(
    "text",
    [
        r"a +",
        r"\cdot b",
        r"p(a|b,c|d)",
        r"\widehat{a + b}",
        "a ? b",
        r"x_{\substack{} | s}",
        r"\sum_a + b",
        "|a",
    ],
)
def test_only_the_unreadable_member_is_given_up(read, text):
    assert read(f"x = {text} = y") == "x =1 UNPARSED =2 y"


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        (r"\mathbf{s_t} + \hat{V}^\pi(s)", [r"\mathbf{s_t}", r"\hat{V}^\pi(s)"]),
        (r"{\pi_\theta}^* - \left(a\right)^2", [r"{\pi_\theta}^*", r"\left(a\right)^2"]),
        (r"\underset{a}{\max} Q + \boxed{a b} c", [r"\underset{a}{\max} Q", r"\boxed{a b} c"]),
    ],
)
def test_a_span_covers_fonts_and_braces(text, sources):
    (member,) = parse(text).chains[0].members
    assert [text[slice(*term.span)] for term in member.terms] == sources
    assert member.sign_spans[0] == (0, 0)
    assert text[slice(*member.sign_spans[1])] == member.signs[1]
