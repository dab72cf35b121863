"""Decimal commas. One formula can hardly tell 0,9 from a list, and a whole document can."""

import re
from collections.abc import Collection

_POINT = re.compile(r"\d\.\d")
# No list has a 0 before its comma and arithmetic after it, or is the value of a Greek letter.
_SURE = re.compile(
    r"(?:^|[=+\-&]|\\cdot|\\times)\s*0,\d+\s*(?:[+*^]|\\cdot|\\times)"
    r"|\\(?:gamma|alpha|lambda|(?:var)?epsilon)\s*=\s*0,\d+\s*$"
)
# What is a list in any document: all of a bracket, a script, or more than two numbers.
_COMMA = re.compile(
    r"[(\[]\s*\d+,\d+\s*[)\]]|\\\{\s*\d+,\d+\s*\\\}|[_^](?:\{[^{}]*\}|\d)|\d+(?:,\d+){2,}"
    r"|\d+,\d+\s*,\s*(?:\.\.|\\[lc]?dots)|(?P<whole>\d+),(?=\d)"
)


def has_decimal_commas(formulas: Collection[str]) -> bool:
    return any(map(_SURE.search, formulas)) and not any(map(_POINT.search, formulas))


def with_decimal_points(latex: str) -> str:
    """One character for one, which keeps every span."""
    return _COMMA.sub(lambda found: f"{found['whole']}." if found["whole"] else found[0], latex)
