"""Holds each verdict that the plugin reaches to the stored one, so the library runs only once."""

from functools import cache
from pathlib import Path

import pytest

from bellcheck.library.records import load_records, outline, record_of

REPORTS = Path(__file__).parents[2] / "reports"


@cache
def _stored():
    return load_records((REPORTS / "witnesses.json").read_text(encoding="utf-8"))


@pytest.fixture
def stored():
    return _stored()


@pytest.fixture
def report():
    return lambda name: (REPORTS / name).read_text(encoding="utf-8")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    yield
    for finding in getattr(item, "findings", None) or ():
        assert finding.notes == (), "a written proof cites a reason that it does not need"
        kept = outline(_stored().get(finding.name, {}))
        assert outline(record_of(finding)) == kept, "stale: run `python reports/generate.py`"
