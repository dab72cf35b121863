"""The tests of TeX, LaTeX, xparse, ifthen and etoolbox. None is an outcome that is not known."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from bellcheck.documents import counters, limits
from bellcheck.documents.macros import NO_VALUE, TRUE, Macro, Register, Unset
from bellcheck.documents.names import is_fixed
from bellcheck.documents.tokens import Stream, Token, is_word, lex, significant, spell

if TYPE_CHECKING:
    from bellcheck.documents.interpreter import Interpreter

Test: TypeAlias = Callable[["Interpreter", Stream], bool | None]
_RELATIONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_OF_THE_PAGE = lex(r"\ifdim\ifvmode\ifhmode\ifinner\ifvoid\ifhbox\ifvbox\ifeof\iffontchar")
_RELAX, _UNDEFINED = Unset(relax=True), Unset()


def _not(outcome: bool | None) -> bool | None:
    return None if outcome is None else not outcome


def _operand(stream: Stream) -> str:
    while (token := stream.next()) and token.text[0] == "%":
        pass
    if token and is_word(token.text):
        stream.skip_spaces()
    return token.text if token and not token.text.isspace() else " "


def _meaning(tex: Interpreter, text: str) -> object:
    """What \\ifx compares. A string is a character, or a command that the author did not define."""
    meaning = tex.lookup(text)
    if isinstance(meaning, Macro) and not meaning.primitive:
        body = significant(meaning.body)
        return (body, meaning.parameters, meaning.prefix, meaning.long, meaning.robust and text)
    if isinstance(meaning, Unset | Register):
        return meaning if isinstance(meaning, Unset) else (text,)
    name = meaning.body[0] if isinstance(meaning, Macro) else text
    if name == "\\relax":
        return _RELAX
    if name[0] == "\\" and (meaning is None or name != text):
        if tex.names.is_foreign(name) is False:
            return _RELAX if name in tex.names.built else _UNDEFINED
    return name


def _same_meaning(tex: Interpreter, first: str, second: str) -> bool | None:
    one, other = _meaning(tex, first), _meaning(tex, second)
    if one == other:
        return True
    for name, rest in ((one, other), (other, one)):
        if isinstance(name, str) and name[0] == "\\" and not _is_character(rest):
            may_be_unset = rest == _UNDEFINED or (rest == _RELAX and name in tex.names.built)
            if not (tex.names.is_foreign(name) if may_be_unset else is_fixed(name)):
                return None
    return False


def _is_character(meaning: object) -> bool:
    return isinstance(meaning, str) and meaning[0] != "\\"


def _ifx(tex: Interpreter, stream: Stream) -> bool | None:
    stream.skip_spaces()
    return _same_meaning(tex, _operand(stream), _operand(stream))


def _character(tex: Interpreter, stream: Stream) -> str | None:
    """What \\if compares: every command that does not expand counts as the same one."""
    token = tex.expanded(stream)
    if token and token.text == "\\noexpand":
        text = _operand(stream)
        return "\\" if text[0] == "\\" else text
    text = (tex.primitive(token.text) or "\\relax") if token else " "
    if text[0] == "\\":
        return "\\" if is_fixed(text) else None
    return " " if text.isspace() else text


def _if(tex: Interpreter, stream: Stream, kind: Callable[[str], str] = str) -> bool | None:
    stream.skip_spaces()
    first, second = _character(tex, stream), _character(tex, stream)
    return None if first is None or second is None else kind(first) == kind(second)


def _category(character: str) -> str:
    return "a" if character.isalpha() else character if character in "\\{}$&#^_~ " else "."


def _ifnum(tex: Interpreter, stream: Stream) -> bool | None:
    left = counters.number(tex, stream)
    relation = counters.accept(tex, stream, tuple(_RELATIONS))
    return _compared(left, relation, counters.number(tex, stream)) if relation else None


def _compared(left: int | None, relation: str, right: int | None) -> bool | None:
    if left is None or right is None or relation not in _RELATIONS:
        return None
    return bool(_RELATIONS[relation](left, right))


def _is_odd(value: int | None) -> bool | None:
    return None if value is None else value % 2 == 1


def _ifdefined(tex: Interpreter, stream: Stream) -> bool | None:
    stream.skip_spaces()
    return tex.names.is_defined(_operand(stream))


# Those that end with \fi. \ifcase gives a number.
CONDITIONALS: dict[str, Callable[[Interpreter, Stream], int | None]] = {
    "\\iftrue": lambda tex, stream: True,
    "\\iffalse": lambda tex, stream: False,
    "\\ifmmode": lambda tex, stream: tex.math,
    "\\ifx": _ifx,
    "\\if": _if,
    "\\ifcat": partial(_if, kind=_category),
    "\\ifnum": _ifnum,
    "\\ifodd": lambda tex, stream: _is_odd(counters.number(tex, stream)),
    "\\ifcase": counters.number,
    "\\ifdefined": _ifdefined,
    "\\ifcsname": lambda tex, stream: tex.names.is_defined(tex.command_name(stream)),
    **dict.fromkeys(_OF_THE_PAGE, lambda tex, stream: None),
}


def _command(tex: Interpreter, stream: Stream) -> str:
    return stream.name() or " "


def _built_command(tex: Interpreter, stream: Stream) -> str:
    return "\\" + tex.text(stream)


def _is_unset(tex: Interpreter, name: str) -> bool | None:
    """Undefined, or let to \\relax."""
    meaning = tex.lookup(name)
    return isinstance(meaning, Unset) if meaning else _not(tex.names.is_foreign(name))


def _has_body(tex: Interpreter, name: str, body: tuple[str, ...]) -> bool | None:
    meaning = tex.lookup(name)
    if isinstance(meaning, Macro) and not meaning.primitive:
        return not meaning.parameters and significant(meaning.body) == body
    return False if meaning or is_fixed(name) or _is_unset(tex, name) else None


def _is_void(tex: Interpreter, name: str) -> bool | None:
    return _is_unset(tex, name) or _has_body(tex, name, ())


def _switch(tex: Interpreter, stream: Stream, prefix: str) -> bool | None:
    name = prefix + tex.text(stream)
    tex.lookup(name)
    values = {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": tex.math}
    return values.get(tex.primitive(name))


def _string(stream: Stream) -> tuple[str, ...]:
    return significant(token.text for token in stream.argument())


def _expanded_string(tex: Interpreter, stream: Stream) -> tuple[str, ...]:
    return significant(token.text for token in tex.fully_expanded(stream.argument(), stream))


def _equal(tex: Interpreter, stream: Stream) -> bool | None:
    first, second = _expanded_string(tex, stream), _expanded_string(tex, stream)
    settled = all(text[0] != "\\" or is_fixed(text) for text in first + second)
    return first == second if settled or first == second or not (first and second) else None


def _is_loaded(tex: Interpreter, stream: Stream, suffix: str) -> bool | None:
    return tex.names.is_defined(f"\\ver@{tex.text(stream)}{suffix}")


def _next_is(stream: Stream, wanted: str) -> bool:
    stream.skip_spaces()
    return stream.peek() == {"\\bgroup": "{"}.get(wanted, wanted)


_ATOMS: dict[str, Test] = {
    "\\equal": _equal,
    "\\boolean": partial(_switch, prefix="\\if"),
    "\\isundefined": lambda tex, stream: _not(tex.names.is_defined(_command(tex, stream))),
    "\\isempty": lambda tex, stream: not stream.name(),
    "\\isodd": lambda tex, stream: _is_odd(counters.argument(tex, stream)),
    "bool": partial(_switch, prefix="\\if"),
    "togl": partial(_switch, prefix="\\etb@tgl@"),
    "test": lambda tex, stream: _named_test(tex, stream.over(stream.argument())),
}


def _named_test(tex: Interpreter, stream: Stream) -> bool | None:
    name = _operand(stream) if stream.peek().strip() else stream.single().text
    is_simple = name in _TESTS and name not in ("\\ifboolexpr", "\\ifthenelse")
    return _TESTS[name](tex, stream) if is_simple else None


def _word(stream: Stream) -> str:
    """A token, or a run of letters. It is left unread unless it is a word of a test's own."""
    stream.skip_spaces()
    tokens = [token] if (token := stream.next()) else []
    while tokens and tokens[0].text.isalpha() and stream.peek().isalpha():
        tokens.append(stream.single())
    word = spell(tokens)
    plain = word.lower().removeprefix("\\")
    if plain in ("not", "and", "or", "(", ")"):
        return plain
    if word not in _ATOMS:
        stream.push(tokens)
    return word


