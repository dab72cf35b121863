"""Finds TeX's delimiters in text that is not TeX, where a dollar may be only a dollar."""

from __future__ import annotations

import html
import re
from typing import ClassVar

from bellcheck.documents.blocks import kind_of_name, run_in_label
from bellcheck.documents.collector import Collector, Extent
from bellcheck.documents.escapes import doubles_backslashes, undouble
from bellcheck.documents.expansion import DISPLAY_ENVIRONMENT
from bellcheck.documents.macros import DEFINER_PATTERN, define, read_definition
from bellcheck.documents.model import Formula
from bellcheck.documents.pages import Page
from bellcheck.documents.tokens import DIRECTIVE, Stream, Unreadable, markup_lexer
from bellcheck.documents.web_macros import load_extensions

_BARE = rf"{DISPLAY_ENVIRONMENT}|aligned|gathered|split"
EVENTS = (
    r"(?P<newline>\n)|(?P<comment><!--)|(?P<dollars>\$\$)|(?P<dollar>\$)"
    r"|(?P<bracket>\\\\?[\[(])"
    rf"|(?P<environment>\\begin\{{(?:{_BARE})\}})|(?P<definition>{DEFINER_PATTERN})"
    r"|(?P<block>\\(?P<side>begin|end)\{(?P<kind>[a-zA-Z]{1,30})\*?\})"
    r"|(?P<escape>\\[\\$`*_#<>\]])"
)
DISPLAY_ON_A_LINE = re.compile(rf"\n[ \t>]*(?:\$\$|\\\[|\\begin\{{{DISPLAY_ENVIRONMENT}\}})")
PARAGRAPH = re.compile(r"\n[ \t>]*(?:\n|\Z)")
_DOLLAR = re.compile(r"(?<![^\\]\\)\$")
_DOLLARS = re.compile(r"(?<![^\\]\\)\$\$")
_COMMENT_END = re.compile("-->")
_MATHEMATICAL = re.compile(r"[\\=^_<>≤≥+]|[α-ω]")
_NOT_WORDS = re.compile(r"\\[a-zA-Z]+\*?(?:\{[^{}]*\})?|%.*")
_WORDS = re.compile(r"(?<!\w)(?:[^\W\d_]{2,30}[,.:]? ){2}[^\W\d_]{2}|[\u3040-\ud7af]{6}|^#+ ", re.M)
_DECORATION = re.compile(
    r"</?[a-zA-Z][\w-]{0,20}(?:\s[^<>]{0,500})?/?>|\{%[^{}]{0,200}%\}|\{[#:.][^{}]{0,200}\}"
    r"|!?\[(?=[^\[\]]{0,300}\]\()|\]\([^()\s]{0,500}\)|\*{2,3}|(?<![\w^{])[*_]+(?=\S)"
    r"|(?<=[^\s^{])[*_]{1,3}(?!\w)"
)
_CHUNK = re.compile(r"\S.*(?:\n[ \t]*\S.*)*")
_LONGEST_INLINE = 5000
DEEPEST_BLOCK = 20  # Of directives or tables in one another. Each level reads its text again.
TOO_DEEP = f"this block is nested deeper than the limit of {DEEPEST_BLOCK}, and was not read"
_TEX_AHEAD = r"(?=[^$\n]{0,300}?(?:\\[a-zA-Z]{2}|[=≤≥]))"
DISPLAY_OPENER = re.compile(
    rf"^[ \t>]*(?:\$\$|\\\\?\[)|\$\$(?=[^$]+\$\$)|(?<!\\)\\\[{_TEX_AHEAD}|\\begin\{{(?:{_BARE})\}}"
    r"|(?:```|~~~|:::) ?\{?math\b|\.\. math::",
    re.M,
)
_INLINE = re.compile(
    rf"(?<![a-zA-Z0-9])\$(?![\s({{]){_TEX_AHEAD}[^$\n]{{1,300}}(?<!\s)\$(?![a-zA-Z0-9_({{])"
    rf"|\\\({_TEX_AHEAD}|(?:\{{math\}}|:math:)`"
)


def plain(text: str) -> str:
    """Words without emphasis, tags, attributes or the targets of links."""
    return html.unescape(_DECORATION.sub("", text))


