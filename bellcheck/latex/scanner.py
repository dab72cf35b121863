"""Lexemes -> tokens. Commands take their arguments here, and mere decoration is dropped."""

import re
import unicodedata
from collections.abc import Callable

from bellcheck.latex import lexicon, words
from bellcheck.latex.decorations import accented, dissolved, grouped
from bellcheck.latex.lexemes import Cursor, environment_name
from bellcheck.latex.syntax import Misprint
from bellcheck.latex.tidying import NO_DELIMITER, settled, tidied
from bellcheck.latex.tokens import MAX_DEPTH, TOO_DEEP, Kind, Token, is_atom

_LENGTH = r"\s*-?[0-9.]+\s*(?:pt|em|ex|mm|cm|in|mu|px|\\[a-z]+)\s*"
_ROW_SKIP = re.compile(rf"\*?\s*\[{_LENGTH}\]")
_KERN = re.compile(_LENGTH)
_OPTION = re.compile(r"\s*\[[^\[\]]{0,80}\]")
_PLACEMENT = re.compile(r"\[[tcblr]\]")
_OVERLAY = re.compile(r"<[-+0-9,.|() ]{1,20}>")
_DIGITS = r"[0-9](?: ?[0-9])*"
_BARE_POINT = r"(?:(?<![\w.)}\]])|(?<=matrix\}))"
_GROUPED = re.compile(
    r"[1-9][0-9]{0,2}(?:\{,\}[0-9]{3})+(?:\.[0-9]+|(?<=000))(?![0-9])"
)  # 51{,}000
_NUMBER = re.compile(rf"{_DIGITS}(?:(?:\.| \. |\{{[,.]\}}){_DIGITS})?|{_BARE_POINT}\.[0-9]+")
_RECURRING = re.compile(r"([0-9]+\.[0-9]*)\\(?:overline|bar|dot) *(?:\{([0-9]+)\}|([0-9]))")
_PERIODS = 12  # Digits of a recurring decimal that are written out.
_ABBREVIATION = re.compile(r"s\.t\.?(?!\w)|(?:a\.[se]|i\.e|e\.g|w\.p|o\.w|i\.i\.d)\.")
_FUNCTION = re.compile(r"(?:Var|Cov)$|^(?:cov|clip|diag|tanh|mean|old|new|ref)$")
_LETTERS = re.compile(r"[A-Za-z]+")
_UPRIGHT_WORDS = re.compile(r"(?:[^\W\d_]|[\s~.]|\\[ ,;:!])+")
_MATH_IN_TEXT = re.compile(r"\s*\\(?!(?:eq)?ref|cite)[A-Za-z]")
_MATH_SHIFTS = ("$", r"\(", r"\)")
_SCRIPT_SIGNS = ("^", "_", "'")