def _expression(tex: Interpreter, stream: Stream, depth: int = 0) -> bool | None:
    """Both ifthen and etoolbox read `and` and `or` from left to right, with no precedence."""
    value = _term(tex, stream, depth)
    while value is not None and (word := _word(stream)) not in ("", ")"):
        other = _term(tex, stream, depth) if word in ("and", "or") else None
        value = None if other is None else (value and other if word == "and" else value or other)
    return value


def _term(tex: Interpreter, stream: Stream, depth: int) -> bool | None:
    if depth >= limits.NESTING:
        return None
    match word := _word(stream):
        case "not":
            return _not(_term(tex, stream, depth + 1))
        case "(":
            return _expression(tex, stream, depth + 1)
        case _ if word in _ATOMS:
            return _ATOMS[word](tex, stream)
    operands: list[Token] = []
    while stream.peek().lower() not in ("", "\\and", "\\or", "\\)"):
        operands += filter(None, [stream.next()])
    return _ifnum(tex, stream.over(operands))


def _numbers(tex: Interpreter, stream: Stream, relation: str = "") -> bool | None:
    left = counters.argument(tex, stream)
    return _compared(left, relation or stream.name(), counters.argument(tex, stream))


def _of_a_command(named: Callable[[Interpreter, Stream], str]) -> dict[str, Test]:
    """etoolbox has each of these twice: for a command, and for a command's name."""
    return {
        "": lambda tex, stream: tex.names.is_defined(named(tex, stream)),
        "undef": lambda tex, stream: _is_unset(tex, named(tex, stream)),
        "empty": lambda tex, stream: _has_body(tex, named(tex, stream), ()),
        "void": lambda tex, stream: _is_void(tex, named(tex, stream)),
        "string": lambda tex, stream: _has_body(tex, named(tex, stream), _string(stream)),
        "equal": lambda tex, stream: _same_meaning(tex, named(tex, stream), named(tex, stream)),
    }


