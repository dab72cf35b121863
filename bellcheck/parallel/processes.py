"""Starting worker processes."""

from __future__ import annotations

import gc
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def count(jobs: int | None) -> int:
    """How many to use. For None and -1 that is the cores that this process may run on."""
    if jobs is not None and jobs > 0:
        return jobs
    from joblib import cpu_count

    return int(cpu_count())


def collect_seldom() -> None:
    """Terms are many, small and free of cycles, so frequent collections only cost time.

    Failed readings do leave cycles, which a long document must get rid of.
    """
    gc.set_threshold(300_000, 3, 3)


@contextmanager
def interrupts_ignored() -> Iterator[None]:
    """Ctrl-C reaches workers too. Those started here ignore it, and their parent stops them."""
    handler = signal.getsignal(signal.SIGINT)
    if handler is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
