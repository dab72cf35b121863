"""An author's definitions of commands and environments: reading them, and calling them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from bellcheck.documents import limits
from bellcheck.documents.blocks import kind_of_name, kind_of_title
from bellcheck.documents.model import BlockKind
from bellcheck.documents.tokens import Stream, Token, Unreadable, lex, spell
from bellcheck.latex.lexicon import ALPHABETS, FONTS

NO_VALUE, TRUE, FALSE = "\\NoValue", "\\BooleanTrue", "\\BooleanFalse"


@dataclass(frozen=True)
class Parameter:
    """`marks` holds what ends a delimited argument, an optional one's brackets, or a flag."""

    kind: Literal["plain", "delimited", "optional", "balanced", "flag", "script"] = "plain"
    marks: tuple[str, ...] = ()
    default: tuple[str, ...] = ()


@dataclass(frozen=True)
class Macro:
    """`primitive`: the body is a command of LaTeX's own, whatever the author renames later.

    \\ifx tells a `long` macro from another, and \\edef leaves a `robust` one as it is.
    `doubt` names a test, of unknown outcome, on which it depends whether this is the meaning.
    """

    body: tuple[str, ...]
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()
    primitive: bool = False
    long: bool = field(default=False, compare=False)
    robust: bool = field(default=False, compare=False)
    doubt: str = ""


@dataclass(frozen=True)
class Register:
    """A counter of the author's."""

    value: int = 0
    doubt: str = ""


@dataclass(frozen=True)
class Unset:
    """A name that was let to \\relax, or to nothing, mostly to free it for another definition."""

    relax: bool = False
    doubt: str = ""


@dataclass(frozen=True)
class Alias:
    target: str


@dataclass(frozen=True)
class Environment:
    """A declared block, or with no kind one whose body is not typeset as mathematics or prose."""

    kind: BlockKind | None
    braced_title: bool = False
    doubt: str = ""


Meaning: TypeAlias = Macro | Environment | Register | Unset
Table: TypeAlias = dict[str, Meaning]


@dataclass(frozen=True)
class Definition:
    """Commands are named `\\x`, an environment's halves `\\begin{x}` and `\\end{x}`."""

    name: str
    meaning: Meaning | Alias
    overrides: bool = True


# Authors redefine these for their looks alone, in TeX that would hide what they mean.
_KEPT = frozenset(
    lex(
        r"\left\right\middle\begin\end\label\tag\\\frac\sqrt\sum\prod\text\cdots\ldots"
        r"\mathclap\mathllap\mathrlap\coloneqq\eqqcolon\underbrace\overbrace\overline"
    )
)
_DELIMITERS = ("\\[", "\\]", "\\(", "\\)")


def define(table: Table, definitions: Iterable[Definition]) -> None:
    for definition in definitions:
        if meaning := resolved(definition, table.get):
            table[definition.name] = meaning


def resolved(definition: Definition, lookup: Callable[[str], Meaning | None]) -> Meaning | None:
    """What the name means after the definition, or None if that changes nothing."""
    name, meaning = definition.name, definition.meaning
    is_free = isinstance(lookup(name), Unset | None)
    if name in _KEPT or not (definition.overrides or is_free):
        return None
    if isinstance(meaning, Alias):
        target = meaning.target
        if target == "\\relax" or is_never_defined(target):
            meaning = Unset(relax=target == "\\relax")
        else:
            acts = target in _DELIMITERS or target in ("{", "}", "$")
            meaning = lookup(target) or Macro((target,), primitive=not acts)
    return None if name in _DELIMITERS and not _is_bracket(meaning) else meaning


def is_never_defined(name: str) -> bool:
    """By custom: \\undefined, \\@undefined, \\ThisIsUndefined."""
    return name.lower().endswith("undefined") and not name.startswith(("\\@if", "\\is"))


def _is_bracket(meaning: Meaning) -> bool:
    """Some authors give up \\[ as a delimiter, to have it for \\left[."""
    body = "".join(meaning.body) if isinstance(meaning, Macro) else ""
    return bool(re.match(r" ?\\(?:left|right|[bB]ig|[lr]l?bracket)", body))


def call(macro: Macro, name: Token, stream: Stream) -> list[Token]:
    """Read a macro's arguments, and give what the call stands for."""
    if name.depth >= limits.MACRO_DEPTH:
        raise Unreadable(
            f"the macro {name.text} is recursive, or more than {limits.MACRO_DEPTH} macros deep",
            past_limit=True,
        )
    if not all(stream.accept(mark) for mark in macro.prefix):
        raise Unreadable(f"this use of {name.text} does not match its definition")
    arguments = [_argument(parameter, stream) for parameter in macro.parameters]
    start, end, depth = name.start, max(name.end, stream.reached), name.depth + 1
    tokens: list[Token] = []
    for text in macro.body:
        argument: list[Token] | tuple[str, ...] = ("#" if text == "##" else text,)
        if len(text) == 2 and text[0] == "#" and "1" <= text[1] <= str(len(arguments)):
            argument = arguments[int(text[1]) - 1]
        stream.budget.spend(len(argument))
        if isinstance(argument, list):
            tokens += argument
        else:
            tokens += [Token(made, start, end, depth) for made in argument]
    return tokens


