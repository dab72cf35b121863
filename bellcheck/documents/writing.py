"""Gives a file new bytes, whole or not at all, and changes nothing else about it."""

from __future__ import annotations

import os
import shutil
import tempfile
from io import FileIO
from pathlib import Path

from bellcheck.documents.files import cause_of
from bellcheck.documents.model import DocumentError


def is_read_only(path: str | Path) -> bool:
    """Root may write any file, so the mode is asked too."""
    return os.path.exists(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK))


def write_atomically(path: str | Path, data: bytes) -> None:
    """Keeps the file's mode, owner, extended attributes and links. Failure raises DocumentError."""
    if is_read_only(path):
        raise DocumentError(f"{path}: cannot be written: it is read-only")
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # A pipe or device is not replaced.
            Path(path).write_bytes(data)
        elif not _replace(target := Path(os.path.realpath(path)), data):
            _overwrite(target, data)
    except OSError as error:
        raise DocumentError(f"{path}: cannot be written: {cause_of(error)}") from error


def _replace(target: Path, data: bytes) -> bool:
    """Rename a new file over the target, unless it would differ in more than its bytes."""
    exists = target.exists()
    # Where extended attributes cannot be listed, nothing shows that a new file has them all.
    if exists and not (hasattr(os, "listxattr") and os.access(target.parent, os.W_OK)):
        return False
    temporary = target.with_name(f".bellcheck-{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb", buffering=0) as file:
            if exists:
                shutil.copymode(target, temporary)
                if _metadata(temporary) != _metadata(target):
                    return False
            _fill(file, data)
        os.replace(temporary, target)
        return True
    finally:
        temporary.unlink(missing_ok=True)


def _metadata(path: Path) -> tuple[object, ...]:
    status = path.stat()
    try:
        attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    except OSError:  # The file system has none.
        attributes = {}
    return status.st_dev, status.st_nlink, status.st_uid, status.st_gid, status.st_mode, attributes


def _overwrite(target: Path, data: bytes) -> None:
    """Write into the file itself. A copy holds the old bytes until one version is whole."""
    old = target.read_bytes()
    folder = target.parent if os.access(target.parent, os.W_OK) else None
    descriptor, backup = tempfile.mkstemp(".old", ".bellcheck-", folder)
    is_whole = True
    try:
        with open(descriptor, "wb", buffering=0) as copy:
            _fill(copy, old)
        with open(target, "r+b", buffering=0) as file:
            try:
                is_whole = False
                _fill(file, data)
                is_whole = True
            except BaseException:
                _fill(file, old)
                is_whole = True
                raise
    except OSError as error:
        if is_whole:
            raise
        raise DocumentError(
            f"{target}: may be half written ({cause_of(error)}); its old content is in {backup}"
        ) from error
    finally:
        if is_whole:
            os.unlink(backup)


def _fill(file: FileIO, data: bytes) -> None:
    file.seek(0)
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]
    file.truncate()
    os.fsync(file.fileno())
