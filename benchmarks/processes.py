"""The CPU time of a process and its workers, and the peak memory of the largest of them.

A child's peak memory starts at its parent's, so each command is started by a small process of its
own: this file, run as a script.
"""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

BELLCHECK = (sys.executable, "-m", "bellcheck")
_MOST_SECONDS = 600


class Run(NamedTuple):
    seconds: float
    megabytes: float
    status: int
    output: str


def environment(scratch: Path, *, cached: bool = False) -> dict[str, str]:
    """Bytecode is kept under `scratch`, for bellcheck and its rivals alike. Findings are kept
    only if `cached`, and there too."""
    return os.environ | {
        "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
        "BELLCHECK_CACHE_DIR": str(scratch / "findings"),
        "BELLCHECK_NO_CACHE": str(int(not cached)),
    }


def run(command: tuple[str, ...], scratch: Path, *, cached: bool = False) -> Run:
    settings = environment(scratch, cached=cached)
    told = subprocess.check_output([sys.executable, __file__, *command], env=settings)
    return Run(*json.loads(told))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CPU, (_MOST_SECONDS, _MOST_SECONDS))
    done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, encoding="utf-8")
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([used.ru_utime + used.ru_stime, peak / 1e6, done.returncode, done.stdout]))
