"""The examples of each page run, in order, in a scratch folder that has a copy of examples/.

- A block marked `file=NAME` is saved under that name. If it is a `diff`, it edits that file.
- The page's other `python` blocks share one namespace.
- In a `console` block, each `$ bellcheck`, `$ ./run`, `$ pytest` or `$ cp` command runs. The lines
  shown below it must be among those it prints, in order; `...` stands for any text.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

import pytest
from markdown_it import MarkdownIt

from bellcheck.codes import CODES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def tokens(page):
    return MarkdownIt().parse(page.read_text(encoding="utf-8"))


def run_console(block):
    for session in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, *shown = session.splitlines()
        command = re.sub(r"^\./run (?!test|setup)", "bellcheck ", command)
        if not command.startswith(("bellcheck ", "pytest", "cp ")):
            continue
        run = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        failure = f"$ {command}\n{run.stdout}"
        assert run.returncode in (0, 1) or any("error" in line for line in shown), failure
        printed = (line.strip() for line in run.stdout.splitlines())
        for line in shown:
            if line.strip() not in ("", "..."):
                pattern = ".*".join(map(re.escape, line.strip().split("...")))
                assert any(re.fullmatch(pattern, each) for each in printed), f"{line}\n\n{failure}"


def edit(file, diff):
    old, new = ("".join(line[1:] for line in diff if line[0] != sign) for sign in "+-")
    text = file.read_text(encoding="utf-8")
    assert text.count(old) == 1, old
    file.write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    module = ModuleType("page")
    monkeypatch.setitem(sys.modules, "page", module)
    for block in tokens(page):
        match block.info.split() if block.type == "fence" else []:
            case ["diff", option]:
                edit(Path(option.removeprefix("file=")), block.content.splitlines(keepends=True))
            case [_, option] if option.startswith("file="):
                Path(option.removeprefix("file=")).write_text(block.content, encoding="utf-8")
            case ["python"]:
                source = "\n" * (block.map[0] + 1) + block.content  # Keeps the page's line numbers.
                exec(compile(source, page, "exec"), vars(module))
            case ["console"]:
                run_console(block.content)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    targets = [str(t.attrs.get("href") or t.attrs.get("src") or "") for t in inline]
    files = [target.partition("#")[0] for target in targets if ":" not in target]
    assert [file for file in files if not (page.parent / file).exists()] == []


def test_a_console_block_that_shows_other_output_fails(monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    with pytest.raises(AssertionError, match="something else"):
        run_console("$ bellcheck --version\nsomething else\n")


def test_every_code_is_documented():
    page = (ROOT / "docs/reports.md").read_text(encoding="utf-8")
    assert dict(re.findall(r"^\| (BC\d+) \| (.*) \|$", page, re.MULTILINE)) == CODES
