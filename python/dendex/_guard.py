"""The library's rule for threads: many may read a network, or one may change it."""

import os
import threading
import weakref

Holder = tuple[int, bool]  # a thread, and whether it writes


class Guard:
    def __init__(self) -> None:
        self._holders: list[Holder] = []
        self._abandoned = False
        self._unlock()
        _guards.add(self)

    def _unlock(self) -> None:
        # The lock is entered directly, which is quicker than through its condition.
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._waiting = 0

    def acquire(self, writing: bool) -> Holder:
        own = threading.get_ident()
        with self._lock:
            if self._abandoned:
                raise RuntimeError("another thread was changing this network as the process forked")
            while blockers := [thread for thread, writes in self._holders if writes or writing]:
                if own in blockers:
                    raise RuntimeError(
                        "this network is in use by the call that is reporting progress"
                    )
                self._waiting += 1
                self._changed.wait()
            self._holders.append(holder := (own, writing))
        return holder

    def release(self, holder: Holder) -> None:
        with self._lock:
            self._holders.remove(holder)
            if self._waiting:
                self._waiting = 0
                self._changed.notify_all()

    def drop_other_threads(self) -> None:
        own = threading.get_ident()
        self._unlock()
        self._abandoned |= any(writes for thread, writes in self._holders if thread != own)
        self._holders = [holder for holder in self._holders if holder[0] == own]


_guards: weakref.WeakSet[Guard] = weakref.WeakSet()


def _after_fork() -> None:
    for guard in _guards:
        guard.drop_other_threads()


os.register_at_fork(after_in_child=_after_fork)
