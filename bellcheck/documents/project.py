"""The folder that a document belongs to. No file outside it is read on the document's word."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from bellcheck.documents import limits
from bellcheck.documents.files import archive_of, is_file
from bellcheck.documents.runs import stamp

_MARKERS = (".git", "bellcheck.toml", "pyproject.toml", "_quarto.yml", ".obsidian")
_LICENCES = ("license", "licence", "copying")
_SKIPPED_FOLDERS = re.compile(
    r"\..*|_?build|dist|node_modules|venv|site-packages|__pycache__|htmlcov|_site|_book|_freeze"
    r"|_minted.*|.*\.egg-info"
)


@dataclass(frozen=True)
class Project:
    """`top` bounds all reading. `home`, at or under it, bounds guesses at unnamed macro files."""

    top: Path
    home: Path

    def holds(self, path: Path) -> bool:
        return real(path).is_relative_to(self.top)

    def folders_above(self, file: Path) -> list[Path]:
        """From the file's own folder up to the top."""
        return [folder for folder in file.parents if folder.is_relative_to(self.top)]

    def locate(self, names: Iterable[str], folders: Iterable[Path]) -> Path | None:
        """The first file in the project that has one of these names, from one of these folders."""
        paths = (folder / name for folder in folders for name in names if "\0" not in name)
        return next((real(p) for p in paths if self.holds(p) and is_file(p)), None)


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def located(file: str | Path) -> Path:
    """A file's absolute path. If it is a link, it belongs where the link stands."""
    return real(Path(file).parent) / Path(file).name


def entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def is_skipped_folder(folder: Path) -> bool:
    return bool(_SKIPPED_FOLDERS.fullmatch(folder.name)) or os.path.exists(folder / "pyvenv.cfg")


def project_of(file: Path, root: Path | None = None) -> Project:
    if archive := archive_of(file):
        return Project(archive, archive)
    above = list(file.parents)
    marked = (f for f in above if any(os.path.exists(f / marker) for marker in _MARKERS))
    top = real(root) if root else next(marked, None)
    # A stray licence or README in a home or temporary folder does not make it a project.
    shared = {Path(file.anchor), *map(real, (os.path.expanduser("~"), "/tmp"))}
    near = [folder for folder in above[: limits.PROJECT_LEVELS] if folder not in shared]
    licensed = _nearest_with(near, _LICENCES)
    if top:
        return Project(top, licensed if licensed and licensed.is_relative_to(top) else top)
    home = licensed or _nearest_with(near, ("readme",))
    working = real(".")
    if working in above and working != Path(file.anchor):
        # From inside a chapter's folder, the project is still the one that its licence marks.
        if home and working.is_relative_to(home):
            return Project(home, home)
        return Project(working, home or (file.parent if working in shared else working))
    return Project(home or file.parent, home or file.parent)


def _nearest_with(folders: list[Path], stems: tuple[str, ...]) -> Path | None:
    return next((f for f in folders if _has_any(f, stems, stamp(f))), None)


@lru_cache(maxsize=256)
def _has_any(folder: Path, stems: tuple[str, ...], stamp: object) -> bool:
    return any(entry.stem.lower() in stems for entry in entries(folder))
