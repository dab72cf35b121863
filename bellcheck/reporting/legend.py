"""What the symbols of an instance mean that its formula does not show."""

from __future__ import annotations

import re

from bellcheck.refuter.results import Filling, Instance
from bellcheck.reporting.names import symbol_text

_DERIVATIVE = "{name} is the derivative of {of} in the parameter"
_DIRECTION = (
    "{name} is how {of} moves with the parameter: its derivative is {name}, "
    "or for a distribution {of} · ({name} - the mean of {name} under {of})"
)
_TIE = "{name} breaks ties: of the best choices, take the first with the largest {name}"
# By the pattern of a symbol's name; its group is the symbol that it serves.
_MEANINGS = {
    r"\\partial (.+)": _DIRECTION,
    r"\\mathrm\{tie\}()": _TIE,
    r"\\mathrm\{tie\}\[(.+)\]": _TIE.replace("take the", "{of} takes the"),
    r"\\mathrm\{offset\}()": (
        "each estimate is its exact value plus {name}; "
        "the sides are the estimate and its mean after the update"
    ),
    r"\\mathrm\{free\}\[(.+)\]'*": "{name} is {of} wherever no hypothesis defines {of}",
    r"\\mathrm\{slack\}\[(.+)\]'*": "{name} is how far {of} is from the bound that it is given",
    r"\\mathrm\{along\}\[(.+)\]": "{name} says which parameter each entry of {of} is",
    r"s_\{\\mathrm\{end\}\}()": "{name} is the terminal state, which absorbs and pays nothing",
    r"p_\{\\mathrm\{end\}\}()": (
        "{name} is the chance of moving to the terminal state; otherwise the transitions apply"
    ),
}


def title(filling: Filling) -> str:
    """The table's name in print. Only a derivative is called ∂."""
    moving = filling.name.removeprefix(r"\partial ")
    if moving == filling.name:
        return symbol_text(filling.name)
    return ("∂{}" if filling.role == "derivative" else "direction[{}]").format(symbol_text(moving))


def legend(instance: Instance) -> tuple[str, ...]:
    lines = []
    for filling in instance.tables:
        for pattern, meaning in _MEANINGS.items():
            if match := re.fullmatch(pattern, filling.name):
                text = _DERIVATIVE if filling.role == "derivative" else meaning
                lines.append(text.format(name=title(filling), of=symbol_text(match[1])))
    return tuple(dict.fromkeys(lines))
