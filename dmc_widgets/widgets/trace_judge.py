"""Keeps TraceViewer's verdict current. Diagnosing a long run takes a second or more, so it has its own thread."""

import copy
import threading
import time
from collections.abc import Callable

from dmc_widgets.fitting.assessment import Assessment, assess
from dmc_widgets.sampling.classic_run import ClassicRun
from dmc_widgets.widgets.background import Background, Job
from dmc_widgets.widgets.message import Message

_SHORTEST_REST_SECONDS = 0.3
_REST_PER_WORK = 3


class Judge:
    """Assesses snapshots of a sampler until it has caught up. Hold `lock` to call `catch_up` or `start_over`.

    Args:
        show: Called with each assessment, and with None as soon as the last one stops being true.
    """

    def __init__(
        self,
        sampler: Callable[[], ClassicRun],
        lock: threading.RLock,
        show: Callable[[Assessment | None], None],
        message: Message,
    ) -> None:
        self._sampler, self._lock, self._show = sampler, lock, show
        self._background, self._urgent = Background(message), threading.Event()
        self._busy = self._verified = False
        self._round = 0

    def catch_up(self, *, urgent: bool = True) -> None:
        """Call this when the sampler has moved on."""
        if urgent:
            self._urgent.set()
        if not self._busy:
            self._busy = True
            self._background.start(self._work)

    def start_over(self) -> None:
        """Call this when the draws that count have changed. An assessment under way is thrown out."""
        self._round, self._verified = self._round + 1, False
        self._show(None)
        self.catch_up()

    def wait(self) -> None:
        self._urgent.set()
        self._background.wait()

    def _work(self, _: Job) -> None:
        judged = None
        try:
            while True:
                with self._lock:
                    if judged == (self._round, self._sampler().iteration):
                        self._busy = False
                        return
                    self._urgent.clear()
                    # Rows are only ever added to a sampler's tables, so a shallow copy stays as it is.
                    snapshot = copy.copy(self._sampler())
                    judged = self._round, snapshot.iteration
                began = time.monotonic()
                self._report(assess(snapshot), judged[0])
                self._urgent.wait(max(_SHORTEST_REST_SECONDS, _REST_PER_WORK * (time.monotonic() - began)))
        except Exception:
            self._busy = False
            raise

    def _report(self, assessment: Assessment, its_round: int) -> None:
        with self._lock:
            if its_round != self._round:
                return
            if assessment.stage == "converged" and not self._verified:
                self._verified = self._sampler().verify()
                if not self._verified:
                    self.start_over()
                    return
            self._show(assessment)
