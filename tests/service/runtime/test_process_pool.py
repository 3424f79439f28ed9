"""The queue of long jobs."""

import asyncio
import os
import signal
import time

import pytest
from support.endless import until_abandoned

from nextstop.service.runtime.process_pool import MOST_FOR_AN_ADDRESS, MOST_FOR_ONE, MOST_WAITING, Asker, ProcessPool

ANN = Asker("hotel", "ann")


@pytest.fixture(scope="module")
def pool():
    pool = ProcessPool("jobs", 1, drops_abandoned=True)
    yield pool
    pool.close()


async def gathered(runs):
    return [getattr(each, "status_code", each) for each in await asyncio.gather(*runs, return_exceptions=True)]


def outcomes(pool, *calls):
    return asyncio.run(gathered(pool.run(*call) for call in calls))


def test_the_queue_is_bounded_for_a_visitor_an_address_and_everyone(pool):
    assert outcomes(pool, *[(ANN, abs, -1)] * (MOST_FOR_ONE + 1)) == [1] * MOST_FOR_ONE + [429]
    guests = [(Asker("hotel", str(number)), abs, -1) for number in range(MOST_FOR_AN_ADDRESS + 1)]
    assert outcomes(pool, *guests, (Asker("home"), abs, -2)) == [1] * MOST_FOR_AN_ADDRESS + [429, 2]
    crowd = [(Asker(number), abs, -1) for number in range(MOST_WAITING + 1)]
    assert outcomes(pool, *crowd, (None, abs, -2)) == [1] * MOST_WAITING + [429, 2]


def test_addresses_take_turns_however_many_sessions_one_has(pool):
    askers = [*(Asker("hotel", str(number)) for number in range(20)), Asker("home", "bob"), Asker("home", "cy"), None]

    *hotel, bob, cy, operator = outcomes(pool, *((asker, time.monotonic_ns) for asker in askers))

    assert hotel[0] < bob < operator < hotel[1] < cy < hotel[2]


def test_work_whose_caller_has_gone_is_dropped_whether_it_waits_or_runs(pool, tmp_path):
    async def hang_up():
        while not any(tmp_path.iterdir()):
            await asyncio.sleep(0.01)

    runs = [pool.run(Asker("hotel", name), until_abandoned, tmp_path / name, gone=hang_up) for name in "abcdef"]

    assert asyncio.run(gathered([*runs, pool.run(Asker("home"), abs, -1)])) == [400] * 6 + [1]
    assert [file.name for file in tmp_path.iterdir()] == ["a"]


def test_the_pool_outlives_its_processes(pool):
    [killed] = outcomes(pool, (None, os.getpid))
    os.kill(killed, signal.SIGKILL)
    assert outcomes(pool, (None, abs, -3)) == [3]
