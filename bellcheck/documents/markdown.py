"""Reads Markdown as GitHub, Jekyll, Hugo, MyST, Quarto, Obsidian and Jupyter write it."""

from __future__ import annotations

import re
from dataclasses import replace

from markdown_it.token import Token

from bellcheck.documents.blocks import kind_of_name, kind_of_title, run_in_label
from bellcheck.documents.collector import Collector
from bellcheck.documents.fences import block_of, fence_name, is_code, is_prose
from bellcheck.documents.macros import DEFINER_PATTERN
from bellcheck.documents.markdown_blocks import parse
from bellcheck.documents.markup import (
    DEEPEST_BLOCK,
    DISPLAY_ON_A_LINE,
    DISPLAY_OPENER,
    EVENTS,
    TOO_DEEP,
    MarkupScanner,
    holds_mathematics,
    plain,
)
from bellcheck.documents.model import Formula
from bellcheck.documents.pages import Excerpt, Page
from bellcheck.documents.rst import RstScanner
from bellcheck.documents.web_macros import configure, front_matter

_HTML_HEADING = re.compile(r"(?:<[^<>]*> *){0,3}<h([1-6])\b[^<>]*>(.*)</h\d>(?: *</\w+>){0,3}")
_IN_A_HEADING = re.compile(r"\$|\\begin|\\[\[(]|\{math\}|<!--")
_OPTIONS = re.compile(r"(?:---\n(?:.*\n){0,20}?---\n)?(?:[ \t]*:[\w-]+:.*\n)*")
_OBSIDIAN_OPTIONS = re.compile(r"(?:title:(.*)\n|(?:collapse|icon|color):.*\n)*")
_LINK_COMMENT = re.compile(r"\[[^\]]*\]: (?:#|<>) [(\"'](.*)[)\"']")
_CALLOUT = re.compile(r"(?:!!! +|\?\?\?\+? +|\[!)([\w-]+)\]?[+-]?(.*)")  # MkDocs and Obsidian.
# A tag or shortcode, an admonition, a tab, a definition, a footnote.
_INDENTS_ITS_TEXT = re.compile(r"^[ \t]*(?:</?[a-zA-Z]|\{[{%]|=== |: |\[\^)", re.M)
_DISPLAY_IN_YAML = re.compile(r"""\$\$(?!["'])[^$]+\$\$|(?<!\\)\\\[(?!["']).*""")
_DELIMITED = re.compile(r"\s*(?:\$|\\[\[(])")
_NEVER_CLOSED = "the text after this line was not read: its code block is never closed"


