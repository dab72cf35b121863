"""What TeX does before it typesets: expansion, conditionals, groups and assignments.

The source does not settle every test: \\ifpdf depends on the engine, and \\ifdim on the page. Such
a test is a doubt. All its branches are read, and what depends on it is reported as not checked.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from bellcheck.documents import counters, glossaries, limits, predicates
from bellcheck.documents.conditionals import ENDINGS, Conditionals, opens_branches
from bellcheck.documents.macros import (
    DEFINERS,
    Definition,
    Macro,
    Meaning,
    Register,
    Table,
    call,
    read_definition,
    resolved,
    texts_of,
)
from bellcheck.documents.names import Names
from bellcheck.documents.packages import COMMON
from bellcheck.documents.scopes import Scopes
from bellcheck.documents.standard_names import DEFINED_BY
from bellcheck.documents.tokens import Stream, Token, Unreadable, is_word, made, significant

END_OF_GROUP = "\\end of "  # With an environment's name. No command has such a name.
_PREFIXES = ("\\global", "\\long", "\\outer", "\\protected")
_LASTING = ("\\gdef", "\\xdef", "\\newtheorem", "\\newcount")
_GROUPS = {"\\bgroup": "{", "\\egroup": "{", "\\begingroup": "group", "\\endgroup": "group"}
_LIKE_A_TEST = re.compile(r"\\(?:@?if(?!f$)[a-zA-Z@]+|If[A-Z][a-z][a-zA-Z]*)")
_NOT_CONDITIONALS = {"\\iff", *predicates.CHOICES, *DEFINED_BY["etoolbox.sty"]}
_SETTER = re.compile(r"\\([a-zA-Z]+)(true|false)")


class Interpreter:
    """With `latex` false it stands for MathJax, where a definition outlasts its formula."""

    def __init__(self, table: Table, *, latex: bool = False) -> None:
        self.table: Table = table
        self.latex = latex
        self.scopes = Scopes(table)
        self.conditionals = Conditionals(self.scopes, self._role)
        self.names: Names = Names(self)
        self.math: bool = not latex
        self.doubts: list[str] = []  # Each that was met, for callers to see what they depend on.
        self.doubt = ""  # On the rest of the document.
        self.in_package = False
        self.packaged: set[str] = set()  # The names that a package was the last to define.
        self.deciding = 0  # How many conditionals were open when the latest test began.
        self._assigning = ""  # The doubt on the command that is being run.
        self._nesting = 0

    def lookup(self, name: str) -> Meaning | None:
        meaning = self.table.get(name) or COMMON.get(name)
        if meaning and meaning.doubt:
            self.doubts.append(meaning.doubt)
        return meaning

    def primitive(self, text: str) -> str:
        """The command of LaTeX's own, or the character, that a token is; "" for a macro."""
        meaning = self.table.get(text)
        if meaning is None or text in DEFINERS:
            return text
        return meaning.body[0] if isinstance(meaning, Macro) and meaning.primitive else ""

    def _role(self, text: str) -> str:
        name = self.primitive(text) if text[0] == "\\" else ""
        if name in predicates.CONDITIONALS:
            return "\\if"
        if name.startswith("\\if") and name not in _NOT_CONDITIONALS:
            return "\\if?"
        return name if name in ENDINGS else ""

    def doubt_on(self, token: Token, stream: Stream) -> str:
        """The test, if any, on which it depends whether TeX comes to the token just read."""
        return stream.doubt_on(token) or self.conditionals.doubt or self.doubt

    def doubt_since(self, count: int) -> str:
        return self.doubts[count] if len(self.doubts) > count else ""

    def come_to(self, token: Token, stream: Stream) -> None:
        """What is assigned next, this token assigns."""
        self._assigning = stream.doubt_on(token)

    def run(self, token: Token, stream: Stream) -> bool:
        """Carry out a command, unless it is one that typesets something or is not known."""
        self.come_to(token, stream)
        if self.expand(token, stream) or self._assign(token, stream, ()):
            return True
        name = self.primitive(token.text)
        if name in ("\\bgroup", "\\begingroup"):
            self.open(_GROUPS[name])
        elif name in _GROUPS or name.startswith(END_OF_GROUP):
            self.scopes.close(_GROUPS.get(name) or name.removeprefix(END_OF_GROUP))
        elif name == "\\loop" and self.latex:  # Its body is read once, and TeX may do so again.
            body = stream.until("\\repeat") + made(["\\fi"], token, stream)
            self.push(stream, body, name)
        elif name in glossaries.USES:
            return glossaries.use(self, token._replace(text=name), stream)
        elif (setter := _SETTER.fullmatch(name)) and not self.math:  # Of a class's own switch.
            self.assign(f"\\if{setter[1]}", Macro((f"\\if{setter[2]}",), primitive=True))
        else:
            return False
        return True

    def open(self, group: str) -> None:
        if self.latex:
            self.scopes.open(group)

    def push(self, stream: Stream, tokens: list[Token], doubt: str) -> None:
        if doubt:
            self.doubts.append(doubt)
            stream.push_doubted(tokens, doubt)
        else:
            stream.push(tokens)

    def expand(self, token: Token, stream: Stream) -> bool:
        """Expand a token once, if it is one that expands."""
        if token.text[0] != "\\":
            return False
        name, meaning = self.primitive(token.text), self.lookup(token.text)
        doubt = meaning.doubt if meaning else ""
        if isinstance(meaning, Macro) and not meaning.primitive and name not in DEFINERS:
            self.push(stream, call(meaning, token, stream), doubt)
            return True
        if self._nesting >= limits.NESTING:
            message = f"its commands are nested deeper than the limit of {limits.NESTING}"
            raise Unreadable(message, past_limit=True)
        self._nesting += 1
        try:
            return self._expand_primitive(name, token, stream, doubt)
        finally:
            self._nesting -= 1

    def _expand_primitive(self, name: str, token: Token, stream: Stream, doubt: str) -> bool:
        self.conditionals.in_formula = self.math
        if name in predicates.CONDITIONALS:
            self._conditional(name, token, stream, doubt)
        elif name in ENDINGS and self.conditionals.depth:
            self.conditionals.end_branch(stream, name)
        elif name in predicates.CHOICES:
            predicates.choose(self, token._replace(text=name), stream)
        elif name == "\\unless":
            test = stream.single()
            count = len(self.doubts)
            self.lookup(test.text)
            doubt = self.doubt_since(count)
            self._conditional(self.primitive(test.text), test, stream, doubt, negated=True)
        elif name == "\\expandafter":
            first, second = stream.single(), stream.single()
            if not self.expand(second, stream):
                stream.push([second])
            stream.push([first])
        elif name == "\\csname":
            count = len(self.doubts)
            command = self.command_name(stream)
            self.names.built.add(command)
            self.push(stream, made([command], token, stream), self.doubt_since(count))
        elif name in ("\\detokenize", "\\string"):
            tokens = stream.argument() if name == "\\detokenize" else [stream.single()]
            letters = "".join(significant(each.text for each in tokens))
            stream.push(made(re.sub(r"[\\{}$%#]", "?", letters), token, stream))
        elif name in counters.PRINTERS:
            return counters.print_value(self, token._replace(text=name), stream)
        elif _LIKE_A_TEST.fullmatch(name):
            return self._foreign_test(token, stream)
        else:
            return False
        return True

    def _conditional(
        self, name: str, token: Token, stream: Stream, doubt: str, *, negated: bool = False
    ) -> None:
        count, depth = len(self.doubts), self.conditionals.depth
        test = predicates.CONDITIONALS.get(name)
        outer, self.deciding = self.deciding, depth
        outcome = test(self, stream) if test else None
        self.deciding = outer
        doubt = doubt or self.doubt_since(count)
        # A conditional among the operands, as in \ifnum\ifa 1\else 0\fi>0, may still be open.
        while self.conditionals.depth > depth and (rest := stream.next()):
            self.expand(rest, stream)
        if outcome is None or doubt:
            doubt = doubt or predicates.written(token, stream)
            self.doubts.append(doubt)
            self.conditionals.enter_undecided(stream, doubt)
        elif name == "\\ifcase":
            self.conditionals.enter_case(stream, outcome)
        else:
            self.conditionals.enter(stream, bool(outcome) != negated)

    def _foreign_test(self, token: Token, stream: Stream) -> bool:
        """A test of a package that is not read. All that is known of it is its name."""
        if self._role(token.text) == "\\if?" and opens_branches(stream):
            self.doubts.append(token.text)
            self.conditionals.enter_undecided(stream, token.text)
            return True
        if self.math:  # It stays in the formula, as any command that is not known does.
            return False
        if token.text.startswith("\\ifdef") and token.text in _NOT_CONDITIONALS:
            stream.argument()  # A command, which need not be in braces.
        arguments: list[Token] = []
        while (argument := stream.optional("{", "}")) is not None:
            arguments += argument
        self.push(stream, arguments, token.text)
        return True

    def expanded(self, stream: Stream) -> Token | None:
        """The next token that does not expand."""
        while token := stream.next():
            if is_word(token.text) and self.primitive(token.text) != "\\noexpand":
                stream.skip_spaces()
            if token.text[0] != "%" and not self.expand(token, stream):
                return token
        return None

    def fully_expanded(self, tokens: list[Token], outer: Stream) -> list[Token]:
        """As \\edef makes them."""
        stream, result, depth = outer.over(tokens), [], self.conditionals.depth
        while token := stream.next():
            if is_word(token.text):
                stream.skip_spaces()
            name, meaning = self.primitive(token.text), self.table.get(token.text)
            if name == "\\noexpand" or name == "\\protect":
                result.append(stream.single())
            elif name in ("\\unexpanded", "\\expandonce"):
                if name == "\\unexpanded" and (opener := self.expanded(stream)):
                    stream.push([opener])
                inner = stream.over(stream.argument())
                if name == "\\expandonce" and not self.expand(first := inner.single(), inner):
                    inner.push([first])
                result += reversed(inner.pending)
            elif (isinstance(meaning, Macro) and meaning.robust) or not self.expand(token, stream):
                result.append(token)
        self.conditionals.close_to(depth)
        return result

    def text(self, stream: Stream) -> str:
        """The next argument, expanded: the name of a file or a counter, say."""
        tokens = self.fully_expanded(stream.argument(), stream)
        return "".join(significant(token.text for token in tokens)).strip()

    def command_name(self, stream: Stream) -> str:
        """What follows \\csname or \\ifcsname."""
        stream.skip_spaces()
        name = "\\"
        while token := self.expanded(stream):
            stream.budget.spend(1)
            if self.primitive(token.text) == "\\endcsname":
                return name
            if token.text[0] == "\\":
                self.doubts.append(token.text)
            name += " " if token.text.isspace() else token.text
        raise Unreadable("\\csname lacks its \\endcsname")

    def assign(
        self, name: str, meaning: Meaning, *, lasting: bool = False, doubt: str = ""
    ) -> None:
        (self.packaged.add if self.in_package else self.packaged.discard)(name)
        self.scopes.assign(name, meaning, lasting=lasting, doubt=doubt or self._assigning)

    def define(
        self, definitions: Iterable[Definition], *, lasting: bool = False, doubt: str = ""
    ) -> None:
        for definition in definitions:
            if meaning := resolved(definition, lambda n: self.table.get(n) or COMMON.get(n)):
                self.assign(definition.name, meaning, lasting=lasting, doubt=doubt)

    def _assign(self, token: Token, stream: Stream, prefixes: tuple[str, ...]) -> bool:
        name = self.primitive(token.text)
        while name in _PREFIXES:
            prefixes += (name,)
            stream.skip_spaces()
            if not (following := self.expanded(stream)):
                return True
            token, name = following, self.primitive(following.text)
        lasting = "\\global" in prefixes
        if name in DEFINERS:
            self._define(token._replace(text=name), stream, prefixes)
        elif name in glossaries.ENTRIES:
            self.define(glossaries.read_entry(name, stream), lasting=True)
        elif name in counters.ASSIGNMENTS or isinstance(self.table.get(token.text), Register):
            return counters.assign(self, token, stream, lasting=lasting)
        else:
            stream.push([token] if prefixes else [])
            return lasting
        return True

    def _define(self, token: Token, stream: Stream, prefixes: tuple[str, ...]) -> None:
        name, count = token.text, len(self.doubts)
        definitions = read_definition(name, stream)
        if name.endswith("def") and isinstance(macro := definitions[0].meaning, Macro):
            if name in ("\\edef", "\\xdef"):
                body = self.fully_expanded(made(macro.body, token, stream), stream)
                macro = replace(macro, body=texts_of(body))
            macro = replace(macro, long="\\long" in prefixes, robust="\\protected" in prefixes)
            definitions = [replace(definitions[0], meaning=macro)]
        lasting = "\\global" in prefixes or name in _LASTING
        self.define(definitions, lasting=lasting, doubt=self.doubt_since(count))
