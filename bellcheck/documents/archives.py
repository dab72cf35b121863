"""The files of a zip, tar or gzip archive, unpacked in memory and within limits."""

from __future__ import annotations

import gzip
import io
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from bellcheck.documents import limits
from bellcheck.documents.model import DocumentError

SUFFIXES = (".zip", ".tar", ".tgz", ".gz")
SIGNATURE_BYTES = 512
_ZIP, _GZIP = (b"PK\x03\x04", b"PK\x05\x06"), b"\x1f\x8b"
_ZIP_ENTRY = b"PK\x01\x02"
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # Flags of a zip's entry.
_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    RecursionError,
    ValueError,
)


def is_archive(data: bytes) -> bool:
    """By its first bytes: arXiv serves a source with no suffix, and browsers add their own."""
    return data.startswith((*_ZIP, _GZIP)) or _is_tar(data)


def _is_tar(data: bytes) -> bool:
    return data[257:265] in (b"ustar\x0000", b"ustar  \x00")


def unpack(path: str, data: bytes) -> dict[str, bytes]:
    """Each file by its name in the archive. A lone gzipped file is named after the archive."""
    try:
        if data.startswith(_ZIP):
            return dict(_zipped(path, data))
        if data.startswith(_GZIP):
            with gzip.open(io.BytesIO(data)) as file:
                data = file.read(limits.UNPACKED_BYTES + 1)
            _check_size(path, len(data))
        if _is_tar(data):
            return _tarred(path, data)
    except _DAMAGE as error:
        raise DocumentError(f"{path}: the archive is damaged or cut short: {error}") from error
    name = re.sub(r"(?i)(\.tar)?(\.t?gz)?$", "", Path(path).name, count=1) or "main"
    suffix = Path(name).suffix
    if not suffix[1:].isalpha() or suffix in SUFFIXES:  # The end of 2401.01234v2 is no suffix.
        name += ".pdf" if data.startswith(b"%PDF-") else ".tex"
    return {name: data}


def _zipped(path: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    _check_count(path, data.count(_ZIP_ENTRY))  # Opening it would list them all.
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_size(path, sum(entry.file_size for entry in archive.infolist()))
        for entry in archive.infolist():
            if entry.flag_bits & _ENCRYPTED:
                raise DocumentError(f"{path}: the archive is encrypted; unpack it first")
            # zipfile bounds the output of these two methods only.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise DocumentError(f"{path}: only a zip's usual compression is read; unpack it")
            name = entry.filename
            if not entry.flag_bits & _UTF8_NAME:  # macOS and Linux write UTF-8 and do not say so.
                name = name.encode("cp437", "replace").decode("utf-8", "surrogateescape")
            name = name.replace("\\", "/")  # As Windows PowerShell writes them.
            is_link = entry.external_attr >> 28 == 0xA
            if not name.endswith("/") and not is_link:
                with archive.open(entry) as file:
                    yield _inside(path, name), file.read(entry.file_size)


def _tarred(path: str, data: bytes) -> dict[str, bytes]:
    """A link stands for a file of the archive, or for nothing."""
    files: dict[str, bytes] = {}
    links: dict[str, str] = {}
    size = 0
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:", encoding="utf-8") as archive:
        for count, entry in enumerate(archive, 1):
            _check_count(path, count)
            _check_size(path, size := size + max(entry.size, 0))
            if entry.issym() or entry.islnk():
                folder = posixpath.dirname(entry.name) if entry.issym() else ""
                target = posixpath.normpath(posixpath.join(folder, entry.linkname))
                links[_inside(path, entry.name)] = target
            elif entry.isfile() and (file := archive.extractfile(entry)):
                files[_inside(path, entry.name)] = file.read()
    return files | {name: files[target] for name, target in links.items() if target in files}


def _inside(path: str, name: str) -> str:
    plain = posixpath.normpath(name)
    if plain.partition("/")[0] in ("", ".", "..") or re.match("[a-zA-Z]:", plain) or "\0" in plain:
        raise DocumentError(f"{path}: its entry {name} leads outside the archive")
    return plain


def _check_count(path: str, count: int) -> None:
    if count > limits.ARCHIVE_ENTRIES:
        raise _past(path, f"more than the limit of {limits.ARCHIVE_ENTRIES:,} entries")


def _check_size(path: str, size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise _past(path, f"unpacks to more than the limit of {limits.UNPACKED_BYTES // 2**20} MiB")


def _past(path: str, cause: str) -> DocumentError:
    return DocumentError(f"{path}: {cause}; unpack it, and audit its root file", past_limit=True)
