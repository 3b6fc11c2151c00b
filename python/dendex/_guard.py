"""The library's rule for threads: many may read a network, or one may change it."""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager


class Guard:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._holders: list[tuple[int, bool]] = []  # each one's thread, and whether it writes
        self._abandoned = False
        _guards.add(self)

    @contextmanager
    def hold(self, *, writing: bool) -> Iterator[None]:
        holder = (threading.get_ident(), writing)

        def blockers() -> list[int]:
            return [thread for thread, writes in self._holders if writes or writing]

        with self._changed:
            if self._abandoned:
                raise RuntimeError("another thread was changing this network as the process forked")
            if holder[0] in blockers():
                raise RuntimeError("this network is in use by the call that is reporting progress")
            self._changed.wait_for(lambda: not blockers())
            self._holders.append(holder)
        try:
            yield
        finally:
            with self._changed:
                self._holders.remove(holder)
                self._changed.notify_all()

    def drop_other_threads(self) -> None:
        own = threading.get_ident()
        self._changed = threading.Condition()
        self._abandoned |= any(writes for thread, writes in self._holders if thread != own)
        self._holders = [holder for holder in self._holders if holder[0] == own]


_guards: weakref.WeakSet[Guard] = weakref.WeakSet()


def _after_fork() -> None:
    for guard in _guards:
        guard.drop_other_threads()


os.register_at_fork(after_in_child=_after_fork)
