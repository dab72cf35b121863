"""Reads Markdown as GitHub, Jekyll, MyST, Quarto, R Markdown and Jupyter write it."""

from __future__ import annotations

import re
from dataclasses import replace

from bellcheck.documents.blocks import kind_of_name, kind_of_title, run_in_label
from bellcheck.documents.collector import Collector
from bellcheck.documents.markup import DISPLAY_ON_A_LINE, EVENTS, PARAGRAPH, MarkupScanner, plain
from bellcheck.documents.model import BlockKind, Formula
from bellcheck.documents.pages import Page
from bellcheck.documents.web_macros import configured_macros

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[\w#-]+:|#)(.*?)\n(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_PREFIX = re.compile(
    r"(?P<quotes>(?:[ \t]*> ?)*)(?P<indent>[ \t]*)(?P<item>(?:[-*+]|\d{1,9}[.)]) +)?"
)
_FENCE = re.compile(r"(?P<marks>`{3,}(?=[^`]*$)|~{3,}|:{3,})[ \t]*(?P<info>.*)")
_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)|<h([1-6])\b[^<>]*>(.*)</h\d>")
_UNDERLINE = re.compile(r"\n(?:(={3,})|-{3,})[ \t]*$", re.M)
_OPTIONS = re.compile(r"(?:\n[ \t>]*---\n(?:.*\n){0,20}?[ \t>]*---)?(?:\n[ \t>]*:[\w-]+:.*)*")
_LINK_COMMENT = re.compile(r"\[[^\]]*\]: (?:#|<>) [(\"'](.*)[)\"']")
_CALLOUT = re.compile(r"(?:!!! |\?\?\?\+? |\[!)(\w+)\]?[+-]?(.*)")  # MkDocs and Obsidian.
_CONTAINER = re.compile(r"<|!!!|\?\?\?|=== |: |\[\^|:::")
_DISPLAY_OPENER = re.compile(r"\$\$|\\\[|\\begin\{")
_BARE_TILDES = re.compile(r"^~~~[ \t]*$", re.M)
_MATH_LANGUAGES = ("math", "katex")
_PROSE_DIRECTIVES = frozenset(
    """admonition attention caution danger error hint important note seealso tip warning margin
    sidebar dropdown toggle card grid grid-item grid-item-card tab-set tab-item tabbed topic
    epigraph div container figure table list-table only exercise-start solution-start
    =latex =tex =html block block2""".split()  # noqa: SIM905
)


