"""Hands calls to an executor, which does all the scheduling."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor, wait
from typing import Any, TypeVar

from dendex._job import options, thread_option

Result = TypeVar("Result")


def _work(threads: int, function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    with options(threads=threads):
        return function(*arguments)


def farm_out(
    executor: Executor, function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]
) -> list[Result]:
    """The results in order. Each worker uses the caller's `threads` option."""
    futures = [executor.submit(_work, thread_option(), function, arguments) for arguments in calls]
    try:
        return [future.result() for future in futures]
    except Exception:
        # Calls under way hold their files, which the caller may want as soon as it hears.
        wait([future for future in futures if not future.cancel()])
        raise
    finally:
        for future in futures:
            future.cancel()