class MarkdownScanner(MarkupScanner):
    events = re.compile(
        r"(?P<role>\{math\}`(?P<body>[^`]{1,5000})`|\$`(?P<quoted>[^`]{1,5000})`\$)|(?P<code>`+)"
        r"|(?P<raw><(?P<tag>pre|code|script|style)\b[^<>]{0,200}>)"
        r"|(?P<liquid>\{%-? *(?P<name>highlight|comment)\b[^{}]{0,100}%\})"
        r"|(?P<shortcode>\{(?:\{[<%]|%) *(?P<engine>katex|math)\b[^{}]{0,100}[>%]\}\}?)"
        r"|(?P<picture>https?://[^\s?]{1,100}(?:latex\?|\?(?:tex|latex|math)=)[^\s\"'<>]*)"
        r"|(?P<address>https?://[^\s<>()$\u3000-\uffff]{1,300}[?&/]\$[^\s<>()]*)"
        r"|(?P<include>\{\{< *include +(?P<file>[^<>{}\s]{1,200}) *>\}\})|" + EVENTS
    )

    def __init__(self, page: Page, out: Collector) -> None:
        super().__init__(page, out)
        self._starts = [0, *(end.end() for end in re.finditer("\n", self.text))]
        self._position = 0  # All before it has been read.
        self._block_end = 0
        self._depth = 0
        self._divs = 0
        self._pauses = False
        self._label_quoted = False  # A theorem in a block quote ends with it.

    def read(self) -> None:
        first = len(self.out.items)
        front, body = self._front_matter()
        self.scan(body)
        jekyll = bool(re.search(r"^(?:layout|permalink):", front, re.M))
        jekyll = jekyll or "_posts" in re.split(r"[/\\]", self.page.source.file)
        formulas = [item for item in self.out.items[first:] if isinstance(item, Formula)]
        # An author with no other way to write a symbol in a sentence is using kramdown's.
        symbols = sum("=" not in formula.latex for formula in self.mid_sentence.values())
        only_way = symbols >= 3 and all(formula.display for formula in formulas)
        if self.page.source.cell is None and (jekyll or only_way):
            for index, formula in self.mid_sentence.items():
                if not formula.problem and not re.search(r"\\begin\{(?:ali|eq)", formula.latex):
                    self.out.items[index] = replace(formula, display=False)

    def _front_matter(self) -> tuple[str, int]:
        front, end = front_matter(self.text) if self.page.source.cell in (None, 1) else ("", 0)
        if re.search(r"^[\w-]+:", front, re.M):
            configure(self.out.table, front)
        for display in _DISPLAY_IN_YAML.finditer(self.text, 0, end):
            if not re.search(DEFINER_PATTERN, display[0]):
                self.out.skipped(self.page, *display.span(), "the front matter is not read")
        return front, end

    def scan(self, position: int = 0) -> None:
        self.out.budget.grant(len(self.text))
        self._position = position
        text = self.text[position:]
        tokens = parse(text)
        if _tildes_pause(tokens):
            self._pauses = True
            tokens = parse(text, pauses=True)
        self._blocks(tokens, self.text.count("\n", 0, position), len(self.text))

    def _blocks(self, tokens: list[Token], first: int, limit: int) -> None:
        """Read the blocks of a text that starts on line `first` and ends at `limit`."""
        # A stray $$ must not pair with one in or beyond the next fence.
        fences = [first + _lines(t)[0] for t in tokens if t.markup.startswith("`")]
        limits = [limit, *(self._starts[line] for line in reversed(fences))]
        indents_its_text = False
        for index, token in enumerate(tokens):
            lines = _lines(token, first)
            if token.markup.startswith("`"):
                limits.pop()
            self.limit = limits[-1]
            match token.type:
                case "blockquote_open":
                    self.quotes += 1
                case "blockquote_close":
                    self._end_quote()
                case "list_item_open" if self._starts[lines[0]] >= self._position:
                    self.out.prose("\n")
                case "admonition_open":
                    self._paragraph(token.markup + token.info, lines[:1])
                case "admonition_close":
                    indents_its_text = True  # Two blank lines end it too early.
                case "inline" if tokens[index - 1].type == "admonition_title_open":
                    pass
                case "inline" | "html_block":
                    opener = tokens[index - 1] if token.type == "inline" else token
                    if opener.type == "heading_open" and _is_heading(opener, token):
                        self._heading_line(token.content, int(opener.tag[1]), lines[0])
                    else:
                        self._paragraph(token.content, lines)
                    indents_its_text = bool(_INDENTS_ITS_TEXT.search(token.content))
                case "code_block":
                    self._indented(token.content, lines, prose=indents_its_text)
                case "div":
                    self._div(token, lines[0])
                case "fence":
                    self._fence(token, lines, _body(token, first))
                    indents_its_text = False

    def _nested(self, text: str, first: int, limit: int) -> None:
        """Read a block's content as Markdown, without any lines that have been read."""
        lines = text.split("\n")
        read = 0
        while read < len(lines) - 1 and self._starts[first + read] < self._position:
            read += 1
        text, first = "\n".join(lines[read:]), first + read
        if not text.strip():
            return
        if self._depth >= DEEPEST_BLOCK:
            self.not_read(self._starts[first], self._end(first), text, TOO_DEEP)
            return
        self._depth += 1
        self._blocks(parse(text, pauses=self._pauses), first, limit)
        self._depth -= 1

    def _end(self, line: int) -> int:
        return self._starts[line + 1] - 1 if line + 1 < len(self._starts) else len(self.text)

    def _source(self, line: int) -> str:
        return self.text[self._starts[line] : self._end(line)] if line < len(self._starts) else ""

    def _excerpt(self, content: str, lines: range) -> Excerpt:
        """A fence's content, without the marks and indents of what holds the fence."""
        widths = zip(lines, map(len, content.split("\n")), strict=False)
        spans = [(max(self._starts[n], self._end(n) - w), self._end(n)) for n, w in widths]
        return Excerpt(self.page, spans)

    def _enter(self, content: str, line: int) -> int | None:
        """Go to where `content` stands on a line, unless a formula or comment has run over it."""
        end = self._end(line)
        start = self.text.rfind(content.strip(), self._starts[line], end)
        if start < self._position or not content.strip():
            return None
        self.out.prose("\n" * min(2, self.text.count("\n", self._position, start)))
        self._position = end
        return start

    def _paragraph(self, content: str, lines: range) -> None:
        self._block_end = self._end(lines[-1])
        remaining = iter(lines)
        for words in content.split("\n"):
            # markdown-it trims a first line that holds only a form feed.
            line = next((n for n in remaining if words.strip() in self._source(n)), None)
            if line is not None and (start := self._enter(words, line)) is not None:
                self._position = self.words(self.line(start))

    def line(self, start: int) -> int:
        end = self.page.line_end(start)
        line = self.text[start:end].rstrip()
        if callout := _CALLOUT.fullmatch(line):
            if kind := kind_of_title(callout[2]) or kind_of_name(callout[1]):
                self.out.run_in(kind, callout[2].strip(' "'))
                self._label_quoted = bool(self.quotes)
                return start + callout.start(2)
        if comment := _LINK_COMMENT.fullmatch(line):
            self.directive(start, comment[1], end)
            return end
        if (comment_end := self.tex_comment(start)) is not None:
            return comment_end
        if heading := _HTML_HEADING.fullmatch(line):
            return self._heading(heading[2], int(heading[1]), start + heading.start(2))
        if (words := self.label(start)) > start:
            self._label_quoted = bool(self.quotes)
        return words

    def _end_quote(self) -> None:
        self.quotes -= 1
        if self._label_quoted and not self.quotes:
            self.out.end_run_in()
            self._label_quoted = False

    def _heading_line(self, title: str, level: int, line: int) -> None:
        if (start := self._enter(title, line)) is not None:
            self._block_end = self._end(line)
            self._position = self.words(self._heading(title, level, start))
            self.out.prose("\n" if _IN_A_HEADING.search(title) else "")

    def _heading(self, title: str, level: int, start: int) -> int:
        """Add a heading. One with a formula is also read as a sentence, which says what it is."""
        shown = plain(re.sub(r"<!--.*", "", title)).rstrip("# ")
        self.out.heading(re.sub(r"\$+", "", shown), level)
        if label := run_in_label(shown, 0):
            self.out.run_in(*label[:2])
        if not (more := _IN_A_HEADING.search(title)):
            return self.page.line_end(start)
        return start + more.start() if more[0] == "<!--" else start

    def _indented(self, content: str, lines: range, *, prose: bool) -> None:
        mdx = self.page.source.file.lower().endswith(".mdx")  # It has no indented code.
        if prose or mdx or self._starts[lines[0]] < self._position:
            self._nested(re.sub(r"(?m)^[ \t]+", "", content), lines[0], self.limit)
            return
        for line, words in zip(lines, content.split("\n"), strict=False):
            if holds_mathematics(words) and (start := self._enter(words, line)) is not None:
                reason = (
                    "this formula is indented, which makes it code; unindent it to get it checked"
                )
                self.out.skipped(self.page, start, self._end(lines[-1]), reason)
                return

    def _div(self, token: Token, line: int) -> None:
        start = self._enter(token.markup + token.info, line)
        if start is None:
            return
        if info := token.info.strip():
            self._divs += 1
            self._open(f"div {self._divs}", info, start)
            self._skip_options(info, line)
        elif self._divs:
            self.out.close(f"div {self._divs}")
            self._divs -= 1

    def _skip_options(self, info: str, line: int) -> None:
        while info.startswith("{") and re.match(r"[ \t>]*:[\w-]+:", self._source(line + 1)):
            line += 1
            self._position = max(self._position, self._end(line))

    def _open(self, name: str, info: str, start: int) -> None:
        """Open the block that a fence's line names, and read any formula in its title."""
        kind, title = block_of(info)
        self.out.open(name, kind, title)
        if holds_mathematics(title):
            self._block_end = self.page.line_end(start)
            self._position = self.words(self.text.index(title, start))

    def _fence(self, token: Token, lines: range, body: range) -> None:
        info, content = token.info.strip(), token.content
        content += "\n" if content and not content.endswith("\n") else ""
        closed = _is_closed(token)
        start = self._enter(token.markup + token.info, lines[0])
        if start is None:  # Its marks are part of a formula or comment.
            self._nested(content, body.start, self.limit)
            return
        name, end = fence_name(info), self._end(lines[0])
        stop = self._end(body[-1]) if body else end
        if name in ("math", "katex") and (closed or self._depth or token.level):
            self._math_fence(info, content, start, body, self._end(lines[-1]))
        elif is_prose(info):
            self._directive(info, content, start, body)
        elif name == "eval-rst" and body:
            RstScanner(self._excerpt(content, body), self.out).scan()
        elif name == "include":
            self.included(start, end, info.partition("}")[2].strip())
        elif name in ("math", "katex"):
            after = self.unclosed(start, end, token.markup, stop)
            self.not_read(start, end, self.text[after:stop], _NEVER_CLOSED)
        elif not closed:
            self.not_read(start, end, content, _NEVER_CLOSED)
        elif holds_mathematics(content) and not is_code(info):
            reason = f"the formulas in this block were not read: {name} may be code or prose"
            self.out.skipped(self.page, start, stop, reason)
        self.out.prose("" if name in ("math", "katex") or is_prose(info) else "\n\n")
        self._position = max(self._position, self._end(lines[-1]))

    def _math_fence(self, info: str, content: str, start: int, body: range, last: int) -> None:
        end, stop = self._end(body.start - 1), self._end(body.stop - 1)
        if not info.startswith("{"):
            self.math(start, _bare(self.text, end, stop), last, display=True)
            return
        options = _OPTIONS.match(content)
        assert options  # Every part of it is optional.
        body = body[options[0].count("\n") :]
        if info.partition("}")[2].strip():
            self.equations(start, self.text.index("}", start) + 1, end if options[0] else stop)
            if not options[0]:
                return
        if self.quotes and body:
            quoted = self._excerpt(content[options.end() :], body)
            MarkupScanner(quoted, self.out).equations(0, 0, len(quoted.text))
        elif body:
            self.equations(start, self._starts[body.start], stop)

    def _directive(self, info: str, content: str, start: int, body: range) -> None:
        name = f"fence {start}"
        options = (_OBSIDIAN_OPTIONS if info.startswith("ad-") else _OPTIONS).match(content)
        assert options  # Every part of it is optional.
        title = options[1].strip() if options.lastindex else ""
        self._open(name, f"{info} {title}" if title else info, start)
        first = body.start + options[0].count("\n")
        self._position = max(self._position, self._end(first - 1))
        self._nested(content[options.end() :], first, self._end(body.stop - 1))
        self.out.close(name)

    def hidden(self, start: int, end: int) -> int:
        if end > max(self._block_end, self.page.line_end(start)):
            if DISPLAY_OPENER.search(self.text, max(start, self._block_end), end):
                reason = (
                    "this comment or tag starts inside a paragraph and runs past it, so the "
                    "formulas in it may show; start it on a line of its own"
                )
                self.out.skipped(self.page, start, self.page.line_end(start), reason)
        return end

    def event(self, found: re.Match[str]) -> int | None:
        start, end = found.span()
        match found.lastgroup:
            case "role":
                inner = found.span("body" if found["body"] else "quoted")
                return self.math(start, inner, end, display=False)
            case "code":
                closer = self.page.find(re.compile(f"(?<!`){found[0][:12]}(?!`)"), end)
                if not closer or closer.start() > max(self._block_end, self.page.line_end(end)):
                    return end
                if DISPLAY_ON_A_LINE.search(self.text, end, closer.start()):
                    return end  # These are TeX's opening quotes.
                self.out.prose(self.text[end : closer.start()])
                return closer.end()
            case "raw":
                closer = self.page.find(re.compile(f"</{found['tag']}>"), end)
                if closer and "math/tex" in found[0]:
                    inner = (end, closer.start())
                    return self.math(start, inner, closer.end(), display="display" in found[0])
                if closer and found["tag"] == "script":
                    configure(self.out.table, self.text[end : closer.start()])
                if closer and found["tag"] == "code":
                    return self.hidden(start, closer.end())
                return closer.end() if closer else end
            case "shortcode":
                closing = rf"\{{(?:\{{[<%]|%) *(?:/ *|end){found['engine']} *[>%]\}}\}}?"
                closer = self.page.find(re.compile(closing), end)
                if not closer or _DELIMITED.match(self.text, end):
                    return end
                display = "display" in found[0] or self.text[end] == "\n"
                return self.math(start, (end, closer.start()), closer.end(), display=display)
            case "liquid":
                closer = self.page.find(re.compile(rf"\{{%-? *end{found['name']} *-?%\}}"), end)
                if closer and found["name"] == "comment":
                    self.directive(start, self.text[end : closer.start()], closer.end())
                return closer.end() if closer else end
            case "picture":
                reason = "this formula is a picture; write it between $$ to get it checked"
                self.out.skipped(self.page, start, end, reason)
                return end
            case "include":
                return self.included(start, end, found["file"])
            case "address":
                return end
            case _:
                return super().event(found)