class Scanner(Cursor):
    """Reads a formula once. Labels and tags are set aside in `remarks`, by position."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.remarks: list[tuple[int, str]] = []
        self.guesses: list[Misprint] = []
        self._depth = 0
        self._font = ""

    def tokens(self) -> list[Token]:
        return settled(self._until(self._stop))

    def _until(self, stop: int) -> list[Token]:
        outer_stop, outer_font = self._stop, self._font
        self._stop = min(stop, outer_stop)
        tokens: list[Token] = []
        spaces = 0
        while self._index < self._stop:
            text, start, end = self._lexemes[self._index]
            if text in lexicon.SPACES:
                self._index += 1
                spaces += 1
                if spaces == 3:
                    tokens.append(Token(Kind.GAP, "", start, end))
            elif text in lexicon.COMBINING_ACCENTS and tokens:
                self._index += 1
                accent = lexicon.COMBINING_ACCENTS[text]
                tokens[-1:] = accented(tokens[-1:], accent, (tokens[-1].start, end))
            elif found := self._run() or self._next():
                found[0].spaced |= spaces > 0
                tokens += found
                spaces = 0
        self._stop, self._font = outer_stop, outer_font
        return tidied(tokens)

    def _argument(self, font: str | None = None) -> list[Token]:
        outer = self._font
        self._font = outer if font is None else font
        tokens: list[Token] = []
        if self._peek() == "{":
            # An argument that is never closed runs to the end of what holds it.
            closer = min(self._partners.get(self._index, self._stop), self._stop)
            closed = self._index in self._partners
            self._index += 1
            tokens = self._until(closer)
            self._index = min(closer + 1, self._stop)
            if not closed and not is_atom(tokens):
                start = tokens[0].start if tokens else self._end()
                tokens = [Token(Kind.BAD, "a brace is never closed", start, self._end())]
        elif self._peek():
            tokens = self._next()
        self._font = outer
        return tokens

    def _remark(self, position: int, source: str) -> None:
        if remark := words.plain(source).strip():
            self.remarks.append((position, remark))

    def _run(self) -> list[Token]:
        """A numeral, or letters that make a word. Nothing, if neither comes next."""
        text, start, end = self._lexemes[self._index]
        if end - start != 1 or not (text.isalnum() or text == "."):
            return []
        if words.is_prose(text):
            while words.is_prose(self._peek()):
                self._index += 1
            found = words.phrase(self.text[start : self._end()], "text", start, self._end())
            found[0].spaced = True
            return found
        if grouped_digits := _GROUPED.match(self.text, start):
            self._skip_to(grouped_digits.end())
            return [Token(Kind.NUMBER, grouped_digits[0].replace("{,}", ""), start, self._end())]
        if recurring := _RECURRING.match(self.text, start):
            self._skip_to(recurring.end())
            digits = recurring[1] + ((recurring[2] or recurring[3]) * _PERIODS)[:_PERIODS]
            return [Token(Kind.NUMBER, digits, start, self._end())]
        if (number := _NUMBER.match(self.text, start)) and len(number[0]) > 1:
            self._skip_to(number.end())
            digits = re.sub(r"\{.\}", ".", number[0].replace(" ", ""))
            return [Token(Kind.NUMBER, digits, start, self._end())]
        if abbreviation := _ABBREVIATION.match(self.text, start):
            self._skip_to(abbreviation.end())
            return words.phrase(" " + abbreviation[0], "text", *abbreviation.span())
        run = _LETTERS.match(self.text, start)
        if not run or len(run[0]) < 2 or self._font == "cal":
            return []
        self._skip_to(run.end())
        if self._font in ("text", "italic") or run[0] in lexicon.BARE_WORDS:
            return words.phrase(run[0], "text", *run.span())
        if symbol := words.unescaped(run[0], self._peek()):
            return [Token(*symbol, *run.span())]
        found = [
            words.letter(character, self._font, at, at + 1)
            for at, character in enumerate(run[0], start)
        ]
        if place := words.spelled_operator(run[0], self._peek()):
            first, last = place
            found[first:last] = words.phrase(run[0][first:last], "", start + first, start + last)
        elif words.is_word(run[0]):
            return words.phrase(run[0], "text", *run.span())
        elif function := _FUNCTION.search(run[0]):
            first = function.start()
            found[first:] = words.phrase(function[0], "text", start + first, run.end())
        return found

    def _next(self) -> list[Token]:
        """The tokens for one lexeme and its arguments."""
        text, start, end = self._lexemes[self._index]
        if self._depth > MAX_DEPTH:
            self._skip_argument()
            return [Token(Kind.BAD, TOO_DEEP, start, self._end())]
        self._index += 1
        if text in lexicon.SYMBOLS:
            return [self._symbol(text, start, end)]
        if len(text) == 1 and unicodedata.decomposition(text).startswith("<fraction>"):
            above, _, below = unicodedata.normalize("NFKC", text).partition("⁄")
            top, bottom = (Token(Kind.NUMBER, each, start, end) for each in (above, below or "1"))
            return [Token(Kind.FRACTION, "", start, end, [top], [bottom])]
        if len(text) == 1 and text.isalnum():
            return [words.letter(text, self._font, start, end)]
        if text in lexicon.LEAD_SIGNS:
            return [Token(Kind.LEAD, text, start, end, role=lexicon.LEAD_SIGNS[text])]
        if text in lexicon.SHORTHANDS:
            return [words.letter(*lexicon.SHORTHANDS[text], start, end)]
        if text in lexicon.IGNORED or text in lexicon.SPACES or text == "}":
            return []
        if "\udc80" <= text <= "\udcff":
            byte = f"{ord(text) - 0xDC00:#x}"
            return [Token(Kind.BAD, f"the byte {byte} is not UTF-8; save as UTF-8", start, end)]
        reader = Scanner._environment if environment_name(text) else _READERS.get(text)
        if reader:
            self._depth += 1
            tokens = reader(self, text, start)
            self._depth -= 1
            return tokens
        if text.startswith("\\") or text in "€£¥":
            named = Token(Kind.NAME, text, start, end, font=self._font)
            return self._by_name(text, start, end) or [named]
        return [Token(Kind.BAD, f"the sign {text!r} is not known", start, end)]

    def _by_name(self, command: str, start: int, end: int) -> list[Token]:
        for name, following, usual in lexicon.BY_NAME:
            if re.fullmatch(name, command[1:].lower()) and re.match(following, self.text[end:]):
                message = f"{command} is not defined, and is read as {usual}"
                self.guesses.append(Misprint(message, (start, end), doubtful=True))
                return self._as(usual, start, end)
        return []

    def _as(self, usual: str, start: int, end: int) -> list[Token]:
        if usual not in lexicon.FONTS and usual not in lexicon.SYMBOLS:
            return [words.letter(usual, "", start, end)]
        if usual in lexicon.SYMBOLS and lexicon.SYMBOLS[usual][0] is not Kind.BAR:
            return [self._symbol(usual, start, end)]
        self._depth += 1
        inside = self._in_font(usual, start) if usual in lexicon.FONTS else self._argument()
        self._depth -= 1
        if usual in lexicon.FONTS:
            return inside
        bar, last = lexicon.SYMBOLS[usual], self._end()
        opener = Token(*bar, start, end, role="left", size="left")
        return [opener, *inside, Token(*bar, last - 1, last, role="right", size="right")]

    def _symbol(self, spelling: str, start: int, end: int) -> Token:
        kind, text = lexicon.SYMBOLS[spelling]
        token = Token(kind, text, start, end)
        if kind is Kind.NAME and self._font in ("bold", "cal", "bb"):
            token.font = self._font
        elif kind is Kind.ROW:
            self._skip(_ROW_SKIP)
        elif kind is Kind.BAR:
            token.role = {r"\l": "left", r"\r": "right"}.get(spelling[:2], "")
            token.size = "mid" if spelling == r"\mid" else ""
        elif spelling.startswith(r"\x") and kind is Kind.RELATION:
            self._skip(_OPTION)
            self._label(token, self._skip_argument())
            token.end = self._end()
        return token

    def _label(self, relation: Token, source: str) -> None:
        bare = re.sub(r"\\math[a-z]*|[\s{}]", "", words.plain(source))
        bare = lexicon.SYMBOLS.get(bare, (None, bare.lower().rstrip(".") or bare))[1]
        if relation.text == "=" and bare in lexicon.DEFINING_LABELS:
            relation.text = ":="
        else:
            self._remark(relation.start, source)

    def _braces(self, _: str, start: int) -> list[Token]:
        if self._index - 1 not in self._partners:
            return []
        coloured = self._peek() in (r"\color", r"\displaystyle", r"\textstyle")
        self._index -= 1
        tokens = self._argument()
        if coloured:
            return dissolved(tokens, (start, self._end()))
        return grouped(tokens, (start, self._end()), scripted=self._peek() in _SCRIPT_SIGNS)

    def _script(self, sign: str, start: int) -> list[Token]:
        body = settled(self._argument(font=""))
        return [Token(Kind.SUB if sign == "_" else Kind.SUP, "", start, self._end(), body)]

    def _fraction(self, _: str, start: int) -> list[Token]:
        above, below = settled(self._argument()), settled(self._argument())
        return [Token(Kind.FRACTION, "", start, self._end(), above, below)]

    def _root(self, _: str, start: int) -> list[Token]:
        degree: list[Token] = []
        if option := _OPTION.match(self.text, self._end()):
            opener = self._index
            self._skip_to(option.end())
            after, self._index = self._index, opener + 1
            degree = self._until(after - 1)
            self._index = after
        body = settled(self._argument())
        return [Token(Kind.ROOT, "", start, self._end(), body, degree)]

    def _in_font(self, command: str, start: int) -> list[Token]:
        font = lexicon.FONTS[command]
        if command == r"\operatorname" and self._peek() == "*":
            self._index += 1
        if font in ("text", "italic") and _UPRIGHT_WORDS.fullmatch(self._argument_source()):
            # Plain spaces do not print in mathematics.
            source = re.sub(r"(?<!\\)\s", "", self._skip_argument())
            return words.phrase(words.plain(source), font, start, self._end())
        return dissolved(self._argument(font), (start, self._end()))

    def _switch_font(self, command: str, _: int) -> list[Token]:
        self._font = lexicon.FONT_SWITCHES[command]
        return []

    def _text(self, command: str, start: int) -> list[Token]:
        font = lexicon.TEXT_FONTS[command]
        first, stop = self._index, self._argument_end()
        shifts = [at for at in range(first, stop) if self._lexemes[at].text in _MATH_SHIFTS]
        source = words.plain(self._argument_source())
        if not shifts and _MATH_IN_TEXT.match(source):
            return dissolved(self._argument(font), (start, self._end()))
        if len(shifts) < 2 or len(shifts) % 2 or words.is_reason(source):
            self._skip_argument()
            return words.phrase(source, font, start, self._end())
        tokens = []
        for count, (left, right) in enumerate(
            zip([first, *shifts], [*shifts, stop - 1], strict=True)
        ):
            if count % 2:
                self._index = left + 1
                tokens += self._until(right)
            else:
                span = self._lexemes[left].end, self._lexemes[right].start
                tokens += words.phrase(words.plain(self.text[slice(*span)]), font, *span)
        self._index = stop
        return dissolved(tokens, (start, self._end()))

    def _accent(self, command: str, start: int) -> list[Token]:
        return accented(self._argument(), lexicon.ACCENTS[command], (start, self._end()))

    def _delimiter(self, command: str, start: int) -> list[Token]:
        size = command[1:].replace("mleft", "left").replace("mright", "right")
        if self._peek() in ("<", ">", "."):
            sign = self._skip_argument()
            kind = {"<": Kind.OPEN, ">": Kind.CLOSE, ".": Kind.BAR}[sign]
            tokens = [Token(kind, NO_DELIMITER if sign == "." else "⟨", start, start)]
        else:
            tokens = self._argument()
        if len(tokens) == 1:
            token = tokens[0]
            token.start, token.end = start, self._end()
            token.size = size if size in ("left", "right") else size.rstrip("lrm")
            if token.kind is Kind.BAR and size in ("left", "right", "middle"):
                token.role = size
        return tokens

    def _dressing(self, command: str, start: int) -> list[Token]:
        self._skip(_OVERLAY)
        if command in (r"\bbox", r"\smash", r"\textcolor"):
            self._skip(_OPTION)
        for _ in range(lexicon.DRESSINGS.get(command, 0)):
            self._skip_argument()
        return dissolved(self._argument(), (start, self._end()))

    def _colour(self, _: str, start: int) -> list[Token]:
        self._skip(_OPTION)
        self._skip_argument()
        return self._dressing("", start) if self._peek() == "{" else []

    def _overlay(self, _: str, start: int) -> list[Token]:
        self._skip(_OVERLAY)
        if self._peek() == "{":
            self._index += 1  # Its braces may cross rows; the closer is dropped as a stray.
        return []

    def _holder(self, command: str, start: int) -> list[Token]:
        for _ in range(lexicon.HOLDERS[command]):
            self._skip_argument()
        tokens = self._argument()
        return grouped(tokens, (start, self._end()), scripted=self._peek() in _SCRIPT_SIGNS)

    def _labelled_brace(self, command: str, start: int) -> list[Token]:
        tokens = self._argument()
        if self._peek() == r"\limits":
            self._index += 1
        if self._peek() == ("_" if "under" in command else "^"):
            self._index += 1
            self._remark(start, self._skip_label())
        return grouped(tokens, (start, self._end()), scripted=self._peek() in _SCRIPT_SIGNS)

    def _skip_label(self) -> str:
        """The source of a script, which may be a command with arguments of its own."""
        if self._peek() == "{":
            return self._skip_argument()
        start = self._end()
        self._argument()
        return self.text[start : self._end()]

    def _stacked(self, command: str, start: int) -> list[Token]:
        source = self._argument_source()
        label = settled(self._argument(font=""))
        braced = self._argument_source().lstrip().startswith(tuple(lexicon.BRACES))
        base = self._argument()
        span = start, self._end()
        if len(base) == 1 and base[0].kind is Kind.RELATION:
            self._label(base[0], source)
            return dissolved(base, span)
        limited = base and (base[0].kind is Kind.OPERATOR or base[0].text in ("E", "Σ", "Π"))
        if limited and not braced:
            kind = Kind.SUB if command == r"\underset" else Kind.SUP
            base.insert(1, Token(kind, "", base[0].end, base[0].end, label))
            return dissolved(base, span)
        if not braced and len(label) == 1 and label[0].text in ("∼", "-", "·", ".", "*"):
            return [Token(Kind.BAD, "a sign is stacked on a symbol", *span)]
        self._remark(start, source)
        return grouped(base, span, scripted=False)

    def _substack(self, _: str, start: int) -> list[Token]:
        body = settled(self._argument())
        return [Token(Kind.TABLE, "subarray", start, self._end(), body)]

    def _environment(self, lexeme: str, start: int) -> list[Token]:
        if lexeme.startswith(r"\end"):
            return []
        name = environment_name(lexeme)
        closer = self._partners.get(self._index - 1, self._stop)
        if name in lexicon.WITH_COLUMNS or name in ("aligned", "gathered"):
            self._skip(_PLACEMENT)
        if name in lexicon.WITH_COLUMNS and self._peek() == "{":
            self._skip_argument()
        body = settled(self._until(closer))
        self._index = min(closer + 1, self._stop)
        return [Token(Kind.TABLE, name, start, self._end(), body)]

    def _dropped(self, command: str, start: int) -> list[Token]:
        if self._peek() == "*":
            self._index += 1
        source = self._skip_argument()
        if command in lexicon.ASIDES:
            self._remark(start, source)
        if command.endswith("intertext"):
            return [Token(Kind.ROW, "", start, self._end())]
        if command.endswith("vdotswithin"):
            return [Token(Kind.DOTS, "…", start, self._end())]
        if command in (r"\hspace", r"\mspace") and not source.strip().startswith("-"):
            return [Token(Kind.GAP, "", start, self._end())]
        return []

    def _kern(self, _: str, start: int) -> list[Token]:
        self._skip(_KERN)
        return []

    def _negation(self, _: str, start: int) -> list[Token]:
        tokens = self._argument()
        if len(tokens) == 1 and tokens[0].kind is Kind.RELATION:
            sign = lexicon.NEGATED.get(tokens[0].text, tokens[0].text + "\u0338")
            return [Token(Kind.RELATION, sign, start, self._end())]
        return [Token(Kind.BAD, r"\not stands before no relation sign", start, self._end())]


_READERS: dict[str, Callable[[Scanner, str, int], list[Token]]] = {
    spelling: reader
    for spellings, reader in (
        (["{"], Scanner._braces),
        (["_", "^"], Scanner._script),
        (lexicon.FRACTIONS, Scanner._fraction),
        ([r"\sqrt", "√"], Scanner._root),
        (lexicon.FONTS, Scanner._in_font),
        (lexicon.FONT_SWITCHES, Scanner._switch_font),
        (lexicon.TEXT_FONTS, Scanner._text),
        (lexicon.ACCENTS, Scanner._accent),
        (lexicon.SIZES, Scanner._delimiter),
        (lexicon.DRESSINGS, Scanner._dressing),
        ([r"\substack"], Scanner._substack),
        ([r"\color"], Scanner._colour),
        ([r"\onslide", r"\only", r"\uncover", r"\visible"], Scanner._overlay),
        (lexicon.HOLDERS, Scanner._holder),
        (lexicon.BRACES, Scanner._labelled_brace),
        ([r"\underset", r"\overset", r"\stackrel"], Scanner._stacked),
        (lexicon.DROPPED | lexicon.ASIDES, Scanner._dropped),
        ([r"\hspace", r"\mspace", r"\vdotswithin", r"\shortvdotswithin"], Scanner._dropped),
        ([r"\kern", r"\mkern", r"\hskip", r"\mskip"], Scanner._kern),
        ([r"\not"], Scanner._negation),
    )
    for spelling in spellings
}
