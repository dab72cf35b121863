"""Where a report goes: to standard output, or whole into a file that is none of the inputs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from bellcheck.reporting.options import Format, View, format_for
from bellcheck.reporting.terminal import show, tell, wants_colour

if TYPE_CHECKING:
    from bellcheck.reporting.report import Report

# No report is named so, and a document may read such a file without a finding to show for it.
_SOURCES = (".tex", ".ltx", ".sty", ".cls", ".rst", ".qmd", ".rmd", ".ipynb", ".toml", ".py")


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
        if self.file.suffix.lower() in _SOURCES and self.file.exists():
            raise ValueError(f"the report would overwrite {self.file}, which is a source file")
        if not self.file.parent.is_dir():
            raise ValueError(f"cannot write {self.file}: there is no folder {self.file.parent}")

    def spare(self, inputs: Iterable[str | Path]) -> None:
        """Refuse to go on if the file is one of `inputs`, under whatever name."""
        existing = self.file if self.file is not None and self.file.exists() else None
        if existing and any(Path(name).exists() and existing.samefile(name) for name in inputs):
            raise ValueError(f"the report would overwrite {existing}, which is an input")

    def write(self, output: str) -> None:
        if self.file is None:
            show(output)
        else:
            from bellcheck.documents import write_atomically

            write_atomically(str(self.file), output.encode("utf-8", "surrogateescape"))

    def deliver(self, report: Report) -> None:
        self.spare(report.files)
        view = replace(self.view, colour=self.file is None and wants_colour())
        self.write(report.render(self.format or format_for(self.file), view))
        if self.file is not None:
            tell(f"wrote {self.file}: {report.summary}")
