"""How many threads to run, ours and BLAS's."""

import functools
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

lazy import joblib
lazy from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limit = ExitStack()
_users = 0


def available_cores() -> int:
    """Within any container's quota: Binder shows many CPUs and grants about one."""
    return joblib.cpu_count()


@functools.cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS on one thread: its idle ones spin between our small matrix calls, which doubles the CPU time.

    The limit is process-wide, so the first thread in sets it and the last one out lifts it.
    """
    global _users
    with _lock:
        if _users == 0:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _limit.close()