_OF_A_COMMAND, _OF_A_NAME = _of_a_command(_command), _of_a_command(_built_command)
# Those that take a true and a false branch as arguments.
_TESTS: dict[str, Test] = {
    **{f"\\ifdef{name}": test for name, test in _OF_A_COMMAND.items() if name != "undef"},
    **{f"\\ifcs{name or 'def'}": test for name, test in _OF_A_NAME.items()},
    "\\ifundef": _OF_A_COMMAND["undef"],
    "\\@ifundefined": _OF_A_NAME["undef"],
    "\\@ifpackageloaded": partial(_is_loaded, suffix=".sty"),
    "\\@ifclassloaded": partial(_is_loaded, suffix=".cls"),
    "\\provide@switch": lambda tex, stream: _built_command(tex, stream) not in tex.table,
    "\\ifthenelse": lambda tex, stream: _expression(tex, stream.over(stream.argument())),
    "\\ifboolexpr": lambda tex, stream: _expression(tex, stream.over(stream.argument())),
    "\\ifbool": _ATOMS["bool"],
    "\\iftoggle": _ATOMS["togl"],
    "\\notbool": lambda tex, stream: _not(_ATOMS["bool"](tex, stream)),
    "\\nottoggle": lambda tex, stream: _not(_ATOMS["togl"](tex, stream)),
    "\\ifblank": lambda tex, stream: not stream.name(),
    "\\notblank": lambda tex, stream: bool(stream.name()),
    "\\ifstrempty": lambda tex, stream: not _string(stream),
    "\\ifstrequal": lambda tex, stream: _string(stream) == _string(stream),
    "\\ifnumcomp": _numbers,
    "\\ifnumequal": partial(_numbers, relation="="),
    "\\ifnumgreater": partial(_numbers, relation=">"),
    "\\ifnumless": partial(_numbers, relation="<"),
    "\\ifnumodd": _ATOMS["\\isodd"],
}
_OF_THE_KERNEL: dict[str, Test] = {
    "\\IfNoValue": lambda tex, stream: stream.name() == NO_VALUE,
    "\\IfValue": lambda tex, stream: stream.name() != NO_VALUE,
    "\\IfBoolean": lambda tex, stream: stream.name() == TRUE,
    "\\IfBlank": _TESTS["\\ifblank"],
    "\\IfPackageLoaded": _TESTS["\\@ifpackageloaded"],
    "\\IfClassLoaded": _TESTS["\\@ifclassloaded"],
}
_CHOICES = {name: (test, "TF") for name, test in _TESTS.items()} | {
    name + branches: (test, branches)
    for name, test in _OF_THE_KERNEL.items()
    for branches in ("TF", "T", "F")
}
CHOICES = frozenset({*_CHOICES, "\\@ifstar", "\\@ifnextchar", "\\whiledo"})


def choose(tex: Interpreter, token: Token, stream: Stream) -> None:
    """Leave in the stream the live branch of one of CHOICES, or both branches in doubt."""
    name, count = token.text, len(tex.doubts)
    if name in ("\\@ifstar", "\\@ifnextchar"):
        wanted = "*" if name == "\\@ifstar" else stream.name()
        present, absent = stream.argument(), stream.argument()
        found = stream.accept("*") if name == "\\@ifstar" else _next_is(stream, wanted)
        stream.push(present if found else absent)
        return
    # A loop's body is read once, and TeX may do so again.
    test, letters = _CHOICES.get(name, (_TESTS["\\ifthenelse"], "T"))
    outcome = test(tex, stream)
    doubt = tex.doubt_since(count)
    if not doubt and (outcome is None or (outcome and name == "\\whiledo")):
        doubt = written(token, stream)
    branches = {letter: stream.argument() for letter in letters}
    live = letters if doubt else "T" if outcome else "F"
    tex.push(stream, [each for letter in live for each in branches.get(letter, [])], doubt)


def written(test: Token, stream: Stream) -> str:
    """A test with the operands that were read, if the file has it so and it is short."""
    text = stream.text[test.start : min(stream.reached, test.start + 61)].strip()
    return text if text.startswith(test.text) and re.fullmatch(".{1,60}", text) else test.text
