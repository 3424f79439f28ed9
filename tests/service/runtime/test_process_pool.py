"""The queue of long jobs."""

import asyncio
import os
import signal
import time

from nextstop.service.runtime.process_pool import MOST_FOR_ONE, MOST_WAITING, ProcessPool


def outcomes(work, *calls):
    async def run():
        return await asyncio.gather(*(work.run(*call) for call in calls), return_exceptions=True)

    return [getattr(outcome, "status_code", outcome) for outcome in asyncio.run(run())]


def test_the_queue_is_bounded_fair_and_outlives_its_processes():
    work = ProcessPool("jobs", 1)
    try:
        assert outcomes(work, *[("eager", abs, -1)] * (MOST_FOR_ONE + 1)) == [1] * MOST_FOR_ONE + [429]
        crowd = [(number, abs, -1) for number in range(MOST_WAITING + 1)]
        assert outcomes(work, *crowd, (None, abs, -2)) == [1] * MOST_WAITING + [429, 2]
        first, second, others = outcomes(work, *((asker, time.monotonic_ns) for asker in ("eager", "eager", "other")))
        assert first < others < second
        [killed] = outcomes(work, (None, os.getpid))
        os.kill(killed, signal.SIGKILL)
        assert outcomes(work, (None, abs, -3)) == [3]
    finally:
        work.close()
