"""The tokens of one formula, with macros expanded and what does not show taken out."""

from __future__ import annotations

import re
from dataclasses import dataclass

from bellcheck.documents import limits
from bellcheck.documents.interpreter import END_OF_GROUP, Interpreter
from bellcheck.documents.macros import Macro, call
from bellcheck.documents.tokens import Stream, Token, Unreadable, lex, made, spell

DISPLAY_ENVIRONMENT = (
    r"(?:equation|align|alignat|flalign|xalignat|gather|multline|eqnarray|displaymath"
    r"|IEEEeqnarray|dmath|empheq|numcases)\*?"
)
OVERLAYS = frozenset(lex(r"\onslide\uncover\visible\only\alert\action\structure"))
_INVISIBLE = frozenset(
    lex(
        r"\nonumber\notag\xspace\protect\relax\qedhere\allowbreak\makeatletter\makeatother\noexpand"
    )
)
_INVISIBLE_WITH_ARGUMENT = frozenset(lex(r"\label\index\vspace\require\noalign"))
_TEXT = frozenset(lex(r"\text\textrm\textit\textbf\textsf\texttt\textnormal\mbox\hbox\intertext"))
_TEXT |= frozenset(lex(r"\tag\shortintertext\emph\fbox\parbox\footnote\textup\textsc"))
_TEXT |= frozenset(lex(r"\tikz\makebox\framebox"))
_ARITY = {"\\frac": 2, "\\dfrac": 2, "\\tfrac": 2, "\\binom": 2, "\\sqrt": 1}
_LOOKAHEAD = 200
_SHORT_SYMBOL = 40
_ONE_CELL = re.compile(r"(?:equation|displaymath|dmath)\*?|formula|\{|group|left")
_END_OF_MATH = "\\end math"  # No command has this name.


def overlay(stream: Stream) -> str:
    """Read a beamer specification such as <2->, if one comes next."""
    return spell(stream.until(">")) if stream.accept("<", spaces=False) else ""


@dataclass
class _Only:
    """What beamer's \\only shows on some slides, as a range of the tokens."""

    slides: list[tuple[int, int | None]]
    start: int
    end: int | None = None


