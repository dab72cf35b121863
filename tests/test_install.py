"""bellcheck installed in an empty environment, and used beside folders that are named as ours.

Tests marked `install` download what the package's metadata asks for. pip reports an index that is
out of reach much as it does a wrong requirement, so they do not skip when offline: they run only
when asked for, with `./run test -m install`.
"""

import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = ("bellcheck", "numerics", "theorems")
WRONG = r"$$V^\pi(s) = \sum_a Q^\pi(s, a)$$"
PAPER = rf"\documentclass{{article}}\begin{{document}}The value is {WRONG}\end{{document}}"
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


def run(*command, cwd=None, status=0):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def path_in(home, name):
    return Path(sysconfig.get_path(name, "venv", vars={"base": home, "platbase": home}))


def install(requirement, scripts):
    """With this environment's pip, so that the other need not even hold that."""
    python = shutil.which("python", path=scripts)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", requirement)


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


@pytest.fixture(scope="module", params=[as_wheel, as_git_url])
def home(request, tmp_path_factory):
    """A virtual environment that holds bellcheck and what it requires, and nothing else."""
    source, home = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("venv")
    for folder in SOURCES:
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / folder, source / folder, symlinks=True, ignore=ignore)
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # Or each command compiles anew.
        venv.create(home, symlinks=os.name != "nt")
        assert list(path_in(home, "purelib").iterdir()) == []
        install(request.param(source), path_in(home, "scripts"))
        source.rename(f"{source}-gone")
        yield home
    shutil.rmtree(home)  # It is large, and pytest keeps the folders of its last runs.


@pytest.fixture
def scripts(home, tmp_path, monkeypatch):
    """The environment's commands. The working folder is a user's repository."""
    monkeypatch.chdir(tmp_path)
    for folder in ("numerics", "theorems"):
        Path(folder).mkdir()
        Path(folder, "__init__.py").write_text("MINE = True\n")
    Path("notes.md").write_text(WRONG)
    Path("paper.tex").write_text(PAPER)
    return path_in(home, "scripts")


@pytest.mark.install
class TestAnInstalledCopy:
    def test_has_every_file(self, home):
        for folder in SOURCES:
            installed = path_in(home, "purelib") / "bellcheck" / folder.removeprefix("bellcheck")
            files = [file.relative_to(ROOT / folder) for file in (ROOT / folder).rglob("*.*")]
            assert [f for f in files if f.suffix != ".pyc" and not (installed / f).exists()] == []

    def test_audits_latex(self, scripts):
        page = run(scripts / "bellcheck", "audit", "paper.tex", "--format=html", status=1)
        assert "1 refuted" in page

    @pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")
    def test_audits_a_pdf(self, scripts):
        run("pdflatex", "-interaction=batchmode", "paper.tex")
        Path("paper.tex").unlink()
        page = run(scripts / "bellcheck", "audit", "paper.pdf", "--format=html", status=1)
        assert "1 refuted" in page

    def test_verifies_theorems(self, scripts):
        # With -m, the repository's folders come first on the path.
        told = run(scripts / "python", "-m", "bellcheck", "verify", "q-from-v", "bellman-v")
        assert "2 proved" in told

    def test_serves_an_editor(self, scripts, tmp_path, monkeypatch):
        monkeypatch.syspath_prepend(ROOT / "benchmarks")
        from editor import Editor

        with Editor([scripts / "bellcheck"]) as editor:
            editor.write(uri := (tmp_path / "new.md").as_uri(), WRONG)
            assert [each["code"] for each in editor.diagnostics(uri)] == ["BC101"]
            assert editor.quit() == 0

    def test_is_a_pytest_plugin(self, scripts):
        """This comes last, so that what pytest brings hides no missing requirement."""
        install("pytest", scripts)
        Path("test_claims.py").write_text(CLAIMS)
        told = run(scripts / "python", "-m", "pytest", "--bellcheck=notes.md", status=1)
        assert "1 failed, 2 passed" in told
        assert "FAILED notes.md::audit" in told


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        match node:
            case ast.Import(names=names):
                yield from (each.name.partition(".")[0] for each in names)
            case ast.ImportFrom(module=module, level=0):
                yield module.partition(".")[0]


def project_name(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def test_every_import_is_a_requirement():
    """Running commands misses a late import, and a package that another happens to bring."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    required = {project_name(each) for group in groups for each in group}
    required.add("distributed")  # It is asked for as dask[distributed].
    owners = packages_distributions()
    provided = {name for name in owners if required & set(map(project_name, owners[name]))}
    files = [file for folder in SOURCES for file in (ROOT / folder).rglob("*.py")]
    imported = {name for file in files for name in imported_by(file)}
    assert imported - sys.stdlib_module_names - provided == {"bellcheck"}
