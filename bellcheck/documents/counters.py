"""TeX's whole numbers: literals, the author's counters and \\numexpr. None is one not known."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from bellcheck.documents import limits
from bellcheck.documents.macros import Macro, Register
from bellcheck.documents.tokens import Stream, Token, made

if TYPE_CHECKING:
    from bellcheck.documents.interpreter import Interpreter

PRINTERS = ("\\the", "\\number", "\\arabic")
ASSIGNMENTS = (
    *("\\newcounter", "\\setcounter", "\\addtocounter", "\\stepcounter", "\\refstepcounter"),
    *("\\usecounter", "\\counterwithin", "\\advance", "\\multiply", "\\divide"),
)
_CONSTANTS = {"\\z@": 0, "\\@ne": 1, "\\tw@": 2, "\\thr@@": 3, "\\m@ne": -1}
_LARGEST = 2**31 - 1
_NOT_FOLLOWED = Macro(("\\c@",), primitive=True)


def visible(tex: Interpreter, stream: Stream) -> Token | None:
    """The next token that neither expands nor is a space."""
    while (token := tex.expanded(stream)) and token.text.isspace():
        pass
    return token


def accept(tex: Interpreter, stream: Stream, texts: tuple[str, ...]) -> str:
    token = visible(tex, stream)
    if token and token.text not in texts:
        stream.push([token])
    return token.text if token and token.text in texts else ""


def number(tex: Interpreter, stream: Stream, depth: int = 0) -> int | None:
    sign = 1
    while symbol := accept(tex, stream, ("+", "-")):
        sign = -sign if symbol == "-" else sign
    token = stream.next()
    value = _unsigned(tex, token, stream, depth) if token and depth < limits.NESTING else None
    return None if value is None or abs(value) > _LARGEST else sign * value


def _unsigned(tex: Interpreter, token: Token, stream: Stream, depth: int) -> int | None:
    name = tex.primitive(token.text) or token.text
    if name == "\\value":
        name = "\\c@" + tex.text(stream)
    if isinstance(register := tex.lookup(name), Register):
        return register.value
    if name == "\\numexpr":
        value = _sum(tex, stream, depth + 1)
        accept(tex, stream, ("\\relax",))
        return value
    if name == "`":
        character = stream.single().text.removeprefix("\\")
        stream.skip_spaces()
        return ord(character) if len(character) == 1 else None
    if not re.fullmatch("[0-9]", name):
        if name[0] != "\\":
            stream.push([token])
        return _CONSTANTS.get(name)
    while len(name) < 12 and not _ends_number(tex, stream) and (digit := tex.expanded(stream)):
        if not re.fullmatch("[0-9]", digit.text):
            stream.push([] if digit.text.isspace() else [digit])
            break
        name += digit.text
    return int(name)


def _ends_number(tex: Interpreter, stream: Stream) -> bool:
    """In \\ifnum 1=2\\else, the \\else belongs to the conditional that is still being decided."""
    ends = tex.primitive(stream.peek() or " ") in ("\\else", "\\or", "\\fi")
    return ends and tex.conditionals.depth <= tex.deciding


def _sum(tex: Interpreter, stream: Stream, depth: int) -> int | None:
    total = _product(tex, stream, depth)
    while total is not None and (sign := accept(tex, stream, ("+", "-"))):
        term = _product(tex, stream, depth)
        total = None if term is None else total + (term if sign == "+" else -term)
    return total


def _product(tex: Interpreter, stream: Stream, depth: int) -> int | None:
    total = _factor(tex, stream, depth)
    while total is not None and (sign := accept(tex, stream, ("*", "/"))):
        factor = _factor(tex, stream, depth)
        if factor is None or (sign == "/" and not factor) or abs(total) > _LARGEST:
            return None
        if sign == "*":
            total *= factor
        else:  # Rounded, with halves away from zero.
            size = (2 * abs(total) + abs(factor)) // (2 * abs(factor))
            total = size if total * factor > 0 else -size
    return total


def _factor(tex: Interpreter, stream: Stream, depth: int) -> int | None:
    if depth >= limits.NESTING or not accept(tex, stream, ("(",)):
        return number(tex, stream, depth)
    value = _sum(tex, stream, depth + 1)
    return value if accept(tex, stream, (")",)) else None


def argument(tex: Interpreter, stream: Stream) -> int | None:
    """An argument that is a number, or a sum as etoolbox and calc allow."""
    inner = stream.over(stream.argument())
    value = _sum(tex, inner, 0)
    accept(tex, inner, ("\\relax",))
    return None if visible(tex, inner) else value


def print_value(tex: Interpreter, token: Token, stream: Stream) -> bool:
    """Expand one of PRINTERS, unless it prints something other than a number of the author's."""
    count = len(tex.doubts)
    if token.text == "\\arabic":
        name = stream.argument()
        register = tex.lookup("\\c@" + tex.text(stream.over(_braced(name, token))))
        if not isinstance(register, Register):
            stream.push(_braced(name, token))
            return False
        value: int | None = register.value
    else:
        stream.skip_spaces()
        ahead = stream.peek()
        is_count = ahead in ("\\value", "\\numexpr") or isinstance(tex.table.get(ahead), Register)
        if not is_count and not (token.text == "\\number" and tex.latex):
            return False
        value = number(tex, stream)
    doubt = tex.doubt_since(count) or token.text * (value is None)
    tex.push(stream, made(str(value or 0), token, stream), doubt)
    return True


def _braced(tokens: list[Token], command: Token) -> list[Token]:
    opener, closer = (command._replace(text=brace, depth=command.depth + 1) for brace in "{}")
    return [opener, *tokens, closer]


def assign(tex: Interpreter, token: Token, stream: Stream, *, lasting: bool) -> bool:
    """Carry out one of ASSIGNMENTS, or an assignment that starts with a register, if it is one."""
    command, count = tex.primitive(token.text), len(tex.doubts)
    if "counter" in command:
        stream.accept("*")
        name, lasting = "\\c@" + tex.text(stream), True
        if command == "\\newcounter":
            # One that a section resets is not followed.
            tex.assign(name, _NOT_FOLLOWED if stream.optional() else Register(), lasting=True)
            return True
        operand = argument(tex, stream) if command in ("\\setcounter", "\\addtocounter") else 1
    else:
        stream.skip_spaces()
        name = stream.peek() if command else token.text
        if not isinstance(tex.table.get(name), Register):
            return False
        if command:
            stream.next()
        elif not re.match(r"[-=\d\\]", stream.peek()):
            return False
        if accept(tex, stream, ("b",) if command else ("=",)) == "b":
            stream.accept("y")
        operand = number(tex, stream)
    old = tex.table.get(name)
    if not isinstance(old, Register):
        return True
    sets = command in ("", "\\setcounter")
    value = None if operand is None else operand if sets else _changed(command, old.value, operand)
    doubt = tex.doubt_since(count) or ("" if sets else old.doubt) or token.text * (value is None)
    followed = command not in ("\\usecounter", "\\counterwithin")
    tex.assign(name, Register(value or 0, doubt) if followed else _NOT_FOLLOWED, lasting=lasting)
    return True


def _changed(command: str, value: int, operand: int) -> int | None:
    if command == "\\divide":
        return int(value / operand) if operand else None
    result = value * operand if command == "\\multiply" else value + operand
    return result if abs(result) <= _LARGEST else None
