"""Reads plain text, such as a converter makes of a PDF or a web page."""

from __future__ import annotations

import re

from bellcheck.documents.markup import MarkupScanner, plain

_NUMBERED = re.compile(
    r"(?:(?P<number>\d{1,2}(?:\.\d{1,2}){0,5})\.?|(?P<letter>[A-Z])\.|(?P<roman>[IVX]{2,4})\.)"
    r"[ \t]+(?P<title>[^\W\d_][^=$\\]{1,90})"
)
_HASHES = re.compile(r"(#{1,6})[ \t]+(.*)")
_INDENT = re.compile(r"[ \t\f]*")


def numbered_heading(line: str) -> int | None:
    """The level of a line such as "4.2 Finite Horizon" or "A. Title"; None for a list's item."""
    found = _NUMBERED.fullmatch(line)
    if not found:
        return None
    title = found["title"]
    if title[0].islower() or title[-1] in ".,;:。，：" or ". " in title or len(title.split()) > 12:
        return None
    return 2 if found["letter"] else 1 + (found["number"] or "").count(".")


class TextScanner(MarkupScanner):
    def line(self, start: int) -> int:
        indent = _INDENT.match(self.text, start)
        start, end = indent.end() if indent else start, self.page.line_end(start)
        line = self.text[start:end].rstrip()
        if (comment_end := self.tex_comment(start)) is not None:
            return comment_end
        if (hashes := _HASHES.fullmatch(line)) and "$$" not in line:
            self.out.heading(plain(hashes[2]), len(hashes[1]))
        elif (level := numbered_heading(line.strip("*"))) and not self._in_list(start, end, line):
            self.out.heading(plain(line), level)
        else:
            return self.label(start)
        return end

    def _in_list(self, start: int, end: int, line: str) -> bool:
        """Whether the line before or after is the previous or next item."""
        number = re.match(r"(\d+)\. ", line)
        if not number:
            return False
        before = self.text[max(0, start - 500) : start].rstrip().rpartition("\n")[2].lstrip()
        after = self.text[end : end + 20].lstrip()
        count = int(number[1])
        return before.startswith(f"{count - 1}. ") or after.startswith(f"{count + 1}. ")