def _argument(parameter: Parameter, stream: Stream) -> list[Token] | tuple[str, ...]:
    match parameter.kind:
        case "plain":
            return stream.argument()
        case "delimited":
            return stream.until(*parameter.marks)
        case "flag":
            return (TRUE if stream.accept(*parameter.marks) else FALSE,)
        case "script":
            return stream.argument() if stream.accept(*parameter.marks) else (NO_VALUE,)
        case "optional":
            given = stream.optional(*parameter.marks)
            return parameter.default if given is None else given
        case "balanced":
            given = stream.balanced(*parameter.marks)
            return parameter.default if given is None else given


def texts_of(tokens: Iterable[Token]) -> tuple[str, ...]:
    texts: list[str] = []
    for token in tokens:
        if texts and texts[-1] == "#" and token.text.isdigit():  # An inner definition's ##1.
            texts[-1] += token.text
        elif token.text[0] != "%":
            texts.append(" " if token.text.isspace() else token.text)
    return tuple(texts)


def _command_name(stream: Stream) -> str:
    name = stream.name()
    if name == "\\csname":
        return "\\" + spell(stream.until("\\endcsname")).strip()
    return name


def _counted_parameters(stream: Stream) -> tuple[Parameter, ...]:
    count = spell(stream.optional() or []).strip() or "0"
    if not re.fullmatch("[0-9]", count):
        raise Unreadable("a definition's number of arguments is not a digit")
    parameters = [Parameter()] * int(count)
    if parameters and (default := stream.optional()) is not None:
        parameters[0] = Parameter("optional", ("[", "]"), texts_of(default))
    return tuple(parameters)


def _specified_parameters(stream: Stream) -> tuple[Parameter, ...]:
    """The argument specification of \\NewDocumentCommand."""
    letters = stream.over(stream.argument())
    parameters: list[Parameter] = []
    while token := letters.next():
        match letter := token.text.strip():
            case "m":
                parameters.append(Parameter())
            case "s" | "t":
                parameters.append(Parameter("flag", ("*" if letter == "s" else letters.name(),)))
            case "e":
                parameters += [Parameter("script", (mark,)) for mark in lex(letters.name())]
            case "o" | "O" | "g" | "G" | "d" | "D" | "r" | "R":
                known = {"o": ("[", "]"), "g": ("{", "}")}.get(letter.lower())
                marks = known or (letters.name(), letters.name())
                default = texts_of(letters.argument()) if letter.isupper() else (NO_VALUE,)
                parameters.append(Parameter("balanced", marks, default))
            case "" | "+" | "!":
                pass
            case _:
                raise Unreadable(f"arguments of type {letter} are not read")
    return tuple(parameters)


def _parameters(command: str, stream: Stream) -> tuple[Parameter, ...]:
    return (_specified_parameters if "Document" in command else _counted_parameters)(stream)


def _new_command(command: str, stream: Stream) -> list[Definition]:
    long = not stream.accept("*")
    name, parameters = _command_name(stream), _parameters(command, stream)
    plain = command.endswith("command") and all(each.kind == "plain" for each in parameters)
    macro = Macro(texts_of(stream.argument()), parameters, long=long, robust=not plain)
    return [Definition(name, macro, overrides="provide" not in command.lower())]


def _def(command: str, stream: Stream) -> list[Definition]:
    name = _command_name(stream)
    marks: list[list[str]] = [[]]
    for text in texts_of(stream.until("{")):
        if text[0] == "#":
            marks.append([])
        elif text != " ":
            marks[-1].append(text)
    parameters = [
        Parameter("delimited", tuple(ends)) if ends else Parameter() for ends in marks[1:]
    ]
    return [
        Definition(name, Macro(texts_of(stream.until("}")), tuple(parameters), tuple(marks[0])))
    ]


def _let(command: str, stream: Stream) -> list[Definition]:
    name = _command_name(stream)
    stream.accept("=")
    target = stream.single().text if command == "\\let" else stream.name()
    return [Definition(name, Alias(target or name))]


def _new_switch(command: str, stream: Stream) -> list[Definition]:
    name = _command_name(stream)
    setters = (
        Definition(f"\\{name[3:]}{value}", Macro(("\\let", name, f"\\if{value}")))
        for value in ("true", "false")
    )
    return [Definition(name, Alias("\\iffalse")), *setters]


def _new_register(command: str, stream: Stream) -> list[Definition]:
    """Only the values of counts are followed. Any other register is just known to be defined."""
    name = _command_name(stream)
    return [Definition(name, Register() if command == "\\newcount" else Alias(name))]