class MarkdownScanner(MarkupScanner):
    events = re.compile(
        r"(?P<role>\{math\}`(?P<body>[^`]{1,5000})`|\$`(?P<quoted>[^`]{1,5000})`\$)|(?P<code>`+)"
        r"|(?P<raw><(?P<tag>pre|code|script|style)\b[^<>]{0,200}>)"
        r"|(?P<liquid>\{%-? *(?P<name>highlight|comment)\b[^{}]{0,100}%\})"
        r"|(?P<picture>https?://[^\s?]{1,100}(?:latex\?|\?(?:tex|latex|math)=)[^\s\"'<>]*)"
        r"|(?P<address>https?://[^\s<>()$\u3000-\uffff]{1,300}[?&/]\$[^\s<>()]*)"
        r"|(?P<include>\{\{< *include +(?P<file>[^<>{}\s]{1,200}) *>\}\})|" + EVENTS
    )

    def __init__(self, page: Page, out: Collector) -> None:
        super().__init__(page, out)
        self._fences: list[str] = []
        self._after_blank = True
        self._label_quoted = False  # A theorem in a block quote ends with it.
        self._in_container = False  # Under a list item or tag, indented lines are not code.
        self._in_indented_display = False
        self._tildes_pause = _tildes_pause(self.text)

    def read(self) -> None:
        front = _FRONT_MATTER.match(self.text) if self.page.source.cell in (None, 1) else None
        first = len(self.out.items)
        if front:
            self.out.table.update(configured_macros(front[1]))
        self.scan(front.end() if front else 0)
        jekyll = bool(front and re.search(r"^(?:layout|permalink):", front[1], re.M))
        jekyll = jekyll or "_posts" in re.split(r"[/\\]", self.page.source.file)
        formulas = [item for item in self.out.items[first:] if isinstance(item, Formula)]
        # An author with no other way to write a symbol in a sentence is using kramdown's.
        symbols = sum("=" not in formula.latex for formula in self.mid_sentence.values())
        only_way = symbols >= 3 and all(formula.display for formula in formulas)
        if self.page.source.cell is None and (jekyll or only_way):
            for index, formula in self.mid_sentence.items():
                if not formula.problem and not re.search(r"\\begin\{(?:ali|eq)", formula.latex):
                    self.out.items[index] = replace(formula, display=False)

    def line(self, start: int) -> int:
        prefix = _PREFIX.match(self.text, start)
        assert prefix  # Every part of it is optional.
        quoted, self.quotes = self.quotes, prefix["quotes"].count(">")
        start, end = prefix.end(), self.page.line_end(start)
        line = self.text[start:end].rstrip()
        after_blank, self._after_blank = self._after_blank, not line
        if not line:
            if self._label_quoted and quoted and not self.quotes:
                self.out.end_run_in()
                self._label_quoted = False
            return end
        indented = len(prefix["indent"].expandtabs(4)) >= 4
        if indented and after_blank and not (self._in_container or self._fences or prefix["item"]):
            return self._indented_code(start, end, line)
        self._in_indented_display = False
        if prefix["item"] or _CONTAINER.match(line):
            self._in_container = True
        elif after_blank and not prefix["indent"]:
            self._in_container = False
        if prefix["item"]:
            self.out.prose("\n")
        if fence := _FENCE.fullmatch(line):
            return self._fence(fence["marks"], fence["info"], start, end)
        if (callout := _CALLOUT.fullmatch(line)) and (kind := _callout_kind(*callout.groups())):
            self.out.run_in(kind, callout[2].strip(' "'))
            self._label_quoted = bool(self.quotes)
            return start + callout.start(2)
        if comment := _LINK_COMMENT.fullmatch(line):
            self.directive(start, comment[1], end)
            return end
        if (comment_end := self.tex_comment(start)) is not None:
            return comment_end
        heading_end = self._heading(
            line, start, end, after_blank and not (prefix["item"] or "$$" in line)
        )
        if heading_end is not None:
            return heading_end
        if (words := self.label(start)) > start:
            self._label_quoted = bool(self.quotes)
        return words

    def _indented_code(self, start: int, end: int, line: str) -> int:
        self._after_blank = True
        closes = self._in_indented_display
        self._in_indented_display ^= line.count("$$") == 1
        if _DISPLAY_OPENER.match(line) and not closes:
            reason = "this formula is indented, which makes it code; unindent it to get it checked"
            self.out.skipped(self.page, start, end, reason)
        return end

    def _heading(self, line: str, start: int, end: int, starts_paragraph: bool) -> int | None:
        if found := _HEADING.fullmatch(line):
            title, level = found[2] or found[4] or "", int(found[3] or len(found[1]))
        elif starts_paragraph and (underline := _UNDERLINE.match(self.text, end)):
            title, level = line, 1 if underline[1] else 2
        else:
            return None
        shown = plain(re.sub(r"<!--.*", "", title)).rstrip("# ")
        self.out.heading(re.sub(r"\$+", "", shown), level)
        if label := run_in_label(shown, 0):
            self.out.run_in(*label[:2])
        self._after_blank = True
        # What is displayed or said to bellcheck on a heading's line is still read.
        if more := re.search(r"\$\$|<!--|\\begin|\\\[", line):
            return start + more.start()
        return end if found or not underline else underline.end()

    def _fence(self, marks: str, info: str, start: int, end: int) -> int:
        self._after_blank = True
        if marks[0] == "~" and self._tildes_pause and not info.strip("~ "):
            return end
        if not info and self._fences and marks.startswith(self._fences[-1]):
            self.out.close(f"{len(self._fences)}{self._fences.pop()}")
            return end
        words = re.findall(r"[=\w][\w:-]*", info)
        name = words[0].lower() if words else ""
        options = _OPTIONS.match(self.text, end) if info.startswith("{") else None
        body = options.end() if options else end
        directive = info.startswith("{") and (name in _PROSE_DIRECTIVES or bool(kind_of_name(name)))
        if name not in _MATH_LANGUAGES and (
            marks[0] == ":" or directive or name.startswith("prf:")
        ):
            if info:
                self._fences.append(marks[:3] if marks[0] == ":" else marks)
                self.out.open(f"{len(self._fences)}{self._fences[-1]}", *_block(info, words))
            return body
        closing = re.compile(rf"\n[ \t>]*{marks[0]}{{{min(len(marks), 12)},}}[ \t]*$", re.M)
        closer = self.page.find(closing, end)
        if name in _MATH_LANGUAGES:
            if not closer:
                return self.unclosed(start, end, marks, len(self.text))
            if info.startswith("{"):
                first = end - len(self.text[start:end].partition("}")[2]) if body == end else body
                self.equations(start, min(first, closer.start()), closer.start())
                return closer.end()
            inner = _bare(self.text, end, closer.start())
            return self.math(start, inner, closer.end(), display=True)
        if name == "include":
            self.included(start, end, info.partition("}")[2].strip())
        if name == "eval-rst" and closer:
            self.out.skipped(self.page, start, end, "reStructuredText inside Markdown is not read")
        if not closer and self.page.find(_DISPLAY_OPENER, end):
            reason = "the rest of the text was not read: this code block is never closed"
            self.out.skipped(self.page, start, end, reason)
        self.out.prose("\n\n")
        return closer.end() if closer else len(self.text)

    def event(self, found: re.Match[str]) -> int | None:
        start, end = found.span()
        match found.lastgroup:
            case "role":
                inner = found.span("body" if found["body"] else "quoted")
                return self.math(start, inner, end, display=False)
            case "code":
                closer = self.page.find(re.compile(f"(?<!`){found[0][:12]}(?!`)"), end)
                if not closer or closer.start() > self.page.next(PARAGRAPH, end):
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
                    self.out.table.update(configured_macros(self.text[end : closer.start()]))
                return closer.end() if closer else end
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


def _block(info: str, words: list[str]) -> tuple[BlockKind, str]:
    """The kind and title in `{.theorem name="T"}`, `{#thm-a}`, `{prf:lemma} T` or `tip T`."""
    named = re.search(r"""(?:name|title)=["']([^"']*)""", info)
    title = named[1] if named else info.partition("}" if info[0] == "{" else " ")[2].strip(" :")
    classes = [*words[:1], *re.findall(r"[.#]([a-zA-Z]+)", info.partition("=")[0])]
    kinds = (kind_of_name(word) for word in classes)
    return next(filter(None, kinds), kind_of_title(title) or "other"), title


def _callout_kind(name: str, title: str) -> BlockKind | None:
    return kind_of_title(title) or kind_of_name(name)


def _tildes_pause(text: str) -> bool:
    """Some slide tools reveal a slide in steps at each ~~~. Code seldom holds so many formulas."""
    fenced = _BARE_TILDES.split(text)[1::2]
    with_formulas = sum(bool(re.search(r"\$\$|\$[^$\s][^$\n]{0,200}\$", part)) for part in fenced)
    return with_formulas >= 2 and 3 * with_formulas >= len(fenced)
