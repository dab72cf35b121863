"""Where a report goes: to standard output, or whole into a file that holds nothing else."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from bellcheck.reporting.options import Format, View, format_for
from bellcheck.reporting.recognition import PATCH_TITLE, is_report
from bellcheck.reporting.terminal import show, show_patch, tell, wants_colour

if TYPE_CHECKING:
    from bellcheck.reporting.report import Report


@dataclass(frozen=True)
class Destination:
    """A file that could not be written is refused at once, before any long work."""

    file: Path | None
    format: Format | None = None
    view: View = View()  # noqa: RUF009 (it is frozen)

    def __post_init__(self) -> None:
        if self.file is None:
            return
        if self.file.is_dir():
            raise ValueError(f"cannot write {self.file}: it is a folder")
        if not self.file.parent.is_dir():
            raise ValueError(f"cannot write {self.file}: there is no folder {self.file.parent}")

    def others(self, paths: list[str]) -> list[str]:
        """Without the report of an earlier run, which a pattern such as *.md takes in."""
        if self.file is None or not is_report(self.file):
            return paths
        return [path for path in paths if os.path.realpath(path) != os.path.realpath(self.file)]

    def spare(self, inputs: Iterable[str | Path] = ()) -> None:
        """Refuse to go on if the file is one of `inputs`, or holds anything but a report."""
        file = self.file
        if file is None or not file.exists():
            return
        from bellcheck.documents.writing import is_read_only

        if any(os.path.exists(name) and file.samefile(name) for name in inputs):
            raise ValueError(f"the report would overwrite {file}, which is an input")
        if file.is_file() and file.stat().st_size and not is_report(file):
            raise ValueError(
                f"the report would overwrite {file}, which is not one of bellcheck's reports; "
                "name another file, or remove that one"
            )
        if is_read_only(file):
            raise ValueError(f"cannot write {file}: it is read-only")

    def write(self, output: str) -> None:
        if self.file is None:
            show(output)
        else:
            from bellcheck.documents import DocumentError, write_atomically

            self.spare()  # The file may have been made during the run.
            try:
                write_atomically(self.file, output.encode("utf-8", "surrogateescape"))
            except DocumentError as error:
                raise OSError(str(error)) from error

    def deliver_patch(self, patch: bytes) -> None:
        text = patch.decode("utf-8", "surrogateescape")
        if self.file is None:
            show_patch(text)
        else:
            self.write(text and PATCH_TITLE + text)

    def deliver(self, report: Report) -> None:
        self.spare(report.files)
        view = replace(self.view, colour=self.file is None and wants_colour())
        self.write(report.render(self.format or format_for(self.file), view))
        if self.file is not None:
            tell(f"wrote {self.file}: {report.summary}")
