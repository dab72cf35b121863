"""The options of an author's own package or class, which often set its switches."""

from __future__ import annotations

from collections.abc import Sequence

from bellcheck.documents.interpreter import Interpreter
from bellcheck.documents.macros import Macro, texts_of
from bellcheck.documents.tokens import Stream, Token, made

OPTION_COMMANDS = (
    *("\\DeclareOption", "\\ExecuteOptions", "\\ProcessOptions"),
    *("\\PassOptionsToPackage", "\\PassOptionsToClass"),
)
_OF_THE_CLASS = "options of \\documentclass"


def listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, (item.strip() for item in text.split(","))))


def give(tex: Interpreter, file: str, options: Sequence[str]) -> None:
    """Add to the options of a file such as "notes.sty", or with no file to the document's."""
    key = f"options of {file}" if file else _OF_THE_CLASS
    if options:
        tex.assign(key, Macro((*_given(tex, key), *options)), lasting=True)


def _given(tex: Interpreter, key: str) -> tuple[str, ...]:
    options = tex.lookup(key)
    return options.body if isinstance(options, Macro) else ()


class Options:
    def __init__(self, tex: Interpreter, file: str) -> None:
        self._tex = tex
        self._file = file
        self._code: dict[str, tuple[str, ...]] = {}  # Under "*", that for any other option.

    def run(self, token: Token, stream: Stream) -> None:
        """Carry out one of OPTION_COMMANDS."""
        tex = self._tex
        if token.text == "\\DeclareOption":
            name = stream.name()
            self._code[name] = texts_of(stream.argument())
        elif token.text.startswith("\\Pass"):
            options, files = listed(tex.text(stream)), listed(tex.text(stream))
            for file in files:
                give(tex, file + (".cls" if token.text.endswith("Class") else ".sty"), options)
        else:
            count = len(tex.doubts)
            executes = token.text == "\\ExecuteOptions"
            chosen = listed(tex.text(stream)) if executes else self._chosen(stream.accept("*"))
            code: list[str] = []
            for option in chosen:
                code += ["\\def", "\\CurrentOption", "{", *option, "}"]
                code += self._code.get(option, self._code.get("*", ()))
            tex.push(stream, made(code, token, stream), tex.doubt_since(count))

    def _chosen(self, in_given_order: bool) -> list[str]:
        shared = (each for each in _given(self._tex, _OF_THE_CLASS) if each in self._code)
        given = list(dict.fromkeys([*shared, *_given(self._tex, f"options of {self._file}")]))
        declared = [] if in_given_order else [each for each in self._code if each in given]
        return declared + [each for each in given if each not in declared]
