"""Each in a fresh process, since what a notebook has imported must not matter."""

import subprocess
import sys
from pathlib import Path

import pytest

CLAIM = "from bellcheck.language import GAMMA, Claim; claim = Claim(GAMMA < 1)\n"
SAVED = Path(__file__).with_name("saved-by-0.1.0.json")
WAYS = {
    "report": "from bellcheck.batch import check; shown = check(claim)",
    "finding": "from bellcheck.batch import check; shown = check(claim)[0]",
    "theorem": "from bellcheck.library import Theorem, verify_theorem\n"
    "shown = verify_theorem(Theorem('a', 'b', 'c', claim))",
    "model": "from bellcheck.numerics import examples; from bellcheck.on_model import check_on\n"
    "shown = check_on(claim, examples.forest('0.9'))",
    "saved": "from bellcheck.reporting.json import load_report\n"
    f"shown = load_report(open({str(SAVED)!r}).read())[0]",
}


@pytest.mark.parametrize("way", WAYS)
def test_what_a_user_is_handed_displays_as_mathematics(way):
    script = f"{CLAIM}{WAYS[way]}\nprint(ascii(shown._repr_html_()))"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "<math" in run.stdout, run.stderr
