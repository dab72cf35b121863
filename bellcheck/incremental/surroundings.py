"""What a judgement read of the whole document: the survey's fields, and the order of counters.

Nearly every edit changes something in the survey. If that is all that has changed about a glossary,
and none of these reads is affected, then its trace need not be replayed.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from bellcheck.glossary import Glossary
from bellcheck.glossary.survey import Survey
from bellcheck.incremental.values import Comparer, field_names


class _Watching(threading.local):
    calls: dict[Hashable, tuple[Callable[..., Any], tuple[Any, ...], Any]] | None = None


_watching = _Watching()


def noted(function: Callable[..., Any], *arguments: Any) -> Any:
    """The result of a call that an edit may change, though its arguments stay the same objects."""
    found = function(*arguments)
    if _watching.calls is not None:
        _watching.calls[function, *map(id, arguments)] = function, arguments, found
    return found


class Surroundings:
    def __init__(self, glossary: Glossary) -> None:
        self._given = glossary
        self._calls: dict[Hashable, tuple[Callable[..., Any], tuple[Any, ...], Any]] = {}
        self._survey: Survey = object.__new__(_watcher())
        vars(self._survey)["_real"] = glossary.survey

    @contextmanager
    def watching(self) -> Iterator[Glossary]:
        """Gives a copy of the glossary, which has worked nothing out from the survey yet."""
        _watching.calls = self._calls
        try:
            yield replace(self._given, survey=self._survey)
        finally:
            _watching.calls = None

    def rebased(self, derived: Glossary, onto: Glossary) -> Glossary:
        """A glossary that came of the copy, with a true survey again."""
        return replace(derived, survey=onto.survey) if derived.survey is self._survey else derived

    def hold_for(self, glossary: Glossary, comparer: Comparer) -> bool:
        """Whether this glossary would give every answer that the watched one gave."""
        same, given, read = comparer.same, self._given, vars(self._survey)
        own = (name for name in field_names(Glossary) or () if name != "survey")
        surveyed = (name for name in field_names(Survey) or () if name in read)
        try:
            holds = (
                all(same(getattr(given, name), getattr(glossary, name)) for name in own)
                and all(same(read[name], getattr(glossary.survey, name)) for name in surveyed)
                and all(same(call(*on), found) for call, on, found in self._calls.values())
            )
        except LookupError:  # A counter is gone.
            return False
        if holds:
            self._given = glossary  # The next version shares more objects with this one.
        return holds


@cache
def _watcher() -> type[Any]:
    """A survey that fetches each field when it is first read, and then has it in its `vars`."""

    def fetched(name: str) -> cached_property[Any]:
        return cached_property(lambda watcher: getattr(watcher._real, name))

    return type("Survey", (Survey,), {name: fetched(name) for name in field_names(Survey) or ()})
