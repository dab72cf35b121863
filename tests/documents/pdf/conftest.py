import shutil
import subprocess
from pathlib import Path

import pytest

PREAMBLE = r"\documentclass%s\usepackage{amsmath}%s"
THEOREMS = r"\usepackage{amsthm}\newtheorem{lemma}{Lemma}"


@pytest.fixture(scope="session")
def typeset(tmp_path_factory):
    """A function from a document's body to its PDF. Each is typeset once."""
    made = {}

    def run(body, packages=r"\usepackage{amssymb}", kind="{article}", engine="pdflatex"):
        if not shutil.which(engine):
            pytest.skip(f"{engine} is not installed")
        theorems = "" if "beamer" in kind else THEOREMS
        text = PREAMBLE % (kind, theorems + packages) + rf"\begin{{document}}{body}\end{{document}}"
        if (text, engine) not in made:
            file = tmp_path_factory.mktemp("tex") / "paper.tex"
            file.write_text(text, encoding="utf-8")
            command = [engine, "-interaction=nonstopmode", "-halt-on-error", file.name]
            done = subprocess.run(command, cwd=file.parent, capture_output=True)
            assert done.returncode == 0, done.stdout[-2000:]
            made[text, engine] = file.with_suffix(".pdf")
        return made[text, engine]

    return run


@pytest.fixture(scope="session")
def sample():
    return (Path(__file__).parent / "sample.tex").read_text()
