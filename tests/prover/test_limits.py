"""Claims past the limits get None, after a bounded amount of work and with no exception."""

import math
from functools import reduce

import pytest

from bellcheck import language as lang
from bellcheck.language.terms import as_term
from bellcheck.prover import prove

from .alphabet import S, eq, g, k, n, pi, s, v

MODEL = lang.discounted()
TABLES = [lang.table(f"f{place}", lang.STATE)(s) for place in range(12)]
SCALARS = [lang.scalar(f"c{place}", lang.UNIT) for place in range(30)]
TIMES = lang.variables("i j k l m n o p q r", lang.INTEGER)

TOO_LARGE = {
    "a wide expansion": sum(TABLES) ** 8 * sum(TABLES[1:]) ** 8,
    "a tower of powers": ((g**399) ** 399) ** 399 + 1,
    "a huge exponent": g ** (n + 10**9) + as_term(10) ** 10**10,
    "a huge number": v(s) * 10**5000,
    "many scalars": abs(1 - math.prod(SCALARS)) / (2 - math.prod(SCALARS)),
    "many times": MODEL.expect(pi, math.prod(v(S(each)) for each in TIMES)),
    "a long sum": lang.series(k, 0, 10**12, v(S(k))),
    "deep nesting": reduce(lambda inner, _: abs(inner - v(s)), range(3_000), g),
    "many maxima": lang.maximum(*TABLES, *SCALARS),
    "nested series": reduce(
        lambda inner, pair: lang.series(pair[0], 0, pair[1], inner * pair[0]),
        zip(TIMES, (*TIMES[1:], n + 1), strict=True),
        g ** sum(TIMES),
    ),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_it_gives_up(name):
    assert prove(eq(TOO_LARGE[name], v(s))) is None


def test_a_proof_too_long_to_read_is_cut_down_to_its_rules():
    largest = TOO_LARGE["many maxima"]
    (step,) = prove(eq(largest + 1, 1 + largest)).text().steps
    assert "absolute value" in step.rules
