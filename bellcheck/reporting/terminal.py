"""Standard output and error: colour and a progress bar on a terminal, plain bytes elsewhere."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bellcheck.reporting.escaping import one_line, visible, without_commands

_BAR_DELAY = 0.5  # Seconds: short work shows no bar.


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and not _dumb()


def _dumb() -> bool:
    return os.environ.get("TERM") == "dumb"


def show(output: str) -> None:
    """Write UTF-8 to standard output. A reader that has left, as `head` does, is no error."""
    try:
        sys.stdout.buffer.write(output.encode("utf-8", "surrogateescape"))
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def show_patch(patch: str) -> None:
    """Exact for a program to apply; on a terminal, with its control characters spelled out."""
    if sys.stdout.isatty():
        patch = "\n".join(visible(line.rstrip("\r").expandtabs()) for line in patch.split("\n"))
    show(patch)


def tell(message: str) -> None:
    print(without_commands(one_line(message)), file=sys.stderr)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None] | None]:
    """Yield a function to call with (done, total), or None where no one is watching."""
    if not sys.stderr.isatty() or _dumb():
        yield None
        return

    from threading import Timer

    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.SpinnerColumn(),
        title,
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
    )
    task = bar.add_task(title, total=None)
    delay = Timer(_BAR_DELAY, bar.start)
    delay.start()
    try:
        yield lambda done, total: bar.update(task, completed=done, total=total)
    finally:
        delay.cancel()
        delay.join()
        bar.stop()