def reads_as_prose(text: str) -> bool:
    return bool(_WORDS.search(_NOT_WORDS.sub("#", text)))


def holds_mathematics(text: str) -> bool:
    return bool(DISPLAY_OPENER.search(text) or _INLINE.search(text))


class MarkupScanner:
    """Subclasses say what a line may start with, and add events of their own."""

    events: ClassVar[re.Pattern[str]] = re.compile(EVENTS)
    escapes_in_math: ClassVar[bool] = True

    def __init__(self, page: Page, out: Collector) -> None:
        self.page = page
        self.text = page.text
        self.out = out
        self.quotes = 0
        self.line_start = 0  # Where the words of the current line start.
        self.limit = len(self.text)  # No formula that is open here reaches further.
        self.mid_sentence: dict[int, Formula] = {}  # Each $$..$$ among words, by its index.
        self._doubled = self.escapes_in_math and doubles_backslashes(self.text)

    def scan(self, position: int = 0) -> None:
        if not self.page.depth:
            self.out.budget.grant(len(self.text))
        while (position := self.words(self.line(position)) + 1) <= len(self.text):
            self.out.prose("\n")

    def line(self, start: int) -> int:
        """Read what marks the line at `start`, and say where its words start."""
        raise NotImplementedError

    def words(self, position: int) -> int:
        """Read to the end of the line, or of the line where a formula or comment on it ends."""
        self.line_start = position
        while (found := self.events.search(self.text, position)) and found.lastgroup != "newline":
            self.out.prose(plain(self.text[position : found.start()]))
            end = self.event(found)
            if end is None:
                self.out.prose(found[0])
            position = found.end() if end is None else end
        end = found.start() if found else len(self.text)
        self.out.prose(plain(self.text[position:end]))
        return end

    def not_read(self, start: int, end: int, text: str, reason: str) -> None:
        """Report a part that is passed over, if its text holds mathematics."""
        if holds_mathematics(text):
            self.out.skipped(self.page, start, end, reason)

    def paragraph_end(self, start: int) -> int:
        return min(self.page.next(PARAGRAPH, start), self._limit(start))

    def _limit(self, start: int) -> int:
        return self.limit if start <= self.limit else len(self.text)

    def label(self, start: int) -> int:
        before = self.text[max(0, start - 40) : start].rstrip(" \t>")
        first = self.text[start : start + 1]
        if first.isalpha() and not first.islower() and before.endswith("\n\n"):
            self.out.new_paragraph()
        elif first.isalpha() and re.search(r" (?:[a-z]{1,5}|[^\W\d]+,)\n\Z", before):
            return start  # A wrapped sentence that mentions a theorem.
        label = run_in_label(self.text, start)
        if not label:
            return start
        self.out.run_in(*label[:2])
        self.out.prose(label[1])
        return label[2]

    def event(self, found: re.Match[str]) -> int | None:
        """Read what starts at a match. Say where it ends, or None if it is only text."""
        start, end = found.span()
        match found.lastgroup:
            case "comment":
                return self._comment(start, end)
            case "dollars":
                return self._dollars(start, end)
            case "dollar":
                return self._dollar(start, end)
            case "bracket":
                return self._bracket(found[0], start, end)
            case "environment":
                return self._environment(found[0], start, end)
            case "block":
                return self._block(found["side"], found["kind"], end)
            case "definition":
                return self._definition(found[0], end)
            case _:
                self.out.prose(found[0][1:])
                return end

    def math(self, start: int, inner: tuple[int, int], end: int, *, display: bool) -> int:
        """Add the formula text[inner[0]:inner[1]], whose delimiters reach from start to end."""
        stream = Stream(self.text, self.out.budget, *inner, markup_lexer(min(self.quotes, 9)))
        extent = Extent(self.page, start, end, display)
        self.out.budget.renew()
        load_extensions(self.out.table, self.text[inner[0] : inner[1]])
        if self.escapes_in_math:
            doubled = self._doubled or self.text.startswith("\\\\", start)
            undouble(stream, self.out.table, on_page=doubled)
        try:
            expansion = self.out.expand(stream, escaped=self.escapes_in_math)
        except Unreadable as error:
            self.out.problem(extent, error)
        else:
            self.out.formula(extent, expansion.tokens(), expansion.comments)
        return end

    def equations(self, start: int, body: int, end: int, *, whole: bool = False) -> int:
        """A blank line separates equations, except in a brace or environment, or after \\\\."""
        first, depth = None, 0
        chunks = list(_CHUNK.finditer(self.text, body, end))
        for chunk in chunks:
            first = chunk.start() if first is None else first
            text = re.sub(r"\\[{}\\]", "", chunk[0])
            depth += text.count("{") - text.count("}") + _open_environments(text)
            if chunk is chunks[-1] or (
                depth <= 0 and not whole and not chunk[0].rstrip().endswith("\\\\")
            ):
                opening = start if first == chunks[0].start() else first
                self.math(opening, (first, chunk.end()), chunk.end(), display=True)
                first, depth = None, 0
        return end

    def included(self, start: int, end: int, name: str) -> int:
        """An included file lends its macros, but its text is a document of its own."""
        if not re.search(r"macro|preamble|header|defs|commands", name, re.IGNORECASE):
            reason = f"the included file {name} is not read from here; audit it or its folder"
            self.out.skipped(self.page, start, end, reason)
        return end

    def unclosed(self, start: int, after: int, closer: str, limit: int) -> int:
        """Report a display up to the end of its paragraph, or to `limit` if that comes first."""
        end = max(after, min(self.paragraph_end(after), limit))
        end = after + len(self.text[after:end].rstrip())
        problem = Unreadable(f"its closing {closer} is missing")
        self.out.problem(Extent(self.page, start, end, display=True), problem)
        return end

    def directive(self, start: int, inner: str, end: int) -> None:
        """Add what a comment says to bellcheck: all of it, or each line that is addressed to it."""
        said = re.split(r"(?m)^[ \t>%-]*bellcheck[ \t]*:", inner)
        for text in said[1:]:
            self.out.budget.renew()
            self.out.comment(self.page, start, end, " ".join(text.split()))

    def tex_comment(self, start: int) -> int | None:
        end = self.page.line_end(start)
        if not self.text.startswith("%", start) or not DIRECTIVE.match(self.text, start, end):
            return None
        self.directive(start, self.text[start:end], end)
        return end

    def _comment(self, start: int, after: int) -> int | None:
        closer = self.page.find(_COMMENT_END, after)
        if not closer:
            return None
        self.directive(start, self.text[after : closer.start()], closer.end())
        return self.hidden(start, closer.end())

    def hidden(self, start: int, end: int) -> int:
        """Pass over a comment or an element that shows no formulas."""
        return end

    def _block(self, side: str, name: str, end: int) -> int | None:
        if not (kind := kind_of_name(name)):
            return None
        if side == "begin":
            self.out.open(name, kind)
        else:
            self.out.close(name)
        return end

    def _definition(self, command: str, after: int) -> int | None:
        stream = Stream(self.text, self.out.budget, after, self.page.next(PARAGRAPH, after))
        self.out.budget.renew()
        try:
            define(self.out.table, read_definition(command, stream))
        except Unreadable:
            return None  # A sentence about the command.
        return max(after, stream.reached)

    def _dollars(self, start: int, after: int) -> int | None:
        closer = self.page.find(_DOLLARS, after)
        if not closer or closer.end() > self._limit(after) or self._opens_another(after, closer):
            return self.unclosed(start, after, "$$", closer.start() if closer else len(self.text))
        count = len(self.out.items)
        end = self.math(start, (after, closer.start()), closer.end(), display=True)
        before = self.text[max(self.line_start, start - 200) : start]
        following = self.text[end : min(end + 200, self.page.line_end(end))]
        added = self.out.items[-1] if len(self.out.items) > count else None
        if isinstance(added, Formula) and re.search(r"[^\W\d]", plain(before + following)):
            self.mid_sentence[len(self.out.items) - 1] = added
        return end

    def _opens_another(self, after: int, closer: re.Match[str]) -> bool:
        """Whether the next $$ starts a display, so that one slip does not invert all the rest."""
        inner = self.text[after : closer.start()]
        if paragraph := PARAGRAPH.search(inner):
            if _open_environments(inner[: paragraph.start()]) and not _open_environments(inner):
                return False
            if reads_as_prose(inner[paragraph.end() :]):
                return True
        rest = self.text[closer.end() : closer.end() + _LONGEST_INLINE].partition("\n")[0]
        starts_line = "\n" in inner and not inner.rpartition("\n")[2].strip(" \t>")
        # What follows it on its line is a whole display, or after a blank line the start of one.
        whole = rest.count("$$") == 1 and not reads_as_prose(rest.partition("$$")[0])
        whole = whole and bool(_MATHEMATICAL.search(rest.partition("$$")[0]))
        return starts_line and whole and (bool(paragraph) or reads_as_prose(inner))

    def _dollar(self, start: int, after: int) -> int | None:
        limit = min(self.paragraph_end(after), after + _LONGEST_INLINE)
        close = self.page.next(_DOLLAR, after)
        for _ in range(4):  # Step over formulas inside \text.
            if close < limit and re.search(r"\\(?:text\w*|mbox)\{[^{}]*$", self.text[after:close]):
                close = self.page.next(_DOLLAR, self.page.next(_DOLLAR, close + 1) + 1)
        if close >= limit:
            return None
        inner, following = self.text[after:close], self.text[close + 1 : close + 2]
        mathematical = bool(_MATHEMATICAL.search(inner))
        tight = not inner[0].isspace() and not inner[-1].isspace()
        spaced = inner[0] == inner[-1] == " "
        price = inner.lstrip()[:1].isdigit() or self.text[start - 1 : start].isdigit()
        number = mathematical or ((tight or spaced) and not re.search(r" [a-z]{2}", inner))
        if price and "\\" not in inner and (following.isdigit() or not number):
            return None
        if reads_as_prose(inner) and not (tight and mathematical):
            return None
        lopsided = not mathematical and not spaced and following.isalnum()
        if not tight and (following == "$" or lopsided):
            return None
        display = DISPLAY_ON_A_LINE.search("\n" + inner)
        if display and display.start() > len(inner) - len(inner.lstrip()):
            return None  # A stray dollar must not hide the display below it.
        return self.math(start, (after, close), close + 1, display=bool(display))

    def _bracket(self, opener: str, start: int, after: int) -> int | None:
        """\\[ and \\(, also with two backslashes. In Markdown they may only escape a bracket."""
        display = opener.endswith("[")
        written = opener[:-1] + ("]" if display else ")")
        close = self.page.next(re.compile(r"(?<!\\)" + re.escape(written)), after)
        again = self.page.next(re.compile(r"(?<!\\)" + re.escape(opener)), after)
        paragraph = self.page.next(PARAGRAPH, after)
        alone = start == self.line_start
        if close < min(again, self._limit(after)):
            inner = self.text[after:close]
            if close <= paragraph or (display and not reads_as_prose(self.text[paragraph:close])):
                alone = alone and self.text[close + len(written) :][:1] in ("", "\n")
                if display and not alone and not _MATHEMATICAL.search(inner):
                    return None
                return self.math(start, (after, close), close + len(written), display=display)
        if (
            display
            and len(opener) == 2
            and _MATHEMATICAL.search(self.text, after, min(again, paragraph))
        ):
            return self.unclosed(start, after, written, again)
        return None

    def _environment(self, opener: str, start: int, after: int) -> int:
        written = opener.replace("begin", "end", 1)
        close = self.page.next(re.compile(re.escape(written)), after)
        again = self.page.next(re.compile(re.escape(opener)), after)
        if close >= again and (close == len(self.text) or "aligned" not in opener):
            return self.unclosed(start, after, written, again)
        for _ in range(8):  # Only aligned nests in itself.
            if not again < close < len(self.text):
                break
            again = self.page.next(re.compile(re.escape(opener)), again + 1)
            close = self.page.next(re.compile(re.escape(written)), close + 1)
        if close >= self._limit(after):
            return self.unclosed(start, after, written, len(self.text))
        end = close + len(written)
        return self.math(start, (start, end), end, display=True)


def _open_environments(latex: str) -> int:
    return latex.count("\\begin") - latex.count("\\end")
