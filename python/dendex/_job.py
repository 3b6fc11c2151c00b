"""Calls into C: errors become exceptions, notices become warnings, and Ctrl-C stops the call."""

import json
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import takewhile
from traceback import walk_stack
from typing import Any

from dendex._library import Pointer, ffi, from_c, lib

Progress = Callable[[str, int, int], object]

MOST_THREADS = 1024


class DendexError(Exception):
    """The library refused a call, or could not finish it."""


class DendexWarning(UserWarning):
    """Something to know about a call that went on."""


_options: ContextVar[tuple[int, Progress | None]] = ContextVar("options", default=(0, None))


@contextmanager
def options(*, threads: int | None = None, progress: Progress | None = None) -> Iterator[None]:
    """Sets how the calls in a `with` block run.

    `threads` is the number that share a batch; 0 is one for each core that the process may use.
    `progress(task, done, total)` is called now and then, and stops the call if it raises.
    """
    if threads is not None and not 0 <= threads <= MOST_THREADS:
        raise ValueError(f"threads must be from 0 to {MOST_THREADS}")
    outer_threads, outer_progress = _options.get()
    token = _options.set(
        (
            outer_threads if threads is None else threads,
            outer_progress if progress is None else progress,
        )
    )
    try:
        yield
    finally:
        _options.reset(token)


def thread_option() -> int:
    return _options.get()[0]


def _depth_of_user() -> int:
    """The stack level at which a warning blames the line that called into the package."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe(1)))
    return 1 + len(list(takewhile(lambda name: name.startswith("dendex."), modules)))


class _Job:
    """The library's job with its callbacks, and what they have heard during a call."""

    def __init__(self) -> None:
        raised: list[BaseException] = []
        notices: list[str] = []

        # Python runs its signal handlers on entering this, so KeyboardInterrupt is raised here.
        def on_progress(_user: Pointer, task: Pointer, done: int, total: int) -> bool:
            if (progress := _options.get()[1]) is not None:
                progress(from_c(task), done, total)
            return not raised

        def on_notice(_user: Pointer, text: Pointer) -> None:
            notices.append(from_c(text))

        def keep(_kind: object, exception: BaseException, _traceback: object) -> None:
            raised.append(exception)

        self.raised, self.notices = raised, notices
        self.pointer = job = ffi.new("DendexJob *")
        job.progress, job.notice = self._callbacks = (
            ffi.callback(ffi.typeof(job.progress), on_progress, error=False, onerror=keep),
            ffi.callback(ffi.typeof(job.notice), on_notice, onerror=keep),
        )


# Callbacks are slow to make, so a job that has heard nothing is used again.
_idle_jobs: list[_Job] = []


def call(function: Any, *arguments: object, free: Any = None, quiet: bool = False) -> Pointer:
    """Calls a function whose last argument is a job. `free` disposes of the pointer it returns."""
    try:
        job = _idle_jobs.pop()
    except IndexError:
        job = _Job()
    job.pointer.threads = _options.get()[0]
    result = function(*arguments, job.pointer)
    if result and free is not None:
        result = ffi.gc(result, free)
    if job.raised:
        raise job.raised[0]
    for notice in () if quiet else job.notices:
        warnings.warn(notice, DendexWarning, stacklevel=_depth_of_user())
    if result < 0 if type(result) is int else not result:
        raise DendexError(from_c(job.pointer.error))
    if not job.notices:
        _idle_jobs.append(job)
    return result


def call_for_json(function: Any, *arguments: object) -> Any:
    return json.loads(from_c(call(function, *arguments, free=lib.dendex_text_free)))
