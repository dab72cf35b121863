"""The maths font that each page carries. Without one, browsers stretch no sign and lose primes."""

from __future__ import annotations

import base64
from functools import cache
from importlib.resources import files


@cache
def font_uri() -> str:
    font = files("bellcheck.reporting.templates") / "bellcheck-math.woff2"
    return "data:font/woff2;base64," + base64.b64encode(font.read_bytes()).decode()
