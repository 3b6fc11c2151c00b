"""The library's rule for threads: many may read a network, or one may change it."""

import os
import threading
import weakref


class Guard:
    def __init__(self) -> None:
        self._holders: dict[object, tuple[int, bool]] = {}  # by token: a thread, and if it writes
        self._abandoned = False
        self._make_lock()
        _guards.add(self)

    def _make_lock(self) -> None:
        # The lock is entered directly, which is quicker than through its condition.
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._waiting = 0

    def acquire(self, token: object, writing: bool) -> None:
        own = threading.get_ident()
        with self._lock:
            if self._abandoned:
                raise RuntimeError("another thread was changing this network as the process forked")
            while blockers := [
                thread for thread, writes in self._holders.values() if writes or writing
            ]:
                if own in blockers:
                    raise RuntimeError(
                        "this network is in use by the call that is reporting progress"
                    )
                self._waiting += 1
                self._changed.wait()
            self._holders[token] = own, writing

    def release(self, token: object) -> None:
        """It may be called twice, or for a token that was never let in."""
        with self._lock:
            self._holders.pop(token, None)
            if self._waiting:
                self._changed.notify_all()
                self._waiting = 0

    def drop_other_threads(self) -> None:
        own = threading.get_ident()
        self._make_lock()
        self._abandoned |= any(writes for thread, writes in self._holders.values() if thread != own)
        self._holders = {token: held for token, held in self._holders.items() if held[0] == own}


_guards: weakref.WeakSet[Guard] = weakref.WeakSet()


def _after_fork() -> None:
    for guard in _guards:
        guard.drop_other_threads()


os.register_at_fork(after_in_child=_after_fork)
