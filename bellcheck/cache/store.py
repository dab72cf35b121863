"""A bounded folder of entries, each signed so that only its own folder accepts it.

An entry is written under another name and then renamed, so no run sees part of one, and none needs
a lock. The signature's key is a random file together with that file's inode and time of change,
which no clone, archive or copy can set. So a cache that came from elsewhere is as good as empty.
"""

from __future__ import annotations

import hmac
import os
import re
import stat
import zlib
from contextlib import suppress
from pathlib import Path

MOST_BYTES = 64 * 2**20
# Each entry counts as at least this large, which bounds their number too.
_LEAST_BYTES = 16 * 2**10
_SECRET = "bellcheck-secret"
_SIGNATURE_BYTES = _SECRET_BYTES = 32
# The folder may hold others' files, which are never removed.
_OURS = re.compile(r"[0-9a-f]{64}\.findings|bellcheck-[0-9a-f]{16}\.part")
_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"  # Backup tools skip a folder that has it.
_CAREFULLY = sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


class Store:
    """Raises OSError if the folder cannot be used."""

    def __init__(self, folder: Path, most_bytes: int = MOST_BYTES) -> None:
        self._folder = folder
        self._most_bytes = most_bytes
        try:
            self._secret = self._read_secret()
        except OSError:
            with suppress(FileExistsError):
                folder.mkdir(0o700, parents=True)
                self._write(".gitignore", b"*\n")
                self._write("CACHEDIR.TAG", _TAG.encode())
            # If two runs both come here, the entries of one are merely not accepted later.
            self._write(_SECRET, os.urandom(_SECRET_BYTES))
            self._secret = self._read_secret()

    def get(self, key: str) -> bytes | None:
        path = self._folder / f"{key}.findings"
        try:
            data, _ = _read(path, self._most_bytes)
        except OSError:
            return None
        signature, body = data[:_SIGNATURE_BYTES], data[_SIGNATURE_BYTES:]
        if not hmac.compare_digest(signature, self._signature(key, body)):
            return None
        with suppress(OSError):
            os.utime(path)  # The least lately used go first.
        return zlib.decompress(body)

    def put(self, key: str, data: bytes) -> None:
        body = zlib.compress(data)
        if len(body) < self._most_bytes // 2:
            with suppress(FileNotFoundError):  # Another run may prune it before it is renamed.
                self._write(f"{key}.findings", self._signature(key, body) + body)
            self._prune()

    def _signature(self, key: str, body: bytes) -> bytes:
        return hmac.digest(self._secret, key.encode() + body, "sha256")

    def _read_secret(self) -> bytes:
        data, status = _read(self._folder / _SECRET, _SECRET_BYTES)
        private = os.name != "posix" or (status.st_uid, status.st_mode & 0o77) == (os.geteuid(), 0)
        if len(data) != _SECRET_BYTES or not private:
            raise PermissionError("the secret is not this user's alone")
        return data + f"{status.st_ino} {status.st_ctime_ns}".encode()

    def _write(self, name: str, data: bytes) -> None:
        part = self._folder / f"bellcheck-{os.urandom(8).hex()}.part"
        try:
            with open(part, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(data)
            os.replace(part, self._folder / name)
        finally:
            part.unlink(missing_ok=True)

    def _prune(self) -> None:
        """What a killed run left behind goes too, in its turn."""
        entries = []
        with os.scandir(self._folder) as listing:
            for entry in listing:
                with suppress(OSError):  # Another run may have removed it.
                    if _OURS.fullmatch(entry.name):
                        status = entry.stat(follow_symlinks=False)
                        entries.append((status.st_mtime_ns, status.st_size, entry.path))
        total = 0
        for _, size, path in sorted(entries, reverse=True):
            total += max(size, _LEAST_BYTES)
            if total > self._most_bytes:
                with suppress(OSError):
                    os.unlink(path)


def _read(path: Path, most: int) -> tuple[bytes, os.stat_result]:
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _CAREFULLY)) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or status.st_size > most:
            raise OSError("it is no entry")
        return file.read(status.st_size), status
