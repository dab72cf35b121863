"""Records what is asked of a glossary, so that it can be asked again of another.

The judge is handed a view in the glossary's place. Each property that it reads and each method
that it calls is one step, with its answer. A step that gives a glossary, such as `with_entry` or
`dataclasses.replace`, gives another view. A field that is a container or the survey gives a view
too, so that to pass it on is not to read it.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from inspect import isfunction
from operator import attrgetter, getitem, methodcaller
from typing import Any, NamedTuple, cast

from bellcheck.glossary import Glossary
from bellcheck.glossary.survey import Survey
from bellcheck.incremental.surroundings import noted
from bellcheck.incremental.values import Comparer, field_names, parts

_DERIVED = object()  # The answer of a step that gives a glossary.
_ABSENT = object()


class Step(NamedTuple):
    """`ask` is given the glossaries so far, of which the first is the one that was traced."""

    ask: Callable[[list[Glossary]], Any]
    answer: Any


class Untraceable(Exception):
    """A glossary was used in a way that a trace cannot repeat."""


class _Running(threading.local):
    trace: Trace | None = None


_running = _Running()


class Trace:
    """`checkpoint` is called at each new question, and may raise to stop the work."""

    def __init__(self, glossary: Glossary, checkpoint: Callable[[], None]) -> None:
        self._glossaries = [glossary]
        self._checkpoint = checkpoint
        self._steps: list[Step] = []
        self._asked: set[Hashable] = set()
        self._arguments: list[object] = []
        self._failed = False

    @contextmanager
    def running(self) -> Iterator[Glossary]:
        """Gives the view of the glossary."""
        _running.trace = self
        try:
            yield self._view(0)
        finally:
            _running.trace = None

    def finished(self, result: Glossary, *kept: object) -> tuple[list[Step], int, Glossary]:
        """The steps; and the number of the glossary that the view `result` shows, and that one.

        `kept` outlives the trace, as the arguments of its steps do, so neither may hold a view.
        """
        if self._failed or not isinstance(result, _GlossaryView):
            raise Untraceable
        _demand_data([kept, self._arguments], set())
        return self._steps, result._number, self._glossaries[result._number]

    def answer(self, key: Hashable, ask: Callable[[list[Glossary]], Any], *arguments: Any) -> Any:
        """Take a step. Of steps with one key, only the first is kept, unless they derive."""
        self._checkpoint()
        outer, _running.trace = _running.trace, None  # What `ask` observes, it will observe again.
        try:
            found = ask(self._glossaries)
        except Exception:
            self._failed = True
            raise
        finally:
            _running.trace = outer
        if isinstance(found, Glossary):
            self._glossaries.append(found)
            self._steps.append(Step(ask, _DERIVED))
            self._arguments += arguments
            return self._view(len(self._glossaries) - 1)
        with suppress(TypeError):  # It cannot be hashed.
            count = len(self._asked)
            self._asked.add(key)
            if len(self._asked) == count:
                return found
        self._steps.append(Step(ask, found))
        self._arguments += arguments
        return found

    def _view(self, number: int) -> Glossary:
        return cast(Glossary, _view_of(self, number, "", self._glossaries[number]))


def observed(function: Callable[..., Any], *arguments: Hashable) -> Any:
    """The result of a call, which the trace that is running, if any, takes as one of its steps."""
    if _running.trace is None:
        return noted(function, *arguments)
    key = function, *map(id, arguments)
    return _running.trace.answer(key, lambda _: noted(function, *arguments))


def replayed(
    steps: Sequence[Step], glossary: Glossary, comparer: Comparer
) -> list[Glossary] | None:
    """The glossaries that the steps derive from this one, if every answer is as it was."""
    glossaries, same = [glossary], comparer.same
    try:
        for ask, answer in steps:
            found = ask(glossaries)
            if answer is _DERIVED and isinstance(found, Glossary):
                glossaries.append(found)
            elif found is not answer and not same(found, answer):
                return None
    except Exception:  # The judge will meet it too, if it still asks that.
        return None
    return glossaries


def _demand_data(value: Any, seen: set[int]) -> None:
    if isinstance(value, str | int) or value is None:
        return
    if isinstance(value, _View) or callable(value) or isinstance(value, Iterator):
        raise Untraceable
    if isinstance(value, tuple) or id(value) not in seen:
        if not isinstance(value, tuple):  # One from a dict's items does not keep its id.
            seen.add(id(value))
        for part in parts(value):
            _demand_data(part, seen)


class _View:
    """Stands for what `path`, such as "survey.sorts", leads to in one of a trace's glossaries."""

    _trace: Trace
    _number: int
    _path: str
    _real: Any

    def _answer(self, key: Hashable, question: Callable[[Any], Any], *arguments: Any) -> Any:
        number, path = self._number, self._path
        if path:
            ask = partial(_ask_part, number, attrgetter(path), question)
        else:
            ask = partial(_ask, number, question)
        return self._trace.answer((number, path, key), ask, *arguments)


