"""bellcheck installed outside the checkout, and used in a repository with folders named as ours.

The new environment borrows this one's dependencies, so nothing is downloaded.
"""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = ("bellcheck", "numerics", "theorems")
PAPER = r"\documentclass{article}\begin{document}The value of a policy is %s\end{document}"
CLAIMS = """
import sys

import numerics, theorems

import bellcheck.numerics
from bellcheck.theorems import select

library = select([])[:1]

def test_each_package_is_the_right_one():
    assert numerics.MINE and theorems.MINE
    assert bellcheck.numerics.__file__.startswith(sys.prefix)
"""


def run(*command, cwd, status=0):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def as_wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source)  # Through an sdist.
    (wheel,) = source.glob("dist/*.whl")
    return wheel


def as_git_url(source):
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", *author, "commit", "--no-gpg-sign", "-m", "All", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_an_installed_copy_works(package, tmp_path, monkeypatch):
    from bellcheck.theorems import select

    monkeypatch.delenv("PYTHONPATH", raising=False)
    source, home, repository = (tmp_path / name for name in ("source", "venv", "repository"))
    for folder in SOURCES:
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / folder, source / folder, symlinks=True, ignore=ignore)
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)

    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    scripts, packages = Path(paths["scripts"]), Path(paths["purelib"])
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    pip = (scripts / "python", "-m", "pip", "install", "--no-index", "--no-deps")
    run(*pip, "--no-build-isolation", "--ignore-installed", package(source), cwd=tmp_path)
    shutil.rmtree(source)
    for folder in SOURCES:
        installed = packages / "bellcheck" / ("" if folder == "bellcheck" else folder)
        files = [file.relative_to(ROOT / folder) for file in (ROOT / folder).rglob("*.*")]
        assert [f for f in files if f.suffix != ".pyc" and not (installed / f).exists()] == []

    for folder in ("numerics", "theorems"):
        (repository / folder).mkdir(parents=True)
        (repository / folder / "__init__.py").write_text("MINE = True\n")
    (repository / "notes.md").write_text(r"$$V^\pi(s) = \sum_a Q^\pi(s, a)$$")
    (repository / "test_claims.py").write_text(CLAIMS)
    page = run(
        scripts / "bellcheck", "audit", "notes.md", "--format=html", cwd=repository, status=1
    )
    assert "1 refuted" in page
    if shutil.which("pdflatex"):
        body = (repository / "notes.md").read_text()
        (tmp_path / "paper.tex").write_text(PAPER % body)
        run("pdflatex", "-interaction=batchmode", "paper.tex", cwd=tmp_path)
        for paper in ("paper.tex", "paper.pdf"):
            assert "1 refuted" in run(scripts / "bellcheck", "audit", paper, cwd=tmp_path, status=1)
    python = (scripts / "python", "-m")  # This puts the repository's folders first on the path.
    assert "0 unchecked" in run(*python, "bellcheck", "verify", select([])[0].name, cwd=repository)
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from editor import Editor

    with Editor([scripts / "bellcheck"], cwd=repository) as editor:
        editor.write(uri := (repository / "new.md").as_uri(), (repository / "notes.md").read_text())
        assert [each["code"] for each in editor.diagnostics(uri)] == ["BC101"]
        assert editor.quit() == 0
    tests = run(*python, "pytest", "--bellcheck=notes.md", cwd=repository, status=1)
    assert "1 failed, 2 passed" in tests