def _bare(text: str, start: int, end: int) -> tuple[int, int]:
    """A math fence's body, without the $$ that some authors put inside it as well."""
    body = text[start:end].strip()
    if len(body) > 4 and body.startswith("$$") and body.endswith("$$"):
        return text.index("$$", start) + 2, text.rindex("$$", start, end)
    return start, end


def _lines(token: Token, first: int = 0) -> range:
    start, end = token.map or (0, 0)
    return range(first + start, first + end)


def _is_heading(opener: Token, words: Token) -> bool:
    """An underline may be a formula's = or -, or the rule after a slide's last paragraph."""
    if opener.markup.startswith("#"):
        return True
    alone = len(_lines(words)) == 1 and not DISPLAY_OPENER.search(words.content)
    return alone and words.content.count("$") % 2 == 0


def _tildes_pause(tokens: list[Token]) -> bool:
    """Some slide tools reveal a slide in steps at each ~~~. Code seldom holds so many formulas."""
    bare = [t for t in tokens if t.markup.startswith("~") and not t.info.strip("~ ")]
    with_formulas = [t for t in bare if re.search(r"\$\$|\$[^$\s][^$\n]{0,200}\$", t.content)]
    if with_formulas and not _is_closed(with_formulas[-1]) and with_formulas[-1] is tokens[-1]:
        return True
    return len(with_formulas) >= 2 and 3 * len(with_formulas) >= len(bare)


def _body(fence: Token, first: int = 0) -> range:
    count = fence.content.count("\n") + (fence.content[-1:] not in ("", "\n"))
    return _lines(fence, first)[1 : 1 + count]


def _is_closed(fence: Token) -> bool:
    return _body(fence).stop < _lines(fence).stop
