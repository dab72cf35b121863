"""Independent tasks, in this process, in several or on a cluster."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from time import process_time
from typing import Any, TypeAlias, TypeVar

from bellcheck.parallel import processes

Progress: TypeAlias = Callable[[int, int], None]
Task = TypeVar("Task")
Result = TypeVar("Result")
_Numbered: TypeAlias = list[tuple[int, Any]]

# CPU seconds: work that is done before its pace is trusted, and work that repays starting workers.
_SAMPLE, _WORTH_SPREADING = 1.5, 4.0


def spread(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    jobs: int | None,
    scheduler: str | None,
    progress: Progress | None,
    group: Callable[[Task], Hashable] | None = None,
) -> list[Result]:
    """The results of the tasks, in the tasks' order wherever they ran.

    With `jobs` None, workers start once the tasks so far show that they will pay. Tasks of one
    `group` share work, and so stay in one process.
    """
    if jobs is not None and jobs < 1 and jobs != -1:
        raise ValueError(f"jobs is a number of processes, or -1 for every core, not {jobs}")
    if scheduler is not None:
        running: Iterator[tuple[int, Result]] = enumerate(_on_cluster(work, tasks, scheduler))
    else:
        running = _on_this_machine(work, list(enumerate(tasks)), jobs, group)
    tell = progress or (lambda done, total: None)
    results: dict[int, Result] = {}
    tell(0, len(tasks))
    for number, result in running:
        results[number] = result
        tell(len(results), len(tasks))
    return [results[number] for number in range(len(tasks))]


def _on_this_machine(
    work: Callable[[Task], Result],
    tasks: _Numbered,
    jobs: int | None,
    group: Callable[[Task], Hashable] | None,
) -> Iterator[tuple[int, Result]]:
    started, may_spread = process_time(), jobs != 1
    for done, task in tasks:
        left, spent = len(tasks) - done, process_time() - started
        pays = done > 0 and spent >= _SAMPLE and spent / done * left >= _WORTH_SPREADING
        if may_spread and left > 1 and (pays or jobs is not None):
            groups: dict[Hashable, _Numbered] = {}
            for number, each in tasks[done:]:
                groups.setdefault(group(each) if group else number, []).append((number, each))
            if (workers := min(processes.count(jobs), len(groups))) > 1:
                yield from _in_parallel(work, list(groups.values()), workers)
                return
            may_spread = False
        yield done, work(task)


def _in_parallel(
    work: Callable[[Task], Result], groups: list[_Numbered], workers: int
) -> Iterator[tuple[int, Result]]:
    from joblib import Parallel, delayed

    pool = Parallel(workers, return_as="generator_unordered", initializer=processes.collect_seldom)
    with processes.interrupts_ignored():
        running = pool(map(delayed(partial(_in_turn, work)), groups))
    for results in running:
        yield from results


def _in_turn(work: Callable[[Task], Result], tasks: _Numbered) -> list[tuple[int, Result]]:
    return [(number, work(task)) for number, task in tasks]


def _on_cluster(
    work: Callable[[Task], Result], tasks: Sequence[Task], scheduler: str
) -> Iterator[Result]:
    from joblib import Parallel, delayed, parallel_config

    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError("a Dask scheduler needs bellcheck's `cluster` extra") from error
    with Client(scheduler), parallel_config(backend="dask"):  # type: ignore[no-untyped-call]
        yield from Parallel(-1, return_as="generator")(map(delayed(work), tasks))