class Expansion:
    """Feed it a formula's tokens, one at a time; it reads a macro's arguments itself."""

    def __init__(self, stream: Stream, tex: Interpreter, *, escaped: bool = False) -> None:
        self.comments: list[Token] = []
        self.spare_closers = 0  # Overlays that were opened before the formula.
        self._stream = stream
        self._tex = tex
        self._table = tex.table
        self._math_in_text = False
        self._escaped = escaped
        self._tokens: list[Token] = []
        self._groups: list[str | _Only] = []
        self._alternatives: list[_Only] = []

    @property
    def in_text(self) -> bool:
        return "text" in self._groups

    @property
    def _in_math(self) -> bool:
        return self._math_in_text or not self.in_text

    @property
    def open_overlays(self) -> int:
        return sum(group not in ("text", "plain") for group in self._groups)

    def tokens(self) -> list[Token]:
        """Of alternatives for different slides, those of the last."""
        slides = [n or 0 for only in self._alternatives for span in only.slides for n in span]
        last = max(slides, default=0)
        hidden: set[int] = set()
        for only in self._alternatives:
            if not any(first <= last <= (final or last) for first, final in only.slides):
                hidden.update(
                    range(only.start, len(self._tokens) if only.end is None else only.end)
                )
        return [token for index, token in enumerate(self._tokens) if index not in hidden]

    def feed(self, token: Token) -> None:
        text = token.text
        if text in ("&", "\\\\") and not _ONE_CELL.fullmatch(self._tex.scopes.innermost):
            self._tex.scopes.next_cell()
        elif text in ("$", "\\(", "\\)", _END_OF_MATH) and self.in_text:
            self._math_in_text = not self._math_in_text
        if text[0] == "\\":
            self._command(token)
        elif text == "{":
            before = [last.text for last in self._tokens[-2:] if last.text not in ("*", " ")]
            self._open("text" if before and before[-1] in _TEXT else "plain")
            self._tex.open("{")
            self._tokens.append(token)
        elif text == "}":
            self._close(token)
        elif text[0] == "%":
            self.comments.append(token)
        else:
            self._tokens.append(token)
        if len(self._tokens) > limits.FORMULA_TOKENS:
            raise Unreadable(
                f"it is longer than the limit of {limits.FORMULA_TOKENS:,} symbols", past_limit=True
            )

    def _open(self, group: str | _Only) -> None:
        if len(self._groups) >= limits.NESTING:
            raise Unreadable(
                f"its braces are nested deeper than the limit of {limits.NESTING}", past_limit=True
            )
        self._groups.append(group)

    def _close(self, token: Token) -> None:
        if not self._groups and self.spare_closers:
            self.spare_closers -= 1
            return
        group = self._groups.pop() if self._groups else "stray"
        if group in ("text", "plain"):
            self._tex.scopes.close("{")
        if isinstance(group, _Only):
            group.end = len(self._tokens)
        elif group != "overlay":
            self._tokens.append(token)
            if group == "text":
                self._math_in_text = self.in_text
                self._unbox()

    def _unbox(self) -> None:
        """\\mbox{$x$} is x, and \\mbox{\\boldmath$x$} an old way to a bold one."""
        recent = self._tokens[-_SHORT_SYMBOL:]
        texts = [token.text for token in recent]
        dollars = [index for index, text in enumerate(texts) if text == "$"][-2:]
        if len(dollars) < 2 or "".join(texts[dollars[1] + 1 :]).strip() != "}":
            return
        for start in range(dollars[0] - 1, max(-1, dollars[0] - 6), -1):
            box = re.fullmatch(
                r"\\[mh]box\{\s*(\\boldmath\s*)?", "".join(texts[start : dollars[0]])
            )
            if box:
                bold = [recent[start]._replace(text="\\boldsymbol", depth=1)] if box[1] else []
                inner = [recent[start + 1], *recent[dollars[0] + 1 : dollars[1]], recent[-1]]
                self._tokens[start - len(recent) :] = bold + inner
                return

    def _command(self, token: Token) -> None:
        stream, tex = self._stream, self._tex
        tex.math = self._in_math
        is_empty_set = token.text == "\\empty" and not tex.latex and "\\empty" not in self._table
        if not is_empty_set and tex.run(token, stream):
            return
        text = tex.primitive(token.text) or token.text
        if text != token.text:
            token = token._replace(text=text, depth=token.depth + 1)
        if text in ("\\right", "\\middle"):
            tex.scopes.close("left")
        if text in ("\\left", "\\middle"):
            tex.open("left")
        if text in ("\\begin", "\\end"):
            self._environment(token)
        elif text == "\\ensuremath" and not self._in_math:
            self._math_in_text = True
            dollar = token._replace(text="$", depth=token.depth + 1)
            self._tokens.append(dollar)
            stream.push([*stream.argument(), dollar._replace(text=_END_OF_MATH)])
        elif text == _END_OF_MATH:
            self._tokens.append(token._replace(text="$"))
        elif text in OVERLAYS or text == "\\ensuremath":
            self._overlay(text)
        elif text in ("\\alt", "\\temporal", "\\mathchoice"):
            overlay(stream)
            count, kept = {"\\alt": (2, 0), "\\temporal": (3, 1), "\\mathchoice": (4, 0)}[text]
            stream.push([stream.argument() for _ in range(count)][kept])
        elif text in ("\\pause", "\\displaybreak"):
            if stream.accept("[", spaces=False):
                stream.until("]")
        elif text in _INVISIBLE_WITH_ARGUMENT:
            stream.accept("*")
            stream.argument()
        elif text in ("\\_", "\\*") and self._escaped and not self.in_text:
            self._tokens.append(token._replace(text=text[1]))
        elif text not in _INVISIBLE:
            self._tokens.append(token)
            if text in ("\\color", "\\textcolor"):
                overlay(stream)
            elif text in _ARITY:
                self._brace_arguments(_ARITY[text])

    def _environment(self, token: Token) -> None:
        name = environment_name(self._stream)
        tex, stream = self._tex, self._stream
        is_own = not re.fullmatch(DISPLAY_ENVIRONMENT, name)
        macro = tex.lookup(f"{token.text}{{{name}}}") if is_own else None
        if token.text == "\\begin":
            tex.open(name)
        if isinstance(macro, Macro):
            stream.argument()
            stream.push(made([END_OF_GROUP + name] * (token.text == "\\end"), token, stream))
            stream.push(call(macro, token, stream))
        else:
            if token.text == "\\end":
                tex.scopes.close(name)
            self._tokens.append(token)
            while name and self._stream.pending[-1].text.isspace():
                self._stream.next()

    def _overlay(self, command: str) -> None:
        """An overlay's braces group nothing, and may cross rows and environments."""
        spans = re.findall(r"(\d{1,4})(-?)(\d{0,4})", overlay(self._stream))
        if not self._stream.accept("{"):
            return
        if command != "\\only" or not spans:
            self._open("overlay")
            return
        slides = [(int(a), int(b) if b else None if dash else int(a)) for a, dash, b in spans]
        self._alternatives.append(_Only(slides, len(self._tokens)))
        self._open(self._alternatives[-1])

    def _brace_arguments(self, count: int) -> None:
        """In \\frac\\a\\b each macro is one argument, however long its body."""
        seen: list[Token] = []
        depth = 0
        while count and len(seen) < _LOOKAHEAD and (token := self._stream.next()):
            macro = self._table.get(token.text)
            if depth == 0 and isinstance(macro, Macro) and not macro.parameters:
                seen += [token._replace(text="{"), token, token._replace(text="}")]
            else:
                seen.append(token)
            depth += (token.text == "{") - (token.text == "}")
            count -= depth <= 0 and not token.text.isspace()
        self._stream.push(seen)


def environment_name(stream: Stream) -> str:
    """The name after \\begin or \\end, which is left unread."""
    seen: list[Token] = []
    reached = stream.reached
    while len(seen) < 40 and (token := stream.next()):
        seen.append(token)
        if token.text == "}":
            break
    stream.push(seen)
    stream.reached = reached
    name = re.fullmatch(r"\s*\{\s*([^{}\s]+)\s*\}", spell(seen))
    return name[1] if name else ""
