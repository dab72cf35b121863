"""Imports run one way between the packages, late ones and those for type checkers included."""

import ast
import re
import tomllib
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = {
    "bellcheck": ("bellcheck",),
    "numerics": ("bellcheck", "numerics"),
    "theorems": ("bellcheck", "theorems"),
}


def modules():
    """Each source file, with the parts of its name once installed."""
    for folder, package in FOLDERS.items():
        for file in (ROOT / folder).rglob("*.py"):
            yield file, (*package, *file.relative_to(ROOT / folder).with_suffix("").parts)


def imported(source, package):
    """The packages and top-level modules of bellcheck that a module in `package` imports."""
    names = re.findall(r'import_module\(\s*f?"([\w.]+)', source)
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import():
                names += [alias.name for alias in node.names]
            case ast.ImportFrom():
                module = resolve_name("." * node.level + (node.module or ""), package)
                names += [f"{module}.{alias.name}" for alias in node.names]
    return {name.split(".")[1] for name in names if name.startswith("bellcheck.")}


@pytest.fixture(scope="module")
def graph():
    found = defaultdict(set)
    for file, parts in modules():
        source = file.read_text(encoding="utf-8")
        found[parts[1]] |= imported(source, ".".join(parts[:-1])) - {parts[1]}
    return dict(found)


def test_every_way_to_import_is_seen():
    source = """
import bellcheck.a.b, numpy
from bellcheck import c
from ..i import j
def late():
    from bellcheck.d.e import f
    import_module("bellcheck.g.h")
"""
    assert imported(source, "bellcheck.k") == {"a", "c", "d", "g", "i"}


def test_there_is_no_cycle(graph):
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))
    assert order.index("findings") < order.index("reporting")
    assert order.index("prover") < order.index("theorems")


def test_numerics_stands_alone(graph):
    assert graph["numerics"] == set()


def test_every_package_is_installed():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    packages = {".".join(parts[:-1]) for _, parts in modules()}
    assert packages - set(settings["tool"]["setuptools"]["packages"]) == set()
