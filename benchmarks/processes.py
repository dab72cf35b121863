"""The CPU time and peak memory of a whole process.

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


def run(command: tuple[str, ...], scratch: Path) -> Run:
    """Bytecode is cached under `scratch`, for bellcheck and its rivals alike."""
    settings = {"PYTHONPYCACHEPREFIX": str(scratch / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    told = subprocess.check_output([sys.executable, __file__, *command], env=os.environ | settings)
    return Run(*json.loads(told))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CPU, (_MOST_SECONDS, _MOST_SECONDS))
    done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, encoding="utf-8")
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([used.ru_utime + used.ru_stime, peak / 1e6, done.returncode, done.stdout]))