def _new_alphabet(command: str, stream: Stream) -> list[Definition]:
    """A font's command becomes the standard command that it looks most like."""
    name = _command_name(stream)
    font = " ".join(stream.name() for _ in range(4 if command == "\\DeclareMathAlphabet" else 1))
    alike = next(usual for pattern, usual in ALPHABETS if re.search(pattern, font))
    return [] if name in FONTS else [Definition(name, Macro((alike,), primitive=True))]


def _operator(command: str, stream: Stream) -> list[Definition]:
    star = ("*",) if stream.accept("*") else ()
    name = _command_name(stream)
    body = ("\\operatorname", *star, "{", *texts_of(stream.argument()), "}")
    return [Definition(name, Macro(body, robust=True))]


def _paired_delimiter(command: str, stream: Stream) -> list[Definition]:
    name = _command_name(stream)
    extended, wrapped = "X" in command, command.endswith("PP")
    parameters = _counted_parameters(stream) if extended else (Parameter(),)

    def part(present: bool = True) -> tuple[str, ...]:
        return texts_of(stream.argument()) if present else ()

    before, left, right, after = part(wrapped), part() or (".",), part() or (".",), part(wrapped)
    # The call's star and size come first, so the author's arguments move up by two.
    inner = [
        f"#{int(text[1]) + 2}" if re.fullmatch("#[1-7]", text) else text
        for text in (part() if extended else ("#1",))
        if text != "\\delimsize"
    ]
    sizes = (Parameter("flag", ("*",)), Parameter("optional", ("[", "]")))
    body = (*before, "\\left", *left, *inner, "\\right", *right, *after)
    return [Definition(name, Macro(body, sizes + parameters, robust=True))]


def _new_environment(command: str, stream: Stream) -> list[Definition]:
    stream.accept("*")
    name, parameters = _command_name(stream), _parameters(command, stream)
    begin = texts_of(stream.argument())
    if command == "\\NewEnviron":
        cut = begin.index("\\BODY") if "\\BODY" in begin else len(begin)
        begin, end = begin[:cut], begin[cut + 1 :]
    else:
        end = texts_of(stream.argument())
    begin, end = (_spelled_out(half) for half in (begin, end))
    return [
        Definition(f"\\begin{{{name}}}", Macro(begin, parameters)),
        Definition(f"\\end{{{name}}}", Macro(end)),
    ]


def _spelled_out(body: tuple[str, ...]) -> tuple[str, ...]:
    """A wrapper of align must say \\align and \\endalign for its \\begin and \\end."""
    texts: list[str] = []
    for text in body:
        found = re.fullmatch(r"\\(end)?(equation|align|gather|multline|eqnarray)", text)
        texts += [f"\\{found[1] or 'begin'}", "{", *found[2], "}"] if found else [text]
    return tuple(texts)


def _new_theorem(command: str, stream: Stream) -> list[Definition]:
    stream.accept("*")
    stream.optional()
    name = stream.name()
    options = spell(stream.optional() or [])
    title = options.partition("name=")[2] if command == "\\declaretheorem" else stream.name()
    kind = kind_of_title(title) or kind_of_name(name) or "other"
    declared = Definition(name, Environment(kind, braced_title="tcb" in command))
    # The theorem steps a counter that it shares, whose value is then no longer known.
    shared = [Definition(f"\\c@{options}", Alias("\\c@"))] if options.isalpha() else []
    return [declared, *shared]


def _new_verbatim(command: str, stream: Stream) -> list[Definition]:
    shown = command == "\\includecomment"
    return [Definition(stream.name(), Unset(relax=True) if shown else Environment(None))]


_READERS: dict[Callable[[str, Stream], list[Definition]], str] = {
    _new_command: """newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd
        NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand""",
    _def: "def gdef edef xdef",
    _let: "let NewCommandCopy LetLtxMacro",
    _new_switch: "newif",
    _new_register: "newcount newdimen newlength newskip newtoks newbox newsavebox",
    _new_alphabet: "DeclareMathAlphabet DeclareSymbolFontAlphabet",
    _operator: "DeclareMathOperator",
    _paired_delimiter: "DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP",
    _new_environment: "newenvironment renewenvironment NewDocumentEnvironment NewEnviron",
    _new_theorem: "newtheorem newtcbtheorem declaretheorem newmdtheoremenv spnewtheorem",
    _new_verbatim: """lstnewenvironment DefineVerbatimEnvironment newtcblisting excludecomment
        includecomment""",
}
DEFINERS = {"\\" + name: reader for reader, names in _READERS.items() for name in names.split()}
DEFINER_PATTERN = r"\\(?:" + "|".join(name[1:] for name in DEFINERS) + r")(?![a-zA-Z])"


def read_definition(command: str, stream: Stream) -> list[Definition]:
    """What follows a key of DEFINERS."""
    return DEFINERS[command](command, stream)
