"""pytest loads the plugin in every run, so it may use only what pytest 7.0 and pluggy 1.0 have.

This reads the source, and does not run an old pytest. Before adding a name below, look it up there.
"""

import ast
from pathlib import Path

import pytest

import bellcheck.pytest_plugin

KNOWN = {
    "pytest": {"ExitCode", "File", "Item", "Session", "StashKey", "UsageError", "fail", "hookimpl"},
    "config": {
        *("addinivalue_line", "getini", "getoption"),
        *("invocation_params", "pluginmanager", "stash"),
    },
    "hookimpl": {"hookwrapper", "tryfirst", "trylast"},
    "hook": {
        *("pytest_addoption", "pytest_collect_file", "pytest_collection_finish"),
        *("pytest_configure", "pytest_make_collect_report", "pytest_pycollect_makeitem"),
        *("pytest_runtest_logreport", "pytest_runtest_makereport", "pytest_sessionfinish"),
        "pytest_terminal_summary",
    },
}


def used(node):
    """Each name of pytest's in code that runs. Annotations do not."""
    match node:
        case ast.Attribute(ast.Name(owner) | ast.Attribute(attr=owner), name) if owner in KNOWN:
            yield owner, name
        case ast.Call(ast.Attribute(attr="hookimpl"), _, keywords):
            yield from (("hookimpl", keyword.arg) for keyword in keywords)
        case ast.FunctionDef(name) if name.startswith("pytest_"):
            yield "hook", name
    annotations = getattr(node, "annotation", None), getattr(node, "returns", None)
    for child in ast.iter_child_nodes(node):
        if child not in annotations:
            yield from used(child)


def too_new(source):
    return {name for owner, name in used(ast.parse(source)) if name not in KNOWN[owner]}


def test_the_plugin_uses_nothing_newer():
    files = list(Path(bellcheck.pytest_plugin.__file__).parent.glob("*.py"))
    assert len(files) > 1
    assert [too_new(file.read_text(encoding="utf-8")) for file in files] == [set()] * len(files)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("@pytest.hookimpl(wrapper=True)\ndef pytest_configure(): ...", "wrapper"),
        ("session.config.args_source", "args_source"),
        ("isinstance(x, pytest.Dir)", "Dir"),
        ("def pytest_collect_directory(x: pytest.Dir): ...", "pytest_collect_directory"),
    ],
)
def test_what_is_newer_is_noticed(source, name):
    assert too_new(source) == {name}
