"""Findings on disk, so that an unchanged document is read again but not judged again."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from bellcheck import codes
from bellcheck.cache.encoding import dump_findings, load_findings
from bellcheck.cache.keys import key_of
from bellcheck.cache.store import Store
from bellcheck.findings import Finding


def folder() -> Path:
    return Path(os.environ.get("BELLCHECK_CACHE_DIR") or user_cache_path("bellcheck", False))


def lookup(inputs: object, judged: Callable[[], list[Finding]]) -> list[Finding]:
    """The findings for these inputs. A cache that cannot be used only costs time."""
    try:
        store, key = Store(folder()), key_of(inputs)
        saved = store.get(key)
    except (OSError, TypeError):
        return judged()
    if saved is not None:
        return load_findings(saved)
    findings = judged()
    # An internal error, such as a want of memory, may not come again.
    if all(each.code != codes.INTERNAL_ERROR for each in findings):
        with suppress(OSError, TypeError):
            store.put(key, dump_findings(findings))
    return findings