def _ask(number: int, question: Callable[[Any], Any], glossaries: list[Glossary]) -> Any:
    return question(glossaries[number])


def _ask_part(
    number: int, part: attrgetter[Any], question: Callable[[Any], Any], glossaries: list[Glossary]
) -> Any:
    return question(part(glossaries[number]))


def _view_of(trace: Trace, number: int, path: str, real: Any) -> _View:
    kind: type[_View]
    if isinstance(real, Glossary | Survey):
        kind = _view_class(cast(type, type(real)))
    else:
        kind = _MappingView if isinstance(real, Mapping) else _TupleView
    view = object.__new__(kind)
    vars(view).update(_trace=trace, _number=number, _path=path, _real=real)
    return view


class _MappingView(_View, Mapping[Any, Any]):
    def __getitem__(self, key: Any) -> Any:
        found = self._answer(("item", key), partial(_item, key), key)
        if found is _ABSENT:
            raise KeyError(key)
        return found

    def __contains__(self, key: Any) -> bool:
        return bool(self._answer(("in", key), methodcaller("__contains__", key), key))

    def get(self, key: Any, default: Any = None) -> Any:
        found = self._answer(("get", key), methodcaller("get", key, _ABSENT), key)
        return default if found is _ABSENT else found

    def __iter__(self) -> Iterator[Any]:
        return iter(cast(list[Any], self._answer("keys", list)))

    def __len__(self) -> int:
        return int(self._answer("len", len))


def _item(key: Any, mapping: Mapping[Any, Any]) -> Any:
    try:
        return mapping[key]
    except KeyError:
        return _ABSENT


class _TupleView(_View, Sequence[Any]):
    def __getitem__(self, index: Any) -> Any:
        key = (index.start, index.stop, index.step) if isinstance(index, slice) else index
        return self._answer(key, lambda items: getitem(items, index))

    def __len__(self) -> int:
        return int(self._answer("len", len))

    def __iter__(self) -> Iterator[Any]:
        return iter(tuple(self[:]))

    def __reversed__(self) -> Iterator[Any]:
        return iter(tuple(self[:])[::-1])

    def __eq__(self, other: object) -> bool:
        return bool(self[:] == other)

    def __hash__(self) -> int:
        return hash(self[:])

    def __add__(self, other: Any) -> Any:
        return self[:] + other

    def __radd__(self, other: Any) -> Any:
        return other + self[:]


class _GlossaryView(_View):
    """Of a glossary, or of its survey."""

    def __new__(cls, **given: Any) -> Any:
        """`dataclasses.replace` calls this with every field, having read those that it keeps."""
        views = [each for each in given.values() if isinstance(each, _GlossaryView)]
        if not views or not issubclass(cls, Glossary):
            raise Untraceable
        trace, number = views[0]._trace, views[0]._number
        base = trace._glossaries[number]
        changes, moved = {}, {}
        for name, value in given.items():
            if isinstance(value, _View) and value._trace is trace:
                if (value._number, value._path) != (number, name):
                    moved[name] = partial(_ask, value._number, attrgetter(value._path))
            elif value is not getattr(base, name) or (number, "", name) not in trace._asked:
                changes[name] = value

        def derive(glossaries: list[Glossary]) -> Glossary:
            taken = {name: ask(glossaries) for name, ask in moved.items()}
            return replace(glossaries[number], **changes, **taken)

        return trace.answer(None, derive, *changes.values())

    def __init__(self, **given: Any) -> None:
        pass

    def _attribute(self, name: str) -> Any:
        if name in (field_names(self._real.__class__) or ()):
            value = getattr(self._real, name)
            if isinstance(value, Mapping | tuple | Survey):
                path = f"{self._path}.{name}".lstrip(".")
                return _view_of(self._trace, self._number, path, value)
        return self._answer(name, attrgetter(name))

    def _method(self, name: str) -> Callable[..., Any]:
        # The arguments are held, so their ids stay theirs.
        answers: dict[tuple[int, ...], tuple[Any, Any]] = {}

        def call(*arguments: Any, **named: Any) -> Any:
            ids = tuple(map(id, arguments))
            if not named and ids in answers:
                return answers[ids][0]
            key = name, arguments, *named.items()
            question = methodcaller(name, *arguments, **named)
            found = self._answer(key, question, *arguments, *named.values())
            if isinstance(found, Iterator):
                self._trace._failed = True
            elif not named:
                answers[ids] = found, arguments
            return found

        return call


@cache
def _view_class(kind: type) -> type[_GlossaryView]:
    """A subclass in which each public name leads to the trace."""

    def member(name: str) -> cached_property[Any]:
        is_method = isfunction(getattr(kind, name, None))
        read = _GlossaryView._method if is_method else _GlossaryView._attribute
        return cached_property(lambda view: read(view, name))

    names = {*dir(kind), *(field_names(kind) or ())}
    members = {name: member(name) for name in names if not name.startswith("_")}
    return type(kind.__name__, (_GlossaryView, kind), members)
