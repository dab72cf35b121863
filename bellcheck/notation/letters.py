"""Letters and marks with a fixed job that is no concept of its own, and the default spellings."""

from __future__ import annotations

from typing import TypeGuard

from bellcheck.latex.syntax import Mark, Name, Node, Operator


class Letters(frozenset[str]):
    def has(self, node: Node) -> TypeGuard[Name]:
        return isinstance(node, Name) and node.text in self


def letters(spaced: str) -> Letters:
    return Letters(spaced.split())


STAR = letters("* opt optimal star")
INFINITY = letters("∞")
MISTYPED_INFINITY = letters("inf min")  # \inf, which is read as a minimum.
TRANSPOSE = letters("⊤ T")
SURE_TRANSPOSE = letters("⊤")
EULER = letters("e")
EXPECTATION = letters("E")
VARIANCE = letters("V")
DIFFERENTIAL = letters("d")
ONES = letters("1")
LARGEST = letters("max")
DIFFERENCE = letters("Δ δ")  # The first half of a two-letter name.
IN_AGE = ("old", "new")
AGES = Letters(IN_AGE)
_PLACEHOLDERS = letters("· .")

# The parameter of the policy, where several vectors of parameters meet.
POLICY_PARAMETER = letters("θ")
# Parameters that also serve as arbitrary vectors.
PLAIN_VECTORS = letters("w")
# What an operator can act on, and what can be a vector over states without any introduction.
OPERANDS = letters("V v Q q J U u W w f g")
POTENTIALS = letters("V v Q q Φ")  # What can be added to a return.
VECTORS = letters("u w f g x y z U W")
# Probability laws of any variable, and sets of data.
LAWS = letters("p P q")
FUNCTIONS = letters("p q f g h w")  # Of the variable of such a law.
COVARIANCE = letters("Cov cov")
KRONECKER = letters("δ")
SIGNED_PARTS = letters("+ -")
POSITIVE = letters("+")
WHOLE_NUMBERS, REALS = letters("N Z"), letters("R")
COMPLEMENT = letters("c C")
NOT = letters("¬")
PERCENT = letters("%")
TARGETS = letters("y")  # What a regression aims at.
CLOCK = letters("t")
TIMED = letters("s S a A r R G")  # What may have its time above it, or in brackets.
LABELS = letters("i j")  # They may number the states or the actions, and no steps.
DYNAMICS = letters("T trans env")  # On a transition, these only say what it is.
BASELINES = letters("b B")
ALL = letters("all")
NEXT = letters("next")
NOISE = letters("ε")
SCRIPT_WORDS = letters("opt optimal old new next trans env")  # Words even in italics.
DATA = letters("D")
SIGMA = letters("Σ")  # A covariance, or a sum that is typed as a letter.
UNIFORM = letters("Uniform uniform Unif unif")
# Laws that can be the initial one, in a script or after ∼.
START_LAWS = letters("μ ρ ν d p ξ")
# Those that are, where nothing else is said.
LIKELY_START_LAWS = letters("μ ρ ν")
# Of the integers, those that can index a step, a sample, and an iterate.
STEPS = letters("t h k n")
SUMMED_STEPS = letters("t h k l")
SAMPLES = letters("i j n")
LENGTHS = letters("n m k")
# Where a document has no γ, the letters that it may discount by.
OTHER_DISCOUNTS = letters("β α λ δ")
# The letters that keep their sort, and those that yield where these are in use.
FIRM_INDICES = letters("s a")
NEVER_INDICES = letters("π θ γ λ α β ε τ φ ψ ω ρ μ ν Φ Ψ Δ * ∞ ⊤ + - V Q P E G J I 1")
# Scripts that are a part of a name, and no parameter of its definition.
LITERAL_SCRIPTS = letters("V v Q q R r C M τ ∞ ⊤")
# Constants that are never called.
CONSTANTS = letters("α β γ λ ε κ ζ σ")
SPARE = letters("κ ζ")  # Those of them that few formulas have.
# Numbers that are positive wherever they are met, and letters that may be numbers before a bracket.
POSITIVE_CONSTANTS = letters("α β δ ε η κ λ σ τ")
COEFFICIENTS = letters("a b c g k m n p q r w x y z δ η θ μ ν ρ τ H K N T")
TEMPERATURES = letters("α β λ η τ")  # What weighs an entropy or a divergence.
RATES = letters("α β λ η τ ρ")  # What weighs the two ends of an average.
COPIES = letters("A B")  # The two tables of a double estimator.
INFORMATION = letters("I")
DONE = letters("d done terminal terminated")  # 1 at the end of an episode.
MEAN = letters("mean Mean avg")
CONSTANT = letters("const const. constant Const cst")
UNIONS, INTERSECTIONS = letters("\\bigcup"), letters("\\bigcap")
SIGNED = letters("A X Y Z")  # What a text takes case by case, as positive or negative.
SOFTMAX = letters("softmax Softmax")
SOFT_MAXIMUM = letters("logsumexp LogSumExp LSE lse")
BERNOULLI = letters("B Ber Bern Bernoulli")
NORMAL = letters("N")
TANH = letters("tanh \\tanh")
SOFTPLUS = letters("softplus Softplus")
ORDER = letters("O")
CLIP = letters("clip clamp")
DIAGONAL = letters("diag Diag \\diag")
CURRENCY = letters("\\$ $ € £ ¥ \\euro \\pounds")
RESPONSES = letters("y o τ σ")  # What a preference compares.
ORDERS = letters("p q F L")  # On a norm, these are no weights.
NORM_ORDERS = {"∞": "∞", "max": "∞", "sup": "∞", "sp": "span", "span": "span"}
NORM_ORDERS |= {"min": "∞", "inf": "∞"}  # Typed as \inf.
NORM_ORDERS |= {space + order: order for space in "Lℓl" for order in "12∞"}

PI, BEHAVIOUR, THETA, GAMMA = Name("π"), Name("b"), Name("θ"), Name("γ")
STEP_SIZE = Name("α")
SIMPLEX = letters("Δ")
STATE, ACTION, TRAJECTORY = Name("s"), Name("a"), Name("τ")
VALUE, ACTION_VALUE, PROBABILITY, HORIZON = Name("V"), Name("Q"), Name("p"), Name("H")
VARIABLE, TERM_NUMBER, TERM_COUNT = Name("x"), Name("j", primes=3), Name("n", primes=3)
SAMPLE, MU, DEVIATION, PREFERENCE = Name("z"), Name("μ"), Name("σ"), Name("prefer", "text")
SECOND_LAW = Name("Q")  # Beside P.
CIRCLE = Name("pi", "text")  # The number, where it would be taken for a policy.
TRANSPOSED, DELTA, ENDLESS, STEP = Name("⊤"), Name("Δ"), Name("∞"), Name("t")
GAUSSIAN = Name("N", "cal")
DOT, OPTIMAL, EPSILON, TD_ERROR = Name("·"), Name("*"), Name("ε"), Name("δ")


def is_placeholder(node: Node) -> bool:
    return _PLACEHOLDERS.has(node) or (isinstance(node, Mark) and node.sign == "·")


def as_probability(operator: Operator) -> Name:
    r"""\Pr, as the name that it is another spelling of."""
    return Name("P", sub=operator.sub, sup=operator.sup, span=operator.span)
